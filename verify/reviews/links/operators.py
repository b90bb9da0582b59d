"""Sums and suprema over unknown ranges, series, rates and the base of a logarithm, as syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from verify.language.latex import symbols, trees
from verify.language.latex.doubts import doubt
from verify.language.latex.items import Item, has, is_bracket, span_of, walk
from verify.language.latex.notation import BIG
from verify.language.source import Node
from verify.reviews.links import notation, subscripts
from verify.reviews.links.spelling import latex_of

if TYPE_CHECKING:
    from verify.reviews.links.phrases import Phraser

_RATE = re.compile(r"(\\tilde)?([Oo])(_[pP])?")
_EXTREMA = (r"\max", r"\min", r"\prod")
_BASES = r"$\log$ as the natural logarithm", r"$\log$ to the base 2"
_FONT = re.compile(r"\\(?:math\w+|operatorname)|[{} ]")
_BINARY = re.compile(r"\\log_\{2\}|(?<![\d.])2\^\{[^}]*\\log")


def count_rates(items: Sequence[Item]) -> int:
    """Whatever their marks."""
    pending, count = list(reversed(items)), 0
    while pending:
        run = notation.take_symbol(pending)
        is_rate = (
            run[0].kind in symbols.STARTS and [*symbols.letters(run[:1])] in (["O"], ["o"]) and is_bracket(pending)
        )
        count += is_rate + sum(count_rates(item.parts) for item in run)
    return count


def _mentions(items: Sequence[Item], names: Sequence[str]) -> bool:
    return not {*names}.isdisjoint(symbols.letters(items))


def _last_factor(body: Sequence[Item]) -> list[Item]:
    pending, factor = list(reversed(body)), []
    while pending:
        factor = notation.take_operand(pending)
    return factor


def _reach(body: Sequence[Item], names: Sequence[str]) -> int:
    r"""In `\sup_x f(x) \sup_x g(x)` the first ends where the second starts."""
    for place, item in enumerate(body):
        if item.kind in _EXTREMA and _mentions(body[:place], names) and not has(body[:place], ("+", "-", *BIG)):
            head = notation.take_symbol(list(reversed(body[place:])))
            free = [name for name in names if name not in notation.subjects(subscripts.below(head))]
            if len(head) > 1 and not _mentions(body[place:], free):
                return place - has(body[place - 1 : place], ["*"])
    return len(body)


class OperatorPhraser:
    def __init__(self, phraser: Phraser) -> None:
        self.phraser = phraser

    def take_body(self, head: Sequence[Item], pending: list[Item]) -> Node:
        """Of the operator that has just been taken."""
        owner, under = head[0], subscripts.below(head)
        letters, bound = notation.subjects(under), subscripts.bound_symbols(under)
        own = letters or [name for run in bound[:1] if (name := notation.name_of(run))]
        body = notation.take_body(pending, own)
        if owner.kind in _EXTREMA:
            pending += reversed(body[(end := _reach(body, own)) :])
            body = body[:end]
        if not body:
            raise doubt("layout", head, "this has nothing after it")

        def meaning() -> Node | None:
            if owner.kind == r"\sum":
                return self._sum(head, letters, body)
            if owner.kind == r"\prod" and not _mentions(_last_factor(body), own):
                return None  # that factor may stand once, or once for each term
            return self._extremum(head, bound, body) if owner.kind in _EXTREMA else None

        return self.phraser._gloss([*head, *body], meaning, "other" if owner.kind in notation.OF_SETS else "")

    def _sum(self, head: Sequence[Item], letters: Sequence[str], body: Sequence[Item]) -> Node | None:
        phraser, outer = self.phraser, len(self.phraser.context.bound)
        if not (letters := [letter for letter in letters if letter not in phraser.context.bound]):
            return None
        if len(letters) == 1 and (start := subscripts.start_of_series(head)):
            known = [trees.tree("start", trees.tree("span", phraser._read(start)))]
        else:
            seen = list(phraser.context.seen)
            phraser.context.bound += letters
            known = self._known(subscripts.below(head))
            phraser.context.bound[outer:], phraser.context.seen[:] = [], seen
        return phraser._integral("sum", letters, phraser._phrase(head), partial(phraser._read, body), known)

    def _extremum(self, head: Sequence[Item], bound: Sequence[Sequence[Item]], body: Sequence[Item]) -> Node | None:
        """Its symbols stay phrases, so that each has the kind that its use shows."""
        phraser = self.phraser
        names = [name for name in map(phraser._symbol, bound) if name.kind == "phrase"]
        if not names or has(head, ["'"]):
            return None
        where = phraser._phrase([head[0]._replace(kind=r"\sum"), *head[1:]])
        known = self._known(subscripts.below(head)) if len(names) == len(bound) else []
        node = trees.tree("extremum", phraser._read(body), where, trees.tree("names", *names), *known)
        return node._replace(value=latex_of(head[:1]))

    def _known(self, under: Sequence[Item]) -> list[Node]:
        """What the subscript says of each point, and of their number."""
        found = [("restriction", items) for items in subscripts.restrictions(under)]
        if (size := subscripts.size_of_range(under)) and "|" in latex_of(self.phraser.items):
            found.append(("size", size))
        return [trees.tree(kind, self.phraser._read(items))._replace(value=latex_of(items)) for kind, items in found]

    def take_rate(self, pending: list[Item]) -> Node | None:
        """Its value is the letter, with `~` for a tilde and `p` for that subscript."""
        ahead = list(pending)
        head = notation.take_symbol(ahead)
        if self.phraser.quoting or not is_bracket(ahead, ("()", "[]")) or not ahead[-1].parts:
            return None
        if not (found := _RATE.fullmatch(_FONT.sub("", latex_of(head)))) or has(ahead[-1].parts, notation.SEPARATORS):
            return None
        size, pending[:] = self.phraser._read(ahead.pop().parts), ahead
        marks = found[2] + "~" * bool(found[1]) + "p" * bool(found[3])
        return Node(
            "rate", (size,), span_of(head), marks, tokens=next((i.tokens for i in walk(head) if i.tokens), (0,))
        )

    def give_base(self, pending: list[Item]) -> None:
        r"""Beside `\log_2` or `2^{\log n}`, a plain `\log` may have the base 2."""
        log, rest = pending[-1], pending[:-1]
        if log.value != r"\log" or has(notation.take_scripts_and_primes(rest), ["_"]):
            return
        if _BINARY.search(latex_of(self.phraser.items)) and self.phraser._choose("base", *_BASES):
            pending.insert(-1, Item("_", (Item("digit", (), log.span, "2"),), log.span))
