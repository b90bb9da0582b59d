"""A lowered term at fixed sizes, written out with no binder and with a variable for each entry of a sequence."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from verify.evaluate import exact
from verify.evaluate.batch_forms import NO_NUMBER, NO_TRUTH, indexing
from verify.evaluate.batch_numbers import Array
from verify.evaluate.errors import Undecided, Undefined
from verify.language.claims import Point
from verify.language.logic import conj, disj, eq, implies, le, negate
from verify.language.terms import BOOL, FALSE, ONE, TRUE, ZERO, App, Bind, Num, Term, Var, app
from verify.search.plans import axes, leaf
from verify.search.shapes import Shape


def entry_variables(shape: Shape) -> list[Var]:
    """A variable for each row of a case."""
    return [
        Var(var.name + "".join(f"[{place}]" for place in places), leaf(var.sort))
        for var, lengths in shape.lengths.items()
        for places in np.ndindex(lengths)
    ]


class Unroller:
    """Raises `Undecided` for a term that cannot be written out, or that takes more than `steps` steps.

    With a `point`, every index, range and condition is settled as it is at that point.
    """

    def __init__(self, shape: Shape, rows: Sequence[Term], steps: int, point: Point | None = None) -> None:
        self.shape, self.steps, self.point = shape, steps, point
        self.tables = shape.tables(rows) | {var: table[..., 0] for var, table in shape.fixed.items()}
        self.done: dict[tuple[Term, tuple[Term, ...]], Term] = {}

    def term(self, term: Term, bound: Mapping[Var, Term]) -> Term:
        key = term, tuple(bound[var] for var in term.free if var in bound)
        if key not in self.done:
            self.steps -= 1
            if self.steps < 0:
                raise Undecided
            self.done[key] = self._written(term, bound)
        return self.done[key]

    def _settled(self, term: Term, bound: Mapping[Var, Term]) -> Term:
        term = self.term(term, bound)
        if isinstance(term, Num) or (term.free and self.point is None):
            return term
        try:
            return exact.value(term, self.point or {})
        except Undefined:
            return term

    def _written(self, term: Term, bound: Mapping[Var, Term]) -> Term:
        match term:
            case Var() if term in bound:
                return bound[term]
            case Var() | App("index") if isinstance(indexing(term)[0], Var):
                root, indices = indexing(term)
                assert isinstance(root, Var)
                starts = [self.shape.number(low) for low, _ in axes(root.sort)]
                places = [self._settled(index, bound) for index in indices]
                return _looked_up(self.tables[root], places, starts, NO_TRUTH if leaf(root.sort) == BOOL else NO_NUMBER)
            case App("if", (test, a, b)):
                test = self._settled(test, bound)
                if test in (TRUE, FALSE):
                    return self.term(a if test is TRUE else b, bound)
                return app("if", test, self.term(a, bound), self.term(b, bound))
            case App("implies", (premise, conclusion)):
                premise = self._settled(premise, bound)
                return TRUE if premise is FALSE else implies(premise, self.term(conclusion, bound))
            case App(op, args):
                return App(op, tuple(self.term(arg, bound) for arg in args))
            case Bind():
                return self._binder(term, bound)
        return term

    def _binder(self, binder: Bind, bound: Mapping[Var, Term]) -> Term:
        var, binder = binder.var, _uncapped(binder)
        match [self._settled(end, bound) for end in binder.domain.parts]:
            case [Num(first), Num(last)] if last - first < self.steps:
                scopes = [{**bound, var: Num(index)} for index in range(int(first), int(last) + 1)]
            case _:
                raise Undecided
        tested = [(self._settled(binder.condition, scope), scope) for scope in scopes]
        items = [(test, self.term(binder.body, scope)) for test, scope in tested if test is not FALSE]
        match binder.op:
            case "seq":  # the argument of a primitive such as `det`, which only exact arithmetic can take
                if self.point is None or not items or scopes[0][var] is not ONE:
                    raise Undecided
                return App("list", tuple(body for _, body in items))
            case "all":
                return conj(*(implies(*item) for item in items))
            case "any":
                return disj(*(conj(*item) for item in items))
            case "sum" | "prod" as op:
                join, neutral = ("add", ZERO) if op == "sum" else ("mul", ONE)
                parts = [body if test is TRUE else app("if", test, body, neutral) for test, body in items]
                return _in_pairs(lambda a, b: app(join, a, b), parts or [neutral])
        return _extreme(binder.op, items)


def _uncapped(binder: Bind) -> Bind:
    """With each `max` or `min` at an end of the range as a test, for its second part need not be a number."""
    match binder.domain.parts:
        case App("max", (low, start)), high:
            test = le(start, binder.var)
        case low, App("min", (high, stop)):
            test = le(binder.var, stop)
        case _:
            return binder
    return _uncapped(Bind(binder.op, binder.var, app("range", low, high), conj(test, binder.condition), binder.body))


def _looked_up(table: Array, places: list[Term], starts: list[int], missing: Term) -> Term:
    if not places:
        item = np.asarray(table).item()
        return item if isinstance(item, Term) else Num(Fraction(item))

    def at(number: int) -> Term:
        return _looked_up(table[number], places[1:], starts[1:], missing)

    if isinstance(places[0], Num):
        number = places[0].value - starts[0]
        return at(int(number)) if number.denominator == 1 and 0 <= number < len(table) else missing
    return reduce(lambda rest, n: app("if", eq(places[0], n + starts[0]), at(n), rest), range(len(table)), missing)


def _in_pairs(join: Callable[[Term, Term], Term], parts: list[Term]) -> Term:
    half = len(parts) // 2
    return join(_in_pairs(join, parts[:half]), _in_pairs(join, parts[half:])) if half else parts[0]


def _extreme(op: str, items: list[tuple[Term, Term]]) -> Term:
    if all(test is TRUE for test, _ in items):
        return _in_pairs(lambda a, b: app(op, a, b), [body for _, body in items] or [NO_NUMBER])
    best: Term = NO_NUMBER
    started: Term = FALSE
    for test, body in items:
        better = disj(negate(started), le(body, best) if op == "min" else le(best, body))
        best, started = app("if", conj(test, better), body, best), disj(started, test)
    return best
