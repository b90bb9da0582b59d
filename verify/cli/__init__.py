"""The `verify` command. It imports a command's code only once the arguments are read, so `--help` is instant."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from pkgutil import resolve_name

from verify.cli.arguments import parse
from verify.cli.streams import OutputLost, tell, watched_output

PASSED, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    try:
        with watched_output():
            return _run(parse(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        tell("\ninterrupted")
        return INTERRUPTED
    except OutputLost as cause:
        tell(f"error: cannot write to standard output: {cause}")
        return BAD_INPUT


def _run(arguments: Namespace) -> int:
    try:
        if hasattr(arguments, "store"):
            resolve_name("verify.settings:choose_store")(arguments.store)
        return resolve_name(arguments.run)(arguments)
    except Exception as error:
        from verify.cli.messages import give_up

        give_up(error, as_json=getattr(arguments, "json", False))
        return BAD_INPUT
