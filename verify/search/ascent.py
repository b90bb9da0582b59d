"""Local optimisation: many cases at once, each pushed towards the failure of the conclusion by trial and error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from verify.evaluate.batch import Gauge
from verify.evaluate.batch_numbers import Array
from verify.search.cases import Builder, Individual, Population
from verify.search.shapes import Shape
from verify.search.spaces import Aim

_PATIENCE, _CLEARLY = 7, 0.02  # generations in which no chain gains this share of its way to 0 or 1
_MOST_CHAINS, _LEAST_BROOD = 48, 12  # and the children of each in a generation


@dataclass(frozen=True)
class Objective:
    aim: Aim
    gauge: Gauge

    def __call__(self, cases: Population) -> Array:
        """Lower is better. Cases that meet the hypotheses score at most 1, the others more the further off they are."""
        met = cases.margins.min(axis=0, initial=1)
        for premise in self.aim.premises:
            met = np.minimum(met, np.fmax(cases.batch.margin(premise), -1))
        margin = np.fmin(cases.batch.margin(self.aim.formula, self.gauge), 1.5)
        return np.where(met > 0, margin, 2 - met - np.minimum(cases.margins, 0).sum(axis=0))


class Summit(NamedTuple):
    case: Individual
    score: float


def climb(start: Population, objective: Objective, builder: Builder, look: Callable[[Population], bool]) -> Summit:
    """Run chains from the starting cases until they stall or `look`, which sees every batch, says to stop.

    The chains never compete: most end at a point of equality, and must not crowd out the one that is on to something.
    """
    rng, shape, count = builder.rng, start.shape, start.batch.count
    scores = objective(start)
    chains = max(1, min(count // _LEAST_BROOD, round(_MOST_CHAINS / shape.height**0.5)))
    brood = max(1, count // chains)
    ranked = np.argsort(scores, kind="stable")
    # The chains start from all over the ranking of the valid cases, though more densely from its top.
    depths = np.linspace(0, 1, chains) ** rng.choice([1, 2, 4])
    spare = max(0, (scores < 1).sum() - chains)
    chosen = ranked[(depths * spare).astype(np.intp) + np.arange(chains)]
    values, asked, scores = start.values[:, chosen], start.asked[:, chosen], scores[chosen]
    earlier, steps = values.copy(), np.full(chains, 0.3)
    idle = generation = 0
    while idle < _PATIENCE:
        generation += 1
        tried = np.where(rng.random(chains * brood) < 0.25, 0.5, np.tile(steps, brood))
        tried = np.clip(tried * 10 ** rng.uniform(-1, 0.8, len(tried)), 1e-12, 4)
        parents = np.tile(values, brood), np.tile(asked, brood), np.tile(earlier, brood)
        children = builder.build(shape, start.plan, _mutated(rng, shape, *parents, tried, generation % 3 == 1))
        builder.meter.charge(children.values.size, 40)
        found = objective(children).reshape(brood, chains)
        best = found.argmin(axis=0) * chains + np.arange(chains)
        found = found.ravel()[best]
        idle = 0 if (found < scores - _CLEARLY * np.minimum(np.abs(scores), np.abs(1 - scores))).any() else idle + 1
        better, taken = found < scores, found <= scores
        earlier = np.where(better, values, earlier)
        values = np.where(taken, children.values[:, best], values)
        asked = np.where(taken, children.asked[:, best], asked)
        steps, scores = np.where(better, tried[best], steps / 2), np.minimum(found, scores)
        if not look(children):
            break
    winner = scores.argmin()
    return Summit(Individual(shape, start.plan, values[:, winner], asked[:, winner]), float(scores[winner]))


def some_rows(rng: np.random.Generator, shape: Shape, count: int) -> Array:
    """For each case a choice of rows: one, a few, a run within one variable, a whole variable, or all."""
    rows, kind = np.arange(shape.height)[:, None], rng.integers(0, 8, count)
    starts = np.array([part.start for part in shape.rows.values() if part.stop > part.start] + [shape.height])
    variable = rng.integers(0, len(starts) - 1, count)  # so that a scalar is picked as often as a long sequence
    one, other = (starts[variable] + rng.random((2, count)) * np.diff(starts)[variable]).astype(np.intp)
    run = (kind == 3) & (np.minimum(one, other) <= rows) & (rows <= np.maximum(one, other))
    whole = (kind == 4) & (shape.owners[:, None] == shape.owners[one])
    density = np.array([0, 0, 1.5 / shape.height, 0, 0, 0.5, 1, 1])[kind]
    return (rows == one) | run | whole | (rng.random((shape.height, count), dtype=np.float32) < density)


def _mutated(
    rng: np.random.Generator, shape: Shape, values: Array, asked: Array, earlier: Array, steps: Array, redraw: bool
) -> Array:
    """Half the children are scaled, and the others shifted, sent to a bound, copied, or pushed on as they last went."""
    height, count = values.shape
    rows, (kind, together, loose, far) = some_rows(rng, shape, count), rng.random((4, count))
    noise = rng.standard_normal(values.shape, dtype=np.float32)
    tilt = np.where(together < 0.07, shape.places[:, None] / height, np.log1p(shape.places)[:, None] / 2)
    noise = steps * np.where(together < 0.4, noise[0] + tilt * noise[-1] * (together < 0.2), noise)
    size = np.abs(values) + (values == 0)
    scaled = values * np.exp(noise * (1 + (far < 0.3) * np.abs(np.log(size))))
    neighbour = np.roll(values, rng.choice([-1, 1]), axis=0)
    shifted = values + noise * np.where(far < 0.5, np.maximum(size, np.abs(neighbour)), 1)
    moved = np.where((kind < 0.5) & (values != 0), scaled, shifted)
    moved = np.where(shape.integers[:, None] & (np.abs(moved - values) < 1), values + np.sign(noise), moved)
    jump = rng.choice([np.inf, -np.inf, np.nan, np.nan] if redraw else [np.inf, -np.inf, 0.0], count)
    moved = np.where(kind < 0.7, moved, np.where(kind < 0.8, jump, np.where(far < 0.3, -values, neighbour)))
    moved = np.where(shape.truths[:, None], 1 - values, moved)
    rows &= np.isfinite(asked) | (loose < 0.5) | (rows.sum(axis=0) == 1)
    ratio, further = values / earlier, 3 * far
    onward = np.where((ratio > 0) & (loose < 0.7), values * ratio**further, values + (values - earlier) * further)
    return np.where(kind < 0.85, np.where(rows, moved, asked), np.where(np.isfinite(asked), onward, asked))
