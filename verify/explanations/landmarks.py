"""The places in a recorded derivation where something happens that a reader must be told."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verify.kernel.outcomes import OUTCOMES
from verify.kernel.theorems import Theorem
from verify.language.logic import comparison
from verify.language.terms import Bind, Term, Var, is_call, substitute
from verify.store.replay import knowledge_of, own_lines, parents_of

# The methods that are a step by themselves, by words of their accounts. Of any other, the steps beneath it are told.
METHODS = {
    "by its derivative": "derivative",
    "is least at an end": "concavity",
    "take logarithms": "logarithms",
    "square both sides": "squares",
    "by induction on": "by induction",
    "Cauchy-Schwarz": "by the Cauchy-Schwarz inequality",
    "weighted AM-GM": "by the weighted AM-GM inequality",
    "by the union bound": "by the union bound",
    "by ball arithmetic": "by interval arithmetic",
    "by rigorous numerical bounds": "by interval arithmetic",
    "finitely many cases": "by checking each of the finitely many cases",
    "take each value of": "by checking each of the finitely many cases",
    "multiply over the independent": "by independence",
    "means of independent factors": "by independence",
    "the condition is independent": "by independence",
    "have one law": "since the copies have one law",
    "may trade places": "by symmetry",
    "take sums out of E": "equation",
    "by the tower rule": "by the tower rule",
    "take the means of the conditional": "by the tower rule",
    "by its law": "by the given law",
    "by the identities of the functions": "by the standard identities",
    "the square of an average": "by Jensen's inequality",
    "by the mean value theorem": "by the mean value theorem",
    "by the tangents of": "by the first-order inequalities of the function",
    "at an extreme eigenvector": "at an extreme eigenvector",
    "log-convexity of Gamma": "by the recursion and the log-convexity of the Gamma function",
    "by comparing what is summed": "by comparing what is summed or integrated",
}
_CLOSED_FORM = re.compile(r"(?:integral|sum|sup|inf)\(.*\) is (?!least)")
_AVERAGES = ("nonnegative", "positivity", "conditional_positivity")  # rules whose premise is shown term by term
_BOOKKEEPING = ("tautology", "congruence", "choose", "normal_form", "evident", "solved", "release", "composed")


@dataclass(frozen=True, eq=False)
class Trail:
    """A theorem within a derivation, with what its variables stand for and what is assumed on the way to it."""

    theorem: Theorem
    values: Mapping[Var, Term] = field(default_factory=dict)
    assumed: tuple[Term, ...] = ()
    lemmas: Mapping[Term, Trail] = field(default_factory=dict)  # of what is assumed only to be proved beside it
    points: frozenset[Var] = frozenset()  # those that are read as a reader's variable; their ranges are not assumed

    def read(self, term: Term) -> Term:
        return substitute(term, self.values) if self.values else term

    @property
    def formula(self) -> Term:
        return self.read(self.theorem.conclusion)

    @property
    def rule(self) -> str:
        return self.theorem.inference.rule

    @property
    def arguments(self) -> list[Any]:
        return [self.read(each) if isinstance(each, Term) else each for each in self.theorem.inference.arguments]


@dataclass(frozen=True, eq=False)
class Landmark:
    kind: str  # a value of METHODS, a rule of the kernel, `sign` or `equation`
    trail: Trail
    beneath: Trail | None = None  # for one of the averages, the proof of its premise


Naming = Callable[[Bind], Term | None]  # the reader's name for an arbitrary or chosen member of a binder's domain


def landmarks(start: Trail, naming: Naming, inside: bool = False) -> list[Landmark]:
    """The first on each way down, in the order of use. With `inside`, the theorem itself is passed over."""
    found: list[Landmark] = []
    seen: set[tuple[Any, ...]] = set()
    pending: list[Trail | Landmark] = [*reversed(list(_premises(start, naming)))] if inside else [start]
    while pending:
        trail = pending.pop()
        if isinstance(trail, Landmark):
            found.append(trail)
        elif (place := (trail.theorem, trail.formula, trail.assumed)) not in seen:
            seen.add(place)
            if landmark := _landmark(trail):
                found.append(landmark)
            else:
                pending += reversed(list(_premises(trail, naming)))
    return found


def _landmark(trail: Trail) -> Landmark | None:
    parents = parents_of(trail.theorem)
    if kind := _method(own_lines(trail.theorem)):
        return Landmark(kind, trail)
    if trail.rule == "tautology":
        for parent in parents:
            if parent.inference.rule in _AVERAGES:
                return Landmark(parent.inference.rule, replace(trail, theorem=parent), trail)
    if not parents and trail.rule not in (*_BOOKKEEPING, "assume"):
        return Landmark(trail.rule, trail)
    return None


def _method(account: Sequence[str]) -> str | None:
    if any(_CLOSED_FORM.match(line) for line in account):
        return "by its closed form"
    return next((kind for line in account for words, kind in METHODS.items() if words in line), None)


def _premises(trail: Trail, naming: Naming) -> Iterator[Trail | Landmark]:
    arguments, parents = trail.theorem.inference.arguments, parents_of(trail.theorem)
    match trail.rule:
        case "paid":  # that the means are finite goes without saying
            parents = parents[:1]
        case "assume" if trail.formula in trail.lemmas:
            yield trail.lemmas[trail.formula]
        case "instantiate":
            values = {var: trail.read(value) for var, value in arguments[1].items()}
            trail = replace(trail, values={**trail.values, **values})
        case "release" if name := naming(trail.arguments[1]):
            trail = replace(trail, values={**trail.values, arguments[2]: name}, points=trail.points | {arguments[2]})
        case "discharge":
            formula = trail.read(arguments[1])
            points = trail.points & arguments[1].free
            is_range = points and (not comparison(formula) or any(var.sort.kind == "real" for var in points))
            if formula not in trail.lemmas and OUTCOMES not in formula.free and not is_range:
                trail = replace(trail, assumed=(*trail.assumed, formula))
        case "tautology" if any(parent.inference.rule in ("instantiate", "discharge") for parent in parents):
            beside = (replace(trail, theorem=parent) for parent in parents)
            trail = replace(trail, lemmas={**{each.formula: each for each in beside}, **trail.lemmas})
    for known in knowledge_of(trail.theorem):
        here = replace(trail, theorem=known)
        yield Landmark(_method(known.account) or "equation" if is_call(known.conclusion, "eq") else "sign", here)
    yield from (replace(trail, theorem=parent) for parent in parents)
