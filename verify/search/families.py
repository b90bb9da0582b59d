"""Small definite functions, simplest first, with their curvatures and slopes as a grid measures them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from verify.evaluate.batch import Batch
from verify.evaluate.batch_forms import lowered
from verify.language.reading import read_term
from verify.language.terms import ZERO, Term, Var, substitute

S, U = Var("s"), Var("u")
HUGE = 40.0  # a larger measurement stands for no bound at all
_HUBER = "({0}^2/2 if abs({0}) <= 1 else abs({0}) - 1/2)"
_OF_ONE = (
    "s^2/2", "abs(s)", "s", _HUBER.format("s"), "-s^2/2", "max(s, 0)", "-s", "s^4", "min(s, 1)", "s^3", "0",
    "max(s, 0)^2/2", "max(abs(s), s^2)", "s^2/2 + abs(s)", "s^2/2 + max(s, 0)^2", "max(abs(s) - 1, 0)", "-abs(s)",
    "max(3*s, -s)", "s*abs(s)/2", "min(max(s, -1), 1)", "s^2/8 + " + _HUBER.format("s"), "min(abs(s), 1)",
    "(s^2/2 if abs(s) <= 1 else 1 - max(2 - abs(s), 0)^2/2)", "max(abs(s) - 1, 0)^2/2", "(1 if s > 0 else 0)",
    "-" + _HUBER.format("s"), "exp(s)", "exp(-s)", "sin(s)", "-s^3",
)  # fmt: skip
_OF_TWO = (
    "s^2/2 + 2*u^2", "abs(s) + 2*abs(u)", "s*u", "s^2/2", "max(abs(s), abs(u))", "(s + u)^2/4", "max(s, u)",
    "max(0, s + 3*abs(u))", "s^2/2 + 5*u^2", "s^2/2 - u^2/2", "s^2 + s*u + u^2", "abs(s - u) + abs(s + u)/4",
    _HUBER.format("s") + " + u^2/2", "s", "max(s, u, 0)",
)  # fmt: skip
_PLANE_MAPS = (("u", "-s"), ("s + u", "u - s"), ("s", "0"), ("u", "s"), ("(3*s + 4*u)/5", "(3*u - 4*s)/5"), ("u", "0"))


class ShapeFamily(NamedTuple):
    """The entries of a value, in the first one or two coordinates. A function of one is applied to each in turn."""

    texts: tuple[str, ...]
    arity: int

    @property
    def terms(self) -> list[Term]:
        return [_read(text) for text in self.texts]

    def value(self, coordinates: Sequence[Term], count: int | None) -> list[Term]:
        """`count` entries, or with None the one of a number."""
        if self.arity == 2:
            entries = [substitute(term, dict(zip((S, U), coordinates))) for term in self.terms]
        else:
            entries = [substitute(self.terms[0], {S: each}) for each in coordinates]
            entries = [reduce(Term.__add__, entries)] if count is None and entries else entries
        size = 1 if count is None else count
        return [*entries, *[ZERO] * size][:size]


class Measures(NamedTuple):
    least_curvature: float
    most_curvature: float
    least_slope: float  # along the first coordinate
    most_slope: float
    steepness: float
    has_kink: bool
    has_jump: bool


@cache
def _read(text: str) -> Term:
    return read_term(text)


def families(coordinates: int, is_number: bool) -> list[ShapeFamily]:
    alone = [ShapeFamily((text,), 1) for text in _OF_ONE]
    if coordinates < 2:
        return alone if is_number else [alone[2], alone[6], *alone]
    plane = (
        [ShapeFamily((text,), 2) for text in _OF_TWO] if is_number else [ShapeFamily(texts, 2) for texts in _PLANE_MAPS]
    )
    return [*plane, *alone[:4], *alone[6:7]]


@cache
def measures(family: ShapeFamily, coordinates: int, is_number: bool) -> Measures:
    """By differences along lines in several directions."""
    step, line = 2.0**-8, np.array([0, 0.5, 1, 1.5, 2, 3, 64, 4096])
    line = np.concatenate([line, -line[1:]])
    angles = np.arange(32) * np.pi / 32 if family.arity == 2 else np.zeros(1)
    s, u, angle = (each.ravel() for each in np.meshgrid(line, line if family.arity == 2 else [0.0], angles))

    def values(move: float) -> np.ndarray:
        batch = Batch(len(s))
        batch.values |= {S: s + move * np.cos(angle), U: u + move * np.sin(angle)}
        return np.array([np.broadcast_to(batch.value(lowered(term)), len(s)) for term in family.terms])

    before, here, after = values(-step), values(0), values(step)
    bends, slopes = np.nan_to_num((before - 2 * here + after) / step**2), np.nan_to_num((after - here) / step)
    near = np.maximum(np.abs(s), np.abs(u)) <= 3
    copies = coordinates if family.arity == 1 and is_number else 1

    def bounded(value: float) -> float:
        return round(float(value), 2) if abs(value) < HUGE else float(np.copysign(np.inf, value))

    steepness = np.sqrt(copies * (slopes**2).sum(axis=0)).max()
    sharpest = np.abs(bends[:, near]).max() * step
    extremes = bends.min(), bends.max(), slopes.min(), slopes.max(), steepness
    return Measures(*map(bounded, extremes), bool(sharpest > 0.45), bool(sharpest > HUGE))  # type: ignore[call-arg,arg-type]
