"""A claim about one term of an infinite sequence needs its hypotheses only up to that term."""

from __future__ import annotations

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Theorem, assume
from verify.language.logic import body_at, comparison, forall, implies
from verify.language.sorts import is_integer
from verify.language.terms import INTS, Bind, Term, app, is_call, substitute, subterms, variables
from verify.prover.context import Context
from verify.prover.inference import apart, as_binder, at_level, detached, generalised, specialised


def up_to_a_horizon(context: Context, goal: Term, level: int) -> Theorem | None:
    """The rules for sequences, induction among them, go by finite ranges."""
    starts = {fact: start for fact in context.facts if (start := _start(fact.conclusion))}
    is_of_terms = any(is_call(part, "index") for part in subterms(goal))
    lengths = [var for var in variables(goal) if is_integer(var) and not var.sort.chance]
    if not (starts and is_of_terms and lengths) or any(
        isinstance(p, Bind) and p.op == "series" for p in subterms(goal)
    ):
        return None
    horizon = next((var for var in lengths if not any(var in fact.conclusion.free for fact in starts)), lengths[0])
    finite = [_restricted(context, fact, start, horizon) for fact, start in starts.items()]
    inner = context.only([*(fact for fact in context.facts if fact not in starts), *finite])
    sides = filter(None, map(comparison, context.formulas))
    first = next((low for order, low, high in sides if order == "le" and high is horizon and is_integer(low)), None)
    if first is None:
        return inner.prove(goal, level)
    k = context.fresh(horizon)
    every = forall(k, app("range", first, horizon), substitute(goal, {horizon: k}))
    theorem, inside = apart(inner, every, at_level(level)), context.deduce(allowed(every, horizon))
    return theorem and inside and specialised(theorem, horizon, inside)


def _start(formula: Term) -> Term | None:
    match formula:
        case Bind("all", var, domain, condition) if domain is INTS and (sides := comparison(condition)):
            order, low, high = sides
            return low if order == "le" and high is var and var not in low.free and is_integer(low) else None
    return None


def _restricted(context: Context, fact: Theorem, start: Term, horizon: Term) -> Theorem:
    every = as_binder(fact.conclusion)
    k = context.fresh(every.var)
    finite = forall(k, app("range", start, horizon), body_at(every, k))
    inside = context.follows(implies(allowed(finite, k), allowed(every, k)))
    return generalised(specialised(fact, k, detached(inside, assume(allowed(finite, k)))), finite, k)
