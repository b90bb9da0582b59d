"""Recurrences that divide their index: true bounds are proved, and slightly smaller ones are not."""

import pytest
from problems import problem

from verify.budget import Budget
from verify.prover import prove

# The first index, what is known, a true conclusion, and a false one.
ROWS = [
    (1, "C[1] <= 1 and all(C[k] <= C[floor(k/2)] + 1 for k in 2..n)", "C[n] <= log2(n) + 1", "C[n] <= log(n) + 1"),
    (1, "C[1] == 1 and all(C[k] == 4*C[floor(k/2)] + k for k in 2..n)", "C[n] <= 2*n^2 - n", "C[n] <= 2*n^2 - 2*n"),
    (1, "C[1] == 1 and all(C[k] == 2*C[floor(k/2)] + k for k in 2..n)", "C[n] >= n*log(n)/4", "C[n] >= n*log2(n)"),
    (0, "C[0] == 0 and all(C[k] <= 2*C[floor(k/3)] + k for k in 1..n)", "C[n] <= 3*n", "C[n] <= 2*n"),
    (1, "C[1] == 0 and all(C[k] == C[floor(k/2)] + C[ceil(k/2)] + k for k in 2..n)", "C[n] <= n^2", "C[n] <= 9*n"),
]


@pytest.mark.parametrize(("first", "given", "true", "false"), ROWS)
def test_a_bound_is_proved_by_strong_induction(first, given, true, false):
    setting = f"let n: int; let C: seq({first}..n); assume n >= {first} and {given}"
    attempt = prove(problem(setting, f"show {true}"), Budget.of(4))
    assert any("by strong induction" in line for line in attempt.method)
    assert not prove(problem(setting, f"show {false}"), Budget.of(1)).theorem
