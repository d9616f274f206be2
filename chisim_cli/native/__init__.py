"""The inner loops, written in C. They run without the interpreter's lock.

kernels.h declares them, and `kernels.call` calls them. The tests compare them with the plain Python
of tests/plain.py and tests/plain_text.py.
"""
