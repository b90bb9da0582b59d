"""Using the shipped library unasked. A claim about a value such as `sin(x)` serves every such value.

Whoever reports a verdict checks the claims that its theorem cites.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations

from verify.kernel.statements import cite
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.claims import Claim
from verify.language.functions import FUNCTIONS, log
from verify.language.library import shelf
from verify.language.terms import App, Term, Var, app, subterms
from verify.prover.context import Context, parts
from verify.prover.countermodels import Values

SHELF = "bounds.md"


@cache
def _shelf() -> list[tuple[Claim, list[App]]]:
    """Each claim, with the first calls in it whose arguments are its variables, if these name them all."""
    found = []
    for claim in shelf(SHELF):
        calls, unnamed = [], set[Term](claim.variables)
        for call in subterms(claim.conclusion.formula):
            if isinstance(call, App) and call.op in FUNCTIONS and unnamed.issuperset(call.args):
                calls.append(call)
                unnamed.difference_update(call.args)
        found += [(claim, calls)] * (not unnamed)
    return found


def lemma(claim: Claim, values: dict[Var, Term]) -> Theorem:
    return explained(cite(claim, values), f"by {claim.name} of the library")


def _bounds_on(context: Context, call: App, others: Sequence[App] = ()) -> Iterator[Theorem]:
    """The claims about a value, or about it and another."""
    for claim, patterns in _shelf() if context.session.library else ():
        for rest in permutations([other for other in others if other is not call], len(patterns) - 1):
            if [pattern.op for pattern in patterns] == [value.op for value in (call, *rest)]:
                pairs = (pair for both in zip(patterns, (call, *rest)) for pair in zip(both[0].args, both[1].args))
                values = {var: value for var, value in pairs if isinstance(var, Var)}
                yield lemma(claim, values)


def broken_bounds(context: Context, points: Sequence[Term], values: Values) -> Iterator[Theorem]:
    """The bounds on exp and log that a countermodel breaks at these positive points."""
    for point in (point for point in points if point.free):
        for bound in (*_bounds_on(context, app("log", point)), *_bounds_on(context, app("exp", log(point)))):
            if values.breaks(bound.conclusion):
                yield bound


def usable(context: Context, call: App, others: Sequence[App]) -> Iterator[Theorem]:
    """Each part of each bound on a value whose hypotheses plainly hold."""
    for bound in _bounds_on(context, call, others):
        premise, conclusion = bound.conclusion.parts
        if met := context.deduce(premise):
            yield from parts(tautology(conclusion, bound, met))
