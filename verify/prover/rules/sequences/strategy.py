"""The order in which the methods for sequences are tried, and the two tactics that call on them."""

from __future__ import annotations

from verify.kernel.theorems import Theorem
from verify.language.terms import REALS, Bind, Term, is_binder, is_call, subterms
from verify.prover.context import Context
from verify.prover.rules.sequences import (
    auxiliaries,
    citing,
    ground,
    induction,
    pairs,
    products,
    recursions,
    reductions,
    series,
    summation,
    termwise,
    witnesses,
)
from verify.prover.rules.sequences.monotone import orderings
from verify.prover.rules.sequences.scope import Play, Scope, Workshop

PLAYS = [
    Play(ground.plainly, 0, 0.3),
    Play(witnesses.by_witness, 0, 0.5),
    Play(witnesses.at_arguments, 0, 0.4),
    Play(ground.nearby, 0, 0.5),
    Play(induction.of_equation, 2, 0.4),
    Play(reductions.by_parts, 1, 1),
    Play(reductions.positive_sum, 1, 0.4),
    Play(reductions.at_zero, 1, 0.6),
    Play(citing.by_library, 3, 0.4),
    Play(auxiliaries.under_roots, 1, 0.4),
    Play(termwise.term_by_term, 1, 0.6),
    Play(witnesses.by_special_case, 1, 0.6),
    Play(ground.without_sums, 0, 0.3),
    Play(products.by_logarithms, 1, 0.5),
    Play(series.by_series, 1, 0.4),
    Play(auxiliaries.with_lemmas, 1, 0.4),
    Play(pairs.pair_by_pair, 1, 0.3),
    Play(induction.by_induction, 2, 0.6),
    Play(recursions.by_adding_up, 3, 0.4),
    Play(ground.widely, 3, 0.3),
    Play(reductions.by_branches, 1, 0.6),
    Play(termwise.across_triangles, 3, 0.6),
    Play(reductions.by_denial, 3, 0.6),
]
DEEPEST = 3


def by_instances(context: Context, goal: Term, level: int) -> Theorem | None:
    return _attempt(context, goal, level, 0) if _is_about_sequences(context, goal) else None


def by_methods(context: Context, goal: Term, level: int) -> Theorem | None:
    return _attempt(context, goal, level, DEEPEST) if _is_about_sequences(context, goal) else None


def _attempt(context: Context, goal: Term, level: int, depth: int) -> Theorem | None:
    scope = context.recall(Scope, lambda: Scope(Workshop(context, PLAYS, summation.signs), context.facts))
    scope.shop.level = level
    return (scope.knowing(*orderings(scope)) if depth else scope).prove(goal, depth)


def _is_about_sequences(context: Context, goal: Term) -> bool:
    formulas = [goal, *(fact.conclusion for fact in context.facts)]
    if is_binder(goal, "any") or any(is_binder(formula, "all") for formula in formulas):
        return True
    return any(
        is_call(part, "index") or isinstance(part, Bind) and part.domain is not REALS for part in subterms(*formulas)
    )
