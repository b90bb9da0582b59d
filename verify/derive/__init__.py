"""Closed forms for `derive` lines. SymPy guesses from the property alone, and the kernel certifies."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from verify.budget import Budget
from verify.derive.closed_forms import bound, underived
from verify.language.claims import Claim, Problem
from verify.language.logic import le, lt
from verify.language.terms import TRUE
from verify.language.typesetting import math
from verify.language.unfolding import longhand
from verify.results import Derived


@dataclass(frozen=True)
class Resolved:
    claim: Claim | None  # with closed forms in place of the derived names; None if one was not found
    derived: tuple[Derived, ...] = ()
    certified: bool = True  # if not, the claim may not be the one that was meant, and nothing proves or refutes it
    message: str = ""
    cites: tuple[tuple[str, str], ...] = ()


def resolve(claim: Claim, budget: Budget) -> Resolved:
    derived: list[Derived] = []
    messages: list[str] = []
    cites: list[tuple[str, str]] = []
    while claim.derivations:
        from verify.derive.answers import answer  # imports SymPy
        from verify.derive.worst_cases import best_number

        derivation = claim.derivations[0]
        spelt_out = replace(derivation, target=longhand(derivation.target), side=longhand(derivation.side))
        method = best_number if derivation.is_uniform else answer
        found = method(_setting(claim).in_longhand(), spelt_out, budget.share(len(claim.derivations) ** -0.5))
        working = tuple((what, math(term) if term else None) for what, term in found.working)
        certified = found.certified and not messages
        value = math(found.value) if found.value else None
        derived.append(Derived(derivation.var.name, value, working, certified, found.value))
        messages += [] if found.certified else [found.message]
        cites += found.cites
        if found.value is None:
            return Resolved(None, tuple(derived), False, "; ".join(messages))
        claim = bound(claim, derivation.var, found.value)
    return Resolved(claim, tuple(derived), not messages, "; ".join(messages), tuple(dict.fromkeys(cites)))


def _setting(claim: Claim) -> Problem:
    """What the first derivation may rest on: whatever names no derived value."""
    given = underived(claim)
    hypotheses = [each.formula for each in given.hypotheses]
    # A rate speaks only of values far enough out. But the best number for all values would depend on the cut.
    if (limit := claim.limit) and not claim.derivations[0].is_uniform:
        hypotheses += [le(3, limit.var)] if limit.target == "oo" else [lt(0, limit.var), le(limit.var, Fraction(1, 3))]
    return Problem(given.variables, tuple(hypotheses), TRUE)
