"""What is in the way: unseen code, the host's remainder, blocked loops and their remedies."""

import sys
from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Question
from portcast.advice.text import remarks, wording
from portcast.advice.text.loop_table import loop_rows
from portcast.profiler.passes import built
from portcast.profiler.profile import Spent

PROGRAMS = Path(__file__).parent / "programs"
FROM_PYTHON = """
import ctypes, numpy
kernels, size = ctypes.CDLL("./libsmooth.so"), 1_000_000
a, b = numpy.arange(size) % 7.0, numpy.zeros(size)
for step in range(100):
    kernels.smooth(size, ctypes.c_void_p(a.ctypes.data), ctypes.c_void_p(b.ctypes.data))
    a, b = b, a
    a *= 0.999
"""


@pytest.fixture(scope="module")
def obstacle():
    with built("gcc -O2 -Wall -Wextra -Werror obstacles.c -o obstacles -lm", PROGRAMS) as profiler:
        yield lambda name: counted_profile(
            profiler, ["./obstacles", name, "700" if name == "wavefront" else "1500"]
        )


def line_of(label):
    lines = (PROGRAMS / "obstacles.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {label}"))


@pytest.mark.parametrize(
    ("name", "kind", "variable"),
    [
        ("own_generator", "generator", "state"),
        ("library_generator", "generator", "rand"),
        ("wavefront", "wavefront", "grid"),
        ("stale", "stale scalar", "rate"),
    ],
)
def test_a_blocked_loop_has_its_variable_its_gain_and_its_way_out(obstacle, advisor, name, kind, variable):
    profile = obstacle(name)
    advice = advisor.advise([profile], Question(), ["h100"])
    assert advice.recommendation != "port"
    assert advice.why in wording.answer(advice)
    [blocker], [remedy] = advice.blockers, advice.ways_out
    assert (blocker.line, remedy.kind) == (line_of(name), kind)
    assert f"`{variable}`" in blocker.evidence
    assert f"`{variable}`" in remedy.text
    asked = advisor.advise([profile], Question(assume_parallel=[blocker.place]), ["h100"])
    assert blocker.speedup == asked.best.speedup > 1.5 * advice.best.speedup
    is_promised = f"--assume-parallel {blocker.place}" in dict(remarks.findings(advice, "h100"))["Blocked"]
    assert is_promised == (kind != "wavefront")


def test_temporaries_of_each_step_are_named_and_the_time_loop_is_no_blocker(obstacle, advisor):
    advice = advisor.advise([obstacle("temporaries")], Question(), ["h100"])
    assert [(way.kind, "`flux`" in way.text) for way in advice.ways_out] == [("temporaries", True)]
    assert advice.blockers == []


@pytest.mark.slow
def test_a_loop_of_allocations_stays_and_is_the_reason(advisor):
    with built("gcc -O2 allocating_loop.c -o p", PROGRAMS) as profiler:
        advice = advisor.advise([profiler.profile(["./p"])], Question(), ["h100"])
    assert advice.recommendation == "do not port"
    assert not any(
        "malloc" in loop.source
        for loop in advice.profile.loops
        if loop.line in {one.line for one in advice.best.offloaded}
    )
    assert "malloc from main" in [part.function for part in advice.best.remainder]


@pytest.mark.slow
def test_arrays_cross_the_link_at_every_call_from_python(advisor):
    with built("gcc -O2 -fPIC -shared smooth.c -o libsmooth.so", PROGRAMS) as profiler:
        profile = profiler.profile([sys.executable, "-c", FROM_PYTHON])
    # However long Python took to start here, the kernel is slow enough to be moved.
    profile.cpu_seconds = 10 / profile.nests[0].time_share
    [array] = advisor.advise([profile], Question(), ["h100"]).best.arrays
    assert not array.resident
    assert array.copied_bytes >= 0.99 * 100 * 2 * 8_000_000


def with_library(stencil, share, library="libsolver.so.3", **fields):
    for nest in stencil.nests:
        nest.time_share *= (1 - share) / 0.9
    own = [Spent(nest=nest.id, function="main", time_share=nest.time_share) for nest in stencil.nests[1:]]
    return stencil.profile(
        spent=[*own, Spent(**{"nest": None} | fields, function="main", library=library, time_share=share)]
    )


def test_unseen_time_that_could_change_the_advice_cannot_be_judged(stencil, advisor):
    advice = advisor.advise([with_library(stencil, 0.8)], Question(), ["v100"])
    doubt = advice.best.cannot_judge
    assert (advice.recommendation, doubt.time_share) == ("uncertain", 0.8)
    assert advice.best.speedup < 1.25 < 20 < doubt.speedup_without
    assert wording.answer(advice).startswith("Cannot judge")
    assert "libsolver (80.0% of the run)" in advice.why


def test_time_in_the_c_library_is_judged(stencil, advisor):
    advice = advisor.advise([with_library(stencil, 0.8, "libc.so.6", call="fprintf")], Question(), ["v100"])
    assert (advice.recommendation, advice.best.cannot_judge) == ("do not port", None)
    assert "most of it in fprintf from main" in wording.answer(advice)


def test_a_loop_of_output_is_not_offered_as_one_to_assume_parallel(made, advisor):
    program = made(a=8_000_000)
    program.loop("serial", 0.99, 1_000_000, reads="a")
    printing = [Spent(nest=0, function="main", library="libc.so.6", call="printf", time_share=0.9)]
    found = [
        advisor.advise([program.profile(spent=spent)], Question(), ["v100"]).blockers
        for spent in (printing, [])
    ]
    assert [*map(len, found)] == [0, 1]


def test_a_fortran_temporary_is_named_after_its_statement(tmp_path):
    (tmp_path / "a.f90").write_text(
        "program p\nreal(8), allocatable :: u(:, :), v(:, :)\nallocate(u(99, 99), v(99, 99)); u = 1; v = 2\n"
        "do i = 1, 9\nv = v + cshift(u, 1, 2) * 0.1d0\nu = v\nend do\nprint *, sum(v)\nend\n"
    )
    with built("gfortran -O2 a.f90 -o a", tmp_path) as profiler:
        names = [array.name for array in profiler.profile(["./a"], every_loop=True).arrays]
    assert sorted(names) == ["a temporary of a.f90:5", "u", "v"]


def test_a_library_that_is_handed_no_array_is_taken_to_use_them_all(stencil, advisor):
    profile = with_library(stencil, 0.05, nest=0, call="solve", calls=100)
    profile.cpu_seconds = 100
    arrays = advisor.advise([profile], Question(), ["v100"]).best.arrays
    assert min(array.copies for array in arrays) >= 100


@pytest.mark.parametrize(("verdict", "recommendation"), [("unknown", "uncertain"), ("serial", "do not port")])
def test_a_hot_unknown_loop_cannot_be_judged(made, advisor, verdict, recommendation):
    program = made(a=8_000_000)
    program.loop(verdict, 0.99, 1_000_000, reads="a", writes="a", flops=1000)
    advice = advisor.advise([program.profile()], Question(), ["v100"])
    assert advice.recommendation == recommendation
    assert "src/a.c:10" in wording.answer(advice)


def test_the_remainder_is_by_function_with_one_off_time_apart(stencil, advise):
    stencil.nests[0].time_share = 0.93
    parts = [(1, "main", 0.6), (2, "main", 0.3), (0, "report", 0.03), (None, "read_mesh", 0.07)]
    device = advise(stencil.profile(spent=[Spent(nest=n, function=f, time_share=s) for n, f, s in parts]))
    assert [(part.function, round(part.seconds, 6), part.repeated) for part in device.remainder] == [
        ("read_mesh", 0.07, False),
        ("report", 0.03, True),
    ]


@pytest.mark.parametrize("most", [None, 1, 3])
def test_the_times_of_the_loops_add_up(made, advise, most):
    program = made(a=8_000_000)
    steps = program.loop("serial", 0.97, 100)
    for _ in range(7):
        program.loop("parallel", 0.9 / 7, 1_000_000, steps, reads="a", writes="a")
    rows = loop_rows(advise(program.profile()), most)
    assert sum(round(10 * float(row.time.removesuffix("%"))) for row in rows) == 1000


def test_private_scratch_is_not_listed_as_resident(made, advise):
    program = made(a=8_000_000, line=8000)
    kernel = program.loop("parallel", 1, 1_000_000, program.loop("serial", 1, 100), "a", ["a", "line"])
    kernel.arrays[1].live_after = False
    assert [(one.name, one.resident, one.scratch) for one in advise(program.profile()).arrays] == [
        ("a", True, False),
        ("line", False, True),
    ]
