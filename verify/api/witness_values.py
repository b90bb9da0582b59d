"""A witness's values as Python's own numbers and containers. Each keeps its `text` and its `latex`."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from verify.api.questions import name_of
from verify.language.errors import InputError
from verify.language.sorts import is_number
from verify.language.terms import FALSE, TRUE, App, Num, Sort, Term, Var
from verify.language.typesetting import math
from verify.results import HypothesisResult, Math, Result, Witness

if TYPE_CHECKING:
    import sympy

_ASSUMPTIONS = ("", "real", "positive", "nonnegative", "integer", "integer positive", "integer nonnegative")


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


@dataclass(frozen=True)
class PythonWitness(Witness):
    """It gives a value by its name or symbol. Going through it gives the pairs that SymPy's `subs` takes."""

    variables: tuple[Var, ...] = field(default=(), compare=False, repr=False)
    symbols: frozenset[sympy.Symbol] = field(default=frozenset(), compare=False, repr=False)  # the claim was given in

    def __getitem__(self, name: str | sympy.Basic) -> Any:
        return self.values[name_of(str(name))]

    def __contains__(self, name: object) -> bool:
        with suppress(InputError):
            return name_of(str(name)) in self.values
        return False

    def keys(self) -> KeysView[str]:
        return self.values.keys()

    def items(self) -> ItemsView[str, Any]:
        return self.values.items()

    def __iter__(self) -> Iterator[tuple[sympy.Symbol, Any]]:
        """To SymPy a symbol with other assumptions is another symbol. A name in a text is taken with the usual ones."""
        from sympy import Symbol

        names = [name for name in self.values if name not in {name_of(symbol.name) for symbol in self.symbols}]
        usual = (Symbol(name, **dict.fromkeys(kind.split(), True)) for name in names for kind in _ASSUMPTIONS)
        return iter(self.substitution([*self.symbols, *usual]).items())

    def substitution(self, symbols: Iterable[sympy.Symbol]) -> dict[sympy.Symbol, Any]:
        """SymPy has no value for a law or a function."""
        named = (symbol for symbol in sorted(symbols, key=str) if symbol in self and not isinstance(self[symbol], Math))
        sorts = {var.name: var.sort for var in self.variables}
        return {symbol: self._indexed(self[symbol], sorts.get(name_of(symbol.name))) for symbol in named}

    def _indexed(self, value: Any, sort: Sort | None) -> Any:
        """A sequence as an array with each term at its own index, since an array starts at 0."""
        import sympy

        from verify.evaluate.exact import value as evaluated

        if not isinstance(value, ListValue) or not value or not sort or not sort.low:
            return value
        point = {var: self[var.name].written.term for var in sort.low.free}
        first = int(as_value(math(evaluated(sort.low, point))))
        terms = [self._indexed(term, sort.item) for term in value]
        blank = terms[0].applyfunc(lambda _: sympy.nan) if isinstance(terms[0], sympy.NDimArray) else sympy.nan
        # A negative index counts from the end.
        return sympy.Array([*[blank] * first, *terms[max(0, -first) :], *terms[: max(0, -first)]])


def with_values(result: Result, variables: tuple[Var, ...], symbols: frozenset[sympy.Symbol]) -> Result:
    """With every witness in it converted."""

    def converted(witness: Witness | None) -> Witness | None:
        if witness is None:
            return None
        values = {name: as_value(each) for name, each in witness.values.items()}
        return PythonWitness(values, witness.evaluation, witness.hypotheses, variables, symbols)

    def hypothesis(each: HypothesisResult) -> HypothesisResult:
        return replace(each, witness=converted(each.witness), parts=tuple(map(hypothesis, each.parts)))

    steps = tuple(replace(step, witness=converted(step.witness)) for step in result.steps)
    audit = result.audit and replace(
        result.audit,
        hypotheses=tuple(map(hypothesis, result.audit.hypotheses)),
        equality=converted(result.audit.equality),
    )
    return replace(result, witness=converted(result.witness), steps=steps, audit=audit)
