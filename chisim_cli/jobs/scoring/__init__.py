"""What can be said of a model: its scores, and what it made of the classes."""
