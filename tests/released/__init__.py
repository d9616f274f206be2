"""What each release promised. The files under v1/ were written by commit a80bff9: never edit them.

Its records held absolute paths, which stand there as /FOLDER.
"""
