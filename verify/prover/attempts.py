"""From a problem to a certified theorem, or to the goal that remained."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verify.budget import Budget
from verify.kernel.certificates import used
from verify.kernel.statements import certifies, demand, premises, presumptions
from verify.kernel.theorems import Theorem, assume
from verify.language.claims import Problem
from verify.language.definedness import Unsupported
from verify.language.terms import Term
from verify.prover.context import Context, Session
from verify.prover.inference import apart
from verify.prover.rulebook import GENERAL, TOP_LEVEL
from verify.prover.rules.analysis.methods import in_closed_form
from verify.prover.rules.probability.debts import settled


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
    return completed(attempt.theorem, problem, budget) if attempt.theorem else attempt


def completed(theorem: Theorem, problem: Problem, budget: Budget) -> Attempt:
    """A proof of the problem, with its debts paid. It counts only if the kernel certifies it."""
    given = premises(problem)
    outcome: Theorem | Term | None = None if theorem.debts else theorem
    session = Session(budget, False, set(theorem.conclusion.free))
    with session.within(budget):
        outcome = outcome or settled(Context(session, GENERAL, map(assume, given)), theorem, presumptions(problem))
    if not (isinstance(outcome, Theorem) and certifies(outcome, problem)):
        return Attempt(remaining=outcome if isinstance(outcome, Term) else None)
    return Attempt(outcome, used(outcome, problem))


def closed_value(given: Sequence[Term], term: Term, budget: Budget) -> Term | None:
    """A term of the kernel's language, with closed forms for its integrals, series and suprema, if all have one."""
    session = Session(budget, False, set(term.free))
    with session.within(budget):
        return in_closed_form(Context(session, GENERAL, map(assume, given)), term)
    return None


def prove_formula(
    given: Sequence[Term], goal: Term, budget: Budget, library: bool = True, level: int = TOP_LEVEL
) -> Attempt:
    """The same for formulas of the kernel's language."""
    session, remaining = Session(budget, library, set(goal.free), goal), goal

    def leaf(context: Context, part: Term) -> Theorem | None:
        nonlocal remaining
        remaining = part
        return context.prove(part, level)

    with session.within(budget):
        if theorem := apart(Context(session, GENERAL, map(assume, given)), goal, leaf):
            return Attempt(theorem, tuple(place for place, each in enumerate(given) if each in theorem.hypotheses))
    return Attempt(remaining=remaining)
