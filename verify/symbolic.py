"""Terms to SymPy and back, node by node.

SymPy rewrites an expression as it builds it (`x/x` is 1), so what `to_sympy` returns serves for guessing and never for
judging. `from_sympy` keeps the meaning of what it is given, or refuses.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Mapping
from decimal import Context
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from verify.language.definedness import defined
from verify.language.functions import FUNCTIONS
from verify.language.logic import conj, disj, eq, forall, le, lt, member, ne, negate
from verify.language.names import plain_name
from verify.language.sorts import is_integer, is_number, sort_of
from verify.language.terms import BOOL, FALSE, INT, INTS, REAL, TRUE, App, Bind, Num, Term, Var, app, fresh
from verify.language.unfolding import is_shorthand, longhand


class Untranslatable(ValueError):
    """The other side has nothing with the same meaning."""


# A float that needs more than these is the rounding of something else, such as 1/3.
_TYPED_DIGITS, _TYPED_BITS = 12, 32

_CONSTANTS: dict[Term, sympy.Basic] = {App("pi"): sympy.pi, App("e"): sympy.E, TRUE: sympy.true, FALSE: sympy.false}
_RELATIONS = {"lt": sympy.Lt, "le": sympy.Le, "gt": sympy.Gt, "ge": sympy.Ge, "eq": sympy.Eq, "ne": sympy.Ne}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies}
_FUNCTIONS = {name: getattr(sympy, function.sympy) for name, function in FUNCTIONS.items() if function.sympy}
_SAME = {**_RELATIONS, **_CONNECTIVES, **_FUNCTIONS, "min": sympy.Min, "max": sympy.Max}
_BINDERS = {"sum": sympy.Sum, "prod": sympy.Product}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **_SAME,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": operator.pow,
    "neg": operator.neg,
    "chain": sympy.And,
    "if": lambda test, then, otherwise: sympy.piecewise_fold(sympy.Piecewise((then, test), (otherwise, True))),
}
_OPERATORS = {head: op for op, head in (_SAME | _BINDERS).items()}
_TERMS = {constant: term for term, constant in _CONSTANTS.items()}

# Of each group, the first assumption that a symbol has implies those of the rest that it has.
_ASSUMPTIONS: tuple[dict[str, Callable[[Term], Term]], ...] = (
    {
        "zero": lambda x: eq(x, 0),
        "positive": lambda x: lt(0, x),
        "negative": lambda x: lt(x, 0),
        "nonnegative": lambda x: le(0, x),
        "nonpositive": lambda x: le(x, 0),
        "nonzero": lambda x: ne(x, 0),
    },
    {"even": lambda x: member(x / 2, INTS), "odd": lambda x: member((x - 1) / 2, INTS)},
)


def to_sympy(term: Term, symbols: Mapping[Term, sympy.Basic] | None = None) -> sympy.Basic:
    """The term in SymPy. `symbols` stands in for variables or whole subterms; other variables keep their names."""
    given: dict[Term, sympy.Basic] = {**_CONSTANTS, **(symbols or {})}

    def visit(node: Term) -> sympy.Basic:
        match node:
            case _ if node in given:
                return given[node]
            case _ if is_shorthand(node):
                return visit(longhand(node))
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Var(name, sort) if sort == REAL:
                return sympy.Symbol(name, real=True)
            case Var(name, sort) if sort == INT:
                return sympy.Symbol(name, integer=True)
            case Var(name, sort) if sort == BOOL:
                return sympy.Symbol(name)
            case App(op, args) if op in _BUILDERS:
                return _BUILDERS[op](*map(visit, args))
            case App(op, args) if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
                return visit(definition(*args))
            case App("index", (Var(name, sort), index)) if not sort.chance:
                return sympy.IndexedBase(name, real=True)[visit(index)]
            case Bind(op, var, App("range", (low, high)), App("true"), body) if op in _BINDERS:
                outer = {old: new for old, new in given.items() if var not in old.free}
                return _BINDERS[op](to_sympy(body, outer), (to_sympy(var), visit(low), visit(high)))
        raise Untranslatable(f"SymPy has no counterpart of {node}")

    return visit(term)


def from_sympy(expression: object, known: Mapping[str, Term] | None = None) -> Term:
    """The expression as a term. `known` says what names stand for; any other symbol is a real or an integer."""
    return _Reader(known or {}, {}).read(expression)


def assumptions(*expressions: sympy.Basic, known: Mapping[str, Term] | None = None) -> list[Term]:
    """What the free symbols were declared to be, as hypotheses. SymPy may already have simplified by them."""
    symbols = {symbol for expression in expressions for symbol in expression.free_symbols}
    ordered = sorted((symbol for symbol in symbols if isinstance(symbol, sympy.Symbol)), key=sympy.default_sort_key)
    names = [symbol.name for symbol in ordered]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Untranslatable(f"two different SymPy symbols are both named {repeated[0]}")
    return [fact for symbol in ordered for fact in _assumed(symbol, from_sympy(symbol, known))]


def _assumed(symbol: sympy.Symbol, var: Term) -> list[Term]:
    sort = sort_of(var)
    if sort.kind == "seq" and sort.low and sort.high:
        index = fresh(Var("i", INT), var.free)
        indices = app("range", sort.low, sort.high)
        return [forall(index, indices, fact) for fact in _assumed(symbol, app("index", var, index))]
    if not symbol.is_real and (symbol.is_complex or symbol.is_extended_real):
        raise Untranslatable(f"the symbol {symbol} may be complex or infinite, but a claim's numbers are real")
    declared = symbol.assumptions0
    stated = {"real": True, **({"integer": True} if symbol.is_integer else {})}
    facts = [member(var, INTS)] if symbol.is_integer and not is_integer(var) else []
    for group in _ASSUMPTIONS:
        name = next((name for name in group if declared.get(name)), None)
        if name and not sympy.Symbol("x", **stated).assumptions0.get(name):
            stated[name] = True
            facts.append(group[name](var))
    implied = sympy.Symbol("x", **stated).assumptions0
    if any(implied.get(name) != value for name, value in declared.items()):
        raise Untranslatable(f"{sympy.srepr(symbol)} has an assumption that a claim cannot state")
    if facts and sort.kind not in ("real", "int"):
        raise Untranslatable(f"the symbol {symbol} is assumed to be a number, but is declared as a {sort.kind}")
    return facts


class _Reader:
    def __init__(self, known: Mapping[str, Term], bound: Mapping[sympy.Symbol, Var]) -> None:
        self.known, self.bound = known, bound

    def read(self, node: Any) -> Term:
        match node:
            case bool():
                return TRUE if node else FALSE
            case int() | Fraction():
                return Num(node)
            case sympy.Rational():
                return Num(Fraction(int(node.p), int(node.q)))
            case sympy.Float():
                return Num(_meant_by(node))
            case sympy.Basic() if node in _TERMS:
                return _TERMS[node]
            case sympy.Symbol() if node in self.bound:
                return self.bound[node]
            case sympy.Symbol():
                return self.known.get(node.name, Var(node.name, INT if node.is_integer else REAL))
            case sympy.Indexed():
                return self._indexed(node)
            case sympy.Add():
                return self._sum(node)
            case sympy.Mul() | sympy.Pow():
                return self._product(node)
            case sympy.Piecewise():
                return self._piecewise(node)
            case sympy.Sum() | sympy.Product():
                return self._binder(_OPERATORS[type(node)], node.function, node.limits)
            case sympy.Equivalent():
                parts = [self._formula(arg) for arg in node.args]
                return disj(conj(*parts), conj(*map(negate, parts)))
            case sympy.And() | sympy.Or():
                # SymPy forgets the order of the parts, so those that can guard the others are put first.
                parts = sorted(map(self._formula, node.args), key=lambda part: (defined(part).size, part.order))
                return App(_OPERATORS[type(node)], tuple(parts))
            case sympy.Not() | sympy.Implies():
                return App(_OPERATORS[type(node)], tuple(map(self._formula, node.args)))
            case sympy.log(args=(argument, base)):
                return app("log", self._number(argument)) / app("log", self._number(base))
            case sympy.Basic() if type(node) in _OPERATORS:
                return App(_OPERATORS[type(node)], tuple(map(self._number, node.args)))
        raise Untranslatable(f"the claim language has no counterpart of {node} ({type(node).__name__})")

    def _formula(self, node: sympy.Basic) -> Term:
        term = self.read(node)
        if not isinstance(node, Boolean) or sort_of(term).kind != "bool":
            raise Untranslatable(f"{node} stands where a formula is needed")
        return term

    def _number(self, node: sympy.Basic) -> Term:
        term = self.read(node)
        if not is_number(term):
            raise Untranslatable(f"{node} stands where a number is needed")
        return term

    def _indexed(self, node: sympy.Indexed) -> Term:
        term = self.known.get(node.base.name)
        for index in node.indices:
            if term is None or sort_of(term).kind != "seq":
                raise Untranslatable(f"declare the sequence in {node}, as in `{node.base}: seq(1..n)`")
            term = app("index", term, self._number(index))
        assert term is not None
        return term

    def _sum(self, node: sympy.Add) -> Term:
        first, *rest = sorted(node.as_ordered_terms(), key=_is_negated)
        total = self._number(first)
        for part in rest:
            total = total - self._product(part, sign=False) if _is_negated(part) else total + self._number(part)
        return total

    def _product(self, node: sympy.Expr, sign: bool = True) -> Term:
        """A product as it is written by hand: a sign, the factors above the line, and those below it."""
        above: list[Term] = []
        below: list[Term] = []
        coefficient, factors = _split(node)
        if not factors:
            return Num(coefficient if sign else abs(coefficient))
        for factor in factors:
            if not factor.is_Pow:
                above.append(self._number(factor))
            elif factor.exp.is_Rational and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        if abs(coefficient.numerator) != 1 or not above:
            above.insert(0, Num(abs(coefficient.numerator)))
        if coefficient.denominator != 1:
            below.insert(0, Num(coefficient.denominator))
        if sign and coefficient < 0:
            above[0] = Num(-above[0].value) if isinstance(above[0], Num) else -above[0]
        numerator = reduce(operator.mul, above)
        return numerator / reduce(operator.mul, below) if below else numerator

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Term:
        if exponent == 1:
            return self._number(base)
        if exponent is sympy.S.Half:
            return app("sqrt", self._number(base))
        return self._number(base) ** self._number(exponent)

    def _piecewise(self, node: sympy.Piecewise) -> Term:
        *guarded, (last, otherwise) = node.args
        if otherwise is not sympy.true:
            raise Untranslatable(f"{node} needs a last case, with the condition True")
        term = self._number(last)
        for value, condition in reversed(guarded):
            term = app("if", self._formula(condition), self._number(value), term)
        return term

    def _binder(self, op: str, body: sympy.Expr, limits: tuple[Any, ...]) -> Term:
        if not limits:
            return self._number(body)
        symbol, *ends = limits[-1]
        low, high = map(self._number, ends)
        if not (is_integer(low) and is_integer(high)):
            raise Untranslatable(f"the limits {low} and {high} of {symbol} must be integers: declare their symbols so")
        if not isinstance(symbol, sympy.Symbol):
            raise Untranslatable(f"the index {symbol} must be a Symbol")
        if (ends[1] - ends[0] + 1).is_negative:
            raise Untranslatable(f"the limits of {symbol} run backwards, from {low} to {high}: swap them")
        others = sympy.Tuple(body, *limits[:-1]).free_symbols - {symbol}
        taken = [var for other in others if isinstance(other, sympy.Symbol) for var in self.read(other).free]
        var = fresh(Var(plain_name(symbol.name) if symbol.name.isidentifier() else "k", INT), taken)
        inner = _Reader(self.known, {**self.bound, symbol: var})._binder(op, body, limits[:-1])
        return Bind(op, var, app("range", low, high), TRUE, inner)


def _meant_by(number: sympy.Float) -> Fraction:
    """The short decimal that was typed, so that 0.1 is 1/10, or a short binary fraction such as 2**-40."""
    exact = sympy.Rational(number)
    share = min(number._prec / sys.float_info.mant_dig, 1)  # a float of lower precision has fewer to spare
    for digits in range(1, int(_TYPED_DIGITS * share) + 1):
        decimal = str(Context(prec=digits).divide(int(exact.p), int(exact.q)))
        if sympy.Rational(sympy.Float(decimal, precision=number._prec)) == exact:
            return Fraction(decimal)
    if number.num.bc <= _TYPED_BITS * share:
        return Fraction(int(exact.p), int(exact.q))
    near = exact.limit_denominator(1000)
    example = f"sympy.Rational({near.p}, {near.q})" if abs(near - exact) < 1e-7 * abs(exact) else "sympy.sqrt(2)"
    raise Untranslatable(
        f"the float {number} looks rounded, and its error could decide the verdict: "
        f"write an exact number in its place, such as {example}"
    )


def _split(node: sympy.Expr) -> tuple[Fraction, list[sympy.Expr]]:
    """The rational coefficient of a product, and its other factors."""
    factors = sympy.Mul.make_args(node)
    numbers = (Fraction(int(factor.p), int(factor.q)) for factor in factors if factor.is_Rational)
    others = sorted((factor for factor in factors if not factor.is_Rational), key=sympy.default_sort_key)
    return reduce(operator.mul, numbers, Fraction(1)), others


def _is_negated(node: sympy.Expr) -> bool:
    return _split(node)[0] < 0
