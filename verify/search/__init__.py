"""Looking for counterexamples. Floats find candidates, and only what exact arithmetic confirms is reported."""

from verify.search.examples import values
from verify.search.probes import Samples, probe, samples
from verify.search.stages import BRIEF, Finding, search

__all__ = ["BRIEF", "Finding", "Samples", "probe", "samples", "search", "values"]
