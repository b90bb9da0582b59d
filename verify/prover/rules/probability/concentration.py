"""The tail of a sum of bounded copies, by the library's proved forms of Hoeffding's and Bernstein's inequalities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import NamedTuple

from verify.kernel.outcomes import mean
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, tautology
from verify.language.library import shelf
from verify.language.logic import body_at, conj, conjuncts, le, lt, negate
from verify.language.terms import ONE, TRUE, ZERO, App, Bind, Term, is_call, substitute, subterms
from verify.prover.indices import ends
from verify.prover.inference import apart
from verify.prover.lemmas import lemma
from verify.prover.monomials import transcendentals
from verify.prover.rules.probability import markov
from verify.prover.rules.probability.events import likely
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.ledger import Bench
from verify.prover.rules.probability.random_terms import event_of, has_chance, is_plain_sum, samples, varies


class Tail(NamedTuple):
    """The event that the average of some copies exceeds its mean by a distance."""

    copies: Bind
    size: Term
    first: Term
    distance: Term


def tails(bench: Bench) -> None:
    """An exponential bound is worth having only where the claim has an `exp` or a `log` in it."""
    context, formulas = bench.context, [bench.goal, *bench.events, *(fact.conclusion for fact in bench.given)]
    if not (context.session.library and samples(bench.goal) and transcendentals(context, *formulas)):
        return
    for event in likely(context, negate(bench.goal)):
        for tail in context.recall((tails, event), partial(_tails_in, bench, event)):
            way = _by_variance if bench.knows(tail.first**2) and not event_of(tail.first) else _by_range
            if theorem := context.recall((way, tail), partial(_first_of, bench, tail, way, _by_range)):
                bench.add([theorem])
                bench.unions += [theorem] * (theorem not in bench.unions)


def _first_of(bench: Bench, tail: Tail, *ways: Callable[[Bench, Tail], Theorem | None]) -> Theorem | None:
    return next(filter(None, (way(bench, tail) for way in ways)), None)


def _tails_in(bench: Bench, event: Term) -> list[Tail]:
    """Tails of which one happens if the event does."""
    context, found = bench.context, []
    expand(context, event)
    op, gap = context.gap(event) or ("eq", Poly())
    sizes = [atom for atom in gap.atoms if is_call(atom, "abs") and varies(atom)]
    for sign in (1, -1)[: 1 + bool(sizes)] if op != "eq" else ():
        side = context.algebra.value(substitute(gap.term, {size: sign * size.parts[0] for size in sizes}))
        random = [atom for atom in side.atoms if varies(atom)]
        totals = [total for total in random if isinstance(total, Bind) and is_plain_sum(total)]
        if totals and totals == random and (span := ends(totals[0].domain)) and span[0] is ONE:
            var, rest = context.fresh(totals[0].var), substitute(side.term, dict.fromkeys(totals, ZERO))
            opened = substitute(side.term, {total: body_at(total, var) for total in totals})
            term = context.algebra.normal(span[1] * (opened - rest))
            first = context.algebra.normal(substitute(term, {var: ONE}))
            distance = context.algebra.normal(-rest - mean(first))
            found.append(Tail(Bind("seq", var, totals[0].domain, TRUE, term), span[1], first, distance))
    return found


def _ranges(bench: Bench, term: Term) -> Iterator[tuple[Term, Term]]:
    tests = [atom for atom in bench.context.algebra.value(term).atoms if event_of(atom)]
    either = (markov.at(bench, term, test, value) for test in tests for value in (ZERO, ONE))
    levels = [level for level in dict.fromkeys([*either, *markov.extremes(bench, term)]) if not varies(level)]
    return (pair for pair in permutations(levels, 2) if bench.pointwise(conj(le(pair[0], term), le(term, pair[1]))))


def _by_range(bench: Bench, tail: Tail) -> Theorem | None:
    for low, high in _ranges(bench, tail.first):
        return _cited(bench, "bounded_tail", m=tail.size, X=tail.copies, a=low, b=high, eps=tail.distance)
    return None


def _by_variance(bench: Bench, tail: Tail) -> Theorem | None:
    exponent = next(_exponents(bench), None)
    for low, high in _ranges(bench, tail.first) if exponent else ():
        tight = bench.context.algebra.normal(high - mean(tail.first))
        room = high - low if has_chance(tight) else tight
        if exponent and bench.pointwise(lt(0, room)):
            return _cited(bench, "variance_tail", m=tail.size, X=tail.copies, B=room, t=exponent)
    return None


def _exponents(bench: Bench) -> Iterator[Term]:
    """The t of a bound `exp(-t)`, if the event is written in terms of it, or else the logarithm in the event."""
    inside = list(subterms(*bench.events))
    for part in subterms(bench.goal):
        match part:
            case App("exp", (App("neg", (t,)),)) if t in inside:
                yield t
    yield from (part for part in inside if is_call(part, "log") and not has_chance(part))


def _cited(bench: Bench, name: str, **values: Term) -> Theorem | None:
    claim = next(claim for claim in shelf("probability.md") if claim.name == name)
    rule = lemma(claim, {var: values[var.name] for var in claim.variables})
    needs, gives = rule.conclusion.parts

    markov.ranges(bench)
    theorem = apart(bench.context.knowing(*bench.lemmas.values()), needs, lambda inner, part: inner.prove(part, 2))
    return theorem and tautology(conjuncts(gives)[-1], rule, theorem)
