import os
import signal
import sys
from pathlib import Path

import pytest
from processes import MANY_CLAIMS, children, eventually, is_running, linux_only, started

from lemmacheck.launch import command
from verify.cli import main

LEMMAS = """
    claim square "Squares are not negative"
      assume unused: y > 0
      show x^2 + y > 0

    claim too_strong
      assume x >= 0
      show x^2 >= x
      counterexample x = 1/2

    fact trusted "A textbook"
      assume x > 0
      show x^3 > 0

    claim leaning
      assume x > 0
      show x^3 + 1 > 1
      proof
        have x^3 > 0 by trusted
"""


def test_json_holds_the_contract(cli, write):
    write("a.claims", LEMMAS)
    done = cli("check", "--json", "--timeout", "60")
    claims = {claim["name"]: claim for claim in done.json()["claims"]}
    assert (done.returncode, done.stderr, list(claims)) == (1, "", ["square", "too_strong", "trusted", "leaning"])
    expected = {"file": "a.claims", "line": 6, "verdict": "refuted", "expected": "proved", "passed": False}
    assert claims["too_strong"].items() >= (expected | {"witness": {"x": "1/2"}, "derived": {}, "steps": []}).items()
    assert claims["leaning"].items() >= {"verdict": "proved", "relies_on": ["trusted"]}.items()
    assert claims["leaning"]["steps"][0].items() >= {"line": 19, "verdict": "proved"}.items()
    assert claims["square"]["cases"] > 0 and claims["square"]["seconds"] > 0


def test_the_terminal_shows_values_facts_and_a_summary(cli, write):
    write("a.claims", LEMMAS)
    shown = cli("check", "a.claims", "--timeout", "60").stdout
    assert "FAIL too_strong: refuted" in shown and "counterexample x = 1/2" in shown
    assert "leaning: proved (relying on trusted)" in shown
    assert shown.splitlines()[-1].startswith("4 claims: 3 passed, 1 failed") and "\x1b" not in shown


def test_a_cited_lemma_is_checked_even_when_k_leaves_it_out(cli, write):
    write("a.claims", LEMMAS.replace("by trusted", "by too_strong"))
    [claim] = cli("check", "-k", "LEAN", "--json", "--timeout", "60").json()["claims"]
    assert claim["verdict"] == "flawed" and claim["message"].startswith("line 19 rests on too_strong")
    assert claim["steps"][0]["verdict"] == "flawed" and claim["witness"] == {"x": "1/2"}


def test_an_expression_may_begin_with_a_minus(cli):
    done = cli("check", "-e", "-n^2<=-n", "--let", "n: int", "--assume", "-n<0", "--timeout", "60")
    assert done.returncode == 0 and "proved" in done.stdout


def test_one_bad_file_does_not_hide_the_others(cli, write):
    write("bad.claims", "claim broken\n  show x >=\n")
    write("good.claims", "claim fine\n  show 1 < 2\n")
    done = cli("check", "missing.md", ".", "--json", "good.claims")
    assert done.returncode == 2 and "bad.claims:2:" in done.stderr and "missing.md" in done.stderr
    assert [claim["verdict"] for claim in done.json()["claims"]] == ["proved"]
    assert [error["file"] for error in done.json()["errors"]] == ["missing.md", "bad.claims"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "empty"], "no claim found in empty"),
        (["check", "-k", "nothing"], "no claim has 'nothing'"),
        (["check", "--assume", "x > 0"], "go with -e"),
        (["check", "a.claims", "-e", "x > 0"], "no files"),
        (["check", "-e", "x >"], "ends too soon"),
        (["check", "--timeout", "0"], "timeout must be"),
        (["check", "--timeout", "nan"], "timeout must be"),
        (["check", "--timeout", "soon"], "timeout must be"),
        (["check", "--seed", "-1"], "seed must be"),
        (["report", "--output", "a.claims"], "name of a file of claims"),
        (["report", "--output", "empty"], "not a regular file"),
        (["report", "--output", "nowhere/report.html"], "folder does not exist"),
        (["grid", "--scales", "5", "--grid", "1,9"], "9"),
        (["grade", "nowhere"], "nowhere"),
        (["exercises", "a.claims"], "a.claims"),
        (["exercises", "--from", "empty"], "no exercise found"),
    ],
)
def test_bad_input_is_refused_with_its_cause(words, message, write, tmp_path, monkeypatch, capsys):
    write("a.claims", LEMMAS)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    complaint = capsys.readouterr().err
    assert message in complaint and "internal error" not in complaint


@pytest.mark.parametrize("words", [[], ["check", "--jobs", "0"], ["check", "--fast"], ["grid", "--scales", "5"]])
def test_bad_options_exit_with_2(words):
    with pytest.raises(SystemExit) as stopped:
        main(words)
    assert stopped.value.code == 2


@pytest.mark.parametrize("words", [["--help"], ["check", "-e", "x >"], ["check", "-e", "1 < 2"]])
def test_the_command_itself_loads_no_solver(python, words):
    imported = python("-X", "importtime", *command("verify.cli")[1:], *words).stderr
    names = {line.rsplit("|", 1)[-1].strip() for line in imported.splitlines()}
    assert "argparse" in names and not names & {"sympy", "z3", "numpy", "hypothesis", "flint", "matplotlib"}


def test_a_title_cannot_steer_the_terminal(cli, write):
    write("a\x1b[2J.claims", 'claim a "[bold]é[/bold] :smile:"\n  show 1 < 2\n')
    shown = cli("check", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert r"[bold]\xe9[/bold] :smile:" in shown and r"a\x1b[2J.claims" in shown


def test_a_users_own_modules_do_not_break_the_command(run, write):
    for name in ("verify.py", "strategies.py", "proofs/__init__.py"):
        write(name, "raise SystemExit('the user module ran')")
    script = Path(sys.executable).with_name("verify")
    done = run(script, "check", "-e", "x^2 > 0", "--json", "--timeout", "60", env=os.environ | {"PYTHONPATH": "."})
    assert done.json()["claims"][0]["witness"] == {"x": "0"}


def test_a_run_writes_nothing_into_the_users_folder(cli, write, tmp_path):
    write("a.claims", "claim a\n  let n: int\n  let x: seq(1..n)\n  show sum(x[i] for i in 1..n) >= 0\n")
    assert cli("check", "--timeout", "60").returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a.claims"]


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_report_leaves_no_worker_and_the_old_file_whole(ending, write, tmp_path):
    write("a.claims", MANY_CLAIMS)
    old = write("report.html", "the old report")
    with started([*command("verify.cli"), "report", "--jobs", "2"], tmp_path) as process:
        workers = eventually(lambda: len(found := children(process.pid)) == 2 and found)
        process.send_signal(ending)
        complaint = process.communicate(timeout=60)[1]
    eventually(lambda: not any(map(is_running, workers)))
    assert (process.returncode, complaint.strip()) == (
        (130, "interrupted") if ending == signal.SIGINT else (-ending, "")
    )
    assert old.read_text() == "the old report" and len(list(tmp_path.iterdir())) == 2


def test_audit_adds_the_hypotheses(cli):
    words = ["-e", "x^3 >= 0", "--assume", "sign: x >= 0", "--assume", "small: x <= 5", "--timeout", "60", "--json"]
    sign, small = cli("audit", *words).json()["claims"][0]["hypotheses"]
    assert (sign["label"], sign["status"], sign["witness"]["x"][0]) == ("sign", "needed", "-")
    assert (small["label"], small["status"]) == ("small", "redundant")


def test_grid(capsys):
    assert main(["grid", "--scales", "10", "--grid", "1,3,10", "--cost", "m^2"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith("coverage factor 25/4 (about 6.25)") and "4..10   10     4      25/4" in shown
    assert main(["grid", "--scales", "10", "--grid", "1,3"]) == 1


def test_grid_json(cli):
    found = cli("grid", "--scales", "10", "--ratio", "3", "--json").json()
    assert (found["grid"], found["coverage_factor"], found["worst_scale"]) == ([1, 3, 9, 10], "9/4", 4)


def test_a_long_covering_table_keeps_its_ends_and_its_worst_row(capsys):
    main(["grid", "--scales", "1000", "--grid", ",".join(str(m) for m in range(1, 1001) if m != 500)])
    shown = capsys.readouterr().out
    assert "500..501" in shown and len(shown.splitlines()) < 45


def test_exercises_are_copied_out_and_graded(cli, write):
    write("set/one.claims", "claim one\n  assume x > 1\n  show x^2 > x\n")
    write("set/two.claims", "claim two\n  show x^2 + 1 > 0\n")
    assert "2 files written" in cli("exercises", "mine", "--from", "set").stdout
    write("mine/one.claims", "claim one\n  assume x > 1\n  show x^2 > x\n  proof\n    have x*(x - 1) > 0\n")
    cheat = write("mine/two.claims", "claim two\n  assume x > 0\n  show x^2 + 1 > 0\n")
    assert "0 files written" in cli("exercises", "mine", "--from", "set").stdout and "assume" in cheat.read_text()
    done = cli("grade", "mine", "--from", "set", "--json", "--timeout", "60")
    one, two = done.json()["claims"]
    assert (done.returncode, one["passed"], two["passed"]) == (1, True, False) and "x > 0" in two["objection"]


def test_a_rate_with_two_readings_is_bad_input(cli, write):
    write("a.claims", "claim regret\n  assume 0 <= R <= T\n  show R == O(1) as T -> oo\n")
    done = cli("check", "--json")
    assert done.returncode == 2 and done.json()["claims"][0]["refused"]
    assert "two ways" in done.json()["errors"][0]["message"]
