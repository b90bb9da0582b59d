import os
import signal
import subprocess
import sys
from pathlib import Path

from processes import eventually, is_running, linux_only

from verify.runner.pool import Pool
from verify.runner.server import MEMORY_CAP


def call(pool, function, *arguments, seconds=60):
    return pool.submit(function, arguments, seconds).result()


def test_later_calls_reuse_the_worker(pool):
    pids = {call(pool, "os:getpid").value for _ in range(20)}
    assert len(pids) == 1 and os.getpid() not in pids


def test_a_call_that_overruns_is_killed_and_keeps_what_it_yielded(pool):
    outcome = call(pool, "worker_jobs:answer_then_hang", seconds=1.5)
    assert outcome.value == "second" and outcome.failure.startswith("out of time") and not outcome.is_bug
    assert call(pool, "math:factorial", 5).value == 120


def test_a_crash_costs_no_other_call(pool):
    calls = [pool.submit(*job, 60) for job in [("os:abort", ()), ("math:factorial", (4,))] * 3]
    outcomes = [each.result() for each in calls]
    assert [outcome.value for outcome in outcomes] == [None, 24] * 3
    assert outcomes[0].failure.startswith("its worker crashed: abort")


def test_an_exception_is_one_line_and_the_worker_carries_on(pool):
    pid = call(pool, "os:getpid").value
    outcome = call(pool, "math:factorial", -1)
    assert outcome.is_bug and outcome.failure.startswith("internal error: ValueError") and "\n" not in outcome.failure
    assert call(pool, "os:getpid").value == pid


def test_a_value_that_cannot_be_sent_back_is_an_error(pool):
    assert "pickle" in call(pool, "threading:Lock").failure
    assert call(pool, "math:factorial", 3).value == 6


def test_what_a_job_prints_does_not_reach_the_channel(pool):
    assert call(pool, "worker_jobs:chatter").value == 7


@linux_only
def test_memory_is_capped(pool):
    assert "GB" in call(pool, "builtins:bytearray", MEMORY_CAP).failure
    assert call(pool, "builtins:len", "abc").value == 3


@linux_only
def test_a_worker_that_died_while_idle_is_replaced(pool):
    pid = call(pool, "os:getpid").value
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_running(pid))
    assert call(pool, "os:getpid").value not in (None, pid)


def test_a_worker_that_cannot_start_says_why():
    with Pool(1, preload=["no_such_library"]) as broken:
        outcome = call(broken, "os:getpid")
    assert outcome.is_bug and "No module named 'no_such_library'" in outcome.failure


def test_a_worker_keeps_out_of_the_callers_folder(pool, tmp_path):
    (tmp_path / "mine.py").write_text("value = int")
    assert call(pool, "os:getcwd").value != os.getcwd()
    assert "No module named 'mine'" in call(pool, "mine:value").failure


@linux_only
def test_closing_ends_a_busy_worker(pool, tmp_path):
    pid_file = tmp_path / "pid"
    pool.submit("worker_jobs:hang_in_c", (str(pid_file),), 600)
    pid = eventually(lambda: pid_file.exists() and pid_file.read_text())
    pool.close()
    assert not is_running(pid)


@linux_only
def test_a_busy_worker_dies_with_its_killed_parent(tmp_path):
    request = ("worker_jobs:hang_in_c", (str(tmp_path / "pid"),), 90)
    script = f"from verify.runner.pool import Pool; Pool(1, []).submit{request}.result()"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment) as parent:
        pid = eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        parent.kill()
    eventually(lambda: not is_running(pid), seconds=20)
