"""A step in the proof of a rate, which like the conclusion need hold only far enough out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.checker.examples import Flaw
from verify.checker.mistakes import not_uniform
from verify.checker.steps import StepCheck
from verify.kernel.statements import goal_of, premises, presumptions
from verify.kernel.theorems import Theorem
from verify.language.claims import Citation, Limit, Problem
from verify.language.logic import has_rate
from verify.language.terms import Term
from verify.language.unfolding import longhand
from verify.prover import Attempt
from verify.prover.rates.lemmas import by_lemmas
from verify.search import BRIEF
from verify.store.proofs import Provable
from verify.store.replay import Sources, serves_all_laws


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

    def _rates(self) -> list[Term]:
        return [longhand(each.formula) for each in self.obligation.known if has_rate(each.formula)]

    def _citations(self) -> list[Citation]:
        own = (each for each in self.cited if each.place.line == self.obligation.line)
        return [] if self.obligation.citation else list(own)

    def _question(self) -> Provable:
        problem = self.problem().in_longhand()
        cited = [(each.claim.problem, each.values) for each in self._citations() if each.claim]
        sources = Sources([each.claim for each in self._citations() if each.claim])
        return Provable((problem, self._rates(), cited), sources, self._accepts)

    def _accepts(self, theorem: Theorem) -> bool:
        problem = self.problem().in_longhand()
        granted = [goal_of(replace(problem, conclusion=rate)) for rate in self._rates()]
        allowed = {*premises(problem), *presumptions(problem), *granted}
        is_of_it = theorem.conclusion is goal_of(problem) and theorem.hypotheses <= allowed
        return is_of_it and not theorem.debts and serves_all_laws(theorem, problem)

    def _attempt(self, budget: Budget) -> Attempt:
        """This gives the step its verdict. The claim's is that of the theorem which joins the steps."""
        return by_lemmas(self.problem().in_longhand(), [*self._rates(), *self._citations()], budget, granted=True)

    def _take(self, attempt: Attempt) -> None:
        self.attempt = attempt

    def explain(self, budget: Budget) -> None:
        reason = self.obligation.refusal or (self.limit.uniform and not_uniform(self.problem(), budget))
        reason = reason or "this step does not hold, however far out one goes"
        self.flaw = Flaw(self.obligation.line, reason, self.search.witness() if self.search else None)
