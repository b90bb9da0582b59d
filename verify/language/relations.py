"""The formula that a relation makes of two terms, whatever their kinds."""

from __future__ import annotations

from verify.language import vectors
from verify.language.binding import bind
from verify.language.constants import shifted
from verify.language.kinds import kind_of, placeholder, require
from verify.language.logic import ORDERS, conj, eq, member
from verify.language.printing import RELATIONS
from verify.language.sorts import element_sort, sort_of
from verify.language.source import Node
from verify.language.terms import TRUE, ZERO, Num, Term, Var, app, is_call

OPS = {sign: op for op, sign in RELATIONS.items()} | {"=": "eq"} | {name: name for name in ORDERS}


def compare(op: str, left: Term, right: Term, left_node: Node, right_node: Node) -> Term:
    if op == "in":
        item = element_sort(sort_of(require("set", right, right_node)))
        if item.kind == "seq":
            vectors.arrays(left_node._replace(span=left_node.span.to(right_node.span)), Var("", item), left)
            return member(left, right)
        return member(require("number", left, left_node), right)
    kind = kind_of(left)
    if op not in ("eq", "ne") or kind == "number":
        return app(op, require("number", left, left_node), require("number", right, right_node))
    require(kind, right, right_node)
    if kind == "function":
        raise left_node.error("functions cannot be compared", "Write `all(f(x) == g(x) for x in ...)`.")
    if kind == "formula":
        same: Term = app("and", app("implies", left, right), app("implies", right, left))
    elif kind == "set":
        if any(element_sort(sort_of(side)).kind == "seq" for side in (left, right)):
            points = (Var("", element_sort(sort_of(side))) for side in (left, right))
            vectors.arrays(left_node._replace(span=left_node.span.to(right_node.span)), *points)
        same = app("and", _subset(left, right), _subset(right, left))
    else:
        same = _same_terms(left, right, left_node, right_node)
    return same if op == "eq" else app("not", same)


def _same_terms(left: Term, right: Term, left_node: Node, right_node: Node) -> Term:
    """Equality of sequences. One that is written as a list may be of any length, and takes the other's indices."""
    both = left_node._replace(span=left_node.span.to(right_node.span))
    low = sort_of(left).low
    if not (low and is_call(right, "list")):
        if vectors.are_alike(left, right):
            return app("equal_entries", left, right)
        pair = vectors.checked(both, left, right)
        return vectors.termwise("all", lambda x, y: compare("eq", x, y, left_node, right_node), *pair)
    terms = (app("index", left, shifted(Num(offset), ZERO, low)) for offset in range(len(right.args)))
    equal = (compare("eq", term, item, left_node, right_node) for term, item in zip(terms, right.args))
    return conj(eq(app("len", left), len(right.args)), *equal)


def _subset(part: Term, whole: Term) -> Term:
    element = placeholder("k", element_sort(sort_of(part)))
    return bind("all", element, part, TRUE, member(element, whole))


def rate(op: str, order: str, left: Term, rest: Term | None, bound: Term, node: Node) -> Term:
    """`left op rest + order(bound)`. As an inequality, it bounds only the excess on that side."""
    gap = left if rest is None else left - rest
    if op == "eq":
        return app(order, gap, bound)
    if op == "le" and order in ("O", "o", "Otilde"):
        return app(order, app("max", gap, 0), bound)
    if op == "ge" and order == "Omega":
        return app(order, app("max", gap, 0), bound)
    raise node.error(f"{node.quoted} has no agreed meaning", f"Write `f == {order}(g)`.")
