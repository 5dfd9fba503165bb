"""Programs that do unusual things with signals, descriptors, children and their own end."""

import json
import re
import shutil

import pytest
from times import cpu_share

from portcast.config.advice import OwnProgram
from portcast.errors import InputError, PortcastError
from portcast.profiler.passes import built

SWEEPS = 40000
COUNT = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"


@pytest.fixture(scope="module")
def habits(programs, tmp_path_factory, marked):
    """Profile a command, in which ./app is habits.c. Returns the profile and its hot loop."""
    folder = tmp_path_factory.mktemp("habits")
    shutil.copy(programs / "habits.c", folder)
    with built("gcc -O2 habits.c -o app -pthread", folder) as profiler:

        def profile(*command, **options):
            result = profiler.profile(command, **options)
            return result, marked(result.loops, (folder / "habits.c").read_text(), "// sweep")

        yield profile


@pytest.mark.parametrize(
    "habit",
    [
        *("block", "block-in-thread", "close", "reset", "handle", "recurse"),
        *("exec", "failed-exec", "fork-and-exec", "quick_exit", "_Exit"),
    ],
)
def test_a_habit_does_not_hide_the_work(habits, habit):
    profile, sweep = habits("./app", habit)
    assert (sweep.invocations, sweep.verdict, profile.processes) == (SWEEPS, "parallel", 1)
    assert cpu_share(profile, sweep) > 0.5
    assert not any("disagree" in warning for warning in profile.warnings)


def test_both_programs_of_one_process_are_counted(habits):
    profile, sweep = habits("./app", "exec-itself")
    assert (sweep.invocations, profile.processes) == (2 * SWEEPS, 1)
    assert cpu_share(profile, sweep) > 0.5


def test_samples_cut_no_wait_short(habits):
    assert habits("./app", "wait")[1].invocations == SWEEPS


def test_a_program_that_cannot_be_sampled_is_told_why(habits):
    with pytest.raises(InputError, match="blocks the signal"):
        habits("./app", "block-by-system-call")


def test_a_script_that_drops_the_environment_is_told_why(habits):
    with pytest.raises(InputError, match="must pass on LD_PRELOAD"):
        habits("env", "-i", "./app", "nothing")


def test_a_waiting_shell_is_not_woken_for_samples(habits):
    """Each wake-up costs CPU time, which would count as the program's serial part."""
    count = "grep ^voluntary_ctxt /proc/$$/status | tr -dc 0-9"
    # The guard wakes it for each file that it opens, and so only the second count is held against the first.
    runs = f"a=$({count}); ./app nothing; ./app nothing; sleep 0.2; test $(($({count}) - a)) -lt 100"
    _, sweep = habits("sh", "-c", runs)
    assert sweep.invocations == 2 * SWEEPS


def test_a_childs_time_counts_once(habits):
    profile, sweep = habits("./app", "system", COUNT)
    waits = (re.search(r"waited for (\S+) s", warning) for warning in profile.warnings)
    waited_seconds = sum(float(found[1]) for found in waits if found)  # a busy machine may add some
    assert profile.cpu_seconds - waited_seconds == pytest.approx(profile.cost["native_seconds"], rel=0.2)
    assert cpu_share(profile, sweep) < 0.8


def test_a_sleep_in_a_run_script_is_serial_time(habits):
    profile, _ = habits("sh", "-c", "./app nothing; sleep 1")
    assert profile.cpu_seconds > profile.cost["native_seconds"] + 0.3
    assert any("slept" in warning for warning in profile.warnings)


def test_only_the_expected_exit_status_is_accepted(habits):
    assert habits("./app", "status", exit_status=3)[1].invocations == SWEEPS
    with pytest.raises(PortcastError, match="--exit-status 3"):
        habits("./app", "status")
    with pytest.raises(PortcastError, match="status 0, not 3"):
        habits("./app", "nothing", exit_status=3)


@pytest.mark.slow
@pytest.mark.parametrize("command", [["profile", "-o", "app.json"], ["advise", "--device", "h100"]])
def test_the_commands_take_an_exit_status(programs, tmp_path, portcast, command):
    shutil.copy(programs / "habits.c", tmp_path)
    options = ["--build", "gcc -O2 habits.c -o app -pthread", "--exit-status", "3"]
    result = portcast(*command, *options, "--", "./app", "status", cwd=tmp_path, input="")
    assert result.returncode == 0, result.stderr
    assert "habits.c:" in result.stdout


@pytest.mark.slow
def test_a_configured_program_takes_an_exit_status(programs, tmp_path, snakemake):
    (tmp_path / "tree").mkdir()
    shutil.copy(programs / "habits.c", tmp_path / "tree")
    build = "gcc -O2 habits.c -o app -pthread"
    program = OwnProgram(folder=tmp_path / "tree", build=build, run="./app status", exit_status=3)
    (tmp_path / "mine.yaml").write_text(json.dumps({"programs": {"mine": program.model_dump(mode="json")}}))
    result = snakemake(tmp_path, "results/advice/profiles/mine", "--configfile", tmp_path / "mine.yaml")
    assert result.returncode == 0, result.stderr
    assert list(tmp_path.glob("results/advice/profiles/mine/*.json"))


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("read", "disagree"),
    [("clock() / 1e6", False), ("time(0) % 1000 / 1e5", False), ("getpid() % 1000 / 1e5", True)],
)
def test_a_timer_may_differ_between_the_passes_and_a_result_may_not(profile_of, read, disagree):
    program = f"""#include <stdio.h>
    #include <time.h>
    #include <unistd.h>
    double a[1000];
    int main(void) {{
        for (int step = 0; step < 20000; step++)
            for (int i = 0; i < 1000; i++) a[i * 7 % 1000] = a[i] / (1.5 + i) + step;
        printf("%.9f\\n", {read} * {100 if disagree else 1});
    }}"""
    assert any("disagree" in warning for warning in profile_of({"app.c": program}).warnings) == disagree
