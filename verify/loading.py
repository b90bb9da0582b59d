"""What the doors take in: files, of which a bad one does not hide the others, and settings."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lemmacheck.files import MARKDOWN, SUFFIXES, files_in, may_hold_claims, with_children
from verify.language.claims import Claim, Document, Place
from verify.language.embedding import is_paper
from verify.language.errors import InputError
from verify.language.tex.roots import Roots
from verify.output.refusals import as_input_error, refusal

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
    roots = Roots()
    found: list[tuple[Path, list[Path]]] = []
    for path in map(Path, paths):  # every root is read before any chapter
        files = files_in(path, lambda error: loaded.errors.append(as_input_error(error))) if path.is_dir() else [path]
        found.append((path, [part for file in files for part in _with_included(file, roots)]))
    read: dict[str, Document | None] = {}  # by real path; None for a bad file
    for path, files in found:
        for file in files:
            if (real := os.path.realpath(file)) not in read:
                read[real] = None
                with _noting_errors(loaded, file):
                    read[real] = _document_in(file, file == path, roots)
        documents = [read[os.path.realpath(file)] for file in files]
        if all(document and not document.claims for document in documents):
            loaded.without_claims.append(str(path))
    loaded.documents = list(filter(None, read.values()))
    if not loaded.claims and not loaded.errors:
        loaded.errors.append(refusal(f"no claim found in {', '.join(map(str, paths))}", remedy=_WHERE_CLAIMS_STAND))
        loaded.without_claims.clear()
    return loaded


def claims_in(file: Path, is_named: bool) -> list[Claim]:
    """Those of one file, and of the files that it includes if it is a paper."""
    roots = Roots()
    documents = [_document_in(part, is_named and part == file, roots) for part in _with_included(file, roots)]
    return [claim for document in documents for claim in document.claims]


def _with_included(file: Path, roots: Roots) -> list[Path]:
    with suppress(InputError, OSError):  # it comes up again when the file is read
        if file.suffix.lower() in MARKDOWN:
            return [file, *filter(may_hold_claims, with_children(file)[1:])]
        if is_paper(str(file)):
            return [file, *map(Path, roots.included_by(os.path.realpath(file)))]
    return [file]


def _document_in(file: Path, is_named: bool, roots: Roots) -> Document:
    """A file with an unknown ending is read, as a `.claims` file, only if the user named it."""
    from verify.language.reading import read_file

    if not os.path.exists(file):
        raise InputError(Place(str(file), 0), "no such file or folder")
    if not is_named and file.suffix.lower() not in SUFFIXES:
        message = f"this file has a claim, which would be skipped because of the ending {file.suffix}"
        raise InputError(Place(str(file), 0), message, remedy=f"Rename it. {_WHERE_CLAIMS_STAND}")
    return read_file(file, roots)


@contextmanager
def _noting_errors(loaded: Loaded, path: str | Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        problem = as_input_error(error, Place(str(path), 0))
        if str(problem) not in map(str, loaded.errors):  # each file that uses a bad one gives the same error
            loaded.errors.append(problem)
