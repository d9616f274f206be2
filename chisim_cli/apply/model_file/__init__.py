"""The model file: what it holds, how older versions are read, and saving and loading it."""
