"""One sentence, as its formulas: what is said of each, how it is meant, and under which conditions."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import cast

from verify.language.tex.document import Formula, TexToken
from verify.reviews.context import cues
from verify.reviews.context.cues import Stance
from verify.reviews.context.nouns import ADJECTIVES, KINDS, Description, declared, described
from verify.reviews.context.sentences import DISPLAY, INLINE, Sentence
from verify.reviews.context.symbols import FormulaShape, spelt

HYPOTHESES = ("let", "grant", "suppose", "if")
CONDITIONS = ("if", "all", "for")
_DOUBTS = ("doubt", "digression")
_VERBS = ("have", "has", "get", "obtain", "know", "it")
_ARTICLES = ("a", "an", "any", "the")
_LONGEST_NOUN_PHRASE = 4
_LOOKAHEAD = 20


@dataclass(eq=False)
class ProseClause:
    formula: Formula
    shape: FormulaShape
    tokens: tuple[TexToken, ...]
    stance: Stance
    description: Description
    introduces: bool  # its subject stands right after the cue, and not after "such that"
    is_described: bool  # it is the subject of "is" or "be"
    is_witness: bool = False  # as after "there exists"
    is_premise: bool = False  # it is said to imply the next display
    is_condition: bool = False
    is_leading: bool = False  # a condition that comes before what it bears on
    conditions: list[ProseClause] = field(default_factory=list)  # those that surely bear on it

    @property
    def defines(self) -> bool:
        return self.introduces and bool(self.shape.defined) and not self.shape.overwrites


class ClauseParser:
    """Reads from left to right. A stance holds until the next cue, and a side remark until its formulas end."""

    def __init__(self, sentence: Sentence, opening: Stance = "none") -> None:
        self.sentence = sentence
        self.clauses: list[ProseClause] = []
        self.conditions: list[ProseClause] = []  # all that may bear on an assertion
        self.stances: set[Stance] = set()
        self.has_wordy_hypothesis = False
        self.is_plain = True  # every word is known
        self.main: Stance = opening
        self._side: Stance | None = None
        self._words = sentence.words
        self._gap: list[str] = []  # the words since the last cue or formula
        self._introduces = True
        self._exists = False
        self._awaits_hypothesis = False  # its cue has come, and nothing of it yet
        self._is_open = True  # the last cue has had no formula yet
        self._leading: list[ProseClause] = []  # the conditions in force
        self._inner: list[ProseClause] = []  # those within a hypothesis, as in "suppose that for all x, ..."
        self._hosts: list[ProseClause] = []  # what a condition would trail
        self._trailed: list[ProseClause] = []
        self._read()
        is_hypothetical, has_alternatives = sentence.has(cues.HYPOTHETICAL), sentence.has(r"\$ or|or \$")
        for clause in self.clauses:
            is_declaration = clause.stance == "let" and sentence.words[0] == "let"
            if (is_hypothetical and not is_declaration) or (clause.stance in CONDITIONS and has_alternatives):
                clause.stance = "doubt"

    def _read(self) -> None:
        text = " ".join(self._words)
        starts = list(accumulate((len(word) + 1 for word in self._words), initial=0))
        outside: list[tuple[Stance, Stance | None]] = []
        resume = 0
        for index, word in enumerate(self._words):
            if starts[index] < resume:
                continue
            if word in (INLINE, DISPLAY):
                resume = starts[self._formula(index)]
            elif lead := self._lead_to_formula(text, starts[index], index):
                outside += [(self.main, self._side)] * (word == "(")
                self._gap, self._side, self._is_open, self._awaits_hypothesis = [], None, True, False
                self._introduces, resume = lead.re is cues.GENERATED, lead.end()
            elif cue := cues.CUE.match(text, starts[index]):
                self._cue(cast(Stance, str(cue.lastgroup).partition("_")[0]), index)
                resume = cue.end()
            elif word == "(":
                outside.append((self.main, self._side))
                self._gap.append(word)
            elif word == ")" and outside:
                self.main, self._side = outside.pop()
            else:
                self._word(word, index)

    def _lead_to_formula(self, text: str, start: int, index: int) -> re.Match[str] | None:
        """As "that is" is in "assume that the noise is bounded, that is, ...". The hypothesis goes on."""
        if self.main not in ("let", "grant", "suppose") or self._side in ("reason", *CONDITIONS):
            return None
        if lead := cues.GENERATED.match(text, start):
            shape = next(shape for place, (_, shape) in self.sentence.formulas.items() if place > index)
            return lead if shape.defined else None
        if lead := cues.SETS_OFF.match(text, start):
            return None if self.main == "let" or self.sentence.has(cues.SEVERAL_CASES) else lead
        return cues.SPELLS_OUT.match(text, start)

    def _word(self, word: str, index: int) -> None:
        if word in (",", "and", ";"):
            self._joint(word, index)
            return
        is_filler = cues.FILLER.fullmatch(word)
        opens_clause = word in ("which", "this") or (self._gap[-1:] == ["and"] and not is_filler)
        opens_clause &= self.main not in HYPOTHESES and not re.match(cues.STILL_HOLDS, self._from(index))
        if opens_clause or self._words[max(index - 2, 0) : index + 1] == [",", "and", "the"]:
            self._hosts = []  # "..., and this is least when $x = 0$"
        self._gap.append(word)
        if not (is_filler or word in KINDS or word in ADJECTIVES or word in ".-"):
            self.is_plain = False
            self._awaits_hypothesis &= bool(self._side)
            self.has_wordy_hypothesis |= (self._side or self.main) in ("if", "suppose")

    def _joint(self, word: str, index: int) -> None:
        goes_on = cues.NAMED_NEXT if self._side and self._trailed else cues.NEXT
        if word == ";" or (word == "," and not re.match(goes_on, self._from(index + 1))):
            self._end_condition()
        if word == "," and self.main == "goal" and re.fullmatch(cues.PURPOSE, " ".join(self._words[:index])):
            self.main, self._hosts = "none", []
        self._gap = [*self._gap, word] if word == "and" and self._follows_preposition else [word]

    def _from(self, index: int) -> str:
        return " ".join(self._words[index : index + _LOOKAHEAD])

    @property
    def _follows_preposition(self) -> bool:
        return any(map(cues.PREPOSITION.fullmatch, self._gap))

    def _end_condition(self) -> None:
        if self._side:
            self._side = None
        elif self.main == "if" and (not self._is_open or self._gap):
            self.main, self._inner = "none", []

    def _cue(self, stance: Stance, index: int) -> None:
        before = self._words[index - 1] if index else ""
        current = self._side or self.main
        if self._words[index] == "for" and self.main in HYPOTHESES and self._names_parameter(index):
            stance, current = "such", self.main
        rest = self._from(index)
        is_plain = not (self._side or self._leading or self._inner) and self.main in ("grant", "suppose")
        if stance == "doubt" and is_plain and re.match(cues.NAMES_CONSTANT, rest):
            stance = self.main  # "assume that there is a constant $G$ such that ..." only names it
        self._exists = stance == "doubt" and bool(re.match(cues.EXISTS, rest))
        is_awaited = self._awaits_hypothesis or self._words[max(index - 2, 0)] == "and"
        self._awaits_hypothesis |= stance in (*HYPOTHESES, "such")
        self.stances.add(stance)
        self.has_wordy_hypothesis |= current in ("if", "suppose") and stance in _DOUBTS
        if self.main == "digression" and stance == "claim":
            self.main = "none" if re.match(cues.RESUMES, f"{before} {rest}") else "doubt"
        self._gap, self._is_open, self._introduces = [], True, stance not in ("such", "suppose", "grant", "if")
        if stance in ("such", "where") and current in (*HYPOTHESES, *CONDITIONS):
            self._introduces = stance == "where" and current not in CONDITIONS
        elif stance == "claim" and self.main in HYPOTHESES and self._words[index] in _VERBS and is_awaited:
            self._side, self._introduces = None, False  # "suppose that for all $x$ we have ..."
        elif stance == "claim" and current in (*HYPOTHESES, *CONDITIONS) and self._words[index] in ("has", "satisfies"):
            self._introduces = False
            has_subject = before == INLINE or re.search(cues.SUPPOSED_SUBJECT, " ".join(self._words[:index]))
            if current in ("all", "for") or not has_subject:
                self._side, self.main = None, "doubt"
        elif stance in CONDITIONS:
            self._open_condition(stance, index)
        elif stance in ("where", "reason"):
            self._side, self._trailed = stance, list(self._hosts)
        elif self.main == "doubt" or (self.main == "goal" and stance != "let"):
            self._side = None
        else:
            self.main, self._side, self._hosts = "doubt" if stance == "such" else stance, None, []
            if stance == "claim":
                unused = [clause for clause in self._inner if not any(clause in c.conditions for c in self.clauses)]
                self._leading += unused
                self.conditions += unused
                self._inner = []

    def _open_condition(self, stance: Stance, index: int) -> None:
        """It trails what came before, or leads what comes next."""
        after_comma = self._words[index - 1] == ","
        leads = cues.CONNECTIVE.fullmatch(self._words[index - 2 if after_comma else index - 1])
        if after_comma and self.main in HYPOTHESES:
            leads = leads or re.match(cues.LEADS_ON, self._from(index))
        self._trailed = [] if leads else list(self._hosts)
        if self._hosts and leads and self.main not in HYPOTHESES:
            self._leading = []
        if stance == "if" and not self._trailed and self.main not in ("goal", *_DOUBTS):
            self.main, self._side = "if", None
        else:
            self._side = stance

    def _names_parameter(self, index: int) -> bool:
        """In a hypothesis, as in "let $f$ be $L$-smooth for some $L > 0$"."""
        after = self._words[index + 1 : index + 2]
        return after == ["some"] or (after == [INLINE] and "$ -" in " ".join(self._words[:index]))

    def _formula(self, index: int) -> int:
        """Gives the place of the next word to read."""
        formula, shape = self.sentence.formulas[index]
        tokens = tuple(formula.tokens)
        if not formula.is_display and shape.text.startswith(r"\forall"):
            rest = tokens[[token.text for token in tokens].index(r"\forall") + 1 :]
            if FormulaShape(rest).subjects and (FormulaShape(rest).links < 2 or "," not in shape.text):
                self._cue("all", index)
                tokens, shape = rest, FormulaShape(rest)
        if self._gives_range(index, shape):
            self._cue("for", index)
        if self._words[index + 1 : index + 2] == ["-"]:  # as in "$L$-smooth"
            self.clauses.append(ProseClause(formula, shape, tokens, "doubt", Description(is_whole=False), False, False))
            self._word("unknown", index)
            return index + 1
        if not self._continues(index, shape):
            self._end_condition()
            self._gap = []
        end, description = self._description(index, shape)
        stance = self._stance(index, shape, end)
        if not (formula.is_display or self._ends_phrase(end)):
            description = description._replace(is_whole=False)
        is_described = end > index + 1
        is_witness = self._exists and not (formula.is_display or self._follows_preposition)
        introduces = self._introduces and not self._defines_implicitly(index, shape)
        self._place(ProseClause(formula, shape, tokens, stance, description, introduces, is_described, is_witness))
        self.clauses[-1].is_premise = self._is_premise(index, shape)
        self._share(index, description)
        self._gap, self._is_open = [], False
        if any(word == INLINE for word in self._words[index + 1 : end]) or not description.is_whole and is_described:
            self._gap = ["of"]
            return index + 1
        return end

    def _defines_implicitly(self, index: int, shape: FormulaShape) -> bool:
        """In "let $r$ be defined by $f(r) = 0$", `f` gets no new meaning."""
        if not (self.clauses and re.search(cues.DEFINED_BY, " ".join(self._words[:index]))):
            return False
        subjects = {symbol.stem for symbol in self.clauses[-1].shape.symbols[:1]}
        return subjects.isdisjoint(symbol.stem for symbol in shape.defined)

    def _gives_range(self, index: int, shape: FormulaShape) -> bool:
        """As the second formula of "let $g(x) = x$, $x \\le 1$" does."""
        if self._words[max(index - 2, 0) : index] not in ([INLINE, ","], [INLINE, "("]) or self._side:
            return False
        last, names = self.clauses[-1], {symbol.name for symbol in shape.subjects}
        return last.defines and shape.has_relation and bool(names) and names <= last.shape.parameters

    def _is_premise(self, index: int, shape: FormulaShape) -> bool:
        """As in "$x > 0$ implies that" before a display."""
        is_subject = all(map(cues.FILLER.fullmatch, self._gap)) and self.main in ("none", "claim") and not self._side
        is_inline = self._words[index] == INLINE and shape.has_relation
        return is_subject and is_inline and bool(re.match(cues.LEADS_TO_DISPLAY, self._from(index + 1)))

    def _ends_phrase(self, index: int) -> bool:
        rest = " ".join([*self._words[index : index + 3], "."])
        return bool(cues.ENDING.fullmatch(rest.split()[0]) or cues.CUE.match(rest) or rest[0] == INLINE)

    def _share(self, index: int, description: Description) -> None:
        """In "let $x$ and $y$ be positive", with the symbols before it."""
        if self._words[index + 1 : index + 2] not in (["be"], ["are"]):
            return
        for clause in reversed(self.clauses[:-1]):
            if self._words[index - 1] not in (",", "and") or self._words[index - 2] != INLINE or clause.is_described:
                return
            if clause.shape.has_relation or cues.PREPOSITION.fullmatch(self._words[index - 3]):
                return
            clause.description, clause.is_described, index = description, True, index - 2

    def _continues(self, index: int, shape: FormulaShape) -> bool:
        """Whether this formula is one more of the condition or side remark, and not what that leads to."""
        rest = self._from(index + 1)
        is_simple = bool(shape.subjects) and all("(" not in spelt(symbol.tokens) for symbol in shape.subjects)
        is_trailing = self._side in CONDITIONS and bool(self._trailed)
        if self._words[index] == DISPLAY:
            return self._side not in ("all", "for") and (self._is_open or "and" in self._gap)
        if self._is_open and self._gap[:1] == [","] and self._side in CONDITIONS:
            return False
        if self._is_open or not (self._side or self.main == "if"):
            return True
        if "and" in self._gap:
            has_own = self._words[index - 2] == "," and re.match("(if|when|for|otherwise) ", rest)
            is_definition = self.main == "let" and shape.defined
            return not is_trailing or (is_simple and not has_own and not is_definition)
        if self._gap != [","]:
            return bool(self._gap)
        more_follows = re.match(r"((, |and )+\$ )*(, )?(then|we|it|one|\$\$)(?!\S)", rest)
        return is_simple and bool(more_follows or (self._side and self._trailed))

    def _description(self, index: int, shape: FormulaShape) -> tuple[int, Description]:
        """From the noun phrase before the formula, or the one after its verb."""
        before = list(takewhile(lambda word: not cues.FILLER.fullmatch(word), reversed(self._gap)))[::-1]
        is_named = bool(before and shape.subjects) and not any(map(cues.PREPOSITION.fullmatch, before))
        is_named &= self._words[index - len(before) - 1] != "of"
        found = described(_joined(before)) if is_named else Description(is_whole=not before)
        words, end = self._words, index + 1
        if shape.subjects and words[end : end + 1] in (["be"], ["is"], ["are"], ["a"], ["an"], ["denote"], ["denotes"]):
            start = end + 1 + (words[end + 1 : end + 2] != [] and words[end + 1] in _ARTICLES)
            end = start
            while end < len(words) and self._is_in_phrase(end):
                end += 1
            after = described(_joined([word for word in words[start:end] if word not in ("and", ",")]))
            is_ended = end == len(words) or not cues.PREPOSITION.fullmatch(words[end])
            if words[start - 1 : start + 2] == ["the", "number", "of"]:
                after = Description("integer", signs=(r"\ge",))
            elif not is_ended and (after.kind, words[end]) == ("function", "of"):
                after = Description()
            elif not is_ended:  # "independent of" and "positive on" are no properties, and "a unit vector in" has one
                after = Description(after.kind, after.properties if after.kind else ())
            is_whole = found.is_whole and after.is_whole and is_ended and words[start - 1] != "the" and end > start
            found = Description(
                after.kind or found.kind, found.properties + after.properties, found.signs + after.signs, is_whole
            )
            if words[end : end + 1] == ["or"]:
                found = Description(is_whole=False)
        if found.kind in (None, "real"):
            found = found._replace(kind=declared(shape).kind or found.kind)
        return end, found

    def _is_in_phrase(self, index: int) -> bool:
        word, following = self._words[index], self._words[index + 1 : index + 2]
        if word in ("and", ","):
            return bool(following) and following[0] in ADJECTIVES
        if word == INLINE:
            return following == ["-"]
        is_cue = cues.CUE.match(" ".join(self._words[index : index + 3])) and word not in (*KINDS, "not")
        is_other = is_cue or word == "or" or cues.PREPOSITION.fullmatch(word) or cues.FILLER.fullmatch(word)
        return word == "-" or (word.isalpha() and not is_other)

    def _stance(self, index: int, shape: FormulaShape, end: int) -> Stance:
        stance, words = self._side or self.main, self._words
        gap = [word for word in self._gap if not cues.FILLER.fullmatch(word)]
        follows_display = any(host.formula.is_display for host in self._trailed)
        following = words[end] if end < len(words) else "."
        if "or" in (following, words[index - 1]) or (self._side and self.main in _DOUBTS and not follows_display):
            return "doubt"
        if stance in _DOUBTS or (stance in (*HYPOTHESES, "where") and re.match(cues.AT_TIMES, self._from(end))):
            return "doubt"
        if words[index] == DISPLAY:
            if stance in ("let", "where") and self._introduces and not shape.defined:
                if self.sentence.has(r"(have|get|obtain)( :)? \$\$") and stance == "let":
                    return "claim"
                if stance == "let" and self.sentence.has(r"defin\w+|denot\w+"):
                    return "let"
                return "none" if len(shape.relations) > 1 else "doubt"
            if stance == "reason" and (gap or not self._is_open or self._gap[-1:] in ([","], [":"])):
                return self.main
            return "none" if stance in CONDITIONS and gap and self.main != "if" else stance
        if stance == "none" and shape.says_it_defines:
            return "let"
        is_named = len(gap) <= _LONGEST_NOUN_PHRASE and all(word.isalpha() or word == "-" for word in gap)
        if stance in ("none", "claim", "reason"):
            is_ended = self._ends_phrase(end) or following in ("in", "from", "by", "which")
            is_meant = not gap or bool(cues.STATEMENTS.fullmatch(gap[-1])) and (stance == "reason" or len(gap) == 1)
            is_meant |= stance != "none" and bool(re.fullmatch(cues.BY_REFERENCE, " ".join(gap)))
            is_verb = following in ("implies", "gives", "yields") and stance != "reason"
            is_first = stance != "none" or len(self._gap) == index or self._gap[:1] == [","]
            is_said = is_meant and is_ended and is_first and not is_verb
            return stance if is_said else "doubt"
        if stance != "goal" and (
            not is_named or any(map(cues.PREPOSITION.fullmatch, gap)) or (gap and not shape.subjects)
        ):
            return "doubt"
        is_substituted = following in ("in", "into", "there") or re.search(cues.SUBSTITUTION, " ".join(words[:index]))
        return "doubt" if shape.defined and is_substituted else stance

    def _place(self, clause: ProseClause) -> None:
        """Links it to its conditions or, if it is one, to what it bears on."""
        is_range = (
            clause.stance == "where" and clause.shape.has_relation and not (clause.defines or clause.is_described)
        )
        is_inline_or_meant = not clause.formula.is_display or clause.stance in CONDITIONS
        clause.is_condition = ((self._side or self.main) in CONDITIONS or is_range) and is_inline_or_meant
        self._awaits_hypothesis &= bool(self._side)
        self.clauses.append(clause)
        if not clause.is_condition:
            clause.conditions = [*self._leading, *self._inner]
            if not self._side and any(not other.is_leading for host in self._hosts for other in host.conditions):
                self._hosts = []
            if not self._side or self._trailed:
                self._hosts.append(clause)
            return
        if not self._side:
            clause.conditions, self._hosts = list(self._inner), [clause]
        if self._side and self._trailed:
            for host in self._trailed:
                host.conditions.append(clause)
        elif self._side and self.main in HYPOTHESES:
            self._inner.append(clause)
        else:
            self._leading = [other for other in self._leading if not _is_rival(other, clause)] + [clause]
            clause.is_leading = True
        if not (self._side and self.main in HYPOTHESES):
            self.conditions.append(clause)


def _is_rival(earlier: ProseClause, later: ProseClause) -> bool:
    """Each gives the symbol its own values, as "for $k = 0$" and "for $k = 1, 2$" do."""
    return earlier.shape.relations == ["="] and spelt(earlier.shape.sides[0]) == spelt(later.shape.sides[0])


def _joined(words: list[str]) -> list[str]:
    """With "non-negative" as one word."""
    return re.sub(r"\b(non|semi) (?:- )?", r"\1", " ".join(words)).replace(" - ", " ").split()
