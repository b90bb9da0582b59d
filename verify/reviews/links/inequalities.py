"""What holds among the norms of one formula: triangles, bounds on products, and Hölder's inequality."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations, pairwise, permutations, product
from operator import mul
from typing import NamedTuple

from verify.language.constants import weights
from verify.language.logic import conj, eq, implies, le
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, app, is_call, substitute, subterms
from verify.reviews.links.atoms import (
    COORDINATE,
    Opaque,
    atom,
    atoms_in,
    collected,
    entry,
    is_element,
    linear,
    parts_of,
    spelling,
    words_in,
)
from verify.reviews.links.words import ANY_COORDINATE, Words, expanded, inner_products, over_coordinates

_SUBMULTIPLICATIVE = r"$\|\cdot\|$ is submultiplicative"
_USUAL = "the norms are the usual ones of %s"
_PATTERNS = (r"\|□\|", r"\|□\|_{□}")
_MOST_NORMS = 7  # among which triangles and products are looked for
_OPERATOR = (r"\operatorname{op}", r"\mathrm{op}", "o p", "2")
AT_LEAST_OPERATOR = (*_OPERATOR, "F", "*")
_DUALS = {
    ("1", r"\infty"): (),
    ("", "*"): (r"$\|\cdot\|_{*}$ is the dual norm",),
    ("p", "q"): ("$p$ and $q$ are conjugate exponents",),
    ("", ""): (r"$\|\cdot\|$ is the norm of the inner product",),
}


class Norm(NamedTuple):
    name: str  # its subscript
    element: Term
    size: Term
    guard: Term = TRUE  # what makes it a norm, such as `p >= 1`
    space: tuple[Term, ...] = ()  # its subscript, quoted
    is_euclidean: bool = False
    weight: Term | None = None  # the matrix of its quadratic form


def norm_sign(name: str) -> str:
    return rf"$\|\cdot\|_{{{name}}}$" if name else r"$\|\cdot\|$"


def scaled(element: Term) -> tuple[Term, Term]:
    """A number that is a factor of all of it, and the rest."""
    match element:
        case App("mul", (scale, inner)) | App("mul", (inner, scale)) if not is_element(scale):
            further, inner = scaled(inner)
            return scale if further is ONE else scale * further, inner
        case App("div", (inner, scale)):
            further, inner = scaled(inner)
            return further / scale, inner
    return ONE, element


def unsigned(element: Term) -> Term:
    return min(collected(element := expanded(element)), collected(-element), key=lambda term: term.order)


def unknown_norm(element: Term, space: Sequence[Term]) -> Term:
    return atom(_PATTERNS[len(space)], substitute(unsigned(element), {COORDINATE: ANY_COORDINATE}), *space)


def unknown_norms(formula: Term) -> Iterator[Norm]:
    """Those that no bound variable occurs in. Their names are lost."""
    for part in dict.fromkeys(part for part, _ in atoms_in(formula) if part.free <= formula.free):
        pattern, arguments = parts_of(part)
        if pattern in _PATTERNS and ANY_COORDINATE in part.free:
            yield Norm("", substitute(arguments[0], {ANY_COORDINATE: COORDINATE}), part, space=tuple(arguments[1:]))


def _under(norm: Norm, var: Var, fixed: Collection[Var]) -> Norm:
    """A norm that stands in another sum, with this index for its own."""
    own = [each for each in norm.element.free if "#" in each.name[1:] and each not in fixed]
    alike = [each for each in own if each.name.partition("#")[0] == var.name.partition("#")[0]] or own
    values = {alike[0]: var} if len(alike) == 1 and alike[0].sort == var.sort else {}
    return norm._replace(element=substitute(norm.element, values), size=substitute(norm.size, values))


def triangles(norms: Sequence[Norm]) -> Iterator[Term]:
    elements = {norm: expanded(norm.element) for norm in norms}
    for some in (*combinations(norms, 3), *combinations(norms, 4)):
        first, *others = (elements[norm] for norm in some)
        signed = (zip(signs, others) for signs in product((1, -1), repeat=len(others)))
        totals = (sum((sign * other for sign, other in pairs), first) for pairs in signed)
        is_one_norm = len({(norm.name, norm.space, norm.is_euclidean) for norm in some}) == 1
        if is_one_norm and any(not weights(total) for total in totals):
            sizes = [norm.size for norm in some]
            yield implies(some[0].guard, conj(*(le(2 * size, sum(sizes[1:], sizes[0])) for size in sizes)))


class Offer(NamedTuple):
    law: Term
    name: str
    conditions: tuple[str, ...]


class NormLaws:
    def __init__(self, words: Words, norms: Sequence[Norm]) -> None:
        self.words, self.norms = words, norms[:_MOST_NORMS]
        self.offers: list[Offer] = []

    def _offer(self, law: Term, name: str, *conditions: str) -> None:
        self.offers.append(Offer(law, name, conditions))

    def plain(self) -> Iterator[Offer]:
        """Those that a link which has their terms nearly always needs."""
        yield from (Offer(law, "the triangle inequality", ()) for law in triangles(self.norms))
        for whole, parts in self._products():
            law = le(whole.size, reduce(mul, (part.size for part in parts)))
            yield Offer(law, "the norm of a product", self._product_conditions(whole, parts))

    def further(self, formula: Term) -> list[Offer]:
        for norm in self.norms:
            with suppress(Opaque):
                self._offer_termwise(norm)
        for first, second in permutations(self.norms, 2):
            with suppress(Opaque):
                self._offer_holder(first, second, formula)
                self._offer_comparison(first, second, formula)
                self._offer_invariance(first, second, is_call(formula, "eq"))
                self._offer_transposition(first, second)
        return self.offers

    def _products(self) -> Iterator[tuple[Norm, Sequence[Norm]]]:
        norms = self.norms
        wholes = [norm for norm in norms if any(len(word) > 1 for word in words_in(norm.element))]
        for parts in (*product(norms, repeat=2), *permutations(norms, 3)) if wholes else ():
            with suppress(Opaque):
                element = unsigned(reduce(self.words.product, (part.element for part in parts)))
                for whole in (whole for whole in wholes if whole not in parts and unsigned(whole.element) is element):
                    if self._is_consistent(whole, parts):
                        yield whole, parts

    def _is_consistent(self, whole: Norm, parts: Sequence[Norm]) -> bool:
        """The norms of matrices are. Those of a pointwise product are not, nor is a dual norm of vectors."""
        words, names = self.words, {part.name for part in parts}
        if names == {whole.name} == {""}:
            return True
        if any(part.name == "2" and words.is_function(part.element) for part in parts[:-1]):
            return False
        if any(words.is_vector(a.element) and not words.is_row(b.element) for a, b in pairwise(parts)):
            return False
        if any(part.name == "*" and words.is_vector(part.element) for part in (whole, *parts)):
            return False
        return names <= {*AT_LEAST_OPERATOR} and whole.name in (*names, *_OPERATOR)

    def _product_conditions(self, whole: Norm, parts: Sequence[Norm]) -> tuple[str, ...]:
        """Two capitals of which nothing is said may be random variables in `L^2`."""
        words = [word for part in parts for word in words_in(part.element)]
        is_shown = any(self.words.is_vector(part.element) or part.name != "2" for part in parts) or any(
            len(word) > 1 or not self.words.may_be_number(word) for word in words
        )
        return (_SUBMULTIPLICATIVE,) if not whole.name else () if is_shown else (_USUAL % "matrices",)

    def _size(self, like: Norm, element: Term) -> Term:
        """Of another element, in the same norm."""
        if like.is_euclidean:
            return app("sqrt", over_coordinates("sum", element**2))
        if is_call(like.size, "sqrt") or any(binders for _, binders in atoms_in(element)):
            raise Opaque
        return unknown_norm(element, like.space)

    def _offer_termwise(self, norm: Norm) -> None:
        """The norm of a sum or a mean is at most that of its terms, as far down as the formula has them."""
        conditions: list[str] = []
        found: list[Term] = []

        def bound(element: Term, met: Sequence[Norm]) -> Term:
            scale, rest = scaled(element)
            if scale is not ONE:
                return app("abs", scale) * bound(rest, met)
            if element is not norm.element and (parts := self._factors(norm, element, met)):
                found.append(element)
                conditions.extend(self._product_conditions(norm, parts) if len(parts) > 1 else ())
                return reduce(mul, (part.size for part in parts))
            match element:
                case App("add" | "sub", (left, right)):
                    return bound(left, met) + bound(right, met)
                case App("neg", (inner,)):
                    return bound(inner, met)
                case App("E", (inner,)):
                    return app("E", bound(inner, met))
                case Bind("sum", var, domain, condition, body):
                    inside = [_under(each, var, norm.element.free) for each in met if var not in each.size.free]
                    return Bind("sum", var, domain, condition, bound(body, inside))
            return self._size(norm, element)

        if scaled(norm.element)[0] is ONE and (total := bound(norm.element, self.norms)) and found:
            self._offer(implies(norm.guard, le(norm.size, total)), "the triangle inequality", *conditions[:1])

    def _factors(self, norm: Norm, element: Term, met: Sequence[Norm]) -> Sequence[Norm]:
        """The norm of this element among those met, or else those of two factors of it."""
        whole = unsigned(element)
        for each in met:
            if (each.name, each.space) == (norm.name, norm.space) and unsigned(each.element) is whole:
                return [each]
        for pair in product(met, repeat=2) if any(len(word) > 1 for word in words_in(element)) else ():
            with suppress(Opaque):
                if (
                    self._is_consistent(norm, pair)
                    and unsigned(self.words.product(pair[0].element, pair[1].element)) is whole
                ):
                    return pair
        return ()

    def _offer_holder(self, first: Norm, second: Norm, formula: Term) -> None:
        words, names = self.words, (first.name, second.name)
        left, right = first.element, second.element
        is_repeated = names[0] == names[1] and left.order >= right.order
        if is_repeated or any(scaled(each)[0] is not ONE for each in (left, right)):
            return
        conditions: Iterable[str] = ()
        if first.weight and first.weight is second.weight:
            right = words.product(first.weight, right)
        elif first.weight and second.weight:
            if not words.is_identity(words.product(first.weight, second.weight)) or names[0] > names[1]:
                return
        elif not (first.is_euclidean and second.is_euclidean):
            if names not in _DUALS or not (words.is_vector(left) and words.is_vector(right)):
                return
            conditions = _DUALS[names]
        if _are_paired(left, right, formula):
            name = "Hölder's inequality" if names in _DUALS and any(names) else "the Cauchy-Schwarz inequality"
            self._offer(le(app("abs", words.inner(left, right)), first.size * second.size), name, *conditions)

    def _offer_comparison(self, first: Norm, second: Norm, formula: Term) -> None:
        """Of a function, the norms would compare in another way."""
        is_vector = self.words.is_vector(first.element)
        ladder = (r"\infty", "2", "1") if is_vector else AT_LEAST_OPERATOR
        if not {first.name, second.name} <= {*ladder} or unsigned(first.element) is not unsigned(second.element):
            return
        if ladder.index(first.name) < ladder.index(second.name) and not self.words.is_function(first.element):
            is_known = self.words.saying(first.element, "vector" if is_vector else "matrix")
            conditions = () if is_known else (_USUAL % ("vectors" if is_vector else "matrices"),)
            self._offer(le(first.size, second.size), "the order of norms", *conditions)
            roots = (part.args[0] for part in subterms(formula) if is_call(part, "sqrt") and is_vector)
            for size in (each for each in roots if parts_of(each)[0] and each.free <= formula.free):
                factor = app("sqrt", size) if "2" in (first.name, second.name) else size
                law = conj(le(0, size), le(second.size, factor * first.size))
                self._offer(law, "the order of norms", f"the vectors have ${spelling(size, {})}$ coordinates")

    def _offer_invariance(self, first: Norm, second: Norm, is_equation: bool) -> None:
        """Under orthogonal factors at either end."""
        if first.name != second.name or first.name not in ("", *AT_LEAST_OPERATOR):
            return
        every = words_in(first.element)
        for start, end in ((1, 0), (0, 1), (1, 1)) if "orthogonal" in self.words.kinds.paper.hints.topics else ():
            ends = {(*word[:start], *word[len(word) - end :]) for word in every}
            if len(ends) != 1 or any(len(word) < start + end for word in every):
                continue
            outer = [self.words.unflipped(letter) for letter in ends.pop()]
            rest = self._stripped(first.element, start, end)
            if unsigned(rest) is unsigned(second.element) and all(
                self.words.is_plain_matrix(each)
                and not self.words.is_denied("square", each)
                and self.words.may_have("orthogonal", each, is_equation)
                for each in outer
            ):
                conditions = [f"${spelling(letter, {})}$ is orthogonal" for letter in dict.fromkeys(outer)]
                conditions += [] if first.name else [f"{norm_sign('')} is unitarily invariant"]
                self._offer(eq(first.size, second.size), "orthogonal factors keep the norm", *conditions)

    def _offer_transposition(self, first: Norm, second: Norm) -> None:
        """A matrix against its transpose, and against the product of the two."""
        words, names = self.words, {first.name, second.name}
        if not names <= {"", *_OPERATOR, "F"} or len(names) > 1 + words.is_vector(second.element):
            return
        conditions = [f"{norm_sign('')} is the Euclidean or the spectral norm"] * ("" in names)
        whole, flipped = unsigned(first.element), words.transpose(second.element)
        if whole is unsigned(flipped) and first.size.order < second.size.order:
            self._offer(eq(first.size, second.size), "a transpose has the same norm", *conditions)
        grams = [words.product(second.element, flipped)]
        grams += [] if words.is_vector(second.element) else [words.product(flipped, second.element)]
        if ("F" not in names or words.is_vector(second.element)) and whole in map(unsigned, grams):
            self._offer(eq(first.size, second.size**2), "the norm of a Gram matrix is a square", *conditions)

    def _stripped(self, element: Term, start: int, end: int) -> Term:
        return linear(lambda word: entry(self.words.joined(word[start : len(word) - end])), element)


def _are_paired(left: Term, right: Term, formula: Term) -> bool:
    """Whether an inner product of the formula has something of either."""
    sides = [{parts_of(word[-1])[0] for word in words_in(side)} for side in (left, right)]
    return any(any(side & {var.name for var in part.free} for side in sides) for part in inner_products(formula))
