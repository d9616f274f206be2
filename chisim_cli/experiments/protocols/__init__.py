"""What happens in one run: its documents, its split, its fit and its scores."""
