"""Exact means under named laws with infinitely many values.

Each independent draw is a coordinate. A term is cut, by linear inequalities, into pieces on which it is a sum of powers
times exponentials of the coordinates, and each piece is integrated in closed form, one coordinate at a time.
Any other term, and any integral that does not plainly converge, is left undecided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import product
from math import factorial, perm
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from flint import fmpq

from verify.evaluate import arithmetic
from verify.evaluate.arithmetic import ONE, ZERO, add, as_integer, combine, compare, divide, multiply, negative, sign
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.outcomes import random_variables
from verify.evaluate.reals import Number
from verify.evaluate.values import Law, Named, Value, to_term
from verify.language.distributions import LAWS
from verify.language.functions import exp
from verify.language.logic import comparison
from verify.language.sorts import is_formula, is_random
from verify.language.terms import App, Bind, Num, Term, Var, app
from verify.language.unfolding import definition_of, is_shorthand

if TYPE_CHECKING:
    from verify.evaluate.exact import Scope

Coordinate: TypeAlias = tuple[str, int]  # a variable's name, and which copy
Factors: TypeAlias = tuple[tuple[Coordinate, int, fmpq], ...]  # each (x, k, c) is x^k*exp(c*x)
Form: TypeAlias = dict[Factors, Number]
Bound: TypeAlias = tuple[Form, bool]  # that a linear form is nonnegative, and whether strictly
MOST_POWER, MOST_COUNTED = 12, 300
_COST = 40  # of one operation on forms


class DensityPiece(NamedTuple):
    bounds: tuple[Bound, ...]
    form: Form  # a formula's is 1 or 0


def _constant(number: Number) -> Form:
    return _gathered([((), number)])


def _coordinate(x: Coordinate, power: int = 1, rate: Number = ZERO) -> Form:
    if not isinstance(rate, fmpq):
        raise Undecided("the rate of an exponential is not rational")
    return {((x, power, rate),) if power or rate else (): ONE}


def _gathered(terms: Iterable[tuple[Factors, Number]]) -> Form:
    form: Form = {}
    for factors, number in terms:
        form[factors] = add(form[factors], number) if factors in form else number
    return {factors: number for factors, number in form.items() if not isinstance(number, fmpq) or number}


def _plus(a: Form, b: Form) -> Form:
    return _gathered([*a.items(), *b.items()])


def _scaled(form: Form, number: Number) -> Form:
    return _times(form, _constant(number))


def _minus(a: Form, b: Form) -> Form:
    return _plus(a, _scaled(b, -ONE))


def _times(a: Form, b: Form) -> Form:
    def joined(*factors: tuple[Coordinate, int, fmpq]) -> Factors:
        totals: dict[Coordinate, tuple[int, fmpq]] = {}
        for x, power, rate in factors:
            before = totals.get(x, (0, ZERO))
            totals[x] = before[0] + power, before[1] + rate
        return tuple((x, *totals[x]) for x in sorted(totals) if any(totals[x]))

    return _gathered((joined(*f, *g), multiply(x, y)) for (f, x), (g, y) in product(a.items(), b.items()))


def _slopes(form: Form) -> dict[Coordinate, Number]:
    if any(len(factors) > 1 or factors[0][1:] != (1, ZERO) for factors in form if factors):
        raise Undecided("a term with a named law in it is not linear where it has to be")
    return {factors[0][0]: number for factors, number in form.items() if factors}


def _number(form: Form) -> Number:
    if any(form):
        raise Undecided("a term with a named law in it is not constant where it has to be")
    return form.get((), ZERO)


def _exponential(form: Form) -> Form:
    factors = (_coordinate(x, 0, rate) for x, rate in _slopes(form).items())
    return reduce(_times, factors, _constant(arithmetic.call("exp", form.get((), ZERO))))


def _power(form: Form, power: int) -> Form:
    return reduce(_times, [form] * power, _constant(ONE))


def _open(bounds: Iterable[Bound]) -> tuple[Bound, ...] | None:
    """Without those that are constant, or None if one of them fails."""
    kept = []
    for form, is_strict in bounds:
        if _slopes(form):
            kept.append((form, is_strict))
        elif sign(_number(form)) < is_strict:
            return None
    return tuple(kept)


def mean(scope: Scope, term: Term) -> Number:
    try:
        return Integrator(scope).mean(term)
    except Undefined as error:  # it may be on a branch that is never taken
        raise Undecided(f"{error.term} may have no value") from None


class Integrator:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.laws: dict[Coordinate, Named] = {}

    def mean(self, term: Term) -> Number:
        pieces = [piece for piece in self.pieces(self.scope, term) if piece.form]
        waiting = sorted(self.laws, key=lambda x: self.laws[x].op in _DENSITIES)
        if len(waiting) > 1:
            for piece in pieces:
                self._check_convergence(piece)
        return combine(add, [self._integral(piece, waiting) for piece in pieces], ZERO)

    def _check_convergence(self, piece: DensityPiece) -> None:
        """Of each factor by itself, since an inner integral that comes to 0 would hide an outer one that diverges."""
        for factor in dict.fromkeys(factor for factors in piece.form for factor in factors):
            x = factor[0]
            own = tuple(bound for bound in piece.bounds if _slopes(bound[0]).keys() <= {x})
            self._integral(DensityPiece(own, {(factor,): ONE}), [x])

    def pieces(self, scope: Scope, term: Term) -> list[DensityPiece]:
        if not scope.is_spread(term):
            value = scope.value(term)
            return [DensityPiece((), _constant(fmpq(int(bool(value))) if is_formula(term) else value))]
        if is_shorthand(term) and (definition := definition_of(term)):
            return self.pieces(scope, definition)
        match term:
            case Var() | App("index", (Var(), _)) if drawn := self._drawn(scope, term):
                return drawn
            case Bind("sum" | "prod" | "min" | "max" | "all" | "any" as op) if not is_random(term.domain):
                if not is_random(term.condition) and (members := scope.members(term)):
                    return self._folded(op, [self.pieces(inner, term.body) for inner in members])
            case App("pow", (base, power)) if not scope.is_spread(power):
                if (count := as_integer(scope.value(power))) in range(MOST_POWER + 1):
                    return [DensityPiece(bounds, _power(form, count or 0)) for bounds, form in self.pieces(scope, base)]
            case App(_, (first, _)) if (sides := comparison(term)) and not is_formula(first):
                gaps = self.pieces(scope, sides[2] - sides[1])
                return self._refined(gaps, lambda gap: _compared(sides[0], gap))
            case App(op, args) if op in _OPERATIONS:
                parts = [self.pieces(scope, arg) for arg in args]
                return self._applied(op, parts) if op in ("if", "neg", "not", "abs", "exp") else self._folded(op, parts)
        raise Undecided(f"the mean of {term} under a named law is out of reach")

    def _drawn(self, scope: Scope, term: Term) -> list[DensityPiece] | None:
        var = term if isinstance(term, Var) else term.parts[0]
        if not isinstance(var, Var) or not var.sort.chance or (var is not term and scope.is_spread(term.parts[1])):
            return None
        law, copy = scope.law(var), 0 if var is term else as_integer(scope.value(term.parts[1]))
        if not isinstance(law, Named) or copy is None or (var is term) != (law.copies is None):
            return None
        if law.copies is not None and copy not in law.copies:
            return None
        self.laws[var.name, copy] = law.parameters[copy - law.copies.start] if law.copies and law.op == "list" else law
        return [DensityPiece((), _coordinate((var.name, copy)))]

    def _refined(self, pieces: Iterable[DensityPiece], cut: Callable[[Form], list[DensityPiece]]) -> list[DensityPiece]:
        found = []
        for bounds, form in pieces:
            for more, value in cut(form):
                self.scope.run.spend(_COST * (1 + len(value)))
                if (kept := _open(more)) is not None:
                    found.append(DensityPiece((*bounds, *kept), value))
        return found

    def _applied(self, op: str, parts: list[list[DensityPiece]]) -> list[DensityPiece]:
        found = []
        for choice in product(*parts):
            common = DensityPiece(tuple(bound for piece in choice for bound in piece.bounds), {})
            found += self._refined([common], lambda _: _OPERATIONS[op](*(piece.form for piece in choice)))  # noqa: B023
        return found

    def _folded(self, op: str, parts: list[list[DensityPiece]]) -> list[DensityPiece]:
        return reduce(lambda a, b: self._applied(op, [a, b]), parts)

    def _integral(self, piece: DensityPiece, waiting: list[Coordinate]) -> Number:
        self.scope.run.spend(_COST * (1 + len(piece.form) + len(piece.bounds)))
        if (bounds := _open(piece.bounds)) is None or not piece.form:
            return ZERO
        if not waiting:
            return _number(piece.form)
        *rest, x = waiting
        law = self.laws[x]
        density = (
            _DENSITIES[law.op](_coordinate(x), *law.parameters) if law.op in _DENSITIES else [_whole(_constant(ONE))]
        )
        parts = []
        for support, weight in density:
            for others, low, high in _sections((*bounds, *support), x):
                terms = (self._along(x, term, low, high) for term in _times(piece.form, weight).items())
                parts.append(self._integral(DensityPiece(others, reduce(_plus, terms, {})), rest))
        return combine(add, parts, ZERO)

    def _along(self, x: Coordinate, term: tuple[Factors, Number], low: Bound | None, high: Bound | None) -> Form:
        factors, number = term
        power, rate = next(((power, rate) for y, power, rate in factors if y == x), (0, ZERO))
        others, law = {tuple(factor for factor in factors if factor[0] != x): number}, self.laws[x]
        if law.op in _DENSITIES:
            return _times(others, _minus(_primitive(power, rate, high, 1), _primitive(power, rate, low, -1)))
        ends = [end and (to_term(_number(end[0])), end[1]) for end in (low, high)]
        value = _PARTIAL_MEANS[law.op](self.scope, power, to_term(rate), *ends, *map(to_term, law.parameters))
        return _scaled(others, self.scope.value(value))


def _whole(form: Form) -> DensityPiece:
    return DensityPiece((), form)


def _either(gap: Form, then: Form, otherwise: Form) -> list[DensityPiece]:
    """The first where the gap is nonnegative."""
    return [DensityPiece(((gap, False),), then), DensityPiece(((_scaled(gap, -ONE), True),), otherwise)]


def _compared(op: str, gap: Form) -> list[DensityPiece]:
    yes, opposite = _constant(ONE), _scaled(gap, -ONE)
    if op in ("le", "lt"):
        return _either(gap, yes, {}) if op == "le" else _either(opposite, {}, yes)
    equal, apart = (yes, {}) if op == "eq" else ({}, yes)
    sides = [DensityPiece(((side, True),), apart) for side in (gap, opposite)]
    return [DensityPiece(((gap, False), (opposite, False)), equal), *sides]


def _quotient(a: Form, b: Form) -> list[DensityPiece]:
    if not sign(_number(b)):
        raise Undecided("a divisor may be 0")
    return [_whole(_scaled(a, divide(ONE, _number(b))))]


_OPERATIONS: dict[str, Callable[..., list[DensityPiece]]] = {
    **dict.fromkeys(("add", "sum"), lambda a, b: [_whole(_plus(a, b))]),
    **dict.fromkeys(("mul", "prod", "and", "chain", "all"), lambda a, b: [_whole(_times(a, b))]),
    **dict.fromkeys(("or", "any"), lambda a, b: [_whole(a or b)]),
    "implies": lambda a, b: [_whole(b if a else _constant(ONE))],
    "not": lambda a: [_whole({} if a else _constant(ONE))],
    "if": lambda test, a, b: [_whole(a if test else b)],
    "sub": lambda a, b: [_whole(_minus(a, b))],
    "neg": lambda a: [_whole(_scaled(a, -ONE))],
    "div": _quotient,
    "exp": lambda a: [_whole(_exponential(a))],
    "abs": lambda a: _either(a, a, _scaled(a, -ONE)),
    "max": lambda a, b: _either(_minus(a, b), a, b),
    "min": lambda a, b: _either(_minus(a, b), b, a),
}


def _sections(bounds: Iterable[Bound], x: Coordinate) -> Iterator[tuple[tuple[Bound, ...], Bound | None, Bound | None]]:
    """For each choice of the greatest lower and least upper end for x: where it is right, and those ends."""
    others: list[Bound] = []
    ends: dict[int, list[Bound]] = {1: [], -1: []}
    for form, is_strict in bounds:
        slope = _slopes(form).get(x, ZERO)
        rest = {factors: number for factors, number in form.items() if not factors or factors[0][0] != x}
        if side := sign(slope):
            ends[side].append((_scaled(rest, negative(divide(ONE, slope))), is_strict))
        else:
            others.append((rest, is_strict))

    def choices(side: int) -> Iterator[tuple[list[Bound], Bound | None]]:
        ranked = sorted(ends[side], key=lambda end: not end[1])  # of equal ends the first counts, so a strict one
        for place, end in enumerate(ranked):
            gaps = (_scaled(_minus(end[0], other[0]), fmpq(side)) for other in ranked)
            yield [(gap, at < place) for at, gap in enumerate(gaps) if at != place], end
        if not ranked:
            yield [], None

    for (first, low), (second, high) in product(choices(1), choices(-1)):
        room = [(_minus(high[0], low[0]), low[1] or high[1])] if low and high else []
        if (kept := _open([*others, *first, *second, *room])) is not None:
            yield kept, low, high


def _primitive(power: int, rate: fmpq, end: Bound | None, direction: int) -> Form:
    """Of `x^power*exp(rate*x)`, at an end. With none it is at infinity in this direction."""
    if end is None:
        if direction * rate >= 0:
            raise Undecided("a mean may not be finite")
        return {}
    if not rate:
        return _scaled(_power(end[0], power + 1), fmpq(1, power + 1))
    terms = (_scaled(_power(end[0], power - j), (-1) ** j * perm(power, j) / rate ** (j + 1)) for j in range(power + 1))
    return _times(reduce(_plus, terms), _exponential(_scaled(end[0], rate)))


def _decaying(distance: Form, rate: Number, share: fmpq) -> DensityPiece:
    decay = _exponential(_scaled(distance, negative(rate)))
    return DensityPiece(((distance, False),), _scaled(decay, multiply(share, rate)))


def _uniform(x: Form, a: Number, b: Number) -> list[DensityPiece]:
    inside = (_minus(x, _constant(a)), False), (_minus(_constant(b), x), False)
    return [DensityPiece(inside, _constant(divide(ONE, arithmetic.subtract(b, a))))]


def _laplace(x: Form, centre: Number, scale: Number) -> list[DensityPiece]:
    distances = _minus(x, _constant(centre)), _minus(_constant(centre), x)
    return [_decaying(distance, divide(ONE, scale), fmpq(1, 2)) for distance in distances]


_DENSITIES: dict[str, Callable[..., list[DensityPiece]]] = {
    "uniform law": _uniform,
    "exponential law": lambda x, rate: [_decaying(x, rate, ONE)],
    "laplace law": _laplace,
}

# The other laws are integrated between constant ends. Each function gives the mean of `X^power*exp(rate*X)` there.
End: TypeAlias = tuple[Term, bool] | None


def _normal(scope: Scope, power: int, rate: Term, low: End, high: End, centre: Term, variance: Term) -> Term:
    """The exponential shifts the law, and each moment follows from the two before by parts."""
    shifted, nothing = centre + rate * variance, Num(0)

    def edge(end: End, k: int) -> Term:
        if end is None:
            return nothing
        return end[0] ** k * exp(-((end[0] - shifted) ** 2) / (2 * variance)) / app("sqrt", 2 * App("pi") * variance)

    def below(end: End, far: int) -> Term:
        return app("normal_cdf", (end[0] - shifted) / app("sqrt", variance)) if end else Num(far)

    moments = [nothing, below(high, 1) - below(low, 0)]
    for k in range(power):
        moments.append(shifted * moments[-1] + variance * (k * moments[-2] + edge(low, k) - edge(high, k)))
    return exp(rate * centre + rate**2 * variance / 2) * moments[-1]


def _pareto(scope: Scope, power: int, rate: Term, low: End, high: End, shape: Term) -> Term:
    excess = sign(scope.value(power - shape))
    if rate is not Num(0) or (high is None and excess >= 0):
        raise Undecided("a mean may not be finite")

    def primitive(end: Term) -> Term:
        at = app("max", end, 1)
        return shape * at ** (power - shape) / (power - shape) if excess else shape * app("log", at)

    return (primitive(high[0]) if high else Num(0)) - primitive(low[0] if low else Num(1))


def _counted(
    first: int, mass: Callable[..., Term], tilted: Callable[..., tuple[Term, Term, Term]], op: str
) -> Callable[..., Term]:
    """`tilted` gives: where `exp(rate*X)` has a mean; that mean; and the parameter of the law weighted by it."""

    def partial_mean(scope: Scope, power: int, rate: Term, low: End, high: End, parameter: Term) -> Term:
        def up_to(last: Term) -> Term:
            count = as_integer(scope.value(last))
            if count is None or count > MOST_COUNTED:
                raise Undecided("there are too many values to add up")
            terms = (mass(k, parameter) * k**power * exp(rate * k) for k in range(first, count + 1))
            return to_term(combine(add, [scope.value(term) for term in terms], ZERO))

        before = up_to(app("floor", low[0]) if low[1] else app("ceil", low[0]) - 1) if low else Num(0)
        if high:
            return up_to(app("ceil", high[0]) - 1 if high[1] else app("floor", high[0])) - before
        converges, whole, weighted = tilted(exp(rate), parameter)
        if not scope.value(converges):
            raise Undecided("a mean may not be finite")
        return whole * LAWS[op].moment(power, weighted)[1] - before

    return partial_mean


_PARTIAL_MEANS: dict[str, Callable[..., Term]] = {
    "normal law": _normal,
    "pareto law": _pareto,
    "poisson law": _counted(
        0,
        lambda k, rate: exp(-rate) * rate**k / factorial(k),
        lambda z, rate: (App("true"), exp(rate * (z - 1)), rate * z),
        "poisson law",
    ),
    "geometric law": _counted(
        1,
        lambda k, p: p * (1 - p) ** (k - 1),
        lambda z, p: (app("lt", (1 - p) * z, 1), p * z / (1 - (1 - p) * z), 1 - (1 - p) * z),
        "geometric law",
    ),
}


def named(scope: Scope, term: App) -> Value:
    """A law with finitely many values is written out."""
    parameters = tuple(scope.value(arg) for arg in term.args)
    if not scope.value(LAWS[term.op].domain(*term.args)):
        raise scope.undefined(term, *term.args)
    pairs: list[tuple[Term, Term]]
    match term.op, term.args:
        case "rademacher law", _:
            pairs = [(Num(1) / 2, Num(value)) for value in (-1, 1)]
        case "bernoulli law", (p,):
            pairs = [(1 - p, Num(0)), (p, Num(1))]
        case "binomial law", (n, p):
            if (count := as_integer(parameters[0]) or 0) > MOST_COUNTED:
                raise Undecided("there are too many values to add up")
            pairs = [(app("binomial", n, k) * p**k * (1 - p) ** (count - k), Num(k)) for k in range(count + 1)]
        case "normal law", (centre, _) if not sign(parameters[1]):
            pairs = [(Num(1), centre)]
        case "geometric law", _ if not compare(parameters[0], ONE):
            pairs = [(Num(1), Num(1))]
        case _:
            return Named(term.op, parameters)
    rows = [(scope.value(chance), scope.value(value)) for chance, value in pairs]
    chances, values = zip(*(row for row in rows if sign(row[0])))
    return Law(chances, values, is_apart=True)


def follows(scope: Scope, term: App) -> bool:
    value, law = term.args[0], scope.value(term.args[1])
    if not scope.is_spread(value):
        rows = [(chance, inner.value(value)) for chance, inner in scope.outcomes(value)]
        return isinstance(law, Law) and all(
            not compare(combine(add, [chance for chance, found in rows if not compare(found, outcome)], ZERO), wanted)
            for wanted, outcome in zip(law.probabilities, law.outcomes)
        )
    own = _law_of(scope, value, term.args[1])
    return isinstance(law, Named) and own.op == law.op and not any(map(compare, own.parameters, law.parameters))


def _law_of(scope: Scope, term: Term, law: Term) -> Named:
    """Of a draw itself, or of a linear combination of normal ones."""
    integrator = Integrator(scope)
    is_mixed = not all(isinstance(scope.law(var), Named) for var in random_variables(term))
    pieces = [] if is_mixed else integrator.pieces(scope, term)
    if len(pieces) == 1 and not any(pieces[0].form) and isinstance(scope.value(law), Named):
        return Named("a constant", ())
    if len(pieces) == 1 and (slopes := _slopes(form := pieces[0].form)):
        laws = [integrator.laws[x] for x in slopes]
        if form == _coordinate(next(iter(slopes))):
            return laws[0]
        if all(own.op == "normal law" for own in laws) and any(map(sign, slopes.values())):
            means = [multiply(slope, own.parameters[0]) for slope, own in zip(slopes.values(), laws)]
            spreads = [multiply(multiply(slope, slope), own.parameters[1]) for slope, own in zip(slopes.values(), laws)]
            return Named("normal law", (combine(add, [form.get((), ZERO), *means], ZERO), combine(add, spreads, ZERO)))
    raise Undecided(f"the law of {term} is out of reach")
