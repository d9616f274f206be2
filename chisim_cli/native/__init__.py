"""The inner loops, in C. They run without the interpreter's lock.

kernels.h lists them, and tests/plain.py and tests/plain_text.py have the same sums in Python.
"""
