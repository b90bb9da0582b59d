"""A goal about finitely many points."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from verify.kernel.theorems import Theorem, tautology
from verify.language.logic import comparison, conj, eq, implies, le
from verify.language.sorts import is_number
from verify.language.terms import Bind, Term, app, is_call
from verify.prover.context import Context
from verify.prover.inference import all_proved, by_cases, detached
from verify.prover.rules.convexity.gram import Gram, is_unknown
from verify.prover.rules.convexity.ground import Interpolation
from verify.prover.rules.convexity.inequalities import Inequalities
from verify.prover.rules.convexity.sizes import consequences, sizes_in, squared
from verify.prover.rules.convexity.triangles import triangles
from verify.prover.schemas import by_schema

DEEPEST = 10  # context in which cases are still split
LEMMA_COST = 3.0  # against 1 for a law, since a lemma has to be proved too


def at_points(context: Context, goal: Term, level: int) -> Theorem | None:
    """Level 1 has the laws and the library. Level 2 also hands what they give to arithmetic, with the norms."""
    ground = context.recall((Interpolation, goal), lambda: Interpolation(context, goal))
    if not comparison(goal):
        return ground.plainly(goal)
    prover = context.recall((Points, goal), lambda: Points(ground, goal))
    wanted, reasons = ground.rewritten(goal)
    theorem = context.recall((Points.by_squares, goal), lambda: prover.by_squares(wanted))
    if not theorem and level > 1:
        theorem = prover.by_arithmetic(wanted)
    if not theorem and (pole := prover.gram.pole) and eq(pole, 0) not in context.formulas and context.depth < DEEPEST:
        prover.gram.pole = None
        return by_cases(context, goal, [eq(pole, 0)], either_way)
    return theorem and tautology(goal, theorem, *reasons)


def either_way(context: Context, goal: Term) -> Theorem | None:
    return at_points(context, goal, 2)


class Points:
    def __init__(self, ground: Interpolation, goal: Term) -> None:
        self.ground, self.found = ground, Inequalities(ground, goal)
        self.facts = [fact for fact in self.found.of_laws() if _is_arithmetic(fact.conclusion)]
        self.lemmas: list[Theorem] | None = None
        self.scalars = ground.scalars
        numbers, known = set[Term](), set[Term]()
        for point in self.found.points:
            poly = self.scalars.algebra.value(point.body if isinstance(point, Bind) else point)
            for powers in poly.terms:
                if is_number(point) and len(powers) == 1 and powers[0][1] == 1:
                    numbers.add(powers[0][0])
                elif isinstance(point, Bind):
                    known.update(atom for atom, _ in powers if point.var not in atom.free and is_unknown(atom))
        if known:  # a step size depends on values, so what is known of those is a fact about parameters
            signs = [fact for fact in self.facts if all(a in known or not is_unknown(a) for a in self._atoms(fact))]
            self.scalars = self.scalars.knowing(*signs)
        if numbers:
            self.facts += [fact for fact in self.scalars.facts if numbers.intersection(self._atoms(fact))]
        self.gram = Gram(self.scalars, numbers, sorted(known, key=lambda atom: atom.order))

    def _atoms(self, fact: Theorem) -> Sequence[Term]:
        gap = self.scalars.gap(fact.conclusion)
        return gap[1].atoms if gap else [fact.conclusion]

    def _rows(self, facts: Iterable[Theorem], cost: float) -> list[tuple[Theorem, float]]:
        plain = (consequences(self.scalars, fact) if sizes_in(fact.conclusion) else [fact] for fact in facts)
        return [(fact, cost) for found in plain for fact in found if not sizes_in(fact.conclusion)]

    def _library(self) -> list[Theorem]:
        if self.lemmas is None:
            self.lemmas = self.found.of_library()
        return self.lemmas

    def by_squares(self, goal: Term) -> Theorem | None:
        if theorem := self.scalars.deduce(goal) if not is_unknown(goal) else self.ground.facts.get(goal):
            return theorem
        if not (sides := comparison(goal)):
            return None
        op, small, large = sides
        if op == "eq" or (op == "le" and is_call(small, "abs") and not sizes_in(large)):
            if op == "eq":
                rule = by_schema(lambda a, b: implies(conj(le(a, b), le(b, a)), eq(a, b)), small, large)
            else:
                rule = by_schema(
                    lambda a, b: implies(conj(le(a, b), le(-a, b)), le(app("abs", a), b)), *small.parts, large
                )
            halves = all_proved(map(self.by_squares, rule.conclusion.parts[0].parts))
            return detached(rule, *halves) if halves else None
        if found := squared(self.scalars, goal):
            sign = self.ground.plainly(le(0, found.factor)) or self._by_norms(le(0, found.factor), ())
            theorem = sign and self.by_squares(found.formula)
            return sign and theorem and detached(found.back, sign, theorem)
        if sizes_in(goal) and not self.gram.known:
            return None
        rows = self._rows(self.facts, 1)
        theorem = self.gram.prove(goal, rows)
        if not theorem and self._library():
            return self.gram.prove(goal, rows + self._rows(self._library(), LEMMA_COST))
        return theorem

    def by_arithmetic(self, goal: Term) -> Theorem | None:
        return self._by_norms(goal, ()) or (self._by_norms(goal, self._library()) if self._library() else None)

    def _by_norms(self, goal: Term, lemmas: Iterable[Theorem]) -> Theorem | None:
        facts = [*self.facts, *lemmas]
        if sizes_in(goal) or not is_unknown(goal):
            stated = [fact.conclusion for fact in facts]
            sides = triangles(self.ground, goal, stated)
            if sides and (theorem := self.scalars.deduce(goal, *facts, *sides)):
                return theorem
            facts += self.found.of_norms([goal, *stated])
        return self.scalars.deduce(goal, *facts, level=1)


def _is_arithmetic(formula: Term) -> bool:
    return bool(comparison(formula)) or is_call(formula, "or", "not", "implies")
