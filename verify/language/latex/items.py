"""The notation as it is printed, before any of it has a meaning."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from verify.language.errors import InputError, quoted
from verify.language.latex.notation import ACCENTS, BIG, CALLED, FONTS, SCRIPTS
from verify.language.source import Span

_OPERANDS = {"letter", "digit", "word", "group", "table", "oo", r"\frac", r"\binom", r"\sqrt", "...", *ACCENTS, *FONTS}


class Item(NamedTuple):
    """A `letter`, `digit`, `word`, `remark`, `reference`, `group`, `table`, script or `fault`, or a command."""

    kind: str  # for a command or a sign, its one spelling
    parts: tuple[Item, ...]
    span: Span
    value: str = ""  # the letter, the words, a group's two brackets, or a command as it was written
    tokens: tuple[int, ...] = ()  # the numbers of the tokens that it stands for, apart from those of its parts
    is_apart: bool = False  # a wide space or the start of a row sets it off

    @property
    def quoted(self) -> str:
        return quoted(self.span.text)

    @property
    def shell(self) -> Item:
        """Without its parts."""
        return self._replace(parts=())

    def error(self, message: str, remedy: str = "") -> InputError:
        return self.span.error(message, remedy)


class Note(NamedTuple):
    """Words or symbols that are printed beside a formula."""

    place: Literal["margin", "tag", "relation", "brace", "between rows"]
    items: tuple[Item, ...]
    token: int  # the number of the token that it belongs to, or at which it starts
    braced: tuple[Item, ...] = ()  # the term that a brace spans


def fault(span: Span, tokens: tuple[int, ...], message: str, remedy: str = "") -> Item:
    return Item("fault", (), span, f"{message}\n{remedy}", tokens)


def merged(kind: str, run: Sequence[Item], value: str = "") -> Item:
    return Item(kind, (), span_of(run), value, tuple(token for item in run for token in item.tokens))


def span_of(items: Sequence[Item]) -> Span:
    return items[0].span.to(items[-1].span)


def kinds(items: Sequence[Item]) -> list[str]:
    return [item.kind for item in items]


def values(items: Sequence[Item]) -> list[str]:
    return [item.value for item in items]


def has(items: Sequence[Item], wanted: Collection[str]) -> bool:
    return any(item.kind in wanted for item in items)


def walk(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from walk(item.parts)


def split(items: Sequence[Item], separators: Collection[str]) -> tuple[list[list[Item]], list[Item]]:
    """The runs between the items of these kinds, and those items."""
    runs: list[list[Item]] = [[]]
    marks = []
    for item in items:
        if item.kind in separators:
            marks.append(item)
            runs.append([])
        else:
            runs[-1].append(item)
    return runs, marks


def unpunctuated(items: Sequence[Item]) -> Sequence[Item]:
    return items[:-1] if len(items) > 1 and items[-1].kind in (",", ".", ";") else items


def ends_operand(items: Sequence[Item]) -> bool:
    base = next((item for item in reversed(items) if item.kind not in (*SCRIPTS, "thin")), None)
    return base is not None and (base.kind in _OPERANDS or base.kind in ("!", "'", "fault"))


def starts_operand(item: Item) -> bool:
    return item.kind in _OPERANDS or item.kind in CALLED or item.kind in BIG or item.kind == r"\det"


def are_adjacent(first: Item, second: Item) -> bool:
    """Whether nothing, not even a space, is typed between the two."""
    return bool(first.tokens) and second.tokens[:1] == (first.tokens[-1] + 1,)


def is_bracket(pending: Sequence[Item], brackets: Collection[str] = ("()", "[]", r"\{\}")) -> bool:
    """Whether one of these brackets is next, at the end of the reversed list."""
    return bool(pending) and pending[-1].kind == "group" and pending[-1].value in brackets
