"""The constants of an expansion: rational functions of terms that do not depend on the limit's variable.

Besides the claim's fixed variables they may name two kinds of unknown. A *wobble* is a quantity that changes, but stays
in a closed bounded set, such as sin(n) or x - floor(x). Constants are continuous in their wobbles, so one that is
proved nonzero on the whole set is bounded away from zero. The other kind is a number that does not change, such as the
sum of a series. Cases are never split on an unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth, value
from verify.evaluate.values import fraction, rational
from verify.kernel.polynomials import Poly, monomial
from verify.language.functions import exp, log
from verify.language.logic import has_rate, lt, ne, negate
from verify.language.sorts import is_random
from verify.language.terms import App, Num, Term, Var

MOST_ATOMS, MOST_TERMS, MOST_DEGREE = 64, 400, 64
_RING = fmpq_mpoly_ctx.get(("x", MOST_ATOMS), "lex")


class Unsettled(Exception):
    """The expansion does not tell. Nothing follows."""


class Split(Exception):
    """The answer depends on whether a formula in the fixed variables holds."""

    def __init__(self, formula: Term) -> None:
        self.formula = formula


@dataclass(frozen=True, eq=False)
class Constant:
    """A quotient of polynomials in the atoms of a `Region`. The denominator is not zero in that case."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def of(number: int | fmpq) -> Constant:
        return Constant(_RING.constant(number), _RING.constant(1))

    @staticmethod
    def reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Constant:
        if not bottom or len(top) + len(bottom) > MOST_TERMS:
            raise Unsettled
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Constant(top / common, bottom / common)

    def __add__(self, other: Constant) -> Constant:
        return Constant.reduced(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Constant:
        return Constant(-self.top, self.bottom)

    def __sub__(self, other: Constant) -> Constant:
        return self + -other

    def __mul__(self, other: Constant) -> Constant:
        return Constant.reduced(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, nonzero: Constant) -> Constant:
        return Constant.reduced(self.top * nonzero.bottom, self.bottom * nonzero.top)

    def __pow__(self, count: int) -> Constant:
        return reduce(Constant.__mul__ if count > 0 else Constant.__truediv__, [self] * abs(count), Constant.of(1))

    @cached_property
    def number(self) -> fmpq | None:
        if self.top.is_constant() and self.bottom.is_constant():
            return self.top.leading_coefficient() / self.bottom.leading_coefficient()
        return None

    @cached_property
    def whole(self) -> int | None:
        return int(self.number.p) if self.number is not None and self.number.q == 1 else None

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        (a, above), (b, below) = self.top.factor(), self.bottom.factor()
        return a / b, [(part, int(times)) for part, times in above] + [(part, -int(times)) for part, times in below]


class Region:
    """Some facts about the fixed variables, and the signs of constants wherever those facts hold."""

    def __init__(
        self,
        fixed: Iterable[Var],
        facts: Iterable[Term],
        decided: dict[Term, bool],
        is_theorem: Callable[[tuple[Term, ...], Term], bool],
    ) -> None:
        self.fixed, self.facts, self.decided, self.is_theorem = frozenset(fixed), tuple(facts), decided, is_theorem
        self.numbers: set[Var] = set()  # the unknowns that do not change
        self.ranges: dict[Var, tuple[Term, ...]] = {}  # what is known of each unknown
        self.answers: list[object] = []  # what the guide has said, for the record
        self.atoms: dict[Term, Constant] = {}
        self.logarithms: dict[Term, Constant] = {}  # of atoms that were made as exponentials

    def unknown(self) -> Var:
        var = Var(f"unknown {len(self.ranges)}")  # no name in a claim has a space
        self.ranges[var] = ()
        return var

    def wobble(self, closed_and_bounded: Callable[[Var], Term]) -> Constant:
        var = self.unknown()
        self.ranges[var] = (closed_and_bounded(var),)
        return self.atom(var)

    def is_steady(self, term: Term) -> bool:
        return term.free <= self.fixed | self.numbers and not (is_random(term) or has_rate(term))

    def holds(self, goal: Term, *assuming: Term) -> bool:
        """True only if the goal is defined and true throughout this case."""
        named = goal.free.union(*(each.free for each in assuming))
        ranges = [fact for var, facts in self.ranges.items() if var in named for fact in facts]
        return self.is_theorem((*self.facts, *ranges, *assuming), goal)

    def decide(self, formula: Term) -> bool:
        """The truth of a formula that is defined throughout this case."""
        if formula in self.decided:
            return self.decided[formula]
        if not formula.free:
            try:
                return truth(formula, {})
            except (Undecided, Undefined):
                pass
        for answer, goal in (True, formula), (False, negate(formula)):
            if self.holds(goal):
                if formula.free <= self.fixed:  # it is handed on to subcases, which number their unknowns afresh
                    self.decided[formula] = answer
                return answer
        raise Split(formula) if formula.free and formula.free <= self.fixed else Unsettled

    def sign(self, constant: Constant) -> int:
        number, factors = constant.factors
        result = (number > 0) - (number < 0)
        terms = [(self.polynomial(part), times) for part, times in factors]
        for term, times in sorted(terms, key=lambda pair: not pair[0].free <= self.fixed):
            if result == 0:
                break
            result *= self.sign_of(term) ** abs(times)
        return result

    def sign_of(self, term: Term) -> int:
        if term in self.logarithms or self.decide(lt(0, term)):
            return 1
        return -1 if self.decide(lt(term, 0)) else 0

    def is_zero(self, constant: Constant) -> bool:
        try:
            return self.sign(constant) == 0
        except Unsettled:
            if self.holds(ne(self.term(constant), 0)):
                return False
            raise

    def atom(self, term: Term) -> Constant:
        """A term that is defined throughout this case, and continuous in its wobbles."""
        if term not in self.atoms:
            if not term.free and isinstance(number := _closed_value(term), Num):
                return Constant.of(rational(number.value))
            if len(self.atoms) == MOST_ATOMS:
                raise Unsettled
            self.atoms[term] = Constant(_RING.gen(len(self.atoms)), _RING.constant(1))
        return self.atoms[term]

    def constant(self, term: Term) -> Constant:
        """As `atom`, but its arithmetic is opened up."""
        match term:
            case App("add" | "sub" | "mul" | "div" as op, (a, b)):
                return _ARITHMETIC[op](self.constant(a), self.constant(b))
            case App("neg", (a,)):
                return -self.constant(a)
            case App("pow", (a, Num(count))) if count.denominator == 1 and abs(count) <= MOST_DEGREE:
                return self.constant(a) ** int(count)
            case App("e"):
                return self.exp(Constant.of(1))
        return self.atom(term)

    def exp(self, constant: Constant, spelling: Term | None = None) -> Constant:
        term = spelling or exp(self.term(constant))
        self.logarithms[term] = constant
        return self.atom(term)

    def log(self, positive: Constant) -> Constant:
        number, factors = positive.factors
        logarithms = [self.atom(log(Num(fraction(abs(number)))))]
        for part, times in factors:
            term = self.polynomial(part)
            own = self.logarithms.get(term) or self.atom(log(term if self.sign_of(term) > 0 else -term))
            logarithms.append(own * Constant.of(times))
        return reduce(Constant.__add__, logarithms)

    def power(self, positive: Constant, exponent: Constant) -> Constant:
        if positive.number == 1:
            return positive
        return self.exp(exponent * self.log(positive), self.term(positive) ** self.term(exponent))

    def term(self, constant: Constant) -> Term:
        number, factors = constant.factors
        return Poly([(monomial((self.polynomial(part), times) for part, times in factors), number)]).term

    def polynomial(self, polynomial: fmpq_mpoly) -> Term:
        return Poly((monomial(zip(self.atoms, map(int, degrees))), each) for degrees, each in polynomial.terms()).term


_ARITHMETIC = {"add": Constant.__add__, "sub": Constant.__sub__, "mul": Constant.__mul__, "div": Constant.__truediv__}


def _closed_value(term: Term) -> Term:
    try:
        return value(term, {})
    except (Undecided, Undefined):
        return term
