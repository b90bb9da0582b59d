"""The one matcher: values for the unknowns of a statement at which it speaks of the terms at hand.

Terms match up to normal form. An unknown that stands alone or linearly is solved for, so `exp(lam*X)` matches `e^(2*X)`
at `lam = 2`, and `x[i]` under a sum matches any term in the index, over any shift of the range. A match is only a
guess: the kernel makes the instance, and its hypotheses are still to be proved.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from verify.budget import spend
from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Poly, monomial, raised
from verify.kernel.theorems import assume
from verify.language.logic import comparison, le, ne
from verify.language.sorts import is_number
from verify.language.terms import ONE, App, Bind, Num, Term, Var, app, is_call, rebuild, substitute, subterms
from verify.prover.elimination import linear_in
from verify.prover.indices import ends, lookup, operators

MOST_STEPS = 300  # for one statement
_STEP_TICKS = 60
_MARK = "?"  # starts the names of a pattern's variables, so that they meet no others
_GLUE = ("add", "sub", "mul", "div", "neg", "and", "or", "not", "implies", "in", "range", "index", "if")


class Value(NamedTuple):
    """That of a sequence is a term in its indices."""

    indices: tuple[Term, ...]
    term: Term


Values: TypeAlias = Mapping[Var, Value]


class Match(NamedTuple):
    values: dict[Var, Value]
    shared: int  # how many of the conclusion's outermost calls and binders are at hand
    foreign: list[Term]  # those that are not


def quotient(algebra: Algebra, top: Term, bottom: Term) -> Term:
    """With common factors cancelled, even those that may be 0."""
    if algebra.value(bottom).number is not None:
        return algebra.normal(top / bottom)
    (a, above), (b, below) = algebra.factored(top), algebra.factored(bottom)
    return Poly([(monomial(above + raised(below, -1)), a / (b or 1))]).term


def solutions(algebra: Algebra, pattern: Term, unknown: Term, targets: Iterable[Term]) -> Iterator[Term]:
    """The value at which a pattern equals each target, if it is linear in the unknown."""
    line = linear_in(algebra.value(pattern), unknown)
    if line and line[0].terms:
        yield from (quotient(algebra, target - line[1].term, line[0].term) for target in targets)


class Matcher:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._algebra = Algebra(lambda atom: assume(ne(atom, 0)))  # it cancels freely, and proves nothing
        self._at_hand: defaultdict[str, list[Term]] = defaultdict(list)
        for part in _landmarks(*map(_one_spelling, terms)):
            self._at_hand[_head(part)].append(part)
        self._unknowns: frozenset[Var] = frozenset()
        self._steps = 0

    def matches(
        self,
        unknowns: Sequence[Var],
        conclusion: Term,
        hypotheses: Sequence[Term] = (),
        known: Mapping[Var, Term] | None = None,
    ) -> list[Match]:
        """The best first. The hypotheses settle what the conclusion leaves open."""
        marked = {var: Var(_MARK + var.name, var.sort) for var in unknowns}
        shown, *given = (_marked(_one_spelling(substitute(each, marked))) for each in (conclusion, *hypotheses))
        calls = [part for part in _landmarks(shown) if not comparison(part)]
        relations = [part for part in _landmarks(shown) if comparison(part)]
        outermost = [call for call in calls if call.free and not any(call in subterms(*other.parts) for other in calls)]
        self._unknowns, self._steps = frozenset(marked.values()), 0
        start = {marked[var]: Value((), term) for var, term in (known or {}).items()}
        covers = list(self._covers([*calls, *relations, *_landmarks(*given), *calls], start))
        found: dict[tuple[Value, ...], Match] = {}
        for values in covers:
            own = {var: values[marked[var]] for var in unknowns}
            if tuple(own.values()) not in found:
                foreign = [call for call in outermost or relations if not self._is_at_hand(call, values)]
                found[tuple(own.values())] = Match(own, len(outermost or relations) - len(foreign), foreign)
        return sorted((match for match in found.values() if match.shared), key=lambda match: len(match.foreign))

    def _is_at_hand(self, pattern: Term, values: Values) -> bool:
        self._steps = 0
        return any(True for part in self._at_hand[_head(pattern)] for _ in self._equate(pattern, part, values))

    def _covers(self, patterns: list[Term], values: Values) -> Iterator[Values]:
        """Each pattern matches something at hand, or is passed over."""
        if self._unknowns <= values.keys():
            yield values
        elif patterns := [each for each in patterns if not each.free & self._unknowns <= values.keys()]:
            for part in self._at_hand[_head(patterns[0])]:
                for more in self._equate(patterns[0], part, values):
                    yield from self._covers(patterns[1:], more)
            yield from self._covers(patterns[1:], values)

    def _equate(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        self._steps += 1
        if self._steps > MOST_STEPS or is_number(pattern) != is_number(target):
            return
        spend(_STEP_TICKS)
        pattern = _filled(pattern, values)
        if pattern.free.isdisjoint(self._unknowns):
            if self._are_equal(pattern, target):
                yield values
            elif "range" in operators(pattern):  # it may be the same but for a shift
                yield from self._part_by_part(pattern, target, values)
        elif solved := self._solved(pattern, target):
            yield {**values, **solved}
        else:
            yield from self._part_by_part(pattern, target, values)
            if is_call(pattern, *_GLUE):
                for more in self._inner_guesses(pattern, target, values):
                    yield from self._equate(pattern, target, more)

    def _are_equal(self, a: Term, b: Term) -> bool:
        if is_number(a):
            return a is b or not self._algebra.cleared(self._algebra.value(a - b)).terms
        return self._algebra.normal(a) is self._algebra.normal(b)

    def _solved(self, pattern: Term, target: Term) -> dict[Var, Value] | None:
        """For a pattern with one unknown, or one element of an unknown sequence at the indices of binders."""
        if is_call(pattern, "le") and is_call(target, "le"):
            pattern, target = (each.parts[1] - each.parts[0] for each in (pattern, target))
        places = _occurrences(pattern, self._unknowns)
        if len(places) > 1 or not places[0].free <= pattern.free:
            return None
        unknown, indices = lookup(places[0])
        if not isinstance(unknown, Var) or not all(isinstance(each, Var) and _is_marked(each) for each in indices):
            return None
        if len(set(indices)) < len(indices):  # a diagonal does not settle a matrix
            return None
        term = target if pattern is places[0] else None
        if term is None and is_number(pattern) and is_number(places[0]):
            term = next(solutions(self._algebra, pattern, places[0], [target]), None)
        if term is None or any(_is_marked(var) and var not in indices for var in term.free):
            return None
        return {unknown: Value(indices, term)}

    def _part_by_part(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        if _head(pattern) != _head(target) or len(pattern.parts) != len(target.parts) or not pattern.parts:
            return
        if isinstance(pattern, Bind) and isinstance(target, Bind):
            yield from self._all_equal(self._aligned(pattern, target), values)
            return
        yield from self._all_equal(list(zip(pattern.parts, target.parts)), values)
        if is_call(pattern, "add", "mul", "eq", "min", "max"):
            yield from self._all_equal(list(zip(pattern.parts, reversed(target.parts))), values)

    def _aligned(self, pattern: Bind, target: Bind) -> list[tuple[Term, Term]]:
        """The parts of two binders, with the target's range shifted to start where the pattern's does."""
        mine, theirs = ends(pattern.domain), ends(target.domain)
        index: Term = pattern.var
        domains = [(pattern.domain, target.domain)]
        if mine and theirs and mine[0].free.isdisjoint(self._unknowns):
            shift = theirs[0] - mine[0]
            index, domains = self._algebra.normal(index + shift), [(mine[1], self._algebra.normal(theirs[1] - shift))]
        condition, body = (substitute(part, {target.var: index}) for part in (target.condition, target.body))
        return [*domains, (pattern.condition, condition), (pattern.body, body)]

    def _all_equal(self, pairs: list[tuple[Term, Term]], values: Values) -> Iterator[Values]:
        if not pairs:
            yield values
            return
        for more in self._equate(*pairs[0], values):
            yield from self._all_equal(pairs[1:], more)

    def _inner_guesses(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        """From a call inside both. An unknown base of a power may also be 1, where the power is not seen."""
        for call in [call for call in _landmarks(pattern) if call.free & self._unknowns][:1]:
            for part in _landmarks(target):
                if _head(part) == _head(call):
                    yield from self._equate(call, part, values)
            if is_call(call, "pow") and isinstance(base := call.parts[0], Var) and base in self._unknowns:
                yield {**values, base: Value((), ONE)}


def _head(term: Term) -> str:
    return term.op if isinstance(term, App | Bind) else ""


def _is_marked(var: Var) -> bool:
    return var.name.startswith(_MARK)


@lru_cache(maxsize=1 << 12)
def _one_spelling(term: Term) -> Term:
    """Strict comparisons count as weak ones."""
    match term:
        case App("pow", (App("e"), exponent)):
            return app("exp", _one_spelling(exponent))
        case App("sqrt", (inner,)):
            return _one_spelling(inner) ** Num(Fraction(1, 2))
        case App("lt" | "gt" | "ge") if sides := comparison(term):
            return le(*map(_one_spelling, sides[1:]))
    return rebuild(term, _one_spelling)


def _marked(term: Term, depth: int = 0) -> Term:
    """With a marked name for each bound variable."""
    if not isinstance(term, Bind):
        return rebuild(term, lambda part: _marked(part, depth))
    var = Var(f"{_MARK}{depth}", term.var.sort)
    condition, body = (_marked(substitute(part, {term.var: var}), depth + 1) for part in (term.condition, term.body))
    return Bind(term.op, var, _marked(term.domain, depth), condition, body)


def _landmarks(*terms: Term) -> list[Term]:
    """The calls, comparisons and binders that are outside any binder, the outer ones first."""
    found: list[Term] = []
    for term in terms:
        if term.parts and not is_call(term, *_GLUE):
            found.append(term)
        if isinstance(term, App):
            found += _landmarks(*term.parts)
    return list(dict.fromkeys(found))


def _occurrences(term: Term, unknowns: frozenset[Var]) -> list[Term]:
    if lookup(term)[0] in unknowns:
        return [term]
    return list(dict.fromkeys(each for part in term.parts for each in _occurrences(part, unknowns)))


def _filled(pattern: Term, values: Values) -> Term:
    if pattern.free.isdisjoint(values):
        return pattern
    root, indices = lookup(pattern)
    if isinstance(root, Var) and root in values and len(indices) == len(values[root].indices):
        places = (_filled(index, values) for index in indices)
        return substitute(values[root].term, dict(zip(values[root].indices, places)))
    return rebuild(pattern, lambda part: _filled(part, values))
