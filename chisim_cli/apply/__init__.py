"""The jobs on a user's documents."""
