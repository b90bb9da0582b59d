"""What spaces say: a thin one inside a number joins its digits, and a wide one sets two formulas apart."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.latex.items import Item, ends_operand, fault, has, merged, starts_operand
from verify.language.latex.notation import LINKS, SCRIPTS

GAPS = ("gap", "&")
SPACES = (*GAPS, "thin")
DECIMAL_COMMA = "a comma in a number can be read in two ways", "Write a decimal with a point, as `0.5`."
_NUMBER = re.compile(r"(?:[1-9][0-9]{0,2}(?:_[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+")


def tidy(items: Sequence[Item]) -> list[Item]:
    """Without spaces, and with digits joined into numbers. A wide gap between two operands acts as a comma."""
    kept: list[Item] = []
    gap: Item | None = None
    items = _numbers(items)
    for position, item in enumerate(items):
        if item.kind == "thin" and item.value == ",":
            kept.append(fault(item.span, item.tokens, *DECIMAL_COMMA))
        elif item.kind in GAPS or (item.kind == "thin" and _parts_formulas(kept, items, position)):
            gap = item
        elif item.kind not in ("thin", "row"):
            if gap and kept and kept[-1].kind in (",", ";", "and"):
                kept[-1] = kept[-1]._replace(is_apart=True)
            elif gap and ends_operand(kept) and starts_operand(item):
                kept.append(Item(",", (), gap.span, is_apart=True))
            elif gap and item.kind == "-" and ends_operand(kept) and has(kept, LINKS) and has(items[position:], LINKS):
                message = "this `-` can be read in two ways: as a sign, or as a difference"
                kept.append(fault(item.span, (), message, "Add a comma."))
            kept.append(item._replace(is_apart=True) if gap else item)
            gap = None
    return kept


def _parts_formulas(before: Sequence[Item], items: Sequence[Item], position: int) -> bool:
    r"""Whether a full space has a formula before it and `x > ...` after it, as in `x^2 > x \; x > 1`."""
    following = [item.kind for item in items[position + 1 : position + 4] if item.kind not in SCRIPTS]
    is_condition = len(following) > 1 and following[0] == "letter" and following[1] in LINKS
    return items[position].value != r"\," and is_condition and ends_operand(before) and has(before, LINKS)


def _numbers(items: Sequence[Item]) -> list[Item]:
    r"""With each run of digits made one `digit` item: `0.5`, `10\,000` and `10{,}000`."""
    shapes = "".join(
        item.value[0] if item.kind == "digit" else {".": ".", "thin": "_"}.get(item.kind, "x") for item in items
    )
    joined: list[Item] = []
    done = 0
    for found in _NUMBER.finditer(shapes):
        run = items[found.start() : found.end()]
        value = "".join(item.value for item in run if item.kind != "thin")
        joined += [*items[done : found.start()], merged("digit", run, value)]
        done = found.end()
    return [*joined, *items[done:]]
