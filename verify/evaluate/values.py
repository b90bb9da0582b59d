"""What terms evaluate to, and the way back from a value to a closed term."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, TypeAlias

from flint import fmpq

from verify.evaluate.arithmetic import HALF, ONE, ZERO
from verify.evaluate.errors import Undecided
from verify.evaluate.reals import Number, Real, steps
from verify.language.terms import FALSE, TRUE, App, Bind, Num, Term, substitute

# A number, a truth value, `Unknown`, `Sequence`, `Law`, `Closure`, `ConvexSet`, or a set: a `range`, or a
# tuple in increasing order.
Value: TypeAlias = Any


@dataclass(frozen=True)
class Sequence:
    low: int
    items: tuple[Value, ...]


@dataclass(frozen=True)
class Law:
    probabilities: tuple[Number, ...]
    outcomes: tuple[Value, ...]
    copies: range | None = None  # the indices of an iid variable
    is_apart: bool = False  # it is independent of all else, as a named law is

    @property
    def is_shared(self) -> bool:
        """Whether it lists the outcomes that the `random` variables have in common."""
        return self.copies is None and not self.is_apart


@dataclass(frozen=True)
class Named:
    """A named law with infinitely many values. An `independent` variable has a `list` of them."""

    op: str
    parameters: tuple[Value, ...]
    copies: range | None = None


class Closure(NamedTuple):
    binder: Bind
    scope: Any  # that gives the values of its other variables


class ConvexSet(NamedTuple):
    """A ball, a box or a hull."""

    op: str
    args: tuple[Value, ...]


@dataclass(frozen=True)
class Unknown:
    """The truth value of a formula that is surely defined, but too close to call. A later part may still decide."""

    reason: str

    def __bool__(self) -> NoReturn:
        raise Undecided(self.reason)


def rational(value: int | Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def to_term(value: Value) -> Term:
    match value:
        case fmpq():
            return Num(fraction(value))
        case Real():
            return _real_term(value)
        case Sequence(_, items):
            return App("list", tuple(map(to_term, items)))
        case Named(op, parameters):
            return App(op, tuple(map(to_term, parameters)))
        case Law(probabilities, outcomes):
            return App("law", tuple(to_term(part) for pair in zip(probabilities, outcomes) for part in pair))
        case Closure(binder, scope):
            return substitute(binder, {var: to_term(scope.value(var)) for var in binder.free})
        case ConvexSet(op, args):
            return App(op, tuple(map(to_term, args)))
        case range():
            return App("range", (Num(value.start), Num(value.stop - 1)))
        case tuple():
            return App("set", tuple(map(to_term, value)))
    return TRUE if value else FALSE


def _real_term(number: Real) -> Term:
    terms: dict[Real, Term] = {}
    for step in steps(number):
        args = tuple(terms[arg] if isinstance(arg, Real) else to_term(arg) for arg in step.args)
        if step.op == "rational":
            terms[step] = args[0]
        elif step.op == "pow" and step.args[1] == HALF:
            terms[step] = App("sqrt", args[:1])
        elif step.op == "sub" and step.args[0] == ZERO:
            terms[step] = App("neg", args[1:])
        elif step.op == "exp" and step.args[0] == ONE:
            terms[step] = App("e")
        else:
            terms[step] = App(step.op, args)
    return terms[number]
