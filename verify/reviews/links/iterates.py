"""The letters on which a superscript such as `k + 1` counts the steps of a method, and is no power."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verify.language.latex import symbols
from verify.language.latex.items import Item, has, split
from verify.language.latex.notation import LINKS
from verify.reviews.links import notation
from verify.reviews.links.spelling import latex_of

_STEP = re.compile(r"(?:[ijkmnrst]|\\ell)(?:[-+]1)?")
_SEQUENCE = re.compile(r"\b(?:iterat(?:es?|ions?)|sequences?|updates?)\b")


def shown_in(row: Sequence[Item]) -> set[str]:
    r"""By an update `x^{k+1} = ...` with no bare `x`, by `x^k` beside `x^*`, or by `\{x^k\}`."""
    every = list(_raised(row))
    stepped = {letter for letter, above in every if _STEP.fullmatch(above)}
    found = {letter for letter, above in every if above in ("*", r"\star", r"\ast")}
    sides, signs = split(row, (*LINKS, ":="))
    if signs and signs[0].kind in ("=", ":=", "in") and _is_symbol(sides[0]):
        letter, above = next(_raised(sides[0]))
        found |= {letter} if above.endswith("+1") and (letter, "") not in every else set()
    for item in row:
        if item.kind == "group" and item.value == r"\{\}" and _is_symbol(item.parts):
            found.add(latex_of(item.parts[:1]))
    return found & stepped - {"e"}


def named_in(words: str, row: Sequence[Item]) -> set[str]:
    """By a formula that only lists them, in a sentence about iterates."""
    inside = row[0].parts if has(row[:1], ["group"]) and has(row[1:2] or row, ("_", "group")) else row
    listed = (run for run in split(inside, (",", "in"))[0] if _is_symbol(run) and _SEQUENCE.search(words))
    return {letter for run in listed for letter, above in _raised(run) if _STEP.fullmatch(above)} - {"e"}


def _is_symbol(items: Sequence[Item]) -> bool:
    return bool(items) and symbols.is_lettering(items[0]) and notation.take_symbol(list(items)[::-1]) == list(items)


def _raised(items: Sequence[Item]) -> Iterator[tuple[str, str]]:
    """Each letter, with its superscript."""
    pending = list(reversed(items))
    while pending:
        run = notation.take_symbol(pending)
        if symbols.is_lettering(run[0]):
            yield latex_of(run[:1]), next((latex_of(item.parts) for item in run if item.kind == "^"), "")
        else:
            yield from _raised(run[0].parts)
