"""What a method works in: the facts at hand, their algebra, and the other rules.

Goals and facts are in the kernel's language (`kernel.lowering`), where every term has a value.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar, overload

from verify.budget import Budget, OutOfTime
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident, normal_form
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, assume, tautology
from verify.language.definedness import Unsupported
from verify.language.logic import conjuncts, member
from verify.language.sorts import is_number
from verify.language.terms import TRUE, App, Bind, Term, Var, fresh, is_call, subterms, variables
from verify.prover import elimination, sign_oracle, solver
from verify.prover.indices import operators
from verify.prover.strategy import Strategy

if TYPE_CHECKING:
    from verify.prover.abstraction import Abstraction

Kept = TypeVar("Kept")


@dataclass
class Session:
    """What all the contexts of one proof share."""

    budget: Budget
    library: bool  # whether claims of the shipped library may be cited unasked
    taken: set[Var] = field(default_factory=set)
    goal: Term = TRUE  # of the whole proof
    nesting: int = 0
    is_citing: bool = False  # whether a lemma of the library is being tried on some goal

    @contextmanager
    def within(self, budget: Budget) -> Iterator[None]:
        """Run on another budget. Spending it, or meeting a term beyond the kernel, only ends the block."""
        outer, self.budget = self.budget, budget
        self.nesting += 1
        try:
            with suppress(OutOfTime, Unsupported, Refused, RecursionError):
                yield
        finally:
            self.budget = outer
            self.nesting -= 1


class Context:
    """A context has an algebra of its own, in which the facts give signs and equations remove variables.

    Under an `abstraction` it shares that one's algebra instead. Then it costs almost nothing to enter, and a sum has
    the same normal form inside it as outside.
    """

    def __init__(
        self,
        session: Session,
        strategy: Strategy,
        theorems: Iterable[Theorem],
        parent: Context | None = None,
        abstraction: Abstraction | None = None,
    ) -> None:
        self.session, self.strategy, self.parent, self._abstraction = session, strategy, parent, abstraction
        self.depth: int = parent.depth + 1 if parent else 0
        self.failures: set[Hashable] = set()
        self.unsigned: set[Term] = set()  # the atoms whose sign is not strict, as far as can be told
        self._atoms: dict[Term, list[Term]] = {}
        self._descriptions: dict[Term, list[Theorem]] = {}
        self._kept: dict[Hashable, Any] = {}
        self._open: set[Term] = set()
        self._proved: dict[Term, Theorem] = {}

        old = {fact.conclusion: fact for fact in parent.facts} if parent else {}
        new = {part.conclusion: part for theorem in theorems for part in parts(theorem) if part.conclusion not in old}
        self.added = list(new.values())  # to the parent's facts
        self.facts: list[Theorem] = [*old.values(), *self.added]  # as they were stated, but for their `and`s
        self.is_complete = abstraction is not None  # whether all the facts are in
        session.taken.update(*(formula.free for formula in new))
        if abstraction:
            self.algebra: Algebra = abstraction.algebra
        else:
            self.algebra = Algebra(partial(sign_oracle.find, self), parent.algebra if parent else None)
            self._take_in()

    def _take_in(self) -> None:
        """Simple facts come first, so that they give the signs that the normal forms of the others turn on."""
        waiting, self.facts = sorted(self.facts, key=lambda fact: _complexity(fact.conclusion)), []
        for fact in waiting:
            with suppress(Unsupported):
                if fact in self.added:
                    elimination.eliminate(self, fact)
                self.algebra.formula(fact.conclusion)
                self.facts.append(fact)
        self.facts = [fact for fact in self.facts if not self._says_nothing(fact)]
        self.is_complete = True

    def _says_nothing(self, fact: Theorem) -> bool:
        """Such is the definedness of `x^y`, an `or`, once `x` is known to be positive."""
        normal = self.algebra.formula(fact.conclusion)
        return is_call(normal, "or") and any(evident(self.algebra, option) for option in normal.args)

    @property
    def budget(self) -> Budget:
        return self.session.budget

    @property
    def abstraction(self) -> Abstraction:
        assert self._abstraction
        return self._abstraction

    @property
    def scalar_level(self) -> int | None:
        return self._abstraction.level if self._abstraction else None

    # Other contexts

    def knowing(self, *theorems: Theorem) -> Context:
        if not theorems:
            return self
        return self.recall(theorems, lambda: Context(self.session, self.strategy, theorems, self, self._abstraction))

    def assuming(self, *formulas: Term) -> Context:
        """Theorems proved there have the formulas among their hypotheses, until `discharge` takes them out."""
        return self.recall(formulas, lambda: self.knowing(*map(assume, formulas)))

    def only(self, theorems: Iterable[Theorem]) -> Context:
        narrower = Context(self.session, self.strategy, theorems, None, self._abstraction)
        narrower.depth = self.depth + 1
        return narrower

    def without(self, fact: Theorem) -> Context:
        """With the other normal facts."""
        others = (other for other in self.normal_facts if other.conclusion is not fact.conclusion)
        return self.recall((Context.without, fact), lambda: self.only(others))

    def inside(self, binder: Bind) -> tuple[Context, Var]:
        """An arbitrary member of the binder's domain. Names are used again, so that scalar work can be shared."""
        sort, taken = binder.var.sort, variables(binder, *self.formulas)
        pool = (self.shared((sort, n), partial(self.fresh, Var("kjl"[n % 3], sort))) for n in count())
        var = next(var for var in pool if var not in taken)
        return self.assuming(member(var, binder.domain)), var

    def fresh(self, like: Var) -> Var:
        """A variable that nothing in this proof has used."""
        var = fresh(Var("k", like.sort) if like.name.startswith("_") else like, self.session.taken)
        self.session.taken.add(var)
        return var

    # Proofs

    def trying(self, share: float) -> AbstractContextManager[None]:
        """A block with a share of the work left. Less is held back deep in a proof, or a long one would never end."""
        self.budget.check()
        return self.session.within(self.budget.share(1 - (1 - share) / max(self.session.nesting, 1)))

    def prove(self, goal: Term, level: int) -> Theorem | None:
        """The goal, by any rule up to this level."""
        if goal not in self._proved and goal not in self._open:
            self._open.add(goal)  # a method may come round to the same goal
            try:
                if theorem := self.strategy.search(self, goal, level):
                    self._proved[goal] = theorem
            finally:
                self._open.remove(goal)
        return self._proved.get(goal)

    def deduce(self, goal: Term, *lemmas: Theorem, level: int = 0) -> Theorem | None:
        """The goal, by polynomial arithmetic from the facts, the lemmas and the descriptions of their atoms."""
        return solver.deduce(self, goal, lemmas, level)

    def follows(self, goal: Term, *steps: Theorem) -> Theorem:
        """What is known to follow from these steps alone by a little arithmetic. If it does not, the method ends."""
        outcome = solver.attempt(self, goal, steps, 1)
        if not isinstance(outcome, Theorem):
            raise Refused(f"{goal} is not shown")
        return outcome

    @overload
    def restated(self, goal: Term, theorem: Theorem) -> Theorem: ...
    @overload
    def restated(self, goal: Term, theorem: None) -> None: ...
    def restated(self, goal: Term, theorem: Theorem | None) -> Theorem | None:
        """The goal, from the same in other words. Fractions have no one normal form, so it may take arithmetic."""
        if theorem is None or theorem.conclusion is goal:
            return theorem
        with suppress(Refused):
            return tautology(goal, self.equivalence(goal), self.normalised(theorem))
        return self.follows(goal, theorem)

    # Normal forms

    def normal(self, term: Term) -> Term:
        return self.algebra.normal(term)

    def equivalence(self, formula: Term) -> Theorem:
        return normal_form(self.algebra, formula)

    def normalised(self, theorem: Theorem) -> Theorem:
        return tautology(self.normal(theorem.conclusion), theorem, self.equivalence(theorem.conclusion))

    @property
    def formulas(self) -> list[Term]:
        return [fact.conclusion for fact in self.facts]

    @cached_property
    def normal_facts(self) -> list[Theorem]:
        inherited, own = [], self.facts
        if self.parent and self.parent.algebra is self.algebra:
            inherited, own = self.parent.normal_facts, self.added
        found = (*inherited, *(part for fact in own for part in parts(self.normalised(fact))))
        return list({fact.conclusion: fact for fact in found}.values())

    @cached_property
    def operators(self) -> frozenset[str]:
        """Those of the facts, as stated and in normal form."""
        return frozenset[str]().union(*(operators(each) | operators(self.normal(each)) for each in self.formulas))

    def gap(self, formula: Term) -> tuple[str, Poly] | None:
        """A comparison as (`lt`, `le` or `eq`, p), for `0 < p`, `0 <= p` or `0 == p`."""
        match self.algebra.formula(formula):
            case App("lt" | "le" | "eq" as op, (_, gap)):
                return op, self.algebra.value(gap)
        return None

    def atoms(self, *terms: Term) -> list[Term]:
        """The atoms of the terms' normal forms, with those in their arguments, but none from under a binder."""
        for term in terms:
            if term not in self._atoms:
                self._atoms[term] = self._collect_atoms(self.normal(term))
        return list(dict.fromkeys(atom for term in terms for atom in self._atoms[term]))

    def _collect_atoms(self, normal: Term) -> list[Term]:
        if is_call(normal, "and", "or", "not", "lt", "le", "eq", "true", "false"):
            return self.atoms(*normal.args)
        found: list[Term] = []
        for atom in self.algebra.value(normal).atoms if is_number(normal) else [normal]:
            found.append(atom)
            if isinstance(atom, App):
                found += self.atoms(*atom.args)
        return found

    def rewrite(self, equation: Theorem) -> None:
        """From now on, the atom on the left of the equation reads as its right side."""
        self.algebra.rewrite(equation)
        self._atoms.clear()
        self._descriptions.clear()

    def described(self, atom: Term) -> list[Theorem]:
        """The plainest facts about an atom, such as its sign."""
        if atom not in self._descriptions:
            self._descriptions[atom] = []  # describing it may come back to it
            try:
                self._descriptions[atom] = list(self.strategy.describe(self, atom))
            except OutOfTime:
                self._descriptions.pop(atom, None)
                raise
        return self._descriptions[atom]

    # Memory

    def recall(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """For work that a method would otherwise repeat at each level."""
        if key not in self._kept:
            self._kept[key] = compute()
        kept: Kept = self._kept[key]
        return kept

    def shared(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Like `recall`, for what depends on the algebra but not on the facts."""
        return (self._abstraction.context if self._abstraction else self).recall((Context.shared, key), compute)


def parts(theorem: Theorem) -> list[Theorem]:
    """A theorem for each conjunct."""
    whole = theorem.conclusion
    return [theorem if part is whole else tautology(part, theorem) for part in conjuncts(whole)]


def _complexity(formula: Term) -> tuple[int, int]:
    plain = ("add", "sub", "mul", "neg", "lt", "le", "gt", "ge", "eq", "ne", "index", "in", "range")
    hard = sum(isinstance(t, Bind) or isinstance(t, App) and t.op not in plain for t in subterms(formula))
    return hard, formula.size
