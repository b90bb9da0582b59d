"""A witness's values as Python's own numbers and containers. Each keeps its `text` and its `latex`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from verify.language.sorts import is_number
from verify.language.terms import FALSE, TRUE, App, Num, Term
from verify.language.typesetting import math
from verify.results import HypothesisResult, Math, Result, Witness

if TYPE_CHECKING:
    import sympy


class _Spelt:
    written: Math

    @property
    def text(self) -> str:
        return self.written.text

    @property
    def latex(self) -> str:
        return self.written.latex

    def __repr__(self) -> str:
        return self.text

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return as_value, (self.written,)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: Any) -> Self:
        return self


class WholeValue(_Spelt, int):
    pass


class RationalValue(_Spelt, Fraction):
    pass


class RealValue(_Spelt, float):
    """The nearest float in Python's arithmetic, and the exact number in SymPy's."""

    exact: sympy.Basic


class ListValue(_Spelt, tuple[Any, ...]):
    pass


class SetValue(_Spelt, frozenset[Any]):
    pass


class TruthValue(_Spelt):
    def __bool__(self) -> bool:
        return self.written.term is TRUE

    def __eq__(self, other: object) -> bool:
        return other == bool(self)

    def __hash__(self) -> int:
        return hash(bool(self))

    def _sympy_(self) -> sympy.Basic:
        import sympy

        return sympy.sympify(bool(self))


def as_value(written: Math) -> Any:
    """A law, a function or a number too large to work out stays as it is written."""
    value: Any
    match written.term:
        case term if term in (TRUE, FALSE):
            value = TruthValue()
        case App("list" | "set" as op, items):
            value = (ListValue if op == "list" else SetValue)(as_value(math(item)) for item in items)
        case Term() as term if is_number(term):
            value = _number(term)
        case _:
            value = None
    if value is None:
        return written
    value.written = written
    return value


def _number(term: Term) -> _Spelt | None:
    if isinstance(term, Num):
        return WholeValue(term.value) if term.value.denominator == 1 else RationalValue(term.value)
    from sympy.core.sympify import converter

    from verify.evaluate.errors import Undecided, Undefined
    from verify.evaluate.exact import Scope
    from verify.symbolic import Untranslatable, to_sympy

    with suppress(Undecided, Undefined, Untranslatable):
        Scope.at({}).settled(term)  # it refuses what is too large, where SymPy would not return
        exact = to_sympy(term)
        if exact.is_Rational:
            return _number(Num(Fraction(int(exact.p), int(exact.q))))
        converter[RealValue] = lambda value: value.exact
        value = RealValue(exact)
        value.exact = exact
        return value
    return None


def with_values(result: Result) -> Result:
    """With every witness in it converted."""

    def converted(witness: Witness | None) -> Witness | None:
        return witness and replace(witness, values={name: as_value(each) for name, each in witness.values.items()})

    def hypothesis(each: HypothesisResult) -> HypothesisResult:
        return replace(each, witness=converted(each.witness), parts=tuple(map(hypothesis, each.parts)))

    steps = tuple(replace(step, witness=converted(step.witness)) for step in result.steps)
    audit = result.audit and replace(
        result.audit,
        hypotheses=tuple(map(hypothesis, result.audit.hypotheses)),
        equality=converted(result.audit.equality),
    )
    return replace(result, witness=converted(result.witness), steps=steps, audit=audit)
