"""A claim's verdict, with what its hypotheses are needed for and how sharp it is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from verify.audits.hypotheses import Omissions
from verify.audits.needs import Needs, needs_of_steps
from verify.audits.repair import repairs
from verify.audits.sharpness import sharpness
from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.checker.verdicts import timed
from verify.derive.closed_forms import with_closed_forms
from verify.language.claims import Claim, Example
from verify.results import Audit, Result


def audit(claim: Claim, options: Options) -> Iterator[Result]:
    """The result so far, after each part of the work, so that one survives a kill. The last is final."""
    return timed(lambda budget: _stages(claim, options, budget), claim, options)


def _stages(claim: Claim, options: Options, budget: Budget) -> Iterator[Result]:
    result = check(claim, options, budget.renewed(inf).sooner(0.65))
    budget = budget.renewed(sum(options.turns))
    yield (result := replace(result, audit=Audit()))
    if result.verdict in ("refuted", "undefined", "vacuous") or result.internal_error:
        yield replace(result, repairs=repairs(claim, result, budget))
        return
    plain = with_closed_forms(claim, result.derived)
    needs = needs_of_steps(plain, options, budget.share(0.45)) if plain and plain.proof else Needs()
    omissions = Omissions(claim, options)
    omissions.settle(budget.share(0.7), frozenset() if claim.derivations else needs.spared)
    if (point := omissions.counterexample()) is not None and result.verdict != "proved":
        # With a hypothesis fewer, the search went where it had not been before.
        refuted = replace(claim, examples=(Example(point, True, claim.place),))
        yield from _stages(refuted, options, budget)
        return
    found = Audit(tuple(omissions.results()), omissions.not_together(budget.share(0.3)), needs.steps)
    yield (result := replace(result, audit=found, notes=(*result.notes, *omissions.notes())))
    if plain and not plain.limit and result.verdict in ("proved", "tested") and not options.only:
        sentences, equality = sharpness(plain.problem, budget)
        yield replace(result, audit=replace(found, sharpness=sentences, equality=equality))
