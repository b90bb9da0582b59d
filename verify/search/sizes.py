"""Choosing the lengths of sequences and the sizes of laws, and how many cases of that shape make a batch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod

import numpy as np

from verify.evaluate.batch import TooLarge
from verify.language.claims import Problem
from verify.language.terms import TRUE, Bind, Term, Var
from verify.search.cases import Builder
from verify.search.plans import plan
from verify.search.shapes import Shape
from verify.search.spaces import Space

_BATCH_CELLS = 120_000  # small enough to stay in the processor's cache


class Shapeless(Exception):
    """A length depends on a sequence or a set, so the cases of a batch cannot share it."""


class Sizer:
    def __init__(self, space: Space, builder: Builder) -> None:
        if any(var.sort.bounds for var in space.sizes):
            raise Shapeless
        self.space, self.builder = space, builder
        conditions = tuple(each for each in space.conditions if each.free <= set(space.sizes))
        self._own = Shape(Space(Problem(tuple(space.sizes), conditions, TRUE)), {}, 10**6)
        self._plan = plan(self._own.space.others, conditions, (), builder.rng)
        self._shapes: dict[tuple[float, ...], Shape | None] = {}
        self._cells: dict[tuple[float, ...], list[int]] = {}
        self.refused: list[Term] = []  # the conditions that turned the last sizes away

    @property
    def varies(self) -> bool:
        return bool(self.space.sizes or self.space.range_ends)

    def shape(self, asked: Sequence[float], reach: int) -> Shape | None:
        """The shape with the sizes nearest to those asked for that the hypotheses allow. Raises `TooLarge`."""
        key = (*asked, reach)
        if key not in self._shapes:
            sizes = self._allowed(asked)
            self._shapes[key] = None if sizes is None else Shape(self.space, sizes, reach)
            self.builder.meter.charge(0, 30)
        return self._shapes[key]

    def _allowed(self, asked: Sequence[float]) -> dict[Var, float] | None:
        wishes = np.array(asked, dtype=float)[:, None]
        for tries in (1, 64):
            cases = self.builder.build(self._own, self._plan, wishes + np.zeros(tries))
            if cases.valid.any():
                return dict(zip(self.space.sizes, cases.values[:, cases.valid.argmax()].tolist()))
            wishes = wishes + self.builder.rng.integers(0, 1 + np.arange(64) ** 2 // 16, (len(asked), 64))
        self.refused = [each for each, row in zip(self._own.space.conditions, cases.margins) if (row < 0).all()]
        return None

    def below(self, shape: Shape) -> Iterator[Shape]:
        """Smaller shapes, the boldest first."""
        sizes, seen = list(shape.sizes.values()), {shape.key}
        for part in (0.5, 0.8, 0.95, 1):
            fewer = [max(1, min(size - 1, round(size * part))) if size > 1 else size for size in sizes]
            for asked in [fewer, *([*sizes[:n], fewer[n], *sizes[n + 1 :]] for n in range(len(sizes)))]:
                with suppress(TooLarge):
                    smaller = self.shape(asked, shape.reach) if asked != sizes else None
                    if smaller and smaller.key not in seen and sum(smaller.sizes.values()) < sum(sizes):
                        seen.add(smaller.key)
                        yield smaller

    def cells(self, shape: Shape) -> list[int]:
        """For each subterm of the problem, about how many values it takes in one case."""
        if shape.key not in self._cells:
            found: dict[Term, int] = {}
            for term in (*self.space.conditions, self.space.conclusion):
                _count_cells(term, shape, {}, found)
            self._cells[shape.key] = list(found.values())
        return self._cells[shape.key]

    def width(self, shape: Shape) -> int:
        return max(self.cells(shape))

    def count(self, shape: Shape, most: int) -> int:
        """How many cases to a batch."""
        width = max(2 * shape.height, self.width(shape))
        return min(most, max(2, _BATCH_CELLS // width, min(12, 4 * _BATCH_CELLS // width)))


def _count_cells(term: Term, shape: Shape, lengths: dict[Var, int], found: dict[Term, int]) -> None:
    """`lengths` are those of the binders around the term."""
    if term not in found:
        found[term] = prod(length for var, length in lengths.items() if var in term.free)
        if isinstance(term, Bind):
            lengths = lengths | {term.var: _length(term.domain, shape, lengths)}
        for part in term.parts:
            _count_cells(part, shape, lengths, found)


def _length(domain: Term, shape: Shape, lengths: dict[Var, int]) -> int:
    if not domain.parts:
        return 30
    if domain.free <= shape.fixed.keys():
        return max(1, shape.number(domain.parts[1]) - shape.number(domain.parts[0]) + 1)
    outer = [lengths[var] for var in domain.free if var in lengths]
    return max(outer) if outer else 2 * shape.reach
