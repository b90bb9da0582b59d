"""A bound on a sum of means, or through the union bound on a probability, from one on each term."""

from __future__ import annotations

from verify.kernel.algebra import allowed
from verify.kernel.outcomes import indicator, mean
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, le, negate
from verify.language.terms import ONE, TRUE, ZERO, App, Bind, Term, substitute
from verify.prover.inference import nonnegative_sum
from verify.prover.rules.probability.events import boole, likely
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.product_laws import quantified
from verify.prover.rules.probability.random_terms import has_means, integrand, is_plain_sum
from verify.prover.strategy import Method


def term_by_term(by_means: Method, ledger: Ledger, level: int) -> Theorem | None:
    _add_up(by_means, ledger, level)
    return ledger.conclude(1)


def _add_up(by_means: Method, ledger: Ledger, level: int) -> None:
    context, goal = ledger.context, ledger.goal
    for event in likely(context, negate(goal)):
        some = quantified(context, event)
        if (union := _as_any(some)) is not None:
            ledger.add([lemma := boole(context, union)])
            goal = _bounded(ledger, goal, event, lemma)
    expand(context, goal)
    op, gap = context.gap(goal) or ("eq", None)
    totals = [atom for atom in gap.atoms if is_plain_sum(atom)] if gap and op != "eq" else []
    if not gap or not any(map(has_means, totals)):
        return
    first = next(filter(has_means, totals))
    var, count = context.fresh(first.var), Bind("sum", first.var, first.domain, TRUE, ONE)
    alike = [total for total in totals if total.domain is first.domain]
    rest = substitute(gap.term, dict.fromkeys(alike, ZERO))
    term = context.normal(substitute(gap.term, {total: body_at(total, var) for total in alike}) - rest + rest / count)
    inner = context.assuming(allowed(first, var))
    if theorem := inner.deduce(le(0, term)) or by_means(inner, le(0, term), level):
        ledger.add(
            [
                explained(
                    nonnegative_sum(Bind("sum", var, first.domain, TRUE, term), var, theorem), "compare term by term"
                )
            ]
        )


def _as_any(event: Term) -> Bind | None:
    match event:
        case Bind("any"):
            return event
        case App("not", (Bind("all", var, domain, condition, body),)):
            return Bind("any", var, domain, condition, negate(body))
    return None


def _bounded(ledger: Ledger, goal: Term, event: Term, lemma: Theorem) -> Term:
    """The goal with a sum of probabilities in place of the event's."""
    union, total = lemma.conclusion.parts
    ledger.bound(integrand(union) - indicator(event), "", deep=True)
    return substitute(goal, {mean(indicator(event)): total, mean(indicator(negate(event))): 1 - total})
