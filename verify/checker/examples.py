"""`example` and `counterexample` lines: values that the author says satisfy the claim, or break it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.checker.decisions import Decision
from verify.checker.options import Options
from verify.evaluate.judgements import Judgement, judge
from verify.evaluate.witnesses import witness
from verify.language.analysis import needs_analysis
from verify.language.claims import Claim, Example, Point, Problem
from verify.language.logic import conjuncts, eq
from verify.language.orders import fixed_variables
from verify.language.sorts import is_number, is_random
from verify.language.terms import TRUE
from verify.results import Witness


@dataclass(frozen=True)
class Flaw:
    """A line that is wrong, though the claim may be true."""

    line: int
    reason: str
    witness: Witness | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


@dataclass
class Tried:
    flaws: list[Flaw]
    notes: list[str]
    settled: bool = False  # by a `counterexample` line


def try_examples(claim: Claim, decision: Decision, budget: Budget) -> Tried:
    """Adds what the lines show to the decision."""
    tried = Tried([], [])
    for example in claim.examples:
        point, line = example.values, example.place.line
        problem = fixed_part(claim.problem)
        found = judge(problem, point)
        if not claim.limit and found.outcome == "undecided" and needs_analysis(problem):
            found = decision.judge_by_proof(point, budget.share(0.8))
        elif not claim.limit:
            decision.record(found.outcome, point)
        elif found.outcome == "holds":
            found = _judge_rate(decision, {var: point[var] for var in problem.variables}, budget.share(0.5))
        if found.outcome == "undecided":
            tried.notes.append(f"line {line}: these values could not be decided, and settle nothing: {found.reason}")
        elif reason := _fault(claim, example, found):
            shown = Witness({}) if needs_analysis(problem) else witness(problem, point)
            is_evaluated = found.outcome == "holds" and not claim.limit
            tried.flaws.append(Flaw(line, reason, shown if is_evaluated else replace(shown, evaluation=())))
        elif example.counter:
            tried.settled = True
    return tried


def fixed_part(problem: Problem) -> Problem:
    """Of a rate, only the variables that stay fixed and the hypotheses on them can be judged at a point."""
    if not problem.limit:
        return problem
    variables = tuple(fixed_variables(problem))
    parts = (part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis))
    return Problem(variables, tuple(part for part in parts if part.free <= set(variables)), TRUE)


def _fault(claim: Claim, example: Example, found: Judgement) -> str:
    kind = "counterexample" if example.counter else "example"
    if found.outcome == "excluded":
        broken = next(
            (each for each in claim.hypotheses if found.term in (each.formula, *conjuncts(each.formula))), None
        )
        why = f"it breaks the hypothesis `{broken.name}`" if broken else found.reason
        return f"this is no {kind}: {why}"
    if found.outcome == "holds" and example.counter:
        return "this is no counterexample: the conclusion holds at these values"
    return ""


def _judge_rate(decision: Decision, fixed: Point, budget: Budget) -> Judgement:
    """Only a proof can say what happens in the limit."""
    if (outcome := decision.refute_rate(budget.share(0.5), fixed)) != "none":
        return Judgement(outcome)
    problem = decision.problem
    if all(is_number(var) and not is_random(var) for var in fixed):
        pinned = (*problem.hypotheses, *(eq(var, value) for var, value in fixed.items()))
        there = Decision(replace(problem, hypotheses=pinned), Options())
        there.prove(budget)
        if there.attempt.theorem:
            return Judgement("holds")
    return Judgement("undecided", "the rate was neither proved nor refuted there")
