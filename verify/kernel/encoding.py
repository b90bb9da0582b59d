"""Normal formulas as quantifier-free polynomial constraints, in SMT-LIB.

Each atom becomes a variable. The side conditions say only what is true of the atoms, so any values that satisfy the
formulas satisfy the constraints: `unsat` proves something, and `sat` proves nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from verify.evaluate.values import rational
from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Exponent, Monomial, Poly, is_compound
from verify.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Sign
from verify.kernel.theorems import Theorem
from verify.language.logic import negate
from verify.language.sorts import is_integer, is_number, sort_of
from verify.language.terms import App, Bind, Num, Term

MOST_DEGREE, MOST_ROOT = 16, 6  # beyond these a power is just a variable of the right sign
_RELATIONS = {"lt": "<", "le": "<=", "eq": "="}
_SIGNS = {POSITIVE: ">", NEGATIVE: "<", NONNEGATIVE: ">=", NONPOSITIVE: "<=", NONZERO: "distinct"}


class Constraint(NamedTuple):
    text: str
    reasons: list[Theorem]  # the signs and equations that it rests on
    fact: Theorem | None = None  # which it states


class Encoding:
    """`integers` says whether the solver knows them. A product of `lumped` atoms is one variable."""

    def __init__(self, algebra: Algebra, integers: bool, lumped: Collection[Term] = ()) -> None:
        self._algebra, self._integers, self._lumped = algebra, integers, frozenset(lumped)
        self._applications: defaultdict[tuple[object, ...], list[tuple[list[Term], str]]] = defaultdict(list)
        self._spelt: dict[object, str] = {}
        self.names: dict[Monomial, str] = {}  # the variable for each atom, root and lump
        self.declarations: list[str] = []
        self.constraints: list[Constraint] = []

    def require(self, formula: Term, fact: Theorem | None = None) -> None:
        text, reasons = self._algebra.traced(lambda: self._formula(self._algebra.formula(formula)))
        self.constraints.append(Constraint(text, reasons, fact))

    def _formula(self, formula: Term) -> str:
        match formula:
            case App("true" | "false" as op):
                return op
            case App("and" | "or" | "not" as op, args):
                return _call(op, *map(self._formula, args))
            case App("lt" | "le" | "eq" as op, (_, gap)):
                poly = self._algebra.cleared(self._algebra.value(gap), self._lumped)
                text = self._poly(poly)
                if poly.is_integer and text not in self._spelt:
                    self._spelt[text] = text
                    self.constraints.append(Constraint(f"(or (<= {text} (- 1.0)) (= {text} 0.0) (>= {text} 1.0))", []))
                return _call(_RELATIONS[op], "0.0", text)
            case Bind("any"):  # shares its variable with the `all` that denies it
                return _call("not", self._formula(self._algebra.formula(negate(formula))))
        return self._atom(formula)

    def _term(self, term: Term) -> str:
        return self._poly(self._algebra.value(term))

    def _poly(self, poly: Poly) -> str:
        products = []
        for powers, coefficient in poly.ordered:
            factors = self._monomial(powers)
            products.append(_fold("*", factors if coefficient == 1 else [_number(coefficient), *factors], "1.0"))
        return _fold("+", products, "0.0")

    def _monomial(self, powers: Monomial) -> list[str]:
        lump = tuple(power for power in powers if power[0] in self._lumped)
        factors = [self._power(*power) for power in powers if power[0] not in self._lumped]
        match lump:
            case []:
                return factors
            case [(atom, 1)]:
                return [*factors, self._atom(atom)]
        return [*factors, self._opaque(lump)]

    def _power(self, atom: Term, exponent: Exponent) -> str:
        if is_huge(exponent):
            return self._opaque(((atom, exponent),))
        whole, part = divmod(abs(exponent.numerator), exponent.denominator)
        roots = [self._root(atom, exponent.denominator)] * part if part else []
        size = _fold("*", [self._atom(atom)] * whole + roots, "1.0")
        if exponent > 0:
            return size
        name, new = self._variable(((atom, exponent),))
        if new:
            self._define(lambda: f"(or (= {self._atom(atom)} 0.0) (= (* {name} {size}) 1.0))")
        return name

    def _root(self, atom: Term, degree: int) -> str:
        name, new = self._variable(((atom, Fraction(1, degree)),))
        if new:
            base = self._atom(atom)
            self._define(lambda: f"(>= {name} 0.0)")
            sign, reasons = self._algebra.traced(lambda: self._algebra.sign(atom, ask=False))
            if sign <= NONNEGATIVE:
                self.constraints.append(Constraint(f"(= {base} {_call('*', *[name] * degree)})", reasons))
        return name

    def _opaque(self, powers: Monomial) -> str:
        name, new = self._variable(powers)
        if new and len(self._give_sign(name, powers)) > 1:
            sign = _fold("*", [self._atom(a) for a, e in powers for _ in range(1 if e % 2 == 1 else 2)], "1.0")
            self._define(lambda: f"(and (= (> {name} 0.0) (> {sign} 0.0)) (= (< {name} 0.0) (< {sign} 0.0)))")
        return name

    def _atom(self, atom: Term) -> str:
        if isinstance(atom, Num):
            return _number(rational(atom.value))
        boolean = sort_of(atom).kind == "bool"
        name, new = self._variable(((atom, 1),), "Bool" if boolean else "Int" if is_integer(atom) else "Real")
        if new and not boolean:
            self._give_sign(name, ((atom, 1),))
        if new and isinstance(atom, App):
            self._define(lambda: self._meaning(name, atom))
        return name

    def _meaning(self, name: str, atom: App) -> str:
        match atom:
            case _ if is_compound(atom):
                return "true" if atom in self._lumped else f"(= {name} {self._term(atom)})"
            case App("pow", (base, Num(value))) if value == -1:
                text = self._term(base)
                return f"(ite (= {text} 0.0) (= {name} 0.0) (= (* {name} {text}) 1.0))"
            case App("abs", (inner,)):
                text = self._term(inner)
                return f"(or (= {name} {text}) (= {name} (- {text})))"
            case App("min" | "max" as op, args):
                texts = [self._term(arg) for arg in args]
                bounds = (_call("<=" if op == "min" else ">=", name, text) for text in texts)
                return _call("and", *bounds, _call("or", *(_call("=", name, text) for text in texts)))
            case App("if", (test, then, otherwise)):
                chosen = self._formula(self._algebra.formula(test))
                return f"(ite {chosen} (= {name} {self._term(then)}) (= {name} {self._term(otherwise)}))"
            case App("exp" | "log"):  # their monotonicity says more, and is the tactics' to ask for
                return "true"
        return self._congruence(name, atom)

    def _congruence(self, name: str, atom: App) -> str:
        """Equal arguments give equal values."""
        head, numbers = _split(atom)
        clauses = []
        for others, other in list(self._applications[head]):
            gaps = [self._algebra.value(a - b) for a, b in zip(numbers, others)]
            if not any(gap.number for gap in gaps):
                same = _fold("and", [f"(= {self._poly(gap)} 0.0)" for gap in gaps], "true")
                clauses.append(f"(=> {same} (= {name} {other}))")
        self._applications[head].append((numbers, name))
        return _fold("and", clauses, "true")

    def _variable(self, powers: Monomial, sort: str = "Real") -> tuple[str, bool]:
        """How a variable is written, and whether it is new."""
        if powers in self.names:
            return self._spelt[powers], False
        name = self.names[powers] = f"v{len(self.names)}"
        sort = "Real" if sort == "Int" and not self._integers else sort
        self.declarations.append(f"(declare-const {name} {sort})")
        self._spelt[powers] = f"(to_real {name})" if sort == "Int" else name
        return self._spelt[powers], True

    def _give_sign(self, name: str, powers: Monomial) -> Sign:
        sign, reasons = self._algebra.traced(lambda: self._algebra.monomial_sign(powers, ask=False))
        if sign in _SIGNS:
            self.constraints.append(Constraint(f"({_SIGNS[sign]} {name} 0.0)", reasons))
        return sign

    def _define(self, spell: Callable[[], str]) -> None:
        text, reasons = self._algebra.traced(spell)
        if text != "true":
            self.constraints.append(Constraint(text, reasons))


def is_huge(exponent: Exponent) -> bool:
    return not -MOST_DEGREE <= exponent <= MOST_DEGREE or exponent.denominator > MOST_ROOT


def _split(term: Term) -> tuple[tuple[object, ...], list[Term]]:
    """An application as its shape and the numbers in it: `A[i][j]` is `A[_][_]` at i and j."""
    if not isinstance(term, App):
        return (term,), []
    shape: list[object] = [term.op]
    numbers: list[Term] = []
    for arg in term.args:
        part, inner = ((), [arg]) if is_number(arg) else _split(arg)
        shape.append(part)
        numbers += inner
    return tuple(shape), numbers


def _call(op: str, *args: str) -> str:
    return f"({op} {' '.join(args)})"


def _fold(op: str, args: list[str], empty: str) -> str:
    return _call(op, *args) if len(args) > 1 else args[0] if args else empty


def _number(number: fmpq) -> str:
    size = f"{abs(number.p)}.0" if number.q == 1 else f"(/ {abs(number.p)}.0 {number.q}.0)"
    return size if number >= 0 else f"(- {size})"
