"""The value of an integral or a series whose body is elementary. Each theorem also says that there is one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from verify.kernel import integrals
from verify.kernel.calculus import slope
from verify.kernel.integrals import FAR, LATE, tends, towards
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.analysis import ends, has_value
from verify.language.logic import body_at, comparison, conj, conjuncts, eq, le, lt
from verify.language.terms import ONE, TRUE, ZERO, App, Bind, Term, Var, is_call, rebuild, substitute, subterms
from verify.prover.inference import as_binder, needed
from verify.prover.rules.analysis.work import Work


def value_of(theorem: Theorem) -> Term:
    return conjuncts(theorem.conclusion)[-1].parts[1]


def like(total: Bind, x: Var, body: Term) -> Bind:
    return Bind(total.op, x, total.domain, TRUE, body)


def closed_form(work: Work, total: Bind, primitive: Bind | None = None) -> Theorem | None:
    """`has_value(total) and total == ...`"""

    def find() -> Theorem | None:
        if any(total.var in part.free for part in work.unknowns(total.body)):
            return None
        if total.op == "series":
            return work.one_of(
                partial(_telescoped, work, total, primitive), partial(_classical, work, total), share=0.9
            )
        ways: tuple[Callable[[Work, Bind], Theorem | None], ...] = (
            _of_nothing,
            _piece_by_piece,
            partial(_by_antiderivative, primitive=primitive),
            _classical,
        )
        return work.first(lambda way: way(work, total), ways, 0.9)

    found = work.remembered((closed_form, total, primitive), find)
    return found and explained(found, f"{total} is {value_of(found)}")


def _stated(work: Work, total: Bind, value: Term, *reasons: Theorem) -> Theorem:
    return tautology(conj(has_value(total), eq(total, value)), work.follows(eq(total, value), *reasons), *reasons)


def _of_nothing(work: Work, total: Bind) -> Theorem | None:
    if is_call(total.domain, "interval") and work.seems(le(*total.domain.args[::-1])):
        return work.using(integrals.empty_interval(total))
    return None


def _telescoped(work: Work, total: Bind, primitive: Bind | None) -> Theorem | None:
    from verify.prover.rules.analysis import guesses

    k = work.context.fresh(total.var)
    body = _resolved(work, body_at(total, k), k, total.domain.parts[0] + 1)
    steps = body_at(primitive, k) if primitive else guesses.antidifference(work, body, k)
    if not (steps and (limit := guesses.limit(work, steps, k))):
        return None
    primitive = like(total, k, steps)
    settles = work.limit(tends(body_at(primitive, LATE), limit), LATE)
    return work.using(integrals.antidifference(total, primitive, limit), settles)


def _classical(work: Work, total: Bind) -> Theorem | None:
    """A multiple of a total that the kernel knows."""
    x = work.context.fresh(total.var)
    body = body_at(total, x)
    powers = [part for part in subterms(body) if is_call(part, "pow") and x in part.free]
    if total.op == "integral":
        names = [("gamma", power.args[1] + 1) for power in powers if power.args[0] is x]
    elif any(is_call(part, "factorial") for part in subterms(body)):
        names = [("exp", base) for base in (*(power.args[0] for power in powers), ONE) if x not in base.free]
    else:
        names = [("basel", ZERO)]
    for name, argument in names:
        known = work.using(integrals.classical(name, argument))
        standard = as_binder(conjuncts(known.conclusion)[-1].parts[0])
        weight = work.context.normal(body_at(total, ONE) / body_at(standard, ONE))
        if name == "exp":
            weight = work.context.normal(body_at(total, ZERO))
        if standard.domain is total.domain and work.seems(
            eq(body_at(total, ONE + 2), weight * body_at(standard, ONE + 2))
        ):
            multiple = work.using(integrals.combination(total, ((weight, standard),)), known)
            return _stated(work, total, weight * value_of(known), known, multiple)
    return None


def inner_point(domain: Term) -> Term:
    low, high = ends(domain)
    return (low + high) / 2 if low and high else low + 1 if low else high - 1 if high else ONE / 3


def _tests(body: Term, x: Var) -> Iterator[Term]:
    """The terms at whose roots the body changes from one formula to another."""
    for part in subterms(body):
        if x in part.free and (is_call(part, "min", "max") or comparison(part)):
            yield part.parts[0] - part.parts[-1]
        elif x in part.free and is_call(part, "abs"):
            yield part.args[0]


def _resolved(work: Work, term: Term, x: Var, point: Term) -> Term:
    """The formula that the term has at one point, with no `abs`, `min`, `max` or `if`."""
    if x not in term.free:
        return term
    match term := rebuild(term, lambda part: _resolved(work, part, x, point)):
        case App("abs", (inner,)):
            test, then, otherwise = le(0, inner), inner, -inner
        case App("min" | "max" as op, (then, otherwise)):
            test = le(then, otherwise) if op == "min" else le(otherwise, then)
        case App("if", (test, then, otherwise)):
            pass
        case _:
            return term
    return otherwise if work.seems(substitute(test, {x: point})) is False else then


def _side(work: Work, domain: Term) -> int:
    low, high = ends(domain)
    return 1 if low and work.seems(le(0, low)) else -1 if high and work.seems(le(high, 0)) else 0


def _piece_by_piece(work: Work, total: Bind) -> Theorem | None:
    """Cut where the body has a kink, or on an infinite interval where it changes sign."""
    from verify.prover.rules.analysis import guesses

    x, (low, high) = work.context.fresh(total.var), ends(total.domain)
    body = body_at(total, x)
    for test in _tests(body, x):
        for root in guesses.roots(work, _resolved(work, test, x, inner_point(total.domain)), x, 0):
            is_inside = conj(*(lt(a, b) for a, b in ((low, root), (root, high)) if a and b))
            if work.seems(is_inside):
                whole = work.using(integrals.divided(total, root))
                pieces = conjuncts(whole.conclusion)[-1].parts[1].parts[1].parts
                early, late = (needed(closed_form(work, as_binder(piece))) for piece in pieces)
                summed = tautology(conj(has_value(total), eq(total, pieces[0] + pieces[1])), whole, early, late)
                return _stated(work, total, value_of(early) + value_of(late), summed, early, late)
    return None


def _by_antiderivative(work: Work, total: Bind, primitive: Bind | None) -> Theorem | None:
    from verify.prover.rules.analysis import guesses

    x, middle = work.context.fresh(total.var), inner_point(total.domain)
    body = _resolved(work, body_at(total, x), x, middle)
    found = body_at(primitive, x) if primitive else guesses.antiderivative(work, body, x, _side(work, total.domain))
    if not found:
        return None
    primitive, limits, known = like(total, x, found), list[Term | None](), []
    for end, side in zip(ends(total.domain), (-1, 1)):
        if end and work.seems(substitute(slope(found, x).continuous, {x: end})) is not False:
            limits.append(None)
            continue
        along = body_at(primitive, towards(end, side))
        if not (limit := guesses.limit(work, along, FAR)):
            return None
        limits.append(limit)
        known.append(work.limit(tends(along, limit), FAR))

    def with_sign(sign: int) -> Theorem:
        return work.using(integrals.antiderivative(total, primitive, (limits[0], limits[1]), sign), *known)

    converges = work.quickly(has_value(total)) or work.one_of(partial(converging, work, total), share=0.4)
    if converges:
        known.append(converges)
        return with_sign(0)
    return with_sign(-1 if work.seems(lt(body_at(total, middle), 0)) else 1)


def converging(work: Work, total: Bind) -> Theorem:
    """That a total has a value, since its body is bounded or else small towards the ends."""
    if total.op == "series":
        rule = integrals.improper(total, (True, True))
        return work.using(rule, work.limit(integrals.is_small_late(total), LATE))
    properties = [fact for fact in work.context.formulas if is_call(fact, *integrals.REGULARITIES)]
    x = work.context.fresh(total.var)
    sides = list(zip(ends(total.domain), (-1, 1)))
    is_singular = [not end or _is_undefined(work, body_at(total, x), x, end) for end, _ in sides]
    if not any(is_singular):
        return work.using(integrals.proper(total, tuple(properties)))
    small = [integrals.is_small_near(total, *side) for side, needs in zip(sides, is_singular) if needs]
    rule = integrals.improper(total, (not is_singular[0], not is_singular[1]))
    return work.using(rule, *(work.limit(formula, FAR) for formula in small))


def _is_undefined(work: Work, body: Term, x: Var, end: Term) -> bool:
    try:
        return work.seems(substitute(slope(body, x).continuous, {x: end})) is False
    except Refused:
        return False
