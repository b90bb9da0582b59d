"""Puts a claim's definitions back into a formula, for display only: `A[m] + lam*c[m]` becomes `J[m]` again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from verify.language.claims import Definitions
from verify.language.sorts import sort_of
from verify.language.terms import App, Bind, IllSorted, Sort, Term, Var, app, rebuild


def abbreviated(term: Term, definitions: Definitions) -> Term:
    """The term itself, if a name cannot stand where its body does."""
    with suppress(IllSorted):
        return _folded(term, [(head, body) for head, body in definitions if body.parts])
    return term


def _folded(term: Term, patterns: Sequence[tuple[str, Term]]) -> Term:
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = next(filter(None, (folded(node, *each) for each in reversed(patterns))), None) or rebuild(
                node, visit
            )
        return done[node]

    def folded(node: Term, head: str, body: Term) -> Term | None:
        parameters = _names(head)[1:]
        found: dict[str, Term] = {}
        if not _matches(body, node, parameters, found) or len(found) < len(parameters):
            return None
        return head_term(head, [visit(found[name]) for name in parameters], node)

    return visit(term) if patterns else term


def head_term(head: str, arguments: list[Term] | None, body: Term) -> Term:
    """`J[m]` or `f(x, y)` as a term that prints so; with no arguments, at its own parameters."""
    name, *parameters = _names(head)
    given = [Var(parameter) for parameter in parameters] if arguments is None else arguments
    sort = sort_of(body)
    if "(" in head:
        return app("named", Var(name, sort), *given)
    for _ in given:
        sort = Sort("seq", item=sort)
    term: Term = Var(name, sort)
    for index in given:
        term = app("index", term, index)
    return term


def _names(head: str) -> list[str]:
    return re.findall(r"[\w']+", head)


def _matches(pattern: Term, term: Term, parameters: list[str], found: dict[str, Term]) -> bool:
    match pattern, term:
        case Var(name), _ if name in parameters:
            return found.setdefault(name, term) is term
        case (App(op, _), App(other, _)) if op == other and len(pattern.parts) == len(term.parts):
            pass
        case (Bind(op, var), Bind(other, other_var)) if (op, var) == (other, other_var) and var.name not in parameters:
            inner: dict[str, Term] = {}  # an argument cannot name the bound variable
            fits = all(_matches(*pair, parameters, inner) for pair in zip(pattern.parts, term.parts))
            return fits and all(
                var not in arg.free and found.setdefault(name, arg) is arg for name, arg in inner.items()
            )
        case _:
            return pattern is term
    return all(_matches(part, other, parameters, found) for part, other in zip(pattern.parts, term.parts))
