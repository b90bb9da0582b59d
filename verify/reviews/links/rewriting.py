"""Spare facts that rewrite the products and norms of a link: by named properties of matrices, and by what is known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from verify.language.claims import Place
from verify.language.logic import eq, forall
from verify.language.terms import ONE, TRUE, Bind, Term, app, is_call, substitute, subterms
from verify.reviews.links.atoms import (
    INVERSE,
    TRANSPOSE,
    Opaque,
    atoms_in,
    entry,
    is_element,
    parts_of,
    spelling,
    word_of,
)
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.inequalities import (
    Norm,
    NormLaws,
    Offer,
    scaled,
    unknown_norm,
    unknown_norms,
    unsigned,
)
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.words import ANY_VECTOR, ROOT, Product, Words, inner_products, over_coordinates, sides_of

_MOST_PROPERTIES = 7  # that are tried
_MOST_AT_ONCE = 3
_MOST_FACTS = 8
# For each property: how a condition says it, and the topic of a paper that has it.
_PROPERTIES = {
    "symmetric": ("is symmetric", "symmetric"),
    "columns": ("has orthonormal columns", "orthogonal"),
    "rows": ("has orthonormal rows", "orthogonal"),
    "idempotent": ("is a projection", "idempotent"),
    "square": ("is invertible", ""),
}


class _Property(NamedTuple):
    name: str
    letter: Term

    @property
    def text(self) -> str:
        return f"${spelling(self.letter, {})}$ {_PROPERTIES[self.name][0]}"


def _place(reader: LinkElaborator) -> Place:
    return reader.around.formulas[0].span.place


def by_properties(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """That two products are equal, if the fewest named properties of their factors make them so."""
    words = reader.words
    is_equation = is_call(goal.formula, "eq") or bool(sides_of(goal.formula))
    squares = (fact.formula for fact in goal.spares if is_call(fact.formula, "eq"))  # as inner products
    own = list(dict.fromkeys(each for formula in (goal.formula, *squares) for each in words.products_in(formula)))
    candidates = list(dict.fromkeys(found for each in own for found in _candidates(each, words, is_equation)))[
        :_MOST_PROPERTIES
    ]
    roots = {letter for each in own for letter in _letters(each.word) if parts_of(letter)[0] == ROOT}
    stated = (fact.fact.formula for fact in known if not fact.parameters and (candidates or roots))
    others = (each for formula in stated for each in words.products_in(formula) if not each.binders)
    products = list(dict.fromkeys([*own, *others]))[: len(own) + 2 * _MOST_FACTS]
    joined: set[tuple[Product, Product]] = set()
    for chosen in (some for size in range(not roots, _MOST_AT_ONCE + 1) for some in combinations(candidates, size)):
        classes = defaultdict(list)
        for each in products:
            classes[each.kind, each.binders, _normal(each, chosen, roots, words)].append(each)
        for pair in (pair for same in classes.values() for pair in pairwise(same) if pair[0] in own):
            is_definition = len(own) <= 2 and all(len(each.word) <= 2 and each.kind == "entry" for each in pair)
            if pair not in joined and len(joined) < _MOST_FACTS:
                joined.add(pair)
                fact = _equal(*pair, chosen, reader)
                yield from [] if is_definition and fact.typings else [fact]


def _equal(first: Product, second: Product, chosen: Sequence[_Property], reader: LinkElaborator) -> Fact:
    law = eq(first.term, second.term)
    law = over_coordinates("all", law) if is_element(law) else law
    for binder in reversed(first.binders):
        law = forall(binder.var, binder.domain, law, binder.condition) if binder.var in law.free else law
    symmetric = (each for each in chosen if each.name == "symmetric")
    said = {
        each: typed
        for each in symmetric
        if (typed := reader.words.saying(entry([each.letter]), "definite", "semidefinite"))
    }
    conditions = tuple(each.text for each in chosen if each not in said)
    if said:
        text, place = " and ".join(each.text for each in said), next(iter(said.values())).span.place
        return Fact(law, text, place, typings=conditions, is_spare=True)
    text = conditions[0] if conditions else "a root times itself is the matrix"
    return Fact(law, text, _place(reader), "law", typings=conditions, is_spare=True)


def _letters(word: Sequence[Term]) -> Iterator[Term]:
    """Less their inverses and transposes."""
    for letter in word:
        pattern, arguments = parts_of(letter)
        yield from _letters(word_of(arguments[0])) if pattern in (INVERSE, TRANSPOSE) else [letter]


def _candidates(product: Product, words: Words, is_equation: bool) -> Iterator[_Property]:
    word = product.word
    found = [_Property("symmetric", letter) for letter in _letters(word)]
    for left, right in pairwise([*word, *(word[:1] if product.kind == "trace" and word[1:] else ())]):
        letter = words.unflipped(right)
        if words.unflipped(left) is letter:
            found.append(_Property("idempotent", letter))
            if left is not right:
                found.insert(0, _Property("columns" if right is letter else "rows", letter))
    for pattern, arguments in map(parts_of, word):
        if pattern == INVERSE:
            found += [_Property("square", each) for each in list(_letters(word_of(arguments[0])))[:-1]]
    for each in found:
        topic = _PROPERTIES[each.name][1]
        if words.is_denied("square", each.letter) and words.is_denied(each.name, each.letter):
            continue
        if words.is_plain_matrix(each.letter) and (not topic or words.may_have(topic, each.letter, is_equation)):
            yield each


def _normal(product: Product, chosen: Sequence[_Property], roots: set[Term], words: Words) -> tuple[Term, ...]:
    word = list(product.word)
    ways = [word] if product.kind == "entry" else [word, words.flipped(word)]
    if product.kind == "trace":
        ways = [way[place:] + way[:place] for way in ways for place in range(len(way))]
    simplest = (_simplified(way, chosen, roots, words) for way in ways)
    return tuple(min(simplest, key=lambda way: (len(way), [letter.order for letter in way])))


def _simplified(word: Sequence[Term], chosen: Sequence[_Property], roots: set[Term], words: Words) -> list[Term]:
    done: list[Term] = []
    for letter in words.joined(*(_spelt_out(letter, chosen, roots, words) for letter in word)):
        base = words.unflipped(letter)
        if ("columns" if letter is base else "rows", base) in chosen and done[-1:] == words.flipped([letter]):
            done.pop()
        elif done[-1:] != [letter] or ("idempotent", base) not in chosen:
            done.append(letter)
    return words.joined(done)


def _spelt_out(letter: Term, chosen: Sequence[_Property], roots: set[Term], words: Words) -> list[Term]:
    """A matrix as its root twice, and an inverse of square factors as a product of inverses."""
    pattern, arguments = parts_of(letter)
    if pattern == INVERSE:
        undone = word_of(arguments[0])
        inner = [part for each in undone for part in _spelt_out(each, chosen, roots, words)]
        are_square = all(("square", each) in chosen for each in list(_letters(undone))[:-1])
        factors = [[each] for each in reversed(inner)] if are_square else [inner]
        return [part for factor in factors for part in word_of(words.inverse(entry(factor)))]
    base = words.unflipped(letter)
    kept = base if ("symmetric", base) in chosen else letter
    if root := next((root for root in roots if parts_of(root)[1][0] is base), None):
        return _spelt_out(root if kept is base else words.flipped([root])[0], chosen, roots, words) * 2
    return [kept]


def in_norms(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """The laws between the norms of the goal and those of the facts, and after an equation is put in one of them."""
    if not (own := _norms_in(goal.formula, reader)):
        return
    spoken_of = (norm for each in known if not each.parameters for norm in _norms_in(each.fact.formula, reader))
    norms = list(dict.fromkeys([*own, *spoken_of]))
    old = {*goal.laws, *(law for each in known for law in each.laws)}
    for law, name, conditions in NormLaws(reader.words, norms).plain() if norms != own else ():
        if law not in old:
            yield Fact(law, name, _place(reader), "law", typings=conditions, is_spare=True)
    moves = ((each.fact, norm, new) for each in known for norm in own for new in _moved(norm, each.fact.formula))
    for fact, norm, element in islice(moves, _MOST_FACTS):
        others = [each for each in own if each is not norm]
        inequalities = NormLaws(reader.words, [norm._replace(element=element), *others])
        offers = [*inequalities.plain(), *inequalities.further(TRUE)]
        if (
            any(unknown_norms(norm.size))
            and parts_of(norm.size)[0]
            and not any(inner for _, inner in atoms_in(element))
        ):
            scale, rest = scaled(element)
            size = unknown_norm(rest, norm.space)
            offers.append(Offer(eq(norm.size, size if scale is ONE else app("abs", scale) * size), "", ()))
        for law, _, conditions in (offer for offer in offers if offer.law not in old):
            yield replace(fact, formula=law, typings=fact.typings + conditions, is_spare=True)


def _norms_in(formula: Term, reader: LinkElaborator) -> list[Norm]:
    """Those without bound variables. A square stands for its root."""
    parts = {*subterms(formula)}
    free = (norm for norm in reader.around.norms if norm.size.free <= formula.free)
    return [norm for norm in free if (norm.size.args[0] if is_call(norm.size, "sqrt") else norm.size) in parts]


def _moved(norm: Norm, equation: Term) -> Iterator[Term]:
    """Its element, with one side of an equation in place of the other."""
    sides = sides_of(equation)
    for old, new in (sides, sides[::-1]) if sides else ():
        if is_element(old) and is_element(new) and unsigned(old) is unsigned(norm.element):
            yield new
        elif is_call(old, "index") and old in (part for part, _ in atoms_in(norm.element)):
            element = unsigned(substitute(norm.element, {old: new}))
            yield from [element] if is_element(element) else []


def at_vectors(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """What is known in the Loewner order, at the vectors of the goal's quadratic forms."""
    words = reader.words
    letter = word_of(ANY_VECTOR)[0]
    orders = [each.fact for each in known if letter in each.fact.formula.free and is_call(each.fact.formula, "le")]
    forms = [part for part in inner_products(goal.formula) if part.free <= goal.formula.free] if orders else []
    lone = list(
        dict.fromkeys(entry(word_of(part.body.parts[0])) for part in forms if is_call(part.body.parts[0], "index"))
    )
    rests = [word for part in forms if len(word := word_of(part.body.parts[1])) > 3]  # `x^T B^T A B x` is of `B x`
    vectors = [*lone, *(entry(word[len(word) // 2 :]) for word in rests)]
    vectors += [each for a, b in combinations(lone, 2) for each in (a - b, a + b)]

    def at(form: Bind, vector: Term) -> Term:
        if word_of(form.body.parts[0]) != [letter] or word_of(form.body.parts[1])[-1] is not letter:
            raise Opaque
        matrix = entry(words.joined(word_of(form.body.parts[1])[:-1]))
        return words.inner(vector, words.product(matrix, vector))

    for fact in orders:
        for vector in (each for each in list(dict.fromkeys(vectors))[: _MOST_FACTS // 2] if each is not ANY_VECTOR):
            with suppress(Opaque):
                values = {form: at(form, vector) for form in inner_products(fact.formula) if letter in form.free}
                yield replace(fact, formula=substitute(fact.formula, values), is_spare=True)
