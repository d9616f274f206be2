"""The work behind the commands that read a user's documents.

A command's job is one function, in the module of the command's name. The other modules hold what
the jobs share.
"""
