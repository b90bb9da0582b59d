"""The claims of the shipped library."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from verify import shipped
from verify.language.claims import Claim
from verify.language.reading import read_file


@cache
def shelf(name: str) -> tuple[Claim, ...]:
    """The claims of one file, such as `bounds.md`."""
    return read_file(shipped.folder() / "library" / name).claims


def library_claim(key: tuple[str, str]) -> Claim | None:
    file = Path(key[0])
    if file.parent != (shipped.folder() / "library").resolve() or not file.is_file():
        return None
    return next((claim for claim in shelf(file.name) if claim.key == key), None)
