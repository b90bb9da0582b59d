"""Every operator and binder: its sorts, where it has a value, and how it is spelt. No other term can be made.

Each theory, such as `functions.py` or `vectors.py`, adds its rows with `declare`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from verify.language import sorts
from verify.language.logic import conj, disj, eq, guarded, le, lt, member, ne, negate
from verify.language.sorts import INTEGERS, formulas, is_integer, numbers, sort_of
from verify.language.terms import (
    BOOL,
    FALSE,
    INTS,
    REAL,
    REALS,
    TRUE,
    App,
    Bind,
    Num,
    Sort,
    Sorting,
    Term,
    Unsupported,
    app,
    is_call,
)

Level = IntEnum("Level", "IF IMPLIES OR AND NOT RELATION RANGE SUM PRODUCT SIGN POWER ATOM")


class Spelling(NamedTuple):
    form: str  # a format of the operands: by their places, or `{all}` of them with the joint between
    level: Level = Level.ATOM
    operands: tuple[Level, ...] = (Level.IF,)  # the level that each needs to go without brackets; the last repeats
    joint: str = ", "


@dataclass(frozen=True)
class Operator:
    sorting: Sorting
    text: Spelling
    latex: Spelling
    domain: Callable[..., Term] = lambda *_: TRUE  # what it asks of arguments that have values
    # Which arguments must have values, given the arguments and the formulas that say they have. By default, all.
    needs: Callable[[Sequence[Term], Sequence[Term]], Term] | None = None
    ball: str = ""  # the method of `flint.arb` that encloses its value
    # Its value, in terms of other operators, or None at arguments where it is primitive. The evaluators, the search
    # and the kernel read it, so an operator that has one needs no code of theirs.
    definition: Callable[..., Term | None] | None = None
    is_shorthand: bool = False  # it has a value just where its definition has, whatever `domain` and `needs` say

    def extended(self, sorting: Sorting, definition: Callable[..., Term | None]) -> Operator:
        """With more arguments, at which it is a shorthand."""
        return replace(self, sorting=sorting, definition=definition, is_shorthand=True)


@dataclass(frozen=True)
class Binder:
    sorting: Sorting
    text: str  # a format of `body for var in domain if condition`
    latex: str = ""  # its sign
    needs_element: bool = False  # it has no value over nothing
    definition: Callable[[Bind], Term | None] | None = None  # of a shorthand
    defined: Callable[[Bind], Term] | None = None  # where it has a value, if not just where its parts have


OPERATORS: dict[str, Operator] = {}
BINDERS: dict[str, Binder] = {}


def declare(rows: Mapping[str, Operator | Binder]) -> None:
    for name, row in rows.items():
        if isinstance(row, Operator):
            OPERATORS[name], App.sortings[name] = row, row.sorting
        else:
            BINDERS[name], Bind.sortings[name] = row, row.sorting


def defined_as(
    fits: Callable[..., bool],
    definition: Callable[..., Term],
    text: Spelling,
    latex: Spelling,
    domain: Callable[..., Term] = lambda *_: TRUE,
) -> Operator:
    """An operator that takes the arguments that `fits` accepts, and has the sort of its definition."""

    def sorting(args: Sequence[Term]) -> Sort | None:
        return sort_of(definition(*args)) if fits(*args) else None

    return Operator(sorting, text, latex, domain, definition=definition)


def shorthand(fits: Callable[..., bool], definition: Callable[..., Term], text: Spelling, latex: Spelling) -> Operator:
    return replace(defined_as(fits, definition, text, latex), is_shorthand=True)


def indices(sequence: Term) -> App:
    """The index range of a sequence."""
    if is_call(sequence, "if"):
        test, then, otherwise = sequence.args
        first, second = indices(then), indices(otherwise)
        if first.op != second.op:
            raise Unsupported("a sequence that may be finite or infinite")
        ends = zip(first.args, second.args)
        return app(first.op, *(a if a is b else app("if", test, a, b) for a, b in ends))
    sort = sort_of(sequence)
    if sort.low is None:
        raise Unsupported("a sequence whose index range depends on where it is taken from")
    return span(sort.low, sort.high)


def span(low: Term, high: Term | None) -> App:
    """`low..high`, or `low..oo`."""
    return app("range", low, high) if high else app("onward", low)


def _quotient_domain(_: Term, divisor: Term) -> Term:
    return TRUE if isinstance(divisor, Num) and divisor.value else ne(divisor, 0)


def _power_domain(base: Term, power: Term) -> Term:
    if not is_integer(power):
        return disj(lt(0, base), conj(eq(base, 0), le(0, power)), conj(lt(base, 0), member(power, INTS)))
    return TRUE if isinstance(power, Num) and power.value >= 0 else disj(ne(base, 0), le(0, power))


def _index_domain(sequence: Term, index: Term) -> Term:
    return member(index, indices(sequence))


def _range_domain(*ends: Term) -> Term:
    return conj(*(member(end, INTS) for end in ends if not is_integer(end)))


def _while_true(args: Sequence[Term], have_values: Sequence[Term]) -> Term:
    needed: Term = TRUE
    for arg, has_value in zip(reversed(args), reversed(have_values)):
        needed = conj(has_value, guarded(arg, needed))
    return needed


def _while_false(args: Sequence[Term], have_values: Sequence[Term]) -> Term:
    return _while_true([negate(arg) for arg in args], have_values)


def _chosen_branch(args: Sequence[Term], have_values: Sequence[Term]) -> Term:
    test, then, otherwise = have_values
    return conj(test, guarded(args[0], then), guarded(negate(args[0]), otherwise))


def almost_surely(_: Sequence[Term], have_values: Sequence[Term]) -> Term:
    return TRUE if have_values[0] is TRUE else eq(app("P", have_values[0]), 1)


def _plain(text: str, latex: str) -> tuple[Spelling, Spelling]:
    return Spelling(text), Spelling(latex)


def call(name: str, latex: str = "") -> tuple[Spelling, Spelling]:
    """The spellings of `name(a, b)`."""
    return _plain(name + "({all})", (latex or rf"\operatorname{{{{{name}}}}}") + r"\left({all}\right)")


def _infix(text: str, latex: str, level: Level, *operands: Level) -> tuple[Spelling, Spelling]:
    return Spelling("{all}", level, operands, text), Spelling("{all}", level, operands, latex)


def _relation(text: str, latex: str) -> tuple[Spelling, Spelling]:
    return _infix(f" {text} ", f" {latex} ", Level.RELATION, Level.RANGE)


def _rate(name: str, latex: str) -> Operator:
    text = Spelling(f"{{0}} == {name}({{1}})", Level.RELATION, (Level.RANGE, Level.IF))
    return Operator(numbers(2, BOOL), text, Spelling(rf"{{0}} = {latex}\left({{1}}\right)", Level.RELATION))


_CASES = r"\begin{{cases}} {1} & \text{{if }} {0} \\ {2} & \text{{otherwise}} \end{{cases}}"
_SUM = (Level.SUM, Level.SUM, Level.PRODUCT)
_PRODUCT = (Level.PRODUCT, Level.PRODUCT, Level.POWER)
_AND = _infix(" and ", r" \land ", Level.AND, Level.NOT)

_OPERATORS = {
    # Numbers
    "add": Operator(numbers(2), *_infix(" + ", " + ", *_SUM), ball="__add__"),
    "sub": Operator(numbers(2), *_infix(" - ", " - ", *_SUM), ball="__sub__"),
    "mul": Operator(numbers(2), *_infix("*", " ", *_PRODUCT), ball="__mul__"),
    "div": Operator(
        numbers(2, REAL),
        _infix("/", "", *_PRODUCT)[0],
        Spelling(r"\frac{{{0}}}{{{1}}}", Level.POWER),
        _quotient_domain,
        ball="__truediv__",
    ),
    "pow": Operator(
        sorts.power,
        Spelling("{0}^{1}", Level.POWER, (Level.ATOM,)),
        Spelling("{0}^{{{1}}}", Level.POWER, (Level.ATOM, Level.IF)),
        _power_domain,
    ),
    "neg": Operator(
        numbers(1), Spelling("-{0}", Level.SIGN, (Level.POWER,)), Spelling("-{0}", Level.SIGN, (Level.POWER,))
    ),
    "min": Operator(numbers(None), *call("min", r"\min"), ball="min"),
    "max": Operator(numbers(None), *call("max", r"\max"), ball="max"),
    "pi": Operator(numbers(0, REAL), *_plain("pi", r"\pi"), ball="pi"),
    "e": Operator(numbers(0, REAL), *_plain("e", "e")),
    # Formulas
    "true": Operator(formulas(0), *_plain("True", r"\text{{true}}")),
    "false": Operator(formulas(0), *_plain("False", r"\text{{false}}")),
    "not": Operator(
        formulas(1), Spelling("not {0}", Level.NOT, (Level.NOT,)), Spelling(r"\lnot {0}", Level.NOT, (Level.ATOM,))
    ),
    "and": Operator(formulas(None), *_AND, needs=_while_true),
    "chain": Operator(formulas(None), *_AND),  # the links of `a < b < c`, each of which must have a value
    "or": Operator(formulas(None), *_infix(" or ", r" \lor ", Level.OR, Level.AND), needs=_while_false),
    "implies": Operator(
        formulas(2), *_infix(" implies ", r" \implies ", Level.IMPLIES, Level.OR, Level.IMPLIES), needs=_while_true
    ),
    "if": Operator(
        sorts.choice,
        Spelling("{1} if {0} else {2}", Level.IF, (Level.IMPLIES, Level.IMPLIES, Level.IF)),
        Spelling(_CASES, Level.IF),
        needs=_chosen_branch,
    ),
    "lt": Operator(numbers(2, BOOL), *_relation("<", "<")),
    "le": Operator(numbers(2, BOOL), *_relation("<=", r"\le")),
    "gt": Operator(numbers(2, BOOL), *_relation(">", ">")),
    "ge": Operator(numbers(2, BOOL), *_relation(">=", r"\ge")),
    "eq": Operator(numbers(2, BOOL), *_relation("==", "=")),
    "ne": Operator(numbers(2, BOOL), *_relation("!=", r"\ne")),
    "same": Operator(sorts.sameness, *_relation("==", "=")),  # equality of what is neither number nor formula
    "in": Operator(sorts.membership, *_relation("in", r"\in")),
    "O": _rate("O", "O"),  # `f == O(g)` is the formula `O(f, g)`
    "o": _rate("o", "o"),
    "Omega": _rate("Omega", r"\Omega"),
    "Theta": _rate("Theta", r"\Theta"),
    "Otilde": _rate("Otilde", r"\tilde{{O}}"),
    # Domains
    "range": Operator(
        numbers(2, INTEGERS),
        Spelling("{0}..{1}", Level.RANGE, (Level.SUM,)),
        Spelling(r"\{{{0}, \dots, {1}\}}"),
        _range_domain,
    ),
    "set": Operator(sorts.listed_set, *_plain("{{{all}}}", r"\left\{{{all}\right\}}")),
    "reals": Operator(numbers(0, sort_of(REALS)), *_plain("reals", r"\mathbb{{R}}")),
    "ints": Operator(numbers(0, sort_of(INTS)), *_plain("ints", r"\mathbb{{Z}}")),
    "bools": Operator(numbers(0, Sort("set", item=BOOL, infinite=True)), *_plain("bools", r"\mathbb{{B}}")),
    "sequences": Operator(sorts.containers("seq"), *call("sequences")),  # all those with terms in a domain
    "sets": Operator(sorts.containers("set"), *call("sets")),  # the finite subsets of a domain
    # Sequences
    "list": Operator(sorts.listed_sequence, *_plain("[{all}]", r"\left({all}\right)")),
    "index": Operator(
        sorts.entry,
        Spelling("{0}[{1}]", operands=(Level.ATOM, Level.IF)),
        Spelling("{0}_{{{1}}}"),
        _index_domain,
    ),
    "marks": Operator(sorts.marks, *call("marks")),  # whether each integer is in a set, as the search stores it
    "len": Operator(sorts.length, *call("len")),
    "nonincreasing": Operator(sorts.ordering, *call("nonincreasing")),
    "nondecreasing": Operator(sorts.ordering, *call("nondecreasing")),
    # Chance
    "E": Operator(numbers(1, REAL), *_plain("E({0})", r"\mathbb{{E}}\left[{0}\right]"), needs=almost_surely),
    "P": Operator(formulas(1, REAL), *call("P", r"\Pr"), needs=almost_surely),
    "fixed": Operator(lambda args: BOOL if len(args) == 1 else None, *call("fixed")),  # see `kernel/outcomes.py`
    "presumed": Operator(formulas(1), *call("presumed")),  # see `kernel/statements.py`
    "law": Operator(sorts.law, *call("law")),
    # A defined name at its arguments. It is only for display, so it has no value.
    "named": Operator(sorts.as_named, *call("named"), lambda *_: FALSE),
}

_BINDERS = {
    "all": Binder(sorts.quantified, "all({})", r"\forall"),
    "any": Binder(sorts.quantified, "any({})", r"\exists"),
    "sum": Binder(sorts.folded, "sum({})", r"\sum"),
    "prod": Binder(sorts.folded, "prod({})", r"\prod"),
    "min": Binder(sorts.folded, "min({})", r"\min", needs_element=True),
    "max": Binder(sorts.folded, "max({})", r"\max", needs_element=True),
    "argmin": Binder(sorts.located, "argmin({})", r"\operatorname*{arg\,min}", needs_element=True),
    "argmax": Binder(sorts.located, "argmax({})", r"\operatorname*{arg\,max}", needs_element=True),
    "set": Binder(sorts.collected_set, "{{{}}}"),
    "list": Binder(sorts.collected_list, "[{}]"),  # in increasing order of the variable, indexed from 1
    "seq": Binder(sorts.tabulated, "seq({})"),  # indexed by the range itself
    # The kernel's, over the outcomes of a probability space
    "mean": Binder(sorts.under_measure(REAL), "mean({})"),
    "finite_mean": Binder(sorts.under_measure(BOOL), "finite_mean({})"),
    "bounded": Binder(sorts.under_measure(BOOL), "bounded({})"),
}

declare(_OPERATORS)
declare(_BINDERS)
