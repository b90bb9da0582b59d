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
from verify.language.tex import sentences, vocabulary
from verify.language.tex.document import (
    Block,
    Break,
    Command,
    Element,
    Formula,
    Label,
    Mark,
    Paper,
    Text,
    TexToken,
    Uncertainty,
    walk,
)
from verify.language.tex.paper import read_formula
from verify.language.tex.roots import Roots, has_preamble
from verify.language.tex.tokens import is_command

Entry: TypeAlias = tuple[Element, tuple[Block, ...]]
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
    needs_root_for: Sequence[str]  # the standard commands that the unknown root of a fragment may change
    warnings: list[str]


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
    is_fragment = not any(map(has_preamble, papers))
    is_chapter = any(isinstance(item, Block) and item.is_heading for item, _ in walk(papers[0].items))
    operators: Sequence[str] = ()
    if is_fragment:
        operators = vocabulary.OPERATORS if is_chapter else roots.operators_near(file)
    return MarkedSource(
        file,
        plain.text,
        plain.code,
        visits=visits,
        is_fragment=is_fragment,
        needs_root_for=operators,
        warnings=list(_warnings(file, papers)),
    )


def _warnings(file: str, papers: Sequence[Paper]) -> Iterator[str]:
    if all(file in paper.appended for paper in papers):
        yield "the paper does not typeset this file now"
    if missing := [name for paper in papers for name in paper.missing]:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        yield f"the paper's input {quoted(missing[0])}{more} cannot be read, so no claim there is checked"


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
            _refuse_what_needs_root(formula, at.source.needs_root_for)
        for doubt in formula.doubts:
            is_inside = doubt.span.source is formula.span.source and formula.opener.start <= doubt.span.start
            raise doubt.error(doubt.span if is_inside else formula.span)
        if formula.latex != readings[0].latex:
            message = f"this is typeset as both {quoted(readings[0].latex)} and {quoted(formula.latex)}"
            raise at.error(message, "Write the formula out in a `show` line, without the macros that differ.")
    return readings[0]


def _refuse_what_needs_root(formula: Formula, operators: Sequence[str]) -> None:
    remedy = "Name the root in a line `% !TEX root = main.tex`, or give this file a preamble."
    for text, span in formula.tokens:
        if is_command(text) and not (formula.doubts or vocabulary.is_plain(text) or text in vocabulary.REFERENCES):
            raise span.error(f"unknown command {quoted(text)}: this file may need the macros of its root", remedy)
        if text in operators:
            raise span.error(f"this chapter needs the macros of its root, which may redefine {quoted(text)}", remedy)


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
        if any(_is_display(item) or sentences.asserts(item) for item, _ in between):
            raise first.error("a formula stands among the lines of this claim", _MOVE)
        found.append(ahead.formula())
    return _agreed(found, first) if found else None


def _is_display(item: Element) -> bool:
    return isinstance(item, Formula) and item.is_display


def _begins_claim(item: Element) -> bool:
    return isinstance(item, Mark) and bool(re.match(r"%:\s*(claim|fact)\b", item.span.lines.lstrip()))


class _Ahead:
    """What follows a claim."""

    def __init__(self, heading: Span, visit: _Visit) -> None:
        self._heading, self._entries, self._start = heading, visit.entries, visit.position + 1
        self._home = visit.entries[visit.position][1]

    def _from(self, position: int) -> Iterator[Entry]:
        return (self._entries[index] for index in range(position, len(self._entries)))

    def has_own_formula(self, at_once: bool) -> bool:
        prose: list[Element] = []
        asserted = None  # in the first sentence
        is_first_sentence = True
        for item, _ in takewhile(lambda entry: not _begins_claim(entry[0]), self._from(self._start)):
            is_unknown = isinstance(item, Uncertainty) or (isinstance(item, Block) and item.doubt)
            if is_unknown or _is_display(item) or (sentences.asserts(item) and not prose):
                return not (at_once and prose)
            if is_first_sentence and sentences.asserts(item) and not sentences.is_condition(prose, last_was=True):
                asserted = item
            if isinstance(item, Text | Formula):
                prose.append(item)
                is_first_sentence &= not sentences.ends_sentence(prose)
        if asserted and not at_once:
            message = f"this claim may be of {quoted(asserted.span.text, 30)}, or keep the conclusion that it inherits"
            raise self._heading.error(message, _MOVE)
        return False

    def formula(self) -> Formula:
        assertions: list[int] = []
        prose: list[Element] = []  # that has been passed
        statements = [block for block in self._home if block.called or block.doubt]  # which the formula is inside
        is_condition = is_subordinate = False
        for position, (item, within) in enumerate(self._from(self._start), self._start):
            if any(block not in within for block in statements) or self._ends_search(item, prose, assertions):
                break
            self._refuse_doubt(item)
            if isinstance(item, Formula) and sentences.is_denied(prose):
                raise self._heading.error("the formula after this claim is denied, and not asserted", _MOVE)
            if isinstance(item, Block) and item.called:
                statements.append(item)
            elif _is_display(item):
                if assertions:
                    raise self._competing(assertions[0], position)
                if sentences.is_premise(prose):
                    raise self._heading.error("the display after this claim is supposed, and not asserted", _MOVE)
                return self._whole(position)
            elif isinstance(item, Text) and sentences.RELATION.fullmatch(item.text):
                raise self._heading.error(f"the {quoted(item.text)} after this claim is not in a formula", _MOVE)
            elif sentences.asserts(item) and not (is_condition := sentences.is_condition(prose, is_condition)):
                assertions.append(position)
                is_subordinate = sentences.is_subordinate(prose)
            is_in_title = any(block.is_heading or item in block.title for block in within)
            if not is_in_title and (isinstance(item, Text | Formula) or (isinstance(item, Break) and prose)):
                prose.append(item)
                if not assertions and sentences.may_have_stated(prose):
                    break
        if assertions[1:]:
            raise self._competing(*assertions[:2])
        if not assertions or is_subordinate:
            raise self._heading.error("this claim has no `show`, and no displayed formula follows it closely", _MOVE)
        return self._whole(assertions[0])

    def _ends_search(self, item: Element, prose: list[Element], assertions: list[int]) -> bool:
        if prose and isinstance(item, Block) and item.is_heading:
            return True
        if not assertions:
            return False
        # A formula that stands right after the claim is its own, once its sentence is over.
        is_first = prose[:1] == [self._entries[assertions[0]][0]]
        return _begins_claim(item) or (is_first and sentences.ends_sentence(prose))

    def _refuse_doubt(self, item: Element) -> None:
        doubts = [item] if isinstance(item, Uncertainty) else []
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
        if sequel := self._sequel(formula, position, entered[0] if entered else None):
            message = f"the formula after this claim goes on at line {sequel.span.place.line}"
            raise self._heading.error(message, "Give each formula a claim of its own, or use a `show` line.")
        return formula

    def _sequel(self, formula: Formula, position: int, entered: Block | None) -> Element | None:
        """What goes on with the formula, or stands beside it in a block or a macro that begins after the claim."""
        prose: list[Element] = []
        is_next = is_before_display = True
        for item, around in self._from(position + 1):
            opener = item.opener if isinstance(item, Formula) else item.span
            is_beside = entered in around or opener[:2] == formula.opener[:2]
            if not is_next and (_begins_claim(item) or not (is_beside or is_before_display)):
                break
            if is_beside:
                self._refuse_doubt(item)
                if _is_display(item) or sentences.asserts_more(item, prose):
                    return item
            if isinstance(item, Text | Formula):
                prose.append(item)
            is_connected = not sentences.ends_sentence([formula]) and sentences.is_connected(prose[:6])
            if is_connected or sentences.continues(formula, item, is_next):
                return item
            is_next &= isinstance(item, Mark | Break | Command | Block | Label)
            is_before_display &= not (_is_display(item) or (isinstance(item, Block) and item.is_heading))
        return None
