"""What a reader would look up elsewhere in the paper: earlier definitions, results, and whatever a reason cites."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.language.source import Span
from verify.reviews.context import cues
from verify.reviews.context.outline import Contents
from verify.reviews.context.passage import Conclusion, StatedResult, Visit
from verify.reviews.context.scope import Entry, ProseScope
from verify.reviews.context.setting import Origin, Recalled, Said, Tokens, Typed
from verify.reviews.context.symbols import WrittenSymbol, spelt

_MOST_DEFINITIONS = 8  # of one letter
_MOST_WORDS = 60  # that are quoted of a statement
_MOST_RESULTS = 12  # about one letter


class Recollection:
    def __init__(self, outline: Contents) -> None:
        self.outline = outline
        self._definitions: dict[str, list[Entry]] = defaultdict(list)
        self._results: dict[str, list[StatedResult]] = defaultdict(list)
        for entry in outline.definitions:
            for stem in {symbol.stem for symbol in entry.shape.defined}:
                self._definitions[stem].append(entry)
        for result in outline.results:
            for stem in {stem for part in result.conclusions for entry in part.entries for stem in entry.stems}:
                self._results[stem].append(result)

    def recalled(self, visit: Visit) -> Iterator[Recalled]:
        """The likeliest first."""
        stems = dict.fromkeys(symbol.stem for symbol in visit.shape.symbols)
        if visit.is_inductive and visit.statement:
            yield from _conclusions(visit.statement, visit, "induction")
        sources = (self.outline.labelled.get(key) for key in (*visit.keys, *visit.earlier_keys))
        cited = [source for source in dict.fromkeys(sources) if source and source is not visit]
        for source in cited:
            yield from () if self.outline.is_circular(source, visit) else _cited(source, visit)
        if visit.in_proof and visit.statement:
            for result in dict.fromkeys(result for stem in stems for result in self._results_on(stem, visit)):
                if result not in cited and not self.outline.is_circular(result, visit):
                    yield from _conclusions(result, visit, "result")
        own = [each for part in visit.statement.conclusions for each in part.entries] if visit.statement else []
        for entry in dict.fromkeys(entry for stem in stems for entry in visit.scope.entries.get(stem, ())):
            if all(entry.shape.text != each.shape.text for each in own):
                yield from _what_remains(entry, visit.scope)
        for entry in dict.fromkeys(entry for stem in stems for entry in self._definitions_of(stem, visit)):
            is_announced = any(entry.subjects & each.subjects for each in own)
            if isinstance(entry.content, Said) and (entry.is_definition or not is_announced):
                yield replace(_recalled(entry.content, "definition"), lapsed=_superseded(entry, visit))

    def _results_on(self, stem: str, visit: Visit) -> Iterator[StatedResult]:
        """One whose proof is still to come may rest on this very step, and one with none may be restated here."""
        assert visit.statement
        results = self._results[stem]
        end = bisect_left(results, visit.statement.time, key=lambda result: result.time)
        latest = reversed(results[max(end - _MOST_RESULTS, 0) : end])
        return (result for result in latest if 0 < result.proof_time < visit.time)

    def _definitions_of(self, stem: str, visit: Visit) -> Iterator[Entry]:
        """The latest of each symbol with this letter."""
        entries, start = self._definitions[stem], visit.statement.time if visit.statement else visit.time
        end = bisect_left(entries, start, key=lambda entry: entry.time)
        latest = {
            spelt(symbol.tokens): entry
            for entry in entries[max(end - _MOST_DEFINITIONS, 0) : end]
            for symbol in entry.shape.defined
            if symbol.stem == stem
        }
        return reversed(latest.values())


def _superseded(definition: Entry, visit: Visit) -> tuple[Tokens, ...]:
    """Its symbols that are defined here, or that have been given another meaning since."""
    scope, start = visit.scope, visit.statement.time if visit.statement else visit.time

    def is_superseded(symbol: WrittenSymbol) -> bool:
        name = symbol.name
        is_redefined = scope.redefined.get(name, 0) > definition.time
        if name not in definition.subjects:
            return is_redefined and not definition.general
        current = (each for each in scope.entries.get(symbol.stem, ()) if each.is_definition and scope.holds(each))
        is_taken = name in scope.stated or any(name in each.subjects for each in current)
        is_new = scope.bound.get(name, 0) >= start or scope.declared.get(name, 0) > definition.time
        is_changed = is_redefined and not definition.general and scope.definitions.get(name) != definition.shape.text
        return is_taken or is_new or is_changed

    return _tokens(filter(is_superseded, (*definition.shape.defined, *definition.shape.symbols)))


def _what_remains(entry: Entry, scope: ProseScope) -> Iterator[Recalled]:
    """Of a display with several relations, when some of its symbols get a new meaning."""
    said, is_current = entry.content, scope.ended.get(entry.reach, 0) <= entry.time
    if isinstance(said, Said) and entry.shape.links > 1 and is_current and not (said.given or scope.holds(entry)):
        lapsed = _tokens(symbol for symbol in entry.shape.symbols if scope.bound.get(symbol.name, 0) > entry.time)
        yield replace(_recalled(said, "line"), lapsed=lapsed)


def _cited(source: StatedResult | Visit, visit: Visit) -> Iterator[Recalled]:
    home = source if isinstance(source, StatedResult) else source.statement
    if home and home.genre == "theorem" and not (isinstance(source, Visit) and source.in_proof):
        if _may_rest_on(home, visit):
            own = [entry.content for entry in source.entries] if isinstance(source, Visit) else None
            yield from _conclusions(home, visit, "reason", own)
        return
    if isinstance(source, Visit) and (source.time > visit.time or source.mood in ("assumed", "goal")):
        return
    for entry in source.entries if isinstance(source, Visit) else source.hypotheses:
        if not isinstance(said := entry.content, Said):
            continue
        if entry.is_definition:
            yield _recalled(said, "definition")
        elif isinstance(source, Visit) and said.role == "derived":
            is_elsewhere = home is not visit.statement or not visit.scope.holds(entry)
            proviso = f"the hypotheses in force at line {said.span.place.line} hold" if is_elsewhere else ""
            yield _recalled(replace(said, role="cited"), "reason", proviso, others=_undefined(entry, source))


def _may_rest_on(result: StatedResult, visit: Visit) -> bool:
    """Outside the proof of a known statement, the text may be proving that very result."""
    own = visit.statement
    if not (own and visit.in_proof):
        return result is not own and 0 < result.proof_time < visit.time and not visit.in_proof
    return result is not own and (result.time < own.time or result.block.called != "Corollary")


def _conclusions(
    result: StatedResult, visit: Visit, origin: Origin, only: Sequence[object] | None = None
) -> Iterator[Recalled]:
    if not _is_asserted(result):
        return
    own = visit.statement.conclusions if visit.statement and origin != "induction" else []
    # One with the same conclusion is a restatement, unless it has been proved already.
    being_proved = {
        entry.shape.text for part in own for entry in part.entries if not 0 < result.proof_time < visit.time
    }
    # What it defines is notation, unless that symbol has a meaning here.
    notation = [each for each in result.hypotheses if each.is_definition and not each.subjects & {*visit.scope.bound}]
    hypotheses = [each.condition for each in result.hypotheses if each.condition and each not in notation]
    hypotheses = [each for each in hypotheses if each.span not in _lists(result)]
    fixed = {name for each in notation for name in each.names}
    for each in notation if origin == "reason" else ():
        if isinstance(each.content, Said):
            yield _recalled(each.content, "definition")
    for part in result.conclusions:
        for entry in part.entries:
            if not isinstance(said := entry.content, Said) or entry.shape.text in being_proved:
                continue
            if only is not None and said not in only:
                continue
            line, called = said.span.place.line, result.block.called.lower()
            said = replace(said, role="cited", given=(*said.given, *hypotheses))
            variables = _introduced(result, part, fixed)
            if origin == "induction":
                yield Recalled(replace(said, given=tuple(each for each in said.given if each.tokens)), origin)
                continue
            is_whole = is_whole_here(entry, result, visit) and all(each.tokens for each in said.given)
            if origin == "result" and not is_whole:  # nothing shows that its hypotheses are meant to hold
                continue
            proviso = "" if is_whole else f'the hypotheses of the {called} at line {line} ("{_quoted(result)}") hold'
            # "The step size satisfies ..." is about one value.
            is_general = origin == "reason" and (result.is_plain or bool(result.clauses or part.conditions))
            others = _undefined(entry, result) if is_general else ()
            yield _recalled(said, origin, proviso, variables, others)


def is_whole_here(entry: Entry, result: StatedResult, visit: Visit) -> bool:
    """Every word of the result is known, its symbols are numbers, and it rests on nothing that has lapsed."""
    outside = [other for other in result.scope.about(entry.stems) if other.time < result.time]
    is_kept = all(visit.scope.holds(other) for other in outside if isinstance(other.content, Said))
    has_numbers = all(
        not isinstance(other.content, Typed) or other.content.kind == "real" for other in result.hypotheses
    )
    borrowed = (name for name in entry.names if result.scope.bound.get(name, 0) < result.time)
    is_kept &= all(visit.scope.bound.get(name, 0) <= result.end for name in borrowed)
    is_plain = result.is_plain and _is_asserted(result) and not _lists(result)
    return is_plain and is_kept and not result.keys and has_numbers


def _quoted(result: StatedResult) -> str:
    text = " ".join(result.wording[:_MOST_WORDS] + ["..."] * (len(result.wording) > _MOST_WORDS))
    return re.sub(r" ([,;:)]|\.(?!\.))", r"\1", text).replace(" - ", "-").replace("( ", "(").replace("....", "...")


def _is_asserted(result: StatedResult) -> bool:
    """It is no conjecture, and no list of alternatives."""
    has_alternatives = any(part.parse.sentence.has(cues.ALTERNATIVES) for part in result.conclusions)
    return not has_alternatives and not re.search(cues.UNSETTLED, result.block.called.lower())


def _lists(result: StatedResult) -> list[Span]:
    """The places of hypotheses such as "let $a_1, \\dots, a_n$ be positive", of which only the ends are read."""
    return [each.formula.span for each in result.clauses if "dots" in each.shape.text or "..." in each.shape.text]


def _introduced(result: StatedResult, part: Conclusion, fixed: set[str]) -> tuple[Tokens, ...]:
    """The symbols that its hypotheses bring in. Any that the paper had before may have others depend on it."""
    clauses = (*result.clauses, *part.conditions)
    symbols = (symbol for clause in clauses for symbol in clause.shape.subjects)
    return _tokens(symbol for symbol in symbols if symbol.name not in fixed and not _is_older(symbol, result))


def _is_older(symbol: WrittenSymbol, result: StatedResult) -> bool:
    scope = result.scope
    entries = (entry for entry in scope.entries.get(symbol.stem, ()) if entry.time < result.time)
    return any(isinstance(each.content, Said) and symbol.name in each.names and scope.holds(each) for each in entries)


def _undefined(entry: Entry, source: StatedResult | Visit) -> tuple[Tokens, ...]:
    return _tokens(symbol for symbol in entry.shape.symbols if symbol.name not in source.scope.definitions)


def _tokens(symbols: Iterator[WrittenSymbol]) -> tuple[Tokens, ...]:
    return tuple(symbol.tokens for symbol in symbols)


def _recalled(
    said: Said, origin: Origin, proviso: str = "", variables: tuple[Tokens, ...] = (), others: tuple[Tokens, ...] = ()
) -> Recalled:
    """Conditions in words go into the proviso."""
    wordy = next((each for each in said.given if not each.tokens), None)
    if wordy and not proviso:
        proviso = f"what is supposed at line {wordy.span.place.line} holds"
    given = tuple(each for each in said.given if each.tokens)
    return Recalled(replace(said, given=given), origin, proviso, variables, others)


def carried_over(said: Said) -> Recalled:
    """A line of this passage that holds only on an event, for large `n`, or in a case that may be over."""
    return _recalled(said, "line")
