"""`agree`: how well coders agree with one another, or with a model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from nltk import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from chisim_cli.analysis.intervals import share_with_interval
from chisim_cli.base.arrays import Array, alphabetical
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.columns import MissingColumnError
from chisim_cli.files.documents.document import Document, surviving, surviving_text
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.labels import as_classes, label_form, merge_spellings
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.writers.outputs import is_model_file, require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import header_of
from chisim_cli.jobs.coder_columns import Coding, read_coder_columns
from chisim_cli.jobs.evaluation import answers_of, trained_on_note
from chisim_cli.jobs.reading import Reading, load_classifier, print_notes

_COLUMNS = ["label", "documents", "agreement", "kappa", "alpha", "low", "high"]

NOT_CODED = -1  # stands for a missing answer, where answers are numbered


def measure_agreement(
    sources: Sequence[Source],
    reading: Reading,
    out: Path | None,
    coder_columns: tuple[str, ...] = (),
    is_for_reading: bool = False,
) -> Sheet:
    """Return the agreement over all classes in the first row, and then on each class.

    Each source is a coder's file or a saved model. With `coder_columns`, one file holds several
    coders. The documents on which they disagree are written to `out`, if that is given.
    """
    require_rows_output(out, None, *sources)
    models = [x for x in sources if isinstance(x, Path) and is_model_file(x)]
    files = [source for source in sources if source not in models]
    if coder_columns and len(files) > 1:
        raise ChisimError("--coder-column compares the columns of one file: give only one")
    if len(coder_columns or files) + len(models) < 2 or not files:
        raise ChisimError(
            "give two coders' files or more, a file and a model, or --coder-column for each coder"
        )
    if coder_columns:
        documents, names, codings = read_coder_columns(files[0], reading, coder_columns)
        names += _coder_names(models)
    else:
        documents, codings = _read_files(files, reading)
        names = _coder_names([*files, *models])
    codings = _in_one_spelling(codings + [_coding_of_model(path, documents) for path in models])

    by_document = zip(documents, zip(*codings, strict=True), strict=True)
    shared = [(x, answers) for x, answers in by_document if len(answers) - answers.count(None) > 1]
    if not shared and coder_columns:
        raise ChisimError("no row has a label from two of the coders")
    if not shared:
        raise ChisimError(
            "no document has a label in two of the files. Rows are matched by id, or else by text"
        )
    note(f"{len(shared):,} of {len(documents):,} labelled documents have two coders or more")
    if out:
        deliver(_disagreements(shared, names), out, None, "Disagreements")
    header = [*_COLUMNS[:-2], "alpha low", "alpha high"] if is_for_reading else _COLUMNS
    return Sheet(header, _score_rows([list(answers) for _, answers in shared], is_for_reading))


def _read_files(files: Sequence[Source], reading: Reading) -> tuple[list[Document], list[Coding]]:
    """Return the documents that any file has labelled, and each file's labels for them."""
    coders = _documents_by_key([_read_coder(source, reading) for source in files])
    # Of the coders' versions of a document, keep one that has its text. Sorting by key makes the
    # result independent of the order of the rows.
    versions = sorted((x for coder in coders for x in coder.items()), key=lambda x: bool(x[1].text))
    by_key = dict(sorted(dict(versions).items()))
    codings: list[Coding] = [
        [x[key].labels if key in x else None for key in by_key] for x in coders
    ]
    return list(by_key.values()), codings


@dataclass(frozen=True)
class Coder:
    source: Source
    documents: list[Document]  # the labelled ones
    has_ids: bool


def _read_coder(source: Source, reading: Reading) -> Coder:
    """Read one coder's labelled documents. A file with ids needs no texts."""
    columns = reading.columns(labelled=True)
    has_texts = True
    try:
        file = DocumentFile(source, columns)
    except MissingColumnError as error:
        if error.role != "text" or not columns.matches("id", error.header):
            raise
        has_texts = False
        file = DocumentFile(source, replace(columns, text_column=("id",)))
    documents, merges = merge_spellings([document for document in file if document.is_labelled])
    print_notes(source, file.notes(f"{len(documents):,} with a label") + merges)
    if not documents:
        raise ChisimError(f"{source}: no document has a label")
    if not has_texts:
        documents = [replace(document, text="", markup=None) for document in documents]
    is_named = file.is_folder or file.layout.id is not None
    are_distinct = len({document.name for document in documents}) == len(documents)
    return Coder(source, documents, has_ids=is_named and are_distinct)


def _documents_by_key(coders: Sequence[Coder]) -> list[dict[str, Document]]:
    """Return each coder's documents under a key that all coders share: the id, or else the text."""
    if all(coder.has_ids for coder in coders):
        by_id = [{surviving(x.name): x for x in coder.documents} for coder in coders]
        if all(_name_the_same_texts(*pair) for pair in combinations(by_id, 2)):
            return by_id
    return [_by_text(coder) for coder in coders]


def _coder_names(sources: Sequence[Source]) -> list[str]:
    """Return the shortest names that tell the coders apart: file stems, paths or numbers."""
    for names in ([Path(x.name).stem for x in sources], list(map(str, sources))):
        if len(set(names)) == len(names):
            return names
    return [f"coder {number}" for number in range(1, len(sources) + 1)]


class Agreement(NamedTuple):
    """Measures of agreement.

    If all answers are the same, chance alone explains them, and all but `observed` are None.
    """

    observed: float  # the share of pairs of answers that are equal
    kappa: float | None  # Cohen's
    alpha: float | None  # Krippendorff's
    low: float | None  # of alpha's 95% interval
    high: float | None


def agreement_of(codes: Array) -> Agreement:
    """Measure the agreement in a documents × coders array of numbered answers.

    Every document must have at least two answers that are not `NOT_CODED`.
    """
    is_coded = codes != NOT_CODED
    pairs = [
        codes[is_coded[:, first] & is_coded[:, second]][:, [first, second]]
        for first, second in combinations(range(codes.shape[1]), 2)
    ]
    observed = float(np.concatenate([pair[:, 0] == pair[:, 1] for pair in pairs]).mean())
    _, sizes = np.unique(codes[is_coded], return_counts=True)
    if len(sizes) < 2:
        return Agreement(observed, None, None, None, None)

    # With more than two coders, kappa is the mean over their pairs (Light, 1971).
    kappas = [cohen_kappa_score(*pair.T) for pair in pairs if len(np.unique(pair)) > 1]
    documents, coders = is_coded.nonzero()
    answers = zip(coders.tolist(), documents.tolist(), codes[is_coded].tolist(), strict=True)
    alpha = AnnotationTask(list(answers)).alpha()

    # Alpha is 1 − observed disagreement / disagreement by chance. As in Krippendorff's bootstrap,
    # only the observed one is taken to vary. Wilson's interval is used for it, because that has a
    # width even where the coders never differ.
    by_chance = 1 - (sizes * (sizes - 1)).sum() / (sizes.sum() * (sizes.sum() - 1))
    _, least, most = share_with_interval((1 - alpha) * by_chance * len(codes), len(codes))
    kappa = float(np.mean(kappas)) if kappas else None
    return Agreement(observed, kappa, alpha, max(1 - most / by_chance, -1), 1 - least / by_chance)


def _coding_of_model(path: Path, documents: list[Document]) -> Coding:
    """Return a saved model's labels, as if it had not learned from these documents."""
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
    """Respell each label in its commonest form, since coders may differ in letter case.

    Labels that `predict` joined in one cell are split again.
    """
    counts = Counter(name for coding in codings for labels in coding for name in labels or ())
    usual = {label_form(name): name for name in sorted(counts, key=lambda x: (counts[x], x))}
    classes = [name for name in counts if ";" not in name]

    def respelled(labels: frozenset[str]) -> frozenset[str]:
        return frozenset(usual.get(label_form(x), x) for x in as_classes(labels, classes))

    spellings = {x: respelled(x) for x in set().union(*codings) if x is not None}
    return [[None if x is None else spellings[x] for x in coding] for coding in codings]


def _score_rows(answers: list[Coding], is_for_reading: bool) -> list[Row]:
    """Return the rows of the result, from a list of the coders' answers for each document.

    In the first row, two answers agree only if they are the same set of labels.
    """
    label_sets = sorted({x for own in answers for x in own if x is not None}, key=sorted)
    number_of = {labels: number for number, labels in enumerate(label_sets)}
    codes = np.array([[NOT_CODED if x is None else number_of[x] for x in own] for own in answers])
    names = alphabetical(set().union(*label_sets))
    if is_for_reading and [len(labels) for labels in label_sets] == [1, 1]:
        # To agree on one of two classes is to agree on the other, and so on the whole.
        return [_score_row(" or ".join(names), len(codes), codes)]
    rows = [_score_row("(all)" if is_for_reading else "", len(codes), codes)]
    for name in names:
        set_has_it = np.array([name in labels for labels in label_sets], int)
        has_it = np.where(codes == NOT_CODED, NOT_CODED, set_has_it[codes])
        rows.append(_score_row(name, int((has_it == 1).any(axis=1).sum()), has_it))
    return rows


def _score_row(label: str, n_documents: int, codes: Array) -> Row:
    scores = (None if score is None else round(float(score), 4) for score in agreement_of(codes))
    return [label, n_documents, *scores]


def _disagreements(
    shared: Sequence[tuple[Document, tuple[frozenset[str] | None, ...]]], names: list[str]
) -> Sheet:
    """List the documents on which coders differ, with an empty `label` to settle each in."""
    rows = [
        [document.name, document.as_written, "", *(";".join(sorted(x or ())) for x in answers)]
        for document, answers in shared
        if len(set(answers) - {None}) > 1
    ]
    return Sheet(header_of(["document", "text", "label"], names), rows)


def _name_the_same_texts(one: dict[str, Document], other: dict[str, Document]) -> bool:
    """Tell whether at least half of the shared ids have the same text in both files.

    Ids that are only row numbers fail this test once one of the files has been sorted.
    """
    shared = [(one[id], other[id]) for id in one.keys() & other.keys()]
    are_equal = [surviving_text(a) == surviving_text(b) for a, b in shared if a.text and b.text]
    return bool(shared) and 2 * sum(are_equal) >= len(are_equal)


def _by_text(coder: Coder) -> dict[str, Document]:
    """Return the documents by their text, without the texts that the coder labelled in two ways."""
    copies = defaultdict(list)
    for document in coder.documents:
        if document.text:
            copies[surviving_text(document)].append(document)
    if not copies:
        raise ChisimError(f"{coder.source} has no texts, and no ids that all the files share")
    kept = {text: own[0] for text, own in copies.items() if len({x.labels for x in own}) == 1}
    if n_unclear := len(copies) - len(kept):
        print_notes(
            coder.source, [f"left out {n_unclear:,} repeated text(s) with different labels"]
        )
    return kept
