"""The model of a paper: what TeX would typeset, in reading order, with the place of everything."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from verify.language.errors import InputError
from verify.language.source import Node, Source, Span

if TYPE_CHECKING:
    from verify.language.tex.meanings import Meaning

HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")


class TexToken(NamedTuple):
    text: str
    span: Span  # for what a macro gave, where the macro is used


def latex_of(tokens: Sequence[TexToken]) -> str:
    return "".join(text + " " if text[0] == "\\" and text[-1].isalpha() else text for text, _ in tokens).strip()


@dataclass(eq=False, slots=True)
class Element:
    span: Span
    after_space: bool = field(default=False, kw_only=True)


@dataclass(eq=False, slots=True)
class Text(Element):
    """A word, a number or one punctuation mark."""

    text: str


@dataclass(eq=False, slots=True)
class Break(Element):
    """The end of a paragraph."""


@dataclass(eq=False, slots=True)
class Command(Element):
    """One that is left as it is, such as `\\\\`, `\\emph` or `\\State`."""

    name: str


@dataclass(eq=False, slots=True)
class Label(Element):
    key: str


@dataclass(eq=False, slots=True)
class Reference(Element):
    command: str  # such as `\eqref`, `\cref` or `\cite`
    keys: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Uncertainty(Element):
    """A place where it is not known what TeX would do."""

    cause: str
    remedy: str = "Write the formula out in a `show` line."
    is_remote: bool = False  # nothing speaks against the reading, but a missing file could change it
    is_lasting: bool = False  # of code that is kept, and may undo a later definition too
    token: int = -1  # in a formula, how many of its tokens come before, unless it bears on all

    def error(self, at: Span) -> InputError:
        place = self.span.place
        where = "" if (place.file, place.line) == (at.place.file, at.place.line) else f" ({place.file}:{place.line})"
        return at.error(f"{self.cause}{where}", self.remedy)


@dataclass(eq=False, slots=True)
class Formula(Element):
    """With all macros expanded. Its tokens are a guess, and may be incomplete, if it has a doubt."""

    environment: str  # `$` for an inline formula; else `\[`, `$$`, `align*` and so on
    opener: Span
    tokens: list[TexToken] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)  # the span of each tells its row
    references: list[Reference] = field(default_factory=list)
    doubts: list[Uncertainty] = field(default_factory=list)

    @property
    def is_display(self) -> bool:
        return self.environment != "$"

    @property
    def latex(self) -> str:
        return latex_of(self.tokens)

    @property
    def node(self) -> Node:
        """As the formula reader takes it, whatever the doubts."""
        parts = tuple(Node("TOKEN", (), span, text) for text, span in self.tokens)
        return Node("DISPLAY", parts, self.span, self.environment)


@dataclass(eq=False, slots=True)
class Mark(Element):
    """A line that begins with `%:`."""

    meanings: Mapping[str, Meaning]  # the macros in force
    is_in_formula: bool
    doubt: Uncertainty | None  # of whether TeX comes by here


@dataclass(eq=False, slots=True)
class Block(Element):
    """An environment, under its name, or the argument of a command such as `\\section` or `\\footnote`, under that.

    A heading holds only its own words, and an `\\item` only its optional label. The span is that of the opening.
    """

    name: str
    items: list[Element] = field(default_factory=list)
    title: list[Element] = field(default_factory=list)  # as in `\begin{lemma}[Jensen]`
    called: str = ""  # for a statement or a proof, what the page calls it: `Lemma`, `Assumption`, `Proof`
    doubt: Uncertainty | None = None  # it is unknown, and may hide its contents or make a formula of them

    @property
    def is_heading(self) -> bool:
        return self.name.startswith("\\") and self.name[1:] in HEADINGS


@dataclass(eq=False)
class Paper:
    items: list[Element] = field(default_factory=list)  # the preamble's, and then the block `document`
    sources: dict[str, Source] = field(default_factory=dict)  # each file that was read, by real path, the root first
    readers: dict[str, str] = field(default_factory=dict)  # who names each, also those that are left out
    appended: list[str] = field(default_factory=list)  # those that it leaves out, but that were read after its end
    missing: list[str] = field(default_factory=list)  # the inputs that could not be read, as they are named
    operators: list[str] = field(default_factory=list)  # the standard ones, such as `\log`, that it may change
    verbatim: list[Span] = field(default_factory=list)  # what is printed as it stands
    warnings: list[InputError] = field(default_factory=list)
    meanings: Mapping[str, Meaning] = field(default_factory=dict)  # the macros in force at its end

    @property
    def left_out(self) -> list[str]:
        """The files that `\\includeonly` or a conditional keeps TeX from reading."""
        return [file for file in self.readers if file not in self.sources]

    def files_read_by(self, file: str) -> list[str]:
        """Directly or not. `readers` is in reading order, so each file comes after the one that reads it."""
        files = [file]
        for read, reader in self.readers.items():
            if reader in files:
                files.append(read)
        return files[1:]

    @property
    def body(self) -> list[Element]:
        blocks = (item for item, _ in walk(self.items) if isinstance(item, Block) and item.name == "document")
        return next((block.items for block in blocks), self.items)


def walk(items: Sequence[Element], within: tuple[Block, ...] = ()) -> Iterator[tuple[Element, tuple[Block, ...]]]:
    """Each item in reading order, with the blocks around it, outermost first. A block comes before its contents."""
    for item in items:
        yield item, within
        if isinstance(item, Block):
            yield from walk([*item.title, *item.items], (*within, item))
