"""Passing arguments to a definition by value: each is evaluated, at the caller's outcome, whatever the body does."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from verify.language.chance import at_outcome, averages_over
from verify.language.definedness import EXTREMA, defined
from verify.language.kinds import kind_of, placeholder
from verify.language.logic import eq
from verify.language.namespace import Definition
from verify.language.sorts import is_random, sort_of
from verify.language.source import Node
from verify.language.terms import TRUE, App, Bind, Term, Var, app, is_call, substitute, subterms
from verify.language.unfolding import longhand
from verify.language.vectors import ingredients


def stand_in(parameter: str, argument: Term) -> Term:
    """What a parameter means while the body is read. A random argument waits until the body's averages are known."""
    return placeholder(parameter, replace(sort_of(argument), chance="random")) if is_random(argument) else argument


def by_value(definition: Definition, body: Term, arguments: dict[Term, Term], node: Node) -> Term:
    """The body, read at stand-ins, at the argument of each."""
    random = {var: arg for var, arg in arguments.items() if isinstance(var, Var) and var is not arg}
    held = [var for var in random if _is_held(definition, body, var, random, node)]
    body = substitute(body, {var: arg for var, arg in random.items() if var not in held})
    for var in held:
        body = at_outcome(body, var, random[var])
    for argument in arguments.values():
        sort = sort_of(argument)
        indices = app("range", sort.low, sort.high) if sort.kind == "seq" and sort.low and sort.high else None
        for part in ingredients(longhand(argument)) or [argument]:
            if defined(part) is not TRUE and not _surely_evaluates(longhand(body), longhand(part), indices):
                body = _forced(body, part)
    return body


def _forced(body: Term, argument: Term) -> Term:
    """The body, made undefined wherever the argument is."""
    kind = kind_of(argument)
    number = argument if kind == "number" else app("len", argument)
    return app("if", argument if kind == "formula" else eq(number, number), body, body)


def _surely_evaluates(body: Term, argument: Term, indices: Term | None) -> bool:
    """A binder over all the `indices` of a vector counts as evaluating it, since an empty vector has no terms."""

    @cache
    def visit(term: Term) -> bool:
        if term is argument or term.size <= argument.size:
            return term is argument
        match term:
            case App("and" | "or" | "implies", (first, *_)):
                return visit(first)
            case App("if", (condition, then, otherwise)):
                return visit(condition) or (visit(then) and visit(otherwise))
            case Bind(op, var, domain, condition):
                is_reached = op in EXTREMA or (domain is indices and condition is TRUE)
                return any(map(visit, term.parts if is_reached and var not in argument.free else [domain]))
        return any(map(visit, term.parts))

    return visit(body)


def _is_held(definition: Definition, body: Term, var: Var, parameters: dict[Var, Term], node: Node) -> bool:
    """Whether a random argument keeps its value while an `E` or `P` of the body averages, as `pick` does in `R[pick]`.

    Otherwise it is averaged too, as `Y` is in `spread(Y)` after `define spread(X) = E(X^2) - E(X)^2`.
    """
    averages = averages_over(body, var)
    indices = [part.args[1] for part in subterms(*averages) if is_call(part, "index")]
    is_index = definition.is_indexed or any(var in index.free for index in indices)
    if averages and is_index and kind_of(var) == "number":
        return True
    if not averages or any(all(not free.sort.chance for free in mean.free - set(parameters)) for mean in averages):
        return False
    raise node.error(
        f"{node.quoted} can be read in two ways: its random argument is held fixed inside `E` or `P`, or averaged over",
        f"To hold a number fixed, define `{definition.name}[...]` with square brackets. To average, write the `E` out.",
    )
