"""Goals about `E` and `P`.

Means are first worked out exactly (`expanding`). Then inequalities are proved at one outcome and averaged, a family of
them at a time, until the goal follows by arithmetic with the means as variables (`scalars`).
"""

from verify.prover.rules.probability.strategy import by_means

__all__ = ["by_means"]
