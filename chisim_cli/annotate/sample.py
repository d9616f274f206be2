"""The random sample of an archive: which rows to draw next, and each row's chance so far.

Rows may have come into the input at different times, and `--by` may have grouped them in different
ways. Those that went through all of it together form a *cell*, and have the same chance. strata.py
has the arithmetic.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.identities import short_hash
from chisim_cli.annotate.journal import Answers, Event, Start
from chisim_cli.annotate.strata import Group, Rounds, Stratum, as_written
from chisim_cli.files.documents.draws import RANDOM, RANDOM_EVERY

_MOST_SET_ASIDE = 1000

Draw = tuple[int, str]  # the position of its event in the journal, and the ticket


class Sample(NamedTuple):
    rows: dict[int, None]  # that were drawn, in their order, with an answer or without
    chances: list[float]  # of each cell, as the labelled file has them


class _Cell(NamedTuple):
    arrival: int  # the journal's position from which its rows could be drawn
    chance_in_input: float  # an input that is itself a labelled file has had draws of its own
    groups: tuple[int, ...]  # in each of the groupings that there have been


class SamplingFrame:
    """The rows that can be drawn: all that have a text, but for those that came with a label."""

    def __init__(self, collection: Collection, events: Sequence[Event] = ()) -> None:
        self._identities = collection.identities
        tickets = collection.identities.tickets
        arrivals = _arrivals(events)
        starts = [event for event in events if isinstance(event, Start)]
        left_out = starts[-1].prelabelled if starts else prelabelled_tickets(collection)
        groupings = _groupings(events) if starts else {0: collection.groups}
        self._regroupings = list(groupings)
        numbers = [
            {ticket: number for number, group in enumerate(groups) for ticket in group}
            for groups in groupings.values()
        ]
        cells = {
            row: _Cell(
                arrival=arrivals.get(tickets[row], 0),
                chance_in_input=document.chance,
                groups=tuple(number_of.get(tickets[row], 0) for number_of in numbers),
            )
            for row, document in enumerate(collection.documents)
            if document.text.strip() and tickets[row] not in left_out
        }
        self._cells = sorted(set(cells.values()))
        number_of_cell = {cell: number for number, cell in enumerate(self._cells)}
        self._cell_of = {row: number_of_cell[cell] for row, cell in cells.items()}
        self._sizes = Counter(self._cell_of.values())
        self._changes = sorted({*groupings, *(cell.arrival for cell in self._cells)})
        self._row_of_ticket = {tickets[row]: row for row in cells}
        self._drawn_before = [row for row in cells if collection.documents[row].drawn == RANDOM]
        self._chances_before = self._chances_in_input()

    def __contains__(self, row: int) -> bool:
        return row in self._cell_of

    def sample(self, draws: Iterable[Draw] = ()) -> Sample:
        """Replay the draws, each among the rows and groups that there were at its time."""
        rows = dict.fromkeys(self._drawn_before)
        chances = dict(enumerate(self._chances_before))
        for n_changes, run in groupby(draws, lambda draw: bisect_right(self._changes, draw[0])):
            since = self._changes[n_changes - 1]
            grouping = bisect_right(self._regroupings, since) - 1
            rounds = self._rounds(Sample(rows, list(chances.values())), since)
            for _, ticket in run:
                row = self._row_of_ticket.get(ticket)
                if row is None or row in rows:
                    continue
                cell = self._cells[self._cell_of[row]]
                if cell.arrival <= since:
                    rows[row] = None
                    rounds.draw(cell.groups[grouping], self._cell_of[row])
            chances |= rounds.finish()
        return Sample(rows, list(map(as_written, chances.values())))

    def chance(self, sample: Sample, row: int) -> float | None:
        """Return the row's probability of having been drawn, or None if it had none."""
        return (sample.chances[self._cell_of[row]] or None) if row in self else None

    def count_without_chance(self, sample: Sample) -> int:
        """Count the rows that came after the last draw."""
        return sum(size for cell, size in self._sizes.items() if not sample.chances[cell])

    def group_sizes(self, sample: Sample) -> list[int]:
        """Count the rows of each group that is drawn from now."""
        return [group.size for group in self._rounds(sample, self._changes[-1]).groups.values()]

    def order(self, sample: Sample, seed: int) -> list[int]:
        """Return the undrawn rows in the order of their drawing, which no sorting changes.

        It follows from the labelled file alone, so a list has the order that the journal expects.
        """
        lots = defaultdict(list)
        first_tickets: dict[int, str] = {}
        for ticket, row in sorted(self._row_of_ticket.items()):
            first_tickets.setdefault(self._cell_of[row], ticket)
            if row not in sample.rows:
                lot = short_hash(f"{ticket} seed {seed}") if seed else ticket
                lots[self._cell_of[row]].append((lot, row))
        turns = []
        for group in self._rounds(sample, self._changes[-1]).groups.values():
            name = min(first_tickets[cell] for x in group.strata for cell in x.cells)
            n_expected = group.n_expected
            for rank, row in enumerate(_order_in_group(group, lots)):
                turn = round(n_expected + rank, 2)
                turns.append((turn, short_hash(f"{name} {turn} {seed}"), row))
        return [row for *_, row in sorted(turns)]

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

    def _rounds(self, sample: Sample, position: int) -> Rounds:
        """Return the groups as they were at a position of the journal, after the sample's draws."""
        grouping = bisect_right(self._regroupings, position) - 1
        n_drawn = Counter(self._cell_of[row] for row in sample.rows)
        members = defaultdict(list)
        for number, cell in enumerate(self._cells):
            if cell.arrival <= position:
                size, chance = self._sizes[number], sample.chances[number]
                stratum = Stratum(frozenset([number]), size, n_drawn[number], chance)
                members[cell.groups[grouping]].append(stratum)
        return Rounds({number: Group(cells) for number, cells in members.items()})

    def _chances_in_input(self) -> list[float]:
        """Return each cell's chance before the journal. It is the share drawn, if none is given."""
        keys = [(cell.arrival, cell.chance_in_input) for cell in self._cells]
        sizes = Counter(keys[cell] for cell in self._cell_of.values())
        n_drawn = Counter(keys[self._cell_of[row]] for row in self._drawn_before)
        chances = []
        for key, cell in zip(keys, self._cells, strict=True):
            share, given = n_drawn[key] / sizes[key], cell.chance_in_input
            is_the_share = not (given and self._drawn_before) or as_written(share) == given
            chances.append(share if is_the_share else given)
        return chances


def _order_in_group(group: Group, lots: dict[int, list[tuple[str, int]]]) -> list[int]:
    """Order a group's undrawn rows, so that those with the lowest chance catch up first.

    A row's turn is the chance that the group's rows will have reached when it is drawn.
    """
    turns = []
    for stratum in group.strata:
        waiting = sorted(lot for cell in stratum.cells for lot in lots[cell])
        for rank, (lot, row) in enumerate(waiting):
            if stratum.chance:
                # The random part of a step gives a stratum of very few rows its fair chance.
                steps = rank + int(lot[-4:], 16) / 2**16
                turn = stratum.chance + (1 - stratum.chance) * steps / len(waiting)
            else:
                # A new row that is passed over must not keep a low lot, or it would come next.
                turn = int(lot, 16) / 16 ** len(lot)
            turns.append((turn, row))
    return [row for _, row in sorted(turns)]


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


def _groupings(events: Sequence[Event]) -> dict[int, list[list[str]]]:
    """Return each grouping of the tickets, by the journal's position from which it held."""
    starts = ((position, x) for position, x in enumerate(events) if isinstance(x, Start))
    changes = {position: x.groups for position, x in starts if x.groups is not None}
    return {0: [], **changes}
