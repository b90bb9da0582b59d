"""A rigorous enclosure of the integral of an elementary function over a finite interval, by Arb's integrator."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce

from flint import acb, arb, ctx

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope
from verify.evaluate.reals import ball_of
from verify.language.functions import FUNCTIONS
from verify.language.terms import App, Num, Term, Var

_BITS, _TOLERANCE, _MOST_VALUES = 64, 2.0**-30, 20_000
_ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}
_MEROMORPHIC = {"exp": "exp", "sin": "sin", "cos": "cos", "erf": "erf"}

Function = Callable[[acb, bool], acb]  # with True, it must not be finite on a ball where it is not analytic


def integral(body: Term, x: Var, low: Term, high: Term) -> arb | None:
    """From `low` up to `high`. The caller must know that the body is defined and continuous there."""
    scope = Scope.at({})
    try:
        with ctx.workprec(_BITS):
            f, ends = _function(body, x, scope), [ball_of(scope.settled(end)) for end in (low, high)]
            if not ends[0] < ends[1]:
                return None
            found = acb.integral(
                f, acb(ends[0]), acb(ends[1]), rel_tol=_TOLERANCE, abs_tol=_TOLERANCE, eval_limit=_MOST_VALUES
            )
    except (Undecided, Undefined):
        return None
    return found.real if found.is_finite() and found.imag.contains(0) else None


def _function(term: Term, x: Var, scope: Scope) -> Function:
    if x not in term.free:
        constant = acb(ball_of(scope.settled(term)))
        return lambda z, analytic: constant
    if term is x:
        return lambda z, analytic: z
    if not isinstance(term, App):
        raise Undecided
    if term.op in FUNCTIONS and (definition := FUNCTIONS[term.op].definition):
        return _function(definition(*term.args), x, scope)
    if term.op not in (*_ARITHMETIC, *_MEROMORPHIC, "neg", "pow", "sqrt", "log", "abs", "min", "max"):
        raise Undecided
    parts = [_function(arg, x, scope) for arg in term.args]

    def value(z: acb, analytic: bool) -> acb:
        args = [part(z, analytic) for part in parts]
        return _applied(term, args, analytic) if all(arg.is_finite() for arg in args) else acb(arb.nan())

    return value


def _applied(term: App, args: list[acb], analytic: bool) -> acb:
    first = args[0]
    match term:
        case App(op) if op in _ARITHMETIC:
            return _ARITHMETIC[op](*args)
        case App("neg"):
            return -first
        case App("pow", (_, Num(count))) if count.denominator == 1:
            return first ** int(count)
        case App("pow"):
            return first.pow(args[1], analytic=analytic)
        case App("sqrt" | "log" as op):
            return getattr(first, op)(analytic=analytic)
        case App("abs"):
            return first.real_abs(analytic=analytic)
        case App("min" | "max" as op):
            return reduce(lambda a, b: getattr(a, f"real_{op}")(b, analytic=analytic), args)
    return getattr(first, _MEROMORPHIC[term.op])()
