"""Refuting rates, behind the store. The values and the path are kept, and the kernel goes along the path again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from verify.budget import Budget
from verify.kernel.rates.rules import Path
from verify.language.claims import Limit, Point, Problem
from verify.language.terms import Term, Var
from verify.prover import rates
from verify.prover.rates.refutations import Failure, failure_along
from verify.store.annotations import checked_call
from verify.store.questions import Question
from verify.store.searches import NO_SOURCES, is_point


def rate_failure(problem: Problem, budget: Budget, seed: int, at: Point | None) -> Failure | None:
    """As `verify.prover.rates.rate_failure`."""
    question = RefutableRate((problem, seed, at), NO_SOURCES, problem)
    may_skip = budget.origin.skips == "searches"
    return question.answered(budget, lambda: Found(rates.rate_failure(problem, budget, seed, at)), may_skip).failure


@dataclass(frozen=True)
class Found:
    failure: Failure | None


@dataclass
class RefutableRate(Question[Found]):
    problem: Problem
    ships_failures = True

    def is_evidence(self, answer: Found) -> bool:
        return answer.failure is not None and answer.failure.outcome == "fails"

    def written(self, answer: Found) -> object:
        if answer.failure is None:
            return ()
        refutation = answer.failure.refutation
        return dict(refutation.point), refutation.limit, dict(refutation.path)

    def read(self, value: Any, budget: Budget) -> Found | None:
        if value == ():
            return Found(None)
        point, path = checked_call(_course, value)
        failure = failure_along(self.problem, point, path, budget) if is_point(point) else None
        return Found(failure) if failure else None


def _course(point: dict[Var, Term], limit: Limit, values: dict[Var, Term]) -> tuple[Point, Path]:
    return point, Path(limit, values)
