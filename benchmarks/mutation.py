"""How many false mutants of true claims the search refutes, and whether it and the prover ever disagree.

A mutant is known to be false once any search refutes it: the ordinary one, or a longer one with another seed. Those
that are neither refuted nor proved are open. Most of them are true, and `--list` prints them for reading.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path
from statistics import median
from time import process_time

from mutants import mutants

from verify.budget import Budget
from verify.loading import load
from verify.prover import prove
from verify.search import BRIEF, search


def sampled(paths, each, seed):
    chance = random.Random(seed)
    for claim in load(paths).claims:
        if claim.expected == "proved" and claim.variables and not (claim.limit or claim.derivations):
            changed = list(mutants(claim.problem))
            yield from ((claim.name, mutant) for mutant in chance.sample(changed, min(each, len(changed))))


def fate(mutant, options):
    """What becomes of a mutant, and the processor time that its search took."""
    start = process_time()
    found = search(mutant, Budget.of(options.timeout), effort=BRIEF).outcome
    seconds = process_time() - start
    if prove(mutant, Budget.of(options.proving if found == "none" else options.proving / 10)).theorem:
        return "proved" if found == "none" else "PROVED AND REFUTED", seconds
    if found != "none":
        return "refuted briefly", seconds
    start = process_time()
    if search(mutant, Budget.of(options.timeout)).outcome != "none":
        return "refuted at full effort", seconds + process_time() - start
    longer = options.longer and search(mutant, Budget.of(600), seed=1, effort=options.longer).outcome != "none"
    return "missed" if longer else "open", seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=2, help="mutants of each claim")
    parser.add_argument("--seed", type=int, default=0, help="picks the mutants")
    parser.add_argument("--timeout", type=float, default=5, help="seconds for the ordinary search")
    parser.add_argument("--proving", type=float, default=0.5, help="seconds for the prover")
    parser.add_argument("--longer", type=float, default=3, help="effort of the longer search; 0 for none")
    parser.add_argument("--list", action="store_true", help="print the open mutants too")
    options = parser.parse_args()
    counts, times = Counter(), []
    for name, mutant in sampled(options.paths, options.each, options.seed):
        outcome, seconds = fate(mutant, options)
        counts[outcome] += 1
        times += [seconds] if outcome.startswith("refuted") else []
        if outcome in ("missed", "PROVED AND REFUTED") or (options.list and outcome == "open"):
            print(f"{outcome}: {name}: {list(mutant.hypotheses)} show {mutant.conclusion}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    if times:
        share = len(times) / (len(times) + counts["missed"])
        print(f"{share:.1%} of the mutants known to be false are refuted, in a median of {1000 * median(times):.1f} ms")
    return bool(counts["PROVED AND REFUTED"])


if __name__ == "__main__":
    sys.exit(main())
