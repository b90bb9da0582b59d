"""Relations that hide a constant, and the inequalities that they stand for."""

from __future__ import annotations

from verify.language.claims import Limit, Problem
from verify.language.functions import log
from verify.language.logic import conj, has_rate, le, lt
from verify.language.signature import Level, Operator, Spelling, declare
from verify.language.sorts import numbers
from verify.language.terms import BOOL, App, Term, Unsupported, Var, app, variables


def fixed_variables(problem: Problem) -> list[Var]:
    """Those on which a constant or a threshold may depend."""
    moving = {problem.limit.var, *problem.limit.uniform} if problem.limit else set()
    named = [*problem.variables, *variables(*problem.hypotheses, problem.conclusion)]
    return [var for var in dict.fromkeys(named) if moving.isdisjoint(var.free)]


def far_out(limit: Limit, distance: Term) -> Term:
    return le(distance, limit.var) if limit.target == "oo" else conj(lt(0, limit.var), le(limit.var * distance, 1))


def size_of(limit: Limit) -> Term:
    """What tends to infinity."""
    return limit.var if limit.target == "oo" else 1 / limit.var


def one_by_one(formula: Term) -> list[Term]:
    """Formulas that together say the same. A rate that stands under `and` and `implies` alone gets one of its own."""
    match formula:
        case _ if not has_rate(formula):
            return [formula]
        case App("and", parts):
            return [each for part in parts for each in one_by_one(part)]
        case App("implies", (premise, then)) if not has_rate(premise):
            return [app("implies", premise, each) for each in one_by_one(then)]
        case App("Omega", (f, g)):
            return [app("O", g, f)]
        case App("Theta", (f, g)):
            return [app("O", f, g), app("O", g, f)]
        case App("gtrsim", (a, b)):
            return [app("lesssim", b, a)]
        case App("asymp", (a, b)):
            return [app("lesssim", a, b), app("lesssim", b, a)]
    return [formula]


def order_of(part: Term) -> str:
    """The operator that one of those formulas asserts."""
    while isinstance(part, App) and part.op == "implies" and not has_rate(part.args[0]):
        part = part.args[1]
    return part.op if isinstance(part, App) and part.op in ("O", "o", "Otilde", "lesssim") else ""


def written_out(formula: Term, limit: Limit, constant: Term, tolerance: Term) -> Term:
    """With inequalities for its rates. Each holds for some positive constant, and for every positive tolerance."""

    def bound(part: Term) -> Term:
        match part:
            case _ if not has_rate(part):
                return part
            case App("implies", (premise, then)) if not has_rate(premise):
                return app("implies", premise, bound(then))
            case App("lesssim", (a, b)):
                return le(a, constant * b)
            case App("O" | "o" as op, (f, g)):
                return le(app("abs", f), (constant if op == "O" else tolerance) * app("abs", g))
            case App("Otilde", (f, g)):
                return le(app("abs", f), constant * app("abs", g) * log(size_of(limit)) ** constant)
        raise Unsupported(f"the rates in {part} cannot be written out")

    return conj(*map(bound, one_by_one(formula)))


def _order(name: str) -> Operator:
    text, latex = (Spelling("{all}", Level.RELATION, (Level.RANGE,), f" {sign} ") for sign in (name, "\\" + name))
    return Operator(numbers(2, BOOL), text, latex)


declare({name: _order(name) for name in ("lesssim", "gtrsim", "asymp")})
