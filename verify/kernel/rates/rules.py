"""The rules that prove and refute a claim about a limit. Each side condition is a theorem of the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import InitVar, dataclass, field, replace
from typing import Literal, NamedTuple, Protocol, TypeAlias

from verify.budget import Budget
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import value
from verify.evaluate.judgements import judge
from verify.kernel.limits import TOLERANCE
from verify.kernel.outcomes import surely
from verify.kernel.rates.constants import Region, Split, Unsettled
from verify.kernel.rates.expansion import NoValue
from verify.kernel.rates.recurrences import definition
from verify.kernel.rates.series import Scale
from verify.kernel.rates.sums import FAR, Guide, Sums
from verify.kernel.statements import approach, background, certifies, demand, finite_far_out, goal_of, moving, premises
from verify.kernel.theorems import Citation, Inference, Refused, Theorem, genuine, grant, rule
from verify.language.claims import Limit, Point, Problem
from verify.language.logic import RATES, comparison, conj, conjuncts, has_rate, le, lt, negate
from verify.language.orders import fixed_variables, written_out
from verify.language.sorts import includes, is_number, is_random, sort_of
from verify.language.terms import (
    BOOL,
    FALSE,
    INT,
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Term,
    Var,
    app,
    fresh,
    is_call,
    names_in,
    substitute,
    subterms,
    variables,
)

Outcome: TypeAlias = Literal["holds", "fails", "undefined", "excluded", "unsettled"]
Spans: TypeAlias = Mapping[Term, tuple[Term, Term]]

ORDERS = (1, 2, 4, 8)  # the terms kept, until one of these settles the case
_SEAL = object()


class Prover(Guide, Protocol):
    """Untrusted."""

    budget: Budget

    def prove(self, problem: Problem) -> Theorem | None: ...


class Answers(NamedTuple):
    """In an inference, for a prover that says just this, in turn.

    A side condition gets a theorem or None. Proposals end in None, or in a formula to split on.
    """

    said: tuple[object, ...]


@dataclass(frozen=True, slots=True)
class Refutation:
    """At these fixed values and along this path, the hypotheses hold and the conclusion fails or has no value."""

    seal: InitVar[object]
    problem: Problem
    point: tuple[tuple[Var, Term], ...]
    limit: Limit  # of the path
    path: tuple[tuple[Var, Term], ...]
    undefined: Term | None  # the term with no value, if it is that

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise Refused("only the kernel's rules refute a rate")


@dataclass(frozen=True)
class Leaf:
    """What becomes of the conclusion far enough out, at the fixed values that meet the conditions."""

    conditions: tuple[Term, ...]
    outcome: Outcome
    expansion: Sums
    term: Term | None = None  # the one with no value


@dataclass
class Analysis:
    """Splits the fixed variables' values into cases, until the expansion settles each."""

    problem: Problem
    prover: Prover
    answers: list[object] = field(default_factory=list)
    uses: set[Term] = field(default_factory=set)
    presumed: set[Term] = field(default_factory=set)  # the means that the side conditions took to be finite

    def __post_init__(self) -> None:
        limit = self.problem.limit
        if type(self.problem) is not Problem or type(limit) is not Limit:
            raise Refused("this is no problem about a limit")
        if limit.var.sort not in {"oo": (REAL, INT), "0+": (REAL,)}.get(limit.target, ()):
            raise Refused("there is no such limit")
        if any(has_rate(part) for part in subterms(self.problem.conclusion) if sort_of(part) != BOOL):
            raise Refused("a rate inside a number has no meaning")
        self.limit, self.fixed = limit, frozenset(fixed_variables(self.problem))
        self.parts = [part for hypothesis in self.problem.hypotheses for part in conjuncts(hypothesis)]
        self.facts = tuple(part for part in self.parts if part.free <= self.fixed)
        self.compact: dict[Var, tuple[Term, ...]] = {}  # the uniform variables that are wobbles
        self.spans: dict[Term, tuple[Term, Term]] = {}
        for var in limit.uniform:
            self.bound(var)
        for term in subterms(self.problem.conclusion):
            if is_call(term, "index", "apply") and limit.var in term.free:
                self.bound(term)
        for part in self.parts:
            match part:
                case App("le", (App("abs", (gap,)), size)) if part not in self.facts:  # an `O` that is written out
                    term, centre = gap.args if is_call(gap, "sub") else (gap, ZERO)
                    self.spans.setdefault(term, (centre - size, centre + size))

    def bound(self, var: Term) -> None:
        """Notes the bounds on both sides of a uniform variable, or of a term of a sequence. The ends are let in."""
        below, above = {}, {}
        for part in self.parts:
            for low, high in _orderings(part):
                if high is var and low.free <= self.fixed | {self.limit.var}:
                    below[low] = part
                if low is var and high.free <= self.fixed | {self.limit.var}:
                    above[high] = part
        if not (below and above):
            return
        self.uses.update(below.values(), above.values())
        if not isinstance(var, Var) or any(self.limit.var in end.free for end in (*below, *above)):
            low, high = (max(ends, key=lambda end: self.limit.var in end.free) for ends in (below, above))
            self.spans[var] = low, high
        else:
            self.compact[var] = (*(le(low, var) for low in below), *(le(var, high) for high in above))

    def is_theorem(self, hypotheses: tuple[Term, ...], goal: Term) -> bool:
        problem = Problem(tuple(sorted(variables(*hypotheses, goal), key=lambda var: len(var.free))), hypotheses, goal)
        try:
            theorem = self.prover.prove(problem)
        except (Split, NoValue):  # only the expansion itself may say these
            theorem = None
        foreign = set(background(problem)).difference(background(self.problem))  # a guide's own types may be empty
        if theorem is None or not certifies(theorem, problem) or foreign & theorem.hypotheses:
            self.answers.append(None)
            return False
        self.answers.append(theorem)
        if not theorem.hypotheses <= set(premises(problem)):
            self.presumed.update(finite_far_out(problem, moving(self.problem)))
        self.uses.update(each for each in hypotheses if demand(each) in theorem.hypotheses)
        return True

    def leaves(self, judged: Callable[[Sums], Outcome] | None = None) -> Iterator[Leaf]:
        """Cases that cover all the fixed values that meet the hypotheses."""
        pending: list[tuple[tuple[Term, ...], dict[Term, bool], int]] = [((), {}, 0)]
        while pending:
            conditions, decided, depth = pending.pop()
            self.prover.budget.check()
            case = Region(self.fixed, (*self.facts, *conditions), decided, self.is_theorem)
            case.ranges |= self.compact
            case.answers = self.answers
            scale = Scale(case, ORDERS[depth], self.prover.budget)
            expansion = Sums(scale, replace(self.limit, uniform=tuple(self.compact)), self.prover)
            expansion.spans = self.spans
            try:
                leaf = Leaf(conditions, (judged or self.outcome)(expansion), expansion)
            except Split as split:
                for answer, formula in (False, negate(split.formula)), (True, split.formula):
                    pending.append(((*conditions, formula), decided | {split.formula: answer}, depth))
                continue
            except NoValue as error:
                leaf = Leaf(conditions, "undefined", expansion, error.term)
            except Unsettled:
                if depth + 1 < len(ORDERS):
                    pending.append((conditions, decided, depth + 1))
                    continue
                leaf = Leaf(conditions, "unsettled", expansion)
            yield leaf

    def outcome(self, expansion: Sums) -> Outcome:
        for part in self.parts:
            try:
                if part not in self.facts and not _meets(expansion, part):
                    self.uses.add(part)
                    return "excluded"
            except Unsettled:  # a proof may do without a hypothesis, but a clash may take more of its terms to see
                may_clash = self.problem.conclusion is FALSE and part.free.isdisjoint(self.limit.uniform)
                if may_clash and expansion.scale.order < ORDERS[-1]:
                    raise
        return "holds" if expansion.truth(self.problem.conclusion) else "fails"

    @property
    def citations(self) -> frozenset[Citation]:
        return frozenset(cited for each in self.answers if isinstance(each, Theorem) for cited in each.citations)

    def is_settled(self, leaf: Leaf) -> bool:
        return leaf.outcome in ("holds", "excluded") or leaf.expansion.case.holds(FALSE)


def _theorem(analysis: Analysis, name: str, problem: Problem, *arguments: object) -> Theorem:
    """Only for the rules below, each of which has seen its own analysis through."""
    given = {surely(demand(part)) for part in analysis.parts}
    used = {surely(demand(part)) for part in analysis.uses}
    assumed = [each for each in premises(problem) if each in used or each not in given]
    inference = Inference(name, (problem, *arguments, Answers(tuple(analysis.answers))))
    return grant(goal_of(problem), assuming=[*assumed, *analysis.presumed], citing=analysis.citations, by=inference)


def _orderings(formula: Term) -> list[tuple[Term, Term]]:
    """The pairs of nonrandom terms of which a formula says that the first is at most the second."""
    match comparison(formula):
        case "eq", a, b if not is_random(formula):
            return [(a, b), (b, a)]
        case "lt" | "le", a, b if not is_random(formula):
            return [(a, b)]
    return []


def _meets(expansion: Sums, hypothesis: Term) -> bool:
    try:
        return expansion.truth(hypothesis)
    except NoValue:
        return False


def by_expansion(problem: Problem, prover: Prover) -> tuple[Theorem | None, list[Leaf]]:
    """A proof by comparing leading terms, and the cases that were looked at. The last is the one that stopped it."""
    analysis, leaves = Analysis(problem, prover), []
    for leaf in analysis.leaves():
        leaves.append(leaf)
        if not analysis.is_settled(leaf):
            return None, leaves
    return _theorem(analysis, "by_expansion", problem), leaves


def by_constant(problem: Problem, constant: Term, late: tuple[Term, ...], prover: Prover) -> Theorem | None:
    """A proof of the plain inequality, with a constant that names only fixed variables.

    It may assume formulas that hold far enough out, such as n >= N. They name no uniform variable.
    """
    hypotheses, late = (*problem.hypotheses, lt(0, TOLERANCE)), tuple(late)
    analysis = Analysis(replace(problem, hypotheses=hypotheses, conclusion=conj(*late)), prover)
    allowed = analysis.fixed | {analysis.limit.var}
    if not constant.free <= analysis.fixed - {TOLERANCE} or is_random(constant) or not conj(*late).free <= allowed:
        raise Refused("a constant or a threshold depends on what it must not")
    if any(map(has_rate, late)) or not all(map(analysis.is_settled, analysis.leaves())):
        return None
    bound = written_out(problem.conclusion, analysis.limit, constant, TOLERANCE)
    if any(
        is_call(part, "lesssim", "gtrsim", "asymp") for part in subterms(problem.conclusion)
    ):  # where its sign matters
        bound = conj(lt(0, constant), bound)
    proved = analysis.is_theorem((*analysis.parts, *late), bound)
    return _theorem(analysis, "by_constant", problem, constant, late) if proved else None


@rule
def always(problem: Problem, theorem: Theorem) -> Theorem:
    """What holds wherever the hypotheses do holds far enough out."""
    guards, movers = approach(problem).guards, moving(problem)
    is_general = all(each.free.isdisjoint(movers) for each in genuine(theorem).hypotheses.difference(guards))
    if has_rate(problem.conclusion) or theorem.conclusion is not demand(problem.conclusion) or not is_general:
        raise Refused("this is not shown of all that moves")
    if theorem.debts or any(var.sort.chance for var in variables(theorem.conclusion, *theorem.hypotheses)):
        raise Refused("this rule is not for random variables")
    return grant(goal_of(problem), [theorem], dropping=guards)


@rule
def weakened(problem: Problem, lemmas: tuple[Term, ...]) -> Theorem:
    """What holds far enough out may be assumed far enough out."""
    helped = replace(problem, hypotheses=(*problem.hypotheses, *lemmas))
    if any(map(has_rate, lemmas)) or moving(helped) != moving(problem):
        raise Refused("a lemma has a rate, or a variable of its own that moves")
    if not set(background(helped)) <= set(background(problem)):
        raise Refused("a lemma has a variable of its own whose type says something")
    shown = goal_of(helped)
    for steady in premises(helped):
        if steady not in premises(problem):
            shown = app("implies", steady, shown)
    late = (goal_of(replace(problem, conclusion=lemma)) for lemma in lemmas)
    return grant(app("implies", conj(*late, shown), goal_of(problem)))


@dataclass(frozen=True)
class Path:
    """Values of the limit's variable and of the uniform ones, as terms in the variable of another limit.

    A sequence has an `interval` instead. It solves its recurrence, and its term at the limit's variable lies there.
    """

    limit: Limit
    values: Mapping[Var, Term] = field(default_factory=dict)


def failure(problem: Problem, point: Point, path: Path, prover: Prover) -> tuple[Refutation, Sums] | None:
    """A refutation at these fixed values and along this path, and the expansion that showed it."""
    path = Path(path.limit, dict(path.values))
    if not all(map(is_number, path.values)):
        return _failure_of_solution(problem, dict(point), path, prover)
    if not (leaf := _failing(problem, point := _of_fixed(problem, point), path, prover, {})):
        return None
    return _refutation(problem, point, path, leaf)


def _of_fixed(problem: Problem, point: Point) -> Point:
    return {var: point[var] for var in fixed_variables(problem) if var in point}


def _refutation(problem: Problem, point: Point, path: Path, leaf: Leaf) -> tuple[Refutation, Sums]:
    course = tuple(path.values.items())
    return Refutation(_SEAL, problem, tuple(point.items()), path.limit, course, leaf.term), leaf.expansion


def _failure_of_solution(problem: Problem, point: Point, path: Path, prover: Prover) -> tuple[Refutation, Sums] | None:
    """A recurrence has a solution, and the conclusion fails of any term within the bounds that its solutions keep."""
    analysis, (sequence, span) = Analysis(problem, prover), next(iter(path.values.items()))
    n, straight = analysis.limit.var, Path(replace(analysis.limit, uniform=()))
    if (path.limit, len(path.values)) != (straight.limit, 1) or sequence in point:
        return None
    own = [part for part in analysis.parts if sequence in part.free]
    if not (is_call(span, "interval") and span.free <= {n} and (solved := definition(sequence, n, own))):
        return None
    term, stand_in = app("index", sequence, n), fresh(Var("term"), names_in(*problem.hypotheses, problem.conclusion))
    rest = Problem(
        tuple(var for var in problem.variables if var is not sequence),
        tuple(part for part in analysis.parts if part not in own),
        substitute(problem.conclusion, {term: stand_in}),
        straight.limit,
    )
    if stand_in in rest.variables or sequence in variables(*rest.variables, rest.conclusion):
        return None
    if not set(analysis.limit.uniform) <= {sequence} or any(isinstance(p, Bind) for p in subterms(rest.conclusion)):
        return None
    rest = replace(rest, limit=replace(straight.limit, uniform=(stand_in,)))
    low, high = span.args
    leaf = _failing(rest, point := _of_fixed(rest, point), straight, prover, {stand_in: (low, high)})
    if not leaf or leaf.outcome != "fails":
        return None
    closed, values = Analysis(Problem((), (), TRUE, straight.limit), prover), readings(rest, point)
    late = le(FAR, n)
    equations = tuple(substitute(each, values) for each in solved.equations)
    is_shown = closed.is_theorem((late,), substitute(solved.condition, values)) and all(
        closed.is_theorem((late, *equations), bound) for bound in (le(low, term), le(term, high))
    )
    return _refutation(problem, point, path, leaf) if is_shown and not (closed.citations or closed.presumed) else None


def _failing(problem: Problem, point: Point, path: Path, prover: Prover, spans: Spans) -> Leaf | None:
    """A uniform variable that has a span may be anywhere in it."""
    analysis = Analysis(problem, prover)
    fixed, limit, n = fixed_variables(problem), analysis.limit, analysis.limit.var
    movers = [var for var in variables(n, *problem.hypotheses, problem.conclusion) if var not in (*fixed, *spans)]
    straight = Path(replace(limit, uniform=()))
    if path.limit.var in fixed or path.limit.uniform or not path.values.keys() <= {n, *limit.uniform}:
        return None
    if n in path.values and any(is_call(part, "Otilde") for part in subterms(problem.conclusion)):
        return None  # its logarithm is that of the limit's own variable
    if not all(_follows(var, {n: n, **path.values}, path) for var in movers):
        return None
    if path != straight and _denies_rate(problem.conclusion):  # a rate may hold along one path and still fail
        return None
    if judge(Problem(tuple(fixed), analysis.facts, TRUE), point).outcome != "holds":
        return None
    values = readings(problem, point)
    needed = [part for part in analysis.parts if part not in analysis.facts]
    needed += [lt(0, n), app("o", *((1, n) if limit.target == "oo" else (n, 1))), *(le(var, var) for var in movers)]

    def along(course: Path, hypotheses: list[Term], conclusion: Term) -> Leaf:
        *given, shown = (substitute(substitute(each, values), course.values) for each in (*hypotheses, conclusion))

        def judged(expansion: Sums) -> Outcome:
            if not all(_meets(expansion, each) for each in given):
                return "excluded"
            return "holds" if expansion.truth(shown) else "fails"

        closed = Analysis(Problem((), (), TRUE, course.limit), prover)
        closed.spans = dict(spans)
        (leaf,) = closed.leaves(judged)  # no variable is left to split on
        return replace(leaf, outcome="unsettled") if closed.citations or closed.presumed else leaf

    # A hypothesis that names no uniform variable has to hold off the path too.
    if along(straight, [part for part in needed if part.free <= {*fixed, n}], TRUE).outcome != "holds":
        return None
    leaf = along(path, needed, problem.conclusion)
    return leaf if leaf.outcome in ("fails", "undefined") else None


def _follows(var: Var, course: Mapping[Var, Term], path: Path) -> bool:
    scalar = var in course and is_number(var) and not var.sort.chance
    return scalar and includes(var.sort, sort_of(course[var])) and course[var].free <= {path.limit.var}


def readings(problem: Problem, point: Point) -> dict[Term, Term]:
    """The value of each scalar variable, and of each number that is read from the other variables."""
    values: dict[Term, Term] = {}
    for term in subterms(*problem.hypotheses, problem.conclusion):
        is_read = isinstance(term, Var) or any(var.sort.bounds or var.sort.chance for var in term.free)
        if is_read and term.free <= point.keys() and sort_of(term).kind in ("real", "int", "bool"):
            with suppress(Undecided, Undefined):  # as for a random term
                values[term] = value(term, point)
    return values


def _denies_rate(formula: Term) -> bool:
    """Whether a rate stands where its failure could make the formula true."""
    match formula:
        case App(op, _) if op in RATES:
            return False
        case App("and" | "or" | "chain", args):
            return any(map(_denies_rate, args))
        case App("implies", (premise, conclusion)):
            return has_rate(premise) or _denies_rate(conclusion)
    return has_rate(formula)
