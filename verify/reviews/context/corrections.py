"""The `%:` lines outside any claim, which add to the context and win over what was inferred."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from verify.language import embedding
from verify.language.errors import InputError
from verify.language.reading import read_expression
from verify.language.source import Source, Span
from verify.language.tex.document import Mark, Paper
from verify.language.tex.meanings import Meaning
from verify.language.tex.paper import read_formula
from verify.language.typesetting import latex, latex_name
from verify.reviews.context.nouns import ADJECTIVES, KINDS, described
from verify.reviews.context.scope import Entry, ProseScope
from verify.reviews.context.setting import Role, Said, Tokens, Typed
from verify.reviews.context.symbols import FormulaShape

SUFFIX = ".context"
_LINE = re.compile(r"\s*(?:%:)? ?(let|assume|define)\s+(.*?)\s*")


class CorrectionLine(NamedTuple):
    span: Span
    meanings: Mapping[str, Meaning] | None


def context_lines(marks: Sequence[Mark]) -> dict[Mark, CorrectionLine]:
    """Those that are not indented under a claim."""
    sources = {mark.span.source for mark in marks}
    numbers = {source: set(embedding.context_lines(source.text.split("\n"))) for source in sources}
    chosen = (mark for mark in marks if mark.span.place.line - 1 in numbers[mark.span.source])
    return {mark: CorrectionLine(_whole_line(mark.span), mark.meanings) for mark in chosen}


def _whole_line(span: Span) -> Span:
    start = span.source.line(span.place.line - 1)
    return start._replace(end=start.start + len(start.lines))


def lines_beside(paper: Paper) -> Iterator[CorrectionLine]:
    """Those of `paper.context`, for `paper.tex`."""
    path = Path(next(iter(paper.sources))).with_suffix(SUFFIX)
    if path.is_file():
        text = embedding.normalised(embedding.load(path))
        source = Source(str(path), text, text)
        for number, line in enumerate(text.split("\n")):
            span = _whole_line(source.line(number))
            if _LINE.fullmatch(line):
                yield CorrectionLine(span, paper.meanings)
            elif not re.fullmatch(r"\s*(?:(?:%:)?\s*#.*|%(?!:).*)?", line):
                raise span.error("this is no line of context", "Begin it with `let`, `assume` or `define`.")


def apply(line: CorrectionLine, scope: ProseScope, time: int) -> None:
    match = _LINE.fullmatch(re.sub(r"(\$[^$]+\$)|#.*", r"\1", line.span.lines))
    if not match or not match[2]:
        raise line.span.error("this line ends too soon", "Write `let x: real`, `assume $x > 0$` or `define $y = 2x$`.")
    if match[1] == "let":
        _declare(match[2], line, scope, time)
        return
    tokens = _tokens(match[2], line, defines=match[1] == "define")
    shape = FormulaShape(tokens)
    if not (shape.defined if match[1] == "define" else shape.has_relation):
        raise line.span.error(f"this has nothing to {match[1]}", "Write `assume $x > 0$` or `define $y = 2x$`.")
    role: Role = "assumed"
    if match[1] == "define":
        role = "defined"
        scope.restate(shape.defined, time)
    scope.add(Entry(Said(tokens, line.span, match[2].strip("$"), role), shape, time, is_stated=True))


def _declare(text: str, line: CorrectionLine, scope: ProseScope, time: int) -> None:
    names, _, phrase = text.rpartition(":")
    words = ["integer" if word == "int" else word for word in phrase.split()]
    words = [*words, "variable"] if words[-1:] == ["random"] else words
    description = described(words)
    if not (names and description.kind and all(word in KINDS or word in ADJECTIVES for word in words)):
        raise line.span.error(
            "this type is not known", "Write one such as `let n: int` or `let $A$: symmetric matrix`."
        )
    for name in re.findall(r"\$[^$]+\$|[^,\s$]+", names):
        shape = FormulaShape(_read(name.strip("$") if name[0] == "$" else latex_name(name), line))
        if shape.has_relation or not shape.subjects:
            raise line.span.error(f"`{name}` is not a symbol", "Write one such as `eta` or `$x_t$`.")
        scope.restate(shape.subjects, time)
        for symbol in shape.subjects:
            typed = Typed(symbol.tokens, description.kind, description.properties, line.span)
            scope.add(Entry(typed, FormulaShape(symbol.tokens), time, is_stated=True))
            for sign in description.signs:
                tokens = (*symbol.tokens, *_read(f"{sign} 0", line))
                scope.add(
                    Entry(
                        Said(tokens, line.span, f"{name}: {phrase.strip()}", "assumed"),
                        FormulaShape(tokens),
                        time,
                        is_stated=True,
                    )
                )


def _tokens(text: str, line: CorrectionLine, defines: bool) -> Tokens:
    if re.fullmatch(r"\$[^$]+\$", text):
        return _read(text[1:-1], line)
    try:
        claim = read_expression(re.sub("(?<![<>=!])=(?!=)", "==", text, count=1) if defines else text)
    except InputError as error:
        raise line.span.error(error.message, "Or write the whole formula in LaTeX, between `$` signs.") from None
    return _read(latex(claim.conclusion.formula), line._replace(meanings=None))


def _read(text: str, line: CorrectionLine) -> Tokens:
    formula = read_formula(Span(Source(line.span.source.file, text, text), 0, len(text)), line.meanings)
    for doubt in formula.doubts:
        if not doubt.is_remote:
            raise line.span.error(doubt.cause, "Write the formula out, without that.")
    return tuple(token._replace(span=line.span) for token in formula.tokens)
