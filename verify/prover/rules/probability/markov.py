"""Bounds on a random term, everywhere or on an event, and so on its mean. Markov's inequality is of this kind."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from verify.kernel.outcomes import indicator, mean
from verify.kernel.polynomials import Poly
from verify.language.logic import conj, le, negate
from verify.language.sorts import is_number
from verify.language.terms import TRUE, ZERO, Bind, Num, Term, is_call, substitute
from verify.prover.context import parts
from verify.prover.display import readable
from verify.prover.monomials import gaps, roots
from verify.prover.rules.probability.expectation import averaged
from verify.prover.rules.probability.ledger import Bench
from verify.prover.rules.probability.random_terms import event_of, integrand, is_mean, varies
from verify.prover.schemas import by_schema

MOST_EVENTS = 4


def values(bench: Bench, *terms: Term) -> list[Term]:
    """The random atoms that have no random atom inside."""
    atoms = bench.context.atoms(*terms)
    return [
        atom
        for atom in atoms
        if varies(atom) and (isinstance(atom, Bind) or is_call(atom, "index")) and is_number(atom)
    ]


def edges(bench: Bench, formulas: list[Term], value: Term) -> list[Term]:
    """Where the comparisons in the formulas turn, as the value moves."""
    found = (
        root
        for formula in formulas
        for gap in gaps(bench.context, formula)
        for root in roots(bench.context, gap, value)
    )
    return list(dict.fromkeys(found))


def ends(bench: Bench, value: Term) -> list[Term]:
    """The nonrandom bounds that the hypotheses give a value."""
    return [edge for edge in edges(bench, [fact.conclusion for fact in bench.sure], value) if not varies(edge)]


def at(bench: Bench, term: Term, value: Term, place: Term) -> Term:
    return bench.context.algebra.normal(substitute(bench.context.algebra.normal(term), {value: place}))


def ranges(bench: Bench) -> None:
    """The mean of each hypothesis that holds surely, and the range of each mean."""
    for event in bench.events:
        chances = by_schema(lambda a: conj(le(0, indicator(a)), le(0, 1 - indicator(a))), event)
        bench.add(map(averaged, parts(chances)))
    for gap in _sure_gaps(bench):
        bench.bound(gap, "take means", strict=True)
    for feature in features_of(bench):
        if is_call(feature, "pow") and feature.parts[1] is Num(2):
            bench.learn(by_schema(lambda x: le(0, x**2), feature.parts[0]), "")
        _between(bench, feature, TRUE, [ZERO, *extremes(bench, feature)], "take means")
    bench.look_again()


def features_of(bench: Bench) -> list[Term]:
    atoms = bench.atoms(*map(mean, bench.features))
    plain = [*bench.features, *(readable(integrand(atom)) for atom in atoms if is_mean(atom))]
    distinct = {bench.context.algebra.normal(feature): feature for feature in reversed(plain)}
    return [
        feature
        for normal, feature in reversed(distinct.items())
        if varies(normal) and not event_of(feature) and not event_of(normal)
    ]


def _sure_gaps(bench: Bench) -> Iterator[Term]:
    for fact in bench.sure:
        match bench.context.gap(fact.conclusion):
            case op, Poly() as gap:
                sizes = [atom for atom in gap.atoms if is_call(atom, "abs") and varies(atom)][:1]
                signed = [substitute(gap.term, {size: sign * size.parts[0]}) for size in sizes for sign in (1, -1)]
                yield from (gap.term, -gap.term) if op == "eq" else (gap.term, *signed)


def extremes(bench: Bench, feature: Term) -> list[Term]:
    found = [at(bench, feature, value, end) for value in values(bench, feature) for end in ends(bench, value)]
    return [each for each in found if not varies(each)]


def _between(bench: Bench, feature: Term, event: Term, levels: list[Term], why: str) -> None:
    for level in dict.fromkeys(levels):
        for gap in (feature - level, level - feature):
            bench.bound(gap, why, event, strict=True)


def products(bench: Bench) -> None:
    """The product of two sure inequalities, such as `(X - a)*(b - X) >= 0`."""
    for first, second in combinations(list(dict.fromkeys(_sure_gaps(bench)))[:8], 2):
        if bench.knows(first * second):
            bench.bound(first * second, "multiply two bounds and take means")


def on_events(bench: Bench) -> None:
    """Each term is bounded on each event and off it by the values that it has at the event's edge."""
    for event in bench.events[:MOST_EVENTS]:
        for feature in features_of(bench):
            marks = (
                at(bench, feature, value, edge)
                for value in values(bench, event)
                for edge in edges(bench, [event], value)
            )
            levels = [ZERO, *(mark for mark in marks if not varies(mark)), *extremes(bench, feature)]
            for side in (event, negate(event)):
                _between(
                    bench,
                    feature,
                    side,
                    levels,
                    f"bound {feature} where {event} and where not, as in Markov's inequality",
                )
