"""Products, transposes, inner products and traces, by the rules that hold for matrices of any sizes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from verify.language.binding import bind
from verify.language.kinds import placeholder
from verify.language.logic import eq
from verify.language.terms import INT, TRUE, Bind, Term, app, is_binder, is_call, rebuild, substitute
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
    entry,
    linear,
    parts_of,
    word_of,
    words_in,
)
from verify.reviews.links.kinds import Kinds

IDENTITY = atom("I")
_IDENTITY = re.compile(r"I|\\(?:mathbf|boldsymbol|mathrm)\{I\}(?:_\{□\})?")


def over_coordinates(op: str, body: Term) -> Term:
    index = placeholder("i", INT)
    return bind(op, index, app("range", 1, DIMENSION), TRUE, substitute(body, {COORDINATE: index}))


class Words:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds

    def _pattern(self, letter: Term) -> str:
        pattern, arguments = parts_of(letter)
        return self._pattern(arguments[0]) if pattern == VARYING else pattern

    def is_vector(self, element: Term) -> bool:
        return all(self.kinds.is_small(self._pattern(word[-1])) for word in words_in(element))

    def may_be_number(self, word: Sequence[Term]) -> bool:
        patterns = [self._pattern(letter) for letter in word]
        if len(word) > 1:
            return self.kinds.is_small(patterns[-1]) and not self.kinds.is_capital(patterns[0])
        return not self.kinds.is_shown(patterns[0]) and patterns[0] not in (TRANSPOSE, INVERSE, "I")

    def is_matrix(self, word: Sequence[Term]) -> bool:
        return all(self.kinds.has(self._pattern(letter), "matrix") for letter in word)

    def is_row(self, element: Term) -> bool:
        letters = [parts_of(word[0]) for word in words_in(element)]
        return all(name == TRANSPOSE and self.kinds.is_small(self._pattern(inner[0])) for name, inner in letters)

    def _is_identity(self, letter: Term) -> bool:
        return bool(_IDENTITY.fullmatch(self._pattern(letter)))

    def _joined(self, *words: Sequence[Term]) -> list[Term]:
        letters = [letter for word in words for letter in word]
        word = [letter for letter in letters if not self._is_identity(letter)]
        for place, letter in enumerate(word):
            pattern, arguments = parts_of(letter)
            undone = word_of(arguments[0]) if pattern == INVERSE else []
            if undone and word[:place][-len(undone) :] == undone:
                return self._joined(word[: place - len(undone)], word[place + 1 :])
            if undone and word[place + 1 :][: len(undone)] == undone:
                return self._joined(word[:place], word[place + 1 + len(undone) :])
        return word or letters[:1] or [IDENTITY]

    def product(self, left: Term, right: Term) -> Term:
        return _bilinear(lambda first, second: entry(self._joined(first, second)), left, right)

    def inverse(self, element: Term) -> Term:
        """Of one word, as a whole: the factors of a square matrix need not be square."""
        if not is_call(element, "index"):
            raise Opaque
        return entry([atom(INVERSE, _code(word_of(element)))])

    def _flipped(self, word: Sequence[Term]) -> list[Term]:
        return [self._flipped_letter(letter) for letter in reversed(word)]

    def _flipped_letter(self, letter: Term) -> Term:
        pattern, arguments = parts_of(letter)
        if pattern == INVERSE:
            return atom(INVERSE, _code(self._flipped(word_of(arguments[0]))))
        if self._is_identity(letter) or self.kinds.has(self._pattern(letter), "symmetric", "diagonal"):
            return letter
        return arguments[0] if pattern == TRANSPOSE else atom(TRANSPOSE, letter)

    def transpose(self, element: Term) -> Term:
        return linear(lambda word: entry(self._flipped(word)), element)

    def inner(self, left: Term, right: Term) -> Term:
        """Matrices go to one side, so that `<Ax, y>` and `<x, A^T y>` are one term."""
        is_plain = all(len(word) == 1 for side in (left, right) for word in words_in(side))
        if is_plain or not (self.is_vector(left) and self.is_vector(right)):
            return over_coordinates("sum", left * right)

        def paired(first: list[Term], second: list[Term]) -> Term:
            ways = [(a[-1:], self._joined(self._flipped(a[:-1]), b)) for a, b in ((first, second), (second, first))]
            lone, rest = min(ways, key=lambda way: [letter.order for letter in (*way[0], *way[1])])
            return over_coordinates("sum", entry(lone) * entry(rest))

        return _bilinear(paired, left, right)

    def consequences(self, equation: Term, goal: Term) -> Iterator[Term]:
        """An equation between elements, multiplied on both sides so as to give a word or inner product of the goal."""
        if not (is_binder(equation, "all") and DIMENSION in equation.domain.free and is_call(equation.body, "eq")):
            return
        sides = [substitute(side, {equation.var: COORDINATE}) for side in equation.body.args]
        pairs = [sides]
        with suppress(Opaque):
            pairs.append([self.transpose(side) for side in sides])
        for pair in pairs:
            spoken_of = [word for side in pair for word in words_in(side)]
            for word, is_number in self._words_of(goal):
                for part, start in product(spoken_of, range(len(word))):
                    if word[start : start + len(part)] == part and len(part) < len(word):
                        before, after = word[:start], word[start + len(part) :]
                        yield from self._between(before, pair, after, is_number)

    def _words_of(self, goal: Term) -> Iterator[tuple[list[Term], bool]]:
        """Those without bound variables, each with whether it is an inner product."""
        for part, binders in atoms_in(goal):
            word = word_of(part)
            if parts_of(part)[0] == ENTRY and all(letter.free <= goal.free for letter in word):
                factors = binders[-1].body.parts if is_call(binders[-1].body, "mul") else ()
                if (
                    binders[-1].op == "sum"
                    and len(factors) == 2
                    and part is factors[1]
                    and is_call(factors[0], "index")
                ):
                    yield [*self._flipped(word_of(factors[0])), *word], parts_of(factors[0])[0] == ENTRY
                else:
                    yield word, False

    def _between(self, before: list[Term], sides: list[Term], after: list[Term], is_number: bool) -> Iterator[Term]:
        def placed(word: list[Term]) -> Term:
            whole = self._joined(before, word, after)
            if not is_number:
                return entry(whole)
            if len(whole) < 2 or not (self.is_row(entry(whole)) and self.is_vector(entry(whole))):
                raise Opaque
            return self.inner(entry(self._flipped(whole[:1])), entry(whole[1:]))

        with suppress(Opaque):
            equation = eq(*(linear(placed, side) for side in sides))
            yield equation if is_number else over_coordinates("all", equation)

    def trace(self, element: Term) -> Term:
        def traced(word: list[Term]) -> Term:
            turns = [way[place:] + way[:place] for way in (word, self._flipped(word)) for place in range(len(word))]
            least = min(turns, key=lambda turn: [letter.order for letter in turn])
            return atom(r"\operatorname{tr}(□)", _code(least))

        return linear(traced, element)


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
