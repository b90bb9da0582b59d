"""What a user must hear even when every claim passes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.language.claims import Claim, Place
from verify.output.text import harmless
from verify.paths import is_notebook, located, shown, with_cells
from verify.results import Result


class Caution(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        file, line = shown(self.place.file), self.place.line
        return f"{located(file, line) if line else file}: warning: {with_cells(self.message, file)}"

    def for_python(self) -> tuple[str, str, int]:
        """The text, file and line of a Python warning. It has no place for a notebook's cell but the text."""
        file, line = self.place.file, self.place.line
        if is_notebook(file) and line:
            return harmless(with_cells(f"line {line}: {self.message}", file)), file, 0
        return harmless(self.message), file, line


def cautions(claim: Claim, result: Result) -> Iterator[Caution]:
    """The reader's warnings, and the checker's doubts about a claim that passed. A failure shows its own."""
    yield from (Caution(place, message) for place, message in claim.warnings)
    from_reader = (*(message for _, message in claim.warnings), *(read for _, _, read in claim.understood))
    if result.passed and result.verdict != "flawed":
        yield from (Caution(claim.place, note) for note in result.notes if not note.endswith(from_reader))


def nothing_in(path: str) -> Caution:
    return Caution(Place(path, 0), "no claim found here")
