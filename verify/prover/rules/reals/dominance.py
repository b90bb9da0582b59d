"""Comparing two sums of positive terms term by term: each on the smaller side against a share of one on the larger."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from math import ceil
from typing import TypeAlias

import numpy as np

from verify.evaluate.batch_numbers import Array
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import le, lt
from verify.language.terms import Term, is_call
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.inference import by_cases
from verify.prover.monomials import by_exponentials, has_exp, strict_sign
from verify.prover.numerical import DOUBT, TrialPoints, cases

Pair: TypeAlias = tuple[Term, Term, Fraction]  # a small term, and the share of a large one that covers it

MOST_TERMS = 4
SHARES = 60  # a share is a multiple of its reciprocal


def by_dominant_terms(context: Context, goal: Term, level: int) -> Theorem | None:
    found = context.gap(goal)
    if not found or found[0] == "eq" or not has_exp(found[1]):
        return None
    numbers, poly = cases(context, goal), found[1]
    groupings = [_sides(context, parts) for parts in (by_exponentials(poly), [Poly([term]) for term in poly.ordered])]
    for larger, smaller in filter(None, groupings):
        if pairs := _assignment(numbers, larger, smaller):
            return _summed(context, goal, pairs, level)
    if context.depth > 1:
        return None
    for larger, smaller in filter(None, groupings):
        for small, big in product(smaller, larger):
            below = numbers.margins(le(small, big)) > 0
            if 0 < below.mean() < 1 and all(_assignment(numbers, larger, smaller, side) for side in (below, ~below)):
                return by_cases(
                    context, goal, [le(small, big)], lambda branch, goal: by_dominant_terms(branch, goal, level)
                )
    return None


def _sides(context: Context, parts: list[Poly]) -> tuple[list[Term], list[Term]] | None:
    """The positive parts, and the sizes of the negative ones."""
    signs = [strict_sign(context, part) for part in parts]
    if 0 in signs or len(parts) < 3 or max(signs.count(1), signs.count(-1)) > MOST_TERMS:
        return None
    return [part.term for part, s in zip(parts, signs) if s > 0], [
        (-part).term for part, s in zip(parts, signs) if s < 0
    ]


def _assignment(
    numbers: TrialPoints, larger: list[Term], smaller: list[Term], among: Array = True
) -> list[Pair] | None:
    options = [[(small, big, s) for big in larger if (s := _share(numbers, small, big, among))] for small in smaller]
    for pairs in product(*options):
        if all(sum(share for _, other, share in pairs if other is big) <= 1 for big in larger):
            return list(pairs)
    return None


def _summed(context: Context, goal: Term, pairs: list[Pair], level: int) -> Theorem | None:
    numbers, steps = cases(context, goal), []
    for small, big, share in pairs:
        strict = is_call(context.algebra.formula(goal), "lt") and (numbers.margins(lt(small, share * big)) > 0).all()
        if not (step := context.prove((lt if strict else le)(small, share * big), level)):
            return None
        steps.append(step)
    outcome = solver.attempt(context, goal, steps, 1, lumped=context.atoms(goal))
    theorem = outcome if isinstance(outcome, Theorem) else context.deduce(goal, *steps, level=1)
    return theorem and explained(theorem, "compare the two sides term by term")


def _share(numbers: TrialPoints, small: Term, big: Term, among: Array) -> Fraction | None:
    """The least share of the large term that seems to cover the small one."""
    ratios = numbers.values(small / big)
    most = ratios[np.isfinite(ratios) & among].max(initial=0)
    return Fraction(ceil((most - DOUBT) * SHARES) or 1, SHARES) if 0 < most <= 1 + DOUBT else None
