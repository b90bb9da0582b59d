"""Two sides of the same written shape are compared part by part: `exp(-a) <= exp(-b)` because `b <= a`."""

from __future__ import annotations

from verify.budget import Budget, unmetered
from verify.kernel.theorems import Theorem, explained, instantiate, tautology
from verify.language.logic import comparison, conj, conjuncts, eq, implies, le, lt
from verify.language.terms import App, Term, Var, app, substitute
from verify.prover.context import Context, Session
from verify.prover.inference import all_proved, apart, at_level
from verify.prover.numerical import plausible

A, B, C, D = (Var(f"'{name}") for name in "abcd")
BOTH_RISE = conj(le(A, C), le(B, D))

# When op(A, B) <= op(C, D). The tactics prove each rule the first time that it is used.
RULES: dict[str, list[Term]] = {
    "add": [BOTH_RISE],
    "sub": [conj(le(A, C), le(D, B))],
    "neg": [le(C, A)],
    "mul": [conj(BOTH_RISE, le(0, B), le(0, C)), conj(BOTH_RISE, le(0, A), le(0, D))],
    "div": [conj(le(A, C), eq(B, D), lt(0, D)), conj(le(A, C), le(D, B), lt(0, D), le(0, C))],
    "min": [BOTH_RISE],
    "max": [BOTH_RISE],
    "exp": [le(A, C)],
    "log": [conj(le(A, C), lt(0, A))],
    "sqrt": [conj(le(A, C), le(0, A))],
    "floor": [le(A, C)],
    "ceil": [le(A, C)],
    "pow": [
        conj(le(A, C), eq(B, D), le(0, A), lt(0, B)),
        conj(le(C, A), eq(B, D), lt(0, C), le(B, 0)),
        conj(eq(A, C), le(B, D), le(1, A)),
        conj(eq(A, C), le(D, B), lt(0, A), le(A, 1)),
    ],
}
SMALLEST = 14  # nodes; a smaller goal is quicker left whole
_proved: dict[Term, Theorem | None] = {}


def part_by_part(context: Context, goal: Term, level: int) -> Theorem | None:
    theorem = _compared(context, goal, level) if goal.size >= SMALLEST else None
    return theorem and explained(theorem, "compare the two sides part by part")


def _compared(context: Context, goal: Term, level: int) -> Theorem | None:
    match comparison(goal):
        case "le", App(op, small), App(other, large) if op == other and len(small) == len(large) < 3:
            values = dict(zip((A, B), small)) | dict(zip((C, D), large))
        case _:
            return None
    for premise in RULES.get(op, ()):
        needs = [substitute(need, values) for need in conjuncts(premise)]
        if all(plausible(context, need) for need in needs):
            steps = all_proved(
                context.prove(need, 0) or _compared(context, need, level) or context.prove(need, level)
                for need in needs
            )
            if not steps:
                return None
            statement = implies(premise, le(app(op, *(A, B)[: len(small)]), app(op, *(C, D)[: len(small)])))
            rule = _rule(context, statement)
            return rule and tautology(goal, instantiate(rule, values), *steps)
    return None


@unmetered()
def _rule(context: Context, statement: Term) -> Theorem | None:
    if statement not in _proved:
        own = Context(Session(Budget.of(10), library=False), context.strategy, [])
        _proved[statement] = apart(own, statement, at_level(1))
    return _proved[statement]
