"""Whether the user's files call for the multilabel task, where a config names none."""

from dataclasses import replace
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.experiments.config.schema import Dataset, Point
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.labels import has_several_labels
from chisim_cli.files.storage import STANDARD_INPUT


def any_with_several_labels(points: list[Point]) -> bool:
    datasets = {point.config.dataset.model_dump_json(): point.config.dataset for point in points}
    return any(map(_has_several_labels, datasets.values()))


def _has_several_labels(dataset: Dataset) -> bool:
    """Among the dataset's classes."""
    if dataset.corpus or dataset.single_label or Path(dataset.source) == STANDARD_INPUT:
        return False
    documents = []
    for path in filter(None, (dataset.path, dataset.test_path)):
        try:
            documents += read_labelled(DocumentFile(Path(path), dataset.columns()))[0]
        except ChisimError:  # the run will say what is wrong
            return False
    if dataset.classes:
        documents = [replace(d, labels=d.labels.intersection(dataset.classes)) for d in documents]
    return has_several_labels(documents)
