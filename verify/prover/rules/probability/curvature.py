"""What convexity and smoothness say at random points, and what a bound on every exponential moment says."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.outcomes import OUTCOME, field_of, mean
from verify.kernel.theorems import Theorem
from verify.language.logic import body_at, comparison, conjuncts, le, negate
from verify.language.terms import ONE, REALS, TRUE, ZERO, App, Bind, Term, app, is_binder, is_call, substitute, subterms
from verify.prover.context import Context, parts
from verify.prover.inference import apart, as_binder, detached, premise
from verify.prover.lemmas import lemma, proved_on
from verify.prover.rules.convexity.gram import sum_of_squares
from verify.prover.rules.convexity.ground import Interpolation, free_parts, is_squares
from verify.prover.rules.convexity.inequalities import Inequalities
from verify.prover.rules.probability.consequences import at_each
from verify.prover.rules.probability.events import likely
from verify.prover.rules.probability.expectation import averaged, here
from verify.prover.rules.probability.knowledge import by_knowledge
from verify.prover.rules.probability.ledger import Ledger, ledger_of
from verify.prover.rules.probability.named_laws import multiple_in
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    fixed_places,
    has_chance,
    has_means,
    integrand,
    matching,
    means,
    nonnegative_gaps,
    varies,
)


def at_an_outcome(context: Context) -> Context:
    """With no fact about a mean, but that one is a subgradient."""
    kept = (part for fact in context.facts for part in _without_means(context, here(fact)))
    return context.recall(at_an_outcome, lambda: context.only(kept))


def _without_means(context: Context, fact: Theorem) -> Iterator[Theorem]:
    for part in parts(fact):
        formula = part.conclusion
        if not has_means(formula) or is_call(formula, "subgradient"):
            yield part
        elif is_binder(formula, "all") and is_call(formula.domain, "range"):
            yield from at_each(context, part, _without_means)


def _squared_move(context: Context, projection: Term) -> Bind:
    point = as_binder(projection.parts[1])
    i = context.fresh(point.var)
    return Bind("sum", i, point.domain, TRUE, (app("index", projection, i) - body_at(point, i)) ** 2)


def of_functions(ledger: Ledger, widely: bool = False) -> None:
    """The inequalities between the points of the goal, at one outcome and in the mean.

    Each mean is dear to work out, so the points that only hypotheses name come in `widely`.
    """
    context, inside = ledger.context, closed_parts(ledger.goal)
    calls = [part for part in inside if is_call(part, "apply") and part.value_sort.kind == "real"]
    if widely and not calls:  # an unbiased gradient shows the function only once the means are worked out
        slopes = (part for atom in ledger.atoms(ledger.goal) for part in closed_parts(atom) if is_call(part, "grad"))
        calls = [app("apply", *slope.parts) for slope in dict.fromkeys(slopes)]
    projections = [part for part in inside if is_call(part, "proj") and varies(part)]
    if not any(map(varies, (*calls, *projections))):
        return
    points = le(0, sum([*calls, *map(integrand, means(ledger.goal))], ZERO))
    ground = Interpolation(at_an_outcome(context), points)
    named = {ground.tidy(part) for part in (*calls, *projections)}
    moves = [sum_of_squares(_squared_move(context, each)) for each in projections]
    fields = dict.fromkeys(filter(None, map(field_of, inside)))
    for law in (*Inequalities(ground, points).of_laws(), *moves):
        values = {ground.tidy(part) for part in free_parts(law.conclusion) if is_call(part, "apply", "proj")}
        is_about_values = values and (widely or values <= named)
        if not (is_about_values and varies(law.conclusion) and is_call(law.conclusion, "le", "ge")):
            continue
        (gap,) = nonnegative_gaps(law.conclusion)
        theorem = context.restated(le(0, gap), law)
        ledger.add([theorem if ledger.outcomes else averaged(theorem)])
        for field in fields:
            ledger.learn_given(theorem, field, "")
    squares = (
        part for part in closed_parts(*ledger.lemmas, ledger.goal) if is_binder(part, "sum") and is_squares(part)
    )
    for sign in [sum_of_squares(as_binder(total)) for total in squares]:
        ledger.add([averaged(sign) if varies(sign.conclusion) and not ledger.outcomes else sign])


def _proxies(ledger: Ledger) -> Iterator[tuple[Term, Term]]:
    """Each Y and v of a fact that bounds `E(exp(lam*Y))` by `exp(lam^2*v/2)` for all reals."""
    context, places = ledger.context, fixed_places(ledger.goal)
    pending = list(context.formulas)
    for every in pending:
        if not (is_binder(every, "all") and has_means(every)):
            continue
        if every.domain is not REALS:
            pending += (part for place in matching(every, places) for part in conjuncts(body_at(every, place)))
            continue
        match comparison(conjuncts(every.body)[-1]):
            case "le", Bind("mean", outcome, body=App("exp", (inner,))), App("exp", (bound,)):
                up, down = (substitute(bound, {every.var: end}) for end in (ONE, -ONE))
                if context.normal(up - down) is ZERO:
                    yield substitute(inner, {every.var: ONE, outcome: OUTCOME}), context.normal(up + down)


def tails_of(ledger: Ledger) -> list[Term]:
    """Terms of which one is nonnegative whenever an event happens that the goal calls unlikely."""
    context, found = ledger.context, []
    for event in likely(context, negate(ledger.goal)):
        op, gap = context.gap(event) or ("eq", None)
        if gap and op != "eq":
            sizes = [atom for atom in gap.atoms if is_call(atom, "abs") and varies(atom)]
            found += [substitute(gap.term, {size: sign * size.parts[0] for size in sizes}) for sign in (1, -1)]
    return list(dict.fromkeys(map(context.normal, found)))


def of_subgaussians(ledger: Ledger) -> None:
    context = ledger.context
    for value, proxy in _proxies(ledger):
        for power, name in (2, "proxy_bounds_variance"), (4, "proxy_bounds_fourth_moment"):
            if set(ledger.atoms(ledger.goal)) & set(ledger.atoms(mean(value**power))) - set(ledger.atoms(mean(value))):
                apply_lemma(ledger, name, Y=value, v=proxy)
        for gap in tails_of(ledger):
            if scale := multiple_in(context, gap, value):
                level = context.normal(scale * value - gap)
                apply_lemma(ledger, "proxy_tail", Y=scale * value, v=context.normal(scale**2 * proxy), t=level)


def apply_lemma(ledger: Ledger, name: str, **values: Term) -> None:
    """A lemma of the library joins the ledger, if its hypotheses can be shown."""
    context = ledger.context
    (claim,) = (claim for claim in proved_on("probability") if claim.name == name)
    if context.session.library:
        with context.trying(0.5):
            rule = lemma(claim, {var: values[var.name] for var in claim.variables})
            if met := apart(context.knowing(*filter(_says_known, ledger.lemmas.values())), premise(rule), _shown):
                ledger.add([theorem := parts(detached(rule, met))[-1]])
                ledger.unions = list(dict.fromkeys([*ledger.unions, theorem]))


def _says_known(theorem: Theorem) -> bool:
    return any(is_call(part, "within") for part in subterms(theorem.conclusion))


def _shown(context: Context, goal: Term) -> Theorem | None:
    """The hypotheses of these lemmas are instances of the claim's, but for arithmetic."""
    if not has_chance(goal) or is_call(goal, "within"):
        return context.deduce(goal) or by_knowledge(context, goal)
    ledger = ledger_of(context, goal)
    return ledger.conclude(1) or context.prove(goal, 1)
