"""Choosing among the library's lemmas on matrices and divergences.

A pattern such as `det(A)` fits any determinant, so most lemmas match most goals. Here a lemma is known by the sums,
determinants and eigenvalues in its conclusion, and the more of their structure is at hand, the sooner it is tried.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from verify.kernel.lowering import plain
from verify.kernel.theorems import Theorem, assume
from verify.language.claims import Claim, Point
from verify.language.logic import comparison, conj, conjuncts, forall
from verify.language.matrices import is_matrix
from verify.language.sorts import is_number
from verify.language.terms import ONE, Term, app, is_binder, is_call, subterms
from verify.prover.context import Context
from verify.prover.indices import is_opaque, operators, outer_parts, sums_in
from verify.prover.inference import apart, at_level, consequence, detached, premise
from verify.prover.lemmas import comparisons, lemma, matches_of, proved_on
from verify.prover.matches import Matcher
from verify.prover.rules.matrices.identities import inherited, reducer_for
from verify.prover.strategy import Method

MOST_MATCHES = 6  # of one lemma
MOST_TRIED = 5


def _quantities(*terms: Term) -> list[Term]:
    """The largest first."""
    found = {part for term in terms for part in outer_parts(term) if is_opaque(part) and is_number(part)}
    return sorted(found, key=lambda part: part.order, reverse=True)


def _matches(matcher: Matcher, claim: Claim, at_hand: Sequence[Term]) -> list[Point]:
    """By the largest of the claim's quantities that match, and no more of them than it takes to settle its arrays."""

    def may_fit(pattern: Term) -> bool:
        return any(pattern.size <= other.size and operators(pattern) <= operators(other) for other in at_hand)

    own = _quantities(plain(claim.conclusion.formula))
    for start, largest in enumerate(fitting := list(filter(may_fit, own))):
        if 3 * largest.size < own[0].size or start > 1:
            break
        chosen = [largest]
        for other in fitting[start + 1 :]:
            if not all(map(is_number, other.free.difference(*(each.free for each in chosen)))):
                chosen.append(other)
        are_twins = len(chosen) == 2 and chosen[0].size == chosen[1].size  # the matcher tires before it swaps them
        orders = [chosen, chosen[::-1]] if are_twins else [chosen]
        if found := [values for order in orders for values in _values(matcher, claim, order)]:
            return sorted(found, key=_intricacy)[:MOST_MATCHES]
    return []


def _values(matcher: Matcher, claim: Claim, quantities: Sequence[Term]) -> list[Point]:
    """What the quantities leave open is settled by the hypotheses, or else by the whole conclusion."""
    shown = replace(claim.conclusion, formula=reduce(Term.__add__, quantities))
    narrowed = replace(claim, hypotheses=(*claim.hypotheses, claim.conclusion), conclusion=shown)
    return [values for _, values in matches_of(matcher, narrowed, {}) if _are_distinct(values)]


def _intricacy(values: Point) -> tuple[int, int]:
    """Repeated values come last, and so do intricate numbers, since solving for one always succeeds."""
    return -len(set(values.values())), sum(value.size for value in values.values() if is_number(value))


def _bare(fact: Term) -> Term:
    """Without the parts of an `all` which only say that the rest has a value."""
    if not is_binder(fact, "all"):
        return fact
    *conditions, last = conjuncts(fact.body) or [fact.body]
    said = (part for part in conditions if comparison(_innermost(part)) and not _is_under_root(part, last))
    return forall(fact.var, fact.domain, conj(*map(_bare, (*said, last))), fact.condition)


def _innermost(formula: Term) -> Term:
    return _innermost(conjuncts(formula.body)[-1]) if is_binder(formula, "all") and conjuncts(formula.body) else formula


def _is_under_root(condition: Term, formula: Term) -> bool:
    return is_call(condition, "le") and app("sqrt", condition.args[1]) in subterms(formula)


def on_laws(method: Method) -> Method:
    """The method, kept to goals about sums where some terms are known to add up to 1."""

    def kept(context: Context, goal: Term, level: int) -> Theorem | None:
        has_law = any(
            is_call(fact, "eq") and is_binder(fact.args[0], "sum") and fact.args[1] is ONE for fact in context.formulas
        )
        return method(context, goal, level) if has_law and sums_in(goal) else None

    return kept


@dataclass(frozen=True)
class Lemmas:
    shelves: tuple[str, ...]
    exact: bool = False  # only a lemma about all the goal's quantities

    def __call__(self, context: Context, goal: Term, level: int) -> Theorem | None:
        if not context.session.library or context.session.is_citing:
            return None
        own = _quantities(goal)
        if self.exact and len(own) == 1 and is_call(own[0], "det", "rayleigh_min"):
            return None  # the sign of one of these is for the quadratic forms
        ranked = context.recall((Lemmas, self.shelves, goal), lambda: self._ranked(context, goal))
        rules = [rule for covers, rule in ranked if covers or not self.exact]
        context.session.is_citing = True
        theorem = None
        with context.session.within(context.budget):  # which never raises, so that the mark is taken off
            theorem = _by_some(context, goal, rules[: 2 if self.exact else MOST_TRIED])
        context.session.is_citing = False
        return theorem

    def _ranked(self, context: Context, goal: Term) -> list[tuple[bool, Theorem]]:
        """Instances, each with whether it speaks of all that the goal does, and of little else."""
        normal = reducer_for(context, goal)[0].normal
        wanted, stated = set(_quantities(normal(goal))), set(_quantities(*map(normal, context.formulas)))
        is_expanded = len(_quantities(context.normal(goal))) > len(_quantities(goal))
        spellings = [goal, context.normal(goal)] if is_expanded else [goal]
        at_hand, matcher = _quantities(*spellings), Matcher([*spellings, *map(_bare, context.formulas)])
        at_hand += _quantities(*context.formulas)
        found: dict[tuple[str, Term], tuple[tuple[object, ...], Theorem]] = {}
        for claim in proved_on(*self.shelves):
            for values in _matches(matcher, claim, at_hand):
                rule = lemma(claim, values)
                said = context.normal(conjuncts(consequence(rule))[-1])
                named = set(_quantities(*map(normal, filter(comparison, conjuncts(consequence(rule))))))
                foreign = len(named - wanted - stated)
                if named & (wanted | stated):
                    covered = sum(each.size for each in named & wanted)
                    covers = wanted <= named and foreign <= 1
                    suffices = covers and context.deduce(goal, assume(said)) is not None
                    rank = covers, suffices, covered, -foreign, claim.conclusion.formula.size
                    found.setdefault((claim.name, said), (rank, rule))
        return [(rank[0] is True, rule) for rank, rule in sorted(found.values(), key=lambda row: row[0], reverse=True)]


def _are_distinct(values: Point) -> bool:
    """Two matrices of a lemma are seldom wanted equal. Two vectors often are, as in `outer(x, x)`."""
    matrices = [value for var, value in values.items() if is_matrix(var)]
    return len(set(matrices)) == len(matrices)


def _by_some(context: Context, goal: Term, rules: list[Theorem]) -> Theorem | None:
    """With the first that applies, and then with all."""
    known: list[Theorem] = []
    for rule in rules:
        with context.trying(0.6):
            if met := inherited(context, rule, partial(apart, context, premise(rule), at_level(1))):
                known.append(comparisons(detached(rule, met)))
                if len(known) == 1 and (theorem := context.knowing(*known).prove(goal, 1)):
                    return theorem
    return context.knowing(*known).prove(goal, 1) if len(known) > 1 else None
