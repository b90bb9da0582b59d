"""Telescoping. A goal that speaks of `u[1]` or `u[n + 1]` may be the sum of one that speaks of `u[k] - u[k + 1]`."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel import sums
from verify.kernel.polynomials import Poly, raised
from verify.kernel.theorems import Theorem
from verify.language.logic import body_at, conjuncts, eq, implies, le
from verify.language.terms import ONE, TRUE, Bind, Term, Var, app, is_binder, is_call, rebuild, substitute
from verify.prover.context import Context
from verify.prover.indices import END, ends, is_opaque, places, sums_in
from verify.prover.monomials import grouped
from verify.prover.rules.sequences.combinations import Combination, LinearFact, Mixer
from verify.prover.rules.sequences.linearisation import forms


def telescope(context: Context, potential: Term, index: Var, low: Term, high: Term) -> Theorem:
    """The differences `potential[k + 1] - potential[k]` over a range add up to the change from end to end."""

    def at(value: Term) -> Term:
        return substitute(potential, {index: value})

    def over(first: Term, last: Term, body: Term) -> Bind:
        return Bind("sum", index, app("range", first, last), TRUE, body)

    whole = over(low, high + 1, potential)
    rules = sums.split(whole, low), sums.split(whole, high), sums.reindexed(over(low + 1, high + 1, potential), ONE)
    equation = eq(over(low, high, at(index + 1) - potential), at(high + 1) - at(low))
    return context.follows(implies(le(low - 1, high), equation), *rules)


def telescoped(mixer: Mixer, combination: Combination) -> Iterator[Combination]:
    if span := ends(mixer.like.domain):
        for start in (combination, *_tightened(mixer, combination, span[0])):
            yield from _telescoped(mixer, start, span)


def _tightened(mixer: Mixer, combination: Combination, low: Term) -> Iterator[Combination]:
    """With a bound such as R, in `norm(x[1] - u) <= R`, replaced by what it bounds."""
    context = mixer.facts.context
    for fact in context.normal_facts:
        stated = context.gap(fact.conclusion)
        if stated and stated[0] != "eq" and any(looking_at(stated[1], context.normal(low - n)).terms for n in (0, 1)):
            scalar = mixer.facts.scalar(stated[1].term)
            totals = [var for total in sums_in(fact.conclusion) for var in mixer.facts.scalar(total).free]
            bound = LinearFact(Combination({}, forms(mixer.algebra, scalar, totals)[0]), False)
            for multiplier in mixer.cancelling(combination.rest, bound.combination.rest):
                yield mixer.less(combination, bound, multiplier)


def _telescoped(mixer: Mixer, combination: Combination, span: tuple[Term, Term]) -> Iterator[Combination]:
    context = mixer.facts.context
    _, index = context.inside(mixer.like)
    for potential in dict.fromkeys(_potentials(mixer, combination, index, *span)):
        lemma = telescope(context, potential, index, *span)
        total, change = lemma.conclusion.parts[1].parts
        assert isinstance(total, Bind)
        zero = Combination({total: Poly.constant(-1)}, mixer.algebra.value(mixer.facts.scalar(change)), lemmas=(lemma,))
        yield mixer.less(combination, LinearFact(zero, True), Poly.constant(1))


def _potentials(mixer: Mixer, combination: Combination, index: Var, low: Term, high: Term) -> Iterator[Term]:
    """Each is such that the rest of the combination is about its change from end to end."""
    context = mixer.facts.context
    rest = context.algebra.value(mixer.revealed(combination.rest.term))
    for sign, end, step in ((-1, low, 0), (-1, low - 1, -1), (1, high + 1, 0), (1, high, -1)):
        old = context.normal(end)
        if (part := looking_at(rest, old)).terms:
            yield context.normal(sign * moved(part.term, old, index + step))
    for ahead in lookaheads(context, mixer.term(combination, index), index):
        yield context.normal(-substitute(ahead.term, {index: index - 1}))


def lookaheads(context: Context, term: Term, index: Var) -> Iterator[Poly]:
    """The part of a term that the next term should cancel, also after a recursion has been put in."""
    own = context.algebra.value(term)
    recursions = (context.gap(rule) for rule in bodies_at(context, index))
    polys = [own]
    for _, poly in filter(None, recursions):
        if newest(context, poly, index):
            polys += _cancellations(context, own, poly, index)
    for poly in polys:
        if ahead := newest(context, poly, index):
            yield ahead


def _cancellations(context: Context, term: Poly, recursion: Poly, index: Var) -> Iterator[Poly]:
    """The term less each multiple of the recursion that rids it of some element."""
    ours, theirs = (grouped(poly, lambda atom: index in atom.free and is_opaque(atom)) for poly in (term, recursion))
    for powers, coefficient in ours.items():
        for others, divisor in theirs.items():
            related = set(powers) <= set(others) or set(others) <= set(powers)
            if powers and others and related and len(divisor.terms) == 1:
                yield term - _quotient(context, coefficient * Poly.of(powers) * recursion, divisor * Poly.of(others))


def _quotient(context: Context, top: Poly, bottom: Poly) -> Poly:
    """By a single term, cancelling even what may be 0: it is only a guess."""
    ((powers, coefficient),) = bottom.terms.items()
    return context.algebra.value((top * Poly.of(raised(powers, -1))).scaled(1 / coefficient).term)


def newest(context: Context, poly: Poly, index: Var) -> Poly | None:
    """The terms that look at a sequence one step beyond where others look at it."""
    seen = places(poly.term)
    for slot, at in seen:
        if slot != END and index in at.free and (slot, context.normal(at - 1)) in seen:
            return Poly(item for item in poly.terms.items() if (slot, at) in places(Poly([item]).term))
    return None


def bodies_at(context: Context, index: Term) -> Iterator[Term]:
    """What the `all`s among the facts would say at an index."""
    for fact in context.normal_facts:
        if is_binder(fact.conclusion, "all"):
            yield from conjuncts(context.normal(body_at(fact.conclusion, index)))


def looking_at(poly: Poly, index: Term) -> Poly:
    """The terms that look at some sequence at this index."""
    return Poly(
        item for item in poly.terms.items() if any(s != END and at is index for s, at in places(Poly([item]).term))
    )


def moved(term: Term, old: Term, new: Term) -> Term:
    """With every sequence looked at at the new index in place of the old."""
    if is_call(term, "index") and term.args[1] is old:
        return app("index", moved(term.args[0], old, new), new)
    return rebuild(term, lambda part: moved(part, old, new))
