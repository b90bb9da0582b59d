"""The pool of workers that all calls of the API share."""

from __future__ import annotations

import atexit
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from lemmacheck import ClaimWarning
from verify.api.answers import Checked
from verify.api.witness_values import with_values
from verify.checker.options import Options
from verify.language.claims import Claim
from verify.output.cautions import Caution, cautions
from verify.runner.pool import Pool
from verify.runner.runs import Runner

_pools: dict[int, Pool] = {}  # by process id, since a forked child cannot use its parent's
_lock = Lock()


def shared_pool() -> Pool:
    with _lock:
        if os.getpid() not in _pools:
            _pools[os.getpid()] = Pool()
        return _pools[os.getpid()]


@atexit.register
def _close() -> None:
    if pool := _pools.pop(os.getpid(), None):
        pool.close()


def warn(found: Iterable[Caution]) -> None:
    for text, file, line in map(Caution.for_python, found):
        warnings.warn_explicit(text, ClaimWarning, file, line)


@contextmanager
def borrowed_pool() -> Iterator[Pool]:
    try:
        yield shared_pool()
    except BaseException:
        _close()  # an interrupted call must not leave a worker busy; the next call starts afresh
        raise


def run(claims: Sequence[Claim], options: Options, job: str, symbols: frozenset[Any] = frozenset()) -> list[Checked]:
    """`symbols` are SymPy's, in which the claims were given."""
    with borrowed_pool() as pool:
        results = list(Runner(pool, options, job).run(claims))
    for claim, result in zip(claims, results):
        warn(cautions(claim, result))
    converted = ((claim, with_values(result, claim.variables, symbols)) for claim, result in zip(claims, results))
    return [Checked(**vars(result), claim=claim) for claim, result in converted]
