"""Roots, inverses of sums, the Loewner order and eigenvalues, and the laws of the quadratic forms in one formula."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from operator import mul

from verify.language.constants import constant, weights
from verify.language.errors import InputError
from verify.language.logic import conj, eq, le, lt
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.terms import ZERO, Num, Term, Unsupported, app, is_call, substitute, subterms
from verify.reviews.links.atoms import (
    COORDINATE,
    INVERSE,
    TRANSPOSE,
    Opaque,
    atom,
    atoms_in,
    collected,
    entry,
    is_element,
    linear,
    parts_of,
    spelling,
    word_of,
    words_in,
)
from verify.reviews.links.families import Reader
from verify.reviews.links.inequalities import AT_LEAST_OPERATOR, Norm, norm_sign, scaled
from verify.reviews.links.kinds import meant
from verify.reviews.links.phrases import written
from verify.reviews.links.words import (
    ANY_COORDINATE,
    ANY_VECTOR,
    IDENTITY,
    ROOT,
    TRACE,
    expanded,
    inner_products,
    over_coordinates,
)

_EIGENVALUE = re.compile(r"\\lambda_\{(?:\\operatorname\{|\\)?(m ?i ?n|m ?a ?x)\}+\(")
_TRACE_DUALS = (("F", "F"), ("2", "*"), (r"\operatorname{op}", "*"))
_MOST_VECTORS = 4  # at which a form is taken


def _det(matrix: Term) -> Term:
    return atom(r"\det(□)", substitute(matrix, {COORDINATE: ANY_COORDINATE}))


def _det_of_letter(letter: Term) -> Term:
    pattern, arguments = parts_of(letter)
    if pattern not in (TRANSPOSE, INVERSE, ROOT):
        return _det(entry([letter]))
    inner = _det(entry(word_of(arguments[0])))
    return inner if pattern == TRANSPOSE else 1 / inner if pattern == INVERSE else app("sqrt", inner)


class Matrices:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.words = reader, reader.words
        self.inverses: list[tuple[Term, Term]] = []  # sums, each with its inverse
        self.eigenvalues: dict[Term, dict[str, Term]] = {}  # `min` and `max`, by matrix
        self.determinants: list[Term] = []  # their matrices

    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "loewner":  # the order of their forms at a vector of which nothing is known
            kinds = self.reader.kinds
            is_matrix = any(kinds.has(part.value, "matrix") for part in meant(node) if part.kind == "phrase")
            if not (is_matrix or "symmetric" in kinds.paper.hints.topics):  # the sign has many other uses
                raise Opaque
            sides = (ZERO if side.value == "0" else self._form(self._matrix(side, scope)) for side in node.parts)
            return le(*sides)
        if node.kind == "det":
            return self._determinant(self._matrix(node.parts[0], scope))
        with suppress(Opaque, InputError, Unsupported):
            if node.kind == "gloss" and node.parts[0].kind == "power" and self.reader.kinds.is_element(node):
                return self._power(node, scope)
            if node.kind == "call" and len(node.parts) == 2 and self.reader.kinds.is_element(node.parts[1]):
                return self._applied(node.parts[0].value, node.parts[1], scope)
            if node.kind == "phrase" and node.value.endswith("}(□)") and (end := _EIGENVALUE.match(written(node))):
                return self._eigenvalue(node, end[1].replace(" ", ""), scope)
        return None

    def _matrix(self, node: Node, scope: Scope) -> Term:
        matrix = self.reader.number(node, scope)
        if not is_element(matrix) or not all(map(self.words.may_be_matrix, words_in(matrix))):
            raise Opaque
        return matrix

    def _form(self, matrix: Term, vector: Term = ANY_VECTOR) -> Term:
        return linear(lambda word: self.words.inner(vector, self.words.product(entry(word), vector)), matrix)

    def _power(self, node: Node, scope: Scope) -> Term | None:
        base, exponent = node.parts[0].parts
        power = constant(self.reader.number(exponent, scope))
        if power not in (-1, Fraction(1, 2), Fraction(-1, 2)):
            return None
        matrix = self._matrix(base, scope)
        if power != -1:
            is_other = "Cholesky" in self.reader.kinds.paper.hints.topics
            if is_other or not is_call(matrix, "index") or len(word_of(matrix)) > 1:
                return None
            root = entry([atom(ROOT, *word_of(matrix))])
            return root if power > 0 else self.words.inverse(root)
        scale, rest = scaled(matrix)
        if is_call(rest, "index"):
            return None if rest is matrix else self.words.inverse(rest) / scale
        self.inverses.append((matrix, inverse := self.reader.plain(node, scope)))
        return inverse

    def _applied(self, name: str, argument: Node, scope: Scope) -> Term | None:
        """The exponential or logarithm of a matrix is another, of which nothing is known."""
        if name not in ("exp", "log"):
            return None
        matrix = self._matrix(argument, scope)
        is_shown = all(any(map(self.words.is_shown_matrix, word)) for word in words_in(matrix))
        if not is_shown or any(binders for _, binders in atoms_in(matrix)):
            return None
        return entry([atom(rf"\{name}(□)", substitute(collected(expanded(matrix)), {COORDINATE: ANY_COORDINATE}))])

    def _determinant(self, matrix: Term) -> Term:
        if any(binders for _, binders in atoms_in(matrix)):
            raise Opaque
        self.determinants.append(matrix := collected(expanded(matrix)))
        return _det(matrix)

    def _eigenvalue(self, node: Node, end: str, scope: Scope) -> Term | None:
        if node.parts[-2].kind != "phrase" or self.reader.kinds.paper.hints.deny("extreme", r"\lambda"):
            return None
        matrix, value = self._matrix(node.parts[-2], scope), self.reader.plain(node, scope)
        if not is_element(value):
            self.eigenvalues.setdefault(matrix, {})[end] = value
        return value

    def offer_laws(self, formula: Term, norms: Sequence[Norm]) -> None:
        for matrix, inverse in self.inverses:
            for left, right in ((matrix, inverse), (inverse, matrix)):
                with suppress(Opaque):
                    equation = over_coordinates("all", eq(self.words.product(left, right), entry([IDENTITY])))
                    for law in (equation, *self.words.consequences(equation, formula)):
                        self.reader.offer(law, "a matrix times its inverse is the identity")
        for matrix in dict.fromkeys(self.determinants):
            with suppress(Opaque):
                self._offer_determinant_laws(matrix)
        with suppress(Opaque):
            vectors = [norm.element for norm in norms if self.words.is_vector(norm.element)]
            forms = self._forms(formula, vectors)
            for matrix, places in forms.items():
                self._offer_signs(matrix, places)
            for matrix, ends in self.eigenvalues.items():
                self._offer_eigenvalues(matrix, ends, {matrix: vectors[:2]} | forms)
            for norm in (norm for norm in norms if not self.words.is_vector(norm.element)):
                self._offer_bilinear_bounds(norm, norms, formula)
                self._offer_trace_bounds(norm, norms, formula)

    def _offer_determinant_laws(self, matrix: Term) -> None:
        words, offer = self.words, self.reader.offer
        if words.is_identity(matrix):
            offer(eq(_det(matrix), 1), "the identity has determinant 1")
        elif is_call(matrix, "index"):
            word = word_of(matrix)
            conditions = ["the factors of each determinant are square"] * (len(word) > 1)
            offer(eq(_det(matrix), reduce(mul, map(_det_of_letter, word))), "determinants multiply", *conditions)
            if words.saying(matrix, "definite"):
                offer(lt(0, _det(matrix)), "a definite matrix has a positive determinant")
        for outer, weight in weights(matrix).items():
            scale, term = scaled(outer)
            word, rest = word_of(term), collected(matrix - Num(weight) * outer)
            if is_call(rest, "index") and words.is_vector(entry(word[:-1] or word)) and words.is_row(entry(word[-1:])):
                column, row = entry(word[:-1]), words.transpose(entry(word[-1:]))
                is_identity = words.is_identity(rest)
                form = words.inner(row, column if is_identity else words.product(words.inverse(rest), column))
                law = eq(_det(matrix), (1 if is_identity else _det(rest)) * (1 + Num(weight) * scale * form))
                conditions = [] if is_identity else self._unless_said(rest, "invertible", "invertible", "definite")
                offer(law, "the matrix determinant lemma", *conditions)

    def _forms(self, formula: Term, vectors: Sequence[Term]) -> dict[Term, list[Term]]:
        """The matrices of its quadratic forms, each with the vectors that it may be taken at."""
        found: dict[Term, list[Term]] = {}
        for part in inner_products(formula):
            first, second = map(word_of, part.body.parts)
            if len(second) > 1 and first == second[-1:] and part.free <= formula.free:
                found.setdefault(entry(second[:-1]), []).append(entry(first))
        for matrix, lone in found.items():
            within = [each for each in vectors if {*map(entry, words_in(each))} <= {*lone}]
            mixed = [each for a, b in combinations(dict.fromkeys(lone), 2) for each in (a - b, a + b) if not within]
            found[matrix] = list(dict.fromkeys([*within, *lone, *mixed]))[:_MOST_VECTORS]
        return found

    def _unless_said(self, matrix: Term, quality: str, *words: str) -> list[str]:
        name = spelling(parts_of(matrix)[1][0], {})
        return [] if self.words.saying(matrix, *words) else [f"${name}$ is {quality}"]

    def _offer_signs(self, matrix: Term, places: Sequence[Term]) -> None:
        word = word_of(matrix)
        half = word[len(word) // 2 :]
        if self.words.flipped(half) + half == word:
            name, conditions = "a sum of squares is nonnegative", []
        elif len(word) == 1 and self.words.may_have("symmetric", word[0]):
            name = "a semidefinite form is nonnegative"
            conditions = self._unless_said(matrix, "positive semidefinite", "definite", "semidefinite")
            if conditions and self.words.is_denied("semidefinite", word[0]):
                return
        else:
            return
        for vector in (each for each in places if each is not ANY_VECTOR or not conditions):
            self.reader.offer(le(0, self._form(matrix, vector)), name, *conditions)

    def _offer_eigenvalues(self, matrix: Term, ends: dict[str, Term], forms: dict[Term, list[Term]]) -> None:
        name = "the extreme eigenvalues bound a quadratic form"
        symmetric = self._unless_said(matrix, "symmetric", "symmetric", "definite", "semidefinite")
        definite = self._unless_said(matrix, "positive definite", "definite")
        if symmetric and self.words.is_denied("symmetric", word_of(matrix)[0]):
            return
        if len(ends) == 2:
            self.reader.offer(le(ends["min"], ends["max"]), name, *symmetric)
        for end, value in ends.items():
            self.reader.offer(lt(0, value), "a definite matrix has positive eigenvalues", *definite)
            for vector in forms.get(matrix, []):
                sides = value * over_coordinates("sum", vector**2), self._form(matrix, vector)
                self.reader.offer(le(*sides) if end == "min" else le(*sides[::-1]), name, *symmetric)
            for vector in forms.get(inverse := self.words.inverse(matrix), []):
                sides = value * self._form(inverse, vector), over_coordinates("sum", vector**2)
                law = conj(lt(0, value), le(*sides) if end == "min" else le(*sides[::-1]))
                self.reader.offer(law, name, *definite)

    def _offer_bilinear_bounds(self, matrix: Norm, norms: Sequence[Norm], formula: Term) -> None:
        vectors = [norm for norm in norms if norm.is_euclidean and self.words.is_vector(norm.element)]
        conditions = [] if matrix.name else [f"{norm_sign('')} is submultiplicative"]
        for x, y in product(vectors[:_MOST_VECTORS], repeat=2) if matrix.name in ("", *AT_LEAST_OPERATOR) else ():
            form = self.words.inner(x.element, self.words.product(matrix.element, y.element))
            if {*inner_products(form)} & {*inner_products(formula)}:
                sizes = x.size.parts[0] if x is y and is_call(x.size, "sqrt") else x.size * y.size
                self.reader.offer(le(app("abs", form), matrix.size * sizes), "the norm bounds the form", *conditions)

    def _offer_trace_bounds(self, first: Norm, norms: Sequence[Norm], formula: Term) -> None:
        words, offer, matrix = self.words, self.reader.offer, first.element
        traces = [part for part, _ in atoms_in(formula) if parts_of(part)[0] == TRACE and part.free <= formula.free]
        if traces and first.name == "F" and is_call(first.size, "sqrt"):
            real = ["the matrices are real"] * self.reader.around.is_complex
            gram = words.product(words.transpose(matrix), matrix)
            offer(eq(words.trace(gram), first.size.args[0]), "the Frobenius norm is a trace", *real)
        for second, left in product(norms, (matrix, words.transpose(matrix))) if traces else ():
            if (first.name, second.name) in _TRACE_DUALS and second is not first:
                paired = words.trace(words.product(left, second.element))
                if {*subterms(paired)} & {*traces}:
                    offer(le(app("abs", paired), first.size * second.size), "Hölder's inequality")
        for trace in traces if first.name in AT_LEAST_OPERATOR else ():
            other = entry(word_of(parts_of(trace)[1][0]))
            if len(word_of(other)) == 1 and {*subterms(paired := words.trace(words.product(matrix, other)))} & {
                *traces
            }:
                conditions = self._unless_said(other, "positive semidefinite", "definite", "semidefinite")
                offer(le(app("abs", paired), first.size * trace), "Hölder's inequality", *conditions)
