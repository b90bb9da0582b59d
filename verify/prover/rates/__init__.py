"""Proving and refuting claims about a limit. Nothing here is trusted."""

from verify.prover.rates.attempts import prove_rate
from verify.prover.rates.refutations import Failure, rate_failure

__all__ = ["Failure", "prove_rate", "rate_failure"]
