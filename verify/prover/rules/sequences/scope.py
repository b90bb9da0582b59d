"""What the methods for sequences work in. Unlike a `Context`, a scope costs almost nothing to enter."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import normal_form, solved
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, assume, tautology
from verify.language.logic import member
from verify.language.printing import show
from verify.language.sorts import sort_of
from verify.language.terms import Bind, Term, Var, is_binder, rebuild, substitute, variables
from verify.prover import sign_oracle
from verify.prover.context import Context, Kept, gap_of, parts, recalled
from verify.prover.display import readable
from verify.prover.indices import is_opaque, outer_parts
from verify.prover.solver import STEPS

LEAST_WORK = 1.5

Method: TypeAlias = Callable[["Scope", Term, int], Theorem | None]
Describer: TypeAlias = Callable[["Scope", Bind], Iterable[Theorem]]


class Play(NamedTuple):
    """A method, the depth that a goal must be allowed for it to be tried, and its share of the time left."""

    method: Method
    depth: int
    share: float


class Workshop:
    """What all the scopes within one context share."""

    def __init__(self, context: Context, plays: Sequence[Play], describe: Describer) -> None:
        self.context, self.plays, self.describe = context, plays, describe
        self.level = 0  # at which the scalar tactics are asked
        self.algebra = Algebra(self._scalar_sign, context.algebra)
        self.memory: dict[Hashable, Any] = {}
        self.scalar_contexts: dict[frozenset[Term], Context] = {}
        self._hidden: dict[Term, Term] = {}
        self.meanings: dict[Var, Term] = {}

    def _scalar_sign(self, atom: Term) -> Theorem | None:
        return None if any(map(is_opaque, outer_parts(atom))) else sign_oracle.find(self.context, atom)

    def hidden(self, term: Term) -> Term:
        """A normal form with a variable for each opaque part. It is named as that part reads, for the accounts."""
        if term not in self._hidden:
            if is_opaque(term):
                var = self._hidden[term] = self.context.fresh(Var(show(readable(term)), sort_of(term)))
                self.meanings[var] = term
            else:
                self._hidden[term] = rebuild(term, self.hidden)
        return self._hidden[term]

    def revealed(self, term: Term) -> Term:
        return substitute(term, {var: self.meanings[var] for var in term.free if var in self.meanings})


class Scope:
    def __init__(self, shop: Workshop, theorems: Iterable[Theorem], parent: Scope | None = None) -> None:
        self.shop, self.parent, self.session, self.algebra = shop, parent, shop.context.session, shop.algebra
        theorems = [part for theorem in theorems for part in parts(theorem)]
        self.stated: list[Theorem] = [*(parent.stated if parent else ()), *theorems]
        self.written = [fact.conclusion for fact in self.stated]
        self.news = [part for theorem in theorems for part in parts(self.normalised(theorem))]
        self.facts: list[Theorem] = [*(parent.facts if parent else ()), *self.news]  # in normal form
        self._kept: dict[Hashable, Any] = {}

    def knowing(self, *theorems: Theorem) -> Scope:
        return self.recall(theorems, lambda: Scope(self.shop, theorems, self)) if theorems else self

    def assuming(self, *formulas: Term) -> Scope:
        return self.recall(formulas, lambda: self.knowing(*map(assume, formulas)))

    def without(self, fact: Theorem) -> Scope:
        others = [other for other in self.facts if other.conclusion is not fact.conclusion]
        return self.recall((self.without, fact), lambda: Scope(self.shop, others))

    def fresh(self, like: Var) -> Var:
        return self.shop.context.fresh(like)

    def inside(self, binder: Bind) -> tuple[Scope, Var]:
        """An arbitrary member of the binder's domain. Names are used again, so that scalar work can be shared."""
        sort, taken = binder.var.sort, variables(binder, *self.written)
        pool = (self.shared((sort, n), partial(self.fresh, Var("kjl"[n % 3], sort))) for n in count())
        var = next(var for var in pool if var not in taken)
        return self.assuming(member(var, binder.domain)), var

    def recall(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        return recalled(self._kept, key, compute)

    def shared(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Like `recall`, for what does not depend on the facts."""
        return recalled(self.shop.memory, key, compute)

    def trying(self, share: float) -> AbstractContextManager[None]:
        """A block with a share of the time left. Shares of shares would be too short for any scalar proof."""
        budget = self.session.budget
        budget.check()
        return self.session.within(budget.at_most(max(share * budget.left, LEAST_WORK)))

    def prove(self, goal: Term, depth: int) -> Theorem | None:
        """The goal, by any method that needs no more than this depth."""

        def attempt(play: Play) -> Theorem | None:
            with self.trying(play.share):
                return play.method(self, goal, depth)
            return None

        for play in self.shop.plays:
            if play.depth <= depth:
                key = (play, goal, self.shop.level, depth)
                if theorem := self.recall(key, lambda: attempt(play)):  # noqa: B023
                    return theorem if theorem.conclusion is goal else tautology(goal, theorem)
        return None

    def described(self, fold: Bind) -> list[Theorem]:
        """The signs of a sum or product. They are sought in the outermost scope that knows as much of its terms."""
        if self.parent and not self._tells_of(fold):
            return self.parent.described(fold)
        return self.recall((self.described, fold), lambda: list(self.shop.describe(self, fold)))

    def _tells_of(self, fold: Bind) -> bool:
        assert self.parent
        older = frozenset[Var]().union(*(fact.conclusion.free for fact in self.parent.facts))
        return any(is_binder(fact.conclusion, "all") or fact.conclusion.free & fold.free - older for fact in self.news)

    def normal(self, term: Term) -> Term:
        return self.algebra.normal(term)

    def equivalence(self, formula: Term) -> Theorem:
        return self.shared((normal_form, formula), lambda: normal_form(self.algebra, formula))

    def normalised(self, theorem: Theorem) -> Theorem:
        return tautology(self.normal(theorem.conclusion), theorem, self.equivalence(theorem.conclusion))

    def restated(self, goal: Term, theorem: Theorem | None) -> Theorem | None:
        """The goal, from a theorem with the same normal form."""
        return theorem and tautology(goal, self.equivalence(goal), self.normalised(theorem))

    def routine(self, goal: Term, *facts: Theorem) -> Theorem:
        """A step that is known to follow from the facts by a little arithmetic."""
        theorem = solved(self.algebra, goal, facts, "smt", STEPS[1], self.session.budget)
        if not isinstance(theorem, Theorem):
            raise Refused(f"{goal} is not shown")
        return theorem

    def gap(self, formula: Term) -> tuple[str, Poly] | None:
        return gap_of(self.algebra, formula)
