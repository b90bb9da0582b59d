"""Bounded variables: integers are tried one by one, and reals are enclosed in balls."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor

import numpy as np

from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.numerics import computed, positive_on
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.logic import body_at, conj, eq, forall, implies, le, lt
from verify.language.sorts import is_integer, is_number
from verify.language.terms import Bind, Term, Var, app, variables
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.display import with_powers
from verify.prover.inference import at_level, by_cases
from verify.prover.monomials import transcendentals
from verify.prover.numerical import cases, plausible

MOST_POINTS, MOST_CASES = 20_000, 8
BOXES = {2: 300, 3: 3000, 4: 30_000}


def _extent(context: Context, goal: Term, var: Var) -> tuple[Fraction, Fraction, Theorem] | None:
    """Bounds on a variable, guessed from numbers and then proved."""
    values = cases(context, goal).values(var)
    if not len(values) or not np.abs(values).max() < 1e5:
        return None
    for grain in [1] if is_integer(var) else [10**6, 1000, 10, 1]:
        low, high = Fraction(floor(values.min() * grain), grain), Fraction(ceil(values.max() * grain), grain)
        if theorem := context.deduce(conj(le(low, var), le(var, high))):
            return low, high, theorem
    return None


def by_enumeration(context: Context, goal: Term, level: int) -> Theorem | None:
    whole = [var for var in variables(goal) if var.sort.kind == "int" and not isinstance(goal, Bind)]
    extents = {var: extent for var in whole if (extent := _extent(context, goal, var))}
    if not extents:
        return None
    if len(extents) < len(goal.free):
        var, (low, high, _) = min(extents.items(), key=lambda item: item[1][1] - item[1][0])
        if not 0 < high - low < MOST_CASES or not plausible(context, goal):
            return None
        tests = [eq(var, value) for value in range(int(low), int(high) + 1)]
        theorem = by_cases(context, goal, tests, at_level(level))
        return theorem and explained(theorem, f"take each value of {var} in turn")
    if np.prod([float(high - low + 1) for low, high, _ in extents.values()]) > MOST_POINTS:
        return None
    facts = [fact for fact in solver.connected(context, goal) if fact.conclusion.free <= goal.free]
    statement = implies(conj(*(fact.conclusion for fact in facts)), goal)
    for var, (low, high, _) in extents.items():
        statement = forall(var, app("range", low, high), statement)
    theorem = computed(statement)
    for var in reversed(extents):
        if not theorem or not isinstance(statement := theorem.conclusion, Bind):
            return None
        inside = context.deduce(allowed(statement, var), extents[var][2])
        theorem = inside and tautology(body_at(statement, var), theorem, instance(statement, var), inside)
    return theorem and explained(tautology(goal, theorem, *facts), "check each of the finitely many cases exactly")


def by_balls(context: Context, goal: Term, level: int) -> Theorem | None:
    found = context.gap(goal)
    if not found or found[0] == "eq" or not transcendentals(context, goal):
        return None
    gap, names = with_powers(context, found[1].term), variables(found[1].term)
    if len(names) > 3 or not all(map(is_number, names)):
        return None
    if not (cases(context, goal).margins(lt(0, gap)) > 10.0 ** -(2 * level)).all():
        return None
    extents = {var: extent for var in names if (extent := _extent(context, goal, var))}
    if len(extents) < len(names):
        return None
    theorem = positive_on(gap, {var: extent[:2] for var, extent in extents.items()}, BOXES[level], context.budget)
    theorem = theorem and context.deduce(
        goal, tautology(lt(0, gap), theorem, *(extent[2] for extent in extents.values()))
    )
    return theorem and explained(theorem, "bound the difference of the two sides by ball arithmetic")
