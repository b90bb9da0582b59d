"""Going through a paper's sections, statements, proofs, lists and listings, each with the scope that it sees."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.language.tex.document import (
    HEADINGS,
    Block,
    Break,
    Command,
    Element,
    Formula,
    Label,
    Mark,
    Paper,
    Reference,
    walk,
)
from verify.reviews.context import corrections, cues
from verify.reviews.context.clauses import ClauseParser, ProseClause
from verify.reviews.context.passage import Conclusion, Genre, Passage, StatedResult, Visit
from verify.reviews.context.scope import ARGUMENT, PAPER, PARAGRAPH, PART, Entry, ProseScope
from verify.reviews.context.sentences import DISPLAY, LISTINGS, LISTS, Sentence, flattened, sentences
from verify.reviews.context.setting import Mention, Said
from verify.reviews.context.symbols import FormulaShape

# By what the page calls a block. Any other is a theorem.
_GENRES: dict[Genre, str] = {
    "proof": "proof|solution|answer|sketch",
    "assumption": "assumption|hypothes|condition|axiom",
    "definition": "definition|notation",
    "text": "remark|example|note|exercise|problem|question",
}
_PROOF_HEADING = r"^(\S+ ){0,3}(proof|solution)( \w+)? (of|for|to)|^(proof|solution)( [.:])?$"
_ARROWS = (r"\gets", r"\leftarrow")


class Contents:
    def __init__(self, paper: Paper) -> None:
        self.visits: list[Visit] = []
        self.labelled: dict[str, StatedResult | Visit] = {}
        self.listings: list[StatedResult] = []
        self.results: list[StatedResult] = []  # theorems, lemmas and the like
        self.definitions: list[Entry] = []  # in doubt, if no later passage may use them
        self._time = 1
        self._numbered: dict[tuple[str, str], set[StatedResult]] = {}
        self._counts = Counter[str]()
        self._last: StatedResult | None = None  # that a proof with no title would be of
        self._marks = corrections.context_lines([item for item, _ in walk(paper.items) if isinstance(item, Mark)])
        passage = Passage(ProseScope())
        preamble = (item for item in paper.items if isinstance(item, Mark) and paper.body is not paper.items)
        for line in (
            *corrections.lines_beside(paper),
            *(self._marks[mark] for mark in preamble if mark in self._marks),
        ):
            corrections.apply(line, passage.scope, self._time)
        self._read(paper.body, passage)

    def _read(self, items: Sequence[Element], outer: Passage, is_granted: bool = False) -> None:
        passage = outer  # or a proof that began with a heading
        for item in sentences(items):
            self._time += 2
            if isinstance(item, Sentence):
                if passage is outer and outer.genre == "text" and item.words[:2] in (["proof", "."], ["proof", ":"]):
                    passage = self._proof(None, outer, len(HEADINGS) - 1)
                self._sentence(item, passage, is_granted)
            elif isinstance(item, Break):
                self._end_paragraph(passage)
            elif isinstance(item, Mark) and item in self._marks:
                corrections.apply(self._marks[item], passage.scope, self._time)
            elif isinstance(item, Label) and passage.statement and passage.genre != "proof":
                self.labelled[item.key] = passage.statement
            elif isinstance(item, Reference):
                restated = self.labelled.get(item.keys[0])
                self._last = restated if isinstance(restated, StatedResult) else None
            elif isinstance(item, Block) and item.is_heading:
                passage = self._heading(item, passage, outer)
            elif isinstance(item, Block):
                if item.called and passage.level == len(HEADINGS) - 1:
                    passage = outer
                self._block(item, passage)

    def _sentence(self, sentence: Sentence, passage: Passage, is_granted: bool) -> None:
        count = len(passage.added)
        visits = passage.read(sentence, self._time, is_granted)
        for entry in passage.added[count:]:
            # In a theorem or a proof, "let $x = 1$" is a hypothesis or a choice.
            is_notation = entry.shape.says_it_defines or sentence.has(r"defin\w+|denot\w+")
            # In running text, a displayed equation for a symbol says what it is.
            is_stated = isinstance(entry.content, Said) and entry.content.display and entry.content.role != "assumed"
            is_shown = is_stated and passage.genre == "text" and not passage.statement
            if entry.is_definition or (is_shown and entry.shape.defined):
                is_lasting = is_notation or is_shown or passage.genre == "definition"
                self.definitions.append(entry if is_lasting else entry.in_doubt())
        if passage.genre == "text" and not passage.statement and passage.lead_in:
            self.definitions += _named_in(passage.lead_in, self._time)
        for visit in visits:
            self.visits.append(visit)
            self.labelled |= {label.key: visit for label in visit.formula.labels}
            if passage.genre == "text":
                self._last = passage.statement

    def is_circular(self, source: StatedResult | Visit | None, visit: Visit) -> bool:
        """Whether it is proved from the statement that the visit is to prove, or is that one's first wording."""
        own = visit.statement
        if not (isinstance(source, StatedResult) and own and visit.in_proof) or source is own:
            return False
        title = _title(own.block.title)
        if title and not source.proof_time and source in map(self.labelled.get, title.keys):
            return source.genre == "theorem"
        reached, waiting = {source}, [source]
        while waiting:
            grounds = {each for each in map(self.labelled.get, waiting.pop().grounds) if isinstance(each, StatedResult)}
            waiting += grounds - reached
            reached |= grounds
        return own in reached

    def _end_paragraph(self, passage: Passage) -> None:
        follows_display = passage.lead_in and passage.lead_in.sentence.words[-1] == DISPLAY
        if passage.scope.supposed or not follows_display:
            passage.scope.end_paragraph(self._time)
        if passage.genre == "text" and not follows_display:
            passage.scope.end(PARAGRAPH, time=self._time)
            if passage.scope.unended:
                passage.scope.end_case(self._time)

    def _heading(self, heading: Block, passage: Passage, outer: Passage) -> Passage:
        level, title = HEADINGS.index(heading.name[1:]), _title(heading.items)
        if level <= passage.level:
            passage = outer
        passage.scope.end_case(self._time)
        if passage.genre == "text":
            passage.scope.end(PARAGRAPH, time=self._time)
            if title and title.has(_PROOF_HEADING):
                return self._proof(title, passage, level)
            passage.scope.end(*range(level, PARAGRAPH + 1), time=self._time)
            passage.scope.ranges.clear()
            passage.level, self._last = level, None
            self._counts[heading.name] += 1
        elif title and title.has("case"):
            self._sentence(title, passage, False)
        elif not (title and title.has("step")):
            passage.scope.end(ARGUMENT, time=self._time + 1)
        return passage

    def _block(self, block: Block, passage: Passage) -> None:
        genre: Genre = next(
            (genre for genre, names in _GENRES.items() if re.search(names, block.called.lower())), "theorem"
        )
        contents = [item for item in flattened(block.items) if not isinstance(item, Break)]
        if block.called and not block.title and len(contents) == 1 and _is_called(contents[0]):
            self._read(block.items, passage)  # the paper's own name for another environment
        elif block.name in LISTS:
            self._list(block, passage)
        elif block.name in LISTINGS or block.called == "Algorithm":
            self._listing(block, passage)
        elif not block.called:
            self._apart(block.items, passage, is_heard=block.name.startswith(r"\foot"))
        elif genre == "proof" and passage.genre == "proof" and not (self._last or block.title):
            self._read(block.items, passage)  # under a heading that says what it proves
        elif genre == "proof":
            self._read(block.items, self._proof(_title(block.title), passage, -1))
        else:
            self._statement(block, genre, passage)

    def _statement(self, block: Block, genre: Genre, outer: Passage) -> None:
        scope = self._inner(outer.scope)
        statement = StatedResult(block, genre, self._time, scope)
        inner = Passage(scope, genre, statement, level=-1)
        self._number(statement)
        self._read(block.items, inner)
        statement.end = self._time
        if genre == "theorem" or block.called in ("Exercise", "Problem", "Question"):
            self._last = statement
        if genre == "theorem":
            _prepare_for_proof(statement, self._time + 1)
            self.results.append(statement)
        if genre == "assumption":
            statement.hypotheses = [replace(entry, origin=block) for entry in inner.added]
            self._export(statement.hypotheses, outer)
        elif genre == "definition":
            statement.hypotheses = [entry if entry.is_definition else entry.in_doubt() for entry in inner.added]
            self._export(statement.hypotheses, outer)
        elif outer.genre == "proof":
            self._export([entry.in_doubt() for part in statement.conclusions for entry in part.entries], outer)

    def _inner(self, outer: ProseScope) -> ProseScope:
        """What the running text asserts or supposes is no ground for a statement, which it may well announce."""
        scope = outer.copy()
        scope.end(PARAGRAPH, time=self._time)
        scope.end_case(self._time)
        scope.ranges.clear()
        return scope

    def _export(self, entries: Sequence[Entry], outer: Passage) -> None:
        scope = outer.scope
        for entry in entries:
            if entry.is_definition:
                scope.define(entry.shape, self._time)
            outer.add(replace(entry, time=self._time))

    def _number(self, statement: StatedResult) -> None:
        """Under each usual way of counting, since the paper's own is not known."""
        called = statement.block.called.lower()
        for prefix in ("", *(f"{self._counts[heading]} . " for heading in (r"\section", r"\chapter"))):
            for counter in {prefix, prefix + called}:
                self._counts[counter] += 1
                self._numbered.setdefault((called, f"{prefix}{self._counts[counter]}"), set()).add(statement)

    def _proved_by(self, title: Sentence | None) -> StatedResult | None:
        words = " ".join(title.words) if title else ""
        if title and title.keys and (title.has("of|for|to") or len(title.words) <= 2):
            found = self.labelled.get(title.keys[0])
            return found.statement if isinstance(found, Visit) else found
        if number := re.search(r"(\w+) (\d+(?: \. \d+)?)\b", words):
            candidates = self._numbered.get((number[1], number[2]), set())
            return next(iter(candidates)) if len(candidates) == 1 else None
        is_other = re.search(r"\bof\b", words) and self._last and self._last.block.called.lower() not in words
        return None if is_other else self._last

    def _proof(self, title: Sentence | None, outer: Passage, level: int) -> Passage:
        statement = self._proved_by(title)
        self._last = None
        if not statement:
            return Passage(self._inner(outer.scope), "proof", level=level)
        statement.proof_time = self._time
        scope = statement.scope.copy()
        since = {
            entry: None for entries in outer.scope.entries.values() for entry in entries if entry.time > statement.time
        }
        for entry in sorted(since, key=lambda entry: entry.time):
            is_new = entry.is_definition and not any(
                symbol.stem in statement.scope.entries for symbol in entry.shape.defined
            )
            scope.add(entry if entry.is_stated or (is_new and outer.scope.holds(entry)) else entry.in_doubt())
        scope.stated |= outer.scope.stated
        return Passage(scope, "proof", statement, level)

    def _list(self, block: Block, passage: Passage) -> None:
        """The items of a list of hypotheses add up. Others may be alternatives, so each has its own scope."""
        lead_in = passage.lead_in
        is_open = lead_in and (lead_in.sentence.words[-1] != "." or lead_in.sentence.has("following"))
        is_granted = bool(lead_in and is_open and lead_in.main in ("grant", "suppose", "let"))
        is_granted &= not (lead_in and lead_in.sentence.has("one of|either|equivalent"))
        parts: list[list[Element]] = [[]]
        for item in block.items:
            if isinstance(item, Block) and item.name == r"\item":
                parts.append(list(item.items) if any(isinstance(part, Formula) for part in item.items) else [])
            else:
                parts[-1].append(item)
        for part in parts:
            if is_granted or passage.genre == "assumption":
                self._read(part, passage, is_granted)
            else:
                self._apart(part, passage)

    def _apart(self, items: Sequence[Element], passage: Passage, is_heard: bool = True) -> None:
        inner = replace(passage, scope=passage.scope.copy(), added=[], is_in_list=True)
        self._read(items, inner)
        if is_heard:
            for entry in inner.added:
                passage.add(entry.in_doubt())

    def _listing(self, block: Block, passage: Passage) -> None:
        """An assignment defines its symbol if it is the only one, stands in no branch and does not overwrite it."""
        listing = StatedResult(block, "listing", self._time, passage.scope)
        formulas, branches = [], 0
        for item, _ in walk(block.items):
            name = item.name if isinstance(item, Command | Block) else ""
            branches = max(
                0, branches + (name.lower() in (r"\if", r"\uif", r"\eif", r"\lif")) - (name.lower() == r"\endif")
            )
            if isinstance(item, Label):
                self.labelled[item.key] = listing
            elif isinstance(item, Formula):
                formulas.append((item, FormulaShape(item.tokens), branches))
        counts = Counter(symbol.name for _, shape, _ in formulas for symbol in shape.defined)
        for formula, shape, branches in formulas:
            entry = Entry(Mention(tuple(formula.tokens), formula.span), shape, self._time)
            if len(shape.defined) == 1 and counts[shape.defined[0].name] == 1 and not branches and not shape.overwrites:
                tokens = tuple(token._replace(text="=") if token.text in _ARROWS else token for token in formula.tokens)
                said = Said(tokens, formula.span, formula.latex, "defined")
                entry = replace(entry, content=said, general=frozenset(shape.parameters), origin=block)
                self.definitions.append(entry)
            listing.hypotheses.append(entry)
            passage.add(entry.in_doubt())
            if formula.is_display:
                self.visits.append(Visit(formula, shape, passage.scope.copy(), "defined", (), None, False, self._time))
        self.listings.append(listing)


def _named_in(parse: ClauseParser, time: int) -> Iterator[Entry]:
    """As in "The risk is $R(f) = ...$", which is not plainly a definition, but may be recalled as one."""
    sentence = parse.sentence
    if parse.stances - {"where"} or sentence.has(cues.QUALIFIED) or sentence.has(cues.HYPOTHETICAL):
        return
    for place, (formula, shape) in sentence.formulas.items():
        is_named = re.search(cues.NAMES_FORMULA, " ".join(sentence.words[:place]))
        if is_named and shape.defined and not (formula.is_display or shape.overwrites) and shape.links == 1:
            said = Said(tuple(formula.tokens), formula.span, formula.latex, "defined")
            yield Entry(said, shape, time, general=frozenset(shape.parameters))


def _is_called(item: Element) -> bool:
    return isinstance(item, Block) and bool(item.called)


def _title(items: Sequence[Element]) -> Sentence | None:
    parts = [part for part in sentences(items) if isinstance(part, Sentence)]
    return parts[0] if parts else None


def _prepare_for_proof(statement: StatedResult, time: int) -> None:
    """A proof takes the conditions of the conclusion as given. Of several, it takes none that another needs."""
    scope, conclusions = statement.scope, statement.conclusions
    if statement.hypotheses and not conclusions:  # then its conclusion was taken for a hypothesis
        for entry in statement.hypotheses:
            if entry.time == statement.hypotheses[-1].time:
                entry.reach = PART
    scope.end(PART, time=time)
    for conclusion in conclusions:
        for clause, entries in conclusion.conditions.items():
            if not _bears_on_all(clause, conclusion, statement):
                continue
            if clause.stance != "if" and clause.introduces:
                is_new = clause.stance == "all" or bool(clause.description.kind)
                subjects = [symbol for symbol in clause.shape.subjects if is_new or symbol.name in scope.definitions]
                scope.bind(subjects, conclusion.time, afresh=is_new, keeps_users=True)
            for entry in entries:
                entry.reach = PAPER
                scope.add(entry)


def _bears_on_all(condition: ProseClause, conclusion: Conclusion, statement: StatedResult) -> bool:
    """Whether no part of the statement needs a value that the condition excludes."""
    parse, names = conclusion.parse, {symbol.name for symbol in condition.shape.subjects}
    goals = (clause for clause in parse.clauses if clause.stance == "goal" and clause.shape.has_relation)
    if conclusion.is_in_list or parse.sentence.has("otherwise") or any(condition not in g.conditions for g in goals):
        return False
    own = {clause.shape.text for clause in conclusion.conditions}
    for other in statement.conclusions:
        if other is conclusion:
            continue
        if condition.stance == "if" or not names:
            return False
        uses = [clause for clause in other.parse.clauses if any(s.name in names for s in clause.shape.symbols)]
        theirs = [c.shape.text for c in other.conditions if any(s.name in names for s in c.shape.subjects)]
        goes_on = other.time > conclusion.time and other.parse.sentence.has(cues.CONSEQUENCE)
        if uses and not (own.issuperset(theirs) and (theirs or goes_on)):
            return False
    return True
