"""Statistics that work on plain arrays of labels and scores, whichever model produced them."""
