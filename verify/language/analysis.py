"""Intervals, `a..oo`, integrals, series and suprema: their rows of the signature, and where they have a value.

Infinity is no term. Each domain with an infinite end is an operator of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from verify.language import sorts
from verify.language.claims import Point, Problem
from verify.language.definedness import defined
from verify.language.logic import body_at, conj, exists, forall, le, member
from verify.language.signature import BINDERS, OPERATORS, Binder, Level, Operator, Spelling, declare
from verify.language.sorts import is_finite, is_integer, is_number, numbers, sort_of
from verify.language.terms import (
    BOOL,
    INTS,
    REAL,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    rebuild,
    substitute,
    subterms,
)

INTERVALS = ("interval", "above", "below")
TOTALS = {"integral": "integrable", "series": "summable"}  # each with the binder that says that it has a value
_BEYOND_POINTS = (*TOTALS, *TOTALS.values(), "almost_all", "sup")


def interval(low: Term | None, high: Term | None) -> Term:
    """None stands for an infinite end."""
    if low and high:
        return app("interval", low, high)
    return app("above", low) if low else app("below", high) if high else REALS


def ends(domain: Term) -> tuple[Term | None, Term | None]:
    """Of an interval, of `reals` or of `a..oo`."""
    match domain:
        case App("interval", (low, high)):
            return low, high
        case App("above" | "onward", (low,)):
            return low, None
        case App("below", (high,)):
            return None, high
    return None, None


def inside(value: Term, domain: Term) -> Term:
    """Membership in such a domain, by comparisons."""
    low, high = ends(domain)
    links = [le(a, b) for a, b in ((low, value), (value, high)) if a and b]
    if is_call(domain, "onward") and not is_integer(value):
        links.insert(0, member(value, INTS))
    return App("chain", tuple(links)) if len(links) > 1 else conj(*links)


def is_endless(sort: Sort) -> bool:
    """Whether it is the sort of an infinite sequence, or of a sequence of them."""
    return sort.kind == "seq" and ((sort.low is not None and sort.high is None) or is_endless(sort.item or REAL))


@lru_cache(maxsize=1 << 14)
def is_analytic(term: Term) -> bool:
    """Whether finitely many values of its parts do not settle the term."""
    if is_call(term, "recursion"):  # each of its terms takes finitely many steps
        return any(map(is_analytic, term.parts))
    if is_endless(sort_of(term)) or (is_binder(term, *_BEYOND_POINTS, "inf") and not is_finite(term.domain)):
        return True
    return any(map(is_analytic, term.parts))


def needs_analysis(problem: Problem) -> bool:
    return any(map(is_analytic, (*problem.variables, *problem.hypotheses, problem.conclusion)))


def has_open_quantifier(problem: Problem) -> bool:
    """Whether the conclusion has an `all` or an `any` over infinitely many numbers, and no hypothesis has."""
    return _is_open(problem.conclusion) and not any(map(_is_open, problem.hypotheses))


def _is_open(formula: Term) -> bool:
    quantifiers = (part for part in subterms(formula) if is_binder(part, "all", "any"))
    return any(is_number(each.var) and not is_finite(each.domain) for each in quantifiers)


def has_value(total: Bind) -> Bind:
    return Bind(TOTALS[total.op], total.var, total.domain, total.condition, total.body)


def is_bounded(supremum: Bind) -> Bind:
    """That its body is bounded above."""
    bound = fresh(Var("B"), supremum.free | {supremum.var})
    return exists(bound, REALS, forall(supremum.var, supremum.domain, le(supremum.body, bound), supremum.condition))


def at_values(term: Term, values: Point) -> Term:
    """With these values for its variables. Sequences and functions among them must have a value at every argument."""
    total = set(values.values())

    def reduced(part: Term) -> Term:
        match part := rebuild(part, reduced):
            case App("apply", (Bind("fun") as function, point)) if defined(function) is TRUE or function in total:
                return body_at(function, point) if is_number(point) and defined(point) is TRUE else part
            case App("index", (Bind("seq") as sequence, index)) if sequence in total and is_endless(sort_of(sequence)):
                within = app("if", inside(index, sequence.domain), body_at(sequence, index), ZERO / ZERO)
                return within if is_integer(index) else part
        return part

    return reduced(substitute(term, values))


# Shorthands


def _by_comparisons(binder: Bind) -> Term | None:
    if not is_call(binder.domain, *INTERVALS, "onward"):
        return None
    whole = INTS if binder.domain.op == "onward" else REALS
    return Bind(binder.op, binder.var, whole, conj(inside(binder.var, binder.domain), binder.condition), binder.body)


def _membership(earlier: Callable[..., Term | None] | None) -> Callable[[Term, Term], Term | None]:
    def definition(value: Term, domain: Term) -> Term | None:
        if is_call(domain, *INTERVALS, "onward"):
            return inside(value, domain)
        return earlier(value, domain) if earlier else None

    return definition


def _supremum(binder: Bind) -> Term | None:
    if is_finite(binder.domain) and is_number(binder.var):
        return Bind("max", binder.var, binder.domain, binder.condition, binder.body)
    return _by_comparisons(binder)


def _infimum(binder: Bind) -> Term:
    if is_finite(binder.domain) and is_number(binder.var):
        return Bind("min", binder.var, binder.domain, binder.condition, binder.body)
    return -Bind("sup", binder.var, binder.domain, binder.condition, -binder.body)


def _unconditional(total: Bind) -> Term | None:
    if total.condition is TRUE:
        return None
    return Bind(total.op, total.var, total.domain, TRUE, app("if", total.condition, total.body, 0))


# Definedness


def _integral_defined(total: Bind) -> Term:
    needed = defined(total.body)
    mostly = TRUE if needed is TRUE else Bind("almost_all", total.var, total.domain, TRUE, needed)
    return conj(defined(total.domain), mostly, has_value(total))


def _everywhere_defined(binder: Bind) -> Term:
    return defined(forall(binder.var, binder.domain, le(binder.body, 0), binder.condition))


def _supremum_defined(binder: Bind) -> Term:
    inhabited = exists(binder.var, binder.domain, TRUE, binder.condition)
    return conj(_everywhere_defined(binder), inhabited, is_bounded(binder))


# Sorts


def _over(fits: Callable[[Term], bool], body: Sort, result: Sort) -> Callable[[Sequence[Term]], Sort | None]:
    def sorting(parts: Sequence[Term]) -> Sort | None:
        is_bound = sorts.quantified([*parts[:3], TRUE]) and fits(parts[1])
        return result if is_bound and sorts.includes(body, sort_of(parts[3])) else None

    return sorting


def is_interval(domain: Term) -> bool:
    return domain is REALS or is_call(domain, *INTERVALS)


def _is_onward(domain: Term) -> bool:
    return is_call(domain, "onward")


def _start(args: Sequence[Term]) -> Sort | None:
    return sort_of(INTS) if len(args) == 1 and is_integer(args[0]) else None


def _interval(count: int, text: str, latex: str) -> Operator:
    return Operator(numbers(count, sort_of(REALS)), Spelling(f"interval({text})"), Spelling(latex))


def _condition(name: str, fits: Callable[[Term], bool], body: Sort) -> Binder:
    """One that only definedness writes, so it guards its own parts."""
    return Binder(_over(fits, body, BOOL), name + "({})", rf"\operatorname{{{name}}}", defined=lambda _: TRUE)


declare({
    "interval": _interval(2, "{0}, {1}", r"\left[{0}, {1}\right]"),
    "above": _interval(1, "{0}, oo", r"\left[{0}, \infty\right)"),
    "below": _interval(1, "-oo, {0}", r"\left(-\infty, {0}\right]"),
    "onward": Operator(_start, Spelling("{0}..oo", Level.RANGE, (Level.SUM,)), Spelling(r"\{{{0}, \dots, \infty\}}")),
    "in": OPERATORS["in"].extended(OPERATORS["in"].sorting, _membership(OPERATORS["in"].definition)),
    "all": replace(BINDERS["all"], definition=_by_comparisons),
    "any": replace(BINDERS["any"], definition=_by_comparisons),
    "sup": Binder(_over(bool, REAL, REAL), "sup({})", r"\sup", definition=_supremum, defined=_supremum_defined),
    "inf": Binder(_over(bool, REAL, REAL), "inf({})", r"\inf", definition=_infimum),
    "integral": Binder(
        _over(is_interval, REAL, REAL), "integral({})", r"\int", definition=_unconditional, defined=_integral_defined
    ),
    "series": Binder(
        _over(_is_onward, REAL, REAL),
        "sum({})",
        r"\sum",
        definition=_unconditional,
        defined=lambda total: conj(_everywhere_defined(total), has_value(total)),
    ),
    "integrable": _condition("integrable", is_interval, REAL),  # measurable, and absolutely so
    "summable": _condition("summable", _is_onward, REAL),  # the partial sums converge
    "almost_all": _condition("almost_all", is_interval, BOOL),  # all but finitely many
})  # fmt: skip
