"""A sequence that is said to rise, or fall, from each term to the next does so between any two."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.theorems import Theorem
from verify.language.logic import body_at, conjuncts, forall, le, member
from verify.language.terms import INT, TRUE, Bind, Term, Var, app, is_binder, is_call, substitute
from verify.prover.indices import ends
from verify.prover.inference import generalised
from verify.prover.rules.sequences.induction import by_invariant
from verify.prover.rules.sequences.invariants import Invariant
from verify.prover.rules.sequences.scope import Scope


def orderings(scope: Scope) -> list[Theorem]:
    rules = (fact.conclusion for fact in scope.facts if is_binder(fact.conclusion, "all"))
    return scope.recall(orderings, lambda: [lemma for rule in rules for lemma in _orderings(scope, rule)])


def _orderings(scope: Scope, rule: Term) -> Iterator[Theorem]:
    assert isinstance(rule, Bind)
    for part in conjuncts(rule.body) if (span := ends(rule.domain)) and rule.condition is TRUE else ():
        stated = scope.gap(part)
        if not span or not stated or sorted(stated[1].terms.values()) != [-1, 1] or len(stated[1].atoms) != 2:
            continue
        smaller, larger = (
            powers[0][0] for sign in (-1, 1) for powers, c in stated[1].terms.items() if c == sign and powers
        )
        for early, late, rising in ((smaller, larger, True), (larger, smaller, False)):
            if is_call(early, "index") and scope.normal(substitute(early, {rule.var: rule.var + 1})) is late:
                element = Bind("seq", rule.var, app("range", span[0], span[1] + 1), TRUE, early)
                if theorem := _pairwise(scope, element, rising):
                    yield theorem


def _pairwise(scope: Scope, element: Bind, rising: bool) -> Theorem | None:
    """`element` only carries the term, and the range of its variable."""
    i, j, m = (scope.fresh(Var(name, INT)) for name in "ijm")

    def ordered(late: Term) -> Term:
        return le(*(body_at(element, i), body_at(element, late))[:: 1 if rising else -1])

    later = forall(j, app("range", i, element.domain.parts[1]), ordered(j))
    inner = scope.assuming(member(i, element.domain)).assuming(member(j, later.domain))
    theorem = by_invariant(inner, ordered(j), Invariant(inner.normal(ordered(m)), m, j, i), 0)
    return theorem and generalised(generalised(theorem, later, j), forall(i, element.domain, later), i)
