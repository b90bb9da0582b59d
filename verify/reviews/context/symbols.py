"""What can be told of a formula from its tokens alone: its symbols, and what it is about."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from verify.language.tex.document import TexToken
from verify.language.tex.vocabulary import REFERENCES, TEXT_BOXES
from verify.reviews.context.setting import Tokens

_LAYOUT = re.compile(
    r"[ ~&]|\\(?:[ ,;:!]|left|right|middle|(?:no)?limits|nonumber|notag|allowbreak|hiderel|[bB]igg?[lrm]?"
    r"|math(?:rel|bin)|\w+style|qed\w*)"
)
_UNPRINTED = {*REFERENCES, *[r"\label", r"\tag", r"\begin", r"\end", r"\hspace", r"\phantom"]}
_FONT = re.compile(r"\\(?:math(?!op|rel|bin)\w+|b[mf]|boldsymbol|cal|(?:wide)?(?:hat|tilde)|bar|overline|vec|dot|v|c)")
_LETTER = re.compile(
    r"[^\W\d_]|\\(?i:(?:var)?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma"
    r"|tau|upsilon|phi|chi|psi|omega)|ell)"
)
_STANDARD = re.compile(r"\\mathbbm?[RNZQCEP]|\\mathrmd")
_BINDERS = [r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf", r"\bigcup", r"\bigcap"]
_SEPARATOR = re.compile(r"\\\\|\\q?quad")
_DEFINING = re.compile(r":=|\\(?:coloneqq?|triangleq|doteq|gets|leftarrow)")
_RELATION = re.compile(
    rf"{_DEFINING.pattern}|[=<>≤≥≠∈:]|\\(?:[lg]eq?(?:slant)?|[lg]t|neq?|in|notin|sim|equiv|colon"
    r"|lesssim|gtrsim|su[bp]set\w*|(?:succ|prec)\w*)"
)
_COMMA = re.compile("[,;]")
_DOTS = re.compile(r"\\[lc]?dots\w?|\.+")
_INDEX = re.compile(r"[a-z](?:[+-]1)?(?:,[a-z](?:[+-]1)?)*")


class WrittenSymbol(NamedTuple):
    stem: str  # the letter, with its font and accents
    name: str  # with primes and a subscript too. All of `x_t`, `x_s` and `x_{t+1}` are `x_`
    tokens: Tokens


def spelt(tokens: Sequence[TexToken]) -> str:
    """Without braces, for comparison."""
    return "".join(text for text, _ in tokens if text not in "{}")


def _after_group(tokens: Tokens, start: int) -> int:
    """The end of one token, or of the brackets that open there."""
    depth = 0
    for index in range(start, len(tokens)):
        text = tokens[index].text
        depth += (text in ("{", "(", "[", r"\{")) - (text in ("}", ")", "]", r"\}"))
        if depth <= 0 and not _FONT.fullmatch(text):
            return index + 1
    return len(tokens)


def _outermost(tokens: Tokens) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(tokens):
        end = _after_group(tokens, start)
        yield start, end
        start = end


def _split(tokens: Tokens, signs: re.Pattern[str]) -> tuple[list[Tokens], list[str]]:
    """The parts between the signs that stand outside all brackets, and those signs."""
    parts, found, last = [], [], 0
    for start, end in _outermost(tokens):
        if end - start <= 3 and signs.fullmatch(text := spelt(tokens[start:end])):
            parts.append(tokens[last:start])
            found.append(text)
            last = end
    return [*parts, tokens[last:]], found


def _symbol_at(tokens: Tokens, start: int) -> WrittenSymbol | None:
    if not (_FONT.fullmatch(tokens[start].text) or _LETTER.fullmatch(tokens[start].text)):
        return None
    end = _after_group(tokens, start)
    name = stem = spelt(tokens[start:end])
    while end < len(tokens) and tokens[end].text in ("'", "_", "^"):
        after = end + 1 if tokens[end].text == "'" else _after_group(tokens, end + 1)
        script = spelt(tokens[end:after])
        if script[0] == "^" and not re.match(r"\^(?:[*(]|\\(?:star|ast|prime|text|mathrm))", script):
            break
        name += "_" if _INDEX.fullmatch(script[1:]) else script
        end = after
    return None if _STANDARD.fullmatch(stem) else WrittenSymbol(stem, name, tokens[start:end])


def _lone_symbol(tokens: Tokens) -> WrittenSymbol | None:
    """Such as `x_t` or `f(x, y)`, with its arguments."""
    while tokens and tokens[0].text == "{" and _after_group(tokens, 0) == len(tokens):
        tokens = tokens[1:-1]
    if tokens and tokens[0].text == "{":
        end = _after_group(tokens, 0)
        tokens = tokens[1 : end - 1] + tokens[end:]
    if not tokens or not (symbol := _symbol_at(tokens, 0)):
        return None
    rest = tokens[len(symbol.tokens) :]
    is_call = spelt(rest[:1] + rest[-1:]) == "()" and all(map(_LETTER.fullmatch, _arguments(rest)))
    if rest and not is_call:
        return None
    return symbol._replace(tokens=tokens)


def _named(tokens: Tokens) -> WrittenSymbol | None:
    """Before `:=`, also one such as `U^\\mu_a(m)` or `d[X_1; X_2]`."""
    symbol = _lone_symbol(tokens)
    if symbol or not tokens or not (symbol := _symbol_at(tokens, 0)):
        return symbol
    end, name = len(symbol.tokens), symbol.name
    while end < len(tokens) and tokens[end].text in ("^", "_"):
        start, end = end, _after_group(tokens, end + 1)
        name += spelt(tokens[start:end])
    while end < len(tokens) and tokens[end].text in ("(", "["):
        end = _after_group(tokens, end)
    return symbol._replace(name=name, tokens=tokens) if end == len(tokens) else None


def _arguments(brackets: Tokens) -> list[str]:
    return [
        _FONT.sub("", " ".join(text for text, _ in part)).strip("{ }") for part in _split(brackets[1:-1], _COMMA)[0]
    ]


def _lone_symbols(side: Tokens) -> list[WrittenSymbol]:
    parts = [part for part in _split(side, _COMMA)[0] if not _DOTS.fullmatch(spelt(part))]
    symbols = [symbol for part in parts if (symbol := _lone_symbol(part))]
    return symbols if len(symbols) == len(parts) else []


class FormulaShape:
    def __init__(self, written: Sequence[TexToken]) -> None:
        tokens: list[TexToken] = []
        self.words = ""  # those in its text boxes
        source, index = tuple(written), 0
        while index < len(source):
            token, index = source[index], index + 1
            if token.text in _UNPRINTED or token.text in TEXT_BOXES or token.text == r"\operatorname":
                end = _after_group(source, index + (spelt(source[index : index + 1]) == "*"))
                words = spelt(source[index:end])
                self.words += f" {words.lower()}" if token.text in TEXT_BOXES else ""
                if token.text not in _UNPRINTED:
                    tokens.append(token._replace(text=r"\quad" if " " in words else f"\\text{words}"))
                index = end
            elif token.text in (r"\overset", r"\stackrel"):
                end = _after_group(source, index)
                if re.search(r"def|\\triangle|\\Delta|^\.$", spelt(source[index:end])):
                    tokens.append(token._replace(text=":="))
                    end = _after_group(source, end)
                index = end
            elif token.text == "=" and tokens and tokens[-1].text == ":":
                tokens[-1] = token._replace(text=":=")
            elif not _LAYOUT.fullmatch(token.text):
                tokens.append(token)
        while tokens and _SEPARATOR.fullmatch(tokens[-1].text):
            tokens.pop()
        self.ends_sentence = spelt(tokens[-1:]) == "."
        self.tokens = tuple(tokens[:-1] if spelt(tokens[-1:]) in (".", ",", ";") else tokens)
        self.text = spelt(self.tokens)
        self._pieces = [_split(piece, _RELATION) for piece in _split(self.tokens, _SEPARATOR)[0] if piece]
        self.sides, self.relations = self._pieces[0] if self._pieces else ([()], [])
        self.links = sum(len(relations) for _, relations in self._pieces)
        self.has_relation = self.links > 0

    @cached_property
    def symbols(self) -> list[WrittenSymbol]:
        """Without the indices of sums and the like."""
        found, bound, covered = [], set[str](), 0
        outermost = {start for start, _ in _outermost(self.tokens)}
        for index, (text, _) in enumerate(self.tokens):
            if text in _BINDERS and spelt(self.tokens[index + 1 : index + 2]) == "_":
                script = self.tokens[index + 2 : _after_group(self.tokens, index + 2)]
                bound |= {symbol.name for symbol in FormulaShape(script[1:-1] or script).subjects}
            elif index in outermost and _RELATION.fullmatch(text):
                bound.clear()
            elif index >= covered and (symbol := _symbol_at(self.tokens, index)) and symbol.name not in bound:
                found.append(symbol)
            if _FONT.fullmatch(text):
                covered = max(covered, _after_group(self.tokens, index))
        return found

    @cached_property
    def subjects(self) -> list[WrittenSymbol]:
        """What it would introduce after "let": `x` in `x > 0` and in `0 < x < 1`."""
        sides = self.sides
        if len(sides) > 2 and not {"=", ":=", r"\in", ":", r"\colon"} & {*self.relations}:
            return [symbol for side in sides[1:-1] for symbol in _lone_symbols(side)]
        if len(sides) == 2 and re.fullmatch(r"[-\d.]+", spelt(sides[0])):
            return _lone_symbols(sides[1])
        return _lone_symbols(sides[0])

    @cached_property
    def defined(self) -> list[WrittenSymbol]:
        """What it would define after "let", in any of its parts."""
        if self.relations[:1] == ["="] and any(
            _DOTS.fullmatch(spelt(part)) for part in _split(self.sides[1], _COMMA)[0]
        ):
            return []  # a range
        if (
            re.match(r"(?:\\\w*?(?:tilde|cal))*(?:[Oo]|\\Theta|\\Omega)(?:_p)?\(", spelt(self.sides[-1]))
            and self.links == 1
        ):
            return []  # a rate
        return [
            symbol
            for sides, relations in self._pieces
            for side, relation in zip(sides, relations, strict=False)
            if (_DEFINING.fullmatch(relation) or (relation in ("=", r"\equiv") and side is sides[0]))
            and (symbol := _named(side) if _DEFINING.fullmatch(relation) else _lone_symbol(side))
        ]

    def has_sign(self, signs: re.Pattern[str]) -> bool:
        """Outside all brackets."""
        return bool(_split(self.tokens, signs)[1])

    @property
    def overwrites(self) -> bool:
        """As `x = x + 1` does, and `x_{t+1} = x_t + 1` does not."""
        written = [spelt(symbol.tokens) for symbol in self.symbols]
        return any(written.count(spelt(symbol.tokens)) > 1 for symbol in self.defined if len(self.relations) == 1)

    @property
    def says_it_defines(self) -> bool:
        return bool(self.relations and _DEFINING.fullmatch(self.relations[0]))

    @cached_property
    def parameters(self) -> set[str]:
        """Those of what it defines, such as `t` in `V_t = ...`."""
        return {inner.name for symbol in self.defined for inner in FormulaShape(symbol.tokens).symbols[1:]}

    @cached_property
    def quantified(self) -> list[WrittenSymbol]:
        """What follows a `\\forall` in it."""
        starts = (index + 1 for index, token in enumerate(self.tokens) if token.text == r"\forall")
        return [symbol for start in starts for symbol in FormulaShape(self.tokens[start : start + 12]).subjects]
