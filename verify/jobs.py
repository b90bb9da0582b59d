"""What the doors ask of a worker, beyond a plain check, with the names by which they ask for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.budget import Budget
from verify.checker.options import Options
from verify.language.claims import Claim
from verify.results import Result
from verify.runner.pool import Pool

AUDIT = "verify.audits.stages:audit"
CHECK_AND_REPAIR = f"{__name__}:check_and_repair"
CHECK_AND_REPAIR_FAILURE = f"{__name__}:check_and_repair_failure"
REPAIR_SHARE = 1 / 5  # of the prover's work
DRAWING_SECONDS = 30.0


def check_and_repair(claim: Claim, options: Options, even_if_expected: bool = True) -> Iterator[Result]:
    """The verdict goes out first, so that it survives a kill during the search for repairs."""
    from verify.checker.verdicts import progress

    budget = Budget.of(0, options.seconds)
    budget.origin.skips = "searches"  # a repair is offered only with its proof
    for result in progress(claim, options):
        yield result
    if result.verdict in ("refuted", "undefined") and (even_if_expected or not result.passed):
        from verify.audits.repair import repairs

        allowance = budget.renewed(REPAIR_SHARE * sum(options.turns)).sooner(0.25)
        yield replace(result, repairs=repairs(claim, result, allowance))


def check_and_repair_failure(claim: Claim, options: Options) -> Iterator[Result]:
    """For pytest, which shows nothing of a claim that passes."""
    return check_and_repair(claim, options, even_if_expected=False)


def pictures(pool: Pool, claims: Sequence[Claim], results: Sequence[Result]) -> dict[Claim, list[tuple[str, str]]]:
    """Has the workers draw each claim's pictures."""
    calls = [pool.submit("verify.output.pictures:pictures", pair, DRAWING_SECONDS) for pair in zip(claims, results)]
    drawn = {}
    for claim, call in zip(claims, calls):
        outcome = call.result()
        apology = [(f"A picture is missing: {outcome.failure}", "")] if outcome.failure else []
        drawn[claim] = (outcome.value or []) + apology
    return drawn
