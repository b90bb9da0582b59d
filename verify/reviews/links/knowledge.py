"""What is known at one display: the formulas of its setting, as facts about its links."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from verify.language.latex.items import Item, has, walk
from verify.language.latex.notation import ORDERS
from verify.language.latex.rows import Display
from verify.language.logic import conj, implies
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import Term, Var
from verify.language.tex.document import Formula, Uncertainty
from verify.reviews.context.setting import Recalled, Role, Said, Setting, Tokens
from verify.reviews.context.symbols import spelt
from verify.reviews.links.atoms import atoms_in
from verify.reviews.links.congruence import congruences
from verify.reviews.links.facts import GeneralFact, letters_in
from verify.reviews.links.kinds import Kinds, Uses
from verify.reviews.links.lexicon import Lexicon, heads_in, symbols_in
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator, Surroundings
from verify.reviews.links.notation import INDICES
from verify.reviews.links.operators import count_rates
from verify.reviews.links.phrases import pattern_of, written
from verify.reviews.links.premises import Matchable, Premise, has_mean
from verify.reviews.links.schemas import HOLE, Schema, Targets, bound_in, filled, key_of, letters_of
from verify.reviews.links.spelling import latex_of, name_for
from verify.reviews.links.statements import Relation, noted_in

_MOST_INSTANCES = 10  # for one link
_NEAR_LINES = 4
_MODELLED = {"symmetric", "constant", "random", "measurable", "integrable", "continuous", "differentiable"}


class FactsAtHand:
    def __init__(
        self,
        formula: Formula,
        setting: Setting,
        lexicon: Lexicon,
        numbers: dict[Relation, int],
        reused: Collection[str] = (),
    ):
        """The `reused` letters are taken for numbers, whatever was said of them."""
        self.formula, self.setting, self.lexicon, self.numbers = formula, setting, lexicon, numbers
        self.relations = lexicon.relations(formula.tokens)
        self.loose = {head for mention in setting.unexplained for head in lexicon.heads(mention.tokens)}
        for each in setting.typed:
            self.loose |= lexicon.heads(each.symbol) if {*each.properties} - _MODELLED else set()
        stated = [premise for said in setting.said for premise in self._premises(said)]
        self.premises = [premise for premise in stated if not premise.origin]
        self.recalled = [premise for premise in stated if premise.origin]
        shown = (formula, *(said.display for said in setting.said if said.display and not said.given))
        for display in filter(None, (lexicon.display(each.tokens) for each in shown if not doubts_in(each))):
            self.recalled += (Premise(each, "derived", origin="line") for each in noted_in(display))
        self.recalled += (premise for recalled in setting.recalled for premise in self._recalled(recalled))
        own = self.lexicon.nodes(self.relations)
        facts = lexicon.nodes(premise.relation for premise in self.premises)
        uses = Uses(lexicon.uses.forms).learn(own)
        scalars = {name_for(pattern) for pattern in uses.number - uses.element}
        typed = lexicon.typed(
            each for each in setting.typed if not (each.is_distant and name_for(spelt(each.symbol)) in scalars)
        )
        for member in (premise.relation for premise in self.premises if premise.relation.sign.kind == "in"):
            for space in (each for each in typed.get(latex_of(member.right), []) if each.kind == "other"):
                for symbol in heads_in(member.left):  # of a group or a space
                    typed.setdefault(symbol, [replace(space, kind="vector", properties=())])
        kinds = Kinds(own, facts, typed, lexicon.uses, reused)
        depends = {
            written(head): _letters(node) - _letters(head)
            for premise in self.premises
            for node in self.lexicon.nodes([premise.relation])
            if (head := self.defined(premise.relation, premise.role == "defined"))
        }
        chosen = {*map(name_for, setting.chosen)}
        self.interpreter = LinkElaborator(Surroundings(kinds, own, depends, lexicon.is_complex, self.loose, chosen))
        general = (each for each in self.premises if each.variables or each.is_definition)
        self._rules = [Matchable(premise) for premise in (*general, *self.recalled)]
        self._known: dict[Premise, GeneralFact | None] = {}

    def facts_for(self, chain: Sequence[Relation]) -> list[GeneralFact]:
        """The conditions beside the chain, the links before it and in it, and then the setting."""
        first = chain[0]
        local = [
            Premise(each, "assumed" if each.is_condition else "derived")
            for each in first.given
            if each is not first.converse and not _only_gives_type(each)
        ]
        role: Role = self.setting.mood if self.setting.mood in ("assumed", "defined") else "derived"
        for each in self.relations[: self.relations.index(chain[-1])]:
            is_beside = each.given == first.given and each.is_step == first.is_step and each in chain
            is_usable = not (each.is_condition or each.is_step or each.is_qualified or self.setting.mood == "goal")
            if is_beside or is_usable:
                given = () if is_beside else tuple(each.given)
                local.append(Premise(each, "derived" if each.first else role, given, frozenset(each.general)))
            else:
                self.loose |= heads_in(each.items)
                if self.setting.mood != "goal" and each not in (*chain, *first.given):
                    local += _under_proviso(each, role, ())
        if first.is_qualified:
            self.loose |= self.lexicon.heads(self.formula.tokens)
        outer = [known for premise in self.premises if (known := self._know(premise))]
        rebound = {*first.general}
        outer = [
            each
            for each in outer
            if not rebound & {name_for(var.name) for var in each.fact.formula.free - {*each.parameters}}
        ]
        found = {
            (latex_of(new.relation.items), new.source, new.provisos): new
            for relation in chain
            for new in self._instances(relation)
            if new.origin or not rebound & {name_for(latex_of(symbol)) for symbol in _kept(new)}
        }
        before = [premise for premise in local if premise.relation not in chain or premise.is_definition]
        stated = (each for each in self.premises if not rebound & letters_of(each.relation.items) - each.general)
        equations = [each for each in (*before, *stated, *found.values()) if each.relation.sign.kind in ("=", ":=")]
        equalities = (new for relation in chain for new in congruences(relation, equations))
        special = [known for premise in (*found.values(), *equalities) if (known := self._know(premise))]
        return [*(known for premise in local if (known := self._know(premise))), *outer, *special]

    def _premises(self, said: Said) -> Iterator[Premise]:
        lexicon = self.lexicon
        relations = lexicon.relations(said.display.tokens if said.display else said.tokens)
        conditions = [lexicon.relations(condition.tokens) for condition in said.given]
        given = tuple(relation for some in conditions for relation in some)
        is_plain = all(conditions) and not any(each.is_qualified or each.is_step or each.given for each in given)
        is_sure = not (said.display and doubts_in(said.display)) and is_plain
        general = {name_for(head) for tokens in said.for_all for head in lexicon.heads(tokens)}
        if not (relations and is_sure):
            self.loose |= lexicon.heads(said.tokens)
        for relation in relations if is_sure else ():
            if relation.is_step or relation.is_qualified:
                self.loose |= heads_in(relation.items)
                yield from _under_proviso(relation, said.role, given)
            elif not relation.is_condition:
                role = "derived" if said.role == "defined" and relation.first else said.role
                names = frozenset({*general, *relation.general})
                stated = (symbol for symbol in symbols_in(relation.items) if name_for(latex_of(symbol)) in names)
                variables = self._keys(said.for_all) | {*map(key_of, stated)}
                yield Premise(relation, role, (*given, *relation.given), names, variables)

    def _keys(self, symbols: Sequence[Tokens]) -> frozenset[str]:
        return frozenset(key_of(symbol) for tokens in symbols for symbol in self.lexicon.symbols(tokens)[:1])

    def _recalled(self, recalled: Recalled) -> Iterator[Premise]:
        """Under a proviso, it also stands for the hypotheses that no proof could check."""
        said, loose = recalled.said, {*self.loose}
        if recalled.proviso:
            checked = (each for each in said.given if _are_bounds(self.lexicon.relations(each.tokens)))
            said = replace(said, given=tuple(checked))
        provisos = tuple(filter(None, [recalled.proviso, said.caveat]))
        premises = list(self._premises(said))
        self.loose = loose  # what is not in force ties nothing down
        lapsed = {pattern_of(symbol) for tokens in recalled.lapsed for symbol in self.lexicon.symbols(tokens)[:1]}
        for premise in premises:
            own = heads_in(premise.relation.left[1:]) if premise.is_definition else set()
            if any(lapsed & heads_in(each.items) - own for each in (premise.relation, *premise.given)):
                continue
            variables, others = premise.variables | self._keys(recalled.variables), self._keys(recalled.others)
            yield replace(
                premise,
                variables=variables,
                others=others,
                origin=recalled.origin,
                provisos=(*provisos, *premise.provisos),
            )

    def _instances(self, relation: Relation) -> list[Premise]:
        """Of all that is general or recalled, at the phrases of a link, and then at those that these bring in."""
        lines = [premise.relation for premise in self.premises if premise.role == "derived"][:_NEAR_LINES]
        lines += self.relations[: self.relations.index(relation) + 1][-_NEAR_LINES:]
        link, near = Targets([relation.items]), Targets(line.items for line in reversed(lines))
        bound = bound_in(relation.items)
        found = [new for rule in self._rules for new in rule.instances(link, near, bound)][:_MOST_INSTANCES]
        link = Targets(new.relation.right if new.is_definition else new.relation.items for new in found)
        definitions = (rule for rule in self._rules if rule.premise.is_definition and found)
        found += (new for rule in definitions for new in rule.instances(link, link, bound))
        return found[:_MOST_INSTANCES]

    def defined(self, relation: Relation, is_definition: bool) -> Node | None:
        """The symbol that it introduces."""
        is_marked = relation.sign.kind == ":="
        if is_marked or (is_definition and relation.sign.kind == "=" and not relation.first):
            for node in self.lexicon.nodes([relation]):
                sides = (
                    side.parts[1] if side.kind == "gloss" else side for side in node.parts[:: 2 if is_marked else 3]
                )
                return next((side for side in sides if side.kind == "phrase" and node.kind == "comparison"), None)
        return None

    def meaning(self, relation: Relation, is_guard: bool = False) -> Interpretation | None:
        """Of a relation that has just one."""
        parses = self.lexicon.parses(relation, is_guard)
        return self.interpreter.meaning(parses[0].node) if len(parses) == 1 else None

    def _know(self, premise: Premise) -> GeneralFact | None:
        if premise not in self._known:
            self._known[premise] = self._read_premise(premise)
            if not (self._known[premise] or premise.source or premise.role == "law"):
                self.loose |= heads_in(premise.relation.items)
        return self._known[premise]

    def _read_premise(self, premise: Premise) -> GeneralFact | None:
        relation = premise.relation
        given = [each for each in premise.given if not _only_gives_type(each)]
        provisos = list(premise.provisos)
        if self._may_be_of_other_limit(premise.source or relation):
            return None
        if premise.source:
            if not self._suits(premise, provisos):
                return None
            provisos += (f"${latex_of(each.items)}$" for each in given if self._is_unchecked(each))
            given = [each for each in given if self.meaning(each, is_guard=True) and not self._is_unchecked(each)]
            given += self._ranges_at(premise)
        meanings = [self.meaning(relation), *(self.meaning(each, is_guard=True) for each in given)]
        if len(parses := self.lexicon.parses(relation)) > 1:
            self.loose |= heads_in(relation.items) if not premise.source else set()
            meanings[0] = self.interpreter.meaning(parses[0].node)
            provisos.append(f"line {relation.sign.span.place.line} is read with {parses[0].choice}")
        if not all(meanings):
            return None
        stated, *guards = (meaning for meaning in meanings if meaning)
        is_definition = premise.role == "defined" or relation.sign.kind == ":="
        parameters = [var for var in stated.formula.free if name_for(var.name) in premise.general]
        heads = [part for part, binders in letters_in(stated.formula) if not part.free & {b.var for b in binders}]
        if (head := self.defined(relation, is_definition)) and not premise.source:
            heads = [self.interpreter.quoted(head, {})]
            own = self._parameters(head, heads[0], stated.formula)
            guards += self._ranges({*own} - {*parameters})
            parameters += own
        text = f"${latex_of(relation.items)}$"
        if given:
            text += " for " + ", ".join(f"${latex_of(each.items)}$" for each in given)
        if premise.source and latex_of(premise.source.items) != latex_of(relation.items):
            text += f", by ${latex_of(premise.source.items)}$"
        typings = (typing for meaning in (stated, *guards) for typing in meaning.typings)
        fact = Fact(
            implies(conj(*(guard.formula for guard in guards)), stated.formula),
            text,
            relation.sign.span.place,
            "defined" if is_definition else premise.role,
            None if head or relation.is_condition else self.numbers.get(premise.source or relation),
            tuple(dict.fromkeys((*provisos, *typings))),
            is_spare=bool(premise.origin or provisos or (premise.source and is_definition)) or premise.role == "law",
        )
        laws = tuple(law for meaning in (stated, *guards) for law in meaning.laws)
        spoken_of = tuple(dict.fromkeys(part for part in heads if part.free & {*parameters} and part not in parameters))
        return GeneralFact(fact, laws, tuple(dict.fromkeys(parameters)), spoken_of, is_guarded=bool(given))

    def _may_be_of_other_limit(self, relation: Relation) -> bool:
        is_rate = count_rates(relation.items) or relation.sign.kind in (r"\lesssim", r"\gtrsim")
        if not is_rate or relation in self.relations:
            return False
        return any(name_for(head) in self.lexicon.wandering for head in heads_in(relation.items))

    def _suits(self, instance: Premise, provisos: list[str]) -> bool:
        """Whether its values are of the kinds of its variables, and nothing else in it depends on those."""
        assert instance.source and instance.values is not None
        around = self.interpreter.around
        names = {name_for(key) for key in instance.values}
        for node in self.lexicon.nodes([instance.source]):
            head = self.defined(instance.source, instance.is_definition)
            phrases = (written(part) for part in subtrees(node) if part.kind == "phrase" and part is not head)
            if any(names & {*around.depends.get(text, ())} for text in phrases if text not in instance.values):
                return False
        for key, value in instance.values.items():
            nodes = [parse.node for parse in self.lexicon.read(value)[:1]]
            is_number = around.kinds.has(key, "real", "integer") or key in INDICES
            if is_number and not provisos and any(map(around.kinds.is_element, nodes)):
                return False
            is_matrix = any(node.kind == "phrase" and around.kinds.has(node.value, "matrix") for node in nodes)
            is_matrix |= len(value) == 1 and value[0].kind == r"\mathbf" and name_for(latex_of(value))[0].isupper()
            if is_matrix and name_for(key)[0].islower() and not around.kinds.has(key, "matrix"):
                return False
            averaged = letters_of(instance.source.right) - names - {*INDICES, *"KNT"}
            if instance.is_definition and has_mean(instance.source.right) and letters_of(value) & averaged:
                return False  # the mean would capture it
            is_fixed = name_for(key)[0].islower() and not around.kinds.has(key, "random")
            if is_fixed and has_mean(instance.source.items) and not letters_of(value) <= {*INDICES, *"KNT"}:
                provisos.append(f"${latex_of(value)}$ is not random")
        return True

    def _is_unchecked(self, guard: Relation) -> bool:
        """Whether it is a condition that the paper does not state here, and that no proof could check."""
        is_stated = latex_of(guard.items) in (latex_of(each.relation.items) for each in self.premises if not each.given)
        meaning = self.meaning(guard, is_guard=True)
        return not (meaning or is_stated)

    def _ranges_at(self, instance: Premise) -> list[Relation]:
        """What was assumed of a definition's parameters before it, at their new values."""
        if not (instance.is_definition and instance.values) or instance.origin:
            return []
        place = next((n for n, each in enumerate(self.premises) if each.relation is instance.source), 0)
        assumed = (each.relation for each in self.premises[place:] if each.role == "assumed" and not each.given)
        schemas = ((each, Schema([each.left, each.right], instance.values)) for each in assumed if _are_bounds([each]))
        return [
            replace(each, left=filled(schema.runs[0], instance.values), right=filled(schema.runs[1], instance.values))
            for each, schema in schemas
            if any(item.kind == HOLE for run in schema.runs for item in run)
        ]

    def _parameters(self, head: Node, term: Term, formula: Term) -> list[Var]:
        """The arguments and indices of a definition. A symbol with a definition of its own is none."""
        depends = self.interpreter.around.depends
        is_applied = head.value.endswith((")", "]"))
        arguments = {part.value for part in head.parts[head.value.split("(")[0].count("□") :] if is_applied}
        used = {var for part, _ in letters_in(formula) if part is not term for var in part.free}
        # Another symbol of it may hide one, as `y` does after "where $y = x^2$".
        hidden = {name for var in used if var.name != head.value for name in depends.get(var.name, ())}
        free = sorted((var for var in term.free & used if name_for(var.name) not in hidden), key=lambda var: var.name)
        return [var for var in free if var.name in arguments | INDICES and var.name not in depends and var is not term]

    def _ranges(self, parameters: set[Var]) -> list[Interpretation]:
        """What is assumed of these, which a definition may have been made under."""
        assumed = (premise.relation for premise in self.premises if premise.role == "assumed" and parameters)
        meanings = (meaning for relation in assumed if (meaning := self.meaning(relation)))
        return [meaning for meaning in meanings if parameters & {part for part, _ in atoms_in(meaning.formula)}]


def doubts_in(formula: Formula, display: Display | None = None) -> list[Uncertainty]:
    """Less those in the words that this display has in its margin or between its rows."""
    notes = [note for note in (display.sheet.notes if display else []) if note.place in ("margin", "between rows")]
    ends = [(note.token, max((n for item in walk(note.items) for n in item.tokens), default=0)) for note in notes]
    firm = (doubt for doubt in formula.doubts if not doubt.is_remote)
    return [doubt for doubt in firm if not any(start < doubt.token <= end for start, end in ends)]


def _under_proviso(relation: Relation, role: Role, given: Sequence[Relation]) -> Iterator[Premise]:
    """A step of a calculation with arrows, or a row that a note on another may or may not be meant for."""
    if relation.is_condition or (relation.is_qualified and not relation.is_beside_doubt):
        return
    if relation.is_step and not relation.is_sequel:
        return
    conditions = tuple(each for each in relation.given if each.is_condition)
    start = next((each for each in relation.given if not each.is_condition), relation).sign.span.place.line
    provisos = [f"line {start} is asserted, and not only supposed"] * relation.is_step
    provisos += [f"the notes beside line {relation.sign.span.place.line} do not restrict it"] * relation.is_qualified
    role = "derived" if relation.first or relation.is_step else role
    yield Premise(relation, role, (*given, *conditions), origin="line", provisos=tuple(provisos))


def _are_bounds(relations: Sequence[Relation]) -> bool:
    """Whether they are all plain comparisons."""
    is_plain = not any(each.is_qualified or each.is_step or each.given for each in relations)
    return (
        bool(relations)
        and is_plain
        and all(each.sign.kind in (*ORDERS, "!=") or _is_in_interval(each) for each in relations)
    )


def _is_in_interval(relation: Relation) -> bool:
    is_bracketed = len(relation.right) == 1 and relation.right[0].value in ("()", "[]", "(]", "[)")
    return relation.sign.kind == "in" and is_bracketed


def _kept(instance: Premise) -> Iterator[list[Item]]:
    """The symbols that it has from its source, and that are no variables there."""
    assert instance.source
    variables = {*instance.variables, *(instance.values or ())}
    return (symbol for symbol in symbols_in(instance.source.items) if key_of(symbol) not in variables)


def _letters(node: Node) -> set[str]:
    return {name_for(part.value) for part in subtrees(node) if part.kind == "phrase" and len(part.parts) == 1}


def _only_gives_type(relation: Relation) -> bool:
    r"""As `x \in \mathbb{R}^d` does."""
    space = latex_of(relation.right[:1]) if relation.sign.kind == "in" else ""
    return space == r"\mathbb{R}" and not has(relation.right, ["_"]) and r"^{+}" not in latex_of(relation.right)
