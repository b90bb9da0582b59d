"""What each symbol is, from what the paper says of it and from how the paper uses it.

A `number` is real. An `element` can be added and scaled, as a vector, a matrix, a function or a measure can, and need
not commute. Nothing can be done with an `other`, such as a set. A symbol of no kind is in doubt.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from verify.language.latex.notation import ORDERS
from verify.language.source import Node
from verify.reviews.context.setting import Typed
from verify.reviews.links.phrases import Form, Habits, written

_KINDS = {"real": "number", "integer": "number", "set": "other", "event": "other", "other": "other"}
_KINDS |= dict.fromkeys(("vector", "matrix", "function", "measure"), "element")
_FONTS = r"(?:\\(?:math\w+|boldsymbol|vec|hat|tilde|bar|underline)\{)*"
_CAPITAL = re.compile(_FONTS + r"\\?[A-Z]")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|vec)\b")
_COUNTS = ("K", "N", "T", "M", "L")  # capitals that are numbers where they are compared or divided by
_INDICES = ("i", "j", "k", "l", "m", "n")


@dataclass
class Uses:
    """The patterns that formulas show to be of each kind."""

    number: set[str] = field(default_factory=set)
    element: set[str] = field(default_factory=set)
    integer: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)  # the names of indices
    indices: set[str] = field(default_factory=set)  # seen in a subscript

    def kind(self, pattern: str) -> str:
        return "element" if pattern in self.element else "number" if pattern in self.number else ""


def meant(node: Node) -> Iterator[Node]:
    """The node and all below it that is read for its value, and so not the arguments of phrases."""
    yield node
    if node.kind in ("gloss", "integral", "E", "P", "Var"):
        parts = node.parts[:1] + node.parts[3:]
    elif node.kind == "event":
        parts = node.parts[1:]
    else:
        parts = () if node.kind == "phrase" else node.parts[:1] if node.kind == "norm" else node.parts
    for part in parts[:2] if node.kind == "inner" else parts:
        yield from meant(part)


class Kinds:
    """What is said wins over the use in the nearest formulas, and that over the use elsewhere in the paper."""

    def __init__(self, habits: Habits, typed: Mapping[str, list[Typed]], elsewhere: Uses) -> None:
        self.forms, self.typed, self.elsewhere, self.here = habits.forms, typed, elsewhere, Uses()

    def said(self, pattern: str) -> list[Typed]:
        form = self.forms.get(pattern, Form())
        if not form.is_applied:
            return self.typed.get(form.head or pattern, [])
        values = [each for each in self.typed.get(pattern, []) if each.kind != "function"]
        return values + [each for each in self.typed.get(form.head, []) if each.kind == "random"]

    def has(self, pattern: str, *words: str) -> bool:
        return any(each.kind in words or {*words} & {*each.properties} for each in self.said(pattern))

    def is_small(self, pattern: str) -> bool:
        """Whether it is written as a vector is, and is not said to be a matrix."""
        form = self.forms.get(pattern, Form())
        is_gradient = pattern.startswith(r"\nabla") and "^" not in pattern
        is_lower = bool(form.stem) and not self.is_capital(pattern) and not form.stem.startswith(r"\operatorname")
        return self.has(pattern, "vector") or ((is_lower or is_gradient) and not self.has(pattern, "matrix"))

    def is_capital(self, pattern: str) -> bool:
        return bool(_CAPITAL.match(self.forms.get(pattern, Form()).stem))

    def of(self, pattern: str) -> str:
        form = self.forms.get(pattern, Form())
        if said := next((each.kind for each in self.said(pattern) if each.kind in _KINDS), None):
            return _KINDS[said]
        is_bold = bool(_BOLD.search(form.stem))
        if form.kind or (is_bold and pattern == form.head):
            return form.kind or "element"
        if kind := self.here.kind(pattern):
            return kind
        relatives = [each.kind for name in (form.head, form.stem) for each in self.typed.get(name, [])]
        if is_bold or {"vector", "matrix"} & {*relatives} or (form.stem in self.here.element and not form.is_applied):
            return "element"
        if pattern in self.elsewhere.element:
            return "" if pattern in self.elsewhere.number else "element"
        return self.elsewhere.kind(pattern)

    def is_integer(self, pattern: str) -> bool:
        if self.has(pattern, "random") or self.of(pattern) not in ("number", ""):
            return False
        if self.has(pattern, "integer") or pattern in self.here.integer:
            return True
        is_index = pattern in _INDICES or pattern in self.elsewhere.summed or pattern in self.here.summed
        return is_index and pattern in self.here.indices and not self.has(pattern, "real")

    def learn(self, formulas: Iterable[Node]) -> None:
        nodes = [node for formula in formulas for node in meant(formula)]
        for node in nodes:
            self._learn_elements(node)
        for node in nodes:
            self._learn_numbers(node)
        for node in nodes * 2:  # an element makes its neighbours elements, and they theirs
            terms = node.parts[::2]
            if node.kind == "sum" or (node.kind == "comparison" and node.parts[1].value == "=="):
                for term in terms if any(map(self.is_element, terms)) else ():
                    self._want_element(term)
            elif node.kind == "product" and any(map(self.is_element, terms)):
                capitals = (term for term in terms if self.is_capital(_core(term).value))
                for term in capitals:
                    self._want_element(term)

    def _learn_elements(self, node: Node) -> None:
        if node.kind in ("norm", "transpose", "trace", "inner"):
            for part in node.parts[: 2 if node.kind == "inner" else 1]:
                self._want_element(part, is_sure=True)
        elif node.kind == "phrase":
            self._learn_indices(node)

    def _learn_indices(self, phrase: Node) -> None:
        for argument in phrase.parts[:-1]:
            for part in meant(argument):
                if part.kind == "phrase" and len(part.parts) > 1:
                    self._learn_indices(part)
                elif part.kind == "phrase" and "_" in phrase.value:
                    self.here.indices.add(part.value)

    def _learn_numbers(self, node: Node) -> None:
        parts = node.parts
        if node.kind == "comparison" and any(sign.value in ORDERS for sign in parts[1::2]):
            wanted = list(parts[::2])
        elif node.kind == "product":
            wanted = [part for sign, part in zip(parts[1::2], parts[2::2]) if sign.value == "/"]
        elif node.kind == "call":
            wanted = [part for part in parts[1:] if not self.is_capital(part.value) or part.value in _COUNTS]
        else:
            wanted = list(parts[1:] if node.kind == "power" else parts if node.kind == "span" else [])
        for part in wanted:
            self._want_number(part)
        if node.kind == "clause":
            self.here.summed.add(parts[0].value)
        elif node.kind == "span" or (node.kind == "call" and parts[0].value == "factorial"):
            self.here.integer.update(part.value for part in meant(node) if part.kind == "phrase")

    def is_element(self, node: Node) -> bool:
        node = _core(node)
        if node.kind == "product":  # `x^T y` is a number
            factors = [part for part in node.parts[::2] if self.is_element(part)]
            rows = [part for part in factors if _core(part, "transpose").kind == "transpose"]
            return bool(factors) and not (rows and rows[0] is factors[0] and rows[-1] is not factors[-1])
        if node.kind == "phrase":
            return self.of(node.value) == "element"
        return node.kind == "sum" and any(map(self.is_element, node.parts))

    def _want_element(self, node: Node, is_sure: bool = False) -> None:
        node = _core(node)
        if node.kind == "sum":
            for term in node.parts[::2]:
                self._want_element(term, is_sure)
        elif node.kind == "product":
            above = [
                node.parts[0],
                *(part for sign, part in zip(node.parts[1::2], node.parts[2::2]) if sign.value == "*"),
            ]
            free = [part for part in above if _core(part).kind in ("phrase", "sum")]
            if free and not any(map(self.is_element, above)):
                self._want_element(free[-1], is_sure)
        elif node.kind == "phrase" and (is_sure or self.of(node.value) != "number"):
            self.here.element.add(node.value)

    def _want_number(self, node: Node, is_factor: bool = False) -> None:
        is_factor = is_factor or (node.kind == "gloss" and node.parts[0].kind == "power")
        while node.kind in ("gloss", "group", "signed", "power", "abs", "generator", "E", "integral"):
            node = node.parts[node.kind == "signed"]
        if node.kind == "call":
            node = node.parts[1]
        if node.kind == "phrase":
            is_suspect = is_factor and self.is_capital(node.value) and written(node) not in _COUNTS
            self.here.number.update([] if is_suspect else [node.value])
        elif node.kind == "generator":
            self._want_number(node)
        elif node.kind in ("sum", "product") and not any(map(self.is_element, node.parts)):
            capitals = sum(self.is_capital(_core(part).value) for part in node.parts)
            for part in node.parts[::2]:
                self._want_number(part, is_factor or (node.kind == "product" and capitals > 1))


def _core(node: Node, stop: str = "") -> Node:
    """Less whatever leaves its kind as it is."""
    while node.kind != stop:
        if node.kind in ("gloss", "group", "power", "generator", "E", "integral", "transpose"):
            node = node.parts[0]
        elif node.kind == "signed" or (node.kind == "call" and node.parts[0].value == "sum"):
            node = node.parts[1]
        else:
            break
    return node
