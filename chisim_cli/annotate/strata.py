"""How each random draw raises the chances of the rows that it might have taken.

A draw is made in one *group*, which is the whole archive unless `--by` divides it. The rows of a
group that have had the same chance so far form a *stratum*. The draw takes any undrawn row of the
stratum with the lowest chance, and a stratum that has caught up with the next one joins it. So
where nothing has changed between draws, a row's chance is the share of its group that was drawn.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_ROUNDING = 1e-4  # a sum of chances that were read from a file is as exact as this


class Stratum(NamedTuple):
    cells: frozenset[int]  # each is a set of rows that were never treated differently
    size: int
    n_drawn: int
    chance: float

    @classmethod
    def joined(cls, parts: Sequence["Stratum"]) -> "Stratum":
        size = sum(part.size for part in parts)
        return cls(
            cells=frozenset[int]().union(*(part.cells for part in parts)),
            size=size,
            n_drawn=sum(part.n_drawn for part in parts),
            chance=sum(part.chance * part.size for part in parts) / size,
        )


class Group:
    def __init__(self, cells: Iterable[Stratum]) -> None:
        by_chance = defaultdict(list)
        for cell in cells:
            by_chance[as_written(cell.chance)].append(cell)
        # The stratum with the lowest chance is last.
        self.strata = [Stratum.joined(by_chance[x]) for x in sorted(by_chance, reverse=True)]
        self.size = sum(stratum.size for stratum in self.strata)

    @property
    def n_drawn(self) -> int:
        return sum(stratum.n_drawn for stratum in self.strata)

    @property
    def n_expected(self) -> float:
        """The number of draws that the chances lead one to expect.

        Groups take turns by this number. If the actual one decided, then a row's chance would
        depend on the luck of the draws before `--by` was given.
        """
        return sum(stratum.chance * stratum.size for stratum in self.strata)

    def draw(self, cell: int) -> None:
        """Record a draw. One from a higher stratum shows that all below it had caught up."""
        strata = self.strata
        while cell not in strata[-1].cells:
            strata[-2:] = [Stratum.joined(strata[-2:])]
        lowest = strata[-1]
        chance = lowest.chance + (1 - lowest.chance) / (lowest.size - lowest.n_drawn)
        strata[-1] = lowest._replace(n_drawn=lowest.n_drawn + 1, chance=chance)
        while len(strata) > 1 and strata[-1].chance >= strata[-2].chance:
            strata[-2:] = [Stratum.joined(strata[-2:])]

    def set_chance(self, chance: float) -> None:
        self.strata = [Stratum.joined(self.strata)._replace(chance=chance)]


class Rounds:
    """Draws that go round the same groups, in a random order."""

    def __init__(self, groups: dict[int, Group]) -> None:
        self.groups = groups
        self._furthest = 0.0  # the most draws that a group had had when its turn came
        # While the first round lasts, all its groups have had the same chance of a turn. Once it
        # is over each has had exactly one, so the draws are recorded as if that were known.
        self._first_round = _in_first_round(groups.values())
        self._n_waiting = sum(not group.n_drawn for group in self._first_round)
        for group in self._first_round:
            group.set_chance(group.n_drawn / group.size)

    def draw(self, group: int, cell: int) -> None:
        self._furthest = max(self._furthest, self.groups[group].n_expected)
        self.groups[group].draw(cell)

    def finish(self) -> dict[int, float]:
        """Return each cell's chance after the draws."""
        for group in self.groups.values():
            # It had no row left when its turn came, so any of its rows would have been drawn.
            if group.n_drawn == group.size and group.n_expected < self._furthest:
                group.set_chance(1)
        if n_waiting := sum(not group.n_drawn for group in self._first_round):
            for group, earlier in self._first_round.items():
                chance_of_turn = 1 - (1 - earlier) * n_waiting / self._n_waiting
                group.set_chance(chance_of_turn / group.size)
        strata = (stratum for group in self.groups.values() for stratum in group.strata)
        return {cell: stratum.chance for stratum in strata for cell in stratum.cells}


def as_written(chance: float) -> float:
    """Round a chance as the labelled file has it."""
    return float(f"{chance:.6g}")


def _in_first_round(groups: Iterable[Group]) -> dict[Group, float]:
    """Return the groups whose first round is not over, each with its chance of a turn so far."""
    short = {group: group.n_expected for group in groups if group.n_expected < 1 - _ROUNDING}
    begun = [group for group, expected in short.items() if expected]
    n_turns = sum(group.n_drawn for group in begun)
    are_of_one_round = all(
        len(group.strata) == 1
        and group.n_drawn <= 1
        and math.isclose(short[group], n_turns / len(begun), rel_tol=_ROUNDING)
        for group in begun
    )
    return {group: x for group, x in short.items() if are_of_one_round or not x}
