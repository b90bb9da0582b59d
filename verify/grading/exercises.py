"""Handing out exercises, and checking what comes back against what was set.

An exercise is a file whose last claim is the one to prove. The teacher's copy passes `verify check`, because its
`expect` lines say what is wrong with it. The student's copy has no `expect` lines, so it fails until it is mended.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lemmacheck.files import SUFFIXES
from verify import shipped
from verify.grading.objections import changed_statement, first_jump
from verify.language.claims import Claim, Place
from verify.language.errors import InputError
from verify.language.reading import read_file
from verify.results import Result

_ENDINGS = set(SUFFIXES) - {".ipynb"}  # the copies are made line by line, which a notebook does not allow
_EXPECT_LINE = re.compile(r"^[ \t]+expect[ \t]+\w+[ \t]*(#.*)?(\n|\Z)", re.MULTILINE)
_STUDENT_ONLY = re.compile(r"^#>", re.MULTILINE)  # for a mistake, such as a circle, that makes a file unreadable


def copy(folder: Path, source: Path | None = None) -> tuple[list[Path], list[Path]]:
    """Writes the students' copies. Returns the files written, and those that were there already and are untouched."""
    originals = _files(source)
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for original in originals:
        target = folder / original.name
        text = _STUDENT_ONLY.sub("", _EXPECT_LINE.sub("", original.read_text(encoding="utf-8-sig")))
        if target.exists() or target.is_symlink():
            kept.append(target)
        else:
            _write_whole(target, text)
            written.append(target)
    return written, kept


def _write_whole(target: Path, text: str) -> None:
    """A rerun leaves existing files alone, so a part of one must never get the name."""
    draft = target.with_name(f".{target.name}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise InputError(Place(str(target), 0), f"the file was not written: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def grade(folder: Path, run: Callable[[Sequence[Claim]], Iterable[Result]], source: Path | None = None) -> list[Result]:
    """One result for each exercise. It passes if `run` proves the statement that was set, and each step is routine."""
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder")
    exercises = {folder / path.name: claims for path in _files(source) if (claims := read_file(path).claims)}
    answers = {path: _answer(claims[-1], path) for path, claims in exercises.items()}
    submitted = [answer for answer in answers.values() if isinstance(answer, Claim)]
    checked = dict(zip(submitted, list(run(submitted))))
    results = []
    for path, claims in exercises.items():
        asked, answer = claims[-1], answers[path]
        if isinstance(answer, str):
            results.append(Result(asked.name, str(path), 1, "unknown", title=asked.title, objection=answer))
            continue
        objection = changed_statement(asked, answer)
        if not objection and checked[answer].verdict in ("proved", "tested", "unknown"):
            objection = first_jump(claims, answer)
        results.append(replace(checked[answer], objection=objection))
    return results


def _files(source: Path | None) -> list[Path]:
    folder = source or shipped.folder() / "exercises"
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in _ENDINGS)


def _answer(exercise: Claim, path: Path) -> Claim | str:
    """The student's version of the claim, or why there is none."""
    if not path.is_file():
        return "the file is missing"
    try:
        claims = {claim.name: claim for claim in read_file(path).claims}
    except InputError as error:
        return f"the file cannot be read: {error}"
    return claims.get(exercise.name) or f"the file has no claim named {exercise.name}"
