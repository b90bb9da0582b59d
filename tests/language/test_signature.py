"""The signature: what cannot be made, and that every row can be printed, defined and evaluated."""

from fractions import Fraction
from itertools import product

import pytest

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth, value
from verify.language.analysis import INTERVALS, TOTALS
from verify.language.convexity import OF_FUNCTIONS
from verify.language.definedness import defined
from verify.language.distributions import LAWS
from verify.language.logic import RATES
from verify.language.printing import show
from verify.language.signature import BINDERS, OPERATORS
from verify.language.sorts import includes, is_finite, sort_of
from verify.language.terms import FALSE, INT, INTS, ONE, REALS, TRUE, ZERO, App, Bind, IllSorted, Num, Sort, Var, app
from verify.language.typesetting import latex

x, k, HALF = Var("x"), Var("k", INT), Num(Fraction(1, 2))
SPAN, PAIR = app("range", 1, 2), app("list", 1, HALF)
MATRICES = [app("list", PAIR, app("list", *row)) for row in ((2, 1), (HALF, 3))]  # singular; symmetric
CLOSED = [ZERO, Num(-2), ONE, HALF, TRUE, FALSE, SPAN, PAIR, app("list", HALF, HALF), *MATRICES, REALS]
OF_ANALYSIS = {*INTERVALS, "onward", *TOTALS, *TOTALS.values(), "almost_all"}  # see tests/analysis
OF_CONDITIONING = {"mean", "finite_mean", "bounded", "generated", "joined", "distribution", "information", "history"}
OF_CONDITIONING |= {"given", "known", "independent", "follows", "subgaussian", "together", "within", "apart"}
OF_CONDITIONING |= {"conditioned", "has_law", "normal_vector"}
WITHOUT_A_VALUE = {*RATES, "reals", "ints", "bools", "sequences", "sets", "same", "named", "marks", "vec", "mat"}
WITHOUT_A_VALUE |= {*OF_FUNCTIONS, "derivative", "functions", "convex_set"}  # tests/functions/ has their values
WITHOUT_A_VALUE |= {*LAWS, *OF_CONDITIONING}  # tests/probability/ has their values
WITHOUT_A_VALUE |= {"least_root", "fixed", "presumed"}

NO_TERMS = {
    "an unknown operator": lambda: app("zeta", x),
    "an unknown binder": lambda: Bind("residue", k, SPAN, TRUE, k),
    "a binder as an operator": lambda: app("sum", x),
    "too few arguments": lambda: app("add", x),
    "too many arguments": lambda: app("exp", x, x),
    "the least of nothing": lambda: app("min"),
    "a formula as a number": lambda: x + TRUE,
    "a number as a formula": lambda: app("and", ONE, TRUE),
    "a vector as a number": lambda: 2 * PAIR,
    "branches of two sorts": lambda: app("if", TRUE, ONE, TRUE),
    "a mixed list": lambda: app("list", ONE, PAIR),
    "an entry of a number": lambda: app("index", x, 1),
    "the size of the integers": lambda: app("len", INTS),
    "a sum over the integers": lambda: Bind("sum", k, INTS, TRUE, k),
    "a sum over what may be the integers": lambda: Bind("sum", k, app("if", TRUE, INTS, SPAN), TRUE, k),
    "the image of the reals": lambda: Bind("set", x, REALS, TRUE, x),
    "an integer among fractions": lambda: Bind("any", k, app("set", HALF), TRUE, TRUE),
    "a number for a domain": lambda: Bind("all", k, ONE, TRUE, TRUE),
    "a number for a condition": lambda: Bind("sum", k, SPAN, ONE, k),
    "a sum of formulas": lambda: Bind("sum", k, SPAN, TRUE, TRUE),
    "a sequence with gaps": lambda: Bind("seq", k, SPAN, FALSE, k),
    "a random bound variable": lambda: Bind("all", Var("X", Sort("real", chance="random")), REALS, TRUE, TRUE),
    "a variable of no known sort": lambda: Var("M", Sort("matrix")),
}


@pytest.mark.parametrize("name", NO_TERMS)
def test_what_the_signature_does_not_know_cannot_be_made(name):
    with pytest.raises(IllSorted):
        NO_TERMS[name]()


def those_that_exist(make, choices):
    for choice in choices:
        try:
            yield make(*choice)
        except IllSorted:
            continue


def check_row(terms):
    """The evaluator finds a value just where the table says there is one, and it is of the table's sort."""
    assert terms
    for term in terms:
        assert show(term) and latex(term)
        try:
            found = value(term, {})
        except Undefined:
            assert not truth(defined(term), {}), term
        else:
            assert truth(defined(term), {}), term
            assert includes(sort_of(term), sort_of(found)) or found.parts == (), term


@pytest.mark.parametrize("op", sorted(OPERATORS.keys() - WITHOUT_A_VALUE - OF_ANALYSIS))
def test_an_operator_has_the_values_that_its_row_says(op):
    choices = [args for count in range(4) for args in product(CLOSED, repeat=count) if REALS not in args or op == "in"]
    terms = list(those_that_exist(lambda *args: App(op, args), choices))
    check_row(terms[:: len(terms) // 100 + 1])


@pytest.mark.parametrize("op", sorted(BINDERS.keys() - {"fun"} - OF_CONDITIONING - OF_ANALYSIS))
def test_a_binder_has_the_values_that_its_row_says(op):
    domains, bodies = [SPAN, app("range", 1, 0), app("set", 0, 3)], [k, 1 / k, app("lt", 1 / k, 1), app("list", 1 / k)]
    check_row(list(those_that_exist(Bind, product([op], [k], domains, [TRUE, app("gt", k, 1)], bodies))))


@pytest.mark.parametrize("term", [app("O", 1, 1), app("sequences", INTS), app("same", PAIR, PAIR), app("named", x, 1)])
def test_the_other_operators_settle_nothing(term):
    with pytest.raises(Undecided):
        value(term, {x: ONE})


@pytest.mark.parametrize("constant", [TRUE, FALSE, REALS, INTS])
def test_the_constants_made_before_the_table_agree_with_it(constant):
    assert OPERATORS[constant.op].sorting(()) == sort_of(constant)


def test_a_domain_is_finite_only_if_its_row_says_so():
    assert is_finite(SPAN) and is_finite(Var("G", Sort("set", item=INT)))
    assert not any(map(is_finite, [REALS, app("sets", INTS), app("if", TRUE, SPAN, INTS), x]))
