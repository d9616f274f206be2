"""What each release promised. The files under v1/ were written by commit a80bff9: never edit them.

Its records held absolute paths, which stand there as /FOLDER. models-1/ has model files of format
version 1, with their answers: never edit those either.
"""
