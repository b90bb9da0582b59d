"""Reading a countermodel of Z3's, to see which lemmas would rule it out."""

from __future__ import annotations

import math
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

import z3

from verify.kernel.arithmetic import Countermodel
from verify.kernel.polynomials import Monomial
from verify.language.terms import App, Num, Term
from verify.prover.context import Context


class Values:
    def __init__(self, context: Context, found: Countermodel, lumped: Collection[Term] = ()) -> None:
        self._algebra, self._lumped = context.algebra, lumped
        model = found.model()
        numbers = {name.name(): _number(model[name]) for name in model.decls() if not name.arity()}
        self._known = {powers: numbers.get(name, 0.0) for powers, name in found.names.items()}

    def of(self, term: Term) -> float:
        """NaN if the model says nothing of it."""
        with suppress(ArithmeticError, ValueError):
            terms = self._algebra.value(term).terms.items()
            return math.fsum(float(coefficient) * self._product(powers) for powers, coefficient in terms)
        return math.nan

    def breaks(self, formula: Term) -> bool:
        return self._truth(self._algebra.formula(formula)) is False

    def _product(self, powers: Monomial) -> float:
        lump = tuple(power for power in powers if power[0] in self._lumped)
        product = self._known.get(lump, math.nan) if lump else 1.0
        for atom, exponent in powers:
            if atom not in self._lumped:
                base = float(atom.value) if isinstance(atom, Num) else self._known.get(((atom, 1),), math.nan)
                product *= self._known.get(((atom, exponent),)) or math.pow(base, exponent)
        return product

    def _truth(self, formula: Term) -> bool | None:
        match formula:
            case App("true" | "false" as op):
                return op == "true"
            case App("not", (inner,)):
                return None if (truth := self._truth(inner)) is None else not truth
            case App("and" | "or" as op, args):
                truths = [self._truth(arg) for arg in args]
                return op == "or" if (op == "or") in truths else None if None in truths else op == "and"
            case App("lt" | "le" | "eq" as op, (_, gap)) if not math.isnan(value := self.of(gap)):
                return op != "lt" if abs(value) < 1e-12 else op != "eq" and value > 0
        return None


def _number(value: z3.ExprRef) -> float:
    with suppress(OverflowError, ValueError):
        if isinstance(value, z3.AlgebraicNumRef):
            value = value.approx(20)
        if isinstance(value, z3.RatNumRef | z3.IntNumRef):
            return float(Fraction(value.as_string()))
    return math.nan
