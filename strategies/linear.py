"""Exact vectors and matrices. A matrix is a list of rows."""

from __future__ import annotations

from fractions import Fraction
from typing import TypeAlias

from hypothesis import strategies as st

from strategies.scalars import Size, rationals, sequences, sizes

Matrix: TypeAlias = list[list[Fraction]]


def vectors(size: Size = None) -> st.SearchStrategy[list[Fraction]]:
    return sequences(rationals(), size)


@st.composite
def matrices(draw: st.DrawFn, rows: Size = None, columns: Size = None) -> Matrix:
    """Square, unless `columns` is given."""
    height = draw(sizes(rows))
    width = height if columns is None else draw(sizes(columns))
    return [draw(vectors(width)) for _ in range(height)]


@st.composite
def symmetric_matrices(draw: st.DrawFn, size: Size = None) -> Matrix:
    rows = draw(matrices(size))
    return [[rows[min(i, j)][max(i, j)] for j in range(len(rows))] for i in range(len(rows))]


@st.composite
def psd_matrices(draw: st.DrawFn, size: Size = None, *, definite: bool = False) -> Matrix:
    """A Gram matrix of any rank, plus a positive multiple of the identity if it is to be `definite`."""
    order = draw(sizes(size))
    rows = draw(matrices(order, st.integers(1, order)))
    ridge = draw(rationals(0, open_low=True)) if definite else Fraction(0)
    return [
        [sum((x * y for x, y in zip(a, b)), ridge if i == j else Fraction(0)) for j, b in enumerate(rows)]
        for i, a in enumerate(rows)
    ]
