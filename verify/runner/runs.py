"""Checks claims in a pool, and with them whatever their verdicts rest on, each claim once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from verify import shipped
from verify.checker.options import Options
from verify.language.claims import Claim
from verify.language.steps import cited_claims
from verify.paths import shown
from verify.results import OUT_OF_TIME, Result
from verify.runner.citations import settle
from verify.runner.pool import Pool
from verify.runner.worker import Outcome

CHECK = "verify.checker.verdicts:progress"
GRACE = 0.5  # seconds past its timeout in which a claim can still wind up and report

# The shipped claims that a pool's earlier runs cited and proved.
_proved_lemmas: WeakKeyDictionary[Pool, dict[Hashable, Result]] = WeakKeyDictionary()


@dataclass(eq=False)
class _Task:
    claim: Claim
    asked: bool = False  # or else only cited
    started: bool = False
    own: Result | None = None  # what the claim is worth if all that it cites stands
    cited: list[_Task] = field(default_factory=list)
    settled: Result | None = None


@dataclass
class Runner:
    """`job` and `cited_job` name functions from a claim and the options to a `Result`; see `Pool.submit`."""

    pool: Pool
    options: Options
    job: str = CHECK  # for the claims that are asked for
    cited_job: str = CHECK  # for those that are only cited
    on_checked: Callable[[], object] = lambda: None  # called as each of the former finishes
    _tasks: dict[Hashable, _Task] = field(default_factory=dict)
    _waiting: deque[_Task] = field(default_factory=deque)
    _running: dict[Future[Outcome], _Task] = field(default_factory=dict)

    def run(self, claims: Sequence[Claim]) -> Iterator[Result]:
        """The results in the order of the claims, each as soon as it is settled."""
        tasks = [self._task(claim) for claim in claims]
        for task in tasks:
            task.asked = True
        self._waiting.extend(tasks)
        return map(self._settle, tasks)

    def _task(self, claim: Claim) -> _Task:
        return self._tasks.setdefault(_identity(claim), _Task(claim))

    def _settle(self, root: _Task) -> Result:
        trail = {root: None}  # a stack, each task cited by the one before
        while root.settled is None:
            task = next(reversed(trail))
            while task.own is None:
                self._advance()
            if unseen := [cited for cited in task.cited if cited.settled is None and cited not in trail]:
                trail[unseen[0]] = None
            else:
                task.settled = settle(task.claim, task.own, {cited.claim: cited.settled for cited in task.cited})
                del trail[task]
        return root.settled

    def _advance(self) -> None:
        # Few calls are queued at a time, so that a cited claim can go ahead of the rest.
        while self._waiting and len(self._running) < 2 * self.pool.size:
            if not (task := self._waiting.popleft()).started:
                self._start(task)
        for call in wait(self._running, return_when=FIRST_COMPLETED).done:
            task = self._running.pop(call)
            self._record(task, _result(task.claim, call.result()))

    def _start(self, task: _Task) -> None:
        task.started = True
        if not _is_lemma(task):
            self._submit(task, self.job if task.asked else self.cited_job, self.options)
        elif known := _proved_lemmas.get(self.pool, {}).get(_identity(task.claim)):
            self._record(task, known)
        else:  # a timeout is meant for the user's own claims
            self._submit(task, self.cited_job, replace(self.options, timeout=None))

    def _submit(self, task: _Task, job: str, options: Options) -> None:
        self._running[self.pool.submit(job, (task.claim, options), options.seconds + GRACE)] = task

    def _record(self, task: _Task, result: Result) -> None:
        task.own = replace(result, file=shown(result.file))
        named = {claim.key: claim for claim in cited_claims(task.claim)}
        task.cited = [self._task(named.get((file, name)) or _library_file(file)[name]) for file, name in result.cites]
        self._waiting.extendleft(task.cited)
        if task.asked:
            self.on_checked()
        elif _is_lemma(task) and result.verdict == "proved":
            _proved_lemmas.setdefault(self.pool, {})[_identity(task.claim)] = result


def _identity(claim: Claim) -> Hashable:
    """Two readings of a claim are one task. Its key is not enough: texts have no file, and files get edited."""
    return claim.key, claim.source, claim.problem, claim.derivations


def _is_lemma(task: _Task) -> bool:
    return not task.asked and Path(task.claim.place.file).is_relative_to(shipped.folder())


@cache
def _library_file(file: str) -> dict[str, Claim]:
    """The prover cites the library's claims without their being named in a proof."""
    from verify.language.reading import read_file

    return {claim.name: claim for claim in read_file(file).claims}


def _result(claim: Claim, outcome: Outcome) -> Result:
    if (result := outcome.value) is None:
        return Result(
            name=claim.name,
            file=claim.place.file,
            line=claim.place.line,
            verdict="unknown",
            expected=claim.expected,
            title=claim.title,
            is_fact=claim.is_fact,
            seconds=outcome.seconds,
            message=outcome.failure,
            stop="time" if outcome.is_late else "",
            internal_error=outcome.is_bug,
        )
    if not outcome.failure:
        return result
    # The job failed after it had reached a verdict. Confirmed values stand whatever went wrong later.
    is_bug = result.internal_error or (outcome.is_bug and result.verdict not in ("refuted", "undefined"))
    if result.verdict in ("tested", "unknown"):
        result = replace(result, seconds=outcome.seconds)
        if outcome.is_late:
            result = replace(result, stop="time", message=OUT_OF_TIME)
    return replace(result, notes=(*result.notes, outcome.failure), internal_error=is_bug)
