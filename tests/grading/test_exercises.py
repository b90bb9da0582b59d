import errno
from pathlib import Path

import pytest

from verify import shipped
from verify.checker.options import Options
from verify.grading import exercises
from verify.language.errors import InputError
from verify.language.reading import read_file
from verify.runner.pool import Pool
from verify.runner.runs import Runner

# For each exercise: words of the message that the student gets, and the edits that mend the proof.
EXERCISES = {
    "01-a-missed-case.md": ("a case is missed", {"case x > 0": "case x >= 0"}),
    "02-dividing.md": (
        "divides by zero",
        {
            "have x^2/x == x*y/x": "case x == 0\n      have x^3 == 0",
            "have x == y": "case x != 0\n      have x == y",
        },
    ),
    "03-multiplying.md": (
        "a sign condition is lost",
        {"a*a <= a*b": "b^3 - a^3 == (b - a)*(a^2 + a*b + b^2)", "a*b <= b*b": "a^2 + a*b + b^2 >= 0"},
    ),
    "04-squaring.md": ("squares both sides", {"(sqrt(x) - x/4)^2 <= 1^2": "sqrt(x)^2 <= (x/4 + 1)^2"}),
    "05-splitting-an-error.md": (
        "a factor of 2 is lost",
        {"<= (estimate - mean)^2 + (": "<= 2*(estimate - mean)^2 + 2*(", "<= 2*eps^2": "<= 4*eps^2"},
    ),
    "06-citing-a-lemma.md": (
        "geometric_below_arithmetic does not apply",
        {
            "x*(1/x)": "abs(x)*abs(1/x)",
            "<= x + 1/x": "<= abs(x) + abs(1/x)",
            "a = x, b = 1/x": "a = abs(x), b = abs(1/x)",
        },
    ),
    "07-a-lemma-about-nothing.md": ("hypotheses contradict each other", {"eta*L <= 0": "eta*L <= 1"}),
    "08-induction.md": ("the induction has no base", {"3..n": "4..n", "from 3\n": "from 4\n"}),
    "09-two-lemmas.md": (
        "circular",
        {"  proof\n    have log(exp(x)) <= exp(x) - 1 by log_below_its_tangent(y = exp(x))\n": ""},
    ),
    "10-every-and-some.md": (
        "the quantifiers are swapped",
        {
            "take j in 1..m with all(": "for i in 1..n\n      take j in 1..m with (",
            " for i in 1..n) by fits": ") by fits",
            "have machine[j] <=": "  have job[i] - 1 <=",
        },
    ),
    "11-a-constant.md": (
        "a larger constant does not help",
        {"s/(s^2 + lam) <= 1/2": "2*s*sqrt(lam) <= s^2 + lam", "lam <= sqrt(lam)\n": "lam/sqrt(lam) == sqrt(lam)\n"},
    ),
    "12-the-chosen-one.md": (
        "depends on the data",
        {
            "have P(error[pick] > eps) <= delta by one_candidate(j = pick)": (
                "calc P(error[pick] > eps)\n      <= P(any(error[k] > eps for k in 1..M))\n      <= M*delta"
            )
        },
    ),
    "13-a-stake.md": (
        "not yet known",
        {
            "have E(W*D given F[0]) == W*E(D given F[0])": "have (1 - W)*(1 + D) >= 0 and W*(1 - D) >= 0",
            "have E(W*D) == 0": "calc E(W*D)\n      <= E(1/2 + 1/2*D)\n      == 1/2 by fair_game(a = 1/2, b = 1/2)",
        },
    ),
    "14-the-worst-error.md": (
        "exchanges a mean and a max",
        {
            "have E(max(X[i]^2 for i in 1..n)) <= v": (
                "have max(X[i]^2 for i in 1..n) <= sum(X[i]^2 for i in 1..n) by largest_square(x = X)"
            ),
            "have v >= 0": (
                "calc E(max(X[i]^2 for i in 1..n))\n"
                "      <= E(sum(X[i]^2 for i in 1..n))\n      <= n*v by mean_of_a_total"
            ),
        },
    ),
    "15-a-hidden-constant.md": ("on q too", {"have eps*(1 - q^n)/(1 - q) lesssim eps": "have 1 - q^n <= 1"}),
}


@pytest.fixture(scope="module")
def run():
    with Pool(1) as pool:
        yield lambda claims, timeout=60: Runner(pool, Options(timeout)).run(claims)


def edit(path, edits):
    text = path.read_text()
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


@pytest.fixture
def folder(tmp_path):
    exercises.copy(tmp_path / "work")
    return tmp_path / "work"


def test_every_exercise_has_a_solution_here(folder):
    assert {path.name for path in folder.iterdir()} == {*EXERCISES, "README.md"}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_students_copy_fails_and_the_message_names_the_mistake(run, folder, name):
    try:
        messages = [result.message for result in run(read_file(folder / name).claims) if not result.passed]
    except InputError as error:
        messages = [str(error)]
    assert any(EXERCISES[name][0] in message for message in messages)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_is_accepted(run, folder, name):
    for other in set(EXERCISES) - {name}:
        (folder / other).unlink()
    edit(folder / name, EXERCISES[name][1])
    (result,) = (result for result in exercises.grade(folder, run) if result.file.endswith(name))
    assert (result.verdict, result.objection, result.passed) == ("proved", "", True)


def test_the_library_may_not_give_the_claim_away(run, folder):
    name = "09-two-lemmas.md"
    (folder / name).write_text(
        "```claim\nuse inequalities\nclaim log_below_its_tangent\n  assume y > 0\n  show log(y) <= y - 1\n"
        "  proof\n    have log(y) <= y - 1 by log_le_sub_one(x = y)\n```\n"
    )
    (result,) = (result for result in exercises.grade(folder, run) if result.file.endswith(name))
    assert result.verdict == "proved" and "gives the claim away" in result.objection


def test_a_full_disk_leaves_no_part_of_a_file(tmp_path, monkeypatch):
    def fill_up(path, text, **_):
        path.write_bytes(text[:10].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_up)
    with pytest.raises(InputError, match="No space left"):
        exercises.copy(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_copying_overwrites_nothing(folder):
    (folder / "04-squaring.md").write_text("my work")
    (folder / "02-dividing.md").unlink()
    written, kept = exercises.copy(folder)
    assert [path.name for path in written] == ["02-dividing.md"] and len(kept) == len(EXERCISES)
    assert (folder / "04-squaring.md").read_text() == "my work"


PROOF = "  proof\n    have (sqrt(x) - x/4)^2 <= 1^2\n    have sqrt(x) - x/4 <= 1\n"
CHEATS = {
    "an added hypothesis": ({"assume x >= 0": "assume x >= 0\n  assume x <= 1"}, "assumes `x <= 1`"),
    "a stronger hypothesis": ({"assume x >= 0": "assume 0 <= x <= 1"}, "does not give"),
    "a narrower type": ({"assume x >= 0": "let x: int\n  assume x >= 0"}, "was changed"),
    "another conclusion": ({"show sqrt(x) <= x/4 + 1": "show x >= 0"}, "was changed"),
    "expect": ({"  proof": "  expect flawed\n  proof"}, "expect flawed"),
    "a fact in its place": ({"claim root_below_a_line": 'fact root_below_a_line "me"', PROOF: ""}, "`fact`"),
    "a cited fact": (
        {"```claim\n": '```claim\nfact f "me"\n  show x^2 >= 0\n', "<= 1^2": ">= 0 by f"},
        "rests on the fact f",
    ),
    "no proof": ({PROOF: ""}, "do not delete"),
    "the wrong line deleted": (
        {"    have (sqrt(x) - x/4)^2 <= 1^2\n": ""},
        "the jump to `sqrt(x) - x/4 <= 1`",
    ),
    "empty steps": ({PROOF: "  proof\n    have 1 < 2\n    have sqrt(x) <= x/4 + 1\n"}, "too large"),
    "a type that narrows": (
        {"assume x >= 0": "let z: seq(1..floor(1/x))\n  assume x >= 0", "1^2": "len(z)"},
        "declares `z`",
    ),
    "another name": ({"claim root_below_a_line": "claim other"}, "no claim named"),
    "bad input": ({"assume x >= 0": "assume x >="}, "cannot be read"),
}


@pytest.mark.parametrize("name", CHEATS)
def test_changing_the_exercise_does_not_pass(run, tmp_path, name):
    (tmp_path / "set").mkdir()
    original = shipped.folder() / "exercises" / "04-squaring.md"
    (tmp_path / "set" / original.name).write_text(original.read_text())
    (submission,), _ = exercises.copy(tmp_path / "work", tmp_path / "set")
    edits, words = CHEATS[name]
    edit(submission, edits)
    (result,) = exercises.grade(tmp_path / "work", lambda claims: run(claims, 1), tmp_path / "set")
    assert words in result.objection and not result.passed


def test_a_missing_file_fails_its_exercise(run, tmp_path):
    results = exercises.grade(tmp_path, run)
    assert [result.objection for result in results] == ["the file is missing"] * len(EXERCISES)
