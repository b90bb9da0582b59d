"""Probability as arithmetic: a finite law is a sequence of outcomes and a sequence of weights.

`E`, `P` and "almost surely" become sums and `all`s over those, so the rest of the search knows nothing of chance.
Where a term treats the copies of an iid variable alike, samples are counted as multisets: dozens of copies of a
two-point law make dozens of terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations, product
from math import comb, factorial, prod

import numpy as np

from verify.evaluate.batch import TooLarge
from verify.evaluate.batch_forms import NO_NUMBER, NO_TRUTH, entry
from verify.evaluate.batch_numbers import Array
from verify.language.logic import comparison, conj, eq, forall, le, lt, member, negate
from verify.language.sorts import is_random, sort_of
from verify.language.terms import (
    BOOL,
    INT,
    ONE,
    REAL,
    TRUE,
    App,
    Bind,
    Sort,
    Term,
    Var,
    app,
    is_call,
    rebuild,
    substitute,
    subterms,
)

MOST_SAMPLES = 3000
MOST_COPIES = 1000  # beyond this the number of ways to draw a multiset overflows
_ORDERLESS = ("sum", "prod", "all", "any", "min", "max")
Average = Callable[[Var, Term, Term, Term], Term]  # (outcome, its range, its weight, body)


def _sequence(length: Term, item: Sort = REAL) -> Sort:
    return Sort("seq", ONE, length, item)


def _first(count: Term) -> Term:
    return app("range", 1, count)


@dataclass
class LawLayout:
    """The law that all `random` variables share, or that of one copy of an iid variable."""

    name: str
    copies: Term | None = None  # the iid variable's index range
    outcomes: dict[Var, Var] = field(default_factory=dict)  # for each variable, its value at each outcome
    tables: set[str] = field(default_factory=set)  # the tables of samples that the problem needs

    def named(self, what: str, sort: Sort = INT) -> Var:
        return Var(f"{self.name} {what}", sort)

    @property
    def size(self) -> Var:
        return self.named("outcomes")

    @property
    def weights(self) -> Var:
        return self.named("probabilities", _sequence(self.size))

    @property
    def counts(self) -> Var:
        return self.named("counts", _sequence(self.named("multisets"), _sequence(self.size, INT)))

    @property
    def ways(self) -> Var:
        return self.named("ways", _sequence(self.named("multisets")))

    @property
    def draws(self) -> Var:
        assert self.copies
        low, high = self.copies.parts
        return self.named("draws", _sequence(self.named("samples"), Sort("seq", low, high, INT)))

    @property
    def requirements(self) -> list[Term]:
        at = self.named("outcome")
        weight = entry(self.weights, [at])
        total = Bind("sum", at, _first(self.size), TRUE, weight)
        return [le(1, self.size), forall(at, _first(self.size), lt(0, weight)), eq(total, 1)]

    def samples(self, outcomes: int, copies: int) -> Iterator[tuple[Var, Array]]:
        """The tables of all samples, for these sizes."""
        if "counts" in self.tables:
            if copies > MOST_COPIES or comb(copies + outcomes - 1, copies) > MOST_SAMPLES:
                raise TooLarge
            counts, ways = _multisets(outcomes, copies)
            yield from [(self.named("multisets"), np.array(len(ways))), (self.counts, counts), (self.ways, ways)]
        if "draws" in self.tables:
            if copies > 64 or outcomes**copies > MOST_SAMPLES:
                raise TooLarge
            draws = np.array(list(product(range(1, outcomes + 1), repeat=copies)))
            yield from [(self.named("samples"), np.array(len(draws))), (self.draws, draws)]


@lru_cache(maxsize=64)
def _multisets(outcomes: int, copies: int) -> tuple[Array, Array]:
    places = copies + outcomes - 1
    counts = np.diff([(-1, *bars, places) for bars in combinations(range(places), outcomes - 1)], axis=1) - 1
    return counts, np.array([float(factorial(copies) // prod(map(factorial, row))) for row in counts.tolist()])


class Laws:
    def __init__(self, variables: tuple[Var, ...]) -> None:
        shared = LawLayout("the random variables'")
        self.of: dict[Var, LawLayout] = {}
        for var in variables:
            if var.sort.chance == "random":
                law, item = shared, replace(var.sort, chance="")
            elif var.sort.chance == "iid":
                law, item = LawLayout(var.name, app("range", *var.sort.bounds[:2])), var.sort.item or REAL
            else:
                continue
            self.of[var] = law
            law.outcomes[var] = Var(var.name, _sequence(law.size, item))
        self.all = list({law.name: law for law in self.of.values()}.values())

    @property
    def variables(self) -> list[Var]:
        return [var for law in self.all for var in (law.size, law.weights, *law.outcomes.values())]

    def gathered(self, values: Mapping[Var, Term]) -> Iterator[tuple[Var, Term]]:
        """Each random variable's `law(...)`."""
        for var, law in self.of.items():
            pairs = zip(values[law.weights].parts, values[law.outcomes[var]].parts)
            yield var, App("law", tuple(part for pair in pairs for part in pair))

    def surely(self, formula: Term) -> Term:
        """The same formula with no chance left in it."""
        if not self.of:
            return formula
        match formula:
            case App("and" | "chain", parts):
                return conj(*map(self.surely, parts))
            case App("implies", (premise, conclusion)) if not is_random(premise):
                return app("implies", self.surely(premise), self.surely(conclusion))
            case Bind("all", var, domain, condition, body) if not is_random(domain) and not is_random(condition):
                return Bind("all", var, self._plain(domain), self._plain(condition), self.surely(body))
        return self._over_outcomes(self._plain(formula), lambda at, span, _, body: forall(at, span, body))

    def _plain(self, term: Term) -> Term:
        """With each `E` and `P` written as a sum."""
        match comparison(term):
            case "le" | "lt" as op, level, App("P", (event,)) if risk := _complement(level):
                term = app(op, app("P", negate(event)), risk)  # small numbers keep their digits
        match term := rebuild(term, self._plain):
            case App("E", (inner,)):
                return self._over_outcomes(inner, _mean)
            case App("P", (inner,)):
                return self._over_outcomes(app("if", inner, 1, 0), _mean)
        return term

    def _over_outcomes(self, term: Term, average: Average) -> Term:
        for law in self.all:
            if term.free.isdisjoint(law.outcomes):
                continue
            if law.copies is None:
                at = law.named("outcome")
                term = substitute(term, {var: entry(values, [at]) for var, values in law.outcomes.items()})
                term = average(at, _first(law.size), entry(law.weights, [at]), term)
            else:
                few = _over_few_copies(law, term, average)
                term = few or _over_multisets(law, term, average) or _over_samples(law, term, average)
        return term


def _complement(level: Term) -> Term | None:
    """For a level written `1 - a - b`, the sum `a + b`."""
    match level:
        case App("sub", (first, last)) if first is ONE:
            return last
        case App("sub", (first, last)) if earlier := _complement(first):
            return earlier + last
    return None


def _mean(at: Var, span: Term, weight: Term, body: Term) -> Term:
    return Bind("sum", at, span, TRUE, weight * body)


def _fixed_copies(var: Var, term: Term) -> list[App]:
    """Each `X[i]` whose index is the same throughout the term, and in every outcome."""
    nodes = list(subterms(term))
    bound = {node.var for node in nodes if isinstance(node, Bind)}
    copies = [node for node in nodes if is_call(node, "index") and node.args[0] is var]
    return [copy for copy in copies if not is_random(copy.args[1]) and bound.isdisjoint(copy.args[1].free)]


def _over_few_copies(law: LawLayout, term: Term, average: Average) -> Term | None:
    """For a term that names up to four copies, by indices that are fixed within it."""
    ((var, values),) = law.outcomes.items()
    copies = _fixed_copies(var, term)
    indices = [copy.args[1] for copy in copies]
    if len(copies) > 4:
        return None
    drawn = [law.named(f"outcome {number}") for number in range(len(copies))]
    picks: list[Term] = list(drawn)
    for later, earlier in combinations(reversed(range(len(copies))), 2):  # equal indices name one copy
        picks[later] = app("if", eq(indices[later], indices[earlier]), drawn[earlier], picks[later])
    term = substitute(term, {copy: entry(values, [pick]) for copy, pick in zip(copies, picks)})
    if var in term.free:
        return None
    for at in drawn:
        term = average(at, _first(law.size), entry(law.weights, [at]), term)
    return _if_there(law, copies, term)


def _if_there(law: LawLayout, copies: list[App], term: Term) -> Term:
    """The term, which has no value unless each of these copies exists."""
    assert law.copies
    exist = conj(*(member(copy.args[1], law.copies) for copy in copies))
    return term if exist is TRUE else app("if", exist, term, NO_TRUTH if sort_of(term) == BOOL else NO_NUMBER)


def _over_multisets(law: LawLayout, term: Term, average: Average) -> Term | None:
    """For a term that reaches the copies only through binders over all of them, which use no index but as `X[i]`."""
    ((var, values),) = law.outcomes.items()
    assert law.copies
    sample, outcome, is_formula = law.named("multiset"), law.named("outcome"), sort_of(term) == BOOL

    def by_counts(node: Term) -> Term:
        if var not in node.free:
            return node
        if isinstance(node, Bind) and node.domain is law.copies and node.op in _ORDERLESS:
            at = law.named(f"outcome of {node.var.name}")
            condition, body = (
                substitute(part, {entry(var, [node.var]): entry(values, [at])}) for part in node.parts[1:]
            )
            if node.var not in condition.free | body.free:
                count = entry(law.counts, [sample, at])
                body = count * body if node.op == "sum" else body**count if node.op == "prod" else body
                node = Bind(node.op, at, _first(law.size), conj(lt(0, count), condition), body)
        return rebuild(node, by_counts)

    term = by_counts(term)
    copies = _fixed_copies(var, term)
    if var in term.free:  # one copy more may be named: given the multiset, it is any of its members with equal chance
        if len(copies) != 1 or sample in copies[0].free:  # its index may not be chosen from the data
            return None
        if var in (term := substitute(term, {copies[0]: entry(values, [outcome])})).free:
            return None
        share = entry(law.counts, [sample, outcome]) / app("len", law.copies)
        term = average(outcome, _first(law.size), share, app("if", lt(0, share), term, TRUE if is_formula else 0))
    law.tables.add("counts")
    each = entry(law.weights, [outcome]) ** entry(law.counts, [sample, outcome])
    weight = entry(law.ways, [sample]) * Bind("prod", outcome, _first(law.size), TRUE, each)
    term = average(sample, _first(law.named("multisets")), weight, term)
    return _if_there(law, copies, term)


def _over_samples(law: LawLayout, term: Term, average: Average) -> Term:
    ((var, values),) = law.outcomes.items()
    assert law.copies
    sample, copy = law.named("sample"), law.named("copy")
    law.tables.add("draws")
    drawn = entry(law.draws, [sample, copy])
    weight = Bind("prod", copy, law.copies, TRUE, entry(law.weights, [drawn]))
    term = substitute(term, {var: Bind("seq", copy, law.copies, TRUE, entry(values, [drawn]))})
    return average(sample, _first(law.named("samples")), weight, term)
