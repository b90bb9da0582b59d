import random
from fractions import Fraction
from itertools import combinations
from math import ceil, floor

import pytest

from verify.audits.grid import cover, rounded_powers, smallest_grid
from verify.language.errors import InputError

DYADIC = [1, 2, 4, 8, 16, 20]


def covers(grid, costs, factor):
    scales = range(1, len(costs) + 1)
    return all(any(g >= m and costs[g - 1] <= factor * costs[m - 1] for g in grid) for m in scales)


@pytest.mark.parametrize(("cost", "factor"), [("m", "16/9"), ("m^2", "256/81"), (lambda m: m**3, "4096/729")])
def test_the_least_factor_of_the_dyadic_grid(cost, factor):
    found = cover(20, DYADIC, cost)
    assert (found.factor.text, found.worst_scale) == (factor, 9)


def test_the_covering_table():
    table = [(row.first, row.last, row.cover, row.ratio.text) for row in cover(20, DYADIC).rows]
    assert table == [
        (1, 1, 1, "1"),
        (2, 2, 2, "1"),
        (3, 4, 4, "4/3"),
        (5, 8, 8, "8/5"),
        (9, 16, 16, "16/9"),
        (17, 20, 20, "20/17"),
    ]


def test_the_best_cover_need_not_be_the_nearest():
    found = cover(3, [2, 3], [1, 5, 1])
    assert (found.factor.text, [row.cover for row in found.rows]) == ("1", [3])


def test_an_irrational_factor_is_exact():
    found = cover(20, DYADIC, "log(m + 1)")
    assert (found.factor.text, found.worst_scale) == ("log(17)/log(10)", 9)
    assert found.approximately == pytest.approx(1.2304489)


def test_irrational_ties_go_to_the_first_scale():
    assert cover(8, [2, 4, 6, 8], "exp(m)").worst_scale == 1


def test_a_difference_that_floats_cannot_see():
    assert cover(200, [200], "1 + abs(m - 137)/10^40").worst_scale == 137


def test_a_narrow_dip_among_a_million_scales():
    found = cover(10**6, rounded_powers(10**6, 2), "m if m != 654321 else 4")
    assert (found.factor.text, found.worst_scale) == ("250000", 654321)


@pytest.mark.parametrize(("grid", "cost", "scale"), [([1, 2], "m", 3), ([1, 2, 4], "(m - 3)^2", 3)])
def test_no_factor_works(grid, cost, scale):
    found = cover(4, grid, cost)
    assert (found.factor, found.worst_scale) == (None, scale)


def test_a_free_scale_is_covered_by_a_free_grid_point():
    assert cover(4, [1, 2, 4], "m - 1").factor.text == "3/2"


def test_the_factor_is_the_least_by_the_definition():
    draw = random.Random(0)
    for _ in range(300):
        costs = [draw.choice([0, *range(1, 20)]) for _ in range(draw.randint(1, 9))]
        grid = {len(costs), *draw.sample(range(1, len(costs) + 1), draw.randint(0, len(costs)))}
        found = cover(len(costs), grid, costs).factor
        if found is None:
            assert not covers(grid, costs, 10**6)
        else:
            factor = Fraction(found.text)
            assert covers(grid, costs, factor)
            assert factor == 0 or not covers(grid, costs, factor - Fraction(1, 10**6))


def test_a_formula_agrees_with_its_list_of_values():
    costs = [(m - 250) ** 2 + m for m in range(1, 701)]
    grid = [90, 300, 310, 700]
    assert cover(700, grid, "(m - 250)^2 + m").rows == cover(700, grid, costs).rows
    assert smallest_grid(700, 1.5, "(m - 250)^2 + m") == smallest_grid(700, Fraction(3, 2), costs)


def test_no_grid_is_smaller_than_the_smallest():
    draw = random.Random(1)
    for _ in range(150):
        costs = [draw.randint(0, 12) for _ in range(draw.randint(1, 8))]
        factor = Fraction(draw.randint(2, 6), 2)
        grid = smallest_grid(len(costs), factor, costs)
        assert covers(grid, costs, factor)
        assert not any(covers(other, costs, factor) for other in combinations(range(1, len(costs) + 1), len(grid) - 1))


@pytest.mark.parametrize("ratio", ["2", "3/2", "1.1", "1.013", "7/2", "1000"])
@pytest.mark.parametrize(
    ("rounding", "rounded"), [("ceil", ceil), ("floor", floor), ("nearest", lambda x: floor(x + Fraction(1, 2)))]
)
def test_rounded_powers(ratio, rounding, rounded):
    expected = sorted({min(300, rounded(Fraction(ratio) ** k)) for k in range(460)})
    assert rounded_powers(300, ratio, rounding) == expected


def test_powers_of_a_root_hit_integers_exactly():
    assert rounded_powers(20, "sqrt(2)") == [1, 2, 3, 4, 6, 8, 12, 16, 20]


def test_a_ratio_barely_above_one_gives_every_scale():
    assert rounded_powers(50, "1 + 10^(-30)") == list(range(1, 51))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cover(0, [1]), "from 1 to"),
        (lambda: cover(10**9, [1]), "from 1 to"),
        (lambda: cover(5, []), "empty"),
        (lambda: cover(5, [2, 7]), "7 is not among"),
        (lambda: cover(5, [5], "m - 3"), "negative at m = 1"),
        (lambda: cover(500, [500], "1/abs(m - 333)"), "no value at m = 333"),
        (lambda: cover(5, [5], "m^alpha"), "alpha"),
        (lambda: cover(5, [5], [1, 2]), "2 costs"),
        (lambda: rounded_powers(5, 1), "above 1"),
        (lambda: rounded_powers(5, "q"), "not a number"),
        (lambda: rounded_powers(5, 2, "up"), "ceil, floor, nearest"),
        (lambda: smallest_grid(5, "1/2"), "no grid covers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
