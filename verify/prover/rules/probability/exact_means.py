"""Working out means exactly. Sums come out of `E`, independent factors part, and a lone copy becomes the first.

So `Var(sum(X[i] for i in 1..m))` ends as `m*E(X[1]^2) - m*E(X[1])^2`. Each result is taught to the context's algebra.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

from verify.kernel.algebra import allowed
from verify.kernel.arithmetic import normal_form
from verify.kernel.binders import extreme_place
from verify.kernel.chance import exchange, independence, interchange, reads
from verify.kernel.outcomes import copies, field_of, mean
from verify.kernel.sums import taken_out
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.logic import body_at, conj, eq, ne
from verify.language.terms import INT, TRUE, App, Bind, Term, Var, is_binder, is_call, subterms, variables
from verify.prover.context import Context
from verify.prover.elimination import solved_for
from verify.prover.indices import IndexUse
from verify.prover.inference import apart, halves, nonnegative_sum
from verify.prover.rules.probability import conditional_means, product_laws
from verify.prover.rules.probability.expectation import equal_means, here, instances
from verify.prover.rules.probability.named_laws import by_the_law
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    factors,
    fixed_places,
    has_chance,
    has_means,
    integrand,
    is_conditional,
    is_mean,
    is_plain_sum,
    is_sure,
    matching,
    samples,
    varies,
)

DEEPEST = 4  # nested sums, as in a fourth moment


def expand(context: Context, term: Term) -> None:
    tried: set[Term] = context.recall(expand, set)
    while has_means(term):
        normal = context.normal(term)
        pending = [part for part in closed_parts(normal) if _is_reducible(part) and part not in tried]
        if not pending:
            return
        context.budget.check()
        stated = min(pending, key=lambda part: part.order)
        tried.add(stated)
        with suppress(Refused):
            if context.normal(stated) is stated and (equation := _value(context, stated)):
                _learn(context, equation)


def _is_reducible(term: Term) -> bool:
    if varies(term):
        return bool(field_of(term)) or (is_plain_sum(term) and is_conditional(term))
    return is_binder(term, "mean", "sum", "prod", "min", "max") and has_means(term)


def _learn(context: Context, equation: Theorem) -> None:
    atom, value = equation.conclusion.parts
    if atom not in subterms(context.normal(value)):
        context.rewrite(equation)


def _value(context: Context, atom: Term) -> Theorem | None:
    assert isinstance(atom, Bind)
    if atom.op in ("min", "max"):
        return context.prove(eq(atom, body_at(atom, extreme_place(atom))), 1)
    if atom.op != "mean":
        return _term_by_term(context, atom)
    rules = [
        _interchanged,
        _parted,
        _first_copy,
        _as_assumed,
        by_the_law,
        _simplified,
        product_laws.split,
        product_laws.powered,
    ]
    if field_of(atom):
        rules = [_inside_first, _interchanged, conditional_means.without_what_is_known, *_BY_CONDITIONING]
    elif is_conditional(atom) or not context.operators.isdisjoint(("conditioned", "apart")):
        rules = [_inside_first, *rules, *_BY_CONDITIONING]
    for rule in rules:
        with suppress(Refused):
            if equation := rule(context, atom):
                return equation
    return None


_BY_CONDITIONING = (
    conditional_means.by_the_tower,
    conditional_means.as_assumed,
    conditional_means.as_reweighted,
    conditional_means.as_orthogonal,
    conditional_means.by_independence,
)


def _inside_first(context: Context, atom: Bind) -> Theorem | None:
    """The conditional means inside a mean are worked out at one outcome."""
    term = integrand(atom)
    if not is_conditional(term):
        return None
    expand(context, term)
    equation = conditional_means.under_the_mean(normal_form(context.algebra, term), field_of(atom))
    value = equation.conclusion.parts[1]
    return None if context.normal(value) is atom else context.restated(eq(atom, value), equation)


def _product(powers: Sequence[tuple[Term, Term]]) -> Term:
    return reduce(Term.__mul__, (base**power for base, power in powers))


def _interchanged(context: Context, atom: Bind) -> Theorem | None:
    """`E(g*sum(f))` is `sum(E(g*f))`."""
    powers = factors(context, atom)
    sums = [(base, power) for base, power in powers if is_plain_sum(base) and power.value in range(1, DEEPEST + 1)]
    tangled = any(
        isinstance(part, Bind) and part.op != "seq" and varies(part)
        for pair in powers
        if pair not in sums
        for part in subterms(pair[0])
    )
    if not sums or tangled and sum(power.value for _, power in sums) > 1:
        return None
    total = sums[0][0]
    assert isinstance(total, Bind)
    var = context.fresh(total.var)
    rest = _product([(base, power - int(base is total)) for base, power in powers])
    swap = interchange(Bind("sum", var, total.domain, TRUE, rest * body_at(total, var)), field_of(atom))
    return explained(context.restated(eq(atom, swap.conclusion.parts[1]), swap), "take sums out of E")


def _parted(context: Context, atom: Bind) -> Theorem | None:
    """`E(f*g)` is `E(f)*E(g)` if they read different sources."""
    first, *rest = factors(context, atom)
    group = [first]
    for base, _ in group:
        tied = [other for other in rest if not _independent(context, base, other[0])]
        group += tied
        rest = [other for other in rest if other not in tied]
    if not rest:
        return None
    f, g = _product(group), _product(rest)
    if not (theorem := _independent(context, f, g)):
        return None
    return explained(
        context.restated(eq(atom, mean(f) * mean(g)), theorem), "multiply the means of independent factors"
    )


def _independent(context: Context, f: Term, g: Term) -> Theorem | None:
    mine, theirs = reads(f), reads(g)
    if any(
        copy is theirs[source] or TRUE in (copy, theirs[source]) for source, copy in mine.items() if source in theirs
    ):
        return None
    rule = independence(f, g)
    if mine.keys().isdisjoint(theirs):
        return rule
    condition, equation = rule.conclusion.parts
    disjoint = context.recall((_independent, condition), lambda: apart(context, condition, Context.deduce))
    return disjoint and tautology(equation, rule, disjoint)


def first_copy(context: Context, sample: Var) -> Term | None:
    fact = copies_fact(context, sample)
    return fact.conclusion.parts[0].parts[0] if fact else None


def copies_fact(context: Context, sample: Var) -> Theorem | None:
    return next(
        (
            fact
            for fact in context.facts
            if copies(sample) in fact.conclusion.free and isinstance(fact.conclusion, Bind)
        ),
        None,
    )


def traded(context: Context, term: Term, sample: Var, first: Term, second: Term) -> Theorem | None:
    """That the mean of a term is the same with two copies in each other's places."""
    every = copies_fact(context, sample)
    members = list(instances(context, every, [IndexUse(None, first), IndexUse(None, second)])) if every else []
    rule = exchange(term, sample, first, second)
    return tautology(rule.conclusion.parts[1], rule, *members) if len(members) == 2 else None


def _first_copy(context: Context, atom: Bind) -> Theorem | None:
    term = integrand(atom)
    for sample in samples(atom):
        first = first_copy(context, sample)
        match reads(term).get(sample):
            case App("eq", (_, place)) if first and not varies(place) and place is not context.normal(first):
                if theorem := traded(context, term, sample, place, first):
                    equation = context.restated(eq(atom, theorem.conclusion.parts[1]), theorem)
                    return explained(equation, f"the copies of {sample.name} have one law")
    return None


def _simplified(context: Context, atom: Bind) -> Theorem | None:
    """Signs that hold surely simplify what is inside a mean: `E(abs(X))` is `E(X)` if X is never negative."""
    term, sure = integrand(atom), [fact for fact in context.facts if is_sure(fact.conclusion)]
    if not sure or not any(is_call(part, "abs", "log", "pow", "min", "max") for part in subterms(term)):
        return None
    there = context.recall(_simplified, lambda: context.knowing(*map(here, sure)))
    equation = normal_form(there.algebra, term)
    if context.normal(mean(equation.conclusion.parts[1])) is atom:
        return None
    return equal_means(context, atom, equation)


def _as_assumed(context: Context, atom: Bind) -> Theorem | None:
    """A hypothesis such as `all(E(Z[k]) == 0 for k in 1..n)` gives the value of its largest mean."""
    places = fixed_places(atom) or [IndexUse(None, var) for var in variables(atom) if var.sort == INT]
    if not places:
        return None
    for fact in context.facts:
        if not (isinstance(fact.conclusion, Bind) and _says_equal(fact.conclusion)) or is_sure(fact.conclusion):
            continue
        for example in instances(context, fact, places):
            gap = context.gap(example.conclusion) if has_means(example.conclusion) else None
            if gap and gap[0] == "eq" and atom in gap[1].atoms and _leading(gap[1].atoms) is atom:
                value = solved_for(context, gap[1], atom)
                if value and (equation := context.deduce(eq(atom, value.term), example)):
                    return equation
    return None


def _says_equal(formula: Term) -> bool:
    return any(is_call(part, "eq") and has_means(part) for part in subterms(formula))


def _leading(atoms: tuple[Term, ...]) -> Term:
    return max(filter(is_mean, atoms), key=lambda atom: atom.order)


def _term_by_term(context: Context, fold: Bind) -> Theorem | None:
    """A sum of means. The terms whose index is that of something outside the sum are taken apart from the rest."""
    var, special = context.fresh(fold.var), matching(fold, fixed_places(fold)) if fold.op == "sum" else []
    term, usual = body_at(fold, var), reduce(conj, [TRUE, *(ne(var, place) for place in special)])
    inner = context.assuming(allowed(Bind("sum", var, fold.domain, usual, term), var))
    for atom in inner.atoms(term):
        is_test = event_of(atom) and not has_chance(atom)
        if is_test and (settled := inner.deduce(eq(atom, 0)) or inner.deduce(eq(atom, 1))):
            _learn(inner, settled)
    expand(inner, term)
    equation = normal_form(inner.algebra, term)
    generic = equation.conclusion.parts[1]
    if context.normal(generic) is context.normal(term):
        return None
    if fold.op == "prod":
        return product_laws.of_equals(fold, var, equation) if var not in generic.free else None
    rest, steps = Bind("sum", var, fold.domain, TRUE, term - generic), []
    value: Term = Bind("sum", var, fold.domain, TRUE, generic)
    for place in special:
        steps.append(taken_out(rest, place))
        taken, others = steps[-1].conclusion.parts[1].parts
        assert isinstance(others, Bind)
        if inside := context.deduce(taken.parts[0]):
            steps.append(inside)
        value, rest = value + (taken.parts[1] if inside else taken), others
    steps += [
        nonnegative_sum(Bind("sum", var, fold.domain, usual, half.conclusion.parts[1]), var, half)
        for half in halves(equation)
    ]
    return context.follows(eq(fold, value), *steps)
