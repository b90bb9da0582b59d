"""Suprema and products over unknown sets, and what is known of the points of such a set.

A supremum is the greatest of finitely many values. What holds for every finite part of a set passes to the whole of it,
as long as the relation is weak and nothing jumps. Otherwise it is a condition that the supremum is attained.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verify.language.binders import Clause
from verify.language.binding import bind
from verify.language.kinds import placeholder
from verify.language.logic import eq, forall, le
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import INT, TRUE, Bind, Term, Unsupported, Var, app, is_call, substitute, subterms
from verify.reviews.links.atoms import POINTS, TERMS, VARYING, Opaque, atom, atoms_in, point_of, spelling
from verify.reviews.links.families import Family, Reader
from verify.reviews.links.kinds import meant
from verify.reviews.links.phrases import written
from verify.reviews.links.spelling import name_for

_OPERATORS = {r"\sup": "max", r"\max": "max", r"\inf": "min", r"\min": "min", r"\prod": "prod"}
_BOUND = "bound "  # in a scope, before the LaTeX of a symbol
_COMPONENT = re.compile(r"[(\[]|_\{(?!0\}|\*|\\infty|\\m(?:in|ax))|\^\{(?!\*)")
_MOST_MEMBERS = 3  # points at which one supremum is compared with its body


class _Extremum(NamedTuple):
    op: str
    place: Var
    body: Term
    whole: Term
    points: tuple[Term, ...]  # what its symbols stand for in the body
    name: str


def passes_to_limits(formula: Term) -> bool:
    """Whether it holds of a limit if it holds all along the way."""
    jumps = (part for part in subterms(formula) if is_call(part, "if", "floor", "ceil", "sign"))
    is_smooth = not any(isinstance(inner, Bind) for inner in subterms(*jumps))
    while isinstance(formula, Bind):
        formula = formula.body
    return is_smooth and is_call(formula, "eq", "le", "ge")


class Extrema(Family):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._met: list[_Extremum] = []
        self._sizes = {
            node.value for formula in reader.around.formulas for node in meant(formula) if node.kind == "size"
        }

    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "integral" and node.value == "sum" and node.parts[3:] and node.parts[3].kind != "start":
            _, where, names, *known = node.parts
            _, size, points = self._range(where, names.parts[0].value, len(names.parts), scope)
            self._describe(known, size, {**scope, **{name.value: point for name, point in zip(names.parts, points)}})
        if node.kind == "gloss" and written(node.parts[1]) in self._sizes:  # no absolute value
            self.reader.state(le(0, size := self.reader.atom(node.parts[1], scope)))
            return size
        return self._extremum(node, scope) if node.kind == "extremum" else None

    def _range(self, where: Node, letter: str, count: int, scope: Scope) -> tuple[Var, Term, list[Term]]:
        """Its points are those of a sum over the same set."""
        place, code = placeholder(letter, INT), self.reader.quoted(where, scope)
        is_fixed = not any(var.name.partition("#")[2] for var in code.free)
        size = atom(TERMS, code, sort=INT) if is_fixed else POINTS
        self.reader.clauses.append(Clause(place, app("range", 1, size), TRUE))
        return place, size, [point_of(code, number, place) for number in range(count)]

    def _describe(self, known: Sequence[Node], size: Term, scope: Scope) -> None:
        def read(node: Node) -> Term:
            if node.kind == "restriction":
                return self.reader.formula(node.parts[0], scope)
            return eq(size, self.reader.real(node.parts[0], scope))

        for node in known:
            if node.kind == "restriction":
                self.reader.offer_reading(partial(read, node), f"each point of the range has ${node.value}$")
            elif size is not POINTS:
                self.reader.offer_reading(partial(read, node), f"a sum over the set has ${node.value}$ terms")

    def _extremum(self, node: Node, scope: Scope) -> Term:
        inside, where, names, *known = node.parts
        op, texts = _OPERATORS[node.value], [written(name) for name in names.parts]
        if any(_mentions(mean.parts[1], texts) for mean in meant(inside) if mean.kind in ("E", "P")):
            raise Opaque  # each point has a probability space of its own
        if "e" in texts or (r"\pi" in texts and self.reader.around.has_pi):
            raise Opaque  # it would be taken for the constant
        place, size, points = self._range(where, name_for(texts[0]), len(texts), scope)
        inner = dict(scope)
        for text, point in zip(texts, points):
            inner[_BOUND + text] = inner[name_for(text)] = point
        body = self.reader.real(inside, inner, is_factor=op == "prod")
        if body.free and place not in body.free:
            self.reader.suppose(f"what stands under ${node.value}$ does not depend on ${texts[0]}$")
        whole = bind(op, place, app("range", 1, size), TRUE, body)
        self._describe(known, size, inner)
        if op != "prod":
            self.reader.state(le(1, size))
            stand_ins = tuple(self.reader.quoted(name, inner) for name in names.parts)
            self._met.append(_Extremum(op, place, body, whole, stand_ins, node.value))
        return whole

    def laws(self, formula: Term) -> Iterable[Term]:
        equates_two = is_call(formula, "eq") and {*formula.parts} <= {each.whole for each in self._met}
        for each in self._met:
            if each.name in (r"\sup", r"\inf") and not passes_to_limits(formula):
                self.reader.suppose(f"the ${each.name}$ is attained")
            # That two ranges hold each other would be the link itself.
            for values, binders in () if equates_two else list(_members(each, formula))[:_MOST_MEMBERS]:
                with suppress(Unsupported):
                    self._offer_member(each, values, binders)
        return ()

    def _offer_member(self, each: _Extremum, values: dict[Term, Term], binders: Sequence[Bind]) -> None:
        value = substitute(each.body, values)
        if each.place in value.free or any(binder.var in each.whole.free for binder in binders):
            return
        law = le(value, each.whole) if each.op == "max" else le(each.whole, value)
        for binder in reversed(binders):
            law = forall(binder.var, binder.domain, law) if binder.var in law.free else law
        if any(binder.var in value.free for binder in binders for value in values.values()):
            words = f"the range of the ${each.name}$ holds each point at which its body stands elsewhere"
        else:
            texts = (spelling(value, self.reader.around.spellings) for value in values.values())
            words = f"${', '.join(texts)}$ is in the range of the ${each.name}$"
        self.reader.offer(law, words, words)


def _mentions(phrase: Node, texts: Sequence[str]) -> bool:
    return any(part.kind == "phrase" and written(part) in texts for part in subtrees(phrase))


def _members(each: _Extremum, formula: Term) -> Iterator[tuple[dict[Term, Term], tuple[Bind, ...]]]:
    """The other points at which the formula has the phrases of the body."""
    own = dict.fromkeys(part for part, _ in atoms_in(each.body))
    patterns = [part for part in own if each.place in part.free and part not in each.points]
    seen = set()
    for target, binders in atoms_in(formula):
        is_same_set = any(binder.domain is each.whole.parts[0] for binder in binders)
        for pattern in patterns if target not in own and not is_same_set else ():
            values: dict[Term, Term] = {}
            if _matches(pattern, target, each.points, values) and values and (key := (*values.items(),)) not in seen:
                seen.add(key)
                yield values, binders


def _matches(pattern: Term, target: Term, points: Sequence[Term], values: dict[Term, Term]) -> bool:
    if pattern in points:
        return values.setdefault(pattern, target) is target
    if pattern is target:
        return True
    is_alike = is_call(pattern, getattr(target, "op", "")) and len(pattern.parts) == len(target.parts)
    return is_alike and all(_matches(*pair, points, values) for pair in zip(pattern.parts, target.parts))


def at_points(term: Term, text: str, scope: Scope, is_element: bool) -> Term:
    """An atom as it is under the extrema around it. `x_1` and `x(t)` vary with `x`."""
    for key, point in scope.items():
        if key.startswith(_BOUND) and text.startswith(symbol := key.removeprefix(_BOUND)):
            assert isinstance(point, Term)
            if text == symbol and not is_element:
                return point
            if text == symbol or _COMPONENT.match(text, len(symbol)):
                term = atom(VARYING, term, point)
    return term
