"""Why the work on an undecided claim ended, and what the user can do about it."""

from __future__ import annotations

from dataclasses import replace

from verify.budget import Budget
from verify.results import OUT_OF_TIME, Result


def with_stop(result: Result, budget: Budget, is_starved: bool) -> Result:
    """`is_starved` says that the prover had methods left to try."""
    if result.verdict not in ("tested", "unknown") or result.internal_error:
        return result
    if budget.is_late or budget.origin.was_late:
        return replace(result, stop="time", message=OUT_OF_TIME)
    if is_starved:
        return replace(result, stop="effort", message=f"{result.message}; more `--effort` may prove it")
    return replace(result, stop="methods")
