"""Sets the prover, the search, the exact evaluator and NumPy against each other on random claims.

Any disagreement or crash is printed with its claim, and makes the exit status 1. `--first N --count 1` repeats claim N.
"""

import argparse
import resource
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from math import inf
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from benchmarks.mutants import mutants
from benchmarks.random_claims import AREAS, random_claim
from benchmarks.random_points import CORNERS, random_points
from verify.budget import Budget, OutOfTime
from verify.checker.confirming import judge_by_proof
from verify.evaluate.batch import TIE, TooLarge
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.evaluate.judgements import judge
from verify.evaluate.witnesses import witness
from verify.kernel.certificates import proves
from verify.language.analysis import at_values, is_endless, needs_analysis
from verify.language.claims import Point, Problem
from verify.language.conditioning import conditions_on, names_a_law
from verify.language.definedness import Unsupported, defined
from verify.language.errors import InputError
from verify.language.logic import comparison, le
from verify.language.orders import fixed_variables, written_out
from verify.language.reading import read_text
from verify.language.sorts import sort_of
from verify.language.terms import REAL, TRUE, App, Num, Term, app, is_call, substitute, subterms
from verify.loading import load
from verify.prover import prove
from verify.prover.numerical import TrialPoints
from verify.prover.rates import prove_rate, rate_failure
from verify.search import BRIEF, search
from verify.search.analysis import candidates, estimate
from verify.search.constructors import arrays
from verify.search.hunt import Hunt
from verify.search.sizes import Shapeless
from verify.search.sweeps import Sweeper

MOST_MEMORY = 4 << 30
ALL_AREAS = [*AREAS, "mutants"]
TRUE_CLAIMS = ["proofs/library", "benchmarks/lemmas", "tests/functions/textbook.claims"]
NEAR, FAR = Num(10**9), Num(10**900)  # log(n) grows a hundredfold between them


class Disagreement(Exception):
    """Two parts contradict each other about a problem, so one of them is wrong."""


def corners(problem: Problem, chance: Random, most: int) -> list[Point]:
    return random_points(fixed_variables(problem) if problem.limit else list(problem.variables), chance, most)


def float_verdicts(problem: Problem, seed: int) -> Iterator[tuple[Point, str]]:
    """Small cases of which NumPy is sure. It has no functions or conditions, and only samples infinite domains."""
    bare = replace(problem, hypotheses=())
    if conditions_on(bare) or names_a_law(bare):
        return
    for part in subterms(*problem.variables, problem.conclusion):
        is_infinite = sort_of(part).infinite or sort_of(part).argument or is_endless(sort_of(part))
        if is_infinite or is_call(part, "subgaussian"):
            return
    with np.errstate(all="ignore"), suppress(Shapeless, TooLarge, OutOfTime):
        hunt = Hunt(bare, Budget.of(60), seed, 1)
        sweeper = Sweeper(hunt)
        for shape in filter(None, (sweeper.even_shape(length, max(length, 2), 4) for length in (1, 3))):
            draws = hunt.builder.draws(shape, 8, arrays.SIMPLE_STYLES - 1)
            cases = hunt.builder.build(shape, sweeper.plan(), np.full(draws.shape, np.nan), draws)
            for column in np.flatnonzero(cases.valid & (np.abs(cases.conclusion) > TIE)):
                if point := next(hunt.instances(cases.case(column)), None):
                    yield point, "holds" if cases.conclusion[column] > 0 else "fails"


def compare_evaluators(problem: Problem, chance: Random, counts: Counter) -> None:
    bare = replace(problem, hypotheses=())
    for point, verdict in list(float_verdicts(problem, chance.randrange(1000))):
        if (outcome := judge(bare, point).outcome) not in (verdict, "undecided"):
            raise Disagreement(f"NumPy says `{verdict}` and exact arithmetic `{outcome}` at {point}")
        counts["float verdicts"] += 1
    for point in corners(problem, chance, 8):
        outcome = judge(bare, point).outcome
        with suppress(Undecided, Undefined, Unsupported):
            is_judged = outcome not in ("undecided", "excluded")
            if is_judged and truth(defined(problem.conclusion), point) == (outcome == "undefined"):
                raise Disagreement(f"the condition for a value does not fit the outcome `{outcome}` at {point}")


def compare_verdicts(problem: Problem, chance: Random, seconds: float) -> str:
    """Half the time the tactics get no warning from numbers, so that only the kernel keeps them from a false proof."""
    blind = patch.object(TrialPoints, "several", return_value=False) if chance.random() < 0.5 else nullcontext()
    with blind:
        attempt = prove(problem, Budget.of(seconds))
    point = search(problem, Budget.of(4 * seconds), chance.randrange(1000), BRIEF * (5 if attempt.theorem else 1)).point
    if point is not None:
        if judge(problem, point).outcome not in ("fails", "undefined"):
            raise Disagreement(f"the search reports {point}, which exact arithmetic does not confirm")
        witness(problem, point)
    if attempt.theorem and not proves(attempt.theorem, problem):
        raise Disagreement(f"the proof {attempt.method} is not one of this problem")
    if point is None and needs_analysis(problem) and fails_by_proof(problem, bool(attempt.theorem), seconds):
        return "refuted"
    if not attempt.theorem:
        return "open" if point is None else "refuted"
    for each in corners(problem, chance, 40) if point is None else [point]:
        if (outcome := judge(problem, each).outcome) in ("fails", "undefined"):
            raise Disagreement(f"PROVED {attempt.method}, yet the outcome is `{outcome}` at {each}")
    return "proved"


def fails_by_proof(problem: Problem, is_proved: bool, seconds: float) -> bool:
    """What is beyond the evaluator sets the kernel against itself, and against NumPy's estimates."""
    budget = Budget.of(4 * seconds)
    with suppress(OutOfTime, Unsupported):
        for divergent in (False, True):
            for point in islice(candidates(problem, budget, divergent), 2):
                outcome = judge_by_proof(problem, dict(point), budget.share(0.6)).outcome
                if outcome == "holds" and not divergent and is_far_off(problem, point):
                    raise Disagreement(f"NumPy says `fails` and the kernel `holds` at {point}")
                if outcome in ("fails", "undefined"):
                    if is_proved:
                        raise Disagreement(f"PROVED, yet the kernel finds the outcome `{outcome}` at {point}")
                    return True
    return False


def is_far_off(problem: Problem, point: Point) -> bool:
    """Whether NumPy's sides differ by more than its estimates do at moderate values."""
    sizes = [abs(part.value) for part in subterms(*point.values()) if isinstance(part, Num) and part.value]
    is_moderate = all(0.2 < size < 20 and size.denominator < 20 for size in sizes)  # a series at 0.999 is cut short
    if not (is_moderate and (sides := comparison(at_values(problem.conclusion, point)))):
        return False
    a, b = map(estimate, sides[1:])
    return None not in (a, b) and 10 * abs(a - b) > 1 + abs(a) + abs(b)


def outgrows_constants(problem: Problem, fixed: Point, chance: Random) -> bool:
    """Whether exact values belie `a lesssim b`: at some extreme sizes even a huge constant is too small."""
    names = [var for var in problem.limit.uniform if var.sort == REAL]
    sizes = [*CORNERS, FAR, 1 / FAR, -FAR, 1 - 1 / FAR, 1 + 1 / FAR]
    # Of a negative bound, a larger multiple is smaller.
    orders = (part for part in subterms(problem.conclusion) if is_call(part, "lesssim", "gtrsim", "asymp"))
    given = (*problem.hypotheses, *(le(0, side) for order in orders for side in order.args))
    bounded = Problem(problem.variables, given, written_out(problem.conclusion, problem.limit, NEAR, NEAR))
    points = (fixed | {var: chance.choice(sizes) for var in (*names, problem.limit.var)} for _ in range(20))
    return any(judge(bounded, point).outcome in ("fails", "undefined") for point in points)


def fails_far_out(problem: Problem, point: Point) -> bool:
    """Whether exact values belie the claim. A rate is held to twenty times the constant that it needs nearer in."""
    n = problem.limit.var
    near, far = ([start + step for step in range(6)] for start in (NEAR, FAR))
    if problem.limit.target == "0+":
        near, far = ([1 / each for each in places] for places in (near, far))

    def bounded(f: Term, g: Term, factor: Term) -> Term:
        constant = app("max", *(substitute(app("abs", f / g), {n: place}) for place in near))
        return le(app("abs", f), factor * constant * app("abs", g))

    match problem.conclusion:
        case App("O" | "Theta", (f, g)) | App("Omega", (g, f)):
            plain = bounded(f, g, Num(20))
        case App("o", (f, g)):
            plain = bounded(f, g, Num(1))
        case plain:
            assert comparison(plain)
    plain_problem = Problem((*point, n), problem.hypotheses, plain)
    if problem.limit.uniform and problem.limit.uniform[0] not in point:
        return any(fails_far_out(problem, point | {problem.limit.uniform[0]: value}) for value in CORNERS)
    return judge(plain_problem, point | {n: far[0]}).outcome == "fails"


def compare_rates(problem: Problem, chance: Random, seconds: float) -> str:
    attempt, failure = prove_rate(problem, Budget.of(seconds)), rate_failure(problem, Budget.of(seconds / 2))
    if not attempt.theorem:
        if failure and prove_rate(specialised(problem, failure.point), Budget.of(seconds / 2)).theorem:
            raise Disagreement(f"refuted at {failure.point}, yet PROVED with those values written in")
        return "refuted" if failure else "open"
    if failure:
        raise Disagreement(f"PROVED {attempt.method}, yet {failure.refutation} at {failure.point}")
    for point in corners(problem, chance, 6):
        is_implicit = problem.limit.is_implicit
        is_belied = outgrows_constants(problem, point, chance) if is_implicit else fails_far_out(problem, point)
        if is_belied or rate_failure(problem, Budget.of(seconds / 10), at=point):
            raise Disagreement(f"PROVED {attempt.method}, yet it fails far out at {point}")
    return "proved"


def specialised(problem: Problem, point: Point) -> Problem:
    hypotheses = tuple(substitute(each, point) for each in problem.hypotheses)
    variables = tuple(var for var in problem.variables if var not in point)
    return Problem(variables, hypotheses, substitute(problem.conclusion, point), problem.limit)


def where_defined(problem: Problem) -> Problem:
    with suppress(Unsupported):
        if not problem.limit and (condition := defined(problem.conclusion)) is not TRUE:
            return replace(problem, hypotheses=(*problem.hypotheses, condition))
    return problem


@cache
def true_claims() -> list[Problem]:
    """The project's own, whose mutants are near misses."""
    claims = load([Path(__file__).parent.parent / path for path in TRUE_CLAIMS]).claims
    return [each.problem for each in claims if each.expected == "proved" and not (each.limit or each.derivations)]


def trial(name: str, area: str, seconds: float, counts: Counter) -> Iterator[str]:
    """The faults that one random claim shows, and some mutants of it if it is proved."""
    chance = Random(name)
    if area == "mutants":
        changed = list(mutants(chance.choice(true_claims())))
        pending = chance.sample(changed, min(1, len(changed)))
    else:
        try:
            problem = read_text(random_claim(area, chance)).claims[0].problem
        except InputError:
            counts[f"{area} refused as input"] += 1
            return
        pending = [where_defined(problem) if chance.random() < 0.6 else problem]
    for number, problem in enumerate(pending):
        try:
            if not problem.limit:
                compare_evaluators(problem, chance, counts)
            verdict = (compare_rates if problem.limit else compare_verdicts)(problem, chance, seconds)
        except Exception as error:
            cause = str(error) if isinstance(error, Disagreement) else traceback.format_exc(-4)
            yield f"{name}: {problem}\n{cause}"
            continue
        counts[f"{area} {verdict}"] += 1
        if verdict == "proved" and not number:
            changed = list(mutants(problem))
            pending += chance.sample(changed, min(3, len(changed)))


def campaign(seed: int, numbers: range, areas: list[str], seconds: float, counts: Counter) -> Iterator[list[str]]:
    """The faults of each claim in turn."""
    for number in numbers:
        yield list(trial(f"seed {seed}, claim {number}", areas[number % len(areas)], seconds, counts))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long to run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first claim")
    parser.add_argument("--count", type=int, default=10**9, help="the most claims to try")
    parser.add_argument("--areas", nargs="+", choices=ALL_AREAS, default=ALL_AREAS)
    parser.add_argument("--proving", type=float, default=0.4, help="units of work for each proof")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))  # as a worker's is capped
    budget, counts = Budget.of(inf, options.seconds), Counter()
    numbers = range(options.first, options.first + options.count)
    for faults in campaign(options.seed, numbers, options.areas, options.proving, counts):
        counts.update(claims=1, faults=len(faults))
        for fault in faults:
            print(fault, end="\n\n", flush=True)
        if budget.is_late:
            break
    print(*(f"{count:7} {name}" for name, count in sorted(counts.items())), sep="\n")
    return bool(counts["faults"])


if __name__ == "__main__":
    sys.exit(main())
