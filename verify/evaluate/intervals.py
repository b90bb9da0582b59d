"""Rigorous bounds on a term over a box of values.

Intervals are kept by their ends, not as balls, so that an end at exactly 0 stays there and sqrt(x) has a value on 0..1.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope
from verify.evaluate.reals import ball_of
from verify.evaluate.values import rational
from verify.language.functions import FUNCTIONS, exp, log
from verify.language.logic import comparison, negate
from verify.language.terms import FALSE, TRUE, App, Term, Var, is_call


class Interval(NamedTuple):
    low: arb  # both ends are exact
    high: arb


def bounds(term: Term, box: Mapping[Var, tuple[Fraction, Fraction]]) -> Interval | None:
    """An interval that holds every value of the term on the box. None unless it is surely defined on all of it."""
    try:
        return _Box(box).interval(term)
    except (Undecided, Undefined):
        return None


def _hull(balls: Iterable[arb]) -> Interval:
    balls = list(balls)
    if not all(ball.is_finite() for ball in balls):
        raise Undecided
    return Interval(min(ball.lower() for ball in balls), max(ball.upper() for ball in balls))


def _size(x: Interval) -> Interval:
    return _hull([abs(x.low), abs(x.high), *([arb(0)] if x.low < 0 < x.high else [])])


class _Box:
    def __init__(self, box: Mapping[Var, tuple[Fraction, Fraction]]) -> None:
        self.known: dict[Term, Interval] = {var: _hull(arb(rational(end)) for end in box[var]) for var in box}
        self.closed = Scope.at({})

    def interval(self, term: Term) -> Interval:
        if term not in self.known:
            self.known[term] = self.compute(term) if term.free else _hull([ball_of(self.closed.settled(term))])
        return self.known[term]

    def compute(self, term: Term) -> Interval:
        match term:
            case App("if", (condition, then, otherwise)):
                if self.surely(condition):
                    return self.interval(then)
                if self.surely(negate(condition)):
                    return self.interval(otherwise)
                if comparison(condition):  # which `surely` has found to be defined
                    return _hull([*self.interval(then), *self.interval(otherwise)])
            case App("pow", (base, exponent)):
                return self.power(base, exponent)
            case App(op, args) if op in FUNCTIONS:
                return self.call(op, args)
            case App("add" | "sub" | "mul" | "div" | "neg" | "min" | "max" as op, args):
                return self.arithmetic(op, [self.interval(arg) for arg in args])
        raise Undecided

    @staticmethod
    def arithmetic(op: str, args: list[Interval]) -> Interval:
        match op, args:
            case "add", [x, y]:
                return _hull([x.low + y.low, x.high + y.high])
            case "sub", [x, y]:
                return _hull([x.low - y.high, x.high - y.low])
            case "mul", [x, y]:
                return _hull(a * b for a in x for b in y)
            case "div", [x, y] if y.low > 0 or y.high < 0:
                return _hull(a / b for a in x for b in y)
            case "neg", [x]:
                return _hull([-x.low, -x.high])
            case "min" | "max", _:
                return _hull(reduce(getattr(arb, op), ends) for ends in zip(*args))
        raise Undecided

    def power(self, base: Term, exponent: Term) -> Interval:
        x, y = self.interval(base), self.interval(exponent)
        if y.low == y.high and y.low.is_integer() and (y.low >= 0 or x.low > 0 or x.high < 0):
            even = (y.low / 2).is_integer()
            return _hull(end**y.low for end in (_size(x) if even else x))
        if x.low == 0 and y.low > 0:
            return _hull([arb(0), *(x.high**end for end in y)])
        return self.interval(exp(exponent * log(base)))

    def call(self, name: str, args: tuple[Term, ...]) -> Interval:
        function = FUNCTIONS[name]
        x, *_ = [self.interval(arg) for arg in args]
        if not self.surely(function.domain(*args)):
            raise Undecided
        if function.increasing:
            return _hull(getattr(end, function.ball)() for end in x)
        if name == "abs":
            return _size(x)
        if function.definition:
            return self.interval(function.definition(*args))
        return _hull([getattr(x.low.union(x.high), function.ball)()])

    def surely(self, formula: Term) -> bool:
        """True only if the formula is defined and true on the whole box."""
        if formula in (TRUE, FALSE):
            return formula is TRUE
        if is_call(formula, "and", "chain"):
            return all(map(self.surely, formula.args))
        if not (parts := comparison(formula)):
            return False
        op, x, y = parts[0], self.interval(parts[1]), self.interval(parts[2])
        if op == "eq":
            return x.high <= y.low and y.high <= x.low
        return x.high < y.low or (op == "le" and x.high <= y.low) or (op == "ne" and y.high < x.low)
