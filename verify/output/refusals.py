"""Whatever goes wrong, as an `InputError`: users see a clear line, never a traceback."""

from __future__ import annotations

from dataclasses import replace

from verify.language.claims import Place
from verify.language.errors import InputError
from verify.paths import shown
from verify.runner.server import describe

NOWHERE = Place("error", 0)


def refusal(message: str, remedy: str = "") -> InputError:
    """For a fault that lies in no file."""
    return InputError(NOWHERE, message, remedy=remedy)


def as_input_error(error: Exception, place: Place = NOWHERE) -> InputError:
    if isinstance(error, InputError):
        return InputError(replace(error.place, file=shown(error.place.file)), *error.args[1:])
    if isinstance(error, OSError):
        return InputError(Place(str(error.filename), 0) if error.filename else place, error.strerror or str(error))
    return InputError(place, f"internal error: {describe(error)}", remedy="This is a fault in lemmacheck.")
