"""Building the claim language's syntax trees. Each node keeps the numbers of the tokens that it stands for."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.latex.items import Item, walk
from verify.language.source import Node, Span
from verify.language.syntax import subtrees

_SIGNS = {"+": "SIGN", "-": "SIGN", "*": "TIMES", "/": "TIMES", "@": "TIMES", "in": "member", "not in": "stranger"}


def tokens_in(*sources: Item | Node) -> tuple[int, ...]:
    tokens: list[int] = []
    for source in sources:
        for part in subtrees(source) if isinstance(source, Node) else walk([source]):
            tokens += part.tokens
    return tuple(tokens)


def citing(node: Node, *sources: Item | Node) -> Node:
    """The node, which also stands for all that is in these."""
    return node._replace(tokens=node.tokens + tokens_in(*sources))


def tree(kind: str, *parts: Node) -> Node:
    first, last = min(parts, key=lambda part: part.span.start), max(parts, key=lambda part: part.span.end)
    return Node(kind, parts, first.span.to(last.span))


def name(text: str, span: Span) -> Node:
    return Node("NAME", (), span, text)


def number(value: int | str, span: Span) -> Node:
    return Node("NUMBER", (), span, str(value))


def sign(text: str, span: Span, tokens: tuple[int, ...] = ()) -> Node:
    return Node(_SIGNS.get(text, "RELATION"), (), span, "==" if text == "=" else text, tokens=tokens)


def sign_of(item: Item) -> Node:
    return sign(item.kind.removeprefix("\\"), item.span, item.tokens)


def infix(left: Node, operator: Node | str, right: Node) -> Node:
    """A sum, a product or a comparison. The first two run on from the left, as they do when parsed."""
    operator = sign(operator, right.span) if isinstance(operator, str) else operator
    kind = {"SIGN": "sum", "TIMES": "product"}.get(operator.kind, "comparison")
    if left.kind == kind != "comparison":
        return left._replace(parts=(*left.parts, operator, right), span=tree(kind, left, right).span)
    return tree(kind, left, operator, right)


def negated(minus: Node, operand: Node) -> Node:
    """The sign goes on the first factor, as it does in `-a*b`."""
    if operand.kind != "product":
        return tree("signed", minus, operand)
    first, *rest = operand.parts
    return operand._replace(parts=(negated(minus, first), *rest), span=minus.span.to(operand.span))


def all_of(nodes: Sequence[Node]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    parts: list[Node] = []
    for node in nodes:
        first, *rest = node.parts if node.kind == "conjunction" else [node]
        parts += [first._replace(tokens=first.tokens + node.tokens), *rest]
    return tree("conjunction", *parts)


def generator(body: Node, domains: Sequence[tuple[Node, Node]], conditions: Sequence[Node]) -> Node:
    clauses = [tree("clause", variable, tree("domain", domain)) for variable, domain in domains]
    if conditions:
        clauses[-1] = tree("clause", *clauses[-1].parts, tree("condition", all_of(conditions)))
    return tree("generator", body, *clauses)


def names_in(node: Node) -> set[str]:
    return {part.value for part in subtrees(node) if part.kind == "NAME"}


def integer(node: Node) -> int | None:
    """The value of a short numeral, with its sign."""
    if node.kind == "signed" and (size := integer(node.parts[1])) is not None:
        return -size
    return int(node.value) if node.kind == "NUMBER" and node.value.isdigit() and len(node.value) < 20 else None
