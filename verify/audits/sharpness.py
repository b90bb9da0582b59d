"""How much room a true inequality has: where it is an equality, and whether a constant could be better."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice

from verify.audits.edits import Site, WrittenConstant, comparisons, constants, spelt, whole
from verify.audits.thresholds import DIGITS, Bracket, narrowed
from verify.audits.trials import Trials, Variant, stand
from verify.budget import Budget, OutOfTime
from verify.checker.decisions import MODERATE
from verify.evaluate.judgements import confirmed, judge
from verify.evaluate.witnesses import witness
from verify.language.claims import Derivation, Place, Point, Problem
from verify.language.definedness import Unsupported
from verify.language.logic import comparison, conj, disj, eq, forall, lt, ne
from verify.language.printing import show
from verify.language.terms import INT, INTS, REAL, REALS, TRUE, App, Num, Term, Var, fresh
from verify.results import Witness
from verify.search import BRIEF
from verify.store.searches import search

_MOST_COMPARISONS = 3
_MOST_CONSTANTS = 6
_FAR = Fraction(1000)  # a constant is moved by at most this factor, and by at least its reciprocal
_FINE_DIGITS = 7  # enough to tell a simple fraction from its neighbours
_NOWHERE = Place("", 0)


def sharpness(problem: Problem, budget: Budget) -> tuple[tuple[str, ...], Witness | None]:
    """Sentences about each inequality of the conclusion, and a point of equality if there is one."""
    sites = _inequalities(problem)[:_MOST_COMPARISONS]
    sentences, first = list[str](), None
    for done, site in enumerate(sites):
        turn = budget.share(1 / (len(sites) - done))
        about = f"in {show(site.term)}, " if len(sites) > 1 else ""
        point = _equality(problem, site, turn.share(0.3))
        first = first or point
        found = chain(_tightness(problem, site, point, turn.share(0.4)), _looseness(problem, site, point, turn))
        with suppress(OutOfTime, Unsupported):
            for sentence in found:
                sentences.append(about + sentence)
    return tuple(sentences), None if first is None else witness(problem, first)


def equality_point(problem: Problem, budget: Budget) -> Point | None:
    """Values that meet the hypotheses, at which an inequality of the conclusion is an equality."""
    return next((point for site in _inequalities(problem) if (point := _equality(problem, site, budget))), None)


def _inequalities(problem: Problem) -> list[Site]:
    sites = comparisons(whole(problem.conclusion))
    return [site for site in sites if (sides := comparison(site.term)) and sides[0] in ("le", "lt")]


def _equality(problem: Problem, site: Site, budget: Budget) -> Point | None:
    """A counterexample to the strict form. One where both sides are 0 says less, so it comes second."""
    op, smaller, larger = comparison(site.term) or ("", TRUE, TRUE)
    strict = lt(smaller, larger)
    forms = [disj(eq(larger, 0), strict), strict] if op == "le" else []
    for effort in BRIEF, MODERATE:
        for form in forms:
            stricter = replace(problem, conclusion=site.put(form))
            point = confirmed(stricter, search(stricter, budget.share(0.5), effort=effort).point)
            if point is not None and judge(problem, point).outcome == "holds":
                return point
    return None


def _tightness(problem: Problem, site: Site, point: Point | None, budget: Budget) -> Iterator[str]:
    locus = None
    if site.term is problem.conclusion and _is_scalar(problem) and isinstance(site.term, App):
        with suppress(OutOfTime):
            locus = _locus(problem, point, budget) if site.term.op in ("le", "ge") else None
    if locus:
        yield locus
    elif point is not None:
        listed = witness(problem, point).assignments
        yield f"equality holds at {listed}" if listed else "equality is attained"


def _locus(problem: Problem, point: Point | None, budget: Budget) -> str | None:
    """A proved condition for equality, of the form `variable == closed form`."""
    from verify.derive.guesses import optimisers, solutions
    from verify.prover.interrupting import within

    _, left, right = comparison(problem.conclusion) or ("", TRUE, TRUE)
    trials, sufficient = Trials(problem, budget), None
    gap = Problem(problem.variables, problem.hypotheses, TRUE)
    for var in (var for var in problem.variables if var in problem.conclusion.free):
        setting = replace(gap, variables=tuple(other for other in gap.variables if other is not var))
        solved = solutions(setting, Derivation(var, "solving", eq(left, right), TRUE, _NOWHERE, ""))
        touching = optimisers(setting, Derivation(var, "minimizing", right - left, TRUE, _NOWHERE, ""))
        guesses = chain(within(solved, budget.share(0.2)), within(touching, budget.share(0.3)))
        for value in dict.fromkeys([*([point[var]] if point else []), *(g.value for g in islice(guesses, 4))]):
            if value is None or not trials.proves(Variant(eq(left, right), eq(var, value))):
                continue
            if trials.proves(Variant(lt(left, right), ne(var, value))):
                return f"equality holds exactly where {show(eq(var, value))}"
            if sufficient is None or (value.free and not sufficient.parts[1].free):
                sufficient = eq(var, value)
    return f"equality holds where {show(sufficient)}" if sufficient else None


def _looseness(problem: Problem, site: Site, equality: Point | None, budget: Budget) -> Iterator[str]:
    """The first constant that can be improved. Without one, and without equality, the first that cannot."""
    trials = Trials(problem, budget, (equality,) if equality else ())
    sharp = None
    for constant in islice(constants(site), _MOST_CONSTANTS):
        found = _breaking_point(trials, constant)
        if found and found.good == constant.value:
            sharp = sharp or f"it is nearly tight: it fails {constant.words(Num(found.bad))}"
        elif found and (sentence := _improved(trials, constant, found)):
            yield sentence
            return
    if sharp and equality is None:
        yield sharp


def _breaking_point(trials: Trials, constant: WrittenConstant) -> Bracket | None:
    """How far the constant can move towards making the claim false, to three digits."""
    old, is_false = constant.value, partial(trials.breaks_with, constant)
    for far in (old / _FAR, old * _FAR) if old else (_FAR, -_FAR):
        other = old * old / far if old else -far
        if is_false(far) and not is_false(other):
            beside = old + (abs(old) or 1) / (_FAR if far > old else -_FAR)
            if is_false(beside):
                return Bracket(beside, old)
            return narrowed(is_false, Bracket(far, beside), DIGITS)
    return None


def _improved(trials: Trials, constant: WrittenConstant, rough: Bracket) -> str | None:
    if best := _derived(trials.problem, constant, rough, trials.budget.share(0.5)):
        return f"it is loose: it holds {constant.change(best)} (proved), and with nothing better"
    fine = narrowed(partial(trials.breaks_with, constant), rough, _FINE_DIGITS)
    for value in dict.fromkeys([fine.simple or rough.good, *rough.safer]):
        is_better = abs(value - fine.bad) < abs(constant.value - fine.bad)
        if is_better and trials.proves(Variant(constant.put(Num(value)))):
            holds, fails = constant.change(Num(value)), spelt(Num(fine.bad))
            return f"it is loose: it holds {holds} (proved), and fails with {fails}"
    return None


def _derived(problem: Problem, constant: WrittenConstant, rough: Bracket, budget: Budget) -> Term | None:
    """The best constant in closed form, if the claim is about numbers alone and the kernel certifies it."""
    if not _is_scalar(problem):
        return None
    from verify.derive.answers import answer

    unknown = fresh(Var("C"), problem.variables)
    demand, condition = constant.comparison.put(constant.in_comparison(unknown)), conj(*problem.hypotheses)
    for var in reversed(problem.variables):
        demand, condition = forall(var, INTS if var.sort == INT else REALS, demand, condition), TRUE
    side = lt(0, unknown) if rough.bad > 0 and rough.good > 0 else TRUE
    derivation = Derivation(unknown, "least" if rough.bad < rough.good else "greatest", demand, side, _NOWHERE, "")
    found = answer(Problem((), (), TRUE), derivation, budget)
    return found.value if found.certified and stand(found.cites) else None


def _is_scalar(problem: Problem) -> bool:
    return all(var.sort in (REAL, INT) for var in problem.variables)
