"""Labelling documents: what to ask next, the answers so far, and the page that asks.

Some words have one meaning throughout this folder:

- A *row* is a document's position in the input, and *copies* are rows with equal texts and equal
  labels in the input. The first of them is their *original*, and only that is asked about.
- A *ticket* is a hash that stays with a row. The random draw takes rows in the order of theirs.
- A *check* is an original that was drawn at random, and so can measure the model.
- A *step* is something that Undo takes back: an answer, a change to the classes, or a whole file.
- A *stray* is an answer whose text the input no longer has.
"""
