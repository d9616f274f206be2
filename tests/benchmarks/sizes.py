"""The one switch that makes every section tiny, so that a test can run them all.

A section takes its corpora from `corpus`, and passes its other sizes through the functions here.
At full size those change nothing. Tiny figures mean nothing.
"""

import math
from functools import cache

import chisim_cli

IS_TINY = False


def scaled(n):
    """A number of rows or labels. The square root keeps a part smaller than its whole."""
    return min(round(math.sqrt(n)), 120) if IS_TINY else n


def repeated(n):
    """A number of repeats or draws."""
    return 1 if IS_TINY else n


def each_of(*cases):
    """Slow cases that take the same steps, so that the first can stand for all."""
    return cases[:1] if IS_TINY else cases


def clipped(text):
    return text[:300] if IS_TINY else text


def corpus(name):
    return _tiny_corpus(name) if IS_TINY else _whole_corpus(name)


@cache
def _whole_corpus(name):
    return chisim_cli.load(name)


@cache
def _tiny_corpus(name):
    """Each part has the openings of ten texts from each of the 20 largest classes."""
    rows = _whole_corpus(name)
    classes = rows.label.map(str)  # a list of labels counts as one class
    is_large = classes.isin(classes.value_counts().index[:20])
    rows = rows[is_large].groupby([classes, "split"]).head(10)
    return rows.assign(text=rows.text.map(clipped))
