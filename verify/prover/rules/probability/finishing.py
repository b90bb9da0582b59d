"""Last resorts, once the lemmas are gathered: replacing means by bounds, and going term by term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from verify.kernel.algebra import allowed
from verify.kernel.outcomes import indicator, mean
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, le, negate
from verify.language.terms import ONE, TRUE, ZERO, App, Bind, Term, app, is_binder, substitute
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.monomials import strict_sign
from verify.prover.rules.probability.events import boole, likely
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.expectation import summed
from verify.prover.rules.probability.ledger import Bench
from verify.prover.rules.probability.product_laws import quantified
from verify.prover.rules.probability.random_terms import has_means, integrand, is_mean

MOST_STEPS, MOST_VISITED, MOST_TRIED = 4, 60, 3


def by_bounds(bench: Bench, level: int) -> Theorem | None:
    """Replace means by bounds on them."""
    context, facts = bench.context, [*bench.given, *bench.lemmas.values()]
    op, start = context.gap(bench.goal) or ("eq", None)
    if start is None or op == "eq":
        return None
    known = [gap for fact in facts if has_means(fact.conclusion) and (gap := context.gap(fact.conclusion))]
    bounds = [*(poly for _, poly in known), *(-poly for kind, poly in known if kind == "eq")]
    tried = 0
    for poly in _eliminations(context, start, bounds):
        rest = app(op, 0, poly.term)
        scalars = bench.about(rest, facts)
        has_sums = any(is_binder(atom, "sum") and not has_means(atom) for atom in poly.atoms)
        if tried < MOST_TRIED and (has_sums or scalars.plausible(rest)):
            tried += 1
            with context.session.within(context.budget.share(0.6)):
                if theorem := scalars.prove(rest, level):
                    return bench.nonrandom.deduce(bench.goal, [theorem], 1)
    return None


def _eliminations(context: Context, start: Poly, bounds: list[Poly]) -> Iterator[Poly]:
    """Lower bounds on a polynomial in which no mean is left that could be bounded."""
    pending, seen = [(start, 0)], {start.term}
    for poly, steps in islice(pending, MOST_VISITED):
        lines = {atom: linear_in(poly, atom) for atom in poly.atoms if is_binder(atom, "sum") and has_means(atom)}
        free = [(atom, line) for atom, line in lines.items() if line and strict_sign(context, line[0])]
        if not free:
            yield poly
        elif steps < MOST_STEPS:
            atom, (slope, rest) = max(free, key=lambda pair: pair[0].order)
            for bound in bounds:
                theirs = linear_in(bound, atom) if atom in bound.atoms else None
                if theirs and strict_sign(context, slope) == strict_sign(context, theirs[0]):
                    lower = context.algebra.value(rest.term - slope.term / theirs[0].term * theirs[1].term)
                    if lower.term not in seen:
                        seen.add(lower.term)
                        pending.append((lower, steps + 1))


def term_by_term(bench: Bench, prove: Callable[[Context, Term], Theorem | None]) -> None:
    """A bound on a sum of means, or through the union bound on a probability, from one on each term."""
    context, goal = bench.context, bench.goal
    for event in likely(context, negate(goal)):
        some = quantified(context, event)
        if (union := _as_any(some)) is not None:
            bench.add([lemma := boole(context, union)])
            goal = _bounded(bench, goal, event, lemma)
    expand(context, goal)
    op, gap = context.gap(goal) or ("eq", None)
    totals = [atom for atom in gap.atoms if is_binder(atom, "sum") and not is_mean(atom)] if gap and op != "eq" else []
    if not gap or not any(map(has_means, totals)):
        return
    first = next(filter(has_means, totals))
    var, count = context.fresh(first.var), Bind("sum", first.var, first.domain, TRUE, ONE)
    alike = [total for total in totals if total.domain is first.domain]
    rest = substitute(gap.term, dict.fromkeys(alike, ZERO))
    term = context.algebra.normal(
        substitute(gap.term, {total: body_at(total, var) for total in alike}) - rest + rest / count
    )
    if theorem := prove(context.assuming(allowed(first, var)), le(0, term)):
        bench.add([explained(summed(Bind("sum", var, first.domain, TRUE, term), var, theorem), "compare term by term")])


def _as_any(event: Term) -> Bind | None:
    match event:
        case Bind("any"):
            return event
        case App("not", (Bind("all", var, domain, condition, body),)):
            return Bind("any", var, domain, condition, negate(body))
    return None


def _bounded(bench: Bench, goal: Term, event: Term, lemma: Theorem) -> Term:
    """The goal with a sum of probabilities in place of the event's."""
    union, total = lemma.conclusion.parts
    bench.bound(integrand(union) - indicator(event), "", deep=True)
    return substitute(goal, {mean(indicator(event)): total, mean(indicator(negate(event))): 1 - total})
