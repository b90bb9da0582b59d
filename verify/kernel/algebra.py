"""Normal forms. A term and its normal form are equal wherever the theorems that were used hold.

A number becomes a polynomial in atoms with normal arguments. A formula becomes `and`, `or` and `not` over `0 < p`,
`0 <= p`, `0 == p` and other atoms. Sums and means are linear, a condition is a factor `1 if c else 0`, short ranges are
written out, and bound variables get standard names.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import count

from flint import fmpq

from verify.kernel.memory import remembered
from verify.kernel.polynomials import Poly, monomial
from verify.kernel.powers import UNIT, Powers
from verify.kernel.signs import BOUND, NONNEGATIVE, NONPOSITIVE, Oracle, is_under_binder
from verify.kernel.theorems import Refused, Theorem, genuine
from verify.language.analysis import inside
from verify.language.definedness import Unsupported
from verify.language.functions import FUNCTIONS
from verify.language.logic import admits, body_at, comparison, conj, disj, eq, implies, le, member, negate
from verify.language.sorts import element_sort, includes, is_integer, is_number, sort_of, universe
from verify.language.terms import (
    FALSE,
    INTS,
    ONE,
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_call,
    substitute,
)

MOST_UNROLLED, MOST_MULTIPLIED = 32, 8  # terms of a sum, and factors of a product, that are written out
MOST_COMPARED = 3  # arguments of a `min` or `max`; more make too many pairs to ask about


def allowed(binder: Bind, value: Term) -> Term:
    """That a binder's variable takes this value."""
    if is_integer(binder.var) and sort_of(value) is REAL:
        return conj(member(value, INTS), admits(binder, value))
    if not includes(binder.var.sort, sort_of(value)):
        raise Refused(f"{value} is no value for {binder.var}")
    return admits(binder, value)


class Algebra(Powers):
    __slots__ = ("_equations",)

    def __init__(self, oracle: Oracle | None = None, parent: Algebra | None = None) -> None:
        super().__init__(oracle, parent and genuine_algebra(parent))
        self._equations: dict[Term, Theorem] = dict(parent._equations) if parent else {}

    @staticmethod
    def knowing(theorems: Iterable[Theorem]) -> Algebra:
        """An algebra whose normal forms depend on these signs and equations, and on nothing else."""
        algebra = Algebra()
        algebra._inquires = False
        for theorem in theorems:
            match genuine(theorem).conclusion:
                case App("eq"):
                    algebra.rewrite(theorem)
                case App("and", (App(_, (_, atom)), _)):
                    algebra._learn(atom, theorem)
                case formula:
                    algebra._learn(formula.parts[1] if formula.parts[0] is ZERO else formula.parts[0], theorem)
        return algebra

    def rewrite(self, equation: Theorem) -> None:
        """From now on, replace the atom on the left of an equation by its right side."""
        match genuine(equation).conclusion:
            case App("eq", (atom, _)) if not is_under_binder(equation.conclusion) and atom not in self._equations:
                self._equations[atom] = equation
                self._answers.clear()
                self._changes += 1
            case _:
                raise Refused(f"{equation.conclusion} is no rewriting rule")

    def atom(self, term: Term) -> Poly:
        if equation := self._equations.get(term):
            self._rest_on([equation])
            return self.value(equation.conclusion.parts[1])
        return super().atom(term)

    def normal(self, term: Term) -> Term:
        match sort_of(term).kind, term:
            case "bool", _:
                return self.formula(term)
            case "real" | "int", _:
                return self.tidy(self.value(term))
            case _, App(op, args):
                return App(op, tuple(map(self.normal, args)))
            case _, Bind("seq" | "fun" | "generated" | "joined" | "distribution"):
                return self._bound(term)
        return term

    @remembered
    def value(self, term: Term) -> Poly:
        value = self.value
        match term:
            case _ if not is_number(term):
                raise Unsupported(f"{term} used as a number")
            case Num(number):
                return Poly.constant(number)
            case App("add", (a, b)):
                return value(a) + value(b)
            case App("sub", (a, b)):
                return value(a) - value(b)
            case App("neg", (a,)):
                return -value(a)
            case App("mul", args):
                return self.product(map(value, args))
            case App("div", (a, b)):
                return self.product([value(a), self.power(value(b), -1)])
            case App("pow", (a, b)):
                return self.general_power(value(a), self.divided(value(b)))
            case App("sqrt", (a,)):
                return self.power(value(a), Fraction(1, 2))
            case App("abs", (a,)):
                return self.absolute(value(a))
            case App("exp", (a,)):
                return self.exponential(value(a))
            case App("e"):
                return self.exponential(UNIT)
            case App("log", (a,)):
                return self.logarithm(value(a))
            case App("floor" | "ceil" as op, (a,)):
                return self._rounded(op, self.divided(value(a)))
            case App("min" | "max" as op, args):
                return self._extreme(op, args)
            case App("if", (test, then, otherwise)):
                chosen = self._indicator(self.formula(test))
                branches = ((chosen, then), (UNIT - chosen, otherwise))
                return Poly.total(self.product([weight, value(branch)]) for weight, branch in branches if weight.terms)
            case App("index") if (entry := opened(term)) is not term:
                return value(entry)
            case App(op, args) if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
                return value(definition(*args))
            case App(op, args):
                return self.atom(App(op, tuple(map(self.normal, args))))
            case Bind():
                return self._bound_value(term)
        return self.atom(term)

    def _rounded(self, op: str, poly: Poly) -> Poly:
        whole = Poly(term for term in poly.terms.items() if Poly([term]).is_integer)
        whole += Poly.constant(int((poly - whole).terms.get((), fmpq(0)).floor()))
        if (number := (rest := poly - whole).number) is not None:
            return whole + Poly.constant(int(op == "ceil" and number > 0))
        return whole + self.atom(app(op, rest.term))

    def _extreme(self, op: str, args: tuple[Term, ...]) -> Poly:
        def beats(a: Term, b: Term) -> bool:
            constant, powers = self.factored(a - b if op == "max" else b - a)
            return not constant or self.monomial_sign(powers) <= (NONNEGATIVE if constant > 0 else NONPOSITIVE)

        kept: list[Term] = []
        for arg in sorted(dict.fromkeys(map(self.normal, args)), key=lambda arg: arg.order):
            if len(args) > MOST_COMPARED and arg.free:
                kept.append(arg)
            elif not any(beats(other, arg) for other in kept):
                kept = [*(other for other in kept if not beats(arg, other)), arg]
        return self.value(kept[0]) if len(kept) == 1 else self.atom(App(op, tuple(kept)))

    def _indicator(self, formula: Term) -> Poly:
        match formula:
            case App("true" | "false"):
                return Poly.constant(int(formula is TRUE))
            case App("not" | "le" | "or") | Bind("all"):
                return UNIT - self._indicator(self.formula(negate(formula)))
        return self.atom(app("if", formula, ONE, ZERO))

    def _bound_value(self, binder: Bind) -> Poly:
        if (rows := self._rows(binder)) is not None:
            if binder.op == "sum":
                return Poly.total(self.value(app("if", test, body, 0)) for test, body in rows)
            if binder.op == "prod" and len(rows) <= MOST_MULTIPLIED:
                return self.product(self.value(app("if", test, body, 1)) for test, body in rows)
            if binder.op in ("min", "max") and rows and all(test is TRUE for test, _ in rows):
                return self._extreme(binder.op, tuple(body for _, body in rows))
        if binder.op not in ("sum", "mean"):
            return self.atom(self._bound(binder))
        var, domain = standard_var(binder), self.normal(binder.domain)
        summand = self.value(substitute(app("if", binder.condition, binder.body, 0), {binder.var: var}))
        parts = []
        for powers, coefficient in summand.terms.items():
            inside = Poly.of(monomial(power for power in powers if var in power[0].free))
            outside = Poly.of(monomial(power for power in powers if var not in power[0].free))
            parts.append(self.product([outside, self._sum(binder.op, var, domain, inside.term)]).scaled(coefficient))
        return Poly.total(parts)

    def _sum(self, op: str, var: Var, domain: Term, body: Term) -> Poly:
        match domain:
            case App("range", (low, high)) if body is ONE and is_integer(low) and is_integer(high):
                return self.value(app("max", high - low + 1, 0))
            case _ if op == "mean" and body is ONE:
                return UNIT
        total = Bind(op, var, domain, TRUE, body)
        return self.atom(total) if standard_var(total) is var else self.value(total)

    def _bound(self, binder: Bind) -> Bind:
        var = standard_var(binder)
        condition, body = (self.normal(substitute(part, {binder.var: var})) for part in binder.parts[1:])
        result = Bind(binder.op, var, self.normal(binder.domain), condition, body)
        return result if standard_var(result) is var else self._bound(result)

    def _rows(self, binder: Bind) -> list[tuple[Term, Term]] | None:
        """The condition and the body at each value of the variable, if there are few values and they are known."""
        match self.normal(binder.domain):
            case App("range", (low, high)) if is_integer(low) and is_integer(high):
                span = self.value(high - low).number
                if span is None or span >= MOST_UNROLLED:
                    return None
                values = [self.normal(low + step) for step in range(int(span) + 1)]
            case App("set", listed) if all(isinstance(value, Num) for value in listed):
                values = list(dict.fromkeys(listed))
            case Bind("set") as inner if (rows := self._rows(inner)) is not None and all(t is TRUE for t, _ in rows):
                listing = app("set", *(body for _, body in rows))
                return self._rows(Bind(binder.op, binder.var, listing, binder.condition, binder.body))
            case _:
                return None
        tests = [self.formula(allowed(binder, value)) for value in values]
        return [(test, body_at(binder, value)) for test, value in zip(tests, values) if test is not FALSE]

    @remembered
    def formula(self, term: Term) -> Term:
        formula = self.formula
        match term:
            case _ if sort_of(term).kind != "bool":
                raise Unsupported(f"{term} used as a formula")
            case App("and" | "chain" | "or" as op, args):
                return self._joined("or" if op == "or" else "and", args)
            case App("implies", (premise, conclusion)):
                return self._joined("or", (negate(premise), conclusion))
            case App("if", (test, then, otherwise)):
                return formula(conj(implies(test, then), disj(test, otherwise)))
            case App("not", (inner,)):
                return self._negation(formula(inner))
            case App("in", (element, domain)):
                return self._membership(element, self.normal(domain))
            case App() if parts := comparison(term):
                return self._comparison(parts[0], self.value(parts[2] - parts[1]))
            case App(op, args):
                return App(op, tuple(map(self.normal, args)))
            case Bind("all" | "any"):
                return self._quantified(term)
            case Bind():
                return self._bound(term)
        return term

    def _joined(self, op: str, args: tuple[Term, ...]) -> Term:
        join, decisive = (conj, FALSE) if op == "and" else (disj, TRUE)
        parts: list[Term] = []
        for part in map(self.formula, args):
            if part is decisive:
                return decisive
            parts += part.args if is_call(part, op) else [part]
        return join(*sorted(parts, key=lambda part: part.order))

    def _negation(self, normal: Term) -> Term:
        match normal:
            case App("and" | "or" as op, args):
                return self._joined("or" if op == "and" else "and", tuple(map(negate, args)))
            case App("lt" | "le" | "true" | "false" | "not"):
                return self.formula(negate(normal))
            case Bind("all" | "any" as op, var, domain, condition, body):
                return self.formula(Bind("any" if op == "all" else "all", var, domain, condition, negate(body)))
        return app("not", normal)

    def _comparison(self, op: str, gap: Poly) -> Term:
        if op == "ne":
            return self._negation(self._comparison("eq", gap))
        if (number := gap.number) is not None:
            return TRUE if {"lt": number > 0, "le": number >= 0, "eq": number == 0}[op] else FALSE
        _, leading = gap.ordered[0]
        if op == "eq" and leading < 0:
            gap = -gap
        return app(op, 0, gap.scaled(1 / gap.content).term)

    def _membership(self, element: Term, domain: Term) -> Term:
        sort = element_sort(sort_of(domain))
        if domain is universe(sort) and includes(sort, sort_of(element)):
            return TRUE
        match domain:
            case App("ints"):
                return self.formula(eq(app("floor", element), element))
            case App("range", (low, high)):
                return self.formula(conj(member(element, INTS), le(low, element), le(element, high)))
            case App("interval" | "above" | "below" | "onward"):
                return self.formula(inside(element, domain))
            case App("set", listed):
                return self.formula(disj(*(eq(element, value) for value in listed)))
        return member(self.normal(element), domain)

    def _quantified(self, binder: Bind) -> Term:
        if (rows := self._rows(binder)) is not None:
            if binder.op == "all":
                return self.formula(conj(*(implies(test, body) for test, body in rows)))
            return self.formula(disj(*(conj(test, body) for test, body in rows)))
        result = self._bound(binder)
        trivial, decisive = (TRUE, FALSE) if binder.op == "all" else (FALSE, TRUE)
        if result.body is trivial or result.condition is FALSE:
            return trivial
        if result.condition is not TRUE or result.var in result.body.free:
            return result
        match result.domain:
            case App("range", (low, high)) if is_integer(low):
                inhabited = le(low, high)
            case domain if domain is universe(result.var.sort) or domain is INTS:
                inhabited = TRUE
            case _:
                return result
        return self.formula(implies(inhabited, result.body) if decisive is FALSE else conj(inhabited, result.body))


def opened(term: Term) -> Term:
    """An entry of a `seq(...)` is its body there, at any index."""
    if not is_call(term, "index"):
        return term
    sequence, index = opened(term.args[0]), term.args[1]
    if isinstance(sequence, Bind) and sequence.op == "seq" and is_integer(index):
        return opened(body_at(sequence, index))
    return app("index", sequence, index)


def genuine_algebra(algebra: Algebra) -> Algebra:
    """Refuses a look-alike, whose normal forms could be anything."""
    if type(algebra) is not Algebra:
        raise Refused("only the kernel's algebra gives normal forms")
    return algebra


def standard_var(binder: Bind) -> Var:
    """The first of `_1`, `_2`, ... that captures nothing."""
    taken = {var.name for var in binder.free}
    return Var(next(name for number in count(1) if (name := f"{BOUND}{number}") not in taken), binder.var.sort)
