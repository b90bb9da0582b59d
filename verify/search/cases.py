"""Building cases that meet the hypotheses, one variable after another.

Each number is *asked for* and then moved as little as its bounds demand. Asking for NaN draws it afresh, and asking
for an infinity puts it at its bound, where it stays as the other numbers change.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verify.evaluate.batch import Batch, Meter
from verify.evaluate.batch_numbers import Array
from verify.language.terms import Var
from verify.search.constructors import arrays
from verify.search.placement import Placement, Room, fill
from verify.search.plans import Plan, leaf
from verify.search.shapes import Shape


@dataclass
class Population:
    shape: Shape
    plan: Plan
    values: Array
    rooms: dict[Var, Room]
    batch: Batch

    @cached_property
    def asked(self) -> Array:
        """The values again, with an infinity for each that is at a bound."""
        asked = self.values.copy()
        for var, room in self.rooms.items():
            if leaf(var.sort).kind != "bool":
                part = self.shape.part(asked, var)
                part[...] = np.where(part == room.high, np.inf, np.where(part == room.low, -np.inf, part))
        return asked

    @cached_property
    def margins(self) -> Array:
        """A row for each condition. Where it has no value it fails."""
        margins = np.empty((len(self.shape.space.conditions), self.batch.count))
        for row, condition in enumerate(self.shape.space.conditions):
            margins[row] = self.batch.margin(condition)
        return np.fmax(margins, -1)

    @cached_property
    def valid(self) -> Array:
        return (self.margins > 0).all(axis=0) & np.isfinite(self.values).all(axis=0)

    @cached_property
    def conclusion(self) -> Array:
        return np.broadcast_to(self.batch.margin(self.shape.space.conclusion), self.batch.count)

    def case(self, column: int) -> Individual:
        return Individual(self.shape, self.plan, self.values[:, column].copy(), self.asked[:, column].copy())


class Individual(NamedTuple):
    shape: Shape
    plan: Plan
    values: Array
    asked: Array

    def batch(self) -> Batch:
        return self.shape.filled(self.values[:, None], Meter())


@dataclass
class Builder:
    rng: np.random.Generator
    meter: Meter

    def build(self, shape: Shape, plan: Plan, asked: Array, draws: Array = None, slack: float = 0.0) -> Population:
        """`slack` keeps each number this far inside its bounds, relatively, so that rounding cannot push it out."""
        count = asked.shape[1]
        batch = shape.batch(count, self.meter)
        values, rooms = np.empty_like(asked), {}
        if draws is None and np.isnan(asked).any():
            draws = self.draws(shape, count)
        for group in plan:
            placements = []
            for step in group:
                taste, luck = self.rng.random((2, count))
                parts = shape.part(asked, step.var), None if draws is None else shape.part(draws, step.var)
                nearness = 10 ** (-1 - np.floor(9 * luck**2))
                placements.append(Placement(shape, batch, step, taste, nearness, slack, *parts))
            for step, (found, room) in zip(group, fill(placements)):
                batch.values[step.var], rooms[step.var] = shape.part(values, step.var), room
                batch.values[step.var][...] = found
        return Population(shape, plan, values, rooms, batch)

    def draws(self, shape: Shape, count: int, styles: int = arrays.STYLES) -> Array:
        """Signed numbers that say where in its interval each value lies."""
        rng, landmarks = self.rng, shape.space.landmarks
        style = rng.integers(0, styles, count)
        draws = arrays.numbers(rng, shape.height, style)
        self.meter.charge(draws.size // 3, 30)
        if not shape.height:
            return draws
        alike, marked = draws[:, 3::10], draws[:, 1::7]
        alike[...] = np.where(rng.random(alike.shape) < 0.7, alike[0], alike)  # bounds are tight at equal values
        marks = np.copysign(rng.choice(landmarks, marked.shape), marked)
        marked[...] = np.where(rng.random(marked.shape) < 0.4, marks, marked)
        for var, lengths in shape.lengths.items():
            part = shape.part(draws, var)
            if leaf(var.sort).kind == "bool":
                part[...] = arrays.subsets(rng, part.shape)
            for axis, length in enumerate(lengths):
                if length > 2 and var.sort.kind == "seq":
                    view = part.swapaxes(0, axis)
                    arrays.patterned(rng, view, (style > 2) & (leaf(var.sort).kind != "bool"))
                    self.meter.charge(view.size // 6, 30)
            if len(lengths) > 1 and part.size:
                arrays.banded(rng, part)
            if twin := next((other for other in shape.lengths if other.sort == var.sort and lengths), None):
                part[..., 3::10] = shape.part(draws, twin)[..., 3::10]
        return draws
