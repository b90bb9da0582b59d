"""What stands under a sum or a supremum whose range the formula reader does not know."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.latex import symbols
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, values, walk
from verify.language.latex.notation import LINKS, ORDERS
from verify.reviews.links import notation
from verify.reviews.links.spelling import latex_of

_SUCH_THAT = (":", r"\mid", "and", ";")


def below(head: Sequence[Item]) -> Sequence[Item]:
    return next((item.parts for item in head if item.kind == "_"), ())


def bound_symbols(under: Sequence[Item]) -> list[list[Item]]:
    r"""Those of `x, y \in S`. Under a condition alone, as `s \sim s'` is, all but the capitals that bound it."""
    first, *others = split(under, _SUCH_THAT)[0]
    sides, signs = split(first, LINKS)
    if set(kinds(signs)) <= {"in", r"\subseteq", r"\subset"} and not has(first, ["..."]):
        parts = split(first, [","])[0] if len(signs) > 1 else [first]
        listed = [run for part in parts for run in split(notation.unbracketed(split(part, LINKS)[0][0]), [","])[0]]
        if all(run and symbols.is_lettering(run[0]) and notation.take_symbol(run[::-1]) == run for run in listed):
            is_declared = all(not has(other[1:2], ["in"]) for other in others)
            return listed if is_declared else listed + [run for other in others for run in bound_symbols(other)]
    found = {
        latex_of(run): run for place, side in enumerate(sides) for run in _symbols(side) if not place or _is_small(run)
    }
    found.update({latex_of(run): run for other in others for run in _symbols(other) if _is_small(run)})
    return list(found.values())


def _is_small(symbol: Sequence[Item]) -> bool:
    return next(symbols.letters(symbol)).islower()


def _symbols(items: Sequence[Item]) -> list[list[Item]]:
    """Less names of functions, and what stands in scripts."""
    pending, found = list(reversed(items)), []
    while pending:
        first, *scripts = notation.take_symbol(pending)
        if not symbols.is_lettering(first):
            found += _symbols(first.parts)
        elif not has(list(walk([first])), ["word"]):
            found.append([first, *(script for script in scripts if script.kind != "^" or notation.is_label(script))])
    return found


def restrictions(under: Sequence[Item]) -> list[list[Item]]:
    r"""The comparisons, such as `\|v\| \le 1` and `t \in [0, 1]`, that each point of the range meets."""
    if has(under, ("...", "or", "exists", "not", "forall")):
        return []
    parts = [part for run in split(under, _SUCH_THAT)[0] for part in split(run, [","])[0]]
    found = []
    for part in parts:
        sides, signs = split(part, LINKS)
        is_interval = kinds(signs) == ["in"] and len(sides[1]) == 1 and kinds(sides[1][0].parts).count(",") == 1
        if all(sides) and signs and set(kinds(signs)) <= {*ORDERS, "="}:
            found += [[*left, sign, *right] for left, sign, right in zip(sides, signs, sides[1:])]
        elif is_interval and values(sides[1]) in (["[]"], ["()"], ["[)"], ["(]"]):
            found.append(part)
    return found


def size_of_range(under: Sequence[Item]) -> list[Item]:
    r"""`|S|`, for `x \in S`."""
    sides, signs = split(under, (*LINKS, *_SUCH_THAT, ","))
    if kinds(signs) != ["in"] or not sides[1] or is_bracket(sides[0][-1:]):
        return []
    return [Item("group", tuple(sides[1]), span_of(sides[1]), "||")]


def start_of_series(head: Sequence[Item]) -> list[Item]:
    r"""The `a` of `\sum_{n=a}^\infty`, or the numeral of `\sum_{n \ge 1}`."""
    above = next((kinds(item.parts) for item in head if item.kind == "^"), None)
    sides, signs = split(below(head), (*LINKS, *_SUCH_THAT, ","))
    is_endless = kinds(signs) == ["="] and above in (["oo"], ["+", "oo"]) and not has(sides[1], ["oo"])
    is_from_numeral = kinds(signs) == [">="] and above is None and kinds(sides[1]) == ["digit"]
    return sides[1] if is_endless or is_from_numeral else []
