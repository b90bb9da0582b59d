"""Reducing a goal about sums to inequalities that can be compared term by term."""

from __future__ import annotations

from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.logic import le, lt, negate
from verify.language.terms import FALSE, Term, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.display import two_sided
from verify.prover.indices import branches, quantifiers_in, sums_in
from verify.prover.inference import by_cases
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.termwise import term_by_term


def by_branches(context: Context, goal: Term, level: int) -> Theorem | None:
    """Split on an `abs`, `min`, `max` or `if` that stands in the way of a sum."""
    normal = context.normal(goal)
    atom = next(filter(_is_in_the_way, context.atoms(goal)), None)
    if not context.gap(goal) or not atom or not (found := branches(atom)):
        return None
    test, then, otherwise = found

    def prover(branch: Context, goal: Term) -> Theorem | None:
        plain = substitute(normal, {atom: then if test in branch.formulas else otherwise})
        theorem = branch.prove(plain, min(level, 2))
        return theorem and directly(branch.knowing(theorem), goal)

    theorem = by_cases(context, goal, [test], prover)
    return theorem and explained(theorem, f"by cases on {two_sided(test)}")


def _is_in_the_way(atom: Term) -> bool:
    if is_call(atom, "if"):
        return not quantifiers_in(atom.args[0])
    return is_call(atom, "abs", "min", "max") and bool(sums_in(atom))


def positive_sum(context: Context, goal: Term, level: int) -> Theorem | None:
    """A sum of nonnegative terms is positive if the hypotheses do not let them all vanish."""
    stated = context.gap(goal)
    single = stated and stated[0] == "lt" and len(stated[1].terms) == 1 and sums_in(stated[1].term)
    return (
        by_denial(context, goal, 2) if stated and single and directly(context, le(0, stated[1].term), level=0) else None
    )


def at_zero(context: Context, goal: Term, level: int) -> Theorem | None:
    """A power of a sum obeys no laws until it is settled whether the sum is 0."""
    normal = context.normal(goal)
    bases = (part.parts[0] for part in subterms(normal) if is_call(part, "pow") and part.parts[1].free)
    base = next((base for base in bases if base in sums_in(normal)), None)
    if base is None or not context.gap(goal) or not directly(context, le(0, base), level=0):
        return None
    if directly(context, lt(0, base), level=0):
        return None

    def prover(branch: Context, goal: Term) -> Theorem | None:
        return branch.prove(goal, level) if lt(0, base) in branch.formulas else directly(branch, goal)

    return by_cases(context, goal, [lt(0, base)], prover)


def by_denial(context: Context, goal: Term, level: int) -> Theorem | None:
    """Deny the goal, and refute a hypothesis about sums."""
    denial = negate(goal)
    for fact in context.normal_facts:
        if (stated := context.gap(fact.conclusion)) and sums_in(fact.conclusion):
            op, gap = stated[0], stated[1].term
            for opposite in {"lt": [le(gap, 0)], "le": [lt(gap, 0)], "eq": [lt(gap, 0), lt(0, gap)]}[op]:
                with context.trying(0.4):
                    if theorem := term_by_term(context.without(fact).assuming(denial), opposite, level - 1):
                        whole = tautology(goal, discharge(context.follows(FALSE, theorem, fact), denial))
                        return explained(whole, "by contradiction")
    return None
