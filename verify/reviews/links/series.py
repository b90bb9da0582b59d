"""Infinite series, as their partial sums up to one horizon that lies beyond every other end.

A weak relation that holds at every such horizon holds in the limit. A geometric series that converges has its exact
remainder.
"""

from __future__ import annotations

from collections.abc import Iterable

from verify.language.binders import Clause
from verify.language.binding import bind
from verify.language.constants import weights
from verify.language.kinds import placeholder
from verify.language.logic import implies, le, lt
from verify.language.namespace import Scope
from verify.language.sorts import is_integer
from verify.language.source import Node
from verify.language.terms import INT, ONE, TRUE, ZERO, App, Num, Term, Var, app, is_binder, substitute, subterms
from verify.reviews.links.atoms import DIMENSION, HORIZON, POINTS, TERMS, Opaque, atoms_in, collected, parts_of
from verify.reviews.links.extrema import passes_to_limits
from verify.reviews.links.families import Family


class InfiniteSums(Family):
    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "phrase" and node.value == r"\Gamma(□)":
            self._offer_gamma(node, scope)
        if node.kind != "integral" or not node.parts[3:] or node.parts[3].kind != "start":
            return None
        inside, _, names, start = node.parts
        first, index = self.reader.real(start.parts[0].parts[0], scope), placeholder(names.parts[0].value, INT)
        if not is_integer(first):
            raise Opaque
        outer = len(self.reader.clauses)
        body = self.reader.number(inside, {**scope, names.parts[0].value: index})
        last = collected(HORIZON - _shift(body, index))
        span = app("range", first, last)
        self.reader.clauses.insert(outer, Clause(index, span, TRUE))
        self.reader.state(le(first, last))
        total = bind("sum", index, span, TRUE, body)
        if not (ratio := _ratio(body, index)):
            return total
        return total + app("if", lt(app("abs", ratio), 1), substitute(body, {index: last + 1}) / (1 - ratio), 0)

    def _offer_gamma(self, node: Node, scope: Scope) -> None:
        words, argument = r"$\Gamma$ is Euler's Gamma function", self.reader.quoted(node.parts[0], scope)
        is_euler = app("eq", self.reader.atom(node, scope), app("Gamma", argument))
        self.reader.offer(implies(lt(0, argument), is_euler), words, words)

    def laws(self, formula: Term) -> Iterable[Term]:
        if HORIZON not in formula.free:
            return ()
        if not passes_to_limits(formula):
            raise Opaque
        ends = (part.domain.parts[1] for part in subterms(formula) if is_binder(part, "sum"))
        finite = (
            end for end in ends if end.free.isdisjoint((DIMENSION, POINTS, HORIZON)) and parts_of(end)[0] != TERMS
        )
        return [le(end, HORIZON) for end in finite if end.free <= formula.free]


def _shift(body: Term, index: Var) -> Term:
    """The `h` of `a_{t+h}`. Each series stops at the same term of its sequence, so that it may be renumbered."""
    places = (part for term, _ in atoms_in(body) for part in parts_of(term)[1] if is_integer(part))
    shifts = (collected(place - index) for place in places if index in place.free)
    return next((shift for shift in shifts if all("#" not in var.name for var in shift.free)), ZERO)


def _ratio(term: Term, index: Var) -> Term | None:
    """Of each term to the one before, if the index stands only in one exponent, as in `c*q^(n + 1)`."""
    match term:
        case App("pow", (base, exponent)) if index not in base.free:
            rest = weights(exponent)
            step = rest.pop(index, 0)
            is_linear = step and all(index not in part.free for part in rest)
            return (base if step == 1 else base ** Num(step)) if is_linear else None
        case App("mul" | "div", (other, constant)) if index not in constant.free:
            return _ratio(other, index)
        case App("mul", (constant, other)) if index not in constant.free:
            return _ratio(other, index)
        case App("div", (constant, other)) if index not in constant.free:
            return (ratio := _ratio(other, index)) and ONE / ratio
    return None
