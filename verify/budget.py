"""Counted work. Computations `spend` ticks as they go, so a budget ends at the same point on any machine.

A tick is weighted to take about a microsecond on a laptop. What is remembered from one claim to the next must cost
the same ticks whether it is remembered or not: see `unmetered`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Literal

TICKS = 1_000_000  # in a unit of work

_spent = 0
_shortfalls = 0


def spend(ticks: int) -> None:
    global _spent
    _spent += ticks


def charge(ticks: int, was_cut_short: bool) -> None:
    """For work that is remembered, as if it had been done again."""
    global _shortfalls
    spend(ticks)
    _shortfalls += was_cut_short


def spent() -> int:
    """The ticks of this process so far. Only differences mean anything."""
    return _spent


def shortfalls() -> int:
    """How often work was cut short so far. If a failed attempt did not add to this, more effort would not help it."""
    return _shortfalls


@contextmanager
def unmetered() -> Iterator[None]:
    """For filling a cache that outlives the claim, which would otherwise charge only the first claim to ask."""
    global _spent, _shortfalls
    before = _spent, _shortfalls
    try:
        yield
    finally:
        _spent, _shortfalls = before


class OutOfTime(Exception):
    """The budget is spent."""


class Origin:
    """What all the budgets of one claim share. It can key a cache that must not outlive the claim."""

    was_late = False  # whether the clock has cut any work short
    # Whether an earlier failure may stand for another attempt at a proof, or at a search too. It cannot be checked.
    skips: Literal["nothing", "proofs", "searches"] = "proofs"


@dataclass(frozen=True)
class Budget:
    """So many units of work from now on. The deadline is a backstop, and no share of the work depends on it."""

    end: float  # in ticks; a whole number, or infinite
    deadline: float = inf
    origin: Origin = field(default_factory=Origin)

    @classmethod
    def of(cls, units: float, seconds: float = inf) -> Budget:
        return cls(inf, monotonic() + seconds).renewed(units)

    def renewed(self, units: float) -> Budget:
        """An allowance of its own, whatever is left of this one, under the same deadline."""
        return Budget(inf if units == inf else _spent + int(units * TICKS), self.deadline, self.origin)

    @property
    def left(self) -> float:
        return 0.0 if self.is_late else max(0, self.end - _spent) / TICKS

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - monotonic())

    @property
    def is_late(self) -> bool:
        return monotonic() >= self.deadline

    def share(self, fraction: float) -> Budget:
        return self.renewed(self.left * fraction)

    def at_most(self, units: float) -> Budget:
        return self.renewed(min(self.left, units))

    def sooner(self, fraction: float) -> Budget:
        """With a share of the seconds left, so that a short timeout still leaves some for what comes next."""
        return Budget(self.end, monotonic() + self.seconds_left * fraction, self.origin)

    def check(self) -> None:
        global _shortfalls
        if not self.left:
            _shortfalls += 1
            self.origin.was_late |= self.is_late
            raise OutOfTime
