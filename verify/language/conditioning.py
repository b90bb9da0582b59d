"""The rows of the signature for conditioning, independence and named laws.

What is conditioned on is `information`: some random terms, and the `history` of a filtration up to a time.
"""

from __future__ import annotations

from collections.abc import Sequence

from verify.language import vectors
from verify.language.claims import Problem
from verify.language.distributions import DISTRIBUTIONS, LAWS
from verify.language.functions import exp
from verify.language.logic import conj, eq, forall, le, member
from verify.language.signature import (
    Binder,
    Level,
    Operator,
    Spelling,
    almost_surely,
    call,
    declare,
    indices,
    shorthand,
)
from verify.language.sorts import folded, is_formula, is_number, is_random, is_sequence, numbers, sort_of, under_measure
from verify.language.terms import (
    BOOL,
    INT,
    ONE,
    REAL,
    REALS,
    TRUE,
    App,
    Bind,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    subterms,
)

INFORMATION, NAMED_LAW = Sort("field"), Sort("law", item=REAL)
CONDITIONING = ("given", "known", "independent")


def conditions_on(problem: Problem) -> bool:
    is_apart = any(var.sort.chance == "independent" for var in problem.variables)
    return is_apart or any(is_call(part, *CONDITIONING) for part in _parts(problem))


def names_a_law(problem: Problem) -> bool:
    return any(is_call(part, "follows", "normal_vector") for part in _parts(problem))


def _parts(problem: Problem) -> list[Term]:
    is_of_chance = any(var.sort.chance for var in problem.variables)
    return list(subterms(*problem.hypotheses, problem.conclusion)) if is_of_chance else []


def _information(args: Sequence[Term]) -> Sort | None:
    fits = (is_number(arg) or is_formula(arg) or is_sequence(arg) or sort_of(arg) == INFORMATION for arg in args)
    return INFORMATION if args and all(fits) else None


def _history(args: Sequence[Term]) -> Sort | None:
    return INFORMATION if len(args) == 2 and is_sequence(args[0]) and is_number(args[1]) else None


def _are_fields(args: Sequence[Term]) -> bool:
    return bool(args) and all(sort_of(arg) == INFORMATION for arg in args)


def _of_two_fields(args: Sequence[Term]) -> Sort | None:
    return BOOL if len(args) == 2 and _are_fields(args) else None


def _joined(parts: Sequence[Term]) -> Sort | None:
    *head, field = parts
    return INFORMATION if folded([*head, head[0]]) and _are_fields([field]) else None


def _conditioned(args: Sequence[Term]) -> Sort | None:
    return Sort("measure") if len(args) == 2 and _are_fields(args[:1]) and is_number(args[1]) else None


def _has_law(args: Sequence[Term]) -> Sort | None:
    return BOOL if len(args) == 2 and is_binder(args[0], "distribution") and is_call(args[1], *LAWS) else None


def _entry_by_entry(value: Term, field: Term) -> Term | None:
    return vectors.entrywise(lambda a: app("given", a, field), value, scalars=[field]) if is_sequence(value) else None


def _given(args: Sequence[Term]) -> Sort | None:
    if len(args) != 2 or sort_of(args[1]) != INFORMATION or vectors.axes(args[0]) is None:
        return None
    return sort_of(_entry_by_entry(*args) or args[0] / 2)


def _follows(args: Sequence[Term]) -> Sort | None:
    return BOOL if len(args) == 2 and is_number(args[0]) and is_call(args[1], *LAWS) else None


def _subgaussian(value: Term, scale: Term) -> Term:
    lam = fresh(Var("lam"), value.free | scale.free)
    return forall(lam, REALS, le(app("E", exp(lam * (value - app("E", value)))), exp(lam**2 * scale**2 / 2)))


def _fits_subgaussian(*args: Term) -> bool:
    return len(args) == 2 and all(map(is_number, args)) and not is_random(args[1])


def _fits_normal_vector(*args: Term) -> bool:
    if len(args) != 3 or not (
        vectors.is_vector(args[0]) and vectors.are_alike(*args[:2]) and sort_of(args[0]).low is ONE
    ):
        return False
    axes = vectors.axes(args[2]) or []
    return len(axes) == 2 and all(vectors.same_range(axis, sort_of(args[0])) for axis in axes)


def _normal_vector(x: Term, centre: Term, spread: Term) -> Term:
    """Every linear form is normal. That much implies the rest, which is there for the prover."""
    taken, span, entry = x.free | centre.free | spread.free, indices(x), vectors.entry
    i, j, u = (
        fresh(Var("i", INT), taken),
        fresh(Var("j", INT), taken),
        fresh(Var("u", vectors.of_sizes(span.args[1])), taken),
    )
    variance = Bind("sum", i, span, TRUE, Bind("sum", j, span, TRUE, entry(u, i) * entry(spread, i, j) * entry(u, j)))
    forms = app("follows", app("dot", u, x), app("normal law", app("dot", u, centre), variance))
    entries = app("follows", entry(x, i), app("normal law", entry(centre, i), entry(spread, i, i)))
    covariance = eq(app("E", entry(x, i) * entry(x, j)), entry(spread, i, j) + entry(centre, i) * entry(centre, j))
    pairs = forall(i, span, forall(j, span, covariance))
    return conj(forall(i, span, entries), pairs, forall(u, app("vec", span.args[1]), forms))


def _all_almost_surely(args: Sequence[Term], have_values: Sequence[Term]) -> Term:
    return almost_surely(args, [conj(*have_values)])


def _relation(text: str, latex: str) -> tuple[Spelling, Spelling]:
    return Spelling(text, Level.RELATION, (Level.RANGE,)), Spelling(latex, Level.RELATION, (Level.RANGE,))


declare(
    {
        "information": Operator(_information, Spelling("[{all}]"), Spelling("{all}")),
        "history": Operator(
            _history, Spelling("{0}[{1}]"), Spelling("{0}_{{{1}}}"), lambda whole, time: member(time, indices(whole))
        ),
        "given": Operator(
            _given,
            Spelling("E({0} given {1})"),
            Spelling(r"\mathbb{{E}}\left[{0} \mid {1}\right]"),
            needs=_all_almost_surely,
            definition=_entry_by_entry,
            is_shorthand=True,
        ),
        "known": Operator(_of_two_fields, *call("known"), needs=_all_almost_surely),
        "independent": Operator(_of_two_fields, *call("independent"), needs=_all_almost_surely),
        "follows": Operator(_follows, *_relation("{0} ~ {1}", r"{0} \sim {1}"), needs=_all_almost_surely),
        "normal_vector": shorthand(
            _fits_normal_vector,
            _normal_vector,
            *_relation("{0} ~ normal({1}, {2})", r"{0} \sim \mathcal{{N}}({1}, {2})"),
        ),
        "subgaussian": shorthand(_fits_subgaussian, _subgaussian, *call("subgaussian")),
        # The kernel's, which `kernel/outcomes.py` makes of those above
        "generated": Binder(under_measure(INFORMATION), "generated({})"),
        "joined": Binder(_joined, "joined({})"),
        "together": Operator(lambda args: INFORMATION if _are_fields(args) else None, *call("together")),
        "within": Operator(_of_two_fields, *call("known")),
        "apart": Operator(_of_two_fields, *call("independent")),
        "conditioned": Operator(_conditioned, *call("conditioned")),
        "distribution": Binder(under_measure(NAMED_LAW), "distribution({})"),
        "has_law": Operator(_has_law, *_relation("{0} ~ {1}", r"{0} \sim {1}")),
        **{
            f"{name} law": Operator(
                numbers(row.arity, NAMED_LAW), *call(name, r"\mathcal{{N}}" if name == "normal" else ""), row.domain
            )
            for name, row in DISTRIBUTIONS.items()
        },
    }
)


def information(*terms: Term) -> App:
    return App("information", terms)
