"""Derivatives and the mean value theorem."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.functions import FUNCTIONS, log, same_sign
from verify.language.logic import conj, disj, exists, forall, implies, le, lt, ne
from verify.language.terms import ONE, REALS, TRUE, ZERO, App, Bind, Num, Term, Var, fresh, substitute


class Slope(NamedTuple):
    derivative: Term
    continuous: Term  # the term is continuous on any interval throughout which this holds
    smooth: Term  # and inside the interval it has the derivative wherever this holds too


@lru_cache(maxsize=1 << 12)
def slope(term: Term, x: Var) -> Slope:
    if x not in term.free or term is x:
        return Slope(ONE if term is x else ZERO, TRUE, TRUE)
    match term:
        case App(op, args) if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
            return slope(definition(*args), x)
        case App(op, args):
            inner = [slope(arg, x) for arg in args]
            own = _outer_slope(op, args, [part.derivative for part in inner], x)
            parts = [*inner, own]
            return Slope(own.derivative, conj(*(p.continuous for p in parts)), conj(*(p.smooth for p in parts)))
        case Bind("sum", var, domain, condition, body) if x not in domain.free | condition.free:
            derivative, *conditions = slope(body, x)
            continuous, smooth = (c if c is TRUE else forall(var, domain, c, condition) for c in conditions)
            return Slope(Bind("sum", var, domain, condition, derivative), continuous, smooth)
    raise Refused(f"{term} has no derivative")


def continuity(term: App, x: Var) -> Term:
    """Where the outermost operation is continuous."""
    return _outer_slope(term.op, term.args, [ZERO for _ in term.args], x).continuous


def _outer_slope(op: str, args: tuple[Term, ...], slopes: list[Term], x: Var) -> Slope:
    match op, args, slopes:
        case "add" | "sub" | "neg", _, _:
            return Slope(App(op, tuple(slopes)), TRUE, TRUE)
        case "mul", (a, b), [da, db]:
            return Slope(da * b + a * db, TRUE, TRUE)
        case "div", (a, b), [da, db]:
            return Slope(da / b - a * db / b / b, ne(b, 0), TRUE)
        case "pow", (a, Num(n)), [da, _] if n.denominator == 1:
            return Slope(n * a ** (n - 1) * da, ne(a, 0) if n < 0 else TRUE, TRUE)
        case "pow", (a, b), [da, db]:
            growth = b * da / a + db * log(a) if x in b.free else b * da / a
            return Slope(a**b * growth, disj(lt(0, a), conj(le(0, a), lt(0, b))), lt(0, a))
        case _, (a,), [da] if op in FUNCTIONS and (derivative := FUNCTIONS[op].derivative):
            return Slope(derivative(a) * da, FUNCTIONS[op].domain(a), FUNCTIONS[op].smooth(a))
    raise Refused(f"{op} has no derivative")


@rule
def mean_value(term: Term, x: Var, low: Term, high: Term) -> Theorem:
    """From `low` to `high` a term changes with the sign that its derivative has somewhere between them."""
    if x.sort.kind != "real":
        raise Refused(f"{x} is not real")
    t = fresh(x, term.free - {x} | low.free | high.free)
    derivative, continuous, smooth = slope(substitute(term, {x: t}), t)
    closed, inside = conj(le(low, t), le(t, high)), conj(lt(low, t), lt(t, high))
    regular = conj(forall(t, REALS, continuous, closed), forall(t, REALS, smooth, inside))
    change = substitute(term, {x: high}) - substitute(term, {x: low})
    somewhere = exists(t, REALS, same_sign(change, derivative), inside)
    return grant(implies(regular, implies(lt(low, high), somewhere)))
