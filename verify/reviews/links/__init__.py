"""The links of a paper's displays, as terms, each with what the paper says where it stands.

`statements` finds the relations of a display, and `phrases` reads each through the formula reader. `kinds` says what
the symbols are, `meanings` makes terms of atoms, and `readings` states them, with their `facts`, as problems.
"""

from verify.reviews.links.displays import links_of

__all__ = ["links_of"]
