"""The order in which a claim is examined."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic
from typing import Literal

from verify import shipped
from verify.budget import Budget
from verify.checker.decisions import MODERATE, Decision
from verify.checker.examples import try_examples
from verify.checker.findings import as_far_as_certified, heading_of, stated, with_flaws, with_steps
from verify.checker.mistakes import not_uniform
from verify.checker.options import Options
from verify.checker.stops import with_stop
from verify.checker.wellposed import as_meant
from verify.checker.written_proofs import ProofCheck, resolved_in_turns
from verify.derive.closed_forms import underived
from verify.evaluate.judgements import judge
from verify.language.claims import Claim, Problem
from verify.language.steps import cited_claims
from verify.language.terms import TRUE
from verify.results import Result

_WORKING_SHARE = 0.93  # of the timeout; the rest is for winding up


def progress(claim: Claim, options: Options, budget: Budget | None = None) -> Iterator[Result]:
    """The best result so far, before each long piece of work, so that one survives a kill. The last is final.

    Each stage has an allowance of its own. A `budget` bounds them all together.
    """
    return timed(lambda own: _examine(claim, options, budget or own.renewed(inf)), claim, options)


def timed(work: Callable[[Budget], Iterator[Result]], claim: Claim, options: Options) -> Iterator[Result]:
    """The results of some work, each with the seconds so far. The work is to end a little before the timeout."""
    started, budget = monotonic(), Budget.of(sum(options.turns), options.seconds * _WORKING_SHARE)
    budget.origin.skips = _skippable(claim)
    for result in work(budget):
        yield replace(result, seconds=monotonic() - started)


def _skippable(claim: Claim) -> Literal["nothing", "proofs", "searches"]:
    """No earlier failure may help a claim to pass, as a missed counterexample would help a fact, or a flawed proof."""
    if claim.expected == "refuted":
        return "searches"
    if claim.expected == "proved" and not claim.is_fact:  # it takes a proof to show that a `counterexample` is none
        if any(example.counter for example in claim.examples):
            return "nothing"
        return "proofs" if _rests_on_a_fact(claim) else "searches"
    return "proofs" if claim.expected == "flawed" else "nothing"


def _rests_on_a_fact(claim: Claim) -> bool:
    """Then it may be both proved and false."""
    pending, seen = [claim], {claim.key}
    while pending:
        for cited in cited_claims(pending.pop()):
            if cited.is_fact:
                return True
            if cited.key not in seen:
                seen.add(cited.key)
                pending.append(cited)
    return False


def _examine(claim: Claim, options: Options, budget: Budget) -> Iterator[Result]:
    resolved = resolved_in_turns(claim, options, budget.sooner(0.8))
    heading = replace(heading_of(claim), derived=resolved.derived, cites=resolved.cites)
    if resolved.claim is None:
        result = _without_closed_form(claim, replace(heading, message=resolved.message), options, budget)
        yield with_stop(result, budget, is_starved=False)
        return
    for result in as_meant(
        resolved.claim, lambda claim, budget: _verdicts(claim, heading, options, budget), options, budget
    ):
        yield as_far_as_certified(result, resolved)


def may_use_library(claim: Claim) -> bool:
    """The library's own claims cite by name alone, so that they cannot go in a circle."""
    return not Path(claim.place.file).resolve().is_relative_to(shipped.folder() / "library")


def _verdicts(claim: Claim, heading: Result, options: Options, budget: Budget) -> Iterator[Result]:
    library = may_use_library(claim)
    decision, written = Decision(claim.problem, options, library), None
    tried = try_examples(claim, decision, budget.at_most(options.turns[1]))
    heading = replace(heading, notes=(*heading.notes, *tried.notes))

    def so_far() -> Result:
        result = with_steps(stated(claim, decision, heading), written)
        result = with_flaws(result, [*tried.flaws, *([written.flaw] if written and written.flaw else [])])
        return with_stop(result, budget, (written or decision).is_starved)

    if not tried.settled:
        decision.glance(budget.sooner(0.3))
        if not claim.limit:
            decision.seek_clash(budget.sooner(0.15).at_most(0.5))
    if claim.proof and decision.verdict != "vacuous":
        yield so_far()
        written = ProofCheck(claim, options, library, budget)
        _follow(written, decision, budget)
    if not tried.settled:
        if tried.flaws or (written and written.flaw):  # it cannot be `proved`, but a quick proof spares the search
            turns = decision.turns(budget, [1.5], effort=2 * MODERATE)
        else:
            turns = decision.turns(budget, [] if written or claim.is_fact else options.turns)
        yield from (so_far() for _ in turns)
        if decision.may_be_vacuous:
            yield so_far()
            _ask_if_vacuous(decision, budget)
    if claim.limit and claim.limit.uniform and decision.failure == "refuted":
        yield so_far()
        heading = replace(heading, message=not_uniform(claim.problem, budget))
    yield so_far()


def _follow(written: ProofCheck, decision: Decision, budget: Budget) -> None:
    written.run(budget, briefly=bool(decision.failure))
    written.explain(budget.sooner(0.5))
    decision.attempt = written.attempt
    for point in reversed(written.breaking_points()):  # the last to be recorded is shown, beside the first wrong line
        if point.keys() >= set(decision.problem.variables):
            own = {var: point[var] for var in decision.problem.variables}
            decision.record(judge(decision.problem, own).outcome, own)


def _ask_if_vacuous(decision: Decision, budget: Budget) -> None:
    problem = decision.problem
    if decision.verdict == "proved" and not problem.limit:
        decision.search(budget.sooner(0.3), MODERATE)
    decision.seek_clash(budget.at_most(0.5 if decision.options.only or problem.limit else 2))


def _without_closed_form(claim: Claim, heading: Result, options: Options, budget: Budget) -> Result:
    """The reason may be that the hypotheses clash."""
    given = underived(claim)
    decision = Decision(Problem(given.variables, tuple(each.formula for each in given.hypotheses), TRUE), options)
    decision.glance(budget.sooner(0.3))
    decision.seek_clash(budget.at_most(options.turns[0]))
    return stated(given, decision, heading) if decision.clash.theorem else heading
