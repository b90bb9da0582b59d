"""Polynomials whose variables ("atoms") are terms and whose exponents are rational.

Adding exponents is right only if an atom with a negative exponent is nonzero, and one with a fractional exponent is
nonnegative. `Algebra`, which makes the atoms, sees to both.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm
from types import MappingProxyType
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from verify.budget import spend
from verify.evaluate.values import fraction, rational
from verify.language.definedness import Unsupported
from verify.language.sorts import is_integer
from verify.language.terms import ONE, ZERO, Immutable, Num, Term, app, is_call

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple[Term, Exponent], ...]  # sorted by atom

MOST_PRODUCTS = 40_000
LONGEST_FLAT_SUM = 24  # a longer one is written in halves, to keep it shallow
MOST_FACTORED_TERMS, MOST_FACTORED_DEGREE = 200, 40


def monomial(powers: Iterable[tuple[Term, Exponent]]) -> Monomial:
    merged: dict[Term, Exponent] = {}
    for atom, exponent in powers:
        merged[atom] = merged.get(atom, 0) + exponent
    kept = ((atom, int(power) if power.denominator == 1 else power) for atom, power in merged.items() if power)
    return tuple(sorted(kept, key=lambda power: power[0].order))


def raised(powers: Monomial, exponent: Exponent) -> Monomial:
    return tuple((atom, own * exponent) for atom, own in powers)


def is_compound(atom: Term) -> bool:
    """Whether the atom is itself a polynomial, kept whole under a root or a fraction bar."""
    return is_call(atom, "add", "sub", "mul", "div", "neg")


class Poly(Immutable):
    """Read-only, since the algebra hands out the very polynomials that it remembers."""

    terms: Mapping[Monomial, fmpq]

    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        spend(20)
        merged: dict[Monomial, fmpq] = {}
        for powers, coefficient in terms:
            merged[powers] = merged[powers] + coefficient if powers in merged else coefficient
        nonzero = {powers: coefficient for powers, coefficient in merged.items() if coefficient}
        vars(self)["terms"] = MappingProxyType(nonzero)

    @staticmethod
    def constant(number: Exponent) -> Poly:
        return Poly([((), rational(number))])

    @staticmethod
    def of(powers: Monomial) -> Poly:
        return Poly([(powers, fmpq(1))])

    @staticmethod
    def total(parts: Iterable[Poly]) -> Poly:
        terms: list[tuple[Monomial, fmpq]] = []
        for part in parts:
            terms += part.terms.items()
            if len(terms) > MOST_PRODUCTS:
                raise Unsupported("a polynomial that is too large to expand")
        return Poly(terms)

    def __add__(self, other: Poly) -> Poly:
        return Poly.total((self, other))

    def __neg__(self) -> Poly:
        return self.scaled(fmpq(-1))

    def __sub__(self, other: Poly) -> Poly:
        return self + -other

    def __mul__(self, other: Poly) -> Poly:
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise Unsupported("a polynomial that is too large to expand")
        spend(4 * len(self.terms) * len(other.terms))
        return Poly(
            (monomial(mine + theirs) if mine and theirs else mine or theirs, a * b)
            for mine, a in self.terms.items()
            for theirs, b in other.terms.items()
        )

    def scaled(self, factor: fmpq) -> Poly:
        return Poly((powers, coefficient * factor) for powers, coefficient in self.terms.items())

    @property
    def number(self) -> Fraction | None:
        """The value, if the polynomial is a constant."""
        return None if any(self.terms) else fraction(self.terms.get((), fmpq(0)))

    @cached_property
    def atoms(self) -> tuple[Term, ...]:
        return tuple(sorted({atom for powers in self.terms for atom, _ in powers}, key=lambda atom: atom.order))

    @cached_property
    def ordered(self) -> tuple[tuple[Monomial, fmpq], ...]:
        """The terms in lexicographic order of their exponents, the leading one first."""

        def exponents(term: tuple[Monomial, fmpq]) -> list[Exponent]:
            own = dict(term[0])
            return [own.get(atom, 0) for atom in reversed(self.atoms)]

        return tuple(sorted(self.terms.items(), key=exponents, reverse=True))

    @cached_property
    def common(self) -> Monomial:
        """Each atom to the least exponent that it has in any term."""
        rows = [dict(powers) for powers in self.terms]
        return monomial((atom, min(row.get(atom, 0) for row in rows)) for atom in self.atoms)

    @cached_property
    def content(self) -> fmpq:
        """The positive number that divides the coefficients into coprime integers."""
        return reduce(fmpq.gcd, self.terms.values(), fmpq(0)) or fmpq(1)

    @cached_property
    def is_integer(self) -> bool:
        return self.content.q == 1 and all(
            is_integer(atom) and exponent.denominator == 1 and exponent > 0
            for powers in self.terms
            for atom, exponent in powers
        )

    def factors(self) -> tuple[fmpq, list[tuple[Poly, int]]]:
        """A constant and irreducible factors, for a polynomial with no negative exponent. A large one stays whole."""
        rows = [dict(powers) for powers in self.terms]
        steps = [lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in self.atoms]
        degrees = [tuple(int(row.get(atom, 0) * step) for atom, step in zip(self.atoms, steps)) for row in rows]
        if not self.atoms:
            return self.terms.get((), fmpq(0)), []
        if len(rows) > MOST_FACTORED_TERMS or not 1 < max(map(sum, degrees)) <= MOST_FACTORED_DEGREE:
            constant, found = fmpq(1), [(self, 1)]
        else:
            ring = fmpq_mpoly_ctx.get(("x", len(self.atoms)), "lex")
            constant, parts = ring.from_dict(dict(zip(degrees, self.terms.values()))).factor()

            def powers(degree: tuple[int, ...]) -> Monomial:
                return monomial(zip(self.atoms, (Fraction(int(d), step) for d, step in zip(degree, steps))))

            found = [(Poly((powers(d), c) for d, c in part.to_dict().items()), int(times)) for part, times in parts]
        primitive = []
        for part, times in found:
            scale = part.content if part.ordered[0][1] > 0 else -part.content
            constant *= scale**times
            primitive.append((part.scaled(1 / scale), times))
        return constant, primitive

    @cached_property
    def term(self) -> Term:
        """The one term that spells this polynomial."""
        signed = sorted(self.ordered, key=lambda term: term[1] < 0)
        return _sum([(coefficient < 0, _product(abs(coefficient), powers)) for powers, coefficient in signed])


def _sum(parts: list[tuple[bool, Term]]) -> Term:
    if len(parts) > LONGEST_FLAT_SUM:
        return _sum(parts[: len(parts) // 2]) + _sum(parts[len(parts) // 2 :])
    if not parts:
        return ZERO
    (negative, total), *rest = parts
    total = -total if negative else total
    for negative, part in rest:
        total = total - part if negative else total + part
    return total


def _product(coefficient: fmpq, powers: Monomial) -> Term:
    if not powers:
        return Num(fraction(coefficient))
    above: list[Term] = [] if coefficient.p == 1 else [Num(int(coefficient.p))]
    below: list[Term] = [] if coefficient.q == 1 else [Num(int(coefficient.q))]
    for atom, exponent in powers:
        (above if exponent > 0 else below).append(_power(atom, max(exponent, -exponent)))
    return reduce(Term.__truediv__, below, reduce(Term.__mul__, above) if above else ONE)


def _power(atom: Term, exponent: Exponent) -> Term:
    if exponent == 1:
        return atom
    return app("sqrt", atom) if 2 * exponent == 1 else atom**exponent
