"""The prover, behind the store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from verify.budget import Budget
from verify.kernel.theorems import Theorem
from verify.language.claims import Problem
from verify.language.sorts import is_formula
from verify.language.terms import Term
from verify.prover import Attempt
from verify.store.questions import Question
from verify.store.replay import Sources, is_proof


@dataclass
class Provable(Question[Attempt]):
    """An attempt that is read has no `uses`: the caller reads those off its theorem."""

    accepts: Callable[[Theorem], bool]

    def is_evidence(self, answer: Attempt) -> bool:
        return answer.theorem is not None

    def written(self, answer: Attempt) -> object:
        if answer.theorem is None:
            return (answer.remaining,)
        if not self.accepts(answer.theorem):
            raise TypeError("it would not be accepted when it is read")
        return (answer.theorem,)

    def read(self, value: Any, budget: Budget) -> Attempt | None:
        match value:
            case [None]:
                return Attempt()
            case [Term() as remaining] if is_formula(remaining):
                return Attempt(remaining=remaining)
            case [Theorem() as theorem] if self.accepts(theorem):
                return Attempt(theorem)
        return None

    def attempt(self, budget: Budget, find: Callable[[], Attempt], means: object = ()) -> Attempt:
        return self.answered(budget, find, budget.origin.skips != "nothing", means)


def proof_of(problem: Problem, sources: Sources) -> Provable:
    cited = dict.fromkeys((claim.name, claim.problem) for claim in sources.claims)  # a worker has one for each citation
    asked = problem, sources.library, list(cited), len(sources.given)
    return Provable(asked, sources, partial(is_proof, problem=problem, sources=sources))
