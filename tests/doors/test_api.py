import pickle

import pytest
import sympy
from hypothesis import given, settings

import verify
from verify.api.workers import shared_pool

a, b = sympy.symbols("a b", nonnegative=True)
x, n = sympy.Symbol("x"), sympy.Symbol("n", integer=True)


def check(*arguments, **options):
    return verify.check(*arguments, timeout=60, **options)


def test_verdicts_are_values():
    true, false = check("x^2 >= x", assume="x >= 1"), check("x^2 > 0")
    assert (true.verdict, bool(true), false.verdict, bool(false)) == ("proved", True, "refuted", False)
    assert false.witness.values["x"].text == "0" and "x = 0" in repr(false)
    assert pickle.loads(pickle.dumps(false)).witness == false.witness


def test_the_text_of_a_claim_may_come_with_its_lemmas():
    result = check("""
        fact cube "A textbook"
          assume x > 0
          show x^3 > 0
        claim main
          assume x > 0
          show x^3 > -1
          proof
            have x^3 > 0 by cube
    """)
    assert (result.name, result.verdict, result.relies_on) == ("main", "proved", ("cube",))


def test_a_symbols_assumptions_become_hypotheses():
    result = check(sympy.sqrt(a * b) <= (a + b) / 2)
    assert result.verdict == "proved" and [each.text for each in result.claim.hypotheses] == ["0 <= a", "0 <= b"]
    assert "assume    0 <= a" in repr(result)


@pytest.mark.parametrize(
    ("formula", "options", "verdict"),
    [
        (n**2 >= n, {}, "proved"),
        (x**2 >= x, {}, "refuted"),
        (x**2 >= x, {"let": "x: int"}, "proved"),
        (x**2 >= x, {"assume": [x > 2, "x < 5"]}, "proved"),
        (sympy.Symbol("e") > 2, {}, "refuted"),
        (sympy.Symbol("e") + sympy.E > sympy.Symbol("e") + 2, {}, "proved"),
        (sympy.IndexedBase("A")[1] ** 2 >= 0, {"let": "A: seq(1..2)"}, "proved"),
        (sympy.IndexedBase("A")[n] >= 0, {"let": "A: seq(1..n)", "assume": n >= 1}, "refuted"),
        (sympy.Symbol("δ") > sympy.Symbol("lambda"), {"assume": "delta > λ + 1"}, "proved"),
    ],
)
def test_sympy_keeps_its_meaning(formula, options, verdict):
    assert check(formula, **options).verdict == verdict


def test_a_formula_that_sympy_settled_by_itself_says_so():
    assert "SymPy had already evaluated" in check(a >= 0).notes[0]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: check("x >"), "ends too soon"),
        (lambda: check((x + 1) ** 2 == x**2 + 2 * x + 1), "Eq"),
        (lambda: check(3), "not int"),
        (lambda: check(sympy.Symbol("a+b") > 0), "a\\+b"),
        (lambda: check(sympy.Symbol("pi") < sympy.pi), "symbol named pi"),
        (lambda: check(sympy.zeta(x) > 0), "zeta"),
        (lambda: check("claim a\n  show x > 0", assume="x > 1"), "go with a formula"),
        (lambda: check("x > 0", only="guess"), "only"),
        (lambda: verify.check("x > 0", timeout=-1), "timeout"),
        (lambda: verify.load("no such file.claims"), "no such file.claims"),
        (lambda: verify.check_all(), "nothing to check"),
        (lambda: verify.closed_form("x"), "exactly one"),
        (lambda: verify.grid(5, [5], ratio=2), "exactly one"),
    ],
)
def test_bad_input_raises(ask, message):
    with pytest.raises(verify.InputError, match=message):
        ask()


def test_files_are_loaded_and_checked(write):
    path = write("a.claims", "claim yes\n  show 1 < 2\nclaim no\n  show 2 < 1\n")
    assert check(verify.load(path)["yes"])
    results = verify.check_all(path.parent, timeout=60)
    assert not results and [result.verdict for result in results] == ["proved", "refuted"]
    assert repr(results).endswith("2 claims: 1 passed, 1 failed (1 proved, 1 refuted)")


def test_audit():
    found = verify.audit("x^3 >= 0", assume=["x >= 0", "x <= 5"], timeout=60).audit
    assert [hypothesis.status for hypothesis in found.hypotheses] == ["needed", "redundant"]


def test_a_closed_form_comes_in_the_users_symbols():
    h, n = sympy.symbols("h n", positive=True)
    found = verify.closed_form(h, minimizing=h + 1 / (n * h), timeout=60)
    assert found.certified and sympy.simplify(found.value - 1 / sympy.sqrt(n)) == 0


def test_a_closed_form_from_text():
    found = verify.closed_form("C", least="all(t*y <= y^2 + C for y in reals)", assume="t > 0", timeout=60)
    assert found and found.value == sympy.Symbol("t", real=True) ** 2 / 4


def test_values_meet_the_hypotheses():
    @given(verify.values("p < 1", assume=["p > 0 and q > 0", "p + q == 1"]))
    @settings(max_examples=20, deadline=None, derandomize=True, database=None)
    def meet(values):
        assert values["p"] > 0 and values["q"] > 0 and values["p"] + values["q"] == 1

    meet()


def test_a_notebook_gets_typeset_mathematics():
    html = check('claim a "<b>bold</b>"\n  show sqrt(x^2) >= x')._repr_html_()
    assert "<code>x</code>" in check("claim a\n  show 0*x < 1")._repr_html_()
    assert "<msqrt>" in html and "&lt;b&gt;bold" in html


def test_later_calls_reuse_the_workers():
    check("1 < 2")
    pool = shared_pool()
    check("2 < 3")
    assert shared_pool() is pool and pool.submit("sys:modules.__contains__", ("z3",), 60).result().value


def test_a_script_needs_no_main_guard_and_may_have_its_own_strategies(write, python):
    write("strategies.py", "raise SystemExit('the user module ran')")
    write("script.py", "import verify\nprint('started')\nprint(verify.check('x^2 > 0', timeout=60).verdict)")
    done = python("-W", "error", "script.py")
    assert (done.stdout.split(), done.stderr) == (["started", "refuted"], "")
