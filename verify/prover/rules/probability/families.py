"""Facts about a mean at each index: their sum, their union bound, and their instance at an index chosen by chance."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from verify.kernel.algebra import allowed
from verify.kernel.binders import extreme_place
from verify.kernel.outcomes import indicator, mean
from verify.kernel.theorems import Refused, Theorem
from verify.language.definedness import EXTREMA
from verify.language.logic import body_at, comparison, eq, le, negate
from verify.language.terms import INTS, ONE, REALS, App, Bind, Num, Term, is_binder, substitute, subterms
from verify.prover.context import Context, parts
from verify.prover.elimination import solved_for
from verify.prover.inference import as_binder, needed, nonnegative_sum, specialised
from verify.prover.rules.probability.events import HOLE, boole, likely
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    has_means,
    integrand,
    nonnegative_gaps,
    outer_means,
    over,
    varies,
)
from verify.prover.schemas import by_schema

Join = Callable[[Context, Bind, Theorem], Iterator[Theorem]]  # gets the binder with its new variable, and one instance


def _joined(context: Context, fact: Theorem, join: Join) -> Iterator[Theorem]:
    for part in parts(fact):
        statement = part.conclusion
        if not has_means(statement):
            continue
        if comparison(statement) and not varies(statement):
            yield part
        elif is_binder(statement, "all") and statement.domain not in (INTS, REALS):
            var = context.fresh(statement.var)
            example = specialised(part, var)
            inner = context.assuming(allowed(statement, var))
            for each in _joined(inner, example, join):
                with suppress(Refused):
                    yield from join(inner, over(statement, var, "sum", var), each)


def _over(shape: Bind, op: str, body: Term) -> Bind:
    return over(shape, shape.var, op, body)


def _sum(context: Context, shape: Bind, fact: Theorem) -> Iterator[Theorem]:
    for gap in nonnegative_gaps(fact.conclusion):
        yield nonnegative_sum(_over(shape, "sum", gap), shape.var, context.follows(le(0, gap), fact))


def _union(context: Context, shape: Bind, fact: Theorem) -> Iterator[Theorem]:
    probabilities = list(dict.fromkeys(outer_means(fact.conclusion)))
    if len(probabilities) != 1:
        return
    for good in likely(context, fact.conclusion):
        probability = probabilities[0]
        gap = context.gap(substitute(fact.conclusion, {probability: HOLE}))
        if gap and (edge := solved_for(context, gap[1], HOLE)):
            risk = 1 - edge.term if good is event_of(integrand(probability)) else edge.term
            bad = _over(shape, "any", negate(good))
            spare = risk - mean(indicator(bad.body))
            total = nonnegative_sum(_over(shape, "sum", spare), shape.var, needed(context.deduce(le(0, spare), fact)))
            outer = context.parent or context
            union = boole(outer, bad)
            yield outer.follows(le(mean(indicator(bad)), _over(shape, "sum", risk)), total, union)


def unions(ledger: Ledger) -> None:
    if not ledger.unions:
        ledger.unions = [union for fact in ledger.families for union in _joined(ledger.context, fact, _union)]
        ledger.add(ledger.unions)


def sums(ledger: Ledger) -> None:
    if not ledger.totals:
        ledger.totals = [total for fact in ledger.families for total in _joined(ledger.context, fact, _sum)]
        ledger.add(ledger.totals, "sum a hypothesis over its indices")


def averages(ledger: Ledger) -> None:
    """Given the mean of each of many squares: the square of an average is at most the average of the squares."""
    for total in (as_binder(fact.conclusion.parts[1]) for fact in ledger.totals):
        for average in outer_means(total.body):
            match integrand(average):
                case App("pow", (root, Num(2))) if total.var in root.free:
                    deviation = root - _over(total, "sum", root) / _over(total, "sum", ONE)
                    square = by_schema(lambda x: le(0, x**2), deviation)
                    spread = nonnegative_sum(_over(total, "sum", deviation**2), total.var, square)
                    ledger.learn(spread, "the square of an average is at most the average of the squares")


def by_values(ledger: Ledger) -> None:
    """Given `P(J == t)` for each t, a function of J is a sum over those events."""
    for fact in ledger.families:
        statement = as_binder(fact.conclusion)
        for average in outer_means(statement.body):
            match event_of(integrand(average)):
                case App("eq", (value, var)) as event if var is statement.var and var not in value.free:
                    for feature in ledger.features:
                        total = _over(statement, "sum", indicator(event) * substitute(feature, {value: var}))
                        if value in subterms(feature) and var not in feature.free:
                            for gap in total - feature, feature - total:
                                ledger.bound(gap, f"sum over the values of {value}", deep=True)


def chosen(ledger: Ledger) -> None:
    """A nonnegative term at the index of an extremum is at most the sum of all such terms."""
    extrema = [part for part in closed_parts(*ledger.features) if isinstance(part, Bind) and part.op in EXTREMA]
    for extremum in filter(varies, extrema):
        place = extreme_place(extremum)
        for fact in ledger.totals:
            total = as_binder(fact.conclusion.parts[1])
            if total.domain is not place.domain:
                continue
            for average in outer_means(total):
                term = integrand(average)
                picked = substitute(term, {total.var: place})
                why = "the term at the extremum is at most the sum of them all"
                if not event_of(term) and ledger.bound(_over(total, "sum", term) - picked, why, deep=True):
                    value = place is not extremum and ledger.pointwise(
                        eq(extremum, body_at(extremum, place)), deep=True
                    )
                    ledger.notice(picked, [value] if value else [])
