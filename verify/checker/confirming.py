"""Judging a point that is beyond the evaluator. What it cannot decide there, the kernel has to prove."""

from __future__ import annotations

from dataclasses import replace

from verify.budget import Budget
from verify.evaluate.judgements import Judgement, judge
from verify.evaluate.witnesses import described
from verify.kernel.certificates import proves
from verify.kernel.lowering import plain
from verify.language.abbreviations import abbreviated
from verify.language.analysis import at_values, is_endless
from verify.language.claims import Point, Problem
from verify.language.definedness import defined
from verify.language.distributions import LAWS
from verify.language.functions import FUNCTIONS
from verify.language.logic import comparison, conjuncts, eq, negate
from verify.language.sorts import includes, is_number, sort_of
from verify.language.terms import TRUE, App, Num, Sort, Term, Var, app, is_binder, is_call, substitute, subterms
from verify.language.typesetting import math
from verify.language.vectors import rebased
from verify.prover import prove
from verify.prover.attempts import closed_value
from verify.prover.rulebook import TOP_LEVEL
from verify.results import Witness
from verify.store.proofs import proof_of
from verify.store.replay import Sources

_UNDECIDED = Judgement("undecided", "the claim was neither proved nor refuted there")
_PLAIN = (
    *FUNCTIONS,
    "add",
    "sub",
    "mul",
    "div",
    "neg",
    "pow",
    "and",
    "or",
    "not",
    "chain",
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
)


def judge_by_proof(problem: Problem, point: Point, budget: Budget) -> Judgement:
    if any(var.sort.chance for var in problem.variables):
        return _under_named_laws(problem, point, budget)
    values = _closed_values(problem, point, budget)
    if values is None:
        return _UNDECIDED
    for hypothesis in problem.hypotheses:
        for part in conjuncts(hypothesis):
            if (outcome := _outcome(at_values(part, values), budget, likely=True)) != "holds":
                return _UNDECIDED if outcome == "undecided" else Judgement("excluded", term=hypothesis)
    undecided = None
    for part in conjuncts(problem.conclusion):
        outcome = _outcome(at_values(part, values), budget, likely=False)
        if outcome == "fails" or (outcome == "undefined" and not undecided):
            return Judgement("fails" if outcome == "fails" else "undefined", term=part)
        undecided = undecided or (_UNDECIDED if outcome == "undecided" else None)
    return undecided or Judgement("holds")


def _under_named_laws(problem: Problem, point: Point, budget: Budget) -> Judgement:
    """The conclusion fails if its negation follows from the laws alone.

    It may speak of probabilities only. A proof takes the means that it writes to be finite, and these are.
    """
    laws = {var: point.get(var, TRUE) for var in problem.variables if var.sort.chance}
    values = {var: point[var] for var in problem.variables if var not in laws and var in point}
    denial = negate(substitute(problem.conclusion, values))
    if not all(var.sort.chance == "random" and is_call(law, *LAWS) and not law.free for var, law in laws.items()):
        return _UNDECIDED
    if not (all(map(is_number, problem.variables)) and denial.free <= laws.keys() and _is_of_probabilities(denial)):
        return _UNDECIDED
    if judge(replace(problem, conclusion=TRUE), point).outcome != "holds":
        return _UNDECIDED
    given = tuple(app("follows", var, law) for var, law in laws.items())
    is_refuted = _is_proved(Problem(tuple(laws), given, denial), budget)
    return Judgement("fails", term=problem.conclusion) if is_refuted else _UNDECIDED


def _is_of_probabilities(formula: Term) -> bool:
    """Whether each random variable stands in a `P` of an event that is made of comparisons."""
    match formula:
        case App("P", (event,)):
            return all(isinstance(part, Num | Var) or is_call(part, *_PLAIN) for part in subterms(event))
        case Var(_, sort):
            return not sort.chance
    return all(map(_is_of_probabilities, formula.parts))


def _closed_values(problem: Problem, point: Point, budget: Budget) -> Point | None:
    """The point, with each sequence under its declared indices, if each value is shown to be of its type."""
    if any(var not in point or point[var].free or var.sort.chance for var in problem.variables):
        return None
    finite = tuple(var for var in problem.variables if not (is_endless(var.sort) or var.sort.argument))
    if judge(Problem(finite, (), TRUE), {var: point[var] for var in finite}).outcome != "holds":
        return None
    values: Point = {}
    for var in problem.variables:
        sort, value = var.sort.mapped(lambda end: substitute(end, values)), point[var]
        if _has_inner_ranges(sort) or not includes(sort, sort_of(value)):
            return None
        if var not in finite:
            is_alike = not sort.low or (
                is_endless(sort_of(value)) and _is_shown(eq(sort.low, sort_of(value).bounds[0]), budget)
            )
            if not (is_alike and _is_shown(defined(value), budget)):
                return None
        values[var] = rebased(value, sort.low) if sort.kind == "seq" and sort.low and var in finite else value
    return values


def _has_inner_ranges(sort: Sort) -> bool:
    return any(inner and inner.bounds for inner in (sort.item, sort.argument))


def _outcome(formula: Term, budget: Budget, likely: bool) -> str:
    """Of a formula with no variable. What is `likely` is tried first."""
    if (outcome := judge(Problem((), (), formula), {}).outcome) != "undecided":
        return outcome
    if likely:
        return "holds" if _is_shown(formula, budget.share(0.6)) else "undecided"
    if _is_shown(negate(formula), budget.share(0.85)):
        return "fails"
    needs = [each for each in conjuncts(defined(formula)) if is_binder(each, "integrable", "summable", "any")]
    if any(_is_shown(negate(each), budget.share(0.5), 1) for each in needs):
        return "undefined"
    return "holds" if _is_shown(formula, budget.share(0.3)) else "undecided"


def _is_shown(formula: Term, budget: Budget, level: int = TOP_LEVEL) -> bool:
    problem = Problem((), (), formula)
    if (outcome := judge(problem, {}).outcome) != "undecided":
        return outcome == "holds"
    return _is_proved(problem, budget, level)


def _is_proved(problem: Problem, budget: Budget, level: int = TOP_LEVEL) -> bool:
    question, may_skip = proof_of(problem, Sources(library=False)), budget.origin.skips == "searches"
    theorem = question.answered(budget, lambda: prove(problem, budget, False, level), may_skip, level).theorem
    return theorem is not None and proves(theorem, problem) and not theorem.citations


def proved_witness(problem: Problem, point: Point, found: Judgement, budget: Budget) -> Witness:
    """The closed forms of the two sides are for people. The verdict rests on the theorem."""

    def say(term: Term) -> str:
        return str(abbreviated(term, problem.definitions))

    part, values = found.term or problem.conclusion, _closed_values(problem, point, budget) or {}
    evaluation = [f"{say(part)} is false" if found.outcome == "fails" else f"{say(part)} has no value"]
    for name, side in zip(("left", "right"), part.parts if comparison(part) else ()):
        if (closed := closed_value([], plain(at_values(side, values)), budget.share(0.5))) and not closed.free:
            evaluation.append(f"{name} side: {described(closed)}")
    shown = {var.name: math(point[var]) for var in problem.variables}
    return Witness(shown, tuple(evaluation), tuple(f"{say(each)} holds" for each in problem.hypotheses))
