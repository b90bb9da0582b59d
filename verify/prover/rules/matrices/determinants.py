"""What the laws say of the determinants at hand: products, equal matrices, signs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

from verify.kernel.matrices import laws, matrix_law
from verify.kernel.theorems import Theorem
from verify.language.logic import disj, le, lt
from verify.language.matrices import spans
from verify.language.terms import Term, app
from verify.prover.context import Context
from verify.prover.indices import lookup, operators
from verify.prover.inference import as_binder, detached, premise
from verify.prover.lemmas import matches_of
from verify.prover.matches import Matcher
from verify.prover.rules.matrices.identities import (
    applied,
    calls,
    inherited,
    law_at,
    same_arrays,
    symmetric,
)
from verify.prover.strategy import Method


def equalities(context: Context, goal: Term) -> Iterator[Theorem]:
    expansions = list(_expansions(calls("det", goal)))
    yield from expansions
    for matrix in _matrices(context, goal):
        if (name := f"det_order_{spans(matrix)[0].parts[1]}") in laws():
            yield applied(context, law_at(name, matrix))
    for a, b in combinations(_matrices(context, goal, *(each.conclusion for each in expansions)), 2):
        if spans(a) == spans(b):
            rule = law_at("det_of_equals", a, B=b)
            if same := same_arrays(context, premise(rule)):
                yield detached(rule, same)


def signs(context: Context, goal: Term, method: Method) -> Iterator[Theorem]:
    """`method` proves the sign of a least eigenvalue."""
    for matrix in _matrices(context, goal):
        if sign := inherited(context, (signs, matrix), partial(_sign, context, matrix, method)):
            yield sign


def _matrices(context: Context, goal: Term, *others: Term) -> list[Term]:
    formulas = [goal, *others, *context.formulas] if "det" in operators(goal) else []
    return [call.args[0] for call in calls("det", *map(context.normal, formulas))]


def _expansions(determinants: Sequence[Term]) -> Iterator[Theorem]:
    """Each law whose left side is one of these, as it is written, and then those of the determinants on its right."""
    for determinant in determinants:
        names = ["det_product", "det_diagonal", "det_rank_one"]
        for name in [*names, "det_transpose"] if _is_transposed(determinant.parts[0]) else names:
            claim = laws()[name]
            left = replace(claim, conclusion=replace(claim.conclusion, formula=claim.conclusion.formula.parts[0]))
            for _, values in islice(matches_of(Matcher([determinant]), left, {}), 1):
                theorem = detached(matrix_law(name, {var.name: value for var, value in values.items()}))
                yield theorem
                factors = calls("det", theorem.conclusion.parts[1])
                yield from _expansions([each for each in factors if each.size < determinant.size])


def _is_transposed(matrix: Term) -> bool:
    rows = as_binder(matrix)
    return lookup(rows.body.parts[-1])[1][-2:] == (as_binder(rows.body).var, rows.var)


def _sign(context: Context, matrix: Term, method: Method) -> Theorem | None:
    if not (own := symmetric(context, matrix)):
        return None
    least, order = app("rayleigh_min", matrix), spans(matrix)[0].parts[1]
    empty = law_at("rayleigh_empty", matrix)
    for wanted in (disj(lt(0, least), le(order, 0)), le(0, least)):
        if known := context.deduce(wanted, empty) or method(context, wanted, 0):
            nonnegative = context.follows(le(0, least), known, empty)
            bounds = applied(context, law_at("det_definite", matrix), own, nonnegative)
            sign = le if wanted is le(0, least) else lt
            return context.follows(sign(0, app("det", matrix)), bounds, known)
    return None
