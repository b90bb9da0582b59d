"""Settled links as a file of claims, so that pytest goes on checking them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from verify.checker.options import Options
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.printing import show, show_sort
from verify.language.reading import read_text
from verify.language.terms import Term, Var, fresh, names_in, substitute, variables
from verify.reviews.findings import Finding
from verify.runner.pool import Pool
from verify.runner.runs import Runner


def as_claims(findings: Sequence[Finding], pool: Pool) -> tuple[list[str], list[Finding]]:
    """The text of each claim that passes as it is written, and the settled links that gave none."""
    settled = [finding for finding in findings if finding.problem]
    claims = {finding.number: claim for finding in settled if (claim := _read("\n".join(_lines(finding))))}
    results = Runner(pool, Options()).run([claim for _, claim in claims.values()])
    passed = {number: text for (number, (text, _)), result in zip(claims.items(), results) if result.passed}
    return list(passed.values()), [finding for finding in settled if finding.number not in passed]


def _read(text: str) -> tuple[str, Claim] | None:
    try:
        return text, read_text(text).claims[0]
    except InputError:
        return None


def _lines(finding: Finding) -> Iterator[str]:
    assert finding.problem
    formulas = [*finding.problem.hypotheses, finding.problem.conclusion]
    for var in finding.problem.variables[::-1]:  # a type's range is renamed after the variable of that type
        formulas = _with_plain_name(var, formulas)
    file = re.sub(r"[^\w.-]", "_", PurePath(finding.file).name)
    yield f'claim link_{finding.number + 1} "{file}:{finding.line}"'
    if finding.conditions:
        yield f"  # The paper does not state: {' '.join('; '.join(each.text for each in finding.conditions).split())}"
    for var in sorted(variables(*formulas), key=lambda var: len(var.free)):
        yield f"  let {var.name}: {show_sort(var.sort)}"
    yield from (f"  assume {show(hypothesis)}" for hypothesis in formulas[:-1])
    yield f"  show {show(formulas[-1])}"


def _with_plain_name(var: Var, formulas: list[Term]) -> list[Term]:
    if re.fullmatch(r"[a-zA-Z]\w*'*", var.name, re.ASCII) and _read(f"claim c\n  let {var.name}: real\n  show 0 < 1"):
        return formulas
    name = "_".join([*re.findall("[a-zA-Z][a-zA-Z0-9]*", var.name), "value"])
    renamed = fresh(Var(name, var.sort), names_in(*formulas))
    return [substitute(formula, {var: renamed}) for formula in formulas]
