"""What `induct on n from start` proves.

If the goal is an `all` over `n`, the induction runs over that. If `n` is a variable of the claim, it keeps its value,
as do the hypotheses and the lengths of sequences, while a new index runs from `start` up to `n`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.lowering import plain
from verify.kernel.theorems import assume, tautology
from verify.language.claims import Induct, Problem
from verify.language.logic import admits, body_at, conj, conjuncts, forall, implies, le, member
from verify.language.terms import INTS, Bind, Term, Var, app, fresh, is_binder, is_call, names_in, substitute
from verify.prover.written.joints import Closer, cutting
from verify.prover.written.obligations import Goal, Known, StepsInSight, lowered
from verify.search import probe


@dataclass(frozen=True)
class Induction:
    statement: Bind
    kernel: Bind  # the same in the kernel's language
    start: Term
    written: Var  # what the steps call the index
    index: Var
    last: Term | None  # where the goal wants the statement, if the goal is not an `all`

    def goal_at(self, goal: Goal, place: Term) -> Goal:
        return replace(goal, formula=body_at(self.statement, place), wanted=body_at(self.kernel, plain(place)), said="")

    def scope_at(self, outer: StepsInSight, *places: Term) -> StepsInSight:
        scope = outer.inner()
        for place in places:
            scope.learn(Known(admits(self.statement, place), allowed(self.kernel, plain(place))))
        return scope

    def inductive_scope(self, outer: StepsInSight) -> StepsInSight:
        scope = self.scope_at(outer, self.index, self.index + 1)
        scope.learn(Known(body_at(self.statement, self.index), body_at(self.kernel, self.index)))
        scope.introduce(self.index)
        scope.meanings = {**outer.meanings, **_moving(self.written, self.index, outer)}
        final = fresh(Var(f"{self.written.name}_last", self.written.sort), outer.places)
        scope.spellings = {**outer.spellings, outer.read(self.written): final, self.index: self.written}
        return scope

    def conclude(self, scope: StepsInSight) -> list[Closer]:
        """Makes the statement known, and with it the case that the goal wants."""
        scope.learn(Known(self.statement, self.kernel))
        if self.last is None:
            return []
        last = self.last
        given = implies(allowed(self.kernel, last), body_at(self.kernel, last))
        scope.learn(Known(implies(le(self.start, last), body_at(self.statement, last)), given))
        return [cutting(given, lambda: tautology(given, instance(self.kernel, last), assume(self.kernel)))]


def induction_for(step: Induct, scope: StepsInSight, goal: Goal) -> Induction:
    start, formula, last = scope.read(step.start), goal.formula, None
    index = fresh(step.var, [step.var, *scope.places, *names_in(formula, goal.wanted, start)])
    if is_binder(formula, "all") and formula.var is step.var:
        var = index if formula.var in start.free else formula.var
        if is_call(formula.domain, "range"):
            body = implies(substitute(formula.condition, {formula.var: var}), body_at(formula, var))
            statement = forall(var, app("range", start, formula.domain.args[1]), body)
        else:
            inside = (
                substitute(formula.condition, {formula.var: var}) if formula.domain is INTS else admits(formula, var)
            )
            statement = forall(var, INTS, implies(inside, body_at(formula, var)), le(start, var))
    else:
        last = scope.read(step.var)
        span, moved = app("range", start, last), _moving(last, index, scope)
        guard = conj(*_not_inherited(scope, last, member(index, span), moved))
        statement = forall(index, span, implies(guard, substitute(formula, moved)))
    kernel = forall(statement.var, plain(statement.domain), lowered(statement.body), plain(statement.condition))
    return Induction(statement, kernel, start, step.var, index, last)


def _moving(old: Term, index: Var, scope: StepsInSight) -> dict[Term, Term]:
    """The substitution of the index for a variable. The sequences whose ranges name it stay as they are."""
    return {**{var: var for var in scope.places if var.sort.bounds}, old: index}


def _not_inherited(scope: StepsInSight, last: Term, inside: Term, moved: dict[Term, Term]) -> list[Term]:
    """The hypotheses about `n` that may fail at a smaller index, and so must be assumed there."""
    given = tuple(known.formula for known in scope.since(0) if known.hypothesis is not None or known.always_seen)
    parts = [substitute(part, moved) for formula in given for part in conjuncts(formula) if last in part.free]
    free = inside.free.union(*(formula.free for formula in given))
    variables = tuple(var for var in (*scope.places, moved[last]) if var in free and isinstance(var, Var))
    return [part for part in parts if probe(Problem(variables, (*given, inside), part)) is not None]
