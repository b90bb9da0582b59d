"""Guessing what to prove by induction: the goal itself at each length, or something stronger."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verify.kernel.polynomials import Poly
from verify.language.functions import sqrt
from verify.language.logic import le
from verify.language.sorts import is_integer
from verify.language.terms import (
    INT,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_call,
    rebuild,
    substitute,
    subterms,
)
from verify.prover.context import Context
from verify.prover.indices import END, FOLDS, binders, ends, outer_parts, places, recurring, sums_in
from verify.prover.monomials import grouped
from verify.prover.rules.sequences.combinations import Mixer
from verify.prover.rules.sequences.ground import ground
from verify.prover.rules.sequences.telescopes import bodies_at, lookaheads


class Invariant(NamedTuple):
    formula: Term
    var: Var  # which runs from the start to the length
    length: Term
    start: Term


def invariants(context: Context, goal: Term) -> Iterator[Invariant]:
    normal, var = context.normal(goal), context.fresh(Var("m", INT))
    found: dict[Invariant, None] = {}
    for strengthen in (_as_it_is, _by_bound, _by_lookahead):
        for length in _lengths(context, normal):
            for stronger in strengthen(context, normal, length):
                for formula in (substitute(stronger, {length: var}), _in_places(stronger, length, var)):
                    if var not in formula.free:
                        continue
                    for start in _starts(context, normal, length):
                        if (invariant := Invariant(context.normal(formula), var, length, start)) not in found:
                            found[invariant] = None
                            yield invariant


def _lengths(context: Context, goal: Term) -> list[Term]:
    """The integer atoms of the upper ends of ranges, of indices into recursions, and of arguments that count."""
    stepped = {slot for fact in context.normal_facts for slot in recurring(fact.conclusion)}
    wanted = [at for slot, at in places(goal) if slot == END or slot in stepped]
    wanted += [arg for part in subterms(goal) if is_call(part, "factorial", "binomial") for arg in part.parts[::-1]]
    wanted += [part.parts[-1] for part in subterms(goal) if is_call(part, "pow", "exp")]
    atoms = (atom for term in wanted if term.free <= goal.free for atom in context.algebra.value(term).atoms)
    return list(dict.fromkeys(atom for atom in atoms if is_integer(atom) and not isinstance(atom, Bind)))[:3]


def _starts(context: Context, goal: Term, length: Term) -> list[Term]:
    orders = ground(context, goal).instances.orders
    lows = [span[0] for fold in binders(FOLDS, goal) if (span := ends(fold.domain)) and span[1] is length]
    moving = [
        context.normal(low - (orders.reasons(context.normal(le(low, length))) is None)) for low in lows if low.free
    ]
    earlier = (at for slot, at in places(goal) if slot != END and at.free and not at.free & length.free)
    moving += [at for at in earlier if orders.reasons(context.normal(le(at, length))) is not None]
    least = orders.least(length)
    return list(dict.fromkeys([*moving[:1], ZERO if least is None else Num(least)]))


def _in_places(term: Term, length: Term, var: Var) -> Term:
    """With the length replaced only in indices and in the ranges of sums and products."""
    match term:
        case App("index"):
            return substitute(term, {length: var})
        case Bind("sum" | "prod" as op, own, domain, condition, body):
            return Bind(op, own, substitute(domain, {length: var}), condition, _in_places(body, length, var))
        case Bind():
            return term
    return rebuild(term, lambda part: _in_places(part, length, var))


def _as_it_is(context: Context, goal: Term, length: Term) -> Iterator[Term]:
    yield goal


def _by_bound(context: Context, goal: Term, length: Term) -> Iterator[Term]:
    """With an element replaced by what a hypothesis bounds it by, if that has a partial sum, as in Grönwall's lemma."""
    for bound in filter(sums_in, bodies_at(context, length)):
        if not (stated := context.gap(bound)):
            continue
        for element in (atom for atom in outer_parts(goal) if is_call(atom, "index")):
            groups = grouped(stated[1], lambda atom: atom is element)  # noqa: B023
            match [(powers, slope.number) for powers, slope in groups.items() if powers]:
                case [(((_, 1 | 2 as power),), slope)] if slope:
                    value = groups.get((), Poly()).term / -slope
                    yield substitute(goal, {element: value if power == 1 else sqrt(value)})


def _by_lookahead(context: Context, goal: Term, length: Term) -> Iterator[Term]:
    """With the last term of a telescoping sum kept, where the goal has dropped it."""
    stated = context.gap(goal)
    totals = [total for total in sums_in(goal) if length in subterms(total.domain) and ends(total.domain)]
    if not stated or not totals:
        return
    mixer = Mixer(ground(context, goal), totals[0])
    _, index = context.inside(totals[0])
    for combination in islice(mixer.linearised(stated[1].term), 1):
        whole = Bind("sum", index, totals[0].domain, TRUE, mixer.term(combination, index))
        for ahead in lookaheads(context, whole.body, index):
            last = substitute(ahead.term, {index: totals[0].domain.parts[1]})
            yield context.normal(app(stated[0], 0, whole + mixer.revealed(combination.rest.term) - last))
