"""Labelling documents: what to ask next, the answers so far, and the page that asks."""
