"""The places at which a conclusion can be changed a little: its comparisons, its constants and its signs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from verify.language.logic import comparison
from verify.language.printing import show
from verify.language.terms import ONE, App, Bind, Num, Term, Var, is_call, rebuild

_LONGEST_SHOWN = 100  # characters of a formula in a sentence


@dataclass(frozen=True)
class Site:
    """One occurrence of a subterm. `put` gives the whole with another term in its place."""

    term: Term
    put: Callable[[Term], Term]
    around: Term | None = None  # the term that it is a part of

    def inside(self, place: int) -> Site:
        return Site(self.term.parts[place], partial(self._put_part, place), self.term)

    def _put_part(self, place: int, new: Term) -> Term:
        parts = (*self.term.parts[:place], new, *self.term.parts[place + 1 :])
        if isinstance(self.term, Bind):
            return self.put(Bind(self.term.op, self.term.var, *parts))
        assert isinstance(self.term, App)
        return self.put(App("and" if self.term.op == "chain" else self.term.op, parts))


def whole(term: Term) -> Site:
    return Site(term, lambda new: new)


def comparisons(site: Site) -> Iterator[Site]:
    """The comparisons that a formula asserts, as opposed to those that it supposes."""
    match site.term:
        case App("and" | "chain", args):
            yield from (found for place in range(len(args)) for found in comparisons(site.inside(place)))
        case App("implies") | Bind("all"):
            yield from comparisons(site.inside(len(site.term.parts) - 1))
        case formula if comparison(formula):
            yield site


def operands(site: Site, exponents: bool = False) -> Iterator[Site]:
    """The numeric subterms, from the right, where a bound usually stands. Indices and ranges are left alone."""
    yield site
    match site.term:
        case App("index" | "len"):
            places = []
        case App("pow") if not exponents:
            places = [0]
        case App("if"):
            places = [2, 1]
        case Bind():
            places = [2]
        case _:
            places = list(reversed(range(len(site.term.parts))))
    for place in places:
        yield from operands(site.inside(place), exponents)


@dataclass(frozen=True)
class WrittenConstant:
    """A number in a comparison, or the factor 1 that its right side, or a term of that, has without saying."""

    comparison: Site
    value: Fraction
    in_comparison: Callable[[Term], Term]
    scaled: str = ""  # what it multiplies, if it is not written
    around: Term | None = None

    def put(self, value: Term) -> Term:
        return self.comparison.put(self.in_comparison(value))

    def words(self, value: Term) -> str:
        old, new = spelt(Num(self.value)), spelt(value)
        return f"with {new} in place of {old}" if not self.scaled else f"with a factor {new} on {self.scaled}"

    def change(self, value: Term) -> str:
        """The change in words, with the comparison as it then reads, or with its place if that is long."""
        where = stating(self.around).replace(":", " in", 1) if self.around else ""
        return self.words(value) + (stating(self.in_comparison(spelt(value))) or where)


def constants(site: Site, exponents: bool = False) -> Iterator[WrittenConstant]:
    for operand in operands(whole(site.term), exponents):
        if isinstance(operand.term, Num):
            yield WrittenConstant(site, operand.term.value, operand.put, around=operand.around)
    right = whole(site.term).inside(1)
    terms = [term for term in _summands(right) if term is not right and not _has_coefficient(term.term)]
    for part in (part for part in (*terms, right) if not isinstance(part.term, Num)):
        name = "the right" if part is right else show(part.term) if part.term.size < _LONGEST_SHOWN else "a term"
        yield WrittenConstant(site, ONE.value, partial(_scaled, part), name)


def _scaled(site: Site, factor: Term) -> Term:
    return site.put(factor * site.term)


def _summands(site: Site) -> list[Site]:
    if is_call(site.term, "add", "sub"):
        return [site.inside(1), *_summands(site.inside(0))]
    return [site]


def _has_coefficient(term: Term) -> bool:
    return isinstance(term, Num) or (is_call(term, "mul", "div") and any(map(_has_coefficient, term.args)))


def spelt(term: Term) -> Term:
    """For display only: a term that prints as 1.79 rather than 179/100."""
    if isinstance(term, Num) and term.value.denominator > 4 and abs(term.value) < 10**12:
        decimal = f"{float(abs(term.value)):.12g}"
        if Fraction(decimal) == abs(term.value):
            return -Var(decimal) if term.value < 0 else Var(decimal)
    return term


def without_ones(term: Term) -> Term:
    match rebuild(term, without_ones):
        case App("mul", (one, other)) if one is ONE:
            return other
        case App("mul" | "div" | "pow", (other, one)) if one is ONE:
            return other
        case plain:
            return plain


def stating(formula: Term) -> str:
    """The end of a sentence that shows the formula, unless it is too long to read there."""
    text = show(without_ones(formula)) if formula.size < _LONGEST_SHOWN else ""
    return f": {text}" if 0 < len(text) <= _LONGEST_SHOWN else ""
