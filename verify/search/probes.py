"""Quick questions about many formulas under the same hypotheses, answered from cases that are built once."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from verify.budget import Budget, spend
from verify.evaluate.batch import TIE, Meter, TooLarge
from verify.evaluate.batch_forms import lowered
from verify.evaluate.batch_numbers import Array
from verify.evaluate.judgements import judge
from verify.language.analysis import needs_analysis
from verify.language.claims import Point, Problem
from verify.language.convexity import has_functions
from verify.language.terms import TRUE, Term, Var
from verify.search.cases import Builder, Individual
from verify.search.plans import Plan, plan
from verify.search.points import readings
from verify.search.shapes import Shape
from verify.search.simplicity import complexity
from verify.search.sizes import Shapeless, Sizer
from verify.search.spaces import Space
from verify.search.stages import search

_ENOUGH = 400  # cases
_SUSPECTS, _JUDGED = 12, 2  # the first cases that seem to fail, and the simplest of those
_PROBE_EFFORT = 0.003
_PROBE_TICKS = 3000


class _Block(NamedTuple):
    shape: Shape
    plan: Plan
    values: Array
    asked: Array


@dataclass(frozen=True)
class Samples:
    """Cases that meet some hypotheses, in floating point. They suggest; they never settle anything."""

    _blocks: tuple[_Block, ...]

    def __len__(self) -> int:
        return sum(block.values.shape[1] for block in self._blocks)

    def first(self, count: int) -> Samples:
        """So many of each block."""
        return Samples(tuple(_Block(b.shape, b.plan, b.values[:, :count], b.asked[:, :count]) for b in self._blocks))

    def values(self, term: Term) -> Array:
        """The term's value in each case: NaN where it has none or a float overflowed."""
        return self._each(lowered(term), formula=False)

    def margins(self, formula: Term) -> Array:
        """Positive where the formula holds, negative where it fails, within `TIE` of 0 where floats cannot tell."""
        return self._each(lowered(formula), formula=True)

    def _each(self, term: Term, formula: bool) -> Array:
        parts = [np.array([])]
        with np.errstate(all="ignore"):
            for batch in (block.shape.filled(block.values, Meter()) for block in self._blocks):
                try:
                    found = batch.margin(term) if formula else batch.value(term)
                except TooLarge:
                    found = np.nan
                parts.append(np.broadcast_to(found, batch.count))
        return np.concatenate(parts)

    def case(self, number: int) -> Individual:
        for block in self._blocks:
            if number < block.values.shape[1]:
                return Individual(block.shape, block.plan, block.values[:, number], block.asked[:, number])
            number -= block.values.shape[1]
        raise IndexError(number)


def samples(variables: Iterable[Var], hypotheses: Iterable[Term]) -> Samples:
    """Some hundreds of cases, the simplest first, for variables that are not random. There may be none."""
    return _samples(tuple(variables), tuple(hypotheses))


@lru_cache(maxsize=256)
def _samples(variables: tuple[Var, ...], hypotheses: tuple[Term, ...]) -> Samples:
    space, blocks = Space(Problem(variables, hypotheses, TRUE)), list[_Block]()
    builder = Builder(np.random.default_rng(0), Meter())
    with np.errstate(all="ignore"), suppress(TooLarge, Shapeless):
        sizer = Sizer(space, builder)
        for reach in (2, 3, 1, 5):
            shape = sizer.shape([reach] * len(space.sizes), 12)
            if shape is None:
                continue
            steps = plan(space.others, space.conditions, (), builder.rng)
            count = sizer.count(shape, 160 if space.sizes else 640)
            cases = builder.build(shape, steps, np.full((shape.height, count), np.nan))
            blocks.append(_Block(shape, steps, cases.values[:, cases.valid], cases.asked[:, cases.valid]))
            if len(Samples(tuple(blocks))) >= _ENOUGH:
                break
    return Samples(tuple(block for block in blocks if block.values.shape[1]))


def probe(problem: Problem) -> Point | None:
    """A confirmed counterexample, if a few milliseconds find one. It is not shrunk."""
    is_beyond_samples = problem.limit or has_functions(problem) or needs_analysis(problem)
    if is_beyond_samples or any(var.sort.chance for var in problem.variables):
        finding = search(problem, Budget.of(60), effort=_PROBE_EFFORT)
        return finding.point if finding.outcome == "fails" else None
    spend(_PROBE_TICKS)
    cases = samples(problem.variables, problem.hypotheses)
    margins = cases.margins(problem.conclusion)
    for suspects in (margins < -TIE, (margins < 0) & (margins >= -TIE)):
        some = [cases.case(number) for number in np.flatnonzero(suspects)[:_SUSPECTS]]
        with np.errstate(all="ignore"):
            for case in sorted(some, key=lambda case: complexity(case.values[:, None])[0])[:_JUDGED]:
                for point in islice(readings(case, Builder(np.random.default_rng(0), Meter())), 3):
                    if (outcome := judge(problem, point).outcome) == "fails":
                        return point
                    if outcome != "excluded":
                        break
    return None
