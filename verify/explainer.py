"""Has the workers explain the claims that are proved, for `verify explain` and the report."""

from __future__ import annotations

from collections.abc import Sequence

from verify.checker.options import Options
from verify.language.claims import Claim
from verify.results import Explanation, Result
from verify.runner.pool import Pool
from verify.runner.runs import GRACE

_JOB = "verify.explanations.telling:explanation"
_TURNS = 3  # of the timeout: to find the proof again, to tell it, and to check the block


def explanations(
    pool: Pool, claims: Sequence[Claim], results: Sequence[Result], options: Options
) -> dict[Claim, Explanation]:
    proved = (claim for claim, result in zip(claims, results) if result.verdict == "proved")
    calls = {claim: pool.submit(_JOB, (claim, options), _TURNS * options.seconds + GRACE) for claim in proved}
    outcomes = {claim: call.result() for claim, call in calls.items()}
    return {claim: outcome.value or Explanation(remark=outcome.failure) for claim, outcome in outcomes.items()}
