"""Links with suprema, series, dots and rates. Each kind that is settled has near misses that are not."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine


@pytest.fixture
def found(tmp_path):
    def find(formula, prose=""):
        path = tmp_path / "paper.tex"
        path.write_text(f"\\begin{{document}}\n{prose} We have\n\\[ {formula} \\]\n\\end{{document}}\n")
        link = list(links_of(read_paper(str(path))))[-1]
        assert link.readings, link.unread
        return examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600)

    return find


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [
        (r"\sup_{x \in S} (f(x) + g(x)) \le \sup_{x \in S} f(x) + \sup_{y \in S} g(y)", []),
        (r"\max_a \min_b Q(a, b) \le \min_b \max_a Q(a, b)", []),
        (r"\min_{w} \|A(w + v)\|_2 = \min_{w} \|Aw + Av\|_2", []),
        (r"\sup_{\|v\|_2 \le 1} \langle v, g \rangle \le \|g\|_2", []),
        (r"\sup_{t \in [0, 1]} t^2 \le 1", []),
        (r"\sup_x |f(x)| \sup_x |g(x)| = \sup_x |g(x)| \sup_x |f(x)|", []),
        (r"\sup_x f(x) \sum_{i=1}^n (i - 5) = \sup_x \sum_{i=1}^n (i - 5) f(x)", []),
        (r"\mathbb{E}[\sup_f \frac{1}{n} f(Z)] = \mathbb{E}[\sup_f \frac{f(Z)}{n}]", ["n != 0"]),
        (r"f(x_0) \le \sup_{x \in S} f(x)", [r"$x_{0}$ is in the range of the $\sup$"]),
        (r"\inf_{x > 0} x > 0", [r"the $\inf$ is attained"]),
        (r"\max_i |c| = |c|", [r"what stands under $\max$ does not depend on $i$"]),
        (r"\sum_{a \in S} (c + b_a) = c |S| + \sum_{a \in S} b_a", []),
        (r"\sum_{k : d_k > 0} d_k \ge 0", []),
        (r"\sum_{t=0}^\infty q^t = \frac{1}{1 - q}", ["q >= 0", "q < 1"]),
        (r"\sum_{n=0}^\infty 2^{-n} = 2", []),
        (r"\sum_{t=1}^\infty a_t = \sum_{t=0}^\infty a_{t+1}", []),
        (r"\sum_{t=1}^T a_t^2 \le \sum_{t=1}^\infty a_t^2", []),
        (r"a_1 + \dots + a_n = \sum_{k=1}^n a_k", []),
        (r"1 + 2 + \cdots + n = \frac{n(n + 1)}{2}", ["n > 0"]),
        (r"\Gamma(4) = 6", [r"$\Gamma$ is Euler's Gamma function"]),
        (r"\log_2 x = \log x", ["x > 0"]),
    ],
)
def test_settled(found, formula, conditions):
    finding = found(formula)
    assert finding.is_settled and [each.text for each in finding.conditions] == conditions


@pytest.mark.parametrize(
    "formula",
    [
        r"\sup_{x \in S} (f(x) + g(x)) = \sup_{x \in S} f(x) + \sup_{x \in S} g(x)",
        r"\sup_{x \in S} f(x) = \inf_{x \in S} f(x)",
        r"\max_a \min_b Q(a, b) \ge \min_b \max_a Q(a, b)",
        r"\min_{\operatorname{rank}(B) \le k} \|AB\|_F = \min_{\operatorname{rank}(B) \le k} \|BA\|_F",
        r"\sup_{s \sim s'} (f(s) + g(s')) = g(s') + \sup_{s \sim s'} f(s)",
        r"\sup_x (x_1 + f(x)) = x_1 + \sup_x f(x)",
        r"\sup_P \mathbb{E}_P[X] = \mathbb{E}_P[X]",
        r"\sup_{t \in [0, 2]} t^2 \le t",
        r"\sup_x f(x) \sum_{i=1}^n s_i = \inf_x f(x) \sum_{i=1}^n s_i",
        r"\sum_{a \in S} 1 = |T|",
        r"\prod_{i \in S} a_i c = \prod_{i \in S} (a_i c)",
        r"\sum_{t=1}^\infty a_t = \sum_{t=0}^\infty a_t",
        r"\sum_{t=1}^\infty \frac{1}{t (t + 1)} < 1",
        r"a_1 + a_3 + \dots + a_n = \sum_{k=1}^n a_k - a_2",
        r"a_2 + \dots + a_{2n} = \sum_{k=2}^{2n} a_k",
        r"a_1 - \dots - a_n = \sum_{k=1}^n a_k",
        r"\sum_{n=0}^\infty 2^n = -1",
        r"\sup_{e \in S} e^2 = e^2",
        r"\sup_{i \ge 1} a_i = \max_{1 \le i \le n} a_i",
        r"\Gamma(4) = 24",
        r"\log_2 x = \ln x",
        r"\sup_{x \in A} f(x) = \sup_{x \in B} f(x)",
        r"a_1 - a_2 + a_3 + \dots + a_n = a_1 - a_2 + \sum_{i=3}^n a_i",
        r"\frac{d}{dx} f(x) g(x) \le g(x) \frac{d}{dx} f(x)",
    ],
)
def test_never_settled(found, formula):
    assert not found(formula).is_settled


@pytest.mark.parametrize(
    "formula",
    [
        r"\sum_{t=1}^\infty (a_t - a_{t+1}) = a_1",
        r"\sum_{t=1}^\infty \frac{1}{t (t + 1)} = 1",
        r"\sum_{n=0}^\infty 2^n = -1",
    ],
)
def test_cutting_a_series_off_raises_no_alarm(found, formula):
    assert found(formula).status != "suspect"


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [
        (r"3 n^2 + n = O(n^2)", ["n >= 1"]),
        (r"O(n^{-2}) + \tilde{O}(n^{-1}) = \tilde{O}(n^{-1})", ["n >= 1"]),
        (r"x + 2\, O(h^2) + o(h^2) \le x + O(h^2)", []),
        (r"(a + b)^2 \lesssim a^2 + b^2", []),
        (r"a^2 + b^2 \gtrsim a b", []),
    ],
)
def test_rates(found, formula, conditions):
    finding = found(formula)
    assert finding.is_settled and [each.text for each in finding.conditions] == conditions


@pytest.mark.parametrize(
    "formula",
    [
        r"n^2 = O(n)",
        r"O(n) = o(n)",
        r"\tilde{O}(n) = O(n)",
        r"O_p(n) = O(n)",
        r"O(n) - O(n) = 0",
        r"f(O(n)) = f(O(n))",
        r"f(O(n)) - f(O(n)) = O(1)",
        r"\sum_{t=1}^T (-1)^t O(1) = O(1)",
        r"2000 x^2 \lesssim x^2",
    ],
)
def test_a_rate_that_does_not_follow_is_open_and_no_suspect(found, formula):
    assert found(formula).status == "open"


def test_a_sign_in_an_index_is_a_slip_unless_it_is_the_whole_step(tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(r"\begin{document} \[ (u + v) p_{k+j} = u p_{k-j} + v p_{k+j} \] \[ 2 q_{k+j} = 2 q_{k-j} \]")
    findings = [examine(link, Finding(0, "", 0, link.latex), frozenset(), 600) for link in links_of(read_paper(path))]
    assert [each.status for each in findings] == ["suspect", "open"]


def test_the_constants_of_earlier_rates_multiply(found):
    earlier = r"Let $c > 0$. We have \[ a \lesssim b \] and \[ b \lesssim c. \]"
    assert found(r"a + 2b \lesssim c", earlier).status == "proved"
    assert found(r"a \le 5000 c", earlier).status == "open"


@pytest.mark.parametrize("formula", ["x = O(x^2)", r"\log x = O(x)", "T = O(T^2)"])
def test_no_condition_turns_a_stated_limit_round(found, formula):
    assert found(formula, r"Let $x \to 0$ and $T \to 0$.").status == "open"
