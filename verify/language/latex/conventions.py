"""Notation that looks like arithmetic, and has a well-known other meaning. It waits for the claim to say which."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from verify.language.errors import InputError, quoted
from verify.language.latex import symbols
from verify.language.latex.context import FormulaContext, Usage
from verify.language.latex.doubts import Doubt, doubt, two_ways
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, starts_operand, values
from verify.language.latex.notation import BIG, CONNECTIVES, ORDERS, QUALIFIERS, RELATIONS, SCRIPTS
from verify.language.latex.symbols import STARTS, Symbol, name_of
from verify.language.latex.trees import integer
from verify.language.source import Node
from verify.language.syntax import printed

_PREFIXES = {"d": "a differential", "Delta": "a difference or a Laplacian", "E": "an expectation"}
_USUAL_FUNCTIONS = ("f", "g", "phi", "psi", "Phi", "Psi", "ell")  # `f \ge 0` does not show that they are numbers
_FUNCTION_LETTERS = (*_USUAL_FUNCTIONS, "h", "F", "G", "H", "sigma")
_ITERATES = ("u", "v", "w", "x", "y", "z", "theta")
_COMPLEX_LETTERS = ("zbar", "wbar", "zetabar", "zstar")
_COUNTING_LETTERS = "dijklmnprstKN"
_CAPITAL = re.compile(r"([A-Z]|Sigma|Lambda|Gamma|Pi|Omega|Phi|Psi)(hat|bar|tilde|star|cal|')*(_.*)?")
_COUNTS = ("K", "N")  # capitals that are seldom matrices
_EXPONENTS = {"-1": "an inverse", "c": "a complement", "H": "an adjoint", "t": "a transpose"}
_PRODUCT_SIGNS = {r"\times": "a cross or Cartesian product", "×": "a cross or Cartesian product"}
_PRODUCT_SIGNS |= dict.fromkeys((r"\ast", r"\star", "∗"), "a convolution")


def note_usage(items: Sequence[Item], usage: Usage, is_ordered: bool = False) -> None:
    """Add what this formula shows of its names."""
    for clause in split(items, (*CONNECTIVES, *QUALIFIERS, ":", ";"))[0]:
        sides, signs = split(clause, RELATIONS)
        for position, sign in enumerate(signs):
            if sign.kind in (*ORDERS, "in"):
                before, after = split(sides[position], [","])[0], split(sides[position + 1], [","])[0]
                compared = before if position == 0 else before[-1:]
                with suppress(InputError):
                    usage.numbers.update(filter(None, map(name_of, [*compared, after[0]])))
    is_ordered = is_ordered or has(items, ORDERS)
    pending = list(reversed(items))
    while pending:
        if symbols.is_lettering(pending[-1]):
            with suppress(InputError):  # it is refused when the formula is read
                symbol = symbols.take_symbol(pending)
                _note_symbol(symbol, pending, usage)
                if is_ordered:
                    usage.ordered.add(symbol.name)
            continue
        item = pending.pop()
        if item.kind == "digit" and values(pending[-1:]) == ["pi"]:  # `2\pi(r + h)`
            usage.operands.add("pi")
        elif item.kind in BIG:
            while pending and pending[-1].kind in SCRIPTS:
                usage.numbers.update(symbols.letters([pending.pop()]))
        elif item.kind != "^" or len(item.parts) > 1:
            note_usage(item.parts, usage, is_ordered and "|" not in item.value)


def _note_symbol(symbol: Symbol, following: list[Item], usage: Usage) -> None:
    if not is_bracket(following) and not _is_prefix(symbol, following):
        usage.operands.add(symbol.name)
    if symbol.below:
        usage.indices.update(symbols.letters(symbol.below.parts))
    if symbol.above and len(symbol.above.parts) > 1:
        note_usage(symbol.above.parts, usage)


def _is_prefix(symbol: Symbol, following: list[Item]) -> bool:
    r"""`dx`, `\Delta x`, `\operatorname{tr} A`."""
    if symbol.name == "E":
        return bool(following) and starts_operand(following[-1])
    is_operator = symbol.name in _PREFIXES or (symbol.item.kind in ("word", r"\mathrm") and not symbol.below)
    return is_operator and bool(following) and following[-1].kind in STARTS


def other_meaning(items: Sequence[Item], meaning: str, name: str) -> Doubt:
    phrase = quoted(f"let ${span_of(items).text}$: real")
    remedy = f"If `{name}` is a number, add `let {name}: real`."
    if name != name_of(items):
        remedy += f" To make it all one name, add {phrase}."
    return two_ways("convention", items, "as plain arithmetic", f"as {meaning}", remedy, name)


def check_symbol(symbol: Symbol, following: list[Item], context: FormulaContext) -> None:
    """A name that is neither indexed nor applied."""
    name, item = symbol.name, symbol.item
    if is_bracket(following, ("()", "[]")) and not context.meaning(name) and not (name == "e" and symbol.above):
        _check_application(symbol, following[-1], context)
    if context.is_declared(name):
        return
    if _is_prefix(symbol, following) and (item.kind == r"\mathrm" or not context.is_operand(name)):
        raise other_meaning([item, following[-1]], _PREFIXES.get(name, "an operator"), name)
    if symbol.is_bold:
        raise other_meaning([item], "a vector or a matrix", name)
    unprimed = context.meaning(name.rstrip("'")) if name.endswith("'") else None
    if unprimed and unprimed.ranges:
        raise other_meaning([item], "a derivative or a transpose", name)
    unbarred = context.meaning(symbol.stem.removesuffix("bar")) if symbol.stem.endswith("bar") else None
    if unbarred and unbarred.ranges:
        raise other_meaning([item], "the average of a sequence", name)
    if not context.is_number(name) and (meaning := _usual_meaning(symbol, context)):
        raise other_meaning([item], meaning, name)


def _usual_meaning(symbol: Symbol, context: FormulaContext) -> str | None:
    subscript = symbol.below.parts if symbol.below else ()
    if symbol.stem.endswith("'") and symbol.stem.rstrip("'") in _FUNCTION_LETTERS:
        return "a derivative"
    if symbol.stem in _COMPLEX_LETTERS:
        return "a complex conjugate"
    if symbol.name == "i" and "i" not in context.vocabulary.usage.indices:
        return "the imaginary unit"
    is_ordered = symbol.name in context.vocabulary.usage.ordered
    if symbol.stem == "e" and subscript and not is_ordered:
        return "a basis vector"
    if symbol.stem == "delta" and [kind for kind in kinds(subscript) if kind != ","] == ["letter", "letter"]:
        return "Kronecker's delta"
    return "the identity matrix" if symbol.stem == "I" and not (subscript and is_ordered) else None


def _check_application(symbol: Symbol, bracket: Item, context: FormulaContext) -> None:
    """`K(A + c)` is a product if `K` also stands where it is applied to nothing. `f(x)` never is."""
    name, inside = symbol.name, bracket.parts
    is_argument = has(inside, (",", ";", r"\mid", r"\parallel")) or (
        not symbol.above and (name_of(inside) is not None or kinds(inside) == ["digit"])
    )
    is_usually_applied = name in _USUAL_FUNCTIONS and name not in symbols.letters(inside)
    is_multiplier = context.is_declared(name) if is_usually_applied else context.is_operand(name)
    if is_argument or not is_multiplier:
        items, written = [symbol.item, bracket], bracket.span.text
        remedy = f"Add `define {name}(x) = ...` or `let {name}: seq(1..n)` to apply it, `let {name}: real` to multiply,"
        remedy += f" or {quoted(f'let ${span_of(items).text}$: real')} to make it all one name."
        readings = quoted(f"{name} applied to {written}"), quoted(f"{name}*{written}")
        raise two_ways("application", items, *readings, remedy, name)


def check_power(base: Node, above: Item, exponent: Node, context: FormulaContext) -> None:
    """A superscript on a name, which may be no power."""
    if base.kind != "NAME" or (base.value in ("e", "pi") and not context.meaning(base.value)):
        return
    name, items = base.value, [above._replace(span=base.span.to(above.span))]
    written = str(integer(exponent)) if integer(exponent) is not None else exponent.value
    if written == "pi" and not context.meaning("pi") and not context.is_declared(name):
        raise other_meaning(items, "a quantity that depends on a policy", name)
    if context.is_number(name):
        return
    if written in ("0", "1"):
        raise other_meaning(items, "the first of a sequence", name)
    is_next_step = re.fullmatch("[kt] [-+] 1", printed(exponent)) and exponent.parts[0].value not in context.bound
    if is_next_step and name in _ITERATES:
        raise other_meaning(items, "an iterate", name)
    is_mark = written == "-1" or not context.is_operand(written)
    if written in _EXPONENTS and is_mark and (_CAPITAL.fullmatch(name) or name in _FUNCTION_LETTERS):
        raise other_meaning(items, _EXPONENTS[written], name)


def check_bars(item: Item, inside: Node, context: FormulaContext) -> None:
    is_bare = not has(item.parts, ("+", "-", "digit"))
    if is_bare and inside.kind == "NAME" and (name := _unexplained_capitals([inside.value], context)):
        raise other_meaning([item], "a determinant or the size of a set", name[0])


def check_commuting(items: Sequence[Item], factors: Sequence[Collection[str]], context: FormulaContext) -> None:
    """A product, given the names in each of its factors."""
    earlier: set[str] = set()
    scalars = {*_COUNTS, *context.vocabulary.usage.ordered}
    for names in factors:
        capitals = [name for name in _unexplained_capitals(names, context) if name not in scalars]
        for name in capitals:
            if earlier - {name}:
                raise other_meaning(items, "a product of matrices, which need not commute", name)
        earlier.update(capitals)


def _unexplained_capitals(names: Collection[str], context: FormulaContext) -> list[str]:
    return [name for name in sorted(names) if _CAPITAL.fullmatch(name) and not context.is_number(name)]


def check_product_sign(left: Node, mark: Item, right: Node, context: FormulaContext) -> None:
    if any(side.kind != "NAME" or context.is_number(side.value) for side in (left, right)):
        return
    if {left.value, right.value} <= context.vocabulary.usage.ordered and mark.value in (r"\times", "×"):
        return
    is_convolution = mark.value == "*" and left.value in _FUNCTION_LETTERS
    if meaning := _PRODUCT_SIGNS.get(r"\ast" if is_convolution else mark.value):
        raise other_meaning([mark._replace(span=left.span.to(right.span))], meaning, left.value)


def check_binomial(item: Item, lower: Node, context: FormulaContext) -> None:
    if lower.kind == "NAME" and lower.value[0] not in _COUNTING_LETTERS and not context.is_number(lower.value):
        raise other_meaning([item], "a column vector", lower.value)


def check_grouping(item: Item, is_raised: bool, is_alone: bool) -> None:
    """Square or curly brackets that group nothing are the integer or the fractional part."""
    is_sum, is_nested = has(item.parts[1:], ("+", "-")), has(item.parts, ("group", *RELATIONS, *BIG, "table"))
    is_atom = name_of(item.parts) is not None or kinds(item.parts) == ["digit"]
    is_needed = not is_alone if is_sum else is_raised and not is_atom
    if not is_needed and not is_nested:
        meaning = "the integer part" if item.value == "[]" else "the fractional part, or a set"
        remedy = "Write round brackets, or `\\lfloor` and `\\rfloor`."
        raise two_ways("convention", [item], "as plain brackets", f"as {meaning}", remedy)


def check_function_power(owner: Item, above: Item) -> None:
    if kinds(above.parts)[:1] == ["-"]:
        meaning = "the inverse function"
    elif values(above.parts) == ["()"] or has(above.parts, [r"\circ"]):
        meaning = "the function applied several times"
    else:
        return
    raise two_ways("convention", [owner, above], "as a power", f"as {meaning}", "Write out the one that is meant.")


def check_derivative(item: Item, context: FormulaContext) -> None:
    top, bottom = (part.parts for part in item.parts)
    starts = [next(symbols.letters(side[:1]), "") for side in (top, bottom)]
    name = starts[0]
    is_derivative = starts in (["d", "d"], ["delta", "delta"]) and has(bottom[1:2], STARTS)
    if is_derivative and not has([*top, *bottom], ("+", "-")) and not context.meaning(name):
        remedy = f"If `{name}` is a number, declare it with `let`."
        raise doubt("convention", [item], f"{item.quoted} looks like a derivative", remedy, name)
