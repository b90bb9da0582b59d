"""The places where a function of one variable can be extreme: stationary points, kinks, edges and open ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import sympy
from sympy import Expr, Symbol

from verify.derive.algebra import SignedSymbols
from verify.derive.roots import Root, roots
from verify.language.logic import comparison, conjuncts, le
from verify.language.terms import App, Term
from verify.symbolic import Untranslatable


class Inequality(NamedTuple):
    """That `gap` is nonnegative, or positive if `strict`."""

    gap: Expr
    strict: bool = False

    def at(self, x: Symbol, value: Expr) -> Inequality:
        return Inequality(self.gap.subs(x, value), self.strict)


@dataclass(frozen=True)
class CriticalPoint:
    kind: Literal["stationary", "kink", "edge", "open"]
    value: Expr
    side: int = 0  # where the domain lies from an edge or an open end: 1 above, -1 below
    root: Root | None = None  # how a stationary point was found
    slope: Expr | None = None
    needs: tuple[Inequality, ...] = ()  # for the stationary point to lie on its smooth piece


def bounds_in(algebra: SignedSymbols, *conditions: Term) -> list[Inequality]:
    """The comparisons among the conditions. What is left out only makes more candidates fail their checks."""
    found = []
    for part in (part for condition in conditions for part in conjuncts(condition)):
        match part:
            case App("in", (element, App("range", (low, high)))):
                found += bounds_in(algebra, le(low, element), le(element, high))
            case _ if sides := comparison(part):
                try:
                    gap = algebra.expression(sides[2] - sides[1])
                except Untranslatable:
                    continue
                gaps = {"eq": [gap, -gap], "ne": [gap**2]}.get(sides[0], [gap])
                found += [Inequality(each, sides[0] in ("lt", "ne")) for each in gaps]
    return found


def places(algebra: SignedSymbols, function: Expr, x: Symbol, bounds: list[Inequality]) -> Iterator[CriticalPoint]:
    pieces = list(_smooth_pieces(function, x))
    for piece, needs in pieces:
        slope = sympy.diff(piece, x)
        for root in roots(slope, x):
            yield CriticalPoint("stationary", algebra.tidy(root.value), 0, root, slope, needs)
    for gap in dict.fromkeys(need.gap for _, needs in pieces for need in needs):
        yield from (CriticalPoint("kink", algebra.tidy(root.value)) for root in roots(gap, x))
    yield from edges(algebra, x, bounds)
    for root in roots(sympy.denom(sympy.together(function)), x):
        yield from (CriticalPoint("open", root.value, side) for side in (1, -1))
    for side, end in (-1, sympy.oo), (1, -sympy.oo):
        if not any(
            bound.gap.subs(x, end).subs(dict.fromkeys(bound.gap.free_symbols, 1)) == -sympy.oo for bound in bounds
        ):
            yield CriticalPoint("open", end, side)


def edges(algebra: SignedSymbols, x: Symbol, bounds: list[Inequality]) -> Iterator[CriticalPoint]:
    for gap, strict in dict.fromkeys(bounds):
        for root in roots(gap, x):
            side = -1 if algebra.is_negative(sympy.diff(gap, x).subs(x, root.value)) else 1
            yield CriticalPoint("open" if strict else "edge", algebra.tidy(root.value), side)


def _smooth_pieces(function: Expr, x: Symbol) -> Iterator[tuple[Expr, tuple[Inequality, ...]]]:
    corners = (node for node in function.atoms(sympy.Abs, sympy.Min, sympy.Max, sympy.Piecewise) if node.has(x))
    corner = min(corners, key=sympy.default_sort_key, default=None)
    if corner is None:
        yield function, ()
        return
    options: list[tuple[Expr, list[Expr]]]
    if isinstance(corner, sympy.Abs):
        options = [(sign * corner.args[0], [sign * corner.args[0]]) for sign in (1, -1)]
    elif isinstance(corner, sympy.Piecewise):
        gaps = [test.gts - test.lts for test in corner.atoms(sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)]
        options = [(value, [sign * gap for gap in gaps]) for value, _ in corner.args for sign in (1, -1)]
    else:
        sign = 1 if isinstance(corner, sympy.Max) else -1
        options = [(arg, [sign * (arg - other) for other in corner.args if other != arg]) for arg in corner.args]
    for choice, gaps in options:
        for piece, needs in _smooth_pieces(function.xreplace({corner: choice}), x):
            yield piece, (*(Inequality(gap.xreplace({corner: choice}), True) for gap in gaps), *needs)


def clipped(value: Expr, ends: list[CriticalPoint]) -> Iterator[Expr]:
    """A point held back by one edge, or by two."""
    for held in [*combinations(ends, 1), *combinations(ends, 2)]:
        result = value
        for end in held:
            result = (sympy.Max if end.side > 0 else sympy.Min)(end.value, result)
        yield result
