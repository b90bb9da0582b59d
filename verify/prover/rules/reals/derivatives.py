"""One-variable calculus: f(x) >= 0 because f(a) >= 0 and f grows on the way from a to x.

The variable is any atom of the goal, and the anchor `a` a bound on it, 0, 1, another variable or a critical point.
Plans are tried on numbers first, so that only those that look right cost a proof.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from verify.evaluate.batch import TIE
from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.definedness import Unsupported
from verify.language.functions import same_sign
from verify.language.logic import conj, disj, eq, implies, le, lt
from verify.language.terms import ONE, ZERO, App, Num, Term, app, is_call, substitute
from verify.prover.context import Context
from verify.prover.display import with_powers
from verify.prover.monomials import mentions, roots, transcendentals
from verify.prover.numerical import DOUBT, TrialPoints, cases
from verify.prover.rules.reals.curves import (
    Curve,
    MeanValuePoint,
    T,
    along,
    at_anchor,
    bounds,
    carried,
    curves,
    varying,
)
from verify.prover.schemas import by_schema

DEEPEST = 16  # contexts within contexts
WIDTH = {2: 2, 3: 5, 4: 12}  # plans tried at each level


class Plan(NamedTuple):
    cost: tuple[int, ...]
    curve: Curve
    anchor: Term
    strict: bool  # whether the slope must be strictly signed
    failing: int  # the side of the anchor, 1 or -1, on which the plan does not work; 0 if it works on both
    progress: bool  # whether the slope is a simpler goal


def by_derivative(context: Context, goal: Term, level: int) -> Theorem | None:
    if context.depth > DEEPEST:
        return None
    plans = context.recall((by_derivative, goal), lambda: sorted(_plans(context, goal), key=lambda plan: plan.cost))
    for plan in [plan for plan in plans if level > 2 or not plan.failing][: WIDTH[level]]:
        with context.trying(0.7):
            if theorem := _follow(context, goal, plan, level):
                return theorem
    return None


def _plans(context: Context, goal: Term) -> Iterator[Plan]:
    numbers, atoms = cases(context, goal), varying(context, goal)
    ends = {x: bounds(context, goal, x) for x in atoms}
    if not numbers.count or not transcendentals(context, goal, *(end for x in atoms for end in ends[x])):
        return
    stated = set(transcendentals(context, goal, *(fact.conclusion for fact in context.facts)))
    for curve in curves(context, goal):
        context.budget.check()
        x, slope = curve.x, context.algebra.value(curve.slope_at(curve.x))
        logs = [atom for atom in context.atoms(curve.form.gap) if is_call(atom, "log") and mentions(atom, x)]
        anchors = [*ends[x], ZERO, ONE, *(atom for atom in atoms if not mentions(atom, x))]
        anchors += _tails(numbers, curve) if len(atoms) == 1 else []
        with suppress(Unsupported):
            anchors += roots(context, slope, x)
            anchors += (root for log in logs for root in roots(context, context.algebra.value(log), x))
        before, after = (_difficulty(context, term, x) for term in (curve.form.gap, slope.term))
        for anchor in dict.fromkeys(anchor for anchor in anchors if not mentions(anchor, x)):
            if not _may_be_undefined(context, anchor) and (verdict := _screen(numbers, curve, anchor)):
                tight, strict, failing = verdict
                brought = set(transcendentals(context, curve.at(anchor))) - stated
                cost = (abs(failing), 2 * after + (0 if tight else 1 + len(brought)), slope.term.size + anchor.size)
                yield Plan(cost, curve, anchor, strict, failing, tight or after < before)


def _may_be_undefined(context: Context, anchor: Term) -> bool:
    """A `pow` stays an atom of a normal form only if its base may be 0 or negative."""
    return any(is_call(atom, "pow") for atom in context.atoms(anchor))


def _tails(numbers: TrialPoints, curve: Curve) -> list[Term]:
    """Round numbers beyond which the curve seems only to grow."""
    x = numbers.values(curve.x)
    rise = numbers.margins(le(0, curve.slope.derivative), {T: x})
    ends = [(side, side * x[side * rise < 0]) for side in (1, -1) if (side * rise[side * x > 0] > DOUBT).any()]
    return [
        Num(side * math.ceil(falls.max() * 1.1 + 0.5)) for side, falls in ends if len(falls) and abs(falls.max()) < 1e5
    ]


def _difficulty(context: Context, term: Term, x: Term) -> int:
    """How many unrelated functions of x the sign of a term turns on, besides one."""
    algebra = context.algebra
    unsigned = [atom for atom, _ in algebra.factored(term)[1] if len(algebra.sign(atom)) > 1]
    curved = [atom for atom in transcendentals(context, *unsigned) if mentions(atom, x)]
    bare = x in context.atoms(*(substitute(atom, dict.fromkeys(curved, T)) for atom in unsigned))
    return len(curved) - (len(curved) == 1 and not bare)


def _screen(numbers: TrialPoints, curve: Curve, anchor: Term) -> tuple[bool, bool, int] | None:
    """Whether the curve is 0 at the anchor, whether it needs a strict slope, and on which side the plan fails."""
    x, a = numbers.values(curve.x), numbers.values(anchor)
    start = numbers.margins(le(0, curve.f), {T: a})
    if np.isnan(start).mean() > 0.6 or numbers.several((start < -DOUBT) | curve.breaks(numbers, a, False)):
        return None
    apart = ~np.isclose(x, a, rtol=1e-6, atol=1e-12)
    sides = {1: apart & (x > a), -1: apart & (x < a)}
    failing: set[int] = set()
    for place in along(a, x):
        rise = numbers.margins(le(0, curve.slope.derivative), {T: place})
        rough = curve.breaks(numbers, place, True)
        failing.update(
            side for side, there in sides.items() if numbers.several(there & (rough | (side * rise < -100 * TIE)))
        )
        if all(side in failing or not there.any() for side, there in sides.items()):
            return None
    touching = np.abs(start[~np.isnan(start)]) <= TIE
    return not numbers.several(~touching), curve.form.op == "lt" and bool(touching.any()), sum(failing)


def _follow(context: Context, goal: Term, plan: Plan, level: int) -> Theorem | None:
    curve, a, x = plan.curve, plan.anchor, plan.curve.x
    start = app("le" if plan.strict else curve.form.op, 0, curve.at(a))
    fewer = len(varying(context, start)) < len(varying(context, goal))
    if not (there := context.prove(start, level if fewer else level - 1)):
        return None
    steps = [at_anchor(context, curve, a, there), by_schema(lambda u, v: disj(lt(v, u), lt(u, v), eq(u, v)), x, a)]
    wanted = app(curve.form.op, 0, curve.at(x))
    for side, order in ((1, lt(a, x)), (-1, lt(x, a))):
        if not all(steps):
            return None
        if excluded := context.deduce(App("not", (order,))):
            steps.append(excluded)
        elif side == plan.failing:
            other = context.assuming(order).prove(wanted, level - 1)
            steps.append(other and discharge(other, order))
        else:
            steps.append(_one_side(context, goal, plan, side, there, level if plan.progress else level - 1))
    if not all(steps):
        return None
    line = f"by its derivative, {curve.at(x)} is at least its value at {x} = {with_powers(context, a)}"
    return curve.conclude(context, explained(tautology(wanted, *filter(None, steps)), line))


def _one_side(context: Context, goal: Term, plan: Plan, side: int, there: Theorem, level: int) -> Theorem | None:
    curve, a, x = plan.curve, plan.anchor, plan.curve.x
    passage = MeanValuePoint(context, curve, a, x) if side > 0 else MeanValuePoint(context, curve, x, a)
    numbers = cases(context, goal)
    start, end = numbers.values(a), numbers.values(x)

    def likely(fact: Term) -> bool:
        return not any(
            numbers.several(numbers.fails(fact, {T: place}) & (side * (end - start) > 0)) for place in along(start, end)
        )

    def rising(slope: Term) -> Term:
        order = lt if plan.strict else le
        return order(0, slope) if side > 0 else order(slope, 0)

    def schema(first: Term, last: Term, slope: Term) -> Term:
        change = last - first if side > 0 else first - last
        begins = app("le" if plan.strict else curve.form.op, 0, first)
        return implies(conj(begins, same_sign(change, slope), rising(slope)), app(curve.form.op, 0, last))

    if not (slope := carried(context, curve, [passage], likely).prove(rising(passage.slope), level)):
        return None
    step = by_schema(schema, curve.at(a), curve.at(x), passage.slope)
    wanted = implies(passage.known, step.conclusion.parts[1])
    return passage.closed(context, tautology(wanted, there, discharge(slope, passage.between), step))
