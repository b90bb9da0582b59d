"""The instances of quantified facts that bear on a goal.

In a normal form no quantifier is negated, so each `any` gets a witness and each `all` is instantiated, as is each
extremum. An index is tried wherever it makes a term such as `A[i + 1]` one that is already there. The instance is
kept if it looks at no new index, so a recursion is not unrolled for ever. A `wide` search relaxes both rules.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.kernel.binders import attained, choose, extreme_place, instance, release
from verify.kernel.theorems import Theorem, assume, tautology
from verify.language.definedness import EXTREMA
from verify.language.logic import conjuncts, disj, negate
from verify.language.sorts import is_integer, is_number
from verify.language.terms import FALSE, INTS, REALS, TRUE, App, Bind, Term, is_binder, is_call, subterms, variables
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import END, FOLDS, binders, ends, is_opaque, outer_parts, patterns, places, quantifiers_in
from verify.prover.inference import cut
from verify.prover.matches import solutions
from verify.prover.rules.sequences.orders import Orders
from verify.prover.rules.sequences.ranges import relations

ROUNDS, MOST_CLAUSES = 7, 400


class GroundClause(NamedTuple):
    """Normal formulas such that the source and the premises give the conclusion, by logic from the reasons."""

    source: Term
    premises: tuple[Term, ...]
    conclusion: Term
    reasons: tuple[Theorem, ...]


class Instances:
    """Given `only`, facts about any other sum, product or extremum are left out."""

    def __init__(
        self, context: Context, terms: Sequence[Term], wide: bool = False, only: Sequence[Term] | None = None
    ) -> None:
        self._context, self._wide, self._only = context, wide, only
        self.known: dict[Term, Theorem] = {TRUE: tautology(TRUE)}
        self.orders = Orders(context.algebra)
        self.atoms: dict[Term, None] = {}
        self._pending: list[GroundClause] = []
        self._slots: defaultdict[object, dict[Term, None]] = defaultdict(dict)
        self._indices: dict[Term, None] = dict.fromkeys(var for var in variables(*terms) if is_integer(var))
        self._witnesses: dict[Term, Bind] = {}
        self._taken = set(variables(*terms, *context.formulas))
        self._done: set[object] = set()
        self._by_products: set[Term] = set()
        self._bounds: defaultdict[Term, set[int]] = defaultdict(set)  # 1: a lower bound is of use; -1: an upper one
        self._term_bounds: set[Term] = set()
        self._debts: list[Callable[[Theorem], Theorem]] = []
        for term in terms:
            self._see(context.normal(negate(term)) if not is_number(term) and not quantifiers_in(term) else term)
        for fact in context.normal_facts:
            if self._is_wanted(fact.conclusion):
                self._see(fact.conclusion)
                self._know(fact)
        for round in range(ROUNDS):
            context.budget.check()
            before = len(self._done)
            self._describe()
            self._match(freely=wide and round < 1)
            self._resolve()
            if len(self._done) == before:
                break

    def conditional(self) -> list[Theorem]:
        """The instances whose conditions are left to the solver."""
        found = []
        for clause in self._pending:
            denials = [negate(premise) for premise in clause.premises if premise not in self.known]
            source = FALSE if clause.source in self.known else App("not", (clause.source,))
            whole = disj(source, *map(self._context.normal, denials), clause.conclusion)
            found.append(tautology(whole, *self._support(clause), *map(self._context.equivalence, denials)))
        return found

    def is_about_one_term(self, fact: Theorem) -> bool:
        """Whether a fact only says that a sum is at least one of its terms."""
        return fact.conclusion in self._term_bounds

    def closed(self, theorem: Theorem) -> Theorem:
        """The theorem, no longer resting on the witnesses and the orders of indices that were assumed here."""
        for settle in reversed(self._debts):
            theorem = settle(theorem)
        return theorem

    def _is_wanted(self, formula: Term) -> bool:
        return self._only is None or all(part in self._only for part in binders((*FOLDS, *EXTREMA), formula))

    def _see(self, term: Term, origin: Term = TRUE) -> None:
        self.atoms.update(dict.fromkeys(outer_parts(term)))
        for extremum in binders(EXTREMA, term):
            if extremum is not origin:
                self._bounds[extremum].update(self._contradicting(term, extremum))
        for slot, index in places(term):
            self._slots[slot][index] = None
            if slot != END or not self._done:
                self._indices[index] = None

    def _contradicting(self, formula: Term, extremum: Bind) -> Iterable[int]:
        """Which bounds on an extremum might contradict a formula."""
        if self._wide or extremum.op not in ("min", "max") or not is_call(formula, "lt", "le"):
            return 1, -1
        line = linear_in(self._context.algebra.value(formula.parts[1]), extremum)
        return (-sign for sign in self._context.algebra.sign_of(line[0])) if line else (1, -1)

    def _know(self, fact: Theorem) -> None:
        if fact.conclusion not in self.known:
            self.known[fact.conclusion] = fact
            self.orders.learn(fact)

    def _is_new(self, task: object) -> bool:
        new = task not in self._done and len(self._done) < MOST_CLAUSES
        if new:
            self._done.add(task)
        return new

    def _describe(self) -> None:
        for atom in list(self.atoms):
            if atom not in self._done:
                self._done.add(atom)
                self._describe_one(atom)
        folds = [atom for atom in binders(FOLDS, *self.atoms) if atom not in self._by_products]
        if self._only is None and self._is_new(tuple(folds)):
            before = set(self.atoms)
            for lemma in relations(self._context, folds):
                if self._is_new(lemma.conclusion):
                    self._state(lemma)
            self._by_products.update(self.atoms.keys() - before)

    def _describe_one(self, atom: Term) -> None:
        match atom:
            case App("if", (test, _, _)) if quantifiers_in(test):
                self._state(tautology(disj(test, negate(test))))
            case Bind("sum" | "prod"):
                for lemma in self._context.described(atom):
                    self._state(lemma, origin=atom)
            case Bind("any") if self._depth(atom) <= 2 + self._wide and (self._wide or atom.body is not TRUE):
                var = self._context.shared((choose, atom), lambda: self._context.fresh(atom.var))
                var = self._context.fresh(var) if var in self._taken else var
                self._witnesses[var], self._indices[var] = atom, None
                self._debts.append(lambda theorem: release(theorem, atom, var))
                self._state(choose(atom, var), atom)

    def _attain(self, extremum: Bind) -> None:
        place = self._context.normal(extreme_place(extremum))
        if place not in self.atoms:
            self._by_products.add(place)
        self._indices[place] = None
        self._state(attained(extremum), origin=extremum)

    def _depth(self, term: Term) -> int:
        """How many witnesses and lookups were chained to make a term."""
        if term in self._witnesses:
            return self._depth(self._witnesses[term])
        if not is_opaque(term):
            return max(map(self._depth, term.parts), default=0)
        inner = [part for part in subterms(*term.parts) if part in self._indices]
        return 1 + max(map(self._depth, inner), default=0)

    def _match(self, freely: bool) -> None:
        for binder in binders(("all", *EXTREMA), *self.atoms):
            if binder.op != "all":
                inward, wanted = 1 if binder.op == "min" else -1, self._bounds[binder] or {1, -1}
                if binder.op.startswith("arg") and binder in self._by_products:
                    continue
                if inward in wanted and self._depth(binder) <= 2 + self._wide and self._is_new((attained, binder)):
                    self._attain(binder)
                if -inward not in wanted:
                    continue
            if binder.domain is REALS:
                continue
            for value in list(self._values(binder)):
                if self._is_new((binder, value)):
                    for clause in self._instance(binder, value):
                        if freely or self._stays_near(clause.conclusion):
                            self._add(clause, binder)

    def _values(self, binder: Bind) -> Iterator[Term]:
        algebra, wanted, span = self._context.algebra, patterns(binder), ends(binder.domain)
        for slot, pattern in wanted:
            yield from filter(is_integer, solutions(algebra, pattern, binder.var, self._slots[slot]))
        yield from self._slots[binder.domain]
        if self._wide or (span or binder.domain is INTS) and not any(slot != END for slot, _ in wanted):
            idle = span if span and not self._wide and binders(("any",), binder.body) else ()
            yield from (index for index in self._indices if index not in idle)
        if self._wide:
            yield from span or ()
            for limit in conjuncts(binder.condition):
                line = (stated := self._context.gap(limit)) and linear_in(stated[1], binder.var)
                if stated and line and line[0].number in (1, -1) and line[1].is_integer:
                    yield algebra.normal((int(stated[0] == "lt") - line[1].term) * line[0].term)

    def _stays_near(self, formula: Term) -> bool:
        return all(
            slot == END or index in self._indices or is_opaque(index) and self._depth(index) <= 2
            for slot, index in places(formula)
        )

    def _instance(self, binder: Bind, value: Term) -> list[GroundClause]:
        source = binder if binder.op == "all" else TRUE
        return self._context.shared((binder, value), lambda: self._clauses(instance(binder, value), source))

    def _state(self, theorem: Theorem, source: Term = TRUE, origin: Term = TRUE) -> None:
        for clause in self._clauses(theorem, source):
            self._add(clause, origin)

    def _clauses(self, theorem: Theorem, source: Term) -> list[GroundClause]:
        context = self._context

        def taken_apart(
            formula: Term, premises: tuple[Term, ...], reasons: tuple[Theorem, ...]
        ) -> Iterator[GroundClause]:
            for part in conjuncts(formula):
                if is_call(part, "implies"):
                    premise, rest = part.args
                    more = conjuncts(context.normal(premise))
                    if FALSE not in more:
                        yield from taken_apart(rest, (*premises, *more), (*reasons, context.equivalence(premise)))
                else:
                    for conclusion in conjuncts(context.normal(part)):
                        yield GroundClause(source, premises, conclusion, (*reasons, context.equivalence(part)))

        stated = theorem.conclusion if source is TRUE else theorem.conclusion.parts[1]
        return list(taken_apart(stated, (), (theorem,)))

    def _add(self, clause: GroundClause, origin: Term) -> None:
        if clause.conclusion in self.known or not self._is_wanted(clause.conclusion) or self._is_idle(clause):
            return
        self._see(clause.conclusion, origin)
        if origin in self._term_bounds or is_binder(origin, *FOLDS):
            self._term_bounds.add(clause.conclusion)
        if not self._fires(clause):
            self._pending.append(clause)
            for premise in clause.premises:
                if premise not in self.known and quantifiers_in(premise):
                    self._see(self._context.normal(negate(premise)))
                self.atoms.update((part, None) for part in outer_parts(premise) if not is_binder(part, "all", "any"))

    def _is_idle(self, clause: GroundClause) -> bool:
        denials = (self._context.normal(negate(premise)) for premise in clause.premises if premise not in self.known)
        return any(denial in self.known or self.orders.reasons(denial) is not None for denial in denials)

    def _fires(self, clause: GroundClause) -> bool:
        if clause.conclusion in self.known:
            return True
        met = [self._holds(premise) for premise in (clause.source, *clause.premises)]  # each one, to shorten the clause
        if fires := all(met):
            self._know(tautology(clause.conclusion, *self._support(clause)))
        return fires

    def _support(self, clause: GroundClause) -> list[Theorem]:
        return [
            *clause.reasons,
            *(self.known[part] for part in (clause.source, *clause.premises) if part in self.known),
        ]

    def _holds(self, premise: Term) -> bool:
        """Whether a premise is known. An order of indices is assumed for now, and proved only if it gets used."""
        if premise not in self.known and (reasons := self.orders.reasons(premise)) is not None:
            self.known[premise] = assume(premise)
            self._debts.append(lambda theorem: self._paid(theorem, premise, reasons))
        return premise in self.known

    def _paid(self, theorem: Theorem, premise: Term, reasons: Iterable[Theorem]) -> Theorem:
        return cut(theorem, self._context.follows(premise, *reasons)) if premise in theorem.hypotheses else theorem

    def _resolve(self) -> None:
        while True:
            before = len(self.known)
            self._pending = [
                clause for clause in self._pending if not self._is_idle(clause) and not self._fires(clause)
            ]
            if len(self.known) == before:
                return
