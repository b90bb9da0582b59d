"""The limit of a rate, and which variables move with it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.claims import Derivation, Limit
from verify.language.elaboration import Elaborator
from verify.language.logic import RATES, conj, conjuncts, forall, has_rate, le, lt
from verify.language.orders import one_by_one
from verify.language.source import Node
from verify.language.terms import INT, App, Bind, Term, Var, app, fresh, is_call, subterms, variables

_INFINITY = ("oo", "inf", "infinity")


def read_limit(
    node: Node, reader: Elaborator, hypotheses: Sequence[Term], conclusion: Term, derivations: Sequence[Derivation]
) -> Limit:
    var, target = reader.scalar(node.parts[0]), "".join(part.value for part in node.parts[1].parts)
    if target not in (*_INFINITY, "0+"):
        raise node.parts[1].error(f"a limit is `oo` or `0+`, not {node.parts[1].quoted}")
    if target == "0+" and var.sort == INT:
        raise node.error(f"the integer `{var.name}` cannot tend to 0+")
    solved = {derivation.var: derivation.target.free | derivation.side.free for derivation in derivations}
    stated = variables(*hypotheses, conclusion, *(free for frees in solved.values() for free in frees))
    uniform, fixed = (_listed(node.inside(kind), reader, stated) for kind in ("uniform", "fixed"))
    for other in (var, *uniform, *fixed):
        if other in solved:
            remedy = "Name the variables that it is derived from instead."
            raise node.error(f"`{other.name}` is derived, so its value follows from the others", remedy)
    if var in (*uniform, *fixed):
        raise node.error(f"`{var.name}` tends to the limit, so a rate cannot be uniform in it or hold it fixed")
    if both := [other for other in uniform if other in fixed]:
        raise node.error(f"a rate cannot be uniform in `{both[0].name}` and hold it fixed")
    free = [other for other in stated if other is not var and other not in fixed and other not in solved]
    indexed = _indexed_by(var, free, node)
    if var not in stated and not indexed and conclusion.free - {*uniform, *fixed}:
        remedy = f"The variables are {', '.join(other.name for other in stated)}."
        raise node.parts[0].error(f"nothing in the claim depends on `{var.name}`", remedy)
    uniform = list(dict.fromkeys([*uniform, *indexed]))
    suspects = {other for other in free if _may_be_indexed_by(var, other)} | _bounded_alone(var, conclusion)
    sources = {other: other.free for other in stated} | solved
    premises = [part.args[0] for part in subterms(conclusion) if is_call(part, "implies") and has_rate(part)]
    moving = _moving({var, *indexed, *suspects.intersection(free)}, [*hypotheses, *premises], sources, fixed)
    tied = [other for other in free if other in moving and other not in uniform]
    return Limit(var, "0+" if target == "0+" else "oo", tuple(uniform), tuple(fixed), tuple(tied))


def read_dependence(node: Node | None, reader: Elaborator, stated: Sequence[Var]) -> Limit:
    """`depending on p, q`. A constant that serves everywhere is that of a rate which is uniform in all the rest."""
    fixed = _listed(node.parts if node else (), reader, stated)
    uniform = tuple(var for var in stated if var not in (*fixed, *reader.constants))
    return Limit(
        fresh(Var("n"), [*stated, *map(Var, reader.mentioned())]), "oo", uniform, tuple(fixed), is_implicit=True
    )


def with_constants(hypothesis: Term, reader: Elaborator) -> Term:
    """With a new variable for the constant of each `lesssim`."""
    names, constants = reader.names, list[Var]()

    def spelt(formula: Term) -> Term:
        match formula:
            case App("lesssim", (a, b)):
                constants.append(constant := fresh(Var("C1"), map(Var, [*names.values, *reader.mentioned()])))
                names.values[constant.name] = constant
                return le(a, constant * b)
            case App("gtrsim" | "asymp"):
                return conj(*map(spelt, one_by_one(formula)))
            case App("and", parts):
                return App("and", tuple(map(spelt, parts)))
            case App("implies", (premise, then)):
                return app("implies", premise, spelt(then))
            case Bind("all", var, domain, condition, body):
                return forall(var, domain, spelt(body), condition)
        return formula

    formula = spelt(hypothesis)
    reader.constants += constants
    return conj(*(lt(0, constant) for constant in constants), formula) if constants else hypothesis


def _listed(lists: Sequence[Node], reader: Elaborator, stated: Sequence[Var]) -> list[Var]:
    """A misspelt name would leave the variable that was meant in its old role."""
    found = {reader.variable(part): part for names in lists for part in names.parts}
    for var, part in found.items():
        if var not in stated:
            remedy = f"The variables are {', '.join(other.name for other in stated) or 'none'}."
            raise part.error(f"the claim has no variable `{var.name}`", remedy)
    return list(found)


def _subscripts(var: Var) -> list[str]:
    """`x_t_plus_1` has `t` and `plus`, and `f(2n)`, whose name is `f_of_2n`, has `of` and `n`."""
    return re.findall(r"[^\W\d_]+", var.name.partition("_")[2])


def _indexed_by(limit_var: Var, free: Sequence[Var], node: Node) -> list[Var]:
    """The likes of `R_T` and `f(n)`: terms of an unknown sequence, which may take any course."""
    name = limit_var.name.replace("'", "_prime")
    indexed = [var for var in free if name in _subscripts(var) or f"_{name}_" in f"{var.name}_"]
    for var in indexed:
        stem = var.name.partition("_")[0]
        for other in indexed:
            if other is not var and other.name.partition("_")[0] == stem:
                message = f"`{var.name}` and `{other.name}` may be terms of one sequence, which would relate them"
                raise node.error(message, f"Declare `{stem}` as a sequence, or give them different letters.")
    return indexed


def _may_be_indexed_by(limit_var: Var, var: Var) -> bool:
    """`a_nk` may have two indices or a tag, `RT` may be `R_T`, and an estimate such as `muhat` has a sample size."""
    index, name = re.escape(limit_var.name), var.name
    is_in_subscript = any(
        re.fullmatch(f".?{index}|{index}.?|[ijk]+{index}|{index}[ijk]+", word) and word != "of"
        for word in _subscripts(var)
    )
    is_glued = re.fullmatch(f".{index}", name) or (limit_var.name.isupper() and name.endswith(limit_var.name))
    return bool(is_in_subscript or is_glued or re.match(r"[^_]+(hat|bar)(_|$)|(hat|bar)_.", name))


def _bounded_alone(limit_var: Var, conclusion: Term) -> set[Var]:
    """Nobody gives a rate for what stays put: in `regret == O(sqrt(T))`, the left side must move."""
    sides = [part.args[0] for part in subterms(conclusion) if is_call(part, *RATES)]
    return {var for side in sides if limit_var not in side.free for var in side.free}


def _moving(
    seeds: set[Var], hypotheses: Sequence[Term], sources: dict[Var, frozenset[Var]], fixed: Sequence[Var]
) -> set[Var]:
    """All that the hypotheses, the types and the derivations tie to these variables, directly or not."""
    ties = [part.free for hypothesis in hypotheses for part in conjuncts(hypothesis)]
    moving: set[Var] = set()
    while moving != seeds:
        moving = set(seeds)
        seeds = seeds.union(*(tie for tie in ties if tie & moving))
        seeds |= {var for var in sources if sources[var] & moving}
        seeds -= set(fixed)
    return moving
