"""Refusals that say what is in doubt, so that a caller can declare a name or a phrase, or try each reading."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from verify.language.errors import InputError, quoted
from verify.language.latex import notation
from verify.language.latex.items import Item, span_of

Kind: TypeAlias = Literal[
    "layout",  # the brackets, rows or digits do not fit together
    "unknown",  # the language has no such thing; the items could be declared as a phrase
    "extent",  # where an argument, a denominator or a body ends
    "application",  # a name before a bracket is applied or multiplied
    "convention",  # the notation has a well-known other meaning, unless the name is declared
    "condition",  # whether a formula is assumed or asserted, and of what
    "range",  # what a variable ranges over
    "note",  # words beside the formula that may change what it says
    "name",  # two symbols would share a name, or one would have two
]


class Doubt(InputError):
    kind: Kind
    items: Sequence[Item]
    readings: Sequence[str] = ()
    name: str = ""  # declaring this name would settle it
    choice: int | None = None  # giving this key the number of a reading, in `Vocabulary.choices`, would settle it


def doubt(kind: Kind, items: Sequence[Item], message: str, remedy: str = "", name: str = "") -> Doubt:
    refusal = Doubt(*span_of(items).error(message, remedy).args)
    refusal.kind, refusal.items, refusal.name = kind, tuple(items), name
    return refusal


def two_ways(
    kind: Kind,
    items: Sequence[Item],
    first: str,
    second: str,
    remedy: str = "Add brackets to say which.",
    name: str = "",
) -> Doubt:
    written = quoted(span_of(items).text or "this")
    refusal = doubt(kind, items, f"{written} can be read in two ways: {first} or {second}", remedy, name)
    refusal.readings = first.strip("`"), second.strip("`")
    return refusal


def unknown(item: Item) -> Doubt:
    """The refusal of an item that cannot stand where it does."""
    written = quoted(item.kind) if item.kind.startswith("\\") else item.quoted
    if item.kind == "fault":
        message, _, remedy = item.value.partition("\n")
        return doubt("layout", [item], message, remedy)
    if cause := notation.CAUSES.get(item.kind):
        what, _, remedy = cause.partition(". ")
        return doubt("unknown", [item], f"{written} {what.rstrip('.')}", remedy)
    if item.kind == "remark":
        message = f"the words {quoted(item.value)} are not understood"
        return doubt("unknown", [item], message, "State the formula in a `show` line.")
    if item.kind.startswith("\\") and not item.parts:
        remedy = "If it is a macro, define it in the paper with `\\newcommand`."
        return doubt("unknown", [item], f"unknown command {written}", remedy)
    return doubt("unknown", [item], f"unexpected {written}")
