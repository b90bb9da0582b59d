"""Laws, independence and what is known, in LaTeX: what is read, what is refused, and what is printed."""

import pytest

from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.typesetting import latex

HEAD = r"""claim c
  let d, T, t: int
  let X, Y: random real
  let u, v: random vec(d)
  let D: random seq(1..T)
  let F: filtration(0..T)
  let b, s, theta, sigma: real
  let f: vec(d) -> real
"""


def read(text, head=HEAD):
    return read_text(f"{head}  show {text}\n").claims[0].conclusion.formula


READINGS = {
    r"X \sim \mathcal{N}(b, s^2)": "X ~ normal(b, s^2)",
    r"X + Y \sim N(0, 2)": "X + Y ~ normal(0, 2)",
    r"u \sim \mathcal{N}(\mathbf{0}, I_d)": "u ~ normal(zeros(d), identity(d))",
    r"D_t \sim \mathrm{Unif}[0, 1]": "D[t] ~ uniform(0, 1)",
    r"X \sim \operatorname{Lap}(b/s)": "X ~ laplace(0, b/s)",
    r"X \sim \text{Exp}(b), \quad Y \sim \mathrm{Bin}(T, b)": "X ~ exponential(b) and Y ~ binomial(T, b)",
    r"X \sim \mathrm{Rademacher}": "X ~ rademacher()",
    r"X \sim \operatorname{geometric}(b)": "X ~ geometric(b)",
    r"X \sim \mathrm{Exp}(1/\theta)": "X ~ exponential(1/theta)",
    r"X \sim N(\sigma, \sigma^2/T)": "X ~ normal(sigma, sigma^2/T)",
    r"\nabla f(u) \perp F_t": "independent(grad(f, u), F[t])",
    r"\nabla f(u) \perp X + Y": "independent(grad(f, u), X + Y)",
    r"X \perp Y": "independent(X, Y)",
    r"X \perp F_{t-1}": "independent(X, F[t - 1])",
    r"u \perp\!\!\!\perp v": "independent(u, v)",
    r"D_t \in F_t": "known(D[t], F[t])",
    r"\operatorname{known}(X, Y)": "known(X, Y)",
    r"\operatorname{subgaussian}(X, s)": "subgaussian(X, s)",
    r"X \sim N(0, 1), \quad \Pr(X \le b) = \Phi(b)": "X ~ normal(0, 1) and P(X <= b) == normal_cdf(b)",
}  # fmt: skip


@pytest.mark.parametrize(("written", "meant"), READINGS.items())
def test_it_is_read_and_printed(written, meant):
    term = read(meant)
    assert read(f"${written}$") is term
    assert read(f"${latex(term)}$") is term


REFUSED = {
    r"X \sim Y": "not a named law",
    r"X \sim \chi^2_d": "not a named law",
    r"X \sim \mathrm{Unif}\{1, \dots, T\}": "not a named law",
    r"b \sim \mathcal{N}(0, 1)": "no exact relation",
    r"X \sim \mathrm{Geom}(b)": "from 0",
    r"X \sim \mathrm{Exp}(\theta)": "that mean",
    r"X \sim \mathrm{Exp}(2\theta_1)": "that mean",
    r"X \sim \mathcal{N}(0, \sigma)": "standard deviation",
    r"X \sim \mathcal{N}(0, \frac{\sigma}{\sqrt{T}})": "standard deviation",
    r"u \perp v": "right angle",
    r"u \perp \nabla f(u)": "right angle",
    r"\mathbb{E}[v \mid X] \perp u": "right angle",
    r"\Phi(t) \le 1": "two ways",
    r"\boldsymbol{\Phi}(b) \le 1": "two ways",
    r"X \perp Y \mid D_1": "Conditional independence",
    r"X \in D_t": "",
}


@pytest.mark.parametrize(("written", "why"), REFUSED.items())
def test_what_has_no_one_meaning_is_refused(written, why):
    with pytest.raises(InputError) as refusal:
        read(f"${written}$")
    assert why in str(refusal.value)


def test_the_full_name_takes_a_variance_whatever_its_letter():
    assert read(r"$X \sim \operatorname{normal}(0, \sigma)$") is read("X ~ normal(0, sigma)")


def test_the_note_on_a_law_says_how_it_was_read():
    claim = read_text(HEAD + r"  show $X \sim \mathrm{Lap}(b)$").claims[0]
    assert [reading for _, _, reading in claim.understood] == ["X ~ laplace(0, b)"]


def test_a_declared_phi_wins():
    head = HEAD + "  define Phi(x) = x^2\n"
    assert read(r"$\Phi(b) \ge 0$", head) is read("b^2 >= 0", head)


def test_a_filtration_may_be_declared_in_latex():
    head = HEAD.replace("let F:", r"let $\mathcal{F}$:")
    assert read(r"$X \in \mathcal{F}_t$", head) is read("known(X, Fcal[t])", head)
