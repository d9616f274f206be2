"""Recorded scores, and what can be said of them."""
