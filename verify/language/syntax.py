"""Syntax trees that are built and not parsed, as those of LaTeX are: their text, and the links that they state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.language.printing import Level
from verify.language.source import Node, Span

_LEVELS = {
    "conditional": Level.IF, "equivalence": Level.IF, "implication": Level.IMPLIES, "disjunction": Level.OR,
    "conjunction": Level.AND, "negation": Level.NOT, "comparison": Level.RELATION, "span": Level.RANGE,
    "indices of": Level.RANGE, "sum": Level.SUM, "product": Level.PRODUCT, "signed": Level.SIGN, "power": Level.POWER,
    "follows": Level.RELATION,
}  # fmt: skip
# Each operator's text, and the levels that its first and its other operands need.
_INFIX = {
    "equivalence": (" iff ", Level.OR, Level.OR), "implication": (" implies ", Level.OR, Level.IMPLIES),
    "disjunction": (" or ", Level.AND, Level.AND), "conjunction": (" and ", Level.AND, Level.AND),
    "span": ("..", Level.SUM, Level.SUM), "power": ("^", Level.ATOM, Level.ATOM),
    "comparison": (" ", Level.RANGE, Level.RANGE), "sum": (" ", Level.SUM, Level.PRODUCT),
    "product": ("", Level.PRODUCT, Level.POWER), "generator": (" ", Level.IF, Level.IF),
    "given": (" given ", Level.IF, Level.IF), "follows": (" ~ ", Level.RANGE, Level.RANGE),
}  # fmt: skip
_PREFIX = {"negation": ("not ", Level.NOT), "domain": (" in ", Level.RANGE), "condition": (" if ", Level.IMPLIES)}


def printed(node: Node, level: Level = Level.IF) -> str:
    """The tree in the claim language, in brackets if it binds less tightly than the level."""
    parts = node.parts
    match node.kind:
        case kind if kind in _INFIX:
            sign, first, other = _INFIX[kind]
            text = sign.join([printed(parts[0], first), *(printed(part, other) for part in parts[1:])])
        case kind if kind in _PREFIX:
            text = _PREFIX[kind][0] + printed(parts[0], _PREFIX[kind][1])
        case "group":
            text = f"({printed(parts[0])})"
        case "signed":
            text = parts[0].value + printed(parts[1], Level.POWER)
        case "conditional":
            text = f"{printed(parts[0], Level.IMPLIES)} if {printed(parts[1], Level.IMPLIES)} else {printed(parts[2])}"
        case "call":
            text = f"{printed(parts[0], Level.ATOM)}({_listed(parts[1:])})"
        case "index":
            text = f"{printed(parts[0], Level.ATOM)}[{_listed(parts[1:])}]"
        case "list":
            text = f"[{_listed(parts)}]"
        case "set":
            text = f"{{{_listed(parts)}}}"
        case "clause":
            text = "for " + "".join(map(printed, parts))
        case "limit":
            text = f"as {parts[0].value} -> {''.join(part.value for part in parts[1].parts)}"
        case _:
            text = node.value
    return text if _LEVELS.get(node.kind, Level.ATOM) >= level else f"({text})"


def _listed(nodes: Sequence[Node]) -> str:
    return ", ".join(map(printed, nodes))


def links_of(node: Node) -> Iterator[tuple[Node, Span]]:
    """Formulas that together say the same, each with the place of its relation."""
    parts = node.parts
    match node.kind:
        case "conjunction":
            for part in parts:
                yield from links_of(part)
        case "comparison":
            for middle in range(1, len(parts), 2):
                yield node._replace(parts=parts[middle - 1 : middle + 2]), parts[middle].span
        case "implication":
            for link, span in links_of(parts[1]):
                yield node._replace(parts=(parts[0], link)), span
        case "call" if parts[0].value == "all" and (generator := node.find("generator")):
            for link, span in links_of(generator.parts[0]):
                yield node._replace(parts=(parts[0], generator._replace(parts=(link, *generator.parts[1:])))), span
        case _:
            yield node, node.span


def subtrees(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if node.kind != "DISPLAY":  # whose parts are its tokens
            pending += node.parts
