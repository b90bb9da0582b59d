"""Definite integrals: those of explicit functions are the language's own, and the rest may be cut or be a tail sum."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from itertools import permutations

from verify.language.analysis import interval
from verify.language.binding import bind
from verify.language.constants import difference
from verify.language.kinds import placeholder
from verify.language.latex import trees
from verify.language.logic import eq
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import REAL, TRUE, ZERO, Term
from verify.reviews.links.atoms import Opaque, atoms_in, is_element
from verify.reviews.links.families import Family, Reader
from verify.reviews.links.kinds import meant
from verify.reviews.links.phrases import written

_WHOLE_SPACE = r"(?:_\{(?:[a-z]|\\bullet[{}]*|\\Omega|\\mathcal\{\w\})\})?"
_NAMED_MEASURE = re.compile(rf"\\int{_WHOLE_SPACE} ?((?:\\(?:mu|nu|pi|xi|rho)|[PQ])(?![a-z]).*)")
_BINDING = ("integral", "E", "P", "extremum")
_INFINITIES = (r"\infty", r"+\infty", r"-\infty")


def _shape(node: Node, letter: str = "") -> object:
    """The same for two formulas that differ only in layout and in the name of this bound letter."""
    if node.kind == "NAME" and node.value == letter:
        return None
    return node.kind, node.value, tuple(_shape(part, letter) for part in node.parts if part.kind != "LATEX")


def _letter(integral: Node) -> str:
    return "".join(name.value for name in integral.parts[2].parts)


def _has_letter(node: Node, letter: str) -> bool:
    return any(part.kind == "NAME" and part.value == letter for part in subtrees(node))


def _is_explicit(integral: Node) -> bool:
    """Whether no unknown function of its variable is in it."""
    letter, (low, high) = _letter(integral), (end.value for end in integral.parts[3:5])
    unknown = (part for part in meant(integral.parts[0]) if part.kind in ("phrase", "norm", *_BINDING))
    is_rising = low not in _INFINITIES[:2] and high != _INFINITIES[2]
    return (
        bool(letter) and is_rising and not any(part.kind in _BINDING or _has_letter(part, letter) for part in unknown)
    )


class Integrals(Family):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._met: list[tuple[Node, Scope]] = []
        self._are_explicit: bool | None = None  # all of them, since the two kinds cannot be compared

    def read(self, node: Node, scope: Scope) -> Term | None:
        if self._are_explicit is None:  # this is the whole formula
            intervals = (part for part in meant(node) if part.kind == "integral" and part.value == "interval")
            self._are_explicit = all(map(_is_explicit, intervals))
        if node.kind != "integral" or node.value not in ("interval", "measure") or self.reader.outcomes:
            return None
        if node.value == "interval" and self._are_explicit and not scope and _is_explicit(node):
            return self._explicit(node)
        self._met.append((node, scope))
        return None

    def _explicit(self, node: Node) -> Term:
        body, _, _, *limits = node.parts
        letter = _letter(node)
        point = placeholder(letter, REAL)
        value = self.reader.number(body, {letter: point})
        if is_element(value) or any(point in part.free and part is not point for part, _ in atoms_in(value)):
            raise Opaque
        low, high = (None if end.value in _INFINITIES else self.reader.real(end, {}) for end in limits)
        rising = bind("integral", point, interval(low, high), TRUE, value)
        if not (low and high) or (difference(high, low) or -1) > 0:
            return rising
        return rising - bind("integral", point, interval(high, low), TRUE, value)

    def laws(self, formula: Term) -> Iterable[Term]:
        met = list(self._met)
        for node, scope in met:
            if node.value == "interval":
                self.reader.offer_reading(partial(self._tail, node, scope), "a mean is the integral of its tail")
                self.reader.offer_reading(partial(self._centre, node, scope), "the integral of the identity")
            elif found := _NAMED_MEASURE.fullmatch(written(node.parts[1])):
                words = f"${found[1].partition('(')[0]}$ is a probability measure"
                self.reader.offer_reading(partial(self._mass, node, scope, words), words)
        pieces = [(node, scope) for node, scope in met if node.value == "interval"]
        for (whole, scope), (left, _), (right, _) in permutations(pieces, 3):
            (a, c), (a_, b), (b_, c_) = ([*map(_shape, each.parts[3:])] for each in (whole, left, right))
            bodies = {_shape(each.parts[0], _letter(each)) for each in (whole, left, right)}
            if len(bodies) == 1 and (a, b, c) == (a_, b_, c_):
                law = trees.infix(whole, "=", trees.infix(left, "+", right))
                self.reader.offer_reading(partial(self.reader.formula, law, scope), "an integral may be cut at a point")
        return ()

    def _mass(self, node: Node, scope: Scope, words: str) -> Term:
        self.reader.suppose(words)
        return eq(self.reader.number(node._replace(parts=(trees.number(1, node.span), *node.parts[1:])), scope), 1)

    def _centre(self, node: Node, scope: Scope) -> Term:
        body, measure, names, *limits = node.parts
        if any(end.value in _INFINITIES for end in limits) or not any(part.kind == "NAME" for part in meant(body)):
            raise Opaque
        low, high = (self.reader.real(end, scope) for end in limits)
        identity = node._replace(parts=(trees.name(_letter(node), body.span), measure, names, *limits))
        return eq(self.reader.number(identity, scope), (high**2 - low**2) / 2)

    def _tail(self, node: Node, scope: Scope) -> Term:
        r"""`\int_0^\infty P(X > t) dt` is the mean of the positive part of `X`."""
        body, _, _, low, high = node.parts
        chance = body.parts[0] if body.kind == "gloss" else body
        event = chance.parts[0].parts[-1] if chance.kind == "P" else chance
        is_tail = chance.kind == "P" and event.kind == "comparison" and event.parts[1].value in (">", ">=")
        if not (is_tail and high.value in _INFINITIES[:2] and self.reader.real(low, scope) is ZERO):
            raise Opaque
        value, _, level, *more = event.parts
        letter = _letter(node)
        if more or _shape(level, letter) or _has_letter(value, letter) or _has_letter(chance.parts[1], letter):
            raise Opaque
        part = trees.tree("call", trees.name("max", value.span), value, trees.number(0, value.span))
        return eq(self.reader.number(node, scope), self.reader.number(trees.tree("E", part, chance.parts[1]), scope))
