"""Cutting files into TeX's tokens, and taking arguments from them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verify.language.source import HIDDEN, Source, Span
from verify.language.tex.document import TexToken

MARK = "%:"
BLANK = (" ", MARK)
_LINE_START, _AFTER_BLANK, _IN_LINE = range(3)
_PATTERNS = {
    (at, words): re.compile(
        rf"({'[a-zA-Z]+|' if words else ''}[^\\%\s{HIDDEN}])|(\\[a-zA-Z{'@' if at else ''}]+)"
        rf"|((?:[^\S\n]|{HIDDEN})+)|(\n)|(%.*\n?)|(\\[\s\S]?)"
    )
    for at in (False, True)
    for words in (False, True)
}
_PLAIN, _CONTROL_WORD, _SPACE, _NEWLINE, _COMMENT = range(1, 6)


class TexError(Exception):
    """A command cannot be followed. The message says why, after the command's name."""


def is_command(text: str) -> bool:
    return len(text) > 1 and text[0] == "\\"


def spelt(tokens: Iterable[TexToken]) -> str:
    return "".join(token.text for token in tokens if token.text != MARK).strip()


def placed(texts: Iterable[str], span: Span) -> list[TexToken]:
    return [TexToken(text, span) for text in texts]


@dataclass
class File:
    """One that is being read."""

    source: Source
    text: str
    position: int
    end: int
    folders: tuple[Path, ...] = ()  # where the files that it names are looked for
    after: list[TexToken] = field(default_factory=list)  # what was pending when it was opened
    state: int = _LINE_START
    is_subfile: bool = False  # so that its `\end{document}` ends only itself
    options: list[str] = field(default_factory=list)  # those that a package or class was given
    declared: dict[str, list[TexToken]] = field(default_factory=dict)  # the code of each option that it offers


def find(name: str, folders: Sequence[Path]) -> Path | None:
    paths = (folder / (name.strip('"') + ending) for folder in folders for ending in (".tex", ""))
    return next((Path(os.path.realpath(path)) for path in paths if os.path.isfile(path)), None)


class Input:
    """The tokens still to be read. Nothing here reads past the end of the current file."""

    def __init__(self, file: File) -> None:
        self.files = [file]
        self.pending: list[TexToken] = []  # the next one last
        self.passed_marks: list[TexToken] = []  # those met between a command and its arguments
        self.at_is_letter = False
        self.last = Span(file.source, file.position, file.position)
        self.searched = 0  # tokens read in vain, in search of an end

    def next(self, whole_words: bool = False) -> TexToken | None:
        if self.pending:
            return self.pending.pop()
        file, pattern = self.files[-1], _PATTERNS[self.at_is_letter, whole_words]
        while found := pattern.match(file.text, file.position, file.end):
            start, file.position = found.span()
            kind, text, state = found.lastindex, found[0], file.state
            if kind == _PLAIN:
                file.state = _IN_LINE
            elif kind == _CONTROL_WORD:
                file.state = _AFTER_BLANK
            elif kind == _SPACE:
                if state != _IN_LINE:
                    continue
                text, file.state = " ", _AFTER_BLANK
            elif kind == _NEWLINE:
                file.state = _LINE_START
                if state == _AFTER_BLANK:
                    continue
                text = " " if state == _IN_LINE else r"\par"
            elif kind == _COMMENT:
                file.state = _LINE_START
                if state != _LINE_START or not text.startswith(MARK):
                    continue
                text = MARK
            elif text[1:].isspace():
                text, file.state = "\\ ", _LINE_START if text[1] == "\n" else _AFTER_BLANK
            else:
                file.state = _IN_LINE
            return TexToken(text, Span(file.source, start, file.position))
        return None

    def push(self, tokens: Sequence[TexToken]) -> None:
        self.pending += reversed(tokens)

    def enter(self, file: File) -> None:
        file.after, self.pending = self.pending, []
        self.files.append(file)

    def leave(self) -> None:
        self.pending = self.files.pop().after

    def take(self) -> TexToken:
        """The next token, which must be there."""
        while (token := self.next()) and token.text == MARK:
            self.passed_marks.append(token)
        if token is None:
            raise TexError("lacks an argument")
        self.last = token.span
        return token

    def take_visible(self) -> TexToken:
        while (token := self.take()).text == " ":
            pass
        return token

    def peek(self) -> str:
        """The next token that is not blank."""
        seen = []
        while (token := self.next()) and token.text in BLANK:
            seen.append(token)
        self.push([*seen, token] if token else seen)
        return token.text if token else ""

    def skip(self, text: str) -> bool:
        is_there = self.peek() == text
        if is_there:
            self.take_visible()
        return is_there

    def argument(self) -> list[TexToken]:
        """What is in braces, or else one token."""
        if self.peek() == "}":
            raise TexError("lacks an argument")
        token = self.take_visible()
        return self.until("}") if token.text == "{" else [token]

    def optional(self, opener: str = "[", closer: str = "]", nests: bool = False) -> list[TexToken] | None:
        if not self.skip(opener):
            return None
        if opener == "{":
            return self.until("}")
        return unbraced(self.until(closer, opener=opener if nests and opener != closer else ""))

    def until(self, *closer: str, opener: str = "") -> list[TexToken]:
        """The tokens before these, outside braces. If they do not come, nothing is taken."""
        tokens: list[TexToken] = []
        depth = unclosed = 0
        while depth >= 0 and (token := self.next()):
            tokens.append(token)
            text = token.text
            if not depth and text == closer[-1] and tuple(seen.text for seen in tokens[-len(closer) :]) == closer:
                if not unclosed:
                    self.last = token.span
                    return tokens[: -len(closer)]
                unclosed -= 1
            unclosed += text == opener and not depth
            depth += (text == "{") - (text == "}")
        raise self.give_back(tokens, "".join(closer))

    def environment_body(self) -> list[TexToken]:
        """The tokens before the `\\end` of the current environment, which is left to be read."""
        tokens = self.until(r"\end", opener=r"\begin")
        self.push([TexToken(r"\end", self.last)])
        return tokens

    def give_back(self, tokens: Sequence[TexToken], wanted: str) -> TexError:
        self.push(tokens)
        self.searched += len(tokens)
        return TexError(f"is never closed by `{wanted}`")

    def raw(self, pattern: str) -> Span | None:
        """Passes over the file's text up to the end of the first match, without making tokens of it."""
        file = self.files[-1]
        found = re.compile(pattern).search(file.text, file.position, file.end)
        if not found:
            self.searched += file.end - file.position
            return None
        passed = Span(file.source, file.position, found.end())
        file.position, file.state = found.end(), _IN_LINE
        return passed


def unbraced(tokens: list[TexToken]) -> list[TexToken]:
    """A delimited argument loses its braces if it is one group."""
    depth = 0
    for token in tokens[:-1]:
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            return tokens
    return tokens[1:-1] if depth else tokens


def input_of(tokens: Sequence[TexToken], span: Span) -> Input:
    """For taking an argument apart."""
    inner = Input(File(span.source, "", 0, 0))
    inner.push(tokens)
    return inner
