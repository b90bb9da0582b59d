"""`\\int_a^b ... \\,dx`."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.latex import symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt
from verify.language.latex.factors import take_scripts
from verify.language.latex.items import Item, kinds
from verify.language.latex.ranges import binding, end_of
from verify.language.latex.trees import citing, infix, integer, tree
from verify.language.source import Node
from verify.language.syntax import printed


def integral(pending: list[Item], context: FormulaContext) -> Node:
    """Take it off the end of the reversed list. With its ends reversed it changes sign, as in any paper."""
    owner = pending.pop()
    scripts = take_scripts(pending)
    body, mark = _up_to_differential(pending, owner)
    ends = _ends(scripts, owner, context)
    with binding([pending.pop()], None, owner, context) as ranging:
        integrand = context.read(body, owner) if body else trees.number(1, owner.span)
    ranging.check_unshadowed(owner, context)

    def over(low: Node, high: Node) -> Node:
        return context.call(
            "integral", owner, ranging.generator(integrand, [context.call("interval", owner, low, high)], [])
        )

    low, high = map(integer, ends)
    is_rising = any(printed(end) in ("oo", "-oo") for end in ends) or (
        low is not None and high is not None and low <= high
    )
    whole = over(*ends) if is_rising else tree("group", infix(over(*ends), "-", over(*ends[::-1])))
    return citing(whole, mark, *scripts.values())


def _up_to_differential(pending: list[Item], owner: Item) -> tuple[Sequence[Item], Item]:
    """The body, and the `d` after it. A `d` that may be a factor is refused."""
    items = pending[::-1]
    stop = next((place for place, item in enumerate(items) if item.kind == r"\int"), len(items))
    marks = [
        place for place in range(stop - 1) if _is_d(items[place]) and symbols.name_of(items[place + 1 : place + 2])
    ]
    if len(marks) != 1:
        remedy = "End each integral with one `\\,dx`, and put an inner one in brackets."
        raise doubt("extent", [owner], "it is not clear where this integral ends", remedy)
    del pending[-marks[0] - 1 :]
    return items[: marks[0]], items[marks[0]]


def _is_d(item: Item) -> bool:
    return item.kind in ("letter", "word", r"\mathrm") and "".join(symbols.letters([item])) == "d"


def _ends(scripts: dict[str, Item], owner: Item, context: FormulaContext) -> tuple[Node, Node]:
    below, above = scripts.get("_"), scripts.get("^")
    if below and above:
        return end_of(below.parts, below, context), end_of(above.parts, above, context)
    if below and kinds(below.parts) == [r"\mathbb"] and list(symbols.letters(below.parts)) == ["R"]:
        infinity = trees.name("oo", below.span)
        return trees.negated(trees.sign("-", below.span), infinity), infinity
    raise doubt("range", [owner], f"{owner.quoted} needs both its ends", "Write `\\int_a^b` or `\\int_{\\mathbb{R}}`.")
