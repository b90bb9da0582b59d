"""Statements that are well formed, but that their authors nearly always mean otherwise. They are bad input."""

from __future__ import annotations

import re
from collections.abc import Iterable

from verify.language.latex.ranges import runs_downwards
from verify.language.logic import COMPARISONS, conjuncts
from verify.language.namespace import Namespace
from verify.language.sorts import is_formula, is_number, is_random
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import REALS, ZERO, App, Bind, Term, Var, as_term, is_call, substitute, subterms, variables

_MEANS = ("E", "P", "Var", "Cov")
_INFINITIES = ("inf", "infinity", "infty")
_TOLERANCES = ("eps", "epsilon", "delta", "tol")
_RANDOM_NAME = re.compile(r"([WXYZ]|xi|noise)(hat|bar|tilde|'|[0-9])*(_[0-9a-z])?")


def check_idioms(formula: Term, node: Node, names: Namespace, is_assumed: bool) -> None:
    for written in (node, *(definition.body for definition in names.definitions.values())):
        _check_ranges(written, names)
    defined = set(subterms(*names.values.values()))  # a `define` may give a name the value `e`
    assumed = conjuncts(formula) if is_assumed else []
    for part in subterms(formula):
        _check_declared(part, node, names, is_assumed=part in assumed)
        if is_assumed and is_call(part, "known"):
            _check_known(part, node)
        for constant in _mistaken_constants(part, is_assumed):
            if constant not in defined:
                message = f"`{constant.op}` is the usual constant here, but `{part}` treats it as a variable"
                raise node.error(message, f"To make it a variable, add `let {constant.op}: real`.")
    _check_outcomes(formula, node)


def check_shadowed(names: Namespace) -> None:
    """After `define w = 2^t`, with no `t` elsewhere in the claim, the `w` under `for t` is meant to vary."""
    bodies = [definition.line.span for definition in names.definitions.values()]
    for variable, use in names.shadowed.items():
        places = names.undeclared.get(variable, {}).values()
        if places and all(any(body.start <= place.start < body.end for body in bodies) for place in places):
            message = f"{use.quoted} can be read in two ways: as varying with this `{variable}`, or as fixed"
            raise use.error(message, f"Write `define {use.value}({variable}) = ...`, or add `let {variable}: real`.")


def _check_ranges(written: Node, names: Namespace) -> None:
    for part in subtrees(written):
        if part.kind == "span" and runs_downwards(*part.parts):
            raise part.error(f"{part.quoted} runs downwards, so it is empty", "Write the smaller end first.")
        unit = re.fullmatch(r"(\w+) +in +(0|-1) *\.\. *1", part.span.text) if part.kind == "comparison" else None
        if unit and unit[1] in names.undeclared:
            message = f"{part.quoted} can be read in two ways: with the integers alone, or with the interval"
            raise part.error(message, "Write a set, such as `{0, 1}`, or two inequalities.")


def _check_declared(part: Term, node: Node, names: Namespace, is_assumed: bool) -> None:
    """An undeclared name is a real number that is not random."""
    if isinstance(part, Var) and part.name in names.undeclared and part.name in _INFINITIES:
        raise node.error(f"`{part.name}` is not a value", "Every number is finite.")
    if is_call(part, *_MEANS) or (is_call(part, *COMPARISONS) and is_random(part)):
        equated = part.args if is_assumed and is_call(part, "eq") else ()  # `S == X + Y` makes the sum constant
        for var in variables(part):
            if var.name in names.undeclared and (var in equated or _RANDOM_NAME.fullmatch(var.name)):
                message = f"`{var.name}` can be read in two ways in `{part}`: as random, or as a constant"
                raise node.error(message, f"Add `let {var.name}: random real` or `let {var.name}: real`.")


def _check_known(known: App, node: Node) -> None:
    """What is a function of something that it is independent of is a constant."""
    averaged = {mean: ZERO for mean in subterms(*known.args) if is_call(mean, "E", "P") and is_number(mean)}
    value, told = ([var for var in variables(substitute(each, averaged)) if var.sort.chance] for each in known.args)
    shares = any(not var.sort.is_sample for var in told)
    for var in value:
        if var not in told and (var.sort.is_sample or not shares):
            sample = var if var.sort.is_sample else next(iter(told), var)
            message = f"`{sample.name}` is independent of all else, so `{known}` can hold only trivially"
            raise node.error(message, f"Declare `{sample.name}` as `random`, and assume `independent(...)` as needed.")


def _mistaken_constants(part: Term, is_assumed: bool) -> list[App]:
    """Whoever writes `abs(e)` or assumes `e > 0` has an error in mind, and `1 - pi` is a probability."""
    suspects: Iterable[Term] = ()
    match part:
        case App("abs", arguments):
            suspects = arguments
        case App("sub", (first, App("pi") as second)) if first is as_term(1):
            suspects = [second]
        case App("eq", (first, second)) if is_assumed and second.free:
            suspects = [first]
            if is_call(second, "add", "sub") and second.args[0].free:  # `y == a*x + e`
                suspects = [first, *(noise for noise in second.args if is_call(noise, "e"))]
        case App("le" | "lt", (error, Var(name))) if name in _TOLERANCES:
            suspects = error.args[:1] if is_call(error, "pow") and not error.free else [error]
        case _ if is_assumed and not part.free and is_call(part, *COMPARISONS, "in"):
            suspects = subterms(part)
    return [suspect for suspect in suspects if is_call(suspect, "e", "pi")]


def _check_outcomes(formula: Term, node: Node) -> None:
    """A random formula is judged outcome by outcome, which a reader does not expect of these."""
    if not is_formula(formula) or not is_random(formula):
        return
    match formula:
        case Bind("any", var, domain) if domain is REALS:
            message = f"`{var.name}` can be read in two ways: as a constant, or as depending on the outcome"
            raise node.error(message, "For a constant, write the random formula as `P(...) == 1`.")
        case App("implies", (premise, result)) if not is_random(result) and _has_mean(result):
            message = f"`{premise}` can be read in two ways: as holding almost surely, or at some outcome"
            raise node.error(message, "Put it in an `assume` line, or write it as `P(...) == 1`.")
        case App(_, parts):
            for part in parts:
                _check_outcomes(part, node)
        case Bind(body=body):
            _check_outcomes(body, node)


def _has_mean(formula: Term) -> bool:
    return any(is_call(part, *_MEANS) for part in subterms(formula))
