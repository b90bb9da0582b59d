"""What a paper says at the place where a display stands, as tokens."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from verify.language.source import Span
from verify.language.tex.document import Block, Formula, TexToken

Tokens: TypeAlias = tuple[TexToken, ...]
Role: TypeAlias = Literal["assumed", "defined", "derived", "cited"]
Mood: TypeAlias = Literal["asserted", "assumed", "defined", "goal", "qualified"]
Origin: TypeAlias = Literal["line", "definition", "result", "reason", "induction"]
Kind: TypeAlias = Literal[
    "real", "integer", "vector", "matrix", "set", "function", "random", "event", "measure", "other"
]


@dataclass(frozen=True, eq=False)
class Said:
    """A formula that holds here. It may be a chain, or a list such as `a, b > 0`."""

    tokens: Tokens  # as written, or made from words: "positive" gives `x > 0`
    span: Span
    text: str  # for people
    role: Role
    display: Formula | None = None  # if it is all of an earlier display, whose links have statuses of their own
    given: tuple[Said, ...] = ()  # it holds only where all of these do: if one cannot be read, it says nothing
    for_all: tuple[Tokens, ...] = ()  # symbols whose every value it holds for, subject to `given`
    caveat: str = ""  # a condition in words, if it holds only with high probability, for large `n`, or the like


@dataclass(frozen=True, eq=False)
class Recalled:
    """A formula that is not in force here, but that a step may rest on. It is no ground for calling one false."""

    said: Said
    origin: Origin  # a `result` is not cited, and a `reason` is
    proviso: str = ""  # what must be so for it to hold here, in words, besides its `given`
    variables: tuple[Tokens, ...] = ()  # symbols that it was stated for every value of
    others: tuple[Tokens, ...] = ()  # symbols that it may also hold for other values of, which the paper does not say
    lapsed: tuple[Tokens, ...] = ()  # symbols that have a new meaning: only its relations without them hold


@dataclass(frozen=True, eq=False)
class Typed:
    symbol: Tokens  # as written: `x`, `\mathbf{v}_i` or `B(t)`
    kind: Kind | None  # None if only properties are said
    properties: tuple[str, ...]  # in lower case: "convex", "symmetric", "even", "independent", "constant"
    span: Span
    is_distant: bool = False  # it was said in an earlier chapter
    is_of_other_section: bool = False


@dataclass(frozen=True, eq=False)
class Mention:
    """A formula in a sentence that was not understood, which may tie down its symbols."""

    tokens: Tokens
    span: Span


@dataclass(frozen=True, eq=False)
class Setting:
    """All that bears on the symbols of a display, directly or through another fact. Each list has the nearest first."""

    said: tuple[Said, ...] = ()
    typed: tuple[Typed, ...] = ()
    unexplained: tuple[Mention, ...] = ()
    mood: Mood = "asserted"  # only what is asserted can be a slip
    statement: Block | None = None  # that it stands in, or in the proof of
    in_proof: bool = False
    recalled: tuple[Recalled, ...] = ()
    chosen: frozenset[str] = frozenset()  # the names that stand for one special value, such as a maximiser
