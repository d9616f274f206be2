"""Similarities between words and between documents."""
