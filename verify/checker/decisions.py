"""The prover and the search, taking turns on one problem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from verify.budget import Budget, OutOfTime, shortfalls
from verify.checker.evidence import certified, rate_witness, refutes
from verify.checker.options import GROWTH, Options
from verify.evaluate.judgements import Judgement, judge
from verify.evaluate.witnesses import witness
from verify.language.analysis import has_open_quantifier, needs_analysis
from verify.language.claims import Point, Problem
from verify.language.terms import FALSE, TRUE, Unsupported, is_binder, subterms
from verify.prover import Attempt, prove
from verify.results import Coverage, Verdict, Witness
from verify.search import BRIEF, Catch
from verify.store.proofs import proof_of
from verify.store.replay import Sources
from verify.store.searches import NO_SOURCES, Unconfirmed, search

FULL = 1.0
MODERATE = 0.15  # an effort of search, for where little is at stake
_RATE_WORK = 0.25, 3.0  # units for refuting a rate: at least, and at full effort
_ANALYSIS_WORK = 1.5, 4.0  # the same for points that only a proof can confirm
_PROVER_SHARE = 0.65  # of the seconds that a timeout leaves; the rest is kept for the search


@dataclass
class Decision:
    """The evidence on a problem so far. Each method adds some, unless `options.only` rules it out."""

    problem: Problem
    options: Options
    library: bool = True  # whether the prover may cite the shipped library unasked
    failure: Literal["refuted", "undefined"] | None = None
    point: Point | None = None  # where it fails
    explanation: Witness | None = None  # of the failure of a rate, which takes more than a point
    satisfiable: Point | None = None  # meets the hypotheses
    coverage: Coverage = field(default_factory=Coverage)
    doubt: str = ""  # why a problem with no variables cannot be evaluated
    attempt: Attempt = field(default_factory=Attempt)
    clash: Attempt = field(default_factory=Attempt)  # at proving that the hypotheses contradict each other
    is_starved: bool = False  # whether more work might have let the last attempt succeed

    def __post_init__(self) -> None:
        if self.problem.limit:  # the rules for rates know sums, and no vectors
            self.problem = self.problem.in_longhand()

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return self.failure
        if self.clash.theorem:
            return "vacuous"
        return "proved" if self.attempt.theorem else self.coverage.verdict

    @property
    def is_open(self) -> bool:
        return self.verdict in ("tested", "unknown")

    @property
    def is_inconsistent(self) -> bool:
        """Whether the kernel and the evaluator disagree, which only a bug can bring about.

        A proof that takes other claims on trust may well be of something false, if one of them is.
        """
        is_proved = self.attempt.theorem and not self.attempt.cites
        return bool((self.failure and is_proved) or (self.clash.theorem and self.satisfiable is not None))

    def record(self, outcome: str, point: Point | None) -> None:
        """Takes in a confirmed point. A counterexample outranks a point where the conclusion has no value."""
        if outcome == "fails" or (outcome == "undefined" and not self.failure):
            self.failure, self.point = "refuted" if outcome == "fails" else "undefined", point
        if outcome in ("fails", "undefined", "holds") and self.satisfiable is None:
            self.satisfiable = point

    def witness(self) -> Witness | None:
        return None if self.point is None else self.explanation or witness(self.problem, self.point)

    def search(self, budget: Budget, effort: float) -> None:
        if self.options.only == "prove" or self.failure == "refuted":
            return
        if self.problem.limit:
            self.refute_rate(budget.at_most(max(_RATE_WORK[0], _RATE_WORK[1] * effort)))
            return
        self._take(search(self.problem, budget, self.options.seed, effort))
        if needs_analysis(self.problem) and not self.failure:
            self._search_by_proof(budget.at_most(max(_ANALYSIS_WORK[0], _ANALYSIS_WORK[1] * effort)), effort > BRIEF)
        elif effort > BRIEF and not self.failure and has_open_quantifier(self.problem) and not _sums(self.problem):
            self._deny_at_simple_points(budget.at_most(_ANALYSIS_WORK[0] * max(effort, 1)))

    def _deny_at_simple_points(self, budget: Budget) -> None:
        """For a conclusion such as "some constant serves for all x", which has a value at no point."""
        from verify.search.draws import simple_points

        with suppress(OutOfTime, Unsupported):
            for point in simple_points(self.problem, self.options.seed):
                if self.judge_by_proof(point, budget.share(0.7)).outcome == "fails":
                    return

    def _search_by_proof(self, budget: Budget, is_thorough: bool) -> None:
        """If an earlier one found no failure, only its values that meet the hypotheses are confirmed again."""
        from verify.checker.confirming import judge_by_proof

        def afresh() -> Catch:
            self._try_candidates(budget, is_thorough)
            return Catch("none", self.point, satisfiable=self.satisfiable)

        allowance, means = budget.left, (is_thorough, bool(self.attempt.theorem), self.may_be_vacuous)
        question = Unconfirmed((self.problem,), NO_SOURCES)
        point = question.answered(budget, afresh, budget.origin.skips == "searches", means).satisfiable
        if point is not None and self.satisfiable is None:
            with suppress(OutOfTime, Unsupported):
                found = judge_by_proof(replace(self.problem, conclusion=TRUE), point, budget.renewed(allowance))
                self.satisfiable = point if found.outcome == "holds" else None

    def _try_candidates(self, budget: Budget, is_thorough: bool) -> None:
        from verify.search.analysis import candidates

        with suppress(OutOfTime, Unsupported):
            if self.attempt.theorem and self.may_be_vacuous:
                self._meet_hypotheses(budget.share(0.5))
            for point in candidates(self.problem, budget):
                if self.judge_by_proof(dict(point), budget.share(0.7)).outcome == "fails":
                    return
            if is_thorough and not self.failure:
                for point in candidates(self.problem, budget, divergent=True):
                    if self.judge_by_proof(dict(point), budget.share(0.5)).outcome in ("fails", "undefined"):
                        return

    def _meet_hypotheses(self, budget: Budget) -> None:
        from verify.checker.confirming import judge_by_proof
        from verify.search.analysis import candidates

        for point in map(dict, candidates(replace(self.problem, conclusion=FALSE), budget)):
            if judge_by_proof(replace(self.problem, conclusion=TRUE), point, budget.share(0.5)).outcome == "holds":
                self.satisfiable = point
                return

    def judge_by_proof(self, point: Point, budget: Budget) -> Judgement:
        from verify.checker.confirming import judge_by_proof, proved_witness

        found = judge_by_proof(self.problem, point, budget)
        self.record(found.outcome, point)
        if self.point is point:
            self.explanation = proved_witness(self.problem, point, found, budget.renewed(_ANALYSIS_WORK[0]))
        return found

    def _take(self, finding: Catch) -> None:
        """The search is not trusted, so each of its points is judged here, whatever it is said to show."""
        if finding.point is not None:
            point = dict(finding.point)
            self.record(judge(self.problem, point).outcome, point)
        if finding.satisfiable is not None and self.satisfiable is None:
            point = dict(finding.satisfiable)
            self.record(judge(replace(self.problem, conclusion=TRUE), point).outcome, point)
        coverage = replace(finding.coverage, exhaustive=False)
        if self.satisfiable is None:
            coverage = replace(coverage, cases=0)
        if coverage.cases >= self.coverage.cases:
            self.coverage = coverage
        if not self.problem.variables and not self.failure:
            found = judge(self.problem, {})
            self.coverage, self.doubt = replace(self.coverage, exhaustive=found.outcome == "holds"), found.reason

    def refute_rate(self, budget: Budget, at: Point | None = None) -> Literal["fails", "undefined", "none"]:
        """What is found at the fixed values `at`, or else at any."""
        from verify.store.rates import rate_failure

        found = rate_failure(self.problem, budget, self.options.seed, None if at is None else dict(at))
        if found is None or not refutes(refutation := found.refutation, self.problem, at):
            return "none"
        outcome: Literal["fails", "undefined"] = "undefined" if refutation.undefined else "fails"
        if self.failure != "refuted":
            self.record(outcome, point := dict(refutation.point))
            if self.point is point:
                self.explanation = rate_witness(refutation, found.remarks)
        return outcome

    def prove(self, budget: Budget) -> None:
        if self.options.only != "search" and self.is_open:
            before = shortfalls()
            self.attempt = self._attempt(self.problem, budget, may_skip=budget.origin.skips != "nothing")
            self.is_starved = shortfalls() > before

    def _attempt(self, problem: Problem, budget: Budget, may_skip: bool) -> Attempt:
        question = proof_of(problem, Sources(library=self.library or bool(problem.limit)))
        return certified(question.answered(budget, lambda: self._afresh(problem, budget), may_skip), problem)

    def _afresh(self, problem: Problem, budget: Budget) -> Attempt:
        if not problem.limit:
            return prove(problem, budget, self.library)
        from verify.prover.rates.lemmas import by_lemmas, instances

        return by_lemmas(problem, instances(problem), budget)

    @property
    def may_be_vacuous(self) -> bool:
        return bool(self.problem.hypotheses) and self.satisfiable is None and not self.clash.theorem

    def seek_clash(self, budget: Budget) -> None:
        """No earlier failure stands for this attempt, or a forged one would let a vacuous claim pass."""
        if self.options.only != "search" and self.may_be_vacuous:
            self.clash = self._attempt(replace(self.problem, conclusion=FALSE), budget, may_skip=False)

    def glance(self, budget: Budget) -> None:
        """The brief search. It comes before any proof, so that every proved claim has had one."""
        self.search(budget, BRIEF)

    def turns(self, budget: Budget, proving: Sequence[float], effort: float = FULL) -> Iterator[None]:
        """What follows a `glance`: the prover, with each allowance, and between them the search. Yields before each."""
        for turn in range(self.options.effort + 1):
            is_last = turn == self.options.effort
            if turn < len(proving) and self.is_open and (not turn or self.is_starved):
                yield
                mine = budget if is_last or self.options.only else budget.sooner(_PROVER_SHARE)
                self.prove(mine.at_most(proving[turn]))
            if not is_last and self.verdict not in ("proved", "vacuous", "refuted"):
                yield
                self.search(budget.sooner(0.8) if self.may_be_vacuous else budget, effort * GROWTH**turn)


def _sums(problem: Problem) -> bool:
    """Under a quantifier over all integers, exact sums grow ever longer, and no budget counts that work."""
    return any(is_binder(part, "sum", "prod") for part in subterms(*problem.hypotheses, problem.conclusion))
