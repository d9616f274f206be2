"""What the terminal says when a sitting begins and ends."""

import shlex
from collections.abc import Iterator
from typing import Any

from chisim_cli.annotate.journal.labelled_file import output_layout
from chisim_cli.annotate.journal.resuming import given_options
from chisim_cli.annotate.session import Session
from chisim_cli.files.documents.columns import Columns
from chisim_cli.jobs.inputs.options import Options

_OF_THE_MODEL = ("label_separator", "encoder", "method", "seed", "assignments")
_MOST_STRAYS = 5


def opening_notes(session: Session, given: Options) -> Iterator[str]:
    now = given_options(given)
    remembered = {x: y for x, y in given_options(session.options).items() if x not in now}
    if flags := _flags(remembered):
        yield f"As before: {shlex.join(flags)}"
    strays = session.strays.unsettled(session.progress)
    if strays:
        yield "These answers are kept, and on the page, but the input no longer has their texts:"
    for stray in strays[:_MOST_STRAYS]:
        yield f"  {';'.join(stray.labels)}: {stray.excerpt}"


def closing_notes(session: Session) -> Iterator[str]:
    """The two commands that may come next, each with the options that it needs."""
    out = str(session.outputs.labelled)
    options = given_options(session.options)
    again = ["chisim", "label", str(session.collection.path), "--out", out, *_flags(options)]
    yield f"Wrote {out}. To go on: {shlex.join(again)}"

    wanted = {name: options[name] for name in _OF_THE_MODEL if name in options}
    layout = output_layout(session.collection, session.progress)
    for role, positions in (("text", layout.texts), ("label", layout.labels)):
        if Columns().matches(role, layout.header) != positions:
            wanted[f"{role}_column"] = tuple(layout.names(positions))
    if session.collection.named.keys() == session.progress.classes.keys():
        wanted["classes"] = session.options.classes
    yield f"Next: {shlex.join(['chisim', 'train', out, '--out', 'MODEL', *_flags(wanted)])}"


def _flags(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--set" if name == "assignments" else f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif isinstance(value, tuple | str | int):
            for each in value if isinstance(value, tuple) else [value]:
                words += [flag, str(each)]
    return words
