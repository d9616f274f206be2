"""What each release promised. Never edit the files beside this one.

v1/ was written by commit a80bff9. Its records held absolute paths, which stand there as /FOLDER.
v2/ was written by commit 90eda82. It and models-1/ have model files of format version 1, with
their answers.
v3/ was written by commit a8342f5: model files of version 2, a record of version 3, and a journal.
v4/ was written by commit 022afb2: model files of version 3, and a journal of the second format.
"""
