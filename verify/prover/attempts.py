"""From a problem to a certified theorem, or to the goal that remained."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.kernel.statements import certifies, demand, premises
from verify.kernel.theorems import Theorem, assume
from verify.language.claims import Problem
from verify.language.definedness import Unsupported
from verify.language.terms import Term
from verify.prover.context import Context, Session
from verify.prover.inference import apart
from verify.prover.rulebook import GENERAL, TOP_LEVEL


@dataclass(frozen=True)
class Attempt:
    theorem: Theorem | None = None
    uses: tuple[int, ...] = ()  # the places of the hypotheses that the proof used
    remaining: Term | None = None

    @property
    def method(self) -> tuple[str, ...]:
        return (self.theorem.account or ("by polynomial arithmetic",)) if self.theorem else ()

    @property
    def cites(self) -> tuple[tuple[str, str], ...]:
        return tuple(sorted(self.theorem.cites)) if self.theorem else ()


def prove(problem: Problem, budget: Budget, library: bool = True, level: int = TOP_LEVEL) -> Attempt:
    """`library` lets the tactics cite the shipped library unasked."""
    try:
        given, goal = premises(problem), demand(problem.conclusion)
    except Unsupported:
        return Attempt(remaining=problem.conclusion)
    attempt = prove_formula(given, goal, budget, library, level)
    if not (attempt.theorem and certifies(attempt.theorem, problem)):
        return Attempt(remaining=attempt.remaining)
    return replace(attempt, uses=tuple(place for place in attempt.uses if place < len(problem.hypotheses)))


def prove_formula(
    given: Sequence[Term], goal: Term, budget: Budget, library: bool = True, level: int = TOP_LEVEL
) -> Attempt:
    """The same for formulas of the kernel's language."""
    session, remaining = Session(budget, library, set(goal.free)), goal

    def leaf(context: Context, part: Term) -> Theorem | None:
        nonlocal remaining
        remaining = part
        return context.prove(part, level)

    with session.within(budget):
        if theorem := apart(Context(session, GENERAL, map(assume, given)), goal, leaf):
            return Attempt(theorem, tuple(place for place, each in enumerate(given) if each in theorem.hypotheses))
    return Attempt(remaining=remaining)
