"""Looking for counterexamples. Floats find candidates, and only what exact arithmetic confirms is reported."""

from verify.search.examples import values
from verify.search.probes import Samples, probe, samples
from verify.search.stages import BRIEF, Catch, search

__all__ = ["BRIEF", "Catch", "Samples", "probe", "samples", "search", "values"]
