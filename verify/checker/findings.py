"""The `Result` that the evidence on a claim amounts to."""

from __future__ import annotations

from dataclasses import replace

from verify.checker.decisions import Decision
from verify.checker.examples import Flaw
from verify.checker.wording import as_stated, in_own_names
from verify.checker.written_proofs import ProofCheck
from verify.derive import Resolved
from verify.language.claims import Claim
from verify.results import ENOUGH_CASES, Result


def heading_of(claim: Claim) -> Result:
    notes = [f"line {place.line}: {warning}" for place, warning in claim.warnings]
    notes += [f"line {place.line}: {written} was read as {read}" for place, written, read in claim.understood]
    file, line = claim.place.file, claim.place.line
    return Result(claim.name, file, line, "unknown", claim.expected, claim.title, claim.is_fact, notes=tuple(notes))


def stated(claim: Claim, decision: Decision, heading: Result) -> Result:
    result = replace(heading, verdict=decision.verdict, coverage=decision.coverage)
    if decision.point is not None:
        result = replace(result, witness=decision.witness(), point=decision.point)
    if decision.is_inconsistent:
        message = "the kernel accepted a proof that exact values contradict: please report this claim"
        return replace(result, verdict="unknown", message=message, internal_error=True)
    if decision.failure:
        return result if decision.failure == "refuted" else replace(result, message="the conclusion has no value here")
    if decision.is_open:
        remaining = decision.attempt.remaining or claim.conclusion.formula
        said = as_stated(remaining, [claim.conclusion.formula], claim.definitions)
        return replace(result, message=_why_open(claim, decision), remaining=said)
    proof = decision.clash if decision.clash.theorem else decision.attempt
    uses = tuple(claim.hypotheses[place].name for place in proof.uses)
    result = replace(result, uses=uses, cites=tuple(dict.fromkeys((*result.cites, *proof.cites))))
    if result.verdict == "vacuous":
        what = "these hypotheses contradict each other" if len(uses) > 1 else "no values meet this hypothesis"
        return replace(result, message=f"{what}, so the claim says nothing: {'; '.join(uses)}")
    if decision.may_be_vacuous and not decision.options.only and not claim.limit:
        result = replace(result, notes=(*result.notes, "no values were found that meet the hypotheses"))
    return replace(result, method=in_own_names(proof.method, claim))


def _why_open(claim: Claim, decision: Decision) -> str:
    cases, only = decision.coverage.cases, decision.options.only
    if only == "prove":
        return "no proof was found, and the search was not run"
    unproved = "it is taken on trust" if claim.is_fact else "the prover was not run" if only else "no proof was found"
    if decision.doubt:
        return f"{unproved}, and it could not be evaluated: {decision.doubt}"
    if claim.limit:
        return f"{unproved}, and it was not shown to fail; sampling cannot test a rate"
    if decision.verdict == "tested":
        return f"{unproved}, and the search found no counterexample"
    blame = f"; most were turned away by {decision.coverage.obstacle}" if decision.coverage.obstacle else ""
    return f"{unproved}, and {cases} cases met the hypotheses, where {ENOUGH_CASES} are needed to call it tested{blame}"


def with_steps(result: Result, written: ProofCheck | None) -> Result:
    if written is None:
        return result
    result = replace(result, steps=written.results(), cites=tuple(dict.fromkeys((*written.cites, *result.cites))))
    if written.attempt.theorem and result.verdict == "proved":
        return replace(result, method=("by the written proof, each step of which is proved",))
    if result.verdict not in ("tested", "unknown") or written.flaw or result.internal_error:
        return result
    if not (step := written.first_open):
        return replace(result, message="every step is proved, but they could not be joined into one proof")
    if step.options.only == "search":
        message = result.message
    elif step.obligation.role == "conclusion":
        message = "every step is proved, but the conclusion was not shown to follow; a further `have` may help"
    else:
        message = f"line {step.obligation.line} of the proof is not proved; a `have` before it may help"
    return replace(result, message=message, remaining=step.remaining)


def with_flaws(result: Result, flaws: list[Flaw]) -> Result:
    """A fault in the statement itself outranks a wrong line, which is still named."""
    if not flaws or result.internal_error:
        return result
    first, *others = sorted(flaws, key=lambda flaw: flaw.line)
    if result.verdict in ("refuted", "undefined", "vacuous"):
        message = "; ".join(filter(None, (result.message, str(first))))
        return replace(result, message=message, notes=(*result.notes, *map(str, others)))
    standing = ["the statement itself is true"] if result.verdict == "proved" and not result.cites else []
    notes = (*result.notes, *map(str, others), *standing)
    return replace(result, verdict="flawed", message=str(first), witness=first.witness, method=(), uses=(), notes=notes)


def as_far_as_certified(result: Result, resolved: Resolved) -> Result:
    """With a closed form that is only a guess, the claim that was examined may not be the one that was meant."""
    if resolved.certified or result.internal_error:
        return result
    verdict = result.coverage.verdict if result.verdict in ("proved", "tested") else "unknown"
    message = f"{resolved.message}; with that guess the claim is {result.verdict}"
    return replace(result, verdict=verdict, message=message, method=(), uses=(), point=None)
