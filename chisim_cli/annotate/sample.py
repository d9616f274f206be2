"""The random sample of an archive: which rows to draw next, and each row's chance so far.

The rows that came into the input together form a *batch*. Within a batch the draws are a simple
random sample, so a row's chance is the share of its batch that was drawn. The next draws come from
the batch with the lowest share, and a batch that has caught up with an older one joins it.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.identities import short_hash
from chisim_cli.annotate.journal import Answers, Event, Start
from chisim_cli.files.documents.draws import RANDOM, RANDOM_EVERY

_MOST_SET_ASIDE = 1000

Draw = tuple[int, str]  # the position of its event in the journal, and the ticket


class Sample(NamedTuple):
    rows: dict[int, None]  # that were drawn, in their order, with an answer or without
    strata: list["_Stratum"]  # for each batch, the stratum that it now belongs to


class _Stratum(NamedTuple):
    """Batches in a row that have the same chance."""

    batches: range
    size: int
    n_drawn: int

    @property
    def chance(self) -> float:
        return self.n_drawn / self.size


class SamplingFrame:
    """The rows that can be drawn: all that have a text, but for those that came with a label."""

    def __init__(self, collection: Collection, events: Sequence[Event] = ()) -> None:
        self._identities = collection.identities
        tickets = collection.identities.tickets
        arrivals = _arrivals(events)
        starts = [event for event in events if isinstance(event, Start)]
        left_out = starts[-1].prelabelled if starts else prelabelled_tickets(collection)
        # Rows are of one batch if they arrived together. An input that is itself a labelled file
        # brings batches of its own, which its column `chance` tells apart: the oldest has the most.
        keys = {
            row: (arrivals.get(tickets[row], 0), -document.chance)
            for row, document in enumerate(collection.documents)
            if document.text.strip() and tickets[row] not in left_out
        }
        in_order = sorted(set(keys.values()))
        number_of = {key: number for number, key in enumerate(in_order)}
        self._arrivals = [arrival for arrival, _ in in_order]
        self._batch_of = {row: number_of[key] for row, key in keys.items()}
        self._sizes = Counter(self._batch_of.values())
        self._row_of_ticket = {tickets[row]: row for row in keys}
        self._drawn_before = [row for row in keys if collection.documents[row].drawn == RANDOM]

    def __contains__(self, row: int) -> bool:
        return row in self._batch_of

    def sample(self, draws: Iterable[Draw] = ()) -> Sample:
        """Replay the draws. One from an older batch shows that all newer ones had caught up."""
        rows = dict.fromkeys(self._drawn_before)
        n_drawn_before = Counter(self._batch_of[row] for row in rows)
        strata: list[_Stratum] = []

        def add_batches_until(position: float) -> None:
            first = strata[-1].batches.stop if strata else 0
            for batch in range(first, bisect_right(self._arrivals, position)):
                size = self._sizes[batch]
                strata.append(_Stratum(range(batch, batch + 1), size, n_drawn_before[batch]))
                _join_those_caught_up(strata)

        for position, ticket in draws:
            row = self._row_of_ticket.get(ticket)
            if row is None or row in rows or self._arrivals[self._batch_of[row]] > position:
                continue
            rows[row] = None
            add_batches_until(position)
            while self._batch_of[row] not in strata[-1].batches:
                _join_last_two(strata)
            strata[-1] = strata[-1]._replace(n_drawn=strata[-1].n_drawn + 1)
            _join_those_caught_up(strata)
        add_batches_until(math.inf)
        return Sample(rows, [stratum for stratum in strata for _ in stratum.batches])

    def chance(self, sample: Sample, row: int) -> float | None:
        """Return the row's probability of having been drawn, or None if it had none."""
        chance = sample.strata[self._batch_of[row]].chance if row in self else 0
        return float(f"{chance:.6g}") or None

    def count_without_chance(self, sample: Sample) -> int:
        """Count the rows that came after the last draw."""
        return sum(stratum.size for stratum in set(sample.strata) if not stratum.n_drawn)

    def order(self, sample: Sample, seed: int) -> list[int]:
        """Return the undrawn rows in the order of their drawing, which no sorting changes."""
        waiting = defaultdict(list)
        for ticket, row in self._row_of_ticket.items():
            if row not in sample.rows:
                lot = short_hash(f"{ticket} seed {seed}") if seed else ticket
                waiting[sample.strata[self._batch_of[row]]].append((lot, row))
        # A row's turn comes when that share of its stratum is drawn. The random part of a step
        # gives a stratum of very few rows its fair chance.
        turns = [
            ((stratum.n_drawn + rank + int(lot[-4:], 16) / 2**16) / stratum.size, row)
            for stratum, lots in waiting.items()
            for rank, (lot, row) in enumerate(sorted(lots))
        ]
        return [row for _, row in sorted(turns)]

    def tickets_through(self, order: list[int], asked: Iterable[int]) -> list[str]:
        """Return the tickets of all rows in the order, up to the last of those that were asked.

        A row on the way was drawn too, even if it had its answer already and needed no question.
        """
        original = self._identities.original
        waiting = {original[row] for row in asked}
        n_drawn = 0
        for place, row in enumerate(order, start=1):
            if not waiting:
                break
            if original[row] in waiting:
                waiting.remove(original[row])
                n_drawn = place
        return [self._identities.tickets[row] for row in order[:n_drawn]]


def set_aside(next_at_random: list[int]) -> list[int]:
    """Return the rows whose turn comes soon, which are therefore not chosen before it."""
    return next_at_random[: min(len(next_at_random) // RANDOM_EVERY, _MOST_SET_ASIDE)]


def prelabelled_tickets(collection: Collection) -> frozenset[str]:
    """Return the tickets of the rows that have a label in the input, and no record of a draw."""
    rows = zip(collection.identities.tickets, collection.documents, strict=True)
    return frozenset(ticket for ticket, x in rows if x.is_labelled and not (x.drawn or x.chance))


def _arrivals(events: Sequence[Event]) -> dict[str, int]:
    """Return for each ticket the journal's position from which it could always be drawn."""
    arrivals: dict[str, int] = {}
    present: frozenset[str] = frozenset()
    cannot_be_drawn: frozenset[str] = frozenset()
    for position, event in enumerate(events):
        if isinstance(event, Start):
            since = position if present else 0  # the first start holds from the very beginning
            present = present - event.removed | event.added
            for ticket in present - event.prelabelled:
                arrivals.setdefault(ticket, since)
            cannot_be_drawn = frozenset(arrivals.keys() - (present - event.prelabelled))
        elif isinstance(event, Answers) and event.drawn:
            for ticket in cannot_be_drawn:  # if it comes back, it counts as new
                del arrivals[ticket]
            cannot_be_drawn = frozenset()
    return arrivals


def _join_those_caught_up(strata: list[_Stratum]) -> None:
    while len(strata) > 1 and strata[-1].chance >= strata[-2].chance:
        _join_last_two(strata)


def _join_last_two(strata: list[_Stratum]) -> None:
    newer, older = strata.pop(), strata.pop()
    batches = range(older.batches.start, newer.batches.stop)
    strata.append(_Stratum(batches, older.size + newer.size, older.n_drawn + newer.n_drawn))
