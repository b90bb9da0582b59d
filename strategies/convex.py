"""Convex functions of a given smoothness and strength."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st


@dataclass(frozen=True)
class PiecewiseQuadratic:
    """A sum over coordinates. Each has one curvature within `widths` of the `minimiser`, and another beyond."""

    minimiser: tuple[Fraction, ...]
    widths: tuple[Fraction, ...]
    near: tuple[Fraction, ...]
    far: tuple[Fraction, ...]

    def _parts(self, x: Sequence[Fraction]) -> list[tuple[Fraction, Fraction, Fraction, Fraction]]:
        """For each coordinate: its offset, the part of that beyond the width, and the two curvatures."""
        offsets = [a - centre for a, centre in zip(x, self.minimiser, strict=True)]
        beyond = [s - max(-width, min(s, width)) for s, width in zip(offsets, self.widths)]
        return list(zip(offsets, beyond, self.near, self.far))

    def __call__(self, x: Sequence[Fraction]) -> Fraction:
        return sum((near * s**2 + (far - near) * b**2 for s, b, near, far in self._parts(x)), Fraction(0)) / 2

    def grad(self, x: Sequence[Fraction]) -> list[Fraction]:
        return [near * s + (far - near) * b for s, b, near, far in self._parts(x)]


def convex_functions(
    dimension: int, smoothness: Fraction | int = 1, strength: Fraction | int = 0
) -> st.SearchStrategy[PiecewiseQuadratic]:
    """Smooth and strongly convex with these constants. Quadratics and Huber's functions are among them."""
    if not 0 <= strength <= smoothness:
        raise ValueError(f"the strength {strength} must lie between 0 and the smoothness {smoothness}")

    def each(low: int, high: int) -> st.SearchStrategy[tuple[Fraction, ...]]:
        return st.tuples(*[st.fractions(low, high, max_denominator=8)] * dimension)

    curvatures = each(0, 1).map(lambda shares: tuple(strength + share * (smoothness - strength) for share in shares))
    return st.builds(PiecewiseQuadratic, each(-4, 4), each(0, 4), curvatures, curvatures)
