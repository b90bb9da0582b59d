"""The bridge to the rules for reals: each sum, mean, extremum and element becomes a variable that is named after it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from verify.kernel.algebra import Algebra
from verify.kernel.theorems import Theorem, assume
from verify.language.definedness import Unsupported
from verify.language.printing import show
from verify.language.sorts import sort_of
from verify.language.terms import Sort, Term, Var, fresh, rebuild, substitute, variables
from verify.prover import sign_oracle
from verify.prover.context import Context
from verify.prover.display import readable
from verify.prover.indices import is_opaque, outer_parts
from verify.prover.inference import translated
from verify.prover.numerical import plausible


class Abstraction:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.level = 0  # at which the rules for reals are asked
        self.meanings: dict[Var, Term] = {}
        self._hidden: dict[Term, Term] = {}
        self._contexts: dict[frozenset[Term], Context] = {}

    @cached_property
    def algebra(self) -> Algebra:
        """It knows the signs of scalars alone, which are the same at every index."""

        def sign(atom: Term) -> Theorem | None:
            return None if any(map(is_opaque, outer_parts(atom))) else sign_oracle.find(self.context, atom)

        return Algebra(sign, self.context.algebra)

    def hidden(self, term: Term) -> Term:
        if term not in self._hidden:
            self._hidden[term] = self._hide(term)
        return self._hidden[term]

    def _hide(self, term: Term) -> Term:
        return self._variable(term) if is_opaque(term) else rebuild(term, self.hidden)

    def _variable(self, term: Term) -> Var:
        if sort_of(term).kind not in ("real", "int", "bool"):
            raise Unsupported("a set or a sequence as a whole")
        var = fresh(Var(show(readable(term)), Sort(sort_of(term).kind)), self.meanings)
        self.meanings[var] = term
        return var

    def revealed(self, term: Term) -> Term:
        return substitute(term, {var: self.meanings[var] for var in term.free if var in self.meanings})

    def context_of(self, hidden: Sequence[Term]) -> Context:
        """The context of these formulas. It starts from the largest that has only some of them, to keep its signs."""
        key, outer = frozenset(hidden), self.context
        if key not in self._contexts:
            smaller = (context for formulas, context in self._contexts.items() if formulas < key)
            base = max(smaller, key=lambda context: len(context.facts), default=None)
            self._contexts[key] = Context(outer.session, outer.strategy, map(assume, hidden), base)
            self._contexts[key].depth = 0
        return self._contexts[key]


class Scalars:
    """Some facts, as the rules for reals see them."""

    def __init__(self, abstraction: Abstraction, facts: Iterable[Theorem]) -> None:
        self._abstraction = abstraction
        self.sources: dict[Term, Theorem] = {}  # each fact, by its hidden form
        for fact in facts:
            with suppress(Unsupported):
                self.sources.setdefault(abstraction.hidden(fact.conclusion), fact)

    @cached_property
    def context(self) -> Context:
        return self._abstraction.context_of(list(self.sources))

    def knowing(self, facts: Iterable[Theorem]) -> Scalars:
        return Scalars(self._abstraction, [*self.sources.values(), *facts])

    def plausible(self, goal: Term) -> bool:
        return plausible(self.context, self._abstraction.hidden(goal))

    def prove(self, goal: Term, level: int) -> Theorem | None:
        theorem = self.context.prove(self._abstraction.hidden(goal), level)
        return theorem and self._revealed(goal, theorem)

    def deduce(self, goal: Term, lemmas: Sequence[Theorem], level: int) -> Theorem | None:
        more = self.knowing(lemmas)
        assumed = [assume(formula) for formula in more.sources if formula not in self.sources]
        theorem = self.context.deduce(self._abstraction.hidden(goal), *assumed, level=level)
        return theorem and more._revealed(goal, theorem)

    def _revealed(self, goal: Term, theorem: Theorem) -> Theorem:
        outer, meanings = self._abstraction.context, self._abstraction.meanings
        used = {var: meanings[var] for var in variables(theorem.conclusion, *theorem.hypotheses) if var in meanings}

        def source(formula: Term) -> Theorem:
            return outer.restated(substitute(formula, used), self.sources[formula])

        return outer.restated(goal, translated(theorem, used, source))
