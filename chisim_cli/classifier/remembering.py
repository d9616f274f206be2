"""What a new model keeps of its folds and its archive, for confidence, shares and citing."""

from collections import Counter
from importlib.metadata import version

import numpy as np

from chisim_cli.analysis.intervals import score_with_interval
from chisim_cli.arrays import Array, evenly_spaced
from chisim_cli.classifier.calibration import Calibration, fit_to_calibrate
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.held_out_texts import GUESSED, HeldOutTexts
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.out_of_fold import OutOfFold
from chisim_cli.classifier.provenance import OF_FOLDS, OF_RANDOM_SAMPLE, Provenance
from chisim_cli.classifier.pseudo_labels import Supervision
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, is_representative

_TYPICAL = 2000  # texts


def calibrating_texts(found: OutOfFold, examples: Examples) -> OutOfFold:
    labelled = found.select(found.rows < len(examples.rows))
    drawn = examples.drawn[labelled.rows]
    if RANDOM in drawn and CHOSEN in drawn:
        return labelled.select(fit_to_calibrate(drawn, order=labelled.rows))
    return labelled.select(labelled.is_calibrating)


def held_out_texts(found: OutOfFold, examples: Examples, supervision: Supervision) -> HeldOutTexts:
    n_guessed = len(supervision.guessed)
    labels = np.pad(examples.labels, [(0, n_guessed), (0, 0)])
    drawn = np.append(examples.drawn, np.full(n_guessed, GUESSED, object))
    rows = supervision.rows[supervision.positions[found.rows]]
    fingerprints = examples.archive.words.fingerprints(rows)
    return HeldOutTexts.of(fingerprints, found.margins, labels[found.rows], drawn[found.rows])


def typical_margins(model: TextModel, examples: Examples) -> Array:
    """Of a sample of all the texts, where the held-out ones were chosen and so are none."""
    rows = np.union1d(examples.rows, examples.unlabelled_rows)
    is_needed = CHOSEN in model.held_out.drawn and len(examples.unlabelled_rows)
    sample = rows[evenly_spaced(len(rows), at_most=_TYPICAL)] if is_needed else rows[:0]
    batches = model.score_batches([examples.archive.texts[row] for row in sample])
    margins = [model.unseen_margins(scored) for scored in batches]
    return np.vstack([model.typical_margins, *margins]).astype(np.float16)


def provenance_of(
    examples: Examples, held_out: HeldOutTexts, calibration: Calibration
) -> Provenance:
    tested = is_representative(held_out.drawn)
    score = None
    if tested.any():
        given = calibration.chosen(held_out.margins[tested])
        score = score_with_interval(held_out.labels[tested], given, examples.multilabel)
    counts = Counter(examples.drawn)
    return Provenance(
        chisim_version=version("chisim"),
        n_random=counts[RANDOM],
        n_chosen=counts[CHOSEN],
        n_unlabelled=len(examples.unlabelled_rows),
        has_class_names=bool(examples.class_texts),
        score=score,
        scored_on=OF_FOLDS if "" in held_out.drawn[tested] else OF_RANDOM_SAMPLE,
    )
