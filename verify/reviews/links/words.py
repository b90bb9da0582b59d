"""Products, transposes, inner products and traces, by the rules that hold for matrices of any sizes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from verify.language.binding import bind
from verify.language.kinds import placeholder
from verify.language.terms import INT, TRUE, Bind, Term, app, rebuild, substitute
from verify.reviews.links.atoms import (
    COORDINATE,
    DIMENSION,
    INVERSE,
    TRANSPOSE,
    VARYING,
    Opaque,
    atom,
    entry,
    linear,
    parts_of,
    words_in,
)
from verify.reviews.links.kinds import Kinds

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

    def is_row(self, element: Term) -> bool:
        letters = [parts_of(word[0]) for word in words_in(element)]
        return all(name == TRANSPOSE and self.kinds.is_small(self._pattern(inner[0])) for name, inner in letters)

    def _is_identity(self, letter: Term) -> bool:
        return bool(_IDENTITY.fullmatch(self._pattern(letter)))

    def _joined(self, left: Sequence[Term], right: Sequence[Term]) -> list[Term]:
        word: list[Term] = []
        for letter in (*left, *right):
            if word and (atom(INVERSE, letter) is word[-1] or atom(INVERSE, word[-1]) is letter):
                word.pop()
            elif not self._is_identity(letter):
                word.append(letter)
        return word or [next((letter for letter in (*left, *right) if self._is_identity(letter)), atom("I"))]

    def product(self, left: Term, right: Term) -> Term:
        return _bilinear(lambda first, second: entry(self._joined(first, second)), left, right)

    def inverse(self, element: Term) -> Term:
        """Of one matrix. The factors of a product need not be square."""
        (word, *others) = words_in(element)
        if others or len(word) > 1 or entry(word) is not element:
            raise Opaque
        return entry([atom(INVERSE, word[0])])

    def _flipped(self, word: Sequence[Term]) -> list[Term]:
        return [self._flipped_letter(letter) for letter in reversed(word)]

    def _flipped_letter(self, letter: Term) -> Term:
        pattern, arguments = parts_of(letter)
        if pattern == INVERSE:
            return atom(INVERSE, self._flipped_letter(arguments[0]))
        if self._is_identity(letter) or self.kinds.has(self._pattern(letter), "symmetric", "diagonal"):
            return letter
        return arguments[0] if pattern == TRANSPOSE else atom(TRANSPOSE, letter)

    def transpose(self, element: Term) -> Term:
        return linear(lambda word: entry(self._flipped(word)), element)

    def inner(self, left: Term, right: Term) -> Term:
        """Matrices go to one side, so that `<Ax, y>` and `<x, A^T y>` are one term."""
        if not (self.is_vector(left) and self.is_vector(right)) or all(
            len(word) == 1 for side in (left, right) for word in words_in(side)
        ):
            return over_coordinates("sum", left * right)

        def paired(first: list[Term], second: list[Term]) -> Term:
            ways = [(a[-1:], self._joined(self._flipped(a[:-1]), b)) for a, b in ((first, second), (second, first))]
            lone, rest = min(ways, key=lambda way: [letter.order for letter in (*way[0], *way[1])])
            return over_coordinates("sum", entry(lone) * entry(rest))

        return _bilinear(paired, left, right)

    def trace(self, element: Term) -> Term:
        def traced(word: list[Term]) -> Term:
            turns = [way[place:] + way[:place] for way in (word, self._flipped(word)) for place in range(len(word))]
            least = min(turns, key=lambda turn: [letter.order for letter in turn])
            return atom(r"\operatorname{tr}(□)", parts_of(entry(least))[1][0])

        return linear(traced, element)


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
