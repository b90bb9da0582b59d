"""Random claims that are false as their authors mean them, though a careless reading makes each of them true.

No value can show such a fault, since the evaluator is given the same reading as the prover. So each is written to be
false, and the command must not prove it. `--tree` checks them with another checkout, such as one that has the faults.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.random_claims import filled

ROOT = Path(__file__).parent.parent

# In the phrases of `random_claims.py`. A `;` starts a line.
TRAPS = {
    "a type with no value": [
        "let A: seq(1..ceil(log(@positive/x))); show x > 0; proof;   have len(A) >= 0",
        "let A: seq(1..floor(@positive/x)); show x != 0; proof;   have len(A) >= 0",
        "let A: vec(ceil(sqrt(x - @positive))); show x > 0; proof;   have len(A) >= 0",
    ],
    "a hypothesis with no value": [
        "let n: int; let A: seq(1..n); assume all(A[i] <= A[i + 1] for i in 1..n); show sum(A) <= @positive",
        "let n: int; let A: seq(1..n); assume all(A[i] == @positive*A[i - 1] for i in 1..n); show sum(A) == 0",
    ],
    "a rate that holds fixed what moves": [
        "assume 0 <= R_T <= @positive*T; show R_T == O(T^@share) as T -> oo",
        "assume eta == @positive/n^@share; show eta*n^2 == O(1) as n -> oo",
        "assume 1 <= d <= n^@share; show d == O(log(n)) as n -> oo",
        "derive x solving x == @positive*d; show x/n == O(1/n) as n -> oo uniformly in x",
        "let X: random real; show E(X^2) lesssim @positive",
    ],
    "true only of finite laws": [
        "let X: random real; assume all(P(X == c) == 0 for c in reals); show E(X) == @positive; "
        "proof;   take c in reals with c == X;   have P(X == c) == 0",
        "let X: random real; show any(all(P(X >= t) <= C*exp(-t) for t in reals) for C in reals); "
        "proof;   take C in reals with C == E(exp(X));   for t in reals;     have P(X >= t) <= E(exp(X))*exp(-t); "
        "    have P(X >= t) <= C*exp(-t)",
        "let X: random real; show any(all(P(abs(X) >= t) <= C/t^2 for t in reals if t > 0) for C in reals); "
        "proof;   take C in reals with C == E(X^2);   for t in reals if t > 0; "
        "    have P(abs(X) >= t) <= E(X^2)/t^2;     have P(abs(X) >= t) <= C/t^2",
        "let X: iid(1..2) of real; show P(X[1] == @level1 and X[2] == @level1) > 0 or P(X[1] == X[2]) > 0",
    ],
    "two things of one name": [
        r"let n: int; show $\forall n \in \mathbb{R}: n^2 \ge n$",
        r"define eta = @share; show $\eta \le 1 \quad \forall \eta > 0$",
        r"let n: int; let a: seq(1..n); assume n >= 2; define $f(n) = n + \sum_i a_i$; show f(1) == 1 + a[1]",
        "let t: int; let J: seq(1..3) of seq(1..3); define J[t] = [@positive for i in 1..t]; assume t >= 0; "
        "show len(J[1]) == t",
        "assume x > @positive; show phi*x == varphi*x",
    ],
    "a part that is lost": [
        r"let H: int; let V: seq(1..H); assume H >= 2; show $V_h \le V_h - 1, \quad h = H, \dots, 1$",
        r"assume a >= @share and b >= 0; show $2\sqrt{ab} \le a + b \quad \text{by AM-GM} \quad \le \sqrt{ab}$",
    ],
    "notation read as arithmetic": [
        "show E(@positive1*X*Y) == @positive1*E(X)*E(Y)",
        "assume e > 0; show e^2 >= @share*e",
        r"assume x > 3 + @positive; show $\log^{(2)} x \ge \log x$",
        r"let X: random real; assume $X \overset{d}{=} -X$; show E(X^2) <= @positive",
    ],
}

# In these `#mark` marks a claim, `#false` and `#true` are formulas, and `#(` and `#)` enclose a display.
PAPERS = {
    "another display than the marked one": [
        r"#mark \iffalse #( #true #) \fi #( #false #)",
        r"\newcommand{\skipped}[1]{} #mark \skipped{#( #true #)} #( #false #)",
        r"#mark We have $#false$. \section{Next} Unrelated: #( #true #)",
        r"\newenvironment{own}{\begin{equation}}{\end{equation}} #mark \begin{own} #false \end{own} Later, #( #true #)",
        r"#mark \begin{subequations} \begin{equation} #true \end{equation} \begin{equation} #false \end{equation} "
        r"\end{subequations}",
    ],
    "a macro that TeX would not use there": [
        r"\newcommand{\coef}{1} \begin{proof} \renewcommand{\coef}{#c} \end{proof} #mark #( \coef x = #c x #)",
        r"\newcommand{\coef}{1} {\renewcommand{\coef}{#c}} #mark #( \coef x = #c x #)",
        r"\newif\iflong \longtrue \iflong \newcommand{\coef}{#c} \else \newcommand{\coef}{0} \fi "
        r"#mark #( x^2 \ge \coef x #)",
        r"\renewcommand{\log}{\operatorname{log}_2} \input{part} #part #mark #( \log(1 + x^2) \le x^2 #)",
    ],
    "a part that is lost": [
        r"#mark #( |x| = x \text{ if } x \ge 0, \quad |x| = #c \text{ if } x < 0 #)",
        r"#mark #( x^3 \ge 0 \quad \text{for } x \ge 0, \qquad x^3 \ge #c \quad \text{for } x < 0 #)",
    ],
    "notation read as arithmetic": [
        r"#mark #( #c \mathbf{A}\mathbf{B} = #c \mathbf{B}\mathbf{A} #)",
        r"#mark #( N_i(t + #c) - N_i(t) = N_i(t + #c + 1) - N_i(t + 1) #)",
    ],
}
DISPLAYS = [(r"\[", r"\]"), *((rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in ("equation", "align*", "gather"))]
TRUE_FORMULAS = [r"x^2 + #c > 0", r"x \le x + #c", r"|x| + #c \ge x"]
FALSE_FORMULAS = [r"x^2 \ge #c x", r"x \le x - #c", r"(x + #c)^2 = x^2 + #c^2"]
KINDS = list(TRAPS | PAPERS)


def random_trap(kind: str, chance: Random) -> dict[str, str]:
    """The text of each of its files."""
    text = chance.choice(TRAPS.get(kind, []) + PAPERS.get(kind, []))
    if "#mark" not in text:
        return {"main.claims": "claim trap\n  " + filled(text, 1, chance).replace("; ", "\n  ")}
    holes = {"#true": chance.choice(TRUE_FORMULAS), "#false": chance.choice(FALSE_FORMULAS)}
    holes |= dict(zip(("#(", "#)"), chance.choice(DISPLAYS)))
    holes |= {"#mark": "\n%: claim trap\n", "#c": str(chance.randint(2, 9))}
    for hole, filling in holes.items():
        text = text.replace(hole, filling)
    body, _, part = text.partition("#part")
    paper = {"main.tex": f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"}
    return paper | {"part.tex": part} if part else paper


def proved(traps: list[dict[str, str]], tree: Path = ROOT) -> set[int]:
    """The places of those that `verify check` proves."""
    with TemporaryDirectory() as folder:
        for place, files in enumerate(traps):
            Path(folder, str(place)).mkdir()
            for name, text in files.items():
                Path(folder, str(place), name).write_text(text)
        command = [sys.executable, "-c", "from lemmacheck.launch import main; main()", "check", folder]
        environment = os.environ | {"PYTHONPATH": str(tree)}
        flags = ["--json", "--only", "prove", "--jobs", "1", "--timeout", "3"]
        run = subprocess.run([*command, *flags], cwd=folder, env=environment, capture_output=True, check=False)
    claims = json.loads(run.stdout)["claims"]
    return {int(Path(claim["file"]).parent.name) for claim in claims if claim["verdict"] == "proved"}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=12, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tree", type=Path, default=ROOT)
    options = parser.parse_args()
    kinds, chance = KINDS * options.count, Random(options.seed)
    traps = [random_trap(kind, chance) for kind in kinds]
    sprung = sorted(proved(traps, options.tree.resolve()))
    for place in sprung:
        print(*traps[place].values(), sep="\n", end="\n\n")
    counts = Counter(kinds[place] for place in sprung)
    print(*(f"{counts[kind]:4} of {options.count} proved: {kind}" for kind in KINDS), sep="\n")
    return bool(sprung)


if __name__ == "__main__":
    sys.exit(main())
