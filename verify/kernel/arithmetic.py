"""The rules of arithmetic: normal forms, and Z3's `unsat`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import z3

from verify.budget import TICKS, Budget, spend
from verify.kernel.algebra import Algebra, genuine_algebra
from verify.kernel.encoding import Encoding
from verify.kernel.polynomials import Monomial
from verify.kernel.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE
from verify.kernel.theorems import Refused, Theorem, grant
from verify.language.logic import eq, iff, negate
from verify.language.sorts import sort_of
from verify.language.terms import FALSE, TRUE, App, Term

Engine: TypeAlias = Literal["smt", "nlsat"]  # the first knows integers; the second is complete for reals

_QUERY_TICKS = 1800
_STEPS_A_TICK = {"smt": 1, "nlsat": 5}
_FEWEST_STEPS = 20_000  # these it gets however little is left, so that a small step of a proof is never cut short
# Z3 does not count its work on algebraic numbers, which can take minutes. So a query has a backstop of its own.
_SPARE_SECONDS, _SLOWDOWN = 3, 5


@dataclass(frozen=True)
class Countermodel:
    """Values of the atoms at which the facts hold and the goal fails. The true atoms may never take them."""

    model: z3.ModelRef
    names: Mapping[Monomial, str]


def normal_form(algebra: Algebra, term: Term) -> Theorem:
    """That a number equals its normal form, or that a formula is equivalent to its own."""
    normal, reasons = genuine_algebra(algebra).traced(lambda: algebra.normal(term))
    match sort_of(term).kind:
        case "bool":
            return grant(iff(term, normal), reasons)
        case "real" | "int":
            return grant(eq(term, normal), reasons)
    raise Refused(f"{term} is neither a number nor a formula")


def evident(algebra: Algebra, goal: Term, facts: Sequence[Theorem] = ()) -> Theorem | None:
    """The goal, if its terms' signs settle it, or it is one of the facts but for spelling and positive factors."""

    def essence(formula: Term) -> Term:
        match algebra.formula(formula):
            case App("lt" | "le" | "eq" as op, (zero, gap)):
                poly = algebra.cleared(algebra.value(gap))
                sign = algebra.sign_of(poly, ask=False)
                settled = sign <= {"lt": POSITIVE, "le": NONNEGATIVE, "eq": NULL}[op]
                return TRUE if settled else algebra.formula(App(op, (zero, poly.term)))
            case App("not", (App("eq", (_, gap)),)) if algebra.sign_of(algebra.value(gap), ask=False) <= NONZERO:
                return TRUE
            case normal:
                return normal

    wanted, reasons = genuine_algebra(algebra).traced(lambda: essence(goal))
    if wanted is TRUE:
        return grant(goal, reasons)
    for fact in facts:
        known, more = algebra.traced(lambda: essence(fact.conclusion))  # noqa: B023
        if known in (wanted, FALSE):
            return grant(goal, [fact, *reasons, *more])
    return None


def solved(
    algebra: Algebra,
    goal: Term,
    facts: Sequence[Theorem],
    engine: Engine,
    steps: int,
    budget: Budget,
    lumped: Collection[Term] = (),
) -> Theorem | Countermodel | None:
    """The goal, if Z3 shows within so many steps that its negation contradicts the facts."""
    encoding = Encoding(genuine_algebra(algebra), engine == "smt", lumped)
    encoding.require(negate(goal))
    for fact in facts:
        encoding.require(fact.conclusion, [fact])
    script = "".join(encoding.declarations) + "".join(f"(assert {text})" for text, _ in encoding.constraints)
    context = z3.Context()  # its own, so that no earlier query can change the answer or the count
    formulas = list(z3.parse_smt2_string(script, ctx=context))
    spend(_QUERY_TICKS + len(script) // 4)

    allowed = min(steps, max(_FEWEST_STEPS, budget.left * TICKS * _STEPS_A_TICK[engine]))

    def check(some: list[z3.BoolRef]) -> tuple[z3.CheckSatResult, z3.Solver]:
        solver = z3.SimpleSolver(context) if engine == "smt" else _nlsat(context).solver()
        seconds = min(budget.seconds_left, _SPARE_SECONDS + _SLOWDOWN * allowed / _STEPS_A_TICK[engine] / TICKS)
        solver.set(rlimit=int(allowed), timeout=max(1, int(1000 * seconds)), unsat_core=True)
        before, outcome = _steps_taken(solver), solver.check(*some)
        taken = int(allowed) if outcome == z3.unknown else _steps_taken(solver) - before
        spend(taken // _STEPS_A_TICK[engine])
        return outcome, solver

    outcome, solver = check(formulas)
    if outcome == z3.sat:
        return Countermodel(solver.model(), encoding.names)
    if outcome != z3.unsat:
        budget.check()
        return None
    core = {formula.get_id() for formula in solver.unsat_core()}
    given = [(formula, reasons) for formula, (_, reasons) in zip(formulas, encoding.constraints, strict=True)]
    needed = [(formula, reasons) for formula, reasons in given if formula.get_id() in core]
    if len(needed) < len(given) and check([formula for formula, _ in needed])[0] != z3.unsat:
        needed = given  # a core is only a hint until it is found contradictory by itself
    return grant(goal, (reason for _, reasons in needed for reason in reasons))


def _steps_taken(solver: z3.Solver) -> int:
    return int(getattr(solver.statistics(), "rlimit_count", 0))


def _nlsat(context: z3.Context) -> z3.Tactic:
    """A new one each time: one that has been used gives up on `ite`."""
    stages = "simplify", "propagate-values", "solve-eqs", "simplify", "tseitin-cnf", "simplify", "nlsat"
    return z3.Then(*stages, ctx=context)
