"""Events that cannot all happen, and the union bound."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice, product

from verify.kernel.binders import choose, instance, release
from verify.kernel.chance import interchange
from verify.kernel.outcomes import indicator, mean
from verify.kernel.sums import nonnegative
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.logic import body_at, conj, implies, le, negate
from verify.language.terms import Bind, Term, Var, substitute
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.inference import as_binder, detached, for_each, needed
from verify.prover.monomials import strict_sign
from verify.prover.rules.probability.expectation import averaged
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import event_of, integrand, means, outer_means, over
from verify.prover.schemas import by_schema

HOLE = Var("#probability")
MOST_CHOICES = 8


def likely(context: Context, formula: Term) -> Iterator[Term]:
    """The events whose probability the formula bounds from below. For a bound from above, the complement."""
    for probability in dict.fromkeys(outer_means(formula)):
        if (event := event_of(integrand(probability))) and probability in means(formula):
            op, gap = context.gap(substitute(formula, {probability: HOLE})) or ("eq", None)
            line = linear_in(gap, HOLE) if gap and op != "eq" else None
            sign = strict_sign(context, line[0]) if line else 0
            if sign >= 0:
                yield event
            if sign <= 0:
                yield negate(event)


def good_event(ledger: Ledger) -> None:
    """If some events cannot all happen, the probabilities of their complements sum to at least 1."""
    few = [negate(ledger.goal), *(fact.conclusion for fact in ledger.unions)]
    for some in few, [*few, *(fact.conclusion for fact in ledger.given)]:
        for events in _choices(event for formula in some for event in likely(ledger.context, formula)):
            if len(events) > 1 and ledger.pointwise(_clash(*events), deep=True):
                _learn_fewest(ledger, events)
                if ledger.conclude(0):
                    return


def _learn_fewest(ledger: Ledger, events: list[Term]) -> None:
    for event in events[:0:-1]:
        fewer = [other for other in events if other is not event]
        if len(fewer) > 1 and ledger.pointwise(_clash(*fewer), deep=True):
            events = fewer
    rule = by_schema(lambda *events: implies(_clash(*events), _one_fails(*events)), *events)
    theorem = tautology(_one_fails(*events), rule, needed(ledger.pointwise(_clash(*events), deep=True)))
    ledger.add([averaged(theorem)], f"at each outcome, {_clash(*events)}")


def _clash(first: Term, *others: Term) -> Term:
    return implies(conj(*others), negate(first))


def _one_fails(*events: Term) -> Term:
    return le(0, len(events) - 1 - reduce(Term.__add__, map(indicator, events)))


def _choices(events: Iterable[Term]) -> list[list[Term]]:
    """The ways to keep just one of each event and its complement."""
    sides: dict[Term, dict[Term, None]] = {}
    for event in events:
        sides.setdefault(negate(event) if negate(event) in sides else event, {})[event] = None
    return [list(choice) for choice in islice(product(*sides.values()), MOST_CHOICES)]


def boole(context: Context, event: Bind) -> Theorem:
    """An `any` is no likelier than the sum of its cases."""
    var = context.fresh(event.var)
    case = body_at(event, var)
    count = over(event, var, "sum", indicator(case))
    bounds = for_each(nonnegative(count), by_schema(lambda a: le(0, indicator(a)), case), var)
    each = as_binder(bounds.conclusion.parts[1])

    def schema(whole: Term, case: Term, count: Term) -> Term:
        covered = implies(whole, conj(case, le(indicator(case), count)))
        return implies(conj(le(0, count), covered), le(0, count - indicator(whole)))

    step = by_schema(schema, event, case, count)
    theorem = detached(step, bounds, choose(event, var), instance(each, var))
    happens = mean(theorem.conclusion.parts[1].parts[1])
    total = over(event, var, "sum", mean(count.body))
    bound = context.follows(le(happens, total), averaged(release(theorem, event, var)), interchange(count))
    return explained(bound, "by the union bound")
