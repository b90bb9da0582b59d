"""Times the command, the API and the pytest plugin. Every figure is a ratio of two times from this one run.

    python benchmarks/doors.py [start] [features] [growth] [notes] [store] [proofs]

Run it on an idle machine with at least two cores. With no argument it runs all but `proofs`, which is `notes` on the
whole of proofs/ and takes several minutes.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import verify

ROOT = Path(__file__).resolve().parent.parent
VERIFY = str(Path(sys.executable).with_name("verify"))
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
IMPORTS = [sys.executable, "-c", "import sympy, z3, numpy, hypothesis"]
AM_GM = [VERIFY, "check", "-e", "sqrt(a*b) <= (a+b)/2", "--assume", "a >= 0", "--assume", "b >= 0"]

SAMPLES = {
    "check.claims": "claim a\n  assume x > 0 and y > 0\n  show 4/(x + y) <= 1/x + 1/y\n",
    "derive.claims": "claim a\n  assume n > 0\n  derive h minimizing h^2 + 1/(n*h) where h > 0\n  show h > 0\n",
    "latex.tex": "%: claim a\n%:   assume x > 0 and y > 0\n\\[ \\frac{4}{x + y} \\le \\frac{1}{x} + \\frac{1}{y} \\]\n",
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def cost(words: list, status: int = 0, repeat: int = 1) -> Cost:
    """The best of some runs. One that ends otherwise than expected is pointed out, above the figure that it spoils."""
    runs = []
    for _ in range(repeat):
        started = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, ending, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(ending) != status:
            print(f"SUSPECT: {' '.join(map(str, words))} exited with {os.waitstatus_to_exitcode(ending)}")
        runs.append(
            Cost(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
        )
    return min(runs)


def row(what: str, measured: float, reference: float, target: str = "", unit: str = "s") -> None:
    print(f"{what:52}{measured / reference:7.2f}  {target:8} {measured:.2f} / {reference:.2f} {unit}", flush=True)


def start() -> None:
    imports = cost(IMPORTS, repeat=3).seconds
    row("cold check of AM-GM / importing the libraries", cost(AM_GM, repeat=3).seconds, imports, "<= 1.25")
    row("--help / importing", cost([VERIFY, "--help"], repeat=3).seconds, imports, "<= 0.33")
    row("syntax error / importing", cost([VERIFY, "check", "-e", "a <= (b"], 2, repeat=3).seconds, imports, "<= 0.33")


def features() -> None:
    for name, text in SAMPLES.items():
        Path(name).write_text(text)
    imports = cost(IMPORTS, repeat=2).seconds
    grid = ["--scales", "100000", "--ratio", "1.001", "--cost", "m^2"]
    doors = {
        "check": (["check", "check.claims"], lambda: verify.check_all("check.claims")),
        "derive": (["check", "derive.claims"], lambda: verify.check_all("derive.claims")),
        "LaTeX": (["check", "latex.tex"], lambda: verify.check_all("latex.tex")),
        "audit": (["audit", "check.claims"], lambda: verify.audit(verify.load("check.claims")["a"])),
        "report": (["report", "check.claims"], lambda: verify.report("check.claims", output="report.html")),
        "grid of 100,000 scales": (["grid", *grid], lambda: verify.grid(100_000, ratio="1.001", cost="m^2")),
    }
    for feature, (words, call) in doors.items():
        row(f"{feature}: command / importing", cost([VERIFY, *words]).seconds, imports)
        if words[0] == "check":
            row(f"{feature}: pytest / importing", cost([*PYTEST, words[1]]).seconds, imports)
        call()
        started = time.perf_counter()
        if not call():
            sys.exit(f"{feature} failed in Python")
        row(f"{feature}: a second call in Python / importing", time.perf_counter() - started, imports)


def many_claims(count: int) -> str:
    return "".join(f"claim c{k}\n  assume x > 0\n  show x + {k * k}/x >= {2 * k}\n" for k in range(1, count + 1))


def long_proof(count: int) -> str:
    links = "".join(f"      <= x^2 + y^2 + {k}\n" for k in range(count))
    return f"claim a\n  show 2*x*y <= x^2 + y^2 + {count}\n  proof\n    calc 2*x*y\n{links}"


def long_sequence(count: int) -> str:
    return (
        f"claim a\n  let x: seq(1..{count})\n  assume nonincreasing(x)\n"
        f"  show sum(x[i] for i in 1..{count}) <= {count}*x[{count}]\n  expect refuted\n"
    )


def growth() -> None:
    """Many claims are timed as a whole run. One long claim is timed without start-up, which would hide its growth."""
    runs = []
    for count in (100, 1000):
        Path("many.claims").write_text(many_claims(count))
        runs.append(cost([VERIFY, "check", "many.claims"]))
    row("1,000 claims / 100", runs[1].seconds, runs[0].seconds, "<= 12")
    row("memory for 1,000 claims / 100", runs[1].megabytes, runs[0].megabytes, "about 1", "MB")
    for what, text, small in [("proof steps", long_proof, 20), ("terms of a sequence", long_sequence, 100)]:
        seconds = []
        for count in (small, 10 * small):
            Path("long.claims").write_text(text(count))
            words = [VERIFY, "check", "long.claims", "--json", "--timeout", "60"]
            seconds.append(json.loads(subprocess.check_output(words))["claims"][0]["seconds"])
        row(f"{10 * small:,} {what} / {small}", seconds[1], seconds[0], "<= 12")


def spread(name: str, *paths: Path) -> None:
    one, two = (cost([VERIFY, "check", *paths, "--jobs", jobs]).seconds for jobs in "12")
    row(f"{name}: one worker / two", one, two, ">= 1.7")
    row(f"{name}: pytest / the command with one worker", cost([*PYTEST, *paths]).seconds, one, "<= 1.3")


def notes() -> None:
    spread("two notes", ROOT / "proofs" / "grid.md", ROOT / "proofs" / "adaptation.md")


def store() -> None:
    """With an empty cache. The other parts run with the store off."""
    lemmas = (ROOT / "benchmarks" / "lemmas" / "mixed.claims").read_text().split("\nclaim ")[1:41]
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, XDG_CACHE_HOME=cache, LEMMACHECK_STORE=""):
        row("the first command / imports", cost([VERIFY, "notes"]).seconds, cost(IMPORTS).seconds, "<= 30")
        seconds = []
        for bound in 1, 2:
            edited = f"edited\n  assume x > 0\n  show log(x) <= {bound}*x\n"
            Path("suite.claims").write_text("\nclaim ".join(["", *lemmas, edited]))
            seconds.append(cost([VERIFY, "check", "suite.claims"]).seconds)
        row("40 claims: the first run / one after an edit", *seconds, ">= 10")


def proofs() -> None:
    spread("proofs/", ROOT / "proofs")


def main() -> None:
    parts = {part.__name__: part for part in (start, features, growth, notes, store, proofs)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    os.environ["LEMMACHECK_STORE"] = "off"
    print(f"{'':52}{'ratio':>7}  {'target':8} measured")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:] or list(parts)[:-1]:
            parts[name]()


if __name__ == "__main__":
    main()
