"""Going on from a journal: the options that it remembers, and what has changed since."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal.class_changes import renamed_classes
from chisim_cli.annotate.journal.events import Event, Start
from chisim_cli.annotate.journal.file import read_events
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.errors import ChisimError
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.storage import relative_path
from chisim_cli.jobs.inputs.options import Options

OF_THE_MODEL = ("label_separator", "encoder", "method", "seed", "assignments")
_OF_THE_FILE = (
    "text_column",
    "label_column",
    "no_header",
    "separator",
    "quote",
    "encoding",
    "sheet",
)
_REMEMBERED = (*_OF_THE_FILE, "classes", *OF_THE_MODEL)


def resumed(docs: Path, outputs: Outputs, given: Options) -> Collection:
    """The documents, read as when they were last labelled into that output."""
    outputs.require_safe(docs, *given.files())
    return Collection(docs, with_remembered(given, outputs.journal))


def with_remembered(options: Options, journal: Path, names: Sequence[str] = _REMEMBERED) -> Options:
    """With those of the last start that are not given now, and are among `names`."""
    starts = _starts(read_events(journal))
    if not starts:
        return options
    stored = [(name, value) for name, value in starts[-1].options.items() if name in names]
    earlier: dict[str, Any] = {x: tuple(y) if isinstance(y, list) else y for x, y in stored}
    if "classes" in earlier:
        file = journal.parent / earlier["classes"]
        earlier["classes"] = relative_path(file, Path()) if file.is_file() else starts[-1].classes
    return replace(options, **earlier | given_options(options))


def given_options(options: Options) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in _REMEMBERED}
    return {name: x for name, x in values.items() if x is not None and x is not False and x != ()}


def starting_events(collection: Collection, events: Sequence[Event], journal: Path) -> list[Start]:
    """One that records this start, if anything has changed. Refuses what would lose labels."""
    starts = _starts(events)
    known: frozenset[str] = frozenset()
    for start in starts:
        known = known - start.removed | start.added
    present = frozenset(collection.identities.spellings)
    start = Start(
        options=_as_stored(collection.options, starts, journal.parent),
        text_columns=collection.layout.names(collection.layout.texts),
        classes=collection.named,
        renamed={},
        added=present - known,
        removed=known - present,
    )
    progress = Progress([*events, start], collection)
    _require_same_input(collection, progress, [*starts, start], known, journal)
    if starts:
        in_use = {name for labels in progress.said.values() for name in labels or ()}
        renamed = renamed_classes(starts[-1].classes, start.classes, in_use)
        start = start.model_copy(update={"renamed": renamed})
    _require_writable_labels(collection, Progress([*events, start], collection), journal)
    unchanged: dict[str, Any] = {"renamed": {}, "added": frozenset(), "removed": frozenset()}
    return [] if starts and start == starts[-1].model_copy(update=unchanged) else [start]


def _starts(events: Sequence[Event]) -> list[Start]:
    return [event for event in events if isinstance(event, Start)]


def _as_stored(options: Options, starts: list[Start], folder: Path) -> dict[str, Any]:
    stored = {x: list(y) if isinstance(y, tuple) else y for x, y in given_options(options).items()}
    if isinstance(options.classes, str):
        stored["classes"] = relative_path(options.classes, folder)
    elif options.classes:  # the file is gone, and may come back
        stored["classes"] = starts[-1].options["classes"]
    return stored


def _require_same_input(
    collection: Collection,
    progress: Progress,
    starts: list[Start],
    known: frozenset[str],
    journal: Path,
) -> None:
    """`starts` ends with this one, and `known` are the texts of the one before."""
    *earlier, start = starts
    identities = collection.identities
    answered = {identities.original[row] for row in progress.said}
    # An id alone proves nothing here: another file may have the same ones.
    by_id = [row for row in answered if earlier and identities.spellings[row] in start.added]
    n_lost = len(progress.strays) + len(by_id)
    n_answers = len(progress.strays) + len(answered)
    if not n_lost:
        return
    advice = "Give the input and columns as before, or name another file for --out"
    if earlier and earlier[-1].text_columns != start.text_columns:
        raise ChisimError(
            f"{journal} has answers about the column {' and '.join(earlier[-1].text_columns)},"
            f" not {' and '.join(start.text_columns)}. {advice}"
        )
    is_mostly_gone = 2 * len(start.removed) > len(known)
    has_lost_most = 2 * len(progress.strays) > n_answers
    # Corrected texts are replaced by others. Without a record of the texts, nothing shows that.
    are_corrected = bool(earlier) and len(start.added) >= len(start.removed)
    if is_mostly_gone or (has_lost_most and not are_corrected and (n_lost > 1 or not earlier)):
        raise ChisimError(
            f"{journal} is about other documents: {collection.path} lacks the texts of"
            f" {n_lost:,} of its {n_answers:,} answer(s). {advice}"
        )


def _require_writable_labels(collection: Collection, progress: Progress, journal: Path) -> None:
    if not collection.multilabel and any(len(x or ()) > 1 for x in progress.said.values()):
        raise ChisimError(f"{journal} has answers with several labels: give --label-separator")
    if collection.named and not collection.has_flag_columns:
        renamed = [x for x in collection.input_classes if progress.present_name(x) != x]
        descriptions_of(sorted(set(collection.input_classes) - set(renamed)), collection.named)
