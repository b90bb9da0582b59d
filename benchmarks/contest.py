"""Algebraic inequalities beside the prover `triples`, which needs `pip install triples`.

    python benchmarks/contest.py [FILE.claims] [--seconds 5]

Each prover gets each claim in a process of its own, which is killed at the limit. Neither is charged for its imports.
"""

from __future__ import annotations

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from pathlib import Path

import sympy
import triples

from verify.budget import Budget
from verify.language.claims import Problem
from verify.language.logic import comparison, conjuncts
from verify.language.reading import read_file
from verify.prover import prove
from verify.symbolic import to_sympy

LEMMAS = Path(__file__).parent / "lemmas" / "contest.claims"


def by_lemmacheck(problem: Problem, seconds: float) -> bool:
    return prove(problem, Budget.of(seconds, seconds)).theorem is not None


def by_triples(problem: Problem, seconds: float) -> bool:
    """It takes every inequality as a weak one, and proves nothing about definedness."""
    symbols = {var: sympy.Symbol(var.name) for var in problem.variables}
    gaps: dict[bool, list[sympy.Basic]] = {False: [], True: []}
    for formula in (*(part for each in problem.hypotheses for part in conjuncts(each)), problem.conclusion):
        if (found := comparison(formula)) and found[0] != "ne":
            gaps[found[0] == "eq"].append(to_sympy(found[2] - found[1], symbols))
        elif formula is problem.conclusion:
            return False
    *signs, goal = gaps[False]
    return triples.sum_of_squares(goal, signs, gaps[True], time_limit=seconds) is not None


def timed(prover: Callable[[Problem, float], bool], problem: Problem, seconds: float) -> tuple[bool, float]:
    process = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not prover(problem, seconds)))
    started = time.perf_counter()
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode == 0, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=LEMMAS)
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    problems = [claim.problem for claim in read_file(options.file).claims]
    print("| prover | proved | seconds in all |\n| --- | --- | --- |")
    for name, prover in ("lemmacheck", by_lemmacheck), ("triples", by_triples):
        proved, seconds = zip(*(timed(prover, problem, options.seconds) for problem in problems))
        print(f"| {name} | {sum(proved)} of {len(problems)} | {sum(seconds):.0f} |", flush=True)


if __name__ == "__main__":
    main()
