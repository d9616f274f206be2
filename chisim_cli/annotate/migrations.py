"""Reading a journal of any release as today's events. The file itself is never rewritten.

Lines of formats 1 and 2 have no `version`. Format 1 knew a text by a hash of its cleaned form, and
format 2 added the hash of its `spelling`, as it was written. Neither recorded the draws themselves.
"""

import hashlib
import html
import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.identities import ends_of
from chisim_cli.annotate.journal import (
    EVENT,
    Answers,
    ClassEdit,
    Event,
    Line,
    Mark,
    Remark,
    RowSigns,
    Start,
    Undo,
    damaged,
    read_lines,
)
from chisim_cli.annotate.sample import prelabelled_tickets
from chisim_cli.base.strings import squeeze

# Files of which today's readers keep more than those of format 2, or decode them better.
_READ_ANEW = (".eml", ".docx", ".html", ".htm", ".xhtml")


def read_events(path: Path, collection: Collection) -> list[Event]:
    """Read the journal's events, and migrate the lines of earlier releases.

    The number of events that an old line gives must not depend on the input, because Undo refers to
    events by their positions.
    """
    lines = read_lines(path)
    migration = _Migration(collection, lines)
    events: list[Event] = []
    for number, line in enumerate(lines, start=1):
        try:
            if "version" in line:
                events.append(EVENT.validate_python(line))
            else:
                events += migration.events_of(line, position=len(events))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise damaged(path, number) from error
    return events


class _Migration:
    def __init__(self, collection: Collection, lines: list[Line]) -> None:
        self._identities = collection.identities
        self._lines = lines
        self._prelabelled = prelabelled_tickets(collection)  # as far as today's input shows
        self._ever_added: set[str] = set()  # tickets
        self._present: list[str] = []  # the tickets that the input had at the time, sorted
        self._drawn: set[str] = set()
        self._steps: dict[int, list[str]] = {}  # what Undo could reach, each with what it drew

    def events_of(self, line: Line, position: int) -> Iterator[Event]:
        kind = line["event"]
        if kind == "start":
            yield from self._start(line)
        elif kind == "answer":
            answers = self._answer(line)
            self._steps[position] = answers.drawn
            yield answers
        elif kind == "correction":
            labels = line["labels"]
            action = "unlabel" if labels is None else "label"
            marks = [
                {"action": action, "rows": x, "labels": labels or []} for x in self._rows(line)
            ]
            yield Answers.model_validate({"marks": marks, "file": "the labelled file"})
        elif kind == "undo":
            n_passed_over = line.get("passed_over", 0)  # later steps that stayed
            if n_passed_over < len(self._steps):
                undone = list(self._steps)[-1 - n_passed_over]
                self._drawn.difference_update(self._steps.pop(undone))
                yield Undo(position=undone)
        else:
            if kind == "class":
                self._steps[position] = []
            yield EVENT.validate_python(line)

    def _start(self, line: Line) -> Iterator[Event]:
        for old, new in line["renamed"].items():
            yield ClassEdit(name=new, old_name=old, description=line["classes"][new])
        added, removed = (frozenset(self._tickets(line[key])) for key in ("added", "removed"))
        self._ever_added |= added
        self._present = sorted(set(self._present) - removed | added)
        kept = {key: line[key] for key in ("options", "text_columns", "classes")}
        yield Start(
            **kept,
            added=added,
            removed=removed,
            prelabelled=self._prelabelled.intersection(self._present),
        )

    def _tickets(self, texts: list[str]) -> list[str]:
        identities = self._identities
        rows = (row for text in texts for row in identities.rows_of_text.get(text, ()))
        return list({*texts, *(identities.tickets[row] for row in rows)})

    def _answer(self, line: Line) -> Answers:
        found = self._rows(line)
        is_skip = not line["labels"] and not line.get("fits_none")
        marks = []
        for rows in found:
            origin = line.get("list_key", "")
            if not is_skip:
                marks.append(Mark(action="label", rows=rows, labels=line["labels"], origin=origin))
            elif "spelling" in line:
                marks.append(Mark(action="skip", rows=rows))
            else:  # in format 1, a skip took the place of an earlier answer
                if not rows.given:
                    marks.append(Mark(action="unlabel", rows=rows))
                marks.append(Mark(action="skip", rows=rows))
            if remark := line.get("remark"):
                marks.append(Mark(action="remark", rows=rows, remark=Remark(**remark)))
        drawn = self._draw(line, found[0].text) if line["is_check"] else []
        self._drawn.update(drawn)
        return Answers(marks=marks, drawn=drawn)

    def _draw(self, line: Line, text: str) -> list[str]:
        """Format 2 drew in the order of the tickets, so all before this one were drawn too."""
        spelling = line.get("spelling")
        tickets = self._tickets([spelling or text])
        if not self._drawn.isdisjoint(tickets):
            return []
        if not spelling or line.get("list_key") in self._hand_drawn_lists:
            return [spelling or text]
        due = self._present[: bisect_right(self._present, min(tickets))]
        return [ticket for ticket in due if ticket not in self._drawn]

    def _rows(self, line: Line) -> list[RowSigns]:
        identities = self._identities
        kept = {key: line[key] for key in ("given", "has_twins", "ids", "only") if key in line}
        text = line.get("spelling") or line["text"]
        signs = RowSigns(text=text, opening=line.get("excerpt", ""), **kept)
        if text in identities.rows_of_text or signs.has_twins:
            return [signs]
        rows = self._rows_by_cleaned_text.get(line["text"]) or self._rows_read_anew(signs)
        originals = dict.fromkeys(identities.original[row] for row in rows)
        return [identities.signs_of(identities.copies(row)) for row in originals] or [signs]

    def _rows_read_anew(self, signs: RowSigns) -> list[int]:
        """Find a text of which today's readers keep more, as of a mail that used to be cut."""
        identities = self._identities
        named = [identities.row_of_id[id] for id in signs.ids if id in identities.row_of_id]
        if named and signs.ids[0].lower().endswith(_READ_ANEW):
            return [row for row in named if identities.texts[row] not in self._ever_added]
        rows = [row for row, opening in self._new_openings if opening.startswith(signs.opening)]
        is_clear = signs.opening and len(rows) == 1 and (not signs.ids or rows == named)
        return rows if is_clear else []

    @cached_property
    def _hand_drawn_lists(self) -> set[str]:
        """The keys of the lists whose random rows the user drew, in another order than ours.

        Ours begin with the lowest tickets. A user's own are spread thinly over all of them.
        """
        drawn = defaultdict(list)
        for line in self._lines:
            if line.get("list_key") and line.get("is_check"):
                drawn[line["list_key"]].append(line["spelling"])
        n_rows = len(self._identities.tickets)
        n_drawn = 0
        hand_drawn = set()
        for key, tickets in drawn.items():
            n_drawn += len(tickets)
            share_passed = int(max(tickets), 16) / 16 ** len(tickets[0])
            if share_passed > 0.5 and 2 * n_drawn < share_passed * n_rows:
                hand_drawn.add(key)
        return hand_drawn

    @cached_property
    def _new_openings(self) -> list[tuple[int, str]]:
        identities = self._identities
        rows = (row for row, text in enumerate(identities.texts) if text not in self._ever_added)
        return [(row, ends_of(identities.documents[row])[0]) for row in rows]

    @cached_property
    def _rows_by_cleaned_text(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, document in enumerate(self._identities.documents):
            for cleaned in {document.text, _cleaned_as_in_format_1(document.as_written)}:
                key = hashlib.sha256(squeeze(cleaned).lower().encode()).hexdigest()[:32]
                rows[key].append(row)
        return rows


# The cleaning of markup that format 1 hashed. It is part of that format, and must never change.
_INLINE = ["a", "abbr", "b", "code", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"]
_BLOCKS = (
    "article|blockquote|body|br|center|dd|div|dl|dt|figure|h1|h2|h3|h4|h5|h6|head|hr|html|iframe"
    "|img|li|link|meta|ol|p|pre|script|section|small|style|table|tbody|td|th|thead|title|tr|ul"
)
_TAG = re.compile(
    rf"</?(?:{'|'.join(_INLINE)}|{_BLOCKS})(?:\s*/?|\s[^<>=]{{1,200}}=[^<>]{{1,2000}})>", re.I
)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def _cleaned_as_in_format_1(text: str) -> str:
    from bs4 import BeautifulSoup

    for _ in range(3):
        if not _TAG.search(text):
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
            continue
        with warnings.catch_warnings(action="ignore"):
            page = BeautifulSoup(text, "html.parser")
        for tag in page.select("script, style, template, noscript, [hidden]"):
            tag.extract()
        for tag in page(_INLINE):
            tag.unwrap()
        page.smooth()
        text = page.get_text("\n", strip=True)
    return text
