"""Setting aside what the facts say beyond the goal's needs, so that a further hypothesis loses no proof."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from verify.kernel.theorems import Theorem
from verify.language.logic import le, lt
from verify.language.sorts import is_number
from verify.language.terms import App, Num, Term, Var, is_call, subterms, variables
from verify.prover.context import Context
from verify.prover.inference import first_proved
from verify.prover.monomials import TRANSCENDENTAL
from verify.prover.numerical import cases, plausible

ROUGH = ("factorial", "binomial", "floor", "ceil")
DEEPEST = 2  # contexts within contexts
HUGE = 10**4
MARKS = (0, 1), (-100, -1, Fraction(-1, 10), 0, Fraction(1, 10), 1, Fraction(11, 10), 100)  # for the looser bounds


def on_plain_facts(context: Context, goal: Term, level: int) -> Theorem | None:
    """The goal without the facts about other functions and other values, if it seems to hold without them."""
    normal = context.algebra.formula(goal)
    inner = context.recall((on_plain_facts, goal), lambda: _narrowed(context, normal))
    return context.restated(goal, inner.prove(normal, level)) if inner else None


def _narrowed(context: Context, goal: Term) -> Context | None:
    def calls(formula: Term) -> set[App]:
        atoms = (atom for atom in context.atoms(formula) if isinstance(atom, App) and atom.free)
        return {atom for atom in atoms if atom.op in (*TRANSCENDENTAL, *ROUGH)}

    own = calls(goal)
    foreign = set(ROUGH) - {call.op for call in own}

    def bears(fact: Theorem) -> bool:
        named = calls(fact.conclusion)
        shared = named & own or {call.op for call in named} & set(ROUGH)
        return not named or bool(shared) and not any(call.op in foreign for call in named)

    kept = [fact for fact in context.normal_facts if bears(fact)]
    if len(kept) == len(context.normal_facts):
        return None
    inner = context.only(kept)
    return inner if cases(inner, goal).count and plausible(inner, goal) else None


def at_ordinary_sizes(context: Context, goal: Term, level: int) -> Theorem | None:
    """Floats guide no method where a variable is kept huge, or within a hair of a number. So loosen its bounds."""
    if context.depth > DEEPEST:
        return None
    looser = context.recall((at_ordinary_sizes, goal), lambda: list(_loosened(context, goal)))
    return first_proved(inner.prove(goal, level) for inner in looser)


def _loosened(context: Context, goal: Term) -> Iterator[Context]:
    bounds = [fact for fact in context.facts if _is_a_bound(context, fact.conclusion)]
    extreme = [var for var in variables(goal) if is_number(var) and _is_extreme(context, goal, var, bounds)]
    if not extreme:
        return
    kept = [fact for fact in context.facts if fact not in bounds or fact.conclusion.free.isdisjoint(extreme)]
    for marks in MARKS:
        below = (
            first_proved(context.deduce(op(mark, var)) for mark in marks[::-1] for op in (lt, le)) for var in extreme
        )
        above = (first_proved(context.deduce(op(var, mark)) for mark in marks for op in (lt, le)) for var in extreme)
        inner = context.only([*kept, *filter(None, (*below, *above))])
        inner.depth = DEEPEST + 1
        if plausible(inner, goal):
            yield inner


def _is_a_bound(context: Context, formula: Term) -> bool:
    return len(formula.free) == 1 and is_call(context.normal(formula), "lt", "le")


def _is_extreme(context: Context, goal: Term, var: Var, bounds: list[Theorem]) -> bool:
    """A range that is too narrow for floats has no two values, but shows in the size of its bounds' numbers."""
    own = [context.normal(fact.conclusion) for fact in bounds if var in fact.conclusion.free]
    values = cases(context, goal).values(var)
    values = values[np.isfinite(values)]
    if len(values) and np.ptp(values):
        return bool(own) and bool(np.ptp(values) < 1 / HUGE or np.abs(values).min() > HUGE)
    return any(isinstance(part, Num) and abs(part.value) > HUGE for part in subterms(*own))
