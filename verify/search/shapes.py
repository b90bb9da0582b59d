"""The sizes of a batch of cases, and where each variable lies in the one matrix that holds them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from verify.evaluate.batch import Batch, Meter, TooLarge
from verify.evaluate.batch_forms import lowered
from verify.evaluate.batch_numbers import Array
from verify.language.terms import Term, Var
from verify.search.plans import axes, leaf
from verify.search.spaces import Space

MOST_ENTRIES = 100_000


class Shape:
    """A case is a column. Its rows are the entries of the variables that are not sizes."""

    def __init__(self, space: Space, sizes: Mapping[Var, float], reach: int) -> None:
        self.space = space
        self.sizes = dict(sizes)
        self.reach = reach  # how far the ends of ranges may go
        self.fixed: dict[Var, Array] = {var: np.array([float(size)]) for var, size in sizes.items()}
        self._sizes = self.batch(1, Meter())
        for law in space.laws.all:
            if law.copies:
                tables = law.samples(int(sizes[law.size]), self._length(*law.copies.parts))
                self.fixed |= {var: table[..., None].astype(float) for var, table in tables}
        self._sizes.values |= self.fixed
        self.lengths = {var: tuple(self._length(*ends) for ends in axes(var.sort)) for var in space.others}
        self.rows: dict[Var, slice] = {}
        self.height = 0
        for var, lengths in self.lengths.items():
            self.rows[var] = slice(self.height, self.height + prod(lengths))
            self.height += prod(lengths)
        if self.height > MOST_ENTRIES:
            raise TooLarge
        heights = [prod(lengths) for lengths in self.lengths.values()]
        self.owners = np.repeat(np.arange(len(heights)), heights)  # for each row, the number of its variable
        self.places = np.arange(self.height) - np.searchsorted(self.owners, self.owners)  # and its place in that
        kinds = np.array([leaf(var.sort).kind for var in space.others], dtype=str)[self.owners]
        self.truths, self.integers = kinds == "bool", kinds == "int"

    @property
    def key(self) -> tuple[float, ...]:
        return (*self.sizes.values(), self.reach if self.space.range_ends - self.sizes.keys() else 0)

    @property
    def has_empty_sequence(self) -> bool:
        return any(0 in lengths for lengths in self.lengths.values())

    def number(self, term: Term) -> int:
        """The value of a term in the sizes."""
        value = self._sizes.value(lowered(term)).item()
        if not abs(value) < 1e15:
            raise TooLarge
        return int(value)

    def _length(self, low: Term, high: Term) -> int:
        return max(0, self.number(high) - self.number(low) + 1)

    def batch(self, count: int, meter: Meter) -> Batch:
        """A batch that knows the sizes and nothing else yet."""
        batch = Batch(count, meter, 2 * self.reach + 16)
        batch.values |= self.fixed
        return batch

    def filled(self, matrix: Array, meter: Meter) -> Batch:
        batch = self.batch(matrix.shape[1], meter)
        batch.values |= {var: self.part(matrix, var) for var in self.rows}
        return batch

    def part(self, matrix: Array, var: Var) -> Array:
        return matrix[self.rows[var]].reshape(*self.lengths[var], matrix.shape[-1])

    def tables(self, rows: Sequence[Term]) -> dict[Var, Array]:
        """A term for each row, laid out as an array for each variable."""
        column = np.empty((len(rows), 1), dtype=object)
        column[:, 0] = rows
        return {var: self.part(column, var)[..., 0] for var in self.rows}

    def carried(self, column: Array, source: Shape, count: int, rng: np.random.Generator) -> Array:
        """Versions of a case of another shape: each sequence is cut, padded, stretched or repeated to fit."""
        matrix = np.full((self.height, count), np.nan)
        maps: dict[tuple[int, int], Array] = {}
        for var, lengths in self.lengths.items():
            if 0 in source.lengths[var]:
                continue
            values = np.repeat(source.part(column[:, None], var), count, axis=-1)
            for axis, change in enumerate(zip(source.lengths[var], lengths)):
                if change[0] != change[1]:
                    if change not in maps:
                        maps[change] = _sources(*change, count, rng)
                    places = np.expand_dims(maps[change], [n for n in range(len(lengths)) if n != axis])
                    values = np.take_along_axis(values, places, axis)
            if var.sort.kind == "int":
                moves = [0, *(new - old for old, new in maps), self.reach - source.reach]
                values = values + rng.choice(moves, count)
            matrix[self.rows[var]] = values.reshape(-1, count)
        return matrix


def _sources(old: int, new: int, count: int, rng: np.random.Generator) -> Array:
    """For each new place the old place that fills it, in `count` different ways."""
    at, kind = np.arange(new)[:, None], rng.integers(0, 5, count)
    shorter = min(old, new)
    cut = np.where(rng.random(count) < 0.4, rng.choice([0, shorter], count), rng.integers(0, max(shorter, 1), count))
    period = np.minimum(rng.choice([2, 2, 3, old], count), old)
    spliced = np.where(at < cut, at, np.maximum(at + old - new, np.minimum(cut, old - 1)))
    stretched = np.floor((at + rng.random(count)) * (old / max(new, 1))).astype(np.intp)
    repeated = np.where(at < old, at, old - period + (at - old) % period)
    if new < old:
        repeated = np.sort(rng.random((old, count)).argsort(axis=0)[:new], axis=0)
    return np.clip(np.where(kind < 2, spliced, np.where(kind < 3, stretched, repeated)), 0, old - 1)
