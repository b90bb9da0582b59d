"""Following the gradient, which beats trial and error on a smooth margin with many variables or a narrow valley.

This is limited-memory BFGS. One batch gives the gradient by differences, and another tries every step length.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from verify.evaluate.batch_numbers import Array
from verify.search.ascent import Objective, Summit
from verify.search.cases import Builder, Population

_NUDGE = 1e-6
_LENGTHS = 2.0 ** np.arange(5, -13, -1.0)
_MEMORY = 8
_MOST_LOG = 600  # of a factor that a float can hold


def descend(start: Summit, objective: Objective, builder: Builder, look: Callable[[Population], bool]) -> Summit:
    """Move the real numbers that are not at a bound, by factors or by amounts, until `look` says to stop."""
    case, by_factors = start.case, builder.rng.random() < 0.6
    shape = case.shape
    free = np.isfinite(case.asked) & ~shape.truths & ~shape.integers & ((case.values != 0) | (not by_factors))
    units = np.array([np.abs(case.values[rows]).max(initial=0) or 1.0 for rows in shape.rows.values()])[shape.owners]

    def built(moves: Array) -> Population:
        asked, values = np.repeat(case.asked[:, None], moves.shape[1], axis=1), case.values[free, None]
        factors = np.exp(np.clip(moves, -_MOST_LOG, _MOST_LOG))
        asked[free] = values * factors if by_factors else values + units[free, None] * moves
        return builder.build(shape, case.plan, asked)

    best, here, history = start, np.zeros(free.sum()), list[tuple[Array, Array]]()
    earlier: tuple[Array, Array] | None = None
    while free.any():
        scores = objective(built(here[:, None] + _NUDGE * np.eye(len(here), len(here) + 1)))
        change = scores[:-1] - scores[-1]
        gradient = np.where(np.abs(change) < 0.01, change / _NUDGE, 0)  # a jump is no slope
        if not gradient.any():
            break
        if earlier and (here - earlier[0]) @ (gradient - earlier[1]) > 0:
            history = [*history[1 - _MEMORY :], (here - earlier[0], gradient - earlier[1])]
        moves = here[:, None] - _direction(gradient, history)[:, None] * _LENGTHS
        cases = built(moves)
        scores = objective(cases)
        column, going = scores.argmin(), look(cases)
        if not scores[column] < best.score - 1e-4 * abs(best.score):
            break
        best = Summit(cases.case(int(column)), float(scores[column]))
        earlier, here = (here, gradient), moves[:, column]
        if not going:
            break
    return best


def _direction(gradient: Array, history: list[tuple[Array, Array]]) -> Array:
    """The gradient, corrected for the curvature that the last steps have shown."""
    if not history:
        return gradient / np.abs(gradient).max() / 4
    direction, shares = gradient, []
    for step, turn in reversed(history):
        shares.append(step @ direction / (step @ turn))
        direction = direction - shares[-1] * turn
    step, turn = history[-1]
    direction = direction * (step @ turn) / (turn @ turn)
    for (step, turn), share in zip(history, reversed(shares)):
        direction = direction + step * (share - turn @ direction / (step @ turn))
    return np.nan_to_num(direction)
