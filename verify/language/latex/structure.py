"""Nesting TeX's tokens as a reader sees them: commands over their arguments, and brackets around their contents.

Braces print nothing, so they leave no item. Notes over relations, under braces and in tags are collected apart.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from verify.language import limits
from verify.language.errors import InputError, quoted
from verify.language.latex import notation
from verify.language.latex.brackets import paired, too_deep
from verify.language.latex.items import Item, Note, are_adjacent, fault, has, kinds, merged, split, values
from verify.language.latex.notation import ACCENTS, BARS, BIG, BRACKETS, CALLED, FONTS, LINKS, SCRIPTS, SYNONYMS
from verify.language.latex.spacing import tidy
from verify.language.names import GREEK, VARIANTS, is_styled, plain_name
from verify.language.source import Span

_ARITIES = dict.fromkeys((*ACCENTS, *FONTS, r"\text", r"\sqrt"), 1) | {r"\frac": 2, r"\binom": 2}
_JOINED = {("<", "="): "<=", (">", "="): ">=", (":", "="): ":=", ("=", ":"): ":=", ("=", "="): "="}
_JOINED |= {("thin", "thin"): "gap", (".", "."): "..", ("..", "."): "...", (r"\not", "="): "!="}
_JOINED |= {(r"\not", "in"): "not in", (r"\arg", r"\min"): r"\argmin", (r"\arg", r"\max"): r"\argmax"}
_LENGTH = re.compile(r" ?-?[0-9.]+ ?[a-z]{2}")
_NAMED_LENGTH = r"[-0-9.]*\\(?:jot|[a-z]+skip(?:amount)?)"
_LONGEST_LENGTH = 13  # in tokens
# Blackboard letters from before there was a font: `I\!R`, `1\kern-.3em l`.
_BACKSPACE = r" ?(?:(?:\\! ?)+|\\(?:m?kern|[mh]skip) ?-[0-9.]+[a-z]{2} ?|\\hspace\{-[0-9.]+[a-z]{2}\} ?)"
_OVERPRINTED = re.compile(rf"I{_BACKSPACE}[ENPR]|1{_BACKSPACE}[1lI]")
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_HALF_OPEN = "half-open array"  # after `\left\{`, it is `cases`
_MORE_LETTERS = {"ell", "varpi", "varkappa", *(f"var{name}" if name[0].isupper() else f"up{name}" for name in GREEK)}
_GREEK_VARIANTS = {"ϵ": "epsilon", "ε": "varepsilon", "ϕ": "phi", "φ": "varphi", "ϑ": "vartheta", "ς": "varsigma"}


class NumberedToken(NamedTuple):
    text: str
    span: Span
    number: int

    @property
    def kind(self) -> str:
        return SYNONYMS.get(self.text, self.text)


@dataclass
class Sheet:
    """The tokens of one formula or display, and those that are set aside from its items."""

    tokens: list[NumberedToken]
    notes: list[Note] = field(default_factory=list)
    settings: set[int] = field(default_factory=set)  # the arguments that set a label, a colour, a length or a layout


def structured(tokens: Sequence[tuple[str, Span]]) -> tuple[list[Item], Sheet]:
    sheet = Sheet([NumberedToken(text, span, number) for number, (text, span) in enumerate(tokens)])
    return paired(_Reader(sheet.tokens, sheet).flat()), sheet


def _numbers(tokens: Sequence[NumberedToken]) -> tuple[int, ...]:
    return tuple(token.number for token in tokens)


def _text(tokens: Sequence[NumberedToken]) -> str:
    return "".join(token.text for token in tokens)


class _Reader:
    def __init__(self, tokens: Sequence[NumberedToken], sheet: Sheet, depth: int = 0) -> None:
        self.pending = list(reversed(tokens))
        self.sheet = sheet
        self.depth = depth
        self.last: NumberedToken  # the end of the argument that was last taken

    def flat(self) -> list[Item]:
        """The items, with their brackets not yet paired."""
        items: list[Item] = []
        while self.pending:
            token = self.pending.pop()
            try:
                found = self._items(token)
                if token.text == "{" and len(found) > 1:
                    found = [*self._faults_of_braces(token, items, found), *found]
            except InputError as error:
                found = [fault(token.span, (token.number,), error.message, error.remedy)]
            for item in found:
                items.append(_joined(items, item))
        items = _with_bare_functions(items)
        for position, item in enumerate(items):
            if command := {r"\over": r"\frac", r"\choose": r"\binom"}.get(item.kind):
                sides = (tidy(paired(side)) for side in (items[:position], items[position + 1 :]))
                return [item._replace(kind=command, parts=tuple(Item("argument", tuple(s), item.span) for s in sides))]
        return items

    def _items(self, token: NumberedToken) -> list[Item]:
        kind, span = token.kind, token.span
        for letter in notation.SETTINGS.get(token.text, ""):
            if letter == "m":
                self._setting(token)
            elif self.pending and self.pending[-1].text == "[":
                self.sheet.settings.update(_numbers(self._optional(token)))
        match kind:
            case _ if kind == " " or kind in notation.UNPRINTED or kind in notation.SETTINGS:
                if kind.startswith((r"\big", r"\Big")) and self._peek() in _ANGLES:
                    self.pending[-1] = self.pending[-1]._replace(text=_ANGLES[self._peek()])
                return []
            case "I" | "1" if found := _OVERPRINTED.match(_text([token, *self.pending[: -_LONGEST_LENGTH - 4 : -1]])):
                run = [token]
                while len(_text(run)) < found.end():
                    run.append(self.pending.pop())
                face = _plain(run[-1] if kind == "I" else token)._replace(tokens=_numbers(run))
                return [Item(r"\mathbb", (face,), span.to(run[-1].span), r"\mathbb")]
            case r"\raisebox":  # which may make a script of anything but a sign that is one already
                self._setting(token)
                items = self._prose(token)
                return (
                    items
                    if kinds(items) == [r"\top"]
                    else [self._command(token, [Item("argument", tuple(items), span)])]
                )
            case r"\vcenter":
                if _text(boxes := self._raw(token)).count(".}") == 2:  # the colon of `:=`, set on the axis
                    return [Item(":", (), span, ":", _numbers(boxes))]
                return self._flat(boxes, token)
            case r"\eqno":
                number, self.pending = self.pending[::-1], []
                self.sheet.notes.append(Note("tag", tuple(tidy(paired(self._flat(number, token)))), token.number))
                return []
            case r"\Set":
                inside = self._nested(self._raw(token), token)
                return [Item("group", inside.parts, inside.span, r"\{\}", (token.number,))]
            case r"\xrightarrow":
                below = [self._nested(self._optional(token), token)] if self._peek() == "[" else []
                return [self._command(token, [*below, self._argument(token)])]
            case r"\condition":  # of the package breqn
                self._skip("*")
                return [Item("if", (), span, "if", (token.number,)), *self._prose(token)]
            case r"\hspace":
                return [] if self._setting(token).startswith("-") else [Item("gap", (), span)]
            case r"\kern" if length := _LENGTH.match(_text(self.pending[:-_LONGEST_LENGTH:-1])):
                self.sheet.settings.update(self.pending.pop().number for _ in length[0])
                return (
                    [] if "-" in length[0] else [Item("thin" if length[0].endswith("mu") else "gap", (), span, r"\,")]
                )
            case r"\phantom":
                return [Item("gap", (), span)] if re.search(r"[=<>]|\\[lg]e", self._setting(token)) else []
            case "{":
                self.pending.append(token)
                items = self._flat(self._raw(token), token)
                return [items[0]._replace(kind="thin")] if kinds(items) == [","] else items
            case "}":
                raise span.error("this `}` closes nothing")
            case "row":
                self._skip("*")
                if re.match(rf"\[(?:{_LENGTH.pattern}|{_NAMED_LENGTH}) ?\]", _text(self.pending[:-_LONGEST_LENGTH:-1])):
                    self.sheet.settings.update(_numbers(self._optional(token)))
            case r"\frac" | r"\binom":
                return [self._command(token, [self._argument(token), self._argument(token)])]
            case r"\sqrt":
                degree = self._optional(token) if self._peek() == "[" else []
                degrees = [self._nested(degree[1:-1], token)._replace(tokens=_numbers(degree))] if degree else []
                if degrees and not degrees[0].parts:
                    self.sheet.settings.update(degrees.pop().tokens)
                return [self._command(token, [self._argument(token), *degrees])]
            case r"\mathrm":
                self._skip("*")
                return self._upright(token)
            case _ if kind in (*SCRIPTS, *ACCENTS, *FONTS):
                return [self._command(token, self._argument(token).parts)]
            case _ if kind in notation.SWITCHES:
                return self._switched(token)
            case r"\substack":
                return [i._replace(kind="and") if i.kind == "row" else i for i in self._flat(self._raw(token), token)]
            case r"\overset":
                return self._stacked(token)
            case r"\underbrace":
                items = self._flat(self._raw(token), token)
                if self._peek() == ("_" if "under" in token.text else "^"):
                    script = self.pending.pop()
                    self.sheet.settings.add(script.number)
                    words = self._nested(self._raw(script), token).parts
                    self.sheet.notes.append(Note("brace", words, token.number, tuple(tidy(paired(items)))))
                return items
            case r"\tag" | r"\intertext":
                self._skip("*")
                words = tuple(tidy(paired(self._prose(token))))
                self.sheet.notes.append(Note("tag" if kind == r"\tag" else "between rows", words, token.number))
                return [] if kind == r"\tag" else [Item("row", (), span)]
            case "reference":
                self._skip("*")
                tokens = [token, *(self._optional(token) if self._peek() == "[" else []), *(label := self._raw(token))]
                return [Item(kind, (), span.to(self.last.span), _text(label), _numbers(tokens))]
            case r"\text":
                return self._prose(token)
            case r"\begin" | r"\end":
                return self._environment(token)
            case _ if kind in notation.OPENING or kind in notation.CLOSING:
                return self._sized(token, "open" if kind in notation.OPENING else "close")
            case _ if kind in BARS:
                return [Item(BARS[kind], (), span, "open" if kind[1] == "l" else "close", (token.number,))]
            case r"\E" | r"\Var" | r"\Cov" | r"\abs" | r"\floor" | r"\ceil":
                raise span.error(f"{quoted(kind)} is not defined", "Define it in the paper with `\\newcommand`.")
        return [_plain(token)]

    def _peek(self) -> str:
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def _skip(self, text: str) -> None:
        if self.pending and self.pending[-1].text == text:
            self.sheet.settings.add(self.pending.pop().number)

    def _until(self, owner: NumberedToken, opener: str, closer: str) -> list[NumberedToken]:
        tokens, depth = list[NumberedToken](), 1
        while self.pending:
            token = self.pending.pop()
            depth += (token.text == opener) - (token.text == closer)
            if not depth:
                self.last = token
                return tokens
            tokens.append(token)
        raise owner.span.error(f"the `{closer}` of {quoted(owner.text)} is missing")

    def _optional(self, owner: NumberedToken) -> list[NumberedToken]:
        """An argument in square brackets, with them."""
        return [self.pending.pop(), *self._until(owner, "[", "]"), self.last]

    def _raw(self, owner: NumberedToken, depth: int = 0) -> list[NumberedToken]:
        r"""One argument: what is in braces, or else one token. A command brings its own, as in `x^\frac12`."""
        if self._peek() in ("", "}"):
            raise owner.span.error(f"{quoted(owner.text)} lacks an argument")
        if depth >= limits.LATEX_NESTING:
            raise too_deep(owner.span)
        self.last = token = self.pending.pop()
        if token.text == "{":
            return self._until(owner, "{", "}")
        tokens = [token]
        for _ in range(_ARITIES.get(token.kind, 0)):
            inner = self._raw(token, depth + 1)
            tokens += [token._replace(text="{"), *inner, self.last._replace(text="}")]
        return tokens

    def _setting(self, owner: NumberedToken) -> str:
        self._skip("*")
        tokens = self._raw(owner)
        self.sheet.settings.update(_numbers(tokens))
        return _text(tokens)

    def _flat(self, tokens: Sequence[NumberedToken], owner: NumberedToken) -> list[Item]:
        if self.depth >= limits.LATEX_NESTING:
            raise too_deep(owner.span)
        return _Reader(tokens, self.sheet, self.depth + 1).flat()

    def _nested(self, tokens: Sequence[NumberedToken], owner: NumberedToken) -> Item:
        return Item("argument", tuple(tidy(paired(self._flat(tokens, owner)))), owner.span.to(self.last.span))

    def _argument(self, owner: NumberedToken) -> Item:
        is_braced = self._peek() == "{"
        tokens = self._raw(owner)
        digits = _text([*tokens, *self.pending[-1:]])
        decimal = _text([*tokens, *self.pending[:-3:-1]])  # `n^1.5`
        is_decimal = len(decimal) == 3 and decimal[1] == "." and decimal[::2].isdigit()
        digits = decimal if is_decimal else digits
        if owner.text in SCRIPTS and not is_braced and (is_decimal or (len(digits) == 2 and digits.isdigit())):
            remedy = f"Write `{owner.text}{{{digits}}}`, or put `\\cdot` between the digits."
            message = f"`{owner.text}{digits}` takes only its first digit, which can be read in two ways"
            raise owner.span.error(message, remedy)
        return self._nested(tokens, owner)

    def _command(self, token: NumberedToken, parts: Sequence[Item]) -> Item:
        return Item(token.kind, tuple(parts), token.span.to(self.last.span), token.text, (token.number,))

    def _switched(self, token: NumberedToken) -> list[Item]:
        r"""`{\rm gap}` is `\mathrm{gap}`. The font lasts to the end of its braces or its cell."""
        scope = []
        depth = 0
        while self.pending and (depth or self.pending[-1].kind not in ("&", "row")):
            scope.append(self.pending.pop())
            depth += (scope[-1].text == "{") - (scope[-1].text == "}")
        font, end = token._replace(text=notation.SWITCHES[token.text]), scope[-1] if scope else token
        return self._flat([font, token._replace(text="{"), *scope, end._replace(text="}")], token)

    def _stacked(self, token: NumberedToken) -> list[Item]:
        note, items = self._nested(self._raw(token), token).parts, self._flat(self._raw(token), token)
        is_operator = token.text == r"\underset" and has(items, (*CALLED, r"\mathbb"))
        if len(items) == 1 and (items[0].kind in BIG or is_operator):
            return [*items, Item("_" if token.text == r"\underset" else "^", note, token.span)]
        if len(items) != 1 or items[0].kind not in (*LINKS, *notation.CONNECTIVES, "->"):
            return [self._command(token, [Item("argument", tuple(part), token.span) for part in (note, items)])]
        if items[0].kind == "=" and "".join(values(note)).lower() in ("def", "def.", ".", "delta", r"\triangle"):
            return [items[0]._replace(kind=":=")]
        self.sheet.notes.append(Note("relation", note, items[0].tokens[0]))
        return items

    def _faults_of_braces(self, brace: NumberedToken, before: Sequence[Item], inside: Sequence[Item]) -> list[Item]:
        r"""In `{a+b}^2` and `\log{a+b}`, the source groups what the page does not."""
        owner = next((item.kind for item in reversed(before) if item.kind not in (*SCRIPTS, "thin")), "")
        is_operand = self._peek() in SCRIPTS or owner in CALLED or owner in BIG
        if is_operand and has(paired(inside), ("+", "-", "/")):
            message = "these braces can be read in two ways: they group in the source, but print nothing"
            return [fault(brace.span, (), message, "Use round brackets if their contents belong together.")]
        return []

    def _upright(self, token: NumberedToken) -> list[Item]:
        tokens = self._raw(token)
        word = _text([part for part in tokens if part.kind not in ("thin", " ", "{", "}", *notation.UNPRINTED)])
        if not (word.isascii() and word.isalpha()) or _OVERPRINTED.match(_text(tokens)):
            return self._flat(tokens, token)
        return [_word(word, token, token.span.to(self.last.span), _numbers(tokens))]

    def _prose(self, token: NumberedToken) -> list[Item]:
        r"""`\text{...}`, which may have `$` formulas in it."""
        items: list[Item] = []
        runs: list[list[NumberedToken]] = [[]]
        depth = start = 0
        for part in self._raw(token):
            depth += (part.text == "{") - (part.text == "}")
            if part.text == "$" and (len(runs) % 2 or depth == start):  # a deeper one belongs to an inner text
                runs.append([])
                start = depth
            else:
                runs[-1].append(part)
        span = token.span.to(self.last.span)
        for number, run in enumerate(runs):
            printed = _unstyled(run)
            text = " ".join("".join(map(_as_prose, printed)).split())
            if number % 2:
                items += self._flat(run, token)
            elif phrase := notation.PHRASES.get(text.lower().strip(",. ").replace(" ", "_") or text):
                items.append(Item(phrase, (), span, text, _numbers(run), is_apart=text.startswith(",")))
            elif text.isascii() and text.isalpha() and len(text) == len(printed):
                items.append(_word(text, token, span, _numbers(run)))
            else:
                items.append(Item("remark" if text else "thin", (), span, text, _numbers(run)))
        if len(runs) > 1:
            self.sheet.settings.update(number for item in items if not item.value for number in item.tokens)
            items = [item for item in items if item.value or item.kind != "thin"]
        is_bold = any(part.kind in notation.BOLD for part in runs[0]) and not has(items, ("remark", "thin", *LINKS))
        return [Item(r"\mathbf", tuple(tidy(paired(items))), span, r"\mathbf")] if is_bold and items else items

    def _environment(self, token: NumberedToken) -> list[Item]:
        name = self._setting(token).rstrip("*")
        is_start = token.text == r"\begin"
        if is_start and name in (*notation.LAYOUTS, "array"):
            if self._peek() == "[" and _text(self.pending[:-4:-1]) in ("[t]", "[b]", "[c]"):
                self.sheet.settings.update(_numbers(self._optional(token)))
            if name in ("alignedat", "array"):
                self._setting(token)
        if name in notation.LAYOUTS:
            return []
        if not is_start:
            raise token.span.error(f"this ends the environment {quoted(name)}, which has not begun")
        items = self._flat(self._until(token, r"\begin", r"\end"), token)
        self._setting(token)
        if name == "array" and self._peek() == r"\right" and _text(self.pending[:-3:-1]) == r"\right.":
            name = _HALF_OPEN
        if name == "array" and has(paired(items), LINKS):  # used to align a chain
            return items
        rows = []
        for row in split(paired(items), ["row"])[0]:
            cells = tuple(Item("cell", tuple(tidy(cell)), token.span) for cell in split(row, ["&"])[0])
            if any(cell.parts for cell in cells):
                rows.append(Item("cells", cells, row[0].span.to(row[-1].span)))
        return [Item("table", tuple(rows), token.span.to(self.last.span), name, (token.number,))]

    def _sized(self, token: NumberedToken, side: str) -> list[Item]:
        bracket, *rest = self._raw(token) or [token]
        kind = BARS.get(bracket.text) or _ANGLES.get(bracket.text, bracket.kind)
        if rest or kind not in (".", "/", "|", r"\|", *BRACKETS, *BRACKETS.values()):
            raise token.span.error(f"{quoted(token.text)} needs a bracket after it")
        return [] if kind == "." else [Item(kind, (), token.span.to(bracket.span), side, (bracket.number,))]


def _unstyled(text: Sequence[NumberedToken]) -> list[NumberedToken]:
    """Less sizes and fonts, and the braces that hold them."""
    styles = (*notation.UNPRINTED, *notation.SWITCHES, *notation.TEXT_STYLES, *notation.BOLD, r"\text")
    kept = [part for part in text if part.kind not in styles]
    has_command = any(len(part.text) > 1 and part.kind not in ("thin", "gap") for part in kept)
    return kept if has_command else [part for part in kept if part.text not in "{}"]


def _as_prose(token: NumberedToken) -> str:
    return " " if token.kind in ("thin", "gap") else token.text + " " * (len(token.text) > 2)


def _joined(before: list[Item], item: Item) -> Item:
    """The item, or the one sign that it makes with the last before it, which is then taken off."""
    pair = (before[-1].kind if before else "", item.kind)
    if pair == ("!", "=") and are_adjacent(before[-1], item):
        message = "`!=` can be read in two ways: a factorial and `=`, or `\\ne`"
        return fault(before.pop().span, item.tokens, message, "Write `\\ne`, or put a space after the `!`.")
    if item.kind == "_" and kinds(before[-2:]) == ["^", "/"]:  # a split fraction, `{}^1/_2`
        slash, top = before.pop(), before.pop()
        sides = top._replace(kind="argument"), item._replace(kind="argument")
        return merged(r"\frac", [top, slash, item])._replace(parts=sides)
    if pair == (r"\{", "table") and item.value == _HALF_OPEN:
        return item._replace(value="cases", tokens=before.pop().tokens + item.tokens)
    return merged(_JOINED[pair], [before.pop(), item]) if pair in _JOINED else item


def _with_bare_functions(items: list[Item]) -> list[Item]:
    """With letters that spell just `log` or `max` made that function."""
    result: list[Item] = []
    # The letters of one run are numbered as consecutively as they stand.
    runs = groupby(enumerate(items), lambda pair: pair[1].tokens[0] - pair[0] if pair[1].kind == "letter" else None)
    for _, pairs in runs:
        run = [item for _, item in pairs]
        word = "".join(values(run)) if run[0].kind == "letter" else ""
        is_function = word in notation.BARE_FUNCTIONS and len(word) == len(run)
        result += [merged(SYNONYMS.get(f"\\{word}", f"\\{word}"), run, word)] if is_function else run
    return result


def _word(word: str, font: NumberedToken, span: Span, tokens: tuple[int, ...]) -> Item:
    command = {"var": r"\Var", "cov": r"\Cov", "P": r"\Pr", "Prob": r"\Pr"}.get(word) or SYNONYMS.get(f"\\{word}")
    for kind in (command, f"\\{word}"):
        if kind in CALLED or kind in BIG or kind == r"\arg":
            return Item(kind, (), span, f"\\{word}", tokens)
    if len(word) > 1:
        return Item("word", (), span, word, tokens)
    letter = Item("letter", (), span, word, tokens)
    if word == "e" or font.text == r"\mathit":
        return letter
    return Item(r"\mathrm", (letter,), span, font.text if font.text in (r"\mathsf", r"\mathtt") else r"\mathrm")


def _plain(token: NumberedToken) -> Item:
    kind, name = token.kind, token.kind.removeprefix("\\")
    item = Item(kind, (), token.span, token.text, (token.number,))
    form = unicodedata.decomposition(kind[0])
    if kind.isascii() and kind.isdigit():
        return item._replace(kind="digit")
    if form.startswith("<super>") and unicodedata.digit(kind[0], None) is not None:
        return item._replace(kind="^", parts=(item._replace(kind="digit", value=str(unicodedata.digit(kind))),))
    if kind != name and (name in GREEK or name in VARIANTS or name in _MORE_LETTERS):
        return item._replace(kind="letter", value=name)
    is_letter = len(kind) == 1 and kind.isalpha() and plain_name(kind).isascii()
    if is_letter and not form.startswith(("<super>", "<sub>")) and not is_styled(kind):
        return item._replace(kind="letter", value=_GREEK_VARIANTS.get(kind) or plain_name(kind))
    return item
