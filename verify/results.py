"""Verdicts as plain values: what the checker returns, and all that the outputs see. Formulas are already text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from verify.language.claims import Point
    from verify.language.terms import Term

Verdict: TypeAlias = Literal["proved", "refuted", "undefined", "vacuous", "flawed", "tested", "unknown"]

OUT_OF_TIME = "out of time before the work was done; give a longer `--timeout`"
ENOUGH_CASES = 20  # distinct ones


@dataclass(frozen=True)
class Math:
    """A formula or a value, in the claim language and in LaTeX."""

    text: str
    latex: str
    term: Term | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Witness:
    values: dict[str, Math]
    evaluation: tuple[str, ...] = ()  # the part that fails, with both sides evaluated, or the term with no value
    hypotheses: tuple[str, ...] = ()  # each hypothesis, shown to hold at the values

    @property
    def assignments(self) -> str:
        """The values as a `counterexample` line takes them."""
        return ", ".join(f"{name} = {value.text}" for name, value in self.values.items())


@dataclass(frozen=True)
class Coverage:
    """What a search that found nothing has looked at."""

    cases: int = 0  # those that met the hypotheses
    ranges: dict[str, str] = field(default_factory=dict)  # for each variable, the values or lengths covered
    closest: str = ""  # the closest call
    obstacle: str = ""  # the hypothesis that turned most cases away
    cut_short: bool = False  # by the clock
    exhaustive: bool = False  # there are no other cases

    @property
    def verdict(self) -> Verdict:
        """For a claim that is neither proved nor refuted."""
        return "tested" if self.exhaustive or self.cases >= ENOUGH_CASES else "unknown"


@dataclass(frozen=True)
class StepResult:
    line: int
    text: str
    verdict: Verdict
    uses: tuple[str, ...] = ()
    depth: int = 0
    message: str = ""
    witness: Witness | None = None


@dataclass(frozen=True)
class Derived:
    name: str
    value: Math | None
    working: tuple[tuple[str, Math | None], ...]  # each line: what is done, and the formula that results
    certified: bool
    term: Term | None = None  # the value, as a term


@dataclass(frozen=True)
class Repair:
    description: str
    verdict: Literal["proved"] = "proved"


@dataclass(frozen=True)
class HypothesisResult:
    label: str | None
    line: int
    text: str
    status: Literal["needed", "redundant", "open"]
    witness: Witness | None = None
    parts: tuple[HypothesisResult, ...] = ()  # of a conjunction


@dataclass(frozen=True)
class Audit:
    hypotheses: tuple[HypothesisResult, ...] = ()
    not_together: tuple[tuple[str, ...], ...] = ()  # redundant hypotheses that cannot all be dropped
    steps: tuple[StepResult, ...] = ()  # `uses` found by deletion
    sharpness: tuple[str, ...] = ()  # where equality holds, or the best constant
    equality: Witness | None = None


@dataclass(frozen=True)
class Result:
    name: str
    file: str
    line: int
    verdict: Verdict
    expected: str = "proved"
    title: str = ""
    is_fact: bool = False
    seconds: float = 0.0
    message: str = ""  # why, in a sentence
    stop: Literal["", "methods", "effort", "time"] = ""  # what ran out, if it is undecided
    method: tuple[str, ...] = ()  # an account of the proof
    uses: tuple[str, ...] = ()  # the hypotheses that the proof used
    cites: tuple[tuple[str, str], ...] = ()  # keys of the claims and facts that this verdict waits on
    relies_on: tuple[str, ...] = ()  # the facts that it rests on, directly or not
    remaining: str = ""  # the goal that stayed unproved
    witness: Witness | None = None
    point: Point | None = None  # the witness as terms
    coverage: Coverage = field(default_factory=Coverage)
    derived: tuple[Derived, ...] = ()
    steps: tuple[StepResult, ...] = ()
    repairs: tuple[Repair, ...] = ()
    notes: tuple[str, ...] = ()  # warnings, undecided examples, formulas as understood
    internal_error: bool = False
    refused: bool = False  # as bad input, since checking showed that its two readings differ
    audit: Audit | None = None
    objection: str = ""  # why a submitted exercise is not accepted, whatever its verdict

    @property
    def passed(self) -> bool:
        if self.internal_error or self.refused or self.objection:
            return False
        if self.is_fact and self.expected == "proved":
            return self.verdict in ("proved", "tested", "unknown")
        return self.verdict == self.expected or (self.expected, self.verdict) == ("tested", "proved")


@dataclass(frozen=True)
class DisplayRow:
    """One line of a displayed chain. The sides are LaTeX, and the right one starts with its relation."""

    left: str
    right: str
    reason: str = ""


@dataclass(frozen=True)
class ProofPassage:
    """Words, with LaTeX between dollars, and the display that ends their sentence."""

    text: str
    rows: tuple[DisplayRow, ...] = ()
    opens: bool = False  # a paragraph


@dataclass(frozen=True)
class Explanation:
    """A proof for people. There is a `block` only if the checker has proved the claim by it."""

    block: str = ""
    passages: tuple[ProofPassage, ...] = ()
    gaps: int = 0  # steps that are proved, but with no reason that a reader could follow
    remark: str = ""  # why there is no block
