"""What must be proved before a derived name may stand for a closed form. Where the form came from does not matter."""

from __future__ import annotations

from dataclasses import dataclass

from verify.kernel.theorems import Refused
from verify.language.claims import Derivation, Limit, Problem
from verify.language.definedness import defined
from verify.language.logic import body_at, conj, conjuncts, disj, eq, exists, lt, member, ne, negate
from verify.language.sorts import includes, is_integer, is_random, sort_of
from verify.language.terms import INTS, REALS, Bind, Num, Term, is_call, substitute, variables


@dataclass(frozen=True)
class Escape:
    """Where the property of a `least` or `greatest` fails for every better constant.

    `values` are those of its outermost `all`s, from the outside in. With a limit, they are a path in its variable.
    """

    values: tuple[Term, ...] = ()
    limit: Limit | None = None


@dataclass(frozen=True)
class Obligations:
    qualifies: Problem  # the closed form is defined, meets `where`, and has the property
    unrivalled: Problem  # no other value is a solution, or as good an optimum, or a better constant


def obligations(setting: Problem, derivation: Derivation, value: Term, escape: Escape | None = None) -> Obligations:
    """`setting` gives the variables and hypotheses that `value` may rest on; its conclusion is not read."""
    x, kind, target, side = derivation.var, derivation.kind, derivation.target, derivation.side
    known = set(setting.variables)
    if derivation.is_uniform:
        raise Refused(f"{x} is one number for all values, which other obligations decide")
    if x in known or not known.issuperset(variables(value, *setting.hypotheses)):
        raise Refused(f"the value of {x} may rest only on the claim's other variables")
    escape = escape or Escape()
    if any(map(is_random, (value, *escape.values))) or not includes(x.sort, sort_of(value)):
        raise Refused(f"{value} is not of the type of {x}, or is random")

    def at_value(term: Term) -> Term:
        return substitute(term, {x: value})

    def among_rivals(hypotheses: tuple[Term, ...], conclusion: Term, limit: Limit | None = None) -> Problem:
        names = (*setting.variables, x, limit.var) if limit else (*setting.variables, x)
        return Problem(names, (*setting.hypotheses, *conjuncts(side), *hypotheses), conclusion, limit)

    if kind == "solving":
        has_property, unrivalled = target, among_rivals((target,), eq(x, value))
    elif kind in ("minimizing", "maximizing"):
        worse = lt(at_value(target), target) if kind == "minimizing" else lt(target, at_value(target))
        has_property = defined(target)
        unrivalled = among_rivals((*conjuncts(has_property), ne(x, value)), worse)
    else:
        if escape.limit and escape.limit.var in {x, *known, *target.free, *side.free}:
            raise Refused(f"the path's variable {escape.limit.var} is not new")
        if escape.limit and escape.limit.target == "0+" and is_integer(escape.limit.var):
            raise Refused("no path of integers tends to 0")
        if not known.issuperset(set(variables(*escape.values)) - {x, escape.limit and escape.limit.var}):
            raise Refused("an escape may rest only on the claim's variables and its own")
        better = lt(x, value) if kind == "least" else lt(value, x)
        has_property, unrivalled = target, among_rivals((better,), _fails(target, escape.values), escape.limit)
    qualifies = conj(defined(value), at_value(side), at_value(has_property))
    return Obligations(Problem(setting.variables, setting.hypotheses, qualifies), unrivalled)


def uniform_obligations(setting: Problem, derivation: Derivation, value: Num) -> Obligations:
    """For the best number that serves at all values of the variables.

    `qualifies` must be proved, and `unrivalled` refuted: at its counterexample, every better number fails.
    """
    x, target, side = derivation.var, derivation.target, derivation.side
    if derivation.kind not in ("least", "greatest") or x in variables(*setting.variables, *setting.hypotheses):
        raise Refused(f"{x} is no constant of a bound")
    if value.free or not side.free <= {x} or not includes(x.sort, sort_of(value)):
        raise Refused(f"{x} and its range may rest on no variable")
    better = lt(x, value) if derivation.kind == "least" else lt(value, x)
    rival = exists(x, INTS if is_integer(x) else REALS, conj(better, side, target))
    conclusions = substitute(conj(side, target), {x: value}), rival
    return Obligations(*(Problem(setting.variables, setting.hypotheses, each) for each in conclusions))


def _fails(formula: Term, values: tuple[Term, ...]) -> Term:
    """A formula that, where it is true, shows `formula` to be false or to have no value."""
    if len(parts := conjuncts(formula)) > 1:
        return disj(*(_fails(part, values) for part in parts))
    if is_call(formula, "implies"):
        return conj(formula.args[0], _fails(formula.args[1], values))
    if values and isinstance(formula, Bind) and formula.op == "all":
        value, domain = values[0], formula.domain
        fits = defined(value) if domain is REALS or (domain is INTS and is_integer(value)) else member(value, domain)
        passes = substitute(formula.condition, {formula.var: value})
        return conj(fits, passes, _fails(body_at(formula, value), values[1:]))
    return disj(negate(defined(formula)), negate(formula))
