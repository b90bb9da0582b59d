"""Why a submitted claim does not solve its exercise, whatever its verdict."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from verify import shipped
from verify.grading.routine import Routine
from verify.grading.situation import Situation
from verify.language.claims import Claim, Problem
from verify.language.definedness import Unsupported, defined
from verify.language.printing import show
from verify.language.steps import cited_claims
from verify.language.terms import TRUE, substitute
from verify.prover.written import Obligation, outline


def changed_statement(exercise: Claim, answer: Claim) -> str:
    """How the answer claims less than was set; empty if it does not."""
    if answer.is_fact:
        return "it is written as a `fact`, which is taken on trust and not proved"
    if answer.expected != "proved":
        return f"it has the line `expect {answer.expected}`, and the exercise asks for a proof"
    if _asked(answer) != _asked(exercise):
        return f"its conclusion, a definition or a type was changed: the exercise is `show {exercise.conclusion.text}`"
    if added := [given for given in answer.hypotheses if given.formula not in exercise.problem.hypotheses]:
        return f"line {added[0].place.line} assumes `{added[0].text}`, which the exercise does not give"
    if ranged := [var for var in answer.variables if var.sort.bounds and var not in exercise.variables]:
        return f"it declares `{ranged[0].name}`, whose range the exercise does not give"
    allowed = {lemma.problem for lemma in _lemmas_behind(exercise) if lemma.is_fact}
    if trusted := [lemma for lemma in _lemmas_behind(answer) if lemma.is_fact and lemma.problem not in allowed]:
        return f"it rests on the fact {trusted[0].name}, which the exercise does not give"
    if not answer.proof:
        return "it has no proof: mend the proof, do not delete it"
    return ""


def first_jump(exercise: Sequence[Claim], answer: Claim) -> str:
    """The first step of a proved answer that is not routine; empty if there is none.

    `exercise` is all the claims of the file that was set. Its lemmas need no proof, but the student's own do.
    """
    *lemmas, asked = exercise
    if asked.limit or asked.derivations:
        return ""
    given = {lemma.problem for lemma in (*lemmas, *_lemmas_behind(asked))}
    routine, written = Routine(asked.problem), [answer]
    for claim in written:
        where = "" if claim is answer else f"in the lemma {claim.name}, "
        if claim.limit or claim.derivations:
            return f"{where}a rate or a derivation stands in for steps"
        for obligation in outline(claim).obligations:
            if reason := _fault(obligation, routine, given):
                return f"{where}line {obligation.line}: {reason}"
        own = (lemma for lemma in cited_claims(claim) if lemma.problem not in given and not _is_shipped(lemma))
        written += [lemma for lemma in own if lemma not in written]
    return ""


def _fault(step: Obligation, routine: Routine, given: Collection[Problem]) -> str:
    try:
        if step.citation and (lemma := step.citation.claim) and _is_shipped(lemma) and lemma.problem not in given:
            claim, instance = routine.claim, substitute(lemma.conclusion.formula, step.citation.values)
            if Situation(claim.conclusion, [*claim.hypotheses, instance]).shows(claim.conclusion):
                return f"{lemma.name} gives the claim away, and the exercise does not cite it"
        facts, needed, goal = [known.formula for known in step.known], defined(step.plainly), routine.claim.conclusion
        # `sqrt(b - a)^2 == b - a` is an identity, but to write it is to take `a <= b` for granted.
        takes_for_granted = needed is not TRUE and not routine.follows(needed, facts)
        if takes_for_granted and routine.follows(goal, [*facts, needed]) and not routine.follows(goal, facts):
            return f"the jump to `{show(needed)}`, which this step needs to have a value, is too large"
        if routine.follows(step.plainly, facts):
            return ""
    except Unsupported as obstacle:
        return f"`{step.text}` cannot be followed, since it involves {obstacle}"
    shown = show(step.spelt(step.plainly))
    match step.role:
        case "conclusion":
            jump = f"from the steps to the conclusion `{shown}`"
        case "citation":
            jump = f"to what the cited claim needs, `{shown}`,"
        case "inductive":
            jump = f"to the next case of the induction, `{shown}`,"
        case _:
            jump = f"to `{shown}`"
    return f"the jump {jump} is too large. Add the steps that lead to it"


def _asked(claim: Claim) -> tuple[object, ...]:
    derivations = [(each.var, each.kind, each.target, each.side, each.is_uniform) for each in claim.derivations]
    return claim.conclusion.formula, claim.limit, derivations


def _lemmas_behind(claim: Claim) -> list[Claim]:
    reached = [claim]
    for current in reached:
        reached.extend(cited for cited in cited_claims(current) if cited not in reached)
    return reached[1:]


def _is_shipped(claim: Claim) -> bool:
    return Path(claim.place.file).resolve().is_relative_to(shipped.folder())
