"""The course of a review, from the paper's path to the files that are written, for the command and for Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from os import PathLike
from pathlib import Path

from verify.language.claims import Place
from verify.language.embedding import is_paper
from verify.language.errors import InputError
from verify.language.tex.paper import read_paper
from verify.output.cautions import Caution
from verify.output.saving import replacing
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.schedule import findings_on
from verify.runner.pool import Pool

Warn = Callable[[Caution], object]


def reviewed(
    file: str,
    pool: Pool,
    warn: Warn,
    output: str | PathLike[str] | None = None,
    claims: str | PathLike[str] | None = None,
    start_progress: Callable[[int], Callable[[], object]] = lambda total: lambda: None,
) -> list[Finding]:
    if not is_paper(file):
        raise InputError(Place(file, 0), "this is not a .tex file", remedy="Name the file that LaTeX is run on.")
    if claims and (trouble := _trouble(Path(claims))):
        raise InputError(Place(str(claims), 0), f"the claims cannot be written here: {trouble}")
    with replacing(Path(output)) if output else nullcontext() as page:
        pool.warm_up(pool.size)
        paper = read_paper(file)
        if paper.left_out:  # a supplement that is switched off is still the author's
            paper = read_paper(file, also=paper.left_out)
        for warning in paper.warnings:
            warn(Caution(warning.place, warning.message))
        links = list(links_of(paper))
        if not links:
            warn(Caution(Place(file, 0), "no displayed equation or inequality was found"))
        findings = findings_on(links, pool, start_progress(len(links)))
        for finding in findings:
            if finding.failure:
                warn(Caution(Place(finding.file, finding.line), f"this link was not examined: {finding.failure}"))
        if page:
            from verify.output.review import review_page

            page.write(review_page(paper, links, findings))
    if claims:
        _write_claims(Path(claims), findings, pool, warn)
    return findings


def _trouble(path: Path) -> str:
    if path.suffix != ".claims":
        return "the name must end in .claims"
    if path.exists():
        return "the file exists, and may have been edited"
    return "" if path.parent.is_dir() else "its folder does not exist"


def _write_claims(path: Path, findings: Sequence[Finding], pool: Pool, warn: Warn) -> None:
    from verify.reviews.claims import as_claims

    texts, left_out = as_claims(findings, pool)
    for finding in left_out:
        warn(Caution(Place(finding.file, finding.line), "this link is left out: as a claim by itself it did not pass"))
    if texts:
        with path.open("x", encoding="utf-8") as file:
            file.write("\n\n".join(texts) + "\n")
    else:
        warn(Caution(Place(str(path), 0), "not written, since no link gave a claim"))
