"""Goals about `E` and `P`.

Means are first worked out exactly (`exact_means`). Then inequalities are proved at one outcome and averaged, a family
of them at a time, until the goal follows by arithmetic with the means as variables (`ledger`). Only `expectation` and
`random_terms` know that the kernel writes a mean as a weighted sum over the outcomes.
"""
