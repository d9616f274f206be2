"""Linear SVMs on the sparse views and the dense vectors."""
