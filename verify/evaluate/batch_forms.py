"""Rewrites a term into the few forms that are evaluated in batches.

Afterwards only variables are indexed, a set variable is a sequence of truth values, and every binder is `all`, `any`,
`sum`, `prod`, `min` or `max` over a range, the reals or the integers.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from verify.language.definedness import Unsupported, defined
from verify.language.logic import comparison, conj, conjuncts, eq, exists, forall, le, lt, member, negate
from verify.language.signature import OPERATORS
from verify.language.sorts import element_sort, is_finite, is_integer, is_number, sort_of
from verify.language.terms import (
    BOOL,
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
    rebuild,
    substitute,
)
from verify.language.unfolding import definition_of, unfolded

NO_NUMBER = ZERO / ZERO
NO_TRUTH = eq(NO_NUMBER, 0)


@lru_cache(maxsize=1 << 14)
def lowered(term: Term) -> Term:
    simpler = _simpler(term)
    return rebuild(term, lowered) if simpler is None else lowered(simpler)


@lru_cache(maxsize=1 << 14)
def spelt_out(term: Term) -> Term:
    """With no defined operator left. A number that one gave is still missing outside its domain."""
    if unfolded(term) is term:
        return term
    term = rebuild(term, spelt_out)
    if not (definition := definition_of(term)):
        return term
    domain = OPERATORS[term.op].domain(*term.args) if isinstance(term, App) and is_number(term) else TRUE
    return spelt_out(definition if domain is TRUE else app("if", domain, definition, NO_NUMBER))


def indexing(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """`A[i][j]` as `A` and `(i, j)`."""
    match term:
        case App("index", (App("marks", (inner,)), index)) | App("index", (inner, index)):
            root, indices = indexing(inner)
            return root, (*indices, index)
    return term, ()


def entry(sequence: Term, indices: Sequence[Term]) -> Term:
    for index in indices:
        sequence = app("index", app("marks", sequence) if is_finite(sequence) else sequence, index)
    return sequence


def _simpler(term: Term) -> Term | None:
    match term:
        case _ if (plain := spelt_out(term)) is not term:
            return plain
        case App("gt" | "ge" as op, (a, b)):
            return App("l" + op[1], (b, a))
        case App("E" | "P" as op, (certain,)):  # what is random has been written as sums before
            return certain if op == "E" else app("if", certain, 1, 0)
        case App("chain", links):
            return App("and", links)
        case App("index"):
            root, (first, *rest) = indexing(term)
            if isinstance(root, Var):
                return None
            missing = NO_TRUTH if sort_of(term) == BOOL else NO_NUMBER
            picked, needed = _picked(root, first, rest, missing), _all_entries(root)
            return picked if picked is None or needed is TRUE else app("if", needed, picked, missing)
        case App("in", (value, domain)):
            return _membership(value, domain)
        case App("len", (container,)):
            return _length(container)
        case App("nonincreasing" | "nondecreasing" as op, (sequence,)):
            low, high = _ends(sequence)
            i = _index_for(sequence)
            pair = entry(sequence, [i]), entry(sequence, [i + 1])
            return forall(i, app("range", low, high - 1), le(*(pair if op == "nondecreasing" else pair[::-1])))
        case Bind("argmin" | "argmax" as op, var, domain, condition, body):
            best = Bind(op[3:], var, domain, condition, body)
            return Bind("min", var, domain, conj(condition, le(body, best) if op == "argmin" else le(best, body)), var)
        case Bind():
            return _over_a_range(term)
    return None


def _is_stored_set(term: Term) -> bool:
    return isinstance(indexing(term)[0], Var) and sort_of(term).kind == "set"


def _index_for(*terms: Term) -> Var:
    return fresh(Var("i'", INT), frozenset().union(*(term.free for term in terms)))


def _ends(sequence: Term) -> tuple[Term, Term]:
    sort = sort_of(sequence)
    return sort.low or ONE, sort.high or app("len", sequence)


def _all_entries(sequence: Term) -> Term:
    """A list has no value unless each entry has one, whichever is picked."""
    with suppress(Unsupported):
        if isinstance(sequence, App | Bind) and sequence.op in ("list", "seq"):
            return defined(sequence)
    return TRUE


def _picked(sequence: Term, index: Term, rest: list[Term], missing: Term) -> Term | None:
    """An entry of a sequence that is not a variable."""
    match sequence:
        case App("if", (condition, a, b)):
            return app("if", condition, entry(a, [index, *rest]), entry(b, [index, *rest]))
        case App("list", items):
            if not items:
                return missing
            found = _by_halves([entry(item, rest) for item in items], 1, index)
            return app("if", member(index, app("range", 1, len(items))), found, missing)
        case Bind("seq", var, domain, _, body):
            return app("if", member(index, domain), entry(substitute(body, {var: index}), rest), missing)
        case Bind("list", var, App("range", (low, _)) as domain, condition, body) if condition is TRUE:
            return entry(Bind("seq", var, domain, TRUE, body), [low + (index - 1), *rest])
        case Bind("list", var, domain, condition, body):
            at, other = _two_like(var, sequence, index)
            before = Bind("sum", other, domain, conj(substitute(condition, {var: other}), le(other, at)), ONE)
            found = Bind("min", at, domain, conj(substitute(condition, {var: at}), eq(before, index)), at)
            return entry(substitute(body, {var: found}), rest)
    return None


def _two_like(var: Var, *around: Term) -> tuple[Var, Var]:
    taken = frozenset([var]).union(*(term.free for term in around))
    first = fresh(var, taken)
    return first, fresh(var, taken | {first})


def _by_halves(items: list[Term], start: int, index: Term) -> Term:
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    first, second = _by_halves(items[:half], start, index), _by_halves(items[half:], start + half, index)
    return app("if", lt(index, start + half), first, second)


def _membership(value: Term, domain: Term) -> Term:
    match domain:
        case App("reals"):
            return eq(value, value)
        case App("vec" | "mat"):
            return TRUE
        case App("ints"):
            return eq(app("floor", value), value)
        case App("range", (low, high)):
            return conj(le(low, value), le(value, high), TRUE if is_integer(value) else member(value, INTS))
        case _ if _is_stored_set(domain):
            return conj(member(value, app("range", *_ends(domain))), entry(domain, [value]))
    item = fresh(Var("i'", sort_of(domain).item or INT), value.free | domain.free)
    return exists(item, domain, eq(item, value))


def _length(container: Term) -> Term:
    match container:
        case App("list", items):
            return Num(len(items))
        case App("if", (condition, a, b)):
            return app("if", condition, app("len", a), app("len", b))
        case Bind("list" | "seq", var, domain, condition, _):
            return Bind("sum", var, domain, condition, ONE)
    domain = container if sort_of(container).kind == "set" else app("range", *_ends(container))
    return Bind("sum", fresh(Var("i'", element_sort(sort_of(domain))), container.free), domain, TRUE, ONE)


def _over_a_range(binder: Bind) -> Term | None:
    op, var, domain, condition, body = binder.op, binder.var, binder.domain, binder.condition, binder.body
    match domain:
        case App("range"):
            return _narrowed(binder) or _by_an_extreme(binder)
        case _ if _is_stored_set(domain):
            return Bind(op, var, app("range", *_ends(domain)), conj(entry(domain, [var]), condition), body)
        case App("if", (test, a, b)):
            return app("if", test, Bind(op, var, a, condition, body), Bind(op, var, b, condition, body))
        case App("set", items):
            i = _index_for(binder)
            source = Bind("set", i, app("range", 1, len(items)), TRUE, entry(App("list", items), [i]))
        case Bind("set"):
            source = domain
        case _ if domain in (REALS, INTS):
            return None
        case _ if not is_finite(domain):
            return NO_TRUTH
        case _:
            i = _index_for(binder)
            source = Bind("set", i, app("range", *_ends(domain)), TRUE, entry(domain, [i]))
    at, other = _two_like(source.var, binder)
    value, passes = (substitute(part, {source.var: at}) for part in (source.body, source.condition))
    if var not in condition.free | body.free:  # the set has no value unless each member has one
        passes = conj(passes, member(value, REALS))
    if op in ("sum", "prod"):  # a value that a set is given twice counts once
        again = conj(lt(other, at), substitute(passes, {at: other}))
        passes = conj(passes, negate(exists(other, source.domain, eq(substitute(value, {at: other}), value), again)))
    return Bind(
        op, at, source.domain, conj(passes, substitute(condition, {var: value})), substitute(body, {var: value})
    )


def _narrowed(binder: Bind) -> Term | None:
    """A test of the index against an integer variable moves into the range: `for g in 1..M if g >= m` is from m on."""
    var, (low, high) = binder.var, binder.domain.parts
    tests = conjuncts(binder.condition)
    guards = conjuncts(binder.body) if binder.op == "any" else []
    for test in (*tests, *guards[:1]):
        match comparison(test):
            case "le" | "lt" as op, Var() as a, Var() as b if (a is var) != (b is var) and a.sort == b.sort == INT:
                if var is a:
                    high = app("min", high, b if op == "le" else b - 1)
                else:
                    low = app("max", low, a if op == "le" else a + 1)
                condition = conj(*(each for each in tests if each is not test))
                body = binder.body if test in tests else conj(*guards[1:])
                return Bind(binder.op, var, app("range", low, high), condition, body)
    return None


def _by_an_extreme(binder: Bind) -> Term | None:
    """Some `f(i) <= y` holds if the least `f(i)` does, which one running minimum gives for a moving range."""
    match binder.op, binder.domain, comparison(binder.body):
        case "any", App(_, (App("max"), _) | (_, App("min"))), ("le" | "lt" as op, a, b):
            if (binder.var in a.free) != (binder.var in b.free):
                some, (domain, condition) = binder.var, binder.parts[:2]
                a = Bind("min", some, domain, condition, a) if some in a.free else a
                b = Bind("max", some, domain, condition, b) if some in b.free else b
                return conj(exists(some, domain, TRUE, condition), app(op, a, b))
    return None
