"""The rows whose label is probably wrong."""

from collections import defaultdict

import numpy as np

from chisim_cli.apply.answers import Rows
from chisim_cli.apply.held_out import hold_out
from chisim_cli.apply.labelling import joined
from chisim_cli.apply.training import Training
from chisim_cli.corpora.documents import text_key
from chisim_cli.errors import listed

COLUMNS = ["document", "label", "suggested", "confidence", "text"]


def audit(training: Training, n_folds: int) -> Rows:
    """Those to which a model that never saw them gives other labels, the likeliest error first.

    The confidence is the probability that the label is wrong: with several, its worst one.
    """
    held = hold_out(training, n_folds, with_rivals=False)
    labels, chances = training.labels[held.rows], held.probabilities
    wrong = np.where(labels, 1 - chances, 0 if training.task.single_label else chances).max(axis=1)
    order = [i for i in np.argsort(-wrong, kind="stable") if (held.given[i] != labels[i]).any()]
    own, suggested = (joined(training.classes, x[order]) for x in (labels, held.given))
    documents = [training.documents[row] for row in held.rows[order]]
    rows = zip(documents, own, suggested, wrong[order].round(4).tolist(), strict=True)
    return Rows(COLUMNS, [(d.name, *answers, d.text) for d, *answers in rows])


def conflicts(training: Training) -> list[str]:
    """A line for each text that occurs with different labels."""
    copies = defaultdict(list)
    for document in training.documents:
        copies[text_key(document)].append(document)
    return [
        "equal texts with different labels: "
        + listed(f"{d.name} ({';'.join(sorted(d.labels))})" for d in same)
        for same in copies.values()
        if len({document.labels for document in same}) > 1
    ]
