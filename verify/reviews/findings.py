"""What a review finds, as plain values. Formulas are already text, and their LaTeX is in the author's notation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from verify.language.claims import Problem
from verify.results import Math

Status: TypeAlias = Literal["suspect", "conditional", "proved", "definition", "open", "unread"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True)
class Assumption:
    """Something that the paper says."""

    text: str  # words, with LaTeX between dollars
    file: str
    line: int
    role: str
    link: int | None = None  # the number of the link that it is, if it is one


@dataclass(frozen=True)
class Finding:
    number: int  # from 0, in the order of the text
    file: str
    line: int
    latex: str
    status: Status = "open"
    read_as: Math | None = None
    remark: str = ""
    assumptions: tuple[Assumption, ...] = ()  # what the proof used; for a suspect, what its values meet
    conditions: tuple[Math, ...] = ()  # that the paper was not seen to state; for a suspect, those of its repair
    witness: dict[str, Math] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)  # the LaTeX of each variable that stands in the link itself
    sides: tuple[str, ...] = ()  # their values at the witness
    repair: Math | None = None
    edit: str = ""  # the repair, in words
    ends_hold: bool | None = None  # for a suspect in a longer chain, if it is known
    token: str = ""  # that stopped the reader
    failure: str = ""  # why its examination did not finish
    is_doubted: bool = False  # it may well be a slip, so no later link rests on it
    problem: Problem | None = field(default=None, repr=False)  # what was proved

    @property
    def is_settled(self) -> bool:
        return self.status in ("proved", "conditional")
