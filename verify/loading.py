"""What the doors take in: files, of which a bad one does not hide the others, and settings."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lemmacheck.files import SUFFIXES, files_in
from verify.checker.options import Options
from verify.language.claims import Claim, Document, Place
from verify.language.errors import InputError
from verify.output.refusals import as_input_error, refusal

LONGEST_TIMEOUT = 10**6
_WHERE_CLAIMS_STAND = (
    "Claims stand in .claims files, in fenced `claim` blocks of .md, .qmd, .Rmd and .ipynb files,"
    " and on `%:` lines of .tex files."
)


@dataclass
class Loaded:
    documents: list[Document] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    without_claims: list[str] = field(default_factory=list)  # of the paths that were given

    @property
    def claims(self) -> list[Claim]:
        return [claim for document in self.documents for claim in document.claims]

    def matching(self, texts: Sequence[str]) -> Loaded:
        """Keeps the claims that have one of the texts in their name or title. A text that fits none is an error."""
        if not texts or not self.claims:
            return self
        picked: set[Claim] = set()
        errors = list(self.errors)
        for text in texts:
            fitting = {claim for claim in self.claims if text.casefold() in f"{claim.name}\n{claim.title}".casefold()}
            if not fitting:
                errors.append(refusal(f"no claim has {text!r} in its name or title"))
            picked |= fitting
        documents = [
            replace(document, claims=tuple(claim for claim in document.claims if claim in picked))
            for document in self.documents
        ]
        return replace(self, documents=documents, errors=errors)


def load(paths: Sequence[str | Path]) -> Loaded:
    """Finding no claim at all is an error too."""
    loaded = Loaded()
    read: dict[str, Document | None] = {}  # by real path; None for a bad file
    for path in map(Path, paths):
        files = files_in(path, lambda error: loaded.errors.append(as_input_error(error))) if path.is_dir() else [path]
        for file in files:
            if (real := os.path.realpath(file)) not in read:
                read[real] = None
                with _noting_errors(loaded, file):
                    read[real] = document_in(file, is_named=file == path)
        documents = [read[os.path.realpath(file)] for file in files]
        if all(document and not document.claims for document in documents):
            loaded.without_claims.append(str(path))
    loaded.documents = list(filter(None, read.values()))
    if not loaded.claims and not loaded.errors:
        loaded.errors.append(refusal(f"no claim found in {', '.join(map(str, paths))}", remedy=_WHERE_CLAIMS_STAND))
        loaded.without_claims.clear()
    return loaded


def document_in(file: Path, is_named: bool) -> Document:
    """A file with an unknown ending is read, as a `.claims` file, only if the user named it."""
    from verify.language.reading import read_file

    if not os.path.exists(file):
        raise InputError(Place(str(file), 0), "no such file or folder")
    if not is_named and file.suffix.lower() not in SUFFIXES:
        message = f"this file has a claim, which would be skipped because of the ending {file.suffix}"
        raise InputError(Place(str(file), 0), message, remedy=f"Rename it. {_WHERE_CLAIMS_STAND}")
    return read_file(file)


def options_from(timeout: float | str, seed: int | str, only: Any = None) -> Options:
    """Every door's settings pass through here."""
    if only not in ("prove", "search", None):
        raise refusal(f"`only` must be 'prove' or 'search', not {only!r}")
    if not str(seed).isdecimal() or int(seed) >= 2**64:
        raise refusal(f"the seed must be a whole number from 0 to 2^64 - 1, not {seed}")
    with suppress(ValueError, TypeError):
        if 0 < float(timeout) <= LONGEST_TIMEOUT:
            return Options(float(timeout), int(seed), only)
    raise refusal(f"the timeout must be a number of seconds above 0 and at most {LONGEST_TIMEOUT:,}, not {timeout}")


@contextmanager
def _noting_errors(loaded: Loaded, path: str | Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        problem = as_input_error(error, Place(str(path), 0))
        if str(problem) not in map(str, loaded.errors):  # each file that uses a bad one gives the same error
            loaded.errors.append(problem)
