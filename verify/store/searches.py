"""The search for counterexamples, behind the store."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from verify import search as searching
from verify.budget import Budget
from verify.evaluate.judgements import judge
from verify.language.claims import Point, Problem
from verify.language.terms import TRUE, Term, Var
from verify.results import Coverage
from verify.search import Catch
from verify.store.annotations import checked_call
from verify.store.questions import Question
from verify.store.replay import Sources

NO_SOURCES = Sources(library=False)


def search(problem: Problem, budget: Budget, seed: int = 0, effort: float = 1.0) -> Catch:
    """As `verify.search.search`."""
    question = Refutable((problem, problem.definitions, seed), NO_SOURCES, problem)
    may_skip = budget.origin.skips == "searches"
    return question.answered(budget, lambda: searching.search(problem, budget, seed, effort), may_skip, repr(effort))


@dataclass
class Refutable(Question[Catch]):
    problem: Problem
    ships_failures = True

    def is_evidence(self, answer: Catch) -> bool:
        return answer.outcome == "fails"  # a point with no value also says that no counterexample was found

    def written(self, answer: Catch) -> object:
        return answer.point, answer.coverage, answer.satisfiable

    def read(self, value: Any, budget: Budget) -> Catch | None:
        found = checked_call(_catch, value)
        if not all(is_point(point or {}) for point in (found.point, found.satisfiable)):
            return None
        if found.point is not None:
            outcome = judge(self.problem, found.point).outcome
            if outcome == "fails":
                return replace(found, outcome="fails", satisfiable=found.point)
            if outcome != "undefined":
                return None
            found = replace(found, outcome="undefined")
        premises = replace(self.problem, conclusion=TRUE)
        return found if found.satisfiable is None or judge(premises, found.satisfiable).outcome == "holds" else None


class Unconfirmed(Question[Catch]):
    """A search among points that only a proof can judge, which found no failure. The caller must judge its point."""

    ships_failures = True

    def is_evidence(self, answer: Catch) -> bool:
        return False

    def written(self, answer: Catch) -> object:
        if answer.point is not None:
            raise TypeError("the proofs that confirm it are kept instead")
        return None, Coverage(), answer.satisfiable

    def read(self, value: Any, budget: Budget) -> Catch | None:
        found = checked_call(_catch, value)
        return Catch("none", satisfiable=found.satisfiable) if is_point(found.satisfiable or {}) else None


def _catch(point: dict[Var, Term] | None, coverage: Coverage, satisfiable: dict[Var, Term] | None) -> Catch:
    return Catch("none", point, coverage, satisfiable)


def is_point(point: Point) -> bool:
    """Only a random variable may be given in terms of others."""
    return all(var.sort.chance or not value.free for var, value in point.items())
