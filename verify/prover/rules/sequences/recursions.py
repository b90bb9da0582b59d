"""Adding up each recursion over its whole range, for a goal that needs several of them at once."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, conjuncts, implies, le
from verify.language.terms import TRUE, Bind, Term, is_binder, substitute
from verify.prover.indices import ends, recurring
from verify.prover.rules.sequences.accounts import summing_line
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.scope import Scope
from verify.prover.rules.sequences.summation import summed
from verify.prover.rules.sequences.telescopes import newest, telescope


def by_adding_up(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    rules = [fact.conclusion for fact in scope.facts if is_binder(fact.conclusion, "all")]
    lemmas = [lemma for rule in rules if recurring(rule) and rule.condition is TRUE for lemma in _totals(scope, rule)]
    return scope.knowing(*lemmas).prove(goal, 1) if lemmas else None


def _totals(scope: Scope, rule: Bind) -> Iterator[Theorem]:
    inner, index = scope.inside(rule)
    for part in conjuncts(body_at(rule, index)) if (span := ends(rule.domain)) else ():
        stated = scope.gap(part)
        if not span or not stated or not (ahead := newest(scope, stated[1], index)):
            continue
        potential = substitute(ahead.term, {index: index - 1})
        others = scope.normal(stated[1].term - ahead.term + potential)
        change = substitute(potential, {index: span[1] + 1}) - substitute(potential, {index: span[0]})
        for sign in (1, -1)[: 1 + (stated[0] == "eq")]:
            if each := directly(inner, le(0, sign * stated[1].term), level=0):
                steps = summed(each, index, rule.domain, False), telescope(scope, potential, index, *span)
                total = le(0, sign * (change + Bind("sum", index, rule.domain, TRUE, others)))
                theorem = scope.routine(implies(le(span[0] - 1, span[1]), total), *steps)
                yield explained(theorem, summing_line(inner, part, index, rule.domain))
