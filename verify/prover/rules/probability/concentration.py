"""The tail of a sum of bounded copies, by the library's proved forms of Hoeffding's and Bernstein's inequalities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import NamedTuple

from verify.kernel.outcomes import OUTCOME, mean
from verify.kernel.polynomials import Poly
from verify.kernel.sums import reindexed
from verify.kernel.theorems import Theorem, tautology
from verify.language.functions import exp
from verify.language.library import shelf
from verify.language.logic import body_at, comparison, conj, conjuncts, le, lt, negate
from verify.language.sorts import is_number
from verify.language.terms import (
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.prover.context import Context
from verify.prover.indices import IndexUse, ends
from verify.prover.inference import apart, at_level
from verify.prover.lemmas import lemma, spellings
from verify.prover.matches import Matcher
from verify.prover.monomials import grouped, transcendentals
from verify.prover.rules.probability import markov
from verify.prover.rules.probability.events import likely
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.expectation import instances
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import (
    event_of,
    fixed_places,
    has_chance,
    is_plain_sum,
    samples,
    varies,
)


class Tail(NamedTuple):
    """The event that the average of some copies exceeds its mean by a distance."""

    copies: Bind
    size: Term
    first: Term
    distance: Term


def tails(ledger: Ledger) -> None:
    """An exponential bound is worth having only where the claim has an `exp` or a `log` in it."""
    context, formulas = ledger.context, [ledger.goal, *ledger.events, *(fact.conclusion for fact in ledger.given)]
    is_of_copies = samples(ledger.goal) and all(var.sort.chance == "iid" for var in samples(ledger.goal))
    if not (context.session.library and is_of_copies and transcendentals(context, *formulas)):
        return
    for event in likely(context, negate(ledger.goal)):
        for tail in context.recall((tails, event), partial(_tails_in, ledger, event)):
            way = _by_variance if ledger.knows(tail.first**2) and not event_of(tail.first) else _by_range
            if theorem := context.recall((way, tail), partial(_bound, ledger, tail, way)):
                ledger.add([theorem])
                ledger.unions = list(dict.fromkeys([*ledger.unions, theorem]))


def _bound(ledger: Ledger, tail: Tail, way: Callable[[Ledger, Tail], Theorem | None]) -> Theorem | None:
    return way(ledger, tail) or _by_range(ledger, tail) or _as_subgaussian(ledger, tail)


def _as_subgaussian(ledger: Ledger, tail: Tail) -> Theorem | None:
    """A hypothesis bounds every exponential moment of one copy. Its exponent gives the variance proxy."""
    context = ledger.context
    for fact in context.facts:
        for every in (part for part in subterms(fact.conclusion) if is_binder(part, "all") and part.domain is REALS):
            match comparison(conjuncts(every.body)[-1]):
                case "le", Bind("mean", body=App("exp", (inner,))) as average, App("exp", (bound,)):
                    value = context.algebra.value(substitute(inner, {every.var: ONE, average.var: OUTCOME}))
                    mine, theirs = grouped(context.algebra.value(tail.first), varies), grouped(value, varies)
                    for powers in (powers for powers in mine if powers and powers in theirs):
                        scale = context.normal(mine[powers].term / theirs[powers].term)
                        proxy = context.normal(
                            substitute(bound, {every.var: scale}) + substitute(bound, {every.var: -scale})
                        )
                        rate = context.normal(scale * tail.distance / proxy)
                        places = [IndexUse(None, rate), *fixed_places(tail.first)]
                        ledger.add(each for each in instances(context, fact, places) if comparison(each.conclusion))
                        return _cited(
                            ledger, "subgaussian_mean_tail", m=tail.size, X=tail.copies, v=proxy, eps=tail.distance
                        )
    return None


def _tails_in(ledger: Ledger, event: Term) -> list[Tail]:
    """Tails of which one happens if the event does."""
    context, found = ledger.context, []
    expand(context, event)
    _number_from_one(context, event)
    op, gap = context.gap(event) or ("eq", Poly())
    if op == "eq":
        return []
    sizes = [atom for atom in gap.atoms if is_call(atom, "abs") and varies(atom)]
    for sign in (1, -1) if sizes else (1,):
        side = context.algebra.value(substitute(gap.term, {size: sign * size.parts[0] for size in sizes}))
        random = [atom for atom in side.atoms if varies(atom)]
        totals = [total for total in random if isinstance(total, Bind) and is_plain_sum(total)]
        if totals and totals == random and (span := ends(totals[0].domain)) and span[0] is ONE:
            var, rest = context.fresh(totals[0].var), substitute(side.term, dict.fromkeys(totals, ZERO))
            opened = substitute(side.term, {total: body_at(total, var) for total in totals})
            term = context.normal(span[1] * (opened - rest))
            first = context.normal(substitute(term, {var: ONE}))
            distance = context.normal(-rest - mean(first))
            found.append(Tail(Bind("seq", var, totals[0].domain, TRUE, term), span[1], first, distance))
    return found


def _number_from_one(context: Context, event: Term) -> None:
    """The library's copies are numbered so."""
    for total in context.atoms(event):
        if isinstance(total, Bind) and is_plain_sum(total) and varies(total) and (span := ends(total.domain)):
            start = span[0]
            if start is not ONE and isinstance(start, Num):
                context.rewrite(reindexed(total, Num(start.value - 1)))


def _ranges(ledger: Ledger, term: Term) -> Iterator[tuple[Term, Term]]:
    tests = [atom for atom in ledger.context.algebra.value(term).atoms if event_of(atom)]
    either = (markov.at(ledger, term, test, value) for test in tests for value in (ZERO, ONE))
    levels = [level for level in dict.fromkeys([*either, *markov.extremes(ledger, term)]) if not varies(level)]
    return (pair for pair in permutations(levels, 2) if ledger.pointwise(conj(le(pair[0], term), le(term, pair[1]))))


def _by_range(ledger: Ledger, tail: Tail) -> Theorem | None:
    for low, high in _ranges(ledger, tail.first):
        return _cited(ledger, "bounded_tail", m=tail.size, X=tail.copies, a=low, b=high, eps=tail.distance)
    return None


def _by_variance(ledger: Ledger, tail: Tail) -> Theorem | None:
    exponent = next(_exponents(ledger), None)
    if not exponent:
        return None
    for low, high in _ranges(ledger, tail.first):
        tight = ledger.context.normal(high - mean(tail.first))
        room = high - low if has_chance(tight) else tight
        if ledger.pointwise(lt(0, room)):
            return _cited(ledger, "variance_tail", m=tail.size, X=tail.copies, B=room, t=exponent)
    return None


def _exponents(ledger: Ledger) -> Iterator[Term]:
    """The t of a bound `exp(-t)`, if the event is written in terms of it, or else the logarithm in the event."""
    inside, t = list(subterms(*ledger.events)), Var("t")
    for match in Matcher(spellings(ledger.context, ledger.goal)).matches([t], exp(-t)):
        if ledger.context.normal(match.values[t].term) in map(ledger.context.normal, filter(is_number, inside)):
            yield match.values[t].term
    yield from (part for part in inside if is_call(part, "log") and not has_chance(part))


def _cited(ledger: Ledger, name: str, **values: Term) -> Theorem | None:
    claim = next(claim for claim in shelf("probability.md") if claim.name == name)
    rule = lemma(claim, {var: values[var.name] for var in claim.variables})
    needs, gives = rule.conclusion.parts

    markov.ranges(ledger)
    theorem = apart(ledger.context.knowing(*ledger.lemmas.values()), needs, at_level(2))
    return theorem and tautology(conjuncts(gives)[-1], rule, theorem)
