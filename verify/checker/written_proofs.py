"""Following a written proof: the turns that its steps get, and what their verdicts add up to."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from math import inf

from verify.budget import Budget, shortfalls
from verify.checker.decisions import FULL
from verify.checker.evidence import certified
from verify.checker.examples import Flaw
from verify.checker.options import GROWTH, Options
from verify.checker.steps import StepCheck
from verify.derive import Resolved, resolve
from verify.language.claims import Citation, Claim, Limit, Point
from verify.language.logic import conjuncts
from verify.language.steps import cited_claims
from verify.language.terms import Term
from verify.prover import Attempt
from verify.prover.written import Obligation, outline
from verify.results import StepResult, Verdict
from verify.search import BRIEF
from verify.store.proofs import Provable, proof_of
from verify.store.replay import Sources

_WORST_FIRST: tuple[Verdict, ...] = ("flawed", "refuted", "undefined", "unknown", "tested", "proved")
_EXPLAINING_WORK = 2.0  # units
_FIRST_WORK = 1.0  # that every step gets, before any gets more


def resolved_in_turns(claim: Claim, options: Options, budget: Budget) -> Resolved:
    for work in options.turns:
        before, resolved = shortfalls(), resolve(claim, budget.at_most(work))
        if (resolved.claim and resolved.certified) or shortfalls() == before or not budget.left:
            break
    return resolved


class ProofCheck:
    def __init__(self, claim: Claim, options: Options, library: bool, budget: Budget) -> None:
        self._claim, self._options, self._library = claim, options, library
        derived = (cited for cited in cited_claims(claim) if cited.derivations)
        resolved = {cited: resolved_in_turns(cited, options, budget.sooner(0.3)) for cited in derived}
        for_closed_forms = (key for new in resolved.values() for key in new.cites)
        self.cites = (*(cited.key for cited in cited_claims(claim)), *for_closed_forms)
        stand_ins = {old: new.claim for old, new in resolved.items() if new.claim and new.certified}
        self._citable = [stand_ins.get(cited, cited) for cited in cited_claims(claim)]
        self._outline = outline(claim, stand_ins)
        citations = [each.citation for each in self._outline.obligations if each.citation and not each.refusal]
        self._steps = [_step(each, claim.limit, citations, options, library) for each in self._outline.obligations]
        self.attempt: Attempt = Attempt()

    def run(self, budget: Budget, briefly: bool = False) -> None:
        """Each step has its own allowance. Under a timeout, some time is kept for searching the conclusion."""
        self._glance(budget.sooner(0.4))
        self._prove(budget.sooner(0.85), briefly)
        # Only the whole proof shows whether a step's debts can be paid, so a stored step may be of no use in this one.
        if not self.attempt.theorem and self._has_every_step():
            owing = [step for step in self._steps if step.has_stored_debts]
            for step in owing:
                step.reopen()
            if owing:
                self._prove(budget.sooner(0.85), briefly)

    def _prove(self, budget: Budget, briefly: bool) -> None:
        for step in self._steps:
            step.prove(budget.at_most(_FIRST_WORK))
        for step in self._open_steps():
            step.seek(budget, 5 * BRIEF)
        for turn, work in enumerate(self._options.turns):
            if briefly or self._has_wrong_step() or not self.first_open:
                break
            # A proof needs every step, so a turn ends at the first that stays open.
            for step in self._steps:
                step.prove(budget.sooner(0.8).at_most(work))
                if step.is_open:
                    break
            if turn < self._options.effort:
                for step in self._open_steps():
                    step.seek(budget, FULL * GROWTH**turn)
        if self._has_every_step():
            joining = budget.at_most(self._options.turns[1] * (len(self._steps) if self._claim.limit else 1))
            stated = [(step.obligation.goal, step.debts) for step in self._steps]
            joined = self._question().attempt(joining, lambda: self._joined(joining), stated)
            self.attempt = certified(joined, self._claim.problem, self._citable)

    @property
    def is_starved(self) -> bool:
        return bool(self.first_open and self.first_open.is_starved and self._options.only != "search")

    def _has_every_step(self) -> bool:
        return all(step.verdict == "proved" for step in self._steps)

    def _has_wrong_step(self) -> bool:
        return any(step.is_wrong for step in self._steps)

    def _open_steps(self) -> list[StepCheck]:
        """Those before the first with values that break it. What follows cannot change the verdict or its line."""
        refused = min((step.obligation.line for step in self._steps if step.obligation.refusal), default=inf)
        before = takewhile(lambda step: step.verdict not in ("refuted", "undefined"), self._lines())
        return [step for step in before if step.is_open and step.obligation.line <= refused]

    def _glance(self, budget: Budget) -> None:
        """A false link of a chain in the conclusion is not assumed, so that each later link gets its own verdict."""
        links, withdrawn = set(conjuncts(self._claim.conclusion.formula)), frozenset[Term]()
        for step in self._steps:
            step.withdrawn = withdrawn
            if budget.left:
                step.begin(budget)
            if step.is_wrong and step.obligation.goal in links:
                withdrawn |= {step.obligation.goal}

    def _question(self) -> Provable:
        """The whole is recorded as it is made from the steps' theorems. That of a rate is made without them."""
        steps = [] if self._claim.limit else [step.attempt.theorem for step in self._steps if step.attempt.theorem]
        return proof_of(self._claim.problem, Sources(self._citable, self._library or bool(self._claim.limit), steps))

    def _joined(self, budget: Budget) -> Attempt:
        if not self._claim.limit:
            return self._outline.attempt(budget)
        from verify.prover.rates.lemmas import by_lemmas

        stated = [step.obligation for step in self._lines() if step.obligation.depth == 0]
        return by_lemmas(self._claim.problem, [each.citation or each.goal for each in stated], budget)

    def explain(self, budget: Budget) -> None:
        work = budget.at_most(_EXPLAINING_WORK)
        for step in self._lines():
            if step.is_wrong and (work.left or not self.flaw):
                step.explain(work)

    def _lines(self) -> list[StepCheck]:
        """If the conclusion does not follow at the end it is false, and that is no fault of a line of the proof."""
        return [step for step in self._steps if step.obligation.role != "conclusion"]

    @property
    def flaw(self) -> Flaw | None:
        """The first. A refused citation has no values of its own, so it borrows any that break its step."""
        flaws = [step.flaw for step in self._steps if step.flaw]
        witnesses = (flaw.witness for flaw in flaws if flaw.line == flaws[0].line and flaw.witness)
        return replace(flaws[0], witness=next(witnesses, None)) if flaws else None

    @property
    def first_open(self) -> StepCheck | None:
        return next((step for step in self._steps if step.is_open), None)

    def breaking_points(self) -> list[Point]:
        """Values at which a step fails. They may well break the claim too."""
        return [step.search.point for step in self._steps if step.search and step.search.point is not None]

    def results(self) -> tuple[StepResult, ...]:
        """One for each step, with the worst verdict of what it must show. A line of LaTeX may hold several."""
        steps: dict[tuple[int, str], list[StepResult]] = {}
        for step in sorted(self._lines(), key=lambda step: step.obligation.line):
            steps.setdefault((step.obligation.line, step.obligation.text), []).append(step.result())
        return tuple(map(_merged, steps.values()))


def _step(
    obligation: Obligation, limit: Limit | None, cited: list[Citation], options: Options, library: bool
) -> StepCheck:
    if limit is None:
        return StepCheck(obligation, options, library)
    from verify.checker.rate_steps import RateStepCheck

    return RateStepCheck(obligation, options, library, limit=limit, cited=cited)


def _merged(results: list[StepResult]) -> StepResult:
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.verdict))
    return replace(worst, uses=tuple(dict.fromkeys(label for result in results for label in result.uses)))
