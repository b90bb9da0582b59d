"""What an author nearly always means otherwise is refused, and its plain neighbour is still read."""

import pytest

from verify.language.errors import InputError
from verify.language.reading import read_text

SEQUENCE = "let n: int ;; let a: seq(1..n) ;; "
RANDOM = "let X, Y: random real ;; "


def claim(written):
    *lines, last = written.split(" ;; ")
    if last.startswith("show "):
        return read_text("claim c\n" + "".join(f"  {line}\n" for line in [*lines, last])).claims[0]
    marks = "%: claim c\n" + "".join(f"%:   {line}\n" for line in lines)
    return read_text(marks + f"\\begin{{align}}{last}\\end{{align}}\n", "paper.tex").claims[0]


REFUSED = {
    "not plainly a label or a reason": [
        *(
            rf"x \le y \quad \text{{({note})}}"
            for note in ("$g$ decreasing", "Gaussian", "complete graph", "ignoring constants")
        ),
        r"x \le y \tag{$n$ prime}",
        r"\sum_{i=1}^3 \underbrace{i}_{\le 3} \le 9",
        r"x \le y \\ \intertext{is equivalent to} 2x \le 2y",
    ],
    "`E(X)*": [RANDOM + rf"\mathbb{{E}} X {rest} = 0" for rest in (r"\log X", r"\cdot Y", r"\mathbf{1}\{X > 0\}")],
    "`E(X - 1)*": [RANDOM + r"\mathbb{E} (X - 1) \mathbf{1}\{X > 1\} = 0"],
    "`E(x)*": [r"let x, y_1: random real ;; \mathbb{E} x \log y_1 = 0"],
    "reaches": [RANDOM + r"\mathbb{E} X \wedge 1 = 0", r"\sum_{i=1}^3 i \wedge 2 = 2"],
    "an expectation": [RANDOM + r"EX^2 \ge (EX)^2"],
    "as random, or as a constant": [RANDOM + "show Var(X + Z) == Var(X)", RANDOM + "show E(X*X') == X'*E(X)"],
    "`S` can be read": [RANDOM + "assume S == X + Y ;; show Var(X + Y) == 0"],
    "depending on the outcome": [RANDOM + "show any(X == c for c in reals)"],
    "would make it a number": [RANDOM + r"assume $X \le 1 \text{ for } Y > 0$ ;; X \le 1"],
    "at some outcome": [RANDOM + "show X > 0 implies E(X) > 0"],
    "order statistic": [SEQUENCE + "a_{(1)} = a_1"],
    "average": [SEQUENCE + r"\sum_i (a_i - \bar a) = 0"],
    "an iterate": [r"w^{k+1} = w w^k"],
    "derivative": [r"\frac{\delta u}{\delta x} = u/x", "define $f(x) = x^2$ ;; f_x = x^2"],
    "applied to": [r"assume $f \ge 0$ ;; f(x + y) = f(2x) + f(y - x)"],
    "norm": [SEQUENCE + r"\|a\|_0 \le n"],
    "usual constant": ["assume e == y - z ;; show y > z", "assume abs(e) <= c ;; show c > 2", "show pi*(1 - pi) < 0"],
    "treats it as a variable": ["assume y == a*x + e ;; show y > a*x", "assume e^2 <= eps ;; show eps > 1"],
    "`noise` can be read": [RANDOM + "show Var(X + noise) == Var(X)"],
    "as one name": [r"err \ge 0", r"loss^2 \ge 0", r"2step \le 1", r"MSE^2 \ge 0"],
    "as varying with": ["define w = 2^t ;; show sum(w for t in 1..3) == 3*w"],
    "a product of matrices": ["AB = BA", r"|AB - BA| \le 0"],
    "a cross or": [r"|u \times v| \ge |u| |v|"],
    "a basis vector": [r"|e_1 - e_2| \ge 1"],
    "only its first digit": [r"n^1.5 \le n"],
    "not a value": ["show x < inf"],
    "an integer or with it real": [r"let n: int ;; \exists k: n = 2k", r"let k: int ;; \forall 0 < k < 1: k > 7"],
    "for one `t`": [RANDOM + r"assume $\Pr(X > t) \le e^{-t}, \quad t > 0$ ;; \Pr(X > 1) \le 1/2"],
    "for one `i`": [SEQUENCE + r"assume $a_i > 0, \quad 1 \le i \le n$ ;; a_1 > 0"],
    "outside the indices": [SEQUENCE + r"a_i = 0 \quad \forall i > n", SEQUENCE + r"\sum_{i \le n+1} a_i = \sum_i a_i"],
    "downwards": [
        SEQUENCE + r"\prod_{i=n-1}^2 a_i = 1",
        SEQUENCE + "show all(a[i] < a[i] for i in n..1)",
        "define s = sum(k for k in 5..1) ;; show s == 0",
    ],
    "with the interval": ["assume p in 0..1 ;; show p^2 == p"],
    "as a condition on the formula": [r"ab \le a^p/p + b^q/q, \quad 1/p + 1/q = 1", r"c^2 = 4x^2, \quad c = 2x"],
    "for the last formula": [r"x^2 > 0 \text{ and } x^3 > 0 \text{ if } x > 0"],
    "equivalence": [r"y \le 0 \iff x^2 \ge y \quad \forall x"],
    "varies with": [r"\sum_{i'=1}^3 x_{i'} = 3x_{i'}", r"\sum_{i_1=1}^3 x_{i_1} = 3x_{i_1}"],
    "unrelated": [r"define $s_n = 1/n$ ;; s_{n+1} \le s_n"],
}

READ = {
    SEQUENCE + r"a_i > 0 \quad (i = 1, \dots, n)": "all(a[i] > 0 for i in 1..n)",
    SEQUENCE + r"assume $a_k > 0$ ;; assume $1 \le k \le n$ ;; a_k \ge 0": "a[k] >= 0",
    RANDOM + r"\mathbb{E} X \cdot \mathbb{E} Y = 0": "E(X)*E(Y) == 0",
    RANDOM + r"\mathbb{E} X \cdot c = 0": "E(X)*c == 0",
    r"let n: int ;; \sum_{k=1-n}^0 k \le 0": "sum(k for k in 1 - n..0) <= 0",
    r"g(1 - g) \le 1 \quad \text{(Lemmas 1 and 2)}": "g*(1 - g) <= 1",
    r"\sin x \le 1, \quad \cos x \le 1": "sin(x) <= 1 and cos(x) <= 1",
    r"\exists k \in \mathbb{Z}: x < k": "any(x < k for k in ints)",
    r"let n: int ;; \forall n > 0: n^2 \ge n": "n > 0 implies n^2 >= n",
    r"\sum_{i=1}^2 \sum_{j=i}^2 j = 5": "sum(sum(j for j in i..2) for i in 1..2) == 5",
    **{
        rf"x \le y \quad \text{{({note})}}": "x <= y"
        for note in ("convexity of $f$", "$L$-smoothness", "Cauchy--Schwarz and Lemma 2", "union bound")
    },
    r"2LR \le L^2 + R^2": "2*L*R <= L^2 + R^2",
    r"a \times b \le I_1 + e_t": "a*b <= I_1 + e_t",
    r"let m, n: int ;; i \le n, \quad i = m, \dots, n": "all(i <= n for i in m..n)",
    r"x \le y \quad \text{(expand the square)}": "x <= y",
    r"\underbrace{x(1 - x)}_{\le 0} + y \le y + 1": "x*(1 - x) + y <= y + 1 and x*(1 - x) <= 0",
    r"assume n >= e ;; 2en \ge xye^x": "2*e*n >= x*y*exp(x)",
    "define w = 2^t ;; show sum(w for t in 1..3) == 3*2^t": "sum(w for t in 1..3) == 3*2^t",
    r"x \overset{(1),(2)}{\le} y \tag{UCB violation}": "x <= y",
}

TIED = {
    "show regret == O(sqrt(T)) as T -> oo": "regret",
    "show RT/T == O(1/T) as T -> oo": "RT",
    "show muhat/n == O(1/n) as n -> oo": "muhat",
    "show a_ijn/n == O(1/n) as n -> oo": "a_ijn",
    "show h == 1/n implies h*n^2 == O(1) as n -> oo": "h",
    "show epsilon*r_min/n == O(1/n) as n -> oo": "",
}


@pytest.mark.parametrize(("cause", "written"), [(cause, text) for cause, texts in REFUSED.items() for text in texts])
def test_what_is_refused_and_why(cause, written):
    with pytest.raises(InputError) as caught:
        claim(written)
    assert cause in caught.value.message


@pytest.mark.parametrize(("written", "reading"), READ.items())
def test_what_is_still_read(written, reading):
    assert claim(written).conclusion.text == reading


@pytest.mark.parametrize(("written", "names"), TIED.items())
def test_what_may_move_with_the_limit(written, names):
    assert [var.name for var in claim(written).limit.tied] == names.split()


def test_a_bound_by_cases_asserts_each_row():
    written = r"x \le \begin{cases} x + 1 & x \ge 0 \\ 0 & x \ge 1 \\ 0 & \text{otherwise} \end{cases}"
    assert "x >= 1 implies x <= 0" in str(claim(written).conclusion.formula)
