"""The setting of each display: what its scope holds on its symbols, and what it cites."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verify.language.tex.document import Formula, Paper, walk
from verify.reviews.context.outline import Contents
from verify.reviews.context.passage import StatedResult, Visit
from verify.reviews.context.recollection import Recollection, carried_over, is_whole_here
from verify.reviews.context.scope import CHAPTER, SECTION, Entry
from verify.reviews.context.setting import Mention, Recalled, Said, Setting, Typed
from verify.reviews.context.symbols import spelt


def settings(paper: Paper) -> Iterator[tuple[Formula, Setting]]:
    """For every display, in the order of the text. Raises `InputError` for a `%:` line that cannot be read."""
    outline = Contents(paper)
    memory = Recollection(outline)
    visits = {visit.formula: visit for visit in outline.visits}
    for item, _ in walk(paper.body):
        if isinstance(item, Formula) and item.is_display:
            # One that was not visited stands outside all sentences, as in a title.
            yield item, _setting(visits[item], outline, memory) if item in visits else Setting(mood="qualified")


def _setting(visit: Visit, outline: Contents, memory: Recollection) -> Setting:
    scope, statement = visit.scope, visit.statement
    keys = [*visit.keys, *(statement.keys if statement else ())]
    sources = [outline.labelled[key] for key in dict.fromkeys(keys) if key in outline.labelled]
    named = [source for source in sources if isinstance(source, StatedResult)]
    if len(outline.listings) == 1 and visit.in_proof:
        sources += outline.listings
    reasons = {outline.labelled.get(key) for key in visit.keys}
    reasons = {source for source in reasons if not outline.is_circular(source, visit)}
    cited = [entry for source in dict.fromkeys(sources) for entry in _cited(source, visit, source in reasons)]
    stems = [symbol.stem for shape in (visit.shape, *(entry.shape for entry in cited)) for symbol in shape.symbols]
    entries = sorted(scope.about(stems), key=lambda entry: (not entry.is_stated, -entry.time))
    own = _assumptions_named(statement, outline) if statement else set()
    entries = [
        entry.in_doubt() if entry.origin and own and entry.origin not in {source.block for source in named} else entry
        for entry in entries
    ]
    conclusions = {entry.shape.text for part in statement.conclusions for entry in part.entries} if statement else set()
    held = {*scope.supposed, *(entry.condition for entry in entries)}
    said: dict[object, Said] = {}
    kinds: dict[frozenset[str], int] = {}  # when each symbol was last given one
    typed: dict[str, Typed] = {}
    unexplained: dict[str, Mention] = {}
    recalled: list[Recalled] = []
    for entry in (*entries, *cited):
        content = entry.content
        if isinstance(content, Said):
            given = tuple(condition for condition in content.given if condition not in held)
            is_circular = entry.shape.text in conclusions and content.role in ("derived", "cited")
            wordy = {condition for condition in given if not condition.tokens}
            if not (wordy or content.caveat or is_circular):
                said.setdefault(content.tokens, replace(content, given=given))
                continue
            if wordy <= {*scope.unended, *scope.lingering} and not is_circular:
                recalled.append(carried_over(replace(content, given=given)))
            content = Mention(content.tokens, content.span)
        if isinstance(content, Typed):
            if content.kind and kinds.setdefault(entry.names, entry.time) > entry.time and not content.properties:
                continue
            is_distant = entry.time < scope.ended.get(CHAPTER, 0) and not scope.holds(entry)
            is_earlier = entry.time < scope.ended.get(SECTION, 0) and not entry.is_stated
            content = replace(content, is_distant=is_distant, is_of_other_section=is_earlier)
            typed.setdefault(f"{entry.shape.text} {content.kind} {content.properties}", content)
        else:
            unexplained.setdefault(spelt(content.tokens), content)
    block = statement.block if statement else None
    known = (*said.values(),), (*typed.values(),), (*unexplained.values(),)
    return Setting(*known, visit.mood, block, visit.in_proof, (*recalled, *memory.recalled(visit)), scope.chosen)


def _assumptions_named(statement: StatedResult, outline: Contents) -> set[StatedResult]:
    """A statement that names some assumptions does without the others."""
    sources = (outline.labelled.get(key) for key in statement.keys)
    return {source for source in sources if isinstance(source, StatedResult) and source.genre == "assumption"}


def _cited(source: StatedResult | Visit, visit: Visit, is_reason: bool) -> Iterator[Entry]:
    if source is visit or source is visit.statement:
        return
    for entry, is_sure in _offered(source, visit, is_reason):
        if is_sure and isinstance(entry.content, Said) and entry.content.role == "derived":
            yield replace(entry, content=replace(entry.content, role="cited"))
        else:
            yield entry if is_sure else entry.in_doubt()


def _offered(source: StatedResult | Visit, visit: Visit, is_reason: bool) -> Iterator[tuple[Entry, bool]]:
    """Each with whether it surely holds at the visit."""
    home = source if isinstance(source, StatedResult) else source.statement
    entries = source.entries if isinstance(source, Visit) else source.hypotheses
    if home and home.genre == "theorem" and not (isinstance(source, Visit) and source.in_proof):
        conclusions = [entry for part in home.conclusions for entry in part.entries]
        if home is visit.statement:
            return
        for entry in entries if isinstance(source, Visit) else conclusions:
            yield _under_hypotheses(entry, home), is_reason and entry in conclusions and _is_citable(entry, home, visit)
        if not is_reason:
            yield from ((entry, False) for entry in home.hypotheses)
    elif isinstance(source, StatedResult) and source.genre == "listing":
        began = visit.statement.end if visit.statement else source.time
        for entry in entries:
            is_redefined = any(symbol.name in visit.scope.definitions for symbol in entry.shape.defined)
            is_rebound = any(visit.scope.bound.get(symbol.name, 0) > began for symbol in entry.shape.defined)
            yield entry, not (is_redefined or is_rebound)
    else:
        for entry in entries:
            is_here = home is None or home is visit.statement or home.genre in ("assumption", "definition")
            yield entry, is_here and _means_the_same(entry, source, visit, is_reason)


def _under_hypotheses(entry: Entry, statement: StatedResult) -> Entry:
    if not isinstance(entry.content, Said):
        return entry
    given = (*entry.content.given, *(other.condition for other in statement.hypotheses if other.condition))
    return replace(entry, content=replace(entry.content, given=given))


def _is_citable(entry: Entry, statement: StatedResult, visit: Visit) -> bool:
    """Every word of the lemma is known, it rests on nothing that has lapsed, and it does not rest on this proof."""
    is_corollary = visit.statement and statement.time > visit.statement.time and statement.block.called == "Corollary"
    return is_whole_here(entry, statement, visit) and not is_corollary


def _means_the_same(entry: Entry, source: StatedResult | Visit, visit: Visit, is_reason: bool) -> bool:
    there, here = source.scope, visit.scope
    if entry.is_definition:
        names = [symbol.name for symbol in entry.shape.defined]
        return all(here.definitions.get(name, entry.shape.text) == entry.shape.text for name in names) and (
            here.holds(entry) or not is_reason or any(here.definitions.get(name) for name in names)
        )
    if isinstance(source, StatedResult):
        return source.genre == "assumption"
    is_same = all(here.bound.get(name) == there.bound.get(name) for name in entry.names)
    is_kept = all(here.holds(other) for other in there.about(entry.stems) if _is_hypothesis(other))
    is_own_proof = source.in_proof == (source.statement is not None and source.statement is visit.statement)
    return source.time < visit.time and source.mood == "asserted" and is_reason and is_same and is_kept and is_own_proof


def _is_hypothesis(entry: Entry) -> bool:
    return isinstance(entry.content, Said) and entry.content.role == "assumed"
