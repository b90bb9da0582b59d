"""Conditioning: the reader, the kernel's rules against exact values on finite laws, the prover and the search."""

import random
from fractions import Fraction

import pytest

from verify import InputError, check
from verify.budget import Budget
from verify.evaluate.exact import truth, value
from verify.kernel import chance, conditioning
from verify.kernel.algebra import Algebra
from verify.kernel.finite_laws import finite_laws_suffice
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOME, OUTCOMES, integrable
from verify.kernel.statements import cite
from verify.kernel.theorems import Refused
from verify.language.definedness import Unsupported
from verify.language.printing import show
from verify.language.reading import read_text
from verify.language.terms import TRUE, App, Bind, Num, Var, app, rebuild
from verify.prover import prove
from verify.search import BRIEF, search

TYPES = ["T: int", "F: filtration(0..2)", "X, Y, Z: random real", "A: random bool", "D: random seq(1..2)"]
TYPES += ["U: iid(1..2) of real", "V: independent(1..2) of real"]


def source(*lines):
    return "\n  ".join(["claim c", *(f"let {each}" for each in TYPES), *lines])


def claim(*lines):
    return read_text(source(*lines)).claims[0]


def written(text):
    return claim(f"define it = {text}", "show True").definitions[0][1]


def field(text):
    return plain(written(f"known(X, {text})")).args[1]


NAMES = {var.name: var for text in ("X + Y + Z + U[1] + D[1]", "known(X, F[0])") for var in written(text).free}
F = NAMES["F"]


def some_laws(rng):
    """Y is known at time 1, and Z is independent of that time."""
    cases = [(a, b, c) for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    chances = [Fraction((1 + a) * (1 + 2 * b), 24) for a, b, _ in cases]
    pair = [rng.randint(-2, 2), 3]

    def law(outcome):
        return app("law", *(part for p, case in zip(chances, cases) for part in (p, outcome(*case))))

    return {
        F: law(lambda a, b, c: app("list", 0, a, b)),
        NAMES["X"]: law(lambda *_: rng.randint(-3, 3)),
        NAMES["Y"]: law(lambda a, b, c: pair[a]),
        NAMES["Z"]: law(lambda a, b, c: pair[b] + c),
        NAMES["U"]: app("law", Fraction(1, 3), 0, Fraction(2, 3), 2),
    }


def raised(term):
    """The kernel's term in the claim language, so that the evaluator can judge it."""
    match term:
        case App("index", (Var(name, sort), _)) if sort.chance:
            return NAMES[name]
        case Bind("all", domain=domain) if domain is OUTCOMES:
            return app("eq", app("P", raised(term.body)), 1)
        case Bind("mean", domain=App("conditioned", (told, _))):
            return app("given", raised(term.body), raised(told))
        case Bind("mean"):
            return app("E", raised(term.body))
        case Bind("finite_mean"):
            return TRUE
        case Bind("generated"):
            return app("information", raised(term.body))
        case Bind("joined", var, domain, _, Bind(body=body)):
            return app("information", Bind("seq", var, domain, TRUE, raised(body)))
        case App("within" | "apart" | "together" as op, args):
            return App(
                {"within": "known", "apart": "independent", "together": "information"}[op], tuple(map(raised, args))
            )
    return rebuild(term, raised)


TERMS = ["X", "Y", "Z", "Y^2", "X*Y", "abs(Z)", "U[1]", "U[1]*Y", "E(X given F[1])", "E(X given Z)", "indicator(X > Y)"]
FIELDS = ["F[0]", "F[1]", "F[2]", "Y", "Z", "[Y, Z]", "X", "U[2]", "[F[1], U[1]]"]
RULES = {
    "tower": lambda a, b, g, h: conditioning.tower(a, g, h),
    "known factor": lambda a, b, g, h: conditioning.known_factor(a, b, g),
    "positivity": lambda a, b, g, h: conditioning.conditional_positivity(a, g),
    "unaffected": lambda a, b, g, h: conditioning.unaffected(a, g),
    "factors": lambda a, b, g, h: conditioning.factors_apart(a, b),
    "coarser": lambda a, b, g, h: conditioning.coarser(conditioning.generated(a * b), g),
    "coarser field": lambda a, b, g, h: conditioning.coarser(h, g),
    "parts": lambda a, b, g, h: conditioning.parts_apart(g, h, conditioning.generated(a), h),
    "same mean": lambda a, b, g, h: chance.same_mean(a, b, g),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_holds_on_finite_laws_and_needs_its_premise(name):
    rng, granted, withheld = random.Random(0), 0, 0
    terms, fields = [plain(written(text)) for text in TERMS], [field(text) for text in FIELDS]
    for _ in range(60):
        laws, rule = some_laws(rng), RULES[name](*rng.choices(terms, k=2), *rng.choices(fields, k=2)).conclusion
        needed, shown = (truth(raised(part), laws) for part in (rule.parts if rule.op == "implies" else (TRUE, rule)))
        assert shown or not needed, rule
        granted, withheld = granted + needed, withheld + (not shown)
    assert granted and withheld


@pytest.mark.parametrize(
    "text", ["Var(X given F[1])", "E(E(X given Z)*Y given F[1])", "P(X > Y given [Y, Z])", "E(Y*X given U)"]
)
def test_lowering_and_normal_forms_keep_a_conditional_mean(text):
    term, laws = written(text), some_laws(random.Random(1))
    for lowered in plain(term), Algebra().normal(plain(term)):
        assert truth(app("eq", term, raised(lowered)), laws)


def test_exact_values_of_conditional_means():
    (example,) = claim(
        "show E(X given Y) > 0", "example X = law(1/4: 1, 1/4: 3, 1/2: 7), Y = law(1/4: 0, 1/4: 0, 1/2: 1)"
    ).examples
    assert value(written("E(E(X given Y)^2)"), example.values) is Num(Fraction(53, 2))
    assert value(written("E(X given Y == 0)"), example.values) is Num(2)
    assert value(written("Var(X given Y == 0)"), example.values) is Num(1)
    assert truth(written("known(Y, X) and not known(X, Y) and not independent(X, Y)"), example.values)


def test_the_rules_owe_integrability():
    x, y, past = plain(written("X")), plain(written("Y")), field("F[1]")
    assert conditioning.tower(x, past).debts == {integrable(x)}
    assert conditioning.known_factor(y, x, past).debts == {integrable(x), integrable(y * x)}
    assert conditioning.factors_apart(x, y).debts == {integrable(x), integrable(y)}
    assert app("fixed", Var("c")) in conditioning.conditional_positivity(x * Var("c"), past).debts


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: chance.exchange(
            plain(written("U[2]*E(U[1] given U[1])")), plain(written("U")).parts[0], Num(1), Num(2)
        ),
        lambda: chance.exchange(plain(written("V[1]")), plain(written("V")).parts[0], Num(1), Num(2)),
        lambda: conditioning.coarser(conditioning.generated(OUTCOME), field("Y")),
        lambda: conditioning.part_within(field("F[2]"), app("floor", plain(written("X")))),
        lambda: conditioning.part_within(field("[Y, Z]"), field("X")),
        lambda: cite(cited := claim("show E(U[1]) == E(U[2])"), {cited.variables[0]: written("V")}),
    ],
)
def test_a_misuse_is_refused(misuse):
    with pytest.raises(Refused):
        misuse()


def test_a_conditional_mean_reads_what_it_is_conditioned_on():
    assert chance.are_apart(plain(written("E(U[1] given U[2])")), plain(written("U[2]"))) is not TRUE


def test_conditional_means_for_all_reals_are_not_taken_at_one_outcome():
    assert OUTCOME not in plain(written("all(E(exp(t*X) given Y) >= 0 for t in reals)")).free
    with pytest.raises(Unsupported):
        plain(written("A or all(E(exp(t*X) given Y) >= 0 for t in reals)"))


@pytest.mark.parametrize(
    ("lines", "suffice"),
    [
        (["assume known(Y, F[1])", "show E(X given F[2]) > E(X given F[0])"], True),
        (["show E(E(X given Y)) == E(X)"], True),
        (["show E(V[1]*V[2]) == 0"], True),
        (["assume known(Y, Z)", "show E(X given Y) == 0"], False),
        (["assume not known(Y, F[1])", "show False"], False),
        (["show known(X, Y)"], False),
        (["assume independent(X, Y) and independent(X + Y, X - Y)", "show Var(X) == 0"], False),
        (["assume all(E(X given D[t]) == 0 for t in 1..2)", "show False"], False),
        (["show E(V[1] given V[1] + V[2]) == 0"], False),
        (["assume X ~ normal(0, 1)", "show False"], False),
        (["assume subgaussian(X, 1)", "show False"], False),
    ],
)
def test_finite_laws_suffice_along_one_filtration(lines, suffice):
    assert finite_laws_suffice(claim(*lines).problem) == suffice


FAIR = "assume all(known(D[t], F[t]) and E(D[t] given F[t - 1]) == 0 for t in 1..2)"
TRUE_CLAIMS = [
    [FAIR, "show E(D[1]*D[2]) == 0"],
    ["assume known(Y, F[1])", "show E(X*Y given F[2]) == Y*E(X given F[2])"],
    ["show E(E(X given [Y, Z]) given Y) == E(X given Y)"],
    ["show Var(E(X given Y)) <= Var(X)"],
    ["show E(X given Y)^2 <= E(X^2 given Y)"],
    ["assume independent(X, Y)", "show Var(X + Y) == Var(X) + Var(Y)"],
    ["assume independent(X, F[1])", "show E(X given F[0]) == E(X)"],
    ["assume known(X, F[0]) and known(Y, F[1])", "show known(X*Y, F[2])"],
    ["assume 0 < P(A) < 1", "show E(X) == P(A)*E(X given A) + P(not A)*E(X given not A)"],
    ["show Var(V[1] - V[2]) == Var(V[1]) + Var(V[2])"],
]
FALSE_CLAIMS = [
    [FAIR, "show E(D[1]^2*D[2]^2) == E(D[1]^2)*E(D[2]^2)"],
    ["assume all(E(D[t] given F[t - 1]) == 0 for t in 1..2)", "show E(D[1]*D[2]) == 0"],
    ["assume known(Y, F[2])", "show E(X*Y given F[1]) == Y*E(X given F[1])"],
    ["show E(E(X given F[1]) given F[2]) == E(X given F[2])"],
    ["show E(X given Y)^2 >= E(X^2 given Y)"],
    ["assume independent(X, Y) and independent(X, Z)", "show E(X*Y*Z) == E(X)*E(Y*Z)"],
    ["assume known(X, F[2])", "show known(X, F[1])"],
    ["show E(V[1]) == E(V[2])"],
    ["assume P(A) > 0", "show E(X given A) >= E(X)"],
]


@pytest.mark.parametrize("lines", TRUE_CLAIMS, ids=lambda lines: lines[-1])
def test_a_true_claim_is_proved(lines):
    assert check(source(*lines)).verdict == "proved"


@pytest.mark.parametrize("lines", FALSE_CLAIMS, ids=lambda lines: lines[-1])
def test_a_false_claim_is_refuted_and_never_proved(lines):
    assert check(source(*lines), only="search").verdict == "refuted"
    assert not prove(claim(*lines).problem, Budget.of(60), library=False, level=1).theorem


def test_conditioning_on_a_null_event_has_no_value():
    assert search(claim("show P(X > 0 given A) <= 1").problem, Budget.of(9), effort=BRIEF).outcome == "undefined"


@pytest.mark.parametrize(
    "text",
    ["E(X given F[1])", "Var(X given [Y, Z])", "P(A given Y)", "P(X > 0 given A)", "E(X given A)", "X ~ normal(0, 1)"],
)
def test_a_term_prints_as_it_is_written(text):
    assert show(written(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("F[1] > 0", "is not a value"),
        ("max(X given Y) > 0", "`given` belongs in"),
        ("E(X given 3) > 0", "nothing in `3` is random"),
        ("E(X given F[floor(Y)]) > 0", "a fixed number is needed"),
        ("X ~ cauchy(0, 1)", "is not a law"),
        ("X ~ normal(Y, 1)", "a fixed number is needed"),
        ("X ~ normal(0)", "takes 2 arguments"),
    ],
)
def test_bad_input_is_named(text, message):
    with pytest.raises(InputError, match=message):
        claim(f"show {text}")


def test_the_new_words_are_not_reserved():
    assert check("claim c\n  define known(u) = u + 1\n  show known(given) > given").verdict == "proved"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathbb{E}[X \mid F_1]", "E(X given F[1])"),
        (r"\mathbb{E}[X Y | Y, Z]", "E(X*Y given [Y, Z])"),
        (r"\Pr(X > 0 \mid Y > 0, Z = 1)", "P(X > 0 given Y > 0 and Z == 1)"),
    ],
)
def test_a_condition_is_read_from_latex(latex, text):
    assert written(f"${latex}$") is written(text)


PROCESS = "claim c\n  let n: int\n  let G: filtration(0..n)\n  let W: random seq(0..n)\n  assume n >= 1 and u > 0\n"
STEPS = "  assume all(known(W[k], G[k]) and E(W[k] given G[k - 1]) == 0 and abs(W[k]) <= 2 for k in 1..n)\n"
FALLING = "  assume all(known(W[k], G[k]) and W[k] >= 0 for k in 0..n)\n"
FALLING += "  assume all(E(W[k] given G[k - 1]) <= W[k - 1] for k in 1..n)\n"


@pytest.mark.parametrize(
    "text",
    [
        PROCESS + STEPS + "  show P(sum(W[k] for k in 1..n) >= u) <= exp(-u^2/(8*n))",
        PROCESS + FALLING + "  show u*P(any(W[k] >= u for k in 0..n)) <= E(W[0])",
        PROCESS + FALLING + "  show E(W[n]) <= E(W[0])",
        source("assume s > 0 and u > 0 and subgaussian(X, s)", "show P(abs(X - E(X)) > u) <= 2*exp(-u^2/(2*s^2))"),
    ],
    ids=["azuma", "ville", "falling means", "subgaussian"],
)
def test_a_standard_inequality_is_applied_unasked(text):
    assert prove(read_text(text).claims[0].problem, Budget.of(20)).theorem
