"""Which lines make up a claim: its own, those that it inherits, and in a paper the formula that follows it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verify.language.layout import Line
from verify.language.source import Node

INHERITED = ("let", "define", "assume", "derive", "show")
_OWN = ("example", "counterexample", "expect", "proof")


@dataclass(frozen=True)
class Draft:
    """A claim's lines, with those that it inherits, before any name has a meaning."""

    heading: Line
    lines: tuple[Line, ...]

    def all(self, *kinds: str) -> list[Node]:
        return [line.node for line in self.lines if line.node.kind in kinds]


def own_lines(heading: Line) -> list[Line]:
    """The lines of a claim. Only a proof gives indentation any further meaning."""
    lines: list[Line] = []
    pending = heading.block[::-1]
    while pending:
        line = pending.pop()
        kind = line.node.kind
        if kind not in (*INHERITED, *_OWN):
            remedy = (
                "To continue a formula, put it in brackets." if kind == "link" else "Indent it under a line `proof`."
            )
            raise line.node.error("this step is not in a proof", remedy)
        if kind in ("show", "expect", "proof") and any(other.node.kind == kind for other in lines):
            raise line.node.error(f"`{kind}` is repeated: a claim has only one", "Remove one, or start another claim.")
        lines.append(line)
        pending += line.block[::-1] if kind != "proof" else []
    return lines


def with_marked_formula(heading: Line, own: Sequence[Line], inherited: Sequence[Line]) -> list[Line]:
    """The claim's own lines, with the formula that follows as its `show` if it states none there."""
    from verify.language.tex.marks import marked_formula

    show = next((line for line in own if line.node.kind == "show"), None)
    if show and show.node.find("formula"):
        return list(own)
    *_, last = heading.flattened()
    inherits = not show and any(line.node.kind == "show" for line in inherited)
    is_variant = bool(heading.node.inside("parent")[1:])
    formula = marked_formula(heading.node.span, last.node.span, is_optional=inherits, at_once=is_variant)
    if formula is None:
        return list(own)
    parts = (Node("formula", (formula.node,), formula.span), *(show.node.parts if show else ()))
    return [*(line for line in own if line is not show), Line(Node("show", parts, formula.span), heading.indent)]
