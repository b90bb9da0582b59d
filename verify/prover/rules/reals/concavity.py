"""f(x) >= 0 between two bounds on x, because it is so at both and f, once falling, never rises."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product

import numpy as np

from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.functions import same_sign
from verify.language.logic import conj, disj, eq, implies, le, lt, negate
from verify.language.terms import ONE, ZERO, Term, Var, app
from verify.prover.context import Context
from verify.prover.display import with_powers
from verify.prover.monomials import transcendentals
from verify.prover.numerical import DOUBT, TrialPoints, cases
from verify.prover.rules.reals.curves import (
    WAYPOINTS,
    Curve,
    MeanValuePoint,
    T,
    along,
    at_anchor,
    bounds,
    carried,
    curves,
)
from verify.prover.schemas import by_schema

LATER = Var("'u")
DEEPEST = 7


def between_ends(context: Context, goal: Term, level: int) -> Theorem | None:
    if context.depth > DEEPEST or not transcendentals(context, goal):
        return None
    plans = context.recall((between_ends, goal), lambda: sorted(_plans(context, goal), key=lambda plan: plan[0]))
    for _, curve, low, high in plans[: level - 1]:
        with context.trying(0.7):
            if theorem := _follow(context, cases(context, goal), curve, low, high, level):
                return theorem
    return None


def _plans(context: Context, goal: Term) -> Iterator[tuple[tuple[bool, int], Curve, Term, Term]]:
    numbers = cases(context, goal)
    if not numbers.count:
        return
    for curve in curves(context, goal):
        ends = [
            end
            for end in dict.fromkeys([*bounds(context, goal, curve.x), ZERO, ONE])
            if _is_good_end(numbers, curve, end)
        ]
        lows = [end for end in ends if numbers.holds(le(end, curve.x))]
        highs = [end for end in ends if numbers.holds(le(curve.x, end))]
        for low, high in product(lows, highs):
            if _holds_along(numbers, low, high, _turn(curve, "le", T, LATER)):
                concave = _holds_along(numbers, low, high, le(curve.slope_at(LATER), curve.slope_at(T)))
                yield (not concave, curve.slope.derivative.size), curve, low, high


def _is_good_end(numbers: TrialPoints, curve: Curve, end: Term) -> bool:
    there = numbers.values(end)
    margins = numbers.margins(le(0, curve.f), {T: there})
    return np.isnan(margins).mean() < 0.6 and not numbers.several(
        (margins < -DOUBT) | curve.breaks(numbers, there, False)
    )


def _turn(curve: Curve, op: str, first: Term, later: Term) -> Term:
    return disj(app(op, 0, curve.slope_at(first)), app(op, curve.slope_at(later), 0))


def _holds_along(numbers: TrialPoints, low: Term, high: Term, formula: Term) -> bool:
    places = [
        place
        for _, place in sorted(zip(WAYPOINTS, along(numbers.values(low), numbers.values(high))), key=lambda row: row[0])
    ]
    return all(numbers.holds(formula, {T: first, LATER: later}) for first, later in combinations(places, 2))


def _follow(context: Context, numbers: TrialPoints, curve: Curve, low: Term, high: Term, level: int) -> Theorem | None:
    x, op = curve.x, curve.form.op
    strict = op == "lt" and not all((numbers.margins(lt(0, curve.at(end))) > 0).all() for end in (low, high))
    end_op, slope_op = ("le", "lt") if strict else (op, "le")
    steps = [context.prove(conj(le(low, x), le(x, high)), 1)]
    for end in (low, high):
        there = all(steps) and context.prove(app(end_op, 0, curve.at(end)), level)
        steps += [there or None, at_anchor(context, curve, end, there) if there else None]
    if not all(steps):
        return None
    first, second = MeanValuePoint(context, curve, low, x), MeanValuePoint(context, curve, x, high)
    if not (turn := _never_rises(context, numbers, curve, (low, high), (first, second), slope_op, max(2, level - 1))):
        return None

    def schema(start: Term, middle: Term, end: Term, early: Term, late: Term) -> Term:
        slopes = conj(same_sign(middle - start, early), same_sign(end - middle, late))
        turning = disj(app(slope_op, 0, early), app(slope_op, late, 0), app(slope_op, late, early))
        return implies(conj(app(end_op, 0, start), app(end_op, 0, end), slopes, turning), app(op, 0, middle))

    wanted, known = app(op, 0, curve.at(x)), list(filter(None, steps))
    step = by_schema(schema, curve.at(low), curve.at(x), curve.at(high), first.slope, second.slope)
    inner = first.closed(context, tautology(implies(first.known, implies(second.known, wanted)), step, turn, *known))
    outer = inner and second.closed(context, tautology(implies(second.known, implies(first.order, wanted)), inner))
    if not outer:
        return None
    places = by_schema(
        lambda a, u, b: implies(conj(le(a, u), le(u, b)), disj(eq(u, a), eq(u, b), conj(lt(a, u), lt(u, b)))),
        low,
        x,
        high,
    )
    line = f"{curve.at(x)} is least at an end of {with_powers(context, conj(le(low, x), le(x, high)))}"
    return curve.conclude(context, explained(tautology(wanted, outer, places, *known), line))


def _never_rises(
    context: Context,
    numbers: TrialPoints,
    curve: Curve,
    ends: tuple[Term, Term],
    passages: tuple[MeanValuePoint, MeanValuePoint],
    op: str,
    level: int,
) -> Theorem | None:
    first, second = passages
    order = context.assuming(first.between, second.between).deduce(lt(first.point, second.point))
    if not order:
        return None
    inner = carried(context, curve, passages, lambda fact: _holds_along(numbers, *ends, fact), order)
    if _holds_along(numbers, *ends, le(curve.slope_at(LATER), curve.slope_at(T))):
        theorem = inner.prove(app(op, second.slope, first.slope), level)
    else:
        theorem = None
        for denied, shown in permutations((app(op, 0, first.slope), app(op, second.slope, 0))):
            if not theorem and (found := inner.assuming(negate(denied)).prove(shown, level)):
                theorem = discharge(found, negate(denied))
    return theorem and discharge(discharge(theorem, first.between), second.between)
