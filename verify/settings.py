"""Every door's settings pass through here."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from verify.checker.options import MOST_EFFORT, Options
from verify.output.refusals import refusal
from verify.store.folders import OFF, VARIABLE

LONGEST_TIMEOUT = 10**6


def options_from(timeout: float | str | None, effort: int | str, seed: int | str, only: Any = None) -> Options:
    if only not in ("prove", "search", None):
        raise refusal(f"`only` must be 'prove' or 'search', not {only!r}")
    if not str(seed).isdecimal() or int(seed) >= 2**64:
        raise refusal(f"the seed must be a whole number from 0 to 2^64 - 1, not {seed}")
    if not str(effort).isdecimal() or not 1 <= int(effort) <= MOST_EFFORT:
        raise refusal(f"the effort must be a whole number from 1 to {MOST_EFFORT}, not {effort}")
    with suppress(ValueError, TypeError):
        if timeout is None or 0 < float(timeout) <= LONGEST_TIMEOUT:
            return Options(None if timeout is None else float(timeout), int(seed), only, int(effort))
    raise refusal(f"the timeout must be a number of seconds above 0 and at most {LONGEST_TIMEOUT:,}, not {timeout}")


def choose_store(named: str | None) -> None:
    """For a process of our own. The option outranks the variable, which the workers are served from."""
    if named is not None:
        os.environ[VARIABLE] = named
    folder = os.path.expanduser(os.environ.get(VARIABLE, ""))
    if folder != OFF and os.path.exists(folder) and not os.path.isdir(folder):
        raise refusal(f"the store {folder} is not a folder", f"Name a folder, or `{OFF}`.")
