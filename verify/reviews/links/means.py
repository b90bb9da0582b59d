"""Means, probabilities and integrals, as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from verify.language.binders import Clause
from verify.language.binding import bind
from verify.language.conditioning import information
from verify.language.errors import InputError
from verify.language.kinds import placeholder
from verify.language.logic import eq, iff, implies, le
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import INT, TRUE, App, Bind, Num, Term, Unsupported, app
from verify.reviews.links.atoms import POINTS, TERMS, WEIGHT, Opaque, atom, atoms_in, is_element, point_of
from verify.reviews.links.families import Family
from verify.reviews.links.kinds import meant
from verify.reviews.links.phrases import written
from verify.reviews.links.surroundings import TIME

_CONTINUUM = re.compile(r"\\in ?(?:\\mathbb\{[RCS]\}|[\[(][^,]*,[^,]*[\])])")
_HISTORY = re.compile(r"\\mathcal\{[FH]\}(?:[_^]\{[^{}]*\})*|\\sigma\(.*\)")


class Means(Family):
    def read(self, node: Node, scope: Scope) -> Term | None:
        """A probability in another space, or a mean given an event, stays an unknown. What it means is a spare fact."""
        if node.kind == "comparison" and node.parts[-1].kind == "outcomes":
            return self.reader.formula(node.parts[-1].parts[0], scope)
        if node.kind != "gloss" or node.parts[0].kind not in ("P", "integral"):
            return None
        sense, phrase = node.parts
        body, law, condition = *sense.parts[:2], self._condition(sense)
        is_chance = sense.kind == "P" or (sense.value == "mean" and body.kind == "indicator")
        event = condition.parts[1] if condition and self._is_event(condition) else None
        is_share = event and body.kind != "covariance" and not self.reader.kinds.is_element(body)
        if not (is_chance or is_share) or self._is_own(law):
            return None
        term = self.reader.plain(phrase, scope)

        def share(event: Node) -> Term:
            happens = self.reader.formula(event, scope)
            return eq(term * app("P", happens), app("E", app("if", happens, self.reader.real(body, scope), 0)))

        if event or not (r"\mid" in written(law) or TIME.fullmatch(written(law)) or self.reader.outcomes):
            self.reader.around.certain.add(term)
        if event:
            self.reader.offer_reading(partial(share, event), "the definition of a mean given an event")
        if not (event and is_chance):
            self.reader.offer_reading(lambda: eq(term, self.term(sense, scope)), "the definition of a mean")
        return term

    def term(self, node: Node, scope: Scope) -> Term:
        match node.kind:
            case "indicator":
                return app("if", self.reader.formula(node.parts[0], scope), 1, 0)
            case "event":
                return self._event(node, scope)
            case "cases":
                return self._cases(node, scope)
            case "integral" if node.value != "mean":
                return self._integral(node, scope)
        return self._mean(node, scope)

    def _is_own(self, law: Node) -> bool:
        """A display has one probability space. The means of any other are integrals."""
        is_varying = any(part.kind == "NAME" for part in subtrees(law))
        return written(law) == self.reader.around.space and not is_varying and not self.reader.outcomes

    def _mean(self, node: Node, scope: Scope) -> Term:
        body, law, *rest = node.parts
        if node.kind == "P":
            if self._is_own(law):
                return app("P", self.reader.formula(body, scope))
            body = Node("indicator", (body,), body.span)
        if self._is_own(law) and not (rest and rest[0].parts):
            return self._averaged(body, lambda value: app("E", value), scope)
        if known := self._information(node):
            field = information(self.reader.atom(known, scope))
            return self._averaged(body, lambda value: app("given", value, field), scope)
        names = rest or [Node("names", (), node.span)]
        return self._integral(Node("integral", (body, law, *names), node.span, "mean"), scope)

    def _averaged(self, body: Node, mean: Callable[[Term], Term], scope: Scope) -> Term:
        if body.kind != "covariance":
            return mean(self.reader.number(body, scope))
        first, *second = (value - mean(value) for value in self._covarying(body, scope))
        return mean(first * second[0] if second else first**2)

    def _condition(self, node: Node) -> Node | None:
        """Of a mean in the display's own space, if the display has means without one too."""
        conditions = (part for part in node.parts[3:] if part.kind == "condition" and self._is_own(part.parts[0]))
        return next(conditions, None) if self.reader.around.has_plain_means else None

    def _is_event(self, condition: Node) -> bool:
        phrase = condition.parts[2]
        is_said = any(self.reader.kinds.has(part.value, "event") for part in phrase.parts)
        return bool(condition.value) or is_said or written(phrase) in self.reader.around.events

    def _information(self, node: Node) -> Node | None:
        """The random variables or the history that a mean is conditioned on."""
        around, law = self.reader.around, node.parts[1]
        if condition := self._condition(node):
            phrase = condition.parts[2]
            if self._is_event(condition):
                return None
            is_said = all(self.reader.kinds.has(part.value, "random") for part in phrase.parts[:-1])
            if not (is_said or _HISTORY.fullmatch(written(phrase))):
                self.reader.suppose(f"the condition ${written(phrase)}$ is random, and no event or fixed value")
            return phrase
        is_beside_own = around.has_plain_means and around.space == r"\E" and not self.reader.outcomes
        if node.kind == "E" and is_beside_own and TIME.fullmatch(written(law)):
            self.reader.suppose(rf"$\mathbb{{E}}{written(law)[2:]}$ is a conditional mean")
            return law
        return None

    def _cases(self, node: Node, scope: Scope) -> Term:
        """Finitely many stand for all only if they are counted, as the terms of a sum are."""
        op, _, is_counted = node.value.partition(" ")
        ranges = [written(part.parts[1]) for part in meant(node) if part.kind == "integral" and part.value == "sum"]
        if not (is_counted or (ranges and ranges[0] in self.reader.around.summed and not _CONTINUUM.search(ranges[0]))):
            raise Opaque

        def quantified(count: Term) -> Term:
            match count:
                case Bind("sum", var, domain, condition, body):
                    return Bind(op, var, domain, condition, quantified(body))
                case App("if", (event, Num(1), Num(0))):
                    return event
            raise Opaque

        return quantified(self.reader.number(node.parts[0], scope))

    def _covarying(self, covariance: Node, scope: Scope) -> list[Term]:
        read = partial(self.reader.real, is_factor=True) if len(covariance.parts) > 1 else self.reader.number
        values = [read(part, scope) for part in covariance.parts]
        if any(map(is_element, values)):
            raise Opaque
        return values

    def _event(self, node: Node, scope: Scope) -> Term:
        phrase, *meanings = node.parts
        for meaning in (each for each in meanings if each.kind != "bar"):
            with suppress(Opaque, InputError, Unsupported):
                return self.reader.formula(meaning, scope)
        event = self.reader.atom(phrase, scope, is_event=True)
        for barred in (each.parts[0] for each in meanings if each.kind == "bar"):
            words = f"${written(phrase)}$ is the complement of ${written(barred.parts[0])}$"
            self.reader.offer(iff(event, app("not", self.reader.formula(barred, scope))), words, words)
        return event

    def _integral(self, node: Node, scope: Scope) -> Term:
        """An integral, a mean or a sum over an unknown set, as a weighted sum over finitely many points."""
        body, measure, names, *limits = node.parts
        place, kind = placeholder(names.parts[0].value if names.parts else "w", INT), node.value
        law = self.reader.quoted(measure, scope)
        is_counted = kind == "sum" and not any(var.name.partition("#")[2] for var in law.free)
        size = atom(TERMS, law, sort=INT) if is_counted else POINTS
        self.reader.clauses.append(Clause(place, app("range", 1, size), TRUE))
        points = {name.value: point_of(law, n, place) for n, name in enumerate(names.parts)}
        is_hidden = not points or kind == "mean"
        self.reader.outcomes += [place] * is_hidden
        inner = {**scope, **points}
        is_spread = body.kind == "covariance"
        value, *others = self._covarying(body, inner) if is_spread else [self.reader.number(body, inner)]
        self.reader.outcomes[:] = [outcome for outcome in self.reader.outcomes if outcome is not place]

        def total(term: Term) -> Term:
            return bind("sum", place, app("range", 1, size), TRUE, term)

        if is_counted:
            return total(value)
        weight = atom(WEIGHT, law, place)
        if kind == "interval":
            used = [point for point in points.values() if point in (part for part, _ in atoms_in(value))]
            self.reader.state(*(self._interval_laws(limits, used, weight, total(weight), scope)))
        else:
            self.reader.state(*([le(0, weight), eq(total(weight), 1)] if kind == "mean" else [le(0, weight)]))
        if not is_spread:
            return total(weight * value)
        other = others[0] if others else value
        return total(weight * value * other) - total(weight * value) * total(weight * other)

    def _interval_laws(
        self, limits: Sequence[Node], points: Sequence[Term], weight: Term, mass: Term, scope: Scope
    ) -> list[Term]:
        if limits[0].value in (r"\infty", r"+\infty") or limits[1].value == r"-\infty":
            raise Opaque
        low, high = (None if r"\infty" in end.value else self.reader.real(end, scope) for end in limits)
        laws = [le(0, weight), *(le(low, point) for point in points if low), *(le(p, high) for p in points if high)]
        if not (low and high):
            return laws
        return [eq(mass, high - low), *(implies(le(low, high), law) for law in laws)]
