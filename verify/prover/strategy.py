"""The order in which the tactics take their turns. A new tactic is a new file and a line here."""

from __future__ import annotations

from verify.prover import inference
from verify.prover.context import Describer, Tactic, Turn
from verify.prover.rules.probability import by_means
from verify.prover.rules.reals import (
    am_gm,
    boxes,
    branches,
    change_of_variable,
    concavity,
    derivatives,
    dominance,
    equivalents,
    monotonicity,
    polynomial,
    relevance,
    special_functions,
    tangents,
)
from verify.prover.rules.sequences import by_instances, by_methods

DESCRIBERS: list[Describer] = [special_functions.describe]

# Each tactic, the levels of effort at which it plays, and its share of the time left. Within a level, the first leads.
PLAYS: list[tuple[Tactic, tuple[int, ...], float]] = [
    (polynomial.evaluate, (0,), 0.5),
    (polynomial.polynomial, (0,), 0.5),
    (inference.split, (1, 2, 3, 4), 1),
    (by_means, (1, 2, 3), 0.8),
    (by_instances, (1,), 0.6),
    (by_methods, (2, 4), 0.9),
    (monotonicity.part_by_part, (1, 2), 0.4),
    (relevance.on_plain_facts, (1, 2, 3), 0.6),
    (branches.at_zero, (1, 2, 3, 4), 0.9),
    (special_functions.by_identities, (1,), 0.3),
    (special_functions.by_library_bounds, (1, 3), 0.5),
    (special_functions.by_unfolding, (1, 2, 3), 0.6),
    (equivalents.cancel, (1, 2, 3, 4), 0.9),
    (am_gm.by_weighted_mean, (1,), 0.5),
    (equivalents.simplify, (1,), 0.5),
    (tangents.by_tangents, (1,), 0.4),
    (branches.connectives, (1, 2, 3, 4), 0.8),
    (polynomial.polynomial, (1,), 0.3),
    (boxes.by_enumeration, (2,), 0.5),
    (equivalents.by_squaring, (2, 3), 0.4),
    (dominance.by_matching, (2,), 0.5),
    (change_of_variable.by_naming, (2,), 0.2),
    (boxes.by_balls, (2,), 0.3),
    (change_of_variable.from_infinity, (2,), 0.5),
    (derivatives.by_derivative, (2, 3, 4), 0.7),
    (branches.by_branches, (2, 3, 4), 0.8),
    (tangents.by_tangents, (3, 4), 0.4),
    (concavity.between_ends, (2, 3, 4), 0.6),
    (boxes.by_balls, (3, 4), 0.4),
    (change_of_variable.from_infinity, (3,), 0.5),
    (equivalents.simplify, (2,), 0.4),
    (branches.by_contraposition, (3, 4), 0.5),
    (polynomial.polynomial, (3, 4), 0.6),
]
TURNS = sorted((Turn(level, play, share) for play, levels, share in PLAYS for level in levels), key=lambda t: t.level)
TOP_LEVEL = TURNS[-1].level
