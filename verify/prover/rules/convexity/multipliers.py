"""A certificate for all values of the parameters, from semidefinite programs at a few of them.

The goal, less multiples of the constraints, must be a sum of squares. The programs say which constraints are needed.
Values of functions must cancel, which fixes most multipliers. Each of the others is spent on making an entry of the
remaining quadratic form vanish, if the programs allow that. An LDL factorisation then gives the squares.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Poly
from verify.language.terms import Term
from verify.prover.rules.convexity.ratios import CONSTANT, Field, Form, Ratio, combined, is_fixed
from verify.prover.rules.convexity.semidefinite import Program, support


class GramEntry(NamedTuple):
    """An inner product of two vectors of a space, or a product of two numbers."""

    space: Term
    left: Term
    right: Term


Row: TypeAlias = Mapping[object, Poly]  # a coefficient for each `Product`, and for each other unknown
Matrix: TypeAlias = dict[tuple[Term, Term], Form]  # with both orders of each pair


class Square(NamedTuple):
    weight: Term
    space: Term
    combination: list[tuple[Term, Term]]  # coefficients and vectors


class Certificate(NamedTuple):
    multipliers: dict[int, Term]
    squares: list[Square]


def certificate(
    algebra: Algebra,
    rows: Sequence[Row],
    signed: Sequence[bool],
    costs: Sequence[float],
    samples: Sequence[Mapping[Term, float]],
) -> Certificate | None:
    """Row 0 is the goal. Each sample has a value for every atom of the coefficients."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    bases: dict[Term, dict[Term, int]] = {}
    for space, *pair in (key for key in keys if isinstance(key, GramEntry)):
        for vector in pair:
            bases.setdefault(space, {}).setdefault(vector, len(bases.get(space, ())))
    scaled = [_program(rows, keys, bases, signed, sample) for sample in samples]
    kept = support([program for program, _ in scaled], np.array(costs))
    if kept is None:
        return None
    field = Field(algebra, (poly for k in (CONSTANT, *kept) for poly in rows[k + 1].values()))
    solver = _Solver(field, kept, scaled, samples)
    matrices: dict[Term, Matrix] = {space: {} for space in bases}
    for key in keys:
        form = {k: field.ratio(rows[k + 1][key]) for k in (CONSTANT, *kept) if key in rows[k + 1]}
        form = {k: ratio if k == CONSTANT else -ratio for k, ratio in form.items() if ratio}
        if isinstance(key, GramEntry) and form:
            share = field.one if key.left is key.right else field.one / (field.one + field.one)
            matrices[key.space][key.left, key.right] = matrices[key.space][key.right, key.left] = combined(
                [(share, form)]
            )
        elif not solver.impose(form):
            return None
    if not all(map(solver.empties_hollow_rows, matrices.values())):
        return None
    squares = []
    for space in sorted(matrices, key=lambda space: space.value_sort.kind != "set"):  # the numbers take what is left
        if (found := solver.squares(matrices[space], space)) is None:
            return None
        squares += found
    values = {k: solver.reduced({k: field.one}) for k in kept}
    if not all(map(is_fixed, values.values())):
        return None
    return Certificate({k: field.term(form[CONSTANT]) for k, form in values.items() if form}, squares)


def _value(poly: Poly, sample: Mapping[Term, float]) -> float:
    return sum(
        float(coefficient) * float(np.prod([np.power(sample[atom], float(power)) for atom, power in powers]))
        for powers, coefficient in poly.terms.items()
    )


def _program(
    rows: Sequence[Row],
    keys: list[object],
    bases: Mapping[Term, Mapping[Term, int]],
    signed: Sequence[bool],
    sample: Mapping[Term, float],
) -> tuple[Program, np.ndarray]:
    """With each row scaled to size 1, and those scales."""
    places = {key: place for place, key in enumerate(keys)}
    table, known = np.zeros((len(keys), len(rows))), dict[object, float]()
    for column, row in enumerate(rows):
        for key, poly in row.items():
            if poly not in known:
                known[poly] = _value(poly, sample)
            table[places[key], column] = known[poly]
    scales = np.abs(table).max(axis=0, initial=0)
    scales[scales == 0] = 1
    table /= scales
    blocks = {space: np.zeros((len(basis), len(basis), len(rows))) for space, basis in bases.items()}
    for key, entries in zip(keys, table):
        if isinstance(key, GramEntry):
            left, right = bases[key.space][key.left], bases[key.space][key.right]
            blocks[key.space][left, right] += entries / 2
            blocks[key.space][right, left] += entries / 2
    linear = table[[not isinstance(key, GramEntry) for key in keys]] if keys else table
    return Program(linear, list(blocks.values()), np.array(signed, bool)), scales


class _Solver:
    def __init__(
        self,
        field: Field,
        kept: list[int],
        scaled: Sequence[tuple[Program, np.ndarray]],
        samples: Sequence[Mapping[Term, float]],
    ) -> None:
        self.field, self.kept, self.scaled = field, kept, scaled
        self.points = [field.point(sample) for sample in samples]
        self.solved: dict[int, Form] = {}
        self.chosen: list[Form] = []  # the equations that were not forced
        self.refused: set[str] = set()

    def reduced(self, form: Form) -> Form:
        if form.keys().isdisjoint(self.solved):
            return form
        return combined((ratio, self.solved.get(k, {k: self.field.one})) for k, ratio in form.items())

    def impose(self, form: Form) -> bool:
        """From now on the form is 0, unless it cannot be."""
        if is_fixed(form := self.reduced(form)):
            return not form
        unknown = min(form.keys() - {CONSTANT}, key=lambda k: (len(form[k].top), k))
        rest = {k: ratio for k, ratio in form.items() if k != unknown}
        self.solved[unknown] = combined([(-self.field.one / form[unknown], rest)])
        self.solved = {k: self.reduced(value) for k, value in self.solved.items()}
        return True

    def allows(self, form: Form) -> bool:
        """Whether the programs stay feasible with this form 0."""
        for (program, scales), point in zip(self.scaled, self.points):
            equations = np.zeros((len(self.chosen) + 1, len(scales)))
            for row, each in zip(equations, (*self.chosen, form)):
                for k, ratio in each.items():
                    row[k + 1] = self.field.value(ratio, point) / scales[k + 1] * (1 if k == CONSTANT else -1)
                row /= np.abs(row).max() or 1
            if program.multipliers(self.kept, [equations]) is None:
                return False
        return True

    def choose(self, candidates: Iterator[Form]) -> bool:
        for form in map(self.reduced, candidates):
            if not is_fixed(form) and (name := str(form)) not in self.refused:
                if self.allows(form):
                    self.chosen.append(form)
                    return self.impose(form)
                self.refused.add(name)
        return False

    def empties_hollow_rows(self, matrix: Matrix) -> bool:
        """A semidefinite matrix has nothing in a row whose diagonal entry is 0."""
        while True:
            entries = {pair: form for pair, own in matrix.items() if (form := self.reduced(own))}
            hollow = next((form for (v, _), form in entries.items() if (v, v) not in entries), None)
            if hollow is None:
                return True
            if not self.impose(hollow):
                return False

    def squares(self, matrix: Matrix, space: Term) -> list[Square] | None:
        found: list[Square] = []
        while self.empties_hollow_rows(matrix):
            if not (matrix := {pair: form for pair, own in matrix.items() if (form := self.reduced(own))}):
                return found
            vectors = list(dict.fromkeys(left for left, _ in matrix))
            rows = {v: {w: matrix[v, w] for w in vectors if (v, w) in matrix} for v in vectors}
            across = (matrix[pair] for pair in combinations(vectors, 2) if pair in matrix)
            if self.choose(across) or self.choose(rows[v][v] for v in vectors):
                continue
            fixed = {
                v: {w: form[CONSTANT] for w, form in row.items()}
                for v, row in rows.items()
                if all(map(is_fixed, row.values()))
            }
            if not fixed:
                if not self.choose(self._best_minors(rows)):
                    return None
                continue
            pivot = min(fixed, key=lambda v: _awkwardness(fixed[v], v))
            weight = fixed[pivot][pivot]
            combination = [(self.field.term(ratio / weight), w) for w, ratio in fixed[pivot].items()]
            found.append(Square(self.field.term(weight), space, combination))
            for (v, a), (w, b) in ((one, other) for one in fixed[pivot].items() for other in fixed[pivot].items()):
                matrix[v, w] = combined([(self.field.one, matrix.get((v, w), {})), (-a / weight, {CONSTANT: b})])
        return None

    def _best_minors(self, rows: Mapping[Term, Mapping[Term, Form]]) -> Iterator[Form]:
        """Where a minor of two rows is stationary in one multiplier."""
        for v, w in combinations(rows, 2):
            a, b, c, zero = rows[v][v], rows[v].get(w, {}), rows[w][w], self.field.zero
            for k in sorted({*a, *b, *c} - {CONSTANT}):
                twice = b.get(k, zero) + b.get(k, zero)
                yield combined([(a.get(k, zero), c), (c.get(k, zero), a), (-twice, b)])


def _awkwardness(row: Mapping[Term, Ratio], pivot: Term) -> tuple[int, int]:
    """A long denominator may vanish for some values of the parameters."""
    return max(len((ratio / row[pivot]).bottom) for ratio in row.values()), len(row[pivot].top)
