"""A verdict is given only on the statement that its author sees: one with no hidden hypothesis, and one reading."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from verify.budget import Budget
from verify.checker.decisions import Decision
from verify.checker.options import Options
from verify.evaluate.witnesses import witness
from verify.language.claims import Claim, Problem
from verify.language.requirements import Requirement, requirements
from verify.results import Result

Examine: TypeAlias = Callable[[Claim, Budget], Iterator[Result]]


def as_meant(claim: Claim, examine: Examine, options: Options, budget: Budget) -> Iterator[Result]:
    """What `examine` finds, as far as it is true of the statement as it is meant."""
    unmet = first_unmet(claim.problem, options, budget.sooner(0.3))
    results = _in_both_readings(claim, examine, budget) if claim.limit and claim.limit.tied else examine(claim, budget)
    for result in results:
        yield _narrowed(result, *unmet) if unmet else result


def first_unmet(problem: Problem, options: Options, budget: Budget) -> tuple[Requirement, Decision] | None:
    """A requirement that fails, or else one that is not proved."""
    unproved = None
    for requirement in requirements(problem):
        decision = Decision(requirement.problem, options)
        decision.glance(budget.sooner(0.3))
        decision.prove(budget.at_most(options.turns[0]))
        if decision.failure:
            return requirement, decision
        if decision.is_open:
            unproved = unproved or (requirement, decision)
    return unproved


def _narrowed(result: Result, requirement: Requirement, decision: Decision) -> Result:
    if result.verdict in ("refuted", "undefined") or result.internal_error:
        return result
    if decision.point is None:
        if result.verdict != "proved":
            return result
        message = f"it is proved only where {requirement.subject} has a value, and that was not shown to be everywhere"
        return replace(result, verdict=result.coverage.verdict, message=message, method=(), uses=())
    message = f"{requirement.subject} has no value in some cases, which the claim would silently leave out"
    if result.verdict == "vacuous":
        return replace(result, message=f"{result.message}; {message}")
    shown = decision.witness() if decision.problem.limit else witness(requirement.exhibit, decision.point)
    return replace(result, verdict="undefined", message=message, witness=shown, method=(), uses=(), remaining="")


def _in_both_readings(claim: Claim, examine: Examine, budget: Budget) -> Iterator[Result]:
    """A rate that holds when the tied variables move holds when they are fixed, and one that fails there fails."""
    assert claim.limit
    limit = replace(claim.limit, uniform=(*claim.limit.uniform, *claim.limit.tied))
    *_, moving = examine(replace(claim, limit=limit, examples=()), budget.sooner(0.6))
    holds = moving.verdict in ("proved", "vacuous")
    if holds and not claim.examples:
        yield moving
        return
    names = ", ".join(var.name for var in claim.limit.tied)
    for fixed in examine(claim, budget):
        if fixed.verdict in ("refuted", "undefined", "flawed") or fixed.internal_error:
            yield fixed
        elif holds:
            yield moving
        else:
            message = (
                f"the rate can be read in two ways, since {names} may move with {limit.var.name}: "
                f"`with {names} fixed` it is {fixed.verdict}, and `uniformly in {names}` it is {moving.verdict}. "
                "Add one of these after the limit"
            )
            yield replace(fixed, verdict="unknown", message=message, method=(), uses=(), remaining="", refused=True)
