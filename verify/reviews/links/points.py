"""The unknown functions of a link, each with the points at which its value or its gradient is taken."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.language.errors import InputError
from verify.language.logic import eq, forall
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.terms import App, Bind, Term, Unsupported, Var, is_call
from verify.reviews.links.atoms import (
    DIMENSION,
    ENTRY,
    Opaque,
    atom,
    atoms_in,
    entry,
    is_element,
    parts_of,
    spelling,
    word_of,
)
from verify.reviews.links.families import Family
from verify.reviews.links.inequalities import unknown_norms
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.phrases import Form
from verify.reviews.links.spelling import SLOT
from verify.reviews.links.words import over_coordinates

_GRADIENT = re.compile(r"\\nabla ?□(?:※|$)|\\partial□◌")
SUBGRADIENT = r"\partial□◌"
_HOLE = Var("#point")


class Callee(NamedTuple):
    """A phrase, as a function of the first argument in its brackets."""

    pattern: str
    before: tuple[Term, ...]
    after: tuple[Term, ...]

    def at(self, point: Term) -> Term:
        return atom(self.pattern, *self.before, point, *self.after)

    @property
    def latex(self) -> str:
        return spelling(self.at(_HOLE), {}).removesuffix(r"(\cdot)")


class Arguments(Family):
    """Reads subgradients, and keeps what an argument means where it holds a sum, which its phrase does not show."""

    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "comparison" and len(node.parts) == 3 and node.parts[1].kind == "member":
            return self._subgradient(node.parts[0], node.parts[2], scope)
        if node.kind != "applied":
            return None
        argument, phrase = node.parts
        with suppress(Opaque, InputError, Unsupported):
            self.reader.around.arguments[self.reader.quoted(phrase.parts[-2], scope)] = self.reader.number(
                argument, scope
            )
        return self.reader.number(phrase, scope)

    def _subgradient(self, member: Node, among: Node, scope: Scope) -> Term | None:
        """It equals one that is chosen for it, so that no two are taken to be equal."""
        if member.kind != "phrase" or among.kind != "phrase" or not among.value.startswith(r"\partial□※"):
            return None
        if not is_element(vector := self.reader.number(member, scope)):
            return None
        chosen = atom(SUBGRADIENT, self.reader.quoted(among.parts[0], scope), self.reader.quoted(member, scope))
        return over_coordinates("all", eq(vector, entry([chosen])))


class Point(NamedTuple):
    quoted: Term
    binders: tuple[Bind, ...]


@dataclass
class CallSites:
    values: list[Point] = field(default_factory=list)  # where the link itself has them
    gradients: dict[Point, Term] = field(default_factory=dict)  # there, or in its facts
    images: dict[Point, Term] = field(default_factory=dict)  # values that are vectors


def applied(term: Term, kinds: Kinds) -> tuple[Callee, Term] | None:
    pattern, arguments = parts_of(term)
    form, place = kinds.forms.get(pattern, Form()), pattern.partition("(")[0].count(SLOT)
    if not (form.is_applied and pattern.endswith(")") and pattern.count("(") == 1 and place < len(arguments)):
        return None
    return Callee(pattern, tuple(arguments[:place]), tuple(arguments[place + 1 :])), arguments[place]


def letters_with_binders(formula: Term) -> Iterator[tuple[Term, bool, tuple[Bind, ...]]]:
    """Each with whether it is an element, and the binders over what it varies with."""
    inside = (occurrence for norm in unknown_norms(formula) for occurrence in atoms_in(norm.element))
    for part, binders in (*atoms_in(formula), *inside):
        is_entry = parts_of(part)[0] == ENTRY
        outer = tuple(binder for binder in binders if DIMENSION not in binder.domain.free)
        for letter in word_of(part) if is_entry else [part]:
            yield letter, is_entry, outer if any(binder.var in letter.free for binder in outer) else ()


def _words(fact: Term) -> list[Term]:
    return [letter for letter, is_entry, _ in letters_with_binders(fact) if is_entry]


def sampled(goal: Term, facts: Iterable[Term], kinds: Kinds) -> dict[Callee, CallSites]:
    found: dict[Callee, CallSites] = {}
    names = {letter for letter, _, _ in letters_with_binders(goal)}
    # A fact such as `g = grad f(x)` gives a gradient that the goal calls by another name.
    naming = [fact for fact in facts if (sides := _words(fact)) and len(sides) == 2 and not names.isdisjoint(sides)]
    for formula in (goal, *naming):
        for letter, is_entry, binders in letters_with_binders(formula):
            pattern, arguments = parts_of(letter)
            if is_entry and _GRADIENT.match(pattern) and (value := applied(arguments[0], kinds)):
                if formula is goal or value[0] in found:
                    samples = found.setdefault(value[0], CallSites())
                    if all(value[1] is not point.quoted for point in samples.gradients):
                        samples.gradients[Point(value[1], binders)] = entry([letter])
            elif formula is goal and is_entry and (value := applied(letter, kinds)):
                found.setdefault(value[0], CallSites()).images[Point(value[1], binders)] = entry([letter])
            elif formula is goal and not is_entry and (value := applied(letter, kinds)):
                samples = found.setdefault(value[0], CallSites())
                if all(value[1] is not point.quoted for point in samples.values):
                    samples.values.append(Point(value[1], binders))
    return found


def as_vector(quoted: Term, kinds: Kinds) -> Term:
    """An argument that is known to be a vector. Of a product, that is the last factor."""
    match quoted:
        case App("add" | "sub" | "neg" as op, parts):
            return App(op, tuple(as_vector(part, kinds) for part in parts))
        case App("mul", (scale, inner)) if is_scalar(scale, kinds):
            return scale * as_vector(inner, kinds)
        case App("div", (inner, scale)) if is_scalar(scale, kinds):
            return as_vector(inner, kinds) / scale
    if not (isinstance(quoted, Var) or is_call(quoted, "index")) or kinds.of(parts_of(quoted)[0]) in (
        "number",
        "other",
    ):
        raise Opaque
    return entry([quoted])


def is_scalar(quoted: Term, kinds: Kinds) -> bool:
    patterns = [parts_of(part)[0] for part, _ in atoms_in(quoted)]
    return all(kinds.of(each) == "number" or not (kinds.of(each) or kinds.is_capital(each)) for each in patterns)


def closed(law: Term, *points: Point) -> Term:
    """Over the binders of the innermost point."""
    binders = max((point.binders for point in points), key=len)
    if not {binder.var for point in points for binder in point.binders} <= {binder.var for binder in binders}:
        raise Opaque
    for binder in reversed(binders):
        law = forall(binder.var, binder.domain, law, binder.condition) if binder.var in law.free else law
    return law
