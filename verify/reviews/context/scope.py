"""What is in force at one place of a paper, and for how long."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from verify.language.tex.document import HEADINGS, Block, TexToken
from verify.reviews.context.setting import Mention, Said, Typed
from verify.reviews.context.symbols import FormulaShape, WrittenSymbol, spelt

# A reach is the level of the heading that ends it, or one of these.
PAPER, CHAPTER, SECTION = -1, HEADINGS.index("chapter"), HEADINGS.index("section")
PARAGRAPH, CASE, SUPPOSITION, PART, ARGUMENT = range(len(HEADINGS), len(HEADINGS) + 5)
SCALARS = ("real", "integer", None)
MOST_FACTS = 40  # for one display. The symbols of any further ones are unexplained
_MOST_PER_SYMBOL = 24


@dataclass(eq=False)
class Entry:
    content: Said | Typed | Mention
    shape: FormulaShape
    time: int  # the number of its sentence
    reach: int = PAPER
    general: frozenset[str] = frozenset()  # the names that are its own, such as those after "for all"
    origin: Block | None = None  # the assumption or listing that it stands in
    is_stated: bool = False  # by a `%:` line

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(symbol.stem for symbol in self.shape.symbols if symbol.name not in self.general)

    @cached_property
    def names(self) -> frozenset[str]:
        """Those whose meanings it depends on."""
        shapes = [self.shape]
        if isinstance(self.content, Typed):
            return frozenset(symbol.name for symbol in self.shape.symbols[:1])
        if isinstance(self.content, Said):
            shapes += [FormulaShape(condition.tokens) for condition in self.content.given]
        return frozenset(symbol.name for shape in shapes for symbol in shape.symbols) - self.general

    @property
    def subjects(self) -> set[str]:
        return {symbol.name for symbol in self.shape.defined or self.shape.subjects}

    @property
    def is_definition(self) -> bool:
        return isinstance(self.content, Said) and self.content.role == "defined"

    @cached_property
    def condition(self) -> Said | None:
        """It as a condition of something else. One with no tokens stands for what cannot be put in a formula."""
        content = self.content
        if isinstance(content, Said):
            return content
        if isinstance(content, Mention) or content.properties:
            return Said((), content.span, "", "assumed")
        if content.kind == "integer":
            tokens = (*content.symbol, *(TexToken(text, content.span) for text in (r"\in", r"\mathbb", "Z")))
            return Said(tokens, content.span, rf"{spelt(content.symbol)} \in \mathbb{{Z}}", "assumed")
        return None

    def in_doubt(self) -> Entry:
        """All that is left of it where it may no longer hold. That a symbol is no number claims nothing."""
        content = self.content
        if isinstance(content, Typed) and content.kind not in SCALARS and not content.properties:
            return self
        tokens = content.symbol if isinstance(content, Typed) else content.tokens
        return replace(self, content=Mention(tokens, content.span), origin=None)


@dataclass(eq=False)
class ProseScope:
    """Each block and display has a copy. Nothing is taken back: an entry is judged when it is asked for."""

    entries: dict[str, tuple[Entry, ...]] = field(default_factory=dict)  # by stem, the nearest first
    bound: dict[str, int] = field(default_factory=dict)  # when each name last got a new meaning
    redefined: dict[str, int] = field(default_factory=dict)  # and when that also ended definitions that use it
    declared: dict[str, int] = field(default_factory=dict)  # and when nothing was left of the old one
    definitions: dict[str, str] = field(default_factory=dict)  # the text of each that is in force
    stated: frozenset[str] = frozenset()  # the names that a `%:` line has declared or defined
    chosen: frozenset[str] = frozenset()  # the names that stand for one special value, such as a maximiser
    ended: dict[int, int] = field(default_factory=dict)  # when each reach last ended
    supposed: tuple[Said, ...] = ()  # the case that surely goes on
    unended: tuple[Said, ...] = ()  # one whose paragraph is over, and that may go on
    lingering: tuple[Said, ...] = ()  # the "if" of an earlier sentence, which may go on in its paragraph
    ranges: dict[str, tuple[Said, ...]] = field(default_factory=dict)  # the last "for ..." of each name, likewise

    def copy(self) -> ProseScope:
        tables: dict[str, Any] = {name: dict(table) for name, table in vars(self).items() if isinstance(table, dict)}
        return replace(self, **tables)

    def add(self, entry: Entry) -> None:
        is_overruled = entry.is_definition or not isinstance(entry.content, Said)
        if is_overruled and entry.subjects and entry.subjects <= self.stated and not entry.is_stated:
            return
        for stem in entry.stems:
            self.entries[stem] = _shortened((entry, *self.entries.get(stem, ())))

    def end(self, *reaches: int, time: int) -> None:
        self.ended |= dict.fromkeys(reaches, time)

    def end_case(self, time: int) -> None:
        self.end(CASE, SUPPOSITION, time=time)
        self.supposed = self.unended = self.lingering = ()

    def end_paragraph(self, time: int) -> None:
        self.end(SUPPOSITION, time=time)
        self.supposed, self.unended, self.lingering = (), self.unended + self.supposed, ()

    def bind(
        self, symbols: Iterable[WrittenSymbol], time: int, *, afresh: bool = False, keeps_users: bool = False
    ) -> None:
        """With `keeps_users`, definitions that use a name go on with its new meaning, unless it was defined."""
        for name in {symbol.name for symbol in symbols} - self.stated:
            if self.definitions.pop(name, None) or (name in self.bound and not keeps_users):
                self.redefined[name] = time
            self.bound[name] = time
            self.ranges.pop(name, None)
            self.chosen -= {name}
            if afresh:
                self.declared[name] = time

    def define(self, shape: FormulaShape, time: int, keeps_users: bool = True) -> None:
        """To repeat a definition changes nothing."""
        changed = [symbol for symbol in shape.defined if self.definitions.get(symbol.name) != shape.text]
        self.bind(changed, time, keeps_users=keeps_users)
        self.definitions |= {symbol.name: shape.text for symbol in changed}

    def restate(self, symbols: Sequence[WrittenSymbol], time: int) -> None:
        """Forgets all that was said of them, also by earlier `%:` lines."""
        names = {symbol.name for symbol in symbols}
        for stem in {symbol.stem for symbol in symbols}:
            self.entries[stem] = tuple(entry for entry in self.entries.get(stem, ()) if not entry.subjects & names)
        self.stated -= names
        self.bind(symbols, time, afresh=True, keeps_users=True)
        self.stated |= names

    def holds(self, entry: Entry) -> bool:
        if entry.is_stated:
            return True
        if entry.is_definition:
            is_stale = _since(self.bound, entry.subjects, entry) or _since(self.redefined, entry.names, entry)
        else:
            is_stale = _since(self.bound, entry.names, entry)
        return not is_stale and self.ended.get(entry.reach, 0) <= entry.time

    def about(self, stems: Iterable[str]) -> Iterator[Entry]:
        """What bears on these symbols, then on the symbols of that, and so on."""
        waiting, met, facts = deque(dict.fromkeys(stems)), set[Entry](), 0
        asked = set(waiting)
        while waiting:
            stem = waiting.popleft()
            for entry in self.entries.get(stem, ()):
                names = [symbol.name for symbol in entry.shape.symbols if symbol.stem == stem]
                is_forgotten = all(self.declared.get(name, 0) > entry.time for name in names) and not self.holds(entry)
                if entry in met or is_forgotten or self._is_idle(entry, asked):
                    continue
                met.add(entry)
                if not self.holds(entry) or (isinstance(entry.content, Said) and facts >= MOST_FACTS):
                    yield self._what_is_left(entry)
                    continue
                yield entry
                if isinstance(entry.content, Said):
                    facts += 1
                    waiting += sorted(entry.stems - asked)
                    asked |= entry.stems

    def _is_idle(self, entry: Entry, asked: set[str]) -> bool:
        """A definition of something of which nothing is asked or said."""
        stems = {symbol.stem for symbol in entry.shape.defined}
        if not entry.is_definition or stems & asked:
            return False
        others = (other for stem in stems for other in self.entries.get(stem, ()) if other.time >= entry.time)
        return not any(
            isinstance(other.content, Said) and not other.is_definition and self.holds(other) for other in others
        )

    def _what_is_left(self, entry: Entry) -> Entry:
        """Without the symbols that were declared afresh, on which it has no bearing."""
        left = entry.in_doubt()
        symbols = [symbol for symbol in entry.shape.symbols if self.declared.get(symbol.name, 0) <= entry.time]
        if isinstance(left.content, Mention) and len(symbols) < len(entry.shape.symbols):
            tokens = [token for symbol in symbols for token in (symbol.tokens[0]._replace(text=","), *symbol.tokens)]
            return replace(left, content=Mention(tuple(tokens[1:]), entry.content.span))
        return left


def _since(times: dict[str, int], names: Iterable[str], entry: Entry) -> bool:
    return any(times.get(name, 0) > entry.time for name in names)


def _shortened(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Keeps the time linear. What is lost is the oldest of the least use, and it leaves its symbols unexplained."""
    if len(entries) <= _MOST_PER_SYMBOL:
        return entries
    mentions = [entry for entry in entries if isinstance(entry.content, Mention)]
    derived = [entry for entry in entries if isinstance(entry.content, Said) and entry.content.role == "derived"]
    inferred = [entry for entry in entries if not entry.is_stated and entry not in mentions]
    if len(mentions) > _MOST_PER_SYMBOL // 4 or not inferred:
        return tuple(entry for entry in entries if entry is not (mentions or entries)[-1])
    lost = (derived if len(derived) > _MOST_PER_SYMBOL // 4 else inferred)[-1]
    doubt = replace(lost, content=Mention(lost.shape.tokens, lost.content.span))
    return _shortened(tuple(doubt if entry is lost else entry for entry in entries))
