"""The plugin, in users' projects that have no conftest."""

import signal
import sys
from xml.etree import ElementTree

import pytest
from processes import MANY_CLAIMS, children, eventually, is_running, linux_only, started

LEMMA = "claim lemma\n  assume x >= 1\n  show x^2 >= x\n"
NOTES = """
    # Notes

    ```claim
    use lemma.claims
    claim theorem
      assume x >= 2
      show x^2 + 1 >= x
      proof
        have x^2 >= x by lemma
    ```
"""
PAPER = "%: claim displayed\n\\[ 2xy \\le x^2 + y^2 \\]\n"


@pytest.fixture
def pytest_(python):
    return lambda *words: python("-m", "pytest", "--claim-timeout=60", *words)


@pytest.fixture
def project(write):
    write("lemma.claims", LEMMA)
    write("notes.md", NOTES)


def test_each_claim_is_a_test_and_the_users_modules_stay_theirs(project, write, pytest_):
    write("paper.tex", PAPER)
    for name in ("verify.py", "strategies.py", "proofs/__init__.py"):
        write(name, "MINE = True")
    write(
        "test_own.py",
        "import proofs, strategies, verify\ndef test(): assert proofs.MINE & strategies.MINE & verify.MINE",
    )
    done = pytest_("-v")
    for test in ("lemma.claims::lemma", "notes.md::theorem", "paper.tex::displayed", "test_own.py::test"):
        assert f"{test} PASSED" in done.stdout
    assert done.returncode == 0


def test_editing_a_lemma_fails_what_cites_it(project, write, pytest_, tmp_path):
    write("lemma.claims", LEMMA.replace("x >= 1", "x >= 0") + "  counterexample x = 1/2\nclaim other\n  show 1 < 2\n")
    shown = pytest_("--junit-xml=out.xml", "-n", "2").stdout
    assert "lemma.claims:1: lemma is refuted" in shown and "x = 1/2" in shown and "show x^2 >= x" in shown
    assert "notes.md:6: theorem is flawed" in shown and "2 failed, 1 passed" in shown and "plugin.py" not in shown
    case = ElementTree.parse(tmp_path / "out.xml").find(".//testcase[@name='lemma']")
    assert "x = 1/2" in case.find("failure").text and case.find("properties/property").get("value") == "refuted"
    again = pytest_("--lf", "-x", "-k", "theorem").stdout
    assert "1 failed" in again and "theorem is flawed" in again


def test_a_bad_file_fails_alone(write, pytest_):
    write("bad.md", "```cliam\nclaim a\n  show 1 < 2\n```\n")
    write("good.claims", "claim a\n  show 1 < 2\n")
    shown = pytest_("-m", "claim").stdout
    assert "bad.md:1:1:" in shown and "1 failed, 1 passed" in shown


def test_a_project_without_claims_loads_and_starts_nothing(write, pytest_):
    write("README.md", "Fact: we\nclaim nothing at all.\n\n```python\nprint()\n```\n")
    write("paper.tex", "% a comment\n%:A bookmark\n")
    write("notes.ipynb", '{"cells": [{"cell_type": "markdown", "source": ["It is a\\n", "fact that we know."]}]}')
    write(
        "test_light.py",
        """
        import sys
        from lemmacheck.plugin import _SERVICE

        def test(pytestconfig):
            assert not {"verify", "sympy", "z3", "numpy", "lark", "rich"} & set(sys.modules)
            assert pytestconfig.stash[_SERVICE]._process is None
        """,
    )
    assert "1 passed" in pytest_().stdout


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_pytest_leaves_no_process_behind(ending, write, tmp_path):
    write("a.claims", MANY_CLAIMS)
    with started([sys.executable, "-m", "pytest"], tmp_path) as process:
        [service] = eventually(lambda: children(process.pid))
        [worker] = eventually(lambda: children(service))
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    eventually(lambda: not is_running(service) and not is_running(worker))


def test_a_named_paper_with_only_bookmarks_is_no_error(write, pytest_):
    write("bookmarks.tex", "%:Introduction\nProse.\n")
    write("lemma.claims", LEMMA)
    assert pytest_("--collect-only", "bookmarks.tex", "lemma.claims").returncode == 0
