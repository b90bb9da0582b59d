"""Guesses at what stays true from step to step, made from the goal and the update alone.

A bound in terms of the start is strengthened by the same term at the current step, as if the run began anew there.
Failing that, the potential is a squared distance, with the weight at which the update's cross term cancels the goal's.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel.polynomials import Poly
from verify.language.logic import body_at, comparison, conjuncts, le
from verify.language.sorts import is_number
from verify.language.terms import (
    ONE,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    rebuild,
    substitute,
    subterms,
    variables,
)
from verify.prover.context import Context
from verify.prover.inference import as_binder
from verify.prover.rules.convexity.gram import is_unknown
from verify.prover.rules.convexity.ground import coefficient, entries_equation, free_parts, is_norm, is_squares

HOLE = Var("a term of the start")


class Update(NamedTuple):
    """`all(sequence[t + ahead] == value for t in first..last)`. For vectors, `value` is the entry at `entry`."""

    sequence: Term
    t: Var
    first: Term
    last: Term
    ahead: Term
    value: Term
    entries: Bind | None

    def at(self, step: Term) -> Term:
        element = app("index", self.sequence, step)
        return app("index", element, self.entries.var) if self.entries else element

    def length(self, entry: Term) -> Term:
        """The squared norm of the vector with this entry."""
        return Bind("sum", self.entries.var, self.entries.domain, TRUE, entry**2) if self.entries else entry**2


def updates(context: Context) -> list[Update]:
    found = []
    for fact in context.formulas:
        if is_binder(fact, "all") and is_call(fact.domain, "range"):
            first, last = fact.domain.args
            for part in conjuncts(fact.body):
                equation = entries_equation(part)
                sides = part.parts if is_call(part, "eq") else ()
                if equation and is_call(equation.parts[0], "index"):
                    sides = equation.parts[0].args[0], equation.parts[1]
                match sides:
                    case (App("index", (sequence, step)), value) if fact.var in step.free - sequence.free:
                        ahead = context.normal(step - fact.var)
                        entries = as_binder(part) if equation else None
                        if isinstance(ahead, Num) and (ahead.value > 0 or sequence in subterms(value)):
                            found.append(Update(sequence, fact.var, first, last, ahead, value, entries))
    return found


class Potential(NamedTuple):
    formula: Term  # in the step `t`
    first: Term  # from which it is to hold


class Potentials:
    def __init__(self, context: Context, scalars: Context, gap: Term, length: Var, t: Var) -> None:
        self.context, self.scalars, self.gap, self.length, self.t = context, scalars, gap, length, t
        self.facts = context.formulas
        self.updates = [each for each in updates(context) if is_unknown(each.value) or each.entries]
        values = [each.value for each in updates(context)]  # in normal form too: a hypothesis may give the step size
        self.in_steps = frozenset[Var]().union(*(value.free | scalars.normal(value).free for value in values))

    def guesses(self) -> Iterator[Potential]:
        normal, t = self.scalars.normal, self.t
        if not self.updates:
            for low in dict.fromkeys(
                p.domain.parts[0] for p in free_parts(self.gap) if is_binder(p, "sum") and self.length in p.domain.free
            ):
                yield from (
                    Potential(le(0, self._moved(gap)), low) for gap in (self.gap, normal(self.gap * self.length))
                )
            return
        update = self.updates[0]
        start = normal(update.first + update.ahead - 1)
        offset = normal(update.last + update.ahead - self.length)
        is_summed = any(is_binder(p, "sum") and self.length in p.domain.free for p in free_parts(self.gap))
        offset = offset if isinstance(offset, Num) and is_summed else ZERO
        first = normal(start - offset)
        self.gap = substitute(self.gap, names := self._names_of_start(start))
        self.facts = [substitute(fact, names) for fact in self.facts]
        found = list(dict.fromkeys(self._gaps(start, first, t + offset)))
        for base in (first, normal(first + 1)):
            yield from (Potential(le(0, gap), base) for gap in found)

    def _names_of_start(self, start: Term) -> dict[Term, Term]:
        """After `x[0] == x0`, a goal may call the start by either name."""
        names: dict[Term, Term] = {}
        firsts = [app("index", update.sequence, start) for update in self.updates]
        for fact in self.facts:
            equation = entries_equation(fact)
            sides = [side.parts[0] for side in equation.parts if is_call(side, "index")] if equation else fact.parts
            if (
                (equation or is_call(fact, "eq"))
                and len(sides) == 2
                and sides[0] in firsts
                and isinstance(sides[1], Var)
            ):
                names.setdefault(sides[1], sides[0])
        return names

    def _moved(self, term: Term) -> Term:
        """At step t. An extremum keeps its range, and a length that the step size is tuned to keeps its value."""
        if is_binder(term, "min", "max"):
            return term
        if self.length not in self.in_steps and isinstance(term, Var) or is_call(term, "range"):
            return substitute(term, {self.length: self.t})
        if is_call(term, "index"):
            return app("index", self._moved(term.args[0]), substitute(term.args[1], {self.length: self.t}))
        return rebuild(term, self._moved)

    def _gaps(self, start: Term, first: Term, now: Term) -> Iterator[Term]:
        normal, gap = self.scalars.normal, self.gap
        for initial, bound in self._bounds(start):
            if isinstance(bound, Var) and bound not in self.in_steps:
                gap = substitute(gap, {bound**2: initial.parts[0]} if is_norm(initial) else {bound: initial})
        is_tuned = self.length in self.in_steps
        initials = [part for part in free_parts(gap) if self._is_initial(part, start)]
        initials = [part for part in initials if not any(part in free_parts(other)[1:] for other in initials)]
        weights = [
            coefficient(self.scalars.algebra.value(substitute(gap, {each: HOLE})), HOLE).term for each in initials
        ]
        is_geometric = any(is_call(p, "pow") and self.length in p.args[1].free for p in subterms(gap))
        if is_geometric or not (initials or self.length in self.in_steps):
            yield self._moved(gap)
        if initials and ZERO not in weights:
            later = [self._restarted(each, start, now) for each in initials]
            if is_geometric:
                at_first = substitute(weights[0], {self.length: first})
                yield self._moved(normal(weights[0] / at_first)) * initials[0] - later[0]
            else:
                scale = ONE if is_tuned else weights[0]
                mirror = sum((self._moved(normal(w / scale)) * each for w, each in zip(weights, later)), ZERO)
                whole = (
                    self._spread(gap, sum((w * each for w, each in zip(weights, initials)), ZERO), first)
                    if is_tuned
                    else self._moved(normal(gap / scale))
                )
                for other in self._other_potentials(initials[0], start, now):
                    yield whole - other
                yield whole - mirror
                yield self._moved(gap)
        yield from self._distances(start, first, now)

    def _bounds(self, start: Term | None = None) -> Iterator[tuple[Term, Term]]:
        """Each term of the start that a hypothesis bounds, and the bound. With no start, each bounded norm."""
        for fact in self.facts:
            for part in conjuncts(fact) if start else subterms(fact):
                sides = comparison(part)
                if sides and sides[0] == "le" and not is_unknown(sides[2]):
                    small = sides[1].parts[0] if is_norm(sides[1]) else sides[1]
                    if (
                        self._is_initial(small, start)
                        if start
                        else is_norm(sides[1]) and is_call(small.parts[2].parts[0], "sub")
                    ):
                        yield sides[1], sides[2]

    def _is_initial(self, term: Term, start: Term) -> bool:
        is_measure = (
            is_squares(term)
            or (is_call(term, "sub") and mentions_value(term))
            or is_call(term, "apply")
            and is_number(term)
        )
        is_measure = is_measure or (is_call(term, "pow") and term.args[1] is Num(2) and not self.updates[0].entries)
        steps = {
            p.args[1]
            for p in subterms(term)
            if is_call(p, "index") and any(p.args[0] is u.sequence for u in self.updates)
        }
        return is_measure and steps == {start} and self.length not in term.free

    def _restarted(self, term: Term, start: Term, now: Term, sequence: Term | None = None) -> Term:
        return substitute(
            term, {app("index", u.sequence, start): app("index", sequence or u.sequence, now) for u in self.updates}
        )

    def _other_potentials(self, initial: Term, start: Term, now: Term) -> Iterator[Term]:
        """With momentum the distance is that of another sequence, or of the point beyond that only gradients move."""
        if len(self.updates) < 2 or not is_squares(initial):
            return
        (slow, fast), t = self.updates[:2], self.t
        for x, y in ((slow, fast), (fast, slow)):
            if x.entries and y.entries:
                value = self.scalars.algebra.value(substitute(y.value, {y.t: t, y.entries.var: x.entries.var}))
                momentum = -coefficient(value, self.scalars.normal(x.at(t + y.ahead - 1))).term
                if (reach := self._reach(substitute(momentum, {t: t - y.ahead + 1}))) is not None:
                    beyond = x.at(now) + reach * (x._replace(sequence=y.sequence).at(now) - x.at(now))
                    entry = substitute(initial.parts[2].parts[0], {as_binder(initial).var: x.entries.var})
                    yield x.length(substitute(entry, {u._replace(entries=x.entries).at(start): beyond for u in (x, y)}))
        for update in reversed(self.updates):
            yield self._restarted(initial, start, now, update.sequence)

    def _reach(self, momentum: Term) -> Term | None:
        """The r with `r(t + 1)*momentum(t) == r(t) - 1`, if it is linear in t or is a sequence of the claim."""
        t, normal = self.t, self.scalars.normal
        values = [normal(substitute(momentum, {t: Num(step)})) for step in (2, 3)]
        if all(isinstance(value, Num) for value in values):
            (a, b), (c, d) = [((step + 1) * value.value - step, value.value - 1) for step, value in zip((2, 3), values)]  # type: ignore[attr-defined]
            return Num((b - d) / (a * d - b * c)) * t + Num((c - a) / (a * d - b * c)) if a * d != b * c else None
        return next((part for part in subterms(momentum) if is_call(part, "index") and normal(part.args[1]) is t), None)

    def _spread(self, gap: Term, kept: Term, first: Term) -> Term:
        """The gap at step t, with what is neither a sum nor `kept` shared out evenly among the steps."""
        poly = self.scalars.algebra.value(gap - kept)
        fixed = Poly(
            item
            for item in poly.terms.items()
            if not any(is_binder(a, "sum") and self.length in a.domain.free for a, _ in item[0])
        )
        return (self.t - first) / (self.length - first) * fixed.term + self._moved((poly - fixed).term) + kept

    def _distances(self, start: Term, first: Term, now: Term) -> Iterator[Term]:
        update, normal, value = self.updates[0], self.scalars.normal, self.scalars.algebra.value
        poly = value(self.gap)
        sums = [
            a
            for a in poly.atoms
            if is_binder(a, "sum") and self.length in a.domain.free and update.sequence in subterms(a)
        ]
        step = self._step_size(update._replace(t=self.t, value=substitute(update.value, {update.t: self.t})))
        if not sums or step is None:
            return
        scale = -coefficient(poly, sums[0]).term
        gap, size = normal(self.gap / scale), substitute(step, {self.t: now - update.ahead})
        summed = Bind("sum", as_binder(sums[0]).var, as_binder(sums[0]).domain, TRUE, as_binder(sums[0]).body)
        factors = Poly.of(
            tuple(
                p
                for powers in value(summed.body).terms
                for p in powers
                if not is_unknown(p[0]) and summed.var in p[0].free
            )
        ).term
        weight = normal(substitute(factors, {summed.var: now - update.ahead}) / (2 * size))
        for anchor in self._anchors(update):
            distance, initial = (update.length(update.at(step) - anchor) for step in (now, start))
            if self.length not in self.in_steps:
                yield self._moved(gap) - weight * distance
            else:
                for _, radius in self._bounds():
                    yield (
                        self._spread(gap + weight * (initial - radius**2), weight * initial, first) - weight * distance
                    )

    def _step_size(self, update: Update) -> Term | None:
        """The coefficient of the direction, inside any projection."""
        entry = update.value
        while is_call(entry, "index") and is_call(call := entry.args[0], "proj", "prox"):
            if call.op == "prox":
                return call.args[2]
            entry = body_at(as_binder(call.args[1]), entry.args[1])
        poly = self.scalars.algebra.value(entry - update.at(update.t + update.ahead - 1))
        directions = [a for a in poly.atoms if (update.entries.var in a.free if update.entries else is_unknown(a))]
        return -coefficient(poly, directions[0]).term if directions else None

    def _anchors(self, update: Update) -> list[Term]:
        """The entries of the fixed points that the goal compares with."""
        if not update.entries:
            return [p.args[1] for p in subterms(self.gap) if is_call(p, "apply") and isinstance(p.args[1], Var)]
        vectors = [
            var
            for var in variables(self.gap)
            if var.sort.item and var.sort.item.kind == "real" and var.sort.kind == "seq"
        ]
        return [app("index", var, update.entries.var) for var in vectors if var not in self.in_steps]


def mentions_value(term: Term) -> bool:
    return any(is_call(part, "apply") and is_number(part) for part in free_parts(term))
