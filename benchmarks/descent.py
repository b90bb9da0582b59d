"""Needs PEPit: a proof for every number of steps, beside PEPit's bound for 20 of them."""

from __future__ import annotations

import gc
import statistics
import time
from collections.abc import Callable

from PEPit import PEP
from PEPit.functions import ConvexFunction, SmoothConvexFunction
from PEPit.primitive_steps import proximal_step

from verify.budget import Budget
from verify.language.reading import read_text
from verify.prover import prove

STEPS, RUNS = 20, 5
CLAIMS = """
let d, T: int
let f, g: vec(d) -> real
let x, y: seq(0..T) of vec(d)
let xs: vec(d)
assume T >= 1 and L > 0 and convex(f)

claim gradient_descent
  assume all(f(xs) <= f(z) for z in vec(d))
  assume smooth(f, L) and all(x[t + 1] == x[t] - grad(f, x[t])/L for t in 0..T - 1)
  show f(x[T]) - f(xs) <= L*norm(x[0] - xs)^2/(2*T)

claim proximal_point
  assume all(f(xs) <= f(z) for z in vec(d))
  assume all(x[t + 1] == prox(f, x[t], 1/L) for t in 0..T - 1)
  show f(x[T]) - f(xs) <= L*norm(x[0] - xs)^2/(2*T)

claim proximal_gradient
  assume convex(g) and all(f(xs) + g(xs) <= f(z) + g(z) for z in vec(d))
  assume smooth(f, L) and all(x[t + 1] == prox(g, x[t] - grad(f, x[t])/L, 1/L) for t in 0..T - 1)
  show f(x[T]) + g(x[T]) - f(xs) - g(xs) <= L*norm(x[0] - xs)^2/(2*T)

claim accelerated_gradient
  assume all(f(xs) <= f(z) for z in vec(d))
  assume smooth(f, L) and y[0] == x[0]
  assume all(x[t + 1] == y[t] - grad(f, y[t])/L for t in 0..T - 1)
  assume all(y[t + 1] == x[t + 1] + t/(t + 3)*(x[t + 1] - x[t]) for t in 0..T - 1)
  show f(x[T]) - f(xs) <= 2*L*norm(x[0] - xs)^2/(T + 1)^2
"""


def worst_case(method: str) -> float:
    problem = PEP()
    is_proximal = method == "proximal_point"
    f = problem.declare_function(ConvexFunction) if is_proximal else problem.declare_function(SmoothConvexFunction, L=1)
    g = problem.declare_function(ConvexFunction) if method == "proximal_gradient" else None
    total = f if g is None else f + g
    best, x = total.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - best) ** 2 <= 1)
    y = x
    for t in range(STEPS):
        before, x = x, proximal_step(x, f, 1)[0] if is_proximal else y - f.gradient(y)
        x = x if g is None else proximal_step(x, g, 1)[0]
        y = x + t / (t + 3) * (x - before) if method == "accelerated_gradient" else x
    problem.set_performance_metric(total(x) - total(best))
    return problem.solve(verbose=0)


def timed(*works: Callable[[], object]) -> list[tuple[float, float, object]]:
    """Of each, processor seconds of the first run, the median of the later ones, and the result.

    They take turns, so that a change in the machine's load falls on both.
    """
    seconds, results = {work: [] for work in works}, {}
    for work in works * (1 + RUNS):
        started, results[work] = time.process_time(), work()
        seconds[work].append(time.process_time() - started)
    return [(seconds[work][0], statistics.median(seconds[work][1:]), results[work]) for work in works]


def main() -> None:
    import clarabel  # noqa: F401  (neither side is charged for its imports)
    import cvxpy  # noqa: F401

    gc.set_threshold(50_000)  # for both sides, as in a worker: or a run is charged for sweeping the other's modules
    gc.freeze()

    print("| method | proof for all T: first run, later | PEPit for T = 20: first run, later | PEPit's bound |")
    print("| --- | --- | --- | --- |")
    for claim in read_text(CLAIMS).claims:
        (*ours, attempt), (*theirs, bound) = timed(
            lambda claim=claim: prove(claim.problem, Budget.of(10)), lambda claim=claim: worst_case(claim.name)
        )
        cells = (", ".join(f"{each:.2f} s" for each in pair) for pair in (ours, theirs))
        print(f"| {claim.name}{'' if attempt.theorem else ' (not proved)'} | {' | '.join(cells)} | {bound:.5f} |")


if __name__ == "__main__":
    main()
