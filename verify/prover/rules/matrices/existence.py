"""Goals that ask for a vector or a matrix."""

from __future__ import annotations

from verify.kernel.arithmetic import evident
from verify.kernel.binders import instance
from verify.kernel.networks import array_equation
from verify.kernel.theorems import Theorem
from verify.language.terms import INT, TRUE, Bind, Term, Var, app, is_binder, substitute
from verify.prover.context import Context
from verify.prover.inference import apart, at_level, consequence, detached, premise
from verify.prover.matches import Matcher
from verify.prover.rules.matrices.identities import (
    as_array,
    calls,
    law_at,
)


def by_existence(context: Context, goal: Term, level: int) -> Theorem | None:
    """Some array is as the goal says, by a law or by a fact about some term."""
    if not is_binder(goal, "any") or goal.var.sort.kind != "seq":
        return None
    wanted = context.normal(goal)
    for matrix in _square_matrices(context, goal):
        for name in ("rayleigh_attained", "spectral", "null_vector"):
            rule = law_at(name, matrix)
            if context.normal(consequence(rule)) is wanted and (met := apart(context, premise(rule), at_level(level))):
                return context.restated(goal, detached(rule, met))
    return _by_example(context, goal)


def _by_example(context: Context, goal: Bind) -> Theorem | None:
    for match in Matcher(context.formulas).matches([goal.var], goal.body):
        places, value = match.values[goal.var]
        for index in reversed(places):  # a range only gives the array a type
            assert isinstance(index, Var)
            own = context.fresh(Var("i", INT))
            value = Bind("seq", own, app("range", 1, 1), TRUE, substitute(value, {index: own}))
        rule = instance(goal, value)
        if theorem := evident(context.algebra, premise(rule), context.facts):
            return detached(rule, theorem)
    return None


def _square_matrices(context: Context, goal: Term) -> list[Term]:
    """Those that the goal or a fact puts under a primitive, or that a fact calls symmetric."""
    found = [call.args[0] for op in ("rayleigh_min", "det") for call in calls(op, goal, *context.formulas)]
    for formula in context.formulas:
        match array_equation(formula):
            case [rows, columns], gap if rows.domain is columns.domain:
                found.append(as_array([rows, columns], gap.parts[0]))
    return found
