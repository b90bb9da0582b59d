"""Trying a subgoal on numbers before trying to prove it.

Sums, extrema and terms of sequences count as variables here. So a subgoal that fails may yet be true, but the scalar
tactics, which see no further, cannot prove it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from verify.budget import spend
from verify.evaluate.batch import Batch
from verify.evaluate.batch_forms import lowered
from verify.evaluate.batch_numbers import Array
from verify.kernel.polynomials import Poly
from verify.language.logic import RATES, conjuncts
from verify.language.sorts import is_number, sort_of
from verify.language.terms import Term, Var, app, is_call, rebuild, subterms, variables
from verify.prover.indices import is_opaque
from verify.search import samples

if TYPE_CHECKING:
    from verify.prover.context import Context

FEWEST = 50  # with this many cases of moderate size the extreme ones, at which floats mislead, are left out
DOUBT = 1e-7  # a smaller failure may be one of rounding, in the facts if not in the formula


class TrialPoints:
    """Points that meet the facts. Terms must be built from normal forms."""

    def __init__(self, stated: Iterable[Term], atoms: Sequence[Term]) -> None:
        facts = [
            fact for fact in dict.fromkeys(map(_scalar, stated)) if all(var.sort.kind != "bool" for var in fact.free)
        ]
        names = [var for var in variables(*map(_scalar, atoms), *facts) if is_number(var)]
        spend(1500 + 100 * sum(fact.size for fact in facts))
        found = samples(names, facts)
        values = {var: found.values(var) for var in names}
        tame = np.ones(len(found), bool)
        for row in values.values():
            tame &= _is_tame(row, 6)
        for power in (part for part in subterms(*facts) if is_call(part, "exp", "pow")):
            tame &= _is_tame(found.values(power), 200) & (
                (found.values(power) != 0) | (found.values(power.args[0]) == 0)
            )
        kept = tame if tame.sum() >= FEWEST else np.ones(len(found), bool)
        self.count = int(kept.sum())
        self._batch = Batch(self.count)
        self._batch.values |= {var: row[kept] for var, row in values.items()}

    def values(self, term: Term, at: Mapping[Var, Array] | None = None) -> Array:
        """NaN where the term has no value, or is not about these atoms."""
        return self._read(term, at or {}, formula=False)

    def margins(self, formula: Term, at: Mapping[Var, Array] | None = None) -> Array:
        return self._read(formula, at or {}, formula=True)

    def fails(self, formula: Term, at: Mapping[Var, Array] | None = None) -> Array:
        return self.margins(formula, at) < -DOUBT

    def holds(self, formula: Term, at: Mapping[Var, Array] | None = None) -> bool:
        return not self.several(self.fails(formula, at))

    def several(self, marked: Array) -> bool:
        """Whether more cases are marked than rounding would explain."""
        return bool(marked.sum() > self.count // 250)

    def _read(self, term: Term, at: Mapping[Var, Array], formula: bool) -> Array:
        term, batch = _scalar(term), self._batch
        spend(50 + 5 * term.size)
        if not self.count or not term.free <= batch.values.keys() | at.keys():
            return np.full(self.count, np.nan)
        for var, value in at.items():
            batch = batch.given(var, value)
        with np.errstate(all="ignore"):
            return np.broadcast_to((batch.margin if formula else batch.value)(lowered(term)), self.count)


def cases(context: Context, goal: Term) -> TrialPoints:
    def unknowns(*terms: Term) -> list[Term]:
        return [atom for atom in context.atoms(*terms) if _is_unknown(atom) or isinstance(atom, Var)]

    stated = context.recall(unknowns.__name__, lambda: unknowns(*(fact.conclusion for fact in context.facts)))
    atoms = list(dict.fromkeys(stated + unknowns(goal)))
    return context.recall((TrialPoints, frozenset(atoms)), lambda: TrialPoints(_stated(context, atoms), atoms))


def _stated(context: Context, atoms: Sequence[Term]) -> list[Term]:
    stated = context.facts + [fact for atom in atoms if _is_unknown(atom) for fact in context.described(atom)]
    return [_cleared(context, part) for fact in stated for part in conjuncts(context.normal(fact.conclusion))]


def plausible(context: Context, goal: Term) -> bool:
    return cases(context, goal).holds(context.algebra.formula(goal))


def _cleared(context: Context, fact: Term) -> Term:
    """Cases are easier to build for `0 < x` than for `0 < 1/x`."""
    if not (found := context.gap(fact)) or len(found[1].terms) > 1:
        return fact
    upright = ((tuple((atom, max(power, -power)) for atom, power in row), c) for row, c in found[1].terms.items())
    return app(found[0], 0, Poly(upright).term)


def _is_tame(values: Array, digits: int) -> Array:
    return (values == 0) | ((np.abs(values) >= 10.0**-digits) & (np.abs(values) <= 10.0**digits))


@lru_cache(maxsize=1 << 14)
def _scalar(term: Term) -> Term:
    return Var(f"atom{term.order}", sort_of(term)) if _is_unknown(term) else rebuild(term, _scalar)


def _is_unknown(term: Term) -> bool:
    return is_opaque(term) or is_call(term, *RATES)
