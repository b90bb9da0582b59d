"""A step in the proof of a rate, which like the conclusion need hold only far enough out."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.checker.deciding import Decision
from verify.checker.examples import Flaw
from verify.checker.steps import StepCheck
from verify.language.claims import Limit, Problem
from verify.language.logic import has_rate
from verify.search import BRIEF


@dataclass(kw_only=True)
class RateStepCheck(StepCheck):
    limit: Limit

    def problem(self) -> Problem:
        problem = self.obligation.problem(each for each in self.obligation.known if not has_rate(each.formula))
        variables = dict.fromkeys((*problem.variables, self.limit.var, *self.limit.uniform))
        return replace(problem, variables=tuple(variables), limit=self.limit)

    def glance(self, budget: Budget) -> None:
        self.seek(budget.at_most(0.25), BRIEF)

    def _attempt(self, budget: Budget) -> None:
        decision = Decision(self.problem(), self.options)
        decision.prove(budget)
        self.attempt = decision.attempt

    def explain(self, budget: Budget) -> None:
        reason = self.obligation.refusal or "this step does not hold, however far out one goes"
        self.flaw = Flaw(self.obligation.line, reason, self.search.witness() if self.search else None)
