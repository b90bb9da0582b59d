"""Checking that a term is of the kind that its place calls for, in the user's words."""

from __future__ import annotations

import re
from itertools import count

from verify.language.printing import show
from verify.language.sorts import element_sort, is_integer, sort_of
from verify.language.source import Node
from verify.language.terms import Sort, Term, Var, app, is_call, variables

_serials = count()
KINDS = {"real": "number", "int": "number", "bool": "formula", "seq": "sequence", "set": "set", "fun": "function"}
_REMEDIES = {
    ("formula", "number"): "`indicator(FORMULA)` is 1 where a formula holds and 0 elsewhere.",
    ("number", "formula"): "Compare it with something, as in `x > 0`, or declare it with `let NAME: bool`.",
    ("sequence", "number"): "Give it an index, as in `x[i]`, or take `norm(x)`.",
    ("number", "sequence"): "Declare it, as in `let x: seq(1..n)`.",
    ("number", "set"): "Write a range such as `1..n`, or declare it, as in `let G: set(1..n)`.",
    ("sequence", "set"): "Range over its indices instead, as in `x[i] for i in 1..n`.",
    ("function", "number"): "Apply it, as in `f(x)`.",
    ("number", "function"): "Declare it, as in `let f: real -> real`, or write `fun(x: EXPR)`.",
    ("set", "number"): "`len(G)` is the size of a set.",
}


def kind_of(term: Term) -> str:
    return KINDS[sort_of(term).kind]


def shape(sort: Sort) -> str:
    """A type in words, without its ranges: `number`, `sequence of formulas`."""
    if sort.kind != "seq":
        return KINDS[sort.kind]
    first, space, rest = shape(element_sort(sort)).partition(" ")
    return f"sequence of {first}s{space}{rest}"


def require(kind: str, term: Term, node: Node) -> Term:
    found = kind_of(term)
    if found != kind:
        remedy = _REMEDIES.get((found, kind), "")
        if kind == "sequence" and node.span.text in ("E", "P", "Var"):
            remedy = f"Write `{node.span.text}(...)`, with round brackets."
        elif kind == "set" and is_call(term, "list") and len(term.args) == 2:
            remedy = "Write `a <= x <= b` for an interval, `a..b` for its integers, or `{a, b}` for two values."
        raise node.error(f"{node.quoted} is a {found}, but a {kind} is needed here", remedy)
    return term


def require_integer(term: Term, node: Node, role: str) -> Term:
    if not is_integer(require("number", term, node)):
        reals = [written(var) for var in variables(term) if var.sort.kind == "real"]
        rounded = "round it with `floor` or `ceil`."
        remedy = f"Declare `let {', '.join(reals)}: int`, or {rounded}" if reals else rounded.capitalize()
        raise node.error(f"{role} must be an integer, but {node.quoted} is real", remedy)
    return term


def range_end(term: Term, node: Node, rounding: str) -> Term:
    """`2^n` counts as an integer. Where n is negative, the range still holds just the integers between its ends."""
    if not is_integer(term) and _is_made_of_integers(term):
        return app(rounding, term)
    return require_integer(term, node, "the end of a range")


def _is_made_of_integers(term: Term) -> bool:
    is_closed_operation = is_call(term, "add", "sub", "mul", "neg", "pow", "min", "max")
    return is_integer(term) or (is_closed_operation and all(map(_is_made_of_integers, term.parts)))


def require_alike(terms: list[Term], node: Node) -> None:
    shapes = list(dict.fromkeys(shape(sort_of(term)) for term in terms))
    if len(shapes) > 1:
        raise node.error(f"{node.quoted} mixes a {shapes[0]} and a {shapes[1]}")


def placeholder(name: str, sort: Sort) -> Var:
    """A variable that no text can name. It is named once its scope is read, so that it captures nothing."""
    return Var(f"{name}#{next(_serials)}", sort)


def written(term: Term) -> str:
    """A term for a message, with placeholders under the names that they stand for."""
    return re.sub(r"#\d+", "", show(term))
