"""Moments that the goal does not name but that are worth knowing, and the Cauchy-Schwarz inequality between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from verify.kernel.outcomes import indicator, mean
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import comparison, le
from verify.language.sorts import is_integer
from verify.language.terms import Num, Term, app, is_call, subterms
from verify.prover.display import readable
from verify.prover.rules.probability.exact_means import traded
from verify.prover.rules.probability.expectation import cauchy_schwarz, square
from verify.prover.rules.probability.ledger import Bench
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

TWO = Num(2)
MOST_ROOTS = 7


def add_sides(bench: Bench) -> None:
    """What an event bounds, such as a count, matters if its mean can be had from a sum or from one copy."""
    for event in bench.events:
        for side in (comparison(event) or ("",))[1:]:
            if varies(side) and (bench.totals or samples(side)) and any(map(is_plain_sum, subterms(side))):
                bench.notice(side, filter(None, [bench.pointwise(le(0, side), deep=True)]))


def add_squares(bench: Bench) -> None:
    """A deviation such as `abs(mean - mu)` is bounded through its square, if the mean of that can be worked out."""
    if bench.is_about_events:
        return
    sizes = [part.parts[0] for part in closed_parts(*bench.features) if is_call(part, "abs") and varies(part)]
    sides = [gap[1].term for event in bench.events if (gap := bench.context.gap(event))]
    for term in [
        *sizes,
        *(side - mean(side) for side in sides if not any(is_call(p, "abs") for p in closed_parts(side))),
    ]:
        if term**2 not in bench.features and (samples(term) or bench.knows(term**2)):
            bench.features.append(term**2)


def _roots(bench: Bench) -> list[Term]:
    """The terms whose squares have means that matter."""
    found = [feature.parts[0] for feature in bench.features if is_call(feature, "pow") and feature.parts[1] is TWO]
    found += [part for part in closed_parts(*bench.features) if is_call(part, "abs", "sqrt") and varies(part)]
    found += map(indicator, bench.events)
    for atom in filter(is_mean, bench.known_atoms):
        powers = factors(bench.context, atom)
        found += [base**power for base, power in powers]
        if not any(event_of(base) for base, _ in powers):
            halves = [(base, Num(power.value / 2)) for base, power in powers]
            found.append(
                reduce(
                    Term.__mul__, ((base if is_integer(half) else app("abs", base)) ** half for base, half in halves)
                )
            )
    distinct = {
        bench.context.algebra.normal(root - mean(root)): root for root in reversed(found) if bench.knows(root**2)
    }
    return list(reversed(distinct.values()))[:MOST_ROOTS]


def variances(bench: Bench) -> None:
    for root in _roots(bench):
        centred = root - mean(root) if bench.knows(root) else root
        bench.add([square(centred)], "a square has a nonnegative mean")


def symmetries(bench: Bench) -> None:
    """A term that reads two copies has the same mean with their places traded."""
    for feature in list(bench.features):
        for sample in samples(feature):
            copies = [place.at for place in fixed_places(feature) if place.slot == (sample, 1)]
            if len(copies) == 2 and (equation := traded(bench.context, feature, sample, *copies)):
                bench.add([equation], f"the copies of {sample.name} may trade places")
                bench.given.append(equation)


def by_correlation(bench: Bench, level: int) -> Theorem | None:
    """Z3 copes with one Cauchy-Schwarz inequality far better than with many."""
    pairs = [list(_correlations(bench, u, v)) for u, v in combinations(_roots(bench), 2) if bench.knows(u * v)]
    tries = [[lemma] for lemmas in pairs for lemma in lemmas]
    if level > 1 and len(pairs) > 1:
        tries.append([lemmas[0] for lemmas in pairs])
    return next(filter(None, (bench.nonrandom.deduce(bench.goal, lemmas, level) for lemmas in tries)), None)


def _spelt(bench: Bench, term: Term) -> Term:
    return readable(bench.context.algebra.normal(term))


def _correlations(bench: Bench, u: Term, v: Term) -> Iterator[Theorem]:
    line = f"by the Cauchy-Schwarz inequality for {_spelt(bench, u)} and {_spelt(bench, v)}"
    if bench.knows(u) and bench.knows(v):
        yield explained(cauchy_schwarz(bench.context, u - mean(u), v - mean(v)), line)
    yield explained(cauchy_schwarz(bench.context, u, v), line)
