"""Solving a condition for one of its variables, as intervals in each case of a batch."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import TypeAlias

import numpy as np

from verify.evaluate.batch import Batch, OpenBinder
from verify.evaluate.batch_numbers import Array
from verify.language.logic import conj, disj
from verify.language.terms import ONE, ZERO, App, Bind, Num, Term, Var
from verify.search.equations import linear, polynomial
from verify.search.spaces import opposite

Interval: TypeAlias = tuple[Array, Array]  # closed; an end that is NaN bounds nothing
Union: TypeAlias = list[Interval]
Solver: TypeAlias = Callable[[Batch], Union]
Inverse: TypeAlias = Callable[[Batch, Array, Array], Union]  # from bounds on a term to bounds on the variable in it

EVERYTHING: Interval = (-np.inf, np.inf)
_MOST_PIECES = 4
# How the low and the high ends combine over a binder. Under `any`, one end that bounds nothing frees the whole.
_SIDES = {"all": [(np.fmax, -np.inf), (np.fmin, np.inf)], "any": [(np.minimum, np.inf), (np.maximum, -np.inf)]}
_INCREASING: dict[str, Callable[[Array], Array]] = {
    "exp": lambda y: np.log(np.maximum(y, 0)),
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda y: np.power(10.0, y),
    "sqrt": lambda y: np.maximum(y, 0) ** 2,
    "sinh": np.arcsinh,
    "tanh": lambda y: np.arctanh(np.clip(y, -1, 1)),
}


def meet(first: Union, second: Union) -> Union:
    return [(np.fmax(a, c), np.fmin(b, d)) for a, b in first for c, d in second][:_MOST_PIECES]


def hull(pieces: Union) -> Interval:
    if len(pieces) == 1:
        return pieces[0]
    lows, highs = zip(*(_only_where(~np.greater(low, high), (low, high)) for low, high in pieces))
    return reduce(np.minimum, lows), reduce(np.maximum, highs)


def _only_where(test: Array, interval: Interval) -> Interval:
    return np.where(test, interval[0], np.inf), np.where(test, interval[1], -np.inf)


def _unless(test: Array, interval: Interval) -> Interval:
    return np.where(test, -np.inf, interval[0]), np.where(test, np.inf, interval[1])


@lru_cache(maxsize=1 << 12)
def solver(formula: Term, var: Var) -> Solver | None:
    """Where `var` must lie for the formula to hold, or None if that cannot be told. Strict bounds come out closed."""
    match formula:
        case Var():
            return lambda _: [(1.0, 1.0)]
        case App("not", (Var(),)):
            return lambda _: [(0.0, 0.0)]
        case App("not", (inner,)) if opposite(inner) is not formula:
            return solver(opposite(inner), var)
        case App("lt" | "le" | "eq" as op, (a, b)):
            inverse = _inverse(a - b, var)
            return inverse and (lambda batch: inverse(batch, 0.0 if op == "eq" else -np.inf, 0.0))
        case App("implies", (premise, conclusion)):
            return _joined("or", (opposite(premise), conclusion), var)
        case App("and" | "or" as op, parts):
            return _joined(op, parts, var)
        case App("if", (test, a, b)) if var not in test.free | b.free:
            return solver(a, var)
        case Bind("all" | "any", _, domain, condition, body) if var not in domain.free | condition.free:
            each = solver(body, var)
            return each and (lambda batch: _quantified(formula, batch.opened(formula), each))
    return None


def _joined(op: str, parts: tuple[Term, ...], var: Var) -> Solver | None:
    fixed = (conj if op == "and" else disj)(*(part for part in parts if var not in part.free))
    found = [solver(part, var) for part in parts if var in part.free]
    solvers = [each for each in found if each]
    if not solvers or (op == "or" and None in found):
        return None

    def solve(batch: Batch) -> Union:
        unions = [each(batch) for each in solvers]
        pieces = reduce(meet, unions) if op == "and" else [piece for union in unions for piece in union]
        if all(var in part.free for part in parts):
            return pieces
        holds = batch.margin(fixed) > 0
        return [(_only_where if op == "and" else _unless)(holds, piece) for piece in pieces]

    return solve


def _quantified(binder: Bind, scope: OpenBinder, inner: Solver) -> Union:
    pieces = inner(scope.batch)
    if binder.op == "any" or len(pieces) > 2:
        pieces = [hull(pieces)]
    sides = _SIDES[binder.op]
    found = []
    for piece in pieces:
        cells = [scope.spread_over(np.asarray(end), neutral) for end, (_, neutral) in zip(piece, sides)]
        scope.batch.meter.charge(cells[0].size, 3)
        low, high = (pick.reduce(each, axis=0, initial=neutral) for each, (pick, neutral) in zip(cells, sides))
        found.append((low, high))
    return found


def _inverse(term: Term, var: Var) -> Inverse | None:
    core, slope, offset = linear(term, var)
    assert core
    onward: Inverse | None = (lambda _, low, high: [(low, high)]) if core is var else _peeled(core, var)
    if onward is None or core is term:
        return onward

    def inverse(batch: Batch, low: Array, high: Array) -> Union:
        if offset is not ZERO:
            low, high = low - batch.value(offset), high - batch.value(offset)
        return onward(batch, *_divided(low, high, batch.value(slope)))

    return inverse


def _divided(low: Array, high: Array, factor: Array) -> Interval:
    factor = factor + 0.0  # dividing by a zero of known sign gives the right infinite ends
    first, second, negative = low / factor, high / factor, factor < 0
    if not negative.any():
        return first, second
    return (second, first) if negative.all() else (np.where(negative, second, first), np.where(negative, first, second))


def _peeled(core: Term, var: Var) -> Inverse | None:
    holders = [part for part in core.parts if var in part.free]
    if len(holders) > 1 and len(coefficients := polynomial(core, var) or []) == 3:
        return lambda batch, low, high: _parabola([batch.value(each) for each in coefficients], low, high)
    if not isinstance(core, App) or len(holders) != 1 or not (inner := _inverse(holders[0], var)):
        return None
    step = _step(core, core.args.index(holders[0]))
    return step and (lambda batch, low, high: [x for piece in step(batch, low, high) for x in inner(batch, *piece)])


def _parabola(coefficients: list[Array], low: Array, high: Array) -> Union:
    """Where `a*x^2 + b*x + c` is within the bounds, by completing the square."""
    c, b, a = coefficients
    centre = -b / (2 * a)
    top = c + b * centre / 2
    return [
        (centre + near, centre + far) for near, far in _both_signs(*_root(*_divided(low - top, high - top, a), 2.0))
    ]


def _both_signs(low: Array, high: Array) -> Union:
    low = np.fmax(low, 0)
    return [(low, high), (-high, -low)] if np.any(low > 0) else [(-high, high)]


def _root(low: Array, high: Array, power: Array) -> Interval:
    first, second = np.abs(np.fmax(low, 0)) ** (1 / power), np.abs(high) ** (1 / power)
    return _only_where(~np.less(high, 0), (np.minimum(first, second), np.maximum(first, second)))


def _step(core: App, position: int) -> Inverse | None:
    """From bounds on an operation's value to bounds on its argument at this position."""
    others = core.args[:position] + core.args[position + 1 :]
    match core.op, position, others:
        case op, _, _ if op in _INCREASING:
            return lambda _, low, high: [(_INCREASING[op](low), _INCREASING[op](high))]
        case "abs", _, _:
            return lambda _, low, high: _both_signs(low, high)
        case "floor", _, _:
            return lambda _, low, high: [(np.ceil(low), np.floor(high) + (1 - 1e-6))]
        case "ceil", _, _:
            return lambda _, low, high: [(np.ceil(low) - (1 - 1e-6), np.floor(high))]
        case "div", 1, (one,) if one is ONE:
            return lambda _, low, high: [_root(low, high, -1.0), _negated(_root(-high, -low, -1.0))]
        case "pow", 0, (Num(power),) if power.denominator == 1 and power:
            if power % 2 == 0:
                return lambda _, low, high: _both_signs(*_root(low, high, float(power)))
            return lambda _, low, high: [_root(low, high, float(power)), _negated(_root(-high, -low, float(power)))]
        case "pow", 0, (exponent,):
            return lambda batch, low, high: [_root(low, high, batch.value(exponent))]
        case "pow", 1, (base,):
            log = _INCREASING["exp"]
            return lambda batch, low, high: [_divided(log(low), log(high), np.log(batch.value(base)))]
        case "max" | "min" as op, _, _:
            rest = others[0] if len(others) == 1 else App(op, others)
            if op == "max":
                return lambda batch, low, high: [(np.where(batch.value(rest) >= low, -np.inf, low), high)]
            return lambda batch, low, high: [(low, np.where(batch.value(rest) <= high, np.inf, high))]
    return None


def _negated(interval: Interval) -> Interval:
    return -interval[1], -interval[0]
