"""What each symbol is, from what the paper says of it and from how the paper uses it.

A `number` is real. An `element` can be added and scaled, as a vector, a matrix, a function or a measure can, and need
not commute. Nothing can be done with an `other`, such as a set. A symbol of no kind is in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from verify.language.latex.notation import ORDERS
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.reviews.context.setting import Typed
from verify.reviews.links.hints import Hints
from verify.reviews.links.phrases import Form

_KINDS = {"real": "number", "integer": "number", "set": "other", "event": "other", "other": "other"}
_KINDS |= dict.fromkeys(("vector", "matrix", "function", "measure"), "element")
_CAPITAL = re.compile(
    r"(?:\\(?:math\w+|boldsymbol|vec|hat|tilde|bar|overline|underline)\{)*\\?[A-Z]|\\operatorname\{diag"
)
PROJECTION = re.compile(
    r"(?:\\Pi|P|\\math(?:cal|rm)\{[Pp]\}|\\operatorname\{[Pp]roj\})_\{[^()]*\}\(□\)$|(?:\\Pi|\\operatorname\{[Pp]roj\})\(□\)$"
)
_VECTOR = re.compile(
    r"(?:\\\w+\{)*(?:[uvwxyz]|\\theta)\b(?![^(]*\()|(?:\\\w+\{)*(?:[uvwxyz]|\\theta)_[^(]*$|\\nabla ?□"
)
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|vec)\b")
_COUNTS = ("K", "N", "T", "M", "L", "D")  # capitals that are numbers wherever a number would do
_INDICES = ("i", "j", "k", "l", "m", "n")
_NUMBERS = ("norm", "inner", "trace", "det", "abs", "P", "indicator")


def meant(node: Node) -> Iterator[Node]:
    """The node and all below it that is read for its value, and so not the arguments of phrases."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if node.kind == "norm":
            pending.append(node.parts[0])
        elif node.kind in ("gloss", "integral", "E", "P"):
            pending += node.parts[:1] + node.parts[3:]
        elif node.kind != "phrase":
            pending += node.parts[1:] if node.kind == "event" else node.parts[: 2 if node.kind == "inner" else None]


def _core(node: Node, stop: str = "") -> Node:
    """Less whatever leaves its kind as it is."""
    while node.kind != stop:
        if node.kind in ("gloss", "group", "power", "generator", "E", "integral", "transpose"):
            node = node.parts[0]
        elif node.kind in ("signed", "applied") or (node.kind == "call" and node.parts[0].value == "sum"):
            node = node.parts[1]
        else:
            break
    return node


def _factors(product: Node, sign: str) -> list[Node]:
    signs = ["*", *(mark.value for mark in product.parts[1::2])]
    return [factor for factor, mark in zip(product.parts[::2], signs) if mark == sign]


def _ends(node: Node) -> list[str]:
    """The last factor of each term. None for a term with a transpose, which may be a number or a matrix."""
    while node.kind in ("group", "signed"):
        node = node.parts[-1]
    if node.kind == "sum":
        return [pattern for term in node.parts[::2] for pattern in _ends(term)]
    if node.kind == "product" and not any(part.kind == "transpose" for part in meant(node)):
        return _ends(_factors(node, "*")[-1])
    return [node.value] if node.kind == "phrase" else []


@dataclass
class Uses:
    """The patterns that some formulas show, by their form alone, to be of each kind."""

    forms: Mapping[str, Form]
    number: set[str] = field(default_factory=set)
    element: set[str] = field(default_factory=set)
    integer: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)  # the names of indices
    indices: set[str] = field(default_factory=set)  # seen in a subscript
    complex: set[str] = field(default_factory=set)  # said to equal something with an `i` for a factor
    columns: set[str] = field(default_factory=set)  # what can only be a vector where it stands
    norms: set[str] = field(default_factory=set)  # their subscripts
    squared: set[str] = field(default_factory=set)  # those of the norms that are squared
    products: set[str] = field(default_factory=set)  # those of the inner products; `x^T y` has none
    hints: Hints = field(default_factory=Hints)

    def kind(self, pattern: str) -> str:
        if (pattern in self.number) == (pattern in self.element):
            return ""
        return "number" if pattern in self.number else "element"

    def is_capital(self, pattern: str) -> bool:
        return bool(_CAPITAL.match(self.forms.get(pattern, Form()).stem))

    def learn(self, formulas: Sequence[Node]) -> Uses:
        for node in (node for formula in formulas for node in meant(formula)):
            parts = node.parts
            if node.kind in ("norm", "transpose", "trace", "det", "inner", "loewner"):
                self._learn_geometry(node)
            elif node.kind == "power" and parts[0].kind == "gloss" and parts[0].parts[0].kind == "norm":
                self.squared.add(parts[0].parts[0].value)
            elif node.kind == "phrase":
                self._learn_indices(node)
            elif node.kind == "clause":
                self.summed.add(parts[0].value)
            elif node.kind == "span" or (node.kind == "call" and parts[0].value == "factorial"):
                self.integer.update(part.value for part in meant(node) if part.kind == "phrase")
            elif node.kind == "comparison" and parts[0].kind == "phrase" and _has_imaginary_unit(node):
                self.complex.add(parts[0].value)
            for part in self._numbers_in(node):
                self._want_number(part)
        for node in (node for formula in formulas for node in meant(formula)):
            if node.kind == "sum" or (node.kind == "comparison" and node.parts[1].value == "=="):
                self._learn_columns(node.parts[::2])
        return self

    def _learn_geometry(self, node: Node) -> None:
        for part in node.parts[: 2 if node.kind in ("inner", "loewner") else 1]:
            self._want_element(part)
        if node.kind in ("norm", "inner", "transpose"):
            (self.norms if node.kind == "norm" else self.products).add("" if node.kind == "transpose" else node.value)
        weight = node.parts[-1]
        if weight.kind == "weight" and any(part.value == "-" or part.value == "-1" for part in subtrees(weight)):
            self._want_element(weight.parts[0])  # an inverse is of no space
            self.columns.update(_ends(node.parts[0]))
        if node.kind == "inner":
            self._learn_columns(node.parts[:2])

    def _learn_columns(self, alike: Sequence[Node]) -> None:
        """What is added to a vector, or paired with one, is one too."""
        ends = [pattern for part in alike for pattern in _ends(part)]
        if any(_VECTOR.match(pattern) and pattern in self.element for pattern in ends):
            self.columns.update(ends)

    def _learn_form(self, product: Node) -> None:
        """`X^T A X`, where only a number can stand."""
        factors = _factors(product, "*")
        row = next(
            (_core(part, "transpose") for part in factors[:-1] if _core(part, "transpose").kind == "transpose"), None
        )
        starts, ends = _ends(row.parts[0]) if row else [], _ends(factors[-1])
        if {self.forms[each].stem for each in starts} & {self.forms[each].stem for each in ends}:
            self.columns.update(starts + ends)

    def _learn_indices(self, phrase: Node) -> None:
        for part in (part for argument in phrase.parts[:-1] for part in meant(argument) if part.kind == "phrase"):
            if len(part.parts) > 1:
                self._learn_indices(part)
            elif "_" in phrase.value:
                self.indices.add(part.value)

    def _numbers_in(self, node: Node) -> Sequence[Node]:
        """The parts that only a number could be."""
        parts = node.parts
        if node.kind in ("comparison", "sum"):
            is_order = any(sign.value in ORDERS for sign in parts[1::2])
            return parts[::2] if is_order or any(map(_is_plainly_number, parts[::2])) else ()
        if node.kind == "product":
            return _factors(node, "/")
        if node.kind in ("call", "power", "abs") and parts[0].value != "sum":
            exponents = parts[1:] if node.kind == "power" else ()
            return [*exponents, *(part for part in parts if not self.may_be_matrix(part))]
        return parts if node.kind == "span" else ()

    def may_be_matrix(self, node: Node, counts: Sequence[str] = _COUNTS) -> bool:
        node = _core(node)
        if node.kind in ("sum", "product"):
            return any(self.may_be_matrix(part, counts) for part in node.parts)
        return node.kind == "phrase" and self.is_capital(node.value) and node.value not in counts

    def _want_element(self, node: Node) -> None:
        node = _core(node)
        if node.kind == "phrase":
            self.element.add(node.value)
        elif node.kind == "sum":
            for term in node.parts[::2]:
                self._want_element(term)
        elif node.kind == "product":
            free = [part for part in _factors(node, "*") if _core(part).kind in ("phrase", "sum", "product")]
            for part in free[-1:]:
                self._want_element(part)

    def _want_number(self, node: Node) -> None:
        node = _core(node, "transpose")
        if node.kind == "phrase":
            self.number.add(node.value)
        elif node.kind == "sum":
            for term in node.parts[::2]:
                self._want_number(term)
        elif node.kind == "product":  # as far as a row vector, and not if it could be of matrices
            factors = node.parts[::2]
            self._learn_form(node)
            for factor in factors if sum(map(self.may_be_matrix, factors)) < 2 else ():
                if _core(factor, "transpose").kind == "transpose" or self._is_marked(factor):
                    break
                self._want_number(factor)

    def _is_marked(self, node: Node) -> bool:
        r"""As `x^*`, `x'` and `\nabla f` are, which may be rows."""
        pattern = _core(node).value
        return self.forms.get(pattern, Form()).kind == "element" or (pattern in self.element and pattern[-1] in "}'")


def _has_imaginary_unit(equation: Node) -> bool:
    factors = (part.value for node in meant(equation) if node.kind == "product" for part in node.parts)
    sides = [side for side in equation.parts if side.kind == "phrase"]
    subscripted = (part for side in sides for part in subtrees(side) if re.fullmatch(r"[^(]*_[^(]*", part.value))
    indices = (*(part for side in sides for part in side.parts), *(i for part in subscripted for i in subtrees(part)))
    is_indexed = any(part.value == "i" for part in indices)
    return not is_indexed and bool({"i", r"\mathrm{i}", r"\mathbf{i}"} & {*factors})


def _is_plainly_number(node: Node) -> bool:
    node = _core(node, "transpose")
    if node.kind == "product":
        return all(map(_is_plainly_number, _factors(node, "*")))
    if node.kind == "sum":
        return any(map(_is_plainly_number, node.parts))
    return node.kind in _NUMBERS or (node.kind == "NUMBER" and node.value != "0")


class Kinds:
    """Of the symbols of one display. Its own use of a symbol counts most, then its facts', then the whole paper's."""

    def __init__(
        self,
        own: Sequence[Node],
        facts: Sequence[Node],
        typed: Mapping[str, list[Typed]],
        paper: Uses,
        reused: Collection[str] = (),
    ):
        self.forms, self.paper, self.reused = paper.forms, paper, reused
        heads = {self.forms[pattern].head for pattern in reused}
        self.typed = {head: said for head, said in typed.items() if head not in heads}
        self.here, self.near = Uses(self.forms).learn(own), Uses(self.forms).learn(facts)
        self._inferred: set[str] = set()
        nodes = [node for formula in (*own, *facts) for node in meant(formula)]
        for node in nodes * 2:  # an element makes its neighbours elements, and they theirs
            terms = node.parts[::2]
            is_sum = node.kind == "sum" or (node.kind == "comparison" and node.parts[1].value == "==")
            if (is_sum or node.kind == "product") and any(map(self.is_element, terms)):
                for term in terms:
                    if is_sum or self._may_be_matrix(term, terms):
                        self._infer_element(term)

    def _may_be_matrix(self, factor: Node, factors: Sequence[Node]) -> bool:
        """A capital, a Latin letter applied to a matrix, or what ends a product with a matrix."""
        core = _core(factor)
        form = self.forms.get(core.value, Form())
        if form.is_applied and len(form.stem) == 1 and any(map(self._is_matrix, core.parts)):
            return True
        return self.is_capital(core.value) or (factor is factors[-1] and any(map(self._is_matrix, factors[-2:-1])))

    def _is_matrix(self, node: Node) -> bool:
        return self.is_element(node) and self.paper.may_be_matrix(node, ())

    def said(self, pattern: str) -> list[Typed]:
        form = self.forms.get(pattern, Form())
        if not form.is_applied:
            return self.typed.get(form.head or pattern, [])
        values = [each for each in self.typed.get(pattern, []) if each.kind not in ("function", "measure")]
        return values + [each for each in self.typed.get(form.head, []) if each.kind == "random"]

    def seem_reused(self) -> set[str]:
        """The plain letters that stand for numbers here, and that only another section says are something else."""
        return {
            pattern
            for pattern in self.here.number - self.here.element - self.near.element
            if (said := [each for each in self.said(pattern) if each.kind in _KINDS])
            and all(each.is_of_other_section and each.kind not in ("real", "integer") for each in said)
            and not (self.forms[pattern].is_applied or self.is_capital(pattern) or _BOLD.search(pattern))
        }

    def has(self, pattern: str, *words: str) -> bool:
        return any(each.kind in words or {*words} & {*each.properties} for each in self.said(pattern))

    def is_small(self, pattern: str) -> bool:
        """Whether it is written as a vector is, and is not said to be a matrix."""
        stem = self.forms.get(pattern, Form()).stem
        is_gradient = pattern.startswith(r"\nabla") and not pattern.startswith(r"\nabla^") and "}^{" not in pattern
        is_lower = bool(stem) and not self.is_capital(pattern) and not stem.startswith(r"\operatorname")
        is_image = bool(PROJECTION.match(pattern)) and "idempotent" in self.paper.hints.topics
        is_shown = is_lower or is_gradient or is_image or self.is_column(pattern)
        return self.has(pattern, "vector") or (is_shown and not self.has(pattern, "matrix"))

    def is_column(self, pattern: str) -> bool:
        """Whether it is a vector by its place in these formulas."""
        is_placed = pattern in self.here.columns or pattern in self.near.columns
        return is_placed and pattern not in ("I", "I_{□}") and not self.has(pattern, "matrix")

    def is_capital(self, pattern: str) -> bool:
        return self.paper.is_capital(pattern)

    def is_shown(self, pattern: str) -> bool:
        """Whether the paper plainly shows that it is no number."""
        form = self.forms.get(pattern, Form())
        is_bold = bool(_BOLD.search(form.stem)) and not form.is_applied and "□" not in pattern
        is_entry = form.is_applied or "□,□" in pattern or "□□}" in pattern
        return (
            is_bold
            or (not is_entry and self.is_capital(pattern) and self._relatives(form) == {"matrix"})
            or form.kind == "element"
            or self.has(pattern, "matrix", "vector", "measure", "set", "event", "other", "complex")
        )

    def of(self, pattern: str) -> str:
        form, here = self.forms.get(pattern, Form()), self.here
        if form.stem in self.paper.hints.complex and not form.is_applied and not self.has(pattern, "real", "integer"):
            return "element" if pattern in here.element else "other"
        said = next((each.kind for each in self.said(pattern) if each.kind in _KINDS), None)
        if form.kind or pattern in here.integer:
            return form.kind or "number"
        if pattern in here.element:
            return "element"
        if said and (said != "function" or pattern not in here.number):
            return _KINDS[said]
        if self.is_shown(pattern):
            return "element"
        if kind := here.kind(pattern) or self.near.kind(pattern):
            return kind
        if pattern in self._inferred or _BOLD.search(form.stem):
            return "element"
        return self.paper.kind(pattern) or ("element" if self._relatives(form) & {"vector", "matrix"} else "")

    def _relatives(self, form: Form) -> set[str]:
        """The kinds that its letter is said to be of, with or without its marks."""
        return {each.kind for name in (form.head, form.stem) for each in self.typed.get(name, []) if each.kind}

    def is_integer(self, pattern: str) -> bool:
        if self.has(pattern, "random") or self.of(pattern) not in ("number", ""):
            return False
        if self.has(pattern, "integer") or pattern in self.here.integer | self.near.integer:
            return True
        is_index = pattern in _INDICES or pattern in self.paper.summed
        return is_index and pattern in self.here.indices | self.near.indices and not self.has(pattern, "real")

    def dot_in(self, product: Node) -> int:
        """The place of the second factor, if a dot stands between two vectors and the rest are numbers. Or else 0."""
        factors, marks = product.parts[::2], product.parts[1::2]
        for place, mark in enumerate(marks, 1):
            is_dot = mark.span.text == r"\cdot" and (place == 1 or marks[place - 2].value == "*")
            if is_dot and all(map(self._is_plainly_vector, factors[place - 1 : place + 1])):
                return 0 if any(map(self.is_element, (*factors[: place - 1], *factors[place + 1 :]))) else place
        return 0

    def _is_plainly_vector(self, node: Node) -> bool:
        return any(self.is_small(pattern) and self.is_shown(pattern) for pattern in _ends(node))

    def is_element(self, node: Node) -> bool:
        node = _core(node)
        if node.kind == "product" and self.dot_in(node):
            return False
        if node.kind == "product":  # `x^T y` is a number
            factors = [part for part in node.parts[::2] if self.is_element(part)]
            rows = [part for part in factors if _core(part, "transpose").kind == "transpose"]
            is_column = bool(factors) and (
                not self.is_capital(last := _core(factors[-1]).value) or self.is_column(last)
            )
            return bool(factors) and not (rows and rows[0] is factors[0] and rows[-1] is not factors[-1] and is_column)
        if node.kind == "phrase":
            return self.of(node.value) == "element"
        return node.kind == "sum" and any(map(self.is_element, node.parts))

    def _infer_element(self, node: Node) -> None:
        node = _core(node)
        if node.kind == "phrase":
            self._inferred.add(node.value)
        elif node.kind == "sum":
            for term in node.parts[::2]:
                self._infer_element(term)
        elif node.kind == "product" and not any(map(self.is_element, node.parts)):
            free = [part for part in _factors(node, "*") if _core(part).kind in ("phrase", "sum", "product")]
            matrices = [part for part in free if self.is_capital(_core(part).value)]
            for part in (*matrices, *free[-1:]):
                self._infer_element(part)
