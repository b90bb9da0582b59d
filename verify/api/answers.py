"""What the API returns. Each prints as the command does, and displays typeset in a notebook."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from verify.api.questions import symbols_in
from verify.api.witness_values import PythonWitness
from verify.language.claims import Claim
from verify.language.terms import variables
from verify.output.account import entry
from verify.output.explanations import as_pasted, proof_environment
from verify.output.findings import review_lines
from verify.output.text import entry_lines, plain, result_lines, summary_line
from verify.results import Explanation, Math, Result
from verify.reviews.findings import Finding

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, repr=False, kw_only=True)
class Checked(Result):
    """A claim's verdict, with all that backs it. It is true if the claim passed."""

    claim: Claim
    witness: PythonWitness | None = None

    def __bool__(self) -> bool:
        return self.passed

    def substitution(self, expression: sympy.Basic) -> dict[sympy.Basic, Any]:
        """The witness for `subs`, by the expression's own symbols, whatever their assumptions."""
        return self.witness.substitution(symbols_in(expression)) if self.witness else {}

    def __repr__(self) -> str:
        heading, *details = result_lines(self)
        assumed = entry("assume", *(hypothesis.text for hypothesis in self.claim.hypotheses))
        return plain(
            [heading, *entry_lines([*assumed, *entry("show", self.claim.conclusion.text)], indent=5), *details]
        )

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


class Results(tuple[Checked, ...]):
    """The verdicts on several claims, in order. It is true if all passed."""

    @property
    def passed(self) -> bool:
        return all(self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return plain([*(line for result in self for line in result_lines(result)), [], summary_line(self, 0)])

    def _repr_html_(self) -> str:
        from verify.output.report import notebook_cards

        return notebook_cards([(result.claim, result) for result in self])


@dataclass(frozen=True, repr=False)
class Explained:
    """A claim's proof for people. It is true if there is one."""

    result: Checked
    explanation: Explanation

    @property
    def block(self) -> str:
        """A `proof` block by which the checker has proved the claim, or else nothing."""
        return self.explanation.block

    @property
    def latex(self) -> str:
        return proof_environment(self.result, self.explanation) if self else ""

    @property
    def gaps(self) -> int:
        return self.explanation.gaps

    def __bool__(self) -> bool:
        return bool(self.explanation.passages)

    def __repr__(self) -> str:
        return as_pasted(self.result, self.explanation)

    def _repr_html_(self) -> str:
        from verify.output.report import notebook_cards

        return notebook_cards([(self.result.claim, self.result)], self.explanation)


class Review(tuple[Finding, ...]):
    """The findings on a paper's links, in the order of the text. It is true if none is a suspect."""

    @property
    def suspects(self) -> list[Finding]:
        return [finding for finding in self if finding.status == "suspect"]

    def __bool__(self) -> bool:
        return not self.suspects

    def __repr__(self) -> str:
        return plain(review_lines(self))


@dataclass(frozen=True, repr=False)
class ClosedForm:
    """It is true if a value was found and proved to have the property."""

    value: sympy.Basic | None
    certified: bool
    working: tuple[tuple[str, Math | None], ...]
    result: Checked

    @classmethod
    def of(cls, result: Checked, symbols: Mapping[str, sympy.Symbol]) -> ClosedForm:
        """The value is written in the user's own symbols, where there are any."""
        from verify.symbolic import to_sympy

        if not result.derived or (term := result.derived[0].term) is None:
            return cls(None, False, result.derived[0].working if result.derived else (), result)
        value = to_sympy(term, {var: symbols[var.name] for var in variables(term) if var.name in symbols})
        return cls(value, result.derived[0].certified and result.verdict == "proved", result.derived[0].working, result)

    def __bool__(self) -> bool:
        return self.certified

    def __repr__(self) -> str:
        return repr(self.result)

    def _repr_html_(self) -> str:
        return self.result._repr_html_()
