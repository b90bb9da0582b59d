"""Products, transposes, inner products and traces, by the rules that hold for matrices of any sizes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import pairwise, product
from operator import mul
from typing import Literal, NamedTuple

from verify.language.binding import bind
from verify.language.constants import weights
from verify.language.kinds import placeholder
from verify.language.logic import conj, eq
from verify.language.terms import (
    INT,
    ONE,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    rebuild,
    substitute,
    subterms,
)
from verify.reviews.context.setting import Typed
from verify.reviews.context.symbols import spelt
from verify.reviews.links.atoms import (
    COORDINATE,
    DIMENSION,
    ENTRY,
    INVERSE,
    TRANSPOSE,
    VARYING,
    Opaque,
    atom,
    atoms_in,
    collected,
    entry,
    is_element,
    linear,
    parts_of,
    word_of,
    words_in,
)
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.link import Fact

IDENTITY = atom("I")
ANY_VECTOR = entry([atom(r"\mathrm{v}※any")])  # nothing is known of it, so what holds of it holds of every vector
ANY_COORDINATE = Var("#any")  # takes the place of the coordinate where an element is an argument
ROOT, TRACE = "{□}^{1/2}", r"\operatorname{tr}(□)"
_IDENTITY = re.compile(r"I|\\(?:mathbf|boldsymbol|mathrm)\{I\}(?:_\{□\})?")


def over_coordinates(op: str, body: Term) -> Term:
    index = placeholder("i", INT)
    return bind(op, index, app("range", 1, DIMENSION), TRUE, substitute(body, {COORDINATE: index}))


def inner_products(formula: Term) -> list[Bind]:
    sums = (part for part in subterms(formula) if is_binder(part, "sum") and DIMENSION in part.domain.free)
    return [part for part in sums if is_call(part.body, "mul")]


def sides_of(equation: Term) -> tuple[Term, ...]:
    """None unless it is an equation between elements."""
    if not (is_binder(equation, "all") and DIMENSION in equation.domain.free and is_call(equation.body, "eq")):
        return ()
    return tuple(substitute(side, {equation.var: COORDINATE}) for side in equation.body.args)


def expanded(element: Term, factors: tuple[Term, ...] = ()) -> Term:
    """With each scalar factor taken to the words, and the factors of each in one order."""
    match element:
        case App("add" | "sub" | "neg" as op, parts):
            return App(op, tuple(expanded(part, factors) for part in parts))
        case App("mul", (scale, inner)) | App("mul", (inner, scale)) if not is_element(scale):
            return scale * expanded(inner, factors) if isinstance(scale, Num) else expanded(inner, (*factors, scale))
        case App("div", (inner, scale)):
            return expanded(inner, (*factors, ONE / scale))
    return reduce(mul, [*sorted(factors, key=lambda factor: factor.order), element])


class Product(NamedTuple):
    """A word where it stands in a formula. That of an inner product begins with a row."""

    kind: Literal["entry", "inner", "trace"]
    word: tuple[Term, ...]
    term: Term
    binders: tuple[Bind, ...]


class Words:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds
        self.symmetries: dict[Term, Fact] = {}  # by letter, those stated that a transpose was dropped for

    def _pattern(self, letter: Term) -> str:
        pattern, arguments = parts_of(letter)
        return self._pattern(arguments[0]) if pattern == VARYING else pattern

    def _is_column(self, letter: Term) -> bool:
        return letter in ANY_VECTOR.free or self.kinds.is_small(self._pattern(letter))

    def _is_row(self, letter: Term) -> bool:
        return self.unflipped(letter) is not letter and self._is_column(self.unflipped(letter))

    def is_vector(self, element: Term) -> bool:
        return all(self._is_column(word[-1]) for word in words_in(element))

    def may_be_number(self, word: Sequence[Term]) -> bool:
        patterns = [self._pattern(letter) for letter in word]
        if len(word) > 1:
            return self.kinds.is_small(patterns[-1]) and not self.kinds.is_capital(patterns[0])
        return not self.kinds.is_shown(patterns[0]) and patterns[0] not in (TRANSPOSE, INVERSE, ROOT, "I")

    def is_matrix(self, word: Sequence[Term]) -> bool:
        return all(self.kinds.has(self._pattern(letter), "matrix") for letter in word)

    def is_row(self, element: Term) -> bool:
        return all(self._is_row(word[0]) for word in words_in(element))

    def may_be_matrix(self, word: Sequence[Term]) -> bool:
        is_other = any(self.kinds.has(self._pattern(letter), "function", "measure", "set") for letter in word)
        return not (is_other or self._is_column(word[-1]) or self._is_row(word[0]))

    def is_plain_matrix(self, letter: Term) -> bool:
        pattern = self._pattern(letter)
        is_named = pattern == ROOT or self.kinds.is_capital(pattern) or self.kinds.has(pattern, "matrix")
        return (is_named or pattern.startswith(r"\nabla^")) and self.may_be_matrix([letter]) and letter is not IDENTITY

    def is_shown_matrix(self, letter: Term) -> bool:
        return self._is_identity(letter) or (
            self.is_plain_matrix(letter) and self.kinds.is_shown(self._pattern(letter))
        )

    def saying(self, element: Term, *qualities: str) -> Typed | None:
        """Where a lone letter, or that which it is the inverse of, is said to have one of these."""
        if not is_call(element, "index") or len(word := word_of(element)) > 1:
            return None
        pattern, arguments = parts_of(word[0])
        if pattern == INVERSE:
            return self.saying(entry(word_of(arguments[0])), *qualities)
        said = (each for each in self.kinds.said(self._pattern(word[0])) if "negative" not in each.properties)
        return next((each for each in said if {*qualities} & {each.kind, *each.properties}), None)

    def is_denied(self, quality: str, letter: Term) -> bool:
        return self.kinds.paper.hints.deny(quality, self._pattern(letter))

    def is_function(self, element: Term) -> bool:
        """Whether a letter of it is said to be a function or a random number, whose norms are integrals."""
        patterns = [self._pattern(letter) for word in words_in(element) for letter in word]
        has = self.kinds.has
        return any(
            has(each, "function", "measure", "random") and not has(each, "matrix", "vector") for each in patterns
        )

    def is_of_other_field(self, *elements: Term) -> bool:
        """Whether a vector among them is said to be complex, or over a finite field."""
        letters = (self.unflipped(letter) for each in elements for word in words_in(each) for letter in word)
        return any(
            self._is_column(each) and self.kinds.has(self._pattern(each), "other", "complex") for each in letters
        )

    def may_have(self, topic: str, letter: Term, is_equation: bool = True) -> bool:
        """Too many inequalities would follow from an orthogonality that nobody meant."""
        pattern, arguments = parts_of(letter)
        if self.kinds.has(self._pattern(letter), "negative") or self.is_denied(topic, letter):
            return False
        if pattern in (ROOT, INVERSE):
            return all(self.may_have(topic, each, is_equation) for each in word_of(arguments[0]))
        return self.kinds.paper.hints.suggest(
            topic, self._pattern(letter), is_equation or topic == "symmetric"
        ) or bool(self.saying(entry([letter]), topic))

    def is_identity(self, element: Term) -> bool:
        return is_call(element, "index") and all(map(self._is_identity, word_of(element)))

    def _is_identity(self, letter: Term) -> bool:
        return bool(_IDENTITY.fullmatch(self._pattern(letter))) and not self.is_denied("identity", letter)

    def joined(self, *words: Sequence[Term]) -> list[Term]:
        letters = [letter for word in words for letter in word]
        word = [letter for letter in letters if not self._is_identity(letter)]
        for place, letter in enumerate(word):
            pattern, arguments = parts_of(letter)
            undone = word_of(arguments[0]) if pattern == INVERSE else []
            if undone and word[:place][-len(undone) :] == undone:
                return self.joined(word[: place - len(undone)], word[place + 1 :])
            if undone and word[place + 1 :][: len(undone)] == undone:
                return self.joined(word[:place], word[place + 1 + len(undone) :])
        return word or letters[:1] or [IDENTITY]

    def product(self, left: Term, right: Term) -> Term:
        return _bilinear(lambda first, second: self._contracted(self.joined(first, second)), left, right)

    def _contracted(self, word: list[Term]) -> Term:
        """`x y^T z` is a multiple of `x`."""
        start = next((place for place, letter in enumerate(word) if self._is_row(letter)), len(word))
        end = next((place + 1 for place in range(start, len(word)) if self._is_column(word[place])), 0)
        if not end or end - start == len(word):
            return entry(word)
        return self._number(word[start:end]) * self._contracted(self.joined(word[:start], word[end:]))

    def inverse(self, element: Term) -> Term:
        """Of one word, as a whole: the factors of a square matrix need not be square."""
        if not is_call(element, "index") or any(self.is_denied("invertible", each) for each in word_of(element)):
            raise Opaque
        pattern, arguments = parts_of(code := _code(word_of(element)))
        return entry(word_of(arguments[0]) if pattern == INVERSE else [atom(INVERSE, code)])

    def flipped(self, word: Sequence[Term]) -> list[Term]:
        return [self._flipped_letter(letter) for letter in reversed(word)]

    def _flipped_letter(self, letter: Term) -> Term:
        pattern, arguments = parts_of(letter)
        if pattern == INVERSE:
            return atom(INVERSE, _code(self.flipped(word_of(arguments[0]))))
        qualities = ("symmetric",) if self.is_denied("square", letter) else ("symmetric", "diagonal")
        if self._is_identity(letter):
            return letter
        said = (each for each in self.kinds.said(self._pattern(letter)) if {*qualities} & {*each.properties})
        if (typed := next(said, None)) and not self.kinds.has(self._pattern(letter), "vector"):
            quality = next(each for each in qualities if each in typed.properties)
            self.symmetries[letter] = Fact(TRUE, f"${spelt(typed.symbol)}$ is {quality}", typed.span.place)
            return letter
        return arguments[0] if pattern == TRANSPOSE else atom(TRANSPOSE, letter)

    def transpose(self, element: Term) -> Term:
        return linear(lambda word: entry(self.flipped(word)), element)

    def unflipped(self, letter: Term) -> Term:
        pattern, arguments = parts_of(letter)
        return arguments[0] if pattern == TRANSPOSE else letter

    def inner(self, left: Term, right: Term) -> Term:
        """Matrices go to one side, so that `<Ax, y>` and `<x, A^T y>` are one term."""
        is_plain = all(len(word) == 1 for side in (left, right) for word in words_in(side))
        if is_plain or not (self.is_vector(left) and self.is_vector(right)):
            return over_coordinates("sum", left * right)
        return _bilinear(lambda first, second: self._number(self.joined(self.flipped(first), second)), left, right)

    def _number(self, word: list[Term]) -> Term:
        """Of a word from a row to a column."""
        for place, (letter, following) in enumerate(pairwise(word), 1):
            if self._is_column(letter) and self._is_row(following):
                return self._number(word[:place]) * self._number(word[place:])
        ways = [(self.flipped(way[:1]), way[1:]) for way in (word, self.flipped(word))]
        lone, rest = min(ways, key=lambda way: [letter.order for letter in (*way[0], *way[1])])
        return over_coordinates("sum", entry(lone) * entry(rest))

    def trace(self, element: Term) -> Term:
        return linear(self._traced, element)

    def _traced(self, word: list[Term]) -> Term:
        turns = [self.joined(way[n:], way[:n]) for way in (word, self.flipped(word)) for n in range(len(word))]
        if number := next((turn for turn in turns if self._is_row(turn[0]) and self._is_column(turn[-1])), None):
            return self._number(number)
        return atom(TRACE, _code(min(turns, key=lambda turn: (len(turn), [letter.order for letter in turn]))))

    def products_in(self, formula: Term) -> Iterator[Product]:
        for part, binders in atoms_in(formula):
            pattern, arguments = parts_of(part)
            outer = tuple(binder for binder in binders if DIMENSION not in binder.domain.free)
            if pattern == TRACE:
                yield Product("trace", tuple(word_of(arguments[0])), part, outer)
            elif pattern == ENTRY and binders:
                word, total = word_of(part), binders[-1]
                factors = total.body.parts if total.op == "sum" and is_call(total.body, "mul") else ()
                is_paired = [parts_of(factor)[0] for factor in factors] == [ENTRY, ENTRY]
                if not (is_paired and all(self._is_column(word_of(factor)[-1]) for factor in factors)):
                    yield Product("entry", tuple(word), entry(word), outer)
                elif part is factors[1]:
                    yield Product("inner", (*self.flipped(word_of(factors[0])), *word), total, outer)

    def consequences(self, equation: Term, goal: Term) -> list[Term]:
        """An equation between elements, multiplied on both sides so as to give a product of the goal.

        Those come first that bring in the fewest other products.
        """
        if not (sides := sides_of(equation)):
            return []
        pairs = [sides]
        with suppress(Opaque):
            pairs.append(tuple(map(self.transpose, sides)))
        wanted = [each for each in dict.fromkeys(self.products_in(goal)) if each.term.free - {COORDINATE} <= goal.free]
        found = dict.fromkeys(law for pair in pairs for each in wanted for law in self._giving(pair, each))
        new = {law: len({*self.products_in(law)} - {*wanted}) for law in found}
        # One that is not solved for a product of the goal leads nowhere, unless it stays among them.
        useful = (law for law in found if new[law] <= 1 or any(self._is_solved_for(law, each) for each in wanted))
        return [*self._eliminating(sides, wanted), *sorted(useful, key=new.__getitem__)]

    def _is_solved_for(self, law: Term, wanted: Product) -> bool:
        return any(
            [*self.products_in(over_coordinates("all", eq(side, 0)))] == [wanted] for side in sides_of(law) or law.parts
        )

    def _eliminating(self, sides: Sequence[Term], wanted: Sequence[Product]) -> Iterator[Term]:
        """Solved for its first letter, and put in all places at once, if a product has that letter twice."""
        lone = next((word for side in sides for word in words_in(side) if len(word) == 1), [])
        weight = weights(gap := sides[0] - sides[1]).get(entry(lone)) if lone else None
        counts = {each: [self.unflipped(letter) for letter in each.word].count(lone[0]) for each in wanted if weight}
        if not weight or max(counts.values(), default=0) < 2:
            return
        value = collected(entry(lone) - Num(1 / weight) * gap)
        if not is_element(value) or any(lone[0] in word for word in words_in(value)):
            return

        def put(kind: str, done: list[Term], rest: Sequence[Term]) -> Term:
            if not rest:
                return self._placed([], [], kind, done)
            image = (
                value if rest[0] is lone[0] else self.transpose(value) if self.unflipped(rest[0]) is lone[0] else None
            )
            return linear(lambda word: put(kind, [*done, *word], rest[1:]), image or entry(rest[:1]))

        with suppress(Opaque):
            laws = [eq(each.term, put(each.kind, [], each.word)) for each, count in counts.items() if 0 < count <= 3]
            yield conj(*(over_coordinates("all", law) if is_element(law) else law for law in laws))

    def _giving(self, sides: Sequence[Term], wanted: Product) -> Iterator[Term]:
        word = list(wanted.word)
        turns = [word[n:] + word[:n] for n in range(len(word) if wanted.kind == "trace" else 1)]
        for part, turn in product((part for side in sides for part in words_in(side)), turns):
            for start in range(len(word)) if len(part) < len(word) + (wanted.kind == "trace") else ():
                if turn[start : start + len(part)] == part:
                    place = partial(self._placed, turn[:start], turn[start + len(part) :], wanted.kind)
                    with suppress(Opaque):
                        equation = eq(*(linear(place, side) for side in sides))
                        yield over_coordinates("all", equation) if wanted.kind == "entry" else equation

    def _placed(self, before: list[Term], after: list[Term], kind: str, word: list[Term]) -> Term:
        whole = self.joined(before, word, after)
        if kind == "inner" and not (self._is_row(whole[0]) and self._is_column(whole[-1])):
            raise Opaque
        return (
            self._number(whole)
            if kind == "inner"
            else self._traced(whole)
            if kind == "trace"
            else self._contracted(whole)
        )


def _code(word: Sequence[Term]) -> Term:
    return parts_of(entry(word))[1][0]


def _bilinear(change: Callable[[list[Term], list[Term]], Term], left: Term, right: Term) -> Term:
    left, right = _renamed_apart(left), _renamed_apart(right)
    return linear(lambda first: linear(lambda second: change(first, second), right), left)


def _renamed_apart(term: Term) -> Term:
    """With bound variables that nothing else has, so that it can be put under the binders of another term."""
    if isinstance(term, Bind):
        new = {term.var: placeholder(term.var.name.partition("#")[0], term.var.sort)}
        condition, body = (substitute(part, new) for part in (term.condition, term.body))
        return Bind(term.op, new[term.var], term.domain, condition, _renamed_apart(body))
    return rebuild(term, _renamed_apart)
