"""A stretch of text with one scope: what each of its sentences adds, and what each display can see."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from verify.language.tex.document import HEADINGS, Block, Formula, TexToken, latex_of
from verify.reviews.context import cues
from verify.reviews.context.clauses import CONDITIONS, HYPOTHESES, ClauseParser, ProseClause
from verify.reviews.context.nouns import declared
from verify.reviews.context.scope import (
    ARGUMENT,
    CASE,
    CHAPTER,
    PAPER,
    PARAGRAPH,
    PART,
    SECTION,
    SUPPOSITION,
    Entry,
    ProseScope,
)
from verify.reviews.context.sentences import CITATION, REFERENCE, Sentence
from verify.reviews.context.setting import Mention, Mood, Role, Said, Typed
from verify.reviews.context.symbols import FormulaShape, WrittenSymbol, spelt

Genre: TypeAlias = Literal["text", "theorem", "assumption", "definition", "proof", "listing"]
_ASSERTIONS = ("none", "claim", "reason")
_NO_SYMBOL = "a condition in words alone"
_LIMIT = re.compile(r"\\?[a-zA-Z]+\\(?:to|\w*rightarrow|downarrow)[+-]?(?:0|\\infty)\S{0,2}")
_ARROW = re.compile(r"(?!.*\\colon)[^:=]*?\\(?:to(?!p)|(?:long)?rightarrow|downarrow|uparrow|searrow|nearrow)")
_MOST_CONDITIONS = 8
_MOST_KEYS = 8


@dataclass(eq=False)
class Conclusion:
    parse: ClauseParser
    time: int
    entries: list[Entry]
    conditions: dict[ProseClause, list[Entry]]
    is_in_list: bool


@dataclass(eq=False)
class StatedResult:
    block: Block
    genre: Genre
    time: int
    scope: ProseScope
    end: int = 0
    keys: list[str] = field(default_factory=list)  # that it refers to
    hypotheses: list[Entry] = field(default_factory=list)
    conclusions: list[Conclusion] = field(default_factory=list)
    clauses: list[ProseClause] = field(default_factory=list)  # those of its hypotheses
    is_plain: bool = True  # every word of it is known
    grounds: list[str] = field(default_factory=list)  # the keys that its proof gives as reasons
    wording: list[str] = field(default_factory=list)  # its words and formulas, less those that it concludes
    proof_time: int = 0  # when its proof begins, if it has one


@dataclass(eq=False)
class Visit:
    """A display, and the scope in which it stands."""

    formula: Formula
    shape: FormulaShape
    scope: ProseScope
    mood: Mood
    keys: Sequence[str]  # that its sentence refers to, or a later one that gives its reasons
    statement: StatedResult | None
    in_proof: bool
    time: int
    entries: list[Entry] = field(default_factory=list)  # what it says
    earlier_keys: Sequence[str] = ()  # that its proof has referred to so far, the latest first
    is_inductive: bool = False  # it is said to use the induction hypothesis


@dataclass(eq=False)
class Passage:
    scope: ProseScope
    genre: Genre = "text"
    statement: StatedResult | None = None
    level: int = len(HEADINGS) - 1  # of the last heading
    lead_in: ClauseParser | None = None  # the last sentence
    added: list[Entry] = field(default_factory=list)
    is_in_list: bool = False
    is_goal_open: bool = False  # the last sentence set a goal, which the next may only restate
    keys: tuple[str, ...] = ()  # that a proof has referred to, the latest first
    shown: Sequence[Visit] = ()  # the displays of the last sentence that had any

    def read(self, sentence: Sentence, time: int, is_granted: bool = False) -> list[Visit]:
        parse = ClauseParser(sentence, "grant" if is_granted or self.genre == "assumption" else "none")
        reader = _SentenceReader(self, parse, time)
        visits = reader.read()
        if not visits and sentence.has(cues.EXPLAINS):
            reader.explain(self.shown)
        self.shown = visits or self.shown
        if self.genre == "proof":
            self.keys = (*sentence.keys, *self.keys)[:_MOST_KEYS]
            if self.statement and sentence.has(cues.RESTS_ON):
                self.statement.grounds += sentence.keys
        self.lead_in = parse
        self.is_goal_open = any(clause.stance == "goal" and clause.shape.has_relation for clause in parse.clauses)
        return visits

    def add(self, entry: Entry) -> None:
        self.scope.add(entry)
        self.added.append(entry)


class _SentenceReader:
    def __init__(self, passage: Passage, parse: ClauseParser, time: int) -> None:
        self.passage, self.parse, self.time = passage, parse, time
        self.scope, self.sentence = passage.scope, parse.sentence
        is_limit = any(_LIMIT.fullmatch(clause.shape.text) for clause in parse.clauses)
        self.is_qualified = is_limit or self.sentence.has(cues.QUALIFIED)
        self.is_stating = passage.genre in ("theorem", "assumption", "definition")
        self.made: dict[ProseClause, list[Entry]] = {}
        self.entered: set[ProseClause] = set()
        self.concluded: list[Entry] = []

    def read(self) -> list[Visit]:
        parse, passage, visits = self.parse, self.passage, []
        self._settle_stances()
        if not self.is_stating:
            self._change_case()
        for clause in self._in_order():
            if clause.formula.is_display:
                visits.append(self._visit(clause))
            self._enter(clause)
            if clause.formula.is_display:
                visits[-1].entries = self._entries(clause)
        if not self.is_stating:
            self._linger()
        elif statement := passage.statement:
            statement.keys += self.sentence.keys
            statement.clauses += [
                clause
                for clause in parse.clauses
                if clause.stance in HYPOTHESES or (clause.stance == "doubt" and not statement.conclusions)
            ]
            statement.is_plain &= parse.is_plain
            statement.wording += self._wording()
            if passage.genre == "theorem" and ("claim" in parse.stances or parse.main in ("none", "if", "doubt")):
                conditions = {clause: self._entries(clause) for clause in parse.conditions}
                statement.conclusions.append(
                    Conclusion(parse, self.time, self.concluded, conditions, passage.is_in_list)
                )
        return visits

    def _wording(self) -> Iterator[str]:
        concluded = {clause.formula for clause in self.parse.clauses if clause.stance == "goal"}
        for place, word in enumerate(self.sentence.words):
            formula = self.sentence.formulas[place][0] if place in self.sentence.formulas else None
            is_left_out = formula in concluded or word in (CITATION, REFERENCE)
            yield "..." if is_left_out else f"${formula.latex.strip()}$" if formula else word

    def explain(self, visits: Sequence[Visit]) -> None:
        """In "The last step uses ...", the reasons count for the display before."""
        reasons = [
            entry for clause in self.parse.clauses if clause.stance == "reason" for entry in self._entries(clause)
        ]
        for visit in visits:
            visit.keys = [*visit.keys, *self.sentence.keys]
            visit.is_inductive |= self.sentence.has(cues.INDUCTION)
            for entry in reasons:
                visit.scope.add(entry)

    def _settle_stances(self) -> None:
        """By what the sentence alone does not tell."""
        sentence, genre = self.sentence, self.passage.genre
        restates = self.passage.is_goal_open and sentence.has(cues.RESTATES) and not sentence.has(cues.JUSTIFIES)
        relations = sum(clause.shape.has_relation for clause in self.parse.clauses)
        for clause in self.parse.clauses:
            is_unannounced = clause.formula.is_display and clause.stance == "none"
            is_notation = clause.shape.says_it_defines or (genre in ("text", "definition") and is_unannounced)
            if clause.stance in _ASSERTIONS and clause.formula.is_display and is_notation and clause.shape.defined:
                clause.stance, clause.introduces = "let", True
            elif clause.stance in _ASSERTIONS and (restates or genre == "theorem"):
                clause.stance = "goal"
            elif clause.stance == "let" and genre == "theorem" and sentence.has(cues.PROMISES) and not clause.defines:
                clause.stance = "doubt"
            elif clause.stance == "where" and genre == "theorem" and self.parse.main == "claim" and relations == 1:
                clause.stance = "goal"  # "it has rate $r$, where $r = 1/2$"
            elif clause.stance in _ASSERTIONS and genre == "assumption":
                clause.stance, clause.introduces = "grant", False
            elif clause.stance in _ASSERTIONS and genre == "definition":
                clause.stance = "doubt"
            elif clause.stance == "suppose" and (self.is_stating or self._is_standing):
                clause.stance = "grant"

    @property
    def _is_standing(self) -> bool:
        return self.passage.genre == "text" and self.sentence.has(rf"{cues.STANDING}|we (\w+ )?assume")

    def _change_case(self) -> None:
        sentence, scope = self.sentence, self.scope
        is_further = sentence.has(cues.FURTHER) or (scope.supposed and "suppose" not in self.parse.stances)
        if sentence.has(cues.NEW_PART):
            scope.end_case(self.time)
            scope.end(ARGUMENT, time=self.time)
        elif sentence.has(cues.NEW_CASE) or (sentence.has(cues.NEW_SUPPOSITION) and not is_further):
            scope.end_case(self.time)
        elif sentence.has(cues.TURNS):
            scope.end_paragraph(self.time)
        if sentence.has(cues.CHANGES) and (changed := self.parse.clauses[0].shape.symbols[:1]):
            scope.bind(changed, self.time)
        scope.bind(self._moved(), self.time, keeps_users=True)
        if sentence.has(r"induct\w*|contradict\w*") and (statement := self.passage.statement):
            for conclusion in statement.conclusions:
                for entry in conclusion.entries:
                    scope.add(replace(entry.in_doubt(), time=self.time, general=frozenset()))
        is_formula = any(clause.stance == "suppose" for clause in self.parse.clauses)
        opens = sentence.has(cues.OPENS_CASE) or sentence.has(cues.FOR_CONTRADICTION)
        is_wordy = self.parse.has_wordy_hypothesis or not is_formula
        if opens and is_wordy and "grant" not in self.parse.stances and not self._is_standing:
            scope.supposed += (self._in_words(),)

    def _moved(self) -> Iterator[WrittenSymbol]:
        """As in "letting $x \\to 0$" and "now increase $t$"."""
        words, is_set_moving = self.sentence.words, self.sentence.has(cues.SETS_MOVING)
        for place, (formula, shape) in self.sentence.formulas.items():
            if formula.is_display:
                continue
            arrow = _ARROW.match(shape.text)
            tends = arrow or re.match(cues.MOVES_ON, " ".join(words[place + 1 :]))
            if arrow and is_set_moving and "," in arrow[0]:
                yield from shape.symbols
            elif (tends and is_set_moving) or re.search(cues.MOVES, " ".join(words[:place])):
                yield from shape.symbols[:1]

    def _in_words(self) -> Said:
        """Stands for a condition that has no formula."""
        return Said((), self.sentence.span, _NO_SYMBOL if self._names_no_symbol else "", "assumed")

    @property
    def _names_no_symbol(self) -> bool:
        """Of its hypothesis. Then it cannot even be told which symbols that ties down."""
        is_open = self.sentence.has(cues.OPENS_CASE) or self.sentence.has(cues.FOR_CONTRADICTION)
        has_symbols = any(not clause.formula.is_display or clause.stance in HYPOTHESES for clause in self.parse.clauses)
        return (self.parse.has_wordy_hypothesis or is_open) and not has_symbols

    def _in_order(self) -> list[ProseClause]:
        """A remark such as "where ..." or "since ..." counts before the display that it follows."""
        ordered: list[ProseClause] = []
        place = None
        for clause in self.parse.clauses:
            if place is not None and clause.stance in ("where", "reason"):
                ordered.insert(place, clause)
                place += 1
                continue
            if clause.formula.is_display:
                place = len(ordered)
            elif clause.stance in ("claim", "let", "goal"):
                place = None
            ordered.append(clause)
        return ordered

    def _mood(self, clause: ProseClause) -> Mood:
        shape, stance = clause.shape, clause.stance
        if stance == "let" and shape.says_it_defines and len(shape.defined) < shape.links and not self.is_stating:
            stance = "claim"  # a chain that only begins with a definition
        if stance in ("let", "where") and (clause.introduces or shape.says_it_defines):
            return "defined"
        if self.passage.genre == "definition":
            return "defined"
        if stance in ("let", "grant", "suppose", "where", *CONDITIONS) or self.sentence.has(cues.CONTRADICTION):
            return "assumed"
        if stance == "goal":
            return "goal"
        is_in_words = self._names_no_symbol or any(said.text == _NO_SYMBOL for said in self.scope.supposed)
        is_in_words = is_in_words or self.sentence.has(cues.REASON_IN_WORDS)
        return "qualified" if stance == "doubt" or self._is_qualified(clause) or is_in_words else "asserted"

    def _is_qualified(self, clause: ProseClause) -> bool:
        is_marked = cues.QUALIFYING_MARGIN.search(clause.shape.words) or clause.shape.has_sign(cues.QUALIFYING_SIGN)
        return bool(is_marked) or (self.is_qualified and clause.stance in (*_ASSERTIONS, "goal"))

    def _visit(self, clause: ProseClause) -> Visit:
        scope, passage = self.scope.copy(), self.passage
        scope.bind(clause.shape.quantified, self.time, keeps_users=True)
        if clause.stance in ("let", "where") and clause.defines:
            self._bind(clause, scope)
        for other in self.parse.clauses:
            if other in clause.conditions:
                self._bind(other, scope)
                for entry in self._entries(other):
                    scope.add(entry)
            elif other.is_premise and self.parse.clauses.index(other) + 1 == self.parse.clauses.index(clause):
                said = Said(other.tokens, other.formula.span, latex_of(other.tokens), "assumed")
                scope.add(Entry(said, other.shape, self.time))
            elif other.stance in (*CONDITIONS, "where", "doubt") and other is not clause and other not in self.entered:
                for entry in self._entries(other):
                    scope.add(entry.in_doubt())
        if CITATION in self.sentence.words or (passage.genre == "proof" and not passage.statement):
            scope.add(Entry(Mention(clause.tokens, clause.formula.span), clause.shape, self.time))
        mood, keys, in_proof = self._mood(clause), self.sentence.keys, passage.genre == "proof"
        visit = Visit(clause.formula, clause.shape, scope, mood, keys, passage.statement, in_proof, self.time)
        visit.earlier_keys = passage.keys
        is_inductive = self.sentence.has(cues.INDUCTION) or re.search(cues.INDUCTION, clause.shape.words)
        visit.is_inductive = in_proof and bool(is_inductive)
        return visit

    def _bind(self, clause: ProseClause, scope: ProseScope) -> None:
        """Ends what was said of a symbol that the clause gives a new meaning."""
        shape, stance = clause.shape, clause.stance
        is_typed = bool(clause.description.kind) and not shape.defined
        is_bare = not (shape.has_relation or is_typed or clause.is_described) and clause.description.is_whole
        keeps_users = self.is_stating or stance in CONDITIONS
        if stance == "let":
            is_new = self.passage.genre != "proof" or not is_bare  # "Fix $x$" is the `x` of the statement
        else:
            is_new = stance == "all" or (stance == "for" and (is_typed or not shape.has_relation))
        if clause.defines and stance in ("let", "where", "for"):
            scope.define(shape, self.time, keeps_users)
        elif clause.introduces and is_new:
            scope.bind(shape.subjects, self.time, afresh=is_typed and stance != "for", keeps_users=keeps_users)
        elif clause.is_witness:
            scope.bind(shape.subjects, self.time)
        elif stance in ("let", "for", "where") and (shape.has_relation or clause.is_described or stance == "let"):
            given = scope.definitions.keys() | scope.ranges.keys()
            scope.bind([symbol for symbol in shape.subjects if symbol.name in given], self.time)
        if self._singles_out(clause):
            scope.chosen |= {symbol.name for symbol in shape.defined or shape.subjects}

    def _singles_out(self, clause: ProseClause) -> bool:
        if clause.is_witness or (clause.stance in ("let", "where", "for") and "arg" in clause.shape.text):
            return True
        is_introduced = clause.stance in ("let", "where") and clause.introduces
        return is_introduced and (clause.defines or self.sentence.has(cues.SINGLES_OUT))

    def _goes_on(self, clause: ProseClause) -> bool:
        """As in "For each $i \\le n$, ...", where `i` has no other meaning that the next sentence could use."""
        names, scope = {symbol.name for symbol in clause.shape.subjects}, self.scope
        if self.passage.genre != "proof" or self.parse.main == "goal" or clause.shape.defined:
            return False
        is_range = clause.is_leading and clause.stance in ("all", "for") and clause.introduces
        return is_range and bool(names) and all(name in scope.ranges or name not in scope.bound for name in names)

    def _enter(self, clause: ProseClause) -> None:
        scope, passage = self.scope, self.passage
        goes_on = self._goes_on(clause)
        is_local = clause.is_condition and not goes_on
        if not is_local:
            self._bind(clause, scope)
        self.entered.add(clause)
        for entry in self._entries(clause):
            if clause.stance == "goal" and passage.genre == "theorem":
                self.concluded.append(entry)
            elif clause.stance == "goal" or is_local:
                passage.add(entry.in_doubt())
            elif goes_on:
                entry.reach = SUPPOSITION
                passage.add(entry)
            else:
                passage.add(entry)
                if clause.stance == "suppose" and isinstance(entry.content, Said):
                    scope.supposed += (entry.content,)
                if passage.genre == "theorem" and passage.statement:
                    passage.statement.hypotheses.append(entry)

    def _linger(self) -> None:
        """What follows a sentence such as "If x > 0, then ..." may still be under its condition."""
        scope = self.scope
        is_refuted = self.sentence.has(cues.CONTRADICTION) and not self.sentence.has(cues.FOR_CONTRADICTION)
        if is_refuted or (self.sentence.has(cues.ENDS_CASE) and not self.sentence.has("otherwise|else")):
            scope.end_case(self.time + 1)
        elif "if" in self.parse.stances and self.sentence.has(cues.NEW_SUPPOSITION):
            scope.lingering += self._given(self.parse.conditions, self.parse.has_wordy_hypothesis)
        else:
            for clause in self.parse.conditions:
                if clause.is_leading and clause.shape.has_relation:
                    scope.ranges |= {symbol.name: self._given([clause]) for symbol in clause.shape.subjects}

    def _given(self, conditions: Sequence[ProseClause], is_wordy: bool = False) -> tuple[Said, ...]:
        given = [self._in_words()] if is_wordy else []
        for condition in dict.fromkeys(conditions):
            given += [entry.condition for entry in self._entries(condition) if entry.condition]
        return tuple(given)

    def _reach(self, clause: ProseClause) -> int:
        passage, scope = self.passage, self.scope
        if self.is_stating:
            is_later = passage.statement and passage.statement.conclusions and clause.stance != "where"
            return PART if is_later else PAPER
        if clause.stance == "suppose":
            return SUPPOSITION
        if scope.supposed or scope.unended or scope.lingering:
            return CASE
        if passage.genre == "proof":
            is_named = clause.defines and len(clause.shape.symbols) > 1
            restricts = clause.shape.has_relation or clause.description.properties or clause.description.signs
            return ARGUMENT if restricts and not is_named else PAPER
        if self._is_standing:
            return SECTION if self.sentence.has(r"(sub)?section") or not self.sentence.has(cues.STANDING) else CHAPTER
        if clause.stance in _ASSERTIONS or (clause.defines and len(clause.shape.symbols) == 1):
            return PARAGRAPH
        is_explicit = (
            clause.formula.is_display or clause.shape.says_it_defines or self.sentence.has(r"defin\w+|denot\w+")
        )
        has_rival = any(
            symbol.name in scope.redefined or scope.definitions.get(symbol.name, clause.shape.text) != clause.shape.text
            for symbol in clause.shape.defined
        )
        return CHAPTER if clause.defines and is_explicit and not has_rival else passage.level

    def _entries(self, clause: ProseClause) -> list[Entry]:
        if clause not in self.made:
            self.made[clause] = []
            self.made[clause] = list(self._made(clause))
        return self.made[clause]

    def _made(self, clause: ProseClause) -> Iterator[Entry]:
        shape, stance, description, span = clause.shape, clause.stance, clause.description, clause.formula.span
        is_assertion = stance in (*_ASSERTIONS, "goal")
        conditions = [*clause.conditions, *(self.parse.conditions if is_assertion else ())]
        is_wordy = self.parse.has_wordy_hypothesis and "if" in self.parse.stances and stance not in CONDITIONS
        given = self._given(conditions, is_wordy)
        quantified = [symbol for other in conditions if other.stance == "all" for symbol in other.shape.subjects]
        if stance not in (*CONDITIONS, "suppose"):
            given += self._inherited(shape, conditions)
        general = {symbol.name for symbol in (*quantified, *shape.quantified)}
        is_sure = stance != "doubt" and not self._is_qualified(clause) and not self._is_defined_twice(clause)
        is_sure &= not (is_assertion and self.sentence.has(cues.RESTRICTED))
        role: Role = "derived" if is_assertion else "defined" if clause.defines and stance != "for" else "assumed"
        if role == "defined" and any(self._is_fixed(name, shape) for name in shape.parameters - general):
            role = "assumed"
        if role == "defined" and self._has_rival(clause):
            role = "assumed"
        if role == "defined":
            general |= shape.parameters
        base = Entry(Mention(clause.tokens, span), shape, self.time, self._reach(clause), frozenset(general))
        for_all = tuple(symbol.tokens for symbol in quantified)
        made: list[Entry] = []
        is_only_type = declared(shape).is_whole and bool(shape.subjects)
        if shape.has_relation and not is_only_type:
            display = clause.formula if clause.formula.is_display else None
            text = latex_of(clause.tokens)
            made.append(replace(base, content=Said(clause.tokens, span, text, role, display, given, for_all)))
        for symbol in shape.subjects:
            is_passing = stance == "doubt" and description.kind not in ("vector", "matrix", declared(shape).kind)
            if (description.kind or description.properties) and not is_passing:
                typed = Typed(symbol.tokens, description.kind, description.properties, span)
                entry = replace(base, content=typed, shape=FormulaShape(symbol.tokens))
                bare = replace(entry, content=replace(typed, properties=()))
                # "Fix $j$ such that $A_j$ is definite" says nothing of `A_k`, which would be read as its like.
                fixed = (each for each in self.parse.clauses if each.stance == "let" and each.introduces)
                names = {subject.name for each in fixed for subject in each.shape.subjects}
                is_chosen = not clause.introduces and any(index.name in names for index in entry.shape.symbols[1:])
                made += [entry] if is_sure and not (given or is_chosen) else [entry.in_doubt(), bare.in_doubt()]
            for sign in description.signs:
                tokens = (*symbol.tokens, TexToken(sign, span), TexToken("0", span))
                text = latex_of(tokens)
                said = Said(tokens, span, text, "derived" if is_assertion else "assumed", None, given, for_all)
                made.append(replace(base, content=said, shape=FormulaShape(tokens)))
        is_bare = not made and not (shape.subjects and stance in ("let", "all", "for") and not clause.is_described)
        if is_bare or not description.is_whole:
            yield replace(base, general=frozenset())
        if (
            not is_sure
            and is_assertion
            and made
            and isinstance(first := made[0].content, Said)
            and self._caveat(clause)
        ):
            yield replace(made[0], content=replace(first, caveat=self._caveat(clause)))
        else:
            yield from made if is_sure else (entry.in_doubt() for entry in made)

    def _caveat(self, clause: ProseClause) -> str:
        """The condition for using it, if its sentence says only where or when it holds, and not in what sense."""
        words = " ".join(self.sentence.words)
        found = re.search(cues.CAVEAT, words)
        rest = replace(self.sentence, words=re.sub(cues.CAVEAT, "", words).split())
        is_limit = any(_LIMIT.fullmatch(other.shape.text) for other in self.parse.clauses)
        is_marked = cues.QUALIFYING_MARGIN.search(clause.shape.words) or clause.shape.has_sign(cues.QUALIFYING_SIGN)
        if not found or is_limit or is_marked or rest.has(cues.QUALIFIED) or rest.has(cues.RESTRICTED):
            return ""
        return f'the proviso of line {clause.formula.span.place.line}, "{found[0]}", is met'

    def _is_fixed(self, parameter: str, shape: FormulaShape) -> bool:
        """After "let $j$ be the first ...", "set $b_j = 1$" says nothing of any other index."""
        is_used = sum(symbol.name == parameter for symbol in shape.symbols) > 1
        is_chosen = parameter in self.scope.bound and parameter not in self.scope.ranges
        return self.passage.genre == "proof" and (parameter in self.scope.definitions or (is_chosen and not is_used))

    def _inherited(self, shape: FormulaShape, conditions: Sequence[ProseClause]) -> tuple[Said, ...]:
        """The conditions of earlier sentences under which something may be said."""
        scope = self.scope
        own = {symbol.name for clause in conditions for symbol in clause.shape.subjects}
        ranges = (
            said for symbol in shape.symbols if symbol.name not in own for said in scope.ranges.get(symbol.name, ())
        )
        given = tuple(dict.fromkeys((*scope.supposed, *scope.unended, *scope.lingering, *ranges)))
        return given if len(given) <= _MOST_CONDITIONS else (self._in_words(),)

    def _has_rival(self, clause: ProseClause) -> bool:
        """As `y_t` has in "set $y_t = x_t$, and $y_s = 0$ for the other $s$", which is then about one `t`."""
        names, own = {symbol.name for symbol in clause.shape.defined}, clause.shape.parameters
        others = (other.shape for other in self.parse.clauses if other.defines and not other.is_condition)
        rivals = (shape for shape in others if names & {symbol.name for symbol in shape.defined})
        is_free = not (clause.conditions or clause.shape.quantified)
        return is_free and bool(own) and any(shape.parameters and shape.parameters.isdisjoint(own) for shape in rivals)

    def _is_defined_twice(self, clause: ProseClause) -> bool:
        def defined(clause: ProseClause) -> set[str]:
            return {spelt(symbol.tokens) for symbol in clause.shape.defined if clause.defines}

        others = (other for other in self.parse.clauses if other is not clause and other.stance == clause.stance)
        return clause.stance in ("let", "where") and any(defined(clause) & defined(other) for other in others)
