"""Making a matrix positive semidefinite, by changing a variable that it is a multiple of, plus other terms."""

from __future__ import annotations

import numpy as np

from verify.evaluate.batch import Batch
from verify.evaluate.batch_matrices import least_eigenvalue, stacked
from verify.evaluate.batch_numbers import TOLERANCE, Array, Numbers
from verify.language.terms import ZERO, Bind, Term, Var, is_call

_AS_SQUARES = 0.7  # of the matrices that are drawn afresh; the rest get a multiple of the identity added


def definite_matrix(comparison: Term) -> Term | None:
    """The `M` of `0 <= rayleigh_min(M)`, strict or not."""
    if is_call(comparison, "le", "lt") and comparison.args[0] is ZERO and is_call(comparison.args[1], "rayleigh_min"):
        return comparison.args[1].args[0]
    return None


def made_definite(
    batch: Batch, var: Var, values: Array, condition: Term, is_fresh: Array, taste: Array, slack: float
) -> Array:
    """The values, unchanged in each case where they meet the condition and were asked for."""
    binders = []
    while isinstance(condition, Bind):
        binders.append(condition)
        condition = condition.body
    if not (matrix := definite_matrix(condition)):
        return values

    def at(trial: Array) -> Numbers:
        inner = batch.given(var, trial)
        for binder in binders:
            if binder.var in matrix.free:
                inner = inner.opened(binder).batch
        return stacked(inner, matrix)

    now, own = at(values), np.moveaxis(values, -1, -3)
    if now.value.shape != own.shape:
        return values
    step = 2 ** np.ceil(np.log2(1 + now.size.max(axis=(-2, -1), keepdims=True)))
    slope = ((at(np.moveaxis(own + step, -3, -1)).value - now.value) / step)[..., :1, :1]
    as_square = (is_fresh & (taste < _AS_SQUARES))[:, None, None]
    wanted = np.where(as_square, _square(own, taste / _AS_SQUARES), now.value)
    wanted = wanted + _shift(wanted, is_call(condition, "lt"), slack) * np.eye(own.shape[-1])
    moved = np.where(wanted == now.value, own, (wanted - (now.value - slope * own)) / slope)
    return np.moveaxis(np.where(np.isfinite(moved), moved, own), -3, -1)


def _square(factor: Array, luck: Array) -> Array:
    """`G @ transpose(G)`, of full rank for half of the cases."""
    order = factor.shape[-1]
    kept = factor * (np.arange(order) < 2 * order * luck[:, None, None])
    return kept @ kept.swapaxes(-2, -1)


def _shift(matrices: Array, is_strict: bool, slack: float) -> Array:
    """A round multiple of the identity that is enough to add."""
    least = least_eigenvalue(Numbers(matrices))
    noise = TOLERANCE * least.size
    lack = slack * least.size - least.value
    size = np.where(lack > noise, lack, np.where(least.size > 0, least.size / 4, 2))
    grain = 2 ** (np.floor(np.log2(size)) - 1)
    steps = np.floor(np.maximum(lack, 0) / grain + 1e-9) + 1 if is_strict else np.ceil(lack / grain - 1e-9)
    return np.where(lack >= -2 * noise if is_strict else lack > noise, steps * grain, 0)[..., None, None]
