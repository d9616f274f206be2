"""`classify`: `train` and `predict` in one, with any classifier."""

from collections.abc import Sequence

from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.other_labels import OtherClassifier, OtherLabeller
from chisim_cli.jobs.answers.rows import answer_all, tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import CLASSIFIER, require_own_method
from chisim_cli.jobs.inputs.training_set import classifier_settings, read_training_set
from chisim_cli.jobs.scoring.class_overview import absent_name_notes
from chisim_cli.jobs.scoring.evaluation import Evaluation
from chisim_cli.jobs.scoring.expected import fit_and_score


def classify(
    data: Source,
    new: Source,
    options: Options,
    asked: AnswerOptions,
    *,
    folds: int,
    unlabelled: Sequence[Source],
    other: OtherClassifier | None = None,
) -> tuple[Sheet, Evaluation | None]:
    """A row for each document of `new`; and what to expect of the labels, unless `folds` is 0.

    `other` is the method to use, if the options name one that is not the default.
    """
    if other:
        if folds or asked.needing_confidence:
            require_own_method(options, CLASSIFIER, "has no confidence to test, rank or flag by")
        if unlabelled:
            require_own_method(options, CLASSIFIER, "learns nothing from unlabelled texts")
        file = DocumentFile(new, other.dataset.columns(labelled=False))
        other.fit(data)
        return answer_all(file, OtherLabeller(other)), None

    settings = classifier_settings(data, options)
    file = DocumentFile(new, settings.dataset.columns(labelled=False))
    training = read_training_set(data, settings, unlabelled)
    tell(data, absent_name_notes(training, settings.classes))
    classifier, expected = fit_and_score(training, settings, folds)
    return answer_all(file, ModelLabeller(classifier.model_, asked)), expected
