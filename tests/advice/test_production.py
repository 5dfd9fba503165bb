"""The answer for the production run: what repeats, the rival, small inputs, the cost and the limits."""

import json
from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice import advisor as advisor_module
from portcast.advice.advisor import Advisor, Question
from portcast.advice.findings.recommendation import against
from portcast.advice.text import wording
from portcast.advice.text.screen import screen
from portcast.config import Config
from portcast.profiler.passes import built
from portcast.profiler.profile import write_profile

PROGRAMS = Path(__file__).parent / "programs"
CASES = Path(__file__).parents[1] / "profiler/cases"


def with_set_up(made, seconds, later=0.0):
    """A serial set-up, one second of steps over two large arrays, and maybe a further stage."""
    program, total = made(a=800_000_000, b=800_000_000), seconds + 1 + later
    program.loop("serial", seconds / total, 10**8, writes="a")
    steps = program.loop("serial", 1 / total, 4)
    program.loop("parallel", 0.5 / total, 10**8, steps, reads="a", writes="b")
    program.loop("parallel", 0.5 / total, 10**8, steps, reads="b", writes="a")
    if later:
        program.loop("serial", later / total, 10**8, reads="a")
    return program.profile(cpu_seconds=total, samples=10**7)


def test_set_up_changes_this_run_and_not_production(made, advisor):
    short, long = (advisor.advise([with_set_up(made, one)], Question(), ["h100"]).best for one in (0.01, 3))
    assert long.speedup < 1.4 < short.speedup
    assert long.production.speedup == pytest.approx(short.production.speedup, rel=0.01)
    assert long.production.speedup > 10 * short.speedup
    assert (long.production.repeats, long.production.main.line) == ("main loop", 11)
    assert long.production.one_off_seconds == pytest.approx(3)
    assert long.recommendation == short.recommendation


def test_a_run_whose_stages_all_count_is_production_as_it_is(made, advisor):
    asked = advisor.advise([with_set_up(made, 3)], Question(whole_run=True), ["h100"]).best
    staged = advisor.advise([with_set_up(made, 0.01, later=3)], Question(), ["h100"]).best
    for port in (asked, staged):
        assert (port.production.repeats, port.production.speedup) == ("nothing", port.speedup)


@pytest.mark.slow
def test_a_batch_of_lookups_is_judged_without_the_making_of_its_table(advisor):
    with built("gcc -O2 lookups.c -o lookups -lm", PROGRAMS) as profiler:
        port = advisor.advise([counted_profile(profiler, ["./lookups"])], Question(), ["h100"]).best
    assert port.production.repeats == "batch"
    assert port.production.speedup > 10 * port.speedup


def test_the_rival_fits_the_device_unless_one_is_named(stencil, tmp_path, monkeypatch):
    def rivals(baseline=None, cores=8):
        advisor = Advisor(Config(store=tmp_path), ["h100", "v100", "rtx-4090"], baseline)
        advice = advisor.advise([stencil.profile(cores=cores)], Question())
        assert advice.baseline.name == (baseline or "host")
        return [advice.devices[name].production.baseline.name for name in ("h100", "v100", "rtx-4090")]

    monkeypatch.setattr(advisor_module, "devices_here", lambda _: ["v100"])
    assert rivals() == ["xeon-8480", "host", "host"]
    assert rivals(cores=128) == rivals("host") == ["host"] * 3
    assert rivals("grace") == ["grace"] * 3


def test_the_screen_gives_one_verdict(stencil, advisor):
    text = screen(advisor.advise([stencil.profile(cores=2)], Question(), ["rtx-4090"]))
    assert text.startswith("Port it")
    assert "node" not in text


@pytest.fixture(scope="module")
def small():
    with built("gcc -O2 small_input_no.c -o a", PROGRAMS) as profiler:
        profiles = [counted_profile(profiler, ["./a", str(size)], size=size) for size in (60, 90, 130)]
    for profile in profiles:
        profile.cpu_seconds /= 3  # its arrays fit in the cache, where a cell takes about 1 ns
    return profiles


def test_a_small_input_is_too_small_to_judge_and_gets_the_size_that_is_not(small, advisor):
    advice = advisor.advise(small, Question(), ["h100"])
    assert advice.recommendation == "uncertain"
    assert wording.answer(advice.shown).startswith("Too small to judge")
    larger = advice.best.production.larger_input
    assert larger.size == pytest.approx(130 * larger.factor**0.5, rel=0.1)
    there = advisor.advise(small, Question(size=round(larger.size)), ["h100"])
    assert there.recommendation != "do not port"
    assert not there.best.production.too_small


def test_the_doubt_of_one_cores_time_at_another_size_does_not_bear_on_a_node(small, advisor):
    advice = advisor.advise(small, Question(size=4000), ["h100"])
    long = advice.best.production
    assert advice.extrapolation.doubt > 1.3
    assert long.low_baseline > 1.02 * against(long.baseline, long.speedup, long.low, long.high)[0]


def test_a_size_that_the_user_names_is_never_too_small(small, advisor):
    assert advisor.advise(small, Question(size=100), ["h100"]).recommendation == "do not port"


def test_a_mostly_serial_program_is_not_blamed_on_its_size(made, advisor):
    program = made(a=80_000)
    steps = program.loop("serial", 1, 10_000)
    program.loop("parallel", 0.2, 10_000, steps, reads="a", writes="a")
    program.loop("serial", 0.8, 10_000, steps, reads="a", writes="a")
    assert advisor.advise([program.profile()], Question(), ["h100"]).recommendation == "do not port"


def test_a_progress_line_is_named_with_what_the_run_gets_without_it(advisor):
    with built("gcc -O2 progress_line_hides_loop.c -o a -lm", CASES) as profiler:
        profile = counted_profile(profiler, ["./a"])
    advice = advisor.advise([profile], Question(), ["h100"])
    edit = advice.best.production.after_edit
    assert (advice.recommendation, edit.line, edit.where) == (
        "uncertain",
        31,
        "progress_line_hides_loop.c:32",
    )
    assert wording.answer(advice.shown).startswith("Blocked")
    [blocker] = advice.blockers
    assert (blocker.line, blocker.speedup > 2) == (31, True)
    assert [way.kind for way in advice.ways_out] == ["message"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "line"), [("typed_total.f90", 31), ("packed_argument.f90", 26)])
def test_the_loop_that_matters_is_ported_and_the_steps_around_it_get_no_what_if(name, line, tmp_path):
    with built(f"gfortran -O2 {name} -o a", CASES) as profiler:
        profile = counted_profile(profiler, ["./a"]).model_copy(update={"cores": 2})
    advice = Advisor(Config(store=tmp_path), ["h100"], "host").advise([profile], Question())
    assert (advice.recommendation, advice.best.offloaded[0].line, advice.blockers) == ("port", line, [])


def test_the_cost_is_in_hours_energy_and_money(stencil, portcast, tmp_path):
    write_profile(stencil.profile(), tmp_path / "p.json")
    prices = ["--price", "kWh=0.25", "--price", "device-hour=2", "--price", "baseline_hour=1"]
    done = portcast(
        "advise", "p.json", "--device", "h100", "--json", "--run-hours", 100, *prices, cwd=tmp_path
    )
    long = json.loads(done.stdout)["production"]
    hours = 100 / long["speedup_baseline"]
    assert long["cost"]["baseline"] == {"hours": 100, "watts": 700, "kwh": 70, "money": 117.5}
    assert long["cost"]["device"] == pytest.approx(
        {"hours": hours, "watts": 700, "kwh": 0.7 * hours, "money": 2.175 * hours}
    )


def test_a_machine_of_unknown_power_gets_no_energy_and_no_half_bill(stencil, tmp_path):
    settings = Config(store=tmp_path, advice={"prices": {"kwh": 0.25, "baseline_hour": 1}})
    advice = Advisor(settings, ["h100"], "host").advise([stencil.profile()], Question())
    bill = advice.best.production.cost.baseline
    assert (bill.hours, bill.kwh, bill.money) == (24, None, None)


@pytest.mark.parametrize("device", ["h100", "k20", "mi300a"])
def test_no_device_and_no_tuning_shortens_the_hosts_code(stencil, advise, device):
    stencil.nests[0].time_share = 1  # a tenth of each step is on the host
    long = advise(stencil.profile(), device=device).production
    assert long.speedup < long.speedup_tuned <= long.speedup_any_device < 10


@pytest.mark.slow
def test_one_command_builds_once_and_answers_for_another_size(portcast, tmp_path):
    build, run = "gcc -O2 small_input_no.c -o a", ["--", "./a", "{size}"]
    options = ["--sizes", "90, 60,120", "--size", 4000, "--device", "h100", "--json", "--source", PROGRAMS]
    done = portcast("advise", "--build", build, *options, *run, cwd=tmp_path)
    advice = json.loads(done.stdout)
    assert (advice["profiled_sizes"], advice["production"]["size"]) == ([60, 90, 120], 4000)
    assert (
        done.stderr.count("Building")
        == portcast(
            "advise", "--build", build, "--source", PROGRAMS, "--", "./a", 90, cwd=tmp_path
        ).stderr.count("Building")
        > 0
    )
    assert advice["recommendation"] != "do not port"
