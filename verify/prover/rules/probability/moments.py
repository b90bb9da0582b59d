"""Moments that the goal does not name but that are worth knowing, and the Cauchy-Schwarz inequality between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from verify.kernel.outcomes import indicator, mean
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.logic import comparison, le
from verify.language.sorts import is_integer
from verify.language.terms import Num, Term, app, is_call, subterms
from verify.prover.context import Context
from verify.prover.display import two_sided
from verify.prover.inference import first_proved
from verify.prover.rules import cauchy_schwarz
from verify.prover.rules.probability.exact_means import traded
from verify.prover.rules.probability.expectation import averaged, square
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    factors,
    fixed_places,
    is_mean,
    is_plain_sum,
    samples,
    varies,
)
from verify.prover.schemas import by_schema

TWO = Num(2)
MOST_ROOTS = 7


def add_sides(ledger: Ledger) -> None:
    """What an event bounds, such as a count, matters if its mean can be had from a sum or from one copy."""
    for event in ledger.events:
        for side in (comparison(event) or ("",))[1:]:
            if varies(side) and (ledger.totals or samples(side)) and any(map(is_plain_sum, subterms(side))):
                ledger.notice(side, filter(None, [ledger.pointwise(le(0, side), deep=True)]))


def add_squares(ledger: Ledger) -> None:
    """A deviation such as `abs(mean - mu)` is bounded through its square, if the mean of that can be worked out."""
    if ledger.is_about_events:
        return
    sizes = [part.parts[0] for part in closed_parts(*ledger.features) if is_call(part, "abs") and varies(part)]
    sides = [gap[1].term for event in ledger.events if (gap := ledger.context.gap(event))]
    for term in [
        *sizes,
        *(side - mean(side) for side in sides if not any(is_call(p, "abs") for p in closed_parts(side))),
    ]:
        if term**2 not in ledger.features and (samples(term) or ledger.knows(term**2)):
            ledger.features.append(term**2)


def _roots(ledger: Ledger) -> list[Term]:
    """The terms whose squares have means that matter."""
    found = [feature.parts[0] for feature in ledger.features if is_call(feature, "pow") and feature.parts[1] is TWO]
    found += [part for part in closed_parts(*ledger.features) if is_call(part, "abs", "sqrt") and varies(part)]
    found += map(indicator, ledger.events)
    for atom in filter(is_mean, ledger.known_atoms):
        powers = factors(ledger.context, atom)
        found += [base**power for base, power in powers]
        if not any(event_of(base) for base, _ in powers):
            halves = [(base, Num(power.value / 2)) for base, power in powers]
            found.append(
                reduce(
                    Term.__mul__, ((base if is_integer(half) else app("abs", base)) ** half for base, half in halves)
                )
            )
    distinct = {ledger.context.normal(root - mean(root)): root for root in reversed(found) if ledger.knows(root**2)}
    return list(reversed(distinct.values()))[:MOST_ROOTS]


def variances(ledger: Ledger) -> None:
    for root in _roots(ledger):
        centred = root - mean(root) if ledger.knows(root) else root
        ledger.add([square(centred)], "a square has a nonnegative mean")


def symmetries(ledger: Ledger) -> None:
    """A term that reads two copies has the same mean with their places traded."""
    for feature in list(ledger.features):
        for sample in samples(feature):
            copies = [place.at for place in fixed_places(feature) if place.slot == (sample, 1)]
            if len(copies) == 2 and (equation := traded(ledger.context, feature, sample, *copies)):
                ledger.add([equation], f"the copies of {sample.name} may trade places")
                ledger.given.append(equation)


def by_correlation(ledger: Ledger, level: int) -> Theorem | None:
    """Z3 copes with one Cauchy-Schwarz inequality far better than with many."""
    pairs = [list(_correlations(ledger, u, v)) for u, v in combinations(_roots(ledger), 2) if ledger.knows(u * v)]
    tries = [[lemma] for lemmas in pairs for lemma in lemmas]
    if level > 1 and len(pairs) > 1:
        tries.append([lemmas[0] for lemmas in pairs])
    return first_proved(ledger.nonrandom.deduce(ledger.goal, lemmas, level) for lemmas in tries)


def _spelt(ledger: Ledger, term: Term) -> Term:
    return two_sided(ledger.context.normal(term))


def _correlations(ledger: Ledger, u: Term, v: Term) -> Iterator[Theorem]:
    line = f"by the Cauchy-Schwarz inequality for {_spelt(ledger, u)} and {_spelt(ledger, v)}"
    if ledger.knows(u) and ledger.knows(v):
        yield explained(_cauchy_schwarz(ledger.context, u - mean(u), v - mean(v)), line)
    yield explained(_cauchy_schwarz(ledger.context, u, v), line)


def _cauchy_schwarz(context: Context, u: Term, v: Term) -> Theorem:
    squares = by_schema(lambda u, v: cauchy_schwarz.premises(u**2, v**2, u * v), u, v)
    theorem = cauchy_schwarz.proof(context, (u**2, v**2, u * v), [squares], mean, averaged)
    return tautology(le(mean(u * v) ** 2, mean(u**2) * mean(v**2)), theorem)
