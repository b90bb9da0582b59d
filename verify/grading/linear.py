"""Linear arithmetic over monomials. Of a product it knows the sign, and nothing more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

import z3

from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Exponent, Monomial, Poly, is_compound
from verify.kernel.signs import sign_formulas
from verify.kernel.theorems import Theorem, assume
from verify.language.sorts import is_integer
from verify.language.terms import App, Num, Term, subterms

_MOST_STEPS = 2_000_000  # of Z3, for one question


class Linear:
    def __init__(self, algebra: Algebra, written: Iterable[Term], is_signed: Callable[[Term], bool]) -> None:
        """It knows the signs of monomials and of the products that are `written`, if all factors but one are signed."""
        self.algebra, self._is_signed = algebra, is_signed
        self._solver = z3.SimpleSolver()
        self._solver.set(rlimit=_MOST_STEPS)
        self._monomials: dict[Monomial, z3.ArithRef] = {(): z3.RealVal(1)}
        self._formulas: dict[Term, z3.BoolRef] = {}
        for term in subterms(*written):
            match term:
                case App("mul" | "div", factors) if all(factor.free for factor in factors):
                    self._sign_rule(self._number(term), [(factor, 1) for factor in factors])
                case App("pow", (base, Num(exponent))) if exponent and exponent.denominator == 1:
                    self._sign_rule(self._number(term), [(base, exponent)])

    def follows(self, goal: Term, facts: Iterable[Term]) -> bool:
        return self._solver.check(z3.Not(self._formula(goal)), *map(self._formula, facts)) == z3.unsat

    def sign(self, atom: Term, facts: Iterable[Term]) -> Theorem | None:
        """As an `Algebra` asks of its oracle. Nothing is proved here, so the sign is merely assumed."""
        return next((assume(sign) for sign in sign_formulas(atom).values() if self.follows(sign, facts)), None)

    def _formula(self, formula: Term) -> z3.BoolRef:
        if formula not in self._formulas:
            self._formulas[formula] = self._normal_formula(self.algebra.formula(formula))
        return self._formulas[formula]

    def _normal_formula(self, formula: Term) -> z3.BoolRef:
        match formula:
            case App("true" | "false" as op):
                return z3.BoolVal(op == "true")
            case App("and" | "or" | "not" as op, parts):
                return {"and": z3.And, "or": z3.Or, "not": z3.Not}[op](*map(self._normal_formula, parts))
            case App("lt" | "le" | "eq" as op, (_, gap)):
                number = self._number(gap)
                return number > 0 if op == "lt" else number >= 0 if op == "le" else number == 0
        return z3.Bool(str(formula))

    def _number(self, term: Term) -> z3.ArithRef:
        poly = self.algebra.divided(self.algebra.value(term))
        return z3.Sum(z3.RealVal(0), *(z3.RealVal(str(c)) * self._monomial(powers) for powers, c in poly.ordered))

    def _monomial(self, powers: Monomial) -> z3.ArithRef:
        if powers not in self._monomials:
            term = Poly.of(powers).term
            value = self._monomials[powers] = z3.ToReal(z3.FreshInt()) if is_integer(term) else z3.FreshReal()
            if term is powers[0][0]:
                self._describe(term, value)
            else:
                self._sign_rule(value, powers)
        return self._monomials[powers]

    def _describe(self, atom: Term, value: z3.ArithRef) -> None:
        match atom:
            case _ if is_compound(atom):
                self._solver.add(value == self._number(atom))
            case App("abs", (inner,)):
                self._sign_rule(value, [(inner, 2)])
            case App("pow", (base, Num(exponent))):
                self._sign_rule(value, [(base, exponent)])
            case App("exp" | "pi") | App("log", (Num(),)):  # a normal form takes the logarithms of primes alone
                self._solver.add(value > 0)
            case App("P"):
                self._solver.add(value >= 0, value <= 1)
            case App("min" | "max" as op, args):
                numbers = list(map(self._number, args))
                self._solver.add(z3.Or([value == number for number in numbers]))
                self._solver.add([value <= number if op == "min" else value >= number for number in numbers])

    def _sign_rule(self, product: z3.ArithRef, powers: Sequence[tuple[Term, Exponent]]) -> None:
        self._solver.add((product == 0) == z3.Or([self._number(base) == 0 for base, _ in powers]))
        odd = [base for base, exponent in powers if exponent % 2 == 1]
        # With two factors of unknown sign, Z3 would go through cases that the student never wrote.
        if len(odd) < 2 or sum(not self._is_signed(base) for base in odd) < 2:
            is_flipped = reduce(z3.Xor, (self._number(base) < 0 for base in odd), z3.BoolVal(False))
            self._solver.add(z3.If(is_flipped, product <= 0, product >= 0))
