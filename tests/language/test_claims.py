"""Statements, proofs and citations."""

import pickle

from verify.language.claims import Calc, Cases, For, Induct, Take
from verify.language.printing import show
from verify.language.reading import read_expression, read_text


def last(text):
    return read_text(text).claims[-1]


def shown(point):
    return {var.name: show(value) for var, value in point.items()}


def test_a_claim_keeps_its_parts_and_their_places():
    claim = last("""
claim step "A title"  # a comment
  let A: seq(1..n)
  let n, unused: int
  assume sign: (x >= 0 and  # why
     n >= 1)
  show A[1] <= x
  expect refuted
""")
    assert (claim.name, claim.title, claim.expected, claim.place.line) == ("step", "A title", "refuted", 2)
    assert [var.name for var in claim.variables] == ["n", "A", "x"]
    (hypothesis,) = claim.hypotheses
    assert (hypothesis.label, hypothesis.text, hypothesis.place.line) == ("sign", "(x >= 0 and n >= 1)", 5)
    assert claim.conclusion.place.line == 7
    assert claim.source.startswith("claim step") and claim.source.endswith("expect refuted")


def test_from_inherits_all_but_the_named_hypotheses_and_the_expectation():
    _, variant, special = read_text("""
claim base
  assume a: x > 0
  assume b: y > 0
  show x*y > 0
  expect tested
claim variant from base without a "Title"
claim special from variant
  define y = 2
  show x + y > x
""").claims
    assert [h.label for h in variant.hypotheses] == ["b"]
    assert (show(variant.conclusion.formula), variant.expected) == ("x*y > 0", "proved")
    assert [show(part.formula) for part in (*special.hypotheses, special.conclusion)] == ["2 > 0", "x + 2 > x"]


def test_a_name_that_occurs_once_draws_a_warning_in_a_file_only():
    ((place, message),) = last("claim c\n assume delta > 0\n show delta < detla").warnings
    assert place.line == 3 and "`detla`" in message and "Did you mean `delta`" in message
    assert read_expression("x > 0").warnings == ()


def test_a_forgotten_declaration_draws_a_warning():
    assert "let i: int" in last("claim c\n let A: seq(1..3)\n show A[i] <= A[i]").warnings[0][1]


def test_a_faulty_definition_that_is_never_used_draws_a_warning():
    assert "in terms of itself" in last("claim c\n define f(x) = f(x - 1)\n show y > y").warnings[0][1]
    assert last("claim c\n let u: seq(1..2)\n define f(x) = norm(x)\n show f(u) >= 0").warnings == ()


def test_values_of_examples():
    (example,) = last("""
claim c
  let n: int
  let A: seq(0..n)
  let G: set(1..n)
  let X: iid(1..n) of seq(1..2)
  show A[0] + len(G) > E(X[1][1])*T
  counterexample n = 2, A = [k^2 for k in 0..n], G = 1..2, T = e, X = law(1/4: [0, -1], 0.75: [2, 2])
""").examples
    expected = {"n": "2", "A": "[0, 1, 4]", "G": "{1, 2}", "X": "law(1/4: [0, -1], 3/4: [2, 2])", "T": "e"}
    assert example.counter and shown(example.values) == expected


def test_a_rate_needs_values_only_for_its_fixed_variables():
    claim = last("claim c\n show a*r*n == O(n) as n -> oo uniformly in r\n counterexample a = 1")
    assert (claim.limit.var.name, claim.limit.target, [var.name for var in claim.limit.uniform]) == ("n", "oo", ["r"])
    assert shown(claim.examples[0].values) == {"a": "1"}


def test_derived_names_are_not_variables():
    claim = last("""
claim c
  derive h minimizing h + a/h where h > 0
  derive least C such that all(x <= C for x in reals if x < a)
  show h == C
""")
    assert [var.name for var in claim.variables] == ["a"]
    assert [(d.var.name, d.kind, show(d.side)) for d in claim.derivations] == [
        ("h", "minimizing", "h > 0"),
        ("C", "least", "True"),
    ]


PROOF = """
claim c
  let n: int
  let A: seq(1..n)
  assume sign: x > 0
  show all(A[k] > 0 for k in 1..n)
  proof
    take near: x in 1..n with A[x] > 0 by sign
    for j in 1..n if j > x
      have each: A[j] > 0
    calc total: A[x] == A[1] by near
       < A[2] by each
      <= A[3]
    have all(k > 0 for k in 1..n)
      induct on k from 1
        have k + 1 > 0
    case n > 1
      define half = n/2
      have half > 0 by total
    case n <= 1
"""


def test_steps_of_a_proof():
    take, block, calc, have, cases = last(PROOF).proof
    assert isinstance(take, Take) and show(take.statement.formula) == "A[x1] > 0"  # new to the claim
    assert isinstance(block, For) and show(block.condition) == "j > x1"
    assert isinstance(calc, Calc) and (show(calc.result.formula), calc.result.label) == ("A[x1] < A[3]", "total")
    links = [(link.statement.text, link.statement.place.line, link.by and link.by[0].name) for link in calc.links]
    assert links == [("A[x] == A[1]", 11, "near"), ("A[1] < A[2]", 12, "each"), ("A[2] <= A[3]", 13, None)]
    (induct,) = have.steps
    assert isinstance(induct, Induct) and induct.var is have.statement.formula.var
    assert induct.var in induct.steps[0].statement.formula.free
    assert isinstance(cases, Cases) and [len(case.steps) for case in cases.cases] == [1, 0]


def test_claims_pickle():
    claim = last(PROOF)
    copy = pickle.loads(pickle.dumps(claim))
    assert (copy.key, copy.problem, copy.proof) == (claim.key, claim.problem, claim.proof)


def test_what_is_taken_at_random_is_random():
    (take,) = last("claim c\n let X: random real\n show X > 0\n proof\n  take y with y == X").proof
    assert take.var.sort.chance == "random"


LEMMA = """
claim lemma
  let n: int
  let A: seq(0..n)
  show A[n] <= s + t
"""


def cited(lines, citation):
    text = f"claim c\n {lines}\n show t > 0\n proof\n  have t > 0 by {citation}\n{LEMMA}"
    return shown(read_text(text).claims[0].proof[0].by[0].values)


def test_a_citation_takes_namesakes_of_the_same_type():
    assert cited("let n: int\n let A: seq(0..n)", "lemma(s = 2*t)") == {"n": "n", "A": "A", "s": "2*t", "t": "t"}
    assert cited("let n: int\n let A: seq(1..n)", "lemma") == {"n": "n", "t": "t"}
    assert cited("let n: real", "lemma") == {"t": "t"}


def test_a_cited_sequence_takes_the_range_of_its_parameter():
    assert cited("let n: int\n define A[k] = k*t", "lemma")["A"] == "seq(k*t for k in 0..n)"
    assert cited("let n: int", "lemma(A = [1/k for k in 1..n + 1])")["A"] == "seq(1/(k + 1) for k in 0..n)"


def test_a_cited_sequence_settles_the_end_of_its_range():
    assert cited("let n, m: int\n let B: seq(0..m)", "lemma(A = B)")["n"] == "m"


def test_a_long_chain_of_lemmas_is_read_in_any_order():
    text = "".join(f"claim c{k}\n show x > 0\n proof\n  have x > 0 by c{k + 1}\n" for k in range(500))
    claims = read_text(f"{text}claim c500\n show x > 0").claims
    assert [claim.proof[0].by[0].claim for claim in claims[:-1]] == list(claims[1:])
