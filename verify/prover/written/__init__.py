"""Written proofs. `outline` cuts one into obligations, and the kernel's rules join their theorems into one."""

from verify.prover.written.obligations import Known, Obligation
from verify.prover.written.outlines import Outline, outline

__all__ = ["Known", "Obligation", "Outline", "outline"]
