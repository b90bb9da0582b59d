"""An inequality between algebraic functions, as the sign of one polynomial on an orthant.

Roots give way to rational bounds, the linear facts become the coordinates, and an equation makes it homogeneous.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from verify.kernel.binders import congruence
from verify.kernel.copositivity import conditions, copositive, sign_polynomial
from verify.kernel.polynomials import Poly, is_compound
from verify.kernel.theorems import Refused, Theorem, assume, discharge, explained, instantiate, tautology
from verify.language.logic import conjuncts, eq, le, negate
from verify.language.terms import Term, substitute, variables
from verify.prover.context import Context
from verify.prover.inference import by_cases, cut, detached, needed
from verify.prover.monomials import transcendentals
from verify.prover.numerical import plausible
from verify.prover.rules.reals import root_bounds
from verify.prover.rules.reals.coordinates import AlgebraicGoal, Change, inequality, linear_changes, units
from verify.prover.rules.reals.subdivision import subdivision

MOST_VARIABLES, MOST_SIGNS = 6, 3
HIGH_DEGREE = 16


def of_high_degree(context: Context, goal: Term, level: int) -> Theorem | None:
    """Here Z3 should not go first: it may spend minutes on algebraic numbers, without counting or being stopped."""
    if goal not in conjuncts(context.session.goal) or not (gap := context.gap(goal)):
        return None
    is_high = _degree(context, gap[1]) >= HIGH_DEGREE
    return by_subdivision(context, goal, level) if is_high and plausible(context, goal) else None


def _degree(context: Context, poly: Poly) -> int:
    """Roughly the degrees in each variable, added up, once denominators are cleared."""
    total = 0
    for atom in poly.atoms:
        exponents = [0, *(exponent for powers in poly.terms for each, exponent in powers if each is atom)]
        own = _degree(context, context.algebra.value(atom)) if is_compound(atom) else 1
        total += own * ceil(max(exponents) - min(exponents))
    return total


def by_subdivision(context: Context, goal: Term, level: int) -> Theorem | None:
    stated = None if transcendentals(context, goal) else inequality(context, goal)
    if not stated or not 2 <= len(stated.unknowns) <= MOST_VARIABLES:
        return None
    if unbounded := [var for var in stated.unknowns if not any(var in bound.free for bound in stated.linear)]:
        sign = le(0, stated.names[unbounded[0]])
        if len(unbounded) > MOST_SIGNS or {sign, negate(sign)} & {*context.formulas}:
            return None
        return by_cases(context, goal, [sign], lambda case, goal: by_subdivision(case, goal, level))
    for problem in _on_orthants(context, stated):
        with context.trying(0.6):
            return explained(_proved(context, goal, problem), "clear denominators, and order the variables in each way")
    return None


def _on_orthants(context: Context, stated: AlgebraicGoal) -> Iterator[AlgebraicGoal]:
    for rational in root_bounds.without_roots(context, stated):
        for linear in linear_changes(context, rational):
            yield from units(context, linear)


def _proved(context: Context, goal: Term, problem: AlgebraicGoal) -> Theorem:
    names = variables(problem.gap, *(unit for unit, _ in problem.units))
    places = [place for place, var in enumerate(names) if var in problem.unknowns]
    steps = subdivision(sign_polynomial(problem.gap, problem.units), places, context.budget)
    if steps is None:
        raise Refused("no subdivision was found")
    rule = copositive(problem.gap, problem.units, steps)
    theorem = detached(rule, *map(assume, conditions(problem.gap, problem.units)))
    for change in reversed(problem.changes):
        theorem = _undone(theorem, change)
    return _without_conditions(context, instantiate(theorem, problem.names), problem, goal)


def _undone(theorem: Theorem, change: Change) -> Theorem:
    """The same in the old variables, assuming that each equals its value."""
    theorem = instantiate(theorem, change.meanings)
    pairs = {var: (substitute(value, change.meanings), var) for var, value in change.values.items()}
    equal = [assume(eq(*pair)) for pair in pairs.values()]
    for old in (formula for formula in change.formulas[1:] if formula.free & pairs.keys()):
        new = substitute(old, {var: pair[0] for var, pair in pairs.items()})
        theorem = cut(theorem, tautology(new, congruence(old, pairs), assume(old), *equal))
    return tautology(change.formulas[0], congruence(change.formulas[0], pairs), theorem, *equal)


def _without_conditions(context: Context, theorem: Theorem, problem: AlgebraicGoal, goal: Term) -> Theorem:
    """Where a condition may fail, as on a boundary, the goal is proved anew."""
    for lemma in problem.lemmas:
        theorem = cut(theorem, instantiate(lemma, problem.names))
    needs, theorem = sorted(theorem.hypotheses, key=lambda each: each.order), context.restated(goal, theorem)
    for condition in needs:
        if shown := context.prove(condition, 0) or context.deduce(condition, level=1):
            theorem = cut(theorem, shown)
        else:
            otherwise = needed(context.assuming(negate(condition)).prove(goal, 2))
            theorem = tautology(goal, discharge(theorem, condition), discharge(otherwise, negate(condition)))
    return theorem
