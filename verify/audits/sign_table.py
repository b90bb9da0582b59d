"""Which sign condition the notes' grid comparison needs for which K: Hypothesis draws, and the evaluator judges."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from verify.evaluate.judgements import judge
from verify.evaluate.witnesses import witness
from verify.language.claims import Claim, Point
from verify.language.terms import App, Num, Term

if TYPE_CHECKING:
    from strategies import CoveredProblem

FACTORS = ("K < 1", "K = 1", "K > 1")
_CASES, _MOST_ROUNDS = 300, 10


@dataclass(frozen=True)
class SignPattern:
    """A row of the table, as the notes have it."""

    label: str
    claim: str
    failing: tuple[str, ...] = ()
    signed_costs: bool = False
    signed_risks: bool = False


ROWS = (
    SignPattern("none", "grid_comparison"),
    SignPattern("costs", "negative_costs", ("K < 1",), signed_costs=True),
    SignPattern("risks", "negative_risks", ("K > 1",), signed_risks=True),
)


@dataclass(frozen=True)
class SignCounts:
    signs: SignPattern
    outcomes: Counter[tuple[str, str]]  # by the range of K, and what the evaluator found
    examples: dict[str, str]  # for each range of K that fails, the shortest values

    @property
    def is_as_the_notes_say(self) -> bool:
        expected = {(factor, "holds") for factor in FACTORS} | {(factor, "fails") for factor in self.signs.failing}
        return set(self.outcomes) == expected


def tallies(claims: dict[str, Claim]) -> list[SignCounts]:
    """Hypothesis keeps notes on the code that is loaded. They must not be left in the user's folder."""
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            return [tally(signs, claims[signs.claim]) for signs in ROWS]
        finally:
            set_hypothesis_home_dir(None)


def tally(signs: SignPattern, claim: Claim) -> SignCounts:
    """Failures are rare, so a range of K that is said to fail gets further rounds until one is drawn."""
    found = SignCounts(signs, Counter(), {})
    _draw(found, claim, "any", 0)
    for factor in signs.failing:
        for seed in range(1, _MOST_ROUNDS):
            if factor not in found.examples:
                _draw(found, claim, "small" if factor == "K < 1" else "large", seed)
    return found


def _draw(found: SignCounts, claim: Claim, factor: Literal["any", "large", "small"], seed: int) -> None:
    import hypothesis

    from strategies import covered_problems

    sizes, signs = hypothesis.strategies.integers(2, 4), found.signs
    problems = covered_problems(sizes, factor=factor, signed_costs=signs.signed_costs, signed_risks=signs.signed_risks)

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=_CASES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(problems)
    def count(drawn: CoveredProblem) -> None:
        column = "K < 1" if drawn.factor < 1 else "K > 1" if drawn.factor > 1 else "K = 1"
        point = point_of(claim, named(drawn))
        outcome = judge(claim.problem, point).outcome
        found.outcomes[column, outcome] += 1
        if outcome == "fails":
            values = witness(claim.problem, point).assignments
            found.examples[column] = min(found.examples.get(column, values), values, key=len)

    count()


def named(drawn: CoveredProblem) -> dict[str, Any]:
    """By the names that the notes use."""
    grid, size = set(drawn.grid), len(drawn.risks)
    return {"M": size, "A": drawn.risks, "c": drawn.costs, "G": grid, "K": drawn.factor, "lam": drawn.weight}


def point_of(claim: Claim, values: dict[str, Any]) -> Point:
    return {var: _term(values[var.name]) for var in claim.variables}


def _term(value: Any) -> Term:
    if isinstance(value, list | set):
        return App("list" if isinstance(value, list) else "set", tuple(map(_term, value)))
    return value if isinstance(value, Term) else Num(Fraction(value))
