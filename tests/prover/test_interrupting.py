"""Code that knows no budget is stopped by the count of its calls."""

import pytest

from verify.budget import Budget
from verify.prover.interrupting import within


class Finalised:
    def __del__(self):
        pass


def dropped_generator():
    next(each for each in (1, 2))


@pytest.mark.parametrize("litter", [Finalised, dropped_generator])
@pytest.mark.parametrize("offset", range(3))
def test_it_is_stopped_though_the_count_ends_in_a_finaliser(litter, offset):
    def step():
        pass

    def laborious():
        for _ in range(offset):
            step()
        for _ in range(100_000):
            litter()
            step()
        yield "finished"

    assert list(within(laborious(), Budget.of(0.001))) == []
