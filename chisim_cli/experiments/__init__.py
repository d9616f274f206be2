"""Experiments: from a config to a table of scores.

config/ reads a config, and corpora/ gets its documents. runner/ plans and computes the runs, each
of which follows protocols/. results/ records the scores, and tables/ shows them.

An experiment has one *point* for each combination of its grid's values, or a single point if it has
no grid. At each point every method is scored in several *runs*. A method has an *id*, which names
it in tables, and a *spec*, which is a dict of its `algorithm` and its parameters.
"""
