"""The order in which lemmas about means are gathered, and the attempts at the goal in between."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from verify.kernel.theorems import Theorem
from verify.language.definedness import EXTREMA
from verify.language.terms import Term, is_binder, is_call
from verify.prover.context import Context, Session
from verify.prover.rules.probability import (
    concentration,
    events,
    families,
    finishing,
    jensen,
    markov,
    moments,
    pointwise,
)
from verify.prover.rules.probability.ledger import Bench
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    has_chance,
    has_means,
    integrand,
    means,
    samples,
    varies,
)

Step = Callable[[Bench], None]

# The goal is tried after each group.
GROUPS: list[list[Step]] = [
    [],
    [moments.symmetries, families.unions, concentration.tails, events.good_event],
    [pointwise.as_stated],
    [families.sums, moments.add_sides, moments.add_squares, markov.ranges, moments.variances],
    [families.averages, families.by_values],
    [pointwise.with_hypotheses],
    [markov.products, jensen.branches, jensen.chords, markov.on_events],
    [families.chosen, markov.ranges, jensen.tangents],
    [jensen.parabolas],
]
AT_AN_OUTCOME: list[list[Step]] = [[], [moments.add_squares, markov.ranges, moments.variances]]


def by_means(context: Context, goal: Term, level: int) -> Theorem | None:
    if not _is_ours(context, goal, level):
        return None
    with _without_means(context.session):
        bench = context.recall((Bench, goal), lambda: Bench(context, goal))
        bench.level = level
        for group in AT_AN_OUTCOME if bench.outcomes else GROUPS:
            before = len(bench.lemmas)
            for step in group:
                with context.session.within(context.budget.share(0.7)):
                    step(bench)
            if (not group or len(bench.lemmas) > before) and (theorem := _concluded(bench, 1)):
                return theorem
        return _finished(bench, level)


def _finished(bench: Bench, level: int) -> Theorem | None:
    def each(context: Context, goal: Term) -> Theorem | None:
        return context.deduce(goal) or by_means(context, goal, level)

    def by_terms(bench: Bench, level: int) -> Theorem | None:
        finishing.term_by_term(bench, each)
        return bench.conclude(1)

    ways = (
        [Bench.conclude] if bench.outcomes else [moments.by_correlation, finishing.by_bounds, by_terms, Bench.conclude]
    )
    for way in [*ways, Bench.conclude_deeply] if level > 1 else ways:
        with bench.context.session.within(bench.context.budget.share(0.6)):
            if theorem := way(bench, level):
                return theorem
    return None


def _is_ours(context: Context, goal: Term, level: int) -> bool:
    """What may be plain from instances of the facts goes to the tactics for sequences first."""
    if (
        is_binder(goal, "all")
        or is_call(goal, "and", "implies")
        or is_call(goal, "in")
        and not (level > 1 and samples(goal))
    ):
        return False
    if level > 1:
        return has_means(goal) or any(has_chance(fact.conclusion) for fact in context.facts)
    closed = means(goal)
    chosen = any(is_binder(part, *EXTREMA) and has_means(part) and not varies(part) for part in closed_parts(goal))
    return bool(closed) and not varies(goal) and (not chosen or any(event_of(integrand(mean)) for mean in closed))


def _concluded(bench: Bench, level: int) -> Theorem | None:
    with bench.context.session.within(bench.context.budget.share(0.5)):
        return bench.conclude(level)
    return None


@contextmanager
def _without_means(session: Session) -> Iterator[None]:
    turns = session.turns
    session.turns = [turn for turn in turns if turn.tactic is not by_means]
    try:
        yield
    finally:
        session.turns = turns
