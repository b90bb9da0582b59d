"""What holds among the norms of one formula, whatever norms they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations, permutations, product
from operator import mul
from typing import NamedTuple

from verify.language.constants import weights
from verify.language.logic import conj, implies, le
from verify.language.terms import ONE, App, Term
from verify.reviews.links.atoms import Opaque, collected, is_element, words_in
from verify.reviews.links.words import Words

_MOST_NORMS = 7  # among which triangles and products are looked for
_OPERATOR = ("2", r"\operatorname{op}")
_AT_LEAST_OPERATOR = (*_OPERATOR, "F", r"\mathrm{F}", "*")


class Norm(NamedTuple):
    name: str  # its subscript
    element: Term
    size: Term
    guard: Term  # what makes it a norm, such as `p >= 1`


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
    return min(collected(element), collected(-element), key=lambda term: term.order)


def norm_laws(norms: Sequence[Norm], words: Words) -> tuple[list[Term], list[str]]:
    """With what they suppose."""
    norms = list(dict.fromkeys(norms))[:_MOST_NORMS]
    products = list(_products(norms, words))
    is_unnamed = any(not whole.name for whole, _ in products)
    typings = [f"{norm_sign('')} is submultiplicative"] if is_unnamed else []
    bounds = [le(whole.size, reduce(mul, (part.size for part in parts))) for whole, parts in products]
    return [*_triangles(norms), *bounds], typings


def _triangles(norms: Sequence[Norm]) -> Iterator[Term]:
    for some in (*combinations(norms, 3), *combinations(norms, 4)):
        names, (first, *others), sizes, guards = zip(*some)
        signed = (zip(signs, others) for signs in product((1, -1), repeat=len(others)))
        totals = (sum((sign * other for sign, other in pairs), first) for pairs in signed)
        if len({*names}) == 1 and any(not weights(total) for total in totals):
            yield implies(guards[0], conj(*(le(2 * size, sum(sizes[1:], sizes[0])) for size in sizes)))


def _products(norms: Sequence[Norm], words: Words) -> Iterator[tuple[Norm, Sequence[Norm]]]:
    wholes = [norm for norm in norms if any(len(word) > 1 for word in words_in(norm.element))]
    for parts in (*product(norms, repeat=2), *permutations(norms, 3)) if wholes else ():
        names = {part.name for part in parts}
        with suppress(Opaque):
            element = unsigned(reduce(words.product, (part.element for part in parts)))
            for whole in (whole for whole in wholes if whole not in parts and unsigned(whole.element) is element):
                is_consistent = names <= {*_AT_LEAST_OPERATOR} and whole.name in (*names, *_OPERATOR)
                if is_consistent or names == {whole.name} == {""}:
                    yield whole, parts
