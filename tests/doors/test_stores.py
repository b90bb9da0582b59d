"""Each door is served by the store that it names, and a long run says little of what passes."""

import os

import pytest

CLAIM = "claim square\n  assume big: x > 1\n  show x^2 > x\n"
PAPER = r"\documentclass{article}\begin{document}\[ (a + b)^2 \le 2a^2 + 2b^2. \]\end{document}"


def files(folder):
    return {file: file.stat().st_ino for file in folder.glob("**/*.json")}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("LEMMACHECK_STORE")
    return tmp_path / "cache"


def test_the_command_pytest_and_python_share_a_named_folder(cache, cli, python, write, tmp_path):
    write("a.claims", CLAIM)
    assert cli("check", "--store", "off").returncode == 0 and not cache.exists()
    assert cli("check", "--store", "kept").returncode == 0
    kept = files(tmp_path / "kept")
    assert kept and not files(cache / "lemmacheck" / "proofs")
    for file in kept:
        os.utime(file, (0, 0))
    write("pytest.ini", "[pytest]\nclaim_store = kept\n")
    assert python("-m", "pytest", "-q").returncode == 0
    assert files(tmp_path / "kept") == kept and all(file.stat().st_mtime for file in kept)  # read, and not written
    program = "import os, verify\nfor name in 'one', 'two':\n os.environ['LEMMACHECK_STORE'] = name\n"
    assert python("-c", program + " verify.check('x^2 >= 0')").returncode == 0
    assert files(tmp_path / "one") and files(tmp_path / "two")


def test_a_review_is_served_by_the_users_cache(cache, cli, write):
    write("paper.tex", PAPER)
    first, kept = cli("review", "paper.tex", "-v", "-j", "1").stdout, files(cache / "lemmacheck" / "proofs")
    assert "1 proved" in first and kept
    assert cli("review", "paper.tex", "-v", "-j", "1").stdout == first
    assert files(cache / "lemmacheck" / "proofs") == kept


def test_a_store_that_is_a_file_is_bad_input(cli, write):
    write("a.claims", CLAIM)
    done = cli("check", "--store", "a.claims")
    assert done.returncode == 2 and "the store a.claims is not a folder" in done.stderr


def test_a_long_run_gives_one_line_to_a_claim_that_passes(cli, write):
    passing = [CLAIM.replace("square", f"square_{number}") for number in range(3)]
    derived = "claim root\n  assume a > 0\n  derive z solving z^2 == a where z > 0\n  show z^2 == a\n"
    write("a.claims", "\n".join([*passing, derived, "claim wrong\n  show x^2 > x\n"]))
    brief, full = (cli("check", "-j", "1", *more).stdout for more in ([], ["-v"]))
    assert [line[:11] for line in brief.splitlines()[:4]] == ["ok   square"] * 3 + ["ok   root: "]
    assert "Solve: " in brief and "to paste" in brief
    assert "uses      big" in full and "uses" not in brief


def test_the_first_command(cache, cli, tmp_path):
    done = cli("notes")
    assert done.returncode == 0 and len(done.stdout.splitlines()) <= 150
    for text in "lam = n^(-1/(2*r + q))", "K = q^alpha", "C = v*t/m", "negative costs and K < 1", "all passed":
        assert text in done.stdout
    assert {path.name for path in tmp_path.iterdir()} <= {"cache"}
