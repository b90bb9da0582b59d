"""Binders with one or more `for` clauses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verify.language import vectors
from verify.language.analysis import is_interval
from verify.language.binding import bind
from verify.language.kinds import kind_of, require, written
from verify.language.sorts import is_finite, sort_of
from verify.language.source import Node
from verify.language.terms import ONE, TRUE, Term, Var, app, is_call


class Clause(NamedTuple):
    var: Var
    domain: Term
    condition: Term


def nest(op: str, clauses: Sequence[Clause], body: Term, node: Node) -> Term:
    """`op(body for ... for ...)`, where `node` is the generator."""
    for clause in clauses:
        _check_domain(op, clause.domain, node)
    if len(clauses) > 1 and op in ("argmin", "argmax", "list", "set", "seq"):
        raise node.parts[2].error(f"`{op}` takes only one `for`", "Nest two of them instead.")
    if op in ("list", "seq"):
        return _sequence(op, clauses[0], body, node)
    if op == "sum" and kind_of(body) == "sequence" and all(is_finite(clause.domain) for clause in clauses):
        if any(clause.var in end.free for clause in clauses for end in sort_of(body).bounds):
            raise node.error(f"the sequences in {node.quoted} do not share one index range")
        op, (body,) = "vector_sum", vectors.arrays(node, body)
    else:
        require("formula" if op in ("all", "any") else "number", body, node.parts[0])
    for position, (var, domain, condition) in reversed(list(enumerate(clauses))):
        inhabited = _inhabited(clauses[position + 1 :]) if op in ("min", "max", "sup", "inf") else TRUE
        if var in inhabited.free:  # skip each index at which the inner `min` or `max` would be of nothing
            condition = inhabited if condition is TRUE else app("and", condition, inhabited)
        body = bind("series" if op == "sum" and not is_finite(domain) else op, var, domain, condition, body)
    return body


def _check_domain(op: str, domain: Term, node: Node) -> None:
    if op == "integral" and not is_interval(domain):
        raise node.error("an integral is over an interval or `reals`", "Write `integral(... for x in interval(a, b))`.")
    is_free = op in ("all", "any", "sup", "inf", "integral") or (op in ("sum", "seq") and is_call(domain, "onward"))
    if not (is_free or is_finite(domain)):
        instead = {"min": "`inf`", "max": "`sup`", "sum": "`integral` or `a..oo`"}.get(op)
        remedy = f"Give a range such as `1..n`{f', or use {instead}' if instead else ''}."
        raise node.error(f"`{op}` cannot range over `{written(domain)}`, which is infinite", remedy)


def _inhabited(clauses: Sequence[Clause]) -> Term:
    return bind("any", *clauses[0], _inhabited(clauses[1:])) if clauses else TRUE


def _sequence(op: str, clause: Clause, body: Term, node: Node) -> Term:
    if any(clause.var in end.free for end in sort_of(body).bounds):
        raise node.error(f"the terms of {node.quoted} do not share one index range")
    if clause.condition is TRUE and is_call(clause.domain, "range", "onward"):
        sequence = bind("seq", *clause, body)
        return sequence if op == "seq" else vectors.rebased(sequence, ONE)
    if op == "seq":
        raise node.error("`seq` takes a range and no `if`", "Write a list, `[... for k in G if ...]`.")
    return bind("list", *clause, body)
