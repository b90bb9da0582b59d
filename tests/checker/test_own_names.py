"""The account of a proof has none of the prover's names."""

from verify.checker.wording import in_own_names
from verify.language.logic import eq, lt
from verify.language.reading import read_expression
from verify.language.terms import Var
from verify.prover.display import two_sided


def test_made_up_names_give_way_to_the_claims_letters():
    claim = read_expression("sum(A[t] for t in 1..n) <= x1 + k", let=["n: int", "A: seq(1..n)"])
    account = ["add up A[k12] <= x1 + log2(k) for k12 in 1..n", "compare A[j1] with A[j2]"]
    assert in_own_names(account, claim) == ("add up A[t] <= x1 + log2(k) for t in 1..n", "compare A[t] with A[j]")


def test_a_comparison_with_zero_gets_its_two_sides_back():
    a, b, c = map(Var, "abc")
    assert [str(two_sided(each)) for each in (eq(0, a - b), lt(0, a - b + c), lt(a - b, 0), lt(0, a))] == [
        "a == b",
        "b < a + c",
        "a < b",
        "0 < a",
    ]
