"""The pytest plugin: each claim of a project's files is one test.

It never imports `verify`, for in a user's tests that name may be the user's own. The work is done by
`verify.service`, in a process that starts at the first file that seems to hold a claim.
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import pytest

from lemmacheck import ClaimWarning
from lemmacheck.files import SUFFIXES, is_passed_over, may_hold_claims
from lemmacheck.launch import command


class Service:
    def __init__(self, config: pytest.Config) -> None:
        self._folder = config.invocation_params.dir
        self._settings = [_setting(config, f"claim_{name}") for name in ("timeout", "effort", "seed")]
        self._settings.append(_store(config))
        self._process: Popen[bytes] | None = None

    def ask(self, file: str, is_named: bool, number: int | None) -> dict[str, Any]:
        """The claims of a file, or the verdict on one of them."""
        if self._process is None:
            words = [*command("verify.service"), *self._settings]
            self._process = Popen(words, stdin=PIPE, stdout=PIPE, cwd=self._folder, start_new_session=True)
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps([file, is_named, number]).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            self.stop()
            return {"failure": f"{file}: lemmacheck's process ended without an answer"}
        except BaseException:
            self.stop()  # or its late answer would be taken for the next claim's
            raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.terminate()
            process.communicate()


_SERVICE = pytest.StashKey[Service]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmacheck")
    for name, metavar, default, purpose in [
        ("timeout", "SECONDS", "", "a hard cap on the time for each claim"),
        ("effort", "N", "1", "1 to 6; each level allows three times the work"),
        ("seed", "N", "0", "seed of the search for counterexamples"),
        ("store", "FOLDER", "", "a folder of your own for proofs and witnesses, or `off`"),
    ]:
        group.addoption(f"--claim-{name}", metavar=metavar, help=f"{purpose} (default: {default or 'none'})")
        parser.addini(f"claim_{name}", purpose, default=default)


def _setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(name) or config.getini(name))


def _store(config: pytest.Config) -> str:
    """A folder that the ini file names lies beside that file, wherever pytest is started."""
    named = _setting(config, "claim_store")
    is_as_given = config.getoption("claim_store") or named in ("", "off")
    return named if is_as_given else str(config.rootpath / Path(named).expanduser())


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a mathematical claim, checked by lemmacheck")
    config.stash[_SERVICE] = service = Service(config)
    config.add_cleanup(service.stop)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if _is_worth_reading(file_path, parent):
        return ClaimFile.from_parent(parent, path=file_path)
    return None


def _is_worth_reading(path: Path, parent: pytest.Collector) -> bool:
    """As the command decides: a hidden file or an installed package is passed over, unless the user named it."""
    if parent.session.isinitpath(path) and path.suffix.lower() in SUFFIXES:
        return True
    for step in (path, *path.parents):
        if parent.session.isinitpath(step):
            break
        if is_passed_over(step.name):
            return False
    return may_hold_claims(path)


@pytest.hookimpl(trylast=True)  # after `-k`, which may have kept only the second
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A claim is one test, even if it is reached through a link, or from both a paper and its chapter."""
    kept: dict[object, pytest.Item] = {}
    for position, item in enumerate(items):
        key = item.key if isinstance(item, ClaimItem) else None
        kept.setdefault(key or position, item)
    items[:] = kept.values()


def _ask(node: pytest.Item | pytest.File, number: int | None = None) -> dict[str, Any]:
    return node.config.stash[_SERVICE].ask(str(node.path), node.session.isinitpath(node.path), number)


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        answer = _ask(self)
        if "failure" in answer:
            # A failing test, where a collection error would keep pytest from running the other files.
            yield ClaimItem.from_parent(self, name="(reading)", failure=answer["failure"])
        for number, (name, file, line) in enumerate(answer.get("claims", [])):
            yield ClaimItem.from_parent(self, name=name, number=number, key=(file, name), line=line)


class ClaimFailed(Exception):
    pass


class ClaimItem(pytest.Item):
    def __init__(
        self, *, number: int = 0, key: tuple[str, str] | None = None, line: int = 1, failure: str = "", **others: Any
    ) -> None:
        super().__init__(**others)
        self.key, self._number, self._line, self._failure = key, number, line, failure
        self.add_marker("claim")

    def runtest(self) -> None:
        if self._failure:
            raise ClaimFailed(self._failure)
        answer = _ask(self, self._number)
        self.user_properties += answer.get("properties", {}).items()
        try:
            for text, file, line in answer.get("warnings", []):
                warnings.warn_explicit(text, ClaimWarning, file, line)
        finally:  # a failure says more than a warning that was made an error
            if "failure" in answer:
                raise ClaimFailed(answer["failure"])

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, ClaimFailed | ClaimWarning):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        file = Path(self.key[0]) if self.key else self.path  # a paper's claim may stand in a chapter
        return file, self._line - 1, f"claim {self.name}"
