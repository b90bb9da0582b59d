"""An inequality between factorials or binomial coefficients, by induction on an integer in them."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Theorem, discharge, explained
from verify.language.logic import forall, le, member
from verify.language.sorts import is_integer
from verify.language.terms import Term, Var, app, is_call, substitute, variables
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.inference import inducted, needed, specialised
from verify.prover.numerical import plausible


def by_induction(context: Context, goal: Term, level: int) -> Theorem | None:
    counts = [atom for atom in context.atoms(goal) if is_call(atom, "factorial", "binomial")]
    for n in filter(is_integer, variables(*counts)):
        for start in _starts(context, n):
            with context.trying(0.5):
                if theorem := _from(context, goal, n, start, level - 1):
                    return explained(theorem, f"by induction on {n} from {start}")
    return None


def _starts(context: Context, n: Var) -> Iterator[Term]:
    for op, gap in filter(None, map(context.gap, context.formulas)):
        if op != "eq" and gap.is_integer and (line := linear_in(gap, n)) and line[0].number == 1:
            yield context.normal(int(op == "lt") - line[1].term)


def _from(context: Context, goal: Term, n: Var, start: Term, level: int) -> Theorem | None:
    k = context.fresh(n)
    statement = forall(k, app("range", start, n), substitute(goal, {n: k}))
    first, before = substitute(goal, {n: start}), substitute(goal, {n: k - 1})
    guard = member(k, app("range", start + 1, n))
    if not plausible(context, first) or not plausible(context.assuming(le(start + 1, k), le(k, n)), statement.body):
        return None
    bases = {start: discharge(needed(context.prove(first, level)), allowed(statement, start))}
    step = needed(context.assuming(guard, before).prove(statement.body, level))
    every = inducted(statement, bases, k, discharge(discharge(step, before), guard), [k - 1], context.follows)
    return specialised(every, n, needed(context.deduce(allowed(statement, n))))
