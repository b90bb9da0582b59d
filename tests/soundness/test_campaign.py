"""A short run of benchmarks/soundness.py, and that it notices a part that is wrong."""

from collections import Counter
from itertools import chain
from random import Random
from types import SimpleNamespace

import pytest
from problems import problem

from benchmarks import soundness
from benchmarks.random_claims import AREAS
from verify.evaluate import exact


def faults(area, claims, counts):
    return chain.from_iterable(soundness.campaign(0, range(claims), [area], 0.1, counts))


@pytest.mark.parametrize("area", AREAS)
def test_the_parts_agree_on_random_claims(area):
    counts = Counter()
    assert list(faults(area, 10, counts)) == []
    assert counts[f"{area} proved"] + counts[f"{area} refuted"] + counts[f"{area} open"] >= 8


@pytest.mark.parametrize(("area", "prover"), [("integers", "prove"), ("sequences", "prove"), ("rates", "prove_rate")])
def test_a_prover_that_proves_everything_is_caught(area, prover, monkeypatch):
    monkeypatch.setattr(soundness, prover, lambda *_: SimpleNamespace(theorem=True, method=()))
    monkeypatch.setattr(soundness, "proves", lambda *_: True)
    assert "PROVED" in next(faults(area, 100, Counter()))


def test_a_wrong_evaluator_is_caught(monkeypatch):
    monkeypatch.setitem(exact._STRICT, "le", exact._STRICT["gt"])
    with pytest.raises(soundness.Disagreement, match="NumPy"):
        soundness.compare_evaluators(problem("show x <= y"), Random(0), Counter())
