"""Goals made of `and`, `or`, `all`, `==` and `!=`, and proof by contraposition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.logic import conj, le, lt, negate
from verify.language.terms import App, Bind, Term, is_binder, is_call
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.indices import FOLDS, binders
from verify.prover.inference import all_proved, apart, at_level
from verify.prover.monomials import transcendentals
from verify.prover.numerical import plausible

DEEPEST = 3  # contexts within contexts, for contraposition


def taken_apart(context: Context, goal: Term, level: int) -> Theorem | None:
    is_compound = is_call(goal, "and", "implies") or is_binder(goal, "all")
    return apart(context, goal, at_level(level)) if is_compound else None


def of_curves(context: Context, goal: Term, level: int) -> Theorem | None:
    """Z3 does better on the whole goal, unless there are functions that it knows little of."""
    if not transcendentals(context, goal, *(fact.conclusion for fact in solver.connected(context, goal))):
        return None
    return _by_parts(context, goal, level, partial(plausible, context))


def of_sums(context: Context, goal: Term, level: int) -> Theorem | None:
    normal = context.normal(goal)
    if is_call(normal, "eq", "not", "or") and not binders((*FOLDS, "min", "max"), normal):
        return None
    return _by_parts(context, goal, level, lambda part: bool(binders(FOLDS, part)))


def _by_parts(context: Context, goal: Term, level: int, is_promising: Callable[[Term], bool]) -> Theorem | None:
    match normal := context.normal(goal):
        case App("and", parts):
            return context.restated(goal, all_of(context, normal, parts, level))
        case Bind("all"):
            return context.restated(goal, apart(context, normal, at_level(level)))
        case App("eq", (_, gap)):
            return all_of(context, goal, (le(0, gap), le(gap, 0)), level)
        case App("not", (App("eq", (_, gap)),)):
            for strict in filter(is_promising, (lt(0, gap), lt(gap, 0))):
                with context.trying(0.7):
                    if theorem := all_of(context, goal, [strict], level):
                        return theorem
        case App("or", options):
            hardest_first = sorted(options, key=lambda option: -len(transcendentals(context, option)))
            for option in list(dict.fromkeys([*filter(is_promising, options), *hardest_first[:2]])):
                others = conj(*(negate(other) for other in options if other is not option))
                with context.trying(0.7):
                    if theorem := context.assuming(others).prove(option, level):
                        return context.restated(goal, tautology(normal, discharge(theorem, others)))
    return None


def all_of(context: Context, goal: Term, parts: Sequence[Term], level: int) -> Theorem | None:
    """A goal that plainly follows from some parts."""
    proved = all_proved(context.prove(part, level) for part in parts)
    return None if proved is None else context.follows(goal, *proved)


def by_contraposition(context: Context, goal: Term, level: int) -> Theorem | None:
    """Deny the goal and refute a fact that has exp or log in it, where calculus has more to work on."""
    if context.depth > DEEPEST:
        return None
    normal = context.normal(goal)
    for fact in context.normal_facts:
        if context.gap(fact.conclusion) and transcendentals(context, fact.conclusion):
            with context.trying(0.6):
                if theorem := context.without(fact).assuming(negate(normal)).prove(negate(fact.conclusion), level - 1):
                    whole = tautology(normal, discharge(theorem, negate(normal)), fact)
                    return context.restated(goal, explained(whole, "by contraposition"))
    return None
