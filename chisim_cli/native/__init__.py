"""The text models' inner loops, in C.

They start at once, where numba would first take seconds to compile, and they run without the
interpreter's lock. tests/plain_text.py has the same arithmetic in Python.
"""
