"""Each display of a paper, with its setting, as links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf

from verify.language.errors import quoted
from verify.language.latex.doubts import unknown
from verify.language.latex.notation import ORDERS
from verify.language.logic import iff
from verify.language.terms import BOOL, Term, Var, is_binder
from verify.language.tex.document import Formula, Paper, Uncertainty
from verify.reviews.context import settings
from verify.reviews.context.setting import Setting
from verify.reviews.links.atoms import DIMENSION
from verify.reviews.links.knowledge import FactsAtHand, doubts_in
from verify.reviews.links.lexicon import Lexicon, heads_in
from verify.reviews.links.link import Link, Mood, Reading
from verify.reviews.links.meanings import Interpretation
from verify.reviews.links.phrases import written
from verify.reviews.links.readings import readings_of
from verify.reviews.links.spelling import latex_of, name_for
from verify.reviews.links.statements import Relation


def links_of(paper: Paper) -> Iterator[Link]:
    """In the order of the text."""
    displays = list(settings(paper))
    lexicon = Lexicon(paper, {each for _, setting in displays for each in setting.typed})
    relations = (relation for formula, _ in displays for relation in lexicon.relations(formula.tokens))
    numbers = {relation: number for number, relation in enumerate(relations)}
    for place, (formula, setting) in enumerate(displays):
        own = lexicon.relations(formula.tokens)
        doubts = doubts_in(formula, lexicon.display(formula.tokens))
        if doubts and setting.mood == "asserted":  # what is in doubt may be a condition on all rows
            setting = replace(setting, mood="qualified")
        headings = {each: _heading(each, place, _bearing_on(each, own, doubts), setting, numbers) for each in own}
        try:
            yield from _Display(formula, setting, lexicon, numbers).links(headings) if own else ()
        except Exception as error:  # one display must not cost the others their review
            cause = f"lemmacheck failed on this display ({type(error).__name__}), which is a bug"
            yield from (replace(link, unread=link.unread or cause) for link in headings.values())


class _Display:
    def __init__(self, formula: Formula, setting: Setting, lexicon: Lexicon, numbers: dict[Relation, int]):
        self.setting, self.lexicon, self.numbers = setting, lexicon, numbers
        self.relations = lexicon.relations(formula.tokens)
        self.known = FactsAtHand(formula, setting, lexicon, numbers)
        if (reused := self.known.interpreter.kinds.seem_reused()) and self._is_strained():
            afresh = FactsAtHand(formula, setting, lexicon, numbers, reused)
            if self._meanings(afresh).keys() >= self._meanings(self.known).keys():
                self.known = afresh
        self.interpreter = self.known.interpreter

    def _meanings(self, known: FactsAtHand) -> dict[Relation, Interpretation]:
        parses = ((relation, parse) for relation in self.relations for parse in self.lexicon.parses(relation)[:1])
        return {relation: meaning for relation, parse in parses if (meaning := known.interpreter.meaning(parse.node))}

    def _is_strained(self) -> bool:
        """Whether the kinds of the symbols leave a link no meaning, or one only if something is a number after all."""
        meanings = self._meanings(self.known)
        is_lost = any(self.lexicon.parses(relation) and relation not in meanings for relation in self.relations)
        return is_lost or any(words.endswith("real number") for each in meanings.values() for words in each.typings)

    def links(self, headings: dict[Relation, Link]) -> list[Link]:
        links = {
            relation: link if link.unread else replace(link, introduces=self._introduced(relation))
            for relation, link in headings.items()
        }
        for _, chain in groupby(self.relations, key=lambda relation: relation.first or relation):
            self._read_chain(list(chain), links)
        return list(links.values())

    def _read_chain(self, chain: Sequence[Relation], links: dict[Relation, Link]) -> None:
        live = [relation for relation in chain if not (links[relation].unread or links[relation].introduces)]
        goals = [(relation, *goal) for relation in live for goal in self._goals(relation)]
        of_numbers = [each for each in goals if not _is_of_elements(each[1].formula)]
        if of_numbers or any(relation.sign.kind in ORDERS for relation in chain):  # then no side is a vector
            goals = of_numbers
        readings: dict[Relation, list[Reading]] = {relation: [] for relation in live}
        if goals:
            known = self.known.facts_for(chain)
            found = readings_of(
                [(goal, self.numbers[each]) for each, goal, _ in goals], known, self.interpreter, self.known.loose
            )
            for (relation, _, choice), reading in zip(goals, found):
                readings[relation].append(replace(reading, choice=choice))
        for relation, some in readings.items():
            links[relation] = replace(links[relation], readings=tuple(some) or (_as_one_phrase(links[relation].latex),))

    def _goals(self, relation: Relation) -> list[tuple[Interpretation, str]]:
        parses = [] if relation.is_condition else self.lexicon.parses(relation)
        goals = [(meaning, choice) for node, choice in parses if (meaning := self.interpreter.meaning(node))]
        if relation.converse:
            if not (before := self.known.meaning(relation.converse)):
                return []
            both = [(iff(before.formula, goal.formula), goal, choice) for goal, choice in goals]
            return [
                (Interpretation(formula, before.laws + goal.laws, before.typings + goal.typings), choice)
                for formula, goal, choice in both
            ]
        if len(goals) < len(parses):  # it may be true in a reading that cannot be stated
            self.known.loose |= heads_in(relation.items)
        return goals

    def _introduced(self, relation: Relation) -> str:
        if head := self.known.defined(relation, self.setting.mood == "defined" and not relation.is_condition):
            return written(head)
        return latex_of(relation.left) if relation.sign.kind == ":=" else ""


def _bearing_on(relation: Relation, own: Sequence[Relation], doubts: Sequence[Uncertainty]) -> list[Uncertainty]:
    """The doubts about the whole display, and those between the signs before and after it or one that it rests on."""
    signs = [-1, *(each.sign.tokens[0] for each in own), inf]
    places = [own.index(each) for each in (relation, *relation.given) if each in own]
    return [doubt for doubt in doubts if doubt.token < 0 or any(signs[n] < doubt.token <= signs[n + 2] for n in places)]


def _heading(
    relation: Relation, display: int, doubts: Sequence[Uncertainty], setting: Setting, numbers: dict[Relation, int]
) -> Link:
    """All but its readings."""
    mood: Mood = "qualified" if relation.is_qualified and setting.mood == "asserted" else setting.mood
    if relation.is_condition or (relation.is_step and not relation.given):
        mood = "qualified" if relation.is_sequel and mood in ("asserted", "qualified") else "assumed"
    sign, chain = relation.sign, numbers[relation.first or relation]
    link = Link(numbers[relation], sign.span.place, latex_of(relation.items), display, sign.tokens[0], chain, mood)
    if doubts:
        return replace(link, unread=doubts[0].cause, token=doubts[0].span.text)
    if relation.fault:
        return replace(link, unread=unknown(relation.fault).message, token=relation.fault.span.text)
    if not (relation.left and relation.right):
        return replace(link, unread=f"{quoted(latex_of([sign]))} lacks a side", token=latex_of([sign]))
    return link


def _is_of_elements(goal: Term) -> bool:
    return is_binder(goal, "all") and DIMENSION in goal.domain.free


def _as_one_phrase(latex: str) -> Reading:
    """A relation that the language lacks, or one between things that it lacks."""
    statement = Var(name_for(latex), BOOL)
    return Reading(statement, opaque=frozenset([statement]), spellings={statement.name: latex})
