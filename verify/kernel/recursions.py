"""The law of a recursion."""

from __future__ import annotations

from verify.kernel.lowering import plain
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.logic import conj, eq, forall
from verify.language.recursions import Recursion
from verify.language.sorts import is_number
from verify.language.terms import INT, Term, Var, app, fresh, is_call


@rule
def recurrence(sequence: Term, last: Term) -> Theorem:
    """The first state, and how each up to the `last` comes from the one before."""
    if not is_call(sequence, "recursion"):
        raise Refused(f"{sequence} is no recursion")
    recursion, t = Recursion.of(sequence), fresh(Var("t", INT), sequence.free | last.free)

    def state(time: Term, values: list[Term]) -> Term:
        pairs = ((app("index", part, time), value) for part, value in zip(recursion.parts, values))
        return conj(*(eq(a, b) if is_number(a) else app("equal_entries", a, b) for a, b in pairs))

    steps = forall(t, app("range", recursion.low, last - 1), state(t + 1, recursion.following(t)))
    return grant(plain(conj(state(recursion.low, list(recursion.starts)), steps)))
