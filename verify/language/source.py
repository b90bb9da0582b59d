"""Texts, stretches of them, and the trees that the parsers build over those."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.language.claims import Place
from verify.language.errors import InputError, quoted

HIDDEN = "\u200b"  # a zero-width space: it stands in for each character of a file that is not claim language


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    text: str
    code: str  # as long as `text`, with all that is not claim language hidden

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, number: int) -> Span:
        """The start of a line, counted from 0."""
        return Span(self, self.line_starts[number], self.line_starts[number])


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """On one line, without comments."""
        code = re.sub("#.*\n", " ", self.source.code[self.start : self.end].replace(HIDDEN, ""))
        return " ".join(code.split() or re.sub(r"(?<!\\)%.*", "", self.source.text[self.start : self.end]).split())

    @property
    def place(self) -> Place:
        line = bisect_right(self.source.line_starts, self.start)
        return Place(self.source.file, line, self.start - self.source.line_starts[line - 1] + 1)

    @property
    def lines(self) -> str:
        """The whole lines that the span touches."""
        text = self.source.text
        end = text.find("\n", self.end)
        return text[text.rfind("\n", 0, self.start) + 1 : end if end >= 0 else None]

    def to(self, last: Span) -> Span:
        return self._replace(end=max(self.end, last.end)) if last.source is self.source else self

    def error(self, message: str, remedy: str = "") -> InputError:
        return InputError(self.place, message, self._replace(end=self.start).lines, remedy)


class Token(NamedTuple):
    type: str
    value: str  # in its plain spelling: `<=` for `≤`, `delta` for `δ`
    span: Span


class Node(NamedTuple):
    """A rule of a grammar over its parts, or a token with its value."""

    kind: str
    parts: tuple[Node, ...]
    span: Span
    value: str = ""
    depth: int = 0
    tokens: tuple[int, ...] = ()  # in a tree made from LaTeX, the numbers of the TeX tokens that it stands for

    def find(self, kind: str) -> Node | None:
        return next((part for part in self.parts if part.kind == kind), None)

    def inside(self, kind: str) -> tuple[Node, ...]:
        """The parts of an optional part."""
        part = self.find(kind)
        return part.parts if part else ()

    @property
    def quoted(self) -> str:
        return quoted(self.span.text)

    def error(self, message: str, remedy: str = "") -> InputError:
        return self.span.error(message, remedy)
