"""A `least` or `greatest` constant over finite ranges: `all` asks for the worst index, and `any` for the best."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.derive.algebra import SignedSymbols
from verify.derive.guesses import Guess, Line, evaluated, typed
from verify.derive.roots import roots
from verify.language.claims import Derivation, Problem
from verify.language.logic import admits, comparison, conj, conjuncts, eq
from verify.language.terms import INTS, REALS, App, Bind, Term
from verify.symbolic import Untranslatable


def over_finite_ranges(setting: Problem, derivation: Derivation) -> Iterator[Guess]:
    var = derivation.var
    with suppress(Untranslatable):
        bound = _threshold(setting, derivation, derivation.target)
        value = evaluated(bound)
        working: list[Line] = [
            ("The property asks", derivation.target),
            (f"Isolate {var} at each index", eq(var, bound)),
        ]
        yield from typed(var, value, working if value is bound else [*working, ("So", eq(var, value))])


def _threshold(setting: Problem, derivation: Derivation, formula: Term) -> Term:
    """The value of the constant at which the formula turns true."""
    constant = derivation.var
    worst, best = ("max", "min") if derivation.kind == "least" else ("min", "max")
    asking = [part for part in conjuncts(formula) if constant in part.free]
    match asking:
        case [_, _, *_]:
            return App(worst, tuple(_threshold(setting, derivation, part) for part in asking))
        case [Bind("all" | "any" as op, var, domain, condition, body) as binder] if domain not in (REALS, INTS):
            if constant not in domain.free | condition.free and var not in setting.variables:
                if op == "any":
                    condition = conj(condition, *(part for part in conjuncts(body) if constant not in part.free))
                hypotheses = (*setting.hypotheses, admits(binder, var))
                inside = replace(setting, variables=(*setting.variables, var), hypotheses=hypotheses)
                return Bind(
                    worst if op == "all" else best, var, domain, condition, _threshold(inside, derivation, body)
                )
        case [part] if comparison(part):
            algebra = SignedSymbols(setting, [constant], [derivation.side], [part])
            left, right = map(algebra.expression, part.parts)
            for root in roots(left - right, algebra.expression(constant)):
                return algebra.term(algebra.tidy(root.value))
    raise Untranslatable(f"{constant} cannot be isolated in {formula}")
