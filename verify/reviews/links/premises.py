"""The relations that a paper states, and their instances at the phrases of a link."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from verify.language.latex import symbols
from verify.language.latex.items import Item, has, split, walk
from verify.language.latex.notation import BIG, SCRIPTS
from verify.reviews.context.setting import Origin, Role
from verify.reviews.links import notation
from verify.reviews.links.notation import INDICES, SEPARATORS
from verify.reviews.links.schemas import (
    DUMMY,
    HOLE,
    Run,
    Schema,
    Targets,
    Values,
    bound_in,
    filled,
    holes,
    key_of,
    letters_of,
    moved,
    operands,
    text_of,
)
from verify.reviews.links.spelling import latex_of
from verify.reviews.links.statements import Relation

_MOST_INSTANCES = 3  # of one premise, for one link


@dataclass(frozen=True, eq=False)
class Premise:
    """One relation of something that the paper says."""

    relation: Relation
    role: Role | Literal["law"]
    given: tuple[Relation, ...] = ()
    general: frozenset[str] = frozenset()  # the names that it holds for all values of
    variables: frozenset[str] = frozenset()  # the same, and any that a lemma introduces, by `key_of`
    others: frozenset[str] = frozenset()  # those that it may be applied at, on the condition that it holds there
    origin: Origin | None = None  # if it is recalled from elsewhere
    provisos: tuple[str, ...] = ()  # conditions in words
    source: Relation | None = None  # that it is an instance of
    values: Values | None = None  # that make it one

    @property
    def is_definition(self) -> bool:
        relation = self.relation
        return relation.sign.kind == ":=" or (self.role == "defined" and relation.sign.kind == "=")


class Matchable:
    """A premise, made ready for matching."""

    def __init__(self, premise: Premise) -> None:
        relation = premise.relation
        is_named = premise.is_definition or (premise.origin == "definition" and relation.sign.kind == "=")
        self.unfolds = is_named and len(next(operands(relation.left), ())) == len(relation.left)
        self.own, others = premise.variables, premise.others & _arguments(relation.items) if premise.others else set()
        if premise.origin == "induction":
            self.own = frozenset(letters_of(relation.items) & {*INDICES, *"NTK"})
        elif self.unfolds and premise.is_definition:
            self.own, others = _parameters(relation), set()
        elif self.unfolds:  # an equation that is no definition may hold at one value only
            others = _parameters(relation)
        # The range of a letter that it binds was meant for other text.
        dummies = Schema([relation.left, relation.right], ()).dummies if premise.given else set()
        given = (each for each in premise.given if dummies.isdisjoint((latex_of(each.left), latex_of(each.right))))
        self.premise = replace(premise, given=tuple(given))
        runs = [run for each in (relation, *self.premise.given) for run in (each.left, each.right)]
        self.schema = Schema(runs, {*self.own, *others}, keeps_kin=not premise.origin and not self.unfolds)
        left, right = self.schema.runs[:2]
        if self.unfolds:  # a parameter that the other side lacks stands for something there that we cannot see
            self.schema.fixed |= {*self.own, *others} - holes(right)
        self.anchors = [left] if self.unfolds else [*_anchors(left), *_anchors(right)]

    def instances(self, link: Targets, near: Targets, bound: Collection[str]) -> Iterator[Premise]:
        """Those that speak of the link. `near` has its operands and those of the lines before, and it binds `bound`."""
        premise, seen = self.premise, set[str]()
        sides = {latex_of(premise.relation.left), latex_of(premise.relation.right)}
        if premise.origin == "line" and premise.provisos and sides == link.sides:
            return  # the condition would be the link itself
        is_whole = premise.origin == "result" or self.unfolds
        scored = [(_fit(self.anchors, values, link, near), values) for values in self._guesses(link, near)]
        scored = [(fit, values) for fit, values in scored if fit.in_link and (fit.has_all or not is_whole)]
        if premise.origin == "reason" and self.anchors:  # any norm would fit `\|a\|`, so the largest anchor must too
            largest = max(self.anchors, key=lambda anchor: len(list(walk(anchor))))
            is_named = any(symbols.is_lettering(anchor[0]) for anchor in self.anchors)
            scored = [pair for pair in scored if is_named or latex_of(filled(largest, pair[1])) in near.texts]
        scored.sort(key=lambda pair: (-pair[0].in_link - pair[0].near, len(text_of(pair[1]))))
        best = [values for fit, values in scored if self.unfolds or fit[:2] == scored[0][0][:2]]
        if not best and premise.origin in ("reason", "line") and not (self.unfolds and self.own):
            best = [{}]
        for values in best:
            text = text_of(values)
            if (
                text not in seen
                and (text or premise.origin)
                and len(seen) < _MOST_INSTANCES
                and self._allows(values, near)
            ):
                seen.add(text)
                yield _instance(premise, self.schema, values, self.own, bound)

    def _guesses(self, link: Targets, near: Targets) -> Iterator[Values]:
        named = [latex_of(each[:1]) for each in self.anchors if symbols.is_lettering(each[0])]
        if (self.unfolds or self.premise.origin == "result") and link.by_head.keys().isdisjoint(named):
            return
        guesses = (link if self.unfolds else near).guesses([each for each in self.anchors if holes(each)])
        for values in _inductive(guesses) if self.premise.origin == "induction" else guesses:
            # `x_{t+1} = ...` says nothing of `x_0`, and so nothing of `x_t`, unless the link has `t - 1`.
            is_in_range = all(latex_of(value) in near.text for value in values.values() if has(value, ["-"]))
            if is_in_range and _is_apt(self.schema, values, self.premise.given):
                yield values

    def _allows(self, values: Values, near: Targets) -> bool:
        """Far from where a letter was defined it may mean something else, unless most of its meaning is at hand."""
        meaning = filled(self.schema.runs[1], values)
        letters = letters_of(meaning) - bound_in(meaning)
        return not (self.unfolds and self.premise.origin) or 2 * len(letters & near.letters) > len(letters)


class _Fit(NamedTuple):
    in_link: int  # how many anchors are there
    near: int
    has_all: bool  # of those that have names


def _is_apt(schema: Schema, values: Values, given: Sequence[Relation]) -> bool:
    """It is an instance, and says more than `a = a`, and does not ask for `a < a`."""
    sides = [latex_of(filled(run, values)) for run in schema.runs]
    pairs = zip(sides[::2], sides[1::2], [True, *(each.sign.kind in ("<", ">", "!=") for each in given)])
    return schema.allows(values) and not any(left == right and is_strict for left, right, is_strict in pairs)


def _parameters(definition: Relation) -> frozenset[str]:
    """The lone symbols in the scripts and brackets of what it defines, as far as the other side has them."""
    used = letters_of(definition.right)
    found = {key for key, letters in _slots(definition.left[1:]) if letters <= used}
    return frozenset(found)


def _slots(items: Run) -> Iterator[tuple[str, set[str]]]:
    for item in items:
        for run in split(item.parts, SEPARATORS)[0] if item.kind in ("group", *SCRIPTS) else ():
            pending = list(reversed(run))
            symbol = notation.take_symbol(pending) if pending else []
            is_shifted = item.kind == "_" and [each.kind for each in pending] in (["digit", "+"], ["digit", "-"])
            if symbol and symbols.is_lettering(symbol[0]) and (not pending or is_shifted):
                yield latex_of(symbol), letters_of(symbol[:1])


def _arguments(items: Run) -> set[str]:
    """The symbols that stand alone as an argument or a script of another, or as a limit of a sum."""
    applied = (operand for operand in operands(items) if symbols.is_lettering(operand[0]) or operand[0].kind in BIG)
    slots = (run for each in applied for item in each[1:] for run in split(item.parts, SEPARATORS)[0])
    lone = (run for run in slots if run and len(notation.take_symbol(run[::-1])) == len(run))
    return {key_of(run) for run in lone if symbols.is_lettering(run[0])}


def _anchors(items: Run) -> Iterator[Run]:
    """The operands that are more than a variable or a number."""
    for operand in operands(items):
        is_bare = operand[0].kind in (HOLE, "digit") and len(operand) == 1
        if not is_bare and operand[0].value != "()" and (len(operand) > 1 or operand[0].kind != "letter"):
            yield operand


def _fit(anchors: Sequence[Run], values: Values, link: Targets, near: Targets) -> _Fit:
    texts = {latex_of(filled(anchor, values)): anchor for anchor in anchors}
    named = {text for text, anchor in texts.items() if symbols.is_lettering(anchor[0])}
    has_all = bool(named) and named <= near.texts.keys() | link.texts.keys()
    return _Fit(len(texts.keys() & link.texts.keys()), len(texts.keys() & near.texts.keys()), has_all)


def _inductive(guesses: Sequence[Values]) -> Iterator[Values]:
    """The statement at `n - 1`, or at `n` if the step is to `n + 1`."""
    for values in guesses:
        steps = [latex_of(value).removeprefix(key) for key, value in moved(values).items() if key[0] != DUMMY]
        if steps == ["-1"]:
            yield values
        elif steps == ["+1"]:
            yield {}


def _instance(
    premise: Premise, schema: Schema, values: Values, own: Collection[str], bound: Collection[str]
) -> Premise:
    sides = iter([filled(run, values) for run in schema.runs])
    text, values = text_of(values), {key: filled(run, {}) for key, run in moved(values).items() if key[0] != DUMMY}
    relation, *given = (
        replace(each, left=next(sides), right=next(sides), given=[]) for each in (premise.relation, *premise.given)
    )
    line, provisos = relation.sign.span.place.line, premise.provisos
    if premise.origin == "induction":
        provisos = (f"the induction hypothesis, line {line}, holds",)
    elif not provisos and not all(key in own and not key.endswith("_") for key in values):
        provisos = (f"line {line} applies",)
    if values:
        provisos = tuple(f"{words} with {text}" for words in provisos)
    # A letter that the link binds may be anything, unless the premise has one of that name that is no variable.
    kept = {item.value for run in schema.runs for item in _outside_holes(run) if item.kind == "letter"}
    kept |= {key for run in schema.runs for key in holes(run) if key not in values and key not in own}
    general = {letter for value in values.values() for letter in letters_of(value) if letter in bound}
    general -= kept | bound_in(relation.items)
    general |= {letter for letter in premise.general & {*bound} if letter not in values}
    return replace(
        premise,
        relation=relation,
        given=tuple(given),
        general=frozenset(general),
        provisos=provisos,
        source=premise.relation,
        values=values,
    )


def _outside_holes(items: Run) -> Iterator[Item]:
    for item in items:
        if item.kind != HOLE:
            yield item
            yield from _outside_holes(item.parts)


def has_mean(items: Run) -> bool:
    return has(list(walk(items)), (r"\E", r"\Pr", r"\Var", r"\Cov")) or any(
        symbols.is_lettering(operand[0]) and notation.chance_operator(operand[::-1]) for operand in operands(items)
    )
