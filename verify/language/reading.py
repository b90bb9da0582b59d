"""Reading files, texts and single expressions into claims. Nothing here runs code or writes a file."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verify.language.claims import Claim, Document, Place
from verify.language.drafts import Draft
from verify.language.embedding import load, source_of
from verify.language.errors import InputError
from verify.language.layout import bare_formula, outline
from verify.language.linking import ClaimFile
from verify.language.source import Source
from verify.language.terms import Term
from verify.language.tex.roots import Roots

EXPRESSION_FILE = "<expression>"


def read_file(path: str | os.PathLike[str], roots: Roots | None = None) -> Document:
    """The claims that stand in this file. `roots` saves reading a paper again for each of its chapters."""
    path = Path(os.path.realpath(path))
    return ClaimFile(load(path), str(path), roots=roots).document()


def read_text(text: str, file: str = "<text>") -> Document:
    """The ending of `file` says what kind of text it is, and `use` looks in its folder."""
    return ClaimFile(text, file).document()


def with_proof(claim: Claim, block: str) -> Claim:
    """The claim as it would be read with this `proof` block under it. `proof` is its line 2."""
    file = claim.place.file
    home = ClaimFile(load(Path(file)) if os.path.isfile(file) else claim.source, file)
    text = "claim proved " + "\n  ".join(["", *block.split("\n")])
    (heading,) = outline(Source("<proof>", text, text))
    read = home.with_proof(claim.name, heading.block[0]) if home.has(claim.name) else None
    if read is None or (read.problem.hypotheses, read.conclusion.formula) != (
        claim.problem.hypotheses,
        claim.conclusion.formula,
    ):
        raise InputError(Place(file, 0), f"`{claim.name}` is no longer what it was when it was checked")
    return read


def read_expression(show: str, assume: Sequence[str] = (), let: Sequence[str] = ()) -> Claim:
    lines = [*(f"let {text}" for text in let), *(f"assume {text}" for text in assume), f"show {show}"]
    claim = read_text(_claim_text(lines), EXPRESSION_FILE).claims[0]
    # In a single formula, a name that occurs once is the rule.
    return replace(claim, warnings=tuple((place, text) for place, text in claim.warnings if "a typo" not in text))


def read_term(text: str, let: Sequence[str] = (), origin: str = "<text>") -> Term:
    """A number, such as the value of an option. `origin` names it in errors."""
    from verify.language.assembly import declaring

    (heading,) = outline(source_of(_claim_text([f"let {names}" for names in let]), EXPRESSION_FILE))
    flat = on_one_line(text)
    node, *rest = bare_formula(Source(origin, flat, flat)).parts
    if rest:
        raise rest[0].error("a number has no limit")
    return declaring(Draft(heading, tuple(heading.block))).number(node, {})


def _claim_text(lines: Sequence[str]) -> str:
    return "\n  ".join(["claim expression", *map(on_one_line, lines)])


def on_one_line(text: str) -> str:
    """Comments go first, or one would swallow the lines after it."""
    return " ".join(re.sub(r"(\$[^$]+\$)|#.*", r"\1", text).split())
