"""What the checker keeps of a tactic's answer: only what the kernel has shown of this very problem."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.evaluate.witnesses import witness
from verify.kernel.certificates import proves, used
from verify.language.claims import Claim, Point, Problem
from verify.language.logic import conjuncts
from verify.language.terms import TRUE, Term, Var, is_call
from verify.prover import Attempt
from verify.results import Witness

if TYPE_CHECKING:
    from verify.kernel.rates.rules import Refutation


def certified(attempt: Attempt, problem: Problem, claims: Iterable[Claim] = ()) -> Attempt:
    """`claims` may be cited, beside the library. What the proof uses and cites is read off its theorem."""
    theorem = attempt.theorem
    if theorem is None:
        return attempt
    return Attempt(theorem, used(theorem, problem)) if proves(theorem, problem, claims) else Attempt()


def refutes(refutation: Refutation, problem: Problem, at: Point | None = None) -> bool:
    """Whether the kernel has refuted this rate; and if fixed values are given, at those."""
    from verify.kernel.rates.rules import Refutation

    if type(refutation) is not Refutation or refutation.problem != problem:
        return False
    return at is None or all(at.get(var) is value for var, value in refutation.point)


def _course(var: Var, course: Term, n: Var) -> str:
    if is_call(course, "interval"):
        return f"the solution of the recurrence, for which {course.args[0]} <= {var}[{n}] <= {course.args[1]}"
    return f"{var} = {course}"


def rate_witness(refutation: Refutation, remarks: Iterable[str] = ()) -> Witness:
    problem, point = refutation.problem, dict(refutation.point)
    given = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
    facts = tuple(part for part in given if part.free <= point.keys())
    fixed = witness(Problem(tuple(point), facts, TRUE), point)
    where = f"as {refutation.limit.var} -> {refutation.limit.target}"
    if refutation.path:
        where += " along " + ", ".join(_course(var, course, refutation.limit.var) for var, course in refutation.path)
    fault = f"{refutation.undefined} has no value" if refutation.undefined else f"{problem.conclusion} is false"
    eventual = [f"{part} holds far enough out" for part in given if part not in facts]
    return replace(fixed, evaluation=(f"{fault} {where}", *remarks), hypotheses=(*fixed.hypotheses, *eventual))
