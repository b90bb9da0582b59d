"""Reducing a goal about sums to inequalities that can be compared term by term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.logic import body_at, le, lt, negate
from verify.language.terms import FALSE, App, Bind, Term, is_call, substitute, subterms
from verify.prover.display import readable
from verify.prover.indices import FOLDS, binders, quantifiers_in, sums_in
from verify.prover.inference import all_proved, by_cases, generalised
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.scope import Scope
from verify.prover.rules.sequences.termwise import term_by_term


def by_parts(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """An `and` part by part, an `or` by denying all but one part, and `==` or `!=` by inequalities."""
    match normal := scope.normal(goal):
        case App("and", parts):
            return scope.restated(goal, all_of(scope, normal, parts, depth))
        case Bind("all") as every:
            var = scope.fresh(every.var)
            theorem = scope.assuming(allowed(every, var)).prove(body_at(every, var), depth)
            return scope.restated(goal, theorem and generalised(theorem, every, var))
        case App("eq", (_, gap)) if binders((*FOLDS, "min", "max"), gap):
            return all_of(scope, goal, (le(0, gap), le(gap, 0)), depth)
        case App("not", (App("eq", (_, gap)),)) if binders(FOLDS, gap):
            with scope.trying(0.7):
                if theorem := all_of(scope, goal, (lt(0, gap),), depth):
                    return theorem
            return all_of(scope, goal, (lt(gap, 0),), depth)
        case App("or", parts):
            for part in (part for part in parts if binders(FOLDS, part)):
                denial = negate(App("or", tuple(other for other in parts if other is not part)))
                with scope.trying(0.7):
                    if theorem := scope.assuming(denial).prove(part, depth):
                        return scope.restated(goal, tautology(normal, discharge(theorem, denial)))
    return None


def all_of(scope: Scope, goal: Term, parts: Sequence[Term], depth: int) -> Theorem | None:
    proved = all_proved(scope.prove(part, depth) for part in parts)
    return None if proved is None else scope.routine(goal, *proved)


def by_branches(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """Split on an `abs`, `min`, `max` or `if` that stands in the way of a sum."""
    normal = scope.normal(goal)
    for test, replacements in _branchings(normal) if scope.gap(goal) and sums_in(normal) else ():

        def prover(branch: Scope, goal: Term) -> Theorem | None:
            held = test in branch.written  # noqa: B023
            plain = substitute(normal, replacements[not held])  # noqa: B023
            theorem = branch.prove(plain, min(depth, 2))
            return theorem and directly(branch.knowing(theorem), goal)

        theorem = by_cases(scope, goal, [test], prover)
        return theorem and explained(theorem, f"by cases on {readable(test)}")
    return None


def _branchings(term: Term) -> Iterator[tuple[Term, tuple[dict[Term, Term], dict[Term, Term]]]]:
    """A test, and what an atom is where the test holds and where it fails."""
    match term:
        case App("abs", (inner,)) if sums_in(inner):
            yield le(0, inner), ({term: inner}, {term: -inner})
        case App("min" | "max" as op, (a, b)) if sums_in(term):
            yield le(a, b) if op == "min" else le(b, a), ({term: a}, {term: b})
        case App("if", (test, then, otherwise)) if not quantifiers_in(test):
            yield test, ({term: then}, {term: otherwise})
        case App(_, args):
            for arg in args:
                yield from _branchings(arg)


def positive_sum(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """A sum of nonnegative terms is positive if the hypotheses do not let them all vanish."""
    stated = scope.gap(goal)
    single = stated and stated[0] == "lt" and len(stated[1].terms) == 1 and sums_in(stated[1].term)
    return by_denial(scope, goal, 2) if stated and single and directly(scope, le(0, stated[1].term), level=0) else None


def at_zero(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """A power of a sum obeys no laws until it is settled whether the sum is 0."""
    normal = scope.normal(goal)
    bases = (part.parts[0] for part in subterms(normal) if is_call(part, "pow") and part.parts[1].free)
    base = next((base for base in bases if base in sums_in(normal)), None)
    if base is None or not scope.gap(goal) or not directly(scope, le(0, base), level=0):
        return None
    if directly(scope, lt(0, base), level=0):
        return None

    def prover(branch: Scope, goal: Term) -> Theorem | None:
        return branch.prove(goal, depth) if lt(0, base) in branch.written else directly(branch, goal)

    return by_cases(scope, goal, [lt(0, base)], prover)


def by_denial(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """Deny the goal, and refute a hypothesis about sums."""
    denial = negate(goal)
    for fact in scope.facts:
        if (stated := scope.gap(fact.conclusion)) and sums_in(fact.conclusion):
            op, gap = stated[0], stated[1].term
            for opposite in {"lt": [le(gap, 0)], "le": [lt(gap, 0)], "eq": [lt(gap, 0), lt(0, gap)]}[op]:
                with scope.trying(0.4):
                    if theorem := term_by_term(scope.without(fact).assuming(denial), opposite, depth - 1):
                        whole = tautology(goal, discharge(scope.routine(FALSE, theorem, fact), denial))
                        return explained(whole, "by contradiction")
    return None
