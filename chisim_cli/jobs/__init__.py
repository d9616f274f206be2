"""The jobs on a user's documents. Each is one function, in a file of its name."""
