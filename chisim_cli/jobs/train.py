"""`train`: learn from labelled documents, save the model, and find what to expect of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from chisim_cli.files.file_kinds import MODEL
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.writers.outputs import require_output
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.training_set import classifier_settings, read_training_set
from chisim_cli.jobs.scoring.class_overview import (
    ClassSummary,
    absent_name_notes,
    summarise_classes,
)
from chisim_cli.jobs.scoring.evaluation import Evaluation
from chisim_cli.jobs.scoring.expected import fit_and_score, with_sample_score, with_score
from chisim_cli.terminal import note


class Prospects(NamedTuple):
    """What can be said of a new model."""

    expected: Evaluation | None  # from held-out labels
    classes: list[ClassSummary]  # where some class was learned from its name alone


def train(
    data: Source,
    out: Path,
    options: Options,
    *,
    folds: int,
    unlabelled: Sequence[Source],
    random_sample: bool,
) -> Prospects:
    """Write the model to `out`."""
    require_output(out, MODEL, data, *unlabelled, *options.files())
    settings = classifier_settings(data, options)
    training = read_training_set(data, settings, unlabelled, random_sample)
    tell(data, absent_name_notes(training, settings.classes))
    classifier, expected = fit_and_score(training, settings, folds)

    has_unlabelled_class = not training.labels.any(axis=0).all()
    is_unchecked = bool(settings.classes) and (has_unlabelled_class or not expected)
    classes = summarise_classes(classifier.model_, training) if is_unchecked else []
    if expected:  # the file is to cite the figure that the table shows
        classifier.model_ = with_score(classifier.model_, expected)
    else:
        classifier.model_ = with_sample_score(
            classifier.model_, training.documents, training.sample
        )
    # Last, so that a failure leaves any earlier model as it was.
    classifier.save(out, settings.dataset.columns().text_column)
    note(f"Wrote {out}. Next: chisim predict {out} NEW")
    return Prospects(expected, classes)
