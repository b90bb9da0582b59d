"""Theorems, and the rules that need no knowledge of numbers.

A theorem says: at all values of the free variables, if its hypotheses and its debts are true then so is its conclusion.
A debt is a side condition, such as integrability, that is carried along and paid when the proof is otherwise whole.
In the kernel every term has a value. Off their domains `x/0` is 0, `log(x)` is `log(abs(x))`, a power that is not an
integer one is that of `abs(x)`, and the rest are some fixed numbers, integers where the type says so. A claim's own
notion of definedness enters once, in `statements.py`, as formulas to be proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from verify.budget import spend
from verify.language.claims import Problem
from verify.language.logic import comparison
from verify.language.sorts import includes, is_formula, sort_of
from verify.language.terms import FALSE, TRUE, App, Term, Var, is_call, substitute

Citation: TypeAlias = tuple[tuple[str, str], Problem]  # the key of a claim, and what it was taken to state

Rule = TypeVar("Rule", bound=Callable[..., "Theorem | None"])

RULES: dict[str, Callable[..., Any]] = {}  # those whose arguments are all there is to record
_SEAL = object()


class Refused(Exception):
    """A rule was applied where it does not hold."""


class Inference(NamedTuple):
    """How a theorem was made: the rule, given these arguments, makes it again. Its parents are among them."""

    rule: str
    arguments: tuple[Any, ...]


_UNRECORDED = Inference("", ())


@dataclass(frozen=True, eq=False, init=False, slots=True)
class Theorem:
    hypotheses: frozenset[Term]
    conclusion: Term
    citations: frozenset[Citation]  # the claims that it takes on trust
    account: tuple[str, ...]  # for people; nothing depends on it
    inference: Inference
    debts: frozenset[Term]

    def __init__(self, seal: object, *fields: object) -> None:
        if seal is not _SEAL:
            raise Refused("only the kernel's rules make theorems")
        for name, value in zip(self.__slots__, fields):
            object.__setattr__(self, name, value)

    @property
    def cites(self) -> frozenset[tuple[str, str]]:
        return frozenset(key for key, _ in self.citations)


def genuine(theorem: Theorem) -> Theorem:
    """Refuses a look-alike, such as an instance of a subclass."""
    if type(theorem) is not Theorem:
        raise Refused("only the kernel's rules make theorems")
    return theorem


def grant(
    conclusion: Term,
    premises: Iterable[Theorem] = (),
    *,
    assuming: Iterable[Term] = (),
    dropping: Iterable[Term] = (),
    citing: Iterable[Citation] = (),
    owing: Iterable[Term] = (),
    carrying: Callable[[Term], Term] = lambda debt: debt,
    by: Inference = _UNRECORDED,
) -> Theorem:
    """Make a theorem. Each call of this is a trusted rule, so only the kernel's own modules may import it.

    `carrying` says what becomes of each debt of the premises.
    A rule that is not marked `@rule` says here `by` what it is made.
    """
    if not is_formula(conclusion):
        raise Refused(f"{conclusion} is no formula")
    premises = list(map(genuine, premises))
    hypotheses = frozenset(assuming).union(*(premise.hypotheses for premise in premises)).difference(dropping)
    citations = frozenset(citing).union(*(premise.citations for premise in premises))
    account = tuple(dict.fromkeys(line for premise in premises for line in premise.account))
    debts = frozenset([*owing, *(carrying(debt) for premise in premises for debt in premise.debts)]) - {TRUE}
    return Theorem(_SEAL, hypotheses, conclusion, citations, account, by, debts)


def rule(function: Rule) -> Rule:
    """Has a rule note its arguments on the theorem that it makes."""
    name = function.__name__
    if name in RULES:
        raise ValueError(f"a record could not tell two rules named {name} apart")

    @wraps(function)
    def recording(*args: Any, **named: Any) -> Theorem | None:
        if named:
            args = signature(function).bind(*args, **named).args
        args = tuple([dict(arg) if isinstance(arg, dict) else arg for arg in args])
        theorem = function(*args)
        if theorem is not None and theorem.inference is _UNRECORDED:
            object.__setattr__(theorem, "inference", Inference(name, args))
        return theorem

    RULES[name] = recording
    return cast(Rule, recording)


def explained(theorem: Theorem, line: str) -> Theorem:
    """The same theorem, with a line at the head of its account."""
    account = (line, *genuine(theorem).account)
    stated = theorem.hypotheses, theorem.conclusion, theorem.citations
    return Theorem(_SEAL, *stated, account, theorem.inference, theorem.debts)


@rule
def assume(formula: Term) -> Theorem:
    return grant(formula, assuming=[formula])


@rule
def discharge(theorem: Theorem, hypothesis: Term) -> Theorem:
    """`hypothesis implies conclusion`, no longer assuming the hypothesis. A debt is due only where that holds."""

    def guarded(debt: Term) -> Term:
        is_of_use = not any(var.sort.chance for var in hypothesis.free) and hypothesis.free & debt.free
        return App("implies", (hypothesis, debt)) if is_of_use else debt

    return grant(App("implies", (hypothesis, theorem.conclusion)), [theorem], dropping=[hypothesis], carrying=guarded)


@rule
def paid(theorem: Theorem, *proofs: Theorem) -> Theorem:
    """Without the debts that the proofs show."""
    shown, anew = {genuine(proof).conclusion for proof in proofs}, [debt for proof in proofs for debt in proof.debts]
    return grant(
        theorem.conclusion, [theorem, *proofs], owing=anew, carrying=lambda debt: TRUE if debt in shown else debt
    )


@rule
def instantiate(theorem: Theorem, values: Mapping[Var, Term]) -> Theorem:
    """Replace variables of any sort, in the hypotheses too. Those with a chance are parts of the probability space."""
    values = dict(values)
    for var, value in values.items():
        if not isinstance(var, Var) or var.sort.chance or not includes(var.sort, sort_of(value)):
            raise Refused(f"{value} is no value for {var}")
    hypotheses = frozenset(substitute(hypothesis, values) for hypothesis in genuine(theorem).hypotheses)
    conclusion = substitute(theorem.conclusion, values)
    debts = frozenset(substitute(debt, values) for debt in theorem.debts)
    return Theorem(_SEAL, hypotheses, conclusion, theorem.citations, theorem.account, _UNRECORDED, debts)


@rule
def tautology(goal: Term, *facts: Theorem) -> Theorem:
    """The goal, if it follows by `and`, `or`, `not` and `implies` alone. It is meant for short steps."""
    if not _closes([(goal, False), *((fact.conclusion, True) for fact in facts)], {TRUE: True, FALSE: False}, []):
        raise Refused(f"{goal} does not follow by logic alone")
    return grant(goal, facts)


Signed = tuple[Term, bool]


def _closes(pending: list[Signed], known: dict[Term, bool], choices: list[list[Signed]]) -> bool:
    """Whether every branch of the tableau meets a contradiction."""
    spend(20)
    known, choices = dict(known), list(choices)
    while pending:
        formula, value = _literal(*pending.pop())
        if formula in known:
            if known[formula] != value:
                return True
            continue
        known[formula] = value
        match formula:
            case App("and" | "chain" | "or" | "implies" as op, args):
                parts = [(arg, value) for arg in args]
                if op == "implies":
                    parts[0] = args[0], not value
                if value == (op in ("and", "chain")):
                    pending += parts
                else:
                    choices.append([_literal(*part) for part in parts])
    undecided = [choice for choice in choices if not any(known.get(part) == value for part, value in choice)]
    open_parts = [[(part, value) for part, value in choice if part not in known] for choice in undecided]
    if not open_parts:
        return False
    first, *rest = sorted(open_parts, key=len)
    return all(_closes([part], known, rest) for part in first)


def _literal(formula: Term, value: bool) -> Signed:
    """One spelling for a formula and its negation."""
    if is_call(formula, "not"):
        return _literal(formula.args[0], not value)
    match comparison(formula):
        case "le", a, b:
            return App("lt", (b, a)), not value
        case "ne", a, b:
            return App("eq", (a, b)), not value
        case op, a, b:
            return App(op, (a, b)), value
    return formula, value
