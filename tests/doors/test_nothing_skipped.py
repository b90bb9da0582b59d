"""The command, pytest and Python find the same claims, pass on each warning, and notice output that is lost."""

import json
import os
import re
import subprocess

import pytest
from processes import linux_only

import verify
from lemmacheck.launch import command
from verify.cli import main

TRUE = "claim fine\n  show 1 < 2\n"
FALSE = "claim wrong\n  show 2 < 1\n"
TYPO = "claim typo\n  assume rate > 0\n  show rate + rtae^2 > 0\n"


def fenced(text):
    return f"```claim\n{text}```\n"


def notebook(*texts):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text} for text in texts]}, indent=1)


def test_the_command_and_pytest_agree_on_a_folder(write, cli, python, tmp_path):
    for name in ("a.markdown", "b.qmd", "c.Rmd", "D.MD", "../outside/e.md", ".hidden.md", "site-packages/f.md"):
        write(f"project/{name}", fenced(FALSE))
    write("project/g.ipynb", notebook("Prose", fenced(FALSE)))
    write("project/h.txt", FALSE)
    write("project/i.md", "").write_text(fenced(FALSE), encoding="utf-16")
    write("project/bookmarks.tex", "%:Introduction\nProse.\n%:Claim 1\n%: Main theorem\n")
    write("project/broken.ipynb", "{")
    (tmp_path / "project/linked").symlink_to(tmp_path / "outside")
    (tmp_path / "project/twice.md").symlink_to(tmp_path / "project/D.MD")

    found = cli("check", "project", "--json").json()
    refuted = sorted(os.path.basename(claim["file"]) for claim in found["claims"])
    assert refuted == ["D.MD", "a.markdown", "b.qmd", "c.Rmd", "e.md", "g.ipynb"]
    assert [error["file"] for error in found["errors"]] == ["project/h.txt", "project/i.md"]
    assert [(claim["cell"], claim["line"]) for claim in found["claims"] if "cell" in claim] == [(2, 2)]

    shown = python("-m", "pytest", "project").stdout
    assert sorted(re.findall(r"FAILED \S*/(\S+)::", shown)) == sorted([*refuted, "h.txt", "i.md"])
    assert "g.ipynb:cell 2:2: wrong is refuted" in shown


def test_a_link_that_loops_is_followed_once_and_one_that_dangles_is_reported(write, tmp_path):
    write("a.claims", TRUE)
    (tmp_path / "again").symlink_to(tmp_path)
    assert len(verify.check_all(tmp_path)) == 1
    (tmp_path / "b.claims").symlink_to(tmp_path / "absent")
    with pytest.raises(verify.InputError, match="b.claims: no such file"):
        verify.check_all(tmp_path)


def test_the_command_says_what_it_left_out_and_warns_when_quiet(write, cli):
    write("a.claims", TYPO + TRUE + FALSE)
    write("prose.md", "Nothing here.\n")
    done = cli("check", "a.claims", "prose.md", "-q", "-k", "typo", "-k", "fine")
    assert (done.returncode, done.stderr) == (0, "prose.md: warning: no claim found here\n")
    assert done.stdout.startswith("a.claims:3: warning: `rtae`") and "2 proved); -k left out 1" in done.stdout
    done = cli("check", "a.claims", "-k", "typo", "-k", "misspelt", "--json")
    assert done.returncode == 2 and "'misspelt'" in done.stderr
    assert [(warning["file"], warning["line"]) for warning in done.json()["warnings"]] == [("a.claims", 3)]


def test_pytest_and_python_get_warnings_with_their_place(write, python):
    path = write("a.claims", TYPO)
    assert "a.claims:3: ClaimWarning: `rtae`" in python("-m", "pytest", "-q").stdout
    assert "1 failed" in python("-m", "pytest", "-q", "-W", "error::lemmacheck.ClaimWarning").stdout
    with pytest.warns(verify.ClaimWarning, match="rtae") as caught:
        verify.check_all(path)
    assert [(warning.filename, warning.lineno) for warning in caught] == [(str(path), 3)]


def test_a_formula_gets_its_warnings_but_none_of_typos():
    with pytest.warns(verify.ClaimWarning) as caught:
        verify.check("x[i] >= y", let="x: seq(1..3)")
    assert [str(warning.message)[:13] for warning in caught] == ["the index `i`"]


def test_a_report_has_the_prose_and_every_claim(write, tmp_path):
    write("a.ipynb", notebook("# First *cell*", fenced(TRUE), "Last words"))
    write("b.qmd", f"---\ntitle: A\n---\n````{{note}}\nInside *it*\n{fenced(TRUE)}````\n$$\n{fenced(FALSE)}$$\n")
    verify.report(tmp_path, output=tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    pieces = ["First <em>cell", 'id="claim-1"', "cell 2, line 2", "Last words", "Inside <em>it", 'id="claim-2"']
    assert re.search(".*".join([*pieces, 'id="claim-3"']), page, re.DOTALL)


@linux_only
@pytest.mark.parametrize(
    ("words", "ending"),
    [
        ("check", ">/dev/full"),
        ("check --json", ">/dev/full"),
        ("check --json", ">&-"),
        ("audit", ""),
        ("report", ">/dev/full"),
        ("grid --scales 5 --ratio 2", ""),
        ("exercises", ">/dev/full"),
        ("--help", ">/dev/full"),
        ("--version", ""),
    ],
)
def test_lost_output_is_one_line(words, ending, write, tmp_path):
    write("a.claims", TRUE)
    reader, closed_pipe = os.pipe()
    os.close(reader)
    line = ["sh", "-c", f'exec "$@" {ending}', "sh", *command("verify.cli"), *words.split()]
    done = subprocess.run(line, cwd=tmp_path, stdout=closed_pipe, stderr=subprocess.PIPE, text=True)
    os.close(closed_pipe)
    assert done.returncode == 2 and re.fullmatch("error: cannot write to standard output: .+\n", done.stderr)


@linux_only
@pytest.mark.parametrize("ending", ["2>/dev/full", "2>&-"])
def test_lost_errors_leave_the_json_and_the_status(ending, run, write):
    write("a.claims", TRUE)
    done = run("sh", "-c", f'exec "$@" {ending}', "sh", *command("verify.cli"), "check", ".", "absent", "--json")
    assert done.returncode == 2 and done.json()["summary"]["verdicts"] == {"proved": 1}


def test_a_full_disk_leaves_the_old_report(write, tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    path, old = write("a.claims", TRUE), write("out.html", "old")
    assert main(["report", str(path), "-o", str(old)]) == 2 and "No space left" in capsys.readouterr().err
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 2
