"""`train`: learn from labelled documents, save the model, and find what to expect of it."""

from collections.abc import Sequence
from pathlib import Path

from chisim_cli.apply.cross_validation import expected_scores
from chisim_cli.apply.evaluation import Evaluation
from chisim_cli.apply.model_file.store import save_model
from chisim_cli.apply.settings import require_model
from chisim_cli.apply.training import Training, training_config
from chisim_cli.apply.working import require_output
from chisim_cli.config.options import Options
from chisim_cli.terminal import note

NO_MODEL = "has no calibrated model that can be saved"


def train(
    data: Path, out: Path, options: Options, *, folds: int, unlabelled: Sequence[Path]
) -> Evaluation | None:
    """Write the model to `out`. Returns what to expect of it, unless `folds` is 0."""
    require_output(out, data, *unlabelled)
    config = training_config(data, options, unlabelled)
    require_model(config, NO_MODEL)
    training = Training.read(config, options, unlabelled)
    saved = training.saved
    expected = expected_scores(training, folds) if folds else None
    save_model(out, saved)  # last, so that a failure leaves any earlier model as it was
    note(f"Wrote {out}. Next: chisim predict {out} NEW")
    return expected
