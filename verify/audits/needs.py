"""The hypotheses that each line of a written proof needs. A proof may use more than it needs, so each is deleted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from verify.audits.hypotheses import Part, parts_of
from verify.audits.trials import stand
from verify.budget import Budget
from verify.checker.decisions import MODERATE, Decision
from verify.checker.options import Options
from verify.language.claims import Claim, Statement
from verify.language.printing import show
from verify.prover.written import Known, Obligation, outline
from verify.results import StepResult
from verify.search import probe

DOUBT = " (perhaps)"  # after a hypothesis without which the step was neither proved nor refuted


class Needs(NamedTuple):
    steps: tuple[StepResult, ...] = ()
    spared: frozenset[Part] = frozenset()  # the kernel has certified the whole proof without these


def needs_of_steps(claim: Claim, options: Options, budget: Budget) -> Needs:
    """A step may use the steps before it. A line that opens a block also needs what the block needs."""
    pieces = list(_taken_apart(claim))
    claim = replace(claim, hypotheses=tuple(statement for statement, _ in pieces))
    names = [given.name for given in claim.hypotheses]
    proof = outline(claim)
    obligations = proof.obligations
    rows = []
    for done, obligation in enumerate(obligations):
        needed = _needed(obligation, options, budget.share(min(1, 5 / (len(obligations) - done))))
        uses = tuple(names[place] + ("" if sure else DOUBT) for place, sure in (needed or {}).items())
        text = "the conclusion" if obligation.role == "conclusion" else obligation.text
        row = StepResult(obligation.line, text, "unknown" if needed is None else "proved", uses, obligation.depth)
        rows.append((obligation.role == "conclusion", row))
    ordered = [row for _, row in sorted(rows, key=lambda pair: (pair[0], pair[1].line))]
    leanest = proof.attempt(budget)
    is_whole = leanest.theorem and all(row.verdict == "proved" for row in ordered)
    spared = [part for at, (_, parts) in enumerate(pieces) if at not in leanest.uses for part in parts]
    return Needs(tuple(_merged(ordered, names)), frozenset(spared if is_whole else ()))


def _taken_apart(claim: Claim) -> Iterator[tuple[Statement, list[Part]]]:
    """A labelled hypothesis stays whole, since `by` names it."""
    for at, given in enumerate(claim.hypotheses):
        parts = [Part(at, formula) for formula in parts_of(given.formula)]
        if given.label or len(parts) < 2:
            yield given, parts
        else:
            yield from ((replace(given, formula=part.formula, text=show(part.formula)), [part]) for part in parts)


def _needed(obligation: Obligation, options: Options, budget: Budget) -> dict[int, bool] | None:
    """The places of a least set of hypotheses that proves it, each with whether a witness shows that it is needed."""
    known, sure = obligation.known, set[Known]()

    def is_proved_from(given: list[Known], budget: Budget) -> bool:
        nonlocal known
        attempt = obligation.prove(given, budget, library=True)
        if attempt.theorem is None or not stand(attempt.cites):
            return False
        known = [each for at, each in enumerate(given) if each.hypothesis is None or at in attempt.uses]
        return True

    if obligation.refusal or options.only == "search":
        return None
    steps_alone = [each for each in known if each.hypothesis is None]
    if probe(obligation.problem(steps_alone)) is None and is_proved_from(steps_alone, budget.share(0.2).at_most(1)):
        return {}
    if not is_proved_from(known, budget.share(0.6)):
        return None
    for doubted in [each for each in known if each.hypothesis is not None]:
        rest = [each for each in known if each is not doubted]
        if len(rest) < len(known):
            decision = Decision(obligation.problem(rest), options)
            decision.glance(budget.share(0.3))
            if not decision.failure and not is_proved_from(rest, budget.share(0.3)):
                decision.search(budget.share(0.3), MODERATE)
            if decision.failure:
                sure.add(doubted)
    return {each.hypothesis: each in sure for each in known if each.hypothesis is not None}


def _merged(rows: list[StepResult], names: list[str]) -> Iterator[StepResult]:
    """One row for each line, from the rows of its obligations and of the lines indented under it."""
    for at, row in enumerate(rows):
        if at and (rows[at - 1].line, rows[at - 1].depth) == (row.line, row.depth):
            continue
        ends = (end for end in range(at, len(rows)) if rows[end].line != row.line and rows[end].depth <= row.depth)
        block = rows[at : next(ends, None)]
        used = {use for other in block for use in other.uses}
        uses = (name if name in used else name + DOUBT for name in names if {name, name + DOUBT} & used)
        proved = all(other.verdict == "proved" for other in block)
        yield replace(row, verdict="proved" if proved else "unknown", uses=tuple(dict.fromkeys(uses)))
