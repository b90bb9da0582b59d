"""Norms and inner products: what they are read as, and which of them one formula holds."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from verify.language.errors import InputError
from verify.language.logic import eq, le
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import INT, ONE, REAL, TRUE, Term, Unsupported, app
from verify.reviews.links.atoms import Opaque, atom, atoms_in, entry, is_element, words_in
from verify.reviews.links.families import Family, Reader
from verify.reviews.links.inequalities import Norm, NormLaws, norm_sign, scaled, unknown_norm
from verify.reviews.links.matrices import Matrices
from verify.reviews.links.phrases import written
from verify.reviews.links.words import over_coordinates

_NO_NORM = re.compile(
    r"(?:^|[_^]\{)(?:0|1/|\\frac\{1\})|,(?:0|\\infty)|/\\mathbb"
)  # it counts entries, or is not convex
_ORDER = re.compile(r"(?:(?:L|\\ell)[_^]\{)?(\\[a-z]+(?![a-z])|[a-z](?! ?[a-z])|[\d.]+)(.*)")  # and what follows it
_ORDERS = ("p", "q", "r", "s")
_SPELLINGS = {
    "2": r"\ell_{2} \ell^{2}",
    "1": r"\ell_{1} \ell^{1}",
    r"\infty": r"\ell_{\infty} \ell^{\infty}",
    "F": r"\mathrm{F} \mathsf{F} \operatorname{F} \operatorname{Fro} \operatorname{Frob}",
    "*": r"\star",
}
_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Geometry(Family):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.kinds, self.words = reader.kinds, reader.words
        self.norms: list[Norm] = []
        self.matrices = Matrices(reader)

    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "inner":
            return self._inner(node, self._element(node.parts[0], scope), self._element(node.parts[1], scope), scope)
        if node.kind == "gloss" and node.parts[0].kind == "norm":
            with suppress(Opaque, InputError, Unsupported):
                return self._norm(node.parts[0], node.parts[1], scope)
            return self.reader.number(node.parts[1], scope)
        if node.kind == "product" and (place := self.kinds.dot_in(node)):
            return self._dotted(node, place, scope)
        is_column = node.kind == "phrase" and self.kinds.is_capital(node.value) and self.kinds.is_column(node.value)
        if is_column and self.kinds.of(node.value) == "element" and not self.kinds.has(node.value, "vector"):
            self.reader.suppose(f"${written(node)}$ is a vector")
        return self.matrices.read(node, scope)

    def laws(self, formula: Term) -> Iterable[Term]:
        norms = list(dict.fromkeys(self.norms))
        self.matrices.offer_laws(formula, norms)
        inequalities = NormLaws(self.words, norms)
        for law, name, conditions in inequalities.further(formula):
            self.reader.offer(law, name, *conditions)
        for law, _, conditions in inequalities.plain():
            for words in conditions:
                self.reader.suppose(words)
            yield law
        self.reader.around.norms.update(dict.fromkeys(norms))

    def _element(self, node: Node, scope: Scope) -> Term:
        if not is_element(term := self.reader.number(node, scope)):
            raise Opaque
        return term

    def _suppose_real(self) -> None:
        if self.reader.around.is_complex:
            self.reader.suppose("the vectors are real")

    def _dotted(self, product: Node, place: int, scope: Scope) -> Term:
        factors = list(zip(["*", *(mark.value for mark in product.parts[1::2])], product.parts[::2]))
        self._suppose_real()
        total = self.words.inner(*(self._element(factor, scope) for _, factor in factors[place - 1 : place + 1]))
        for mark, factor in factors[: place - 1] + factors[place + 1 :]:
            scale = self.reader.real(factor, scope)
            total = total / scale if mark == "/" else scale * total
        return total

    def _weight(self, node: Node, element: Term, scope: Scope) -> Term | None:
        """The matrix in the subscript of a norm or an inner product, if that is one."""
        if node.parts[-1].kind != "weight" or _NAMES.get(node.value, node.value) == "F":
            return None
        if not self.kinds.is_element(node.parts[-1].parts[0]):
            return None
        with suppress(Opaque, InputError, Unsupported):
            weight = self._element(node.parts[-1].parts[0], scope)
            if self.words.is_vector(element) and all(map(self.words.may_be_matrix, words_in(weight))):
                if not self.words.saying(weight, "definite", "semidefinite"):
                    name = node.value.removesuffix("^{-1}")
                    self.reader.suppose(f"${name}$ is positive {'semidefinite' if name == node.value else 'definite'}")
                return weight
        return None

    def _inner(self, node: Node, left: Term, right: Term, scope: Scope) -> Term:
        """Another inner product is the usual one after a linear map."""
        name = _NAMES.get(node.value, node.value)
        if self.kinds.paper.hints.has_other_forms or self.words.is_of_other_field(left, right):
            raise Opaque
        if left is not right or name not in ("", "2", "F"):
            self._suppose_real()
        if name in ("", "2") or (name == "F" and not self.words.is_vector(left)):
            return self.words.inner(left, right)
        if weight := self._weight(node, left, scope):
            return self.words.inner(left, self.words.product(weight, right))
        script = node.parts[2 if node.kind == "inner" else 1]
        space = entry([atom(r"\mathrm{in}_{□}", self.reader.quoted(script, scope))])
        return over_coordinates("sum", self.words.product(space, left) * self.words.product(space, right))

    def _norm(self, node: Node, phrase: Node, scope: Scope) -> Term:
        whole, name = self._element(node.parts[0], scope), _NAMES.get(node.value, node.value)
        if _NO_NORM.search(name) or (not name and "nearest integer" in self.kinds.paper.hints.topics):
            raise Opaque
        if name == "2" and self.words.is_row(whole) and not self.words.is_vector(whole):
            whole = self.words.transpose(whole)
        scale, element = scaled(whole)
        scripts = node.parts[1:2]
        space = tuple(self.reader.quoted(part, scope) for part in scripts)
        weight, is_euclidean = self._weight(node, element, scope), self._is_euclidean(name, element)
        if weight:
            self._suppose_real()
            self.reader.state(le(0, square := self.words.inner(element, self.words.product(weight, element))))
            size: Term = app("sqrt", square)
        elif is_euclidean:
            square = over_coordinates("sum", element**2)
            if self.words.is_vector(element) and any(len(word) > 1 for word in words_in(element)):
                self.reader.offer(eq(square, self.words.inner(element, element)), "a squared norm is an inner product")
            size = app("sqrt", square)
        elif name and self.words.is_vector(element) and name in self.kinds.here.products:
            self.reader.suppose(f"{norm_sign(name)} is the norm of the inner product")
            size = app("sqrt", self._inner(node, element, element, scope))
        elif any(binders for _, binders in atoms_in(element)):
            scale, element, size = ONE, whole, self.reader.number(phrase, scope)
        else:
            self.reader.state(le(0, size := unknown_norm(element, space)))
        guard = TRUE if weight else self._guard(name)
        is_bound = any(part.kind == "NAME" for script in scripts for part in subtrees(script))
        if guard is not None and (weight or not is_bound):
            norm = Norm(name, element, size, guard, space, is_euclidean, weight)
            self.norms.append(norm)
            if scale is not ONE:
                self.norms.append(norm._replace(element=whole, size=app("abs", scale) * size))
        return size if scale is ONE else app("abs", scale) * size

    def _guard(self, name: str) -> Term | None:
        """That its order is at least 1, if the subscript may be one. None for an order that is computed."""
        if not (found := _ORDER.fullmatch(name)):
            return TRUE
        order, rest = found.groups()
        is_integer = self.kinds.is_integer(order)
        is_letter = order in _ORDERS or (self.kinds.of(order) == "number" and not is_integer)
        if order in (r"\frac", r"\tfrac") or order[0] == "." or rest.startswith(("/", "-")):
            return None
        if is_letter and rest[:1] not in ("", "}", ","):
            return None
        return le(1, atom(order, sort=INT if is_integer else REAL)) if is_letter else TRUE

    def _is_euclidean(self, name: str, element: Term) -> bool:
        """A norm with no subscript is taken to be if it is squared or stands by an inner product, and has no dual."""
        is_vector, here = self.words.is_vector(element), self.kinds.here
        if name == ("2" if is_vector else "F"):
            return True
        is_implied = is_vector and not name and "" in here.products | here.squared and not {"*", r"\star"} & here.norms
        if is_implied:
            self.reader.suppose(f"{norm_sign(name)} is the norm of the inner product")
        return is_implied
