"""Each trusted law, at definite functions, sets and points, by exact evaluation."""

from contextlib import suppress
from random import Random
from types import SimpleNamespace

import pytest

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.kernel import convexity as laws
from verify.kernel.lowering import plain
from verify.kernel.mappings import equal_vectors
from verify.kernel.recursions import recurrence
from verify.kernel.theorems import Refused
from verify.language.definedness import Unsupported
from verify.language.reading import read_expression, read_term, read_text
from verify.language.terms import INT, INTS, REALS, TRUE, App, Bind, Num, Sort, Var, app, is_call, rebuild, subterms

HUBER = "(s^2/2 if abs(s) <= 1 else abs(s) - 1/2)"
BODIES = ["s^2", "-s^2/2", "abs(s)", "-abs(s)", "2*s", "0*s", HUBER, "s^3", "max(s, 0)^2", "(1 if s > 0 else 0)"]
NUMBERS = [read_term(text) for text in ("0", "1", "-1", "2", "-2", "1/2")]
CONSTANTS = [read_term(text) for text in ("0", "1", "2", "-1", "-2")]


def function(body, size):
    """Of a real number, or else of a vector of that size."""
    if size is None:
        return read_expression(f"convex(fun(s: {body}))").conclusion.formula.args[0]
    entries = [body.replace("abs", "A").replace("else", "E").replace("s", f"y[{i + 1}]") for i in range(size)]
    text = " + ".join([*entries, "0"][: max(size, 1)]).replace("A", "abs").replace("E", "else")
    return read_expression(f"convex(fun(y: {text}), vec({size}))").conclusion.formula.args[0]


def draw(rng):
    """A function, its whole space, a convex part of that, and a maker of points."""
    size = rng.choice([None, None, 0, 1, 2])

    def point():
        numbers = [rng.choice(NUMBERS) for _ in range(1 if size is None else size)]
        return numbers[0] if size is None else App("list", tuple(numbers))

    if size is None:
        whole, part = REALS, rng.choice([app("interval", 0, 2), app("interval", 1, 1), app("below", 0)])
    else:
        ends = (App("list", (Num(end),) * size) for end in (0, 1))
        shape = app("box", *ends) if rng.random() < 0.7 else app("ball", point(), 1)
        whole, part = app("vec", size), app("convex_set", shape, size)
    return function(rng.choice(BODIES), size), whole, part, point


def stated(rng, f, domain, *ops):
    op = rng.choice(ops)
    return app(op, f, *([rng.choice(CONSTANTS)] if op in ("smooth", "strongly_convex", "lipschitz") else []), domain)


CURVED = ("convex", "concave", "strongly_convex")
K = Var("k", INT)
WEIGHTS = [app("list", *map(read_term, texts)) for texts in (("1/4", "3/4"), ("0", "1"), ("2", "-1"), ("1/4", "1/4"))]
LAWS = {
    "tangent": lambda r, f, whole, part, p: laws.tangent(stated(r, f, r.choice([whole, part]), *CURVED), p(), p()),
    "descent": lambda r, f, whole, part, p: laws.tangent(stated(r, f, r.choice([whole, part]), "smooth"), p(), p()),
    "support": lambda r, f, whole, part, p: laws.support(
        stated(r, f, r.choice([whole, part]), "convex", "strongly_convex"), p(), p(), p()
    ),
    "fermat": lambda r, f, whole, part, p: laws.fermat(f, r.choice([whole, part]), p(), p(), p()),
    "growth": lambda r, f, whole, part, p: laws.growth(
        stated(r, f, r.choice([whole, part]), "strongly_convex"), part, p(), p()
    ),
    "parabolas": lambda r, f, whole, part, p: laws.between_parabolas(stated(r, f, whole, "smooth")),
    "mean value": lambda r, f, whole, part, p: laws.segment_mean_value(stated(r, f, whole, "differentiable"), p(), p()),
    "continuity": lambda r, f, whole, part, p: laws.continuity(
        stated(r, f, whole, *CURVED, "lipschitz", "smooth", "differentiable"), part
    ),
    "jensen": lambda r, f, whole, part, p: laws.jensen(
        stated(r, f, r.choice([whole, part]), "convex", "concave"),
        Bind("sum", K, app("range", 1, 2), TRUE, app("index", r.choice(WEIGHTS), K)),
        app("index", app("list", p(), p()), K),
    ),
    "segment": lambda r, f, whole, part, p: laws.segment(part, p(), p(), r.choice(NUMBERS)),
    "projection": lambda r, f, whole, part, p: laws.projection(part, p(), p()),
    "proximal": lambda r, f, whole, part, p: laws.proximal(f, whole, p(), r.choice([Num(0), Num(1), Num(2)]), p()),
    "definition": lambda r, f, whole, part, p: laws.definition(
        stated(r, f, r.choice([whole, part]), *CURVED, "lipschitz", "smooth")
    ),
    "derivative": lambda r, f, whole, part, p: laws.written_derivative(f, p(), Num(1)),
}


@pytest.fixture
def unlowered(monkeypatch):
    """Laws come back as a premise and a conclusion in the claim language, which the evaluator knows."""

    def bare(term):
        return bare(term.args[0]) if is_call(term, "convex_set") else rebuild(term, bare)

    monkeypatch.setattr(laws, "_law", lambda *sides: SimpleNamespace(inference=None, sides=map(bare, sides)))


@pytest.mark.parametrize("name", LAWS)
def test_a_law_holds_wherever_its_premise_does(name, unlowered):
    rng, met = Random(name), 0
    for _ in range(300):
        with suppress(Refused, Undecided):
            premise, conclusion = LAWS[name](rng, *draw(rng)).sides
            try:
                is_met = truth(premise, {})
            except Undefined:
                continue
            if is_met:
                assert truth(conclusion, {}), (premise, conclusion)
                met += 1
        if met == 15:
            return
    assert met >= 10


@pytest.mark.parametrize(("body", "op"), [("abs(s)", "convex"), ("-abs(s)", "concave"), ("abs(s) - s^2", "weak")])
def test_some_slope_supports_at_a_kink(body, op, unlowered):
    f = function(body, None)
    formula = app("strongly_convex", f, -2, REALS) if op == "weak" else app(op, f, REALS)
    for y in NUMBERS:
        premise, conclusion = laws.support(formula, Num(0), y).sides
        (slope,) = {part for part in subterms(conclusion) if is_call(part, "some_slope")}

        def flat(term, slope=slope):
            return Num(0) if term is slope else rebuild(term, flat)

        assert truth(premise, {}) and truth(flat(conclusion), {})


F, X = Var("f", Sort("fun", item=Sort("real"), argument=Sort("real"))), Var("x")
MISUSES = {
    "a set with gaps": lambda: laws.tangent(app("convex", F, INTS), X, X),
    "a tangent of what is only Lipschitz": lambda: laws.tangent(app("lipschitz", F, 1, REALS), X, X),
    "a slope at the edge of a set": lambda: laws.support(app("convex", F, app("interval", 0, 1)), X, X),
    "a subgradient of a concave function": lambda: laws.support(app("concave", F, REALS), X, X, X),
    "continuity up to an edge": lambda: laws.continuity(app("convex", F, part := app("interval", 0, 1)), part),
    "a definition of continuity": lambda: laws.definition(app("continuous", F, REALS)),
    "a vector for a number": lambda: laws.segment(REALS, app("list", 1), X, X),
    "a recurrence of anything": lambda: recurrence(X, Num(1)),
    "an equation under a condition": lambda: equal_vectors(
        Bind("all", K, app("range", 1, 2), app("gt", K, 1), app("eq", app("index", WEIGHTS[0], K), 0)), TRUE
    ),
}


@pytest.mark.parametrize("name", MISUSES)
def test_a_misuse_is_refused(name):
    with pytest.raises((Refused, Unsupported)):
        MISUSES[name]()


def lowered(formula):
    return plain(read_expression(formula, let=["d, n, k: int", "x, y: vec(d)"]).conclusion.formula)


@pytest.mark.parametrize(
    ("formula", "is_changed"),
    [
        ("dot(x, x) > 0", True),
        ("x[k] > 0", False),
        ("sum(x[i] for i in 1..n) > 0", False),
        ("all(sum(x[i] for i in 1..n) > 0 for i in 1..d)", False),
    ],
)
def test_an_equation_of_vectors_is_used_only_within_its_range(formula, is_changed):
    before = lowered(formula)
    after = equal_vectors(lowered("x == y"), before).conclusion.parts[1].parts[0].parts[1]
    assert any(var.name == "y" for var in after.free) is is_changed


def test_a_written_function_reads_nothing_beyond_its_argument():
    assert "if k in 1..d else 0" in str(lowered("fun(z: z[k])(x) > 0"))


def test_a_recurrence_agrees_with_the_evaluator():
    lines = [
        "p[0] = [1, 2]",
        "a[0] = 1",
        "a[1] = 3",
        "p[t + 1] = a[t]*p[t]",
        "a[t + 1] = a[t] - a[t - 1] + t*p[t - 1][2]",
    ]
    text = "claim c\n" + "".join(f"  define {line}\n" for line in lines) + "  show a[4] == 19 and p[3] == [12, 24]"
    formula = read_text(text).claims[0].conclusion.formula
    assert truth(formula, {})
    sequence = next(part for part in subterms(formula) if is_call(part, "recursion"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("verify.kernel.recursions.plain", lambda term: term)
        assert truth(recurrence(sequence, Num(4)).conclusion, {})
