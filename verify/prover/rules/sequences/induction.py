"""Induction on the length. The hypotheses stay as they are, and the goal is shown for each prefix in turn."""

from __future__ import annotations

from itertools import islice

from verify.kernel.algebra import allowed
from verify.kernel.binders import congruence, induction, instance
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.logic import body_at, conj, conjuncts, disj, eq, forall, implies, le, member
from verify.language.terms import TRUE, Bind, Term, app, is_binder, is_call, substitute
from verify.prover.indices import END, FOLDS, binders, has_triangle, patterns, places, quantifiers_in, recurring
from verify.prover.inference import by_cases, generalised
from verify.prover.rules.sequences.accounts import sides
from verify.prover.rules.sequences.ground import directly, ground
from verify.prover.rules.sequences.invariants import Invariant, invariants
from verify.prover.rules.sequences.scope import Scope

MOST_TRIED, MOST_DEEP, MOST_BASES = 14, 4, 4


def of_equation(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """An equation between sums that nothing compares term by term is best not split into two inequalities."""
    totals = binders(FOLDS, normal := scope.normal(goal))
    closed = not any(slot != END for total in totals for slot, _ in patterns(total)) or has_triangle(normal)
    rules = (fact.conclusion.body for fact in scope.facts if is_binder(fact.conclusion, "all"))
    termwise = any(is_call(part, "eq") for body in rules for part in conjuncts(body))
    return by_induction(scope, goal, 1) if is_call(normal, "eq") and totals and closed and not termwise else None


def by_induction(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    guesses = scope.recall((invariants, goal), lambda: list(islice(invariants(scope, goal), MOST_TRIED)))
    for effort in range(min(depth, 2)):
        for invariant in guesses[: MOST_DEEP if effort else None]:
            with scope.trying(0.5):
                if theorem := by_invariant(scope, goal, invariant, effort):
                    return theorem
    return None


def by_invariant(scope: Scope, goal: Term, invariant: Invariant, depth: int) -> Theorem | None:
    formula, index, length, start = invariant
    memory = max(
        (recurring(fact.conclusion).count(slot) - 1 for fact in scope.facts for slot, _ in places(formula)), default=1
    )
    lags = range(1, min(max(memory, 1), MOST_BASES - 1) + 1)
    before = conj(*(substitute(formula, {index: index - lag}) for lag in lags))

    def stepping(first: Term) -> Scope:
        return scope.assuming(member(index, app("range", scope.normal(first + 1), length))).assuming(before)

    first = scope.normal(substitute(formula, {index: start}))
    if not binders((*FOLDS, "all", "any"), first) and not _is_likely(scope.assuming(le(start, length)), first):
        return None
    enough = (
        n
        for n in range(lags[-1], MOST_BASES + 1)
        if depth or _is_likely(stepping(start + lags[-1] - 1), formula, le(start + n, index))
    )
    if not (bases := next(enough, 0)):
        return None
    last = start + bases - 1
    if not (
        step := stepping(last).prove(formula, depth)
        if depth or quantifiers_in(formula)
        else directly(stepping(last), formula)
    ):
        return None
    cases = []
    for value in (scope.normal(start + place) for place in range(bases)):
        reached = le(value, length)
        if not (base := scope.assuming(reached).prove(substitute(formula, {index: value}), 1)):
            return None
        cases.append((value, discharge(base, reached)))
    step = discharge(discharge(step, before), member(index, app("range", scope.normal(last + 1), length)))
    final = _inducted(scope, invariant, cases, step, lags)
    reached = le(start, length)

    def prover(branch: Scope, goal: Term) -> Theorem | None:
        known = [tautology(final.conclusion.parts[1], final, assume(reached))] if reached in branch.written else []
        return directly(branch.knowing(*known), goal) or branch.knowing(*known).prove(goal, 1)

    theorem = by_cases(scope, goal, [reached], prover)
    return theorem and explained(theorem, f"show {sides(stepping(last), formula)} by induction on {index} from {start}")


def _is_likely(scope: Scope, goal: Term, given: Term = TRUE) -> bool:
    if quantifiers_in(goal) or ground(scope, goal).plausible(implies(given, goal)):
        return True
    return given is TRUE and ground(scope, goal, wide=True).plausible(goal)


def _inducted(
    scope: Scope, invariant: Invariant, bases: list[tuple[Term, Theorem]], step: Theorem, lags: range
) -> Theorem:
    """That the invariant holds at the length, if that is at least the start."""
    formula, index, length, start = invariant
    statement = forall(index, app("range", start, length), formula)
    rule = induction(statement, start)
    bounded, (steps, _) = rule.conclusion.parts[0], rule.conclusion.parts[1].parts
    assert isinstance(bounded, Bind) and isinstance(steps, Bind)
    inside, earlier = member(index, statement.domain), body_at(steps, index).parts[0]
    assert isinstance(earlier, Bind)
    backs, later = [instance(earlier, index - lag) for lag in lags], step.conclusion.parts[0]
    options = [conj(eq(value, index), le(value, length)) for value, _ in bases]
    where = scope.routine(disj(*options, conj(later, *(allowed(earlier, index - lag) for lag in lags))), assume(inside))
    same = [congruence(formula, {index: (value, index)}) for value, _ in bases]
    each = tautology(implies(earlier, formula), where, *backs, step, *same, *(base for _, base in bases))
    above = generalised(scope.routine(le(start, index), assume(inside)), bounded, index)
    ends = scope.routine(implies(le(start, length), member(length, statement.domain)))
    wanted = implies(le(start, length), body_at(statement, length))
    return tautology(wanted, rule, above, generalised(each, steps, index), instance(statement, length), ends)
