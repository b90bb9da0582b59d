"""The bridge to the scalar tactics: every sum, extremum and element becomes a variable, bound by the instances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import Countermodel, solved
from verify.kernel.encoding import is_huge
from verify.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE, sign_formulas, times
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.definedness import EXTREMA
from verify.language.functions import FUNCTIONS
from verify.language.logic import lt, negate
from verify.language.terms import (
    FALSE,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    is_binder,
    is_call,
    substitute,
    subterms,
    variables,
)
from verify.prover.abstraction import Scalars
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import binders, outer_parts, quantifiers_in, sums_in
from verify.prover.numerical import TrialPoints
from verify.prover.rules.sequences.instances import Instances
from verify.prover.solver import STEPS

PATIENCE = (0.5, 1, 2.5, 3, 6)  # work for a scalar goal at each level, since the next guess may be a better one
MOST_CONDITIONS = 16  # that go to the tactics for exp and log


class Ground:
    """The scalar facts that bear on some normal forms. A formula among them is a goal."""

    def __init__(self, context: Context, terms: Sequence[Term], wide: bool = False, only: Sequence[Term] | None = None):
        self.context, self._hidden = context, context.abstraction.hidden
        self.instances = Instances(context, terms, wide, only)
        known = [fact for fact in self.instances.known.values() if fact.conclusion is not TRUE]
        self.facts = [fact for fact in known if not quantifiers_in(fact.conclusion)]
        self._conditions = [fact for fact in known if fact not in self.facts and not is_binder(fact.conclusion, "all")]
        self._conditions += self.instances.conditional()
        named = quantifiers_in(*(fact.conclusion for fact in self._conditions))
        self._conditions += [fact for fact in known if is_binder(fact.conclusion, "all") and fact.conclusion in named]
        self._names = frozenset[Var]().union(*(self._hidden(term).free for term in terms))

    @cached_property
    def _bearing(self) -> dict[Term, Theorem]:
        """The facts as scalar formulas, less those that a variable of no other interest can always be made to meet."""
        facts = {self._hidden(fact.conclusion): fact for fact in self.facts}
        kept = self._names.union(*(self._hidden(fact.conclusion).free for fact in self._conditions[:MOST_CONDITIONS]))
        while True:
            pulls = Counter((var, self._pull(formula, var)) for formula in facts for var in formula.free - kept)
            loose = {var for var, pull in pulls if pull and not pulls[var, -pull] and not pulls[var, 0]}
            if not loose:
                return facts
            facts = {formula: fact for formula, fact in facts.items() if loose.isdisjoint(formula.free)}

    def _pull(self, formula: Term, var: Var) -> int:
        """1 if the formula holds once the variable is large enough, -1 if small enough, and otherwise 0."""
        if not is_call(formula, "lt", "le"):
            return 0
        atom = self.context.abstraction.revealed(var)
        line = linear_in(self.context.algebra.value(self.context.abstraction.revealed(formula.parts[1])), atom)
        slope = line and line[0].number
        return (1 if slope > 0 else -1) if slope else 0

    @cached_property
    def scalars(self) -> Scalars:
        return Scalars(self.context.abstraction, self._bearing.values())

    @cached_property
    def algebra(self) -> Algebra:
        """For guesses about scalar terms. It has the context's signs, but does not solve equations for variables."""
        return Algebra(self._sign)

    def _sign(self, atom: Term) -> Theorem | None:
        if lt(0, atom) in self._bearing:
            return assume(lt(0, atom))
        constant, powers = self.scalars.context.algebra.factored(atom)
        sign = times(POSITIVE if constant > 0 else NEGATIVE, self.scalars.context.algebra.monomial_sign(powers))
        formula = sign_formulas(atom).get(sign if constant else NONNEGATIVE)
        return assume(formula) if formula else None

    @cached_property
    def cases(self) -> TrialPoints:
        conditions = self._conditions if len(self._conditions) <= MOST_CONDITIONS else []
        facts = [*self._bearing, *(self._hidden(fact.conclusion) for fact in conditions)]
        return TrialPoints(map(_numeric, facts), variables(*map(_numeric, self._names)))

    def scalar(self, term: Term) -> Term:
        return self._hidden(self.context.normal(term))

    def plausible(self, goal: Term) -> bool:
        """Whether numbers that meet the facts leave it open that the scalar tactics prove a goal."""
        return self.scalar(goal) is TRUE or self.cases.holds(_numeric(self.scalar(goal)))

    def prove(self, goal: Term, level: int | None = None) -> Theorem | None:
        """A goal about the terms that has no quantifier."""
        normal, level = self.context.normal(goal), self.context.abstraction.level if level is None else level
        theorem = self.instances.known.get(normal) or self._proof(normal, level)
        return theorem and tautology(goal, self.instances.closed(theorem), self.context.equivalence(goal))

    def _proof(self, goal: Term, level: int) -> Theorem | None:
        facts, budget = [*self.facts, *self._conditions], self.context.budget
        outcome = solved(self.context.algebra, goal, facts, "smt", STEPS[0], budget)
        if isinstance(outcome, Theorem):
            return outcome
        curved = _is_curved(self._hidden(goal), *self._bearing)
        if isinstance(outcome, Countermodel) and not curved:
            return None
        with self.context.session.within(budget.at_most(max(PATIENCE[level], budget.left / 2))):
            if self.plausible(goal) and (theorem := self.scalars.prove(goal, level)):
                return theorem
        if not level or not self._conditions:
            return None
        if not outcome and isinstance(
            outcome := solved(self.context.algebra, goal, facts, "smt", STEPS[min(level, 3)], budget), Theorem
        ):
            return outcome
        if not curved or len(self._conditions) > MOST_CONDITIONS or quantifiers_in(*(f.conclusion for f in facts)):
            return None
        return self.scalars.knowing(facts).prove(goal, 1)


def _numeric(scalar: Term) -> Term:
    """With the sign of a number for each truth value, so that it can be sampled."""
    return substitute(scalar, {var: lt(0, Var(var.name)) for var in scalar.free if var.sort.kind == "bool"})


def _is_curved(*scalars: Term) -> bool:
    """Whether the scalar tactics know more of some part than Z3 is told."""
    for part in subterms(*scalars):
        match part:
            case App("pow", (_, Num(exponent))) if not is_huge(exponent):
                pass
            case App(op) if op in ("pow", "pi") or op in FUNCTIONS and op not in ("abs", "sqrt"):
                return True
    return False


def ground(context: Context, *terms: Term, wide: bool = False) -> Ground:
    """The same one serves all terms with the same opaque parts and variables."""
    normals = [context.normal(term) for term in terms]
    atoms = frozenset(part for term in normals for part in (*outer_parts(term), *term.free))
    key = tuple(normals) if binders(EXTREMA, *normals) else atoms
    return context.recall((Ground, key, wide), lambda: Ground(context, normals, wide))


def directly(context: Context, goal: Term, wide: bool = False, level: int | None = None) -> Theorem | None:
    """The goal from instances alone. One with quantifiers is denied, and the denial refuted."""
    if not quantifiers_in(context.normal(goal)):
        return ground(context, goal, wide=wide).prove(goal, level)
    denial = negate(goal)
    indices = [var for var in variables(goal) if var.sort.kind == "int"]
    theorem = ground(context.assuming(denial), *indices, wide=wide).prove(FALSE, level)
    return theorem and tautology(goal, discharge(theorem, denial))


def likely(context: Context, goal: Term) -> bool:
    return ground(context, goal).plausible(goal)


def plainly(context: Context, goal: Term, level: int) -> Theorem | None:
    """That an index is in range, or a sum positive, without the facts that have other sums or extrema."""
    normal, stated = context.normal(goal), context.gap(goal)
    is_a_sign = stated and len(stated[1].terms) == 1 and not binders(EXTREMA, normal)
    own = [part for part in subterms(normal) if isinstance(part, Bind)]
    others = (part for part in subterms(*map(context.normal, context.formulas)) if is_binder(part, *EXTREMA, "sum"))
    if own and not is_a_sign or all(part in own for part in others):
        return None
    return Ground(context, [normal], only=own).prove(goal, 0)


def nearby(context: Context, goal: Term, level: int) -> Theorem | None:
    return context.recall((nearby, goal, context.scalar_level), lambda: _told(context, directly(context, goal)))


def without_sums(context: Context, goal: Term, level: int) -> Theorem | None:
    """Where there are sums, other methods are likelier than a wide search."""
    return None if sums_in(context.normal(goal)) else widely(context, goal, level)


def widely(context: Context, goal: Term, level: int) -> Theorem | None:
    return _told(context, directly(context, goal, wide=True, level=min(context.abstraction.level, 1)))


def _told(context: Context, theorem: Theorem | None) -> Theorem | None:
    if theorem and context.gap(theorem.conclusion) and binders(EXTREMA, context.normal(theorem.conclusion)):
        return explained(theorem, "apply the hypotheses where the extrema are attained")
    return theorem
