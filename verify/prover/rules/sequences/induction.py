"""Induction on the length. The hypotheses stay as they are, and the goal is shown for each prefix in turn."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.logic import body_at, conj, conjuncts, forall, implies, le, member
from verify.language.terms import TRUE, Bind, Term, app, is_binder, is_call, substitute
from verify.prover.context import Context
from verify.prover.indices import END, FOLDS, binders, has_triangle, patterns, places, quantifiers_in, recurring
from verify.prover.inference import by_cases, inducted, needed, premise, specialised
from verify.prover.rules.sequences.accounts import sides
from verify.prover.rules.sequences.ground import directly, ground
from verify.prover.rules.sequences.invariants import Invariant, invariants

MOST_TRIED, MOST_DEEP, MOST_BASES = 14, 4, 4


def of_equation(context: Context, goal: Term, level: int) -> Theorem | None:
    """An equation between sums that nothing compares term by term is best not split into two inequalities."""
    totals = binders(FOLDS, normal := context.normal(goal))
    closed = not any(slot != END for total in totals for slot, _ in patterns(total)) or has_triangle(normal)
    rules = (fact.conclusion.body for fact in context.normal_facts if is_binder(fact.conclusion, "all"))
    termwise = any(is_call(part, "eq") for body in rules for part in conjuncts(body))
    return by_induction(context, goal, 1) if is_call(normal, "eq") and totals and closed and not termwise else None


def by_induction(context: Context, goal: Term, level: int) -> Theorem | None:
    guesses = context.recall((invariants, goal), lambda: list(islice(invariants(context, goal), MOST_TRIED)))
    for effort in range(min(level, 2)):
        for invariant in guesses[: MOST_DEEP if effort else None]:
            with context.trying(0.5):
                if theorem := by_invariant(context, goal, invariant, effort):
                    return theorem
    return None


def by_invariant(context: Context, goal: Term, invariant: Invariant, level: int) -> Theorem | None:
    formula, index, length, start = invariant
    memory = max(
        (recurring(fact.conclusion).count(slot) - 1 for fact in context.normal_facts for slot, _ in places(formula)),
        default=1,
    )
    lags = range(1, min(max(memory, 1), MOST_BASES - 1) + 1)
    before = conj(*(substitute(formula, {index: index - lag}) for lag in lags))

    def stepping(first: Term) -> Context:
        return context.assuming(member(index, app("range", context.normal(first + 1), length))).assuming(before)

    first = context.normal(substitute(formula, {index: start}))
    if not binders((*FOLDS, "all", "any"), first) and not _is_likely(context.assuming(le(start, length)), first):
        return None
    enough = (
        n
        for n in range(lags[-1], MOST_BASES + 1)
        if level or _is_likely(stepping(start + lags[-1] - 1), formula, le(start + n, index))
    )
    if not (bases := next(enough, 0)):
        return None
    last = start + bases - 1
    if not (
        step := stepping(last).prove(formula, level)
        if level or quantifiers_in(formula)
        else directly(stepping(last), formula)
    ):
        return None
    statement = forall(index, app("range", start, length), formula)
    cases = base_cases(context, statement, [context.normal(start + place) for place in range(bases)])
    step = discharge(discharge(step, before), member(index, app("range", context.normal(last + 1), length)))
    every = inducted(statement, cases, index, step, [index - lag for lag in lags], context.follows)
    reached = le(start, length)

    def prover(branch: Context, goal: Term) -> Theorem | None:
        if reached in branch.formulas:
            branch = branch.knowing(
                specialised(every, length, context.follows(allowed(statement, length), assume(reached)))
            )
        return directly(branch, goal) or branch.prove(goal, 1)

    theorem = by_cases(context, goal, [reached], prover)
    return theorem and explained(theorem, f"show {sides(stepping(last), formula)} by induction on {index} from {start}")


def base_cases(context: Context, statement: Bind, values: Iterable[Term]) -> dict[Term, Theorem]:
    """The body of an `all` over a range at each of its first values, if the range gets that far."""
    cases = {}
    for value in values:
        reached = le(value, statement.domain.parts[1])
        base = needed(context.assuming(reached).prove(body_at(statement, value), 1))
        inside = context.follows(implies(allowed(statement, value), reached))
        cases[value] = tautology(implies(premise(inside), base.conclusion), inside, discharge(base, reached))
    return cases


def _is_likely(context: Context, goal: Term, given: Term = TRUE) -> bool:
    if quantifiers_in(goal) or ground(context, goal).plausible(implies(given, goal)):
        return True
    return given is TRUE and ground(context, goal, wide=True).plausible(goal)
