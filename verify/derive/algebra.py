"""SymPy under a claim's hypotheses: symbols that know their signs, and the way back to terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from math import gcd, lcm

import sympy
from sympy import Expr, Symbol

from verify.derive.tidy_forms import tidy
from verify.language.claims import Problem
from verify.language.logic import conjuncts, le, lt
from verify.language.sorts import is_number, is_random
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, app, is_call
from verify.search import probe
from verify.symbolic import Untranslatable, from_sympy, to_sympy

_LARGEST_UNDER_ROOT = 1000


class SignedSymbols:
    """Nothing here is trusted, so a sign is believed as soon as a quick search finds nothing against it."""

    def __init__(self, setting: Problem, unknowns: list[Var], conditions: list[Term], formulas: list[Term]) -> None:
        """The unknowns meet the conditions. Answers name the variables in the order in which `formulas` do."""
        hypotheses = (*setting.hypotheses, *(part for condition in conditions for part in conjuncts(condition)))
        self._setting = Problem((*setting.variables, *unknowns), hypotheses, TRUE)
        self._unknowns = unknowns
        self._meanings: dict[Term, Expr] = {}
        self._terms: dict[str, Term] = {}
        self._believed: dict[Term, bool] = {}
        for atom in (atom for formula in formulas for atom in _atoms(formula) if atom.free.isdisjoint(unknowns)):
            self.expression(atom)

    def expression(self, term: Term) -> Expr:
        for atom in _atoms(term):
            if atom not in self._meanings:
                opened = atom not in self._unknowns and not atom.free.isdisjoint(self._unknowns)
                self._meanings[atom] = self._opened(atom) if opened else self._name(atom, **self._signs(atom))
        return to_sympy(term, self._meanings)

    def term(self, expression: sympy.Basic) -> Term:
        """The expression as a term, with powers that share an exponent under one root."""
        if expression.has(sympy.exp(-1)):
            expression = expression.xreplace({sympy.exp(-1): 1 / self._name(App("e"), positive=True)})
        return from_sympy(expression.replace(lambda node: node.is_Mul, self._gathered), self._terms)

    def tidy(self, expression: Expr) -> Expr:
        return tidy(expression, self.is_negative)

    def is_negative(self, expression: Expr) -> bool:
        if (known := expression.is_negative) is not None:
            return known
        try:
            return self._believes(le(from_sympy(expression, self._terms), 0))
        except Untranslatable:
            return False

    def _believes(self, formula: Term) -> bool:
        if formula not in self._believed:
            in_scope = formula.free <= set(self._setting.variables)
            problem = Problem(self._setting.variables, self._setting.hypotheses, formula)
            self._believed[formula] = in_scope and probe(problem) is None
        return self._believed[formula]

    def _signs(self, atom: Term) -> dict[str, bool]:
        """What is never negative counts as positive: the guess is for the general case, and proved for all."""
        if self._believes(le(0, atom)):
            return {"positive": True}
        return {"negative": True} if self._believes(lt(atom, 0)) else {}

    def _name(self, term: Term, **signs: bool) -> Symbol:
        name = f"s{len(self._terms):05}"  # SymPy sorts by name
        self._terms[name] = term
        return Symbol(name, real=True, **signs)

    def _opened(self, atom: Term) -> Expr:
        """A sum or a mean with the unknowns taken out of it, by linearity."""
        if not (isinstance(atom, App | Bind) and atom.op in ("sum", "E")):
            raise Untranslatable(f"an unknown cannot be taken out of {atom}")
        total = sympy.S.Zero
        for part in sympy.Add.make_args(sympy.expand(self.expression(atom.parts[-1]))):
            varying = [symbol for symbol in part.free_symbols if _varies(self._terms[symbol.name], atom)]
            outside, inside = part.as_independent(*varying, as_Add=False) if varying else (part, sympy.S.One)
            closed = _with_body(atom, from_sympy(inside, self._terms))
            if not closed.free.isdisjoint(self._unknowns):
                raise Untranslatable(f"an unknown cannot be taken out of {atom}")
            total += outside * self.expression(closed)
        return total

    def _gathered(self, product: Expr) -> Expr:
        """`sqrt(2)*sqrt(a)/(2*sqrt(b))` as `sqrt(a/(2*b))`. SymPy would undo that, so the root becomes a symbol."""
        groups: dict[Expr, list[tuple[Expr, sympy.Rational]]] = defaultdict(list)
        coefficient, rest = product.as_coeff_Mul()
        result = sympy.S.One
        for factor in sympy.Mul.make_args(rest):
            if factor.is_Pow and not factor.exp.is_Integer:
                multiple, shared = factor.exp.as_content_primitive()
                sign = -1 if shared.as_coeff_Mul()[0] < 0 else 1
                groups[sign * shared].append((factor.base, sign * multiple))
            else:
                result *= factor
        for shared, powers in groups.items():
            if len(powers) == 1:
                result *= powers[0][0] ** (powers[0][1] * shared)
                continue
            degree = lcm(*(multiple.q for _, multiple in powers))
            inside = sympy.Mul(*(base ** (multiple * degree) for base, multiple in powers))
            number = inside.as_coeff_Mul()[0]
            merged = number * abs(coefficient) ** degree
            if shared == 1 and number != 1 and abs(merged.p) * merged.q <= _LARGEST_UNDER_ROOT:
                inside, coefficient = inside * abs(coefficient) ** degree, sympy.sign(coefficient)
            base, power = _as_power(inside)
            root = self._name(from_sympy(base, self._terms)) ** (shared * power / degree)
            result *= self._name(from_sympy(root, self._terms), positive=True)
        return coefficient * result


def _as_power(product: Expr) -> tuple[Expr, int]:
    """`a^2/(4*b^2)` as `a/(2*b)` and 2."""
    number, rest = product.as_coeff_Mul()
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest)]
    common = gcd(*(int(exponent) if exponent.is_Integer else 1 for _, exponent in powers))
    root = number ** sympy.Rational(1, common)
    if not root.is_Rational:
        return product, 1
    return root * sympy.Mul(*(base ** (exponent / common) for base, exponent in powers)), common


def _varies(term: Term, average: Term) -> bool:
    return average.var in term.free if isinstance(average, Bind) else is_random(term)


def _with_body(average: Term, body: Term) -> Term:
    match average:
        case Bind(_, _, App("range", (low, high)), App("true")) if body is ONE:
            return high - low + 1
        case Bind(op, var, domain, condition):
            return Bind(op, var, domain, condition, body)
    return body if body is ONE else app("E", body)


def _atoms(term: Term) -> Iterator[Term]:
    """The numbers that SymPy is to take as symbols: variables, and sums, moments and the like, whole."""
    if isinstance(term, Var | Bind) or is_call(term, "index", "len", "E", "P"):
        if is_number(term):
            yield term
    else:
        for part in term.parts:
            yield from _atoms(part)
