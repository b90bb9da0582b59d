"""Every rule, in its order of play. A new method is a file under `rules/` and a line here."""

from __future__ import annotations

from functools import partial

from verify.kernel.theorems import Theorem
from verify.language.convexity import OF_FUNCTIONS, PROPERTIES
from verify.language.terms import REALS, Bind, Term, is_binder, is_call, subterms
from verify.prover.abstraction import Abstraction
from verify.prover.context import Context
from verify.prover.lemmas import Library
from verify.prover.monomials import TRANSCENDENTAL
from verify.prover.rules.analysis import escapes, gamma, horizons
from verify.prover.rules.analysis.methods import ANALYTIC, by_analysis
from verify.prover.rules.convexity import goals, recurrences, runs, triangles
from verify.prover.rules.logic import connectives, relevance
from verify.prover.rules.matrices.citations import Lemmas, on_laws
from verify.prover.rules.matrices.duals import by_dual_norms, by_weighted_triangles
from verify.prover.rules.matrices.existence import by_existence
from verify.prover.rules.matrices.forms import PRIMITIVES, by_matrices, on_matrices
from verify.prover.rules.matrices.iterations import by_contraction
from verify.prover.rules.probability import (
    adapted,
    concentration,
    curvature,
    events,
    families,
    jensen,
    knowledge,
    markov,
    martingales,
    masses,
    mean_elimination,
    moments,
    named_laws,
    pointwise,
    rounds,
    sums_of_means,
)
from verify.prover.rules.probability.ledger import Conclude, Gather, Ledger, is_about_means, ledger_of
from verify.prover.rules.reals import (
    am_gm,
    boxes,
    branches,
    change_of_variable,
    concavity,
    counting,
    derivatives,
    dominance,
    equivalents,
    inversions,
    monotonicity,
    orthants,
    polynomial,
    special_functions,
    tangents,
)
from verify.prover.rules.sequences import (
    auxiliaries,
    ground,
    halving,
    induction,
    monotone,
    pairs,
    products,
    recursions,
    reductions,
    series,
    summation,
    termwise,
    thresholds,
    witnesses,
)
from verify.prover.strategy import Rule, Strategy

TOP_LEVEL = 4
DEEPEST = 3  # level of the rules for sequences
SUM, FOLD, COUNTS = ("sum",), ("sum", "prod"), ("factorial", "binomial")
MATRICES = ("determinants", "matrices")
CURVES = TRANSCENDENTAL
Screened = partial(Rule, screened=True)


def by_means(context: Context, goal: Term, level: int) -> Theorem | None:
    if not is_about_means(context, goal, level):
        return None
    ledger = ledger_of(context, goal)
    ledger.abstraction.level = level
    return (AT_AN_OUTCOME if ledger.outcomes else MEANS).search(context, goal, level)


def by_instances(context: Context, goal: Term, level: int) -> Theorem | None:
    inner = _abstracted(context, goal, level)
    return inner.prove(goal, 0) if inner else None


def by_sums(context: Context, goal: Term, level: int) -> Theorem | None:
    inner = _abstracted(context, goal, level)
    return inner.knowing(*monotone.orderings(inner)).prove(goal, DEEPEST) if inner else None


def by_halving(context: Context, goal: Term, level: int) -> Theorem | None:
    inner = _abstracted(context, goal, 2)
    return halving.by_strong_induction(inner, goal) if inner else None


def _abstracted(context: Context, goal: Term, level: int) -> Context | None:
    """The context for the rules for sequences, if there is an element, a quantifier or a sum for them to work on."""
    formulas = [goal, *context.formulas]
    is_quantified = is_binder(goal, "any") or any(is_binder(formula, "all") for formula in formulas)
    parts = subterms(*formulas)
    if not is_quantified and not any(
        is_call(p, "index") or isinstance(p, Bind) and p.domain is not REALS for p in parts
    ):
        return None
    inner = context.recall(
        Abstraction, lambda: Context(context.session, SEQUENCES, context.facts, None, Abstraction(context))
    )
    inner.abstraction.level = level
    return inner


GENERAL = Strategy(
    (
        Rule(polynomial.by_evaluation, (0,), 0.5),
        Rule(orthants.of_high_degree, (0,), 0.4),
        Rule(polynomial.by_arithmetic, (0,), 0.5),
        Rule(recurrences.as_variables, (1, 2, 4), 1, anywhere=("recursion",)),
        Rule(connectives.taken_apart, (1, 2, 3, 4), 1),
        Rule(knowledge.by_knowledge, (1,), 0.8, goal=("within", "apart")),
        Rule(adapted.by_adaptedness, (1,), 0.8, goal=("within",)),
        Rule(rounds.by_rounds, (1,), 0.9, goal=("mean",)),
        Rule(rounds.with_updates, (1,), 0.8, goal=("mean",)),
        Rule(named_laws.as_normal, (1,), 0.8, goal=("has_law",)),
        Rule(by_analysis, (1, 3), 0.9, anywhere=ANALYTIC),
        Rule(by_halving, (1,), 0.9, goal=("index",), anywhere=("floor", "ceil")),
        Rule(by_means, (1,), 0.8, goal=("mean",), anywhere=OF_FUNCTIONS, reentrant=False),
        Rule(goals.by_laws, (1, 2), 0.6, anywhere=(*OF_FUNCTIONS, "convex_set")),
        Rule(goals.by_definition, (3,), 0.9, goal=PROPERTIES),
        Rule(goals.by_calculus, (2,), 0.5, goal=("fun", "any")),
        Rule(goals.by_mean_values, (2,), 0.4, anywhere=("differentiable",)),
        Rule(runs.by_potential, (1,), 0.9, anywhere=OF_FUNCTIONS),
        Rule(by_means, (1, 2, 3), 0.8, reentrant=False),
        Rule(on_matrices(Lemmas(("norms",), exact=True)), (1,), 0.25, goal=("inv", "matrix_power")),
        Rule(by_contraction, (1,), 0.7, goal=("pow",)),
        Rule(runs.by_steps, (1,), 0.4, goal=SUM, anywhere=("all",)),
        Rule(triangles.by_triangles, (1,), 0.4, goal=("sqrt",)),
        Rule(by_dual_norms, (1,), 0.4, anywhere=("inv",)),
        Rule(by_weighted_triangles, (1,), 0.4, goal=("sqrt",)),
        Rule(by_existence, (1,), 0.5, goal=("any",)),
        Rule(on_matrices(by_matrices), (1,), 0.15, anywhere=PRIMITIVES),  # most goals need no lemma, nor long
        Rule(on_matrices(Lemmas(MATRICES, exact=True)), (1,), 0.6, anywhere=PRIMITIVES),
        Rule(on_matrices(by_matrices), (1, 2), 0.5, anywhere=PRIMITIVES),
        Rule(on_matrices(Lemmas(MATRICES)), (1, 2), 0.9, anywhere=PRIMITIVES),
        Rule(on_matrices(by_matrices), (1,), 0.2, anywhere=SUM),
        Rule(on_matrices(Lemmas(MATRICES, exact=True)), (1,), 0.4, goal=("abs",), anywhere=SUM),
        Rule(on_laws(Lemmas(("divergences",), exact=True)), (1,), 0.5, goal=("log", "abs")),
        Rule(by_instances, (1,), 0.6),
        Rule(on_matrices(Lemmas(MATRICES, exact=True)), (2,), 0.25, goal=SUM),
        Rule(on_laws(Lemmas(("divergences",))), (2,), 0.2, goal=("log", "abs")),
        Rule(escapes.by_escape, (2,), 0.5, goal=("any", "all")),
        Rule(horizons.up_to_a_horizon, (2, 4), 0.7, goal=("index",), anywhere=("ints",)),
        Rule(by_sums, (2, 4), 0.9),
        Screened(branches.by_branches, (2,), 0.5, goal=("if",)),
        Screened(monotonicity.part_by_part, (1, 2), 0.4, goal=("exp", "log", "sqrt", "pow")),
        Screened(relevance.on_plain_facts, (1, 2, 3), 0.6, anywhere=(*CURVES, *relevance.ROUGH)),
        Screened(relevance.at_ordinary_sizes, (1, 2, 3), 0.6, goal=CURVES),
        Screened(branches.at_zero, (1, 2, 3, 4), 0.9, anywhere=("pow",)),
        Screened(special_functions.by_identities, (1,), 0.3, anywhere=("exp", "pow", "sin", "cos", *COUNTS)),
        Rule(gamma.by_half_steps, (1, 2), 0.6, goal=("Gamma",)),
        Screened(special_functions.by_library_bounds, (1, 3), 0.5, anywhere=("sin", "cos", *COUNTS)),
        Screened(Library(("bounds",), "binomial", written=True), (1,), 0.7, goal=("pow",), anywhere=("binomial",)),
        Screened(special_functions.by_unfolding, (1, 2, 3), 0.6, anywhere=COUNTS),
        Screened(counting.by_induction, (2, 3), 0.5, goal=COUNTS),
        Screened(equivalents.by_cancellation, (1, 2, 3, 4), 0.9, goal=CURVES),
        Screened(am_gm.by_weighted_mean, (1,), 0.5, goal=("exp",)),
        Screened(equivalents.by_logarithms, (1,), 0.5),
        Screened(tangents.by_tangents, (1,), 0.4, anywhere=("exp", "log", "pow")),
        Screened(inversions.by_weaker_fact, (1, 3), 0.5, anywhere=("exp", "log")),
        Screened(connectives.of_curves, (1, 2, 3, 4), 0.8, anywhere=CURVES),
        Rule(polynomial.by_arithmetic, (1,), 0.3),
        Rule(boxes.by_enumeration, (2,), 0.5),
        Screened(orthants.by_subdivision, (2, 4), 0.4),
        Screened(equivalents.by_squaring, (2, 3), 0.4, goal=("sqrt", "pow")),
        Screened(dominance.by_dominant_terms, (2,), 0.5, goal=("exp",)),
        Screened(change_of_variable.by_naming, (2,), 0.2),
        Screened(boxes.by_balls, (2,), 0.3, goal=CURVES),
        Screened(change_of_variable.from_infinity, (2,), 0.5, goal=CURVES),
        Screened(derivatives.by_derivative, (2, 3, 4), 0.7, anywhere=CURVES),
        Screened(branches.by_branches, (2, 3, 4), 0.8, anywhere=("abs", "min", "max", "if", "pow", "or")),
        Screened(tangents.by_tangents, (3, 4), 0.4, anywhere=("exp", "log", "pow")),
        Screened(concavity.between_ends, (2, 3, 4), 0.6, goal=CURVES),
        Screened(boxes.by_balls, (3, 4), 0.4, goal=CURVES),
        Screened(change_of_variable.from_infinity, (3,), 0.5, goal=CURVES),
        Screened(equivalents.by_logarithms, (2,), 0.4),
        Screened(Library(("inequalities", "bounds")), (3,), 0.4, goal=(*CURVES, *COUNTS)),
        Screened(connectives.by_contraposition, (3, 4), 0.5, anywhere=CURVES),
        Rule(polynomial.by_arithmetic, (3, 4), 0.6),
    ),
    deepens=True,
    describe=special_functions.describe,
)

SEQUENCES = Strategy(
    (
        Rule(ground.plainly, (0,), 0.3),
        Rule(witnesses.by_witness, (0,), 0.5, goal=("any",)),
        Rule(witnesses.at_matches, (0,), 0.4),
        Rule(recursions.by_telescoping, (0,), 0.4, goal=SUM),
        Rule(ground.nearby, (0,), 0.5),
        Rule(thresholds.at_thresholds, (1,), 0.5, goal=SUM),
        Rule(induction.of_equation, (2,), 0.4, goal=FOLD),
        Rule(connectives.of_sums, (1,), 1),
        Rule(reductions.positive_sum, (1,), 0.4, goal=SUM),
        Rule(reductions.at_zero, (1,), 0.6, goal=SUM),
        Rule(Library(("sequences",), "sum", written=True), (3,), 0.4, goal=SUM),
        Rule(auxiliaries.under_roots, (1,), 0.4, goal=SUM),
        Rule(termwise.term_by_term, (1,), 0.6),
        Rule(witnesses.by_special_case, (1,), 0.6),
        Rule(ground.without_sums, (0,), 0.3),
        Rule(products.by_logarithms, (1,), 0.5),
        Rule(series.by_series, (1,), 0.4, goal=SUM),
        Rule(auxiliaries.with_lemmas, (1,), 0.4),
        Rule(pairs.pair_by_pair, (1,), 0.3, goal=SUM),
        Rule(induction.by_induction, (2,), 0.6),
        Rule(recursions.by_adding_up, (3,), 0.4),
        Rule(ground.widely, (3,), 0.3),
        Rule(reductions.by_branches, (1,), 0.6, goal=SUM),
        Rule(termwise.across_triangles, (3,), 0.6, goal=SUM),
        Rule(Library(("sequences",)), (3,), 0.5, goal=FOLD),
        Rule(reductions.by_denial, (3,), 0.6),
    ),
    describe=summation.describe,
)

_MOMENTS = moments.add_squares, markov.ranges, moments.variances
_AT_EVERY_POINT = Gather(partial(curvature.of_functions, widely=True))
_LAST = Rule(Conclude(Ledger.conclude), (1,), 0.3), Rule(Conclude(Ledger.conclude_deeply), (2,), 0.3)

MEANS = Strategy(
    (
        Rule(Gather(), (1,), 1),
        Rule(Conclude(masses.by_masses), (1,), 0.7, anywhere=("if",)),
        Rule(
            Gather(curvature.of_subgaussians, martingales.of_independent_sums, martingales.of_maxima),
            (1,),
            1,
            anywhere=("exp", "has_law"),
        ),
        Rule(Gather(martingales.of_martingales), (1,), 1, anywhere=("conditioned",)),
        Rule(Gather(moments.symmetries, families.unions, concentration.tails, events.good_event), (1,), 1),
        Rule(Gather(curvature.of_functions), (1,), 1, goal=("apply", "proj")),
        Rule(_AT_EVERY_POINT, (1,), 1, anywhere=OF_FUNCTIONS),
        Rule(Gather(pointwise.with_known_weights), (1,), 1, anywhere=("conditioned",)),
        Rule(Gather(pointwise.as_stated), (1,), 1),
        Rule(Gather(families.sums, moments.add_sides, *_MOMENTS), (1,), 1),
        Rule(Conclude(Ledger.conclude_by_recursion), (1,), 0.5, anywhere=("conditioned",)),
        Rule(Library(("probability",), "mean", written=True, exact=True), (1,), 0.3, goal=("exp",)),
        Rule(Gather(families.averages, families.by_values), (1,), 1),
        Rule(Gather(pointwise.with_hypotheses), (1,), 1),
        Rule(Gather(markov.products, jensen.branches, jensen.chords, markov.on_events), (1,), 1),
        Rule(Gather(families.chosen, markov.ranges, jensen.tangents), (1,), 1),
        Rule(Gather(jensen.parabolas), (1,), 1),
        Rule(Conclude(moments.by_correlation), (1,), 0.3),
        Rule(Conclude(mean_elimination.by_bounds), (1,), 0.3),
        Rule(Conclude(partial(sums_of_means.term_by_term, by_means)), (1,), 0.3),
        *_LAST,
        Rule(Library(("probability",), "mean"), (2,), 0.3, goal=("mean",)),
    )
)

AT_AN_OUTCOME = Strategy(
    (
        Rule(Gather(), (1,), 1),
        Rule(Gather(curvature.of_functions), (1,), 1, goal=("apply", "proj")),
        Rule(_AT_EVERY_POINT, (1,), 1, anywhere=OF_FUNCTIONS),
        Rule(Gather(martingales.of_increments, pointwise.conditionally), (1,), 1, goal=("conditioned",)),
        Rule(Gather(*_MOMENTS), (1,), 1),
        Rule(Gather(jensen.branches, jensen.chords), (1,), 1, goal=("conditioned",)),
        Rule(Gather(jensen.parabolas), (1,), 1, goal=("conditioned",)),
        Rule(Conclude(mean_elimination.by_bounds), (1,), 0.5, goal=("conditioned",)),
        *_LAST,
    )
)
