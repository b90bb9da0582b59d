"""From the claim language to the kernel's smaller one, keeping the value of every term that has one.

In the kernel a sequence is a function of its index and a set is any finite set, so their variables carry no ranges.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from verify.kernel import mappings
from verify.kernel.outcomes import by_outcome, value_by_value
from verify.language.convexity import OF_FUNCTIONS, is_convex_set, mentions_functions
from verify.language.definedness import Unsupported, indices
from verify.language.logic import admits, body_at, conj, eq, exists, forall, le, member
from verify.language.mappings import space
from verify.language.sorts import element_sort, is_finite, sort_of, universe
from verify.language.terms import INT, ONE, TRUE, ZERO, App, Bind, Num, Sort, Term, Var, app, fresh, rebuild, substitute
from verify.language.unfolding import unfolded


def plain(term: Term) -> Term:
    """Chance goes first, so that no later substitution can carry a random value into `E` or `P`."""
    lowered = _simple(by_outcome(value_by_value(unfolded(term))))
    return mappings.unguarded(lowered) if mentions_functions(term) else lowered


@lru_cache(maxsize=1 << 15)
def _simple(term: Term) -> Term:
    match term:
        case Var():
            return without_ranges(term)
        case App(op, args) if op in OF_FUNCTIONS or (op == "in" and is_convex_set(args[1])):
            return mappings.lowered(term, _simple)
        case Bind("all" | "any" as op, var, domain, condition, body) if mappings.is_region(domain):
            whole = space(element_sort(sort_of(domain)))
            return _simple(Bind(op, var, whole, conj(member(var, domain), condition), body))
        case App("vec" | "mat"):
            return universe(element_sort(sort_of(term)))
        case App("if", (App("eq", (weight, Num(0))), Num(0), App("mul", (factor, _)) as product)) if factor is weight:
            return _simple(product)  # as in 0 log 0: here the other factor has some value
        case App("chain", links):
            return conj(*map(_simple, links))
        case App("index", (sequence, index)):
            return _element(_simple(sequence), _simple(index))
        case App("len", (container,)):
            return _simple(_length(container))
        case App("nonincreasing" | "nondecreasing" as op, (sequence,)):
            return _simple(_ordered(sequence, op == "nondecreasing"))
        case App("in", (element, Bind("set") as image)):
            var = fresh(image.var, term.free)
            return _simple(exists(var, image.domain, eq(element, body_at(image, var)), admits(image, var)))
        case Bind("sum", _, App("set", (only,)), condition, _) if condition is TRUE:
            return _simple(body_at(term, only))
        case Bind("all" | "any" | "min" | "max" as op, _, Bind("set") as image, condition, _):
            var = fresh(image.var, term.free)
            value = {term.var: body_at(image, var)}
            passes = conj(admits(image, var), substitute(condition, value))
            return _simple(Bind(op, var, image.domain, passes, substitute(term.body, value)))
        case Bind(op, var, domain, condition, body) if var.sort.bounds:
            bare = without_ranges(fresh(var, term.free))
            named = {var: Var(bare.name, var.sort)}
            return Bind(op, bare, _simple(domain), *(_simple(substitute(part, named)) for part in (condition, body)))
    return rebuild(term, _simple)


def without_ranges(var: Var) -> Var:
    return Var(var.name, _without_ranges(var.sort))


def _without_ranges(sort: Sort) -> Sort:
    item, argument = (part and _without_ranges(part) for part in (sort.item, sort.argument))
    return replace(sort, low=None, high=None, item=item, argument=argument)


def _element(sequence: Term, index: Term) -> Term:
    match sequence:
        case Bind("seq"):
            return _simple(body_at(sequence, index))
        case App("if", (test, then, otherwise)):
            return app("if", test, _element(then, index), _element(otherwise, index))
        case App("list", items) if items:
            return _pick(items, 1, index)
    return app("index", sequence, index)


def _pick(items: Sequence[Term], first: int, index: Term) -> Term:
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return app(
        "if", le(index, first + half - 1), _pick(items[:half], first, index), _pick(items[half:], first + half, index)
    )


def _length(container: Term) -> Term:
    if isinstance(container, Bind) and container.op == "list":
        return Bind("sum", container.var, container.domain, container.condition, ONE)
    if sort_of(container).kind == "set":
        element = fresh(Var("x", element_sort(sort_of(container))), container.free)
        return Bind("sum", element, container, TRUE, ONE)
    if not is_finite(indices(container)):
        raise Unsupported("the length of an infinite sequence")
    low, high = indices(container).args
    return app("max", high - low + 1, ZERO)


def _ordered(sequence: Term, rising: bool) -> Term:
    i, j = fresh(Var("i", INT), sequence.free), fresh(Var("j", INT), sequence.free)
    early, late = app("index", sequence, i), app("index", sequence, j)
    pair = le(early, late) if rising else le(late, early)
    return forall(i, indices(sequence), forall(j, indices(sequence), pair, le(i, j)))


def typing(var: Var) -> Term:
    """What a variable's type says, beyond the kind of its values."""
    return _within(var, var.sort)


def _within(value: Term, sort: Sort) -> Term:
    if sort.low is None:
        return TRUE
    k, span = fresh(Var("k", INT), value.free), indices(Var("", replace(sort, chance="")))
    if sort.kind == "set":
        return forall(k, value, member(k, span))
    inner = _within(app("index", value, k), sort.item) if sort.item else TRUE
    return inner if inner is TRUE else forall(k, span, inner)
