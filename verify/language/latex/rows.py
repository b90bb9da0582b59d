"""A display as formulas and links: its rows joined, and its spacing, punctuation and margins set aside."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from verify.language.latex.items import Item, Note, ends_operand, fault, has, split, starts_operand
from verify.language.latex.notation import CONNECTIVES, LINKS, QUALIFIERS
from verify.language.latex.spacing import GAPS, SPACES, tidy
from verify.language.latex.structure import Sheet, structured
from verify.language.source import Span

_PUNCTUATION = (",", ".", ";")
_WORDS = ("remark", "word", "reference")
_RESUMES = (*LINKS, *QUALIFIERS, "+", "-", "*", "/")
_BETWEEN_CHAINS = (",", ";", *QUALIFIERS, *CONNECTIVES)
REASON = re.compile(r"[,(\[ ]*(by|since|because|using|from|due to|a\.s\.|almost surely)(?!\w)", re.IGNORECASE)


class PrintedLink(NamedTuple):
    left: Sequence[Item]
    sign: Item
    right: Sequence[Item]
    notes: Sequence[Note]  # from its sign to the next


@dataclass(frozen=True)
class Display:
    formulas: list[list[Item]]  # a row that carries on the one before is joined to it
    sheet: Sheet

    def links(self) -> Iterator[PrintedLink]:
        """Each relation outside brackets, with its two sides. The conditions after a chain are among them."""
        found = []
        for formula in self.formulas:
            for chain in split(formula, _BETWEEN_CHAINS)[0]:
                sides, signs = split(chain, LINKS)
                found += [(left, sign, right) for (left, right), sign in zip(pairwise(sides), signs)]
        starts = [sign.tokens[0] for _, sign, _ in found]
        for link, start, end in zip(found, [0, *starts[1:]], [*starts[1:], len(self.sheet.tokens)]):
            yield PrintedLink(*link, [note for note in self.sheet.notes if start <= note.token < end])


def display_of(tokens: Sequence[tuple[str, Span]]) -> Display:
    items, sheet = structured(tokens)
    formulas: list[list[Item]] = []
    was_closed = False
    for raw in split(items, ["row"])[0]:
        row = _without_margins(raw, formulas[-1] if formulas else [], sheet.notes)
        is_closed = False
        while row and row[-1].kind in (*SPACES, *_PUNCTUATION):
            is_closed |= row.pop().kind in _PUNCTUATION
        if not (tidied := tidy(row)):
            continue
        if formulas and tidied[0].kind in LINKS:
            _take_reason(formulas[-1], sheet.notes)
        if not formulas:
            formulas.append(tidied)
        elif doubt := _doubt(formulas[-1], was_closed, row, tidied):
            formulas.append([doubt, *tidied])
        elif _carries_on(formulas[-1], was_closed, row, tidied):
            formulas[-1] += [tidied[0]._replace(is_apart=True), *tidied[1:]]
        else:
            formulas.append(tidied)
        was_closed = is_closed
    return Display(formulas, sheet)


def _take_reason(above: list[Item], notes: list[Note]) -> None:
    """Brackets that stand apart at the end of a row, in the middle of a chain, hold a note."""
    if len(above) > 2 and above[-1].value == "()" and above[-2].kind == "," and above[-2].is_apart:
        note, _ = above.pop(), above.pop()
        notes.append(Note("margin", (note,), note.tokens[0]))


def _carries_on(above: list[Item], was_closed: bool, row: list[Item], tidied: list[Item]) -> bool:
    first, both_relate = tidied[0], has(above, LINKS) and has(tidied, LINKS)
    if first.kind.startswith("\\") and first.kind not in LINKS and was_closed and both_relate:
        return False
    if not ends_operand(above) or not (starts_operand(first) or first.kind in ("-", "not")):
        return True
    if first.kind != "-" or was_closed:
        return False
    return not both_relate or row[0].kind == "gap" or (row[0].kind == "&" and row[1].kind in GAPS)


def _doubt(above: list[Item], was_closed: bool, row: list[Item], tidied: list[Item]) -> Item | None:
    """A fault, unless the row plainly carries on or is plainly new."""
    first = tidied[0]
    if first.kind in LINKS and any(item.kind == "," and item.is_apart for item in above):
        return fault(first.span, (), "this row can be read in two ways: several formulas above it could carry on here")
    if _carries_on(above, was_closed, row, tidied):
        return None
    is_set_off = was_closed or (not has(row[:2], ["gap"]) and (first.kind != "-" or has(row, ["&"])))
    if is_set_off and has(above, LINKS) and has(tidied, LINKS):
        return None
    message = "this row can be read in two ways: as a new formula, or as more of the row above"
    remedy = "End the row above with a comma if this one is new. If it carries on, start it with `&\\quad` and a sign."
    return fault(first.span, (), message, remedy)


def _without_margins(row: list[Item], above: list[Item], notes: list[Note]) -> list[Item]:
    """Less the words after a formula, which join the notes. They reach to where the formula plainly resumes."""
    kept: list[Item] = []
    position = 0
    while position < len(row):
        if not _starts_margin(row, position, kept, above):
            kept.append(row[position])
            position += 1
            continue
        end = position + 1
        while end < len(row) and not _resumes(row, end):
            end += 1
        notes.append(Note("margin", tuple(tidy(row[position:end])), row[position].tokens[0]))
        position = end
    return kept


def _starts_margin(row: list[Item], position: int, kept: list[Item], above: list[Item]) -> bool:
    item = row[position]
    first = item.parts[0] if item.value in ("()", "[]") and item.parts else item
    if first.kind not in _WORDS:
        return False
    before = [other for other in kept if other.kind not in (*SPACES, *_PUNCTUATION)]
    if not ends_operand(before or above) or not (has(before, LINKS) or has(above, LINKS)):
        return False
    space = next((other.kind for other in reversed(kept) if other.kind != "thin"), "")
    is_last = all(other.kind in (*SPACES, *_PUNCTUATION) for other in row[position + 1 :])
    if first.kind == "word":  # which may be a name
        return is_last and (space == "&" or (space == "gap" and first is not item))
    if not before:  # on a row of its own
        return bool(REASON.match(first.value)) or not has(row[position:], LINKS)
    return space in GAPS or (first is item and has(before, LINKS)) or bool(REASON.match(first.value))


def _resumes(row: list[Item], position: int) -> bool:
    following = next((item.kind for item in row[position:] if item.kind not in SPACES), "")
    is_after_words = row[position - 1].kind in (*_WORDS, *_PUNCTUATION) or row[position - 1].value == "()"
    return row[position].kind in GAPS and following in _RESUMES and is_after_words
