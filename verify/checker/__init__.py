"""One claim to one verdict, in this process."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.budget import Budget
    from verify.checker.options import Options
    from verify.language.claims import Claim
    from verify.results import Result


def check(claim: Claim, options: Options, budget: Budget | None = None) -> Result:
    """The claim's verdict, ready before the timeout. What it cites is taken on trust and listed in `Result.cites`."""
    # Imported here so that `verify.checker.options` loads without the solvers.
    from verify.checker.verdicts import progress

    *_, final = progress(claim, options, budget)
    return final
