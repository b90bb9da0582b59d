"""Solving hypotheses for the unknown values of a tree, where the search that follows would only sample them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from verify.budget import spend
from verify.language.claims import Point, Problem
from verify.language.logic import conjuncts
from verify.language.terms import App, Num, Term, Var, substitute


def eliminated(problem: Problem, unknowns: Sequence[Var]) -> tuple[Problem, Point]:
    """Without the equations that give one of the unknowns, and the term that then stands for each."""
    solved: Point = {}
    kept = []
    for stated in dict.fromkeys(part for each in problem.hypotheses for part in conjuncts(each)):
        spend(stated.size)
        part = substitute(stated, solved)
        match part:
            case App("eq", (a, b)) if a is b:
                pass
            case App("eq", (a, b)) if found := _isolated(a, b, unknowns) or _isolated(b, a, unknowns):
                solved = {var: substitute(value, found) for var, value in solved.items()} | found
            case _:
                kept.append(stated)
    smaller = replace(
        problem,
        variables=tuple(var for var in problem.variables if var not in solved),
        hypotheses=tuple(dict.fromkeys(substitute(part, solved) for part in kept)),
        conclusion=substitute(problem.conclusion, solved),
    )
    return smaller, solved


def _isolated(side: Term, other: Term, unknowns: Collection[Var]) -> Point:
    """One that occurs in the side alone, under sums and numerical factors."""
    match side:
        case Var() if side in unknowns and side not in other.free:
            return {side: other}
        case App("add", (a, b)):
            return _isolated(b, other - a, unknowns) or _isolated(a, other - b, unknowns)
        case App("sub", (a, b)):
            return _isolated(b, a - other, unknowns) or _isolated(a, other + b, unknowns)
        case App("mul", (Num(factor), a)) if factor:
            return _isolated(a, other / factor, unknowns)
    return {}
