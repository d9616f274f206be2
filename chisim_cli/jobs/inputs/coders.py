"""Several coders' labels for the same documents, from files in any order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import MissingColumnError
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.labels import merge_spellings
from chisim_cli.files.documents.round_trip import surviving, surviving_text
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.inputs.options import Options


@dataclass(frozen=True)
class Coder:
    source: Source
    documents: list[Document]  # the labelled ones
    has_ids: bool


def read_coder(source: Source, options: Options) -> Coder:
    """A file with ids needs no texts."""
    columns = replace(options.columns(), labelled=True)
    has_texts = True
    try:
        file = DocumentFile(source, columns)
    except MissingColumnError as error:
        if error.role != "text" or not columns.matches("id", error.header):
            raise
        has_texts = False
        file = DocumentFile(source, replace(columns, text_column=("id",)))
    documents, merges = merge_spellings([document for document in file if document.is_labelled])
    tell(source, file.notes(f"{len(documents):,} with a label") + merges)
    if not documents:
        raise ChisimError(f"{source}: no document has a label")
    if not has_texts:
        documents = [replace(document, text="", markup=None) for document in documents]
    is_named = file.is_folder or file.layout.id is not None
    are_distinct = len({document.name for document in documents}) == len(documents)
    return Coder(source, documents, has_ids=is_named and are_distinct)


def matched(coders: Sequence[Coder]) -> list[dict[str, Document]]:
    """Each coder's documents by a key that the others share: the id, or else the text."""
    if all(coder.has_ids for coder in coders):
        by_id = [{surviving(x.name): x for x in coder.documents} for coder in coders]
        if all(_name_the_same_texts(*pair) for pair in combinations(by_id, 2)):
            return by_id
    return [_by_text(coder) for coder in coders]


def _name_the_same_texts(one: dict[str, Document], other: dict[str, Document]) -> bool:
    """Ids that are only row numbers do not, once a file has been sorted."""
    shared = [(one[id], other[id]) for id in one.keys() & other.keys()]
    are_equal = [surviving_text(a) == surviving_text(b) for a, b in shared if a.text and b.text]
    return bool(shared) and 2 * sum(are_equal) >= len(are_equal)


def _by_text(coder: Coder) -> dict[str, Document]:
    copies = defaultdict(list)
    for document in coder.documents:
        if document.text:
            copies[surviving_text(document)].append(document)
    if not copies:
        raise ChisimError(f"{coder.source} has no texts, and no ids that all the files share")
    kept = {text: own[0] for text, own in copies.items() if len({x.labels for x in own}) == 1}
    if n_unclear := len(copies) - len(kept):
        tell(coder.source, [f"left out {n_unclear:,} repeated text(s) with different labels"])
    return kept


def column_names(sources: Sequence[Source]) -> list[str]:
    """The shortest that tell the coders apart."""
    for names in ([Path(x.name).stem for x in sources], list(map(str, sources))):
        if len(set(names)) == len(names):
            return names
    return [f"coder {number}" for number in range(1, len(sources) + 1)]
