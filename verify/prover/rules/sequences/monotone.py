"""A sequence that is said to rise, or fall, from each term to the next does so between any two."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.theorems import Theorem
from verify.language.logic import body_at, conjuncts, forall, le, member
from verify.language.terms import INT, TRUE, Bind, Term, Var, app, is_binder, is_call, substitute
from verify.prover.context import Context
from verify.prover.indices import ends
from verify.prover.inference import generalised
from verify.prover.rules.sequences.induction import by_invariant
from verify.prover.rules.sequences.invariants import Invariant


def orderings(context: Context) -> list[Theorem]:
    rules = (fact.conclusion for fact in context.normal_facts if is_binder(fact.conclusion, "all"))
    return context.recall(orderings, lambda: [lemma for rule in rules for lemma in _orderings(context, rule)])


def _orderings(context: Context, rule: Term) -> Iterator[Theorem]:
    assert isinstance(rule, Bind)
    if not (span := ends(rule.domain)) or rule.condition is not TRUE:
        return
    for part in conjuncts(rule.body):
        stated = context.gap(part)
        if not stated or sorted(stated[1].terms.values()) != [-1, 1] or len(stated[1].atoms) != 2:
            continue
        smaller, larger = (
            powers[0][0] for sign in (-1, 1) for powers, c in stated[1].terms.items() if c == sign and powers
        )
        for early, late, rising in ((smaller, larger, True), (larger, smaller, False)):
            if is_call(early, "index") and context.normal(substitute(early, {rule.var: rule.var + 1})) is late:
                element = Bind("seq", rule.var, app("range", span[0], span[1] + 1), TRUE, early)
                if theorem := _pairwise(context, element, rising):
                    yield theorem


def _pairwise(context: Context, element: Bind, rising: bool) -> Theorem | None:
    """`element` only carries the term, and the range of its variable."""
    i, j, m = (context.fresh(Var(name, INT)) for name in "ijm")

    def ordered(late: Term) -> Term:
        first, second = body_at(element, i), body_at(element, late)
        return le(first, second) if rising else le(second, first)

    later = forall(j, app("range", i, element.domain.parts[1]), ordered(j))
    inner = context.assuming(member(i, element.domain)).assuming(member(j, later.domain))
    theorem = by_invariant(inner, ordered(j), Invariant(inner.normal(ordered(m)), m, j, i), 0)
    return theorem and generalised(generalised(theorem, later, j), forall(i, element.domain, later), i)
