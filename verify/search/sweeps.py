"""The floating-point stages: fresh batches at each shape, and climbs that carry their best case to the next."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from verify.evaluate.batch import Gauge, TooLarge
from verify.evaluate.batch_numbers import Array
from verify.search.ascent import Objective, Summit, climb
from verify.search.cases import Individual, Population
from verify.search.constructors import arrays
from verify.search.gradients import descend
from verify.search.hunt import Hunt
from verify.search.plans import Plan, plan
from verify.search.shapes import Shape
from verify.search.spaces import Aim, conditions, opposite

GAUGES: tuple[Gauge, ...] = ("ratio", "terms", "orders", "ratio", "units")
_SMALL = (1, 2, 3, 0, 4, 6)
_GLIMPSES = (13, 40, 200)
_LADDER = (2, 3, 4, 6, 8, 12, 18, 27, 40, 64, 128, 400, 1000, 5000, 40_000)
_TOPS = (18, 400, 8, 5000, 8, 64, 8)  # the highest rungs of successive ladders: most failures are low
_BATCH = 384
_LENGTH_WORK = 10_000_000  # the least that is spent on each great length
_GRADIENT_CELLS = 500_000
_GLIMPSE_CELLS = 10_000
_CLIMB_WORK = 4_000_000  # for the first climbs, on the meter; later ones go on for longer


class Sweeper:
    def __init__(self, hunt: Hunt) -> None:
        self.hunt = hunt
        outcomes = {law.size for law in hunt.space.laws.all}
        self.outcomes = np.array([var in outcomes for var in hunt.space.sizes], dtype=bool)  # which sizes count those
        lengths = np.diag(~self.outcomes)[~self.outcomes]
        self._growths = [*lengths] if len(lengths) == 1 else [*lengths, ~self.outcomes]  # each alone, then all
        self._turns = self._ladders = 0

    def plan(self, aim: Aim | None = None, against: bool = False) -> Plan:
        """A plan that meets the aim's premises too and, if it is `against` the aim, tries to make it fail outright."""
        space = self.hunt.space
        wishes = (*aim.premises, *(conditions(opposite(aim.formula)) if against else ())) if aim else ()
        self.hunt.meter.charge(0, 2 * len(space.others) ** 2)
        return plan(space.others, space.conditions, wishes, self.hunt.rng)

    def shape(self, sizes: list[int], reach: int) -> Shape | None:
        shape = self.hunt.sizer.shape(sizes, reach)
        if shape is None:
            self.hunt.tally.refusals.update(self.hunt.sizer.refused)
        return shape

    def even_shape(self, length: int, outcomes: int, reach: int) -> Shape | None:
        """Every sequence has the one length, and every law the one number of outcomes."""
        return self.shape(np.where(self.outcomes, outcomes, length).tolist(), reach)

    def sweep(
        self, shape: Shape, steps: Plan, seed: Individual | None = None, styles: int = arrays.STYLES, most: int = _BATCH
    ) -> Population:
        hunt = self.hunt
        count = hunt.sizer.count(shape, most) if shape.height else 1
        asked = np.full((shape.height, count), np.nan)
        if seed:
            asked[:, : count // 2] = shape.carried(seed.asked, seed.shape, count // 2, hunt.rng)
        draws = hunt.builder.draws(shape, count, styles)
        for step in (step for group in steps for step in group if step.bounds_others):
            draws[shape.rows[step.var], 2::3] *= hunt.rng.random(len(range(2, count, 3))) < 0.15  # at their bounds
        cases = hunt.builder.build(shape, steps, asked, draws)
        hunt.look(cases)
        return cases

    def ones(self) -> Individual | None:
        """A case to start from where no float meets the hypotheses."""
        with suppress(TooLarge):
            if shape := self.even_shape(2, 2, 2):
                return Individual(shape, self.plan(), np.ones(shape.height), np.ones(shape.height))
        return None

    def an_aim(self) -> Aim:
        self._turns += 1
        return self.hunt.space.aims[self._turns % len(self.hunt.space.aims)]

    def _a_gap(self) -> Aim:
        gaps = self.hunt.space.gaps if self.hunt.undefined is None else []
        return gaps[self.hunt.rng.integers(len(gaps))] if gaps else self.an_aim()

    def small(self) -> None:
        """The smallest shapes, where most counterexamples are, and are easiest to read."""
        for turn, length in enumerate(_SMALL if self.hunt.sizer.varies else _SMALL[:3]):
            with suppress(TooLarge):
                if shape := self.even_shape(length, max(length, 2), max(length, 2) ** 2):
                    self.sweep(shape, self.plan(self.an_aim(), against=turn % 2 == 1))
            if self.hunt.progress >= 1:
                return

    def glimpse(self) -> None:
        """A few cases at greater lengths, as long as they are cheap."""
        hunt = self.hunt
        with suppress(TooLarge):
            for length in _GLIMPSES:
                shape, before = self.even_shape(length, 2, length), hunt.batch_work
                if hunt.progress >= 1 or not shape or hunt.sizer.width(shape) > _GLIMPSE_CELLS:
                    return
                self.sweep(shape, self.plan(self.an_aim()), styles=arrays.MODERATE_STYLES, most=_BATCH // 4)
                if hunt.batch_work - before > _CLIMB_WORK / 2:
                    return

    def scattered(self, until: float) -> None:
        """Fresh cases at many middling shapes: some claims fail only where the sizes are in the right proportion."""
        hunt = self.hunt
        while hunt.progress < until:
            sizes, reach = np.split(np.rint(2 ** hunt.rng.uniform(0, 5, len(self.outcomes) + 1)), [-1])
            sizes = np.where(hunt.rng.random() < 0.3, reach, sizes)
            sizes = np.where(self.outcomes & (hunt.rng.random() < 0.6), 2 + sizes % 2, sizes)
            hunt.meter.charge(0, 10)
            with suppress(TooLarge):
                if shape := self.shape(sizes.tolist(), int(sizes.max(initial=reach[0]))):
                    self.sweep(shape, self.plan(self.an_aim(), against=hunt.rng.random() < 0.3), most=2 * _BATCH)

    def long(self, until: float) -> None:
        """Fresh cases at ever greater lengths, and few climbs: plain sequences break a bound that fails slowly."""
        for left, growing in zip(range(len(self._growths), 0, -1), self._growths):
            with suppress(TooLarge):
                self._lengthen(growing, self.hunt.progress + (until - self.hunt.progress) / left)

    def _lengthen(self, growing: Array, until: float) -> None:
        hunt, best, work = self.hunt, None, _LENGTH_WORK // len(self._growths)
        for reach in _LADDER[5:]:
            shape, before = self.shape(np.where(growing, reach, 2).tolist(), reach), hunt.batch_work
            while shape and hunt.batch_work - before < work:
                self.sweep(shape, self.plan(self.an_aim()))
            if hunt.progress + 3 * (hunt.batch_work - before) / hunt.work > until:
                return
            if shape and reach in (40, 128, 400, 1000) and shape.height < reach:  # as in a sample, few unknowns
                summit = self.push(shape, Objective(self.an_aim(), "orders"), best, 3 * _LENGTH_WORK, until)
                best = summit and summit.case

    def ladders(self, until: float) -> None:
        """Go up from small shapes to large ones again and again, until this share of the work is done."""
        while self.hunt.progress < until:
            self.hunt.meter.charge(0, 10)
            self._ladders += 1
            with suppress(TooLarge):
                self._ladder(until)

    def _ladder(self, until: float) -> None:
        hunt, rng, many = self.hunt, self.hunt.rng, len(self.outcomes)
        aim = self._a_gap() if self._ladders % 12 == 4 else self.an_aim()
        objective = Objective(aim, GAUGES[(self._ladders - 1) % len(GAUGES)])
        growth = self._growths[self._ladders % len(self._growths)].astype(float)
        if rng.random() < 0.4 or not growth.any():
            growth = np.maximum(growth, rng.choice([0, 0.5, 1], many))
        small = np.where(self.outcomes, rng.choice([2, 2, 2, 3, 3, 4], many), rng.choice([1, 2, 2, 2, 3, 4], many))
        top = _TOPS[(self._ladders - 1) % len(_TOPS)]
        best, allowance = None, _CLIMB_WORK + hunt.meter.work // 150
        for below, rung in zip((0, *_LADDER), _LADDER if hunt.sizer.varies else _LADDER[:1]):
            if rung > top or hunt.progress >= until:
                return
            reach, before = int(rng.integers(below + 1, rung + 1, 2).max()), hunt.batch_work
            if shape := self.shape(np.where(growth, np.ceil(reach**growth), small).tolist(), reach):
                self.sweep(shape, self.plan(self._a_gap() if rng.random() < 0.3 else aim, against=True))
                if hunt.batch_work - before > hunt.work / 100:
                    top = rung
                summit = self.push(shape, objective, best, allowance * (2 if rung == top else 1), until)
                best = summit and summit.case

    def push(
        self, shape: Shape, objective: Objective, seed: Individual | None, allowance: int, until: float
    ) -> Summit | None:
        """A fresh batch, then a climb from its most promising cases."""
        hunt = self.hunt
        styles = arrays.MODERATE_STYLES if hunt.rng.random() < 0.7 else arrays.STYLES  # far out, margins are flat
        start = self.sweep(shape, seed.plan if seed else self.plan(objective.aim), seed, styles)
        if start.valid.mean() < 0.25:
            start = max(start, self.sweep(shape, self.plan(objective.aim)), key=lambda cases: cases.valid.sum())
        limit = hunt.batch_work + allowance

        def look(cases: Population) -> bool:
            hunt.look(cases)
            return hunt.batch_work < limit and hunt.progress < until

        if not shape.height or hunt.progress >= until:
            return None
        summit = climb(start, objective, hunt.builder, look)
        if summit.score < 1 and shape.height * max(shape.height, hunt.sizer.width(shape)) <= _GRADIENT_CELLS:
            limit = hunt.batch_work + allowance
            summit = descend(summit, objective, hunt.builder, look)
        return summit
