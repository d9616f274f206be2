"""The public corpora."""
