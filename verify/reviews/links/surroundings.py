"""What the whole of a display decides for each of its links, and for their facts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import Term
from verify.reviews.links.inequalities import Norm
from verify.reviews.links.kinds import Kinds, meant
from verify.reviews.links.phrases import written
from verify.reviews.links.spelling import SLOT

TIME = re.compile(r"\\E_\{(?:[tkn](?:[-+]1)?|\\mathcal\{F\}.*)\}")  # by custom, a mean given the past


@dataclass
class Surroundings:
    kinds: Kinds
    formulas: Sequence[Node]
    depends: Mapping[str, Collection[str]]  # for the LaTeX of a symbol, the letters in its definition
    is_complex: bool  # the paper has complex numbers
    loose: Collection[str]  # the symbols that text which was not understood speaks of
    chosen: Collection[str] = ()  # the names that stand for one special value
    spellings: dict[Term, str] = field(default_factory=dict)
    certain: set[Term] = field(default_factory=set)  # atoms that by their notation are not random
    arguments: dict[Term, Term] = field(default_factory=dict)  # what those of functions mean, by their phrases
    norms: dict[Norm, None] = field(default_factory=dict)  # all that were met, in order

    def __post_init__(self) -> None:
        nodes = [node for formula in self.formulas for node in meant(formula)]
        self.space = _space(nodes)
        self.has_plain_means = any(node.kind in ("E", "P") for node in nodes)
        chances = (node for node in nodes if node.kind in ("P", "indicator"))
        self.events = {written(part.parts[0]) for node in chances for part in meant(node) if part.kind == "event"}
        cases = {id(part) for node in nodes if node.kind == "cases" for part in meant(node)}
        sums = (node for node in nodes if node.kind == "integral" and node.value == "sum" and id(node) not in cases)
        self.summed = {written(node.parts[1]) for node in sums}
        laws = [node.parts[1] for node in nodes if node.kind in ("E", "P") or node.value == "mean"]
        self.drawn = {pattern for law in laws for pattern in _drawn(law)}
        outside = [node for formula in self.formulas for node in _outside_means(formula)]
        if TIME.fullmatch(self.space):  # a letter that is free elsewhere is not what the mean runs over
            self.drawn -= {part.value for node in outside for part in subtrees(node)} & {*"tkn"}
        self.outside = {*map(written, outside)}
        bodies = (node.parts[0] for node in nodes if node.kind in ("integral", "E"))  # nobody averages a constant
        self.outside -= {written(body) for body in bodies if body.kind == "phrase"}
        self.has_pi = any(map(_shows_pi, nodes))


def _space(nodes: Sequence[Node]) -> str:
    """The law whose means are the language's own. A condition that all the means share is part of it."""
    plain = [written(node.parts[1]) for node in nodes if node.kind in ("E", "P")]
    means = [node for node in nodes if node.kind == "integral" and node.value == "mean"]
    laws = {written(node.parts[1]) for node in means}
    if not plain and len(laws) == 1 and all(node.parts[3:] and node.parts[0].kind != "indicator" for node in means):
        return laws.pop()
    return plain[0] if plain and r"\E" not in plain else r"\E"


def _drawn(law: Node) -> Iterable[str]:
    r"""The symbols that a mean may run over. In `x \sim p(\cdot \mid y)` and `q(x \mid y)`, that is not `y`."""
    text = written(law)
    is_single = text.count(r"\sim") < 2 and text.count("(") < 2
    start = re.split(r"\\sim|\\mid", text)[0] if is_single else text
    named = law.parts[: law.value.split(r"\mid")[0].count(SLOT)]
    phrases = (part for argument in named for part in subtrees(argument) if part.kind == "phrase")
    return (part.value for part in phrases if written(part) in start or text == start)


def _outside_means(node: Node) -> Iterable[Node]:
    inside = {id(part) for mean in meant(node) if mean.kind in ("integral", "E", "P") for part in meant(mean)}
    return (part for part in meant(node) if part.kind == "phrase" and id(part) not in inside)


def _shows_pi(node: Node) -> bool:
    r"""`2\pi` and `\pi^2` are of the circle, and a lone `\pi` may be a policy or a prior."""
    texts = [part.value for part in node.parts]
    pairs = zip(node.parts, texts[2:]) if node.kind == "product" else ()
    is_root = texts == ["sqrt", r"\pi"]
    return is_root or texts == [r"\pi", "2"] or any(a.kind == "NUMBER" and b == r"\pi" for a, b in pairs)
