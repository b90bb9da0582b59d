"""Letting Hypothesis choose sizes and shapes, steered by how near each choice comes to a counterexample."""

from __future__ import annotations

from contextlib import suppress

import hypothesis
from hypothesis import strategies as st

from verify.budget import OutOfTime
from verify.evaluate.batch import TooLarge
from verify.search.ascent import Objective
from verify.search.hunt import Refuted
from verify.search.sweeps import GAUGES, Sweeper

_EXAMPLES = 16
_EXAMPLE_WORK = 2_000_000  # Hypothesis's own time, on the meter


def _below(bits: int) -> st.SearchStrategy[int]:
    """An integer made of booleans.

    To draw integers, Hypothesis gathers the constants of all loaded code. That is slow, varies between runs, and
    leaves a cache in the current folder.
    """
    return st.tuples(*[st.booleans()] * bits).map(lambda digits: sum(bit << at for at, bit in enumerate(digits)))


def roam(sweeper: Sweeper, until: float) -> None:
    hunt, stops = sweeper.hunt, list[Exception]()
    allowance = int(hunt.work * (until - hunt.progress)) // (2 * _EXAMPLES)
    lengths, outcomes = _below(4).map(lambda n: max(n // 3 + 1, round(1.3**n))), _below(2).map(lambda n: max(2, n + 1))

    @hypothesis.seed(int(hunt.rng.integers(2**32)))
    @hypothesis.settings(
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.tuples(*(outcomes if is_law else lengths for is_law in sweeper.outcomes)), _below(2))
    def visit(sizes: tuple[int, ...], gauge: int) -> None:
        try:  # a failing example would be run again and reported, so nothing is raised through Hypothesis
            if not stops and hunt.progress < until:
                hunt.meter.work += _EXAMPLE_WORK
                with suppress(TooLarge):
                    if shape := sweeper.shape(list(sizes), max(sizes)):
                        summit = sweeper.push(shape, Objective(sweeper.an_aim(), GAUGES[gauge]), None, allowance, until)
                        hypothesis.target(-summit.score if summit else -2.0)
        except (Refuted, OutOfTime) as stop:
            stops.append(stop)

    visit()
    if stops:
        raise stops[0]
