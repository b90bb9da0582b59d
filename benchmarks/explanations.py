"""How many explanations of a seeded sample of lemmas check again, how long they are, and whether TeX compiles them.

python benchmarks/explanations.py --skip 60 --count 80 --output /tmp/explanations
"""

import argparse
import random
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import process_time

from verify.checker import check
from verify.checker.options import Options
from verify.explanations.telling import explanation
from verify.language.reading import read_file
from verify.output.explanations import document, proof_environment
from verify.results import Explanation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the order of the lemmas")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--count", type=int, default=80)
    parser.add_argument("--output", type=Path, help="a folder for the blocks and the LaTeX")
    arguments = parser.parse_args()
    files = sorted((Path(__file__).parent / "lemmas").glob("*.claims"))
    claims = [claim for file in files for claim in read_file(file).claims]
    random.Random(arguments.seed).shuffle(claims)
    sample = claims[arguments.skip : arguments.skip + arguments.count]

    options, found, blocks, proofs, seconds = Options(only="prove"), [], [], [], []
    for claim in sample:
        if (result := check(claim, options)).verdict == "proved":
            started = process_time()
            try:
                each = explanation(claim, options)
            except Exception as error:  # it counts as a failure, as it does in a worker
                each = Explanation(remark=repr(error))
            seconds.append(process_time() - started)
            found.append(each)
            print(f"{claim.name}: {seconds[-1]:.1f} s {each.remark}\n{each.block}", file=sys.stderr, flush=True)
            blocks.append(f"{claim.source.rstrip()}\n  " + (each.block or f"# {each.remark}").replace("\n", "\n  "))
            proofs += [proof_environment(result, each)] if each.block else []

    checked = [each for each in found if each.block]
    lengths = [each.block.count("\n") for each in checked]
    print(f"{len(sample)} lemmas, {len(found)} proved, {len(checked)} with a block that checks")
    print(f"lines after `proof`: median {median(lengths)}, most {max(lengths)}")
    print(f"with a reason for every step: {sum(not each.gaps for each in checked)}")
    print(f"only the goal, with no reason: {sum(bool(each.gaps) and n == 1 for each, n in zip(checked, lengths))}")
    print(f"processor seconds for one: median {median(seconds):.1f}, most {max(seconds):.1f}")
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        (arguments.output / "blocks.claims").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
        (arguments.output / "proofs.tex").write_text(document(proofs), encoding="utf-8")
        if shutil.which("pdflatex"):
            command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "proofs.tex"]
            run = subprocess.run(command, cwd=arguments.output, capture_output=True, text=True, check=False)
            print(
                f"pdflatex: {'failed' if run.returncode else 'compiled'}, {run.stdout.count('Overfull')} lines too wide"
            )


if __name__ == "__main__":
    main()
