"""Following a written proof: sharing the time among its steps, and what their verdicts add up to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from math import inf

from verify.budget import Budget
from verify.checker.deciding import FULL
from verify.checker.evidence import AnyAttempt, certified
from verify.checker.examples import Flaw
from verify.checker.options import Options
from verify.checker.steps import StepCheck
from verify.derive import resolve
from verify.language.claims import Claim, Limit, Point
from verify.language.logic import conjuncts
from verify.language.terms import Term
from verify.language.walking import cited_claims
from verify.results import StepResult, Verdict
from verify.search import BRIEF
from verify.tactics import Attempt
from verify.tactics.written import Obligation, outline

_WORST_FIRST: tuple[Verdict, ...] = ("flawed", "refuted", "undefined", "unknown", "tested", "proved")
_EXPLAINING_SECONDS = 2.0
_COURTESY_SECONDS = 3.0  # for proving the other steps of a proof that has failed


class ProofCheck:
    def __init__(self, claim: Claim, options: Options, library: bool, budget: Budget) -> None:
        self._claim = claim
        resolved = {cited: resolve(cited, budget.share(0.3)) for cited in cited_claims(claim) if cited.derivations}
        for_closed_forms = (key for new in resolved.values() for key in new.cites)
        self.cites = (*(cited.key for cited in cited_claims(claim)), *for_closed_forms)
        stand_ins = {old: new.claim for old, new in resolved.items() if new.claim and new.certified}
        self._citable = [stand_ins.get(cited, cited) for cited in cited_claims(claim)]
        self._outline = outline(claim, stand_ins)
        self._steps = [_step(each, claim.limit, options, library) for each in self._outline.obligations]
        self.attempt: AnyAttempt = Attempt()

    def run(self, budget: Budget) -> None:
        """If the proof fails, this leaves some of the time for searching the conclusion."""
        self._glance(budget.share(0.4))
        # A proof needs every step, so each may take all the time. Once one has failed, the others share what is left.
        proving = budget.share(0.8)
        if not self._has_wrong_step() and all(_proved(step, proving) for step in self._steps):
            self.attempt = certified(self._joined(budget), self._claim.problem, self._citable)
            return
        _in_turn(self._open_steps(), budget.share(0.3), lambda step, time: step.seek(time, 5 * BRIEF))
        untried = [step for step in self._steps if step.is_open and step.attempt.remaining is None]
        _in_turn(untried, proving.share(0.5).at_most(_COURTESY_SECONDS), lambda step, time: step.prove(time))
        if not self._has_wrong_step():
            _in_turn(self._open_steps(), budget.share(0.5), lambda step, time: step.seek(time, FULL))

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
                step.glance(budget.share(0.25))
            if step.is_wrong and step.obligation.goal in links:
                withdrawn |= {step.obligation.goal}

    def _joined(self, budget: Budget) -> AnyAttempt:
        if not self._claim.limit:
            return self._outline.attempt()
        from verify.tactics.written.eventually import by_lemmas

        stated = [step.obligation.goal for step in self._lines() if step.obligation.depth == 0]
        return by_lemmas(self._claim.problem, stated, budget)

    def explain(self, budget: Budget) -> None:
        time = budget.at_most(_EXPLAINING_SECONDS)
        for step in self._lines():
            if step.is_wrong and (time.left or not self.flaw):
                step.explain(time)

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
        """One for each line, with the worst verdict of what that line must show."""
        lines: dict[int, list[StepResult]] = {}
        for step in self._lines():
            lines.setdefault(step.obligation.line, []).append(step.result())
        return tuple(_merged(lines[line]) for line in sorted(lines))


def _step(obligation: Obligation, limit: Limit | None, options: Options, library: bool) -> StepCheck:
    if limit is None:
        return StepCheck(obligation, options, library)
    from verify.checker.rate_steps import RateStepCheck

    return RateStepCheck(obligation, options, library, limit=limit)


def _proved(step: StepCheck, budget: Budget) -> bool:
    step.prove(budget)
    return step.verdict == "proved"


def _in_turn(steps: list[StepCheck], budget: Budget, work: Callable[[StepCheck, Budget], None]) -> None:
    for done, step in enumerate(steps):
        if budget.left:
            work(step, budget.share(2 / (len(steps) - done + 1)))


def _merged(results: list[StepResult]) -> StepResult:
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.verdict))
    return replace(worst, uses=tuple(dict.fromkeys(label for result in results for label in result.uses)))
