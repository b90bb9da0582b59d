"""`verify grid`."""

from __future__ import annotations

from argparse import Namespace

from verify.api import grid as coverage_of
from verify.cli import FAILED, PASSED
from verify.cli.messages import print_json
from verify.output.grids import grid_lines
from verify.output.records import grid_record
from verify.output.terminal import Terminal


def grid(arguments: Namespace) -> int:
    choices = {name: getattr(arguments, name) for name in ("grid", "ratio", "factor", "rounding", "cost")}
    coverage = coverage_of(arguments.scales, **choices)
    if arguments.json:
        print_json(grid_record(coverage))
    else:
        Terminal().show(grid_lines(coverage))
    return PASSED if coverage.factor else FAILED
