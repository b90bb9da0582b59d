"""Recognising squares that are multiplied out, as in `2*a*b <= a^2 + b^2` or `a^2 + a*b + b^2 >= 0`."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations

from flint import fmpq

from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Exponent, Monomial, Poly, is_compound, monomial, raised
from verify.kernel.signs import NONNEGATIVE, NONPOSITIVE
from verify.language.terms import Term

_HALF = Fraction(1, 2)


def is_sum_of_squares(poly: Poly, algebra: Algebra) -> bool:
    """Whether it is a nonnegative quadratic form in the roots of its own terms, with no factor to take out first."""
    if any(exponent > 0 for _, exponent in poly.common) or any(map(is_compound, poly.atoms)):
        return False
    poly = Poly((powers, c * _mirroring(powers, algebra)) for powers, c in poly.terms.items())
    positive = [powers for powers, coefficient in poly.ordered if coefficient > 0]
    squares = [powers for powers in positive if all(_has_root(algebra, *power) for power in powers)]
    signed = [Poly.of(monomial(raised(powers, _HALF))) for powers in squares]
    unsigned = [algebra.power(Poly.of(powers), _HALF) for powers in squares]
    return any(_completes(poly, squares, roots, algebra) for roots in (signed, unsigned))


def _mirroring(powers: Monomial, algebra: Algebra) -> int:
    """The factor by which a term changes when each atom that is known to be negative stands for its opposite."""
    return (-1) ** sum(exponent % 2 == 1 and algebra.sign(atom) <= NONPOSITIVE for atom, exponent in powers)


def _has_root(algebra: Algebra, atom: Term, exponent: Exponent) -> bool:
    return exponent % 2 == 0 or algebra.sign(atom) <= NONNEGATIVE or algebra.sign(atom) <= NONPOSITIVE


def _completes(poly: Poly, squares: list[Monomial], roots: list[Poly], algebra: Algebra) -> bool:
    rest, size = dict(poly.terms), len(roots)
    form = [[fmpq(0)] * size for _ in roots]
    for at, square in enumerate(squares):
        form[at][at] = rest.pop(square)
    for i, j in combinations(range(size), 2):
        match algebra.product([roots[i], roots[j]]).ordered:
            case [(powers, scale)] if powers in rest:
                form[i][j] = form[j][i] = rest.pop(powers) / scale / 2
    return not rest and _is_semidefinite(form)


def _is_semidefinite(form: list[list[fmpq]]) -> bool:
    """By completing one square after another."""
    if not form:
        return True
    (pivot, *first), *rows = form
    if pivot <= 0:
        return pivot == 0 and not any(first) and _is_semidefinite([row[1:] for row in rows])
    return _is_semidefinite([[entry - row[0] * top / pivot for entry, top in zip(row[1:], first)] for row in rows])
