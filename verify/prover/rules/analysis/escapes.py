"""Quantifiers that are settled far out. No C has `exp(x) <= C*x^2` for all x: whatever C is, it fails as x grows.

The goal is denied. What the denial says to exist stays fixed, what it says of all values is taken along a path, and a
comparison of leading terms shows it false from some point on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np

from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, instance, release
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.logic import body_at, comparison, conj, conjuncts, implies, member
from verify.language.sorts import is_integer
from verify.language.terms import (
    INT,
    INTS,
    ONE,
    REALS,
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
    substitute,
    variables,
)
from verify.prover.context import Context
from verify.prover.indices import quantifiers_in
from verify.prover.inference import as_binder, detached, needed, specialised
from verify.prover.numerical import DOUBT, cases
from verify.prover.rules.analysis.work import Work

MOST_MOVING, MOST_TRIED = 4, 4
MOST_SCREENED = 250
DISTANCES = (30.0, 1e3, 1e7)  # a path is screened at the furthest of these at which floats can tell
FAR = 100
MOSTLY = 0.75  # of the sampled fixed values, at which a path must serve


@dataclass
class _Opening:
    """A formula with a variable in place of each quantifier."""

    context: Context
    fixed: dict[Var, Bind] = field(default_factory=dict)
    moving: dict[Var, Bind] = field(default_factory=dict)

    def opened(self, formula: Term, holds: bool, is_outer: bool = True) -> Term:
        match formula:
            case App("and" | "or" as op, parts):
                return App(op, tuple(self.opened(part, holds, is_outer) for part in parts))
            case App("not", (inner,)):
                return App("not", (self.opened(inner, not holds, is_outer),))
            case App("implies", (given, then)):
                return implies(self.opened(given, not holds, is_outer), self.opened(then, holds, is_outer))
            case Bind("all" | "any" as op, own, domain) if domain in (REALS, INTS):
                var, stays = self.context.fresh(own), holds == (op == "any")
                if stays and not is_outer:
                    raise Refused("a value would depend on the path")
                (self.fixed if stays else self.moving)[var] = formula
                body = self.opened(body_at(formula, var), holds, stays)
                return (conj if op == "any" else implies)(allowed(formula, var), body)
        return formula

    def closed(self, goal: Term, shown: Theorem, values: dict[Var, Term], *chosen: tuple[Bind, Var]) -> Theorem:
        """The goal, from its opened form at these values."""
        steps = [instance(as_binder(substitute(binder, values)), values[var]) for var, binder in self.moving.items()]
        theorem = tautology(goal, shown, *steps, *(choose(binder, var) for var, binder in self.fixed.items()))
        for binder, var in (*chosen, *((binder, var) for var, binder in reversed(self.fixed.items()))):
            theorem = release(theorem, binder, var)
        return theorem

    def told(self, values: dict[Var, Term]) -> str:
        return ", ".join(f"{self.moving[var].var} = {value}" for var, value in values.items())


def by_escape(context: Context, goal: Term, level: int) -> Theorem | None:
    if is_binder(goal, "all") or is_call(goal, "and", "implies"):  # these are taken apart
        return None
    opening, n = _Opening(context), context.fresh(Var("n", INT))
    shown = opening.opened(goal, False)
    if shown is goal or len(opening.moving) > MOST_MOVING or quantifiers_in(shown):
        return None
    work = Work(context, level)

    def along(path: dict[Var, Term]) -> Theorem:
        late = work.limit(substitute(shown, path), n)
        some, threshold = as_binder(late.conclusion), context.fresh(Var("N"))
        every = tautology(body_at(some, threshold), detached(choose(some, threshold), late))
        inside = needed(context.deduce(allowed(as_binder(every.conclusion), far := app("ceil", threshold))))
        theorem = opening.closed(goal, specialised(every, far, inside), _at(path, n, far), (some, threshold))
        return explained(theorem, f"take {opening.told(path)}, for {n} large enough")

    def beyond(path: dict[Var, Term]) -> Theorem:
        """Where there are no leading terms to compare, at a point further out than the fixed values."""
        far = sum((var**2 for var in opening.fixed), Num(FAR))
        values = _at(path, n, far)
        theorem = opening.closed(goal, work.show(substitute(shown, values)), values)
        return explained(theorem, f"take {opening.told(values)}") if values else theorem

    numeric = substitute(shown, {member(var, b.domain): TRUE for var, b in (opening.fixed | opening.moving).items()})
    if opening.moving and not work.unknowns(numeric):
        return work.first(along, islice(_likely(context, numeric, _paths(opening.moving, n), n), MOST_TRIED), 0.6)
    if not opening.fixed or any(map(is_integer, opening.moving)):
        return None
    paths = (path for path in _paths(opening.moving, n) if not path or n in variables(*path.values()))
    return work.first(beyond, islice(paths, MOST_TRIED), 0.4)


def _at(path: dict[Var, Term], n: Var, far: Term) -> dict[Var, Term]:
    return {var: substitute(course, {n: far}) for var, course in path.items()}


def _paths(moving: dict[Var, Bind], n: Var) -> Iterator[dict[Var, Term]]:
    choices = [list(_courses(binder, n)) for binder in moving.values()]
    for rank in sorted(product(*(range(len(each)) for each in choices)), key=sum):
        path = {var: each[at] for var, each, at in zip(moving, choices, rank)}
        path = {var: substitute(course, path) for var, course in path.items()}  # one may be an end for another
        if moving.keys().isdisjoint(variables(*path.values())):
            yield path


def _likely(context: Context, shown: Term, paths: Iterable[dict[Var, Term]], n: Var) -> Iterator[dict[Var, Term]]:
    """Those along which the formula seems to come true."""
    numbers = cases(context, shown)
    for path in islice(paths, MOST_SCREENED if numbers.count else 0):
        context.budget.check()
        there, margins = substitute(shown, path), np.full(numbers.count, np.nan)
        for distance in DISTANCES:
            further = numbers.margins(there, {n: np.full(numbers.count, distance)})
            margins = np.where(np.abs(further) > DOUBT, further, margins)
        if np.mean(margins > 0) > MOSTLY:
            yield path


def _courses(binder: Bind, n: Var) -> Iterator[Term]:
    """It closes in on an end of its range or sits there, runs off, closes in on 0, or stays put."""
    found: list[Term] = []
    for _, low, high in filter(None, map(comparison, conjuncts(binder.condition))):
        if high is binder.var:
            found += 1 / n if low is ZERO else low + 1 / n, low
        elif low is binder.var:
            found += high - 1 / n, high
    found += [n, ZERO, 1 / n, ONE / 2, ONE, -n, -1 / n, n**2]
    return iter(dict.fromkeys(each for each in found if is_integer(each) or not is_integer(binder.var)))
