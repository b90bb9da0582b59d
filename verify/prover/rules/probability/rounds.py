"""A stochastic method: one round with its update put in, and a whole run from a potential that the goal shows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import TypeGuard

from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.chance import interchange
from verify.kernel.outcomes import field_of, mean
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, assume, explained, tautology
from verify.language.logic import body_at, comparison, eq, le
from verify.language.terms import (
    INT,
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
from verify.prover.display import readable
from verify.prover.elimination import linear_in, solved_for
from verify.prover.indices import ends, operators
from verify.prover.inference import apart, at_level, detached, needed, nonnegative_sum, premise
from verify.prover.lemmas import comparisons, named_lemma
from verify.prover.rules.convexity.ground import Interpolation, entries_equation, free_parts, is_norm
from verify.prover.rules.convexity.points import at_points
from verify.prover.rules.convexity.runs import at_averages
from verify.prover.rules.convexity.sizes import consequences
from verify.prover.rules.probability.adapted import Iterates, runs_in
from verify.prover.rules.probability.conditional_means import under_the_mean
from verify.prover.rules.probability.curvature import at_an_outcome
from verify.prover.rules.probability.expectation import averaged, here
from verify.prover.rules.probability.pointwise import with_means
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    has_chance,
    has_means,
    integrand,
    is_mean,
    is_plain_sum,
    means,
    varies,
)
from verify.prover.rules.sequences.telescopes import telescope


def with_updates(context: Context, goal: Term, level: int) -> Theorem | None:
    """The goal, with each vector that surely equals another replaced inside its means."""
    averages = [part for part in free_parts(goal) if is_mean(part) or field_of(part)]
    if not (comparison(goal) and averages and _has_vector_equation(context)):
        return None
    ground = Interpolation(at_an_outcome(context), le(0, reduce(Term.__add__, map(integrand, averages))))
    equations = [here(each) for average in averages if (each := _updated(ground, average))]
    if not equations:
        return None
    updated = substitute(goal, {each.conclusion.parts[0]: each.conclusion.parts[1] for each in equations})
    theorem = context.prove(updated, level)
    return theorem and context.follows(goal, theorem, *equations)


def _has_vector_equation(context: Context) -> bool:
    sure = (formula for formula in context.formulas if has_chance(formula))
    return any(varies(part) and not has_means(part) and entries_equation(part) for part in subterms(*sure))


def _updated(ground: Interpolation, average: Term) -> Theorem | None:
    term, hole, scalars = integrand(average), ground.scalars.fresh(Var("value")), ground.scalars
    rewritten, _ = ground.rewritten(eq(hole, term))
    if rewritten is ground.tidy(eq(hole, term)) or not (gap := scalars.gap(rewritten)):
        return None
    if not (value := solved_for(scalars, gap[1], hole)):
        return None
    same, reasons = ground.rewritten(eq(term, value.term))
    return under_the_mean(tautology(eq(term, value.term), scalars.follows(same), *reasons), field_of(average))


def by_rounds(context: Context, goal: Term, level: int) -> Theorem | None:
    """A bound on a whole run, from one on each round. Such a bound is added up, or else it contracts."""
    op, small, large = comparison(goal) or ("", goal, goal)
    if op != "le" or not runs_in(context):
        return None
    plain = context.only(fact for fact in context.facts if not has_chance(fact.conclusion))
    bounds = [*_by_jensen(context, goal), *_by_the_average(plain, goal)]
    gap = substitute(large - small, dict(map(_sides, bounds)))
    for run in runs_in(context):
        rounds = _Rounds(context, plain, run)
        tight = plain.algebra.value(substitute(gap, dict(rounds.bounds_on_the_start())))
        swaps = [interchange(total) for total in map(integrand, filter(is_mean, tight.atoms)) if rounds.adds_up(total)]
        tight = plain.algebra.value(substitute(tight.term, {plain.normal(a): b for a, b in map(_sides, swaps)}))
        known = [*bounds, *swaps, *(each for fact in plain.facts for each in consequences(plain, fact))]
        for atom in tight.atoms:
            with context.trying(0.8):
                if steps := rounds.added_up(tight, atom) or rounds.contracting(tight, atom):
                    return plain.deduce(goal, *known, *steps, level=1) or plain.knowing(*known, *steps).prove(goal, 1)
    return None


def _sides(theorem: Theorem) -> tuple[Term, Term]:
    left, right = theorem.conclusion.parts
    return left, right


def _by_jensen(context: Context, goal: Term) -> Iterator[Theorem]:
    """The mean value at an average of points is at most the average of the mean values."""
    for average in means(goal):
        if any(is_call(part, "apply") and "sum" in operators(part) for part in closed_parts(average)):
            ground = Interpolation(at_an_outcome(context), TRUE)
            for value, bound in at_averages(ground, integrand(average)):
                total = bound.conclusion.parts[1]
                if is_plain_sum(total):
                    swap = interchange(total)
                    larger = mean(integrand(average) - value) + swap.conclusion.parts[1]
                    below = averaged(ground.scalars.follows(le(0, total - value), bound))
                    yield ground.scalars.follows(le(average, larger), below, swap)


def _by_the_average(plain: Context, goal: Term) -> Iterator[Theorem]:
    """The least of some means is at most their average."""
    for least in free_parts(goal):
        if is_binder(least, "min") and has_means(least) and (span := ends(least.domain)):
            k = plain.fresh(least.var)
            excess = body_at(least, k) - least
            each = plain.follows(le(0, excess), instance(least, k), assume(allowed(least, k)))
            total = nonnegative_sum(Bind("sum", k, least.domain, TRUE, excess), k, each)
            average = Bind("sum", k, least.domain, TRUE, body_at(least, k)) / (span[1] - span[0] + 1)
            yield needed(plain.deduce(le(least, average), total, level=1))


class _Rounds:
    """One run. `plain` has the facts about nothing random, and works out no mean."""

    def __init__(self, context: Context, plain: Context, run: Iterates) -> None:
        self.context, self.plain, self.run = context, plain, run
        self.start, self.t = self._start(), context.fresh(Var("t", INT))

    def _start(self) -> Term:
        """The variable that the first iterate is said to equal, or else that iterate."""
        first = self.run.at(self.run.first)
        for part in subterms(*at_an_outcome(self.context).formulas):
            match part:
                case App("eq", (App("index", (vector, _)), App("index", (Var() as start, _)))) if vector is first:
                    return start
                case App("eq", (number, Var() as start)) if number is first:
                    return start
        return first

    def bounds_on_the_start(self) -> Iterator[tuple[Term, Term]]:
        """A goal may speak of the start through a bound, as the D of `norm(start - z) <= D`."""
        for _, small, large in filter(None, map(comparison, self.plain.formulas)):
            if self.start in small.free and isinstance(large, Var):
                yield (large**2, small.parts[0]) if is_norm(small) else (large, small)

    def adds_up(self, term: Term) -> TypeGuard[Bind]:
        """Whether it is a sum over rounds, and not over the entries of a vector."""
        return is_plain_sum(term) and any(term.var in time.free for time in self._times_read(term))

    def _times_read(self, term: Term) -> list[Term]:
        parts = subterms(with_means(term, integrand))
        return [part.args[1] for part in parts if is_call(part, "index") and part.args[0] is self.run.iterates]

    def _at(self, term: Term, time: Term) -> Term:
        return substitute(term, {self.t: time})

    def _nonnegative(self, term: Term) -> Theorem | None:
        """A mean, or a difference of means, that is so at each outcome."""
        theorem = at_points(at_an_outcome(self.context), le(0, with_means(term, integrand)), 2)
        return theorem and self.plain.restated(le(0, term), averaged(theorem))

    def added_up(self, gap: Poly, total: Term) -> list[Theorem]:
        """What the goal says of the start is a potential. Each round lowers its mean by what the goal adds up."""
        if not (self.adds_up(total) and has_means(total) and ends(total.domain)):
            return []
        plain, t, (low, high) = self.plain, self.t, total.domain.parts
        line, read = linear_in(gap, total), self._times_read(body_at(total, t))
        if not line:
            return []
        scaled, count = plain.algebra.value(-gap.term / line[0].term), plain.algebra.value(high - low + 1)
        totals = [atom for atom in scaled.atoms if is_plain_sum(atom) and atom.domain is total.domain]
        rest = plain.algebra.value(substitute(scaled.term, dict.fromkeys(totals, ZERO)))
        growth = linear_in(rest, count.atoms[0]) if len(count.atoms) == 1 else None
        allowance = growth[0].term if growth else ZERO  # of each round
        opening = plain.normal(rest.term - allowance * count.term)
        potential = mean(substitute(with_means(opening, integrand), {self.start: self.run.at(read[0])}))
        term = substitute(scaled.term, {atom: body_at(atom, t) for atom in totals}) - rest.term + allowance
        spare = plain.normal(term) + potential - self._at(potential, t + 1)
        first = self._nonnegative(opening - self._at(potential, low))
        last = first and self._nonnegative(self._at(potential, high + 1))
        step = last and self.context.assuming(allowed(total, t)).prove(le(0, spare), 1)
        if not (step and first and last):
            return []
        summed = nonnegative_sum(Bind("sum", t, total.domain, TRUE, spare), t, step)
        why = f"add up the falls of the potential {readable(potential)}"
        return [explained(summed, why), telescope(plain, potential, t, low, high), first, last]

    def contracting(self, gap: Poly, power: Term) -> list[Theorem]:
        """For `V[T] <= q^T*V[0] + floor`, that each round takes V nearer to the floor by the factor q."""
        plain, t, line = self.plain, self.t, linear_in(gap, power)
        if not (line and is_call(power, "pow") and plain.session.library) or has_means(power):
            return []
        floor = plain.normal(with_means(line[1].term, lambda _: ZERO))
        final = plain.normal(floor - line[1].term)
        lengths = [time for time in self._times_read(final) if isinstance(time, Var) and time in power.parts[1].free]
        if not lengths:
            return []
        # What a square expands to may have a nonrandom part, which the start's value shows.
        value = mean(substitute(with_means(final, integrand), {lengths[0]: t}))
        opening = with_means(self._at(value, self.run.first), integrand)
        fixed = plain.normal(line[0].term - substitute(opening, {self.run.at(self.run.first): self.start}))
        if self.start not in fixed.free and not has_chance(fixed):
            value, floor = mean(integrand(value) + fixed), floor + fixed
        ratio, count = power.parts[0], plain.normal(lengths[0] - self.run.first)
        values = Bind("seq", t, app("range", 0, count), TRUE, self._at(value, plain.normal(t + self.run.first)))
        noise = plain.normal((1 - ratio) * floor)
        rule = named_lemma("sequences", "contraction_le", n=count, u=values, q=ratio, b=noise)
        first = self._nonnegative(line[0].term - self._at(value, self.run.first))
        steps = first and apart(self.context, premise(rule), at_level(1))
        return [first, comparisons(detached(rule, steps))] if first and steps else []
