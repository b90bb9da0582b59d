"""How many proofs another spelling loses. Exits 1 if any is lost.

python benchmarks/respellings.py benchmarks/lemmas/scalars.claims --every 5
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction

from verify.budget import Budget, spent
from verify.checker.options import Options
from verify.language.claims import Problem
from verify.language.functions import exp, log
from verify.language.logic import comparison, conjuncts, le, lt
from verify.language.reading import read_file
from verify.language.sorts import is_number
from verify.language.terms import ZERO, App, Bind, Num, Term, Var, app, is_call, rebuild, substitute, subterms
from verify.prover import prove


def everywhere(problem: Problem, change) -> Problem:
    def visit(term: Term) -> Term:
        return change(rebuild(term, visit))

    return replace(problem, hypotheses=tuple(map(visit, problem.hypotheses)), conclusion=visit(problem.conclusion))


def powers(problem: Problem) -> Problem:
    """`e^x` for `exp(x)`, and `x^(1/2)` for `sqrt(x)`."""

    def change(term: Term) -> Term:
        if is_call(term, "exp"):
            return App("e") ** term.args[0]
        return term.args[0] ** Fraction(1, 2) if is_call(term, "sqrt") else term

    return everywhere(problem, change)


def moved_across(problem: Problem) -> Problem:
    """`b - a >= 0` for `a <= b`."""

    def change(term: Term) -> Term:
        op, small, large = comparison(term) or ("", term, term)
        return app("g" + op[1], large - small, 0) if op in ("lt", "le") and ZERO not in (small, large) else term

    return everywhere(problem, change)


def reordered(problem: Problem) -> Problem:
    """The hypotheses, and the two terms of each sum and product."""
    turned = everywhere(problem, lambda term: App(term.op, term.args[::-1]) if is_call(term, "add", "mul") else term)
    return replace(turned, hypotheses=turned.hypotheses[::-1])


def with_more(problem: Problem) -> Problem:
    """With hypotheses about a new variable, which tie it to one of the claim's."""
    new = Var("extra")
    old = next((var for var in problem.variables if is_number(var) and not var.sort.chance), ZERO)
    more = lt(1, new), le(log(new) + old, exp(new))
    return Problem((*problem.variables, new), (*problem.hypotheses, *more), problem.conclusion)


def stronger(problem: Problem) -> Problem:
    """The first real variable that is said to be positive, and whose only other hypotheses bound it above, is tiny."""
    parts = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
    for var in (var for var in problem.variables if var.sort.kind == "real" and not var.sort.chance):
        own = [comparison(part) for part in parts if var in part.free]
        is_positive = any(part in (("lt", ZERO, var), ("le", ZERO, var)) for part in own)
        if is_positive and all(part and (part[1] is ZERO or part[1] is var and not part[2].free) for part in own):
            return replace(problem, hypotheses=(*problem.hypotheses, le(var, Fraction(1, 10**20))))
    return problem


def from_zero(problem: Problem) -> Problem:
    """Every index and every range one lower."""
    terms = subterms(*problem.hypotheses, problem.conclusion)
    if any(
        is_call(term, "list", "set", "in") or getattr(term, "op", "").startswith(("arg", "se", "li")) for term in terms
    ):
        return problem
    if any(var.sort.kind == "set" for var in problem.variables):
        return problem
    renamed = {var: Var(var.name, var.sort.mapped(lambda end: plus(end, -1))) for var in problem.variables}

    def change(term: Term) -> Term:
        match term:
            case App("index", (sequence, index)):
                return app("index", sequence, plus(index, -1))
            case Bind(op, var, App("range", (low, high)), condition, body):
                inner = (substitute(part, {var: var + 1}) for part in (condition, body))
                return Bind(op, var, app("range", plus(low, -1), plus(high, -1)), *inner)
        return renamed.get(term, term)

    shifted = everywhere(
        everywhere(problem, change), lambda term: plus(term, 0) if is_call(term, "add", "sub") else term
    )
    return replace(shifted, variables=tuple(renamed.values()))


def plus(term: Term, step: Fraction | int) -> Term:
    match term:
        case Num(value):
            return Num(value + step)
        case App("add" | "sub" as op, (inner, Num(value))):
            return plus(inner, step + value if op == "add" else step - value)
    return term + step if step > 0 else term - -step if step else term


RESPELLINGS = powers, moved_across, reordered, with_more, stronger, from_zero


def is_proved(problem: Problem, turns: list[float]) -> bool:
    return any(prove(problem, Budget.of(work)).theorem for work in turns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every so many claims")
    parser.add_argument("--first", type=int, default=0, help="the place of the first claim taken")
    parser.add_argument("--easy", type=float, default=Options().turns[0], help="the most work for the claim as written")
    options = parser.parse_args()
    claims = [claim for file in options.files for claim in read_file(file).claims]
    tried, lost, before = Counter(), Counter(), spent()
    for claim in claims[options.first :: options.every]:
        if claim.limit or claim.derivations or not is_proved(claim.problem, [options.easy]):
            continue
        for respell in RESPELLINGS:
            if (problem := respell(claim.problem)) != claim.problem:
                tried[respell] += 1
                if not is_proved(problem, Options().turns[:1]):
                    lost[respell] += 1
                    print(f"{claim.name} is lost by {respell.__name__}", flush=True)
    for respell in RESPELLINGS:
        print(f"{respell.__name__}: {lost[respell]} of {tried[respell]} lost")
    print(f"{(spent() - before) / 1e6:.0f} units of work")
    return int(bool(lost))


if __name__ == "__main__":
    sys.exit(main())
