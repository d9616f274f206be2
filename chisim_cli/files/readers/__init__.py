"""The readers, which turn a file's bytes into a `Sheet`. formats.py chooses among them."""
