"""Making a counterexample fit for people: short sequences, small integers and simple fractions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from verify.evaluate.batch import TooLarge
from verify.evaluate.batch_numbers import Array
from verify.search.ascent import some_rows
from verify.search.cases import Builder, Individual, Population
from verify.search.constructors import arrays
from verify.search.points import ROUNDING
from verify.search.shapes import Shape
from verify.search.sizes import Sizer

_WORK = 70_000_000  # the most that a stage of shrinking may take, on the meter
_LONG = 60  # numbers in a case that is better made plain before it is made short
_TRIES = 4
_DENOMINATORS = np.array([1.0, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 20])[:, None]
_DIGITS = 10.0 ** np.array([0, 1, 2, 3, 5, 8])[:, None]
# What it adds to be a fraction, the root of one, or the reciprocal of an integer.
_SURCHARGES = np.vstack([np.log2(_DENOMINATORS), np.log2(_DENOMINATORS) + 8, [[2]]])
_PLAIN = np.array([0.0, 0, 0, 1, 1, 1, -1, 2, 1 / 2, 3, np.inf, -np.inf])


def complexity(values: Array) -> Array:
    """For each case, about how many bits it takes to write its numbers."""
    size, back = np.unique(np.abs(values), return_inverse=True) if values.size > 200 else (np.abs(values).ravel(), ...)
    exponent = np.floor(np.log10(size))
    scaled = np.vstack([size * _DENOMINATORS, size**2 * _DENOMINATORS, 1 / size, size / 10**exponent * _DIGITS])
    bits = np.log2(1 + scaled)
    bits[: len(_SURCHARGES)] += _SURCHARGES
    bits[len(_SURCHARGES) :] += np.log2(_DIGITS) / 2 + 3 + 2 * np.log2(1 + np.abs(exponent))
    fits = (np.abs(scaled - np.rint(scaled)) <= ROUNDING * scaled) & ((scaled > 0) | (size == 0))
    bits = np.where(fits, bits, 60 + np.log2(1 + np.abs(exponent)))
    return (np.fmin.reduce(bits, axis=0)[back].reshape(values.shape) + 0.4 * (values < 0)).sum(axis=0)


def simplest(cases: Population, chosen: Array, most: int = 64) -> list[int]:
    """The first few of the chosen columns, the simplest first."""
    columns = np.flatnonzero(chosen)[: max(4, min(most, 100 * most // (cases.shape.height + 1)))]
    if not len(columns):
        return []
    cases.batch.meter.charge(10 * len(columns) * cases.shape.height, 12)
    _, first = np.unique(complexity(cases.values[:, columns]), return_index=True)
    return columns[first].tolist()


def shrunk(
    case: Individual,
    wanted: Callable[[Population], Array],
    accepted: Callable[[Population, int], bool],
    builder: Builder,
    sizer: Sizer,
) -> list[Individual]:
    """The case and ever simpler ones. Each is among those of its batch that are `wanted`, and is then `accepted`."""
    trail = [case]

    def better(cases: Population, score: float) -> Iterator[Individual]:
        for column in simplest(cases, wanted(cases), 256)[:_TRIES]:
            if complexity(cases.values[:, [column]])[0] < score and accepted(cases, column):
                yield cases.case(column)

    def shorten(limit: int) -> None:
        while builder.meter.work < limit:
            found = (each for cases in _shorter(trail[-1], builder, sizer) for each in better(cases, np.inf))
            if not (shorter := next(found, None)):
                return
            trail.append(shorter)

    def simplify(limit: int) -> None:
        score, idle = complexity(trail[-1].values[:, None])[0], 0
        while builder.meter.work < limit and score > 0 and idle < (1 if score < 1.2 * len(trail[-1].values) else 3):
            case, idle = trail[-1], idle + 1
            asked = _rounded(case, builder, sizer)
            plain = builder.draws(case.shape, asked.shape[1], arrays.SIMPLE_STYLES)
            if plainer := next(better(builder.build(case.shape, case.plan, asked, plain), score), None):
                trail.append(plainer)
                score, idle = complexity(plainer.values[:, None])[0], 0

    with suppress(TooLarge):
        for stage in (simplify, shorten, simplify) if case.shape.height > _LONG else (shorten, simplify):
            stage(builder.meter.work + _WORK)
    return trail


def _shorter(case: Individual, builder: Builder, sizer: Sizer) -> Iterator[Population]:
    for shape in sizer.below(case.shape):
        count = sizer.count(shape, 192) // 2 + 1
        asked = np.hstack([shape.carried(each, case.shape, count, builder.rng) for each in (case.values, case.asked)])
        asked[:, 3::4] = np.nan
        yield builder.build(shape, case.plan, asked)


def _rounded(case: Individual, builder: Builder, sizer: Sizer) -> Array:
    """Variants of the case in which some numbers are plainer."""
    rng, shape = builder.rng, case.shape
    count = sizer.count(shape, 256)
    values, rows = case.values[:, None], some_rows(rng, shape, count)
    kind, lean, loose = rng.random((3, count))
    size = np.abs(values) + (values == 0)
    values = values * _rescaling(shape, case.values, rng, count) * np.where(loose < 0.15, size**-lean, 1)
    decade = 10 ** np.floor(np.log10(np.abs(values) + (values == 0)))
    digits = rng.choice([1, 1, 1, 10, 10, 100, 1e3, 1e4, 1e6], count) / decade
    grain = np.where(kind < 0.3, rng.choice(_DENOMINATORS[:, 0], count), np.where(kind < 0.45, 1, digits))
    rounded = np.floor(values * grain + np.where(lean < 0.5, 0.5, rng.random(rows.shape))) / grain
    plain = _PLAIN[(np.where(loose < 0.6, lean, rng.random(rows.shape)) * len(_PLAIN)).astype(np.intp)]
    changed = np.where(kind < 0.7, rounded, np.where(kind < 0.92, plain, np.nan))
    builder.meter.charge(changed.size, 30)
    variants = np.where(rows, changed, np.where(rng.random(count) < 0.5, case.asked[:, None], case.values[:, None]))
    long = [rows for rows in shape.rows.values() if rows.stop - rows.start > 4]
    for column, (part, plainest) in zip(range(count // 2), product(long, (1, 0))):
        variants[:, column] = case.asked
        variants[part, column] = plainest
    return variants


def _rescaling(shape: Shape, values: Array, rng: np.random.Generator, count: int) -> Array:
    """Many claims are homogeneous, so some variants are divided by one of their own numbers."""
    units = np.abs(rng.choice(values, count))
    factor = np.where((rng.random(count) < 0.25) & (units > 0), 1 / units, 1)
    return np.where(shape.truths[:, None], 1, factor)
