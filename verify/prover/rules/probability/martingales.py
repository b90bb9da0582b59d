"""The library's inequalities for martingales and for sums of independent subgaussian terms, at the terms of a goal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from verify.kernel.outcomes import field_of, mean
from verify.language.logic import body_at, comparison, conjuncts, negate
from verify.language.sorts import is_integer
from verify.language.terms import (
    INT,
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.prover.context import Context
from verify.prover.indices import ends
from verify.prover.monomials import grouped
from verify.prover.rules.probability.adapted import some_past
from verify.prover.rules.probability.curvature import apply_lemma, tails_of
from verify.prover.rules.probability.events import likely
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.named_laws import multiple_in
from verify.prover.rules.probability.product_laws import quantified
from verify.prover.rules.probability.random_terms import closed_parts, integrand, is_plain_sum, means, varies


def _filtration(context: Context, last: Term) -> Term | None:
    match some_past(context):
        case Bind("joined", var, _, _, Bind("generated", body=App("index", (row, at)))) if at is var:
            return Bind("seq", var, app("range", 0, last), TRUE, app("index", row, var))
    return None


def _stated_for_each(context: Context, entry: Term, index: Var) -> Iterator[Term]:
    """The parts of the facts about every index, at this one, if they speak of the entry."""
    for every in (part for part in subterms(*context.formulas) if is_binder(part, "all")):
        if ends(every.domain) and entry in subterms(stated := body_at(every, index)):
            yield from subterms(stated)


def _weighted(context: Context, term: Term) -> tuple[Var, Term, Term, Term] | None:
    """The random part of a term as a sum of `weight*entry` for an index up to some last one."""
    random = [atom for atom in context.algebra.value(term).atoms if varies(atom)]
    if (
        len(random) != 1
        or not is_plain_sum(total := random[0])
        or not (span := ends(total.domain))
        or span[0] is not ONE
    ):
        return None
    index = context.fresh(total.var)
    groups = grouped(context.algebra.value(substitute(term, {total: body_at(total, index)})), varies)
    match [(powers, weight) for powers, weight in groups.items() if powers]:
        case [(((entry, 1),), weight)]:
            return index, span[1], weight.term, entry
    return None


def of_martingales(ledger: Ledger) -> None:
    context = ledger.context
    for event in likely(context, negate(ledger.goal)):
        match quantified(context, event):
            case Bind("any", var, App("range", (first, last)), _, body) if first is ZERO and comparison(body):
                _, level, value = comparison(body) or ("", ZERO, ZERO)
                process = Bind("seq", var, app("range", 0, last), TRUE, value)
                if varies(value) and not varies(level) and (past := _filtration(context, last)):
                    apply_lemma(ledger, "ville", T=last, F=past, M=process, a=level)
    _of_stopping_times(ledger)
    for gap in tails_of(ledger):
        if (found := _weighted(context, gap)) and (past := _filtration(context, found[1])):
            index, last, weight, entry = found
            sides = filter(None, map(comparison, _stated_for_each(context, entry, index)))
            bounds = [large for _, small, large in sides if small in (app("abs", entry), entry) and not varies(large)]
            for bound in bounds[:1]:
                steps, sizes = (_listed(index, last, each) for each in (weight * entry, app("abs", weight) * bound))
                level = context.normal(Bind("sum", index, steps.domain, TRUE, steps.body) - gap)
                apply_lemma(ledger, "azuma", T=last, F=past, D=steps, c=sizes, eps=level)


def _of_stopping_times(ledger: Ledger) -> None:
    """Optional stopping, in both directions, for a term of the goal at a random time that the facts bound."""
    context = ledger.context
    times = [var for var in closed_parts(ledger.goal) if is_call(var, "index") and is_integer(var) and varies(var)]
    for time, average in product(times, means(ledger.goal)):
        sides = filter(None, (comparison(fact.conclusion) for fact in ledger.sure))
        spans = [fact.conclusion.parts for fact in ledger.sure if is_call(fact.conclusion, "in")]
        lasts = [large for _, small, large in sides if small is time and not varies(large)]
        lasts += (span.args[1] for member, span in spans if member is time and is_call(span, "range"))
        last = lasts[0] if lasts else None
        if last and time in subterms(stopped := integrand(average)) and (past := _filtration(context, last)):
            t = context.fresh(Var("t", INT))
            if any(is_call(part, "eq") and time in part.args for part in subterms(*context.formulas)):
                apply_lemma(ledger, "stopping_time", T=last, F=past, tau=time)
            for sign in (1, -1):
                process = Bind("seq", t, app("range", 0, last), TRUE, sign * substitute(stopped, {time: t}))
                apply_lemma(ledger, "optional_stopping", T=last, F=past, M=process, tau=time)


def of_increments(ledger: Ledger) -> None:
    """Hoeffding's lemma, for the conditional exponential moment of a term whose size a hypothesis bounds."""
    sides = [comparison(fact.conclusion) for fact in ledger.sure]
    sizes = [
        (small.args[0], large) for _, small, large in filter(None, sides) if is_call(small, "abs") and not varies(large)
    ]
    for average, (value, bound) in product(closed_parts(ledger.goal), sizes):
        match field_of(average), average.parts[-1:]:
            case Bind("joined", _, App("range", (_, time))), [App("exp")]:
                rate = multiple_in(ledger.context, integrand(average).parts[0], value)
                if rate and (past := _filtration(ledger.context, time)):
                    apply_lemma(ledger, "conditional_hoeffding_lemma", t=time, F=past, D=value, c=bound, lam=rate)


def _listed(index: Var, last: Term, body: Term) -> Bind:
    return Bind("seq", index, app("range", 1, last), TRUE, body)


def of_independent_sums(ledger: Ledger) -> None:
    context = ledger.context
    exponents = [part.args[0] for part in closed_parts(ledger.goal) if is_call(part, "exp") and varies(part)]
    for term in (*exponents, *tails_of(ledger)):
        found = _weighted(context, term)
        if not (found and any(var.sort.chance == "independent" for var in found[3].free)):
            continue
        index, last, weight, entry = found
        if proxy := _proxy(context, entry, index):
            values = {
                name: _listed(index, last, each) for name, each in zip("Xas", (entry, weight, app("sqrt", proxy)))
            }
            if term in exponents:
                apply_lemma(ledger, "subgaussian_weighted_sum", n=last, c=ONE, **values)
            else:
                apply_lemma(ledger, "subgaussian_sum_tail", n=last, t=context.normal(-mean(term)), **values)


def of_maxima(ledger: Ledger) -> None:
    context = ledger.context
    for largest in (feature for feature in ledger.features if is_binder(feature, "max") and feature.condition is TRUE):
        index, span = context.fresh(largest.var), ends(largest.domain)
        body = body_at(largest, index)
        entries = [atom for atom in context.algebra.value(body).atoms if varies(atom)]
        proxy = _proxy(context, entries[0], index) if len(entries) == 1 else None
        if proxy and span and span[0] is ONE and index not in proxy.free:
            apply_lemma(ledger, "subgaussian_maximum", n=span[1], Z=_listed(index, span[1], body), v=proxy)


def _proxy(context: Context, entry: Term, index: Var) -> Term | None:
    """The variance proxy that a fact about every index gives to an entry."""
    for every in _stated_for_each(context, entry, index):
        if is_binder(every, "all") and every.domain is REALS:
            match comparison(conjuncts(every.body)[-1]):
                case "le", Bind("mean"), App("exp", (bound,)):
                    return context.normal(2 * substitute(bound, {every.var: ONE}))
    return None
