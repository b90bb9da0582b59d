"""LaTeX is read rightly, or refused with its cause."""

import pytest

from verify.language.errors import InputError
from verify.language.printing import show
from verify.language.reading import read_expression, read_text

HEAD = """claim c
  let n, T, d: int
  let a, b, p, w: seq(1..n)
  let u, g: seq(1..d)
  let L: seq(1..T) of seq(1..d)
  let G: set(1..n)
  let X, Y: random real
  define kl(s, t) = s - t
  assume q > 0
"""

# Each formula, and under it its reading.
READ = r"""
x < 1 \text{ if } x, y < 1
    x < 1 and y < 1 implies x < 1
x > -1 \text{ for } 0 < x
    0 < x implies x > -1
\mathbb{E}(X)^2 \le \log(x)^2 + \log(1+x)y + \mathbb{E}(X)(1 - \mathbb{E} X)
    E(X)^2 <= log(x)^2 + log(1 + x)*y + E(X)*(1 - E(X))
\sum_{i : a_i > 0} a_i \ge \sum_{i \notin G} a_i
    sum(a[i] for i in 1..n if a[i] > 0) >= sum(a[i] for i in 1..n if i not in G)
\sum_{i=1}^n a_i \Big/ \sum_{i=1}^n b_i > \sum_i a_i \sum_{j \le i} b_j
    sum(a[i] for i in 1..n)/sum(b[i] for i in 1..n) > sum(a[i]*sum(b[j] for j in 1..n if j <= i) for i in 1..n)
2^{(n+1)} \le e^{(x+y)}\!\!+ 2\,\mathrm{gap}_1
    2^(n + 1) <= exp(x + y) + 2*gap_1
x = 2y \hspace{1cm} z = 2y \;\; t = 1
    x == 2*y and z == 2*y and t == 1
K(A+c) = KA + Kc
    K*(A + c) == K*A + K*c
x(1-x) \le 1/4
    x*(1 - x) <= 1/4
h(1-h) \le 1/4
    h*(1 - h) <= 1/4
\frac12 x \le \frac{1}{2}y
    1/2*x <= 1/2*y
10^{-5} < 1{,}000 + 2\,000
    10^(-5) < 1000 + 2000
\log x \log y < n\log n
    log(x)*log(y) < n*log(n)
\log^2 n < \log_2 n + \log_q(x) + \ln x^2
    log(n)^2 < log2(n) + log(x)/log(q) + log(x^2)
\sin x\cos x \le \tfrac12
    sin(x)*cos(x) <= 1/2
\exp\{-x\} \le \exp\left(-\frac{x^2}{2}\right) e^{x}\mathrm{e}^{y}
    exp(-x) <= exp(-x^2/2)*exp(x)*exp(y)
\sum_{i=1}^n a_i b_i \le \sqrt{\sum_i a_i^2}\sqrt{\sum_{i} b_i^2}
    sum(a[i]*b[i] for i in 1..n) <= sqrt(sum(a[i]^2 for i in 1..n))*sqrt(sum(b[i]^2 for i in 1..n))
\sum_{i=1}^n a_i + 1 < \frac1n\sum_{i=1}^n a_i \sum_{j=1}^n b_j
    sum(a[i] for i in 1..n) + 1 < 1/n*sum(a[i] for i in 1..n)*sum(b[j] for j in 1..n)
\sum_{i=1}^n a_i / n < 1
    sum(a[i]/n for i in 1..n) < 1
\prod_{i=1}^n (1 - a_i) \le \prod_i a_i^{w_i}
    prod(1 - a[i] for i in 1..n) <= prod(a[i]^w[i] for i in 1..n)
\max_i |a_i| \sum_j |b_j| > 0
    max(abs(a[i]) for i in 1..n)*sum(abs(b[j]) for j in 1..n) > 0
\sum_{1\le i<j\le n} a_i a_j < \sum_{i,j=1}^n a_i b_j
    sum(a[i]*a[j] for i in 1..n for j in 1..n if i < j) < sum(a[i]*b[j] for i in 1..n for j in 1..n)
\sum_{i=1}^n\sum_{j \ne i} a_i a_j < 1
    sum(sum(a[i]*a[j] for j in 1..n if j != i) for i in 1..n) < 1
\sum_{1\le i,j\le n} a_i a_j < 1
    sum(a[i]*a[j] for i in 1..n for j in 1..n) < 1
\sum_{\substack{i \in G \\ i > 2}} a_i < |G|
    sum(a[i] for i in G if i > 2) < len(G)
\sum_{k=0}^{n-1} q^k = \frac{1-q^n}{1-q}
    sum(q^k for k in 0..n - 1) == (1 - q^n)/(1 - q)
\sum_{t=1}^T L_{t,i} < \sum_{t\in[T]} \langle L_t, u\rangle + L_{ij}
    sum(L[t][i] for t in 1..T) < sum(dot(L[t], u) for t in 1..T) + L[i][j]
\|u - \eta g\|^2 = \|u\|_2^2 - 2\eta u^\top g + \eta^2 ||g||^2
    norm(u - eta*g)^2 == norm(u)^2 - 2*eta*dot(u, g) + eta^2*norm(g)^2
\lVert u\rVert_\infty \le \left\|u\right\|_1
    norm(u, oo) <= norm(u, 1)
\big||x|-|y|\big| \le |x-y| + |x||y|
    abs(abs(x) - abs(y)) <= abs(x - y) + abs(x)*abs(y)
\left|\sum_i a_i\right| \le \sum_i|a_i|
    abs(sum(a[i] for i in 1..n)) <= sum(abs(a[i]) for i in 1..n)
|\sum_i |a_i|| \le |\log|x||
    abs(sum(abs(a[i]) for i in 1..n)) <= abs(log(abs(x)))
\mathbb{E}[X]^2 \le \mathbb E X^2 + \mathbb{E}|X|^3
    E(X)^2 <= E(X^2) + E(abs(X)^3)
\mathbb{E}[(X-\mathbb{E}X)^2] = \operatorname{Var}(X) + \mathrm{Cov}(X,Y)
    E((X - E(X))^2) == Var(X) + Cov(X, Y)
\Pr(|X| \ge t) \le \mathbb{P}\{X>0, Y>0\} + \Pr[X > 0] + P(X>0)
    P(abs(X) >= t) <= P(X > 0 and Y > 0) + P(X > 0) + P(X > 0)
\mathbf{1}\{x>0\} \le \mathbb{1}_{\{x\ge0\}} + \mathbb{I}[x>1]
    indicator(x > 0) <= indicator(x >= 0) + indicator(x > 1)
x \in (0,1] \implies x^2 \le x
    0 < x <= 1 implies x^2 <= x
x \in [0,\infty)
    0 <= x
\log(1+x) \le x \quad \forall x > -1
    x > -1 implies log(1 + x) <= x
\log(1+x) \le x, \quad \text{for all } x > -1
    x > -1 implies log(1 + x) <= x
\log(1+q) \le q, \quad q > 0
    log(1 + q) <= q and q > 0
\log(1+q) \le q \quad (q > 0)
    log(1 + q) <= q and q > 0
a_i \le 1, \quad i = 1,\dots,n
    all(a[i] <= 1 for i in 1..n)
a_i \le b_i \le 1 \quad \forall i
    all(a[i] <= b[i] <= 1 for i in 1..n)
\forall i \in [n]: a_i \ge 0
    all(a[i] >= 0 for i in 1..n)
\forall 1\le i\le n,\ a_i \ge 0
    all(a[i] >= 0 for i in 1..n)
\exists i \in G : a_i \ge 0
    any(a[i] >= 0 for i in G)
x \le y \quad\text{if } x<0
    x < 0 implies x <= y
x \le y \quad\text{by Jensen}
    x <= y
x \le y \wedge z
    x <= min(y, z)
\underbrace{x+y}_{A} \le 2{x+y}
    x + y <= 2*x + y
\binom{n}{k} \le {n \choose k} + n! + {x \over y}
    binomial(n, k) <= binomial(n, k) + factorial(n) + x/y
\log n! \le n \log n
    log(factorial(n)) <= n*log(n)
(x)_+ \le [x]^+ + q^+
    max(x, 0) <= max(x, 0) + max(q, 0)
\sqrt[3]{x} < \sqrt[4]{x}
    (x^(1/3) if x >= 0 else -(-x)^(1/3)) < x^(1/4)
\lfloor x \rfloor \le \left\lceil x \right\rceil
    floor(x) <= ceil(x)
x_{t+1} \le x_t + \bar{x}_t + x^*_t + x' + \tilde x^{*2}
    x_t_plus_1 <= x_t + xbar_t + xstar_t + x' + xtildestar^2
\mathrm{kl}(x \| y) \le \operatorname{kl}(x, y)^2
    kl(x, y) <= kl(x, y)^2
\min\{x,y\} \le \max(x, y, 1) + \max\{a_i : i \in G\}
    min(x, y) <= max(x, y, 1) + max({a[i] for i in G})
\arg\min_{i} a_i \le \operatorname*{arg\,max}_{i\in G} a_i
    argmin(a[i] for i in 1..n) <= argmax(a[i] for i in G)
\begin{cases} x & \text{if } x>0,\\ -x & \text{otherwise.}\end{cases} = |x|
    (x if x > 0 else -x) == abs(x)
\log n = o(n) \quad\text{as } n\to\infty
    log(n) == o(n) as n -> oo
\sin x = x + O(x^3), \quad x \to 0^+
    sin(x) == x + O(x^3) as x -> 0+
-x^2 \le -(x+y) \cdot -z
    -x^2 <= -(x + y)*(-z)
(1/2)x < x/y/z
    1/2*x < x/y/z
n2^n < 2^n3^n
    n*2^n < 2^n*3^n
e^x(1+x) < 2\pi(x+1)
    exp(x)*(1 + x) < 2*pi*(x + 1)
q(2x) < 1
    q*(2*x) < 1
x \le y \le z \in G
    x <= y <= z and z in G
\frac{x}{y}^2 < 1
    (x/y)^2 < 1
\max_{i} a_i - \min_i a_i \ge \max_i a_i - x
    max(a[i] for i in 1..n) - min(a[i] for i in 1..n) >= max(a[i] for i in 1..n) - x
\sqrt{\log\frac1\delta} < \log\sum_i e^{a_i}
    sqrt(log(1/delta)) < log(sum(exp(a[i]) for i in 1..n))
\sum_i p_i\log\frac{p_i}{w_i} \ge \sum_i p_i \log p_i
    sum(p[i]*log(p[i]/w[i]) for i in 1..n) >= sum(p[i]*log(p[i]) for i in 1..n)
"""

REFUSED = {
    "two ways": [
        r"\Pr(0 < X, Y < 1) > 0",
        r"x < 1 \text{ if } 0 < x, y < 1",
        r"x \le y\ \text{always}",
        r"2pi > 6",
        r"a/bc < 1",
        r"x/yz < 1",
        r"\log n/n < 1",
        r"f(x) < 1",
        r"f(x+y) < 1",
        r"2\frac12 < x",
        r"x^23 < 1",
        r"1e-5 < x",
        r"x = 0,5",
        r"x = 0{,}5",
        r"x < 1,000",
        r"\log 2x < 1",
        r"\log(1+x)^2 < 1",
        r"\log{n+1} > 0",
        r"\log(1+x)(1+y) > 0",
        r"\mathbb{E}(X-x)(Y-y) > 0",
        r"\mathbb{E}(X-x)Y > 0",
        r"\log(n+1)! > 0",
        r"\sin^{-1} x < 1",
        r"\sum_{i=1}^n a_i + b_i < 1",
        r"\prod_{i=1}^n a_i / n < 1",
        r"\max_{0\le x\le 1} x(1-x) = 1/4",
        r"\sum_{i \ne j} a_i a_j < 1",
        r"\mathbb{E}(X-x)^2 > 0",
        r"\mathbb{E} XY < 1",
        r"\log(1+x) \le x, \quad x > -1",
        r"0 < x, y < 1",
        r"x \le y \wedge z \le 1",
        r"{x+y}^2 > 0",
        r"n!! > 0",
        r"nlogn < 1",
        r"\mathrm{KL}(x + y) \le 1",
        r"x^{(k)} < a^{(1)}",
        r"x/2y < 1",
        r"1/2\sqrt{n} < 1",
        r"x2 < 1",
        r"\eta(x) < 1",
        r"q(x) < 1",
        r"\Lambda(n+1) = n!",
        r"\sigma^2(1+x) < 1",
        r"\sigma(1+x) < 1",
        r"\hat{\theta}_n - \theta^\star \le \widehat{R}(h)",
        r"\log\frac{1}{\delta}\,x < 1",
        r"\log \sum_i a_i + b_i < 1",
        r"\mathbb{E}\max_i a_i X < 1",
        r"x \le 1 \text{ and } y \le 1 \text{ or } z < 1",
    ],
    "is not a sequence": [
        r"\sum_{i=1}^n c_i < 1",
    ],
    "is a limit": [
        r"\limsup_n q^n < 1",
    ],
    "a sequence is needed": [
        r"\|x\| > 0",
        r"x^\top y < 1",
    ],
    "not understood": [
        r"\|u\|_A > 0",
        r"\mathbb{E}_{x}[X] < 1",
        r"x \le y \quad\text{with probability } 1-\delta",
        r"x \le Cy \text{ for some } C>0",
    ],
    "is random": [
        r"\mathbb{E}[Z] < 1",
    ],
    "conditioning": [
        r"\mathbb{E}[X \mid Y \mid Y] < 1",
    ],
    "no exact relation": [
        r"x \ll y",
        r"x \approx y",
    ],
    "makes a definition": [
        r"x := y",
        r"x \overset{(a)}{\le} y \stackrel{\text{def}}{=} z",
    ],
    "both be read": [
        r"\epsilon < \varepsilon",
        r"\phi \le \varphi",
    ],
    "calculus": [
        r"\oint x dx < 1",
        r"\nabla f(x) = 0",
    ],
    "pattern": [
        r"x + \dots + y < 1",
    ],
    "unexpected": [
        r"x - -y < 1",
    ],
    "unknown command": [
        r"5\% < x",
    ],
    "changes what it is put on": [
        r"x \not\le y",
        r"\cancel{x} + y = x + y",
    ],
}


def claim(conclusion, *lines):
    return read_text(HEAD + "".join(f"  {line}\n" for line in (*lines, f"show {conclusion}"))).claims[0]


@pytest.mark.parametrize(("written", "reading"), list(zip(READ.split("\n")[1::2], READ.split("\n")[2::2])))
def test_what_is_read(written, reading):
    read, plain = claim(f"${written}$"), claim(reading)
    assert read.problem == plain.problem
    assert read.understood[0][2] == reading.strip()


@pytest.mark.parametrize(("cause", "written"), [(cause, text) for cause, texts in REFUSED.items() for text in texts])
def test_what_is_refused(cause, written):
    with pytest.raises(InputError) as caught:
        claim(f"${written}$")
    assert cause in caught.value.message and caught.value.place.line == HEAD.count("\n") + 1


def test_both_readings_are_shown():
    with pytest.raises(InputError, match=r"`\(x/y\)\*z` or `x/\(y\*z\)`"):
        read_expression("$x/yz < 1$")


def test_latex_stands_for_any_term_and_sees_bound_names():
    formula = claim(r"all($a_k^2$ <= $\delta$*δ for k in G)").conclusion.formula
    assert show(formula) == "all(a[k]^2 <= delta*delta for k in G)"


def test_declarations_decide_how_a_bracket_or_a_letter_is_read():
    assert claim("$f(x) < e^x$", "let f, e: real").understood[0][2] == "f*x < e^x"
    assert claim("$f(x) < e^x$", "define f(t) = t").understood[0][2] == "f(x) < exp(x)"
    assert claim(r"$\hat a_1 < a_0$", r"let $\hat a$: seq(1..n)", "let a_0: real").conclusion.text == "ahat[1] < a_0"


def test_a_declared_phrase_is_one_name():
    read = claim(
        r"$f(y) \ge f(x) + \langle \nabla f(x), u \rangle$", "let $f(x)$, $f(y)$: real", r"let $\nabla f(x)$: seq(1..d)"
    )
    assert read.conclusion.text == "f_of_y >= f_of_x + dot(grad_f_of_x, u)"


@pytest.mark.parametrize(
    ("definition", "written", "meaning"),
    [
        (r"$x_{t+1} := x_t - 1$", "x_{t+1}", "x_t - 1"),
        (r"$f(x, y) = x^y$", "f(2, z)", "2^z"),
        (r"$f(x)$ = x + 1", "f(z)", "z + 1"),
        (r"$f(x^\star)$ = 0", r"f(x^*)", "0"),
        (r"$f(x_t)$ = a[t]", r"\sum_{t=1,...,n} f(x_t)", "sum(a[t] for t in 1..n)"),
    ],
)
def test_a_definition_is_pasted_from_the_paper(definition, written, meaning):
    assert show(claim(f"$q < {written}$", f"define {definition}").conclusion.formula) == f"q < {meaning}"


def test_a_quantifier_in_a_hypothesis_binds():
    (_, hypothesis) = claim("y > 0", r"assume $y \le x \text{ for all } x > 0$").hypotheses
    assert show(hypothesis.formula) == "all(y <= x for x in reals if x > 0)"


@pytest.mark.parametrize(
    ("line", "written", "words"),
    [
        (r"define $\eta_t = 1/t$", r"$\sum_{t=1}^n \eta_t > 0$", "define eta[t]"),
        (r"define $f(x^\star)$ = 0", "$f(y) > 0$", "two ways"),
        ("assume x > 0", r"$\tilde Q(x + 1) > 0$", "two ways"),
        ("assume x > 0", r"$\pi(x) > 0$", "two ways"),
        ("assume x > 0", r"$\sum_{t=1}^n a_t(x) > 0$", "two ways"),
        (r"define $\sigma^2 = 4$", r"$\sigma \le \sigma^2$", "unrelated"),
        ("assume x > 0", r"$\sum_{i=1}^n a_i > 0 \text{ for } a_i > 0$", "not understood"),
        ("assume x > 0", r"$\sum_{i=1}^n c_i > 0 \text{ for } c_i > 0$", "varies with `i`"),
        ("assume x0 > 0", "$x_0 > 0$", "also has `x0`"),
        ("assume eps > 0", r"$\varepsilon > 0$", "also has `eps`"),
        ("assume gap > 0", "$gap > 0$", r"\mathrm{gap}"),
        ("let E: seq(1..n)", r"$\mathbb{E}[X] > 0$", "declares that name"),
        ("let $f(x)$: real", r"$\sum_{x=1}^n f(x) > 0$", "varies with `x`"),
        (r"assume $\forall t \ge 1: a_{t+1} \le a_t$", "q > 0", "range of `t`"),
    ],
)
def test_names_are_never_confused_in_silence(line, written, words):
    with pytest.raises(InputError) as caught:
        claim(written, line)
    assert words in str(caught.value)
