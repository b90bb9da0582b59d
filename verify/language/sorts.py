"""The sort of a term, the rules by which it follows from those of its parts, and whether the term is random.

A rule gives None for parts that do not fit. The signature says which operator has which rule.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from verify.language.terms import (
    BOOL,
    INT,
    INTS,
    ONE,
    REAL,
    REALS,
    TRUE,
    App,
    Bind,
    Num,
    Sort,
    Sorting,
    Term,
    Var,
    app,
    is_call,
)

INTEGERS = Sort("set", item=INT)
OF_THE_LAW = (
    "E",
    "P",
    "known",
    "independent",
    "follows",
    "normal_vector",
    "subgaussian",
)  # these do not depend on the outcome


def sort_of(term: Term) -> Sort:
    """An `int` is an integer wherever it is defined; a domain is a `set`. Chance is no part of it."""
    return term.value_sort


def is_number(term: Term) -> bool:
    return term.value_sort is REAL or term.value_sort is INT


def is_integer(term: Term) -> bool:
    return term.value_sort is INT


def is_formula(term: Term) -> bool:
    return term.value_sort is BOOL


def is_sequence(term: Term) -> bool:
    return term.value_sort.kind == "seq"


def is_finite(domain: Term) -> bool:
    return domain.value_sort.kind == "set" and not domain.value_sort.infinite


def element_sort(container: Sort) -> Sort:
    return container.item or (INT if container.kind == "set" else REAL)


def mapping(argument: Sort, result: Sort) -> Sort:
    return Sort("fun", item=result, argument=argument)


def includes(wide: Sort, narrow: Sort) -> bool:
    """Whether every value of one sort is also of the other, index ranges aside."""
    if wide.kind == narrow.kind and wide.kind in ("seq", "set"):
        return (wide.infinite or not narrow.infinite) and includes(element_sort(wide), element_sort(narrow))
    if wide.argument and narrow.argument:
        return wide.argument.kind == narrow.argument.kind and includes(element_sort(wide), element_sort(narrow))
    return wide.kind == narrow.kind or (wide.kind, narrow.kind) == ("real", "int")


def universe(sort: Sort) -> Term:
    """The domain of all the values of a sort, index ranges aside."""
    if sort.kind in ("seq", "set"):
        return app("sequences" if sort.kind == "seq" else "sets", universe(element_sort(sort)))
    if sort.argument:
        return app("functions", universe(sort.argument), universe(element_sort(sort)))
    return {"real": REALS, "int": INTS, "bool": App("bools")}[sort.kind]


@lru_cache(maxsize=1 << 16)
def is_random(term: Term) -> bool:
    """Whether the term names a random variable outside `E` and `P`."""
    match term:
        case Var(_, sort):
            return bool(sort.chance)
        case App(op) if op in OF_THE_LAW:
            return False
    return any(map(is_random, term.parts))


def join(a: Sort, b: Sort) -> Sort | None:
    """The narrowest sort that holds both. Sequences of different ranges join to one with no stated range."""
    if a is b or a.kind == b.kind == "law":
        return a
    if a.kind != b.kind:
        return REAL if {a.kind, b.kind} == {"real", "int"} else None
    if a.argument and b.argument:
        argument, item = join(a.argument, b.argument), join(element_sort(a), element_sort(b))
        return argument and item and mapping(argument, item)
    if a.kind not in ("seq", "set") or not (item := join(element_sort(a), element_sort(b))):
        return None
    low, high = (a.low, a.high) if (a.low, a.high) == (b.low, b.high) else (None, None)
    return Sort(a.kind, low, high, item, infinite=a.infinite or b.infinite)


def common(terms: Sequence[Term]) -> Sort | None:
    sort: Sort | None = terms[0].value_sort if terms else INT
    for term in terms:
        sort = sort and join(sort, term.value_sort)
    return sort


# The rules of operators


def numbers(count: int | None, result: Sort | None = None) -> Sorting:
    """Takes so many numbers, or else at least one. With no `result` stated, it gives an integer of integers."""

    def rule(args: Sequence[Term]) -> Sort | None:
        sort = INT
        for arg in args:
            if arg.value_sort is REAL:
                sort = REAL
            elif arg.value_sort is not INT:
                return None
        return (result or sort) if len(args) == count or (count is None and args) else None

    return rule


def formulas(count: int | None, result: Sort = BOOL) -> Sorting:
    """Takes so many formulas, or else at least one."""

    def rule(args: Sequence[Term]) -> Sort | None:
        for arg in args:
            if arg.value_sort is not BOOL:
                return None
        return result if len(args) == count or (count is None and args) else None

    return rule


def power(args: Sequence[Term]) -> Sort | None:
    match args:
        case [base, exponent] if is_number(base) and is_number(exponent):
            is_natural = isinstance(exponent, Num) and is_integer(exponent) and exponent.value >= 0
            return base.value_sort if is_natural else REAL
    return None


def choice(args: Sequence[Term]) -> Sort | None:
    return common(args[1:]) if len(args) == 3 and is_formula(args[0]) else None


def sameness(args: Sequence[Term]) -> Sort | None:
    sort = common(args) if len(args) == 2 else None
    return BOOL if sort and sort.kind in ("seq", "set") else None


def membership(args: Sequence[Term]) -> Sort | None:
    match args:
        case [element, domain] if domain.value_sort.kind == "set":
            return BOOL if join(element.value_sort, element_sort(domain.value_sort)) else None
    return None


def entry(args: Sequence[Term]) -> Sort | None:
    match args:
        case [sequence, index] if is_sequence(sequence) and is_number(index):
            return element_sort(sequence.value_sort)
    return None


def length(args: Sequence[Term]) -> Sort | None:
    return INT if len(args) == 1 and (is_sequence(args[0]) or is_finite(args[0])) else None


def ordering(args: Sequence[Term]) -> Sort | None:
    return BOOL if len(args) == 1 and includes(Sort("seq", item=REAL), args[0].value_sort) else None


def marks(args: Sequence[Term]) -> Sort | None:
    if len(args) != 1 or not includes(INTEGERS, sort := args[0].value_sort):
        return None
    return Sort("seq", sort.low, sort.high, BOOL)


def listed_sequence(args: Sequence[Term]) -> Sort | None:
    item = common(args)
    return Sort("seq", ONE, Num(len(args)), item) if item and not item.infinite else None


def listed_set(args: Sequence[Term]) -> Sort | None:
    return Sort("set", item=common(args)) if all(map(is_number, args)) else None


def law(args: Sequence[Term]) -> Sort | None:
    """Probability, outcome, probability, ..."""
    item = common(args[1::2])
    return Sort("law", item=item) if item and args and len(args) % 2 == 0 and all(map(is_number, args[::2])) else None


def containers(kind: Literal["seq", "set"]) -> Sorting:
    """Takes a domain, and gives that of all sequences or finite sets of its elements."""

    def rule(args: Sequence[Term]) -> Sort | None:
        if len(args) != 1 or args[0].value_sort.kind != "set":
            return None
        return Sort("set", item=Sort(kind, item=element_sort(args[0].value_sort)), infinite=True)

    return rule


def as_named(args: Sequence[Term]) -> Sort | None:
    return args[0].value_sort if args and isinstance(args[0], Var) else None


# The rules of binders, whose parts are a variable, a domain, a condition and a body


def _binds(var: Term, domain: Term, condition: Term) -> bool:
    if not isinstance(var, Var) or var.sort.chance or domain.value_sort.kind != "set":
        return False
    if var.sort.bounds and var.sort.bounds != element_sort(domain.value_sort).bounds:
        return False
    return is_formula(condition) and includes(var.sort, element_sort(domain.value_sort))


def _counts(var: Term, domain: Term, condition: Term) -> bool:
    return _binds(var, domain, condition) and is_number(var) and is_finite(domain)


def quantified(parts: Sequence[Term]) -> Sort | None:
    *head, body = parts
    return BOOL if _binds(*head) and is_formula(body) else None


def folded(parts: Sequence[Term]) -> Sort | None:
    *head, body = parts
    return body.value_sort if _counts(*head) and is_number(body) else None


def under_measure(result: Sort) -> Sorting:
    """The variable is an outcome, drawn from a measure."""

    def rule(parts: Sequence[Term]) -> Sort | None:
        var, measure, condition, body = parts
        is_drawn = isinstance(var, Var) and var.sort == REAL and measure.value_sort.kind == "measure"
        return result if is_drawn and condition is TRUE and is_number(body) else None

    return rule


def located(parts: Sequence[Term]) -> Sort | None:
    return parts[0].value_sort if folded(parts) else None


def collected_set(parts: Sequence[Term]) -> Sort | None:
    item = folded(parts)
    return item and Sort("set", item=item)


def collected_list(parts: Sequence[Term]) -> Sort | None:
    var, domain, condition, body = parts
    if not (isinstance(var, Var) and _counts(var, domain, condition)) or body.value_sort.infinite:
        return None
    return Sort("seq", ONE, Bind("sum", var, domain, condition, ONE), body.value_sort)


def tabulated(parts: Sequence[Term]) -> Sort | None:
    var, domain, condition, body = parts
    if not (_binds(var, domain, condition) and is_call(domain, "range", "onward") and condition is TRUE):
        return None
    low, high, *_ = *domain.args, None
    return None if body.value_sort.infinite else Sort("seq", low, high, body.value_sort)
