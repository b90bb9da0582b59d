"""A bound `size(T) <= rho^T*...` on a recursion of vectors or a power of a matrix, from one step of it."""

from __future__ import annotations

from verify.kernel.networks import array_equation
from verify.kernel.theorems import Theorem
from verify.language.logic import comparison, conjuncts
from verify.language.terms import INT, TRUE, Bind, Term, Var, app, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.indices import has_binder, operators, recurring
from verify.prover.inference import apart, at_level, detached, premise
from verify.prover.lemmas import comparisons, named_lemma


def by_contraction(context: Context, goal: Term, level: int) -> Theorem | None:
    sides = comparison(goal)
    if not context.session.library or not sides or not has_binder(sides[1]):
        return None
    if "matrix_power" not in operators(sides[1]) and not any(map(_steps_vectors, context.formulas)):
        return None
    _, size, bound = sides
    for rate, steps in (part.args for part in subterms(bound) if is_call(part, "pow")):
        if isinstance(steps, Var) and steps.sort == INT and steps in size.free and steps not in rate.free:
            time = context.fresh(Var("t", INT))
            sizes = Bind("seq", time, app("range", 0, steps), TRUE, substitute(size, {steps: time}))
            rule = named_lemma("spectral", "geometric_decay", T=steps, rho=rate, a=sizes)
            met = apart(context, premise(rule), at_level(level))
            return met and context.knowing(comparisons(detached(rule, met))).prove(goal, 1)
    return None


def _steps_vectors(fact: Term) -> bool:
    return bool(recurring(fact)) and any(map(array_equation, conjuncts(fact.parts[-1])))
