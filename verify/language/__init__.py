"""Terms, grammars, types, definedness and source positions."""

# Each theory adds its rows to the signature, without which no term can be made.
from verify.language import (  # noqa: F401
    analysis,
    conditioning,
    convexity,
    divergences,
    functions,
    mappings,
    matrices,
    orders,
    recursions,
    vectors,
)
