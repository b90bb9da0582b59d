"""Terms, grammars, types, definedness and source positions."""

from verify.language import functions  # noqa: F401  (it completes the signature, without which no term can be made)
