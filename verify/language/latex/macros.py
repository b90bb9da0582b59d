"""TeX's tokens, and the macros that a paper defines."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from verify.language import limits
from verify.language.embedding import is_paper, load
from verify.language.errors import quoted
from verify.language.source import HIDDEN, Node, Source, Span

_TOKEN = re.compile(rf"%.*\n?|\\[a-zA-Z]+|\\[\s\S]|#[1-9]|[\s{HIDDEN}]+|.")
_NAME = r"\s*\{?\s*(?P<name>\\[a-zA-Z]+|\\[^\s])\s*\}?"
_DEFINER = re.compile(
    rf"\\(?P<how>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiterX?"
    rf"|[gex]?def|let|(?:New|Renew|Declare)DocumentCommand)(?![a-zA-Z])\*?{_NAME}"
    r"|\\(?:input|usepackage)\s*\{(?P<file>[^{}\n]+)\}"
)
_COUNTS = re.compile(r"\s*(?:\[\s*(?P<count>[0-9])\s*\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<listed>(?:#[1-9])*))\s*")


class TexToken(NamedTuple):
    text: str
    span: Span  # for what a macro gave, where the macro is used


class Macro(NamedTuple):
    body: tuple[str, ...] | None  # None if it is defined in a way that is not understood
    arity: int = 0
    default: tuple[str, ...] | None = None  # of an optional first argument
    is_copy: bool = False  # made by `\let`, so its body is never expanded again


def without_comments(text: str) -> str:
    """The text with its comments and verbatim parts blanked, and every position kept."""
    hidden = r"\\begin\{(verbatim|lstlisting|minted|comment)\*?\}[\s\S]*?(?:\\end\{\1|\Z)|\\verb(\W).*?\2|%.*"
    return re.sub(rf"{hidden}|(\\.)", lambda found: found[3] or re.sub(".", " ", found[0]), text)


def _pieces(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int, int]]:
    for found in _TOKEN.finditer(text, start, len(text) if end is None else end):
        if found[0][0] != "%":
            yield (" " if found[0].isspace() or HIDDEN in found[0] else found[0]), *found.span()


def _braced(text: str, start: int) -> tuple[tuple[str, ...], int]:
    """The tokens of the argument that starts here, and where it ends."""
    depth, tokens = 0, list[str]()
    for piece, _, end in _pieces(text, start, min(len(text), start + limits.MACRO_LENGTH)):
        if piece == " " and not depth:
            continue
        depth += (piece == "{") - (piece == "}")
        tokens.append(piece)
        if depth <= 0:
            return tuple(tokens[1:-1] if piece == "}" else tokens), end
    return ("{",), start


class Macros:
    """The definitions of a paper and of the files that it inputs. Each holds from where it is made."""

    def __init__(self, source: Source) -> None:
        self._found: dict[str, list[tuple[int, str, str, int]]] = defaultdict(list)
        self._read: dict[tuple[str, int], Macro | None] = {}
        self._files = {os.path.realpath(source.file)}
        self._folder = Path(source.file).parent
        if is_paper(source.file):
            self._collect(without_comments(source.text), None)

    def _collect(self, text: str, included_at: int | None) -> None:
        for found in _DEFINER.finditer(text):
            position = found.start() if included_at is None else included_at
            if found["name"]:
                self._found[found["name"]].append((position, found["how"], text, found.end()))
                continue
            for name in found["file"].split(","):
                ending = ".sty" if found[0].startswith(r"\usepackage") else ".tex"
                path = os.path.realpath(self._folder / (name.strip().replace("\0", "").removesuffix(ending) + ending))
                if path not in self._files and os.path.isfile(path):
                    self._files.add(path)
                    self._collect(without_comments(load(Path(path))), position)

    @property
    def names(self) -> list[str]:
        return list(self._found)

    def at(self, name: str, position: int) -> Macro | None:
        made = [entry for entry in self._found.get(name, ()) if entry[0] <= position]
        made = made[:1] + [entry for entry in made[1:] if entry[1] != "providecommand"]
        if not made:
            return None
        if (name, len(made)) not in self._read:
            self._read[name, len(made)] = Macro(None)  # what a `\let` of itself finds
            self._read[name, len(made)] = self._macro(*made[-1])
        return self._read[name, len(made)]

    def _macro(self, position: int, how: str, text: str, start: int) -> Macro:
        if how == "let":
            original, _ = _braced(text, start + text.startswith("=", start))
            return self.at("".join(original), position - 1) or Macro(original, is_copy=True)
        first, end = _braced(text, start)
        if how == "DeclareMathOperator":
            return Macro((r"\operatorname", "{", *first, "}"))
        if how == "DeclarePairedDelimiter":
            return Macro((r"\left", *first, "#2", r"\right", *_braced(text, end)[0]), 2, ())
        counts = _COUNTS.match(text, start)
        if (
            how.endswith(("DocumentCommand", "X"))
            or not counts
            or (how.endswith("def") and not text.startswith("{", counts.end()))
        ):
            return Macro(None)
        default = None if counts["default"] is None else tuple(piece for piece, *_ in _pieces(counts["default"]))
        return Macro(_braced(text, counts.end())[0], int(counts["count"] or len(counts["listed"]) // 2), default)


@lru_cache(maxsize=4)
def macros_of(source: Source) -> Macros:
    return Macros(source)


def tokens_of(node: Node) -> list[TexToken]:
    """The tokens of a `$...$` in the claim language, or of a display in the paper, with all macros expanded."""
    source, start, end = node.span
    if node.kind == "DISPLAY":
        return expanded(node.span, source.text)
    dollars = (end - start - len(node.value)) // 2
    return expanded(Span(source, start + dollars, end - dollars), source.code)


def expanded(span: Span, text: str) -> list[TexToken]:
    """The tokens of this stretch of `text`, which is the source's text or its code, with all macros expanded."""
    macros = macros_of(span.source)
    pending = [TexToken(piece, Span(span.source, *ends)) for piece, *ends in _pieces(text, span.start, span.end)][::-1]
    done: list[TexToken] = []
    work = len(pending)
    while pending:
        token = pending.pop()
        macro = macros.at(token.text, span.start) if token.text[0] == "\\" else None
        if work > limits.LATEX_TOKENS:
            message = f"this formula has more than {limits.LATEX_TOKENS:,} tokens once its macros are expanded"
            raise token.span.error(
                message, f"Does {quoted(token.span.text or token.text)} expand to itself?" * bool(macro)
            )
        if macro is None:
            done.append(token)
        elif macro.is_copy:
            done += [TexToken(piece, token.span) for piece in macro.body or ()]
        else:
            replacement = _replacement(token, macro, pending)
            work += len(replacement) + 1
            pending += reversed(replacement)
    return done


def _replacement(call: TexToken, macro: Macro, pending: list[TexToken]) -> list[TexToken]:
    if macro.body is None:
        raise call.span.error(
            f"the definition of {quoted(call.text)} is not understood", r"Define it with \newcommand."
        )
    arguments = []
    if macro.default is not None:
        if macro.default == () and _peek(pending) == "*" and macro.body[0] == r"\left":
            pending.pop()
        given = _peek(pending) == "["
        arguments.append(_argument(call, pending, "]") if given else [TexToken(t, call.span) for t in macro.default])
    arguments += [_argument(call, pending, "}") for _ in range(macro.arity - len(arguments))]
    numbered = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    replacement: list[TexToken] = []
    for piece in macro.body:
        replacement += numbered.get(piece, [TexToken(piece, call.span)])
        if len(replacement) > limits.LATEX_TOKENS:
            break
    return replacement or [TexToken(" ", call.span)]


def _peek(pending: list[TexToken]) -> str:
    while pending and pending[-1].text == " ":
        pending.pop()
    return pending[-1].text if pending else ""


def _argument(call: TexToken, pending: list[TexToken], closer: str) -> list[TexToken]:
    if _peek(pending) not in ("", "}", "{") and closer == "}":
        return [pending.pop()]
    tokens, depth = list[TexToken](), 0
    del pending[-1:]
    while pending and (depth or pending[-1].text != closer):
        tokens.append(pending.pop())
        depth += (tokens[-1].text == "{") - (tokens[-1].text == "}")
    if not pending:
        raise call.span.error(f"{quoted(call.text)} lacks an argument")
    pending.pop()
    return tokens
