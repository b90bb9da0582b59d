"""A short run of benchmarks/traps.py."""

from random import Random

from benchmarks.traps import KINDS, proved, random_trap


def test_of_some_traps_and_a_true_claim_only_that_is_proved():
    chance = Random(0)
    traps = [random_trap(kind, chance) for kind in KINDS * 2]
    assert proved([{"main.claims": "claim square\n  show x^2 >= 0"}, *traps]) == {0}
