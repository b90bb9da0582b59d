"""What a claim asks to be proved, whether a theorem proves it, and taking a claim on trust."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from verify.kernel.chance import COPY, Source, reads
from verify.kernel.finite_laws import LAW_IS_FINITE, finite_laws_suffice
from verify.kernel.integrability import is_measurable, written_means
from verify.kernel.limits import CONSTANT, THRESHOLD, TOLERANCE, Approach
from verify.kernel.lowering import plain, typing
from verify.kernel.outcomes import LAW, OUTCOME, OUTCOMES, copies, fixed, surely, with_probabilities
from verify.kernel.theorems import Refused, Theorem, genuine, grant, rule
from verify.language.claims import Claim, Problem
from verify.language.definedness import Unsupported, defined, holds, indices
from verify.language.logic import conj, conjuncts, eq, forall, member
from verify.language.orders import fixed_variables
from verify.language.sorts import includes, is_integer, is_random, sort_of, universe
from verify.language.terms import (
    FALSE,
    INT,
    INTS,
    ONE,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_call,
    substitute,
    variables,
)


def demand(formula: Term) -> Term:
    """The kernel's formula for "this is defined and true". If it is random, it speaks of the one `OUTCOME`."""
    return plain(holds(formula))


def background(problem: Problem) -> list[Term]:
    """What the types of a problem's variables say."""
    drawn = [var for var in _named(problem) if var.sort.chance]
    alike = [_alike(_kernel_var(var), plain(var), plain(indices(var))) for var in drawn if var.sort.chance == "iid"]
    return [*_types(problem), *alike, member(OUTCOME, OUTCOMES)] if drawn else _types(problem)


def premises(problem: Problem) -> list[Term]:
    """All that a proof may assume: first the hypotheses, in order. Of a rate, the parts in which nothing moves."""
    if not problem.limit:
        return _hypotheses(problem) + background(problem)
    return [each for each in _in_parts(problem) if each.free.isdisjoint(moving(problem))]


def moving(problem: Problem) -> list[Var]:
    """The kernel's variables for all that moves in a limit, the limit's own first."""
    assert problem.limit
    fixed, n = fixed_variables(problem), problem.limit.var
    return [n, *(_kernel_var(var) for var in _in_order(problem) if var not in fixed and var is not n)]


def approach(problem: Problem) -> Approach:
    assert problem.limit
    if not {CONSTANT, TOLERANCE, THRESHOLD, OUTCOME}.isdisjoint(_named(problem)):
        raise Refused("the meaning of a limit would capture a variable")
    uniform = [var for var in moving(problem)[1:] if not var.sort.chance]  # no rule generalises a probability space
    guards = [each for each in _in_parts(problem) if not each.free.isdisjoint(moving(problem))]
    return Approach(problem.limit, uniform, guards, partial(_at_each_value, problem))


def goal_of(problem: Problem) -> Term:
    return approach(problem).meaning(problem.conclusion) if problem.limit else demand(problem.conclusion)


def _in_parts(problem: Problem) -> list[Term]:
    parts = (_at_each_value(problem, part) for hypothesis in problem.hypotheses for part in conjuncts(hypothesis))
    return [each for each in (*parts, *background(problem)) if each is not TRUE]


def _at_each_value(problem: Problem, formula: Term) -> Term:
    """A limit goes through uncountably many values, so what holds almost surely at each keeps its probability."""
    needed, steady = holds(formula), fixed_variables(problem)
    for var in variables(formula):
        if var not in steady and not var.sort.chance and not is_integer(var):
            needed = with_probabilities(eq(app("P", needed), 1) if is_random(needed) else needed, var)
    return surely(plain(needed))


def _in_order(problem: Problem) -> list[Var]:
    return list(dict.fromkeys([*problem.variables, *_named(problem)]))


def presumptions(problem: Problem) -> list[Term]:
    """What a proof may assume besides, to pay its debts. A claim is about the laws that make its means finite."""
    if not any(var.sort.chance for var in _named(problem)):
        return [LAW_IS_FINITE]
    if problem.limit:
        return finite_far_out(problem, moving(problem))
    found = [*written_means(problem, of_witnesses=False), *fixed(*map(_kernel_var, _named(problem)))]
    return [*found, LAW_IS_FINITE] if finite_laws_suffice(problem) else found


def finite_far_out(problem: Problem, movers: Sequence[Var]) -> list[Term]:
    """That its means are finite where a limit needs them. No rule opens these, so only writing a mean presumes it."""
    found = written_means(problem, of_witnesses=False) if any(var.sort.chance for var in _named(problem)) else []
    for var in movers:
        if not var.sort.chance:
            found = [forall(var, universe(var.sort), each) if var in each.free else each for each in found]
    return [app("presumed", each) for each in found]


def certifies(theorem: Theorem, problem: Problem) -> bool:
    """Whether the problem is true, given the claims that the theorem cites."""
    wanted = genuine(theorem).conclusion is goal_of(problem)
    beyond = theorem.hypotheses.difference(premises(problem))
    return wanted and not theorem.debts and (not beyond or beyond <= set(presumptions(problem)))


def cite(claim: Claim, values: Mapping[Var, Term]) -> Theorem:
    """`premises implies conclusion` of a claim, with terms for its variables. A random term is taken at `OUTCOME`.

    A variable that is given no value stands for itself. Whoever reports the verdict must see that the claim is proved.
    """
    if claim.derivations:
        raise Refused(f"{claim.name} is a derivation, which cannot be cited")
    return cited(claim.key, claim.problem, values)


@rule
def cited(key: tuple[str, str], problem: Problem, values: Mapping[Var, Term]) -> Theorem:
    _, name = key
    if problem.limit and any(var.sort.chance for var in _named(problem)):
        raise Unsupported(f"{name} is a rate with random variables")
    given = {_kernel_var(var): plain(value) for var, value in values.items()}
    terms = {var: given.get(_kernel_var(var), plain(var)) for var in _named(problem)}
    stated = conj(*_hypotheses(problem), *_types(problem)), demand(problem.conclusion)
    if problem.limit:
        stated = conj(*premises(problem)), goal_of(problem)
    fitting = {var: _stands_for(var, value) for var, value in terms.items()}
    needed = [surely(fits) if var.sort.chance else fits for var, fits in fitting.items()]
    lowered = {_kernel_var(var): _as_sequence(value) if var.sort.chance else value for var, value in terms.items()}
    debts: list[Term] = []
    if any(formula.free & {LAW, OUTCOME, OUTCOMES} for formula in stated):
        needed.append(member(OUTCOME, OUTCOMES))
        debts += (plain(substitute(each, lowered)) for each in written_means(problem, of_witnesses=True))
        debts += (FALSE for value in terms.values() if not is_measurable(value))
        if OUTCOME in stated[1].free or OUTCOMES in variables(stated[1], *map(demand, problem.hypotheses)):
            debts += fixed(*terms.values())
        for var, sample in _samples(name, terms):
            needed.append(_alike(sample, terms[var], plain(substitute(plain(indices(var)), lowered))))
    assumed, shown = (plain(substitute(formula, lowered)) for formula in stated)
    return grant(app("implies", conj(*needed, assumed), shown), citing=[(key, problem)], owing=debts)


def _named(problem: Problem) -> list[Var]:
    named = variables(*problem.variables, *problem.hypotheses, problem.conclusion)
    samples = [var.name for var in named if var.sort.is_sample]
    if len({plain(var) for var in named}) < len(named) or len(set(samples)) < len(samples):
        raise Unsupported("two sequences or sets of one name")
    return named


def _hypotheses(problem: Problem) -> list[Term]:
    return [surely(demand(hypothesis)) for hypothesis in problem.hypotheses]


def _types(problem: Problem) -> list[Term]:
    named = _named(problem)
    whole = (conj(defined(end), member(end, INTS)) for var in named for end in var.sort.bounds)
    return [surely(plain(formula)) for formula in (*whole, *map(typing, named))]


def _kernel_var(var: Var) -> Var:
    (lowered,) = plain(var).free - {OUTCOME}
    return lowered


def _alike(sample: Var, value: Term, span: Term) -> Term:
    k = fresh(Var("k", INT), span.free | value.free)
    return forall(k, span, member(_place(reads(plain(app("index", value, k)))[sample], k, sample), copies(sample)))


def _place(read: Term, k: Var, var: Var) -> Term:
    """The copy that is read for copy k of a sequence. It may be numbered from elsewhere."""
    match read:
        case App("eq", (copy, place)) if copy is COPY:
            is_moved = is_call(place, "add", "sub") and place.args[0] is k and isinstance(place.args[1], Num)
            if place is k or (is_moved and is_integer(place)):
                return place
    raise Refused(
        f"the copies of `{var}` must be independent, so copy i may depend on copy i of an iid variable "
        "and on nothing else that is random: not on another copy, nor on an index chosen from the data"
    )


def _as_sequence(value: Term) -> Term:
    """A term as a function of the outcome. The range only gives it a type: `plain` indexes it away."""
    return Bind("seq", OUTCOME, app("range", ONE, ONE), TRUE, value)


def _stands_for(var: Var, value: Term) -> Term:
    """What must hold for a term to be a value of a variable."""
    wanted, sort = sort_of(var), sort_of(value)
    if (wanted.kind, sort.kind) == ("int", "real"):
        return member(value, INTS)
    if not includes(wanted, sort):
        raise Refused(f"the value given for `{var}` is not of its type")
    return TRUE


def _samples(name: str, terms: Mapping[Var, Term]) -> list[tuple[Var, Var]]:
    """Each iid variable of a claim with each sample that its term is an image of, if all terms have a fit chance."""
    owners: dict[Source, Var] = {}
    for var, value in terms.items():
        if not var.sort.chance and OUTCOME in value.free:
            raise Refused(
                f"`{name}` holds for each `{var}` that is fixed before the data are drawn, and this `{var}` "
                "depends on the data. Cite it for every fixed value, under `for`, and take a union bound"
            )
        for source in _image_of(var, value) if var.sort.is_sample else reads(value):
            other = owners.setdefault(source, var)
            if other is not var and (var.sort.is_sample or other.sort.is_sample):
                raise Refused(
                    f"`{name}` needs `{other}` and `{var}` to be independent, "
                    f"and the terms given for them both depend on `{source}`"
                )
    return [(var, source) for source, var in owners.items() if source and var.sort.chance == "iid"]


def _image_of(var: Var, value: Term) -> list[Source]:
    """The samples of which a sequence is an image, copy by copy, under one nonrandom function."""
    k = fresh(Var("k", INT), value.free)
    copy = plain(app("index", value, k))
    sources = reads(copy)
    places = {source: _place(read, k, var) for source, read in sources.items()}
    if var.sort.chance == "independent":
        return list(sources)
    if any(source and source.sort.chance != "iid" for source in sources):
        raise Refused(f"the copies of `{var}` must have one law, and the terms of an `independent` variable need not")
    read = [app("index", app("index", source, OUTCOME), places[source]) for source in sources if source]
    blanks = {each: Var("a copy", sort_of(each)) for each in read}
    if k in substitute(copy, blanks).free:
        raise Refused(f"the copies of `{var}` must have one law, so i may serve only to name copy i, outside `E`")
    return list(sources)
