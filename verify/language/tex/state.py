"""What TeX keeps as it reads: the open groups and conditionals, and what each command means inside them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from verify.language import limits
from verify.language.source import Span
from verify.language.tex import vocabulary
from verify.language.tex.document import Block, Element, Formula, Paper, TexToken, Uncertainty
from verify.language.tex.meanings import Builtin, Doubtful, Macro, Meaning, Primitive, guess
from verify.language.tex.tokens import File, Input, is_command

_GUESSES_KEPT = 8
_ACCENT = re.compile(r"""\\[a-zA-Z`'^"~=.]""")  # style files often take these short names for mathematics


@dataclass
class Group:
    opener: str  # `{`, `\begingroup`, `$` for any formula, or `\begin{name}`
    span: Span
    items: list[Element]  # where what is typeset goes
    formula: Formula | None = None  # or here, if it is inside one
    is_math: bool = False
    doubt: Uncertainty | None = None  # of whether it is a group at all, and whether TeX reads it
    is_argument: bool = False  # of an unknown command, so that more may follow
    after: list[TexToken] = field(default_factory=list)  # given by `\aftergroup`
    saved: dict[str, Meaning] = field(default_factory=dict)  # the meanings to go back to


@dataclass
class Conditional:
    """One whose `\\fi` is still to come. If it has a doubt, all its branches are read."""

    file: File
    span: Span
    doubt: Uncertainty | None = None
    is_testing: bool = False


class RunawayError(Exception):
    pass


class State:
    def __init__(self, file: File, meanings: Mapping[str, Meaning]) -> None:
        self.paper = Paper()
        self.input = Input(file)
        self.meanings, self._original = dict(meanings), meanings
        self.group = Group("", self.input.last, self.paper.items)
        self.groups = [self.group]
        self.conditionals: list[Conditional] = []
        self.doubts: list[Uncertainty] = []  # those that the current command depends on
        self.prefixes: set[str] = set()  # such as `\global`
        self.doubtful_uses: list[tuple[Span, Uncertainty]] = []  # of macros whose expansion is still being read
        self._snapshot: Mapping[str, Meaning] | None = None
        self._after_space = False

    def meaning(self, name: str) -> Meaning:
        return self.meanings.get(name) or Builtin(name)

    def own_macros(self) -> list[str]:
        """Those that the paper has defined beyond doubt."""
        macros = (name for name, meaning in self.meanings.items() if isinstance(meaning, Macro))
        return [name for name in macros if self.meanings[name] is not self._original.get(name)]

    def consult(self, name: str) -> Meaning:
        """The meaning, on which the current command then depends."""
        meaning = self.meaning(name)
        if isinstance(meaning, Doubtful) and (self.group.formula or not meaning.doubt.is_remote):
            self.doubts.append(meaning.doubt)
        return guess(meaning)

    def doubt_at(self, span: Span) -> Uncertainty | None:
        """Why TeX might not be doing what stands here."""
        uses = (
            why for use, why in self.doubtful_uses if use.source is span.source and use.start <= span.start < use.end
        )
        branches = (conditional.doubt for conditional in self.conditionals if conditional.doubt)
        return self.firm_doubt() or next(branches, None) or next(uses, None)

    def doubt_rest_of_file(self, doubt: Uncertainty) -> None:
        self.conditionals.insert(0, Conditional(self.input.files[-1], doubt.span, doubt))

    def firm_doubt(self) -> Uncertainty | None:
        return next((doubt for doubt in self.doubts if not doubt.is_remote), None)

    def define(self, name: str, meaning: Meaning, at: Span, is_global: bool = False) -> None:
        is_global = is_global or r"\global" in self.prefixes
        self.prefixes.clear()
        old = self.meaning(name)
        if self._only_restyles(name, meaning, at):
            return
        if name.isascii() and name != "~" and not is_command(name):
            is_global = False  # a character is a macro only while it is active
        doubt = old.doubt if isinstance(old, Doubtful) and old.doubt.is_lasting else self.doubt_at(at)
        if is_global and not doubt:
            doubt = next((group.doubt for group in self.groups if group.doubt), None)
        self.doubts.clear()
        self.assign(name, _either(old, meaning, doubt) if doubt else meaning, is_global)

    def _only_restyles(self, name: str, new: Meaning | None, at: Span) -> bool:
        """A class says how headings, equations and fonts look, in terms too low to follow. They stay what they are."""
        old, files = self.meaning(name), (at.source.file, self.input.files[-1].source.file)
        kind = old.kind if isinstance(old, Primitive) and not _ACCENT.fullmatch(old.name) else None
        if kind not in ("structure", "display") and name not in vocabulary.LAYOUT:
            return False
        is_plain = isinstance(new, Macro) and not any("@" in str(piece) for piece in new.body)
        is_own = kind != "structure" and is_plain and not self.doubt_at(at)  # an author's package may mean it
        return any(file.endswith(".cls") or (file.endswith(".sty") and not is_own) for file in files)

    def assign(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        if is_global:
            for group in self.groups:
                group.saved.pop(name, None)
        else:
            self.group.saved.setdefault(name, self.meaning(name))
        self.meanings[name], self._snapshot = meaning, None

    def doubt_meaning(self, name: str, doubt: Uncertainty, is_global: bool = False) -> None:
        old = self.meaning(name)
        if self._only_restyles(name, None, doubt.span):
            return
        if not isinstance(old, Doubtful):
            self.assign(name, Doubtful((old,), doubt), is_global)
        elif not old.doubt.is_lasting:
            self.assign(name, Doubtful(old.guesses, doubt), is_global)

    def doubt_definitions_in(self, texts: Sequence[str], doubt: Uncertainty) -> None:
        """For code that is not run, but that TeX might run."""
        for name in vocabulary.defined_in(texts):
            self.doubt_meaning(name, doubt)

    def open(self, opener: str, span: Span, block: Block | None = None) -> Group:
        if len(self.groups) > limits.TEX_GROUPS:
            raise RunawayError
        outer = self.group
        if block:
            self.add(block)
        self.group = Group(opener, span, block.items if block else outer.items, outer.formula, outer.is_math)
        self.group.doubt = block.doubt if block else None
        self.groups.append(self.group)
        return self.group

    def close(self, opener: str) -> Group | None:
        """Closes the innermost group of this kind, if there is one, and all that are left open in it."""
        for depth in range(len(self.groups) - 1, 0, -1):
            if (group := self.groups[depth]).opener == opener:
                self.unwind(depth + 1)
                self._pop()
                return group
        return None

    def unwind(self, depth: int) -> None:
        """Closes groups that the paper has failed to close."""
        while len(self.groups) > depth:
            if formula := self.group.formula:
                what = "display" if formula.is_display else "formula"
                what = f"this {what}" if self.group.opener == "$" else f"a group in this {what}"
                formula.doubts.append(Uncertainty(self.group.span, f"{what} is never closed", "Close it."))
            self._pop()

    def _pop(self) -> None:
        group = self.groups.pop()
        self.group = self.groups[-1]
        self.input.push(group.after)
        for name, old in group.saved.items():
            new, self.meanings[name], self._snapshot = self.meanings[name], old, None
            if group.doubt and not (isinstance(new, Doubtful) and new.doubt.is_remote):
                self.assign(name, _either(new, old, group.doubt))
        if group.formula and not self.group.formula:
            _finish(group.formula)

    def add(self, item: Element) -> None:
        if not (formula := self.group.formula):
            if not isinstance(item, Uncertainty):
                item.after_space, self._after_space = self._after_space, False
            self.group.items.append(item)
        elif isinstance(item, Uncertainty):
            formula.doubts.append(replace(item, token=len(formula.tokens)))


def _either(first: Meaning, second: Meaning, doubt: Uncertainty) -> Meaning:
    if first == second:
        return first
    guesses = [each for one in (first, second) for each in (one.guesses if isinstance(one, Doubtful) else [one])]
    return Doubtful(tuple(guesses[-_GUESSES_KEPT:]), doubt)


def _finish(formula: Formula) -> None:
    """Gives the formula its span, and brings all its tokens into one file."""
    tokens, home = formula.tokens, formula.opener
    if len(tokens) > limits.LATEX_TOKENS:
        cause = f"this formula has more than {limits.LATEX_TOKENS:,} tokens once its macros are expanded"
        formula.doubts.append(Uncertainty(home, cause, "Split it."))
    for index, token in enumerate(tokens):
        if token.span.source is not home.source:
            tokens[index] = TexToken(token.text, tokens[index - 1].span if index else home)
    if spans := [span for text, span in tokens if text != " "]:
        formula.span = Span(home.source, min(span.start for span in spans), max(span.end for span in spans))
    formula.labels, formula.references = vocabulary.labels_and_references(tokens)
