"""What a user can set for a check. This module is light, so the command and the plugin can import it at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

MOST_EFFORT = 6
GROWTH = 3  # each turn is allowed so many times the work of the one before
_FIRST_TURN = 4.0  # units of work
_BACKSTOP = 600.0  # seconds; some thirty times what the default effort takes


@dataclass(frozen=True)
class Options:
    timeout: float | None = None  # seconds for each claim
    seed: int = 0
    only: Literal["prove", "search"] | None = None
    effort: int = 1

    @property
    def turns(self) -> list[float]:
        """The work that each of the prover's turns is allowed. More effort only adds turns, so it loses no proof."""
        return [_FIRST_TURN * GROWTH**turn for turn in range(self.effort + 1)]

    @property
    def seconds(self) -> float:
        return self.timeout or _BACKSTOP * GROWTH ** (self.effort - 1)
