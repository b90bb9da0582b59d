"""Naming the mistake in a false step, in a student's words. Each diagnosis is tested before it is offered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from verify.budget import Budget
from verify.checker.decisions import MODERATE
from verify.evaluate import exact
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.judgements import confirmed, judge
from verify.language.claims import Point, Problem
from verify.language.conditioning import information
from verify.language.errors import quoted
from verify.language.logic import body_at, comparison, conjuncts, eq, implies, le, lt, ne
from verify.language.printing import show
from verify.language.sorts import is_integer, is_random
from verify.language.terms import App, Bind, Num, Term, app, is_binder, is_call, substitute, variables
from verify.prover import prove
from verify.prover.rules.convexity.ground import free_parts
from verify.prover.written import Known, Obligation
from verify.prover.written.cited import requirements
from verify.search import BRIEF, probe, search

_MOST_DEPENDENCES = 4  # variables on which the constant of a `lesssim` is tried as depending
_MOST_FACTORS = 6  # that are tried as used too early
_TRIAL_WORK = 0.4
_HUGE = 10**6


def name_mistake(obligation: Obligation, problem: Problem, point: Point, budget: Budget) -> tuple[str, Problem, Point]:
    """Why the step fails at the point, with the problem and the values that bear the reason out best."""
    if len(obligation.known) < len(obligation.everything):
        whole = obligation.problem(obligation.everything)
        anyway = confirmed(whole, search(whole, budget.share(0.3), effort=MODERATE).point)
        if anyway is None:
            names = ", ".join(f"`{known.label}`" for known in _wanting(obligation, budget))
            return f"this step needs {names}, which its `by` does not name", problem, point
        problem, point = whole, anyway
    return _Scene(obligation, problem, point, budget).reason(), problem, point


def not_uniform(problem: Problem, budget: Budget) -> str:
    """For a refuted rate: whether `uniformly in` is all that is wrong with it."""
    from verify.prover.rates import prove_rate

    assert problem.limit is not None
    if (limit := problem.limit).is_implicit:
        enough = []
        for var in limit.uniform[:_MOST_DEPENDENCES]:
            looser = replace(limit, uniform=tuple(other for other in limit.uniform if other is not var))
            if looser.uniform and prove_rate(replace(problem, limit=looser), budget.at_most(_TRIAL_WORK)).theorem:
                enough.append(f"on {var.name} too")
        return f"no one constant serves: it holds if the constant may depend {', or '.join(enough)}" if enough else ""
    pointwise = replace(problem, limit=replace(problem.limit, uniform=()))
    if not prove_rate(pointwise, budget.at_most(_TRIAL_WORK)).theorem:
        return ""
    names = " and ".join(var.name for var in problem.limit.uniform)
    return f"the constant is not uniform: it holds for each fixed {names}, but the constant or the threshold varies"


def _wanting(obligation: Obligation, budget: Budget) -> list[Known]:
    """Labelled things that the step did not name, each of which it is false without, given the rest."""
    kept, hidden = obligation.everything, [each for each in obligation.everything if each not in obligation.known]
    for dropped in hidden:
        rest = [each for each in kept if each is not dropped]
        if budget.left and search(obligation.problem(rest), budget, effort=BRIEF).point is None:
            kept = rest
    return [each for each in hidden if each in kept] or hidden


def _said(term: Term) -> str:
    return quoted(show(term), 100)


@dataclass
class _Scene:
    """A step, and values at which all that it sees holds while it does not."""

    obligation: Obligation
    problem: Problem
    point: Point
    budget: Budget

    def reason(self) -> str:
        obligation, found = self.obligation, judge(self.problem, self.point)
        if obligation.role == "citation":
            return self._unmet()
        if found.outcome == "undefined" and found.term:
            return _no_value(found.term)
        match obligation.role:
            case "cover":
                return "a case is missed: none of the cases holds at these values"
            case "base":
                return f"the induction has no base: {_said(self.problem.conclusion)} is false"
            case "inductive":
                return "the inductive step fails: the statement holds at this index and not at the next"
            case "outside":
                return "the induction starts too late: the statement is false before its base"
        opening = "there is no such value to take" if obligation.role == "take" else "this step is false"
        parts = [part for part in conjuncts(self.problem.conclusion) if self.is_true(part) is False]
        causes = (cause for part in parts[:1] for diagnose in _DIAGNOSES for cause in diagnose(self, part))
        return next((f"{opening}: {cause}" for cause in causes), opening)

    def _unmet(self) -> str:
        citation = self.obligation.citation
        assert citation and citation.claim
        for words, formula in requirements(citation.claim, citation.values):
            for part in conjuncts(self.obligation.spelt(formula)):
                if not self.is_true(part):
                    which = "which" if words == _said(part) else f"but {_said(part)}"
                    return f"{citation.name} does not apply: it needs {words}, {which} can fail here"
        return f"{citation.name} does not apply: its hypotheses can fail here"

    def is_true(self, formula: Term) -> bool | None:
        with suppress(Undefined, Undecided):
            return exact.truth(formula, self.point)
        return None

    def follows(self, formula: Term, *granted: Term) -> bool:
        """Whether the step could be proved if it said this, and these were known."""
        problem = replace(self.problem, hypotheses=(*self.problem.hypotheses, *granted), conclusion=formula)
        return probe(problem) is None and bool(prove(problem, self.budget.at_most(_TRIAL_WORK)).theorem)


def _no_value(term: Term) -> str:
    match term:
        case App("div", (_, divisor)):
            return f"this step divides by zero: {_said(divisor)} can be 0"
        case App("log" | "log2" | "log10", (argument,)):
            return f"this step takes the logarithm of {_said(argument)}, which need not be positive"
        case App("sqrt", (argument,)):
            return f"this step takes the square root of {_said(argument)}, which can be negative"
        case App("index", (sequence, index)):
            return f"this step runs off the end of {_said(sequence)}: the index {_said(index)} can be out of its range"
        case Bind("min" | "max" | "argmin" | "argmax" as op):
            return f"this step takes the {op} of nothing: {_said(term)} can have no terms"
    return f"this step speaks of {_said(term)}, which can have no value"


def _swapped_quantifiers(scene: _Scene, part: Term) -> Iterator[str]:
    if not is_binder(part, "any"):
        return
    for inner in conjuncts(part.body):
        if is_binder(inner, "all") and part.var not in inner.domain.free | inner.condition.free:
            some = Bind("any", part.var, part.domain, part.condition, inner.body)
            if scene.is_true(Bind("all", inner.var, inner.domain, inner.condition, some)):
                every, one = inner.var.name, part.var.name
                yield f"the quantifiers are swapped; each {every} has its own {one}, but no one {one} serves them all"


def _squaring(scene: _Scene, part: Term) -> Iterator[str]:
    op, small, large = comparison(part) or ("", part, part)
    if op in ("lt", "le") and (a := _root(small)) and (b := _root(large)):
        before = app(op, a, b)
        if scene.is_true(lt(a, 0)) and scene.follows(before):
            yield (
                f"it squares both sides of {_said(before)}, but {_said(a)} can be negative, and then the order is lost"
            )
    elif op and scene.is_true(lt(large if op != "eq" else small * large, 0)):
        squares = app(op, small**2, large**2)
        if any(
            comparison(known) == comparison(squares) for each in scene.problem.hypotheses for known in conjuncts(each)
        ):
            yield f"it takes square roots in {_said(squares)}, but that loses the sign: the root of x^2 is abs(x)"


def _root(term: Term) -> Term | None:
    match term:
        case App("pow", (base, Num(power))) if power == 2:
            return base
        case App("mul", (a, b)) if a is b:
            return a
        case Num(value) if value >= 0:
            return exact.value(app("sqrt", term), {})
    return None


def _lost_sign(scene: _Scene, part: Term) -> Iterator[str]:
    """The step multiplies or divides by something that can be zero or negative."""
    relations = [part, *(each for formula in reversed(scene.problem.hypotheses) for each in conjuncts(formula))]
    sides = [found[1:] for found in map(comparison, relations) if found]
    shared = [factor for left, right in sides for factor in _factors(left) if factor in _factors(right)]
    divisors = [side.parts[1] for pair in sides for side in pair if is_call(side, "div")]
    for factor in (each for each in dict.fromkeys(shared + divisors) if each.free):
        if scene.is_true(eq(factor, 0)) and scene.follows(implies(ne(factor, 0), part)):
            yield f"it cancels {_said(factor)}, which can be 0, and that is dividing by zero"
        elif scene.is_true(le(factor, 0)) and scene.follows(implies(lt(0, factor), part)):
            yield (
                f"a sign condition is lost; it holds if {_said(factor)} is positive, but nothing says so, "
                "and multiplying or dividing by a negative number reverses an inequality"
            )


def _factors(term: Term) -> list[Term]:
    match term:
        case App("mul", args):
            return [factor for arg in args for factor in _factors(arg)]
        case App("div", (top, _)) | App("pow", (top, Num())) | App("neg", (top,)):
            return _factors(top)
    return [term]


def _wrong_relation(scene: _Scene, part: Term) -> Iterator[str]:
    op, small, large = comparison(part) or ("", part, part)
    if op == "lt" and scene.follows(le(small, large)):
        yield "the two sides can be equal, so it holds only with `<=` or `>=`"
    if op in ("lt", "le") and scene.follows(le(large, small)):
        yield "the inequality points the wrong way"


def _lost_factor(scene: _Scene, part: Term) -> Iterator[str]:
    op, small, large = comparison(part) or ("", part, part)
    for factor in (2, 4) if op in ("lt", "le", "eq") and small.free and large.free else ():
        for a, b in ((small, factor * large), (factor * small, large)):
            if scene.is_true(app(op, a, b)) and scene.follows(app(op, a, b)):
                yield f"a factor of {factor} is lost somewhere; this would hold: {_said(app(op, a, b))}"


def _no_constant(scene: _Scene, part: Term) -> Iterator[str]:
    op, small, large = comparison(part) or ("", part, part)
    constant = next((factor for factor in _factors(large) if isinstance(factor, Num) and factor.value > 0), None)
    if op in ("lt", "le") and constant and scene.is_true(lt(0, large)):
        loose = replace(scene.problem, conclusion=implies(lt(0, large), le(small, _HUGE * large)))
        if search(loose, scene.budget.at_most(_TRIAL_WORK), effort=MODERATE).outcome == "fails":
            names = " or ".join(var.name for var in variables(small, large))
            yield f"a larger constant does not help: even a million times as much fails for some {names}"


def _not_yet_known(scene: _Scene, part: Term) -> Iterator[str]:
    """A factor is treated as fixed by the past, under a mean given that past, and the values show that it is not."""
    for factor, past in _conditioned_factors(part, scene.problem.hypotheses):
        is_known = app("known", information(factor), past)
        if scene.is_true(is_known) is False and scene.follows(part, is_known):
            when = _said(past.parts[0]) if len(past.parts) == 1 else _said(past)
            yield f"it uses {_said(factor)} as if it were known given {when}, and it is not yet known then"


def _conditioned_factors(part: Term, hypotheses: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """The random factors in a step's means, each with a condition that the step or a hypothesis puts on another."""
    integrands = [each.args[0] for each in free_parts(part) if is_call(each, "E", "given")]
    indices = [each.args[1] for each in free_parts(part) if is_call(each, "index") and not is_random(each.args[1])]
    stated = [part, *(each for formula in hypotheses for each in _instances(formula, indices))]
    means = dict.fromkeys(each for formula in stated for each in free_parts(formula) if is_call(each, "given"))
    products = [each for term in integrands for each in free_parts(term) if is_call(each, "mul", "div", "dot")]
    pairs = ((factor, mean) for term in products for factor in term.parts for mean in means)
    found = ((factor, mean.parts[1]) for factor, mean in pairs if is_random(factor) and factor is not mean.parts[0])
    return islice(dict.fromkeys(found), _MOST_FACTORS)


def _instances(formula: Term, indices: Sequence[Term]) -> list[Term]:
    if is_binder(formula, "all") and is_integer(formula.var):
        return [body_at(formula, index) for index in dict.fromkeys(indices)]
    return [formula]


def _exchanged_extremum(scene: _Scene, part: Term) -> Iterator[str]:
    """The mean of a maximum is at least the maximum of the means, and seldom equal to it."""
    for mean in free_parts(part):
        match mean:
            case App("E", (Bind("max" | "min" as op, var, domain, condition, body),)) if not is_random(condition):
                outside = Bind(op, var, domain, condition, app("E", body))
                if not is_random(domain) and scene.follows(substitute(part, {mean: outside})):
                    side = "larger" if op == "max" else "smaller"
                    yield f"it exchanges a mean and a {op}; {_said(mean)} can be {side} than {_said(outside)}"


_DIAGNOSES: tuple[Callable[[_Scene, Term], Iterator[str]], ...] = (
    _not_yet_known,
    _exchanged_extremum,
    _swapped_quantifiers,
    _lost_sign,
    _squaring,
    _wrong_relation,
    _lost_factor,
    _no_constant,
)
