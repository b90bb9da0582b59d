"""The program that a worker process runs: it calls the functions that its parent names, one at a time.

Requests and replies are pickles on standard input and output. Each reply is a pair:

    ("ready", None)      once, after start-up
    ("value", value)     what the function returned, or each thing that it yielded
    ("done", None)       the call is over
    ("memory", None)     it passed the cap on memory; the worker then exits
    ("error", text)      it raised something else
"""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import sys
from collections.abc import Generator, Iterator
from importlib import import_module
from pkgutil import resolve_name

from verify.store.folders import Store, using

MEMORY_CAP = 3 << 30
_PR_SET_PDEATHSIG, _SIGKILL = 1, 9


def main() -> None:
    die_with_parent()
    _cap_memory()
    os.chdir(os.sep)  # no library may read settings from the user's folder, or leave files in it
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not reach the channel
    for message in _replies(preload=sys.argv[1:]):
        channel.write(message)
        channel.flush()


def die_with_parent() -> None:
    """Linux can see to it at once. Elsewhere the process ends when it next finds its input closed."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, _SIGKILL)


def _cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        limits = resource.getrlimit(resource.RLIMIT_AS)
        cap = min([MEMORY_CAP, *(limit for limit in limits if limit != resource.RLIM_INFINITY)])
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))


def _replies(preload: list[str]) -> Iterator[bytes]:
    try:
        gc.set_threshold(50_000)  # at the default, collecting garbage takes a fifth of a prover's time
        for module in preload:
            import_module(module)
        gc.freeze()
        yield pickle.dumps(("ready", None))
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            yield from _call(*pickle.load(sys.stdin.buffer))
    except MemoryError:
        yield pickle.dumps(("memory", None))
    except Exception as error:
        yield pickle.dumps(("error", describe(error)))


def _call(function: str, arguments: bytes, seconds: float, store: Store | None) -> Iterator[bytes]:
    # This timer needs no interpreter lock, so on any system it ends a stuck worker that has lost its parent.
    faulthandler.dump_traceback_later(seconds + 1, exit=True)
    try:
        with using(store):
            answer = resolve_name(function)(*pickle.loads(arguments))
            for value in answer if isinstance(answer, Generator) else [answer]:
                yield pickle.dumps(("value", value))
        yield pickle.dumps(("done", None))
    except MemoryError:
        raise
    except Exception as error:
        yield pickle.dumps(("error", describe(error)))
    faulthandler.cancel_dump_traceback_later()


def describe(error: BaseException) -> str:
    """One line that says what went wrong and where, for a bug report."""
    from traceback import extract_tb

    frames = extract_tb(error.__traceback__)[-1:]
    where = "".join(f" ({os.path.basename(frame.filename)}:{frame.lineno})" for frame in frames)
    return f"{type(error).__name__}: {str(error)[:300]}{where}"
