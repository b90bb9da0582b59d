"""A Hypothesis strategy for the values that satisfy a claim's hypotheses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.budget import Budget
from verify.evaluate import exact
from verify.evaluate.batch import TooLarge
from verify.evaluate.batch_numbers import Array
from verify.language.claims import Point, Problem
from verify.language.convexity import SHAPES, has_functions
from verify.language.printing import show
from verify.language.terms import INT, REAL, TRUE, App, Bind, Num, Sort, Term, app, subterms
from verify.search.constructors import arrays
from verify.search.convexity import example
from verify.search.hunt import Hunt
from verify.search.points import approximately
from verify.search.shapes import Shape
from verify.search.sizes import Shapeless
from verify.search.sweeps import Sweeper

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

_LONGEST = 8  # unless the hypotheses demand more
_MOST_DRAWS = 400  # a longer case repeats them
_SPARES = 200  # cases that stand by in case the drawn one misses a hypothesis
_MOST_IRRATIONAL = 10
_MOST_VARIETY = 30  # at which every family of functions is drawn from
_DISPLAYS = ("list", "set", "law", "true", "false")
_PLAIN = (0, 1, 2, -1, 1 / 2, -2, 3, -1 / 2, 1 / 3, 10, 1 / 10, -10, 1e3, 1e-3, 1e6, -1e6, 1e-6)


def values(problem: Problem) -> SearchStrategy[dict[str, Any]]:
    """Dicts from each variable's name to its value, confirmed in exact arithmetic to satisfy the hypotheses.

    Hypothesis draws the sizes, and for each number how far it lies from its bounds, so examples shrink well.
    """
    from hypothesis import reject
    from hypothesis import strategies as st

    premises = replace(problem, conclusion=TRUE, limit=None)
    numbers = st.sampled_from(_PLAIN) | st.builds(lambda a, b: a / b, st.integers(-99, 99), st.integers(1, 20))

    @st.composite
    def satisfying(draw: DrawFn) -> dict[str, Any]:
        with np.errstate(all="ignore"), suppress(TooLarge, Shapeless):
            hunt = Hunt(premises, Budget(np.inf), draw(st.integers(0, 99)), np.inf)
            sweeper = Sweeper(hunt)
            sizes = [draw(st.integers(0, 3 if is_law else _LONGEST)) for is_law in sweeper.outcomes]
            for asked in (sizes, [2] * len(sizes)):
                if shape := sweeper.shape(asked, 3 * _LONGEST):
                    height = min(shape.height, _MOST_DRAWS)
                    drawn = np.resize(draw(st.lists(numbers, min_size=height, max_size=height)), shape.height)
                    if (point := _near(drawn, shape, sweeper)) is not None:
                        return {var.name: _plain(point[var], var.sort) for var in problem.variables}
        return reject()

    @st.composite
    def with_functions(draw: DrawFn) -> dict[str, Any]:
        point = example(premises, draw(st.integers(0, 9999)), draw(st.integers(0, _MOST_VARIETY))) or reject()
        return {var.name: _plain(point[var], var.sort) for var in problem.variables}

    return with_functions() if has_functions(problem) else satisfying()


def _near(drawn: Array, shape: Shape, sweeper: Sweeper) -> Point | None:
    """A rational point if one is at hand, for a float in place of an irrational number may miss a hypothesis."""
    first = None
    for point in islice(_points(drawn, shape, sweeper), _MOST_IRRATIONAL):
        if all(node.op in _DISPLAYS for node in subterms(*point.values()) if isinstance(node, App)):
            return point
        first = first or point
    return first


def _points(drawn: Array, shape: Shape, sweeper: Sweeper) -> Iterator[Point]:
    """The case that these draws make, if it meets the hypotheses; then cases that keep ever fewer of the draws."""
    hunt = sweeper.hunt
    for count in (1, *[hunt.sizer.count(shape, _SPARES)] * 3):
        draws = hunt.builder.draws(shape, count, arrays.SIMPLE_STYLES).round(3)
        kept = hunt.rng.random(draws.shape) >= np.arange(count) / count
        draws = np.where(kept, np.where(shape.truths, drawn > 0, drawn)[:, None], draws)
        cases = hunt.builder.build(shape, sweeper.plan(), np.full(draws.shape, np.nan), draws)
        for column in np.flatnonzero(cases.valid)[:3]:
            yield from hunt.instances(cases.case(column))


@dataclass(frozen=True, repr=False)
class DrawnFunction:
    """It takes a number or a list of numbers, and is evaluated exactly."""

    term: Term

    def __call__(self, *arguments: Any) -> Any:
        call = reduce(partial(app, "apply"), map(_as_term, arguments), self.term)
        return _plain(exact.value(call, {}), REAL)

    def __repr__(self) -> str:
        return show(self.term)


def _as_term(argument: Any) -> Term:
    return App("list", tuple(map(_as_term, argument))) if isinstance(argument, Iterable) else Num(Fraction(argument))


def _plain(value: Term, sort: Sort) -> Any:
    match value:
        case Bind("fun"):
            return DrawnFunction(value)
        case App(op, args) if op in SHAPES:
            return op, *(_plain(arg, REAL) for arg in args)
        case Num(number):
            return int(number) if sort.kind == "int" else number
        case App("true" | "false"):
            return value is TRUE
        case App("law", parts):
            outcome = sort.item if sort.is_sample and sort.item else sort
            return [(_plain(chance, REAL), _plain(each, outcome)) for chance, each in zip(parts[::2], parts[1::2])]
        case App("list", items):
            return [_plain(item, sort.item or REAL) for item in items]
        case App("set", items):
            return {_plain(item, INT) for item in items}
    return approximately(value)
