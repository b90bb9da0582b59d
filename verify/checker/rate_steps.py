"""A step in the proof of a rate, which like the conclusion need hold only far enough out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.checker.examples import Flaw
from verify.checker.steps import StepCheck
from verify.language.claims import Citation, Limit, Problem
from verify.language.logic import has_rate
from verify.language.unfolding import longhand
from verify.prover.rates.lemmas import by_lemmas
from verify.search import BRIEF


@dataclass(kw_only=True)
class RateStepCheck(StepCheck):
    limit: Limit
    cited: Sequence[Citation]  # by the whole proof

    def problem(self) -> Problem:
        problem = self.obligation.problem(each for each in self.obligation.known if not has_rate(each.formula))
        variables = dict.fromkeys((*problem.variables, self.limit.var, *self.limit.uniform))
        return replace(problem, variables=tuple(variables), limit=self.limit)

    def glance(self, budget: Budget) -> None:
        self.seek(budget.at_most(0.25), BRIEF)

    def _attempt(self, budget: Budget) -> None:
        """This gives the step its verdict. The claim's is that of the theorem which joins the steps."""
        cited = [
            each for each in self.cited if each.place.line == self.obligation.line and not self.obligation.citation
        ]
        rates = [longhand(each.formula) for each in self.obligation.known if has_rate(each.formula)]
        self.attempt = by_lemmas(self.problem().in_longhand(), [*rates, *cited], budget, granted=True)

    def explain(self, budget: Budget) -> None:
        reason = self.obligation.refusal or "this step does not hold, however far out one goes"
        self.flaw = Flaw(self.obligation.line, reason, self.search.witness() if self.search else None)
