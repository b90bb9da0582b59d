"""Finding the papers that a `.tex` file belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.files import CLAIM_IN_PAPER, may_hold_claims
from verify.language import limits
from verify.language.claims import Place
from verify.language.embedding import load
from verify.language.errors import InputError, quoted
from verify.language.source import Source

if TYPE_CHECKING:
    from verify.language.tex.document import Paper

_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\s*(?:\[([^]]*)\])?\s*(?:\{(\w+)\})?", re.MULTILINE)
_NAMED_ROOT = re.compile(r"^%+ *! *TEX +root *= *(.*\S)", re.MULTILINE | re.IGNORECASE)
_READS = r"\\(?:(?:sub)?(?:input|include|import)|subfile|InputIfFileExists)"
_ENDINGS = "*.[tl][et]x"  # .tex or .ltx


class Roots:
    """It reads each paper once, so it is kept only while the files cannot have changed."""

    def __init__(self) -> None:
        self._papers: dict[str, Paper] = {}

    def included_by(self, file: str) -> list[str]:
        """The files that it reads, if they may hold claims. All paths here are real ones."""
        paper, *_ = self.papers_of(file, load(Path(file)))
        read = paper.files_read_by(file)
        return [part for part in read if _has_marks(paper.sources.get(part)) or may_hold_claims(Path(part))]

    def papers_of(self, file: str, text: str) -> list[Paper]:
        """A file that is no part of another is a paper by itself, with or without a preamble."""
        declared = _CLASS.search(text)
        is_part = not declared or declared[2] in ("subfiles", "standalone")
        if not is_part or not os.path.isabs(file):
            return [self._paper(file, text), *self._readers_of(file)]
        if named := _NAMED_ROOT.search(text) or (declared if declared and declared[2] == "subfiles" else None):
            candidates = [_named_root(file, named[1] or "", text.count("\n", 0, named.start()) + 1)]
        else:
            candidates = list(_nearby_roots(Path(file)))
        for root in candidates:
            with suppress(InputError):  # it is reported if that file is checked
                self._paper(root)
        if papers := self._readers_of(file):
            return papers
        # A chapter whose `\input` is switched off still has the macros of its root.
        mention = re.compile(rf"{_READS}[^\n]*[{{/ ]{re.escape(Path(file).stem)}(?:\.tex)?(?:}}|$)", re.MULTILINE)
        papers = [
            self._paper(root, also=file)
            for root in candidates
            if root != file and (named or any(map(mention.search, self._texts(root))))
        ]
        return [paper for paper in papers if file in paper.sources] or [self._paper(file, text)]

    def operators_near(self, file: str) -> list[str]:
        """Those that the papers near this file change, after `papers_of` has found that none is seen to read it."""
        roots = _nearby_roots(Path(file)) if os.path.isabs(file) else ()
        return [name for root in roots if root in self._papers for name in self._papers[root].operators]

    def _readers_of(self, file: str) -> list[Paper]:
        return [paper for root, paper in self._papers.items() if root != file and file in paper.sources]

    def _texts(self, root: str) -> list[str]:
        sources = self._papers[root].sources.values() if root in self._papers else ()
        return [source.text for source in sources] or [load(Path(root))]

    def _paper(self, root: str, text: str | None = None, also: str = "") -> Paper:
        from verify.language.tex.paper import read_paper  # a run without papers does not wait for it

        if also:
            return read_paper(root, also=[also])
        if root not in self._papers:
            self._papers[root] = read_paper(root, text)
        return self._papers[root]


def _has_marks(source: Source | None) -> bool:
    return source is not None and bool(CLAIM_IN_PAPER.search(source.text))


def has_preamble(paper: Paper) -> bool:
    return any(_CLASS.search(source.text) for source in paper.sources.values())


def _named_root(file: str, name: str, line: int) -> str:
    root = os.path.realpath(Path(file).parent / f"{name.strip().removesuffix('.tex')}.tex")
    if not os.path.isfile(root):
        message = f"this file needs the macros of its root {quoted(name)}, which is missing"
        raise InputError(Place(file, line), message, remedy="Correct the path, which starts from this file's folder.")
    return root


def _nearby_roots(file: Path) -> Iterator[str]:
    """The files that begin a document and read others: in this folder, those above it, and those beside it."""
    above = file.parents[: limits.ROOT_FOLDERS]
    beside = [path for folder in above[1:2] for path in folder.glob(f"*/{_ENDINGS}") if path.parent != file.parent]
    for path in [*(path for folder in above for path in sorted(folder.glob(_ENDINGS))), *sorted(beside)]:
        with suppress(InputError):
            text = load(path) if os.path.isfile(path) else ""
            is_root = _CLASS.search(text) or r"\begin{document}" in text
            may_read = re.search(rf"{_READS}|[{{/]{re.escape(file.stem)}[.}}]", text)  # perhaps by a macro of its own
            if is_root and may_read and (path.parent in above or f"../{file.parent.name}/" in text):
                yield os.path.realpath(path)
