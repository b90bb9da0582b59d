"""Inverting a hypothesis such as `kl(p, q) <= eps`. The library's bounds remove logarithms that the goal lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from verify.kernel.lowering import plain
from verify.kernel.theorems import Theorem, tautology
from verify.language.claims import Claim
from verify.language.logic import comparison, conj, conjuncts, implies, le
from verify.language.sorts import is_number
from verify.language.terms import Term, app, is_call, subterms
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import operators
from verify.prover.inference import consequence
from verify.prover.lemmas import applications, proved_on, usable
from verify.prover.matches import quotient
from verify.prover.numerical import cases, plausible
from verify.prover.schemas import by_schema

DEEPEST = 2  # contexts within contexts
MOST_BOUNDS = 2  # on one hypothesis
MOST_SCREENED, MOST_TRIED = 12, 2
CURVES = ("log", "exp")
SHELVES = ("inequalities", "bounds", "sequences")


def by_weaker_fact(context: Context, goal: Term, level: int) -> Theorem | None:
    if context.depth > DEEPEST:
        return None
    normal = context.normal(goal)
    for inner in context.recall((by_weaker_fact, goal), lambda: list(islice(_likely(context, normal), MOST_TRIED))):
        with context.trying(0.5):
            if theorem := inner.deduce(normal, level=1) if level == 1 else inner.prove(normal, level - 1):
                return context.restated(goal, theorem)
    return None


def _likely(context: Context, goal: Term) -> Iterator[Context]:
    """Contexts with no logarithm or exponential but the goal's, in which it still seems to hold."""
    own = context.atoms(goal)
    for fact in solver.connected(context, goal):
        if not (is_call(context.normal(fact.conclusion), "lt", "le") and _foreign(context, fact.conclusion, own)):
            continue
        sides = [side for side in fact.conclusion.parts if _foreign(context, side, own)]
        rules = applications(context, list(filter(_is_algebraic_bound, proved_on(*SHELVES))), sides)
        useful = (rule for rule in rules if _foreign(context, consequence(rule), own))
        bounds = [context.normalised(bound) for rule in useful for bound in usable(context, rule)]
        others = [each for each in context.normal_facts if not _foreign(context, each.conclusion, own)]
        found = {
            each.conclusion: each for each in _weakened(context, context.normalised(fact), bounds, own, MOST_BOUNDS)
        }
        for weaker in sorted(found, key=lambda formula: formula.size)[:MOST_SCREENED]:
            inner = context.only([*others, found[weaker]])
            if cases(inner, goal).count and plausible(inner, goal):
                yield inner


def _is_algebraic_bound(claim: Claim) -> bool:
    """Whether it compares logarithms or exponentials of some numbers with an algebraic function of them."""
    links = filter(None, map(comparison, conjuncts(plain(claim.conclusion.formula))))
    is_plain = all(map(is_number, claim.variables)) and operators(conj(*claim.problem.hypotheses)).isdisjoint(CURVES)
    return is_plain and any(_is_algebraic(low) != _is_algebraic(high) for _, low, high in links)


def _is_algebraic(term: Term) -> bool:
    return not any(is_call(part, *CURVES) or is_call(part, "pow") and part.args[1].free for part in subterms(term))


def _foreign(context: Context, formula: Term, own: Sequence[Term]) -> list[Term]:
    return [atom for atom in context.atoms(formula) if is_call(atom, *CURVES) and atom.free and atom not in own]


def _weakened(
    context: Context, fact: Theorem, bounds: Sequence[Theorem], own: Sequence[Term], most: int
) -> Iterator[Theorem]:
    """The fact plus multiples of some bounds, in which all its foreign atoms cancel."""
    foreign, stated = _foreign(context, fact.conclusion, own), context.gap(fact.conclusion)
    if not foreign:
        yield fact
    if not (foreign and stated and most):
        return
    for bound in bounds:
        op, gap = context.gap(bound.conclusion) or ("eq", stated[1])
        mine, theirs = linear_in(stated[1], foreign[0]), linear_in(gap, foreign[0])
        if op != "le" or not (mine and theirs and theirs[0].terms):
            continue
        multiple = quotient(context.algebra, -mine[0].term, theirs[0].term)
        total = app(stated[0], 0, stated[1].term + multiple * gap.term)
        if not set(_foreign(context, total, own)) < set(foreign) or not plausible(context, le(0, multiple)):
            continue
        if sign := context.deduce(le(0, multiple)):
            rule = by_schema(partial(_added, stated[0]), stated[1].term, multiple, gap.term)
            weaker = context.normalised(tautology(total, rule, fact, sign, bound))
            yield from _weakened(context, weaker, bounds, own, most - 1)


def _added(op: str, gap: Term, multiple: Term, other: Term) -> Term:
    return implies(conj(app(op, 0, gap), le(0, multiple), le(0, other)), app(op, 0, gap + multiple * other))
