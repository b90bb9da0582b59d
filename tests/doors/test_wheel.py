"""What a user installs, run away from the checkout."""

import os
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

USERS_FILE = """
    use bounds
    claim mine
      assume x >= 0
      show exp(x) >= 1 + x^3/6
      proof
        have exp(x) >= 1 + x + x^2/2 + x^3/6 by exp_ge_cubic
"""


def test_the_wheel_has_the_library_the_exercises_and_the_templates(run, write, tmp_path):
    [wheel] = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path / "dist"), versions=["standard"]
    )
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        "lemmacheck",
        "strategies",
        "verify",
    }

    assert (site / "verify" / "store" / "recorded" / "library-bounds.jsonl.gz").is_file()

    def installed(*words):
        return run(sys.executable, site / "lemmacheck" / "launch.py", "verify.cli", *words)

    assert installed("exercises", "class").returncode == 0 and len(os.listdir(tmp_path / "class")) >= 10
    write("mine.claims", USERS_FILE)
    done = installed("report", "mine.claims", "--json", "--timeout", "60")
    [claim] = done.json()["claims"]
    assert claim["verdict"] == "proved" and "exp_ge_cubic" in claim["cites"]
    assert "<math" in (tmp_path / "report.html").read_text()
