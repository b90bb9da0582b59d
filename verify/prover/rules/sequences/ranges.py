"""How the sums and products at hand are related: the same terms over other ranges, shifted, reversed or swapped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from verify.kernel import sums
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem
from verify.language.logic import body_at
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, fresh, is_binder, is_call
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import FOLDS, binders, ends, patterns
from verify.prover.rules.probability.random_terms import is_mean

MOST_ALIKE = 6


def relations(context: Context, folds: Sequence[Bind]) -> Iterator[Theorem]:
    folds = [fold for fold in folds if not is_mean(fold)]
    moved = list(_reindexings(context, folds))
    yield from moved
    alike: dict[object, list[Bind]] = {}
    for fold in dict.fromkeys([*folds, *(new for lemma in moved for new in _folds_after(context, lemma))]):
        if ends(fold.domain):
            alike.setdefault(_terms_of(fold), []).append(fold)
    for group in alike.values():
        for one, other in combinations(group[:MOST_ALIKE], 2):
            yield from _overlap(context, one, other)
    spans = list(dict.fromkeys(fold.domain for fold in folds if ends(fold.domain)))
    for fold in folds:
        if isinstance(fold.domain, Var) and len(spans) == 1:
            yield sums.widened(fold, spans[0])
        yield from _single_terms(context, fold)
        if (lemma := swapped(context, fold)) and not set(_folds_after(context, lemma)).isdisjoint(set(folds) - {fold}):
            yield lemma


def _terms_of(fold: Bind) -> tuple[object, ...]:
    return fold.op, fold.condition, fold.body


def _folds_after(context: Context, equation: Theorem) -> list[Bind]:
    """Those on the right side."""
    formula = equation.conclusion
    while is_call(formula, "implies", "eq"):
        formula = formula.args[1]
    return binders(FOLDS, context.normal(formula))


def _overlap(context: Context, one: Bind, other: Bind) -> Iterator[Theorem]:
    """Split whichever is the longer where the other begins or ends."""
    (a, b), (c, d) = one.domain.parts, other.domain.parts
    if a is not c and b is not d:
        if context.algebra.value(a - d).number == 1 or context.algebra.value(c - b).number == 1:
            return
        ahead = (context.algebra.value(d - b).number or 0) > 0
        hull = Bind(one.op, one.var, App("range", (a, d) if ahead else (c, b)), one.condition, one.body)
        yield from (*_overlap(context, one, hull), *_overlap(context, other, hull))
        return
    for long, short in ((one, other), (other, one)):
        (low, high), (first, last) = long.domain.parts, short.domain.parts
        if (context.algebra.value(high - low - last + first).number or 1) > 0:
            yield sums.split(long, last if low is first else first - 1)


def _reindexings(context: Context, folds: Sequence[Bind]) -> Iterator[Theorem]:
    """Those that give a sum the terms of another."""
    ranged = sorted((fold for fold in folds if ends(fold.domain)), key=lambda fold: fold.body.order)
    for target, fold in combinations(ranged, 2):
        wanted, own = patterns(target), patterns(fold)
        if _terms_of(target) == _terms_of(fold) or {slot for slot, _ in wanted} != {slot for slot, _ in own}:
            continue
        for offset, backwards in _offsets(context, fold, target):
            lemma = sums.reindexed(fold, offset, backwards)
            if _terms_of(target) in map(_terms_of, _folds_after(context, lemma)):
                yield lemma
                break


def _offsets(context: Context, fold: Bind, target: Bind) -> Iterator[tuple[Term, bool]]:
    value, found = context.algebra.value, []
    (a, b), (c, d) = fold.domain.parts, target.domain.parts
    if not patterns(fold):
        found = [(a - c, False), (b - d, False), (a + d, True), (ONE, False), (-ONE, False)]
    for slot, index in patterns(fold)[:2]:
        for other in (other for place, other in patterns(target) if place == slot):
            mine, theirs = linear_in(value(index), fold.var), linear_in(value(other), target.var)
            if mine and theirs and mine[0].number in (1, -1):
                found.append(((theirs[1] - mine[1]).term * mine[0].term, mine[0].number != theirs[0].number))
    return iter(dict.fromkeys((context.normal(by), back) for by, back in found if back or value(by).terms))


def _single_terms(context: Context, fold: Bind) -> Iterator[Theorem]:
    """For a sum with a factor `1 if i == k else 0`, the term at k."""
    if fold.op != "sum":
        return
    for atom in context.algebra.value(fold.body).atoms:
        match atom:
            case App("if", (App("eq", (_, gap)), _, _)):
                line = linear_in(context.algebra.value(gap), fold.var)
                if line and line[0].number in (1, -1):
                    yield sums.taken_out(fold, context.normal(-line[1].term * line[0].term))


def nested(context: Context, total: Bind) -> Bind | None:
    """A sum whose term has one sum as a factor, written as a sum of sums."""
    poly = context.algebra.value(total.body)
    inner = [atom for atom in poly.atoms if is_binder(atom, "sum") and linear_in(poly, atom)]
    if total.op != "sum" or not inner:
        return None
    factor = linear_in(poly, inner[0]) or (Poly(), Poly())
    var = fresh(inner[0].var, total.free | total.body.free)
    body = Bind("sum", var, inner[0].domain, TRUE, factor[0].term * body_at(inner[0], var))
    return Bind("sum", total.var, total.domain, TRUE, body)


def swapped(context: Context, total: Bind) -> Theorem | None:
    double = nested(context, total)
    return sums.swapped(double) if double and double.var not in double.body.parts[0].free else None
