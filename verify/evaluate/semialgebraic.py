"""Whether a formula in real variables holds at all their values. Z3's `unsat` is trusted; its models are not."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import z3

from verify.budget import spend
from verify.evaluate.errors import Undecided
from verify.language.logic import COMPARISONS
from verify.language.terms import App, Num, Term, Var, variables

STEPS, SECONDS = 2_000_000, 3  # of Z3's own count; and a backstop, since it does not count all its work
_QUERY_TICKS, _MOST_DEGREE = 5000, 16
_PLAIN: dict[str, Any] = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg}
_PLAIN |= {op: getattr(operator, op) for op in COMPARISONS}


class _Translation:
    """An operator that is not algebraic becomes a new variable, so a model may be no true one."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self.known: dict[Term, Any] = {}
        self.side: list[Any] = []  # true of the new variables, and met by some values of them whatever the others are

    def __call__(self, term: Term) -> Any:
        if term not in self.known:
            self.known[term] = self._new(term)
        return self.known[term]

    def _new(self, term: Term) -> Any:
        match term:
            case Num(value):
                return z3.RealVal(f"{value.numerator}/{value.denominator}", self.context)
            case App("true" | "false" as op):
                return z3.BoolVal(op == "true", self.context)
            case App(op, args) if op in _PLAIN:
                return _PLAIN[op](*map(self, args))
            case App("and" | "chain" | "or" | "not" | "implies" | "if" as op, args):
                join = {"or": z3.Or, "not": z3.Not, "implies": z3.Implies, "if": z3.If}.get(op, z3.And)
                return join(*map(self, args))
            case App("abs", (a,)) | App("sqrt", (App("pow", (a, Num(2))),)):
                return z3.If(self(a) >= 0, self(a), -self(a))
            case App("min" | "max" as op, args):
                return reduce(lambda a, b: z3.If(a <= b if op == "min" else a >= b, a, b), map(self, args))
            case App("div", (a, Num(value))) if value:
                return self(a) * self(Num(1 / value))
            case App("pow", (a, Num(value))) if value.denominator == 1 and abs(value) <= _MOST_DEGREE:
                if value < 0:
                    return self(1 / a ** Num(-value))
                return reduce(operator.mul, [self(a)] * int(value), self(Num(1)))
        if not isinstance(term, App | Var) or term.value_sort.kind not in ("real", "int"):
            raise Undecided(f"{term} is out of reach")
        new = self.known[term] = z3.FreshReal("v", self.context)
        match term:
            case App("div", (a, b)):
                self.side.append(z3.Implies(self(b) != 0, new * self(b) == self(a)))
            case App("sqrt", (a,)):
                self.side += [new >= 0, z3.Implies(self(a) >= 0, new * new == self(a))]
            case App("exp", (a,)):
                self.side += [new > 0, new >= 1 + self(a), z3.Implies(self(a) <= 0, new <= 1)]
            case App("sin", args):
                self.side.append(new * new + self(App("cos", args) ** 2) == 1)
            case App("cos" | "tanh"):
                self.side.append(new * new <= 1)
        return new

    def solved(self, formula: Any, wanted: Sequence[Var]) -> dict[Var, Term] | None:
        """Rationals near a model, or None if there is no model."""
        solver = z3.Then("simplify", "qfnra-nlsat", ctx=self.context).solver()
        solver.set(rlimit=STEPS, timeout=1000 * SECONDS)
        solver.add(formula, *self.side)
        outcome = solver.check()
        spend(_QUERY_TICKS)
        if outcome == z3.unknown:
            raise Undecided("a statement about every point was not settled")
        if outcome == z3.unsat:
            return None
        values = {var: solver.model().eval(self(var), model_completion=True) for var in wanted}
        return {var: Num(_rational(value)) for var, value in values.items()}


def _rational(value: Any) -> Fraction:
    return Fraction((value.approx(12) if z3.is_algebraic_value(value) else value).as_fraction())


@lru_cache(maxsize=1 << 10)
def suspect(formula: Term) -> dict[Var, Term] | None:
    """None if the formula is true wherever it has a value. Otherwise values at which it may be false."""
    translation = _Translation()
    return translation.solved(z3.Not(translation(formula)), variables(formula))
