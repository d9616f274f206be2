"""Text to words, sparse views and dense vectors. None of it needs labels."""
