"""The laws of products, quotients, powers, `exp` and `log`, applied to polynomials.

Everything is split as far as known signs allow: `sqrt(x*y)` becomes `sqrt(x)*sqrt(y)`, `log(x/y)` a difference, and
`x^(a + 1)` the product of `x` and `exp(a*log(x))`. What may be zero is never cancelled: its reciprocal is an atom.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import floor

from flint import fmpq, fmpz

from verify.evaluate.values import fraction, rational
from verify.kernel.memory import remembered
from verify.kernel.polynomials import Exponent, Monomial, Poly, is_compound, monomial, raised
from verify.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Signs
from verify.language.definedness import Unsupported
from verify.language.terms import App, Num, Term, app, is_call

UNIT = Poly.constant(1)
MOST_EXPANDED = 12  # a higher power of a sum stays whole
MOST_BITS = 1 << 17


class Powers(Signs):
    __slots__ = ()

    def atom(self, term: Term) -> Poly:
        return Poly.of(((term, 1),))

    def product(self, factors: Iterable[Poly]) -> Poly:
        return reduce(lambda a, b: self.settled(a * b), factors, UNIT)

    def settled(self, poly: Poly) -> Poly:
        """Whole powers of numbers and of compound atoms are multiplied out."""
        if not any(_whole_part(*power) for powers in poly.terms for power in powers):
            return poly
        return Poly.total(self._settled(powers).scaled(coefficient) for powers, coefficient in poly.terms.items())

    @remembered
    def _settled(self, powers: Monomial) -> Poly:
        for atom, exponent in powers:
            if whole := _whole_part(atom, exponent):
                rest = Poly.of(monomial((*powers, (atom, -whole))))
                match atom:
                    case Num(value):
                        return self.settled(rest).scaled(_number_power(rational(value), whole))
                    case App("if"):
                        return self.settled(rest)
                    case App("abs", (inner,)):
                        return self.product([self.power(self.value(inner), whole), rest])
                return self.product([self.power(self.value(atom), whole), rest])
        return Poly.of(powers)

    @remembered
    def factored(self, term: Term) -> tuple[fmpq, Monomial]:
        """A term as a constant times powers of atoms, compound ones among them."""
        poly = self.value(term)
        powers: list[tuple[Term, Exponent]] = []
        while common := poly.common:
            powers += common
            poly = self.settled(poly * Poly.of(raised(common, -1)))
        constant, factors = poly.factors()
        for factor, times in factors:
            atom = factor.term
            if self.sign(atom) <= NONPOSITIVE:
                atom, constant = self.opposite(atom), constant * (-1) ** times
            powers.append((atom, times))
        return constant, monomial(powers)

    def power(self, base: Poly, exponent: Exponent) -> Poly:
        if exponent.denominator == 1 and 0 <= exponent <= MOST_EXPANDED:
            return self.product([base] * int(exponent))
        constant, powers = self.factored(base.term)
        if not constant:
            return Poly()
        if exponent.denominator == 1:
            factors = [self._atom_power(atom, own * exponent) for atom, own in powers]
            return self.product(factors).scaled(_number_power(constant, int(exponent)))
        sizes = [*_primes(constant), *((self._size(atom), own) for atom, own in powers)]
        return self.product(self._atom_power(atom, own * exponent) for atom, own in sizes)

    def _atom_power(self, atom: Term, exponent: Exponent) -> Poly:
        if exponent < 0 and not self.sign(atom) <= NONZERO:
            reciprocal = app("pow", atom, -1)
            if exponent.denominator > 1:  # the atom is nonnegative, and so is its reciprocal
                self._infer(reciprocal, atom)
            return Poly.of(((reciprocal, -exponent),))
        return self.settled(Poly.of(((atom, exponent),)))

    def _size(self, atom: Term) -> Term:
        """The atom that is the absolute value of this one."""
        sign = self.sign(atom)
        if sign <= NONNEGATIVE:
            return atom
        if sign <= NONPOSITIVE:
            return self.opposite(atom)
        size = app("abs", atom)
        self._asked.add(size)
        if sign <= NONZERO:
            self._infer(size, atom)
        return size

    def absolute(self, poly: Poly) -> Poly:
        constant, powers = self.factored(poly.term)
        return self.settled(Poly.of(monomial((self._size(atom), own) for atom, own in powers))).scaled(abs(constant))

    def logarithm(self, poly: Poly) -> Poly:
        constant, powers = self.factored(poly.term)
        if not constant or not self.monomial_sign(powers) <= NONZERO:
            return self.atom(app("log", self.tidy(poly)))
        sizes = [*_primes(constant), *((self._size(atom), own) for atom, own in powers)]
        return Poly.total(self._atom_logarithm(atom).scaled(rational(own)) for atom, own in sizes)

    def _atom_logarithm(self, atom: Term) -> Poly:
        if is_call(atom, "exp"):
            return self.value(atom.args[0])
        return self.atom(app("log", atom))

    def exponential(self, poly: Poly) -> Poly:
        factors = []
        for powers, coefficient in self.divided(poly).terms.items():
            match powers:
                case ((App("log", (inner,)), 1),) if self._is_positive(self.value(inner)):
                    factors.append(self.power(self.value(inner), fraction(coefficient)))
                case _:
                    factors.append(self.power(self.atom(app("exp", Poly.of(powers).term)), fraction(coefficient)))
        return self.product(factors)

    def general_power(self, base: Poly, exponent: Poly) -> Poly:
        if (number := exponent.number) is not None:
            return self.power(base, number)
        constant, powers = self.factored(base.term)
        if not constant and self._is_positive(exponent):
            return Poly()
        positive = monomial(power for power in powers if self.monomial_sign((power,)) == POSITIVE)
        scale = self.settled(Poly.of(positive)).scaled(abs(constant) or fmpq(1))
        rest = self.settled(Poly.of(monomial(powers + raised(positive, -1)))).scaled(constant / (abs(constant) or 1))
        if self._is_positive(rest):
            scale, rest = base, UNIT
        outside = self.exponential(self.product([exponent, self.logarithm(scale)]))
        return outside if rest.number == 1 else outside * self.atom(app("pow", self.tidy(rest), self.tidy(exponent)))

    def _is_positive(self, poly: Poly) -> bool:
        constant, powers = self.factored(poly.term)
        return bool(constant) and self.monomial_sign(powers) == (POSITIVE if constant > 0 else NEGATIVE)

    def tidy(self, poly: Poly) -> Term:
        """The spelling of a polynomial as an argument of a function."""
        return self.divided(poly).term

    def divided(self, poly: Poly) -> Poly:
        """Long division by compound denominators, so that `x/(x + 1)` and `1 - 1/(x + 1)` are spelt alike."""
        for _ in range(MOST_EXPANDED):
            steps = [(self._division_step(powers), powers, c) for powers, c in poly.terms.items()]
            if not any(step for step, _, _ in steps):
                break
            poly = Poly.total((step or Poly.of(powers)).scaled(c) for step, powers, c in steps)
        return poly

    def _division_step(self, powers: Monomial) -> Poly | None:
        own = dict(powers)
        for atom, exponent in powers:
            if exponent <= -1 and is_compound(atom) and (divisor := self.value(atom)).atoms:
                lead, coefficient = divisor.ordered[0]
                if all(own.get(part, 0) >= needed > 0 for part, needed in lead):
                    quotient = Poly.of(monomial(powers + raised(lead, -1))).scaled(1 / coefficient)
                    return Poly.of(powers) + self.settled(quotient * (Poly.of(((atom, 1),)) - divisor))
        return None

    @remembered
    def cleared(self, poly: Poly, kept: frozenset[Term] = frozenset()) -> Poly:
        """A polynomial of the same sign, with no denominator and no common positive factor but among `kept`."""
        while True:
            scale = []
            for atom, least in poly.common:
                if atom in kept:
                    continue
                if self.sign(atom, ask=False) == POSITIVE or least < 0 and least.denominator > 1:
                    scale.append((atom, -least))
                elif least < 0:
                    scale.append((atom, -least + least % 2))
            if not scale:
                return poly.scaled(1 / poly.content)
            poly = self.settled(poly * Poly.of(tuple(scale)))


def _whole_part(atom: Term, exponent: Exponent) -> int:
    """How much of a power is to be multiplied out."""
    if isinstance(atom, Num):
        return floor(exponent)
    if exponent < 1 or not isinstance(atom, App):
        return 0
    if atom.op == "if":  # an indicator
        return floor(exponent) - 1
    if exponent > MOST_EXPANDED:
        return 0
    if atom.op == "abs":
        return 2 * (exponent // 2)
    return floor(exponent) if is_compound(atom) else 0


def _number_power(number: fmpq, exponent: int) -> fmpq:
    if abs(number) == 1:
        return number ** (exponent % 2)
    if number.height_bits() * abs(exponent) > MOST_BITS:
        raise Unsupported("a number that is too large to write out")
    return number**exponent


def _primes(number: fmpq) -> list[tuple[Term, Exponent]]:
    """The size of a nonzero number as a product of powers. A huge part is left whole."""

    def parts(whole: fmpz) -> list[tuple[fmpz, int]]:
        return whole.factor(trial_limit=1000) if whole.bit_length() > 64 else whole.factor()

    signed = ((abs(number.p), 1), (number.q, -1))
    return [(Num(int(prime)), Fraction(sign * times)) for whole, sign in signed for prime, times in parts(whole)]
