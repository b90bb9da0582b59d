"""The numbers behind the picture of a witness's function: its values on a grid, and the witness's points."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from verify.language.claims import Point
from verify.language.mappings import is_real_valued
from verify.language.sorts import is_number, sort_of
from verify.language.terms import App, Num, Term, Var, app, is_call
from verify.output.slices import number

MOST_FUNCTIONS = 2  # of a sequence of them
_STEPS = {1: 161, 2: 29}  # along each axis, by dimension


class Graph(NamedTuple):
    grid: list[Any]  # the positions along each axis
    heights: Any
    marks: dict[str, list[tuple[float, ...]]]  # where the points of each variable lie in the picture


def graphs_of(var: Var, point: Point) -> Iterator[tuple[str, Graph]]:
    """For a real function of one or two coordinates, or the first of a list of them."""
    given = point.get(var, var)
    functions = {var.name: given}
    if is_call(given, "list") and var.sort.low:
        first = int(number(var.sort.low, point))
        functions = {f"{var.name}[{k}]": each for k, each in enumerate(given.args[:MOST_FUNCTIONS], first)}
    for name, function in functions.items():
        if is_real_valued(function) and (source := sort_of(function).argument):
            size = int(number(source.high, point)) if source.high else None
            if size in (None, *_STEPS):
                yield name, _graph(function, size, point)


def _graph(function: Term, size: int | None, point: Point) -> Graph:
    def height(*place: float) -> float:
        entries = tuple(Num(Fraction(each)) for each in place)
        return number(app("apply", function, App("list", entries) if size else entries[0]), point)

    marks = {var.name: places for var, given in point.items() if size and (places := _places(var, given, size, point))}
    reach = 1 + 1.2 * max((abs(x) for places in marks.values() for place in places for x in place), default=2)
    axis = np.linspace(-reach, reach, _STEPS[size or 1])
    if size == 2:
        return Graph([axis, axis], [[height(x, y) for x in axis] for y in axis], marks)
    on_curve = {name: [(x, height(x)) for (x,) in places] for name, places in marks.items()}
    return Graph([axis], [height(x) for x in axis], on_curve)  # type: ignore[arg-type]


def _places(var: Var, given: Term, size: int, point: Point) -> list[tuple[float, ...]]:
    rows = given.parts if var.sort.item and var.sort.item.kind == "seq" else [given]
    vectors = (row.args for row in rows if is_call(row, "list") and len(row.args) == size and is_number(row.args[0]))
    places = (tuple(number(entry, point) for entry in vector) for vector in vectors)
    return [place for place in places if all(map(isfinite, place))]
