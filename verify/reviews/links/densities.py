"""Densities and divergences: how an integral against a density, a mean under it and a relative entropy are one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

from verify.language.functions import log
from verify.language.latex import trees
from verify.language.logic import conj, eq, le, lt
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import ONE, Term
from verify.reviews.links.atoms import Opaque
from verify.reviews.links.families import Family, Reader
from verify.reviews.links.kinds import meant
from verify.reviews.links.nearby import mentions
from verify.reviews.links.phrases import written

_WORD = r"(?:\\(?:operatorname|math\w+|text)\{ ?)?(?:%s) ?\}?"
_OF_TWO = re.compile(r".*[(\[]□(?:,|;|\\parallel|\\mid\\mid)□[)\]]")
_KL = re.compile(rf"(?:{_WORD % 'D'}_\{{)?{_WORD % 'KL|K L'}\}}?[(\[].*|D\(.*(?:\\parallel|\\mid\\mid).*")
_OTHER_DIVERGENCE, _PAGE = re.compile(r"(?i)(?:Bregman|nyi|\$f\$|Hellinger)[-\s]+divergence"), 3000
_TV = re.compile(rf"(?:[dD]_\{{)?{_WORD % 'TV|T V'}\}}?\(.*")
_BINARY_KL = re.compile(rf"{_WORD % 'kl'}\(.*")
_BINARY_ENTROPY = re.compile(r"[hH]_\{[2b]\}\(.*")
_DENSITY = re.compile(r"[pqPQ]|\\(?:pi|rho)")
_RESTRICTION = re.compile(r"[<>:]|\\(?:ne|le|ge|notin|setminus|cap)\b")
_LAW = re.compile(r"\\E_\{(?:.*\\sim ?)?(.*)\}")
_APPLIED = re.compile(r"(.*?)(?:\((?:[^()]*?(\\mid.*)|.*)\))?")
_Met = tuple[Node, Scope]


def _family(text: str) -> tuple[str, ...]:
    r"""`q(z \mid x)` and `q(\cdot \mid x)` are of one law, and so are `q(z)` and `q`."""
    found = _APPLIED.fullmatch(text)
    return found.groups("") if found else (text,)


def _law_of(mean: Node) -> tuple[str, ...]:
    found = _LAW.fullmatch(written(mean.parts[1]))
    return _family(found[1]) if found else ()


def _is_relative_entropy(node: Node) -> bool:
    """A plain `D` is another divergence where the text names one."""
    text = written(node)
    return bool(_KL.fullmatch(text)) and not (text.startswith("D(") and mentions(node.span, _OTHER_DIVERGENCE, _PAGE))


def _is_mean(node: Node) -> bool:
    return node.kind == "E" or (node.kind == "integral" and node.value == "mean")


def _is_restricted(integral: Node) -> bool:
    """To less than the whole space, as far as its limits show."""
    text = written(integral.parts[1])
    return bool(_RESTRICTION.search(text)) or (integral.value == "interval" and r"\infty" not in text)


def _with_body(integral: Node, body: Node) -> Node:
    return integral._replace(parts=(body, *integral.parts[1:]))


def _weighted(integral: Node) -> Iterator[tuple[Node, Node]]:
    """Each factor that is applied first to the one bound letter, with the rest of the body."""
    body, _, names, *_ = integral.parts
    while body.kind == "group":
        body = body.parts[0]
    parts = (trees.sign("*", body.span), *(body.parts if body.kind == "product" else [body]))
    for place in range(0, len(parts), 2):
        sign, factor = parts[place : place + 2]
        if sign.value == "*" and factor.kind == "phrase" and "(□" in factor.value and len(names.parts) == 1:
            point = factor.parts[factor.value.partition("(")[0].count("□")]
            uses = [part for part in subtrees(factor) if part.kind == "NAME" and part.value == names.parts[0].value]
            if uses == [point]:
                rest = (trees.number(1, body.span), *parts[:place], *parts[place + 2 :])
                yield factor, trees.tree("product", *rest) if rest[1:] else rest[0]


class Densities(Family):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._means: list[_Met] = []
        self._integrals: list[_Met] = []
        self._phrases: list[_Met] = []

    def read(self, node: Node, scope: Scope) -> Term | None:
        if not self.reader.outcomes and (_is_mean(node) or node.kind in ("integral", "phrase")):
            met = self._means if _is_mean(node) else self._phrases if node.kind == "phrase" else self._integrals
            met.append((node, scope))
        return None

    def laws(self, formula: Term) -> Iterable[Term]:
        means, integrals, phrases = list(self._means), list(self._integrals), list(self._phrases)
        integrals = [each for each in integrals if not _is_restricted(each[0])]
        for integral, scope in integrals:
            for density, rest in _weighted(integral):
                self._offer_means(integral, density, rest, means, scope)
        pairs = [(node, scope) for node, scope in phrases if _OF_TWO.fullmatch(node.value)]
        divergences = [(node, scope) for node, scope in pairs if _is_relative_entropy(node)]
        for node, scope in divergences:
            self.reader.offer_reading(partial(self._nonnegative, node, scope), "Gibbs's inequality")
            for whole, _ in (*means, *integrals):
                self._offer_definition(node, whole, scope)
        distances = [node for node, _ in pairs if _TV.fullmatch(written(node))]
        for distance, (node, scope) in product(distances, divergences):
            self.reader.offer_reading(partial(self._pinsker, distance, node, scope), "Pinsker's inequality")
        for node, scope in phrases:
            is_entropy = _BINARY_ENTROPY.fullmatch(written(node)) and node.value.endswith("(□)")
            if is_entropy or (_BINARY_KL.fullmatch(written(node)) and _OF_TWO.fullmatch(node.value)):
                read = partial(self._binary, node, 1 if is_entropy else 2, scope)
                self.reader.offer_reading(read, "the formula for a coin")
        return ()

    def _equal(self, left: Node, right: Node, scope: Scope, condition: str) -> Term:
        self.reader.suppose(condition)
        return self.reader.formula(trees.infix(left, "=", right), scope)

    def _offer_means(self, integral: Node, density: Node, rest: Node, means: list[_Met], scope: Scope) -> None:
        family = _family(written(density))
        words = f"${family[0]}$ is a probability density on the range of the sum or integral"
        is_whole = rest.kind == "NUMBER" and rest.value == "1"  # then that might be all that the link says
        if _DENSITY.fullmatch(self.reader.kinds.forms[density.value].stem) and not is_whole:
            one = trees.number(1, rest.span)
            self.reader.offer_reading(partial(self._equal, _with_body(integral, density), one, scope, words), words)
        for mean in (mean for mean, _ in means if _law_of(mean) == family):
            names = integral.parts[2]
            if mean.kind == "integral" and len(mean.parts[2].parts) == 1:
                same = mean._replace(parts=(rest, mean.parts[1], names))
            else:
                same = _with_body(mean, self._freed(rest, names.parts[0].value))
            self.reader.offer_reading(partial(self._equal, integral, same, scope, words), words)

    def _freed(self, node: Node, name: str) -> Node:
        """With the bound letter as the random variable of that name."""
        letter = name if len(name) == 1 else f"\\{name}"
        if node.kind == "NAME" and node.value == name and letter in self.reader.kinds.forms:
            return Node("phrase", (Node("LATEX", (), node.span, letter),), node.span, letter)
        return node._replace(parts=tuple(self._freed(part, name) for part in node.parts))

    def _offer_definition(self, divergence: Node, whole: Node, scope: Scope) -> None:
        """In the terms of a mean or an integral that has the densities of both its laws at one point."""
        laws = [_family(written(part)) if part.kind == "phrase" else () for part in divergence.parts[-3:-1]]
        applied = [part for part in meant(whole.parts[0]) if part.kind == "phrase" and part.value.endswith(")")]
        weights = [density for density, _ in ([] if _is_mean(whole) else _weighted(whole))]
        for first, second in product(*([each for each in applied if _family(written(each)) == law] for law in laws)):
            points = {re.split(r"\\mid|\)", written(each).partition("(")[2])[0] for each in (first, second)}
            if len(points) == 1 and (first in weights or (_is_mean(whole) and _law_of(whole) == laws[0])):
                logs = [trees.tree("call", trees.name("log", each.span), each) for each in (first, second)]
                body = trees.tree("group", trees.infix(logs[0], "-", logs[1]))
                same = _with_body(whole, trees.infix(first, "*", body) if first in weights else body)
                words = f"${written(first)}$ and ${written(second)}$ are the densities of the laws, and positive"
                read = partial(self._equal, divergence, same, scope, words)
                self.reader.offer_reading(read, "the definition of the divergence")
                return

    def _nonnegative(self, divergence: Node, scope: Scope) -> Term:
        self.reader.suppose("the divergences are between probability laws")
        return le(0, self.reader.real(divergence, scope))

    def _pinsker(self, distance: Node, divergence: Node, scope: Scope) -> Term:
        laws = [{self.reader.quoted(part, scope) for part in node.parts[-3:-1]} for node in (distance, divergence)]
        if laws[0] != laws[1]:
            raise Opaque
        self.reader.suppose("total variation is half the $L^1$ distance")
        gap = self.reader.real(distance, scope)
        bound = le(2 * gap**2, self.reader.real(divergence, scope))
        return conj(le(0, gap), self._nonnegative(divergence, scope), bound)

    def _binary(self, node: Node, count: int, scope: Scope) -> Term:
        """The entropy of a coin, or the divergence between two."""
        p, *others = chances = [self.reader.real(part, scope) for part in node.parts[-1 - count : -1]]
        total = -p * log(p) - (ONE - p) * log(ONE - p)
        for q in others:
            total = -total - p * log(q) - (ONE - p) * log(ONE - q)
        name = "divergence" if others else "entropy"
        self.reader.suppose(f"${written(node).partition('(')[0]}$ is the binary {name}, at values inside $(0, 1)$")
        ranges = (bound for each in chances for bound in (lt(0, each), lt(each, 1)))
        return conj(*ranges, eq(self.reader.real(node, scope), total))
