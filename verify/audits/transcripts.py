"""The course of a search for repairs, behind the store.

Only its yeses and noes are kept. The proposals are made again from those, and each that was proved is proved again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from verify.audits.trials import Trials, Variant
from verify.budget import Budget, OutOfTime
from verify.language.terms import Term
from verify.store.questions import Question
from verify.store.searches import NO_SOURCES

Found = TypeVar("Found")


def transcribed(trials: Trials, work: Callable[[Trials], Found]) -> Found:
    allowance, found = trials.budget.left, list[Found]()

    def afresh() -> str:
        noting = _Transcript(trials.problem, trials.budget, real=trials)
        found.append(work(noting))
        return "".join(noting.said)

    question = _Course((trials.problem, trials.given), NO_SOURCES)
    said = question.answered(trials.budget, afresh, trials.budget.origin.skips == "searches")
    if found:
        return found[0]
    return work(_Transcript(trials.problem, trials.budget, real=trials, allowance=allowance, earlier=iter(said)))


@dataclass(kw_only=True)
class _Transcript(Trials):
    real: Trials
    allowance: float = 0.0  # for proving each again
    earlier: Iterator[str] | None = None
    said: list[str] = field(default_factory=list)

    def _answer(self, ask: Callable[[], bool]) -> bool:
        if self.earlier is None:
            self.said.append("y" if ask() else "n")
            return self.said[-1] == "y"
        if (answer := next(self.earlier, None)) is None:
            raise OutOfTime  # as it was then
        return answer == "y"

    def is_possible(self, condition: Term) -> bool:
        return self._answer(lambda: self.real.is_possible(condition))

    def breaks(self, variant: Variant) -> bool:
        return self._answer(lambda: self.real.breaks(variant))

    def proves(self, variant: Variant) -> bool:
        was_proved = self._answer(lambda: self.real.proves(variant))
        if self.earlier is None or not was_proved:
            return was_proved
        self.real.budget = self.budget.renewed(self.allowance)
        return self.real.proves(variant)


class _Course(Question[str]):
    def is_evidence(self, answer: str) -> bool:
        return False

    def written(self, answer: str) -> object:
        return answer

    def read(self, value: Any, budget: Budget) -> str | None:
        return value if type(value) is str else None
