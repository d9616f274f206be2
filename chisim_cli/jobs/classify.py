"""`classify`: `train` and `predict` in one, with any classifier."""

from collections.abc import Sequence
from pathlib import Path

from chisim_cli.api.fitted import fit_labeller
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.labels import AnswerOptions
from chisim_cli.jobs.answers.rows import answer_all, tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import require_model
from chisim_cli.jobs.inputs.training_set import Training, training_config
from chisim_cli.jobs.scoring.class_overview import absent_name_notes
from chisim_cli.jobs.scoring.evaluation import Evaluation
from chisim_cli.jobs.train import expected_if_possible


def classify(
    data: Path,
    new: Path,
    options: Options,
    asked: AnswerOptions,
    *,
    folds: int,
    unlabelled: Sequence[Path],
) -> tuple[Sheet, Evaluation | None]:
    """A row for each document of `new`; and what to expect of the labels, unless `folds` is 0."""
    config = training_config(data, options, unlabelled)
    if folds or asked.needing_confidence:
        require_model(config, "has no confidence to test, rank or flag by")
    file = DocumentFile(new, config.dataset.columns(labelled=False))
    training = Training.read(config, options, unlabelled)
    tell(data, absent_name_notes(training))
    labeller = fit_labeller(training, asked, options.memory_limit)
    expected = expected_if_possible(training, folds)
    return answer_all(file, labeller), expected
