"""Bounds on a summand that mixes its index j with the limit's variable n.

The range is cut where two parts of the summand cross, such as 1 and j^2/n in 1/(1 + j^2/n). Between cuts one part
dominates, and the summand is within a constant of a product g(n)*h(j).
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import NamedTuple, TypeAlias

from verify.kernel.algebra import Algebra
from verify.kernel.rates.constants import Unsettled
from verify.kernel.rates.expansion import NoValue
from verify.kernel.rates.series import logarithm
from verify.kernel.rates.sums import Piece, Separated, Sums, joined
from verify.language.claims import Limit
from verify.language.functions import exp, floor, log, sqrt
from verify.language.logic import comparison, conj, le, lt
from verify.language.sorts import is_integer
from verify.language.terms import ONE, TRUE, App, Bind, Num, Term, app, is_call, rebuild
from verify.prover.rates.leading_terms import level_of, plainly, raised, times

Product: TypeAlias = tuple[Term, Term]  # without the index; with it, and taken to be positive

DECAYS = (4, 2)  # each k for which exp(-u) <= (k/u)^k is tried on a tail
_UNIT: Product = (ONE, ONE)
_MINUS = Num(-1)


class Bounds(NamedTuple):
    lower: Separated
    upper: Separated


class _Backwards(Exception):
    """A difference such as n - j gets small on this piece."""


def _far(near: Sums) -> Sums:
    """The expansion in the index."""
    return Sums(near.scale, Limit(near.index, "oo"), near.guide)


def _exactly(*products: Product) -> Bounds:
    return Bounds(products, products)


def _scaled(summands: Separated, factor: Term) -> Separated:
    return tuple((times(factor, outer), inner) for outer, inner in summands)


def _merged(*summands: Product) -> Separated:
    outers: dict[Term, Term] = {}
    for outer, inner in summands:
        outers[inner] = outers[inner] + outer if inner in outers else outer
    return tuple((outer, inner) for inner, outer in outers.items())


def _multiplied(a: Separated, b: Separated) -> Separated:
    return _merged(*((times(p, q), times(u, v)) for (p, u), (q, v) in product(a, b)))


class _Squeeze:
    """Bounds around the index `middle`. It notes each pair of products whose order it relied on."""

    def __init__(self, near: Sums, first: Term, middle: Term, decay: int = 2) -> None:
        self.near, self.first, self.middle, self.decay = near, first, middle, decay
        self.rivals: list[tuple[Product, Product]] = []

    def is_negative(self, outer: Term) -> bool:
        with suppress(Unsettled):
            return self.near.truth(lt(outer, 0))
        return False

    def exceeds(self, a: Product, b: Product) -> bool:
        self.rivals.append((a, b))
        return self.near.truth(self.near.at(le(times(*b), times(*a)), self.middle))

    def bounds(self, term: Term) -> Bounds:
        if self.near.index not in term.free:
            return _exactly((term, ONE))
        if self.near.is_plain(term):
            with suppress(Unsettled, NoValue):
                if _far(self.near).truth(lt(term, 0)):
                    return _exactly((_MINUS, _tidied(-term)))
            return _exactly((ONE, term))
        match term:
            case App("add", (a, b)):
                return Bounds(*(_merged(*x, *y) for x, y in zip(self.bounds(a), self.bounds(b))))
            case App("sub", (a, b)):
                return self.bounds(a + -b)
            case App("neg", (a,)):
                return self.product(_MINUS, a)
            case App("mul", (a, b)):
                return self.product(a, b)
            case App("div", (a, b)):
                return self.product(a, 1 / b) if a is not ONE else self.power(b, _MINUS)
            case App("sqrt", (a,)):
                return self.power(a, Num(ONE.value / 2))
            case App("pow", (a, Num(count))) if count in (2, 3):
                return self.bounds(times(*[a] * int(count)))
            case App("pow", (a, b)) if self.near.case.is_steady(b):
                return self.power(a, b)
            case App("pow", (a, b)) if self.near.index not in a.free:
                return self.exponential(b, a)
            case App("pow", (a, b)) if self.near.index not in b.free:
                return self.drifting(a, b)
            case App("exp", (a,)):
                return self.exponential(a, App("e"))
            case App("log" | "log2" | "log10" as op, (a,)):
                factor = ONE if op == "log" else 1 / log(int(op[3:]))
                return Bounds(*(_scaled(side, factor) for side in self.logarithm(a)))
            case App("min" | "max" as op, (a, b)):
                return self.bounds(a if self.is_larger(a, b) == (op == "max") else b)
            case App("abs", (App("sub", (a, b)),)):
                return self.bounds(a - b if self.is_larger(a, b) else b - a)
            case App("if", (test, then, otherwise)) if (parts := comparison(test)) and parts[0] in ("lt", "le"):
                return self.bounds(then if self.is_larger(parts[2], parts[1]) else otherwise)
            case App("floor" | "ceil" as op, (a,)):
                lower, upper = self.bounds(a)
                step = (_MINUS, ONE) if op == "floor" else _UNIT
                return Bounds(_merged(*lower, step), upper) if op == "floor" else Bounds(lower, _merged(*upper, step))
            case App("sin" | "cos"):
                return Bounds(((_MINUS, ONE),), (_UNIT,))
            case Bind("sum" | "prod", _, App("range"), App("true")):
                return self.nested(term)
        raise Unsettled

    def nested(self, inner: Bind) -> Bounds:
        (low, high), index = inner.domain.parts, self.near.index

        def over(body: Term, first: Term, last: Term) -> Term:
            return Bind(inner.op, inner.var, app("range", first, last), TRUE, body)

        if inner.op == "sum" and index not in inner.domain.free:
            return Bounds(*(tuple((over(a, low, high), b) for a, b in side) for side in self.bounds(inner.body)))
        if index in inner.body.free | high.free:
            raise Unsettled
        start = _tidied(self.near.at(low, self.first))  # a tail is the whole without a head
        whole, head = over(inner.body, start, high), over(inner.body, start, _tidied(low - 1))
        return self.bounds(whole - head if inner.op == "sum" else whole / head)

    def is_larger(self, a: Term, b: Term) -> bool:
        return self.exceeds(self.dominant(self.bounds(a).upper)[0], self.dominant(self.bounds(b).upper)[0])

    def product(self, a: Term, b: Term) -> Bounds:
        x, y = self.bounds(a), self.bounds(b)
        for own, other in (x, y), (y, x):
            if own.lower == own.upper and len(own.lower) == 1 and self.is_negative(own.lower[0][0]):
                return Bounds(_multiplied(own.lower, other.upper), _multiplied(own.lower, other.lower))
        return Bounds(_multiplied(x.lower, y.lower), _multiplied(x.upper, y.upper))

    def dominant(self, summands: Separated) -> tuple[Product, Term, Term]:
        """The largest product of a positive sum, and the factors between which the sum lies."""
        added = [each for each in summands if not self.is_negative(each[0])]
        if not added:
            raise Unsettled
        largest = reduce(lambda a, b: a if self.exceeds(a, b) else b, added)
        taken = [(-2 * outer, inner) for outer, inner in summands if (outer, inner) not in added]
        if not all(self.exceeds(largest, each) for each in taken):
            raise _Backwards
        return largest, Num(ONE.value / 4) if taken else ONE, Num(len(added))

    def single(self, term: Term) -> tuple[Product, Product]:
        """One product on each side of a positive term."""
        (low, shrink, _), (high, _, stretch) = map(self.dominant, self.bounds(term))
        return (times(shrink, low[0]), low[1]), (times(stretch, high[0]), high[1])

    def power(self, base: Term, exponent: Term) -> Bounds:
        def lifted(factor: Term) -> Term:
            return 1 / factor if exponent is _MINUS and factor is not ONE else raised(factor, exponent)

        low, high = (((lifted(outer), lifted(inner)),) for outer, inner in self.single(base))
        return Bounds(high, low) if self.is_negative(exponent) else Bounds(low, high)

    def drifting(self, base: Term, exponent: Term) -> Bounds:
        """A power whose exponent tends to a number."""
        parts = self.near.settling(self.near.series(exponent))
        if not (parts and self.near.case.is_steady(parts[0])):
            raise Unsettled
        return self.product(base ** parts[0], exp((exponent - parts[0]) * log(base)))

    def logarithm(self, term: Term) -> Bounds:
        match self.bounds(term).upper:
            case [a, b] if _UNIT in (a, b):  # log(1 + s) is about s
                outer, inner = small = b if a == _UNIT else a
                if self.is_negative(outer):
                    if self.exceeds(_UNIT, (-2 * outer, inner)):
                        return Bounds(((2 * outer, inner),), (small,))
                elif self.exceeds(_UNIT, small):
                    return Bounds(((outer / 2, inner),), (small,))
        sides = (((log(outer), ONE), (ONE, log(inner))) for outer, inner in self.single(term))
        return Bounds(*(_merged(*(each for each in side if log(1) not in each)) for side in sides))

    def exponential(self, exponent: Term, base: Term) -> Bounds:
        lower, upper = self.bounds(exponent)
        if lower != upper:
            raise Unsettled
        result, is_steady = _exactly(_UNIT), self.near.case.is_steady
        for outer, inner in lower:
            if inner is ONE:
                factor = _exactly((base**outer, ONE))
            elif is_steady(outer) and is_steady(base):
                factor = _exactly((ONE, base ** times(outer, inner)))
            else:
                factor = self.decaying(-times(outer, ONE if base is App("e") else log(base)), inner)
            result = Bounds(*map(_multiplied, result, factor))
        return result

    def decaying(self, outer: Term, inner: Term) -> Bounds:
        """exp(-outer*inner)"""
        if self.is_negative(outer):
            if not self.exceeds(_UNIT, (-outer, inner)):
                raise Unsettled
            return Bounds((_UNIT,), ((Num(3), ONE),))
        if self.exceeds(_UNIT, (outer, inner)):
            return Bounds(((Num(ONE.value / 3), ONE),), (_UNIT,))
        return Bounds((), ((plainly(self.decay**self.decay / outer**self.decay, self.near), 1 / inner**self.decay),))


def _crossing(a: Product, b: Product, near: Sums) -> Term | None:
    """Where two products are equal, if their ratio is a power or an exponential of the index."""
    constant, monomial, _ = near.scale.nonzero(_far(near).series(a[1] / b[1]))
    ratio = b[0] / times(a[0], near.case.term(constant))
    match logarithm(monomial).terms:
        case [(slope, inner)] if level_of(inner) in (0, 1):
            exponent = near.case.term(slope**-1)
            return plainly(raised(ratio, exponent) if level_of(inner) == 1 else times(exponent, log(ratio)), near)
    return None


def _crossings(body: Term, low: Term, high: Term, near: Sums) -> list[Term]:
    """The crossings inside the range, in order."""
    rivals: list[tuple[Product, Product]] = []
    for middle in app("max", low, 1), high:
        squeeze = _Squeeze(near, low, middle)
        with suppress(_Backwards, NoValue, Unsettled):  # two parts may cross just at the end
            squeeze.bounds(body)
        rivals += squeeze.rivals
    found: list[Term] = []
    for a, b in dict.fromkeys(rivals):
        with suppress(Unsettled, NoValue):
            at = _crossing(a, b, near)
            is_inside = at and near.grows(at) and near.truth(conj(le(low, floor(at)), lt(floor(at), high)))
            if at and is_inside and not any(near.truth(app("o", at - other, at)) for other in found):
                found.insert(sum(near.truth(lt(other, at)) for other in found), at)
    return found


def _tidied(term: Term) -> Term:
    """With like terms collected in each integer sum."""
    if is_call(term, "add", "sub", "neg") and is_integer(term):
        return Algebra().value(term).term
    return rebuild(term, _tidied)


def _piece(body: Term, first: Term, last: Term, near: Sums, decay: int) -> Piece:
    try:
        piece = Piece(last, *_Squeeze(near, first, sqrt(app("max", first, 1) * last), decay).bounds(body))
    except _Backwards:
        body, first, count = near.reflected(body, first, last)
        piece = Piece(last, *_Squeeze(near, first, sqrt(count), decay).bounds(_tidied(body)), backwards=True)
        last = count
    if piece.lower == piece.upper or near.throughout(le(joined(piece.lower), body), first, last):
        return piece
    return replace(piece, lower=())


def pieces(binder: Bind, near: Sums) -> Iterator[list[Piece]]:
    low, high = binder.domain.parts
    ends = [*(floor(at) for at in _crossings(binder.body, low, high, near)), high]
    for decay in DECAYS:
        with suppress(Unsettled, NoValue, _Backwards):
            starts = [low, *(end + 1 for end in ends)]
            yield [_piece(binder.body, first, last, near, decay) for first, last in zip(starts, ends)]


def least(binder: Bind, near: Sums) -> Iterator[tuple[Term, Term]]:
    """A minimum is near where a rising part crosses a falling one, or else at an end."""
    (low, high), body, factors = binder.domain.parts, binder.body, [Fraction(1, 2), Fraction(1, 4)]
    if is_call(body, "neg"):
        body, factors = body.args[0], [Fraction(-2), Fraction(-4)]
    with suppress(Unsettled):
        for at, factor in product(_crossings(log(body), low, high, near), factors):
            yield app("ceil", at), plainly(factor * near.at(body, at), near)
    for end in high, low:
        yield end, near.at(binder.body, end)
