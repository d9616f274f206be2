"""`agree`: how well coders agree with one another, or with a model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chisim_cli.analysis.agreement import NOT_CODED, agreement_of
from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.files.file_kinds import is_model_file
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers.rows import header_of
from chisim_cli.jobs.inputs.coders import column_names, matched, read_coder
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.saved_models import load_classifier
from chisim_cli.jobs.scoring.evaluation import answers_of, trained_on_note
from chisim_cli.label_matrices import alphabetical
from chisim_cli.terminal import note

_COLUMNS = ["label", "documents", "agreement", "kappa", "alpha", "low", "high"]

Coding = list[frozenset[str] | None]  # one coder's labels for each document, where there are any


def agree(sources: Sequence[Source], options: Options, out: Path | None) -> Sheet:
    """A row for the whole, and one for each class. The disagreements are written to `out`."""
    require_rows_output(out, None, *sources)
    models = [x for x in sources if isinstance(x, Path) and is_model_file(x)]
    files = [source for source in sources if source not in models]
    if len(sources) < 2 or not files:
        raise ChisimError("give two coders' files or more, or a file and a model")
    coders = matched([read_coder(source, options) for source in files])
    # In any file's order they are the same. A document with its text stands for the others.
    versions = sorted((x for coder in coders for x in coder.items()), key=lambda x: bool(x[1].text))
    by_key = dict(sorted(dict(versions).items()))
    documents = list(by_key.values())
    codings: list[Coding] = [
        [x[key].labels if key in x else None for key in by_key] for x in coders
    ]
    codings = _in_one_spelling(codings + [_coding_of_model(path, documents) for path in models])

    by_document = zip(documents, zip(*codings, strict=True), strict=True)
    shared = [(x, answers) for x, answers in by_document if len(answers) - answers.count(None) > 1]
    if not shared:
        raise ChisimError("no document has a label in two of the files, by its id or by its text")
    note(f"{len(shared):,} of {len(documents):,} labelled documents have two coders or more")
    if out:
        names = column_names([*files, *models])
        deliver(_disagreements(shared, names), out, None, "Disagreements")
    return Sheet(_COLUMNS, _score_rows([list(answers) for _, answers in shared]))


def _coding_of_model(path: Path, documents: list[Document]) -> Coding:
    model = load_classifier(path).model
    classes = list(map(str, model.classes))
    texts = Archive([document.text for document in documents])
    for line in trained_on_note(str(path), model, texts, unseen=True):
        note(line)
    given = answers_of(model, texts, classes, unseen=True).given
    return [
        frozenset(classes[i] for i in np.flatnonzero(own)) if document.text else None
        for document, own in zip(documents, given, strict=True)
    ]


def _in_one_spelling(codings: list[Coding]) -> list[Coding]:
    """Coders may differ in letter case, and `predict` joins several labels in one cell."""
    counts = Counter(name for coding in codings for labels in coding for name in labels or ())
    usual = {label_form(name): name for name in sorted(counts, key=lambda x: (counts[x], x))}
    classes = [name for name in counts if ";" not in name]

    def respelled(labels: frozenset[str]) -> frozenset[str]:
        return frozenset(usual.get(label_form(x), x) for x in as_classes(labels, classes))

    spellings = {x: respelled(x) for x in set().union(*codings) if x is not None}
    return [[None if x is None else spellings[x] for x in coding] for coding in codings]


def _score_rows(answers: list[Coding]) -> list[Row]:
    """`answers` has each document's. On the whole, only equal sets of labels agree."""
    kinds = sorted({x for own in answers for x in own if x is not None}, key=sorted)
    number_of = {labels: number for number, labels in enumerate(kinds)}
    codes = np.array([[NOT_CODED if x is None else number_of[x] for x in own] for own in answers])
    rows = [_score_row("", len(codes), codes)]
    for name in alphabetical(set().union(*kinds)):
        has_it = np.array([int(name in labels) for labels in kinds] + [NOT_CODED])[codes]
        rows.append(_score_row(name, int((has_it == 1).any(axis=1).sum()), has_it))
    return rows


def _score_row(label: str, n_documents: int, codes: Array) -> Row:
    scores = (None if score is None else round(float(score), 4) for score in agreement_of(codes))
    return [label, n_documents, *scores]


def _disagreements(
    shared: Sequence[tuple[Document, tuple[frozenset[str] | None, ...]]], names: list[str]
) -> Sheet:
    """With an empty `label` for the verdict."""
    rows = [
        [document.name, document.as_written, "", *(";".join(sorted(x or ())) for x in answers)]
        for document, answers in shared
        if len(set(answers) - {None}) > 1
    ]
    return Sheet(header_of(["document", "text", "label"], names), rows)
