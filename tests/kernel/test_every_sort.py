"""The rules of logic, at each sort."""

import pytest

from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident
from verify.kernel.binders import choose, congruence, instance, release
from verify.kernel.theorems import Refused, assume, instantiate, tautology
from verify.language.logic import equal, exists, forall, implies, lt, member
from verify.language.sorts import universe
from verify.language.terms import BOOL, INT, INTS, REAL, Sort, Var, app

ROW = Sort("seq", item=REAL)
PROPERTIES = {
    REAL: lambda v: lt(0, v),
    INT: lambda v: lt(0, v),
    BOOL: lambda v: v,
    ROW: lambda v: lt(0, app("index", v, 1)),
    Sort("seq", item=ROW): lambda v: lt(0, app("index", app("index", v, 1), 2)),
    Sort("set", item=INT): lambda v: member(app("floor", Var("x")), v),
}


@pytest.fixture(params=PROPERTIES, ids=lambda sort: str(universe(sort)))
def sort(request):
    return request.param


def generalised(theorem, var):
    every = forall(var, universe(var.sort), theorem.conclusion)
    return release(tautology(every, choose(every, var), theorem), every, var)


def test_what_holds_of_an_arbitrary_value_holds_of_all_and_so_of_each(sort):
    a, b, has = Var("a", sort), Var("b", sort), PROPERTIES[sort]
    every = generalised(tautology(implies(has(a), has(a))), a)
    assert every.hypotheses == set() and a not in every.conclusion.free
    assert instance(every.conclusion, b).conclusion is implies(
        every.conclusion, implies(member(b, universe(sort)), implies(has(b), has(b)))
    )
    with pytest.raises(Refused):
        generalised(assume(has(a)), a)


def test_a_value_is_an_example(sort):
    a, b, has = Var("a", sort), Var("b", sort), PROPERTIES[sort]
    some, inside = exists(a, universe(sort), has(a)), evident(Algebra(), member(b, universe(sort)))
    assert tautology(some, instance(some, b), inside, assume(has(b))).hypotheses == {has(b)}


def test_a_variable_is_replaced(sort):
    a, b, has = Var("a", sort), Var("b", sort), PROPERTIES[sort]
    theorem = instantiate(assume(has(a)), {a: b})
    assert (theorem.hypotheses, theorem.conclusion) == ({has(b)}, has(b))


def test_equals_stand_for_equals(sort):
    a, b, hole, has = Var("a", sort), Var("b", sort), Var("hole", sort), PROPERTIES[sort]
    assert congruence(a, {}).conclusion is equal(a, a)
    assert tautology(has(b), congruence(has(hole), {hole: (a, b)}), assume(equal(a, b)), assume(has(a)))
    assert evident(Algebra(), equal(a, b)) is None


def test_a_value_of_a_wider_sort_is_no_instance():
    whole, sets = Var("n", Sort("seq", item=INT)), universe(Sort("set", item=INT))
    with pytest.raises(Refused):
        instance(forall(whole, universe(whole.sort), lt(0, 1)), Var("x", ROW))
    assert evident(Algebra(), member(Var("x", ROW), universe(whole.sort))) is None
    assert evident(Algebra(), member(INTS, sets)) is None
