"""Where a family of statements, indexed by a number, turns from false to true."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import ceil, floor, log10

DIGITS = 3  # of a threshold that is shown
_STRIDES = tuple(map(Fraction, ("1/8", "1/2", "1", "4", "30", "1e3", "1e6")))  # in units of the starting value
_MOST_HALVINGS = 48


@dataclass(frozen=True)
class Bracket:
    bad: Fraction  # the statement is false here
    good: Fraction  # and nothing was found against it here

    @property
    def width(self) -> Fraction:
        return abs(self.good - self.bad)

    @property
    def simple(self) -> Fraction | None:
        """A fraction in the bracket that is too simple to be there by chance, and so is likely the exact threshold."""
        low, high = sorted((self.bad, self.good))
        simplest = _simplest(low, high)
        return simplest if simplest.denominator**2 * self.width <= Fraction(1, 20) else None

    @property
    def safer(self) -> list[Fraction]:
        """The good end, then rounder numbers beyond it, in case it is not good after all, or too tight to prove."""
        outwards = ceil if self.good > self.bad else floor
        units = [Fraction(10) ** (_digits_before_point(abs(self.good)) - digits) for digits in (2, 1) if self.good]
        return list(dict.fromkeys([self.good, *(outwards(self.good / unit) * unit for unit in units)]))


def bracket(is_false: Callable[[Fraction], bool], bad: Fraction, direction: int) -> Bracket | None:
    """Strides away from a false statement until one seems true. From an integer, the strides are integers."""
    unit = abs(bad) or Fraction(1)
    start = bad
    for stride in _STRIDES:
        step = max(unit, Fraction(1)) * stride if stride > 1 else unit * stride
        value = start + direction * (ceil(step) if start.denominator == 1 else step)
        if not is_false(value):
            return Bracket(bad, value)
        bad = value
    return None


def narrowed(is_false: Callable[[Fraction], bool], found: Bracket, digits: int, whole: bool = False) -> Bracket:
    """The bracket cut down to neighbouring numbers of so many significant digits, or to neighbouring integers."""
    for _ in range(_MOST_HALVINGS):
        middle = _middle(min(found.bad, found.good), max(found.bad, found.good), digits, whole)
        if middle is None:
            break
        found = Bracket(middle, found.good) if is_false(middle) else Bracket(found.bad, middle)
    return found


def _middle(low: Fraction, high: Fraction, digits: int, whole: bool) -> Fraction | None:
    """The number strictly between with the fewest digits, and of those the most central."""
    if low < 0 < high:
        return Fraction(0)
    for place in count(_digits_before_point(max(abs(low), abs(high))), -1):
        unit = Fraction(10) ** place
        value = round((low + high) / 2 / unit) * unit
        if (whole and place < 0) or (not whole and abs(value) >= unit * 10**digits):
            break
        if low < value < high:
            return value
    return None


def _digits_before_point(size: Fraction) -> int:
    return floor(log10(size.numerator) - log10(size.denominator)) + 1


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval, by continued fractions."""
    if ceil(low) <= high:
        return Fraction(min(max(0, ceil(low)), floor(high)))
    return floor(low) + 1 / _simplest(1 / (high - floor(low)), 1 / (low - floor(low)))
