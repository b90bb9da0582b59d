"""That an integral or a series has a value."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce

from verify.evaluate.values import fraction
from verify.kernel import integrals
from verify.kernel.theorems import Theorem, tautology
from verify.language.analysis import TOTALS, ends, has_value
from verify.language.logic import body_at, comparison, conjuncts
from verify.language.sorts import includes, is_integer, is_number, sort_of
from verify.language.terms import (
    ONE,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.prover.elimination import linear_in
from verify.prover.inference import as_binder, needed
from verify.prover.rules.analysis.closed_forms import closed_form, converging, like
from verify.prover.rules.analysis.work import Work

_TOTAL_OF = {condition: op for op, condition in TOTALS.items()}


def total_of(condition: Bind) -> Bind:
    return Bind(_TOTAL_OF[condition.op], condition.var, condition.domain, TRUE, condition.body)


def convergent(work: Work, total: Bind) -> Theorem | None:
    def find() -> Theorem | None:
        ways = (
            _as_a_part,
            converging,
            _by_a_majorant,
            closed_form,
            _renumbered,
            _by_known_totals,
            _by_the_bound_wanted,
        )
        return work.quickly(has_value(total)) or work.first(lambda way: way(work, total), ways, 0.7)

    found = work.remembered((convergent, total), find)
    return found and tautology(has_value(total), found)


def divergent(work: Work, total: Bind) -> Theorem | None:
    def on(side: int) -> Theorem:
        return work.using(integrals.divergent(total, side), work.limit(*integrals.is_large_near(total, side)))

    return work.first(on, (1, -1, 0) if total.op == "series" else (1, -1))


def almost_everywhere(work: Work, statement: Bind) -> Theorem | None:
    return work.first(lambda points: work.using(integrals.apart_from(statement, points)), [(), (ZERO,), (ZERO, ONE)])


def offset_of(work: Work, total: Bind) -> Term | None:
    """The `c` of a series that reads a sequence at `k + c`."""
    k = work.context.fresh(total.var)
    places = [part.args[1] for part in work.unknowns(body_at(total, k)) if is_call(part, "index") and k in part.free]
    offsets = {work.context.normal(place - k) for place in places}
    if total.op != "series" or len(offsets) != 1:
        return None
    (offset,) = offsets
    return offset if offset is not ZERO and k not in offset.free and is_integer(offset) else None


def _renumbered(work: Work, total: Bind) -> Theorem | None:
    if not (offset := offset_of(work, total)):
        return None
    whole = integrals.renumbered(total, offset)
    moved = convergent(work, as_binder(conjuncts(whole.conclusion)[-1].parts[1].parts[1]))
    return moved and tautology(has_value(total), whole, moved)


def _by_the_bound_wanted(work: Work, total: Bind) -> Theorem | None:
    """Nonnegative terms converge if their partial sums keep to the bound that is to be proved of the series."""
    for _, low, high in filter(None, map(comparison, conjuncts(work.context.session.goal))):
        if total.op == "series" and work.context.normal(total) in map(work.context.normal, work.unknowns(low)):
            name = Var("the total")
            poly = work.context.algebra.value(
                substitute(high - low, {each: name for each in work.unknowns(low) if is_binder(each, "series")})
            )
            if line := linear_in(poly, name):
                return work.using(
                    integrals.partial_sums(total, work.context.normal(-line[1].term / line[0].term), True)
                )
    return None


def _known_totals(work: Work, total: Bind) -> list[Bind]:
    return [total_of(fact) for fact in work.context.formulas if is_binder(fact, TOTALS[total.op])]


def _as_a_part(work: Work, total: Bind) -> Theorem | None:
    """The tail of a series that converges, a series with such a tail, or a part of an integral."""
    x = work.context.fresh(total.var)
    body = work.context.normal(body_at(total, x))

    def of(known: Bind) -> Theorem | None:
        found = work.one_of(partial(restricted, work, known, total.domain), partial(_extended, work, total, known))
        return found and work.context.deduce(has_value(total), found)

    return work.first(
        of, (each for each in _known_totals(work, total) if work.context.normal(body_at(each, x)) is body)
    )


def restricted(work: Work, known: Bind, domain: Term) -> Theorem:
    """That a total with a value has one over a part of its domain."""
    theorem = needed(work.quickly(has_value(known)))
    for place, end in enumerate(ends(domain)):
        if end and end is not ends(known.domain)[place]:
            whole = work.using(integrals.divided(known, end))
            part = conjuncts(whole.conclusion)[-1].parts[1].parts[1].parts[1 - place]
            assert isinstance(part, Bind)
            known, theorem = part, tautology(has_value(part), whole, theorem)
    return theorem


def _extended(work: Work, total: Bind, known: Bind) -> Theorem | None:
    if total.op != "series":
        return None
    return work.context.deduce(has_value(total), work.using(integrals.divided(total, known.domain.parts[0])))


def ranges(work: Work, unknown: Term) -> tuple[list[Term], list[Term]]:
    """Lower and upper bounds that the facts give for a term of a sequence or a value of a function."""
    lows, highs = list[Term](), list[Term]()
    if not is_call(unknown, "index", "apply"):
        return lows, highs
    place = unknown.args[1]
    every = (
        fact for fact in work.context.formulas if is_binder(fact, "all") and includes(fact.var.sort, sort_of(place))
    )
    for order, low, high in filter(
        None, (comparison(part) for fact in every for part in conjuncts(body_at(fact, place)))
    ):
        if high is unknown and order != "ne":
            lows.append(low)
        elif low in (unknown, app("abs", unknown)) and order != "ne":
            highs.append(high)
            lows += [] if low is unknown else [-high]
    return lows, highs


def _size(work: Work, term: Term, x: Var) -> Term:
    """An elementary bound on the absolute value, if the facts give one."""
    size = partial(_size, work, x=x)
    match term:
        case _ if x not in term.free:
            return app("abs", term)
        case App("add" | "sub", (a, b)):
            return size(a) + size(b)
        case App("mul", (a, b)):
            return size(a) * size(b)
        case App("div", (a, b)):
            return size(a) / app("abs", b)
        case App("neg" | "abs", (a,)):
            return size(a)
        case App("pow", (a, Num(count))) if count > 0:
            return size(a) ** count
        case App("sin" | "cos"):
            return ONE
        case App("if", (_, then, otherwise)):
            return size(then) + size(otherwise)
    lows, highs = ranges(work, term)
    if lows and highs and (lows[0] is ZERO or lows[0] is -highs[0]):
        return highs[0]
    return app("abs", lows[0]) + app("abs", highs[0]) if lows and highs else app("abs", term)


def _properties(work: Work) -> tuple[Term, ...]:
    facts = work.context.formulas
    return tuple(fact for fact in facts if is_call(fact, *integrals.REGULARITIES) or is_binder(fact, "integrable"))


def _by_a_majorant(work: Work, total: Bind) -> Theorem | None:
    x = work.context.fresh(total.var)
    majorant = like(total, x, _size(work, body_at(total, x), x))
    if any(x in part.free for part in work.unknowns(majorant.body)):
        return None
    converges = converging(work, majorant)
    return work.using(integrals.majorised(total, majorant, _properties(work)), converges)


def _by_known_totals(work: Work, total: Bind) -> Theorem | None:
    """As a combination of totals that have values, or below a multiple of their sum."""
    x = work.context.fresh(total.var)
    shared = {part.parts[0] for part in work.unknowns(body_at(total, x)) if is_call(part, "index", "apply")}
    weighted, theorems = [], []
    for known in _known_totals(work, total):
        is_related = not shared or shared & set(subterms(known))
        if is_related and (found := work.one_of(partial(restricted, work, known, total.domain), share=0.3)):
            weighted.append((ONE, like(total, x, body_at(known, x))))
            theorems.append(work.follows(has_value(weighted[-1][1]), found))

    def below(factor: Term) -> Theorem:
        majorant = like(total, x, factor * reduce(Term.__add__, (each.body for _, each in weighted)))
        rule = integrals.combination(majorant, tuple((factor, each) for _, each in weighted))
        return work.using(integrals.majorised(total, majorant, _properties(work)), work.using(rule, *theorems))

    def linear() -> Theorem | None:
        poly, pairs = work.context.algebra.value(body_at(total, x)), []
        for _, each in weighted:
            quotient = work.context.algebra.value(each.body).terms
            if len(quotient) == 1 and (powers := next(iter(quotient))) in poly.terms:
                pairs.append((Num(fraction(poly.terms[powers] / quotient[powers])), each))
        is_whole = len(pairs) == len(poly.terms)
        return work.using(integrals.combination(total, tuple(pairs)), *theorems) if is_whole else None

    return work.one_of(linear, share=0.3) or work.first(below, _factors(total), 0.8) if weighted else None


def _factors(total: Bind) -> Iterator[Term]:
    yield Num(2)
    if constants := [
        part for part in subterms(total.body) if isinstance(part, Var) and part in total.free and is_number(part)
    ]:
        yield 2 + reduce(Term.__add__, (2 * part**2 for part in constants))
