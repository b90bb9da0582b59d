"""Hypotheses that give each term of a sequence by earlier ones. Some sequence meets them, however long it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verify.language.logic import conj, eq, forall, lt
from verify.language.sorts import is_integer
from verify.language.terms import (
    REAL,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_call,
    substitute,
    subterms,
    variables,
)


class Definition(NamedTuple):
    equations: tuple[Term, ...]  # the hypotheses, with `==` for `<=` and `>=`
    condition: Term  # if it is defined and true of every sequence, the equations have a solution


def definition(sequence: Var, n: Var, hypotheses: Sequence[Term]) -> Definition | None:
    """They must be first values `T[c] == v`, and one rule `all(T[k] == F for k in a..b)` for the later terms."""
    sort = sequence.sort
    if sort.kind != "seq" or sort.chance or (sort.item or REAL) != REAL or not is_integer(n):
        return None
    if not isinstance(sort.low, Num) or sort.high not in (n, None):
        return None
    rules = [each for each in hypotheses if isinstance(each, Bind)]
    if len(rules) != 1 or (first := start_of(rule := rules[0])) is None or rule.var is n:
        return None
    if sequence in rule.domain.free or (sort.high is None and n in conj(*hypotheses).free):
        return None  # an infinite sequence is the same one for each n

    equations: dict[Term, Term] = {}
    for each in (each for each in hypotheses if each is not rule):
        place, value = _assignment(sequence, each) or (None, sequence)
        if not isinstance(place, Num) or place.value >= first.value or place in equations or sequence in value.free:
            return None
        equations[place] = eq(app("index", sequence, place), value)

    place, value = _assignment(sequence, rule.body) or (None, sequence)
    if place is not rule.var or any(isinstance(part, Bind) for part in subterms(value)):
        return None
    read = [part for part in subterms(value) if is_call(part, "index") and part.args[0] is sequence]
    places = [part.args[1] for part in read]
    if sequence in variables(substitute(value, dict.fromkeys(read, ZERO)), *places):
        return None
    step = eq(app("index", sequence, rule.var), value)
    backwards = conj(_has_sides(step), *(lt(earlier, rule.var) for earlier in places))
    condition = conj(*map(_has_sides, equations.values()), forall(rule.var, rule.domain, backwards, rule.condition))
    return Definition((*equations.values(), forall(rule.var, rule.domain, step, rule.condition)), condition)


def start_of(rule: Bind) -> Num | None:
    """Of an `all` over `a..b` or `a..oo`."""
    match rule.op, rule.domain, rule.condition:
        case "all", App("range", (Num() as first, _)), App("true"):
            return first
        case "all", App("ints"), App("le", (Num() as first, rule.var)):
            return first
    return None


def _assignment(sequence: Var, formula: Term) -> tuple[Term, Term] | None:
    """The index and the value, of a formula that holds if that term has that value."""
    match formula:
        case App("eq" | "le" | "ge", (App("index", (own, place)), value)) if own is sequence:
            return place, value
    return None


def _has_sides(equation: Term) -> Term:
    return conj(*(eq(side, side) for side in equation.parts))
