"""What a claim about a limit says, as a formula with ordinary quantifiers.

`f == O(g) as n -> oo uniformly in d` is: for some C and N, for all n >= N and all d that meet the hypotheses,
`abs(f) <= C*abs(g)`. The fixed variables stay free.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.kernel.lowering import plain
from verify.language.claims import Limit
from verify.language.logic import RATES, conj, exists, forall, has_rate, implies, lt
from verify.language.orders import far_out, one_by_one, order_of, written_out
from verify.language.sorts import universe
from verify.language.terms import REALS, Term, Var, is_call, rebuild

# No name in a claim has a space.
CONSTANT, TOLERANCE, THRESHOLD = Var("some constant"), Var("any tolerance"), Var("some threshold")


@dataclass(frozen=True)
class Approach:
    """A limit, with all that moves in it. The variables and the guards are in the kernel's language."""

    limit: Limit
    uniform: Sequence[Var]
    guards: Sequence[Term]  # the premises that name something that moves
    lower: Callable[[Term], Term]  # the kernel's formula for one of the claim's

    def eventually(self, formula: Term) -> Term:
        formula, n = implies(conj(*self.guards), formula), self.limit.var
        for var in reversed(self.uniform):
            formula = forall(var, universe(var.sort), formula)
        late = forall(n, universe(n.sort), formula, far_out(self.limit, THRESHOLD))
        return exists(THRESHOLD, REALS, late, lt(0, THRESHOLD))

    def meaning(self, formula: Term) -> Term:
        return conj(*(self._of_part(part, self.lower) for part in one_by_one(formula)))

    def _of_part(self, part: Term, lower: Callable[[Term], Term]) -> Term:
        if not (order := order_of(part)):
            return self.eventually(self._with_meanings(lower(part)))
        bounded = self.eventually(lower(written_out(part, self.limit, CONSTANT, TOLERANCE)))
        if order == "o":
            return forall(TOLERANCE, REALS, bounded, lt(0, TOLERANCE))
        return exists(CONSTANT, REALS, bounded, lt(0, CONSTANT))

    def _with_meanings(self, formula: Term) -> Term:
        """For a rate under `or`, `not` or a quantifier. Its sides are lowered already."""
        if is_call(formula, *RATES):
            return conj(*(self._of_part(part, plain) for part in one_by_one(formula)))
        return rebuild(formula, self._with_meanings) if has_rate(formula) else formula
