"""Which files hold claims. The command and the pytest plugin both ask here, so it uses only the standard library."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".mdx")
NOTEBOOK = ".ipynb"
SUFFIXES = (".claims", *MARKDOWN, NOTEBOOK, ".tex")

# Claims in these are not read, so they must be reported. Programs, pages and backups only quote claims.
_OTHER_DOCUMENTS = {".claim", ".txt", ".text", ".rst", ".org", ".adoc", ".typ", ".mdown", ".mkd", ".rnw", ".ltx"}
_LOOKED_AT = 1_000_000  # bytes of such a file, which is more likely to be data

BODY = r"(?:let|define|assume|derive|show|expect|counterexample)\b"
HEADING = r"""(?:claim|fact)[^\S\n]++\w++(?:[^\S\n]++(?:["“#]|from\b).*+)?[^\S\n]*+"""
_MARGIN = r"(?:[ \t\xa0>%:*+-]|<[^<>\n]*+>)*+"
PLAIN_CLAIM = re.compile(rf"^{_MARGIN}{HEADING}\n(?:{_MARGIN}(?:#.*)?\n){{0,20}}{_MARGIN}{BODY}", re.MULTILINE)

# These are generous on purpose: a misspelt fence or keyword must still reach the reader, which reports it.
_IN_MARKDOWN = re.compile(rf"^{_MARGIN}{HEADING}$|(?:```|~~~)(?:.{{0,80}}|\n)(?i:claim)", re.MULTILINE)
_IN_NOTEBOOK = re.compile(r'(?:"|\\n)[ >]*+(?:claim|fact) ++\w++ *+(?:[\\"“#]|from )|(?:```|~~~)[^"]{0,30}(?i:claim)')
CLAIM_IN_PAPER = re.compile(
    rf"""^[^\w\n]*?%:[^\S\n]*+(?:claim\b|fact\b|(?:Claim|claims|cliam|calim)[ ]+[^\W\d]\w*[ ]*(?:"|$))
    | ^[^\w\n]*?%:[^\S\n]++{BODY}
    | %:[^\S\n]*+(?-x:{HEADING})$
    | ^[^\w\n]*?%[ ]+:[ ]*claim\b""",
    re.MULTILINE | re.VERBOSE,
)
_INCLUDED_BY_MACRO = re.compile(r"\\(?:input|include|subfile)\s*\{[^{}]*[\\#]|\\input@path")
_INCLUDED = re.compile(r"\\(?:input|include|subfile)\s*\{?([^{}\s\\%]+)|\\(?:sub)?import\{([^{}]*)\}\{([^{}]+)\}")
_CHILD = re.compile(r"""^(?:\{\{< *include +|(?:```+|:::+)\{include\} +|```\{r.*\bchild *= *)["']?([^\s"'>]+)""", re.M)


def is_passed_over(name: str) -> bool:
    """Hidden files and folders, and installed packages, are read only if they are named."""
    return name.startswith(".") or name in ("node_modules", "site-packages")


def may_hold_claims(path: Path) -> bool:
    """A quick look, which spares the reader the files that have nothing to do with claims."""
    suffix = path.suffix.lower()
    try:
        if suffix in MARKDOWN:
            return any(_IN_MARKDOWN.search(_text(file)) for file in with_children(path))
        if suffix == NOTEBOOK:
            return bool(_IN_NOTEBOOK.search(_text(path)))
        if suffix == ".tex":
            return any(map(_paper_may_hold_claims, _paper_texts(path)))
        if suffix in _OTHER_DOCUMENTS:
            return _has_plain_claim(_text(path, _LOOKED_AT))
    except OSError:
        return suffix in SUFFIXES  # the reader says why it cannot be opened
    return suffix == ".claims"


def files_in(folder: Path, on_error: Callable[[OSError], object]) -> list[Path]:
    """The files under a folder that may hold claims. Links are followed, each folder once."""
    files = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_passed_over(name))
        files += [Path(parent, name) for name in names if not is_passed_over(name)]
    return sorted(file for file in files if _is_document(file) and may_hold_claims(file))


def with_children(document: Path) -> list[Path]:
    """A Markdown file, and those that it includes as Quarto, MyST and knitr do."""
    files = [document]
    for file in files:
        for name in _CHILD.findall(_text(file)):
            child = Path(os.path.realpath(file.parent / name))
            if child.suffix.lower() in MARKDOWN and os.path.isfile(child) and child not in files:
                files.append(child)
    return files


def _is_document(path: Path) -> bool:
    """A pipe or a device is not. A link that leads nowhere is one to report, if it is named as a file of claims."""
    return os.path.isfile(path) or (path.suffix.lower() == ".claims" and not os.path.exists(path))


def _paper_may_hold_claims(text: str) -> bool:
    """Only the reader can follow a path with a macro in it."""
    return bool(CLAIM_IN_PAPER.search(text) or _has_plain_claim(text) or _INCLUDED_BY_MACRO.search(text))


def _has_plain_claim(text: str) -> bool:
    return ("claim" in text or "fact" in text) and bool(PLAIN_CLAIM.search(text))


def _text(path: Path, size: int = -1) -> str:
    """Without NUL characters, so that the claims of a UTF-16 file show and the reader can refuse it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(size).replace("\0", "").lstrip("\ufffd")


def _paper_texts(root: Path) -> Iterator[str]:
    """The text of a paper, and of each file that it seems to include."""
    files = [root.resolve()]
    for file in files:
        yield (text := _text(file))
        for name in map("".join, _INCLUDED.findall(text)):
            for folder in (root.parent, file.parent):
                included = Path(os.path.realpath(folder / f"{name.removesuffix('.tex')}.tex"))
                if os.path.isfile(included) and included not in files:
                    files.append(included)
