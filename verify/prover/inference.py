"""Rules derived from the kernel's: for `and`, `implies` and `all`, cases, induction, and the signs of sums."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from verify.kernel import sums
from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, congruence, induction, instance, release
from verify.kernel.numerics import computed
from verify.kernel.outcomes import OUTCOME, surely
from verify.kernel.theorems import Refused, Theorem, assume, discharge, instantiate, tautology
from verify.language.logic import body_at, conj, conjuncts, disj, eq, implies, le, negate
from verify.language.terms import TRUE, App, Bind, Term, Var, substitute
from verify.prover.context import Context
from verify.prover.schemas import by_schema

Prover: TypeAlias = Callable[[Context, Term], Theorem | None]


def at_level(level: int) -> Prover:
    return lambda context, goal: context.prove(goal, level)


def needed(theorem: Theorem | None) -> Theorem:
    """For a step that a whole method depends on."""
    if theorem is None:
        raise Refused("a step was not proved")
    return theorem


def all_proved(attempts: Iterable[Theorem | None]) -> list[Theorem] | None:
    """The theorems, or None at the first attempt that fails. Pass a generator, so that no later one is made."""
    theorems = []
    for theorem in attempts:
        if not theorem:
            return None
        theorems.append(theorem)
    return theorems


def first_proved(attempts: Iterable[Theorem | None]) -> Theorem | None:
    return next(filter(None, attempts), None)


def as_binder(term: Term) -> Bind:
    """For a part of a kernel's rule that is known to be one."""
    assert isinstance(term, Bind)
    return term


def premise(rule: Theorem) -> Term:
    return rule.conclusion.parts[0]


def consequence(rule: Theorem) -> Term:
    return rule.conclusion.parts[1]


def detached(rule: Theorem, *reasons: Theorem) -> Theorem:
    """From `a implies b`, and reasons that give `a` by logic, to `b`."""
    return tautology(consequence(rule), rule, *reasons)


def cut(theorem: Theorem, lemma: Theorem) -> Theorem:
    """The theorem, resting on the lemma where it assumed what that says."""
    if lemma.conclusion not in theorem.hypotheses:
        return theorem
    return detached(discharge(theorem, lemma.conclusion), lemma)


def translated(theorem: Theorem, meanings: Mapping[Var, Term], source: Callable[[Term], Theorem | None]) -> Theorem:
    """From a theorem about new variables to one about their meanings. `source` proves each hypothesis, so read."""
    wanted, used = substitute(theorem.conclusion, meanings), sorted(theorem.hypotheses, key=lambda each: each.order)
    for formula in used:
        theorem = discharge(theorem, formula)
    return tautology(wanted, instantiate(theorem, meanings), *filter(None, map(source, used)))


def apart(context: Context, goal: Term, leaf: Prover) -> Theorem | None:
    """The goal, with `leaf` proving what has no outer `and`, `implies` or `all`."""
    if known := next((fact for fact in context.facts if fact.conclusion is goal), None):
        return known
    if isinstance(goal, Bind) and OUTCOME in goal.free and surely(goal) in context.formulas:
        return specialised(context.facts[context.formulas.index(surely(goal))], OUTCOME)
    match goal:
        case App("and"):
            return _each_part(context, goal, leaf)
        case App("implies", (given, conclusion)):
            theorem = apart(context.assuming(given), conclusion, leaf)
            return theorem and discharge(theorem, given)
        case Bind("all") as every:
            if theorem := computed(goal):
                return theorem
            var = context.fresh(every.var)
            theorem = apart(context.assuming(allowed(every, var)), body_at(every, var), leaf)
            return theorem and generalised(theorem, every, var)
    return tautology(goal) if goal is TRUE else leaf(context, goal)


def _each_part(context: Context, goal: Term, leaf: Prover) -> Theorem | None:
    """The parts that are proved serve the later ones, but for those that took no method and would only crowd them."""
    proved: list[Theorem] = []
    for part in conjuncts(goal):
        if proved and proved[-1].account:
            context = context.knowing(proved[-1])
        if not (theorem := apart(context, part, leaf)):
            return None
        proved.append(theorem)
    return tautology(goal, *proved)


def by_cases(context: Context, goal: Term, tests: Sequence[Term], prover: Prover) -> Theorem | None:
    """The goal where the first test holds, where it fails and the second holds, and so on until all fail."""
    branches = []
    for place in range(len(tests) + 1):
        assumed = [*map(negate, tests[:place]), *tests[place : place + 1]]
        if not (theorem := prover(context.assuming(*assumed), goal)):
            return None
        for formula in assumed:
            theorem = discharge(theorem, formula)
        branches.append(theorem)
    return tautology(goal, *branches)


def generalised(theorem: Theorem, statement: Bind, var: Var) -> Theorem:
    """An `all`, from its body at a variable of which only membership is assumed."""
    example = discharge(theorem, allowed(statement, var))
    return release(tautology(statement, example, choose(statement, var)), statement, var)


def for_each(rule: Theorem, theorem: Theorem, var: Var) -> Theorem:
    """The consequence of a rule whose premise is an `all`, from the body of that at such a variable."""
    return detached(rule, generalised(theorem, as_binder(premise(rule)), var))


def specialised(fact: Theorem, value: Term, inside: Theorem | None = None) -> Theorem:
    """The body of an `all` at a value. Unless `inside` shows the value to be in its domain, that is assumed."""
    statement = as_binder(fact.conclusion)
    inside = inside or assume(allowed(statement, value))
    return tautology(body_at(statement, value), fact, instance(statement, value), inside)


def nonnegative_sum(total: Bind, var: Var, theorem: Theorem) -> Theorem:
    """That a sum is nonnegative, since its term at such a variable is."""
    return tautology(le(0, total), for_each(sums.nonnegative(total), theorem, var))


def halves(equation: Theorem) -> list[Theorem]:
    """From `a == b`, that `0 <= a - b` and that `0 <= b - a`."""
    a, b = equation.conclusion.parts
    rule = by_schema(lambda a, b: implies(eq(a, b), conj(le(0, a - b), le(0, b - a))), a, b)
    return [tautology(le(0, gap), rule, equation) for gap in (a - b, b - a)]


def inducted(
    statement: Bind,
    bases: Mapping[Term, Theorem],
    index: Var,
    step: Theorem,
    before: Sequence[Term],
    follows: Callable[[Term, Theorem], Theorem],
) -> Theorem:
    """An `all` over the integers from the first base on.

    Each base has the body at that value, if the value is in the domain. `step` is `guard implies ...`, and gives the
    body at `index` from the bodies at the indices `before` it. `follows` does arithmetic on the index.
    """
    start = next(iter(bases))
    rule = induction(statement, start)
    bounded, steps = as_binder(premise(rule)), as_binder(consequence(rule).parts[0])
    inside, earlier = assume(allowed(statement, index)), as_binder(body_at(steps, index).parts[0])
    body = body_at(statement, index)
    at_a_base = [conj(eq(value, index), allowed(statement, value)) for value in bases]
    later = conj(premise(step), *(allowed(earlier, value) for value in before))
    reasons = [follows(disj(*at_a_base, later), inside), step, *bases.values()]
    reasons += (instance(earlier, value) for value in before)
    reasons += (congruence(body, {index: (value, index)}) for value in bases)
    each = generalised(tautology(implies(earlier, body), *reasons), steps, index)
    return tautology(statement, rule, generalised(follows(le(start, index), inside), bounded, index), each)
