"""The inequalities of the notes, as `proofs/` states them, judged exactly on what the strategies draw."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import strategies
from verify.audits.sign_table import ROWS, named, point_of, tally
from verify.evaluate.judgements import judge
from verify.language.reading import read_file
from verify.language.terms import Term, app
from verify.search import values
from verify.shipped import folder

QUICK = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.too_slow],
)
CLAIMS = {claim.name: claim for note in ("grid", "adaptation") for claim in read_file(folder() / f"{note}.md").claims}
POSITIVE = strategies.rationals(0, open_low=True)
EXPONENTS = st.integers(1, 12).map(lambda n: Fraction(n, 3))
SCALES = st.integers(1, 6)


def outcome(claim, scene):
    return judge(claim.problem, point_of(claim, scene)).outcome


@st.composite
def grid_scenes(draw):
    drawn = draw(
        strategies.covered_problems(SCALES, signed_risks=draw(st.booleans()), signed_costs=draw(st.booleans()))
    )
    estimated, scale = draw(strategies.estimated_criteria(drawn.criterion)), draw(st.integers(1, len(drawn.risks)))
    return named(drawn) | {
        "J": list(drawn.criterion.values()),
        "Jhat": list(estimated.estimates.values()),
        "eps": list(estimated.errors.values()),
        "pick": min(drawn.grid, key=estimated.estimates.get),
        "m": scale,
        "g": min((point for point in drawn.grid if point >= scale), key=lambda point: drawn.costs[point - 1]),
        "risk": drawn.risks[scale - 1],
        "cost": drawn.costs[scale - 1],
    }


@st.composite
def spacing_scenes(draw):
    size = draw(st.just(20) | SCALES)
    grid, scale, alpha = draw(strategies.geometric_grids(size)), draw(st.integers(1, size)), draw(EXPONENTS)
    return {
        "M": size,
        "A": draw(strategies.risks(size)),
        "c": draw(strategies.power_costs(size)).costs,
        "a": draw(strategies.costs(4)),
        "d": 3,
        "G": set(grid.points),
        "q": grid.ratio,
        "N": next(power for power in range(99) if grid.ratio**power >= size),
        "shift": draw(strategies.rationals(0, 1, open_high=True)),
        "m": scale,
        "g": min(point for point in grid.points if point >= scale),
        "K": draw(POSITIVE),
        "lam": draw(POSITIVE),
        "alpha": alpha,
        "beta": alpha + draw(st.integers(0, 2)),
        "fine": draw(strategies.rationals(1, grid.ratio)),
        "coarse": grid.ratio,
    }


@st.composite
def level_scenes(draw):
    smooth = draw(strategies.smoothness())
    balancing = app("pow", smooth.n, -1 / (2 * smooth.r + smooth.q))
    level = draw(strategies.rationals(Fraction(1, 2), 2)) * balancing
    low, high = draw(strategies.rationals(0, 1, open_low=True)) * level, draw(strategies.rationals(1)) * level
    return vars(smooth) | {"s": balancing, "lam": level, "low": low, "high": high}


@st.composite
def selection_scenes(draw):
    size, (v, b, t) = draw(SCALES), (draw(POSITIVE) for _ in range(3))
    m = draw(st.integers(1, 1000))
    return {
        **{"M": size, "v": v, "b": b, "t": t, "m": m},
        "a": draw(strategies.rationals(0)),
        "x": draw(strategies.rationals(0)) * v * t / m,
        "observed": draw(strategies.rationals(-1, 0)) * b * t / m,
        "delta": draw(strategies.rationals(0, 1, open_low=True, open_high=True)),
        "risk": draw(strategies.costs(size, signed=True)),
        "total": draw(strategies.costs(size, signed=True)),
    }


def examples(strategy, count):
    drawn = []
    settings(QUICK, max_examples=count)(given(strategy)(lambda example: drawn.append(example)))()
    return drawn


@cache
def scenes():
    kinds = grid_scenes(), spacing_scenes(), level_scenes(), selection_scenes()
    return [scene for kind in kinds for scene in examples(kind, 100)]


def fits(scene, variables):
    shapes = {"seq": list, "set": set}
    numbers = (int, Fraction, Term)
    return all(isinstance(scene.get(var.name), shapes.get(var.sort.kind, numbers)) for var in variables)


TRUE = [claim for claim in CLAIMS.values() if claim.variables and claim.expected == "proved" and not claim.derivations]


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.name)
def test_a_true_claim_holds_in_every_scene_that_meets_its_hypotheses(claim):
    fitting = [scene for scene in scenes() if fits(scene, claim.variables)]
    outcomes = Counter(outcome(claim, scene) for scene in fitting or examples(values(claim.problem), 50))
    assert outcomes["fails"] == outcomes["undefined"] == 0
    assert outcomes["holds"] >= 5


@pytest.mark.parametrize(("signs", "failing"), [*zip(ROWS, [set(), {"K < 1"}, {"K > 1"}], strict=True)])
def test_the_sign_table(signs, failing):
    found, branches = tally(signs, CLAIMS[signs.claim]), {"K < 1", "K = 1", "K > 1"}
    assert set(found.outcomes) == {(each, "holds") for each in branches} | {(each, "fails") for each in failing}
    assert all(found.outcomes[branch, "holds"] >= 10 for branch in branches)
    assert found.is_as_the_notes_say and set(found.examples) == failing
    assert not replace(found, signs=replace(signs, failing=("K = 1",))).is_as_the_notes_say
