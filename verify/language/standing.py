"""`let`, `define` and `assume` outside any claim. They stand for each later claim that uses one of their names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache

from verify.language import builtins
from verify.language.layout import Line
from verify.language.source import Node
from verify.language.syntax import subtrees

_DECORATION = re.compile(r"(?:hat|bar|tilde|star|cal|bb|frak|'|_.*|\d+)+$")


def with_standing(standing: Sequence[Line], own: Sequence[Line]) -> list[Line]:
    """The claim's lines, after the standing ones that bear on it. Its own may have inherited some of those."""
    if not standing:
        return list(own)
    spans, inherited = ({line.node.span for line in lines} for lines in (standing, own))
    declared = {name for line in own for name in _declared(line.node)}
    known = {name for line in standing for name in _declared(line.node)}
    anew = [line.node for line in own if line.node.span not in spans]
    replaced = {name for node in anew for name in _declared(node) if name in known or node.kind == "define"}
    definitions = [
        (set(_declared(line.node)) - replaced, _variables(line.node, known | declared))
        for line in standing
        if line.node.kind == "define"
    ]

    @cache
    def subjects(node: Node) -> set[str]:
        """What a hypothesis is about, directly or through definitions."""
        names, count = _variables(node, known | declared), 0
        while count < len(names):
            count = len(names)
            for heads, parts in definitions:
                if _meet(heads, names):
                    names |= parts
        return names

    def bearing(node: Node) -> list[Node]:
        def is_needed(name: str) -> bool:
            return name not in declared and (_meet({name}, used) or (name in builtins.NAMES and "$" in used))

        if node.kind == "let":
            kept = tuple(part for part in node.parts[0].parts if is_needed(_name(part)))
            return [node._replace(parts=(node.parts[0]._replace(parts=kept), *node.parts[1:]))] if kept else []
        if node.kind == "define":
            return [node] if any(map(is_needed, _declared(node))) else []
        if node.span in inherited or not _meet(subjects(node), used):
            return []
        # A hypothesis about a name that the claim declares anew is about something else.
        if not _meet(subjects(node), replaced):
            return [node]
        return [part for part in _conjuncts(node) if not _meet(subjects(part), replaced)]

    used = _names(inner.node for line in own for inner in line.flattened())
    while True:
        chosen = [Line(node, line.indent) for line in standing for node in bearing(line.node)]
        if (names := _names(line.node for line in chosen)) <= used:
            return [*chosen, *own]
        used |= names


def _conjuncts(line: Node) -> list[Node]:
    """An `assume` line for each of the parts that `and` joins in this one."""
    formula = line.parts[-1]
    parts = formula.inside("conjunction")
    return [line._replace(parts=(formula._replace(parts=(part,), span=part.span),)) for part in parts]


def _meet(first: set[str], second: set[str]) -> bool:
    """Whether they may share a name. A letter of LaTeX may be any name that is made of it."""

    def spellings(names: set[str]) -> set[str]:
        return names | {"$" + _DECORATION.sub("", name) for name in names if not name.startswith("$")}

    return bool((spellings(first) & second | first & spellings(second)) - {"$"})


def _variables(node: Node, declared: set[str]) -> set[str]:
    """Its names, but for those that are built in."""
    called = {part.parts[0].value for part in subtrees(node) if part.kind == "call"}
    return _names([node]) - ({*called, "pi", "e", "True", "False"} - declared)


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
