"""Whether a point is a counterexample to a claim, and how to show that it is."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from flint import fmpq

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import MAX_RANGE, Misfit, Scope
from verify.evaluate.reals import Number
from verify.language.claims import Point, Problem
from verify.language.definedness import defined
from verify.language.distributions import LAWS
from verify.language.logic import eq
from verify.language.sorts import includes, is_finite, sort_of
from verify.language.terms import App, Bind, Term, Var, app, is_call, substitute, subterms
from verify.language.unfolding import definition_of, is_shorthand, longhand

TRIED_AT_EACH_END = 200  # of a range that is too long to go through


@dataclass(frozen=True)
class Judgement:
    outcome: Literal["excluded", "holds", "fails", "undefined", "undecided"]
    reason: str = ""  # why it is undecided, or why a value does not fit its variable
    term: Term | None = None  # the hypothesis that excludes the point, or the term with no value


def judge(problem: Problem, point: Point) -> Judgement:
    if problem.limit:
        return Judgement("undecided", "no single point settles a claim about a limit")
    scope = Scope.at(point)
    try:
        for var in problem.variables:
            _check_type(var, point, scope)
        problem = under_named_laws(problem, point)
    except Misfit:
        return Judgement("excluded", f"the value of {var.name} is not of its type", var)
    except Undefined:
        return Judgement("excluded", f"the value of {var.name} is undefined", var)
    except Undecided as doubt:
        return Judgement("undecided", str(doubt))
    unsure = None
    for hypothesis in problem.hypotheses:
        found = _judged(hypothesis, scope)
        if found.outcome == "undecided":
            unsure = unsure or found
        elif found.outcome != "holds":
            return Judgement("excluded", term=hypothesis)
    return unsure or _judged(problem.conclusion, scope)


def _check_type(var: Var, point: Point, scope: Scope) -> None:
    if not _is_derived(var, point):
        scope.law(var) if var.sort.chance else scope.settled(var)
        return
    value = point[var]
    if not includes(var.sort, sort_of(value)) or any(own.sort.is_sample for own in value.free):
        raise Misfit(var)
    declared, ends = var.sort.bounds, sort_of(value).bounds
    if not value.free <= _named(point) or len(declared) != len(ends):
        raise Misfit(var)
    if not all(scope.value(eq(*pair)) for pair in zip(declared, ends)):
        raise Misfit(var)


def _named(point: Point) -> set[Var]:
    drawn = (var for var in point if var.sort.chance)
    return {var for var in drawn if any(is_call(part, *LAWS) for part in subterms(point[var]))}


def _is_derived(var: Var, point: Point) -> bool:
    return var.sort.chance == "random" and var in point and bool(point[var].free)


def under_named_laws(problem: Problem, point: Point) -> Problem:
    """With a value such as `Y = X^2` written in. Outcomes cannot be listed, so "surely" is a probability of 1."""
    if not _named(point):
        return problem
    derived = {var: value for var, value in point.items() if _is_derived(var, point)}
    scope, needed = Scope.at(point), [defined(value) for value in derived.values()]

    def restated(formula: Term) -> Term:
        formula = substitute(formula, derived)
        return eq(app("P", formula), 1) if scope.is_spread(formula) else formula

    hypotheses = tuple(map(restated, (*problem.hypotheses, *needed)))
    kept = tuple(var for var in problem.variables if var not in derived)
    return replace(problem, variables=kept, hypotheses=hypotheses, conclusion=restated(problem.conclusion))


def confirmed(problem: Problem, point: Point | None) -> Point | None:
    """A point that the search offers, if the conclusion does fail or have no value there."""
    return point if point is not None and judge(problem, point).outcome in ("fails", "undefined") else None


def _judged(formula: Term, scope: Scope) -> Judgement:
    try:
        try:
            return Judgement("holds" if scope.holds(formula) else "fails")
        except Undecided:
            if failing_part(formula, scope) is None:
                raise
            return Judgement("fails")
    except Undefined as error:
        return Judgement("undefined", term=error.term)
    except Undecided as doubt:
        return Judgement("undecided", str(doubt))


def failing_part(formula: Term, scope: Scope) -> tuple[Term, Scope] | None:
    """A false part that keeps the formula from holding, and its scope. The whole need not be within reach."""
    for _, outcome in scope.outcomes(formula):
        if found := _descend(formula, outcome):
            return found
    return None


def _descend(formula: Term, scope: Scope) -> tuple[Term, Scope] | None:
    with suppress(Undecided):
        if scope.settled(formula) is True:
            return None
    parts: Iterable[tuple[Term, Scope]]
    match formula:
        case App("and" | "chain", args):
            parts = ((arg, scope) for arg in args)
        case App("implies", (premise, conclusion)):
            parts = [(conclusion, scope)] if scope.settled(premise) else []
        case Bind("all") if definition := definition_of(formula):  # over an interval, or `a..oo`
            return _descend(definition, scope)
        case Bind("all", body=body):
            parts = ((body, inner) for _, inner in scope.admitted(formula, _candidates(formula, scope)))
        case _ if is_shorthand(formula):
            return _descend(longhand(formula), scope) and (formula, scope)
        case _:
            return None if scope.settled(formula) else (formula, scope)
    doubt = None
    for part, inner in parts:
        try:
            if found := _descend(part, inner):
                return found
        except Undecided as error:
            doubt = error
        except Undefined:
            if doubt is None:
                raise
            raise doubt from None  # the doubtful part may be what guards this one
    if doubt:
        raise doubt
    return None if scope.settled(formula) else (formula, scope)


def _candidates(binder: Bind, scope: Scope) -> Iterable[Number]:
    if not is_finite(binder.domain):
        return scope.instances(binder)[0]
    domain = scope.value(binder.domain)
    if not isinstance(domain, range):
        return domain
    return map(fmpq, [*domain[:TRIED_AT_EACH_END], *domain[-TRIED_AT_EACH_END:]] if domain[MAX_RANGE:] else domain)
