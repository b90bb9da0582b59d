"""`derive ... always`: one number for a whole class, and what must be shown of it."""

from fractions import Fraction

import pytest

from verify.budget import Budget
from verify.derive import resolve
from verify.evaluate.judgements import judge
from verify.kernel.derivations import obligations, uniform_obligations
from verify.kernel.theorems import Refused
from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.terms import Num

PRODUCT = "derive least C such that a*b <= C*(a^2 + b^2) always"
SMOOTH = "let d: int", "let f: vec(d) -> real", "let x: vec(d)", "assume L > 0 and smooth(f, L)"


def claim_of(*lines):
    return read_text("\n  ".join(["claim sample", *lines, "show True"])).claims[0]


@pytest.mark.parametrize(
    ("lines", "best"),
    [
        ([*SMOOTH, "derive greatest h such that f(x - h/L*grad(f, x)) <= f(x) always"], 2),
        ([PRODUCT], Fraction(1, 2)),
        ([PRODUCT + " where C >= 3/4"], Fraction(3, 4)),
        (["let C: int", PRODUCT], 1),
    ],
)
def test_the_best_number_is_certified(lines, best):
    found = resolve(claim_of(*lines), Budget.of(10))
    assert found.certified and found.derived[0].term is Num(Fraction(best))


def test_a_fraction_above_an_irrational_constant_stays_a_guess():
    found = resolve(claim_of("assume a^2 <= 2", "derive least C such that a <= C always where C > 1"), Budget.of(10))
    assert not found.certified and "no smaller value has" in found.message


@pytest.mark.parametrize(("value", "b", "is_worst"), [("1/2", 1, True), ("1/2", 2, False), ("3/5", 1, False)])
def test_a_worst_case_must_rule_out_every_better_number(value, b, is_worst):
    claim = claim_of(PRODUCT)
    owed = uniform_obligations(claim.problem, claim.derivations[0], Num(Fraction(value)))
    point = dict(zip(claim.variables, (Num(Fraction(1)), Num(Fraction(b)))))
    assert (judge(owed.unrivalled, point).outcome == "fails") is is_worst


def test_it_is_not_certified_point_by_point():
    claim = claim_of(PRODUCT)
    with pytest.raises(Refused):
        obligations(claim.problem, claim.derivations[0], Num(Fraction(1, 2)))


def test_its_range_names_no_variable():
    with pytest.raises(InputError, match="can name no variable"):
        claim_of(PRODUCT + " where C > a")


def test_the_word_is_still_a_name():
    assert not claim_of("derive least C such that C >= always").derivations[0].is_uniform


def test_a_limit_in_the_claim_leaves_out_no_value():
    lines = "let n: int", "assume n >= 1", "derive least C such that 1/n <= C always", "show C/n == o(1) as n -> oo"
    found = resolve(read_text("\n  ".join(["claim sample", *lines])).claims[0], Budget.of(10))
    assert found.certified and found.derived[0].term is Num(Fraction(1))
