"""The papers' methods and their baselines, written to stay close to the equations.

"The χ-Sim paper" is Hussain and Bisson (SDM 2010). Throughout, `codes` holds each document's class
as a position in the sorted classes.

A default is our choice unless its docstring names a source. That goes for the three folds of every
cross-validation, and for the limits that end an iteration. docs/methods.md lists what we chose
where the papers are silent.
"""
