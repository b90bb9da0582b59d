"""Statuses of links that are made by hand, so that they do not depend on the reader."""

from dataclasses import replace

import pytest

from verify.language.claims import Place
from verify.language.reading import read_expression, read_text
from verify.reviews.claims import as_claims
from verify.reviews.findings import Finding
from verify.reviews.links.link import Fact, Link, Reading
from verify.reviews.schedule import findings_on
from verify.reviews.statuses import examine
from verify.runner.pool import Pool


def reading(goal, *given, let=(), opaque="", loose="", links=(), **more):
    """Each fact stands on a line of its own, from 1. `links` has the numbers of the last ones."""
    claim = read_expression(goal, given, let)
    numbers = [None] * (len(given) - len(links)) + list(links)
    facts = tuple(
        Fact(each.formula, each.text, Place("a.tex", line), "assumed" if number is None else "derived", number)
        for line, (each, number) in enumerate(zip(claim.hypotheses, numbers), 1)
    )
    opaque, loose = (
        frozenset(var for var in claim.variables if var.name in names.split()) for names in (opaque, loose)
    )
    return Reading(claim.conclusion.formula, facts, opaque=opaque, loose=loose, **more)


def link(*readings, number=0, chain=None, mood="asserted"):
    return Link(number, Place("a.tex", 10 + number), "", 0, 0, number if chain is None else chain, mood, readings)


def examined(*readings, mood="asserted", own_chain=()):
    return examine(link(*readings, mood=mood), Finding(0, "a.tex", 10, ""), frozenset(own_chain), 600)


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


def test_a_proof_lists_what_it_used_and_no_more():
    found = examined(reading("x^2 <= x", "y > 3", "x > 0", "x < 1"))
    assert (found.status, [each.line for each in found.assumptions]) == ("proved", [2, 3])


@pytest.mark.parametrize("goal", ["x^2 == -5", "abs(x) == x"])
def test_contradictory_context_proves_nothing(goal):
    found = examined(reading(goal, "x > 1", "x < 0"))
    assert found.status not in ("proved", "suspect") and not found.assumptions


def test_a_law_of_the_notation_is_listed_if_it_is_used():
    laws = reading("N >= 0").goal, reading("M >= 0").goal
    found = examined(reading("a - N <= a", opaque="N", laws=laws, spellings={"N": r"\|x\|"}))
    assert [(each.role, each.text) for each in found.assumptions] == [("law", r"${\|x\|} \ge 0$")]


def with_spare(goal, law, **more):
    plain = reading(goal, law, opaque="a b")
    return replace(plain, facts=(replace(plain.facts[0], is_spare=True, role="law", **more),))


def test_a_spare_fact_brings_its_condition_only_where_it_is_needed():
    needed = examined(with_spare("2*a <= a + b", "a <= b", typings=("$f$ is convex",)))
    assert (needed.status, [each.text for each in needed.conditions]) == ("conditional", ["$f$ is convex"])
    assert examined(with_spare("a <= a + b^2", "a <= b", typings=("$f$ is convex",))).status == "proved"


def test_no_spare_fact_rescues_a_slip():
    assert examined(with_spare("(a + b)^2 == a^2 + 3*a*b + b^2", "a*b == 0")).status == "suspect"


def test_a_clash_elsewhere_costs_no_proof():
    assert examined(reading("abs(y) == y", "x > 1", "x < 0", "y > 0")).status == "proved"


def test_a_repetition_is_shown_as_one():
    found = examined(reading("a == 2*b", "2*b == a", opaque="a b", links=[0]))
    assert (found.status, found.remark) == ("proved", "it only repeats line 1")


def test_a_chain_does_not_prove_its_own_links():
    circular = reading("b == c", "a == c", "a == b", opaque="a b c", links=[0])
    assert examined(circular).status == "proved"
    assert examined(circular, own_chain=[0]).status == "open"


@pytest.mark.parametrize(
    ("goal", "given", "conditions"),
    [
        ("a/b*b == a", [], ["b != 0"]),
        ("log(a*b) == log(a) + log(b)", ["a > 0"], ["b > 0"]),
        ("a - b <= a", [], ["b >= 0"]),
        ("sqrt(x^2) == x", [], ["x >= 0"]),
        ("x^2 <= x", ["x > 0"], ["x <= 1"]),
        ("1/(1 - x) <= 1 + 2*x", ["x > 0"], ["x <= 1/2"]),
        ("n + 1 <= 2*n", [], ["n >= 1"]),
        ("1/(n + k) <= 1/(2*k)", ["k > 0", "n > 0"], ["k <= n"]),
        ("f - eta*(1 - eta*L/2)*g^2 <= f - eta*g^2/2", ["eta > 0", "L > 0"], ["L*eta <= 1"]),
    ],
)
def test_natural_conditions(goal, given, conditions):
    found = examined(reading(goal, *given))
    assert (found.status, [each.text for each in found.conditions]) == ("conditional", conditions)


def test_a_denominator_is_named_by_itself_even_under_a_quantifier():
    found = examined(reading("all(x[i]*a^(-1)*a == x[i] for i in 1..d)", let=["d: int", "x: seq(1..d)"]))
    assert [each.text for each in found.conditions] == ["a != 0"]


def test_a_sign_of_every_term():
    found = examined(reading("sum(a[i] for i in 1..n) <= sum(2*a[i] for i in 1..n)", let=["n: int", "a: seq(1..n)"]))
    assert [each.text for each in found.conditions] == ["all(a[i] >= 0 for i in 1..n)"]


@pytest.mark.parametrize(
    "goal", ["x >= 0", "x + 1 >= 0", "a <= b", "a + c <= b + c", "a + b > 0", "-a <= b", "R <= C*T", "a == b"]
)
def test_no_condition_is_the_link_or_an_invention(goal):
    assert examined(reading(goal)).status == "open"


def test_no_condition_collapses_the_link():
    assert examined(reading("n^2 <= n", "n >= 1", let=["n: int"])).status == "suspect"
    assert not examined(reading("abs(a - b) == b - a", "a >= b")).is_settled


def test_a_supposed_type_is_a_condition():
    found = examined(reading("A*B == B*A", typings=("$A$ and $B$ commute",)))
    assert (found.status, found.conditions[0].text) == ("conditional", "$A$ and $B$ commute")


@pytest.mark.parametrize(
    ("goal", "repair"),
    [
        ("(a + b)^2 == a^2 + 3*a*b + b^2", "(a + b)^2 == a^2 + 2*a*b + b^2"),
        ("(a + b)^2 == a^2 + 2*a*b - b^2", "(a + b)^2 == a^2 + 2*a*b + b^2"),
        ("a*a == a^3", "a*a == a^2"),
        ("a/b + a/b == 3*a/b", "a/b + a/b == 2*a/b"),
        ("abs(a) == max(a, 0) - max(-a, 0)", "abs(a) == max(a, 0) + max(-a, 0)"),
    ],
)
def test_a_changed_digit_or_sign_is_a_suspect_even_among_opaque_phrases(goal, repair):
    found = examined(reading(goal, opaque="a b"))
    assert (found.status, found.repair.text) == ("suspect", repair)


def test_a_false_sum_of_numbers():
    found = examined(reading("3*17 == 52"))
    assert (found.status, found.sides, found.repair.text) == ("suspect", ("51", "52"), "3*17 == 51")


def test_an_index_that_is_off_by_one():
    let = ["T: int", "a: seq(1..T + 1)"]
    found = examined(reading("sum(a[t + 1] - a[t] for t in 1..T) == a[T] - a[1]", "T >= 1", let=let, opaque="a"))
    assert found.repair.text.endswith("== a[T + 1] - a[1]")


def test_a_changed_digit_inside_a_phrase():
    spellings = {"a": "f(2x)", "b": "f(3x)"}
    assert examined(reading("a + a == 2*b", opaque="a b", spellings=spellings)).status == "suspect"
    assert examined(reading("a == b", opaque="a b", spellings=spellings)).status == "open"


def test_a_suspect_has_values_sides_and_a_repair():
    found = examined(reading("n/(n/2 + 1)^2 <= 1/n", "n >= 4"))
    assert (found.status, found.witness["n"].text, found.sides[1]) == ("suspect", "4", "1/4 (0.25)")
    assert found.repair.text == "n/(n/2 + 1)^2 <= 4/n"


def test_without_a_small_edit_only_a_plain_link_is_a_suspect():
    goal = "exp(x + y) == exp(x) + exp(y)"
    assert examined(reading(goal)).status == "suspect"
    assert examined(reading(goal, opaque="x")).status == "open"
    assert examined(reading(goal, loose="x")).status == "open"
    for mood in "assumed", "goal", "qualified":
        assert examined(reading(goal), mood=mood).status == "open"


def test_an_inequality_is_not_mended_or_rescued_by_making_it_trivial():
    let = ["X: random real"]
    assert examined(reading("P(X > t) <= exp(-t)", "t > 0", let=let, opaque="X")).status == "open"
    assert examined(reading("P(X > t) <= 2*exp(-t)", "t > 0", let=let, opaque="X")).status == "open"
    assert examined(reading("c + a^2 <= c + b^2", opaque="a b c")).status == "open"


def test_a_repair_that_needs_signs_is_no_reason_to_blame_a_link_that_is_not_fully_known():
    assert examined(reading("M*(V - W) <= (V - W)*T", "T >= M", opaque="W T")).status == "open"
    assert examined(reading("x*p - x*m == abs(x)*p + abs(x)*m", opaque="p m")).status == "open"
    assert examined(reading("n/(n/2 + 1)^2 <= 1/n", loose="n")).status == "suspect"


def test_supposed_types_count_among_the_conditions():
    assert examined(reading("a/b*b == a", typings=tuple("ABCDE"))).status == "open"


def test_the_tightest_repair_is_given():
    found = examined(reading("exp(4)*n/(n/2 + 1)^2 <= exp(4)/n", "n >= 4"))
    assert "exp(8)" not in found.repair.text


def test_of_two_readings_the_true_one_is_reported():
    false, true = reading("1/2*x == 1/(2*x)", "x > 0"), reading("1/(2*x) == 1/x/2", "x > 0", choice="all under the bar")
    found = examined(false, true)
    assert (found.status, found.remark) == ("proved", "read with all under the bar")


def test_no_link_rests_on_a_suspect(pool):
    slip = "(x + 1)^2 == x^2 + 3*x + 1"
    later = link(reading("(x + 1)^2 - 1 == x^2 + 3*x", slip, links=[0]), number=1)
    assert [each.status for each in findings_on([link(reading(slip)), later], pool)] == ["suspect", "suspect"]


@pytest.mark.parametrize(("last", "ends_hold"), [("x*(x + 2) + 1", True), ("x*(x + 3) + 1", False)])
def test_a_typo_is_told_from_a_broken_chain(pool, last, ends_hold):
    first = link(reading("(x + 1)^2 == x^2 + 3*x + 1"))
    second = link(reading(f"x^2 + 3*x + 1 == {last}"), number=1, chain=0)
    assert findings_on([first, second], pool)[0].ends_hold is ends_hold


def test_a_crash_costs_no_other_link(pool):
    broken = link(replace(reading("x == x"), facts=(Fact(None, "", Place("a.tex", 1)),), goal=reading("x < y").goal))
    first, second = findings_on([broken, link(reading("x + x == 2*x"), number=1)], pool)
    assert (first.status, second.status) == ("open", "proved") and "internal error" in first.failure


def test_settled_links_become_claims(pool):
    links = [link(reading("a/b*b == a")), link(reading("x^2 <= x", "0 < x < 1", "y > 0"), number=1)]
    texts, left_out = as_claims(findings_on(links, pool), pool)
    claims = read_text("\n".join(texts)).claims
    assert [[each.text for each in claim.hypotheses] for claim in claims] == [["b != 0"], ["0 < x < 1"]]
    assert not left_out


SEQUENCES = ["k, n: int", "a, b: seq(min(0, k)..max(k, n))"]


@pytest.mark.parametrize(
    ("goal", "conditions"),
    [
        ("sum(a[j] for j in 1..n) == sum(a[j] for j in 1..k) + sum(a[j] for j in k + 1..n)", ["k >= 0", "n >= k"]),
        ("epsilon^2 + delta^2 <= epsilon + delta", ["delta >= 0", "epsilon >= 0", "delta <= 1", "epsilon <= 1"]),
        ("sum(a[j] for j in 1..n) <= G*n", ["n >= 0", "all(a[i] <= G for i in min(0, k)..max(k, n))"]),
    ],
)
def test_conditions_on_ends_on_several_symbols_and_on_terms(goal, conditions):
    found = examined(reading(goal, let=SEQUENCES if "[" in goal else ()))
    assert (found.status, sorted(each.text for each in found.conditions)) == ("conditional", sorted(conditions))


def test_a_monotone_sequence():
    found = examined(reading("sum(a[j] for j in 1..n) >= n*a[n]", "n >= 1", let=["n: int", "a: seq(1..n)"], opaque="a"))
    assert [each.text for each in found.conditions] == ["all(a[i] >= a[i + 1] for i in 1..n - 1)"]


@pytest.mark.parametrize(
    "goal", ["sum(a[j] for j in 1..n) <= sum(b[j] for j in 1..n)", "sum(a[j] for j in 1..n) <= 2*n"]
)
def test_no_bound_on_terms_is_the_link_or_an_invention(goal):
    assert examined(reading(goal, let=["n: int", "a, b: seq(1..n)"], opaque="a b")).status == "open"


def test_an_inequality_is_not_mended_by_making_its_sides_the_same():
    assert examined(reading("p - q <= 2*(p - q)", opaque="p q")).status == "open"


def test_no_repair_makes_a_term_cancel_itself():
    spellings = {"u": "r_{j-1}", "v": "r_{j-2}"}
    found = examined(reading("w == (v - u)/c", "c*w == 0", "c > 0", opaque="u v w", spellings=spellings))
    assert found.repair is None


def test_a_law_that_is_only_offered_shows_a_slip_too():
    plain = reading("h == 3*a + b", "h == 2*a + b", opaque="h a b")
    offered = replace(plain, facts=(replace(plain.facts[0], role="law", is_spare=True),))
    assert examined(offered).repair.text == "h == 2*a + b"
