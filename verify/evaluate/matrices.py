"""The exact values of the primitive operators on square matrices."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias

from flint import fmpq, fmpq_mat, fmpq_poly

from verify.evaluate.arithmetic import HALF, ONE, ZERO, add, call, divide, extreme, multiply, negative, sign, subtract
from verify.evaluate.errors import Undecided
from verify.evaluate.reals import Number, Real
from verify.evaluate.values import Sequence, Value

Rows: TypeAlias = list[list[Number]]

MAX_ORDER = 40  # rows of a matrix
MAX_POWER = 10_000


def _rows(matrix: Sequence) -> Rows:
    if len(matrix.items) > MAX_ORDER:
        raise Undecided(f"a matrix has more than {MAX_ORDER} rows")
    return [list(row.items) for row in matrix.items]


def _like(matrix: Sequence, rows: Rows) -> Sequence:
    return Sequence(matrix.low, tuple(Sequence(matrix.low, tuple(row)) for row in rows))


def _identity(order: int) -> Rows:
    return [[ONE if i == j else ZERO for j in range(order)] for i in range(order)]


def _eliminated(rows: Rows) -> tuple[Number, Rows | None]:
    """The determinant and the inverse, by Gauss-Jordan elimination."""
    order = len(rows)
    determinant: Number = ONE
    rows = [row + unit for row, unit in zip(rows, _identity(order))]
    for column in range(order):
        found = next((place for place in range(column, order) if sign(rows[place][column])), None)
        if found is None:
            return ZERO, None
        rows[column], rows[found] = rows[found], rows[column]
        pivot = rows[column][column]
        determinant = multiply(determinant, pivot if found == column else negative(pivot))
        rows[column] = [divide(number, pivot) for number in rows[column]]
        for place, row in enumerate(rows):
            if place != column:
                rows[place] = [subtract(a, multiply(row[column], b)) for a, b in zip(row, rows[column])]
    return determinant, [row[order:] for row in rows]


def _inverse(matrix: Sequence) -> Sequence | None:
    rows = _eliminated(_rows(matrix))[1]
    return None if rows is None else _like(matrix, rows)


def _product(a: Rows, b: Rows) -> Rows:
    return [[reduce(add, map(multiply, row, column)) for column in zip(*b)] for row in a]


def _power(matrix: Sequence, exponent: fmpq) -> Sequence | None:
    if abs(exponent) > MAX_POWER:
        raise Undecided(f"a power of a matrix is above {MAX_POWER}")
    base = _rows(matrix) if exponent >= 0 else _eliminated(_rows(matrix))[1]
    if base is None:
        return None
    result = _identity(len(base))
    for digit in f"{abs(int(exponent.p)):b}":
        result = _product(result, result)
        if digit == "1":
            result = _product(result, base)
    return _like(matrix, result)


def _rayleigh_min(matrix: Sequence) -> Number:
    """The least eigenvalue of the symmetric part."""
    given = _rows(matrix)
    rows = [[multiply(add(a, b), HALF) for a, b in zip(row, column)] for row, column in zip(given, zip(*given))]
    least = partial(extreme, "min")
    if all(number == ZERO for i, row in enumerate(rows) for number in row[:i]):
        return reduce(least, (row[i] for i, row in enumerate(rows))) if rows else ZERO
    if all(isinstance(number, fmpq) for row in rows for number in row):
        factors = fmpq_mat(rows).charpoly().factor()[1]  # type: ignore[arg-type]
        return reduce(least, (_least_root(factor) for factor, _ in factors))
    if len(rows) > 2:
        raise Undecided("the eigenvalues of a matrix of irrational numbers are out of reach beyond two rows")
    (a, b), (_, c) = rows
    middle, half_gap = multiply(add(a, c), HALF), multiply(subtract(a, c), HALF)
    return subtract(middle, call("sqrt", add(multiply(half_gap, half_gap), multiply(b, b))))


def _least_root(irreducible: fmpq_poly) -> Number:
    """Of a polynomial whose roots are all real."""
    match irreducible.coeffs():
        case [b, a]:
            return -b / a
        case [c, b, a]:
            middle = -b / (2 * a)
            return subtract(middle, call("sqrt", middle**2 - c / a))
    return Real("least_root", *irreducible.coeffs())


def _checked_root(*coefficients: Number) -> Number:
    """`least_root`, as it stands in a value that was written out."""
    if len(coefficients) > 1 and all(isinstance(each, fmpq) for each in coefficients) and coefficients[-1] != 0:
        root = Real("least_root", *coefficients)
        if root.ball.is_finite():
            return root
    raise Undecided("the roots of this polynomial are out of reach")


VALUES: dict[str, Callable[..., Value]] = {
    "det": lambda matrix: _eliminated(_rows(matrix))[0],
    "inv": _inverse,
    "rayleigh_min": _rayleigh_min,
    "matrix_power": _power,
    "least_root": _checked_root,
}
