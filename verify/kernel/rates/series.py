"""Functions of x -> oo, written as c1*m1 + c2*m2 + ... + O(m), where each monomial outgrows the next.

A monomial is x, an iterated logarithm of x, or exp(s) for a series s whose monomials all tend to infinity: so n^a is
exp(a log n). Of two monomials, the larger is told by the sign of the first constant in the difference of their
logarithms. That sign is proved, or else the case is split on it, so no boundary value of a parameter is overlooked.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from math import factorial
from typing import TypeAlias

from flint import fmpq

from verify.budget import Budget, spend
from verify.kernel.rates.constants import MOST_DEGREE, Constant, Region, Unsettled

Monomial: TypeAlias = "int | Series"  # the integer k is log applied k times to x; the series s is exp(s)


@dataclass(frozen=True, eq=False)
class Series:
    terms: tuple[tuple[Constant, Monomial], ...] = ()  # a constant may be zero
    error: Monomial | None = None

    @property
    def top(self) -> Monomial | None:
        """The series is O of this. None if it is plainly zero."""
        return self.terms[0][1] if self.terms else self.error

    def scaled(self, factor: Constant) -> Series:
        if factor.number == 0:
            return NOTHING
        return Series(tuple((constant * factor, monomial) for constant, monomial in self.terms), self.error)

    def __neg__(self) -> Series:
        return Series(tuple((-constant, monomial) for constant, monomial in self.terms), self.error)


NOTHING = Series()
UNIT: Monomial = NOTHING  # exp(0)


def single(constant: Constant, monomial: Monomial = UNIT) -> Series:
    return NOTHING if constant.number == 0 else Series(((constant, monomial),))


def number(value: int | fmpq) -> Series:
    return single(Constant.of(value))


@cache
def _next_level(level: int) -> Series:
    return single(Constant.of(1), level + 1)


def logarithm(monomial: Monomial) -> Series:
    return _next_level(monomial) if isinstance(monomial, int) else monomial


class Scale:
    """Arithmetic on series in one case, keeping `order` terms."""

    def __init__(self, case: Region, order: int, budget: Budget) -> None:
        self.case, self.order, self.budget = case, order, budget
        self.compared: dict[tuple[Monomial, Monomial], int] = {}

    def compare(self, a: Monomial, b: Monomial) -> int:
        """1 if a/b tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        if isinstance(a, int) and isinstance(b, int):
            return (a < b) - (a > b)
        if a is b:
            return 0
        if (a, b) not in self.compared:
            self.budget.check()
            spend(400)
            self.compared[a, b] = self.sign(self.add(logarithm(a), -logarithm(b)))
        return self.compared[a, b]

    def sign(self, series: Series) -> int:
        """The sign far enough out."""
        for constant, _ in series.terms:
            if sign := self.case.sign(constant):
                return sign
        if series.error is not None:
            raise Unsettled
        return 0

    def stripped(self, series: Series) -> tuple[Series, bool]:
        """Without the leading terms that vanish, and whether its size is then known: it is 0, or Theta of its top."""
        for at, (constant, _) in enumerate(series.terms):
            try:
                if not self.case.is_zero(constant):
                    return Series(series.terms[at:], series.error), True
            except Unsettled:
                return Series(series.terms[at:], series.error), False
        return Series((), series.error), series.error is None

    def factored(self, series: Series) -> tuple[Constant, Monomial, Series] | None:
        """c, m and s such that the series is c*m*(1 + s), c is not zero and s tends to 0. None if it is zero."""
        series, known = self.stripped(series)
        if not known:
            raise Unsettled
        if not series.terms:
            return None
        (constant, monomial), *rest = series.terms
        return constant, monomial, self.shifted(Series(tuple(rest), series.error), constant**-1, -logarithm(monomial))

    def parts(self, series: Series) -> tuple[Series, Constant, Series] | None:
        """The part that grows, the constant, and the part that tends to 0. None if the error does not tend to 0."""
        if series.error is not None and self.compare(series.error, UNIT) >= 0:
            return None
        large, level, small = (
            tuple(term for term in series.terms if self.compare(term[1], UNIT) == side) for side in (1, 0, -1)
        )
        return Series(large), level[0][0] if level else Constant.of(0), Series(small, series.error)

    def add(self, a: Series, b: Series) -> Series:
        errors = [each.error for each in (a, b) if each.error is not None]
        error = reduce(lambda x, y: x if self.compare(x, y) >= 0 else y, errors) if errors else None
        left, right, terms = list(a.terms), list(b.terms), []
        while left or right:
            side = 1 if left else -1  # which has the larger next term
            if left and right:
                side = self.compare(left[0][1], right[0][1])
            constant, monomial = (left if side >= 0 else right).pop(0)
            if side == 0:
                constant += right.pop(0)[0]
            if error is not None and self.compare(monomial, error) <= 0:
                break
            if constant.number != 0:
                terms.append((constant, monomial))
        return Series(tuple(terms), error)

    def total(self, *summands: Series) -> Series:
        series = reduce(self.add, summands, NOTHING)
        if len(series.terms) <= self.order:
            return series
        return Series(series.terms[: self.order], series.terms[self.order][1])

    def shifted(self, series: Series, factor: Constant, monomial: Monomial) -> Series:
        def times(own: Monomial) -> Monomial:
            if monomial is UNIT:
                return own
            return monomial if own is UNIT else self.add(logarithm(own), logarithm(monomial))

        terms = tuple((constant * factor, times(own)) for constant, own in series.terms)
        return Series(terms, None if series.error is None else times(series.error))

    def multiply(self, a: Series, b: Series) -> Series:
        result = NOTHING
        if a.error is not None:
            result = self.shifted(Series((), b.top), Constant.of(1), a.error)
        for constant, monomial in a.terms:
            result = self.total(result, self.shifted(b, constant, monomial))
        return result

    def taylor(self, coefficient: Callable[[int], Constant], small: Series) -> Series:
        """A function that is analytic at 0, at a series that tends to 0."""
        if small.top is None:
            return single(coefficient(0))
        result = Series((), logarithm(small.top).scaled(Constant.of(self.order + 1)))
        power = number(1)
        for degree in range(self.order + 1):
            power = self.multiply(power, small) if degree else power
            result = self.total(result, power.scaled(coefficient(degree)))
        return result

    def exp(self, series: Series) -> Series:
        if (parts := self.parts(series)) is None:
            return single(Constant.of(1), Series(series.terms, series.error))  # a new monomial, known only roughly
        large, level, small = parts
        return self.shifted(
            self.taylor(lambda k: Constant.of(fmpq(1, factorial(k))), small), self.case.exp(level), large
        )

    def log(self, positive: Series) -> Series:
        constant, monomial, small = self.nonzero(positive)
        rest = self.taylor(lambda k: Constant.of(fmpq((-1) ** (k + 1), k) if k else 0), small)
        return self.total(logarithm(monomial), single(self.case.log(constant)), rest)

    def power(self, base: Series, exponent: Constant) -> Series:
        """The base is positive, or else the exponent is a small integer and, if that is negative, the base is not 0."""
        whole = exponent.whole if is_small_integer(exponent) else None
        if whole is not None and whole >= 0:
            return reduce(self.multiply, [base] * whole, number(1))
        constant, monomial, small = self.nonzero(base)

        def binomial(k: int) -> Constant:
            return binomial(k - 1) * (exponent - Constant.of(k - 1)) / Constant.of(k) if k else Constant.of(1)

        factor = self.case.power(constant, exponent) if whole is None else constant**whole
        return self.shifted(self.taylor(binomial, small), factor, logarithm(monomial).scaled(exponent))

    def nonzero(self, series: Series) -> tuple[Constant, Monomial, Series]:
        if (factored := self.factored(series)) is None:
            raise Unsettled
        return factored

    def is_dominated(self, f: Series, g: Series, strictly: bool) -> bool:
        """Whether f is O(g), or strictly o(g). If not, |f|/|g| stays away from 0, or tends to infinity, throughout."""
        (f, f_known), (g, g_known) = self.stripped(f), self.stripped(g)
        if f.top is None:
            return True
        dominated = g.top is not None and self.compare(f.top, g.top) <= (-1 if strictly else 0)
        if not (g_known if dominated else f_known):
            raise Unsettled
        return dominated


def is_small_integer(constant: Constant) -> bool:
    return constant.whole is not None and abs(constant.whole) <= MOST_DEGREE
