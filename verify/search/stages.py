"""The order in which the stages of a search run, and what they come back with."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Literal

import numpy as np

from verify.budget import Budget, OutOfTime, spend
from verify.evaluate import exact
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.judgements import judge
from verify.language.analysis import needs_analysis
from verify.language.claims import Point, Problem
from verify.language.conditioning import conditions_on, names_a_law
from verify.language.convexity import has_functions
from verify.language.definedness import Unsupported
from verify.results import Coverage
from verify.search.convergents import try_convergents
from verify.search.draws import with_named_laws
from verify.search.extremes import try_extremes
from verify.search.hunt import Hunt, Refuted
from verify.search.shapes import Shape
from verify.search.sizes import Shapeless
from verify.search.sweeps import Sweeper
from verify.search.trees import trees
from verify.search.unknowns import eliminated

BRIEF = 0.01
_THOROUGH = 0.2  # the least effort that is worth loading Z3 and Hypothesis for
_FULL_WORK = 1_550_000_000  # on the meter
_FULL_TURNS, _DRAWS_A_TURN = 40, 8
_USUAL_DRAWS = 10  # of named laws where no hypothesis names one. They come between the brief sweep and the full one.
_JUDGING_TICKS = 2000


@dataclass(frozen=True)
class Catch:
    outcome: Literal["fails", "undefined", "none"]
    point: Point | None = None  # where the conclusion fails or is undefined, confirmed by `judge`
    coverage: Coverage = field(default_factory=Coverage)
    satisfiable: Point | None = None  # confirmed to meet the hypotheses


def search(problem: Problem, budget: Budget, seed: int = 0, effort: float = 1.0) -> Catch:
    """Look for a counterexample. The same seed and effort give the same finding, unless the budget runs out."""
    if problem.limit or (needs_analysis(problem) and not has_functions(problem)):
        return Catch("none")
    is_of_chance = any(var.sort.chance for var in problem.variables)
    if has_functions(problem) and not is_of_chance:
        from verify.search.convexity import search_functions

        return Catch(*search_functions(problem, budget, seed, effort))
    if not is_of_chance:
        return _by_sweeps(problem, budget, seed, effort)
    rng, turns = Random(seed), max(1, round(_FULL_TURNS * effort))
    if has_functions(problem) or (conditions_on(problem) and not names_a_law(problem)):
        return _in_turns(problem, budget, (partial(_on_a_tree, problem, budget, rng, turn) for turn in range(turns)))
    if effort < _THOROUGH and not names_a_law(problem):
        return _by_sweeps(problem, budget, seed, effort)
    draws = range(turns * _DRAWS_A_TURN if names_a_law(problem) else _USUAL_DRAWS)
    named = _in_turns(problem, budget, (partial(_with_named_laws, problem, rng, turn) for turn in draws))
    if names_a_law(problem) or named.outcome == "fails":
        return named
    finite = _by_sweeps(problem, budget, seed, effort)
    return named if finite.satisfiable is None and named.satisfiable is not None else finite


def _in_turns(problem: Problem, budget: Budget, turns: Iterable[Callable[[], Catch]]) -> Catch:
    """Each turn offers points, which are judged here."""
    best = Catch("none")
    for turn in turns:
        with suppress(Unsupported, Undefined, Undecided):
            try:
                budget.check()
                found = turn()
            except OutOfTime:
                return replace(best, coverage=replace(best.coverage, cut_short=True))
            point = found.point or found.satisfiable
            spend(_JUDGING_TICKS)
            outcome = "excluded" if point is None else judge(problem, point).outcome
            if outcome == "fails":
                return Catch("fails", point, best.coverage, point)
            if outcome in ("holds", "undefined"):
                coverage = Coverage(cases=best.coverage.cases + max(1, found.coverage.cases))
                best = replace(best, coverage=coverage, satisfiable=point)
                best = (
                    replace(best, outcome=outcome, point=point) if outcome == "undefined" and not best.point else best
                )
    return best


def _on_a_tree(problem: Problem, budget: Budget, rng: Random, turn: int) -> Catch:
    if (tree := trees(problem, rng, turn)) is None:
        return Catch("none")
    grounded, solved = eliminated(tree.grounded, tree.unknowns) if has_functions(problem) else (tree.grounded, {})
    found = search(grounded, budget, turn, BRIEF)

    def lifted(point: Point | None) -> Point | None:
        if point is None:
            return None
        return tree.point(point | {var: exact.value(term, point) for var, term in solved.items()})

    return replace(found, point=lifted(found.point), satisfiable=lifted(found.satisfiable))


def _with_named_laws(problem: Problem, rng: Random, turn: int) -> Catch:
    return Catch("none", satisfiable=with_named_laws(problem, rng, turn))


def _by_sweeps(problem: Problem, budget: Budget, seed: int, effort: float) -> Catch:
    with np.errstate(all="ignore"):
        try:
            hunt = Hunt(problem, budget, seed, effort * _FULL_WORK)
        except Shapeless:
            return Catch("none")
        try:
            _run_stages(hunt, effort)
        except Refuted as refuted:
            return Catch("fails", refuted.point, hunt.tally.coverage(False, lambda _: False), refuted.point)
        except OutOfTime:
            hunt.cut_short = True
        if hunt.satisfiable is None:  # the cases that floats let through may all be rounding error
            return Catch("none", coverage=Coverage(obstacle=hunt.tally.obstacle(), cut_short=hunt.cut_short))
        coverage = hunt.tally.coverage(hunt.cut_short, lambda case: next(hunt.instances(case), None) is not None)
        return Catch("none" if hunt.undefined is None else "undefined", hunt.undefined, coverage, hunt.satisfiable)


def _run_stages(hunt: Hunt, effort: float) -> None:
    hunt.budget.check()
    sweeper = Sweeper(hunt)
    if not hunt.space.variables:
        hunt.record(hunt.verdict({}, Shape(hunt.space, {}, 1)), {})
        return
    sweeper.small()
    if hunt.sizer.varies:
        sweeper.glimpse()
    if effort >= _THOROUGH:
        from verify.search.models import consult

        sweeper.ladders(0.05)  # each stage runs until this share of the work is done
        sweeper.scattered(hunt.progress + 0.1)
        if hunt.sizer.varies:
            sweeper.long(hunt.progress + 0.3)
        if hunt.typical:
            try_convergents(hunt, hunt.typical, hunt.progress + 0.1)
        consult(sweeper, hunt.progress + 0.15)
        for case in filter(None, (hunt.tally.nearest, hunt.tally.tie, hunt.typical or sweeper.ones())):
            try_extremes(hunt, case, hunt.progress + 0.03)
        sweeper.ladders(0.8)
        if hunt.space.sizes and hunt.progress < 1:
            from verify.search.targets import roam

            roam(sweeper, 1)
    sweeper.ladders(1)
