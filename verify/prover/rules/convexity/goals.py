"""Goals that are no inequalities: a property by its definition, and an equation of vectors by the length of the gap."""

from __future__ import annotations

from verify.kernel import convexity as laws
from verify.kernel.sums import nonnegative
from verify.kernel.theorems import Theorem, tautology
from verify.language.convexity import PROPERTIES, mentions_functions
from verify.language.logic import conj, eq, implies, le
from verify.language.terms import TRUE, Bind, Term, Var, is_call
from verify.prover.context import Context, parts
from verify.prover.inference import apart, as_binder, at_level, detached, for_each, specialised
from verify.prover.rules.convexity.gram import sum_of_squares
from verify.prover.rules.convexity.ground import free_parts, is_squares
from verify.prover.rules.convexity.points import at_points
from verify.prover.schemas import by_schema


def by_laws(context: Context, goal: Term, level: int) -> Theorem | None:
    if (
        not any(map(mentions_functions, (goal, *context.formulas)))
        or isinstance(goal, Bind)
        or is_call(goal, "and", "implies")
    ):
        return None
    if (
        is_call(goal, "le")
        and is_squares(goal.args[1])
        and (theorem := sum_of_squares(as_binder(goal.args[1]))).conclusion is goal
    ):
        return theorem
    return _of_entries(context, goal, level) or at_points(context, goal, level) or _by_definition(context, goal, level)


def _by_definition(context: Context, goal: Term, level: int) -> Theorem | None:
    if not is_call(goal, *PROPERTIES, "subgradient", "in"):
        return None
    rule = laws.definition(goal)
    needed = rule.conclusion.parts[0] if is_call(rule.conclusion, "implies") else TRUE
    same = rule.conclusion if needed is TRUE else rule.conclusion.parts[1]
    theorem = apart(context, conj(needed, same.parts[0].parts[1]), at_level(level))
    return theorem and tautology(goal, rule, theorem)


def _of_entries(context: Context, goal: Term, level: int) -> Theorem | None:
    """`a[i] == b[i]`, where all that is known of `i` is its range."""
    for fact in context.facts if is_call(goal, "eq") else ():
        if is_call(fact.conclusion, "in") and isinstance(i := fact.conclusion.args[0], Var):
            if any(
                is_call(part, "index") and part.args[1] is i and part.value_sort.kind == "real"
                for part in free_parts(goal)
            ):
                a, b = goal.parts
                total = Bind("sum", i, fact.conclusion.args[1], TRUE, (a - b) ** 2)
                if small := at_points(context, le(total, 0), level):
                    every = parts(for_each(nonnegative(total), by_schema(lambda e: le(0, e**2), a - b), i))[1]
                    rule = by_schema(
                        lambda a, b, s: implies(conj(le((a - b) ** 2, s), le(s, 0)), eq(a, b)), a, b, total
                    )
                    return detached(rule, specialised(every, i, fact), small)
    return None
