"""What people write from habit of other languages, and what to write here. Nothing in it changes what is accepted."""

from __future__ import annotations

import re


def _each(table: dict[str, str]) -> dict[str, str]:
    return {word: f"Write {form}." for words, form in table.items() for word in words.split()}


# Each is looked up in lower case.
CALLS = _each(
    {
        "choose comb binom ncr": "`binomial(n, k)`",
        "fact": "`factorial(n)`",
        "mean average avg": "`sum(x)/len(x)` for a sequence, or `E(X)` for a random variable",
        "expectation expect": "`E(X)`",
        "pr prob probability": "`P(X > 0)`",
        "variance": "`Var(X)`",
        "covariance": "`Cov(X, Y)`",
        "std sd stdev": "`sqrt(Var(X))`",
        "range": "a range as `1..n`, which includes both ends",
        "pow power": "`x^y`",
        "cbrt root": "`x^(1/3)`",
        "sign sgn": "`indicator(x > 0) - indicator(x < 0)`",
        "round": "`floor(x + 1/2)`",
        "mod": "`a - b*floor(a/b)`",
        "sigmoid expit": "`1/(1 + exp(-x))`",
        "relu": "`max(x, 0)`",
        "log1p": "`log(1 + x)`",
        "diff deriv": "`derivative(f, x)`, where `f` is a function such as `fun(t: t^2)`",
        "gradient nabla": "`grad(f, x)`",
        "integrate int quad": "`integral(EXPR for x in interval(a, b))`",
        "lim limit": "a limit as `show a == L + o(1) as n -> oo`",
        "product": "`prod(EXPR for k in 1..n)`",
        "forall": "`all(FORMULA for x in DOMAIN)`",
        "exists": "`any(FORMULA for x in DOMAIN)`",
        "count card size length": "`len(G)`, or `sum(1 for k in 1..n if COND)`",
        "ind": "`indicator(FORMULA)`",
        "piecewise ite where": "`a if COND else b`",
        "inner": "`dot(x, y)`",
        "tr": "`trace(A)`",
        "inverse": "`inv(A)`",
        "eye": "`identity(d)`",
        "eig eigs eigvals lambda_max lambda_min": "`eig_max(A)` or `eig_min(A)`",
    }
)
TYPES = _each(
    {
        "nat natural naturals n": "`let n: int`, and `assume n >= 0`",
        "integer integers ints z": "`int`",
        "float double number reals r": "`real`",
        "positive pos nonneg nonnegative": "`let x: real`, and `assume x > 0` or `assume x >= 0`",
        "boolean prop": "`bool`",
        "seq sequence list array": "`seq(1..n)`, or `seq(0..oo)` for one that does not end",
        "vec vector": "`vec(d)`",
        "mat matrix": "`mat(m, n)`",
        "set": "`set(1..n)`",
        "function func fun fn": "`real -> real`, or `vec(d) -> real`",
        "rv": "`random real`",
        "event": "`random bool`",
        "iid independent": "`iid(1..n) of real` or `independent(1..n) of real`",
    }
)
STATEMENTS = _each(
    {
        "suppose given hypothesis require if where": "`assume FORMULA`",
        "prove goal conclude assert check then": "`show FORMULA`, or `have FORMULA` for a step of a proof",
        "hence thus therefore so note": "`have FORMULA`",
        "theorem lemma proposition corollary": "`claim NAME`",
        "def set": "`define x = EXPR`",
        "var fix": "`let x: TYPE`, or `for j in DOMAIN` in a proof",
        "import include": "`use PATH`",
        "induction": "`induct on n from START`",
        "by": "`by` at the end of its step, as in `have FORMULA by NAME`. An induction is `induct on n from START`",
        "obtain choose pick": "`take x in DOMAIN with FORMULA`",
        "qed end": "nothing: a proof ends where its indentation does",
    }
)
# For a line that does not parse. The first that it matches is taken.
_LINES = {
    r"^let \w+ ?=(?!=)": "`define x = EXPR` to name a term",
    r"^let [\w, ]+(?:[<>]|in\b)": "`let x: real` for the type, and `assume` for a condition on it",
    r": ?random$": "`random real`, `random int` or `random bool`",
    r"\bfor ?all\b|∀": "`all(FORMULA for x in DOMAIN)`. A claim's own variables need no quantifier",
    r"\bexists?\b|∃": "`any(FORMULA for x in DOMAIN)`",
    r"^\w+ if\b.*\bthen\b": "`A implies B`",
    r"\|\|[^|]+\|\|(?!\|)": "`norm(x)` for ||x||, and `or` between formulas",
    r"\b(?:P|E|Var)\([^|()]*\|[^|]*$": "`given` for a condition, as in `P(A given B)`",
    r"\bin [(\[][^,()\[\]]+,[^,()\[\]]+[)\]]": "an interval as inequalities, such as `0 < x <= 1`",
    r"\w \bmod\b \w": "`a - b*floor(a/b)` for a remainder",
    r"//": "`floor(a/b)` for a whole quotient. A comment starts with `#`",
    r"\?.*:": "`a if COND else b`",
    r"\b(?:np|numpy|math|sp|sympy|torch)\.\w": "the function's name alone, as in `exp(x)`",
    r"[\w)]\.T\b": "`transpose(A)`",
    r"(?:^\w+|[-+*=(]) ?<[^<>,]+,[^<>,]+>|⟨": "`dot(u, v)` for an inner product",
    r"\b1[{\[]": "`indicator(FORMULA)`",
}
_LONGEST = 500  # characters of a line that are looked at
RECURSION = (
    "For a recursion, write `define x[0] = START` and `define x[t + 1] = RULE`, with no `let` for it. "
    "If the first term is not known, declare `let x: seq(0..T)` and `assume` the rule."
)


def meant_in(line: str, start: int, end: int) -> str:
    """The remedy for a line that does not parse, if a familiar form touches the part between the offsets."""
    for pattern, form in _LINES.items():
        if any(found.start() <= end and start <= found.end() for found in re.finditer(pattern, line[:_LONGEST])):
            return f"Write {form}."
    return ""
