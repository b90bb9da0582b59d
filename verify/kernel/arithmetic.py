"""The rules of arithmetic: normal forms, and Z3's `unsat`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, TypeAlias
from weakref import WeakKeyDictionary

import z3

from verify.budget import TICKS, Budget, Origin, spend
from verify.kernel.algebra import Algebra, genuine_algebra
from verify.kernel.encoding import Encoding
from verify.kernel.polynomials import Monomial
from verify.kernel.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE, Knowledge
from verify.kernel.theorems import Inference, Refused, Theorem, grant
from verify.language.logic import equal, negate
from verify.language.terms import FALSE, TRUE, App, Term

Engine: TypeAlias = Literal["smt", "nlsat"]  # the first knows integers; the second is complete for reals

_Answer: TypeAlias = Literal["sat", "unknown"] | tuple[int, ...]  # or the places of constraints that clash
_answers: WeakKeyDictionary[Origin, dict[tuple[str, Engine, int], _Answer]] = WeakKeyDictionary()  # by claim

_ENCODING_TICKS, _QUERY_TICKS = 300, 1700
_STEPS_A_TICK = {"smt": 1, "nlsat": 7}
_FEWEST_STEPS = 20_000  # these it gets however little is left, so that a small step of a proof is never cut short
# Z3 does not count its work on algebraic numbers, which can take minutes. So a query has a backstop of its own.
_SPARE_SECONDS, _SLOWDOWN = 3, 5
_SPARE_SHARE = 0.05  # of what a short timeout leaves, so that one such query does not take it all


@dataclass(frozen=True)
class Countermodel:
    """Values of the atoms at which the facts hold and the goal fails. The true atoms may never take them."""

    model: Callable[[], z3.ModelRef]
    names: Mapping[Monomial, str]


def normal_form(algebra: Algebra, term: Term) -> Theorem:
    """That a term equals its normal form."""
    normal, reasons = genuine_algebra(algebra).steadily(lambda: algebra.traced(lambda: algebra.normal(term)))
    return grant(equal(term, normal), reasons, by=Inference("normal_form", (Knowledge.of(reasons), term)))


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

    def grounds() -> tuple[tuple[Theorem, ...], list[Theorem]] | None:
        wanted, reasons = algebra.traced(partial(essence, goal))
        if wanted is TRUE:
            return (), reasons
        for fact in facts:
            known, more = algebra.traced(partial(essence, fact.conclusion))
            if known in (wanted, FALSE):
                return (fact,), reasons + more
        return None

    if (found := genuine_algebra(algebra).steadily(grounds)) is None:
        return None
    used, reasons = found
    return grant(goal, [*used, *reasons], by=Inference("evident", (Knowledge.of(reasons), goal, used)))


def solved(
    algebra: Algebra,
    goal: Term,
    facts: Sequence[Theorem],
    engine: Engine,
    steps: int,
    budget: Budget,
    lumped: Collection[Term] = (),
    again: z3.Context | None = None,
) -> Theorem | Countermodel | None:
    """The goal, if Z3 shows within so many steps that its negation contradicts the facts.

    A step that is asked `again`, in that context, is quicker: it rests on all its facts, and no fewer are sought.
    """

    def encoded() -> Encoding:
        encoding = Encoding(algebra, engine == "smt", lumped)
        encoding.require(negate(goal))
        for fact in facts:
            encoding.require(fact.conclusion, fact)
        return encoding

    encoding = genuine_algebra(algebra).steadily(encoded)
    script = "".join(encoding.declarations) + "".join(f"(assert {each.text})" for each in encoding.constraints)
    spend(_ENCODING_TICKS + len(script) // 5)
    allowed = int(min(steps, max(_FEWEST_STEPS, budget.left * TICKS * _STEPS_A_TICK[engine])))
    query, answers = _Query(script, engine, allowed, budget, again), _answers.setdefault(budget.origin, {})
    answer = answers.get((script, engine, allowed)) or query.answer()
    if not budget.is_late:
        answers[script, engine, allowed] = answer
    if answer == "sat":
        return Countermodel(query.model, encoding.names)
    if answer == "unknown":
        budget.check()
        return None
    needed = [encoding.constraints[place] for place in answer]
    used = tuple(each.fact for each in needed if each.fact is not None)
    knowledge = Knowledge.of(reason for each in needed for reason in each.reasons)
    arguments = (knowledge, goal, used, engine, steps, tuple(sorted(lumped, key=lambda atom: atom.order)))
    return grant(goal, [*used, *knowledge.theorems], by=Inference("solved", arguments))


@dataclass
class _Query:
    script: str
    engine: Engine
    steps: int
    budget: Budget
    again: z3.Context | None = None

    @cached_property
    def _formulas(self) -> list[z3.BoolRef]:
        """In a context of their own, so that no earlier query can change the answer or the count."""
        spend(_QUERY_TICKS)
        return list(z3.parse_smt2_string(self.script, ctx=self.again or z3.Context()))

    @cached_property
    def _checked(self) -> tuple[z3.CheckSatResult, z3.Solver]:
        return self._check(self._formulas)

    def _check(self, formulas: list[z3.BoolRef]) -> tuple[z3.CheckSatResult, z3.Solver]:
        context, rate = self._formulas[0].ctx, _STEPS_A_TICK[self.engine]
        solver = z3.SimpleSolver(context) if self.engine == "smt" else _nlsat(context).solver()
        spare = min(_SPARE_SECONDS, _SPARE_SHARE * self.budget.seconds_left)
        seconds = min(self.budget.seconds_left, spare + _SLOWDOWN * self.steps / rate / TICKS)
        solver.set(rlimit=self.steps, timeout=max(1, int(1000 * seconds)), unsat_core=True)
        before, outcome = _steps_taken(solver), solver.check(*formulas)
        spend((self.steps if outcome == z3.unknown else _steps_taken(solver) - before) // rate)
        if outcome == z3.unknown and spare < _SPARE_SECONDS and _steps_taken(solver) - before < self.steps:
            self.budget.origin.was_late |= solver.reason_unknown() in ("timeout", "canceled")
        return outcome, solver

    def answer(self) -> _Answer:
        (outcome, solver), formulas = self._checked, self._formulas
        if outcome != z3.unsat:
            return "sat" if outcome == z3.sat else "unknown"
        if self.again:
            return tuple(range(len(formulas)))
        core = {formula.get_id() for formula in solver.unsat_core()}
        places = tuple(place for place, formula in enumerate(formulas) if formula.get_id() in core)
        if len(places) < len(formulas) and self._check([formulas[place] for place in places])[0] != z3.unsat:
            return tuple(range(len(formulas)))  # a core is only a hint until it is found contradictory by itself
        return places

    def model(self) -> z3.ModelRef:
        outcome, solver = self._checked
        if outcome != z3.sat:
            raise Refused("the clock has cut the query short")
        return solver.model()


def _steps_taken(solver: z3.Solver) -> int:
    return int(getattr(solver.statistics(), "rlimit_count", 0))


def _nlsat(context: z3.Context) -> z3.Tactic:
    """A new one each time: one that has been used gives up on `ite`."""
    stages = "simplify", "propagate-values", "solve-eqs", "simplify", "tseitin-cnf", "simplify", "nlsat"
    return z3.Then(*stages, ctx=context)
