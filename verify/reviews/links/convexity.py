"""Spare facts from named properties of functions, such as convex and L-smooth, at the points that a link names.

A property that the paper states of the function is listed with its line. Any other is a condition.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations, product
from typing import NamedTuple

from verify.language.claims import Place
from verify.language.errors import InputError
from verify.language.logic import conj, eq, forall, implies, le, lt
from verify.language.terms import ONE, ZERO, App, Bind, Term, Unsupported, app, is_call, subterms
from verify.reviews.links.atoms import (
    ENTRY,
    Opaque,
    atoms_in,
    collected,
    entry,
    is_element,
    parts_of,
    spelling,
    word_of,
)
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.inequalities import norm_sign, scaled, unknown_norm, unknown_norms, unsigned
from verify.reviews.links.kinds import PROJECTION
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.points import (
    SUBGRADIENT,
    Callee,
    CallSites,
    Point,
    applied,
    as_vector,
    closed,
    is_scalar,
    letters_with_binders,
    sampled,
)
from verify.reviews.links.words import inner_products, over_coordinates, sides_of

_MOST_POINTS = 3
_MOST_FACTS = 24
_STARRED = re.compile(r"[_^]\{(?:\*|\\star|\\ast)\}$")
_WORDS = {"increasing": "nondecreasing", "decreasing": "nonincreasing"}


class _Quality(NamedTuple):
    text: str
    place: Place | None  # where the paper states it
    modulus: Term = ZERO


def of_functions(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """None for an equation, which opposite properties would give together."""
    if not is_call(goal.formula, "le", "lt", "ge", "gt"):
        return
    facts = [each.fact for each in known]
    found: list[Fact] = []
    for function, samples in sampled(goal.formula, (fact.formula for fact in facts), reader.kinds).items():
        found += _Laws(function, samples, goal.formula, facts, reader).all()
    yield from found[:_MOST_FACTS]
    yield from _of_projections(goal.formula, facts, reader)


def _fact(law: Term, qualities: Sequence[_Quality], reader: LinkElaborator) -> Fact:
    conditions = tuple(each.text for each in qualities if not each.place)
    stated = [each for each in qualities if each.place]
    text = " and ".join(each.text for each in stated) or conditions[-1]
    place = next((each.place for each in stated if each.place), reader.around.formulas[0].span.place)
    return Fact(law, text, place, "assumed" if stated else "law", typings=conditions, is_spare=True)


def _resting(law: Fact, fact: Fact | None) -> Fact:
    """A law that rests on this fact too."""
    if not fact:
        return law
    text = f"{fact.text}, where {law.text}"
    return replace(fact, formula=law.formula, text=text, typings=fact.typings + law.typings, is_spare=True)


def _squares(vector: Term) -> Term:
    return over_coordinates("sum", vector**2)


class _Laws:
    """Of one function."""

    def __init__(self, function: Callee, samples: CallSites, goal: Term, facts: Sequence[Fact], reader: LinkElaborator):
        self.function, self.goal, self.facts, self.reader, self.kinds = function, goal, facts, reader, reader.kinds
        self.hints, self.at = reader.kinds.paper.hints, function.at
        self.values = samples.values[: _MOST_POINTS + 1]
        self.gradients = dict(list(samples.gradients.items())[:_MOST_POINTS])
        self.images = dict(list(samples.images.items())[:_MOST_POINTS])
        known = {point.quoted for point in self.values}
        self.points = [*self.values, *(point for point in self.gradients if point.quoted not in known)]
        self.said = [] if function.after else self.kinds.typed.get(self.kinds.forms[function.pattern].head, [])
        self.is_euclidean = all(norm.space for norm in unknown_norms(goal))
        means = (part for part in subterms(goal) if is_call(part, "E"))
        self.is_in_mean = any(var.name == function.pattern for mean in means for var in mean.free)
        self.found: list[Fact] = []

    def all(self) -> list[Fact]:
        convex, concave = self._named("convex"), self._named("concave")
        bent = concave if not convex or any(each.place for each in concave) else convex
        for x, y in product(self.gradients, self.points) if self.values or inner_products(self.goal) else ():
            if x.quoted is not y.quoted:
                self._tangents(x, y, bent, is_convex=bent is convex)
        for x, y in combinations(self.gradients, 2):
            self._gradient_laws(x, y, convex)
        for x, y in combinations(self.values, 2):
            for lipschitz in self._graded("Lipschitz"):
                self._add(partial(self._lipschitz, lipschitz.modulus, x, y), [x, y], lipschitz)
        for (x, first), (y, second) in combinations(self.images.items(), 2):
            for lipschitz in self._graded("Lipschitz"):
                self._add(partial(self._contracting, lipschitz.modulus, first - second, x, y), [x, y], lipschitz)
        for x, lipschitz in product(self.gradients, self._graded("Lipschitz")):
            self._add(partial(self._bounded, lipschitz.modulus, self.gradients[x]), [x], lipschitz)
        for best in (point for point in self.points if _STARRED.search(parts_of(point.quoted)[0])):
            self._minimum_laws(best)
        self._monotone_laws()
        self._jensen(convex, concave)
        return self.found

    def _add(self, law: Callable[[], Term], points: Sequence[Point], *qualities: _Quality) -> None:
        with suppress(Opaque, Unsupported):
            self.found.append(_fact(closed(self._in_mean(law()), *points), qualities, self.reader))

    def _in_mean(self, law: Term) -> Term:
        """The prover does not take the mean of an inequality by itself."""
        return le(*(app("E", side) for side in law.args)) if self.is_in_mean and is_call(law, "le") else law

    def _named(self, quality: str) -> list[_Quality]:
        word = _WORDS.get(quality, quality)
        text = f"${self.function.latex}$ is {word}"
        if said := next((each for each in self.said if {quality, word} & {*each.properties}), None):
            return [_Quality(text, said.span.place)]
        opposites = {"convex", "concave"} if quality.startswith("con") else {*_WORDS, *_WORDS.values()}
        is_contradicted = any(opposites & {*each.properties} for each in self.said)
        is_contradicted |= self.hints.deny_at(self.reader.around.formulas[0].span, quality, self.function.latex)
        return [_Quality(text, None)] if quality in self.hints.topics and not is_contradicted else []

    def _graded(self, quality: str) -> list[_Quality]:
        """With the constant that is stated, or else with each that the paper uses in this way and the link has."""
        subjects = {each.span for each in self.said if each.properties}  # what is in doubt has none
        steps = (fact.formula for fact in self.facts if fact.role == "defined" and is_call(fact.formula, "eq"))
        seen = self.goal.free.union(*(step.free for step in steps if step.parts[0].free <= self.goal.free))
        if quality == "strongly convex":  # with one constant for both, little would be left of the function
            seen = seen.difference(*(smooth.modulus.free for smooth in self._graded("smooth")))
        found: dict[Term, _Quality] = {}
        for modulus in self.hints.moduli[quality]:
            with suppress(Opaque, InputError, Unsupported):  # as for "O(1)-Lipschitz"
                value = self.reader.quoted(modulus.value, {})
                text = f"${self.function.latex}$ is ${modulus.latex}$-{quality}"
                is_indexed = any("□" in var.name for var in value.free) and bool(self.function.before)
                if modulus.subject and modulus.subject in subjects and self.is_euclidean and not is_indexed:
                    return [_Quality(text, modulus.subject.place, value)]
                if value.free and value.free <= seen and is_scalar(value, self.kinds):
                    found[value] = _Quality(text + ("" if self.is_euclidean else f" in {norm_sign('')}"), None, value)
        return list(found.values())[:2]

    def _step(self, x: Point, y: Point) -> Term:
        return as_vector(y.quoted, self.kinds) - as_vector(x.quoted, self.kinds)

    def _distance(self, x: Point, y: Point) -> Term:
        if all(self._is_number(point) for point in (x, y)):
            return app("abs", y.quoted - x.quoted)
        if self.is_euclidean:
            return app("sqrt", _squares(self._step(x, y)))
        scale, rest = scaled(unsigned(self._step(x, y)))
        return unknown_norm(rest, ()) if scale is ONE else app("abs", scale) * unknown_norm(rest, ())

    def _is_number(self, point: Point) -> bool:
        patterns = [parts_of(part)[0] for part, _ in atoms_in(point.quoted)]
        return all(self.kinds.of(each) == "number" or self.kinds.is_integer(each) for each in patterns)

    def _squared_distance(self, x: Point, y: Point) -> Term:
        return _squares(self._step(x, y)) if self.is_euclidean else self._distance(x, y) ** 2

    def _gap(self, x: Point, y: Point) -> Term:
        """Between the function at `y` and its tangent from `x`."""
        return self.at(y.quoted) - self.at(x.quoted) - self.reader.words.inner(self.gradients[x], self._step(x, y))

    def _tangents(self, x: Point, y: Point, bent: Sequence[_Quality], is_convex: bool) -> None:
        def parabola(quality: _Quality) -> Term:
            return quality.modulus / 2 * self._squared_distance(x, y)

        for quality in bent:
            self._add(lambda: le(0, self._gap(x, y)) if is_convex else le(self._gap(x, y), 0), [x, y], quality)
        for smooth in self._graded("smooth") if not self._along_update(x, y) else ():
            self._add(partial(lambda quality: le(self._gap(x, y), parabola(quality)), smooth), [x, y], smooth)
        for strong in self._graded("strongly convex"):
            self._add(partial(lambda quality: le(parabola(quality), self._gap(x, y)), strong), [x, y], strong)

    def _along_update(self, x: Point, y: Point) -> bool:
        """Under a mean an update must be put in the law of smoothness first. Whether there was one."""
        count = len(self.found)
        for fact, new in self._definitions(y.quoted) if self.is_in_mean and self.is_euclidean else ():
            for smooth in self._graded("smooth") if is_element(new) else ():
                with suppress(Opaque, Unsupported):
                    step = collected(new - as_vector(x.quoted, self.kinds))
                    rise = self.reader.words.inner(self.gradients[x], step) + smooth.modulus / 2 * _squares(step)
                    law = closed(self._in_mean(le(self.at(y.quoted), self.at(x.quoted) + rise)), x, y)
                    self.found.append(_resting(_fact(law, [smooth], self.reader), fact))
        return len(self.found) > count

    def _gradient_laws(self, x: Point, y: Point, convex: Sequence[_Quality]) -> None:
        change = _squares(self.gradients[x] - self.gradients[y])
        everywhere = _Quality(f"${self.function.latex}$ has these properties on the whole space", None)

        def lipschitz(modulus: Term) -> Term:
            if not self.is_euclidean or any(is_call(part, "sqrt") for part in subterms(self.goal)):
                return self._contracting(modulus, self.gradients[x] - self.gradients[y], x, y)
            return le(change, modulus**2 * self._squared_distance(x, y))

        def cocoercive(modulus: Term) -> Term:
            return conj(*(le(change, 2 * modulus * self._gap(*pair)) for pair in ((x, y), (y, x))))

        for smooth in self._graded("smooth"):
            self._add(partial(lipschitz, smooth.modulus), [x, y], smooth)
            for quality in convex if self.is_euclidean and (self.values or inner_products(self.goal)) else ():
                self._add(partial(cocoercive, smooth.modulus), [x, y], quality, smooth, everywhere)

    def _lipschitz(self, modulus: Term, x: Point, y: Point) -> Term:
        return le(app("abs", self.at(x.quoted) - self.at(y.quoted)), modulus * self._distance(x, y))

    def _bounded(self, modulus: Term, gradient: Term) -> Term:
        bound = le(_squares(gradient), modulus**2) if self.is_euclidean else le(self._size(gradient), modulus)
        return conj(le(0, modulus), bound)

    def _contracting(self, modulus: Term, change: Term, x: Point, y: Point) -> Term:
        return conj(le(0, modulus), le(self._size(change), modulus * self._distance(x, y)))

    def _size(self, change: Term) -> Term:
        """Of a gradient or another value, in the norm that the link has or in its dual."""
        if self.is_euclidean:
            return app("sqrt", _squares(change))
        for norm in unknown_norms(self.goal):
            names = [self.reader.around.spellings.get(each) for each in norm.space]
            if names in ([], ["*"], [r"\star"]) and unsigned(norm.element) is unsigned(change):
                return norm.size
        raise Opaque

    def _minimum_laws(self, best: Point) -> None:
        if "minimiser" not in self.hints.topics or self.function.before or self.function.after:
            return
        if self.hints.deny("minimiser", spelling(best.quoted, {})):
            return
        least = _Quality(f"${spelling(best.quoted, {})}$ minimises ${self.function.latex}$", None)
        free = _Quality(f"{least.text} without constraints", None)

        def excess(x: Point) -> Term:
            return self.at(x.quoted) - self.at(best.quoted)

        def growth(x: Point, modulus: Term) -> Term:
            return le(modulus / 2 * self._squared_distance(best, x), excess(x))

        if best in self.gradients and parts_of(word_of(self.gradients[best])[0])[0] != SUBGRADIENT:
            self._add(partial(over_coordinates, "all", eq(self.gradients[best], 0)), [best], free)
        for x in (point for point in self.points if point is not best):
            if self.gradients or len(self.points) > 2 or self.goal.size > excess(x).size:  # or else it is the link
                self._add(partial(le, 0, excess(x)), [x, best], least)
            for strong in self._graded("strongly convex"):
                self._add(partial(growth, x, strong.modulus), [x, best], strong, least)
                if x in self.gradients and self.is_euclidean:
                    law = implies(
                        lt(0, strong.modulus), le(2 * strong.modulus * excess(x), _squares(self.gradients[x]))
                    )
                    self._add(partial(conj, law), [x, best], strong)
            for smooth in self._graded("smooth") if x in self.gradients and self.is_euclidean else ():
                self._add(
                    partial(le, _squares(self.gradients[x]), 2 * smooth.modulus * excess(x)), [x, best], smooth, free
                )

    def _monotone_laws(self) -> None:
        points = [point for point in self.values if self._is_number(point)]
        is_function = any(each.kind == "function" for each in self.said)
        for name in _WORDS:
            for quality in self._named(name):
                for x, y in permutations(points, 2) if quality.place or (is_function and len(points) == 2) else ():
                    values = self.at(x.quoted), self.at(y.quoted)
                    law = implies(le(x.quoted, y.quoted), le(*values) if name == "increasing" else le(*values[::-1]))
                    self._add(partial(conj, law), [x, y], quality)

    def _jensen(self, convex: Sequence[_Quality], concave: Sequence[_Quality]) -> None:
        """At a point that is written as a mean of the others, or that a fact says to be one."""
        others = {parts_of(point.quoted)[0] for point in self.values} - {""}
        for point in self.values if len(self.values) > 1 else ():
            written = [(None, self.reader.around.arguments.get(point.quoted, point.quoted))]
            for fact, mean in (*written, *self._definitions(point.quoted)):
                for quality in (*convex, *concave) if not parts_of(mean)[0] else ():
                    with suppress(Opaque, Unsupported):
                        signs, mass, value = self._averaged(mean, others, ONE)
                        sides = (self.at(point.quoted), value) if quality in convex else (value, self.at(point.quoted))
                        law = _fact(
                            closed(implies(conj(signs, eq(mass, 1)), le(*sides)), point), [quality], self.reader
                        )
                        self.found.append(_resting(law, fact))

    def _definitions(self, quoted: Term) -> Iterator[tuple[Fact, Term]]:
        for fact in self.facts:
            sides = sides_of(fact.formula) or (fact.formula.parts if is_call(fact.formula, "eq") else ())
            if sides and sides[0] in (quoted, entry([quoted])):
                yield fact, sides[1]

    def _averaged(self, mean: Term, patterns: set[str], weight: Term) -> tuple[Term, Term, Term]:
        """That its weights are nonnegative, their total, and the same mean of the function's values."""
        match mean:
            case App("add", parts):
                signs, masses, values = zip(*(self._averaged(part, patterns, weight) for part in parts))
                return conj(*signs), App("add", masses), App("add", values)
            case App("mul", (scale, inner)) if is_scalar(scale, self.kinds):
                return self._averaged(inner, patterns, scale if weight is ONE else weight * scale)
            case App("div", (inner, scale)) if is_scalar(scale, self.kinds):
                return self._averaged(inner, patterns, weight / scale)
            case Bind("sum", var, domain, condition, body) if var not in weight.free:
                sign, *totals = self._averaged(body, patterns, weight)
                mass, value = (Bind("sum", var, domain, condition, total) for total in totals)
                return forall(var, domain, sign, condition) if var in sign.free else sign, mass, value
        word = word_of(mean) if parts_of(mean)[0] == ENTRY else [mean]
        if len(word) > 1 or parts_of(word[0])[0] not in patterns:
            raise Opaque
        return le(0, weight), weight, weight * self.at(word[0])


def _of_projections(goal: Term, facts: Sequence[Fact], reader: LinkElaborator) -> Iterator[Fact]:
    """The angle at a projection is obtuse, seen from any point of the set."""
    kinds = reader.kinds
    own = [(letter, Point(letter, binders)) for letter, is_entry, binders in letters_with_binders(goal) if is_entry]
    images: dict[Term, tuple[Callee, Term, Point]] = {}
    for formula in (
        goal,
        *(fact.formula for fact in facts if any(letter in {*subterms(fact.formula)} for letter, _ in own)),
    ):
        for letter, is_entry, binders in letters_with_binders(formula):
            if is_entry and PROJECTION.match(parts_of(letter)[0]) and (value := applied(letter, kinds)):
                images.setdefault(letter, (*value, Point(letter, binders)))
    for letter, (function, source, point) in (
        list(images.items())[:2] if "idempotent" in kinds.paper.hints.topics else ()
    ):
        onto = _Quality(f"${function.latex}$ is the projection onto a convex set", None)
        with suppress(Opaque, Unsupported):
            start, end = as_vector(source, kinds), entry([letter])
            for other, place in dict(own).items():
                pattern = parts_of(other)[0]
                if images.get(other, [None])[0] == function and other is not letter:
                    qualities = [onto]
                elif _STARRED.search(pattern) or (
                    pattern in kinds.forms and len(pattern) == 1 and other not in source.free
                ):
                    qualities = [onto, _Quality(f"${spelling(other, {})}$ is in the set of ${function.latex}$", None)]
                else:
                    continue
                law = le(_squares(end - entry([other])) + _squares(start - end), _squares(start - entry([other])))
                yield _fact(closed(law, point, place), qualities, reader)
