"""The rules that evaluate, exactly or in ball arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx

from verify.budget import Budget, spend
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.evaluate.intervals import bounds
from verify.kernel.theorems import Theorem, grant, rule
from verify.language.logic import conj, implies, le, lt
from verify.language.sorts import is_formula, is_number
from verify.language.terms import Term, Var

Box: TypeAlias = Mapping[Var, tuple[Fraction, Fraction]]

MOST_BINARY_EXPONENT = 4096


@rule
def computed(formula: Term) -> Theorem | None:
    """A formula with no free variable, if exact evaluation finds it defined and true."""
    if formula.free or not is_formula(formula):
        return None
    try:
        return grant(formula) if truth(formula, {}) else None
    except (Undefined, Undecided):
        return None


@rule
def enclosure(constant: Term, bits: int) -> Theorem | None:
    """Rational bounds on a term with no free variable, about `bits` binary digits apart."""
    if not is_number(constant) or not 2 <= bits <= MOST_BINARY_EXPONENT:
        return None
    with ctx.workprec(bits + 64):
        found = bounds(constant, {})
    if not found:
        return None
    with ctx.workprec(bits):
        low, high = _fraction(found.low.lower()), _fraction(found.high.upper())
    return None if low is None or high is None else grant(conj(le(low, constant), le(constant, high)))


@rule
def positive_on(term: Term, box: Box, most_boxes: int, budget: Budget) -> Theorem | None:
    """That a term is positive on a box, by halving it until every part shows as much."""
    if not is_number(term):
        return None
    box = {var: (Fraction(low), Fraction(high)) for var, (low, high) in box.items()}
    pending: list[Box] = [box]
    for _ in range(most_boxes):
        budget.check()
        spend(12 * term.size)
        part = pending.pop()
        found = bounds(term, part)
        if not (found and found.low > 0):
            sides = [var for var in part if box[var][0] < box[var][1]]
            if not sides or found and found.high <= 0:
                return None
            widest = max(sides, key=lambda var: (part[var][1] - part[var][0]) / (box[var][1] - box[var][0]))  # noqa: B023
            low, high = part[widest]
            pending += [{**part, widest: (low, (low + high) / 2)}, {**part, widest: ((low + high) / 2, high)}]
        if not pending:
            inside = conj(*(conj(le(low, var), le(var, high)) for var, (low, high) in box.items()))
            return grant(implies(inside, lt(0, term)))
    return None


def _fraction(exact: arb) -> Fraction | None:
    mantissa, exponent = map(int, exact.man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < MOST_BINARY_EXPONENT else None
