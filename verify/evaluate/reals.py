"""A number that is not known to be rational: the operations that made it, and a ball that surely holds it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_poly

from verify.language.signature import OPERATORS

Number: TypeAlias = "fmpq | Real"


class Real:
    """Whoever makes one has checked that it has a value. A `pow` has a positive base or a positive integer exponent.

    The operator `rational` wraps a fraction that is too long for more exact arithmetic.
    """

    __slots__ = ("args", "ball", "op", "precision")

    def __init__(self, op: str, *args: Number) -> None:
        self.op, self.args = op, args
        self.enclose()

    def enclose(self) -> None:
        """Compute the ball from those of the arguments, at the precision in force."""
        self.precision = ctx.prec
        balls = [ball_of(arg) for arg in self.args]
        # Arb lets a ball that is not finite vanish, as in nan^0.
        if not all(map(arb.is_finite, balls)):
            self.ball = arb.nan()
        elif self.op == "rational":
            (self.ball,) = balls
        elif self.op == "pow":
            self.ball = _power(*balls)
        elif self.op == "least_root":
            self.ball = _least_root(self.args)
        else:
            self.ball = getattr(arb, OPERATORS[self.op].ball)(*balls)


def _power(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent > 0:
        return arb(0, (base.abs_upper() ** exponent).abs_upper())
    return base**exponent


def _least_root(coefficients: Sequence[Any]) -> arb:
    """The least real root, of a polynomial with rational coefficients. Arb marks a root as real only if it is."""
    roots: list[Any] = fmpq_poly(list(coefficients)).numer().complex_roots()
    real = [root.real for root, _ in roots if root.imag.is_zero()]
    return reduce(arb.min, real) if real else arb.nan()


def ball_of(number: Number) -> arb:
    return number.ball if isinstance(number, Real) else arb(number)


def steps(root: Real, wanted: Callable[[Real], bool] = lambda _: True) -> list[Real]:
    """The wanted numbers that `root` is made from, each after its arguments. Long sums are too deep to recurse on."""
    done: dict[Real, None] = {}
    pending = [root]
    while pending:
        needed = [arg for arg in pending[-1].args if isinstance(arg, Real) and arg not in done and wanted(arg)]
        if needed:
            pending += needed
        else:
            done[pending.pop()] = None
    return list(done)


def refine(number: Real, precision: int) -> arb:
    """Recompute the ball with at least this many bits."""
    if number.precision < precision:
        with ctx.workprec(precision):
            for step in steps(number, lambda step: step.precision < precision):
                step.enclose()
    return number.ball
