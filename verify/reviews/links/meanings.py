"""From a formula's syntax to a term of atoms, with what had to be supposed and what is true by its form."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from verify.language import builtins
from verify.language.binders import Clause
from verify.language.binding import bind
from verify.language.elaboration import Elaborator
from verify.language.errors import InputError
from verify.language.logic import conj, le
from verify.language.namespace import Scope
from verify.language.relations import OPS
from verify.language.source import Node
from verify.language.terms import BOOL, INT, ONE, REAL, TRUE, ZERO, App, Num, Term, Unsupported, Var, app
from verify.reviews.links.atoms import (
    VARYING,
    Opaque,
    atom,
    entry,
    is_element,
    linear,
    parts_of,
    spelling,
    words_in,
)
from verify.reviews.links.densities import Densities
from verify.reviews.links.extrema import Extrema, at_points
from verify.reviews.links.families import Family
from verify.reviews.links.integrals import Integrals
from verify.reviews.links.kinds import meant
from verify.reviews.links.link import Fact
from verify.reviews.links.means import Means
from verify.reviews.links.norms import Geometry
from verify.reviews.links.phrases import written
from verify.reviews.links.points import Arguments
from verify.reviews.links.rates import Rates
from verify.reviews.links.series import InfiniteSums
from verify.reviews.links.surroundings import Surroundings
from verify.reviews.links.words import IDENTITY, Words, over_coordinates

_IMAGINARY = ("i", r"\mathrm{i}", r"\mathbf{i}")
_MOST_FACTORS = 4  # of a power of a matrix that is multiplied out
_FAMILIES: list[type[Family]] = [
    Densities,
    Integrals,
    Rates,
    InfiniteSums,
    Extrema,
    Means,
    Geometry,
    Arguments,
]  # the first that reads a node decides its meaning


@dataclass(frozen=True)
class Interpretation:
    formula: Term
    laws: tuple[Term, ...] = ()
    typings: tuple[str, ...] = ()
    spares: tuple[Fact, ...] = ()


class LinkElaborator(Elaborator):
    def __init__(self, around: Surroundings) -> None:
        super().__init__(())
        self.around, self.kinds, self.words = around, around.kinds, Words(around.kinds)
        self._laws: list[Term] = []
        self._typings: list[str] = []
        self._offers: list[tuple[Term, str, tuple[str, ...]]] = []
        self.clauses: list[Clause] = []
        self.outcomes: list[Var] = []  # of the integrals around, which do not name their variables
        self._families: list[Family] = []
        self._is_quoting = False

    def meaning(self, node: Node) -> Interpretation | None:
        self._laws, self._typings, self.clauses, self._offers = [], [], [], []
        self._families = [family(self) for family in _FAMILIES]
        try:
            formula = self.formula(node, {})
            self.state(*(law for family in self._families for law in family.laws(formula)))
        except (Opaque, InputError, Unsupported):
            return None
        laws = dict.fromkeys(map(self._closed, self._laws))
        spares = (
            Fact(self._closed(law), name, node.span.place, "law", typings=needs, is_spare=True)
            for law, name, needs in dict.fromkeys(self._offers)
        )
        return Interpretation(formula, tuple(laws), tuple(dict.fromkeys(self._typings)), tuple(spares))

    def quoted(self, node: Node, scope: Scope) -> Term:
        """A term that only tells this text from others."""
        was_quoting, self._is_quoting = self._is_quoting, True
        try:
            return self.number(node, scope)
        finally:
            self._is_quoting = was_quoting

    def state(self, *laws: Term) -> None:
        self._laws += laws

    def offer(self, law: Term, name: str, *conditions: str) -> None:
        self._offers.append((law, name, conditions))

    def suppose(self, words: str) -> None:
        self._typings.append(words)

    def offer_reading(self, read: Callable[[], Term], name: str) -> None:
        outer, depth = (self._laws, self._typings), len(self.outcomes)
        self._laws, self._typings = [], []
        with suppress(Opaque, InputError, Unsupported):
            for law in [read(), *self._laws]:
                self.offer(law, name, *dict.fromkeys(self._typings))
        self._laws, self._typings = outer
        del self.outcomes[depth:]

    def real(self, node: Node, scope: Scope, is_factor: bool = False) -> Term:
        self._suppose_numbers([node] if is_factor else [])
        return self._without_elements(self.number(node, scope)) if is_factor else self._scalar(node, scope)

    def clause(self, node: Node, scope: Scope) -> tuple[Clause, Scope]:
        clause, inner = super().clause(node, scope)
        self.clauses.append(clause)
        return clause, inner

    def _closed(self, law: Term) -> Term:
        for clause in reversed(self.clauses):
            if clause.var in law.free:
                law = bind("all", clause.var, clause.domain, TRUE, law)
        return law

    def _read(self, node: Node, scope: Scope) -> Term:
        for family in () if self._is_quoting else self._families:
            if (term := family.read(node, scope)) is not None:
                return term
        return self.plain(node, scope)

    def plain(self, node: Node, scope: Scope) -> Term:
        parts = node.parts
        match node.kind:
            case "phrase":
                return self._phrase(node, scope)
            case "gloss":
                return self._gloss(node, scope)
            case _ if self._is_quoting:
                return super()._read(node, scope)
            case "sum" | "comparison" | "conditional":
                return self._alike(node, scope)
            case "product":
                return self._product(node, scope)
            case "power":
                return self._raised(node, scope)
            case "call" if parts[0].value not in ("sum", "all"):
                return self._call_of_numbers(node, scope)
            case "abs":
                self._suppose_numbers([parts[0]], only_capitals=True)
                return app("abs", self._scalar(parts[0], scope))
            case "transpose":
                return self.words.transpose(self._element(parts[0], scope))
            case "trace":
                return self.words.trace(self._element(parts[0], scope))
            case "E" | "P" | "indicator" | "event" | "cases" | "integral":
                return Means(self).term(node, scope)
        return super()._read(node, scope)

    def atom(self, node: Node, scope: Scope, is_event: bool = False) -> Term:
        sort = BOOL if is_event else INT if self.kinds.is_integer(node.value) else REAL
        arguments = [self.quoted(part, scope) for part in node.parts[:-1]]
        term = atom(node.value, *arguments, sort=sort)
        self.around.spellings.setdefault(term, written(node))
        if (
            scope
            and (moved := at_points(term, written(node), scope, self.kinds.of(node.value) == "element")) is not term
        ):
            if is_event:
                raise Opaque
            return moved
        if self._is_quoting:
            return term
        hidden = [scope[name] for name in self.around.depends.get(written(node), ()) if name in scope]
        if self.outcomes and not self.is_surely_constant(node.value):
            if written(node) in self.around.outside and self.may_be_constant(term):
                self._typings.append(f"${written(node)}$ is constant under the mean or integral")
            elif not self.is_constant(node.value):
                hidden += self.outcomes
        if hidden and is_event:  # a formula cannot be an argument
            term = atom(node.value, *arguments)
        for value in hidden:
            assert isinstance(value, Term)
            term = atom(VARYING, term, value)
        return atom(VARYING, *parts_of(term)[1], sort=BOOL) if hidden and is_event else term

    def is_constant(self, pattern: str) -> bool:
        is_count = self.kinds.is_integer(pattern) and "□" not in pattern and pattern not in self.around.drawn
        return is_count or (self.kinds.has(pattern, "constant") and not self.kinds.has(pattern, "random"))

    def is_surely_constant(self, pattern: str) -> bool:
        """A count may be a stopping time, unless it is a Latin letter of which all that is said was understood."""
        is_plain = len(pattern) == 1 and pattern not in self.around.loose
        return self.is_constant(pattern) and (is_plain or self.kinds.has(pattern, "constant"))

    def may_be_constant(self, term: Term) -> bool:
        """Nothing in it is said to be random, or is named in the law of a mean."""
        patterns = [var.name for var in term.free if not self.is_constant(var.name)]
        is_function = self.kinds.has(parts_of(term)[0], "function")
        return not is_function and not any(
            each in self.around.drawn or self.kinds.has(each, "random") for each in patterns
        )

    def _phrase(self, node: Node, scope: Scope) -> Term:
        pattern = node.value
        kind, is_said = self.kinds.of(pattern), self.kinds.said(pattern) or pattern in self.around.depends
        if (pattern == "e" or (pattern == r"\pi" and self.around.has_pi)) and kind != "element" and not is_said:
            return App(pattern.lstrip("\\"))
        term = self.atom(node, scope)
        if self._is_quoting:
            return term
        is_complex = pattern in _IMAGINARY or (pattern in self.kinds.paper.complex and kind != "element")
        if kind == "other" or (is_complex and not self.kinds.is_integer(pattern)):
            raise Opaque
        if kind == "element":
            return entry([term])
        if law := self.kinds.forms[pattern].law:
            self._laws += [le(0, term), le(term, 1)] if law == "probability" else [le(0, term)]
        if r"(\infty)" in pattern:
            self._typings.append(f"${written(node)}$ is finite")
        if pattern in self.kinds.reused or (not kind and self.kinds.has(pattern, "random")):
            self._typings.append(f"${written(node)}$ is a real number")
        return term

    def _gloss(self, node: Node, scope: Scope) -> Term:
        sense, phrase = node.parts
        counts = len(self._laws), len(self._typings), len(self.outcomes)
        try:
            return self.term(sense, scope)
        except (Opaque, InputError, Unsupported):
            del self._laws[counts[0] :], self._typings[counts[1] :], self.outcomes[counts[2] :]
        inside = [self.kinds.of(part.value) for part in meant(sense) if part.kind == "phrase"]
        if sense.kind == "abs" and "element" in inside:  # it may be a determinant
            return self.atom(phrase, scope)
        if self.kinds.forms[phrase.value].kind != "number" and {"element", "other"} & {*inside}:
            if sense.kind == "power" and "other" in inside:
                raise Opaque
            if sense.kind == "power" or self.kinds.is_element(sense):
                return entry([self.atom(phrase, scope)])
        return self._phrase(phrase, scope)

    # Numbers and elements

    def _scalar(self, node: Node, scope: Scope) -> Term:
        return self._as_number(self.number(node, scope))

    def _element(self, node: Node, scope: Scope) -> Term:
        if not is_element(term := self.number(node, scope)):
            raise Opaque
        return term

    def _suppose_numbers(self, nodes: Iterable[Node], only_capitals: bool = False) -> None:
        for phrase in (phrase for node in nodes for phrase in self._doubtful(node)):
            if self.kinds.is_capital(phrase.value) and phrase.value in self.kinds.paper.element:
                raise Opaque
            if self.kinds.is_capital(phrase.value) or not only_capitals:
                self._typings.append(f"${written(phrase)}$ is a real number")

    def _doubtful(self, node: Node) -> list[Node]:
        if node.kind == "phrase":
            is_known = self.kinds.of(node.value) or self.kinds.is_integer(node.value) or node.value in ("e", r"\pi")
            return [] if is_known else [node]
        if node.kind in ("sum", "product", "group", "signed"):
            return [phrase for part in node.parts for phrase in self._doubtful(part)]
        return self._doubtful(node.parts[0]) if node.kind in ("gloss", "power") else []

    def _alike(self, node: Node, scope: Scope) -> Term:
        """The terms of a sum, or the sides of a relation, are all elements or all numbers."""
        signs = node.parts[1::2]
        if node.kind == "conditional" or any(sign.kind in ("member", "stranger") for sign in signs):
            return self._without_elements(super()._read(node, scope))
        operands = [self.number(part, scope) for part in node.parts[::2]]
        is_order = node.kind == "comparison" and any(sign.value != "==" for sign in signs)
        if is_order or any(not is_element(operand) and operand is not ZERO for operand in operands):
            words = [word for operand in operands for word in words_in(operand)]
            if node.kind == "sum" and words and all(map(self.words.is_matrix, words)):  # `A + 1` is `A + I`
                operands = [each if is_element(each) else each * entry([IDENTITY]) for each in operands]
            else:
                operands = [self._as_number(operand) for operand in operands]
        if node.kind == "sum":
            return self._run(node, operands, signs)
        formula = conj(*(app(OPS[sign.value], *pair) for sign, pair in zip(signs, pairwise(operands))))
        return over_coordinates("all", formula) if is_element(formula) else formula

    def _without_elements(self, term: Term) -> Term:
        if is_element(term):
            raise Opaque
        return term

    def _as_number(self, term: Term) -> Term:
        """What was taken for an element stands where only a number can."""

        def number(word: list[Term]) -> Term:
            if not self.words.may_be_number(word):
                raise Opaque
            value = parts_of(entry(word))[1][0]
            self._typings.append(f"${spelling(value, self.around.spellings)}$ is a real number")
            return value

        return linear(number, term)

    def _product(self, node: Node, scope: Scope) -> Term:
        nodes, signs = node.parts[::2], ["*", *(sign.value for sign in node.parts[1::2])]
        factors = [(self._scalar if sign == "/" else self.number)(part, scope) for sign, part in zip(signs, nodes)]
        if sum(is_element(factor) or bool(self._doubtful(part)) for factor, part in zip(factors, nodes)) > 1:
            self._suppose_numbers(nodes)
        if not any(map(is_element, factors)):
            return self._run(node, factors, node.parts[1::2])
        total: Term = ONE
        row: list[Term] = []  # a row vector, and the matrices after it, wait for a column
        for sign, factor in zip(signs, factors):
            if not is_element(factor):
                total = total / factor if sign == "/" else factor if total is ONE else total * factor
            elif row and self.words.is_vector(factor):
                if self.words.is_of_other_field(row[0], factor):
                    raise Opaque
                self._suppose_real()
                total = self._times(
                    total, self.words.inner(self.words.transpose(row[0]), self._times(*row[1:], factor))
                )
                row = []
            elif row or self.words.is_row(factor):
                row.append(factor)
            else:
                total = self._times(total, factor)
        return self._times(total, *row)

    def _times(self, total: Term, *factors: Term) -> Term:
        for factor in factors:
            is_ordered = is_element(total) and is_element(factor)
            total = self.words.product(total, factor) if is_ordered else factor if total is ONE else total * factor
        return total

    def _raised(self, node: Node, scope: Scope) -> Term:
        base, exponent = self.number(node.parts[0], scope), self._scalar(node.parts[1], scope)
        if base is App("e"):
            return app("exp", exponent)
        if is_element(base) and self.words.is_vector(base) and isinstance(exponent, Num):
            base = self._as_number(base)
        if is_element(base) and exponent is Num(-1):
            return self.words.inverse(base)
        if is_element(base):
            if self.words.is_vector(base) or exponent not in [Num(n) for n in range(2, _MOST_FACTORS + 1)]:
                raise Opaque
            assert isinstance(exponent, Num)
            return self._times(*[base] * int(exponent.value))
        doubtful = {written(phrase) for phrase in self._doubtful(node.parts[0])}
        self._suppose_numbers(node.parts[:1], only_capitals=isinstance(exponent, Num) and len(doubtful) < 2)
        match base, exponent:
            case App("sqrt", (squares,)), Num(2) if node.parts[0].kind == "gloss":  # a norm
                return squares
            case App("mul", (App("abs", (scale,)), App("sqrt", (squares,)))), Num(2) if node.parts[0].kind == "gloss":
                return scale**2 * squares
        return base**exponent

    def _call_of_numbers(self, node: Node, scope: Scope) -> Term:
        self._suppose_numbers(node.parts[1:], only_capitals=True)
        name, *arguments = node.parts
        if any(part.kind in ("generator", "set", "span") for part in arguments):
            return self._without_elements(super()._read(node, scope))
        return builtins.apply(name.value, node, [self._scalar(part, scope) for part in arguments], arguments)

    def _suppose_real(self) -> None:
        if self.around.is_complex:
            self._typings.append("the vectors are real")
