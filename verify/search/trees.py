"""Counterexamples to claims that condition, or whose independent terms have different laws.

The shape of the law is drawn first: the sizes, a tree of coin tosses, and the values of whatever is conditioned on.
Each other random value then becomes one unknown for each outcome, and what is left is a problem with no chance in it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from random import Random

from verify.budget import spend
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope
from verify.evaluate.values import to_term
from verify.language.claims import Point, Problem
from verify.language.conditioning import CONDITIONING
from verify.language.constants import small_constant
from verify.language.definedness import Unsupported, indices
from verify.language.logic import admits, body_at, conj, conjuncts, disj, equal
from verify.language.sorts import element_sort, is_finite, is_random, is_sequence
from verify.language.terms import (
    FALSE,
    INT,
    ONE,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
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
from verify.language.unfolding import longhand
from verify.language.vectors import rebased
from verify.search.draws import filled, holds, indices_of

MOST_COINS, MOST_DRAWS = 4, 30
_CHANCES = [Fraction(1, 2), Fraction(1, 2), Fraction(1, 4), Fraction(1, 10)]
_LABELS = [(0, 1), (-1, 1), (1, 2), (0, 1, 2), (-1, 0, 2)]
_JOINS: dict[str, Callable[..., Term]] = {
    "all": conj,
    "any": disj,
    "sum": lambda *terms: reduce(Term.__add__, terms) if terms else ZERO,
    "prod": lambda *terms: reduce(Term.__mul__, terms) if terms else ONE,
    "min": lambda *terms: App("min", terms),
    "max": lambda *terms: App("max", terms),
}


def trees(problem: Problem, rng: Random, turn: int) -> Tree | None:
    """One whose drawn values meet the hypotheses that speak of them alone. They grow with the turn."""
    parts = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
    for _ in range(MOST_DRAWS):
        with suppress(Unsupported, Undefined, Undecided):
            largest = 1 + turn // 3 % 3
            sizes: Point = {var: Num(rng.randint(1, largest + 1)) for var in problem.variables if var.sort == INT}
            if turn % 5 == 4:
                sizes = {var: Num(rng.randint(0, 2)) for var in sizes}
            elif not turn:
                sizes = {var: ONE if rng.random() < 0.7 else Num(2) for var in sizes}
            if holds(parts, sizes) and holds(parts, (tree := Tree(problem, sizes, rng, turn)).drawn):
                return tree
    return None


class Tree:
    def __init__(self, problem: Problem, sizes: Point, rng: Random, turn: int) -> None:
        self.problem, self.sizes, self.rng = problem, sizes, rng
        self.sized = {var: variables(substitute(var, sizes))[0] for var in problem.variables if var not in sizes}
        if any(is_random(end) or end.free for var in self.sized.values() for end in var.sort.bounds):
            raise Unsupported("a length that is not a matter of the integers")
        parts = list(subterms(*problem.hypotheses, problem.conclusion))
        fields = [
            field for part in parts if is_call(part, *CONDITIONING) for field in part.args[part.op != "independent" :]
        ]
        self.labelled = set(variables(*fields))
        filtrations = {part.args[0] for part in parts if is_call(part, "history")}
        lengths = [
            len(indices_of(self.sized[var].sort)) - rng.randint(0, 1) for var in self.sized if var in filtrations
        ]
        self.coins: list[Fraction] = []
        self._chances = _CHANCES[: 1 + turn // 2]
        depth = min(3, 1 + turn, max(lengths) if lengths else rng.randint(1, 3))
        is_shared = any(var.sort.chance == "random" for var in self.sized)
        self.shared = [  # the first coins
            self._coin()
            for _ in range(max(depth, 1) + (bool(lengths and turn) and rng.random() < 0.3) if is_shared else 0)
        ]
        self.unknowns: list[Var] = []
        self.laws: dict[Var, Term] = {}
        self.values: dict[Var, Callable[[Sequence[int]], Term]] = {}
        self.drawn = dict(sizes)
        for var, sized in self.sized.items():
            before = len(self.unknowns)
            if var.sort.chance == "random":
                self._share(var, var in filtrations)
            elif var.sort.chance:
                self._sample(var)
            elif var in self.labelled:
                self.drawn[var] = filled(sized.sort, lambda sort: self._label(sort, rng.choice(_LABELS)))
            if var.sort.chance and len(self.unknowns) == before:
                self.drawn[var] = self.laws[var]
        if len(self.coins) > MOST_COINS:
            raise Unsupported("too many outcomes")
        self.outcomes = list(product((0, 1), repeat=len(self.coins)))
        self._grounded: dict[tuple[Term, Sequence[int]], Term] = {}
        self._cells: dict[Term, list[list[Sequence[int]]]] = {}

    def _coin(self, chance: Fraction | None = None) -> int:
        self.coins.append(chance or self.rng.choice(self._chances))
        return len(self.coins) - 1

    def _chance(self, coins: Sequence[int], tosses: Sequence[int]) -> Fraction:
        return Fraction(prod(self.coins[coin] if toss else 1 - self.coins[coin] for coin, toss in zip(coins, tosses)))

    def _label(self, sort: Sort, labels: Sequence[int]) -> Term:
        return self.rng.choice((TRUE, FALSE)) if sort.kind == "bool" else Num(self.rng.choice(labels))

    def _value(self, var: Var, sort: Sort, labels: Sequence[int]) -> Term:
        def scalar(sort: Sort) -> Term:
            if var in self.labelled or sort.kind == "int":
                return self._label(sort, labels)
            self.unknowns.append(Var(f"{var.name} {len(self.unknowns)}", Sort(sort.kind)))
            return self.unknowns[-1]

        return filled(sort, scalar)

    def _share(self, var: Var, is_filtration: bool) -> None:
        """A filtration shows one more coin at each time. What else is drawn is a function of some of the coins."""
        sort, labels = self.sized[var].sort, self.rng.choice(_LABELS)
        is_free = var not in self.labelled and sort.kind != "int"
        seen = self.shared if is_free else self.rng.sample(self.shared, self.rng.randint(1, len(self.shared)))
        table: dict[tuple[int, ...], Term] = defaultdict(lambda: self._value(var, sort, labels))
        length = len(indices_of(sort)) if is_filtration else 0
        blank = [0] * (length > 1 and (length > len(self.shared) or self.rng.random() < 0.3))

        def value(tosses: Sequence[int]) -> Term:
            if is_filtration:
                return app("list", *[*blank, *(tosses[coin] for coin in self.shared), *[0] * length][:length])
            return table[tuple(tosses[coin] for coin in seen)]

        rows = [(self._chance(self.shared, row), value(row)) for row in product((0, 1), repeat=len(self.shared))]
        self.values[var], self.laws[var] = value, app("law", *(part for row in rows for part in row))

    def _sample(self, var: Var) -> None:
        """Each copy has two values, and a coin of its own."""
        sort, labels = self.sized[var].sort, self.rng.choice(_LABELS)

        def law() -> tuple[Fraction, list[Term]]:
            return self.rng.choice(self._chances), [self._value(var, element_sort(sort), labels) for _ in range(2)]

        copies = indices_of(sort)
        laws = [law()] * max(len(copies), 1) if sort.chance == "iid" else [law() for _ in copies]
        coins = [self._coin(chance) for (chance, _), _ in zip(laws, copies)]
        written = [app("law", 1 - chance, tails, chance, heads) for chance, (tails, heads) in laws]
        self.laws[var] = written[0] if sort.chance == "iid" else App("list", tuple(written))
        self.values[var] = lambda tosses: App("list", tuple(law[1][tosses[coin]] for law, coin in zip(laws, coins)))

    @property
    def grounded(self) -> Problem:
        known = {var: value for var, value in self.drawn.items() if not var.sort.chance}
        known |= {
            var: rebased(value, self.sized[var].sort.low or ONE) for var, value in known.items() if is_sequence(var)
        }
        self._own = {sized: var for var, sized in self.sized.items()}
        *hypotheses, conclusion = (
            conj(*(self._at(longhand(substitute(formula, known)), tosses) for tosses in self.outcomes))
            for formula in (*self.problem.hypotheses, self.problem.conclusion)
        )
        others = [sized for var, sized in self.sized.items() if not var.sort.chance and var not in self.drawn]
        return Problem((*others, *self.unknowns), tuple(hypotheses), conclusion)

    def point(self, found: Point) -> Point:
        """The problem's own, from one of the grounded problem."""
        others = {var: found[sized] for var, sized in self.sized.items() if sized in found}
        return others | self.drawn | {var: substitute(law, found) for var, law in self.laws.items()}

    def _at(self, term: Term, tosses: Sequence[int]) -> Term:
        if not any(var.sort.chance for var in term.free):
            return term
        key = term, tosses if is_random(term) else ()
        if key not in self._grounded:
            spend(30)
            self._grounded[key] = self._ground(term, tosses)
        return self._grounded[key]

    def _ground(self, term: Term, tosses: Sequence[int]) -> Term:
        match term:
            case Var(_, sort):
                return _on_its_ranges(self.values[self._own[term]](tosses), sort)
            case App("E", (value,)):
                return self._mean(value, self.outcomes)
            case App("P", (event,)):
                return self._mean(app("if", event, 1, 0), self.outcomes)
            case App("given", (value, field)):
                return self._mean(value, next(cell for cell in self._partition(field) if tosses in cell))
            case App("known", (values, field)):
                pairs = ((cell[0], other) for cell in self._partition(field) for other in cell[1:])
                return conj(*(same for pair in pairs for same in self._agreements(values, *pair)))
            case App("independent", fields):
                cells = product(*map(self._partition, fields))
                both = (
                    self._total([each for each in a if each in b]) == self._total(a) * self._total(b) for a, b in cells
                )
                return TRUE if all(both) else FALSE
            case App("follows"):
                raise Unsupported("a named law")
            case App("history", (whole, time)):
                sequence, last = self._at(whole, tosses), small_constant(time)
                times = (index for index in indices_of(whole.value_sort) if last is not None and index <= last)
                return app("information", ZERO, *(_entry(sequence, Num(index)) for index in times))
            case App("index", (sequence, index)):
                return _entry(self._at(sequence, tosses), self._at(index, tosses))
            case App("equal_entries", (a, b)) if not indices(a).free and indices(a) is indices(b):
                entries = (equal(_entry(a, Num(index)), _entry(b, Num(index))) for index in indices_of(a.value_sort))
                return conj(*(self._at(entry, tosses) for entry in entries))
            case Bind(op, _, domain, condition) if op in _JOINS and is_finite(domain) and not domain.free:
                members = [Num(index) for index in Scope.at({}).value(domain)] if is_call(domain, "range") else None
                if members is not None and condition.free <= {term.var}:
                    kept = (member for member in members if Scope.at({}).holds(admits(term, member)))
                    return _JOINS[op](*(self._at(body_at(term, member), tosses) for member in kept))
        return rebuild(term, lambda part: self._at(part, tosses))

    def _total(self, cell: Sequence[Sequence[int]]) -> Fraction:
        return sum((self._chance(range(len(self.coins)), tosses) for tosses in cell), Fraction(0))

    def _mean(self, term: Term, cell: Sequence[Sequence[int]]) -> Term:
        weights: dict[Term, Fraction] = defaultdict(Fraction)
        for tosses in cell:
            weights[self._at(term, tosses)] += self._total([tosses]) / self._total(cell)
        return _JOINS["sum"](*(value if weight == 1 else weight * value for value, weight in weights.items()))

    def _partition(self, field: Term) -> list[list[Sequence[int]]]:
        if field not in self._cells:
            cells: dict[tuple[Term, ...], list[Sequence[int]]] = defaultdict(list)
            for tosses in self.outcomes:
                cells[tuple(to_term(Scope.at({}).value(each)) for each in _scalars(self._at(field, tosses)))].append(
                    tosses
                )
            self._cells[field] = list(cells.values())
        return self._cells[field]

    def _agreements(self, values: Term, first: Sequence[int], second: Sequence[int]) -> Iterator[Term]:
        pairs = zip(_scalars(self._at(values, first)), _scalars(self._at(values, second)))
        return (equal(a, b) for a, b in pairs if a is not b)


def _on_its_ranges(value: Term, sort: Sort) -> Term:
    if not is_call(value, "list") or sort.low is None:
        return value
    return rebased(App("list", tuple(_on_its_ranges(item, element_sort(sort)) for item in value.args)), sort.low)


def _entry(sequence: Term, index: Term) -> Term:
    place = small_constant(index)
    if place is not None and place in indices_of(sequence.value_sort):
        if is_call(sequence, "list"):
            return sequence.args[int(place) - 1]
        if is_binder(sequence, "seq"):
            body = body_at(sequence, Num(place))
            return _entry(*body.args) if is_call(body, "index") else body
    return app("index", sequence, index)


def _scalars(term: Term) -> list[Term]:
    if is_call(term, "information"):
        return [each for part in term.args for each in _scalars(part)]
    if is_sequence(term):
        return [each for index in indices_of(term.value_sort) for each in _scalars(_entry(term, Num(index)))]
    return [term]
