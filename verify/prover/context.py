"""What a tactic works in: the facts at hand, their algebra, and the other tactics.

A tactic is a function of a context, a goal and a level of effort that returns a theorem of that goal, or None.
Goals and facts are in the kernel's language (`kernel.lowering`), where every term has a value.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from verify.budget import Budget, OutOfTime
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident, normal_form
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, assume, tautology
from verify.language.definedness import Unsupported
from verify.language.logic import conjuncts
from verify.language.sorts import is_number
from verify.language.terms import App, Bind, Term, Var, fresh, is_call, subterms
from verify.prover import elimination, sign_oracle, solver

Kept = TypeVar("Kept")
Tactic: TypeAlias = Callable[["Context", Term, int], Theorem | None]
Describer: TypeAlias = Callable[["Context", Term], Iterable[Theorem]]


class OnlyWay(Exception):
    """A tactic has failed by a step that every proof must take, so the others need not try at its level."""


class Turn(NamedTuple):
    """A tactic's place in the order of play. It asks for subgoals at its own level at most."""

    level: int
    tactic: Tactic
    share: float = 0.5  # of the time left


@dataclass
class Session:
    """What all the contexts of one proof share."""

    turns: Sequence[Turn]
    describers: Sequence[Describer]  # each gives the plainest facts about an atom, such as its sign
    budget: Budget
    library: bool  # whether claims of the shipped library may be cited unasked
    taken: set[Var] = field(default_factory=set)
    nesting: int = 0

    @contextmanager
    def within(self, budget: Budget) -> Iterator[None]:
        """Run under a nearer deadline. Missing it, or meeting a term beyond the kernel, only ends the block."""
        outer, self.budget = self.budget, budget
        try:
            with suppress(OutOfTime, Unsupported, Refused, RecursionError):
                yield
        finally:
            self.budget = outer

    @contextmanager
    def portion(self, share: float) -> Iterator[None]:
        """Run for a share of the time left. Less is held back deep in a proof, or a long one would never finish."""
        self.nesting += 1
        try:
            with self.within(self.budget.share(1 - (1 - share) / self.nesting)):
                yield
        finally:
            self.nesting -= 1


class Context:
    def __init__(self, session: Session, theorems: Iterable[Theorem], parent: Context | None = None) -> None:
        self.session, self.parent = session, parent
        self.algebra: Algebra = Algebra(lambda atom: sign_oracle.find(self, atom), parent.algebra if parent else None)
        self.facts: list[Theorem] = []  # as they were stated, but for their `and`s
        self.unsigned: set[Term] = set()  # the atoms whose sign is not strict, as far as can be told
        self.is_complete = False  # until all the facts are in
        self._atoms: dict[Term, list[Term]] = {}
        self._descriptions: dict[Term, list[Theorem]] = {}
        self._kept: dict[Hashable, Any] = {}
        self.depth: int = parent.depth + 1 if parent else 0
        self._failed: dict[Term, int] = {}
        self._open: set[Term] = set()
        self._proved: dict[Term, Theorem] = {}
        old = {fact.conclusion: fact for fact in parent.facts} if parent else {}
        new = {part.conclusion: part for theorem in theorems for part in parts(theorem) if part.conclusion not in old}
        self.news = frozenset[Var]().union(*(formula.free for formula in new))
        session.taken |= self.news
        # Simple facts come first, so that they give the signs that the normal forms of the others turn on.
        for fact in sorted((old | new).values(), key=lambda fact: _complexity(fact.conclusion)):
            with suppress(Unsupported):
                if fact.conclusion in new:
                    elimination.eliminate(self, fact)
                self.algebra.formula(fact.conclusion)
                self.facts.append(fact)
        self.facts = [fact for fact in self.facts if not self._says_nothing(fact)]
        self.is_complete = True

    def _says_nothing(self, fact: Theorem) -> bool:
        """Such is the definedness of `x^y`, an `or`, once `x` is known to be positive."""
        normal = self.algebra.formula(fact.conclusion)
        options = normal.args if is_call(normal, "or") else ()
        return any(evident(self.algebra, option) for option in options)

    @property
    def budget(self) -> Budget:
        return self.session.budget

    def knowing(self, *theorems: Theorem) -> Context:
        return Context(self.session, theorems, self) if theorems else self

    def assuming(self, *formulas: Term) -> Context:
        """Theorems proved there have the formulas among their hypotheses, until `discharge` takes them out."""
        return self.recall(formulas, lambda: self.knowing(*map(assume, formulas)))

    def only(self, theorems: Iterable[Theorem]) -> Context:
        narrower = Context(self.session, theorems)
        narrower.depth = self.depth + 1
        return narrower

    def fresh(self, like: Var) -> Var:
        """A variable that nothing in this proof has used."""
        var = fresh(Var("k", like.sort) if like.name.startswith("_") else like, self.session.taken)
        self.session.taken.add(var)
        return var

    def prove(self, goal: Term, level: int) -> Theorem | None:
        """The goal, by any tactic up to this level."""
        if goal not in self._proved and goal not in self._open:
            self._open.add(goal)  # a tactic may come round to the same goal
            try:
                self._take_turns(goal, level)
            finally:
                self._open.remove(goal)
        return self._proved.get(goal)

    def _take_turns(self, goal: Term, level: int) -> None:
        done = self._failed.get(goal, -1)
        for turn in self.session.turns:
            if goal not in self._proved and done < turn.level <= level:
                self.budget.check()
                with self.session.portion(turn.share):
                    try:
                        if theorem := turn.tactic(self, goal, turn.level):
                            self._proved[goal] = theorem if theorem.conclusion is goal else tautology(goal, theorem)
                    except OnlyWay:
                        done = turn.level
        self._failed[goal] = max(done, level)

    def deduce(self, goal: Term, *lemmas: Theorem, level: int = 0) -> Theorem | None:
        """The goal, by polynomial arithmetic from the facts, the lemmas and the descriptions of their atoms."""
        return solver.deduce(self, goal, lemmas, level)

    def normalised(self, theorem: Theorem) -> Theorem:
        step = normal_form(self.algebra, theorem.conclusion)
        return tautology(self.algebra.formula(theorem.conclusion), theorem, step)

    def restated(self, goal: Term, theorem: Theorem | None) -> Theorem | None:
        """The goal, from a theorem with the same normal form."""
        return theorem and tautology(goal, normal_form(self.algebra, goal), self.normalised(theorem))

    @cached_property
    def normal_facts(self) -> list[Theorem]:
        return list({part.conclusion: part for fact in self.facts for part in parts(self.normalised(fact))}.values())

    def normal_parts(self, formula: Term) -> list[Term]:
        return conjuncts(self.algebra.formula(formula))

    def recall(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """For work that a tactic would otherwise repeat at each level."""
        return recalled(self._kept, key, compute)

    def gap(self, formula: Term) -> tuple[str, Poly] | None:
        return gap_of(self.algebra, formula)

    def atoms(self, *terms: Term) -> list[Term]:
        """The atoms of the terms' normal forms, with those in their arguments, but none from under a binder."""
        for term in terms:
            if term not in self._atoms:
                self._atoms[term] = self._collect_atoms(self.algebra.normal(term))
        return list(dict.fromkeys(atom for term in terms for atom in self._atoms[term]))

    def rewrite(self, equation: Theorem) -> None:
        """From now on, the atom on the left of the equation reads as its right side."""
        self.algebra.rewrite(equation)
        self._atoms.clear()
        self._descriptions.clear()

    def _collect_atoms(self, normal: Term) -> list[Term]:
        if is_call(normal, "and", "or", "not", "lt", "le", "eq", "true", "false"):
            return self.atoms(*normal.args)
        found: list[Term] = []
        for atom in self.algebra.value(normal).atoms if is_number(normal) else [normal]:
            found.append(atom)
            if isinstance(atom, App):
                found += self.atoms(*atom.args)
        return found

    def described(self, atom: Term) -> list[Theorem]:
        if atom not in self._descriptions:
            self._descriptions[atom] = []  # a describer may come back to this atom
            self._descriptions[atom] = [fact for tell in self.session.describers for fact in tell(self, atom)]
        return self._descriptions[atom]


def recalled(memory: dict[Hashable, Any], key: Hashable, compute: Callable[[], Kept]) -> Kept:
    if key not in memory:
        memory[key] = compute()
    kept: Kept = memory[key]
    return kept


def gap_of(algebra: Algebra, formula: Term) -> tuple[str, Poly] | None:
    """A comparison as (`lt`, `le` or `eq`, p), for `0 < p`, `0 <= p` or `0 == p`."""
    match algebra.formula(formula):
        case App("lt" | "le" | "eq" as op, (_, gap)):
            return op, algebra.value(gap)
    return None


def parts(theorem: Theorem) -> list[Theorem]:
    """A theorem for each conjunct."""
    whole = theorem.conclusion
    return [theorem if part is whole else tautology(part, theorem) for part in conjuncts(whole)]


def _complexity(formula: Term) -> tuple[int, int]:
    plain = ("add", "sub", "mul", "neg", "lt", "le", "gt", "ge", "eq", "ne", "index", "in", "range")
    hard = sum(isinstance(t, Bind) or isinstance(t, App) and t.op not in plain for t in subterms(formula))
    return hard, formula.size
