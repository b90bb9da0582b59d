"""The notation of analysis, as papers write it and as it is printed."""

import pytest

import verify
from verify.language.errors import InputError
from verify.language.reading import read_expression
from verify.language.typesetting import latex


def read(text):
    problem = read_expression(text, []).problem
    return problem.conclusion, problem.limit


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\int_0^1 x^2 \, dx \le c", "integral(x^2 for x in interval(0, 1)) <= c"),
        (r"2\int_{a}^{\infty} e^{-t} + t \,\mathrm{d}t < 1", "2*integral(exp(-t) + t for t in interval(a, oo)) < 1"),
        (r"\int_{\mathbb{R}} e^{-x^2} dx > 1", "integral(exp(-x^2) for x in reals) > 1"),
        (r"\int_a^b x\,dx > 0", "integral(x for x in interval(a, b)) - integral(x for x in interval(b, a)) > 0"),
        (r"\sum_{k=1}^{\infty} \frac{1}{k^2} < 2", "sum(1/k^2 for k in 1..oo) < 2"),
        (r"\sup_{x > 0} x e^{-x} < 1", "sup(x*exp(-x) for x in reals if x > 0) < 1"),
        (r"\inf_{t \in [0, 1]} t^2 = 0", "inf(t^2 for t in reals if 0 <= t <= 1) == 0"),
        (r"a + b \lesssim c \asymp 1", "a + b lesssim c asymp 1"),
        (r"\Gamma(x) > \operatorname{erf}(x)", "Gamma(x) > erf(x)"),
        (r"\lim_{n \to \infty} \frac{n}{n + 1} = 1", "n/(n + 1) == 1 + o(1) as n -> oo"),
        (r"\log n = \tilde{O}(1), n \to \infty", "log(n) == Otilde(1) as n -> oo"),
    ],
)
def test_reading(written, meant):
    assert read(f"${written}$") == read(meant)


@pytest.mark.parametrize(
    "text",
    [
        "integral(x^2 for x in interval(0, 1)) <= c",
        "integral(exp(-x) for x in interval(a, oo)) <= c",
        "sum(1/k^2 for k in 1..oo) < 2",
        "a lesssim b",
    ],
)
def test_what_is_printed_reads_back(text):
    assert read(f"${latex(read(text)[0])}$") == read(text)


@pytest.mark.parametrize(
    "written",
    [
        r"\int x\,dx > 0",
        r"\int_0^1 x > 0",
        r"\int_0^1 d x\,dx > 0",
        r"\sup_{n \ge 1} 1/n = 1",
        r"\lim_{n \to \infty} 1/n = n",
    ],
)
def test_what_has_no_one_reading_is_refused(written):
    with pytest.raises(InputError):
        read(f"${written}$")


def test_derive_gives_a_closed_form(tmp_path):
    lines = "assume a > 0", "derive c solving c*integral(exp(-a*x) for x in interval(0, oo)) == 1", "show c == a"
    (file := tmp_path / "a.claims").write_text("claim c\n" + "".join(f"  {line}\n" for line in lines))
    assert verify.check(verify.load(file)["c"]).verdict == "proved"
