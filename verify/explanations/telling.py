"""From a proved claim to its explanation, and checking the block that comes of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from itertools import starmap
from typing import Any

from sympy.polys.polyerrors import BasePolynomialError

from verify.budget import Budget, OutOfTime
from verify.checker import check
from verify.checker.decisions import Decision
from verify.checker.options import Options
from verify.checker.verdicts import may_use_library
from verify.checker.written_proofs import resolved_in_turns
from verify.explanations.arguments import argued
from verify.explanations.landmarks import Trail
from verify.explanations.notation import Notation
from verify.explanations.rates import of_rate
from verify.explanations.setting import Backdrop
from verify.explanations.steps import LEAP, Chained, Chosen, Curve, ForEach, Move, Stated, gaps
from verify.explanations.wording import Writer
from verify.explanations.written import as_written, has_own_proof
from verify.kernel.theorems import Theorem
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.reading import with_proof
from verify.language.terms import Unsupported
from verify.results import DisplayRow, Explanation, ProofPassage, Result
from verify.store.annotations import checked_call
from verify.store.questions import Question
from verify.store.searches import NO_SOURCES
from verify.symbolic import Untranslatable

_TELLING_WORK = 12.0  # units, at the default effort
_MOST_CHECKS = 3  # of a block, each without the steps that the last could not prove


def explanation(claim: Claim, options: Options) -> Explanation:
    """For a claim that is proved."""
    if has_own_proof(claim):
        writer = Writer(Notation(claim), as_written(claim.proof))
        return Explanation(passages=tuple(writer.passages()), remark="the claim has a written proof, which checks")
    budget = Budget.of(sum(options.turns), options.seconds)
    question = _Told((claim.source, claim.problem, options.effort), NO_SOURCES, claim, options)
    return question.answered(budget, lambda: _afresh(claim, options, budget), may_skip=True)


@dataclass
class _Told(Question[Explanation]):
    """Its words cannot be checked, so it is kept as a failure is. Its block is checked again."""

    claim: Claim
    options: Options

    def is_evidence(self, answer: Explanation) -> bool:
        return False

    def written(self, answer: Explanation) -> object:
        return astuple(answer)

    def read(self, value: Any, budget: Budget) -> Explanation | None:
        found = checked_call(_explanation, value)
        return found if not found.block or _verdict(self.claim, found.block, self.options).verdict == "proved" else None


def _explanation(
    block: str, passages: Sequence[tuple[str, Sequence[tuple[str, str, str]], bool]], leaps: int, remark: str
) -> Explanation:
    told = (ProofPassage(text, tuple(starmap(DisplayRow, rows)), opens) for text, rows, opens in passages)
    return Explanation(block, tuple(told), leaps, remark)


def _verdict(claim: Claim, block: str, options: Options) -> Result:
    return check(with_proof(claim, block), replace(options, only="prove"))


def _afresh(claim: Claim, options: Options, budget: Budget) -> Explanation:
    resolution = resolved_in_turns(claim, options, budget)
    resolved = resolution.claim
    if not resolved or not (theorem := _proof(resolved, options, budget)):
        return Explanation(remark="the prover did not find the proof again; a higher `--effort` may help")
    derived = ((each.name, each.term) for each in resolution.derived if each.term)
    notation = Notation(replace(resolved, definitions=(*resolved.definitions, *derived)))
    steps = told(notation, theorem, budget.renewed(_TELLING_WORK * options.effort))
    return checked(claim, notation, steps, options)


def _proof(claim: Claim, options: Options, budget: Budget) -> Theorem | None:
    """As the check found it, so from the store if there is one."""
    decision = Decision(claim.problem, replace(options, only="prove"), may_use_library(claim))
    for work in options.turns:
        decision.prove(budget.renewed(work))
    return decision.attempt.theorem


def told(notation: Notation, theorem: Theorem, budget: Budget) -> tuple[Move, ...]:
    goal = notation.claim.conclusion.formula
    with suppress(OutOfTime, Unsupported, Untranslatable, BasePolynomialError, RecursionError):
        setting = Backdrop.of(notation, budget)
        return (of_rate(setting, theorem) if notation.claim.limit else argued(setting, goal, Trail(theorem))).stating(
            goal
        )
    return (Stated(goal, LEAP),)


def checked(claim: Claim, notation: Notation, steps: Sequence[Move], options: Options) -> Explanation:
    """Steps that the checker does not prove are left out, and the explanation then says that it has a gap."""
    for _ in range(_MOST_CHECKS):
        writer = Writer(notation, steps)
        lines = writer.block()
        block = "\n".join(["proof", *(f"  {text}" for text, _ in lines)])
        try:
            result = _verdict(claim, block, options)
            if result.verdict == "proved":
                return Explanation(block, tuple(writer.passages()), gaps(steps))
            failed = [step.line for step in result.steps if step.verdict != "proved"][:1]
        except InputError as error:
            failed = [error.place.line]
        wrong = [move for line, (_, move) in enumerate(lines, 3) if line in failed]
        if not any(wrong):
            break
        last = Stated(notation.claim.conclusion.formula, LEAP)
        steps = _without(steps, wrong)
        if steps and isinstance(final := steps[-1], Stated) and final.formula is last.formula:
            steps, last = steps[:-1], replace(final, reason=LEAP)
        steps = [*steps, last]
    return Explanation(remark="the steps that were written for it do not check again")


def _without(steps: Sequence[Move], wrong: Collection[Move | None]) -> list[Move]:
    kept: list[Move] = []
    for step in steps:
        if step not in wrong:
            inner = tuple(_without(getattr(step, "steps", ()), wrong))
            if not isinstance(step, ForEach) or inner:
                kept.append(step if isinstance(step, Chained | Chosen | Curve) else replace(step, steps=inner))
    return kept
