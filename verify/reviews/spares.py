"""Which of its spare facts a link needs. They are many and slow the checker, so it is first tried without them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.reviews.conditions import needs, signs
from verify.reviews.inquiry import Inquiry
from verify.reviews.links.link import Fact, Reading


def without_spares(reading: Reading) -> Reading:
    return replace(reading, facts=tuple(fact for fact in reading.facts if not fact.is_spare))


def with_needed_spares(inquiry: Inquiry, reading: Reading) -> Reading | None:
    """The inquiry is into the reading without them. None if the link is false even with all."""
    spares = [fact for fact in reading.facts if fact.is_spare and fact.link not in inquiry.own_chain]
    if not spares:
        return None
    given = needs(inquiry, reading.goal)
    conditions = [*given, *signs(inquiry, given)]

    def suffice(some: Sequence[Fact]) -> bool:
        return not inquiry.breaks(reading.goal, conditions, (*some, *inquiry.citable))

    if not suffice(spares):
        return None
    # What would be a condition goes first, and of the rest whatever was offered last.
    for text in dict.fromkeys(fact.text for fact in sorted(spares, key=lambda fact: bool(fact.typings))[::-1]):
        if (rest := [fact for fact in spares if fact.text != text]) and suffice(rest):
            spares = rest
    return replace(reading, facts=(*spares, *inquiry.reading.facts))
