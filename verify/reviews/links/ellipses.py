r"""Sums that are written with dots: `a_1 + \dots + a_n` is `\sum_{i=1}^n a_i`."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.latex import symbols
from verify.language.latex.items import Item, has, kinds, span_of, split
from verify.language.latex.notation import BIG, LINKS, SCRIPTS
from verify.reviews.links.spelling import latex_of

_INDICES = "ijlmsuvw"
_Ends = dict[tuple[str, str], tuple[Sequence[Item], Sequence[Item]]]


def without_dots(items: Sequence[Item], bound: Sequence[str]) -> Sequence[Item]:
    """Only where the terms around the dots differ in one index, which those before it show to rise by 1."""
    terms, signs = split(items, ("+", "-"))
    place = next((place for place, term in enumerate(terms) if kinds(term) == ["..."]), 0)
    if not 0 < place < len(terms) - 1 or has(items, (*LINKS, *BIG, ",")):
        return items
    free = [letter for letter in _INDICES if letter not in {*symbols.letters(items), *bound}]
    if not free or has(signs[max(place - 2, 0) : place + 1], ["-"]):
        return items
    index = Item("letter", (), terms[place][0].span, free[0])
    general, ends = _general_term(terms[place - 1], terms[place + 1], index)
    if not ends or not _is_plain(ends[1]):
        return items
    first, last = ends
    if place > 1 and (earlier := _general_term(terms[place - 2], terms[place + 1], index)[1]):
        if not _is_next(earlier[0], first) or has(signs[max(place - 3, 0) : place - 2], ["-"]):
            return items
    elif kinds(last) == ["digit"] and not _is_next(first, last) and kinds(first) != ["digit"]:
        first, last = last, first
    span = span_of(items)
    scripts = Item("_", (index, Item("=", (), span, "="), *first), span), Item("^", tuple(last), span)
    total = [Item(r"\sum", (), span, r"\sum"), *scripts, Item("group", tuple(general), span, "()")]
    before = [item for term, sign in zip(terms[: place - 1], signs) for item in (*term, sign)]
    after = [item for sign, term in zip(signs[place + 1 :], terms[place + 2 :]) for item in (sign, *term)]
    return [*before, Item("group", tuple(total), span, "()"), *without_dots(after, bound)]


def _is_plain(end: Sequence[Item]) -> bool:
    """`2n` and `2^k` tell of other steps."""
    return all(len(term) == 1 or set(kinds(term)) == {"digit"} for term in split(end, ("+", "-"))[0])


def _is_next(first: Sequence[Item], second: Sequence[Item]) -> bool:
    earlier, later = latex_of(first).replace(" ", ""), latex_of(second).replace(" ", "")
    if earlier.isdigit():
        return later == str(int(earlier) + 1)
    stem, _, step = earlier.rpartition("+")
    return later == (f"{stem}+{int(step) + 1}" if step.isdigit() else f"{earlier}+1")


def _general_term(
    first: Sequence[Item], last: Sequence[Item], index: Item
) -> tuple[list[Item], tuple[Sequence[Item], Sequence[Item]] | None]:
    """With the index wherever the two differ, and its two values, if they are the same everywhere."""
    ends: _Ends = {}

    def visit(left: Sequence[Item], right: Sequence[Item], may_differ: bool) -> list[Item]:
        if latex_of(left) == latex_of(right):
            return list(left)
        (lefts, commas), (rights, _) = split(left, [","]), split(right, [","])
        if commas and len(lefts) == len(rights):
            runs = [visit(*pair, may_differ) for pair in zip(lefts, rights)]
            return [item for place, run in enumerate(runs) for item in (*run, *commas[place : place + 1])]
        if [(item.kind, item.value) for item in left] == [(item.kind, item.value) for item in right]:
            inner = (visit(a.parts, b.parts, a.kind in (*SCRIPTS, "group", "argument")) for a, b in zip(left, right))
            return [item._replace(parts=tuple(parts)) for item, parts in zip(left, inner)]
        is_index = may_differ and left and right and set(kinds([*left, *right])) <= {"letter", "digit", "+", "-"}
        ends[(latex_of(left), latex_of(right)) if is_index else ("", "")] = left, right
        return [index]

    general = visit(first, last, len(first) == 1 and first[0].kind == "digit")
    return general, next(iter(ends.values())) if len(ends) == 1 and ("", "") not in ends else None
