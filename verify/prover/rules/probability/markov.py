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
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import event_of, integrand, is_mean, varies
from verify.prover.schemas import by_schema

MOST_EVENTS = 4


def values(ledger: Ledger, *terms: Term) -> list[Term]:
    """The random atoms that have no random atom inside."""
    atoms = ledger.context.atoms(*terms)
    return [
        atom
        for atom in atoms
        if varies(atom) and (isinstance(atom, Bind) or is_call(atom, "index")) and is_number(atom)
    ]


def edges(ledger: Ledger, formulas: list[Term], value: Term) -> list[Term]:
    """Where the comparisons in the formulas turn, as the value moves."""
    found = (
        root
        for formula in formulas
        for gap in gaps(ledger.context, formula)
        for root in roots(ledger.context, gap, value)
    )
    return list(dict.fromkeys(found))


def ends(ledger: Ledger, value: Term) -> list[Term]:
    """The nonrandom bounds that the hypotheses give a value."""
    return [edge for edge in edges(ledger, [fact.conclusion for fact in ledger.sure], value) if not varies(edge)]


def at(ledger: Ledger, term: Term, value: Term, place: Term) -> Term:
    return ledger.context.normal(substitute(ledger.context.normal(term), {value: place}))


def ranges(ledger: Ledger) -> None:
    """The mean of each hypothesis that holds surely, and the range of each mean."""
    for event in ledger.events:
        chances = by_schema(lambda a: conj(le(0, indicator(a)), le(0, 1 - indicator(a))), event)
        ledger.add(map(averaged, parts(chances)))
    for gap in _sure_gaps(ledger):
        ledger.bound(gap, "take means", strict=True)
    for feature in features_of(ledger):
        if is_call(feature, "pow") and feature.parts[1] is Num(2):
            ledger.learn(by_schema(lambda x: le(0, x**2), feature.parts[0]), "")
        _between(ledger, feature, TRUE, [ZERO, *extremes(ledger, feature)], "take means")
    ledger.look_again()


def features_of(ledger: Ledger) -> list[Term]:
    atoms = ledger.atoms(*map(mean, ledger.features))
    plain = [*ledger.features, *(readable(integrand(atom)) for atom in atoms if is_mean(atom))]
    distinct = {ledger.context.normal(feature): feature for feature in reversed(plain)}
    return [
        feature
        for normal, feature in reversed(distinct.items())
        if varies(normal) and not event_of(feature) and not event_of(normal)
    ]


def _sure_gaps(ledger: Ledger) -> Iterator[Term]:
    for fact in ledger.sure:
        match ledger.context.gap(fact.conclusion):
            case op, Poly() as gap:
                sizes = [atom for atom in gap.atoms if is_call(atom, "abs") and varies(atom)][:1]
                signed = [substitute(gap.term, {size: sign * size.parts[0]}) for size in sizes for sign in (1, -1)]
                yield from (gap.term, -gap.term) if op == "eq" else (gap.term, *signed)


def extremes(ledger: Ledger, feature: Term) -> list[Term]:
    found = [at(ledger, feature, value, end) for value in values(ledger, feature) for end in ends(ledger, value)]
    return [each for each in found if not varies(each)]


def _between(ledger: Ledger, feature: Term, event: Term, levels: list[Term], why: str) -> None:
    for level in dict.fromkeys(levels):
        for gap in (feature - level, level - feature):
            ledger.bound(gap, why, event, strict=True)


def products(ledger: Ledger) -> None:
    """The product of two sure inequalities, such as `(X - a)*(b - X) >= 0`."""
    for first, second in combinations(list(dict.fromkeys(_sure_gaps(ledger)))[:8], 2):
        if ledger.knows(first * second):
            ledger.bound(first * second, "multiply two bounds and take means")


def on_events(ledger: Ledger) -> None:
    """Each term is bounded on each event and off it by the values that it has at the event's edge."""
    for event in ledger.events[:MOST_EVENTS]:
        for feature in features_of(ledger):
            marks = (
                at(ledger, feature, value, edge)
                for value in values(ledger, event)
                for edge in edges(ledger, [event], value)
            )
            levels = [ZERO, *(mark for mark in marks if not varies(mark)), *extremes(ledger, feature)]
            for side in (event, negate(event)):
                _between(
                    ledger,
                    feature,
                    side,
                    levels,
                    f"bound {feature} where {event} and where not, as in Markov's inequality",
                )
