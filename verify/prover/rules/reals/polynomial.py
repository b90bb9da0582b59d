"""Goals that evaluation or polynomial arithmetic settles outright."""

from __future__ import annotations

from verify.kernel.numerics import computed
from verify.kernel.theorems import Theorem
from verify.language.terms import Term
from verify.prover.context import Context


def by_evaluation(context: Context, goal: Term, level: int) -> Theorem | None:
    return computed(goal)


def by_arithmetic(context: Context, goal: Term, level: int) -> Theorem | None:
    return context.deduce(goal, level=level)
