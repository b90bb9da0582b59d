"""The rules for integrals and series, the *totals*. On those that have a value, each is a positive linear functional.

An integral is Lebesgue's, so what a rule asks of a body it asks only strictly between the ends. Of a total with no
value nothing is known, and the algebra does not open one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

from verify.budget import spend
from verify.evaluate import quadrature
from verify.evaluate.values import fraction
from verify.kernel.calculus import continuity, slope
from verify.kernel.lowering import plain
from verify.kernel.statements import goal_of
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.analysis import TOTALS, ends, has_value, inside, interval, is_interval
from verify.language.claims import Limit, Problem
from verify.language.definedness import defined
from verify.language.functions import FUNCTIONS, exp, factorial, log
from verify.language.logic import COMPARISONS, body_at, conj, eq, forall, iff, implies, le, lt, ne
from verify.language.sorts import is_integer, is_number
from verify.language.terms import (
    INT,
    INTS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    substitute,
)

Weighted: TypeAlias = Sequence[tuple[Term, Bind]]  # totals over one domain, each with a coefficient

FAR, LATE = Var("far out"), Var("late index", INT)  # what tends to infinity, for an integral and for a series
_QUADRATURE_TICKS = 50_000
_RING = ("add", "sub", "mul", "neg", "abs", "min", "max")
_BOREL = (*_RING, *FUNCTIONS, *COMPARISONS, "div", "pow", "if", "and", "or", "not", "implies")
_CONTINUOUS = ("continuous", "differentiable", "lipschitz", "smooth")
REGULARITIES = (*_CONTINUOUS, "rising", "falling")  # each makes a function measurable, and locally bounded


@rule
def positive(weighted: Weighted) -> Theorem:
    """A combination of totals is nonnegative if that of their bodies is."""
    x, domain, body, value = _combined(weighted)
    given = conj(*(has_value(total) for _, total in weighted), throughout(x, domain, le(0, body)))
    return grant(implies(given, le(0, value)))


@rule
def combination(total: Bind, weighted: Weighted) -> Theorem:
    """The total of a combination of bodies. With no terms, it is that of 0."""
    x, domain, gap, value = _combined([*weighted, (-ONE, total)])
    given = conj(*(has_value(other) for _, other in weighted), throughout(x, domain, eq(gap, 0)))
    return grant(implies(given, conj(has_value(total), eq(value, 0))))


@rule
def majorised(total: Bind, majorant: Bind, properties: Sequence[Term]) -> Theorem:
    """`properties` are those of the unknown functions in the body, by which it is measurable."""
    x, domain, _, _ = _combined([(ONE, total), (ONE, majorant)], *properties)
    body = body_at(total, x)
    measurable = TRUE if total.op == "series" else _Regularity(x, domain, properties).measurable(body)
    below = conj(measurable, le(app("abs", body), body_at(majorant, x)))
    return grant(implies(conj(has_value(majorant), *properties, throughout(x, domain, below)), has_value(total)))


@rule
def proper(total: Bind, properties: Sequence[Term]) -> Theorem:
    """What is measurable and bounded on a finite interval is integrable."""
    x, domain, _, _ = _combined([(ONE, total)], *properties)
    if not is_call(domain, "interval"):
        raise Refused(f"{domain} is no finite interval")
    bounded = _Regularity(x, domain, properties).bounded(body_at(total, x))
    return grant(implies(conj(*properties, forall(x, REALS, bounded, inside(x, domain))), has_value(total)))


@rule
def improper(total: Bind, regular_ends: tuple[bool, bool]) -> Theorem:
    """A series converges, and so does the integral of a continuous body, if it is small enough towards each end."""
    x, domain, _, _ = _combined([(ONE, total)])
    if total.op == "series":
        return grant(implies(eventually(is_small_late(total), LATE), has_value(total)))
    continuous = _Regularity(x, domain, ()).continuous(body_at(total, x))
    given = [throughout(x, domain, continuous)]
    for end, side, is_regular in zip(ends(domain), (-1, 1), regular_ends, strict=True):
        if end and is_regular:
            given.append(substitute(continuous, {x: end}))
        else:
            given.append(eventually(is_small_near(total, end, side), FAR))
    return grant(implies(conj(*given), has_value(total)))


@rule
def divergent(total: Bind, side: int) -> Theorem:
    """A total has no value if its body is too large towards an end."""
    _, domain, _, _ = _combined([(ONE, total)])
    is_proper = lt(*domain.args) if is_call(domain, "interval") else TRUE
    return grant(implies(conj(is_proper, eventually(*is_large_near(total, side))), app("not", has_value(total))))


@rule
def empty_interval(total: Bind) -> Theorem:
    _, domain, _, _ = _combined([(ONE, total)])
    if not is_call(domain, "interval"):
        raise Refused(f"{domain} is no finite interval")
    low, high = domain.args
    return grant(implies(le(high, low), conj(has_value(total), eq(total, 0))))


@rule
def apart_from(statement: Bind, points: Sequence[Term]) -> Theorem:
    if statement.op != "almost_all" or statement.condition is not TRUE:
        raise Refused(f"{statement} is not about all but finitely many points")
    x = fresh(statement.var, statement.free.union(*(point.free for point in points)))
    elsewhere = implies(conj(*(ne(x, point) for point in points)), body_at(statement, x))
    return grant(implies(throughout(x, statement.domain, elsewhere), statement))


@rule
def divided(total: Bind, middle: Term) -> Theorem:
    """An integral up to `middle` and from it; or the terms of a series before `middle`, and its tail."""
    x, domain, _, _ = _combined([(ONE, total)], middle)
    (low, high), body = ends(domain), body_at(total, x)
    if total.op == "series":
        late = Bind("series", x, app("onward", middle), TRUE, body)
        early = Bind("sum", x, app("range", domain.parts[0], middle - 1), TRUE, body)
        have_values: Term = has_value(late)
    else:
        early, late = (Bind("integral", x, interval(*span), TRUE, body) for span in ((low, middle), (middle, high)))
        have_values = conj(has_value(early), has_value(late))
    whole = conj(iff(has_value(total), have_values), implies(have_values, eq(total, early + late)))
    return grant(implies(conj(*(le(a, b) for a, b in ((low, middle), (middle, high)) if a and b)), whole))


@rule
def renumbered(total: Bind, offset: Term) -> Theorem:
    """The same series, with each index larger by `offset`."""
    k, domain, _, _ = _combined([(ONE, total)], offset)
    if total.op != "series" or not is_integer(offset):
        raise Refused(f"{total} cannot be renumbered by {offset}")
    moved = Bind("series", k, app("onward", domain.parts[0] + offset), TRUE, body_at(total, k - offset))
    return grant(conj(iff(has_value(total), has_value(moved)), implies(has_value(total), eq(total, moved))))


@rule
def antiderivative(total: Bind, primitive: Bind, limits: tuple[Term | None, Term | None], sign: int) -> Theorem:
    """The fundamental theorem. `primitive` is like the total, with the antiderivative for its body.

    It tends to the `limits` at the ends; None says that it is continuous up to one. A body that keeps this `sign`
    is thereby integrable. With the sign 0 that has to be known.
    """
    x, domain, _, _ = _combined([(ONE, total), (ONE, primitive)], *filter(None, limits))
    if total.op != "integral":
        raise Refused(f"{total} is no integral")
    body, (derivative, continuous, smooth) = body_at(total, x), slope(body_at(primitive, x), x)
    signed = le(0, body if sign > 0 else -body) if sign else TRUE
    given = [
        TRUE if sign else has_value(total),
        throughout(x, domain, conj(continuous, smooth, eq(derivative, body), signed)),
    ]
    values = []
    for end, side, limit in zip(ends(domain), (-1, 1), limits, strict=True):
        if limit:
            given.append(eventually(tends(body_at(primitive, towards(end, side)), limit), FAR))
        elif end:
            given.append(substitute(continuous, {x: end}))
        else:
            raise Refused("an infinite end needs a limit")
        values.append(limit or body_at(primitive, end or ZERO))
    if is_call(domain, "interval"):
        given.insert(0, (lt if any(limits) else le)(*domain.args))
    return grant(implies(conj(*given), conj(has_value(total), eq(total, values[1] - values[0]))))


@rule
def antidifference(total: Bind, primitive: Bind, limit: Term) -> Theorem:
    """A series that telescopes. `primitive` is like it, with a body whose steps are the terms."""
    k, domain, _, _ = _combined([(ONE, total), (ONE, primitive)], limit)
    if total.op != "series":
        raise Refused(f"{total} is no series")
    steps = throughout(k, domain, eq(body_at(total, k), body_at(primitive, k + 1) - body_at(primitive, k)))
    value = limit - body_at(primitive, domain.parts[0])
    given = conj(steps, eventually(tends(body_at(primitive, LATE), limit), LATE))
    return grant(implies(given, conj(has_value(total), eq(total, value))))


@rule
def partial_sums(total: Bind, bound: Term, is_nonnegative: bool) -> Theorem:
    """A bound on all the partial sums is one on the series, which converges if its terms are nonnegative."""
    k, domain, _, _ = _combined([(ONE, total)], bound)
    if total.op != "series":
        raise Refused(f"{total} is no series")
    n, body = fresh(Var("N", INT), total.free | bound.free | {k}), body_at(total, k)
    partial = throughout(n, domain, le(Bind("sum", k, app("range", domain.parts[0], n), TRUE, body), bound))
    converges = throughout(k, domain, le(0, body)) if is_nonnegative else has_value(total)
    return grant(implies(conj(converges, partial), conj(has_value(total), le(total, bound))))


@rule
def staircase(total: Bind, steps: Bind, sign: int) -> Theorem:
    """An integral from one integer to another is at least the sum of heights below its body; or with -1, at most."""
    x, domain, _, _ = _combined([(ONE, total)], steps, steps.var)
    if not (is_call(domain, "interval") and all(map(is_integer, domain.args)) and is_binder(steps, "sum")):
        raise Refused(f"{total} is not from one integer to another")
    (low, high), k = domain.args, fresh(Var("k", INT), total.free | steps.free | {x})
    if steps.domain is not app("range", low, high - 1) or steps.condition is not TRUE:
        raise Refused(f"{steps} has not one term for each unit of the interval")
    below = throughout(x, interval(k, k + 1), le(sign * body_at(steps, k), sign * body_at(total, x)))
    return grant(implies(conj(has_value(total), forall(k, steps.domain, below)), le(sign * steps, sign * total)))


@rule
def enclosed(total: Bind) -> Theorem | None:
    """Rational bounds on the integral of a continuous function with no parameter, over a finite interval."""
    x, domain, _, _ = _combined([(ONE, total)])
    if total.free or not is_call(domain, "interval") or total.op != "integral":
        return None
    body = body_at(total, x)
    regular = conj(_Regularity(x, domain, ()).continuous(body), plain(defined(body)))
    spend(_QUADRATURE_TICKS)
    if (ball := quadrature.integral(body, x, *domain.args)) is None:
        return None
    low, high = (Num(fraction(end.fmpq())) for end in (ball.lower(), ball.upper()))
    return grant(implies(forall(x, REALS, regular, inside(x, domain)), conj(le(low, total), le(total, high))))


@rule
def classical(name: str, x: Term) -> Theorem:
    """The series of the exponential, that of Basel, and the integral of the Gamma function."""
    k, t = fresh(Var("k", INT), x.free), fresh(Var("t"), x.free)
    total, value, condition = {
        "exp": (Bind("series", k, app("onward", 0), TRUE, x**k / factorial(k)), exp(x), TRUE),
        "basel": (Bind("series", k, app("onward", 1), TRUE, 1 / k**2), App("pi") ** 2 / 6, TRUE),
        "gamma": (Bind("integral", t, app("above", 0), TRUE, t ** (x - 1) * exp(-t)), app("Gamma", x), lt(0, x)),
    }[name]
    return grant(implies(condition, conj(has_value(total), eq(total, value))))


def throughout(x: Var, domain: Term, formula: Term) -> Term:
    """At each index of a series, or strictly between the ends of an interval."""
    low, high = ends(domain)
    if is_call(domain, "onward"):
        return forall(x, INTS, formula, le(domain.args[0], x))
    return forall(x, REALS, formula, conj(*(lt(a, b) for a, b in ((low, x), (x, high)) if a and b)))


def towards(end: Term | None, side: int) -> Term:
    """A path to the lower end, on the side -1, or to the upper one."""
    if end is None:
        return FAR if side > 0 else -FAR
    return end - 1 / FAR if side > 0 else end + 1 / FAR


def tends(term: Term, limit: Term) -> Term:
    return app("o", term - limit, 1)


def is_small_late(total: Bind) -> Term:
    return app("O", body_at(total, LATE), _summable(LATE))


def is_small_near(total: Bind, end: Term | None, side: int) -> Term:
    return app("O", body_at(total, towards(end, side)), FAR**2 * _summable(FAR) if end else _summable(FAR))


def is_large_near(total: Bind, side: int) -> tuple[Term, Var]:
    """A formula and its growing variable. For an integral, `side` names the end.

    The terms of a series are large and have the sign `side`. If that is 0, they stay away from 0.
    """
    if total.op == "series":
        term = body_at(total, LATE)
        is_signed = conj(le(0, side * term), app("O", 1 / (LATE * log(LATE)), term))
        return is_signed if side else app("O", 1, term), LATE
    end = ends(total.domain)[side > 0]
    return app("O", (FAR if end else 1 / FAR) / log(FAR), body_at(total, towards(end, side))), FAR


def eventually(formula: Term, n: Var) -> Term:
    return goal_of(Problem((), (), formula, Limit(n, "oo")))


def _summable(n: Var) -> Term:
    return 1 / (n * log(n) ** (Num(4) / 3))


def _combined(weighted: Weighted, *others: Term) -> tuple[Var, Term, Term, Term]:
    """A variable that nothing here names, the one domain, and the combinations of the bodies and of the totals."""
    _, first = weighted[0]
    if not all(total.op in TOTALS and (total.domain, total.condition) == (first.domain, TRUE) for _, total in weighted):
        raise Refused("these are no totals over one domain")
    named = frozenset().union(*(term.free for pair in weighted for term in pair), *(term.free for term in others))
    if named & {FAR, LATE}:
        raise Refused("the variable of a limit is taken")
    x = fresh(Var("k", INT) if first.op == "series" else Var("x"), named)
    body = reduce(Term.__add__, (weight * body_at(total, x) for weight, total in weighted))
    value = reduce(Term.__add__, (weight * total for weight, total in weighted))
    return x, first.domain, body, value


class _Regularity:
    """What must hold at each point of an interval for a term to be measurable, bounded or continuous on it."""

    def __init__(self, x: Var, domain: Term, properties: Sequence[Term]) -> None:
        self.x, self.domain, self.properties = x, domain, properties

    def measurable(self, term: Term) -> Term:
        x = self.x
        integrable = (each for each in self.properties if is_binder(each, "integrable") and each.condition is TRUE)
        known = [body_at(each, x) for each in integrable if each.domain is self.domain]
        if x not in term.free or term is x or term in known:
            return TRUE
        match term:
            case App("apply", (function, point)):
                return conj(self.measurable(point), self.applies(function, point, REGULARITIES))
            case App("index", (sequence, index)) if x not in sequence.free and is_integer(index):
                return self.measurable(index)
            case App(op, args) if op in _BOREL:
                return conj(*map(self.measurable, args))
        raise Refused(f"{term} is not known to be measurable")

    def bounded(self, term: Term) -> Term:
        """And measurable. The interval is closed and finite."""
        match term:
            case _ if self.x not in term.free:
                return TRUE
            case App(op, args) if op in (*_RING, "floor", "ceil", "exp"):
                return conj(*map(self.bounded, args))
            case App("sin" | "cos" | "arctan" | "erf", (inner,)):
                return self.measurable(inner)
            case App("pow", (base, Num(count))) if count.denominator == 1 and count >= 0:
                return self.bounded(base)
            case App("div", (top, bottom)):
                return conj(self.bounded(top), self.continuous(1 / bottom))
            case App("if", (test, then, otherwise)):
                return conj(self.measurable(test), self.bounded(then), self.bounded(otherwise))
            case App("apply", (function, point)):
                return conj(self.continuous(point), self.applies(function, point, REGULARITIES))
        return self.continuous(term)

    def continuous(self, term: Term) -> Term:
        match term:
            case _ if self.x not in term.free or term is self.x:
                return TRUE
            case App("apply", (function, point)):
                return conj(self.continuous(point), self.applies(function, point, _CONTINUOUS))
            case App(op, args) if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
                return self.continuous(definition(*args))
            case App(op, args) if all(map(is_number, args)):
                return conj(*map(self.continuous, args), TRUE if op in _RING else continuity(term, self.x))
        raise Refused(f"{term} is not known to be continuous")

    def applies(self, function: Term, point: Term, kinds: Sequence[str]) -> Term:
        """That the point is where the function has one of these properties."""
        for stated in self.properties:
            is_of_it = is_call(stated, *kinds) and stated.args[0] is function and self.x not in function.free
            if is_of_it and is_number(point) and is_interval(stated.parts[-1]):
                return inside(point, stated.parts[-1])
        raise Refused(f"nothing is known of {function}")
