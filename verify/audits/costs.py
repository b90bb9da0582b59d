"""The cost of each scale, in exact arithmetic, from a formula in `m`, a Python function or a list."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq

from verify.evaluate.arithmetic import sign
from verify.evaluate.errors import Undefined
from verify.evaluate.exact import Scope
from verify.evaluate.intervals import bounds
from verify.evaluate.reals import Number, ball_of
from verify.evaluate.values import rational
from verify.language.claims import Place
from verify.language.errors import InputError, quoted
from verify.language.printing import show
from verify.language.reading import read_term
from verify.language.terms import INT, Term, Var, variables

Quantity: TypeAlias = int | float | Fraction | str
CostSource: TypeAlias = str | Callable[[int], Quantity] | Sequence[Quantity]

SCALE = Var("m", INT)
_SHORT_RUN = 32  # scales that are quicker to evaluate than to bound


def refusal(what: str, message: str, remedy: str = "") -> InputError:
    return InputError(Place(what, 0), message, remedy=remedy)


def number(given: Quantity, what: str) -> Number:
    """A number or a closed term. A float is the decimal that it prints as."""
    if isinstance(given, int | Fraction):
        return rational(Fraction(given))
    term = read_term(str(given), origin=what)
    if term.free:
        raise refusal(what, f"{quoted(str(given))} is not a number")
    try:
        return Scope.at({}).settled(term)
    except Undefined as error:
        raise refusal(what, f"{quoted(show(error.term))} has no value") from None


class Cost:
    def __init__(self, source: CostSource, scales: int) -> None:
        self._source = source
        self._term: Term | None = None
        self._constants = Scope.at({})
        if isinstance(source, str):
            self._term = read_term(source, let=["m: int"], origin="cost")
            if others := [var.name for var in variables(self._term) if var is not SCALE]:
                raise refusal("cost", f"{quoted(others[0])} has no value", "A cost is a formula in the scale m alone.")
        elif not callable(source) and len(source) != scales:
            raise refusal("cost", f"{len(source):,} costs are listed for {scales:,} scales")

    def __str__(self) -> str:
        return show(self._term) if self._term else "the given function" if callable(self._source) else "as listed"

    def at(self, scale: int) -> Number:
        if self._term:
            self._constants.run.steps = 0  # the evaluator's limit on work is for each scale
            try:
                cost = self._constants.inner({SCALE: fmpq(scale)}).settled(self._term)
            except Undefined as error:
                raise refusal("cost", f"{quoted(show(error.term))} has no value at m = {scale}") from None
        else:
            cost = number(self._source(scale) if callable(self._source) else self._source[scale - 1], "cost")
        if sign(cost) < 0:
            raise refusal("cost", f"the cost is negative at m = {scale}", "Coverage is defined for nonnegative costs.")
        return cost

    def perhaps_below(self, threshold: Callable[[], Number], scales: range) -> Iterator[int]:
        """The scales in order, less the runs on which interval arithmetic keeps the cost at or above the threshold."""
        if self._term is None or len(scales) <= _SHORT_RUN:
            yield from scales
            return
        low, high = sorted([Fraction(scales[0]), Fraction(scales[-1])])
        enclosure = bounds(self._term, {SCALE: (low, high)})
        if not (enclosure and enclosure.low >= ball_of(threshold())):
            half = len(scales) // 2
            yield from self.perhaps_below(threshold, scales[:half])
            yield from self.perhaps_below(threshold, scales[half:])
