"""The bridge to the scalar tactics: each mean and each random value becomes a variable that is named after it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from verify.kernel.theorems import Theorem, assume
from verify.language.definedness import Unsupported
from verify.language.sorts import is_number, sort_of
from verify.language.terms import Sort, Term, Var, fresh, rebuild, substitute
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import is_opaque
from verify.prover.numerical import plausible
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.expectation import restated
from verify.prover.rules.probability.random_terms import has_chance, is_mean
from verify.prover.rules.reals.change_of_variable import translated


class Names:
    """Where it can, a variable stands for a mean as the user wrote it: `E(X^2)` reads `Var(X) + E(X)^2`."""

    def __init__(self, context: Context, written: Iterable[Term]) -> None:
        self.context = context
        self.meanings: dict[Var, Term] = {}
        self._hidden: dict[Term, Term] = {}
        for mean in sorted(written, key=lambda mean: mean.order):
            expand(context, mean)
            poly = context.algebra.value(mean)
            for atom in reversed(poly.atoms):
                line = is_mean(atom) and atom not in self._hidden and linear_in(poly, atom)
                if line and line[0].number:
                    own, rest = self._variable(mean), self.hidden(line[1].term)
                    self._hidden[atom] = own if poly.term is atom else (own - rest) / line[0].term
                    self._hidden[mean] = own
                    break

    def hidden(self, term: Term) -> Term:
        if term not in self._hidden:
            self._hidden[term] = self._hide(term) if has_chance(term) else term
        return self._hidden[term]

    def _hide(self, term: Term) -> Term:
        if not is_opaque(term):
            return rebuild(term, self.hidden)
        expand(self.context, term)
        normal = self.context.algebra.normal(term)
        return self._variable(term) if normal is term else self.hidden(normal)

    def _variable(self, term: Term) -> Var:
        if not is_number(term) and sort_of(term).kind != "bool":
            raise Unsupported("a random set")
        var = fresh(Var(str(term), Sort(sort_of(term).kind)), self.meanings)
        self.meanings[var] = term
        return var


class Scalars:
    """A context in which nothing is random."""

    def __init__(self, names: Names, facts: Sequence[Theorem], parent: Scalars | None = None) -> None:
        self._names = names
        self._sources: dict[Term, Theorem] = dict(parent._sources) if parent else {}
        assumed = self._assumed(facts)
        self.context: Context = parent.context.knowing(*assumed) if parent else names.context.only(assumed)

    def knowing(self, facts: Sequence[Theorem]) -> Scalars:
        return Scalars(self._names, facts, self)

    def plausible(self, goal: Term) -> bool:
        return plausible(self.context, self._names.hidden(goal))

    def prove(self, goal: Term, level: int) -> Theorem | None:
        return self._revealed(goal, self.context.prove(self._names.hidden(goal), level))

    def deduce(self, goal: Term, lemmas: Sequence[Theorem], level: int) -> Theorem | None:
        return self._revealed(goal, self.context.deduce(self._names.hidden(goal), *self._assumed(lemmas), level=level))

    def _assumed(self, facts: Sequence[Theorem]) -> list[Theorem]:
        found = {}
        for fact in facts:
            with suppress(Unsupported):
                found[self._names.hidden(fact.conclusion)] = fact
        self._sources = found | self._sources
        return [assume(formula) for formula in found]

    def _revealed(self, goal: Term, theorem: Theorem | None) -> Theorem | None:
        if not theorem:
            return None
        outer, meanings = self._names.context, self._names.meanings

        def source(formula: Term) -> Theorem:
            return restated(outer, substitute(formula, meanings), self._sources[formula])

        return restated(outer, goal, translated(theorem, meanings, source))
