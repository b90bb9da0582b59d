"""`let`, `define` and `assume` outside any claim. They stand for each later claim that uses one of their names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from verify.language import builtins
from verify.language.layout import Line
from verify.language.source import Node
from verify.language.syntax import subtrees

_DECORATION = re.compile(r"(?:hat|bar|tilde|star|cal|bb|frak|'|_.*|\d+)+$")


def with_standing(standing: Sequence[Line], own: Sequence[Line]) -> list[Line]:
    """The claim's lines, after the standing ones that bear on it."""
    if not standing:
        return list(own)
    declared = {name for line in own if line.node.kind != "assume" for name in _declared(line.node)}
    replaced = declared & {name for line in standing for name in _declared(line.node)}
    used = _names(inner.node for line in own for inner in line.flattened())
    chosen: dict[int, Line] = {}
    while True:
        before = len(used), len(chosen)
        for place, line in enumerate(standing):
            if (found := _bearing(line, used, declared, replaced)) and not any(line is other for other in own):
                chosen[place] = found
                used |= _names([found.node])
        if before == (len(used), len(chosen)):
            return [*(chosen[place] for place in sorted(chosen)), *own]


def _bearing(line: Line, used: set[str], declared: set[str], replaced: set[str]) -> Line | None:
    """A hypothesis about a name that the claim declares anew is about something else."""
    node = line.node

    def is_used(name: str) -> bool:
        return name in used or f"${_DECORATION.sub('', name)}" in used or (name in builtins.NAMES and "$" in used)

    if node.kind == "assume":
        names = {name for name in _names([node]) if name != "$"}
        is_about = any(is_used(name.lstrip("$")) or name in used for name in names - builtins.NAMES)
        return line if is_about and replaced.isdisjoint(name.lstrip("$") for name in names) else None
    if node.kind == "define":
        return line if any(is_used(name) and name not in declared for name in _declared(node)) else None
    kept = tuple(part for part in node.parts[0].parts if is_used(_name(part)) and _name(part) not in declared)
    return (
        Line(node._replace(parts=(node.parts[0]._replace(parts=kept), *node.parts[1:])), line.indent) if kept else None
    )


def _declared(node: Node) -> list[str]:
    if node.kind == "let":
        return [_name(part) for part in node.parts[0].parts]
    if node.kind == "define" and node.parts[0].kind == "LATEX":
        from verify.language.transcription import Transcriber

        return [Transcriber([node], {}).plain_definition(node).parts[0].value]
    return [_name(node.parts[1 if node.find("extreme") else 0])] if node.kind in ("define", "derive") else []


def _name(node: Node) -> str:
    if node.kind != "LATEX":
        return node.value
    from verify.language.transcription import Transcriber

    return Transcriber([node], {}).name(node)


def _names(nodes: Iterable[Node]) -> set[str]:
    """Those that are free. Of LaTeX only the letters are known yet: each comes after a `$`, which comes alone too."""
    found: set[str] = set()
    for node in nodes:
        found |= free_names(node)
        if any(part.kind in ("LATEX", "DISPLAY") for part in subtrees(node)):
            from verify.language.transcription import Transcriber

            found |= {"$", *(f"${letter}" for letter in Transcriber([node], {}).letters(node))}
    return found


def free_names(node: Node) -> set[str]:
    if node.kind == "NAME":
        return {node.value}
    if node.kind in ("label", "target", "DISPLAY", "expect"):
        return set()
    bound = [part.parts[0] for part in node.parts if part.kind == "clause"]
    bound += [name for names in node.inside("indices") + node.inside("parameters") for name in names.parts]
    bound += node.inside("step")
    parts = [part for part in node.parts if node.kind != "type" or part is not node.parts[0]]
    return set().union(*map(free_names, parts)) - {name.value for name in bound} - {"reals", "ints", "oo", "simplex"}
