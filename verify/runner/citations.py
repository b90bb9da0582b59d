"""What a verdict is worth, given the verdicts of what it cites."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from verify.language.claims import Claim, Have, Induct, Take
from verify.language.steps import each_step
from verify.results import HypothesisResult, Result, StepResult


def settle(claim: Claim, result: Result, cited: Mapping[Claim, Result | None]) -> Result:
    """`cited` holds the settled result of each claim that `result` cites, and None where that goes in a circle."""
    facts = [name for other in cited.values() if other for name in _facts(other)]
    result = replace(result, relies_on=tuple(dict.fromkeys([*result.relies_on, *facts])))
    doubts = [(lemma, other) for lemma, other in cited.items() if not _stands(other)]
    if not doubts:
        return result
    if result.audit:
        result = replace(
            result,
            audit=replace(result.audit, hypotheses=_reopened(result.audit.hypotheses), not_together=(), steps=()),
        )
    doubts.sort(key=lambda doubt: not _is_false(doubt[1]))
    for lemma, other in doubts:
        lines = _lines_citing(claim, lemma)
        steps = (_doubted(step, lemma, other) if step.line in lines else step for step in result.steps)
        result = replace(result, steps=tuple(steps))
    lemma, other = doubts[0]
    lines = _lines_citing(claim, lemma)
    reason = f"{f'line {lines[0]}' if lines else 'it'} {_resting(lemma, other)}"
    if result.verdict in ("proved", "tested", "unknown") and other and _is_false(other):
        return replace(result, verdict="flawed", message=reason, witness=other.witness, method=(), uses=())
    if result.verdict == "proved":
        return replace(result, verdict=result.coverage.verdict, message=reason)
    if result.verdict == "vacuous" or (_is_false(result) and result.derived):
        # A counterexample stands by itself, unless it is about a derived value that the doubtful claim certified.
        return replace(result, verdict="unknown", message=reason, witness=None, point=None, repairs=())
    return replace(result, notes=(*result.notes, reason))


def _reopened(hypotheses: tuple[HypothesisResult, ...]) -> tuple[HypothesisResult, ...]:
    """The proof that one is redundant may rest on the doubtful claim too."""
    return tuple(
        replace(each, status="needed" if each.status == "needed" else "open", parts=_reopened(each.parts))
        for each in hypotheses
    )


def _facts(result: Result) -> tuple[str, ...]:
    return (result.name,) if result.is_fact else result.relies_on


def _stands(result: Result | None) -> bool:
    if result is None or result.internal_error:
        return False
    return result.verdict in (("proved", "tested", "unknown") if result.is_fact else ("proved",))


def _is_false(result: Result | None) -> bool:
    return result is not None and result.verdict in ("refuted", "undefined")


def _lines_citing(claim: Claim, lemma: Claim) -> list[int]:
    return [
        (step.place if isinstance(step, Induct) else step.statement.place).line
        for step in each_step(claim.proof)
        if isinstance(step, Have | Take | Induct)
        and any(by.claim and by.claim.key == lemma.key for by in step.by or ())
    ]


def _doubted(step: StepResult, lemma: Claim, other: Result | None) -> StepResult:
    if step.verdict != "proved":
        return step
    return replace(step, verdict="flawed" if _is_false(other) else "unknown", message=_resting(lemma, other))


def _resting(lemma: Claim, result: Result | None) -> str:
    if result is None:
        return f"rests on {lemma.name}, which rests on this claim in turn"
    state = "not proved" if result.verdict in ("tested", "unknown") or result.internal_error else result.verdict
    return f"rests on {lemma.name}, which is {state} ({result.file}:{result.line})"
