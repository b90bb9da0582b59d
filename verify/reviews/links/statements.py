"""What a formula or a display states: its links, each with the conditions that are written beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from verify.language.latex import conditions, remarks, symbols
from verify.language.latex.doubts import Doubt
from verify.language.latex.items import Item, Note, ends_operand, fault, has, kinds, split, values, walk
from verify.language.latex.notation import LINKS, ORDERS, QUALIFIERS
from verify.language.latex.ranges import comma_parts
from verify.language.latex.rows import Display
from verify.reviews.links import notation
from verify.reviews.links.schemas import bound_in, letters_of

_LIMITS = ("->", r"\xrightarrow")
_JOINING = re.compile(r"^[ ,]*(?:where|with|so|and|hence|thus|s\.t|such that|or equivalently|i\.e)\b|:$", re.IGNORECASE)
_ARROWS = ("implies", "iff")
_MOST_BETWEEN = 500  # characters of source, between two displays of one chain


@dataclass(eq=False)
class Relation:
    left: Sequence[Item]
    sign: Item
    right: Sequence[Item]
    first: Relation | None = None  # of its chain, if that is another
    given: list[Relation] = field(default_factory=list)  # its conditions, and the formula that it is derived from
    general: list[str] = field(default_factory=list)  # the names that it is said to hold for all values of
    is_condition: bool = False
    is_step: bool = False  # it is said only to imply another formula, or to follow from one
    is_qualified: bool = False  # by something that was not understood
    is_beside_doubt: bool = False  # it is qualified only because another row is, which may be meant for all
    is_sequel: bool = False  # it is a step whose arrows begin rows, as in a calculation
    is_inexact: bool = False  # a note on the sign may change what it means
    converse: Relation | None = None  # that it is said to be equivalent to
    fault: Item | None = None

    @property
    def items(self) -> list[Item]:
        return [*self.left, self.sign, *self.right]


def relations_in(display: Display) -> list[Relation]:
    """In the order of the text."""
    found: list[Relation] = []
    for formula in _formulas(display):
        if formula[0].kind == "fault" and not formula[0].tokens and found:  # it may be more of the row above
            found[-1].fault = formula[0]
        found += _steps(formula)
    if found and has(found[0].left[:1], ("+", "*")):
        found[0].fault = fault(found[0].left[0].span, (), "this carries on from something before the display")
    found.sort(key=lambda relation: relation.sign.tokens[0])
    starts = [relation.sign.tokens[0] for relation in found]
    own = {relation for relation in found if relation.is_qualified}
    for relation, start, end in zip(found, [0, *starts[1:]], [*starts[1:], len(display.sheet.tokens)]):
        relation.fault = relation.fault or next((item for item in walk(relation.items) if item.kind == "fault"), None)
        for note in display.sheet.notes:
            if start <= note.token < end and not _is_harmless(note, display.sheet.notes):
                is_on_sign = note.place == "relation" and note.token == relation.sign.tokens[0]
                relation.is_inexact |= is_on_sign and not has(note.items, ["reference"])
                own.update([relation] * (is_on_sign or note.place not in ("brace", "relation", "between rows")))
                for other in found if note.place == "margin" else [relation]:
                    other.is_qualified |= is_on_sign or note.place not in ("brace", "relation")
    if last := next((relation for relation in reversed(found) if not relation.is_condition), None):
        for relation in found:  # a condition at the very end may be meant for every row
            is_covered = relation.is_condition or relation.given or last.is_step
            relation.is_qualified |= bool(last.given) and not is_covered
    for relation in found:
        relation.is_beside_doubt = relation.is_qualified and relation not in own
    return found


def carry_on(earlier: list[Relation], later: list[Relation]) -> None:
    """Gives a display that begins with a relation sign the last side of the display just before it."""
    if not (earlier and later) or later[0].left or later[0].fault or later[0].is_step:
        return
    last, first = earlier[-1], later[0]
    here, there = first.sign.span, (last.right or [last.sign])[-1].span
    is_close = here.source is there.source and 0 < here.start - there.start < _MOST_BETWEEN
    if not is_close or last.fault or last.is_condition or last.is_step or last.given:
        return
    if last.right:
        first.left, first.is_qualified = last.right, True  # by the words between
    elif last.left and last.sign.kind == first.sign.kind:  # the sign is repeated at the break
        first.left, first.is_qualified = last.left, first.is_qualified or last.is_qualified
        earlier.pop()


def noted_in(display: Display) -> Iterator[Relation]:
    r"""What its notes state: `since x > 0` in the margin, and `\le 1` or a name under a brace."""
    bound = {letter for formula in display.formulas for letter in bound_in(formula)}
    for note in display.sheet.notes:
        items = list(note.items)
        if note.braced and items and bound.isdisjoint(letters_of(note.braced) - bound_in(note.braced)):
            is_name = kinds(items) in (["letter"], ["letter", "_"]) and items[0].value.isupper()
            if is_name or kinds(items) == ["digit"]:
                items.insert(0, items[0]._replace(kind="=", value="=", parts=()))
            if items[0].kind == ":=":
                items[0] = items[0]._replace(kind="=")
            is_plain = not has(list(walk(items)), ("remark", "word", "reference", "fault", "if", "forall"))
            if is_plain and items[0].kind in ("=", "in", *ORDERS) and not has(note.braced, (*LINKS, ",")):
                yield from _chain([*note.braced, *items])[:1]
        elif note.place == "margin":
            with suppress(Doubt):
                stated = _qualified(grounds) if (grounds := remarks.grounds(note, display.sheet.notes)) else []
                yield from (each for each in stated if not (each.is_qualified or each.is_condition or each.given))


def _is_harmless(note: Note, notes: Sequence[Note]) -> bool:
    with suppress(Doubt):
        return not remarks.grounds(note, notes) or note.place != "relation"
    return False


def _formulas(display: Display) -> Iterator[list[Item]]:
    """A brace around several rows makes no formula of them."""
    for formula in display.formulas:
        if kinds(formula) == ["table"] and formula[0].value in ("cases", "dcases"):
            for row in formula[0].parts:
                items: list[Item] = []
                for cell in row.parts:
                    is_new = has(items, LINKS) and has(cell.parts, LINKS) and not has(cell.parts[:1], QUALIFIERS)
                    items += [cell._replace(kind="if", parts=()), *cell.parts] if is_new else cell.parts
                yield _trimmed(items) or [row]
        else:
            yield formula


def _trimmed(items: Sequence[Item]) -> list[Item]:
    kept = list(items)
    while has(kept[-1:], (",", ".", ";")):
        kept.pop()
    return kept[1:] if has(kept[:1], (",", ";")) else kept


def _steps(formula: Sequence[Item]) -> list[Relation]:
    runs, arrows = split(formula, _ARROWS)
    stages = [_qualified(_trimmed(run)) for run in runs]
    asserted = [[relation for relation in stage if not relation.is_condition] for stage in stages]
    for place, arrow in enumerate(arrows):
        earlier, later = [each for stage in stages[: place + 1] for each in stage], asserted[place + 1]
        for relation in later:
            relation.given += earlier
            relation.is_qualified |= not stages[place]
        if arrow.kind == "iff":
            for relation in later:
                relation.converse = asserted[place][0] if len(later) == len(asserted[place]) == 1 else None
                relation.is_inexact |= not relation.converse
    for relation in (relation for stage in asserted for relation in stage):
        relation.is_step = bool(arrows)
        relation.is_sequel = bool(arrows) and all(arrow.is_apart and arrow.kind == "implies" for arrow in arrows)
    return [relation for stage in stages for relation in stage]


def _qualified(items: Sequence[Item]) -> list[Relation]:
    if has(items[:1], QUALIFIERS):  # `\forall x \in A: ...`
        end = next((n for n, item in enumerate(items) if item.kind == ":" or (item.kind == "," and item.is_apart)), 0)
        end = end or len(_parts(items[1:])[0]) + 1
        items = [*items[end + 1 :], *items[:end]]
    (body, *scopes), marks = split(items, QUALIFIERS)
    for place, scope in enumerate(scopes):  # a row that begins with a relation goes on with the chain
        end = next((n for n, item in enumerate(scope) if item.kind in LINKS and item.is_apart), 0)
        if end and has(scope[:end], LINKS) and has(body, LINKS) and len(scopes) == 1:
            body, scopes[place] = [*_trimmed(body), *scope[end:]], scope[:end]
    first, *others = _parts(_trimmed(body))
    trailing = [part for part in others if _is_range(part) and not _is_range(first)]
    stated = [relation for part in (first, *others) if part not in trailing for relation in _chain(part)]
    parts = [*trailing, *(part for scope in scopes for part in _parts(_trimmed(scope)))]
    given = [relation for part in parts for relation in _chain(part)]
    general = [
        name
        for mark, scope in zip(marks, scopes)
        for part in _parts(_trimmed(scope))
        for name in notation.subjects(part)
        if mark.kind == "forall"
    ]
    general += [name for part in trailing if has(part, ("...", "in")) for name in notation.subjects(part)]
    has_words = any(item.kind == "word" and _JOINING.search(item.value) for item in items)
    is_vague = (
        has_words
        or has(items, ("or", "exists", "not", "remark", "as", "->", ":"))
        or any(not has(part, LINKS) and not symbols.symbols_listed(part) for part in (*parts, *others))
    )
    is_plain = all(_are_apart(before, after, items) for before, after in pairwise([first, *others]))
    for relation in stated:
        relation.given, relation.general, relation.is_qualified = list(given), general, is_vague or not is_plain
        is_list = any(item.kind == "," and (item.is_apart or relation.sign.kind == "=") for item in relation.left)
        relation.is_inexact = is_list or has(items, ("or", "exists", "not"))
    for relation in given:
        relation.is_condition, relation.is_qualified = bool(stated), not stated
    return [*stated, *given]


def _are_apart(before: list[Item], after: list[Item], items: Sequence[Item]) -> bool:
    """They are not in `0 < a, b < 1`."""
    between = next((mark for mark, item in pairwise(items) if item is after[0] and mark.kind == ","), None)
    try:
        if between:
            conditions.check_comma(before, between, after)
    except Doubt:
        return False
    return True


def _is_range(part: Sequence[Item]) -> bool:
    inside = notation.unbracketed(part)
    return bool(inside) and conditions.is_bound(inside) and (len(list(walk(inside))) < 16 or has(inside, ["in"]))


def _parts(items: Sequence[Item]) -> list[list[Item]]:
    """The formulas between commas and connectives."""
    parts = []
    for run in split([_as_connective(items, place) for place in range(len(items))], ("and", "or"))[0]:
        shadow, start = [item._replace(kind="=") if item.kind in (*LINKS, *_LIMITS) else item for item in run], 0
        for part in comma_parts(shadow):
            parts.append(_trimmed(run[start : start + len(part)]))
            start += len(part) + 1
    return [part for part in parts if part] or [[]]


def _as_connective(items: Sequence[Item], place: int) -> Item:
    """Words such as "where" set two formulas apart."""
    item, before = items[place], _trimmed(items[:place])
    if item.kind not in ("remark", "word") or not _JOINING.search(item.value) or not has(items[place:], LINKS):
        return item
    return item._replace(kind="and") if not before or (has(before, LINKS) and ends_operand(before)) else item


def _chain(items: Sequence[Item]) -> list[Relation]:
    if values(items) == ["()"]:
        items = items[0].parts
    sides, signs = split(items, LINKS if has(items, [":"]) else (*LINKS, *_LIMITS))
    chain = [Relation(left, sign, right) for (left, right), sign in zip(pairwise(sides), signs) if sign.kind in LINKS]
    return chain[:1] + [replace(relation, first=chain[0], given=[], general=[]) for relation in chain[1:]]
