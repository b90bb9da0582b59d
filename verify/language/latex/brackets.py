"""Pairing brackets and bars. One that has no partner becomes a fault, and leaves its neighbours as they are."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language import limits
from verify.language.errors import InputError
from verify.language.latex.items import Item, are_adjacent, ends_operand, fault, has, merged
from verify.language.latex.notation import BRACKETS, LINKS
from verify.language.latex.spacing import tidy
from verify.language.source import Span

_BARS = ("|", r"\|")


def too_deep(span: Span) -> InputError:
    return span.error(f"this LaTeX is nested more than {limits.LATEX_NESTING} deep", "Split it into smaller formulas.")


def paired(items: Sequence[Item]) -> list[Item]:
    """With each pair of brackets made a `group`, whose value is the two brackets."""
    openers: list[Item] = []
    levels: list[list[Item]] = [[]]

    def is_after_plain_bar() -> bool:
        return bool(openers) and openers[-1].kind in _BARS and openers[-1].value != "open"

    def is_one_sided(opener: Item) -> bool:
        r"""Authors condition with `\lvert` and `\left|` too, but only inside brackets."""
        return opener.kind in _BARS and (opener.value != "open" or (opener.kind == "|" and has(openers, ("(", "["))))

    def abandon() -> None:
        opener, inside = openers.pop(), levels.pop()
        if opener.kind == "|" and is_after_plain_bar() and not levels[-1] and are_adjacent(openers[-1], opener):
            levels.pop()  # `KL(p || q)`
            opener = merged(r"\|", [openers.pop(), opener])
        is_between = ends_operand(levels[-1]) or (openers and levels[-1]) or opener.value == r"\parallel"
        if is_one_sided(opener) and is_between:
            lone = opener._replace(kind=r"\mid" if opener.kind == "|" else r"\parallel")  # `P(A | B)`, `KL(p \| q)`
        else:
            remedy = "Write `\\lvert` and `\\rvert`." if opener.kind == "|" else ""
            lone = fault(opener.span, opener.tokens, f"{opener.quoted} is never closed", remedy)
        levels[-1] += [lone, *inside]

    def close(closer: Item) -> None:
        if not openers:
            levels[-1].append(fault(closer.span, closer.tokens, f"{closer.quoted} closes no bracket"))
            return
        opener = openers[-1]
        pair = opener.kind + closer.kind
        if BRACKETS.get(opener.kind, opener.kind) != closer.kind and pair not in ("(]", "[)"):
            levels[-1].append(fault(closer.span, closer.tokens, f"{closer.quoted} does not match {opener.quoted}"))
            return
        openers.pop()
        inside = tuple(tidy(levels.pop()))
        levels[-1].append(Item("group", inside, opener.span.to(closer.span), pair, opener.tokens + closer.tokens))

    for item in items:
        if item.kind in _BARS:
            may_close = is_after_plain_bar() and openers[-1].kind == item.kind and ends_operand(levels[-1])
            if item.value == "close" and item.kind == "|" and not has(openers[-1:], ["|"]):  # `\left. f \right|_{x=0}`
                levels[-1].append(item._replace(kind=r"\mid"))
                continue
            if item.value == "close" or (may_close and item.value != "open"):
                close(item)
                continue
        if item.kind in _BARS or item.kind in BRACKETS:
            openers.append(item)
            levels.append([])
            if len(levels) > limits.LATEX_NESTING:
                raise too_deep(item.span)
            continue
        while is_after_plain_bar() and item.kind in LINKS:
            abandon()
        while openers and is_one_sided(openers[-1]) and item.kind in BRACKETS.values():
            abandon()
        if item.kind in BRACKETS.values():
            close(item)
        else:
            levels[-1].append(item)
    while openers:
        abandon()
    return levels[0]
