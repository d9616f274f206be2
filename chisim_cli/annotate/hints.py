"""What the terminal says when a sitting begins and ends."""

import math
import shlex
from collections.abc import Iterable
from typing import Any

from chisim_cli.analysis.intervals import Z
from chisim_cli.annotate.grouping import flags_of_grouping
from chisim_cli.annotate.labelled_file import output_layout
from chisim_cli.annotate.ledger import OF_THE_MODEL, Ledger, flags_of
from chisim_cli.annotate.sample import Sample, SamplingFrame
from chisim_cli.annotate.strays import Strays
from chisim_cli.base.terminal import note
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.draws import RANDOM_EVERY
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import Learning
from chisim_cli.jobs.subsets import By

_MOST_STRAYS = 5  # that are printed; the page shows more
_WIDTHS = (10, 5, 3)  # points on either side of a share


def print_opening_notes(
    ledger: Ledger, reading: Reading, learning: Learning, by: By | None
) -> None:
    """Say what the journal has added to the flags that were given, and what needs a decision."""
    given = flags_of(reading, learning)
    in_force = flags_of(ledger.collection.reading, ledger.collection.learning)
    if by is None:
        in_force |= flags_of_grouping(ledger.collection.by)
    if flags := _flags({name: value for name, value in in_force.items() if name not in given}):
        note(f"As before: {shlex.join(flags)}")
    strays = Strays(ledger.collection, ledger.progress).unsettled(ledger.progress)
    if strays:
        note("The input no longer has the texts of these answers. The page keeps and shows them:")
    for stray in strays[:_MOST_STRAYS]:
        note(f"  {';'.join(stray.labels)}: {stray.excerpt}")
    progress = ledger.progress
    for name in sorted(progress.unlisted):
        note(
            f"The class '{name}' has left the classes file, but keeps its labels."
            " On the page you can rename it, merge it or delete it."
        )
    if progress.conflicts:
        edits = f"{len(progress.conflicts):,} label(s) from an edit of {ledger.labelled}"
        note(f"{edits} wait for a decision on the page.")


def labels_needed(frame: SamplingFrame, sample: Sample, choose: bool) -> str:
    """Say how many random labels bring a share's 95% interval down to each of a few widths."""
    sizes = frame.group_sizes(sample)
    if not sizes:
        return "No document is left to draw."
    # Groups are drawn from equally, so the largest decides.
    in_each = [_sample_size(points / 100, max(sizes)) for points in _WIDTHS]
    in_all = [sum(min(count, size) for size in sizes) for count in in_each]
    widths = _alternatives(f"±{points}" for points in _WIDTHS)
    each, total = (_alternatives(f"{count:,}" for count in x) for x in (in_each, in_all))
    lines = [f"A share to within {widths} points takes up to {total} random labels."]
    if len(sizes) > 1:
        lines = [
            f"A share to within {widths} points takes up to {each} random labels in each group.",
            f"For the {len(sizes):,} groups together, that is {total}.",
        ]
    if sample.rows:
        lines[-1] += f" Drawn so far: {len(sample.rows):,}."
    if choose:
        lines.append(f"With --choose, only one label in {RANDOM_EVERY} is random.")
    elif len(sizes) == 1 and not sample.rows:
        lines.append("If you want only a model, and no shares, --choose takes fewer labels.")
    return "\n".join(lines)


def print_closing_notes(ledger: Ledger, by_list: bool, choose: bool) -> None:
    """Print the two commands that may come next, each with the options that it needs."""
    collection = ledger.collection
    out = str(ledger.labelled)
    options = flags_of(collection.reading, collection.learning)
    layout = output_layout(collection, ledger.progress)
    columns = {
        f"{role}_column": tuple(layout.names(positions))
        for role, positions in (("text", layout.texts), ("label", layout.labels))
        if Columns().matches(role, layout.header) != positions
    }
    again = [str(collection.path), "--out", out, *_flags(options)]
    if by_list:
        again = [out, "--next", "N", "--out", "LIST", *_flags(columns)]
    again += _flags(flags_of_grouping(collection.by))
    if choose:
        again.append("--choose")
    if by_list:
        note(f"Import the next list with the same command as this one, naming {collection.path}.")
    note(f"Wrote {out}. To go on: {shlex.join(['chisim', 'label', *again])}")

    wanted = {name: options[name] for name in OF_THE_MODEL if name in options} | columns
    if collection.named.keys() != ledger.progress.classes.keys():
        wanted.pop("classes", None)  # the file no longer names the classes that are in use
    note(f"Next: {shlex.join(['chisim', 'train', out, '--out', 'MODEL', *_flags(wanted)])}")


def _sample_size(half_width: float, n_rows: int) -> int:
    """Return the labels that a share of a half needs, which is the worst case (Cochran, 1977)."""
    of_endless_archive = (Z * 0.5 / half_width) ** 2
    return math.ceil(n_rows / (1 + (n_rows - 1) / of_endless_archive))


def _alternatives(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}"


def _flags(options: dict[str, Any]) -> list[str]:
    """Return the words of a command line that gives these options."""
    words = []
    for name, value in options.items():
        flag = "--set" if name == "assignments" else f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif isinstance(value, tuple | str | int):
            for each in value if isinstance(value, tuple) else [value]:
                words += [flag, str(each)]
    return words
