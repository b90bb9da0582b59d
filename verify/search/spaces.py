"""A problem as the search sees it: no chance, no outer quantifiers, and the hypotheses cut into single conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from verify.evaluate.batch import as_float
from verify.evaluate.batch_forms import lowered, spelt_out
from verify.evaluate.batch_numbers import Array
from verify.evaluate.hoeffding import exponents
from verify.language.claims import Point, Problem
from verify.language.definedness import defined
from verify.language.logic import conj, conjuncts, disj, eq, forall, implies, le, member, negate
from verify.language.sorts import is_finite
from verify.language.terms import (
    INTS,
    ONE,
    REALS,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.search.laws import Laws

_TURNS = np.pi * np.array([1 / 6, 1 / 4, 1 / 3, 1 / 2, 1, 3 / 2, 2])


@dataclass(frozen=True)
class Aim:
    """One way for the conclusion to go wrong: the premises hold and the formula does not."""

    premises: tuple[Term, ...]
    formula: Term


def conditions(formula: Term) -> Iterator[Term]:
    """The parts of a conjunction, those under `all` and `implies` too."""
    for part in conjuncts(formula):
        match part:
            case Bind("all", var, domain, condition, body):
                yield from (Bind("all", var, domain, condition, inner) for inner in conditions(body))
            case App("implies", (premise, conclusion)):
                yield from (implies(premise, inner) for inner in conditions(conclusion))
            case App("not", (App(op, _) as inner,)) if op in ("lt", "le", "eq", "ne", "or", "not", "implies"):
                yield from conditions(opposite(inner))
            case _:
                yield part


def opposite(formula: Term) -> Term:
    """The negation of a lowered formula, pushed down to its comparisons."""
    match formula:
        case App("and", parts):
            return disj(*map(opposite, parts))
        case App("or", parts):
            return conj(*map(opposite, parts))
        case App("implies", (premise, conclusion)):
            return conj(premise, opposite(conclusion))
        case Bind("all" | "any" as op, var, domain, condition, body):
            return Bind("any" if op == "all" else "all", var, domain, condition, opposite(body))
    return lowered(negate(formula))


def _aims(formula: Term, premises: tuple[Term, ...] = ()) -> Iterator[Aim]:
    for part in conditions(formula):
        match part:
            case App("implies", (premise, conclusion)):
                yield from _aims(conclusion, (*premises, *conditions(premise)))
            case _:
                yield Aim(premises, part)


def _confirmable(hypothesis: Term) -> Term:
    """A sub-Gaussian variable is sought among the bounded ones with the right mean: only those can be confirmed."""
    if isinstance(hypothesis, Bind) and (found := exponents(hypothesis)):
        exponent, bound = found
        value = substitute(exponent, {hypothesis.var: ONE})
        up, down = (substitute(bound, {hypothesis.var: Num(at)}) for at in (1, -1))
        mean = (up - down) / 2
        return conj(eq(app("E", value), mean), le((value - mean) ** 2, up + down))
    if is_binder(hypothesis, "all"):
        return forall(hypothesis.var, hypothesis.domain, _confirmable(hypothesis.body), hypothesis.condition)
    return conj(*map(_confirmable, hypothesis.args)) if is_call(hypothesis, "and") else hypothesis


def _lengthening(term: Term) -> frozenset[Var]:
    """The variables of a range that can make it long: those not under a logarithm, nor capped by `min` or `max`."""
    match term:
        case App("range", (App("max", (low, _)), high)) | App("range", (low, App("min", (high, _)))):
            return _lengthening(App("range", (low, high)))
        case App(op, args):
            return frozenset().union(*map(_lengthening, () if op.startswith("log") else args))
    return term.free if isinstance(term, Var) else frozenset()


class Space:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.laws = Laws(problem.variables)
        self.variables = [var for var in problem.variables if not var.sort.chance]
        stated = (_confirmable(spelt_out(hypothesis)) for hypothesis in problem.hypotheses)
        hypotheses = [self._opened(self.laws.surely(hypothesis), "any") for hypothesis in stated]
        self._given = set(self.variables)
        self.conclusion = lowered(self._opened(self.laws.surely(spelt_out(problem.conclusion)), "all"))
        self._shown = [*self.variables]
        self.variables += self.laws.variables
        self.origins: dict[Term, int | None] = {}  # each condition, and the hypothesis that it comes from
        for law in self.laws.all:
            self.origins |= dict.fromkeys(map(lowered, law.requirements))
        for number, hypothesis in enumerate(hypotheses):
            for condition in conditions(lowered(hypothesis)):
                self.origins.setdefault(condition, number)
        self.conditions = tuple(self.origins)
        in_types = frozenset().union(*(var.free - {var} for var in (*self.variables, *problem.variables)))
        self.sizes = [var for var in self.variables if var in in_types]
        self.others = [var for var in self.variables if var not in in_types]

    def _opened(self, formula: Term, quantifier: str) -> Term:
        """Make a variable of each outer quantifier over an infinite domain for which one value is enough."""
        match formula:
            case App("and", parts):
                return conj(*(self._opened(part, quantifier) for part in parts))
            case App("implies", (premise, conclusion)):
                return implies(premise, self._opened(conclusion, quantifier))
            case Bind(op, var, domain, condition, body) if op == quantifier and not is_finite(domain):
                taken = self._given if op == "all" else self.variables
                if all(var.name != other.name for other in (*taken, *self.laws.of)):
                    self.variables = list(dict.fromkeys([*self.variables, var]))
                    if domain not in (REALS, INTS):
                        condition = conj(member(var, domain), condition)
                    return (implies if op == "all" else conj)(condition, self._opened(body, quantifier))
        return formula

    @cached_property
    def aims(self) -> list[Aim]:
        return list(_aims(self.conclusion)) or [Aim((), TRUE)]

    @cached_property
    def gaps(self) -> list[Aim]:
        """The ways for the conclusion to have no value."""
        return [aim for aim in _aims(lowered(defined(self.conclusion))) if aim.formula not in self.origins]

    @cached_property
    def _nodes(self) -> list[Term]:
        return list(subterms(*self.conditions, self.conclusion))

    @cached_property
    def range_ends(self) -> frozenset[Var]:
        """The variables that say how long a sum or another binder runs."""
        domains = (node.domain for node in self._nodes if isinstance(node, Bind))
        return frozenset().union(*map(_lengthening, domains)).intersection(self.variables)

    @cached_property
    def landmarks(self) -> Array:
        """Where behaviour is likely to change: the numbers written, its functions' special points, and reciprocals."""
        values = {abs(node.value) for node in (ONE, *self._nodes) if isinstance(node, Num) and node.value}
        found = np.array([as_float(value**sign) for value in sorted(values) for sign in (1, -1)])
        ops = {node.op for node in self._nodes if isinstance(node, App)}
        turns = _TURNS if ops & {"sin", "cos", "tan"} else np.array([])
        constants = np.append(turns, [np.e] if ops & {"log", "e"} else [])
        return np.concatenate([found[np.isfinite(found)], constants, 1 / constants])

    def point(self, values: Mapping[Var, Term]) -> Point:
        """Values of the space's variables as a point of the problem."""
        found = {var: values[var] for var in self._shown} | dict(self.laws.gathered(values))
        return {var: found[var] for var in (*self.problem.variables, *self._shown)}
