"""Asking Z3 for the isolated points that no sampling lands on. Its answers are candidates like any other."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import z3

from verify.evaluate.batch import TooLarge
from verify.evaluate.errors import Undecided
from verify.language.logic import conj
from verify.language.terms import FALSE, TRUE, App, Num, Term, Var, app
from verify.search.ascent import Objective
from verify.search.cases import Individual
from verify.search.expansion import Unroller, entry_variables
from verify.search.hunt import Hunt
from verify.search.points import approximately, point_of
from verify.search.shapes import Shape
from verify.search.spaces import opposite
from verify.search.sweeps import Sweeper

_SHAPES = ((2, 2), (2, 4), (3, 3), (1, 3), (4, 4))  # a length, and a number of outcomes
_MOST_UNKNOWNS = 24
_MOST_DEGREE = 12
_UNROLLING_STEPS = 1500
_RESOURCES = 100_000  # Z3's own count of its work, which is the same in every run
_SECONDS = 30.0  # a backstop, far above what the count takes on a busy machine: Z3 does not count all its work
_QUERY_WORK = 6_000_000  # on the meter
_PLAIN: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "lt", "le", "eq", "ne")},
    "and": z3.And,
    "or": z3.Or,
    "not": z3.Not,
    "implies": z3.Implies,
    "if": z3.If,
    "abs": lambda a: z3.If(a < 0, -a, a),
    "min": lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
    "max": lambda *args: reduce(lambda a, b: z3.If(a < b, b, a), args),
    "floor": lambda a: z3.ToReal(z3.ToInt(a)),
    "ceil": lambda a: -z3.ToReal(z3.ToInt(-a)),
}


def consult(sweeper: Sweeper, until: float) -> None:
    """At the smallest shapes, ask for any case if none is known, for a counterexample, and for a case with no value."""
    hunt, space = sweeper.hunt, sweeper.hunt.space
    context = z3.Context()  # its own, so that no earlier query can change an answer
    asked = {(*np.where(sweeper.outcomes, outcomes, length).tolist(), length): None for length, outcomes in _SHAPES}
    for *sizes, length in asked if hunt.sizer.varies else list(asked)[:1]:
        goals = [TRUE, opposite(space.conclusion)] if hunt.satisfiable is None else [opposite(space.conclusion)]
        if hunt.undefined is None:
            goals += [conj(*gap.premises, opposite(gap.formula)) for gap in space.gaps[:3]]
        for goal in goals:
            with suppress(TooLarge, Undecided):
                shape = sweeper.shape(sizes, length)
                if shape and hunt.progress < until and (rows := _solved(hunt, shape, goal, context)):
                    _follow(sweeper, shape, rows, until)


def _follow(sweeper: Sweeper, shape: Shape, rows: list[Term], until: float) -> None:
    """A climb from the answer may find a simpler counterexample. Failing that, the answer is judged as it stands."""
    hunt, point = sweeper.hunt, point_of(shape, rows)
    values = np.array([row is TRUE if row in (TRUE, FALSE) else approximately(row) for row in rows], dtype=float)
    seed = Individual(shape, sweeper.plan(), values, values)
    sweeper.push(shape, Objective(sweeper.an_aim(), "terms"), seed, 2 * _QUERY_WORK, until)
    hunt.record(hunt.verdict(point, shape), point)


def _solved(hunt: Hunt, shape: Shape, goal: Term, context: z3.Context) -> list[Term] | None:
    rows = list[Term](entry_variables(shape))
    if not 0 < len(rows) <= _MOST_UNKNOWNS:
        return None
    for var, place in shape.rows.items():
        if var in hunt.space.range_ends and not shape.lengths[var]:
            rows[place.start] = Num(shape.reach)
    hunt.meter.work += _QUERY_WORK // 4
    formula = Unroller(shape, rows, _UNROLLING_STEPS).term(conj(*hunt.space.conditions, goal), {})
    encoding, solver = _Encoding(context), z3.Solver(ctx=context)
    solver.set(rlimit=_RESOURCES, timeout=max(1, int(1000 * min(_SECONDS, hunt.budget.seconds_left))))
    solver.add(encoding.of(formula), *encoding.side)
    answer = solver.check()
    hunt.meter.work += _QUERY_WORK * (10 if answer == z3.unknown else 1)
    hunt.cut_short |= answer == z3.unknown and solver.reason_unknown() == "timeout"
    if answer != z3.sat:
        return None
    return [_term(solver.model().eval(encoding.of(row), model_completion=True)) for row in rows]


class _Encoding:
    def __init__(self, context: z3.Context) -> None:
        self.context = context
        self.side: list[Any] = []
        self.done: dict[Term, Any] = {}

    def of(self, term: Term) -> Any:
        if term not in self.done:
            self.done[term] = self._encoded(term)
        return self.done[term]

    def _encoded(self, term: Term) -> Any:
        match term:
            case Num(value) if max(abs(value.numerator), value.denominator) < 10**1000:
                return z3.RealVal(str(value), self.context)
            case Var(name, sort):
                if sort.kind == "int":
                    return z3.ToReal(z3.Int(name, self.context))
                return (z3.Bool if sort.kind == "bool" else z3.Real)(name, self.context)
            case App("true" | "false"):
                return z3.BoolVal(term is TRUE, self.context)
            case App(op, args) if op in _PLAIN:
                return _PLAIN[op](*map(self.of, args))
            case App("div", (a, b)):
                if b.free:
                    self.side.append(self.of(b) != 0)
                return self.of(a) / self.of(b)
            case App("sqrt", (a,)):
                return self._power(self.of(a), Fraction(1, 2))
            case App("pow", (a, b)) if not b.free and np.isfinite(exponent := approximately(b)):
                power = Fraction(exponent).limit_denominator(1000)
                if max(abs(power.numerator), power.denominator) <= _MOST_DEGREE:
                    return self._power(self.of(a), power)
        if isinstance(term, App) and not term.free and np.isfinite(near := approximately(term)):
            return self.of(Num(Fraction(near)))
        raise Undecided

    def _power(self, base: Any, power: Fraction) -> Any:
        if power.denominator > 1:
            root = z3.FreshReal(ctx=self.context)
            self.side += [root >= 0, z3.Product(*[root] * power.denominator) == base]
            base = root
        if power < 0:
            self.side.append(base != 0)
        value = z3.Product(z3.RealVal(1, self.context), *[base] * abs(power.numerator))
        return 1 / value if power < 0 else value


def _term(value: Any) -> Term:
    """A value of a model. An algebraic number is written with roots where that is easy, and rounded otherwise."""
    if z3.is_bool(value):
        return TRUE if z3.is_true(value) else FALSE
    if z3.is_rational_value(value):
        return Num(value.as_fraction())
    if not z3.is_algebraic_value(value):
        raise Undecided
    near, coefficients = value.approx(20).as_fraction(), [each.as_long() for each in value.poly()]
    constant, *middle, leading = coefficients
    if len(middle) == 1:
        centre = Fraction(-middle[0], 2 * leading)
        radius = app("sqrt", centre**2 - Fraction(constant, leading))
        return (centre + radius if centre else radius) if near > centre else (centre - radius if centre else -radius)
    if not any(middle):
        root = Num(abs(Fraction(constant, leading))) ** Fraction(1, len(middle) + 1)
        return root if near > 0 else -root
    return Num(near)
