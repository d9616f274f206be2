"""What needs no labels: an archive's words, views and word similarities. Both models share it."""
