"""A claim with closed forms in place of its derived names, or without what names them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from verify.language.claims import Citation, Claim
from verify.language.terms import Term, Var, substitute
from verify.results import Derived


def bound(claim: Claim, var: Var, value: Term) -> Claim:
    def visit(part: Any) -> Any:
        if isinstance(part, Term):
            return substitute(part, {var: value})
        if isinstance(part, Citation):  # its claim, and so the keys of its values, have names of their own
            return replace(part, values={name: visit(term) for name, term in part.values.items()})
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if isinstance(part, dict):
            return {visit(name): visit(term) for name, term in part.items() if name is not var}
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{field.name: visit(getattr(part, field.name)) for field in fields(part)})
        return part

    return visit(replace(claim, derivations=tuple(each for each in claim.derivations if each.var is not var)))


def underived(claim: Claim) -> Claim:
    """The claim with only the variables and hypotheses that name no derived value."""
    derived = {derivation.var for derivation in claim.derivations}
    variables = tuple(var for var in claim.variables if derived.isdisjoint(var.free))
    hypotheses = tuple(each for each in claim.hypotheses if derived.isdisjoint(each.formula.free))
    return replace(claim, variables=variables, hypotheses=hypotheses)


def with_closed_forms(claim: Claim, derived: Sequence[Derived]) -> Claim | None:
    """The claim that a result speaks of. None unless every derivation was certified."""
    for derivation, found in zip(claim.derivations, derived):
        if found.term and found.certified:
            claim = bound(claim, derivation.var, found.term)
    return None if claim.derivations else claim
