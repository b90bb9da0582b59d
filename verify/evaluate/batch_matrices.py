"""The primitive operators on square matrices, in floating point. Rows and columns are the last two axes here."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from verify.evaluate.batch_forms import indexing
from verify.evaluate.batch_numbers import TOLERANCE, Array, Numbers, finite
from verify.language.terms import App, Bind, Term

if TYPE_CHECKING:
    from verify.evaluate.batch import Batch

_MOST_POWER = 1 << 12
_CALL_CELLS = 150  # what LAPACK takes for one small matrix, on the meter


def stacked(batch: Batch, matrix: Term) -> Numbers:
    """The matrices of all cases, with the size of each entry. They are NaN unless all cases have one order."""
    assert isinstance(matrix, Bind) and isinstance(matrix.body, Bind)
    rows = batch.opened(matrix)
    columns = rows.batch.opened(matrix.body)
    numbers, order = columns.batch.numbers(matrix.body.body), len(rows.batch.values[rows.var])

    def arranged(array: Array) -> Array:
        array = array.reshape((1,) * (columns.batch.axes - array.ndim) + array.shape)
        array = np.moveaxis(np.broadcast_to(array, (order, order, *array.shape[2:])), (1, 0), (-2, -1))
        return array if rows.passes is None else array + np.nan

    values = arranged(numbers.value)
    batch.meter.charge(values.size * order + _CALL_CELLS * values.size // max(order**2, 1), 3)
    return Numbers(values, arranged(numbers.size))


def _solvable(matrices: Array, usable: Array) -> Array:
    """LAPACK refuses a whole stack for one bad matrix."""
    return np.where(usable[..., None, None], matrices, np.eye(matrices.shape[-1]))


def _is_finite(matrices: Array) -> Array:
    return np.isfinite(matrices).all(axis=(-2, -1))


def _determinant(a: Numbers) -> Numbers:
    usable = _is_finite(a.value)
    value = np.where(usable, np.linalg.det(_solvable(a.value, usable)), np.nan)
    return Numbers(finite(value), a.size.sum(axis=-1).prod(axis=-1))


def _inverse(a: Numbers) -> Numbers:
    determinant = _determinant(a)
    usable = np.abs(determinant.value) > TOLERANCE * determinant.size
    value = np.where(usable[..., None, None], np.linalg.inv(_solvable(a.value, usable)), np.nan)
    size = np.abs(value)
    return Numbers(value, size @ a.size @ size + size.max(axis=(-2, -1), keepdims=True, initial=0))


def least_eigenvalue(a: Numbers) -> Numbers:
    """Of the symmetric part."""
    if not a.value.shape[-1]:
        return Numbers(np.zeros(a.value.shape[:-2]))
    symmetric = (a.value + a.value.swapaxes(-2, -1)) / 2
    usable = _is_finite(symmetric)
    value = np.linalg.eigvalsh(_solvable(symmetric, usable))[..., 0]
    return Numbers(np.where(usable, value, np.nan), a.size.sum(axis=(-2, -1)))


def _power(a: Numbers, exponent: Array) -> Numbers:
    exponent = exponent[..., None, None]
    if (exponent < 0).any():
        a = Numbers(*(np.where(exponent < 0, down, up) for down, up in zip(_inverse(a), a)))
    usable = np.abs(exponent) < _MOST_POWER
    count = np.where(usable, np.abs(exponent), 0).astype(np.intp)
    value = size = np.where(usable, np.eye(a.value.shape[-1]), np.nan)
    for digit in range(int(count.max(initial=0)).bit_length()):
        is_set = (count >> digit) % 2 == 1
        value, size = np.where(is_set, value @ a.value, value), np.where(is_set, size @ a.size, size)
        a = Numbers(a.value @ a.value, a.size @ a.size)
    return Numbers(finite(value), size * (1 + count))


def _entry(batch: Batch, term: App) -> Numbers:
    root, places = indexing(term)
    matrix, *others = root.parts

    def compute(home: Batch) -> Numbers:
        given = stacked(home, matrix)
        return _power(given, home.value(others[0])) if others else _inverse(given)

    whole = batch.once(root, compute)
    order, first = whole.value.shape[-1], batch.value(matrix.parts[0].parts[0])
    row, column = (batch.value(place) - first for place in places)
    inside = (row >= 0) & (row < order) & (row % 1 == 0) & (column >= 0) & (column < order) & (column % 1 == 0)
    if not inside.any():
        return Numbers(np.full(inside.shape, np.nan))
    cases = np.indices(whole.value.shape[:-2], sparse=True)
    at = (*cases, *(np.where(inside, place, 0).astype(np.intp) for place in (row, column)))
    return Numbers(np.where(inside, whole.value[at], np.nan), whole.size[at])


def _least_root(batch: Batch, term: App) -> Numbers:
    coefficients = [batch.value(arg).item() for arg in reversed(term.args)]
    return Numbers(np.array([np.roots(coefficients).real.min() if np.isfinite(coefficients).all() else np.nan]))


VALUES: dict[str, Callable[[Batch, App], Numbers]] = {
    "det": lambda batch, term: _determinant(stacked(batch, term.args[0])),
    "rayleigh_min": lambda batch, term: least_eigenvalue(stacked(batch, term.args[0])),
    "inv": _entry,
    "matrix_power": _entry,
    "least_root": _least_root,
}
