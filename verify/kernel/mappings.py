"""Functions in the kernel's language, where variables carry no sizes.

A function takes lists of any length, and a convex set holds such lists. So each vector that is handed to one is
written out as `seq(x[i] for i in 1..d)`, which stands there for its terms within that range alone.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.convexity import OF_FUNCTIONS, PROPERTIES, Property, is_convex_set
from verify.language.definedness import Unsupported, indices
from verify.language.logic import body_at, iff, implies, member
from verify.language.sorts import element_sort, is_sequence, sort_of
from verify.language.terms import (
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
    names_in,
    rebuild,
    substitute,
    subterms,
)
from verify.language.vectors import termwise


def is_region(domain: Term) -> bool:
    """Whether it is a convex set that need not be the whole space."""
    return is_convex_set(domain) and not is_call(domain, "vec", "sequences")


def lowered(term: App, lower: Callable[[Term], Term]) -> Term:
    """One of the `OF_FUNCTIONS`, or membership in a convex set."""

    def argument(arg: Term) -> Term:
        if is_call(arg, "vec"):
            return rebuild(arg, lower)
        if is_call(arg, "convex_set"):
            return app("convex_set", *map(lower, arg.args))
        if is_convex_set(arg):
            return app("convex_set", lower(arg), lower(indices(Var("", element_sort(sort_of(arg)))).args[1]))
        return lower(_written_out(arg))

    if term.op == "in" and not is_region(term.args[1]):
        return rebuild(term, lower)
    if term.op in PROPERTIES:
        stated = Property.of(term.op, term.args)
        if is_sequence_valued(stated.function) and not is_binder(stated.function, "fun"):
            stated = stated._replace(function=_with_sizes(stated.function, stated.domain))
        return App(term.op, tuple(map(argument, stated.formula.parts)))
    args = tuple(map(argument, term.args))
    return _applied(args[0], args[1], lower) if term.op == "apply" else App(term.op, args)


def is_sequence_valued(function: Term) -> bool:
    return element_sort(sort_of(function)).kind == "seq"


def _with_sizes(function: Term, domain: Term) -> Term:
    """As a `fun`, whose body says how long its values are."""
    space = element_sort(sort_of(domain))
    y = fresh(Var("y", space), function.free | domain.free)
    whole = app("vec", space.high) if space.high else App("reals")
    return Bind("fun", y, whole, TRUE, _written_out(app("apply", function, y)))


def _written_out(term: Term) -> Term:
    if is_binder(term, "fun"):
        return Bind("fun", term.var, term.domain, TRUE, _written_out(term.body))
    if not is_sequence(term) or is_binder(term, "seq"):
        return term
    return termwise("seq", _written_out, term)


def _applied(function: Term, point: Term, lower: Callable[[Term], Term]) -> Term:
    match function:
        case App("if", (test, then, otherwise)):
            return app("if", test, _applied(then, point, lower), _applied(otherwise, point, lower))
        case Bind("fun", var, body=body) if is_binder(point, "seq"):
            y = fresh(var, names_in(function, point))
            body = _apart(substitute(body, {var: y}), point)

            def read(term: Term, inside: frozenset[Term]) -> Term | None:
                if term is y:
                    raise Unsupported("a vector as a whole")
                if not (is_call(term, "index") and term.args[0] is y):
                    return None
                index = _replaced(term.args[1], point.domain, read, inside)
                entry = body_at(point, index)
                return entry if index in inside else app("if", member(index, point.domain), entry, ZERO)

            return lower(_replaced(body, point.domain, read))
        case Bind("fun"):
            return lower(body_at(function, point))
    return app("apply", function, point)


@lru_cache(maxsize=1 << 12)
def unguarded(term: Term) -> Term:
    """With no `a if i in span else 0` where `i` runs over that span, as the value of a `fun` comes to have."""
    guards = (part.args[0] for part in subterms(term) if is_call(part, "if") and part.args[2] is ZERO)
    for span in dict.fromkeys(guard.args[1] for guard in guards if is_call(guard, "in")):

        def read(part: Term, inside: frozenset[Term], span: Term = span) -> Term | None:
            match part:
                case App("if", (App("in", (index, domain)), value, Num(0))) if domain is span and index in inside:
                    return _replaced(value, span, read, inside)
            return None

        term = _replaced(term, span, read)
    return term


def _apart(term: Term, other: Term) -> Term:
    """With no bound variable that is free in the other term."""
    if isinstance(term, Bind) and any(var.name == term.var.name for var in other.free):
        var = fresh(term.var, names_in(term, other))
        term = Bind(term.op, var, term.domain, *(substitute(part, {term.var: var}) for part in term.parts[1:]))
    return rebuild(term, lambda part: _apart(part, other))


Reader = Callable[[Term, frozenset[Term]], Term | None]


def _replaced(term: Term, span: Term, read: Reader, inside: frozenset[Term] = frozenset(), whole: bool = False) -> Term:
    """`read` is told which variables surely lie in the span. A `seq` keeps to its range only as a `whole` argument."""
    if (found := read(term, inside)) is not None:
        return found
    if isinstance(term, Bind):
        is_inside = term.domain is span and (whole or term.op in ("sum", "prod", "all", "any"))
        within = inside | {term.var} if is_inside else inside - {term.var}
        if term.var in span.free:  # under this binder the same words name another span
            within = frozenset()
        condition, body = (_replaced(part, span, read, within) for part in term.parts[1:])
        return Bind(term.op, term.var, _replaced(term.domain, span, read, inside), condition, body)
    takes_lists = is_call(term, *OF_FUNCTIONS) or (is_call(term, "in") and is_call(term.args[1], "convex_set"))
    return rebuild(term, lambda part: _replaced(part, span, read, inside, takes_lists))


@rule
def equal_vectors(equation: Bind, formula: Term) -> Theorem:
    """Given `all(x[i] == ... for i in span)`, the right side may stand for `x[i]` wherever `i` runs over the span."""
    match equation:
        case Bind("all", var, span, condition, App("eq", (App("index", (vector, index)), value))):
            if condition is not TRUE or index is not var or var in vector.free:
                raise Refused(f"{equation} is no equation of vectors")
        case _:
            raise Refused(f"{equation} is no equation of vectors")

    def read(term: Term, inside: frozenset[Term]) -> Term | None:
        if is_call(term, "index") and term.args[0] is vector and term.args[1] in inside:
            return substitute(value, {var: term.args[1]})
        return None

    return grant(implies(equation, iff(formula, _replaced(_apart(formula, equation), span, read))))
