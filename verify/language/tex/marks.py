"""The `%:` lines of a paper: the macros in force at each, and the formula that a claim points at."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from verify.language.embedding import source_of
from verify.language.errors import InputError, quoted
from verify.language.source import HIDDEN, Node, Source, Span
from verify.language.tex import vocabulary
from verify.language.tex.document import Block, Break, Command, Doubt, Formula, Item, Label, Mark, Text, TexToken, walk
from verify.language.tex.paper import read_formula
from verify.language.tex.roots import Roots, has_preamble
from verify.language.tex.tokens import is_command

Entry: TypeAlias = tuple[Item, tuple[Block, ...]]
_RELATION = re.compile(
    r"[=<>≤≥≠∈⩽⩾≈]|\\(?:n?[lg]e(?:q\w*)?|lt|gt|neq?|in|notin|\w*(?:approx|sim|equiv|subset|supset|prec|succ)\w*"
    r"|ll|gg|asymp|propto|implies|iff|(?:Long)?[Rr]ightarrow|to|\w*coloneqq?|triangleq|not|neg|lnot|forall|exists)"
)
_CONDITIONS = {
    "for",
    "if",
    "when",
    "whenever",
    "let",
    "assume",
    "assuming",
    "suppose",
    "given",
    "provided",
    "fix",
    "such",
}
_FILLERS = {
    "all",
    "every",
    "any",
    "each",
    "that",
    "a",
    "an",
    "real",
    "reals",
    "integer",
    "integers",
    "number",
    "numbers",
}
_ARITHMETIC = ("plus", "minus", "times", "divided")
_FIRST_SYMBOL = re.compile(
    r"(?:[ &{}~]|\\[,;:! ]|\\q?quad|\\nonumber|\\notag|\\(?:label|tag|[hv]?phantom|hspace) \*?\{[^{}]*\})*+"
    r"(\\[a-zA-Z]+|.)"
)
_ASIDES = (r"\footnote", r"\footnotetext", r"\marginpar", r"\caption", "figure", "figure*", "table", "table*")
_MOVE = "Put the `%:` lines directly before the formula, or state it in a line `%: show $...$`."


class _Visit(NamedTuple):
    """One time that TeX comes by a line."""

    mark: Mark
    entries: Sequence[Entry]  # of the whole paper
    position: int


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkedSource(Source):
    visits: dict[int, list[_Visit]]  # by line, from 1
    is_fragment: bool  # no preamble was found for it
    is_left_out: bool  # its root does not read it now


def marked_source(text: str, file: str, roots: Roots) -> Source:
    if "%:" not in text:
        return source_of(text, file)
    papers = roots.papers_of(file, text)
    plain = source_of(text, file, [span for paper in papers for span in paper.verbatim if span.source.file == file])
    visits = defaultdict(list)
    for paper in papers:
        entries = list(walk(paper.items))
        for position, (item, _) in enumerate(entries):
            if isinstance(item, Mark) and item.span.source.file == file:
                visits[item.span.place.line].append(_Visit(item, entries, position))
    for number, line in enumerate(plain.code.split("\n")):
        if _is_statement(line):
            if not visits[number + 1]:
                message = "this line would be skipped: it stands in text that TeX does not typeset"
                raise plain.line(number).error(message, "Move the claim to where the paper prints, or delete it.")
            if doubt := next(filter(None, (visit.mark.doubt for visit in visits[number + 1])), None):
                raise doubt.error(plain.line(number))
    is_fragment, is_left_out = not any(map(has_preamble, papers)), all(file in paper.appended for paper in papers)
    return MarkedSource(file, plain.text, plain.code, visits=visits, is_fragment=is_fragment, is_left_out=is_left_out)


def _is_statement(code: str) -> bool:
    return code.strip(f"{HIDDEN} \t")[:1] not in ("", "#")


def tokens_of(node: Node) -> list[TexToken]:
    """The tokens of a `$...$` in the claim language, or of a formula of the paper, with all macros expanded."""
    if node.kind == "DISPLAY":
        return [TexToken(part.value, part.span) for part in node.parts]
    source, start, end = node.span
    dollars = (end - start - len(node.value)) // 2
    span = Span(source, start + dollars, end - dollars)
    if isinstance(source, MarkedSource):
        return _agreed([read_formula(span, visit.mark.meanings) for visit in _visits(span)], span).tokens
    return _agreed([read_formula(span)], span).tokens


def _visits(span: Span) -> list[_Visit]:
    assert isinstance(span.source, MarkedSource)
    return span.source.visits[span.place.line]


def _agreed(readings: Sequence[Formula], at: Span) -> Formula:
    for formula in readings:
        if isinstance(at.source, MarkedSource) and at.source.is_fragment:
            _refuse_unknown_commands(formula)
        for doubt in formula.doubts:
            is_inside = doubt.span.source is formula.span.source and formula.opener.start <= doubt.span.start
            raise doubt.error(doubt.span if is_inside else formula.span)
        if formula.latex != readings[0].latex:
            message = f"this is typeset as both {quoted(readings[0].latex)} and {quoted(formula.latex)}"
            raise at.error(message, "Write the formula out in a `show` line, without the macros that differ.")
    return readings[0]


def _refuse_unknown_commands(formula: Formula) -> None:
    for text, span in formula.tokens:
        if is_command(text) and not (formula.doubts or vocabulary.is_plain(text) or text in vocabulary.REFERENCES):
            remedy = "Define it here, or name the root in a line `% !TEX root = main.tex`."
            raise span.error(f"unknown command {quoted(text)}: this file may need the macros of its root", remedy)


def marked_formula(first: Span, last: Span, is_optional: bool = False, at_once: bool = False) -> Formula | None:
    """The formula after the claim with these first and last lines.

    A claim that inherits a conclusion may have none. With `at_once` it has none if prose comes first.
    """
    found = []
    end = Span(last.source, last.end, last.end)
    for opening, visit in zip(_visits(first), _visits(end), strict=False):
        ahead = _Ahead(first, visit)
        if is_optional and not ahead.has_own_formula(at_once):
            continue
        if visit.mark.is_in_formula:
            raise first.error("this claim is inside a display", "Put its `%:` lines before the display begins.")
        between = visit.entries[opening.position : visit.position]
        if any(isinstance(item, Formula) and (item.is_display or _asserts(item)) for item, _ in between):
            raise first.error("a formula stands among the lines of this claim", _MOVE)
        found.append(ahead.formula())
    return _agreed(found, first) if found else None


class _Ahead:
    """What follows a claim."""

    def __init__(self, heading: Span, visit: _Visit) -> None:
        self._heading, self._entries, self._start = heading, visit.entries, visit.position + 1
        self._home = visit.entries[visit.position][1]

    def _from(self, position: int) -> Iterator[Entry]:
        return (self._entries[index] for index in range(position, len(self._entries)))

    def _begins_claim(self, item: Item) -> bool:
        return isinstance(item, Mark) and bool(re.match(r"%:\s*(claim|fact)\b", item.span.lines.lstrip()))

    def has_own_formula(self, at_once: bool) -> bool:
        has_prose = False
        for item, _ in takewhile(lambda entry: not self._begins_claim(entry[0]), self._from(self._start)):
            if isinstance(item, Formula) and (item.is_display or (_asserts(item) and not has_prose)):
                return not (at_once and has_prose)
            if isinstance(item, Doubt) or (isinstance(item, Block) and item.doubt):
                return not (at_once and has_prose)
            has_prose |= isinstance(item, Text | Formula)
        return False

    def formula(self) -> Formula:
        assertions: list[int] = []
        prose: list[Item] = []  # that has been passed
        statements = [block for block in self._home if block.called or block.doubt]  # which the formula is inside
        is_condition = False
        for position, (item, within) in enumerate(self._from(self._start), self._start):
            if any(block not in within for block in statements) or self._ends_search(item, prose, assertions):
                break
            self._refuse_doubt(item)
            if isinstance(item, Block) and item.called:
                statements.append(item)
            elif isinstance(item, Formula) and item.is_display:
                if assertions:
                    raise self._competing(assertions[0], position)
                return self._whole(position)
            elif isinstance(item, Text) and _RELATION.fullmatch(item.text):
                raise self._heading.error(f"the {quoted(item.text)} after this claim is not in a formula", _MOVE)
            elif isinstance(item, Formula) and _asserts(item):
                is_condition = _is_condition(prose, is_condition)
                if not is_condition:
                    assertions.append(position)
            is_in_title = any(block.is_heading or item in block.title for block in within)
            if not is_in_title and (isinstance(item, Text | Formula) or (isinstance(item, Break) and prose)):
                prose.append(item)
            if not assertions and _ends_mathematics(prose):
                break
        if assertions[1:]:
            raise self._competing(*assertions[:2])
        if not assertions:
            raise self._heading.error("this claim has no `show`, and no displayed formula follows it closely", _MOVE)
        return self._whole(assertions[0])

    def _ends_search(self, item: Item, prose: list[Item], assertions: list[int]) -> bool:
        if prose and isinstance(item, Block) and item.is_heading:
            return True
        if not assertions:
            return False
        # A formula that stands right after the claim is its own, once its sentence is over.
        is_first = prose[:1] == [self._entries[assertions[0]][0]]
        return self._begins_claim(item) or (is_first and _ends_sentence(prose[-1]))

    def _refuse_doubt(self, item: Item) -> None:
        doubts = [item] if isinstance(item, Doubt) else []
        if isinstance(item, Block) and item.doubt:
            doubts = [item.doubt]
        elif isinstance(item, Formula) and not item.is_display:
            doubts = [doubt for doubt in item.doubts if not doubt.is_remote]
        for doubt in doubts:
            error = doubt.error(self._heading)
            raise self._heading.error(f"which formula follows this claim cannot be told: {error.message}", _MOVE)

    def _competing(self, *positions: int) -> InputError:
        first, second = (self._entries[position][0].span for position in positions)
        both = " or ".join(f"{quoted(span.text, 30)} on line {span.place.line}" for span in (first, second))
        return self._heading.error(f"this claim may be of {both}", _MOVE)

    def _whole(self, position: int) -> Formula:
        """Refuses a formula that may be only a part of what the claim points at."""
        formula, within = self._entries[position]
        assert isinstance(formula, Formula)
        entered = [block for block in within if block not in self._home and block.name != "document"]
        is_aside = any(block.name in _ASIDES or block.is_heading or formula in block.title for block in entered)
        if is_aside or formula.span.source.file != self._heading.source.file:
            place = formula.span.place
            raise self._heading.error(
                f"the next formula stands apart from the text, at {place.file}:{place.line}", _MOVE
            )
        is_next = True
        for item, around in self._from(position + 1):
            opener = item.opener if isinstance(item, Formula) else item.span
            is_beside = bool(entered and entered[0] in around) or opener[:2] == formula.opener[:2]
            if not is_next and (self._begins_claim(item) or not is_beside):
                break
            if is_beside:
                self._refuse_doubt(item)
            if (is_beside and isinstance(item, Formula) and item.is_display) or (is_next and _continues(formula, item)):
                message = f"the formula after this claim goes on at line {item.span.place.line}"
                raise self._heading.error(message, "Give each formula a claim of its own, or use a `show` line.")
            is_next &= isinstance(item, Mark | Break | Command | Block | Label)
        return formula


def _ends_sentence(item: Item) -> bool:
    return isinstance(item, Break) or _words([item]) == ["."] or (isinstance(item, Formula) and item.latex[-1:] == ".")


def _ends_mathematics(prose: Sequence[Item]) -> bool:
    """Whether a paragraph with formulas has just ended, and may have stated the claim in words."""
    is_over = len(prose) > 1 and isinstance(prose[-1], Break) and _ends_sentence(prose[-2])
    return is_over and any(isinstance(item, Formula) for item in prose)


def _words(prose: Sequence[Item]) -> list[str]:
    return [item.text.lower() if isinstance(item, Text) else "$" for item in prose]


def _is_condition(before: Sequence[Item], last_was: bool) -> bool:
    """Whether the formula after this prose is introduced as in "for all $x > 0$ and $y > 0$"."""
    words = [word for word in _words(before[-6:]) if word not in _FILLERS]
    return bool(words) and (words[-1] in _CONDITIONS or (last_was and words[-2:] == ["$", "and"]))


def _asserts(formula: Formula) -> bool:
    """Whether it may say something, and not only name something as `$P(X > t)$` and `$\\sum_{i=1}^n a_i$` do."""
    hiding: list[bool] = []  # for each open bracket
    previous = ""
    for text in (text for text, _ in formula.tokens if text not in (" ", r"\left", r"\big")):
        if text in ("{", "(", "[", r"\{"):
            hiding.append(previous in ("_", "^") if text == "{" else bool(previous))
        elif text in ("}", ")", "]", r"\}"):
            del hiding[-1:]
        elif not any(hiding) and (_RELATION.fullmatch(text) or (is_command(text) and not vocabulary.is_plain(text))):
            return True
        previous = text
    return False


def _continues(formula: Formula, item: Item) -> bool:
    if isinstance(item, Text) and not formula.is_display:
        return item.text in _ARITHMETIC or not re.match(r"[^\W\d]|[.,;:)]", item.text)
    if not formula.is_display or not isinstance(item, Formula):
        return not formula.is_display and isinstance(item, Formula | Doubt)
    start = _FIRST_SYMBOL.match(item.latex)
    sign = start[1] if start else ""
    is_left_open = not formula.latex.endswith((".", ","))
    return bool(_RELATION.fullmatch(sign)) or (is_left_open and sign in ("+", "-", r"\cdot", r"\times"))
