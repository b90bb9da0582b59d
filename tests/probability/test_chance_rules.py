"""The kernel's account of probability, against the exact evaluator on finite laws."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from verify.evaluate.exact import truth, value
from verify.kernel.algebra import Algebra
from verify.kernel.binders import choose
from verify.kernel.chance import exchange, independence, independent_product, positivity, reads
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOME, OUTCOMES, copies, mean
from verify.kernel.statements import cite
from verify.kernel.sums import of_constants
from verify.kernel.theorems import Refused
from verify.language.logic import forall
from verify.language.reading import read_text
from verify.language.sorts import sort_of, universe
from verify.language.terms import INT, REALS, TRUE, Bind, Num, Sort, Var, app, as_term, is_binder, rebuild, substitute

TYPES = ["X: iid(1..3) of real", "V: iid(1..2) of seq(1..2)", "Y: random real", "J: random int", "A: seq(1..3)"]
PIECES = [
    *("X[1]", "X[2]", "X[3]", "V[1][1]", "V[1][2]", "V[2][1]", "Y", "A[J]", "X[J]", "E(X[1]*Y)", "V[2][J]"),
    *("sum(X[i] for i in 1..2)", "sum(A[i]*X[i] for i in 2..3)", "max(X[i] for i in 1..3 if i != 2)"),
    *("X[argmax(V[i][1] for i in 1..2)]", "sum(X[i] for i in 1..J)", "sum(X[i] for i in 2..3 if X[1] > 0)"),
]


def written(text):
    lines = ["claim c", *(f"let {declared}" for declared in TYPES), f"define it = {text}", "show True"]
    return read_text("\n  ".join(lines)).claims[0].definitions[0][1]


def listed(values):
    return app("list", *(listed(each) if isinstance(each, list) else as_term(each) for each in values))


X, V, Y, J = (plain(written(name)).parts[0] for name in "XVYJ")


class Space:
    """Two-point laws, both as the evaluator takes them and written out over all 64 outcomes."""

    def __init__(self, rng):
        def chances():
            p = Fraction(rng.randint(1, 6), 7)
            return p, 1 - p

        weights = {name: chances() for name in "XVY"}
        draws = {
            "X": [rng.randint(-3, 0), rng.randint(1, 3)],
            "V": [[0, rng.randint(1, 3)], [2, -1]],
            "Y": [-1, 2],
            "J": [1, 2],
        }
        weights["J"], fixed = weights["Y"], listed([rng.randint(-2, 2) for _ in range(3)])
        self.laws = {written("A"): fixed}
        for name, outcomes in draws.items():
            pairs = zip(map(Num, weights[name]), listed(outcomes).args)
            self.laws[written(name)] = app("law", *(part for pair in pairs for part in pair))
        picks = list(product(range(2), repeat=6))
        self.weights = listed([prod(weights[name][at] for name, at in zip("XXXVVY", pick)) for pick in picks])
        self.meanings = {
            OUTCOMES: app("range", 1, len(picks)),
            X: listed([[draws["X"][at] for at in pick[:3]] for pick in picks]),
            V: listed([[draws["V"][at] for at in pick[3:5]] for pick in picks]),
            Y: listed([draws["Y"][pick[5]] for pick in picks]),
            J: listed([draws["J"][pick[5]] for pick in picks]),
            plain(written("A")): fixed,
            copies(X): app("range", 1, 3),
            copies(V): app("range", 1, 2),
            REALS: app("range", 0, 4),  # no other number is the index of a copy
        }

    def holds(self, formula):
        return truth(substitute(self.summed(formula), self.meanings), {})

    def value(self, term):
        return value(substitute(self.summed(term), self.meanings), {})

    def summed(self, term):
        term = rebuild(term, self.summed)
        if is_binder(term, "mean"):
            return Bind(
                "sum", term.var, self.meanings[OUTCOMES], TRUE, app("index", self.weights, term.var) * term.body
            )
        return term


def some_text(rng, pieces=PIECES):
    a, b = rng.choice(pieces), rng.choice(pieces)
    return rng.choice([a, a, f"{a}*{b}", f"abs({a} - {b})", f"indicator({a} > {b})"])


@pytest.mark.parametrize("seed", range(25))
def test_lowering_and_normal_forms_keep_the_value_of_a_mean(seed):
    rng = random.Random(seed)
    space, term = Space(rng), written(f"E(Y + {some_text(rng)}) - P(Y < {some_text(rng)} or X[1] > 0)")
    assert space.value(plain(term)) == value(term, space.laws)
    assert space.value(Algebra().normal(plain(term))) == value(term, space.laws)
    assert plain(plain(term)) is plain(term)


def test_a_mean_at_a_random_index_is_not_the_mean_of_the_indexed_term():
    claim = read_text(
        "claim c\n  let L: random seq(1..2)\n  let J: random int\n  define R[j] = E(L[j])\n  show R[J] == E(L[J])"
    )
    at_index, of_indexed = plain(claim.claims[0].conclusion.formula).parts
    assert OUTCOME in at_index.free and OUTCOME not in of_indexed.free


@pytest.mark.parametrize("text", ["X[1]^2", "abs(Y - X[2])", "0*Y", "indicator(Y > 5)", "X[1]", "-1 - Y^2"])
def test_positivity_holds(text):
    assert Space(random.Random(0)).holds(positivity(plain(written(text))).conclusion)


@pytest.mark.parametrize("seed", range(25))
def test_exchanging_two_copies_keeps_a_mean(seed):
    rng = random.Random(seed)
    term = plain(written(f"X[1]*({some_text(rng)}) + V[1][2]*({some_text(rng)})"))
    sample, places = rng.choice([(X, rng.sample([1, 2, 3], 2)), (V, [1, 2])])
    premise, equation = exchange(term, sample, *map(Num, places)).conclusion.parts
    space = Space(rng)
    assert space.holds(premise) and space.holds(equation)


def test_independence_is_granted_only_where_means_multiply():
    rng, granted, withheld = random.Random(0), 0, 0
    space = Space(rng)
    for f, g in (map(plain, map(written, rng.sample(PIECES, 2))) for _ in range(70)):
        rule = independence(f, g).conclusion
        premise, equation = rule.parts if rule.op == "implies" else (TRUE, rule)
        multiply = space.holds(Algebra().formula(equation))
        assert Algebra().normal(equation.parts[1]) is Algebra().normal(mean(f) * mean(g))
        assert multiply or not space.holds(premise)
        granted, withheld = granted + space.holds(premise), withheld + (not multiply)
    assert granted > 20 and withheld > 10


@pytest.mark.parametrize("factor", ["X[i] + A[i]", "V[i][1]*V[i][2] + X[i]", "sum(V[i][j] for j in 1..2) - E(Y)"])
def test_the_mean_of_a_product_over_copies(factor):
    assert Space(random.Random(1)).holds(
        independent_product(plain(written(f"prod({factor} for i in 1..2)"))).conclusion
    )


@pytest.mark.parametrize(
    "factor", ["X[i] + Y", "X[i]*X[1]", "X[i]*X[i + 1]", "V[1][i]", "X[J]", "sum(X[i] for j in 1..J)"]
)
def test_a_product_of_dependent_factors_is_refused(factor):
    with pytest.raises(Refused):
        independent_product(plain(written(f"prod({factor} for i in 1..2)")))


@pytest.mark.parametrize(("factor", "high"), [(-2, 3), (0, 0), (0, 2), (Fraction(1, 2), 4)])
def test_a_product_of_equal_factors(factor, high):
    fold = Bind("prod", Var("i", INT), app("range", 1, high), TRUE, Num(factor))
    premise, equation = of_constants(fold, Num(factor)).conclusion.parts
    assert truth(premise, {}) and truth(equation, {})


@pytest.mark.parametrize("leak", [OUTCOME, app("index", Var("B", Sort("seq")), OUTCOME)])
def test_a_term_that_reads_the_outcome_itself_is_refused(leak):
    with pytest.raises(Refused):
        exchange(plain(written("X[1]")) * leak, X, Num(1), Num(2))
    with pytest.raises(Refused):
        independence(leak, plain(written("X[1]")))


def test_copies_at_a_random_index_cannot_trade_places():
    with pytest.raises(Refused):
        exchange(plain(written("X[1]")), X, Num(1), plain(written("J")))


def test_the_probability_space_cannot_be_generalised():
    with pytest.raises(Refused):
        choose(forall(Var("w", sort_of(Y)), universe(Y.sort), TRUE), Y)


(CITED,) = read_text("""
claim cited
  let Z: iid(1..2) of real
  let W: random real
  show E(Z[1]*Z[2]*W) + c == E(Z[1])^2*E(W) + c
""").claims


def citation(**values):
    values = {"Z": "[X[i] for i in 1..2]", "W": "Y", "c": "0"} | values
    return cite(CITED, {var: written(values[var.name]) for var in CITED.variables})


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"Z": "[V[i][1]*V[i][2] - E(Y) for i in 1..2]", "W": "X[1] + Y*X[J]"},
        {"Z": "[X[i]*V[i][2] for i in 1..2]", "c": "E(Y)"},
        {"Z": "[X[i + 1] for i in 1..2]"},
    ],
)
def test_a_citation_at_images_of_copies_is_true(values):
    premise, conclusion = substitute(citation(**values).conclusion, {OUTCOME: Num(1)}).parts
    space = Space(random.Random(2))
    assert space.holds(premise) and space.holds(conclusion)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"c": "Y"}, "depends on the data"),
        ({"Z": "[V[i][J] for i in 1..2]"}, "must be independent"),
        ({"Z": "[X[i] + Y for i in 1..2]", "W": "1"}, "must be independent"),
        ({"Z": "[X[i] - X[3] for i in 1..2]"}, "must be independent"),
        ({"Z": "[X[i] - X[i + 1] for i in 1..2]"}, "must be independent"),
        ({"Z": "[X[i - i + 1] for i in 1..2]"}, "must be independent"),
        ({"Z": "V[1]"}, "must be independent"),
        ({"Z": "[V[i][argmin(V[1][j] for j in 1..2)] for i in 1..2]"}, "must be independent"),
        ({"Z": "[A[i]*X[i] for i in 1..2]"}, "one law"),
        ({"Z": "[V[i][i] for i in 1..2]"}, "one law"),
        ({"W": "X[1]"}, "to be independent"),
    ],
)
def test_a_citation_that_misuses_chance_is_refused(values, reason):
    with pytest.raises(Refused, match=reason):
        citation(**values)


def test_a_citation_owes_that_the_sample_has_enough_copies():
    (longer,) = read_text("claim longer\n  let Z: iid(1..3) of real\n  show E(Z[3]) == E(Z[1])").claims
    premise = cite(longer, {longer.variables[0]: written("[V[i][1] for i in 1..3]")}).conclusion.parts[0]
    assert not Space(random.Random(0)).holds(substitute(premise, {OUTCOME: Num(1)}))


def test_an_outcome_used_as_a_number_is_independent_of_nothing():
    with pytest.raises(Refused, match="outcome is used as a number"):
        reads(OUTCOME * 2)


def test_a_citation_owes_that_renumbered_copies_exist():
    premise, _ = substitute(citation(Z="[X[i + 2] for i in 1..2]").conclusion, {OUTCOME: Num(1)}).parts
    assert not Space(random.Random(2)).holds(premise)
