"""Which loop is over time steps, and which over items."""

from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Question
from portcast.advice.text import wording
from portcast.profiler.passes import built
from portcast.profiler.profile import Spent, WayOut

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def advised(advisor):
    lines = (PROGRAMS / "tallies.c").read_text().splitlines()
    with built("gcc -O2 tallies.c -o a -lm", PROGRAMS) as profiler:

        def advise(name):
            line = next(number for number, text in enumerate(lines, 1) if text.endswith(f"// {name}"))
            return advisor.advise(
                [counted_profile(profiler, ["./a", name])], Question(), ["h100"]
            ).shown, line

        yield advise


def test_items_that_add_to_a_tally_are_no_time_steps_and_the_headline_names_their_loop(advised):
    advice, line = advised("photons")
    assert [one.line for one in advice.blockers] == [line]
    assert f"if the iterations of tallies.c:{line} were made independent" in wording.answer(advice)


@pytest.mark.slow
def test_steps_whose_window_moves_get_no_what_if(advised):
    advice, line = advised("front")
    assert advice.best.production.main.line == line
    assert line not in [one.line for one in advice.blockers]


def test_a_loop_that_reads_commands_is_not_the_main_loop(made, advisor):
    program = made(a=8_000_000)
    commands = program.loop("serial", 1, 50, reads="a", writes="a")
    reading = program.loop("serial", 0.4, 10**6, commands, writes="a")
    steps = program.loop("serial", 0.6, 100, commands)
    for stage in (reading, steps):
        stage.invocations, stage.iterations = 1, stage.iterations // 50
    program.loop("parallel", 0.6, 10**6, steps, reads="a", writes="a")
    long = advisor.advise([program.profile()], Question(), ["h100"]).best.production
    assert (long.main.line, long.one_off_seconds) == (steps.line, pytest.approx(0.4))


def test_allocating_at_every_step_is_one_edit_and_no_reason_not_to_port(stencil, advisor):
    stencil.steps.time_share = 1
    stencil.steps.ways_out = [WayOut(kind="temporaries", name="flux", where="src/a.c:9")]

    def advice(call):
        spent = [Spent(nest=0, function="main", time_share=0.1, library="libc.so.6", call=call, calls=100)]
        return advisor.advise([stencil.profile(spent=spent, cpu_seconds=10)], Question(), ["h100"]).shown

    edit = advice("free").best.production.after_edit
    assert (edit.kind, edit.where, edit.speedup > 50) == ("temporaries", "src/a.c:9", True)
    assert wording.answer(advice("free")).startswith("Blocked")
    assert advice("fwrite").best.production.after_edit is None
