"""Small changes to a claim, most of which make it false: a sign, a constant, a strict bound, a lost hypothesis."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from verify.language.claims import Problem
from verify.language.logic import conj, conjuncts
from verify.language.sorts import is_integer
from verify.language.terms import App, Bind, IllSorted, Num, Term

SWAPS = {
    "add": ["sub"],
    "sub": ["add"],
    "mul": ["add"],
    "min": ["max"],
    "max": ["min"],
    "argmin": ["argmax"],
    "argmax": ["argmin"],
    "all": ["any"],
    "any": ["all"],
    "floor": ["ceil"],
    "ceil": ["floor"],
    "le": ["lt", "ge"],
    "ge": ["gt", "le"],
    "lt": ["le"],
    "gt": ["ge"],
    "eq": ["le"],
    "nonincreasing": ["nondecreasing"],
    "nondecreasing": ["nonincreasing"],
    "vector_add": ["vector_sub"],
    "vector_sub": ["vector_add"],
    "psd": ["pd", "symmetric"],
    "pd": ["psd"],
    "eig_min": ["eig_max"],
    "eig_max": ["eig_min", "opnorm"],
    "opnorm": ["frobenius", "eig_max"],
    "frobenius": ["opnorm"],
    "trace": ["det"],
    "norm": ["max_norm"],
    "convex": ["concave", "continuous"],
    "concave": ["convex"],
    "differentiable": ["continuous"],
    "continuous": ["differentiable"],
    "smooth": ["lipschitz", "strongly_convex"],
    "lipschitz": ["smooth"],
    "strongly_convex": ["smooth"],
    "rising": ["falling"],
    "falling": ["rising"],
    "known": ["independent"],
    "independent": ["known"],
    "normal law": ["laplace law"],
    "laplace law": ["normal law"],
    "exponential law": ["poisson law", "pareto law"],
    "bernoulli law": ["geometric law"],
    "sup": ["inf"],
    "inf": ["sup"],
    "lesssim": ["gtrsim"],
    "gtrsim": ["lesssim"],
    "O": ["o", "Omega"],
}
# The argument that each gives way to.
DROPPED = dict.fromkeys(("sqrt", "abs", "neg", "transpose", "inv", "given", "matrix_power"), 0) | {"proj": 1}
REVERSED = ("matmul", "outer", "kl", "known")
FACTORS = [Fraction(1, 2), Fraction(9, 10), Fraction(99, 100), Fraction(101, 100), Fraction(11, 10), Fraction(2)]


def mutants(problem: Problem) -> Iterator[Problem]:
    """Each differs from the problem in one place. They come in the same order in every run."""
    for conclusion in dict.fromkeys(variants(problem.conclusion)):
        yield replace(problem, conclusion=conclusion)
    for place, hypothesis in enumerate(problem.hypotheses):
        parts = conjuncts(hypothesis)
        weaker = [conj(*parts[:n], *parts[n + 1 :]) for n in range(len(parts))]
        for changed in dict.fromkeys([*weaker, *variants(hypothesis)]):
            yield replace(problem, hypotheses=(*problem.hypotheses[:place], changed, *problem.hypotheses[place + 1 :]))


def variants(term: Term, whole: bool = False) -> Iterator[Term]:
    """The term with one change. Where it must stay a `whole` number, it does."""
    match term:
        case Num(value):
            yield from (Num(value + step) for step in (1, -1))
            yield from (Num(value * factor) for factor in FACTORS if value and not whole)
        case App(op, args):
            yield from well_sorted(App, ((other, args) for other in SWAPS.get(op, [])))
            if op in DROPPED:
                yield args[DROPPED[op]]
            if op in REVERSED:
                yield from well_sorted(App, [(op, args[::-1])])
            if op in ("le", "lt", "ge", "gt"):
                yield from (App(op, (args[0], factor * args[1])) for factor in FACTORS if args[1].free)
            for place, arg in enumerate(args):
                keep = (whole or op in ("index", "range", "factorial", "binomial")) and is_integer(arg)
                changed = ((op, (*args[:place], each, *args[place + 1 :])) for each in variants(arg, keep))
                yield from well_sorted(App, changed)
        case Bind(op, var, domain, condition, body):
            changed = [(other, var, domain, condition, body) for other in SWAPS.get(op, [])]
            changed += ((op, var, each, condition, body) for each in variants(domain, True) if op != "seq")
            changed += ((op, var, domain, each, body) for each in variants(condition))
            changed += ((op, var, domain, condition, each) for each in variants(body, whole))
            yield from well_sorted(Bind, changed)


def well_sorted(kind: type, choices: Iterable[tuple]) -> Iterator[Term]:
    for fields in choices:
        with suppress(IllSorted):
            yield kind(*fields)
