"""The verdict on one obligation of a written proof."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from verify.budget import Budget, shortfalls
from verify.checker.decisions import Decision
from verify.checker.examples import Flaw
from verify.checker.mistakes import name_mistake
from verify.checker.options import Options
from verify.checker.wording import as_stated
from verify.evaluate.judgements import judge
from verify.evaluate.witnesses import witness
from verify.kernel.theorems import Theorem
from verify.language.claims import Problem
from verify.language.definedness import holds
from verify.language.logic import conjuncts
from verify.language.printing import show
from verify.language.terms import Term
from verify.prover import Attempt
from verify.prover.written import Known, Obligation
from verify.results import StepResult, Verdict
from verify.search import BRIEF, probe
from verify.store.proofs import Provable
from verify.store.replay import Sources


@dataclass
class StepCheck:
    obligation: Obligation
    options: Options
    library: bool
    withdrawn: frozenset[Term] = frozenset()  # earlier steps that it may not assume
    search: Decision | None = None  # against all that the step sees
    attempt: Attempt = field(default_factory=Attempt)
    needs_more: bool = False  # it does not follow from what is near it
    is_starved: bool = True  # whether more work might prove it
    uses: tuple[str, ...] = ()
    flaw: Flaw | None = None
    has_stored_debts: bool = False  # its proof is from the store, and owes something
    may_recall: bool = True

    @property
    def verdict(self) -> Verdict:
        if self.obligation.refusal:
            return "flawed"
        return "proved" if self.attempt.theorem else self.search.verdict if self.search else "unknown"

    @property
    def is_open(self) -> bool:
        return self.verdict in ("tested", "unknown")

    @property
    def is_wrong(self) -> bool:
        return not self.is_open and self.verdict != "proved"

    @property
    def debts(self) -> list[Term]:
        return sorted(self.attempt.theorem.debts, key=lambda debt: debt.order) if self.attempt.theorem else []

    def begin(self, budget: Budget) -> None:
        """The `glance`, unless the store has a proof of the step that leaves nothing owing."""
        attempt = self._question().recalled(budget) if self.is_open and self.options.only != "search" else None
        if not (attempt and attempt.theorem) or attempt.theorem.debts:
            self.glance(budget)
        if attempt and self.is_open:
            self._take(attempt)
            self.has_stored_debts = bool(self.debts)

    def reopen(self) -> None:
        """Sets the stored proof aside."""
        self.attempt, self.uses, self.is_starved = Attempt(), (), True
        self.has_stored_debts = self.may_recall = False

    def glance(self, budget: Budget) -> None:
        """A few cases, and a brief search if one of them casts doubt on the step."""
        if self.is_open and self.options.only != "prove":
            near = self.obligation.problem(self._standing(self.obligation.near), holds(self.obligation.goal))
            self.needs_more = probe(near) is not None
            if self.needs_more:
                self.seek(budget, BRIEF)

    def prove(self, budget: Budget) -> None:
        if self.is_open and self.is_starved and self.options.only != "search":
            before = shortfalls()
            means = self.needs_more, [each.given for each in self._standing(self.obligation.known)]
            self._take(self._question().attempt(budget, lambda: self._attempt(budget), means))
            self.is_starved = shortfalls() > before

    def _question(self) -> Provable:
        asked = self.obligation.wanted, [each.given for each in self.obligation.near], self.library
        return Provable(asked, Sources(library=self.library), self._accepts, may_recall=self.may_recall)

    def _accepts(self, theorem: Theorem) -> bool:
        return self.obligation.is_shown_by(theorem, self._standing(self.obligation.known))

    def _attempt(self, budget: Budget) -> Attempt:
        obligation = self.obligation
        if not obligation.is_short and not self.needs_more:
            attempt = obligation.prove(self._standing(obligation.near), budget.share(0.5), self.library)
            if attempt.theorem:
                return attempt
        return obligation.prove(self._standing(obligation.known), budget, self.library)

    def _take(self, attempt: Attempt) -> None:
        known = self._standing(self.obligation.known)
        self.attempt = self.obligation.settle(attempt.theorem, known) if attempt.theorem else attempt
        self.uses = tuple(dict.fromkeys(label for place in self.attempt.uses if (label := known[place].label)))

    def seek(self, budget: Budget, effort: float) -> None:
        if self.is_open:
            self.search = self.search or Decision(self.problem(), self.options)
            self.search.search(budget, effort)

    def problem(self) -> Problem:
        return self.obligation.problem(self._standing(self.obligation.known))

    def _standing(self, known: list[Known]) -> list[Known]:
        return [each for each in known if each.formula not in self.withdrawn] if self.withdrawn else known

    def explain(self, budget: Budget) -> None:
        """For a step that is wrong."""
        obligation, search = self.obligation, self.search
        if search is None or search.point is None:
            self.flaw = Flaw(obligation.line, obligation.refusal)
            return
        reason, problem, point = name_mistake(obligation, search.problem, search.point, budget)
        plainly = replace(problem, conclusion=obligation.spelt(obligation.plainly))
        shown = plainly if judge(plainly, point).outcome == "fails" else problem
        self.flaw = Flaw(obligation.line, reason, witness(shown, point))

    @property
    def remaining(self) -> str:
        obligation, goal = self.obligation, self.attempt.remaining
        if goal is None or conjuncts(goal)[-1:] == conjuncts(obligation.wanted)[-1:]:
            return obligation.said or show(obligation.spelt(obligation.plainly))
        return as_stated(obligation.spelt(goal), [obligation.spelt(obligation.goal)], obligation.definitions)

    def result(self) -> StepResult:
        obligation = self.obligation
        result = StepResult(obligation.line, obligation.text, self.verdict, self.uses, obligation.depth)
        if self.flaw:
            return replace(result, message=self.flaw.reason, witness=self.flaw.witness)
        is_news = self.is_open and self.remaining != obligation.text
        return replace(result, message=f"not proved: {self.remaining}") if is_news else result
