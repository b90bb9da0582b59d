"""Giving variables their values, once those before them in the plan have theirs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from verify.evaluate.batch import TIE, Batch
from verify.evaluate.batch_numbers import Array
from verify.language.terms import Bind, is_call
from verify.search.constructors import arrays
from verify.search.matrices import made_definite
from verify.search.plans import POSITIONS, Bound, Recipe, Step, axes, leaf
from verify.search.shapes import Shape
from verify.search.solution_sets import EVERYTHING, Union, meet

_MOST_SETTLED = 9  # entries of a fixed point
_NEWTON_STEPS = 6


class Room(NamedTuple):
    """The interval that each number may lie in, and whether its ends are excluded."""

    low: Array
    high: Array
    open_low: Array = False
    open_high: Array = False


def _is_usable(low: Array, high: Array) -> Array:
    return np.less_equal(low, high) & (low < np.inf) & (high > -np.inf)


def fill(group: list[Placement]) -> Iterator[tuple[Array, Room]]:
    """The values of each variable of a group, and the room that they had."""
    recursive = any(bound.recursive for rule in group[0].rules for bound in rule.bounds)
    found = _in_order(group) if recursive or len(group) > 1 else [group[0].placed()]
    for placement, (values, room) in zip(group, found):
        yield (values if len(group) > 1 else placement.finished(values, room)), room


def _in_order(group: list[Placement]) -> list[tuple[Array, Room]]:
    """Run recursions forward, side by side. The entries not yet filled are NaN, and so bound nothing."""
    values = [np.full(each.asked.shape, np.nan) for each in group]
    rooms = [Room(*(np.empty(array.shape, dtype=kind) for kind in (float, float, bool, bool))) for array in values]
    starts = [each.shape.number(axes(each.step.var.sort)[0][0]) for each in group]
    turns = [(start + place, member) for member, start in enumerate(starts) for place in range(len(values[member]))]
    for index, member in sorted(turns):
        whole, place = group[member], index - starts[member]
        batch = whole.batch.given(POSITIONS[0], np.array([float(index)]))
        for each, array in zip(group, values):
            batch = batch.given(each.step.var, array)
        drawn = None if whole.drawn is None else whole.drawn[place]
        one = replace(whole, batch=batch, asked=whole.asked[place], drawn=drawn, place=place)
        found, room = one.placed()
        values[member][place] = one.finished(found, room) if found.ndim > 1 else found
        for array, part in zip(rooms[member], room):
            array[place] = part
    return list(zip(values, rooms))


@dataclass
class Placement:
    """The making of one variable's values."""

    shape: Shape
    batch: Batch
    step: Step
    taste: Array  # a random number for each case, which settles the choices that nothing else does
    nearness: Array  # how close, relatively, each case comes to a bound that it may not touch
    slack: float
    asked: Array
    drawn: Array
    place: int | None = None  # set while one entry or row of a recursion is being made

    @property
    def rules(self) -> tuple[Recipe, ...]:
        return (*self.step.rules, *self.step.wishes)

    def placed(self) -> tuple[Array, Room]:
        """Each number within its bounds."""
        if not self.asked.size:
            return self.asked, Room(*EVERYTHING)
        var, batch = self.step.var, self.batch
        indices = list(zip(POSITIONS, axes(var.sort), self.shape.lengths[var]))
        for position, (low, _), length in reversed(indices[self.place is not None :]):
            batch = batch.along(position, batch.column(self.shape.number(low) + np.arange(length, dtype=float)))
        room = self._room(batch, self.asked)
        return self._placed(room, self.asked, self.drawn), room

    def finished(self, values: Array, room: Room) -> Array:
        """The numbers made to meet the conditions that are not bounds."""
        if not values.size:
            return values
        for rule in self.rules:
            if rule.method in ("descend", "ascend"):
                values = arrays.descending(values)[:: 1 if rule.method == "descend" else -1]
                values = self._placed(room, values, None) if np.size(room.low) * np.size(room.high) > 1 else values
            if rule.method == "settle" and self.place is None and values[..., 0].size <= _MOST_SETTLED:
                values = self._settled(values, rule)
            if rule.method == "lift" and self.place is None:
                is_fresh = np.isnan(self.asked).reshape(-1, values.shape[-1]).all(axis=0)
                values = made_definite(
                    self.batch, self.step.var, values, rule.condition, is_fresh, self.taste, self.slack
                )
        if scans := [rule for rule in self.rules if rule.method == "scan"]:
            values = self._scanned(values, room, scans)
        stretches = [rule for rule in self.rules if rule.method == "stretch" and (self.place is None or not rule.axis)]
        return self._stretched(values, room, stretches) if stretches else values

    def _room(self, batch: Batch, asked: Array) -> Room:
        room = Room(*((0.0, 1.0) if leaf(self.step.var.sort).kind == "bool" else EVERYTHING))
        for rules, optional in ((self.step.rules, False), (self.step.wishes, True)):
            found = [(bound, bound.solve(batch)) for rule in rules for bound in rule.bounds]
            for bound, pieces in sorted(found, key=lambda each: len(each[1])):
                narrower = self._narrowed(room, bound, pieces, asked)
                if optional:
                    fits = _is_usable(narrower.low, narrower.high)
                    narrower = Room(*(np.where(fits, new, old) for new, old in zip(narrower, room)))
                room = narrower
                self.batch.meter.charge(asked.size, 2 * len(pieces))
        if self.step.var in self.shape.space.range_ends:
            reach = self.shape.reach + 2
            high = np.fmin(room.high, np.fmax(room.low, 0) + reach)
            room = room._replace(low=np.fmax(room.low, np.fmin(high, 0) - reach), high=high)
        return room

    def _narrowed(self, room: Room, bound: Bound, pieces: Union, asked: Array) -> Room:
        (low, high), *others = meet([(room.low, room.high)], pieces)
        for number, other in enumerate(others, 2):
            if not np.any(usable := _is_usable(*other)):
                continue
            by_chance = (self.taste * 97 + 0.618 * np.arange(asked.size).reshape(asked.shape) ** 2) % 1 < 1 / number
            further = (other[1] > high) == (asked > 0)
            nearer = np.abs(np.clip(asked, *other) - asked) < np.abs(np.clip(asked, low, high) - asked)
            better = np.where(np.isnan(asked), by_chance, np.where(np.isinf(asked), further, nearer))
            better = usable & (better | ~_is_usable(low, high))
            low, high = np.where(better, other[0], low), np.where(better, other[1], high)
        if bound.strict:
            own_low, own_high = pieces[0] if not others else (low, high)
            return Room(low, high, room.open_low | (own_low >= room.low), room.open_high | (own_high <= room.high))
        return Room(low, high, room.open_low & (low <= room.low), room.open_high & (high >= room.high))

    def _placed(self, room: Room, asked: Array, drawn: Array) -> Array:
        low: Array = room.low
        high: Array = room.high
        kind = leaf(self.step.var.sort).kind
        self.batch.meter.charge(asked.size, 6 if drawn is None else 12)
        if kind != "real":
            low = np.where(room.open_low, np.floor(low + 1e-9) + 1, np.ceil(low - 1e-9))
            high = np.where(room.open_high, np.ceil(high - 1e-9) - 1, np.floor(high + 1e-9))
        if drawn is not None:
            drawn, missing = drawn if kind == "bool" else self._drawn_into(low, high, drawn), np.isnan(asked)
            asked = drawn if missing.all() else np.where(missing, drawn, asked)
        if kind == "bool":
            return np.minimum(np.maximum(np.rint(asked), low), high) + 0.0
        if kind == "int":
            values: Array = np.minimum(np.maximum(np.rint(asked), low), high)
            values = np.where(np.isfinite(values), values, np.minimum(np.maximum(0.0, low), high))
            return values + 0.0
        if self.slack:
            inner_low, inner_high = low * (1 + self.slack * np.sign(low)), high * (1 - self.slack * np.sign(high))
            roomy = inner_low < inner_high
            low, high = np.where(roomy, inner_low, low), np.where(roomy, inner_high, high)
        values = np.minimum(np.maximum(asked, low), high)
        for end, is_open, inward in ((low, room.open_low, 1), (high, room.open_high, -1)):
            if np.any(is_open):
                step = np.minimum(np.abs(end) + (end == 0), high - low) * self.nearness
                values = np.where(is_open & (values == end), end + inward * step, values)
        if (unbounded := np.isinf(values)).any():
            values = np.where(unbounded, np.minimum(np.maximum(1.0, low), high), values)
        return values + 0.0

    def _drawn_into(self, low: Array, high: Array, drawn: Array) -> Array:
        """A signed draw as a point of the interval: itself, or its size measured from the end that its sign picks."""
        no_low, no_high = np.equal(low, -np.inf), np.equal(high, np.inf)
        if no_low.all() and no_high.all():
            return drawn
        size = np.abs(drawn)
        if no_high.all() and not np.any(low):
            return size
        from_high = ~no_high if (no_low | no_high).all() else (np.signbit(drawn) | no_low) & ~no_high
        start, end = np.where(from_high, high, low), np.where(from_high, low, high)
        inside = start + size * (np.sign(end) * np.where((self.taste < 0.6) & (start != 0), np.abs(start), 1.0))
        if not np.isinf(end).all():
            odds = size * (self.taste < 0.85) if size.ndim > 1 else size  # some sequences keep to the two ends
            inside = np.where(np.isinf(end), inside, arrays.between(start, end, odds))
        return np.where(np.isinf(start) | ((self.taste < 0.3) & (low < drawn) & (drawn < high)), drawn, inside)

    def _scanned(self, values: Array, room: Room, rules: list[Recipe]) -> Array:
        """Move an integer to the nearest one that meets the conditions."""
        steps = np.arange(min(2 * self.shape.reach + 5, 41))
        near = np.clip(
            values + self.batch.column((steps + 1) // 2 * (-1.0) ** steps), np.ceil(room.low), np.floor(room.high)
        )
        batch = self.batch.along(self.step.var, near)
        meets = reduce(np.logical_and, (batch.margin(rule.condition) > 0 for rule in rules))
        meets = meets & ~(room.open_low & (near == room.low)) & ~(room.open_high & (near == room.high))
        return np.where(meets.any(axis=0), near[meets.argmax(axis=0), np.arange(len(values))], values)

    def _settled(self, values: Array, rule: Recipe) -> Array:
        """Solve for all the entries at once, by Newton's method. On Bellman's equation that is policy iteration."""

        def gaps(flat: Array) -> Array:
            left, right, _ = self._sides(flat.reshape(values.shape), rule)
            return np.broadcast_to(left - right, values.shape).reshape(flat.shape)

        flat = np.nan_to_num(values.reshape(-1, values.shape[-1]))
        units = np.eye(len(flat))
        for _ in range(_NEWTON_STEPS):
            now, size = gaps(flat), np.abs(flat).max(axis=0)
            if np.mean(np.abs(now) > 1e-15 * size) < 0.02:
                break
            step = 1e-5 * (size + (size == 0))
            slopes = np.nan_to_num(np.array([(gaps(flat + unit[:, None] * step) - now) / step for unit in units]).T)
            slopes[~(np.abs(np.linalg.det(slopes)) > 1e-12)] = units
            flat = flat - np.linalg.solve(slopes, now.T[..., None])[..., 0].T
            self.batch.meter.charge(slopes.size * len(flat), 10)
        return flat.reshape(values.shape)

    def _stretched(self, values: Array, room: Room, rules: list[Recipe]) -> Array:
        """Scale or shift all the entries together until a condition on their sum, norm or mean is met."""
        for turn in range(5 if any(rule.equation for rule in rules) else 2):
            before = values
            for rule in rules:
                values = self._stretched_once(values, rule, 1e-6 if turn > 1 else 1.0)
            if values is before:
                break
            values = self._placed(room, values, None)
        return values

    def _stretched_once(self, values: Array, rule: Recipe, trial: float) -> Array:
        left, right, margin = self._sides(values, rule)
        strict = is_call(rule.comparison, "lt")
        slack = 0 if rule.equation else self.nearness if strict else self.slack
        wrong = margin < (0 if rule.equation else self.slack / 4)
        if not wrong.any() or (trial < 1 and wrong.mean() < 0.1):
            return values
        ratio = left / right
        further_left, further_right, _ = self._sides(values * (1 + trial), rule)
        degree = np.log(further_left / further_right / ratio) / np.log1p(trial)
        moved = values * ((1 - slack * np.sign(right)) / ratio) ** (1 / degree)
        lost = ~(np.abs(degree) > 1e-3) | ~(ratio > TIE)
        if (wrong & lost).any():
            step = trial * np.abs(values).max(axis=self._across(values, rule), keepdims=True)
            step = step + (step == 0)
            further_left, further_right, _ = self._sides(values + step, rule)
            gap = left - right
            moved = np.where(lost, values - step * gap / (further_left - further_right - gap) * (1 + slack), moved)
        self.batch.meter.charge(values.size, 10)
        return np.where(wrong & np.isfinite(moved), moved, values)

    def _across(self, values: Array, rule: Recipe) -> tuple[int, ...]:
        """The axes whose entries are stretched together."""
        if rule.depth:
            return tuple(range(rule.depth, values.ndim - 1))
        return tuple(axis for axis in range(values.ndim - 1) if axis != rule.axis or self.place is not None)

    def _sides(self, values: Array, rule: Recipe) -> list[Array]:
        """The two sides of the rule's comparison, and its margin."""
        var, binder, whole = self.step.var, rule.condition, values
        if self.place is not None:
            whole = self.batch.array(var)
            whole[self.place] = values
        batch = self.batch.given(var, whole)
        if rule.depth:
            for each, (low, _), length in reversed(list(zip(rule.binders, axes(var.sort), values.shape))):
                batch = batch.along(each.var, batch.column(self.shape.number(low) + np.arange(length, dtype=float)))
            found = [*(batch.value(side) for side in rule.comparison.parts), batch.margin(rule.comparison)]
            full = (*values.shape[: rule.depth], values.shape[-1])
            return [np.expand_dims(np.broadcast_to(array, full), self._across(values, rule)) for array in found]
        if isinstance(binder, Bind):
            batch = (
                batch.opened(binder).batch if self.place is None else batch.given(binder.var, batch.array(POSITIONS[0]))
            )
        found = [*(batch.value(side) for side in rule.comparison.parts), batch.margin(rule.comparison)]
        if rule.axis is None or self.place is not None:
            return found
        return [np.expand_dims(np.atleast_2d(array), self._across(values, rule)) for array in found]
