"""Putting other values for the letters of a formula, on the page and before it is read.

So it works alike for vectors, functions and measures, and inside any phrase. Matching only suggests values. What makes
an instance true is that `filled` replaces each letter everywhere, with brackets, and that nothing is captured.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from verify.language.latex import symbols
from verify.language.latex.items import Item, ends_operand, has, is_bracket, kinds, span_of, split, starts_operand, walk
from verify.language.latex.notation import ACCENTS, BIG, FONTS, LINKS, SCRIPTS
from verify.reviews.links import notation
from verify.reviews.links.notation import OPERATORS, SEPARATORS
from verify.reviews.links.spelling import latex_of

Run: TypeAlias = Sequence[Item]
Values: TypeAlias = Mapping[str, Run]
HOLE = "hole"  # its value names a variable, and its parts are how that is written
DUMMY = "."  # begins the name of a bound letter, which any other letter may replace
_INDEX = "#"  # names the hole for the index, in the value of a family
_BREAKS = (*SEPARATORS, *LINKS)
_MARKS = (*SCRIPTS, "'")
_BINDERS = (*BIG, *OPERATORS)
_PREFIXES = ("-", *notation.PREFIXES, *OPERATORS)
_MOST_GUESSES = 24


def key_of(symbol: Run) -> str:
    """`x_1` is one variable, and `x_i` stands for the family `x_`. A power is no part of either."""
    name = [item for item in symbol if item.kind != "^" or notation.is_label(item)]
    if any(item.kind == "_" and has(item.parts, ["letter"]) for item in name):
        return latex_of([item for item in name if item.kind not in SCRIPTS]) + "_"
    return latex_of(name)


def letters_of(items: Run) -> set[str]:
    return {item.value for item in walk(items) if item.kind == "letter"}


def bound_in(items: Run) -> set[str]:
    r"""The letters that a sum, an integral, a mean, a derivative, `\mapsto` or a set in it may bind."""
    found: set[str] = set()
    for place, item in enumerate(items):
        below = next((each.parts for each in items[place + 1 : place + 2] if each.kind == "_"), ())
        if item.kind in (*_BINDERS, r"\nabla", r"\partial") or has(below, (r"\sim", "in", "=", "<=")):
            found.update(notation.subjects(below))
        if item.kind == r"\int" and (integral := _integral(items[place:])):
            found.update(integral.letters)
        elif item.kind == r"\mapsto":
            found |= letters_of(items[max(place - 1, 0) : place])
        elif item.value == r"\{\}" and has(item.parts, (":", r"\mid")):
            found.update(notation.subjects(split(item.parts, (":", r"\mid"))[0][0]))
        found |= bound_in(item.parts)
    return found


def _integral(items: Run) -> notation.Integral | None:
    pending = list(reversed(items))
    return notation.take_integral(notation.take_symbol(pending), pending)


def operands(items: Run) -> Iterator[list[Item]]:
    """At any depth, each with its scripts and arguments, and without a last power."""
    pending = list(reversed(items))
    while pending:
        is_applied = symbols.is_lettering(pending[-1]) or pending[-1].kind == HOLE or pending[-1].kind[0] == "\\"
        run = notation.take_operand(pending) if is_applied else notation.take_symbol(pending)
        if starts_operand(run[0]) or run[0].kind == HOLE:
            yield run[:-1] if run[-1].kind == "^" and latex_of(run[-1].parts).isdigit() else run
        for item in run:
            if item.kind not in (HOLE, *ACCENTS, *FONTS):
                yield from operands(item.parts)


class Schema:
    """Formulas that share some variables."""

    def __init__(self, runs: Sequence[Run], variables: Collection[str], keeps_kin: bool = False) -> None:
        """With `keeps_kin`, a symbol such as `x_t` or `x^*` is known to have nothing to do with the variable `x`."""
        self.bound = {letter for run in runs for letter in bound_in(run)}
        self.dummies = {letter for letter in self.bound if not any(notation.has_free(run, [letter]) for run in runs)}
        self.variables, self._keeps_kin = variables, keeps_kin
        self.fixed: set[str] = set()  # variables that must stay as they are
        self.runs = [self._with_holes(run) for run in runs]

    def _with_holes(self, items: Run) -> list[Item]:
        pending, done = list(reversed(items)), []
        while pending:
            run = notation.take_symbol(pending)
            if notation.is_derivative(run[0]) and has(run[0].parts[1].parts[1:2], ["letter"]):
                self.fixed |= {run[0].parts[1].parts[1].value} & {*"xyztsuvw"}
            key, length = self._variable(run, pending) if symbols.is_lettering(run[0]) else ("", 0)
            if key:
                done.append(Item(HOLE, tuple(run[:length]), span_of(run), key, run[0].tokens))
            for item in run[length:]:
                is_name = item.kind in (*ACCENTS, *FONTS) and symbols.is_lettering(item)
                done.append(item if is_name else item._replace(parts=tuple(self._with_holes(item.parts))))
        return done

    def _variable(self, run: Run, pending: Run) -> tuple[str, int]:
        """That this symbol begins with, and how many items it takes."""
        name = run[:-1] if run[-1].kind == "^" and not notation.is_label(run[-1]) else run
        stem = [item for item in name if item.kind not in SCRIPTS]
        below = next((item.parts for item in name if item.kind == "_"), ())
        letter, family = latex_of(run[:1]), latex_of(stem) + "_"
        if letter in self.dummies and len(name) == 1:
            return DUMMY + letter, 1
        if letters_of(run[:1]) & self.bound:
            self.fixed.add(DUMMY + letter)
            self.fixed.update((letter, family, latex_of(name)))
        if below and family in self.variables and name[-1].kind == "_":
            return family, len(stem)
        if latex_of(name) in self.variables:
            return latex_of(name), len(name)
        is_derived = has(name[1:2], ["'"]) and is_bracket(pending) or (below and not starts_operand(below[0]))
        if is_derived and letter in self.variables:  # as `f'(x)` and `\mu_{\perp}` are
            return letter, 1
        is_entry = letters_of(below) & {*self.bound, *self.variables, *"ij"}
        is_decorated = len(name) > 1 or run[0].kind in ACCENTS
        if is_decorated and (not self._keeps_kin or is_entry or is_bracket(pending) or run[0].kind in ACCENTS):
            kin = latex_of(run[0].parts) if run[0].kind in ACCENTS else letter
            self.fixed.update(key for key in self.variables if re.match(rf"{re.escape(kin)}(?![a-zA-Z])", key))
        return "", 0

    def allows(self, values: Values) -> bool:
        """Whether all that must stay does, and nothing is captured."""
        changes = moved(values)
        renamed = {key[1:]: value[0].value for key, value in changes.items() if key[0] == DUMMY}
        bound = {renamed.get(letter, letter) for letter in self.bound}
        brought = (value for key, value in changes.items() if key[0] != DUMMY)
        free = {letter for value in brought for letter in letters_of(filled(value, {_INDEX: ()})) - bound_in(value)}
        kept = {letter for run in self.runs for letter in letters_of(run)} - self.bound
        is_apart = len(bound) == len(self.bound) and bound.isdisjoint(free | kept)
        return self.fixed.isdisjoint(changes) and is_apart


def holes(items: Run) -> set[str]:
    return {item.value for item in walk(items) if item.kind == HOLE}


def filled(items: Run, values: Values) -> list[Item]:
    if _is_shift(items) and values.get(items[0].value):
        return _shifted(placed(values[items[0].value], (), items[1:]), _offset(items))
    done: list[Item] = []
    for place, item in enumerate(items):
        if place and _is_term(items[place - 1], values):
            continue  # the index has gone into the term
        if _is_term(item, values):
            term = filled(values[item.value], {_INDEX: filled(items[place + 1].parts, values)})
            done += placed(term, done, items[place + 2 :])
        elif item.kind != HOLE:
            done.append(item._replace(parts=tuple(filled(item.parts, values))) if item.parts else item)
        elif item.value in values:
            done += placed(values[item.value], done, items[place + 1 :])
        else:
            done += item.parts
    return done


def _is_term(item: Item, values: Values) -> bool:
    r"""Whether it is a family `a_` whose value is a formula of the index, such as `\|g_t\|^2`."""
    return item.kind == HOLE and item.value.endswith("_") and _INDEX in holes(values.get(item.value, ()))


def _with_index(items: Run, letter: str) -> list[Item]:
    return [
        Item(HOLE, (item,), item.span, _INDEX, item.tokens)
        if item.kind == "letter" and item.value == letter
        else item._replace(parts=tuple(_with_index(item.parts, letter)))
        for item in items
    ]


def _terms(pattern: Run, target: Run, values: Values) -> Iterator[Values]:
    """For a pattern that begins with `a_t`, where `t` is bound."""
    family, index = pattern[0].value, pattern[1].parts[0].value
    letter = latex_of(values.get(index, pattern[1].parts[0].parts))
    for end in range(1, len(target) + 1):
        run, rest = target[:end], target[end:]
        if has(run, ("+", "-", *_BREAKS)) or (has(rest[:1], _MARKS) and not has(pattern[2:3], _MARKS)):
            continue
        is_letter = len(run) == 2 and kinds(run[1].parts) == ["letter"] and run[1].kind == "_"
        if letter in letters_of(run) and not (is_letter or bound_in(run)):
            yield from matches(pattern[2:], rest, {family: _with_index(run, letter), **values})


def _is_shift(items: Run) -> bool:
    return len(items) == 3 and items[0].kind == HOLE and bool(_offset(items))


def _offset(items: Run) -> int:
    """The whole number that is added last, as in `t + 1`."""
    is_added = len(items) > 2 and items[-2].kind in ("+", "-") and items[-1].kind == "digit"
    is_plain = is_added and items[-1].value.isdigit() and ends_operand(items[:-2]) | (items[-3].kind == HOLE)
    return int(items[-2].kind + items[-1].value) if is_plain and not has(items, _BINDERS) else 0


def _shifted(items: Run, step: int) -> list[Item]:
    total, base = _offset(items) + step, list(items[:-2] if _offset(items) else items)
    sign, span = "+" if total > 0 else "-", span_of(items)
    return [*base, Item(sign, (), span, sign), Item("digit", (), span, str(abs(total)))] if total else base


def placed(value: Run, before: Run, after: Run) -> Run:
    """With brackets, unless it plainly needs none between these neighbours."""
    if not value:
        return value
    last, first = (kinds(before[-1:]) or [","])[0], (kinds(after[:1]) or [","])[0]
    if last in _BREAKS and first in _BREAKS and not has(value, _BREAKS):
        return value
    rest = list(reversed(value))
    notation.take_operand(rest)
    is_term = last in (*_BREAKS, "+", "-") and first in (*_BREAKS, "+", "-") and not has(before, _BINDERS)
    if not rest and (symbols.is_lettering(value[0]) or value[0].kind == "group"):
        is_symbol = all(item.kind in _MARKS for item in value[1:])
        is_power = value[-1].kind == "^" and not notation.is_label(value[-1])
        is_clear = first != "^" or not is_power
        if first in ("_", "'"):
            is_clear = is_symbol and not has(value, SCRIPTS)
    elif has(value, (*_BREAKS, r"\mapsto")) or (has(value, _BINDERS) and first not in _BREAKS):
        is_clear = False
    elif has(value, ("+", "-", r"\pm", r"\cup", r"\cap", r"\setminus", r"\oplus", r"\vee", r"\wedge")):
        is_clear = is_term and (last in _BREAKS or (last == "+" and value[0].kind != "-"))
    else:
        is_clear = is_term
    return value if is_clear else [Item("group", tuple(value), span_of(value), "()", value[0].tokens)]


def matches(pattern: Run, target: Run, values: Values) -> Iterator[Values]:
    """Values that may make the one into the other."""
    if not pattern or not target:
        if not pattern and not target:
            yield values
        return
    if _is_shift(pattern) and not has(target, _BREAKS) and has(target, ["letter"]):
        pattern, target = pattern[:1], _shifted(target, -_offset(pattern))
    first = pattern[0]
    if first.value.endswith("_") and has(pattern[1:2], ["_"]) and kinds(pattern[1].parts) == [HOLE]:
        yield from _terms(pattern, target, values) if pattern[1].parts[0].value[0] == DUMMY else ()
    if first.kind != HOLE:
        if first.kind == target[0].kind and (first.value == target[0].value or first.kind[0] in "\\<>"):
            for inner in matches(first.parts, target[0].parts, values):
                yield from matches(pattern[1:], target[1:], inner)
        return
    for end in range(1, len(target) - len(pattern) + 2) if pattern[1:] else [len(target)]:
        run = target[:end]
        if has(run, _BREAKS) or not (starts_operand(run[0]) or run[0].kind in _PREFIXES) or not ends_operand(run):
            continue
        if has(target[end : end + 1], _MARKS) and not has(pattern[1:2], _MARKS):
            continue
        value = run[0].parts if len(run) == 1 and run[0].value == "()" and not has(run[0].parts, _BREAKS) else run
        is_letter = bool(value) and symbols.is_lettering(value[0]) and set(kinds(value[1:])) <= {"'"}
        if first.value[0] == DUMMY and kinds(value) != ["letter"]:
            continue
        is_same = latex_of(values.get(first.value, value)) == latex_of(value)
        if value and is_same and (is_letter or not first.value.endswith("_")):
            yield from matches(pattern[1:], target[end:], {**values, first.value: value})


class Targets:
    """The operands of some formulas."""

    def __init__(self, runs: Iterable[Run]) -> None:
        runs = list(runs)
        self.sides = {latex_of(side) for run in runs for side in split(run, LINKS)[0]}
        self.letters = {letter for run in runs for letter in letters_of(run)}
        self.text = " ".join(map(latex_of, runs))
        self.texts = {latex_of(operand): operand for run in runs for operand in operands(run)}
        self.by_head: dict[str, list[Run]] = defaultdict(list)
        for operand in self.texts.values():
            self.by_head[_head(operand)].append(operand)

    def guesses(self, anchors: Sequence[Run], seeds: Sequence[Values] = ({},)) -> list[Values]:
        """Each makes some of the anchors into operands that are here, and those that do so for most come first."""
        found = [(values, 0) for values in seeds]
        for anchor in sorted(anchors, key=lambda each: (each[0].kind == HOLE, -len(holes(each)))):
            more = [
                (new, count + 1)
                for values, count in found
                for target in self.by_head.get(_head(filled(anchor, values)), ())
                for new in islice(matches(anchor, target, values), 3)
            ]
            unique = {
                frozenset((key, latex_of(run)) for key, run in values.items()): (values, count)
                for values, count in (*found, *more)
            }
            found = sorted(unique.values(), key=lambda pair: -pair[1])[:_MOST_GUESSES]
        return [values for values, _ in found]


def _head(operand: Run) -> str:
    return latex_of(operand[:1]) if symbols.is_lettering(operand[0]) else operand[0].kind


def moved(values: Values) -> dict[str, Run]:
    """Those that change something."""
    return {key: value for key, value in values.items() if latex_of(value) != key.strip(DUMMY + "_")}


def text_of(values: Values) -> str:
    def pair(key: str, value: Run) -> tuple[str, str]:
        index = next((latex_of(item.parts) for item in walk(value) if item.kind == HOLE), "")
        return f"{key}{index}" if index else key.rstrip("_"), latex_of(filled(value, {}))

    changes = sorted(pair(*each) for each in moved(values).items())
    return ", ".join(f"${new}$ for ${old}$" for old, new in changes if old[0] != DUMMY)
