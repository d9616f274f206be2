"""`train`: learn from labelled documents, save the model, and find what to expect of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from chisim_cli.files.file_kinds import MODEL
from chisim_cli.files.model_file.store import save_model
from chisim_cli.files.writers.outputs import require_output
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import require_model
from chisim_cli.jobs.inputs.training_set import Training, training_config
from chisim_cli.jobs.scoring.class_overview import (
    ClassSummary,
    absent_name_notes,
    summarise_classes,
)
from chisim_cli.jobs.scoring.evaluation import Evaluation
from chisim_cli.jobs.scoring.expected import NothingToHoldOutError, expected_scores
from chisim_cli.terminal import note

NO_MODEL = "has no calibrated model that can be saved"


class Prospects(NamedTuple):
    """What can be said of a new model."""

    expected: Evaluation | None  # from held-out labels
    classes: list[ClassSummary]  # where some class was learned from its name alone


def train(
    data: Path, out: Path, options: Options, *, folds: int, unlabelled: Sequence[Path]
) -> Prospects:
    """Write the model to `out`."""
    require_output(out, MODEL, data, *unlabelled, *options.files())
    config = training_config(data, options, unlabelled)
    require_model(config, NO_MODEL)
    training = Training.read(config, options, unlabelled)
    tell(data, absent_name_notes(training))
    saved = training.saved
    expected = expected_if_possible(training, folds)
    has_unlabelled_class = not training.labels.any(axis=0).all()
    is_unchecked = bool(training.descriptions) and (has_unlabelled_class or not expected)
    prospects = Prospects(expected, summarise_classes(training) if is_unchecked else [])
    save_model(out, saved)  # last, so that a failure leaves any earlier model as it was
    note(f"Wrote {out}. Next: chisim predict {out} NEW")
    return prospects


def expected_if_possible(training: Training, folds: int) -> Evaluation | None:
    """None if `folds` is 0, or the model is of names and too few labels to hold any out."""
    try:
        return expected_scores(training, folds) if folds else None
    except NothingToHoldOutError:
        if training.descriptions:
            return None
        raise
