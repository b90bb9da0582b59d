import pytest

from verify.budget import Budget
from verify.evaluate.judgements import judge
from verify.language.reading import read_text
from verify.search import search


def claim(*lines):
    return read_text("\n  ".join(["claim sample", *lines])).claims[0]


def found(*lines, effort=0.15):
    return search(claim(*lines).problem, Budget.of(100), effort=effort)


def test_no_counted_case_meets_a_hypothesis_by_rounding_alone():
    lines = ["let p: seq(1..3)", "assume p in simplex and t > 0", "assume log(sum(p))/t <= r", "show r + 1 > 0"]
    coverage = found(*lines).coverage
    assert coverage.cases > 1000 and float(coverage.ranges["r"].split(" to ")[0]) >= 0


def test_sides_that_are_far_apart_are_no_closest_call():
    lines = ["assume t > 1 and 0 < d < 1", "show 1 <= exp(log(1/d)/(t - 1))"]
    for call in found(*lines).coverage.closest.split("; otherwise "):
        assert float(call.split()[2]) < 2


@pytest.mark.parametrize("gap", [3, 20])
def test_a_long_chain_with_a_missing_link(gap):
    links = [f"assume y{at + 1} + 1 < y{at}" for at in range(45) if at != gap]
    assert found(*links, "show y45 < y0").outcome == "fails"


def test_an_empty_sequence_is_tried_whatever_overflows_elsewhere():
    lines = ["let m: int", "let u, w: seq(1..m)", "assume m >= 0 and all(u[i] > 0 and w[i] > 0 for i in 1..m)"]
    finding = found(*lines, "show sum(u[i]^3/w[i]^2 for i in 1..m) >= sum(u)^3/sum(w)^2")
    assert finding.outcome == "undefined"


@pytest.mark.parametrize(
    "bound",
    [
        "E(exp(t*Y)) <= exp((t*s)^2/2)",
        "log(E(exp(t*(Y - E(Y))))) <= s^2*t^2/8",
        "exp(3*t + s^2*t^2/2) >= E(exp(Y*t))",
    ],
)
def test_a_claim_about_a_sub_gaussian_variable_is_refuted(bound):
    lines = ["let Y: random real", "assume s > 0", f"assume all({bound} for t in reals)", "show Var(Y) <= s^2/100"]
    assert found(*lines).outcome == "fails"


@pytest.mark.parametrize(
    ("law", "variance", "outcome"),
    [
        ("1/2: -1, 1/2: 1", "1", "holds"),
        ("1/2: -1, 1/2: 1", "0.9999999999", "undecided"),
        ("1/2: -1, 1/2: 1 + 10^(-9)", "100", "undecided"),
        ("1/2: 0, 1/2: 2", "1", "excluded"),
        ("1/4: -3, 3/4: 1", "4", "holds"),
    ],
)
def test_only_a_sub_gaussian_law_is_confirmed(law, variance, outcome):
    bound = f"assume all(E(exp(t*Y)) <= exp({variance}*t^2/2) for t in reals)"
    sample = claim("let Y: random real", bound, "show E(Y^2) >= 0", f"example Y = law({law})")
    assert judge(sample.problem, sample.examples[0].values).outcome == outcome


def test_the_least_solution_of_pells_equation():
    point = found("let a, b: int", "assume a >= 1 and b >= 1", "show a^2 - 109*b^2 != 1", effort=1).point
    assert sorted(int(value.value) for value in point.values()) == [15140424455100, 158070671986249]


def test_cases_meet_bellmans_equation():
    lines = [
        "let V, r: seq(1..3)",
        "let Q: seq(1..3) of seq(1..2) of seq(1..3)",
        "assume 0 < g < 1 and all(0 < r[s] <= 1 for s in 1..3)",
        "assume all(Q[s][a][u] > 0 for s in 1..3 for a in 1..2 for u in 1..3)",
        "assume all(sum(Q[s][a][u] for u in 1..3) == 1 for s in 1..3 for a in 1..2)",
        "assume all(V[s] == max(r[s] + g*sum(Q[s][a][u]*V[u] for u in 1..3) for a in 1..2) for s in 1..3)",
        "show all(V[s] <= 1/(1 - g) + 1 for s in 1..3)",
    ]
    assert found(*lines).coverage.cases > 1000
