"""The command line's grammar. Each command names the function that runs it."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence

_EXAMPLES = """examples:
  verify review paper.tex --output review.html
  verify check proofs
  verify check -e "sqrt(a*b) <= (a+b)/2" --assume "a >= 0" --assume "b >= 0"
  verify audit paper.tex
  verify explain lemmas.claims --latex
  verify report proofs --output report.html
  verify grid --scales 20 --grid 1,2,4,8,16,20 --cost "m^2"

exit status: 0 if all claims pass, 1 if any fails or a review has a suspect, 2 if the input is bad or holds no claim"""
_FORMULA_OPTIONS = {"-e": "--expression", "--expression": "--expression", "--assume": "--assume", "--cost": "--cost"}


def parse(words: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="verify",
        description="Prove the claims of a theory paper, or refute them with exact values.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action="store_const", dest="run", const="verify.cli.arguments:version", help="print the version"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: str, purpose: str) -> ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        added.set_defaults(run=f"verify.cli.{run}")
        return added

    _review(command("review", "review:review", "check each displayed step of a LaTeX paper, as it stands"))
    _claims(command("check", "checks:check", "prove or refute each claim"))
    _claims(command("audit", "checks:audit", "also find which hypotheses each claim needs, and how sharp it is"))
    report = command("report", "reports:report", "check the claims and write one HTML page about them")
    _claims(report)
    report.add_argument("-o", "--output", default="report.html", metavar="FILE", help="default: report.html")
    report.add_argument("--audit", action="store_true", help="include what `verify audit` finds")
    _notes(command("notes", "notes:notes", "check the shipped notes, and show their main results"))
    explain = command("explain", "explain:explain", "write each proof that is found as a `proof` block, or as LaTeX")
    _claims(explain)
    explain.add_argument("--latex", action="store_true", help="print LaTeX in place of the blocks")
    explain.add_argument("--standalone", action="store_true", help="print a whole LaTeX document")
    _grid(command("grid", "grid:grid", "find how well a grid of scales covers all of them"))
    exercises = command("exercises", "exercises:exercises", "copy the exercises into a folder, overwriting nothing")
    exercises.add_argument("folder", nargs="?", default="exercises", metavar="FOLDER", help="default: exercises")
    _source(exercises)
    _grade(command("grade", "exercises:grade", "check a submission against the statements that were set"))

    arguments, strays = parser.parse_known_args(list(_with_formulas_attached(words)))
    if hasattr(arguments, "paths") and not any(word.startswith("-") for word in strays):
        arguments.paths += strays  # argparse takes only the first run of paths
    elif strays:
        parser.error(f"unrecognized arguments: {ascii(' '.join(strays))}")
    if not arguments.run:
        parser.error("choose a command, such as `verify check FILE`; `verify --help` lists them")
    return arguments


def version(_: Namespace) -> int:
    from importlib.metadata import version

    print("lemmacheck", version("lemmacheck"))
    return 0


def _with_formulas_attached(words: Sequence[str]) -> Iterator[str]:
    """argparse would take the formula in `-e -x^2<=0` for an option."""
    rest = iter(words)
    for word in rest:
        formula = next(rest, None) if word in _FORMULA_OPTIONS else None
        yield word if formula is None else f"{_FORMULA_OPTIONS[word]}={formula}"


def _claims(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="claims, Markdown, notebook or LaTeX files, or folders (default: .)")
    add("-e", "--expression", action="append", default=[], metavar="FORMULA", help="check this formula")
    add("--assume", action="append", default=[], metavar="FORMULA", help="a hypothesis for -e; may be repeated")
    add("--let", action="append", default=[], metavar="DECLARATION", help='for -e, such as "n: int"; may be repeated')
    add("-k", action="append", metavar="TEXT", help="only the claims whose name or title has TEXT; may be repeated")
    add("--only", choices=["prove", "search"], help="run the prover without the search, or the reverse")
    _running(parser)


def _review(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paper", metavar="PAPER.tex", help="the file that LaTeX is run on")
    add("-o", "--output", metavar="FILE", help="also write the paper as one HTML page, with each link marked")
    add("--claims", metavar="FILE", help="also write the settled links to a new .claims file, which pytest checks")
    add("-v", "--verbose", action="store_true", help="show every link")
    _workers(parser)
    _json(parser)


def _notes(parser: ArgumentParser) -> None:
    parser.set_defaults(expression=[], assume=[], let=[], k=None, only=None, effort=1, timeout=None, seed=0)
    parser.set_defaults(json=False, quiet=False, verbose=False)
    _workers(parser)


def _grade(parser: ArgumentParser) -> None:
    parser.add_argument("submission", metavar="FOLDER", help="one student's files")
    _source(parser)
    parser.set_defaults(only=None)
    _running(parser)


def _source(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", metavar="FOLDER", help="your own exercises, in place of the shipped ones"
    )


def _running(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--effort", default=1, metavar="N", help="1 to 6; each level allows three times the work (default: 1)")
    add("--timeout", metavar="SECONDS", help="a hard cap for each claim, which makes verdicts depend on the machine")
    _workers(parser)
    add("--seed", default=0, metavar="N", help="of the search (default: 0)")
    _json(parser)
    detail = parser.add_mutually_exclusive_group()
    detail.add_argument("-q", "--quiet", action="store_true", help="show only failures, warnings and the summary")
    detail.add_argument("-v", "--verbose", action="store_true", help="show all about the claims that pass, too")


def _grid(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--scales", type=int, required=True, metavar="M", help="the scales are 1..M")
    grid = parser.add_mutually_exclusive_group(required=True)
    grid.add_argument("--grid", type=_whole_numbers, metavar="LIST", help="the grid, such as 1,2,4,8")
    grid.add_argument("--ratio", metavar="Q", help="take the rounded powers of Q, and M")
    grid.add_argument("--factor", metavar="K", help="find the smallest grid that covers within the factor K")
    add("--rounding", choices=["ceil", "floor", "nearest"], default="ceil", help="for --ratio (default: ceil)")
    add("--cost", default="m", metavar="TERM", help="the cost of scale m (default: m)")
    _json(parser)


def _workers(parser: ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help="workers (default: one for each core)")
    purpose = "keep proofs and witnesses in this folder, or with `off` use none (default: in ~/.cache/lemmacheck)"
    parser.add_argument("--store", metavar="FOLDER", help=purpose)


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in text.strip("{}[] ").replace(",", " ").split()]
    except ValueError:
        raise ArgumentTypeError("must be whole numbers with commas between, such as 1,2,4,8") from None
