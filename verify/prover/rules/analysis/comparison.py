"""Inequalities between integrals or series, from one between their bodies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice, permutations, product

from verify.kernel import integrals
from verify.kernel.calculus import slope
from verify.kernel.theorems import Refused, Theorem, explained, instantiate, tautology
from verify.language.analysis import TOTALS, ends, has_value
from verify.language.logic import body_at, comparison, conj, conjuncts, implies, le
from verify.language.sorts import is_integer
from verify.language.terms import ONE, TRUE, ZERO, Bind, Term, Var, app, is_call, substitute, subterms
from verify.prover.elimination import linear_in
from verify.prover.inference import as_binder, needed
from verify.prover.rules.analysis.closed_forms import closed_form, inner_point, like, value_of
from verify.prover.rules.analysis.convergence import convergent, offset_of, ranges
from verify.prover.rules.analysis.work import Work, outer
from verify.prover.schemas import by_schema

MOST_CORNERS = 4  # ways to put bounds for the unknown terms of a body


@dataclass(frozen=True)
class LinearForm:
    """`rest` and a combination of some binders."""

    weighted: tuple[tuple[Term, Bind], ...]
    rest: Term


def line_of(work: Work, term: Term, binders: Sequence[Bind]) -> LinearForm:
    names = {binder: Var(f"total {place}") for place, binder in enumerate(binders)}
    poly, weighted = work.context.algebra.value(substitute(term, names)), []
    for binder, name in names.items():
        if name in poly.term.free:
            if not (parts := linear_in(poly, name)) or not parts[0].term.free.isdisjoint(names.values()):
                raise Refused(f"it is not linear in {binder}")
            weighted.append((parts[0].term, binder))
            poly = parts[1]
    return LinearForm(tuple(weighted), poly.term)


def totals_in(*terms: Term) -> list[Bind]:
    return outer(tuple(TOTALS), *terms)


def by_bodies(work: Work, goal: Term) -> Theorem | None:
    order, low, high = comparison(goal) or ("", ZERO, ZERO)
    if order not in ("lt", "le"):
        return None
    gap = high - low
    found = work.one_of(partial(_with_a_fact, work, order, gap), partial(_signed, work, order, gap), share=0.85)
    return found and explained(work.follows(goal, found), "by comparing what is summed or integrated")


def _with_a_fact(work: Work, order: str, gap: Term) -> Theorem | None:
    """Less a multiple of a hypothesis on totals."""

    def less(option: tuple[Theorem, Term, Term]) -> Theorem | None:
        fact, own, weight = option
        sign = work.quickly(TRUE if is_call(fact.conclusion, "eq") else le(0, weight))
        found = sign and _signed(work, order, gap - weight * own)
        return sign and found and work.follows(app(order, 0, gap), found, sign, fact)

    def options() -> Iterator[tuple[Theorem, Term, Term]]:
        for fact in work.context.facts:
            if (sides := comparison(fact.conclusion)) and sides[0] != "ne" and totals_in(fact.conclusion):
                own = sides[2] - sides[1]
                mine, theirs = (line_of(work, each, totals_in(each)).rest for each in (gap, own))
                weights = [*_ratios(work, mine, theirs), ONE]
                yield from ((fact, own, weight) for weight in dict.fromkeys(weights))

    return work.first(less, options())


def _ratios(work: Work, mine: Term, theirs: Term) -> Iterator[Term]:
    """Multiples of the second that take one of its parts out of the first."""
    first, second = work.context.algebra.value(mine), work.context.algebra.value(theirs)
    if second.number:
        yield work.context.normal(mine / theirs)
    for atom in second.atoms:
        if (top := linear_in(first, atom)) and (bottom := linear_in(second, atom)) and top[0].terms:
            yield work.context.normal(top[0].term / bottom[0].term)


def _signed(work: Work, order: str, gap: Term) -> Theorem | None:
    """`0 <= gap` or `0 < gap`. The totals over each domain are bounded together, and what is left is elementary."""
    cut_up, lemmas = _aligned(work, gap)
    line, groups = line_of(work, cut_up, totals_in(cut_up)), dict[Term, list[tuple[Term, Bind]]]()
    for weight, total in line.weighted:
        domain = work.context.normal(total.domain)
        groups.setdefault(domain, []).append((weight, Bind(total.op, total.var, domain, TRUE, total.body)))
    have_values = [_converging(work, total, lemmas) for group in groups.values() for _, total in group]
    if not groups:
        return work.follows(app(order, 0, gap), *lemmas, work.show(app(order, 0, line.rest)))
    *others, last = groups.values()
    for group in others:
        lemmas.append(work.using(integrals.positive(tuple(group)), *have_values))
    ways = [
        partial(_above, work, last, line.rest, order, have_values, each) for each in _minorants(work, last, line.rest)
    ]
    found = work.one_of(*ways, partial(_by_finite_sums, work, last, line.rest, order, have_values), share=0.7)
    return work.follows(app(order, 0, gap), *lemmas, *found) if found else None


def _converging(work: Work, total: Bind, lemmas: Sequence[Theorem]) -> Theorem:
    return work.context.deduce(has_value(total), *lemmas) or needed(convergent(work, total))


def _aligned(work: Work, gap: Term) -> tuple[Term, list[Theorem]]:
    """With each total cut at the ends of the others, and a series after the last term of a finite sum."""
    lemmas: list[Theorem] = []
    totals = totals_in(gap)
    for total in totals:
        if totals[1:] and (offset := offset_of(work, total)):
            whole = integrals.renumbered(total, offset)
            equation = conjuncts(whole.conclusion)[-1].parts[1]
            stated = conj(has_value(as_binder(equation.parts[1])), equation)
            lemmas.append(tautology(stated, whole, _converging(work, total, lemmas)))
            gap = substitute(gap, {total: equation.parts[1]})
    cuts = [end for total in totals_in(gap) for end in ends(total.domain) if end]
    cuts += [each.domain.parts[1] + 1 for each in outer(("sum",), gap) if is_call(each.domain, "range")]
    for middle in dict.fromkeys(map(work.context.normal, cuts)):
        for total in totals_in(gap):
            low, high = (end and work.context.normal(end) for end in ends(total.domain))
            within = conj(*(le(a, b) for a, b in ((low, middle), (middle, high)) if a and b))
            if middle not in (low, high) and (total.op == "integral" or is_integer(middle)) and work.quickly(within):
                whole = work.using(integrals.divided(total, middle))
                have_values, equation = conjuncts(whole.conclusion)[-1].parts
                lemmas.append(tautology(conj(have_values, equation), whole, _converging(work, total, lemmas)))
                gap = substitute(gap, {total: equation.parts[1]})
    return gap, lemmas


def _body(weighted: Sequence[tuple[Term, Bind]], x: Var) -> Term:
    return reduce(Term.__add__, (weight * body_at(total, x) for weight, total in weighted))


def _minorants(
    work: Work, weighted: Sequence[tuple[Term, Bind]], rest: Term
) -> Iterator[tuple[Bind, Bind | None] | None]:
    """Totals that may lie below the combination and make up for the rest, with a primitive if one is known."""
    first, x = weighted[0][1], work.context.fresh(weighted[0][1].var)
    body, (low, high) = _body(weighted, x), ends(first.domain)
    unknowns = [part for part in work.unknowns(body) if x in part.free]
    is_exact = work.context.normal(body) is ZERO or bool(work.unknowns(rest))  # then bounds would only lose
    choices = [[*highs[:1], *lows[:1]] for lows, highs in (ranges(work, part) for part in unknowns)]
    for corner in islice(product(*choices), MOST_CORNERS if unknowns and not is_exact else 0):
        yield like(first, x, substitute(body, dict(zip(unknowns, corner)))), None
    if (
        work.seems(le(0, rest)) is not False
        and work.seems(substitute(le(0, body), {x: inner_point(first.domain)})) is not False
    ):
        yield None
    for end, side in (low, 1), (high, -1):  # the rest, as a function of one end, has the combination's slope
        if isinstance(end, Var) and end in rest.free and not work.unknowns(rest) and end not in body.free:
            primitive = side * substitute(rest, {end: x})
            step = (
                slope(primitive, x).derivative
                if first.op == "integral"
                else side * substitute(rest, {end: x + 1}) - primitive
            )
            yield like(first, x, step), like(first, x, primitive)
    if low and high and (first.op == "integral" or not work.unknowns(rest)):
        height = -rest / (high - low)
        yield like(first, x, height), like(first, x, height * x) if work.unknowns(rest) else None
    if low and high and not work.unknowns(rest):
        for root in (part for part in subterms(body) if is_call(part, "sqrt") and x in part.free):
            level = -rest / (high - low) / substitute(body, {root: ONE})  # the mean that the root may have
            if x not in (level := work.context.normal(level)).free:
                yield like(first, x, substitute(body, {root: (root.parts[0] / level + level) / 2})), None
    for power in (part for part in subterms(body) if is_call(part, "add") and x in part.free and not unknowns):
        yield from (
            (like(first, x, substitute(body, {power: kept})), None) for kept in power.parts if power is not body
        )


def _above(
    work: Work,
    weighted: Sequence[tuple[Term, Bind]],
    rest: Term,
    order: str,
    have_values: Sequence[Theorem],
    minorant: tuple[Bind, Bind | None] | None,
) -> list[Theorem] | None:
    if minorant is None:
        enough = work.show(app(order, 0, rest))
        return [work.using(integrals.positive(tuple(weighted)), *have_values), enough]
    total, x = minorant[0], minorant[0].var
    if work.seems(substitute(le(total.body, _body(weighted, x)), {x: inner_point(total.domain)})) is False:
        return None
    value = needed(closed_form(work, *minorant))
    if work.seems(app(order, 0, rest + value_of(value))) is False:
        return None
    below = work.using(integrals.positive((*weighted, (-ONE, total))), *have_values, value)
    return [below, value, work.show(app(order, 0, rest + value_of(value)))]


def _by_finite_sums(
    work: Work, weighted: Sequence[tuple[Term, Bind]], rest: Term, order: str, have_values: Sequence[Theorem]
) -> list[Theorem] | None:
    """A series by its partial sums, and an integral by the sum of its body at the integers."""
    first, x = weighted[0][1], work.context.fresh(weighted[0][1].var)
    opposite = like(first, x, -_body(weighted, x))
    combined = work.using(integrals.combination(opposite, tuple((-c, total) for c, total in weighted)), *have_values)
    if first.op == "series":
        return (
            [combined, work.using(integrals.partial_sums(opposite, rest, False), combined)] if order == "le" else None
        )
    low, high = ends(first.domain)
    if not (low and high and is_integer(low) and is_integer(high)):
        return None

    def with_heights(offset: int) -> list[Theorem]:
        k = work.context.fresh(Var("k", low.value_sort))
        steps = Bind("sum", k, app("range", low, high - 1), TRUE, body_at(opposite, k + offset))
        under = work.using(integrals.staircase(opposite, steps, -1), combined)
        return [combined, under, work.show(app(order, steps, rest))]

    return work.first(with_heights, (1, 0))


def by_products(work: Work, goal: Term) -> Theorem | None:
    """With the inequality of Cauchy and Schwarz. One of its three totals may be missing, if it is elementary."""
    totals = totals_in(goal, *(fact for fact in work.context.formulas if comparison(fact)))
    signs = {total: work.one_of(partial(_nonnegative, work, total), share=0.2) for total in totals}

    def triples() -> Iterator[tuple[Bind, Bind, Bind]]:
        for cross, one in permutations(totals, 2):
            if signs[one] and cross.domain is one.domain:
                yield from ((cross, one, other) for other in totals[totals.index(one) + 1 :] if other is not cross)
                x = work.context.fresh(cross.var)
                ones = dict.fromkeys((part for part in work.unknowns(body_at(one, x)) if x in part.free), ONE)
                yield cross, one, like(cross, x, substitute(body_at(cross, x) ** 2 / body_at(one, x), ones))

    def with_triple(triple: tuple[Bind, Bind, Bind]) -> Theorem | None:
        cross, one, other = triple
        known = [needed(closed_form(work, other))] if other not in totals else []
        known += [needed(convergent(work, total)) for total in triple if total in totals]
        t = work.context.fresh(Var("t"))
        square = work.using(integrals.positive(((ONE, one), (-2 * t, cross), (t**2, other))), *known)
        at_two = [instantiate(square, {t: value}) for value in (cross / other, (one + 1) / cross)]
        sign = work.using(integrals.positive(((ONE, other),)), *known)
        bound = work.follows(
            le(cross**2, one * other), by_schema(_discriminant, one, cross, other), sign, needed(signs[one]), *at_two
        )
        return work.context.deduce(goal, bound, sign, *known, *filter(None, signs.values()), level=1)

    found = work.first(with_triple, triples())
    return found and explained(found, "by the Cauchy-Schwarz inequality")


def _discriminant(a: Term, c: Term, b: Term) -> Term:
    at_two = (le(0, a - 2 * t * c + t**2 * b) for t in (c / b, (a + 1) / c))
    return implies(conj(le(0, b), *at_two, le(0, a)), le(c**2, a * b))


def _nonnegative(work: Work, total: Bind) -> Theorem:
    return Work(work.context, 1).using(integrals.positive(((ONE, total),)), needed(convergent(work, total)))
