"""Names: a letter with its accents, font, stars and primes, and the subscript of anything but a sequence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt, unknown
from verify.language.latex.items import Item, are_adjacent, kinds, span_of, split, walk
from verify.language.latex.notation import ACCENTS, BIG, CALLED, FONTS, SCRIPTS
from verify.language.latex.trees import tokens_in
from verify.language.names import GREEK, plain_name
from verify.language.source import Node

STARTS = ("letter", "word", *ACCENTS, *FONTS)
_SUFFIXES = {r"\mathbf": "", r"\mathrm": "", r"\mathcal": "cal", r"\mathbb": "bb", r"\mathfrak": "frak"}
_SUFFIXES[r"\underline"] = "under"
_WORDS = {"+": "plus", "-": "minus", "*": "star", "'": "prime", "oo": "inf", "/": "over", "^": "to", r"\nabla": "grad"}
_WORDS |= {",": "", "_": "", "argument": "", "group": "of", r"\partial": "d", r"\mid": "given", r"\parallel": "from"}
_WORDS |= {";": "with", "=": "eq", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "!=": "ne", ":": "through"}
_BRACKET_WORDS = {"||": "abs", r"\|\|": "norm", r"\langle\rangle": "inner", r"\lfloor\rfloor": "floor"}
_BRACKET_WORDS[r"\lceil\rceil"] = "ceil"
_NEEDS_BACKSLASH = {*CALLED.values(), *BIG.values(), *GREEK, "ln", "sqrt", "Pr"}
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec|pmb|textbf)\{([^{}]*)\}")
_LONGEST_WORD = 11


class Symbol(NamedTuple):
    stem: str  # the name without its subscript
    spelling: str  # of the stem: it tells apart what prints differently
    below: Item | None
    above: Item | None  # a superscript that is not a mere mark
    item: Item  # the letter with its accents, which spans the scripts too
    tokens: tuple[int, ...]  # of the stem

    @property
    def name(self) -> str:
        if self.below and not self.below.parts:
            raise doubt("layout", [self.below], "this subscript is empty")
        return f"{self.stem}_{words(self.below.parts)}" if self.below else self.stem

    @property
    def is_bold(self) -> bool:
        return bool(_BOLD.search(self.spelling))


def take_symbol(pending: list[Item]) -> Symbol:
    """Take a name and its scripts off the end of the reversed list."""
    item = pending.pop()
    stem, spelling, tokens = _lettering(item, pending)
    scripts: dict[str, Item] = {}
    while pending and pending[-1].kind in (*SCRIPTS, "'"):
        script = pending.pop()
        item = item._replace(span=item.span.to(script.span))
        parts = [script] if script.kind == "'" else list(script.parts)
        while script.kind != "_" and parts and parts[0].kind in ("*", "'"):
            mark = parts.pop(0)
            stem += "star" if mark.kind == "*" else "'"
            spelling += _spelling_of_sign(mark)
            tokens += mark.tokens + script.tokens
        if parts or script.kind != "'" and not script.parts:
            if script.kind in scripts:
                raise doubt("layout", [item], f"{item.quoted} has two scripts of one kind", "Add brackets.")
            scripts[script.kind] = script._replace(parts=tuple(parts))
    return Symbol(stem, spelling, scripts.get("_"), scripts.get("^"), item, tokens)


def _lettering(item: Item, pending: list[Item]) -> tuple[str, str, tuple[int, ...]]:
    if item.kind in ("letter", "word"):
        return plain_name(item.value), item.value, item.tokens
    if not is_lettering(item):
        raise doubt("unknown", [item], f"{item.quoted} is not a name", "An accent or a font goes on one letter.")
    pending += reversed(item.parts[1:])
    stem, spelling, tokens = _lettering(item.parts[0], pending)
    return stem + _SUFFIXES.get(item.kind, item.kind[1:]), f"{_style(item)}{{{spelling}}}", tokens + item.tokens


def is_lettering(item: Item) -> bool:
    """Whether a name starts here."""
    if item.kind in ("letter", "word"):
        return True
    is_styled = item.kind in STARTS and bool(item.parts) and is_lettering(item.parts[0])
    return is_styled and set(kinds(item.parts[1:])) <= {"_", "'"}


def _style(item: Item) -> str:
    """A font as it was written, since `\\vec x` is not `\\mathbf x`. But a wide accent is the narrow one."""
    return item.kind if item.kind in ACCENTS else item.value.replace(r"\bm", r"\boldsymbol")


def _spelling_of_sign(item: Item) -> str:
    return item.value if item.kind == "*" and item.value not in (r"\ast", "∗") else item.kind


def spelt(items: Sequence[Item]) -> str:
    """Text that is the same just when the items print the same."""
    return "".join(f"<{outline(item)}{spelt(item.parts)}>" for item in items)


def outline(item: Item) -> str:
    """How an item prints, apart from its parts."""
    if item.kind in FONTS:
        return _style(item)
    return item.kind + item.value if item.kind in ("letter", "digit", "word", "remark", "group", "table") else item.kind


def words(items: Sequence[Item], comma: str = "_") -> str:
    """Any LaTeX as a part of a name: `t+1` gives `t_plus_1`, and `\\hat j` gives `jhat`."""
    text, pending = "", list(reversed(items))
    while pending:
        item = pending.pop()
        if item.kind == "fault":
            raise unknown(item)
        if is_lettering(item):
            text += _lettering(item, pending)[0]
        elif item.kind in ("digit", "remark"):
            text += item.value
        elif item.kind in BIG or item.kind in CALLED:
            text += item.kind[1:]
        elif item.kind == "^" and kinds(item.parts) == ["*"]:
            text += "star"
        elif item.kind == ",":
            text += comma
        else:
            word = _BRACKET_WORDS.get(item.value) or _WORDS.get(item.kind, item.kind)
            text += f"_{word}_{words(item.parts, '_and_' if item.kind == 'group' else '_')}_"
    return re.sub("[^A-Za-z0-9]+", "_", text).strip("_")


def symbol_of(items: Sequence[Item]) -> Symbol | None:
    """The plain symbol that these items are, if that is all they are."""
    if not items or not is_lettering(items[0]) or not set(kinds(items[1:])) <= {*SCRIPTS, "'"}:
        return None
    symbol = take_symbol(list(reversed(items)))
    is_simple = not symbol.below or set(kinds(symbol.below.parts)) <= {"digit", "*", *STARTS, *BIG}
    return symbol if is_simple and not symbol.above else None


def name_of(items: Sequence[Item]) -> str | None:
    symbol = symbol_of(items)
    return symbol.name if symbol else None


def symbols_listed(items: Sequence[Item]) -> list[Symbol]:
    """`x, y`, or nothing if any is not a plain symbol."""
    symbols = [symbol_of(part) for part in split(items, [","])[0]]
    return [symbol for symbol in symbols if symbol] if all(symbols) else []


def is_label(script: Item) -> bool:
    """Whether a subscript can only be a tag, such as `\\max` or `*`, and no index."""
    return len(script.parts) == 1 and script.parts[0].kind in ("*", "oo", *BIG)


def letters(items: Sequence[Item]) -> Iterator[str]:
    return (plain_name(item.value) for item in walk(items) if item.kind in ("letter", "word"))


def varying(items: Sequence[Item], context: FormulaContext, allowed: Sequence[str] = ()) -> str | None:
    """A bound variable among these letters."""
    for name in (*letters(items), *decorated_names(items)):
        if name not in allowed and (meaning := context.meaning(name)) and meaning.is_local:
            return name
    return None


def decorated_names(items: Sequence[Item]) -> Iterator[str]:
    """Those with their primes, accents and subscripts, such as `i'` and `i_1`, at any depth."""
    for position, item in enumerate(items):
        scripts = takewhile(lambda script: script.kind in ("_", "'"), items[position + 1 :])
        if name := name_of([item, *scripts]):
            yield name
        yield from decorated_names(item.parts)


def check_run(pending: list[Item], context: FormulaContext) -> None:
    """Refuse letters that run together into a word, as in `2pi`, which LaTeX sets as a product."""
    run: list[Item] = []
    for item in pending[: -_LONGEST_WORD - 1 : -1]:
        if item.kind != "letter" or len(item.value) > 1 or (run and not are_adjacent(run[-1], item)):
            break
        run.append(item)
    letters = "".join(letter.value for letter in run)
    # Nobody writes a product as `loss`, `step` or `MSE`: with a factor twice, or with `e` so placed.
    has_inner_e = "E" in letters[1:] if letters.isupper() else "e" in letters[1:-1]
    is_word = len(letters) > 2 and (len(set(letters)) < len(letters) or has_inner_e)
    for length in range(2, len(run) + 1):
        word = letters[:length]
        is_known = word in _NEEDS_BACKSLASH or word in context.vocabulary.known or context.meaning(word)
        if is_known or (is_word and word == letters):
            command = f"\\{word}" if word in _NEEDS_BACKSLASH - {"Var", "Cov"} else f"\\mathrm{{{word}}}"
            message = f"`{word}` can be read in two ways: as one name, or as `{'*'.join(word)}`"
            raise doubt("name", run[:length], message, f"Write `{command}`, or put spaces between the letters.")


def spell(symbol: Symbol, spellings: dict[tuple[str, int | None], str], indices: int = 0) -> None:
    """Two symbols never share a name. But the entries of a bold vector may be light."""
    spelling = symbol.spelling + spelt(symbol.below.parts if symbol.below else ())
    for key, own in (((symbol.name, None), _BOLD.sub(r"\1", spelling)), ((symbol.name, indices), spelling)):
        if spellings.setdefault(key, own) != own:
            message = f"{symbol.item.quoted} and another symbol of this claim would both be read as `{symbol.name}`"
            remedy = "If they are one thing, write them alike. If not, give one another letter."
            raise doubt("name", [symbol.item], message, remedy)


def node_of(symbol: Symbol, context: FormulaContext, indices: int = 0) -> Node:
    """The name, whose spelling is checked."""
    spell(symbol, context.vocabulary.spellings, indices)
    tokens = symbol.tokens + (tokens_in(symbol.below) if symbol.below else ())
    return Node("NAME", (), span_of([symbol.item]), symbol.name, tokens=tokens)


def check_namesakes(symbol: Symbol, context: FormulaContext) -> None:
    """One symbol never has two names."""
    name, vocabulary = symbol.name, context.vocabulary
    if context.meaning(name) or name in vocabulary.known:
        return
    for other in vocabulary.known:
        if (other, None) not in vocabulary.spellings and _skeleton(other) == _skeleton(name):
            remedy = f"If they are one thing, write `{name}` for `{other}`. If not, add `let {name}: real`."
            message = f"{symbol.item.quoted} is read as `{name}`, and the claim also has `{other}`"
            raise doubt("name", [symbol.item], message, remedy, name)
    for other, _ in vocabulary.spellings if symbol.below else ():
        stem, index = other.partition("_")[::2]
        if stem == symbol.stem and (meaning := context.meaning(other)) and index in meaning.depends:
            message = f"{symbol.item.quoted} would be unrelated to `{other}`, which is defined as one value"
            raise doubt("name", [symbol.item], message, f"For a sequence, write `define {stem}[{index}] = ...`.", name)
        if other != name and other.replace("_", "") == name.replace("_", ""):
            message = f"{symbol.item.quoted} is read as `{name}`, and the claim also has `{other}`"
            raise doubt("name", [symbol.item], message, f"Write them alike, or add `let {name}: real`.", name)


def _skeleton(name: str) -> str:
    """The same for the spellings of one symbol: `x_0` and `x0`, `Jhat` and `hat_J`, `eps` and `epsilon`."""
    name = re.sub("^eps(?!ilon)", "epsilon", re.sub("^lam(?:b|bd|da)?(?![a-z])", "lambda", name))
    return re.sub("^(hat|bar|tilde)(.+)", r"\2\1", name.replace("_", ""))
