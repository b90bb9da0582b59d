"""The strategies for matrices give what they promise, by the exact evaluator."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import strategies
from verify.evaluate.exact import truth
from verify.language.terms import app

SMALL = st.integers(1, 3)


@pytest.mark.parametrize(
    ("quality", "strategy"),
    [
        ("symmetric", strategies.symmetric_matrices(SMALL)),
        ("psd", strategies.psd_matrices(SMALL)),
        ("pd", strategies.psd_matrices(SMALL, definite=True)),
    ],
)
@settings(max_examples=25, database=None, deadline=None, derandomize=True)
@given(data=st.data())
def test_a_matrix_has_its_quality(quality, strategy, data):
    matrix = app("list", *(app("list", *row) for row in data.draw(strategy)))
    assert truth(app(quality, matrix), {})


@settings(max_examples=10, database=None, deadline=None, derandomize=True)
@given(strategies.matrices(2, 3))
def test_a_matrix_has_its_sizes(rows):
    assert [len(row) for row in rows] == [3, 3]
