"""`--stop-after`. The programs never end, and each step prints its number."""

import json
import os
import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from portcast.advice.advisor import Advisor, Question
from portcast.cli.coverage import doubt_unreached
from portcast.config import Config
from portcast.errors import InputError, PortcastError
from portcast.port.check.result import Check, Step
from portcast.port.check.workspace import Subject
from portcast.profiler.passes import built
from portcast.profiler.profile import Profile
from portcast.profiler.stopping.cut import StopAfter
from portcast.running.comparing.result import Tolerance

PROGRAMS = Path(__file__).parent / "long_runs"
C, FORTRAN = "gcc -O3 -funroll-loops forms.c -o app -lm", "gfortran -O3 forms.f90 -o app"
SECONDS, STEPS = 0.04, 600  # of CPU time, so the machine's load does not change what a run gets done
DISAGREE = "The passes disagree"


@pytest.fixture(scope="module")
def profiler():
    with ExitStack() as stack:
        yield cache(lambda build: stack.enter_context(built(build, PROGRAMS)))


@pytest.fixture(scope="module")
def stopped(profiler):
    @cache
    def profile(build, command, steps=STEPS, seconds=SECONDS):
        cut = profiler(build).find_cut(command.split(), StopAfter(seconds, steps))
        return profiler(build).profile(command.split(), cut=cut, every_loop=True)

    return profile


def step_loop(profile):
    return next(nest for nest in profile.nests if nest.id == profile.stopped.nest)


def warned(profile, words):
    return any(words in warning for warning in profile.warnings)


@pytest.mark.quick_cases("*forms.c*-counted", "*forms.f90*-counted")
@pytest.mark.parametrize(
    ("build", "form"),
    [
        *(
            (C, form)
            for form in [
                *("counted", "one_line", "test_last", "test_midway", "jumps", "alternating"),
                *("warmed_up", "commands", "own_traps"),
            ]
        ),
        *((FORTRAN, form) for form in ["counted", "conditional", "endless", "jumps"]),
        ("g++ -O2 ranges.cpp -o app", "member"),
    ],
)
def test_both_runs_stop_after_the_same_steps(stopped, profiler, build, form):
    profile = stopped(build, f"./app {form}")
    loop = step_loop(profile)
    assert loop.source.splitlines()[0].endswith(form)
    assert loop.iterations == profile.stopped.steps == STEPS
    assert loop.verdict in ("serial", "unknown")
    for name in ("native", "instrumented"):
        assert (profiler(build)._folder / f"{name}.out").read_text().split()[-1] == str(STEPS - 1)
    assert not warned(profile, DISAGREE)


@pytest.mark.slow
def test_a_loop_with_a_counter_tells_how_many_steps_it_has(stopped):
    assert stopped(C, "./app counted").stopped.planned_steps == 2**40
    assert stopped(C, "./app alternating").stopped.planned_steps == -(-(2**40) // 3)
    assert stopped(FORTRAN, "./app counted").stopped.planned_steps == 2_000_000_000
    assert stopped(FORTRAN, "./app endless").stopped.planned_steps == 2_000_000_000
    assert stopped(C, "./app test_last").stopped.planned_steps is None


def test_its_counts_are_those_of_a_whole_run_with_as_many_steps(stopped, profiler):
    part, whole = (
        stopped(C, "./app counted"),
        profiler(C).profile(["./app", "counted", str(STEPS)], every_loop=True),
    )
    for one, other in zip(
        *(sorted(one.loops, key=lambda loop: loop.line)[:2] for one in (part, whole)), strict=True
    ):
        assert (one.line, one.iterations, one.flops) == (other.line, other.iterations, other.flops)


def test_a_run_that_ends_sooner_is_not_cut(profiler):
    assert profiler(C).find_cut(["./app", "counted", "5"], StopAfter(5)) is None


def test_a_run_that_ends_before_the_steps_that_were_asked_for_is_refused(profiler):
    cut = profiler(C).find_cut(["./app", "counted"], StopAfter(SECONDS, STEPS))
    with pytest.raises(PortcastError, match="ended with status 0, and did not stop after step 600"):
        profiler(C).profile(["./app", "counted", "5"], cut=cut)


@pytest.mark.slow
def test_long_set_up_is_waited_for_up_to_a_limit(stopped):
    profile = stopped(C, "./app set_up")
    assert step_loop(profile).source.splitlines()[0].endswith("set_up")
    with pytest.raises(InputError, match=r"found no steps to profile: after 0\.09 s"):
        stopped(C, "./app set_up", seconds=0.01)


@pytest.mark.slow
def test_a_step_that_is_longer_than_the_time_given_is_waited_for(profiler):
    cut = profiler(C).find_cut(["./app", "slow_steps"], StopAfter(0.1))
    assert cut.steps == 3
    assert (
        step_loop(profiler(C).profile(cut.command, cut=cut, every_loop=True))
        .source.splitlines()[0]
        .endswith("slow_steps")
    )


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("form", "why"),
    [
        ("items", "none of its first iterations needs another"),
        ("rows", "each of its iterations writes another part"),
        ("leaf", "has no loops inside it"),
        ("in_place", "may merge its steps"),
    ],
)
def test_what_is_no_loop_over_steps_is_refused(stopped, form, why):
    with pytest.raises(InputError, match=why):
        stopped(C, f"./app {form}", 100)


def test_nothing_is_taken_as_unread_because_the_run_was_cut_short(stopped, marked):
    profile, text = stopped(C, "./app read_afterwards", 60), (PROGRAMS / "forms.c").read_text()
    scratch, maths = (marked(profile.loops, text, mark) for mark in ("// scratch", "// maths"))
    assert not (scratch.clauses and any(one.name == "scratch" for one in scratch.clauses.private))
    assert "may be read after" in scratch.evidence
    assert "`errno`" in maths.evidence
    assert all(use.live_after for nest in profile.nests for use in nest.arrays)


def test_rare_parts_of_a_step_are_pointed_out(stopped):
    assert warned(stopped(C, "./app output"), "never ran: `dump` at forms.c")
    assert not warned(stopped(C, "./app output", 1000), "never ran")


def test_what_a_script_would_run_next_does_not_start(profiler):
    command = ["sh", "-c", "./app counted; sleep 600; ./app leaf"]
    cut = profiler(C).find_cut(command, StopAfter(SECONDS, STEPS))
    assert profiler(C).profile(command, cut=cut, every_loop=True).stopped.steps == STEPS


@pytest.mark.slow
def test_a_run_under_ptrace_needs_long_steps(tmp_path):
    command = ["sh", "-c", f"./app counted > {tmp_path}/log"]
    with built(C, PROGRAMS) as profiler, pytest.raises(InputError, match="guarded with ptrace"):
        profiler.profile(command, cut=profiler.find_cut(command, StopAfter(SECONDS, STEPS)), every_loop=True)


@pytest.mark.slow
def test_the_run_on_all_cores_stops_too_unless_all_threads_step(stopped, profiler):
    build, has_cores = "gcc -O2 -fopenmp threads.c -o app", len(os.sched_getaffinity(0)) > 1
    assert stopped(build, "./app", 60).stopped.steps == 60
    if has_cores:
        assert (profiler(build)._folder / "all-core.out").read_text().split()[-1] == "59"
    around = stopped(build, "./app around", 60)
    assert around.all_cores_seconds is None
    assert warned(around, "several threads run the loop") == has_cores
    assert not warned(around, DISAGREE)


@pytest.mark.slow
@pytest.mark.usefixtures("mpi")
def test_all_ranks_stop_after_the_same_step(stopped):
    profile = stopped("mpicc -O2 ranks.c -o app", "mpirun -n 2 ./app", 200, 0.3)
    place = [nest.id for nest in profile.nests].index(profile.stopped.nest)
    assert [rank.nests[place].amount for rank in profile.ranks] == [200, 200]
    assert not warned(profile, DISAGREE)


@pytest.fixture(scope="module")
def advisor(tmp_path_factory):
    return Advisor(Config(store=tmp_path_factory.mktemp("store")), ["h100"])


def with_set_up(profile, seconds):
    """The same steps, after so much more set-up."""
    content = profile.model_dump()
    content["cpu_seconds"] += seconds
    for part in (*content["loops"], *content["nests"], *content["spent"]):
        part["time_share"] *= profile.cpu_seconds / content["cpu_seconds"]
    content["samples"] = round(profile.samples * content["cpu_seconds"] / profile.cpu_seconds)
    return Profile(**content)


def test_set_up_is_left_out_of_the_advice_however_long_it_is(stopped, advisor):
    profile = stopped(C, "./app counted")
    short, long = (
        advisor.advise([with_set_up(profile, one)], Question()).best.production for one in (0, 100)
    )
    assert long.main.line == step_loop(profile).line
    assert long.one_off_seconds == pytest.approx(100 + profile.stopped.setup_seconds)
    assert long.speedup == pytest.approx(short.speedup, rel=0.05)


def test_profiles_of_different_steps_are_not_mixed(stopped, advisor):
    profiles = [stopped(C, "./app output", steps).model_copy(update={"size": steps}) for steps in (600, 1000)]
    with pytest.raises(InputError, match=r"600 steps of forms\.c:\d+; 1,000 steps"):
        advisor.advise(profiles, Question(size=5000))
    with pytest.raises(InputError, match="--whole-run needs"):
        advisor.advise(profiles[:1], Question(whole_run=True))


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("profile --build false -o x.json --stop-after 0", "above 0"),
        ("profile --build false -o x.json --stop-after nan", "above 0"),
        ("profile --build false -o x.json --steps 5", "--steps needs --stop-after"),
        ("profile --build false -o x.json --stop-after 1 --steps 2", "from 3"),
        ("advise --stop-after 1", "needs --build"),
        ("port --build false -o x.diff --stop-after 1 --check", "needs a run that ends"),
    ],
)
def test_bad_options_are_refused_before_the_build(portcast, tmp_path, options, why):
    done = portcast(*options.split(), "--", "./app", cwd=tmp_path)
    assert done.returncode == 2
    assert why in " ".join(done.stderr.split())


def test_a_patch_is_checked_only_on_a_run_that_ends(portcast, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples/waves", tmp_path / "waves")
    run = ["--", "./waves", 1000, 2_000_000_000]
    options = ["--build", "make", "--stop-after", 0.2, "--steps", 60]
    made = portcast("profile", *options, "-o", "../p.json", *run, cwd=folder, timeout=600)
    assert "Stopped after 60 steps of waves.c" in made.stdout, made.stderr
    advice = portcast("advise", "../p.json", "--device", "h100", cwd=folder).stdout
    assert "judged by the first 60" in " ".join(advice.split())
    assert "A step" in advice
    port = ["port", "../p.json", "--device", "h100", "-o", "../p.diff"]
    report = json.loads(portcast(*port, "--json", *run, cwd=folder, timeout=600).stdout)
    assert report["check"] is None
    assert "needs a run that ends" in report["notes"][0]
    assert "UNCHECKED" in (tmp_path / "p.diff").read_text().splitlines()[0]
    assert portcast(*port, "--check", cwd=folder, timeout=600).returncode == 2


def test_a_check_on_a_run_that_misses_a_ported_loop_is_inconclusive():
    text = (PROGRAMS / "forms.c").read_text().splitlines()
    [line] = [number for number, one in enumerate(text, 1) if one.endswith("// smooth")]
    passed = [
        Step(name=name, title="", status="passed", text="", separate_memory=True) for name in ("gcc", "races")
    ]
    ported = [SimpleNamespace(file="forms.c", line=line, place=f"forms.c:{line}")]
    for form, verdict in (("one_line", "passed"), ("counted", "inconclusive")):
        port = SimpleNamespace(ported=ported, check=Check(commands=[], tolerance=Tolerance(), steps=passed))
        doubt_unreached(port, Subject(PROGRAMS, C, [["./app", form, "3"]]))
        assert port.check.verdict == verdict
