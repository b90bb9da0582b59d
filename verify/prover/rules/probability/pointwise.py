"""The goal as the mean of one inequality between random terms, with multiples of the hypotheses taken off."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product

from verify.kernel.binders import extreme_place
from verify.kernel.calculus import slope
from verify.kernel.outcomes import field_of
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused
from verify.language.logic import body_at, comparison, le
from verify.language.terms import ONE, ZERO, Term, Var, is_binder, is_call, rebuild, substitute
from verify.prover.display import two_sided
from verify.prover.elimination import linear_in
from verify.prover.monomials import grouped
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    has_means,
    integrand,
    is_conditional,
    is_mean,
    means,
    nonnegative_gaps,
    varies,
)

STEP = Var("#step")
MOST_HYPOTHESES, MOST_TRIED, MOST_DEEP = 3, 40, 3


def with_means(term: Term, change: Callable[[Term], Term]) -> Term:
    if is_mean(term):
        return change(term)
    return rebuild(term, lambda part: with_means(part, change)) if has_means(term) else term


def opened(term: Term) -> Term:
    """A random term with this mean: its tangent, as each mean moves towards the value at one outcome."""
    try:
        moved = with_means(term, lambda mean: mean + STEP * (integrand(mean) - mean))
        return term + substitute(slope(moved, STEP).derivative, {STEP: ZERO})
    except Refused:
        extrema = [part for part in closed_parts(term) if is_binder(part, "min", "max") and not varies(part)]
        attained = {part: body_at(part, extreme_place(part)) for part in extrema if has_means(part)}
        return with_means(substitute(term, attained), integrand)


def _uncentred(term: Term) -> Term:
    """A variance is at most the second moment."""
    return with_means(term, lambda mean: with_means(integrand(mean), lambda _: ZERO))


def _gaps(formula: Term) -> list[Term]:
    return nonnegative_gaps(formula) if has_means(formula) else []


def conditionally(ledger: Ledger) -> None:
    """The same for a goal about conditional means, whose tangent has slopes that are known."""
    for gap in nonnegative_gaps(ledger.goal):
        for field in dict.fromkeys(filter(None, map(field_of, closed_parts(gap)))):
            averages = {part: Var(f"#mean {n}") for n, part in enumerate(closed_parts(gap)) if field_of(part) is field}
            holed = substitute(gap, averages)
            plain = substitute(holed, {hole: integrand(part) for part, hole in averages.items()})
            candidates = [plain]
            with suppress(Refused):
                moved = {hole: part + STEP * (integrand(part) - part) for part, hole in averages.items()}
                candidates.insert(0, gap + substitute(slope(substitute(holed, moved), STEP).derivative, {STEP: ZERO}))
            hypotheses = [
                each for fact in ledger.sure for each in nonnegative_gaps(fact.conclusion) if is_conditional(each)
            ]
            opened_ones = [
                substitute(each, {p: integrand(p) for p in closed_parts(each) if field_of(p) is field})
                for each in hypotheses
            ]
            opened_sure = [
                g for fact in ledger.sure for g in nonnegative_gaps(fact.conclusion) if not is_conditional(g)
            ]
            rests = _remainders(ledger, candidates, [(each, False) for each in opened_ones])
            squares = [*map(integrand, averages), *(each for each in opened_sure if varies(each))]
            for place, term in enumerate([*squares, *islice(rests, MOST_TRIED)]):
                if theorem := ledger.pointwise(le(0, term), deep=len(squares) <= place < len(squares) + MOST_DEEP):
                    ledger.learn_given(theorem, field, f"take the conditional mean of {two_sided(le(0, term))}")
                    if place >= len(squares):
                        break


def with_known_weights(ledger: Ledger) -> None:
    """A hypothesis about a conditional mean, times what stands beside its integrand in the goal's means."""
    context = ledger.context
    gaps = [gap for fact in ledger.sure for gap in nonnegative_gaps(fact.conclusion) if is_conditional(gap)]
    for gap, feature in product(gaps, map(integrand, means(ledger.goal))):
        for average in filter(field_of, context.algebra.value(gap).atoms):
            weight = _beside(context.algebra.value(feature), context.algebra.value(integrand(average)))
            if varies(weight):
                ledger.bound(weight * gap, "take out what is known, and use the tower rule")


def _beside(poly: Poly, factor: Poly) -> Term:
    """What multiplies a product in a polynomial."""
    (own,) = factor.terms
    having = ((powers, number) for powers, number in poly.terms.items() if set(own) <= set(powers))
    return Poly((tuple(power for power in powers if power not in own), number) for powers, number in having).term


def as_stated(ledger: Ledger) -> None:
    for gap in _gaps(ledger.goal):
        _try(ledger, opened(gap), deep=not ledger.is_about_events)


def with_hypotheses(ledger: Ledger) -> None:
    formulas = [fact.conclusion for fact in (*ledger.given, *ledger.totals)]
    hypotheses = [(opened(gap), is_call(formula, "eq")) for formula in formulas for gap in _gaps(formula)[:1]]
    for gap in _gaps(ledger.goal):
        starts = list(dict.fromkeys([opened(gap), _uncentred(gap)]))
        for place, rest in enumerate(islice(_remainders(ledger, starts, hypotheses), MOST_TRIED)):
            if _try(
                ledger,
                rest,
                deep=bool(ledger.totals) and not ledger.is_about_events and place < len(starts) + MOST_DEEP,
            ):
                break


def _try(ledger: Ledger, term: Term, deep: bool) -> bool:
    normal = ledger.context.normal(term)
    strict = (comparison(ledger.goal) or ("le",))[0] == "lt"
    return varies(normal) and ledger.bound(
        normal, f"take the mean of {two_sided(le(0, normal))}", strict=strict, deep=deep
    )


def _remainders(ledger: Ledger, starts: list[Term], hypotheses: list[tuple[Term, bool]]) -> Iterator[Term]:
    algebra = ledger.context.algebra
    layer = {algebra.normal(start): -1 for start in starts}
    seen = set(layer)
    yield from layer
    for _ in range(MOST_HYPOTHESES):
        layer, earlier = {}, layer
        for term, last in earlier.items():
            for place, (hypothesis, is_equation) in list(enumerate(hypotheses))[last + 1 :]:
                for multiple in _multiples(ledger, algebra.value(term), algebra.value(hypothesis)):
                    if not (is_equation or ledger.nonrandom.plausible(le(0, multiple))):
                        continue
                    if (rest := algebra.normal(term - multiple * hypothesis)) not in seen:
                        seen.add(rest)
                        layer[rest] = place
                        yield rest


def _multiples(ledger: Ledger, poly: Poly, hypothesis: Poly) -> list[Term]:
    """Those that cancel a parameter or a random term, and 1."""
    lines = [(linear_in(poly, atom), linear_in(hypothesis, atom)) for atom in hypothesis.atoms if isinstance(atom, Var)]
    pairs = [(mine[0], theirs[0]) for mine, theirs in lines if mine and theirs and mine[0].terms]
    mine, theirs = grouped(poly, varies), grouped(hypothesis, varies)
    pairs += [(mine[powers], theirs[powers]) for powers in theirs if powers in mine]
    ratios = dict.fromkeys([*(ledger.context.normal(a.term / b.term) for a, b in pairs), ONE, -ONE])
    return [ratio for ratio in ratios if not varies(ratio)]
