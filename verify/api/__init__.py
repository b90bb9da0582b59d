"""The Python API. `verify` exports all of it."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lemmacheck import ClaimWarning
from verify import explainer, jobs, loading
from verify.api.answers import Checked, ClosedForm, Explained, Results, Review
from verify.api.questions import Formula, Formulas, Lines, as_claim, derivation_claim, listed, symbols_in
from verify.api.workers import borrowed_pool, run, shared_pool, warn
from verify.checker.options import Options
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.output.cautions import nothing_in
from verify.output.explanations import why_none
from verify.output.refusals import refusal
from verify.output.saving import replacing
from verify.results import Explanation
from verify.runner.runs import CHECK
from verify.settings import options_from

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from verify.audits.costs import CostSource, Quantity
    from verify.audits.grid import GridCoverage

__all__ = ["Checked", "Claim", "ClaimWarning", "ClosedForm", "Explained", "InputError", "Results", "Review"]


def check(
    claim: Claim | Formula,
    assume: Formulas = (),
    let: Lines = (),
    *,
    timeout: float | None = None,
    effort: int = 1,
    seed: int = 0,
    only: Literal["prove", "search"] | None = None,
) -> Checked:
    """Proves or refutes one claim.

    `claim` is a formula, as text or in SymPy; the text of a whole claim; or a `Claim` from `load`. A formula takes
    its hypotheses from `assume` and from its symbols' assumptions, and its types from `let`, as in `"n: int"`.
    """
    return _checked(claim, assume, let, options_from(timeout, effort, seed, only), jobs.CHECK_AND_REPAIR)


def audit(
    claim: Claim | Formula,
    assume: Formulas = (),
    let: Lines = (),
    *,
    timeout: float | None = None,
    effort: int = 1,
    seed: int = 0,
) -> Checked:
    """Like `check`, and the result's `audit` says which hypotheses the claim needs and how sharp it is."""
    return _checked(claim, assume, let, options_from(timeout, effort, seed), jobs.AUDIT)


def explain(
    claim: Claim | Formula, assume: Formulas = (), let: Lines = (), *, timeout: float | None = None, effort: int = 1
) -> Explained:
    """Checks one claim as `check` does, and writes its proof as a `proof` block and as LaTeX."""
    options = options_from(timeout, effort, 0)
    result = _checked(claim, assume, let, options, CHECK)
    with borrowed_pool() as pool:
        found = explainer.explanations(pool, [result.claim], [result], options)
    return Explained(result, found.get(result.claim) or Explanation(remark=why_none(result, None)))


def _checked(claim: Claim | Formula, assume: Formulas, let: Lines, options: Options, job: str) -> Checked:
    hypotheses = listed(assume)
    return run([as_claim(claim, hypotheses, let)], options, job, symbols_in(claim, *hypotheses))[0]


def load(path: str | PathLike[str]) -> dict[str, Claim]:
    """The claims and facts of a file, and of those that a paper includes, by name."""
    named: dict[str, Claim] = {}
    for claim in loading.claims_in(Path(path), is_named=True):
        if (first := named.setdefault(claim.name, claim)) is not claim:
            message = f"the name `{claim.name}` is repeated: {first.place.file} already has it"
            raise InputError(claim.place, message, remedy="Rename one of the two claims.")
    return named


def check_all(
    *sources: str | PathLike[str] | Claim,
    timeout: float | None = None,
    effort: int = 1,
    seed: int = 0,
    only: Literal["prove", "search"] | None = None,
) -> Results:
    """Checks files, folders and loaded claims, on all cores."""
    claims: list[Claim] = []
    for source in sources:
        if isinstance(source, Claim):
            claims.append(source)
        else:
            claims += _loaded([source]).claims
    if not claims:
        raise refusal("there is nothing to check", "Give `check_all` a file, a folder or a claim.")
    return Results(run(claims, options_from(timeout, effort, seed, only), jobs.CHECK_AND_REPAIR))


def report(
    *paths: str | PathLike[str],
    output: str | PathLike[str],
    audit: bool = False,
    timeout: float | None = None,
    effort: int = 1,
    seed: int = 0,
) -> Results:
    """Checks files and folders, and writes the HTML page of `verify report`."""
    from verify.output.report import report_page

    loaded, options = _loaded(paths or ["."]), options_from(timeout, effort, seed)
    with replacing(Path(output)) as file:
        results = Results(run(loaded.claims, options, jobs.AUDIT if audit else jobs.CHECK_AND_REPAIR))
        pictures = jobs.pictures(shared_pool(), loaded.claims, results)
        explained = explainer.explanations(shared_pool(), loaded.claims, results, options)
        file.write(report_page(loaded.documents, results, pictures, explained=explained))
    return results


def review(
    paper: str | PathLike[str], *, output: str | PathLike[str] | None = None, claims: str | PathLike[str] | None = None
) -> Review:
    """Gives each link of a LaTeX paper's displays a status. `output` and `claims` name files, as for the command."""
    from verify.reviewer import reviewed

    with borrowed_pool() as pool:
        return Review(reviewed(fspath(paper), pool, lambda caution: warn([caution]), output, claims))


def _loaded(paths: Iterable[str | PathLike[str]]) -> loading.Loaded:
    loaded = loading.load([fspath(path) for path in paths])
    if loaded.errors:
        first, *others = loaded.errors
        for other in others:
            first.add_note(str(other))
        raise first
    warn(map(nothing_in, loaded.without_claims))
    return loaded


def closed_form(
    unknown: Formula,
    *,
    solving: Formula | None = None,
    minimizing: Formula | None = None,
    maximizing: Formula | None = None,
    least: Formula | None = None,
    greatest: Formula | None = None,
    where: Formulas = (),
    assume: Formulas = (),
    let: Lines = (),
    timeout: float | None = None,
    effort: int = 1,
) -> ClosedForm:
    """Derives `unknown` from one defining property, as a `derive` line does, and gives its value in SymPy.

    `least` and `greatest` take what follows `such that`. `where` restricts the unknown, and `assume` the rest.
    """
    kinds = {
        "solving": solving,
        "minimizing": minimizing,
        "maximizing": maximizing,
        "least": least,
        "greatest": greatest,
    }
    given = [(kind, target) for kind, target in kinds.items() if target is not None]
    if len(given) != 1:
        raise refusal(f"`closed_form` takes exactly one of {', '.join(kinds)}")
    claim, symbols = derivation_claim(unknown, *given[0], where, assume, let)
    return ClosedForm.of(run([claim], options_from(timeout, effort, 0), jobs.CHECK_AND_REPAIR)[0], symbols)


def values(claim: Claim | Formula, assume: Formulas = (), let: Lines = ()) -> SearchStrategy[Any]:
    """A Hypothesis strategy for values of the claim's variables that satisfy its hypotheses."""
    from verify import search

    return search.values(as_claim(claim, assume, let).problem)


def grid(
    scales: int,
    grid: Iterable[int] | None = None,
    *,
    ratio: Quantity | None = None,
    factor: Quantity | None = None,
    cost: CostSource = "m",
    rounding: Literal["ceil", "floor", "nearest"] = "ceil",
) -> GridCoverage:
    """The least factor within which a grid covers the scales `1..scales`, with the worst scale and the table.

    The grid is listed; or it is the rounded powers of `ratio`; or it is the smallest one that achieves `factor`.
    `cost` is a term in `m`, a function of the scale, or a list.
    """
    from verify.api.grids import ShownCoverage
    from verify.audits.grid import cover, rounded_powers, smallest_grid

    if sum(choice is not None for choice in (grid, ratio, factor)) != 1:
        raise refusal("give exactly one of grid, ratio and factor")
    if ratio is not None:
        grid = rounded_powers(scales, ratio, rounding)
    elif factor is not None:
        grid = smallest_grid(scales, factor, cost)
    assert grid is not None
    return ShownCoverage(**vars(cover(scales, grid, cost)))
