"""Putting a random value in place of a variable. `E` and `P` bind the outcome, and must not capture it."""

from __future__ import annotations

from dataclasses import replace

from verify.language.sorts import OF_THE_LAW, is_formula, is_random, is_sequence, sort_of
from verify.language.terms import (
    BOOL,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_call,
    rebuild,
    substitute,
    subterms,
)


def averages_over(term: Term, var: Var) -> list[App]:
    """The `E` and `P` terms that name the variable."""
    return [part for part in subterms(term) if is_call(part, *OF_THE_LAW, "given") and var in part.free]


def at_outcome(term: Term, var: Var, value: Term) -> Term:
    """The term with `var` held, at each outcome, at the number that `value` has there.

    With a random `pick`, `E(L[j])` at `j = pick` is `sum(E(L[j]) for j in {pick})`, unlike `E(L[pick])`.
    """
    if not is_random(value):
        return substitute(term, {var: value})
    slot = Var("#outcome", var.sort)
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done and slot in node.free:
            if is_call(node, *OF_THE_LAW, "given"):
                held = fresh(Var(var.name.partition("#")[0], replace(var.sort, chance="")), node.free | value.free)
                op = "all" if is_formula(node) else "vector_sum" if is_sequence(node) else "sum"
                done[node] = Bind(op, held, app("set", slot), TRUE, substitute(node, {slot: held}))
            else:
                done[node] = rebuild(node, visit)
        return done.get(node, node)

    return substitute(visit(substitute(term, {var: slot})), {slot: value})


def in_expectations(term: Term) -> Term:
    """For people: the kernel's means as `E` and `P`, and its `X[outcome]` as `X`."""
    match term:
        case App("index", (Var(_, sort) as var, _)) if sort.chance and sort.low is None and sort.kind == "seq":
            return Var(var.name, sort_of(term))
        case Bind("all", domain=Var(_, sort)) if sort.chance and sort.infinite:
            return throughout(term.body)
        case Bind("mean", domain=App("conditioned", (field, _))):
            return app("given", throughout(term.body), throughout(field))
        case Bind("generated"):
            return app("information", throughout(term.body))
        case Bind("joined", var, App("range", (_, last)), _, Bind("generated", body=App("index", (row, at)))) if (
            at is var
        ):
            return app("history", throughout(row), throughout(last))
        case App("has_law", (Bind(body=value), law)):
            return app("follows", throughout(value), throughout(law))
        case Bind("finite_mean"):
            size = throughout(term.body)
            is_size = is_call(size.args[0] if is_call(size, "pow") else size, "abs")
            return app("lt", app("E", size if is_size else app("abs", size)), Var("oo"))
        case Bind("bounded"):
            return app("named", Var("bounded", BOOL), throughout(term.body))
        case Bind("mean"):
            match body := throughout(term.body):
                case App("if", (event, Num(1), Num(0))):
                    return app("P", event)
            return app("E", body)
    return term


def throughout(term: Term) -> Term:
    return rebuild(in_expectations(term), throughout)
