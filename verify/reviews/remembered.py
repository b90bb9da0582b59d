"""A link that stayed open, and has not changed since, is not examined again. Every other status is found anew."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from verify.budget import Budget
from verify.language.claims import Place
from verify.results import Math
from verify.reviews import statuses
from verify.reviews.findings import Finding
from verify.reviews.links.link import Fact, Link
from verify.store.annotations import checked_call
from verify.store.questions import Question
from verify.store.searches import NO_SOURCES


def examine(link: Link, heading: Finding, own_chain: frozenset[int], seconds: float) -> Finding:
    """As `statuses.examine`."""
    question = _StaysOpen(_wherever(link, own_chain), NO_SOURCES, heading)
    clock = Budget.of(1, seconds)  # shared, so that the store learns of any work that the clock cuts short
    return question.answered(clock, lambda: statuses.examine_within(link, heading, own_chain, clock), True)


def _wherever(link: Link, own_chain: frozenset[int]) -> Any:
    """All of a link but its place and numbers, which an edit above it changes."""

    def plain(value: Any) -> Any:
        match value:
            case Place():
                return None
            case Fact(link=int(number)):
                return plain(replace(value, link=None)), number in own_chain
            case frozenset():
                return sorted(map(plain, value), key=repr)
            case Mapping():
                return sorted(map(plain, value.items()), key=repr)
            case tuple() | list():
                return [plain(part) for part in value]
            case _ if is_dataclass(value):
                return [plain(getattr(value, field.name)) for field in fields(value)]
        return value

    return plain(replace(link, number=link.number - link.chain, chain=0, display=0))


@dataclass
class _StaysOpen(Question[Finding]):
    heading: Finding

    def is_evidence(self, answer: Finding) -> bool:
        return False

    def written(self, answer: Finding) -> object:
        read_as = (answer.read_as.text, answer.read_as.latex) if answer.read_as else None
        words = read_as, answer.remark, answer.symbols
        if _left_open(self.heading, *words, answer.is_doubted) != answer:
            raise TypeError("it says more than that the link is open")
        return *words, answer.is_doubted

    def read(self, value: Any, budget: Budget) -> Finding:
        return checked_call(_left_open, (self.heading, *value))


def _left_open(
    heading: Finding, read_as: tuple[str, str] | None, remark: str, symbols: dict[str, str], is_doubted: bool
) -> Finding:
    shown = Math(*read_as) if read_as else None
    return replace(heading, status="open", read_as=shown, remark=remark, symbols=symbols, is_doubted=is_doubted)
