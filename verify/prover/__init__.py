"""Tactics propose proofs. Nothing here is trusted: a mistake can only leave a goal unproved."""

from verify.prover.attempts import Attempt, prove

__all__ = ["Attempt", "prove"]
