"""The public corpora: their list, their download, and their readers."""
