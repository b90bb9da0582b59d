"""Whether something that a tactic hands in is a proof of a problem. No verdict rests on a theorem that fails here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from verify.kernel.statements import certifies, premises
from verify.kernel.theorems import Theorem
from verify.language.claims import Claim, Problem
from verify.language.library import library_claim

if TYPE_CHECKING:
    from verify.kernel.rates.rules import RateTheorem


def proves(theorem: object, problem: Problem, claims: Iterable[Claim] = ()) -> bool:
    """Whether the problem is true, given claims that are all among `claims` or the library's, just as they stand."""
    if problem.limit is None:
        return type(theorem) is Theorem and certifies(theorem, problem) and _cites_truly(theorem, claims)
    from verify.kernel.rates.rules import RateTheorem

    return type(theorem) is RateTheorem and theorem.problem == problem and _cites_truly(theorem, claims)


def used(theorem: Theorem | RateTheorem, problem: Problem) -> tuple[int, ...]:
    """The places of the hypotheses that a proof of the problem rests on."""
    if not isinstance(theorem, Theorem):
        return theorem.uses
    given = premises(problem)[: len(problem.hypotheses)]
    return tuple(place for place, formula in enumerate(given) if formula in theorem.hypotheses)


def _cites_truly(theorem: Theorem | RateTheorem, claims: Iterable[Claim]) -> bool:
    named = {claim.key: claim for claim in claims}
    for key, statement in theorem.citations:
        claim = named.get(key) or library_claim(key)
        if claim is None or claim.derivations or claim.problem != statement:
            return False
    return True
