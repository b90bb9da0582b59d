"""Rational functions of a problem's parameters, and forms that are affine in some unknown multipliers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from verify.budget import spend
from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Poly, is_compound, monomial
from verify.language.terms import Num, Term


class Ratio(NamedTuple):
    """In lowest terms."""

    top: Any
    bottom: Any

    @staticmethod
    def of(top: Any, bottom: Any) -> Ratio:
        spend(10 + len(top) + len(bottom))
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return Ratio(top / common, bottom / common)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Ratio) -> Ratio:  # type: ignore[override]
        return Ratio.of(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: Ratio) -> Ratio:  # type: ignore[override]
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.bottom, self.bottom * other.top)


Form: TypeAlias = dict[int, Ratio]  # the coefficient of each multiplier, and under `CONSTANT` the rest; none is 0
CONSTANT = -1


def combined(parts: Iterable[tuple[Ratio, Form]]) -> Form:
    """The sum of these multiples."""
    total: Form = {}
    for factor, form in parts:
        for key, ratio in form.items() if factor else ():
            total[key] = total[key] + factor * ratio if key in total else factor * ratio
    return {key: ratio for key, ratio in total.items() if ratio}


def is_fixed(form: Form) -> bool:
    return form.keys() <= {CONSTANT}


class Field:
    """Its generators are the atoms of some polynomials, or their roots. A denominator is multiplied out."""

    def __init__(self, algebra: Algebra, polys: Iterable[Poly]) -> None:
        self._algebra = algebra
        self._roots: dict[Term, int] = {}
        for poly in polys:
            self._collect(poly)
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(self._roots), 1)), "lex")
        self._generators = dict(zip(self._roots, self._ring.gens()))
        self.zero, self.one = self.number(fmpq(0)), self.number(fmpq(1))

    def _collect(self, poly: Poly) -> None:
        for atom, exponent in (power for powers in poly.terms for power in powers):
            if is_compound(atom) and exponent.denominator == 1:
                self._collect(self._algebra.value(atom))
            else:
                self._roots[atom] = lcm(self._roots.get(atom, 1), exponent.denominator)

    def number(self, value: fmpq) -> Ratio:
        return Ratio(self._ring.constant(value), self._ring.constant(1))

    def ratio(self, poly: Poly) -> Ratio:
        total = self.zero
        for powers, coefficient in poly.terms.items():
            product = self.number(coefficient)
            for atom, exponent in powers:
                if is_compound(atom) and exponent.denominator == 1:
                    (top, bottom), count = self.ratio(self._algebra.value(atom)), int(exponent)
                else:
                    top, bottom, count = self._generators[atom], self.one.top, int(exponent * self._roots[atom])
                product *= Ratio(top**count, bottom**count) if count > 0 else Ratio(bottom**-count, top**-count)
            total += product
        return total

    def term(self, ratio: Ratio) -> Term:
        """In factors, which show its sign."""
        (above, tops), (below, bottoms) = ratio.top.factor(), ratio.bottom.factor()
        number = above / below
        product = reduce(Term.__mul__, [Num(Fraction(int(number.p), int(number.q))), *self._factors(tops)])
        return reduce(Term.__truediv__, [product, *self._factors(bottoms)])

    def _factors(self, factors: list[tuple[Any, int]]) -> list[Term]:
        def powers(degrees: tuple[int, ...]) -> Any:
            return monomial((atom, Fraction(int(n), root)) for (atom, root), n in zip(self._roots.items(), degrees))

        terms = [(Poly((powers(n), c) for n, c in factor.to_dict().items()).term, times) for factor, times in factors]
        return [term if times == 1 else term ** int(times) for term, times in terms]

    def point(self, atoms: Mapping[Term, float]) -> list[fmpq]:
        """The values of the generators, from those of the atoms."""
        values = [
            float(atoms[atom]) ** (1 / root) if root > 1 else float(atoms[atom]) for atom, root in self._roots.items()
        ]
        return [fmpq(*value.as_integer_ratio()) for value in values] or [fmpq(0)]

    def value(self, ratio: Ratio, point: list[fmpq]) -> float:
        bottom = ratio.bottom(*point)
        return float(ratio.top(*point) / bottom) if bottom else float("inf")
