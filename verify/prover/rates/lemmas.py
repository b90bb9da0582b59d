"""Proving a rate from earlier steps and cited claims. The constants that those hide become fixed variables."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from verify.budget import Budget, OutOfTime
from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, release
from verify.kernel.lowering import plain
from verify.kernel.rates.rules import always, weakened
from verify.kernel.statements import cite, demand, goal_of, premises
from verify.kernel.theorems import Refused, Theorem, assume, discharge, tautology
from verify.language.claims import Citation, Claim, Point, Problem
from verify.language.definedness import Unsupported
from verify.language.logic import body_at, conj, conjuncts, has_rate, lt
from verify.language.orders import far_out, fixed_variables, one_by_one, order_of, written_out
from verify.language.sorts import includes, is_finite, sort_of
from verify.language.terms import ONE, TRUE, Bind, Term, Var, is_binder, is_call, substitute, subterms
from verify.prover.attempts import Attempt, prove_formula
from verify.prover.inference import as_binder, cut, detached, generalised, needed, premise, specialised
from verify.prover.rates.attempts import HIDDEN, attempt_of, prove_rate
from verify.prover.written.cited import instance_of

Lemma: TypeAlias = Citation | tuple[Term, Theorem]

_SLACK = 1000  # a lemma's `o` is taken at a tolerance so many times smaller than the one wanted


def by_lemmas(problem: Problem, lemmas: Sequence[Term | Citation], budget: Budget, granted: bool = False) -> Attempt:
    """With the help of those lemmas that can be proved in turn. If they are `granted`, the theorem assumes them."""
    assert problem.limit
    known: list[Lemma] = []
    for lemma in lemmas:
        if isinstance(lemma, Citation):
            known.append(lemma)
        elif lemma.free <= {*problem.variables, problem.limit.var}:
            step = replace(problem, conclusion=lemma)
            with suppress(Unsupported):
                if theorem := assume(goal_of(step)) if granted else _helped(step, known, budget.share(0.5)).theorem:
                    known.append((lemma, theorem))
    return _helped(problem, known, budget)


def instances(problem: Problem) -> list[Term]:
    """What the hypotheses on all the terms of a sequence say of those in the conclusion."""
    assert problem.limit
    terms = [part for part in subterms(problem.conclusion) if is_call(part, "index", "apply")]
    moving = [term for term in terms if problem.limit.var in term.free and term.free <= {*problem.variables}]
    every = [part for each in problem.hypotheses for part in conjuncts(each) if is_binder(part, "all")]
    fitting = ((fact, term) for fact in every for term in moving if includes(fact.var.sort, sort_of(term.args[1])))
    found = ((body_at(fact, term.args[1]), term) for fact, term in fitting if not is_finite(fact.domain))
    return list(dict.fromkeys(lemma for lemma, term in found if term in subterms(lemma)))


def _helped(problem: Problem, known: Sequence[Lemma], budget: Budget) -> Attempt:
    if not known:
        return prove_rate(problem, budget)
    if (attempt := prove_rate(problem, budget.share(0.2), may_guess=False)).theorem:
        return attempt
    with suppress(OutOfTime, Refused, Unsupported):
        parts = (replace(problem, conclusion=part) for part in one_by_one(problem.conclusion))
        theorems = [_of_one_rate(part, known, budget.share(0.8)) for part in parts]
        return attempt_of(tautology(goal_of(problem), *theorems), problem, ["from the earlier steps"])
    return prove_rate(problem, budget)


def _of_one_rate(problem: Problem, known: Sequence[Lemma], budget: Budget) -> Theorem:
    assert problem.limit
    for lemma in known:
        if not isinstance(lemma, Citation) and problem.conclusion in one_by_one(lemma[0]):
            return tautology(goal_of(problem), lemma[1])
    chain, tolerance = _Chain(problem, budget), None
    if order_of(problem.conclusion) == "o":
        tolerance = chain.positive("tolerance")
        chain.tolerance = tolerance / _SLACK
    for lemma in reversed(known):  # of two bounds on one term, the later is used
        with suppress(OutOfTime, Refused, Unsupported):
            chain.cite(lemma) if isinstance(lemma, Citation) else chain.take(*lemma)
    if tolerance is None:
        return chain.closed(chain.proved(problem.conclusion, 1))
    bound = chain.closed(chain.proved(written_out(problem.conclusion, problem.limit, ONE, tolerance), 1))
    every = as_binder(goal_of(problem))
    positive = tautology(lt(0, tolerance), assume(allowed(every, tolerance)))
    return generalised(cut(bound, positive), every, tolerance)


@dataclass
class _Chain:
    """A problem that gains hypotheses. Each of them holds far enough out, given the problem's own."""

    problem: Problem
    budget: Budget
    tolerance: Term = ONE
    lemmas: list[Term] = field(default_factory=list)
    theorems: list[Theorem] = field(default_factory=list)  # one for each lemma
    choices: list[tuple[Bind, Var, Theorem]] = field(default_factory=list)  # each with the sign of what was chosen
    positives: list[Var] = field(default_factory=list)

    def posed(self, conclusion: Term, lemmas: Sequence[Term] = ()) -> Problem:
        variables = (*self.problem.variables, *self.positives)
        hypotheses = (*self.problem.hypotheses, *(lt(0, var) for var in self.positives), *lemmas)
        return replace(self.problem, variables=variables, hypotheses=hypotheses, conclusion=conclusion)

    def positive(self, name: str) -> Var:
        self.positives.append(Var(f"{name} {len(self.positives) + 1}"))
        return self.positives[-1]

    def chosen(self, theorem: Theorem, name: str) -> tuple[Var, Theorem]:
        """The positive number that an `any` speaks of, and what it says of that."""
        some, var = as_binder(theorem.conclusion), self.positive(name)
        choice = detached(choose(some, var), theorem)
        self.choices.append((some, var, tautology(lt(0, var), choice)))
        return var, tautology(substitute(some.body, {some.var: var}), choice)

    def opened(self, rate: Term, theorem: Theorem, problem: Problem) -> tuple[Term, Theorem]:
        """From the theorem of one rate of that problem: its inequality, and that this holds far enough out."""
        assert problem.limit
        constant: Term = ONE
        if order_of(rate) == "o":
            inside = self.fixed_fact(allowed(as_binder(theorem.conclusion), self.tolerance))
            theorem = specialised(theorem, self.tolerance, inside)
        elif has_rate(rate):
            constant, theorem = self.chosen(theorem, HIDDEN)
        return written_out(rate, problem.limit, constant, self.tolerance), theorem

    def fixed_fact(self, formula: Term, *facts: Theorem) -> Theorem:
        given = [*premises(self.posed(TRUE)), *(fact.conclusion for fact in facts)]
        theorem = needed(prove_formula(given, formula, self.budget.share(0.3)).theorem)
        for fact in facts:
            theorem = cut(theorem, fact)
        return theorem

    def take(self, lemma: Term, theorem: Theorem) -> None:
        for rate in one_by_one(lemma):
            bound, late = self.opened(rate, tautology(goal_of(self.posed(rate)), theorem), self.problem)
            self.add(bound, late)

    def add(self, lemma: Term, theorem: Theorem) -> None:
        self.lemmas.append(lemma)
        self.theorems.append(theorem)

    def cite(self, citation: Citation) -> None:
        claim, cited = citation.claim, instance_of(citation, TRUE)
        if claim and claim.limit:
            self.cite_rate(claim, citation.values)
        elif not cited.refusal:
            self.apply(cited.needs, cited.gives, cited.rule)

    def cite_rate(self, claim: Claim, values: Point) -> None:
        """The cited limit's variable and its uniform ones may be given any terms that move."""
        assert claim.limit
        fixed = fixed_variables(claim.problem)
        rule = cite(claim, {var: plain(value) for var, value in values.items() if var in fixed})
        whole = detached(rule, self.fixed_fact(premise(rule)))
        guards = [part for each in claim.problem.hypotheses for part in conjuncts(each) if not part.free <= set(fixed)]
        moving = {plain(var): plain(value) for var, value in values.items() if var not in fixed}
        for rate, meaning in zip(one_by_one(claim.conclusion.formula), conjuncts(whole.conclusion)):
            bound, theorem = self.opened(rate, tautology(meaning, whole), claim.problem)
            threshold, theorem = self.chosen(theorem, "threshold")
            for var in (claim.limit.var, *(var for var in claim.variables if var not in (*fixed, claim.limit.var))):
                theorem = specialised(theorem, moving.get(plain(var), plain(var)))
            for assumed in sorted(theorem.hypotheses - whole.hypotheses, key=lambda formula: formula.order):
                if not assumed.free <= {plain(var) for var in fixed_variables(self.posed(TRUE))}:
                    theorem = discharge(theorem, assumed)
            needs = conj(far_out(claim.limit, threshold), *guards)
            self.apply(substitute(needs, values), substitute(bound, values), theorem)

    def apply(self, needs: Term, gives: Term, rule: Theorem) -> None:
        """An ordinary theorem, by which what holds far enough out gives something more."""
        late = self.proved(needs, 0.3)
        given = self.posed(gives, [needs])
        ordinary = Problem(given.variables, tuple(part for each in given.hypotheses for part in conjuncts(each)), gives)
        found = prove_formula([*premises(ordinary), rule.conclusion], demand(gives), self.budget.share(0.5)).theorem
        self.add(gives, self.without([needs], [late], gives, always(given, cut(needed(found), rule))))

    def proved(self, conclusion: Term, share: float) -> Theorem:
        theorem = needed(prove_rate(self.posed(conclusion, self.lemmas), self.budget.share(share)).theorem)
        return self.without(self.lemmas, self.theorems, conclusion, theorem)

    def without(
        self, lemmas: Sequence[Term], reasons: Sequence[Theorem], conclusion: Term, theorem: Theorem
    ) -> Theorem:
        rule = weakened(self.posed(conclusion), tuple(lemmas))
        for fact in premises(self.posed(conclusion, lemmas)):
            if fact not in premises(self.posed(conclusion)):  # a lemma in which nothing moves
                theorem = discharge(theorem, fact)
        return tautology(goal_of(self.posed(conclusion)), rule, theorem, *reasons)

    def closed(self, theorem: Theorem) -> Theorem:
        for some, var, sign in reversed(self.choices):
            theorem = release(cut(theorem, sign), some, var)
        return theorem
