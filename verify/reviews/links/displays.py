"""Each display of a paper, with its setting, as links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from verify.language.errors import quoted
from verify.language.latex.doubts import unknown
from verify.language.latex.items import has, walk
from verify.language.latex.notation import ORDERS
from verify.language.latex.rows import Display
from verify.language.logic import conj, iff, implies
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import BOOL, Term, Var, is_binder
from verify.language.tex.document import Formula, Paper, Uncertainty
from verify.reviews.context import settings
from verify.reviews.context.setting import Role, Said, Setting
from verify.reviews.links.atoms import DIMENSION, atoms_in
from verify.reviews.links.facts import GeneralFact, letters_in
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.lexicon import Lexicon, heads_in
from verify.reviews.links.link import Fact, Link, Mood, Reading
from verify.reviews.links.meanings import Interpretation, LinkElaborator, Surroundings
from verify.reviews.links.notation import INDICES
from verify.reviews.links.phrases import written
from verify.reviews.links.readings import readings_of
from verify.reviews.links.spelling import latex_of, name_for
from verify.reviews.links.statements import Relation

_MODELLED = {"symmetric", "constant", "random", "measurable", "integrable", "continuous", "differentiable"}


def links_of(paper: Paper) -> Iterator[Link]:
    """In the order of the text."""
    displays = list(settings(paper))
    lexicon = Lexicon(paper, {each for _, setting in displays for each in setting.typed})
    relations = (relation for formula, _ in displays for relation in lexicon.relations(formula.tokens))
    numbers = {relation: number for number, relation in enumerate(relations)}
    for place, (formula, setting) in enumerate(displays):
        own = lexicon.relations(formula.tokens)
        doubts = _doubts(formula, lexicon.display(formula.tokens))
        headings = {relation: _heading(relation, place, doubts, setting, numbers) for relation in own}
        try:
            yield from _Display(formula, setting, lexicon, numbers).links(headings) if own else ()
        except Exception as error:  # one display must not cost the others their review
            cause = f"lemmacheck failed on this display ({type(error).__name__}), which is a bug"
            yield from (replace(link, unread=link.unread or cause) for link in headings.values())


@dataclass(frozen=True, eq=False)
class _Premise:
    """One relation of something that the paper says."""

    relation: Relation
    role: Role
    given: tuple[Relation, ...] = ()
    general: frozenset[str] = frozenset()


class _Display:
    def __init__(self, formula: Formula, setting: Setting, lexicon: Lexicon, numbers: dict[Relation, int]):
        self.formula, self.setting, self.lexicon, self.numbers = formula, setting, lexicon, numbers
        self.relations = lexicon.relations(formula.tokens)
        self.loose = {head for mention in setting.unexplained for head in lexicon.heads(mention.tokens)}
        for each in setting.typed:
            self.loose |= lexicon.heads(each.symbol) if {*each.properties} - _MODELLED else set()
        self.premises = [premise for said in setting.said for premise in self._premises(said)]
        own = self.lexicon.nodes(self.relations)
        facts = lexicon.nodes(premise.relation for premise in self.premises)
        typed = lexicon.typed(setting.typed)
        for member in (premise.relation for premise in self.premises if premise.relation.sign.kind == "in"):
            for space in (each for each in typed.get(latex_of(member.right), []) if each.kind == "other"):
                for symbol in heads_in(member.left):  # of a group or a space
                    typed.setdefault(symbol, [replace(space, kind="vector", properties=())])
        kinds = Kinds(own, facts, typed, lexicon.uses)
        depends = {
            written(head): _letters(node) - _letters(head)
            for premise in self.premises
            for node in self.lexicon.nodes([premise.relation])
            if (head := self._defined(premise.relation, premise.role == "defined"))
        }
        self.interpreter = LinkElaborator(Surroundings(kinds, own, depends, lexicon.is_complex, self.loose))
        self._known: dict[_Premise, GeneralFact | None] = {}

    def _premises(self, said: Said) -> Iterator[_Premise]:
        lexicon = self.lexicon
        relations = lexicon.relations(said.display.tokens if said.display else said.tokens)
        conditions = [lexicon.relations(condition.tokens) for condition in said.given]
        given = tuple(relation for some in conditions for relation in some)
        is_plain = all(conditions) and not any(each.is_qualified or each.is_step or each.given for each in given)
        is_sure = not (said.display and _doubts(said.display)) and is_plain
        general = {name_for(head) for tokens in said.for_all for head in lexicon.heads(tokens)}
        if not (relations and is_sure):
            self.loose |= lexicon.heads(said.tokens)
        for relation in relations if is_sure else ():
            if relation.is_step or relation.is_qualified:
                self.loose |= heads_in(relation.items)
            elif not relation.is_condition:
                role = "derived" if said.role == "defined" and relation.first else said.role
                yield _Premise(relation, role, (*given, *relation.given), frozenset({*general, *relation.general}))

    def _defined(self, relation: Relation, is_definition: bool) -> Node | None:
        """The symbol that it introduces."""
        is_marked = relation.sign.kind == ":="
        if is_marked or (is_definition and relation.sign.kind == "=" and not relation.first):
            for node in self.lexicon.nodes([relation]):
                sides = (
                    side.parts[1] if side.kind == "gloss" else side for side in node.parts[:: 2 if is_marked else 3]
                )
                return next((side for side in sides if side.kind == "phrase" and node.kind == "comparison"), None)
        return None

    def _meaning(self, relation: Relation, is_guard: bool = False) -> Interpretation | None:
        """Of a relation that has just one."""
        parses = self.lexicon.parses(relation, is_guard)
        return self.interpreter.meaning(parses[0].node) if len(parses) == 1 else None

    def _know(self, premise: _Premise) -> GeneralFact | None:
        if premise not in self._known:
            self._known[premise] = self._read_premise(premise)
            if not self._known[premise]:
                self.loose |= heads_in(premise.relation.items)
        return self._known[premise]

    def _read_premise(self, premise: _Premise) -> GeneralFact | None:
        relation = premise.relation
        given = [each for each in premise.given if not _only_gives_type(each)]
        meanings = [self._meaning(relation), *(self._meaning(each, is_guard=True) for each in given)]
        if not all(meanings):
            return None
        stated, *guards = (meaning for meaning in meanings if meaning)
        is_definition = premise.role == "defined" or relation.sign.kind == ":="
        parameters = [var for var in stated.formula.free if name_for(var.name) in premise.general]
        heads = [part for part, binders in letters_in(stated.formula) if not part.free & {b.var for b in binders}]
        if head := self._defined(relation, is_definition):
            heads = [self.interpreter.quoted(head, {})]
            own = self._parameters(head, heads[0], stated.formula)
            guards += self._ranges({*own} - {*parameters})
            parameters += own
        text = f"${latex_of(relation.items)}$"
        if given:
            text += " for " + ", ".join(f"${latex_of(each.items)}$" for each in given)
        fact = Fact(
            implies(conj(*(guard.formula for guard in guards)), stated.formula),
            text,
            relation.sign.span.place,
            "defined" if is_definition else premise.role,
            None if head or relation.is_condition else self.numbers.get(relation),
            tuple(dict.fromkeys(typing for meaning in (stated, *guards) for typing in meaning.typings)),
        )
        laws = tuple(law for meaning in (stated, *guards) for law in meaning.laws)
        spoken_of = tuple(dict.fromkeys(part for part in heads if part.free & {*parameters} and part not in parameters))
        return GeneralFact(fact, laws, tuple(dict.fromkeys(parameters)), spoken_of, is_guarded=bool(given))

    def _parameters(self, head: Node, term: Term, formula: Term) -> list[Var]:
        """The arguments and indices of a definition. A symbol with a definition of its own is none."""
        depends = self.interpreter.around.depends
        is_applied = head.value.endswith((")", "]"))
        arguments = {part.value for part in head.parts[head.value.split("(")[0].count("□") :] if is_applied}
        used = {var for part, _ in letters_in(formula) if part is not term for var in part.free}
        free = sorted(term.free & used, key=lambda var: var.name)
        return [var for var in free if var.name in arguments | INDICES and var.name not in depends and var is not term]

    def _ranges(self, parameters: set[Var]) -> list[Interpretation]:
        """What is assumed of these, which a definition may have been made under."""
        assumed = (premise.relation for premise in self.premises if premise.role == "assumed" and parameters)
        meanings = (meaning for relation in assumed if (meaning := self._meaning(relation)))
        return [meaning for meaning in meanings if parameters & {part for part, _ in atoms_in(meaning.formula)}]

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
            known = self._context(chain)
            found = readings_of(
                [(goal, self.numbers[each]) for each, goal, _ in goals], known, self.interpreter, self.loose
            )
            for (relation, _, choice), reading in zip(goals, found):
                readings[relation].append(replace(reading, choice=choice))
        for relation, some in readings.items():
            links[relation] = replace(links[relation], readings=tuple(some) or (_as_one_phrase(links[relation].latex),))

    def _goals(self, relation: Relation) -> list[tuple[Interpretation, str]]:
        parses = [] if relation.is_condition else self.lexicon.parses(relation)
        goals = [(meaning, choice) for node, choice in parses if (meaning := self.interpreter.meaning(node))]
        if relation.converse:
            if not (before := self._meaning(relation.converse)):
                return []
            both = [(iff(before.formula, goal.formula), goal, choice) for goal, choice in goals]
            return [
                (Interpretation(formula, before.laws + goal.laws, before.typings + goal.typings), choice)
                for formula, goal, choice in both
            ]
        if len(goals) < len(parses):  # it may be true in a reading that cannot be stated
            self.loose |= heads_in(relation.items)
        return goals

    def _context(self, chain: Sequence[Relation]) -> list[GeneralFact]:
        """The conditions beside the chain, the links before it and in it, and then the setting."""
        first = chain[0]
        local = [
            _Premise(each, "assumed" if each.is_condition else "derived")
            for each in first.given
            if each is not first.converse and not _only_gives_type(each)
        ]
        role: Role = self.setting.mood if self.setting.mood in ("assumed", "defined") else "derived"
        for each in self.relations[: self.relations.index(chain[-1])]:
            is_beside = each.given == first.given and each.is_step == first.is_step and each in chain
            is_usable = not (each.is_condition or each.is_step or each.is_qualified or self.setting.mood == "goal")
            if is_beside or is_usable:
                given = () if is_beside else tuple(each.given)
                local.append(_Premise(each, "derived" if each.first else role, given, frozenset(each.general)))
            else:
                self.loose |= heads_in(each.items)
        if first.is_qualified:
            self.loose |= self.lexicon.heads(self.formula.tokens)
        outer = [known for premise in self.premises if (known := self._know(premise))]
        rebound = {*first.general}
        outer = [
            each
            for each in outer
            if not rebound & {name_for(var.name) for var in each.fact.formula.free - {*each.parameters}}
        ]
        return [*(known for premise in local if (known := self._know(premise))), *outer]

    def _introduced(self, relation: Relation) -> str:
        if head := self._defined(relation, self.setting.mood == "defined" and not relation.is_condition):
            return written(head)
        return latex_of(relation.left) if relation.sign.kind == ":=" else ""


def _heading(
    relation: Relation, display: int, doubts: Sequence[Uncertainty], setting: Setting, numbers: dict[Relation, int]
) -> Link:
    """All but its readings."""
    mood: Mood = "qualified" if relation.is_qualified and setting.mood == "asserted" else setting.mood
    if relation.is_condition or (relation.is_step and not relation.given):
        mood = "assumed"
    sign, chain = relation.sign, numbers[relation.first or relation]
    link = Link(numbers[relation], sign.span.place, latex_of(relation.items), display, sign.tokens[0], chain, mood)
    if doubts:
        return replace(link, unread=doubts[0].cause, token=doubts[0].span.text)
    if relation.fault:
        return replace(link, unread=unknown(relation.fault).message, token=relation.fault.span.text)
    if not (relation.left and relation.right):
        return replace(link, unread=f"{quoted(latex_of([sign]))} lacks a side", token=latex_of([sign]))
    return link


def _doubts(formula: Formula, display: Display | None = None) -> list[Uncertainty]:
    """Less those in the words that this display has in its margin or between its rows."""
    notes = [note for note in (display.sheet.notes if display else []) if note.place in ("margin", "between rows")]
    ends = [(note.token, max((n for item in walk(note.items) for n in item.tokens), default=0)) for note in notes]
    firm = (doubt for doubt in formula.doubts if not doubt.is_remote)
    return [doubt for doubt in firm if not any(start < doubt.token <= end for start, end in ends)]


def _letters(node: Node) -> set[str]:
    return {name_for(part.value) for part in subtrees(node) if part.kind == "phrase" and len(part.parts) == 1}


def _is_of_elements(goal: Term) -> bool:
    return is_binder(goal, "all") and DIMENSION in goal.domain.free


def _only_gives_type(relation: Relation) -> bool:
    r"""As `x \in \mathbb{R}^d` does."""
    space = latex_of(relation.right[:1]) if relation.sign.kind == "in" else ""
    return space == r"\mathbb{R}" and not has(relation.right, ["_"]) and r"^{+}" not in latex_of(relation.right)


def _as_one_phrase(latex: str) -> Reading:
    """A relation that the language lacks, or one between things that it lacks."""
    statement = Var(name_for(latex), BOOL)
    return Reading(statement, opaque=frozenset([statement]), spellings={statement.name: latex})
