"""The formulas of one paper as syntax, and what the paper as a whole shows of its symbols."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from verify.language.errors import InputError
from verify.language.latex import symbols
from verify.language.latex.items import Item, has, walk
from verify.language.latex.notation import RELATIONS
from verify.language.latex.rows import Display, display_of
from verify.language.source import Node
from verify.language.tex import document
from verify.language.tex.document import Formula, Paper, Text, TexToken
from verify.reviews.context.setting import Tokens, Typed
from verify.reviews.links import iterates, notation
from verify.reviews.links.events import states_events
from verify.reviews.links.kinds import Uses
from verify.reviews.links.operators import count_rates
from verify.reviews.links.phrases import Habits, Phraser, Unchosen, pattern_of
from verify.reviews.links.rates import as_rate, is_fully_read
from verify.reviews.links.spelling import latex_of, name_for, plain_text
from verify.reviews.links.statements import Relation, carry_on, relations_in

_MOST_READINGS = 4
_UP_TO_A_FACTOR = (r"\lesssim", r"\gtrsim")
_CHANGES = re.compile(
    r"(?:line|place|occurrence|appearance) to (?:line|place|occurrence|appearance|the next|another)"
    r"|generic (?:\w+ )?constant|constant.* (?:(?:may|can|might) (?:\w+ )?(?:vary|change|differ)|necessarily the same)"
)
_OTHER_BASE = re.compile(r"\blog(?:arithm)?s .*\bbase (?:2|two|10|ten)\b|\bbase (?:2|two|10|ten) log")
_LAPLACIAN = re.compile(r"laplacian|laplace.* operator")
_LIMIT = re.compile(
    r"(?<![\\a-zA-Z:^])(?<!_\{)(\\[a-zA-Z]+|[a-zA-Z]) ?\\(?:to(?![a-z])|(?:long)?rightarrow"
    r"|downarrow|uparrow|[sn]earrow) ?\+?(?!\\math)(-?(?:\\[a-zA-Z]+|\w))"
)
_SIZES = {"small": "0", "large": r"\infty"}
_LOEWNER = {r"\preceq": "<=", r"\preccurlyeq": "<=", r"\succeq": ">=", r"\succcurlyeq": ">="}
_SIGNS = {"+": (">=", ">"), r"\ge0": (">=", ">="), ">0": (">", ">"), "++": (">", ">")}  # at most, and at least


class Parse(NamedTuple):
    node: Node
    choice: str  # what tells it from the other readings


class Lexicon:
    def __init__(self, paper: Paper, typed: Iterable[Typed]) -> None:
        self.habits = Habits()
        self._displays: dict[Tokens, Display | None] = {}
        self._relations: dict[Tokens, list[Relation]] = {}
        self._parses: dict[tuple[Relation, bool], list[Parse]] = {}
        self._kinds: dict[str, set[str | None]] = defaultdict(set)
        self.elastic: set[str] = set()  # symbols that do not stand for one thing that we know
        for words, inline in _sentences(paper):
            constants = (each.tokens for each in inline if _CHANGES.search(words) and re.match(r"[cCK]\b", each.latex))
            self.elastic.update(latex_of(symbol) for tokens in constants for symbol in self.symbols(tokens))
            for row in (row for each in inline for row in self._rows(each.tokens)):
                self.habits.iterated |= iterates.named_in(words, row)
            if _OTHER_BASE.search(words):
                self.elastic.add(r"\log")
            if _LAPLACIAN.search(words) and any(r"\Delta" in each.latex for each in inline):
                self.elastic.add(r"\Delta")
        formulas = [item.tokens for item, _ in document.walk(paper.items) if isinstance(item, Formula)]
        rows = [row for tokens in formulas for row in self._rows(tokens)]
        self.wandering = _with_several_limits(paper)  # an `O` of these may be meant in either
        self.is_complex = any(item.kind == r"\mathbb" and plain_text(item) == "C" for row in rows for item in walk(row))
        for row in rows:
            self.habits.note(row)
            self.habits.iterated |= iterates.shown_in(row)
        for each in typed:
            for symbol in self.symbols(each.symbol)[:1]:
                self._kinds[pattern_of(symbol)].add(each.kind)
        shown = (item for item, _ in document.walk(paper.items) if isinstance(item, Formula) and item.is_display)
        for earlier, later in pairwise(shown):
            carry_on(self.relations(earlier.tokens), self.relations(later.tokens))
        self.uses = Uses(self.habits.forms)
        self.uses.hints.learn(paper, self._modulus)
        for tokens in formulas:
            self.uses.learn(self.nodes(self.relations(tokens)) or [parse.node for parse in self._term(tokens)[:1]])

    def _modulus(self, formula: Formula) -> Node | None:
        rows = self._rows(formula.tokens)
        parses = self.read(rows[0]) if len(rows) == 1 and not self.relations(formula.tokens) else []
        return parses[0].node if len(parses) == 1 else None

    def _term(self, tokens: Sequence[TexToken]) -> list[Parse]:
        rows = self._rows(tokens)
        return self.read(rows[0]) if len(rows) == 1 and len(rows[0]) > 1 and not self.relations(tokens) else []

    def nodes(self, relations: Iterable[Relation]) -> list[Node]:
        """In their likeliest readings."""
        return [parse.node for relation in relations for parse in self.parses(relation)[:1]]

    def display(self, tokens: Sequence[TexToken]) -> Display | None:
        if (key := tuple(tokens)) not in self._displays:
            self._displays[key] = None
            with suppress(InputError, RecursionError):
                display = display_of(key)
                self._displays[key] = replace(display, formulas=[notation.evened(row) for row in display.formulas])
        return self._displays[key]

    def _rows(self, tokens: Sequence[TexToken]) -> list[list[Item]]:
        return display.formulas if (display := self.display(tokens)) else []

    def relations(self, tokens: Sequence[TexToken]) -> list[Relation]:
        if (key := tuple(tokens)) not in self._relations:
            self._relations[key] = relations_in(display) if (display := self.display(key)) else []
        return self._relations[key]

    def symbols(self, tokens: Sequence[TexToken]) -> list[list[Item]]:
        return [symbol for row in self._rows(tokens) for symbol in symbols_in(row)]

    def heads(self, tokens: Sequence[TexToken]) -> set[str]:
        """The patterns of the symbols, in the margins too."""
        notes = display.sheet.notes if (display := self.display(tokens)) else []
        return {*map(pattern_of, self.symbols(tokens)), *(head for note in notes for head in heads_in(note.items))}

    def typed(self, typed: Iterable[Typed]) -> dict[str, list[Typed]]:
        """By pattern. What is said of `A_1` may not hold of `A_2`, so only its kind is kept."""
        table = defaultdict(list)
        for each in typed:
            for row, symbol in zip(self._rows(each.symbol), self.symbols(each.symbol)):
                below = [part for item in symbol if item.kind == "_" for part in item.parts]
                if has(below, ["digit"]) and not has(below, ["letter"]):
                    each = replace(each, kind="real" if each.kind == "integer" else each.kind, properties=())
                if len(row) == len(symbol):
                    table[pattern_of(symbol)].append(each)
                elif (found := self.read(row)) and found[0].node.kind == "phrase":
                    table[found[0].node.value].append(each)
        return table

    def _is_function(self, head: str) -> bool | None:
        said = self._kinds[head] - {None}
        if said & {"function", "measure"}:
            return None if said & {"real", "integer", "matrix"} else True
        return None if not said or said & {"random", "other", "set", "event"} else False

    def parses(self, relation: Relation, is_guard: bool = False) -> list[Parse]:
        """None at all for a relation that says nothing exact. A guard must be read at its strongest."""
        if (key := (relation, is_guard)) not in self._parses:
            sign = relation.sign._replace(kind="=") if relation.sign.kind == ":=" else relation.sign
            is_loewner = sign.kind in _LOEWNER and not is_guard  # it is read at one vector, which is too weak a guard
            sign = sign._replace(kind=_LOEWNER[sign.kind]) if is_loewner else sign
            is_exact = (
                sign.kind in (*RELATIONS, *_UP_TO_A_FACTOR) and relation.left and relation.right and not relation.fault
            )
            is_exact = is_exact or (states_events(relation.items) and not relation.fault)
            is_fixed = not any(notation.is_elastic(side, self.elastic) for side in (relation.left, relation.right))
            items = _with_number_set(relation.left, sign, relation.right, is_guard)
            if is_exact and sign.kind in _UP_TO_A_FACTOR:
                items = as_rate(relation.left, sign, relation.right)
            is_fixed = is_fixed and not (is_guard and count_rates(items))  # its constant is not ours to choose
            self._parses[key] = self.read(items) if is_exact and is_fixed and not relation.is_inexact else []
            if not all(is_fully_read(parse.node, items) for parse in self._parses[key]):
                self._parses[key] = []
            if is_loewner:
                self._parses[key] = [_in_loewner_order(parse) for parse in self._parses[key]]
        return self._parses[key]

    def read(self, items: Sequence[Item]) -> list[Parse]:
        found: list[Parse] = []
        waiting: list[tuple[dict[int | str, int], tuple[str, ...]]] = [({}, ())]
        while waiting:
            choices, words = waiting.pop(0)
            try:
                node = Phraser(self.habits, self._is_function, choices).read(items)
            except Unchosen as doubt:
                texts = [text if "$" in text or " the " in text else "" for text in doubt.readings]
                for number, text in enumerate(texts):
                    waiting.append(({**choices, doubt.key: number}, (*words, text or _REACH[number])))
                if len(found) + len(waiting) > _MOST_READINGS:
                    return []
            except (InputError, RecursionError):
                return []
            else:
                found.append(Parse(node, " and ".join(dict.fromkeys(words))))
        return found


_REACH = ("the shorter reach of a function or a `/`", "the longer reach of a function or a `/`")


def _in_loewner_order(parse: Parse) -> Parse:
    sides = parse.node.parts[::2]
    is_reversed = parse.node.parts[1].value == ">="
    return parse._replace(node=Node("loewner", sides[::-1] if is_reversed else sides, parse.node.span))


def _with_number_set(left: Sequence[Item], sign: Item, right: Sequence[Item], is_guard: bool) -> list[Item]:
    r"""`\mathbb{N}` and `\mathbb{R}_+` as inequalities, since they may or may not hold 0."""
    name = plain_text(right[0]) if sign.kind == "in" and has(right[:1], [r"\mathbb"]) else ""
    script = latex_of(right[1].parts).replace(" ", "") if len(right) == 2 else ""
    zero = sign._replace(kind="digit", value="0")
    if name == "R" and script in _SIGNS:
        return [*left, sign._replace(kind=_SIGNS[script][is_guard]), zero]
    if name == "N" and len(right) == 1:
        whole = right[0]._replace(parts=(right[0].parts[0]._replace(value="Z"),))
        is_whole = [sign._replace(kind="and"), *left, sign, whole] if is_guard else []
        return [*left, sign._replace(kind=">" if is_guard else ">="), zero, *is_whole]
    return [*left, sign, *right]


def symbols_in(items: Sequence[Item]) -> Iterator[list[Item]]:
    pending = list(reversed(items))
    while pending:
        run = notation.take_symbol(pending)
        if symbols.is_lettering(run[0]):
            yield run
        for item in run[symbols.is_lettering(run[0]) :]:
            yield from symbols_in(item.parts)


def heads_in(items: Sequence[Item]) -> set[str]:
    return set(map(pattern_of, symbols_in(items)))


def _with_several_limits(paper: Paper) -> set[str]:
    """The letters that tend to one thing here and to another there, or that are small here and large there."""
    limits: dict[str, set[str]] = defaultdict(set)
    word = ""
    for item, _ in document.walk(paper.items):
        if isinstance(item, Formula):
            sized = [(item.latex.strip(), _SIZES[word])] if word in _SIZES else []
            for letter, limit in (*_LIMIT.findall(item.latex), *sized):
                limits[letter].add(limit)
        word = item.text.lower() if isinstance(item, Text) else ""
    return {name_for(letter) for letter, found in limits.items() if len(found) > 1}


def _sentences(paper: Paper) -> Iterator[tuple[str, list[Formula]]]:
    """The words and numbers of each, and its inline formulas."""
    words: list[str] = []
    formulas: list[Formula] = []
    for item, _ in document.walk(paper.items):
        if isinstance(item, Formula) and not item.is_display:
            formulas.append(item)
            words += re.findall(r"^\d+$", item.latex)
        elif isinstance(item, Text) and item.text != ".":
            words.append(item.text.lower())
        elif isinstance(item, Text):
            yield " ".join(words).replace(" - ", " "), formulas
            words, formulas = [], []
