"""Rules derived from the kernel's: between one outcome and all, and from an inequality to its mean."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.kernel.algebra import allowed
from verify.kernel.chance import null_mean, positivity, same_mean
from verify.kernel.outcomes import OUTCOME, OUTCOMES, indicator, mean, surely
from verify.kernel.theorems import Theorem, assume, discharge, tautology
from verify.language.logic import conj, conjuncts, eq, forall, implies, le, lt, member
from verify.language.terms import TRUE, App, Term, Var, fresh, is_binder, is_call, subterms
from verify.prover.context import Context, parts
from verify.prover.indices import IndexUse
from verify.prover.inference import detached, generalised, specialised
from verify.prover.rules.probability.random_terms import has_chance, is_sure, matching, over, varies
from verify.prover.schemas import by_schema

DRAWN = member(OUTCOME, OUTCOMES)


def everywhere(theorem: Theorem) -> Theorem:
    """What holds at `OUTCOME`, of which nothing was assumed, holds at every outcome."""
    each = (
        generalised(part, forall(OUTCOME, OUTCOMES, part.conclusion), OUTCOME) if varies(part.conclusion) else part
        for part in parts(theorem)
    )
    return tautology(surely(theorem.conclusion), *each)


def here(theorem: Theorem, outcome: Var = OUTCOME) -> Theorem:
    """What holds at every outcome holds at this one, also under `and` and `all`."""
    statement = theorem.conclusion
    if is_sure(statement):
        return specialised(theorem, outcome)
    if not any(map(is_sure, subterms(statement))):
        return theorem
    if is_call(statement, "and"):
        each = [here(part, outcome) for part in parts(theorem)]
        return tautology(conj(*(part.conclusion for part in each)), *each)
    if not is_binder(statement, "all"):
        return theorem
    var = fresh(statement.var, statement.free.union(*(formula.free for formula in theorem.hypotheses)))
    example = here(specialised(theorem, var), outcome)
    return generalised(example, over(statement, var, "all", example.conclusion), var)


def from_surely(formula: Term) -> Theorem:
    """A formula at `OUTCOME`, assuming it at every outcome."""
    return tautology(
        formula,
        *(
            specialised(part, OUTCOME)
            if is_sure(part.conclusion) and part.conclusion not in conjuncts(formula)
            else part
            for part in parts(assume(surely(formula)))
        ),
    )


def averaged(theorem: Theorem) -> Theorem:
    """From `0 <= t` at `OUTCOME`, that the mean of t is nonnegative."""
    term = theorem.conclusion.parts[1]
    return tautology(le(0, mean(term)), positivity(term), everywhere(theorem))


def vanishing(theorem: Theorem) -> Theorem:
    """From `0 <= t` at `OUTCOME`, that t is 0 there unless its mean is positive."""
    term = theorem.conclusion.parts[1]
    always = surely(eq(term, 0))
    steps = null_mean(term), everywhere(theorem), discharge(from_surely(eq(term, 0)), always)
    return tautology(implies(le(mean(term), 0), eq(term, 0)), *steps)


def on_event(event: Term, theorem: Theorem) -> list[Theorem]:
    """From `event implies 0 <= t`, the sign of t's mean on the event. If `0 < t`, it is 0 only for a null event."""
    claimed = theorem.conclusion if event is TRUE else theorem.conclusion.parts[1]
    assert isinstance(claimed, App)
    op, gap = claimed.op, claimed.args[1]

    def sign(event: Term, gap: Term) -> Term:
        return implies(implies(event, App(op, (claimed.args[0], gap))), le(0, indicator(event) * gap))

    def strictness(event: Term, gap: Term) -> Term:
        return implies(conj(implies(event, lt(0, gap)), eq(indicator(event) * gap, 0)), le(0, -indicator(event)))

    part = tautology(le(0, indicator(event) * gap), by_schema(sign, event, gap), theorem)
    if op == "le":
        return [averaged(part)]
    if event is TRUE:
        return [tautology(lt(0, mean(gap)), positivity(gap), everywhere(theorem))]
    null = le(mean(indicator(event) * gap), 0)
    never = tautology(
        le(0, -indicator(event)), by_schema(strictness, event, gap), theorem, vanishing(part), assume(null)
    )
    return [averaged(part), discharge(averaged(never), null)]


def equal_means(context: Context, atom: Term, equation: Theorem) -> Theorem:
    """From `a == b` at `OUTCOME`, that the atom, which is the mean of a, is the mean of b."""
    step = detached(same_mean(*equation.conclusion.parts), everywhere(equation))
    return context.restated(eq(atom, step.conclusion.parts[1]), step)


def square(term: Term) -> Theorem:
    return averaged(by_schema(lambda x: le(0, x**2), term))


def instances(context: Context, fact: Theorem, places: Sequence[IndexUse]) -> Iterator[Theorem]:
    """The parts of a fact that have no outer `all`, at those of the places that the context puts in range."""
    for part in parts(fact):
        statement = part.conclusion
        if not is_binder(statement, "all"):
            yield part
            continue
        for place in matching(statement, places):
            guard = allowed(statement, place)
            if inside := plainly(context, guard):
                yield from instances(context, specialised(part, place, inside), places)


def plainly(context: Context, guard: Term) -> Theorem | None:
    """A formula about nothing random, from the facts about nothing random."""
    sure = (fact for fact in context.facts if not has_chance(fact.conclusion))
    return context.recall(plainly, lambda: context.only(sure)).prove(guard, 1)
