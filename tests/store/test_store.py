"""A second run is served by the store, and nothing that is put there changes a verdict that passes."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from verify import jobs
from verify.audits.trials import Trials
from verify.budget import Budget, spend
from verify.checker import check, decisions, steps
from verify.checker.options import Options
from verify.kernel.chance import positivity
from verify.kernel.lowering import plain
from verify.kernel.theorems import paid
from verify.language.claims import Place
from verify.language.reading import read_text
from verify.language.terms import TRUE, Num, Var
from verify.prover import Attempt, attempts
from verify.results import Coverage
from verify.reviews import remembered, statuses
from verify.reviews.findings import Finding
from verify.reviews.links.link import Link, Reading
from verify.search import Catch, stages
from verify.store import folders, questions, searches
from verify.store.folders import Folder, PrivateFolder, Store, using
from verify.store.proofs import Provable
from verify.store.replay import own_lines, parents_of, recorded

PROVED = "assume h: x > 0; assume y > 1; show log(x) <= x - 1"
REFUTED = "assume x > 0; show log(x) <= x - 2"
OPEN = "let n: int; assume n >= 1; show abs(sin(n)) >= 1/(2*n^50)"
WRITTEN = "assume a: x > 1; assume b: y > 1; show x*y > 1; proof;   have big: x*y > y by a, b;   have x*y > 1 by big, b"
KINDS = [
    PROVED,
    REFUTED,
    WRITTEN,
    "let n: int; show sum(j^2 for j in 1..n) == O(n^3) as n -> oo",
    "let n: int; assume a > 0; show n^a == O(n) as n -> oo",
    "let n: int; show n + log(n) == O(n) as n -> oo; proof;   have log(n) == O(n)",
    "assume a > 0; derive z solving z^2 == a where z > 0; show z == sqrt(a)",
    "show integral(x^2 for x in interval(0, 1)) == 1/3",
]


@pytest.fixture
def store(tmp_path):
    with using(own := Store(Folder(tmp_path / "proofs"), PrivateFolder(tmp_path / "failures"))):
        yield own


def claim_of(lines):
    return read_text("\n  ".join(["claim sample", *lines.split("; ")])).claims[0]


def checked(lines, **options):
    return replace(check(claim_of(lines), Options(**options)), seconds=0)


def entries(folder):
    return {file.stem: folder.read(file.stem) for file in sorted(folder.path.glob("*/*.json"))}


def watch(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **named: calls.append(args) or function(*args, **named))
    return calls


@pytest.mark.parametrize("lines", KINDS)
def test_a_second_run_says_the_same_and_finds_nothing_anew(store, monkeypatch, lines):
    first = checked(lines)
    assert first.verdict in ("proved", "refuted") and entries(store.evidence)
    kept = watch(monkeypatch, Store, "keep")
    assert (checked(lines), kept) == (first, [])


def test_an_open_claim_is_tried_again_only_with_other_code_or_more_effort(store, monkeypatch):
    monkeypatch.setattr(stages, "_FULL_WORK", 10**7)
    monkeypatch.setattr(Options, "turns", property(lambda self: [0.02 * 3**turn for turn in range(self.effort + 1)]))
    first, tried = checked(OPEN), watch(monkeypatch, attempts, "prove_formula")
    assert (first.verdict, first.stop) == ("tested", "effort")
    assert (checked(OPEN), tried, entries(store.evidence)) == (first, [], {})
    checked(OPEN, effort=2)
    assert len(tried) == 1
    monkeypatch.setattr(questions, "code_version", lambda: "another")
    checked(OPEN)
    assert len(tried) == 3


def test_a_failure_that_the_clock_caused_is_not_remembered(store, monkeypatch):
    def late(problem, budget, *_):
        budget.origin.was_late = True
        questions.charge(10**6, True)
        return Attempt()

    monkeypatch.setattr(decisions, "prove", late)
    checked(PROVED, only="prove")
    assert not entries(store.failures)


def test_an_entry_under_another_key_proves_and_refutes_nothing(store):
    truths = {lines: checked(lines) for lines in (PROVED, REFUTED, WRITTEN)}
    honest = entries(store.evidence)
    assert len(honest) >= 5
    for entry in honest.values():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Folder, "read", lambda *_, entry=entry: entry)
            assert {lines: checked(lines).verdict for lines in truths} == {
                lines: result.verdict for lines, result in truths.items()
            }


@pytest.mark.parametrize("value", [Num(-1), TRUE, Var("x") + 1, "text"])
def test_a_forged_witness_refutes_nothing(store, monkeypatch, value):
    entry = {"work": 1, "nodes": recorded(({Var("x"): value}, Coverage(), None))}
    monkeypatch.setattr(Folder, "read", lambda *_: entry)
    assert searches.search(claim_of("assume x > 0; show x^3 > 0").problem, Budget.of(1), effort=0.01).outcome == "none"


def forge_failures(monkeypatch, store, satisfiable):
    """Every search is said to have found nothing, and every attempt at a proof to have failed."""
    said = {"Provable": (None,), "Refutable": (None, Coverage(cases=10**6), satisfiable), "RefutableRate": ()}
    said["Unconfirmed"] = said["Refutable"]
    asking, answered = [], questions.Question.answered

    def noting(question, *args):
        asking.append(type(question).__name__)
        return answered(question, *args)

    def read(folder, key):
        return {"work": 1, "nodes": recorded(said[asking[-1]])} if folder == store.failures else None

    monkeypatch.setattr(questions.Question, "answered", noting)
    monkeypatch.setattr(Folder, "read", read)


def test_forged_failures_leave_a_claim_open_and_let_none_pass(store, monkeypatch):
    forge_failures(monkeypatch, store, {Var("x"): Num(100)})
    assert checked(REFUTED).verdict == "tested"
    for expected in "tested", "unknown", "undefined":
        assert checked(f"{REFUTED}; expect {expected}").verdict == "refuted"
    assert checked(f"{REFUTED}; expect flawed; proof;   have x > 1").verdict == "refuted"
    assert check(replace(claim_of(REFUTED), is_fact=True), Options()).verdict == "refuted"
    assert checked("assume x > 0 and x < 0; show x > 5").verdict == "vacuous"
    assert checked("assume x > 0 and x < 0; show integral(t for t in interval(0, x)) > 5").verdict == "vacuous"


ON_A_FALSE_FACT = """
fact small
  show x^2 <= 1
claim lemma
  show y^2 <= 1
  proof
    have y^2 <= 1 by small(x = y)
claim sample
  show z^2 <= 1
  proof
    have z^2 <= 1 by lemma(y = z)
"""


def test_a_forged_failure_hides_no_counterexample_to_what_rests_on_a_fact(store, monkeypatch):
    forge_failures(monkeypatch, store, None)
    monkeypatch.setattr(steps, "probe", lambda *_: None)
    assert [check(claim, Options()).verdict for claim in read_text(ON_A_FALSE_FACT).claims] == ["refuted"] * 3


def test_a_stored_step_whose_debt_cannot_be_paid_is_proved_anew(store, monkeypatch):
    lines = "let X: random real; assume X ~ pareto(1); assume b: y > 1; show y^2 > y; proof;   have y^2 > y by b"
    owing, settle = positivity(plain(claim_of(lines).variables[0]) ** 2), Provable.written
    with monkeypatch.context() as patch:
        patch.setattr(Provable, "written", lambda own, found: settle(own, _with_debts_of(owing, found, own)))
        first = checked(lines)
    assert first.verdict == "proved" and "positivity" in json.dumps(entries(store.evidence))
    assert checked(lines) == first and "positivity" not in json.dumps(entries(store.evidence))


def _with_debts_of(owing, attempt, question):
    forged = attempt.theorem and paid(attempt.theorem, owing)
    return Attempt(forged) if forged and question.accepts(forged) else attempt


def test_the_hypotheses_used_are_read_off_the_theorem(store):
    assert checked(PROVED).uses == checked(PROVED).uses == ("h",)
    assert all(entry.keys() == {"work", "nodes"} for entry in entries(store.evidence).values())


def test_a_step_is_not_served_a_proof_from_what_its_by_hides(store):
    assert checked(WRITTEN).verdict == "proved"
    assert checked(WRITTEN.replace("by a, b", "by b")).verdict == "flawed"


@pytest.mark.parametrize("text", ["", "[", "[1, 2]", "null", "\xff\x00", "[" * 10**5, None])
def test_a_damaged_file_costs_a_search_and_is_replaced(store, text):
    first, before = checked(REFUTED), entries(store.evidence)
    for file in store.evidence.path.glob("*/*.json"):
        file.write_text(file.read_text().replace("1", "2") if text is None else text, encoding="latin-1")
    assert not any(entries(store.evidence).values())
    assert checked(REFUTED) == first and all(entries(store.evidence)[key] for key in before)


def test_a_replay_that_would_not_end_is_given_up(store, monkeypatch):
    def endless(*_):
        while True:
            pass

    first = checked(REFUTED)
    monkeypatch.setattr(questions, "rebuilt", endless)
    monkeypatch.setattr(questions, "_REPLAY_SECONDS", 0.02)
    assert checked(REFUTED) == first


def test_a_number_too_long_for_a_record_is_checked_without_the_store(store):
    problem = claim_of("show x > 0").problem
    question = searches.Refutable((Num(10**5000),), searches.NO_SOURCES, problem)
    found = Catch("fails", {Var("x"): Num(0)})
    assert question.answered(Budget.of(1), lambda: found, True) is found and not entries(store.evidence)


def test_a_folder_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").write_text("")
    with using(Store(Folder(tmp_path / "file"), Folder(tmp_path / "file" / "below"))):
        assert checked(PROVED).verdict == "proved"


def test_a_drawer_drops_what_was_used_longest_ago_and_nothing_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "DRAWER_ENTRIES", 3)
    monkeypatch.setattr(folders, "DRAWER_BYTES", 1000)
    folder, keys = Folder(tmp_path), [f"{number:032x}" for number in range(6)]
    for number, key in enumerate(keys[:3]):
        folder.write(key, {"number": number})
        os.utime(tmp_path / "00" / f"{key}.json", (number, number))
    (tmp_path / "00" / "notes.json").write_text("mine" * 1000)
    folder.read(keys[0])
    folder.write(keys[3], {})
    assert [key for key in keys if folder.read(key) is not None] == [keys[0], keys[2], keys[3]]
    folder.write(keys[4], {"text": "x" * 940})
    folder.write(keys[5], {"text": "x" * 1000})
    assert {file.stem for file in (tmp_path / "00").iterdir()} == {keys[4], "notes"}


def test_a_reader_never_sees_half_an_entry(tmp_path):
    folder, key = Folder(tmp_path), "0" * 32
    folder.write(key, {"text": ""})

    def write_and_read(number):
        folder.write(key, {"text": str(number) * 20_000})
        return folder.read(key)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(write_and_read, range(60)))
    assert [json.loads(file.read_text())[1].keys() for file in (tmp_path / "00").iterdir()] == [{"text"}]


def test_the_environment_chooses_the_store(tmp_path, monkeypatch):
    assert folders.chosen() is None and folders.current() is None  # as in every test but these
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("LEMMACHECK_STORE")
    cache = tmp_path / "lemmacheck"
    assert folders.chosen() == Store(Folder(cache / "proofs"), PrivateFolder(cache / "failures"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEMMACHECK_STORE", "mine")
    assert folders.chosen() == Store(Folder(tmp_path / "mine"), PrivateFolder(cache / "failures"))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert folders.chosen().failures == PrivateFolder(tmp_path / ".cache" / "lemmacheck" / "failures")


def repaired(lines):
    *_, result = jobs.check_and_repair(claim_of(lines), Options())
    return [repair.description for repair in result.repairs]


def test_repairs_are_proved_again_and_not_sought_again(store, monkeypatch):
    lines = "show x^2 > 0"
    first, asked = repaired(lines), watch(monkeypatch, Trials, "proves")
    assert repaired(lines) == first == ["holds with >= in place of >"] and len(asked) == 1


def test_a_forged_course_of_repairs_offers_none_that_is_false(store, monkeypatch):
    entry = {"work": 1, "nodes": recorded("y" * 20)}
    monkeypatch.setattr(Folder, "read", lambda *_: entry)
    asked = watch(monkeypatch, Trials, "proves")
    assert repaired("show x^2 + 1 < 0") == [] and asked


def link_of(formula, line=1):
    goal = claim_of(f"show {formula}").conclusion.formula
    link = Link(line, Place("paper.tex", line), formula, line, 1, line, "goal", (Reading(goal),))
    return link, Finding(line, "paper.tex", line, formula), frozenset([line]), 60


def test_only_an_open_link_is_remembered_and_wherever_it_has_moved(store, monkeypatch):
    first = [remembered.examine(*link_of(formula)) for formula in ("x^2 + y^2 >= 2*x*y", "x^2 + y^2 + 1 < x*y")]
    assert [finding.status for finding in first] == ["proved", "open"]
    examined = watch(monkeypatch, statuses, "examine_within")
    again = [remembered.examine(*link_of(finding.latex, line=7)) for finding in first]
    assert again == [replace(finding, number=7, line=7) for finding in first]
    assert [link.latex for link, *_ in examined] == [first[0].latex]


def test_a_link_that_the_clock_left_open_is_examined_again(store, monkeypatch):
    def late(inquiry, *_):
        spend(10**5)
        inquiry.budget.sooner(0).check()

    link = link_of("x^2 + y^2 >= 2*x*y")
    with monkeypatch.context() as patch:
        patch.setattr(statuses, "_examined", late)
        patch.setattr(statuses, "_by_signs_alone", lambda *_: None)
        assert remembered.examine(*link).status == "open"
    assert remembered.examine(*link).status == "proved"


@pytest.mark.parametrize("way", ["written in", "copied whole", "signed with a secret that others can read"])
def test_a_forged_failure_hides_no_suspect(store, tmp_path, monkeypatch, way):
    link, heading, *rest = link_of("(x + 1)^2 == x^2 + 3*x + 1")
    asked = replace(link, mood="asserted"), heading, *rest

    def left_open(*_):
        spend(10**5)
        return replace(heading, status="open")

    forger = Folder(store.failures.path) if way == "written in" else PrivateFolder(tmp_path / "elsewhere")
    with using(Store(None, store.failures if "secret" in way else forger)), monkeypatch.context() as patch:
        patch.setattr(statuses, "examine_within", left_open)
        remembered.examine(*asked)
        patch.undo()
        assert remembered.examine(*asked).status == "open"
    if way == "copied whole":
        shutil.copytree(forger.path, store.failures.path)
    elif "secret" in way:
        (store.failures.path / "secret").chmod(0o644)
    assert remembered.examine(*asked).status == "suspect"


def test_a_stored_proof_keeps_each_method_at_its_own_step(store):
    def methods():
        decision = decisions.Decision(claim_of("assume x >= 0; show x - x^2/2 <= log(1 + x)").problem, Options())
        decision.prove(Budget.of(5))
        pending, found = [decision.attempt.theorem], set()
        for theorem in pending:
            found |= {(line, theorem.conclusion) for line in own_lines(theorem)}
            pending += [parent for parent in parents_of(theorem) if parent not in pending]
        return found

    first = methods()
    assert entries(store.evidence) and any("derivative" in line for line, _ in first)
    assert methods() == first
