"""What a file says, once it is read: claims and their proofs, with every definition expanded."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from verify.language.terms import Term, Var
from verify.language.unfolding import longhand

Point: TypeAlias = dict[Var, Term]  # closed terms: numbers, `true`, `false`, and `list`, `set` and `law` values
Definitions: TypeAlias = tuple[tuple[str, Term], ...]  # (head as written, such as `J[m]`; body), for display only


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int = 1


@dataclass(frozen=True)
class Limit:
    """`as var -> target uniformly in ... with ... fixed`"""

    var: Var
    target: Literal["oo", "0+"]
    uniform: tuple[Var, ...] = ()
    fixed: tuple[Var, ...] = ()  # those that the user says are; all that are not uniform are too
    tied: tuple[Var, ...] = ()  # to `var`, by the hypotheses, with nothing said of whether they move
    is_implicit: bool = False  # as for `lesssim`: `var` is in no formula, so the claim holds everywhere


@dataclass(frozen=True)
class Problem:
    """Wherever each hypothesis is defined and true, the conclusion is defined and true."""

    variables: tuple[Var, ...]  # every free variable; those in a type's range come before the variable of that type
    hypotheses: tuple[Term, ...]
    conclusion: Term
    limit: Limit | None = None
    definitions: Definitions = field(default=(), compare=False)

    def in_longhand(self) -> Problem:
        return replace(self, hypotheses=tuple(map(longhand, self.hypotheses)), conclusion=longhand(self.conclusion))


@dataclass(frozen=True)
class Statement:
    """A formula with its origin. `text` is as the user wrote it, with definitions still folded."""

    formula: Term
    place: Place
    text: str
    label: str | None = None

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self.label or self.text


@dataclass(frozen=True)
class Derivation:
    """`derive var kind target where side`. For `least` and `greatest`, `target` is what follows `such that`."""

    var: Var
    kind: Literal["solving", "minimizing", "maximizing", "least", "greatest"]
    target: Term
    side: Term
    place: Place
    text: str
    is_uniform: bool = False  # with `always`: one number for all values of the claim's variables


@dataclass(frozen=True)
class Example:
    values: Point
    counter: bool
    place: Place


@dataclass(frozen=True)
class Citation:
    """One name after `by`: the label of a hypothesis or step, or else a claim."""

    name: str
    place: Place
    claim: Claim | None = None
    values: Point = field(default_factory=dict)  # a term of the citing claim for each variable of the cited one


@dataclass(frozen=True)
class Have:
    """`have`, with the steps indented under it. `by` is None where the line has no `by`."""

    statement: Statement
    by: tuple[Citation, ...] | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Calc:
    """Each link is a step. Together they give `result`, which relates the first term to the last."""

    links: tuple[Have, ...]
    result: Statement


@dataclass(frozen=True)
class Take:
    """`take var in domain with formula`. The variable is new to the claim."""

    var: Var
    domain: Term
    statement: Statement
    by: tuple[Citation, ...] | None = None


@dataclass(frozen=True)
class Case:
    statement: Statement
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Cases:
    """A run of `case` blocks. It ends its block, whose goal must follow in each."""

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class For:
    """`for var in domain if condition`. The variable is new to the claim."""

    var: Var
    domain: Term
    condition: Term
    steps: tuple[Step, ...]
    place: Place


@dataclass(frozen=True)
class Induct:
    """`induct on var from start`. It ends its block; the steps indented under it serve the inductive step."""

    var: Var  # free in the block's goal, or bound by the goal's outermost `all`
    start: Term
    steps: tuple[Step, ...]
    place: Place
    by: tuple[Citation, ...] | None = None


Step: TypeAlias = Have | Calc | Take | Cases | For | Induct


@dataclass(frozen=True, eq=False)
class Claim:
    name: str
    place: Place
    variables: tuple[Var, ...]  # ordered as in `Problem`; derived names are not among them
    hypotheses: tuple[Statement, ...]
    conclusion: Statement
    limit: Limit | None = None
    title: str = ""  # for a fact, its source
    is_fact: bool = False
    derivations: tuple[Derivation, ...] = ()
    examples: tuple[Example, ...] = ()
    expected: str = "proved"
    proof: tuple[Step, ...] = ()
    definitions: Definitions = ()
    understood: tuple[tuple[Place, str, str], ...] = ()  # each LaTeX formula: where, as written, as read
    warnings: tuple[tuple[Place, str], ...] = ()
    source: str = ""  # the claim's lines as written

    @property
    def key(self) -> tuple[str, str]:
        """What tells this claim from all others, in any process."""
        return self.place.file, self.name

    @property
    def problem(self) -> Problem:
        formulas = tuple(hypothesis.formula for hypothesis in self.hypotheses)
        return Problem(self.variables, formulas, self.conclusion.formula, self.limit, self.definitions)


@dataclass(frozen=True)
class Document:
    file: str
    claims: tuple[Claim, ...]
    text: str  # the whole file, for the report's prose
