"""A term as a series, and the truth of a formula, far enough out. Each step checks that it has a value there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from math import factorial

from flint import fmpq

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import value
from verify.kernel.rates.constants import Constant, Unsettled
from verify.kernel.rates.series import NOTHING, UNIT, Scale, Series, is_small_integer, logarithm, number, single
from verify.language.claims import Limit
from verify.language.definedness import defined
from verify.language.functions import FUNCTIONS, PI, cos, floor, log, sin
from verify.language.logic import body_at, comparison, conj, eq, le, lt, member
from verify.language.orders import one_by_one, size_of
from verify.language.sorts import is_finite, is_integer
from verify.language.terms import INTS, REALS, TRUE, App, Bind, Num, Term, app, subterms

MOST_UNROLLED = 64
FEW_LOGARITHMS = 16  # an `Otilde` is first tried with so many, which needs no sign of its left side
HALF = Constant.of(fmpq(1, 2))


class NoValue(Exception):
    """Far enough out, the term is never defined."""

    def __init__(self, term: Term) -> None:
        self.term = term


@contextmanager
def auxiliary() -> Iterator[None]:
    """For terms that the claim need not evaluate: if one has no value, nothing follows."""
    try:
        yield
    except NoValue:
        raise Unsettled from None


class Expansion:
    """The limit's `uniform` variables must be wobbles of the case."""

    def __init__(self, scale: Scale, limit: Limit) -> None:
        self.scale, self.case, self.limit = scale, scale.case, limit
        growth = 0 if limit.target == "oo" else -logarithm(0)
        self.known: dict[Term, Series] = {var: single(self.case.atom(var)) for var in limit.uniform}
        self.known[limit.var] = single(Constant.of(1), growth)
        self.spans: dict[Term, tuple[Term, Term]] = {}  # terms that are known to lie between two others

    def truth(self, formula: Term) -> bool:
        """True if the formula holds far enough out, and False if it fails there throughout."""
        match formula:
            case App("and", args):
                return all(map(self.truth, args))
            case App("or", args):
                return any(map(self.truth, args))
            case App("chain", args):
                links = [self.truth(link) for link in args]  # each must have a value
                return all(links)
            case App("implies", (premise, conclusion)):
                return not self.truth(premise) or self.truth(conclusion)
            case App("not", (inner,)):
                return not self.truth(inner)
            case App("if", (test, then, otherwise)):
                return self.truth(then if self.truth(test) else otherwise)
            case App("O" | "o" as op, (f, g)):
                return self.scale.is_dominated(self.series(f), self.series(g), strictly=op == "o")
            case App("Omega" | "Theta" | "gtrsim" | "asymp"):
                return all(map(self.truth, one_by_one(formula)))
            case App("lesssim", (a, b)):
                return self.is_below_multiple(a, b)
            case App("Otilde", (f, g)):
                return self.is_within_logarithms(f, g)
            case Bind("all" | "any" as op) if (bodies := self.unrolled(formula)) is not None:
                return (all if op == "all" else any)([self.truth(body) for body in bodies])
            case _ if self.case.is_steady(formula):
                return self.case.decide(self.checked(formula))
            case App("in", (element, App("reals"))):
                self.series(element)  # which shows that it has a value
                return True
            case App("in", (element, App("ints"))) if is_integer(element):
                return self.truth(member(element, REALS))
            case App("in", (element, App("range", (low, high)))) if all(map(is_integer, (element, low, high))):
                return self.truth(app("chain", le(low, element), le(element, high)))
            case _ if parts := comparison(formula):
                sign = self.scale.sign(self.series(parts[2] - parts[1]))
                return {"lt": sign > 0, "le": sign >= 0, "eq": sign == 0, "ne": sign != 0}[parts[0]]
        raise Unsettled

    def is_below_multiple(self, a: Term, b: Term) -> bool:
        """Whether a <= C*b for some C > 0."""
        self.series(a)  # which shows that it has a value
        side = self.scale.sign(self.series(b))
        if side > 0:
            return self.truth(app("O", app("max", a, 0), b))
        return self.truth(le(a, 0)) if side == 0 else self.truth(conj(lt(a, 0), app("O", b, a)))

    def is_within_logarithms(self, f: Term, g: Term) -> bool:
        logs = log(size_of(self.limit))
        with suppress(Unsettled):
            if self.truth(app("O", f, g * logs**FEW_LOGARITHMS)):
                return True
        if self.truth(eq(f, 0)) or self.truth(eq(g, 0)):
            return self.truth(eq(f, 0))
        return self.truth(app("O", app("max", log(app("abs", f / g)), 0), log(logs)))

    def checked(self, steady: Term) -> Term:
        if defined(steady) is not TRUE and not self.case.decide(defined(steady)):
            raise NoValue(steady)
        return steady

    def series(self, term: Term) -> Series:
        if term not in self.known:
            steady = self.case.is_steady(term)
            self.known[term] = single(self.case.constant(self.checked(term))) if steady else self.estimate(term)
        return self.known[term]

    def estimate(self, term: Term) -> Series:
        """What is known of a sum is likely to say more than its own expansion does."""
        if not (ends := self.spans.get(term)) or term in subterms(*ends):
            return self.expand(term)
        if not any(isinstance(part, Bind) for part in subterms(term)):
            with suppress(Unsettled):
                return self.expand(term)
        spans, self.spans = self.spans, {other: span for other, span in self.spans.items() if other is not term}
        try:
            with auxiliary():
                return self.between(*map(self.series, ends))
        finally:
            self.spans = spans

    def expand(self, term: Term) -> Series:
        scale, series = self.scale, self.series
        match term:
            case App("add", (a, b)):
                return scale.total(series(a), series(b))
            case App("sub", (a, b)):
                first = series(a)
                return NOTHING if a is b else scale.total(first, -series(b))
            case App("neg", (a,)):
                return -series(a)
            case App("mul", (a, b)):
                return scale.multiply(series(a), series(b))
            case App("div", (a, b)):
                return scale.multiply(series(a), self.power(term, b, Num(-1)))
            case App("pow", (base, exponent)):
                return self.power(term, base, exponent)
            case App("min" | "max" as op, args):
                return self.extreme(op, [series(arg) for arg in args])
            case App("if", (test, then, otherwise)):
                return self.either(test, then, otherwise)
            case App(op, args) if op in FUNCTIONS:
                return self.call(term, op, args)
            case Bind():
                return self.binder(term)
        raise Unsettled

    def steady(self, series: Series) -> Constant | None:
        """The value of a series that never changes."""
        if series.error is None and all(self.scale.compare(monomial, UNIT) == 0 for _, monomial in series.terms):
            constant = series.terms[0][0] if series.terms else Constant.of(0)
            return constant if self.case.is_steady(self.case.term(constant)) else None
        return None

    def power(self, term: Term, base: Term, exponent: Term) -> Series:
        scale, x, y = self.scale, self.series(base), self.series(exponent)
        constant = self.steady(y)
        if constant and is_small_integer(constant):
            if (constant.whole or 0) < 0 and scale.factored(x) is None:
                raise NoValue(term)
            return scale.power(x, constant)
        side = scale.sign(x)
        if side == 0:
            if scale.sign(y) < 0:
                raise NoValue(term)
            return number(1 - scale.sign(y))
        if side > 0:
            return scale.power(x, constant) if constant else scale.exp(scale.multiply(y, scale.log(x)))
        if not self.is_whole(exponent):
            raise NoValue(term)
        return scale.multiply(self.alternating(exponent), self.series((-base) ** exponent))

    def is_whole(self, term: Term) -> bool:
        """True if the term is an integer far enough out, and False if it is never one there."""
        if is_integer(term):
            return True
        if not (rest := self.steady(self.fractional(self.series(term)))):
            raise Unsettled
        return self.case.decide(member(self.case.term(rest), INTS))

    def alternating(self, integer: Term) -> Series:
        """(-1)^integer"""
        key = Num(-1) ** integer
        if key not in self.known:
            half = self.steady(self.fractional(self.series(integer).scaled(HALF)))
            if half:
                self.known[key] = self.series(Num(-1) ** self.case.term(half / HALF))
            else:
                self.known[key] = single(self.case.wobble(lambda sign: eq(sign * sign, 1)))
        return self.known[key]

    def fractional(self, series: Series) -> Series:
        """The series without its integer multiples of powers of an integer variable."""

        def is_multiple(constant: Constant, growth: Series) -> bool:
            match growth.terms, growth.error:
                case [(degree, 1)], None:
                    return constant.whole is not None and (degree.whole or 0) > 0
            return False

        if not is_integer(self.limit.var):
            return series
        return Series(tuple((c, m) for c, m in series.terms if not is_multiple(c, logarithm(m))), series.error)

    def between(self, a: Series, b: Series) -> Series:
        """Anything that lies between the two."""
        share = self.case.wobble(lambda share: conj(le(0, share), le(share, 1)))
        return self.scale.total(a.scaled(Constant.of(1) - share), b.scaled(share))

    def either(self, test: Term, then: Term, otherwise: Term) -> Series:
        try:
            chosen = then if self.truth(test) else otherwise
        except Unsettled:
            with auxiliary():
                if defined(test) is not TRUE:
                    if not comparison(test):
                        raise
                    for side in test.parts:
                        self.series(side)  # which shows that it has a value
                return self.between(self.series(then), self.series(otherwise))
        return self.series(chosen)

    def size(self, series: Series) -> Series:
        with suppress(Unsettled):
            return -series if self.scale.sign(series) < 0 else series
        series, _ = self.scale.stripped(series)
        if not series.terms:
            return series
        (constant, monomial), *rest = series.terms
        size = self.case.atom(app("abs", self.case.term(constant)))
        return Series(((size, monomial),), Series(tuple(rest), series.error).top)

    def extreme(self, op: str, args: list[Series]) -> Series:
        def larger(a: Series, b: Series) -> Series:
            gap = self.scale.add(a, -b)
            with suppress(Unsettled):
                return a if self.scale.sign(gap) >= 0 else b
            return self.scale.total(a, b, self.size(gap)).scaled(HALF)

        return reduce(larger, args) if op == "max" else -reduce(larger, [-arg for arg in args])

    def call(self, term: Term, op: str, args: tuple[Term, ...]) -> Series:
        scale, series = self.scale, [self.series(arg) for arg in args]
        if all(constants := [self.steady(each) for each in series]):
            return self.series(app(op, *(self.case.term(constant) for constant in constants if constant)))
        (x, *_), (arg, *_) = series, args
        if definition := FUNCTIONS[op].definition:
            return self.series(definition(*args))
        match op:
            case "sqrt":
                return self.power(term, arg, Num(1) / 2)
            case "exp":
                return scale.exp(x)
            case "log":
                if scale.sign(x) <= 0:
                    raise NoValue(term)
                return scale.log(x)
            case "abs":
                return self.size(x)
            case "floor" | "ceil" if is_integer(arg):
                return x
            case "floor":
                return self.floor(x)
            case "ceil":
                return -self.floor(-x)
            case "sin" | "cos":
                return self.wave(x, quarters=int(op == "cos"))
            case "arctan":
                return self.arctan(arg)
            case "erf":
                return self.erf(arg)
            case "Gamma" if self.grows(arg):
                return self.stirling(arg - 1)
            case "factorial" | "binomial":
                if min(map(scale.sign, series)) < 0 or not all(map(self.is_whole, args)):
                    raise NoValue(term)
                return self.stirling(arg) if op == "factorial" else self.binomial(*args)
        raise Unsettled

    def settling(self, series: Series) -> tuple[Term, Series] | None:
        """The bounded part of a series and the part that tends to 0, if nothing in it grows."""
        series, _ = self.scale.stripped(series)
        if series.top is not None and self.scale.compare(series.top, UNIT) > 0:
            return None
        parts = self.scale.parts(series)
        return parts and (self.case.term(parts[1]), parts[2])

    def floor(self, x: Series) -> Series:
        rest = self.fractional(x)
        with suppress(Unsettled):
            if (parts := self.settling(rest)) and self.case.is_steady(parts[0]):
                level, small = parts
                whole = floor(level) if self.scale.sign(small) >= 0 else app("ceil", level) - 1
                return self.scale.total(Series(tuple(t for t in x.terms if t not in rest.terms)), self.series(whole))
        return self.scale.total(x, -self.between(NOTHING, number(1)))

    def wave(self, x: Series, quarters: int) -> Series:
        """sin(x + quarters*pi/2)"""
        turn = self.case.constant(2 * PI)
        with suppress(Unsettled):
            if parts := self.settling(self.fractional(x.scaled(turn**-1)).scaled(turn)):
                level, small = parts
                slopes = [self.case.constant(each) for each in (sin(level), cos(level), -sin(level), -cos(level))]
                return self.scale.taylor(lambda k: slopes[(k + quarters) % 4] / Constant.of(factorial(k)), small)
        return single(self.case.wobble(lambda height: conj(le(-1, height), le(height, 1))))

    def arctan(self, arg: Term) -> Series:
        if parts := self.settling(self.series(arg)):
            level, small = parts  # arctan(c + s) - arctan(c) is arctan(s/(1 + c^2 + c s)) for small s
            c = self.case.constant(level)
            below = self.scale.total(single(Constant.of(1) + c * c), small.scaled(c))
            turn = self.scale.multiply(small, self.scale.power(below, Constant.of(-1)))
            rest = self.scale.taylor(lambda k: Constant.of(fmpq((-1) ** (k // 2), k) if k % 2 else 0), turn)
            return self.scale.total(single(self.case.atom(app("arctan", level))), rest)
        side = self.scale.sign(self.series(arg))
        if not self.grows(side * arg):
            raise Unsettled
        return self.series(side * PI / 2 - app("arctan", 1 / arg))

    def erf(self, arg: Term) -> Series:
        if parts := self.settling(self.series(arg)):
            level, small = parts
            slope = self.case.constant(2 * app("exp", -(level**2)) / app("sqrt", PI))
            error = Series((), self.scale.multiply(small, small).top)
            return self.scale.total(single(self.case.atom(app("erf", level))), small.scaled(slope), error)
        side = self.scale.sign(self.series(arg))
        if not self.grows(side * arg):
            raise Unsettled
        tail = app("exp", -(arg**2)) / (app("sqrt", PI) * arg)
        return self.scale.total(
            self.series(side - tail * (1 - 1 / (2 * arg**2))), Series((), self.series(tail / arg**4).top)
        )

    def grows(self, term: Term) -> bool:
        """Whether the term tends to plus infinity."""
        return self.truth(conj(lt(0, term), app("o", 1, term)))

    def stirling(self, n: Term) -> Series:
        if not self.grows(n):
            raise Unsettled
        known = self.series((n + Num(1) / 2) * log(n) - n + log(2 * PI) / 2 + 1 / (12 * n))
        return self.scale.exp(self.scale.total(known, Series((), self.series(n**-3).top)))

    def binomial(self, n: Term, k: Term) -> Series:
        if self.truth(lt(n, k)):
            return NOTHING
        top, first, second = (log(app("factorial", each)) for each in (n, k, n - k))
        return self.series(app("exp", top - first - second))

    def unrolled(self, binder: Bind) -> list[Term] | None:
        """The body at each index of a short closed range or set."""
        if binder.domain.free or not is_finite(binder.domain) or binder.condition is not TRUE:
            return None
        with suppress(Undecided, Undefined):
            indices = value(Bind("list", binder.var, binder.domain, TRUE, binder.var), {}).parts
            return [body_at(binder, index) for index in indices] if 0 < len(indices) <= MOST_UNROLLED else None
        return None

    def binder(self, term: Bind) -> Series:
        if (bodies := self.unrolled(term)) is None or term.op not in ("sum", "prod", "min", "max"):
            raise Unsettled
        join = {"sum": "add", "prod": "mul"}.get(term.op, term.op)
        return self.series(reduce(lambda a, b: app(join, a, b), bodies))
