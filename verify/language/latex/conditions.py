"""Telling a condition from an assertion. Nothing is assumed unless it is plainly a condition."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.latex import symbols
from verify.language.latex.doubts import Doubt, doubt, two_ways
from verify.language.latex.items import Item, ends_operand, has, kinds, split, values
from verify.language.latex.notation import CALLED, LINKS, ORDERS, RELATIONS
from verify.language.latex.ranges import comma_parts
from verify.language.latex.spacing import DECIMAL_COMMA
from verify.language.latex.symbols import name_of, symbols_listed

SEPARATORS = (",", ";", "and")
_REMEDY = "Join conditions with `\\land`, and give each formula a row of its own."


def unplain(items: Sequence[Item]) -> Doubt:
    return two_ways("condition", items, "as a part of the condition", "as something that is asserted", _REMEDY)


def is_break(items: Sequence[Item], position: int) -> bool:
    """Whether the item here sets two formulas well apart."""
    item = items[position]
    is_after_comma = item.kind == "and" and has(items[position - 1 : position], [","])
    return item.kind == ";" or is_after_comma or (item.kind in SEPARATORS and item.is_apart)


def has_break(items: Sequence[Item]) -> bool:
    return any(is_break(items, position) for position in range(len(items)))


def is_spoken_and(item: Item) -> bool:
    """The word, which may join two sentences, and not the sign."""
    return item.kind == "and" and "and" in item.value.lower().replace(",", " ").split()


def check_conditions(items: Sequence[Item]) -> None:
    """All that follows `for` or `if` must plainly belong to it."""
    for position, item in enumerate(items[1:], 1):
        is_resumed = item.is_apart and item.kind in (*LINKS, "+", "-", "*", "/") and ends_operand(items[:position])
        if is_resumed or item.kind in ("if", "exists", "implies", "iff"):
            raise unplain(items[position:])
    start = 0
    for run in split(items, ("and", "or", ":", "forall"))[0]:
        for number, part in enumerate(comma_parts(run)):
            if start and part:
                _check_further(part, items, start - 1, is_after_comma=number > 0)
            start += len(part) + 1


def _check_further(part: list[Item], items: Sequence[Item], separator: int, is_after_comma: bool) -> None:
    if is_break(items, separator) or items[separator].kind == ":":
        is_plain = is_bound(part) and has(part, ("in", "..."))
    else:
        is_loose = is_after_comma or is_spoken_and(items[separator])
        is_plain = not is_loose or is_bound(part) or bool(symbols_listed(part))
    if not is_plain:
        raise unplain(part)


def is_bound(items: Sequence[Item]) -> bool:
    """Whether this only gives a symbol its range: `x > 0`, `0 < p < q`, `|x| \\le 1`, `t = 1, \\dots, T`."""
    sides, signs = split(items, RELATIONS)
    if not signs or (has(signs, ["="]) and not has(items, ["..."])):
        return False
    for side in sides:
        names = {symbol.stem for symbol in symbols_listed(_without_bars(side))}
        if names and not any(names.intersection(symbols.letters(other)) for other in sides if other is not side):
            return True
    return False


def may_be_condition(items: Sequence[Item]) -> bool:
    """Whether this could be the range of validity that follows a formula."""
    if kinds(items) == ["group"]:
        return may_be_condition(items[0].parts)
    sides, signs = split(items, RELATIONS)
    return not has(signs, ["="]) and any(name_of(split(_without_bars(side), [","])[0][0]) for side in sides)


def may_constrain(items: Sequence[Item], formula: Sequence[Item]) -> bool:
    """Whether this could be a condition on the symbols of the formula before it: `c = 2x`, `1/p + 1/q = 1`."""
    if kinds(items) == ["group"]:
        return may_constrain(items[0].parts, formula)
    sides, own, others = split(items, RELATIONS)[0], set(symbols.letters(items)), set(symbols.letters(formula))
    if name_of(sides[0]):
        return symbols.spelt(sides[0]) in symbols.spelt(formula)
    is_simple = has(items, ["="]) or not has(items, ("^", "group", *CALLED))
    return is_simple and bool(own) and own <= others and any(kinds(side) == ["digit"] for side in sides)


def ranging_name(items: Sequence[Item], formula: Sequence[Item]) -> str | None:
    """The `t` of `P(X > t) \\le e^{-t}, \\quad t > 0`: it is given a range, and is on both sides of the formula."""
    sides = split(formula, RELATIONS)[0]
    names = [name_of(side) for side in split(items, RELATIONS)[0]] if is_bound(items) and len(sides) > 1 else []
    return next((name for name in names if name and all(name in symbols.letters(side) for side in sides)), None)


def _without_bars(side: Sequence[Item]) -> Sequence[Item]:
    return side[0].parts if values(side) == ["||"] else side


def check_comma(before: list[Item], comma: Item, after: list[Item]) -> None:
    """Refuse `0,5`, and `0 < a, b < 1`."""
    (lefts, left_signs), (rights, right_signs) = split(before, RELATIONS), split(after, RELATIONS)
    if not right_signs and has(after[:1], ["digit"]):
        raise doubt("layout", [comma], *DECIMAL_COMMA)
    directions = [sign.kind[0] for sign in (*left_signs[-1:], *right_signs[:1]) if sign.kind in ORDERS]
    a, b = name_of(lefts[-1]), name_of(split(rights[0], [","])[0][0])
    if a and b and directions in (["<", "<"], [">", ">"]) and not comma.is_apart:
        remedy = "Write each formula out, and join them with `\\land`."
        raise two_ways("condition", [*before, *after], "as two formulas", f"as bounds on both `{a}` and `{b}`", remedy)
