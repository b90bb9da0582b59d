"""What the commands print besides results."""

from __future__ import annotations

import json
import sys

from verify.cli.streams import tell
from verify.language.errors import InputError
from verify.output.cautions import Caution
from verify.output.records import Record, run_record
from verify.output.refusals import as_input_error
from verify.output.text import harmless


def complain(trouble: InputError | Caution) -> None:
    tell(harmless(str(trouble)))


def print_json(record: Record) -> None:
    json.dump(record, sys.stdout, indent=2)
    print()


def give_up(error: Exception, as_json: bool) -> None:
    problem = as_input_error(error)
    complain(problem)
    if as_json:
        print_json(run_record([], [problem]))
