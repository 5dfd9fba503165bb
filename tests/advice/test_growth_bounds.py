"""Nothing grows beyond what the profiles show, and the check covers the parts of a ported run."""

from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Question
from portcast.advice.production.growth import at_size
from portcast.advice.text import remarks
from portcast.profiler.passes import built
from portcast.profiler.profile import Spent
from portcast.profiler.profile.scaling import extrapolate

SIZES = (100, 200, 400)
MEGABYTE = 10**6


@pytest.mark.slow
def test_a_fill_that_becomes_a_loop_and_a_fixed_table_grow_as_they_do(advisor):
    with built("gcc -O2 fill_crosses_threshold.c -o a -lm", Path(__file__).parent / "programs") as profiler:
        profiles = [counted_profile(profiler, ["./a", str(size)], size=size) for size in (256, 512, 1024)]
    fills = [[nest for nest in one.nests if "a fill of" in nest.evidence] for one in profiles]
    assert [len(found) for found in fills] == [0, 0, 1]
    advice = advisor.advise(profiles, Question(size=65536), ["h100"])
    profile = advice.profile
    assert {array.name: array.size_bytes for array in profile.arrays} == {
        "table": 16 * MEGABYTE,
        "score": 4 * 65536,
    }
    [fill] = [nest for nest in profile.nests if "a fill of" in nest.evidence]
    assert (fill.invocations, fill.bytes_out) == (3, 4 * 65536)
    assert max(loop.bytes_in for loop in (*profile.loops, *profile.nests)) < 16.3 * MEGABYTE
    assert advice.best.seconds.host < 0.05 * profiles[-1].cpu_seconds + 0.05
    assert advice.best.production.speedup > 100
    assert advice.recommendation != "do not port"
    assert advice.extrapolation.check.host_work_ratio == pytest.approx(1, abs=0.01)


def test_a_row_that_is_listed_late_grows_as_a_row_and_not_as_its_matrix(made):
    def profile(n):
        program = made(a=8 * n * n)
        steps = program.loop("serial", 0.99, n)
        program.loop("parallel", 0.98, n * n, steps, writes="a")
        steps.flops = 3 * n**3
        if n == SIZES[-1]:
            program.loop("parallel", 0, n, steps, writes={"a": 8 * n})
        else:
            program.touch(steps, "a", n, written=8 * n)
            steps.touches[0].where = "src/a.c:12"
        return program.profile(size=n)

    row = extrapolate([*map(profile, SIZES)], 4000).nests[2]
    assert (row.invocations, row.iterations, row.bytes_out) == (4000, 4000**2, 8 * 4000)


def test_a_copy_that_is_listed_late_is_not_taken_for_another_at_its_line(made):
    def profile(n):
        program = made(a=16 * n, b=16)
        program.loop("parallel", 0.99, n * n, reads="a")
        copies = [program.loop("parallel", 0, 2 * n, writes="a")] if n == SIZES[-1] else []
        for copy in [*copies, program.loop("unknown", 0, 2, writes="b")]:
            copy.line = 84
        return program.profile(size=n)

    nests = extrapolate([*map(profile, SIZES)], 40_000).nests
    assert [nest.iterations for nest in nests[1:]] == [80_000, 2]


@pytest.mark.parametrize(
    ("trips", "least", "most"),
    [((2, 2, 5000), 9.9, 10.1), ((201, 803, 3195), 95, 105), ((2, 2, 500_000), 100, 10**5)],
)
def test_a_minor_count_that_jumps_grows_no_faster_than_the_exact_ones(made, trips, least, most):
    def profile(n, count):
        program = made()
        program.loop("parallel", 0.9, 1000 * n)
        program.loop("serial", 0.09, count)
        return program.profile(size=n)

    large = extrapolate([*map(profile, SIZES, trips)], 4000)
    assert least < large.nests[1].iterations / trips[-1] < most


@pytest.mark.parametrize(("peak_grows", "factor"), [(False, 1), (True, 10)])
def test_an_array_that_one_profile_lists_grows_only_if_the_memory_did(made, peak_grows, factor):
    def profile(n):
        program = made(a=8 * n, **({"table": 128 * MEGABYTE} if n == SIZES[-1] else {}))
        program.loop("parallel", 0.98, n * n, writes="a")
        if n == SIZES[-1]:
            program.loop("serial", 0.01, 1000, writes=["table"])
        peak = 128 * MEGABYTE * (n / SIZES[-1] if peak_grows else 1)
        return program.profile(size=n, cost={"native_peak_bytes": peak})

    large = extrapolate([*map(profile, SIZES)], 4000)
    assert large.arrays[1].size_bytes == large.nests[1].bytes_out == factor * 128 * MEGABYTE
    assert large.nests[1].iterations == factor * 1000


def test_a_table_is_known_under_another_name(made):
    def profile(n):
        name = "table #1 (a.c:3)" if n == SIZES[-1] else "table"
        program = made(**{name: 128 * MEGABYTE})
        program.loop("parallel", 0.99, n, reads=[name])
        return program.profile(size=n)

    assert extrapolate([*map(profile, SIZES)], 17_000).arrays[0].size_bytes == 128 * MEGABYTE


@pytest.mark.parametrize(("blocks", "expected"), [(1, MEGABYTE), (0, 400 * MEGABYTE)])
def test_uses_and_touches_end_at_their_allocation(made, blocks, expected):
    def profile(n):
        program = made(table=MEGABYTE if blocks else 1000 * n)
        program.loop("parallel", 0.99, n, reads={"table": 1000 * n})
        program.touch(None, "table", 1, read=1000 * n)
        return program.profile(size=n)

    large = extrapolate([*map(profile, SIZES)], 400_000)
    [nest], [loop], [touch] = large.nests, large.loops, large.touches
    assert {nest.bytes_in, nest.arrays[0].bytes_in, loop.bytes_in, touch.bytes_read} == {expected}


def test_a_power_from_two_points_does_not_outgrow_the_loop_around_it(made):
    def profile(n):
        program = made()
        outer = program.loop("serial", 0.99, n, flops=1000)
        if n > SIZES[0]:
            program.loop("serial", 0.01, {200: 1, 400: 7}[n], outer)
        return program.profile(size=n)

    outer, inner = extrapolate([*map(profile, SIZES)], 400_000).nests
    assert inner.flops <= outer.flops == 1000 * 400_000


@pytest.mark.parametrize(("calls_grow", "expected"), [(False, 0.004), (True, 2.002)])
def test_time_outside_the_loops_is_fixed_unless_its_calls_grow(made, calls_grow, expected):
    def profile(n):
        program = made(a=8 * n)
        calls = n if calls_grow else 400
        seconds, printing = n / 400, 0.002 * calls / 400
        program.loop("parallel", 1 - (0.002 + printing) / seconds, n, writes="a")
        part = Spent(nest=None, function="main", call="printf", calls=calls, time_share=printing / seconds)
        return program.profile(size=n, cpu_seconds=seconds, spent=[part])

    large = extrapolate([*map(profile, SIZES)], 400_000)
    assert large.unanalysed_share * large.cpu_seconds == pytest.approx(expected, abs=0.004)


@pytest.fixture
def stepping(made):
    """A kernel in a loop of steps. In the largest run, one part is `jump` times what the others suggest."""

    def profiles(part="", jump=4):
        def profile(n):
            by = {part: jump if n == SIZES[-1] else 1}
            steps, host = 1000 * by.get("launches", 1), 1000 * n * by.get("host", 1)
            program = made(a=8000 * n)
            outer = program.loop("serial", 1, steps)
            used = {"a": 2000 * n * by.get("bytes", 1) * 1000 // steps}
            kernel = program.loop(
                "parallel", 1 - host / (host + 4e6 * n), 2 * 10**6 * n // steps, outer, used
            )
            outer.flops = kernel.flops + host
            return program.profile(size=n, cpu_seconds=outer.flops * 1e-9)

        return [*map(profile, SIZES)]

    return profiles


@pytest.mark.parametrize(
    ("part", "field"), [("host", "host_work_ratio"), ("bytes", "bytes_ratio"), ("launches", "launches_ratio")]
)
def test_the_check_sees_a_part_that_the_whole_hides(stepping, part, field):
    check = at_size(stepping(part), 800)[1].check
    assert check.work_ratio == pytest.approx(1, abs=0.01)
    parts = {name: getattr(check, name) for name in ("host_work_ratio", "bytes_ratio", "launches_ratio")}
    assert parts == pytest.approx(dict.fromkeys(parts, 1) | {field: 0.25}, rel=0.01)


def test_a_bad_check_is_shown_and_widens_the_interval(stepping, advisor):
    good, bad = (advisor.advise(stepping(part), Question(size=800), ["h100"]) for part in ("", "launches"))
    assert "+0% in launches" in dict(remarks.about_the_run(good))["Growth"]
    assert "-75% in launches" in dict(remarks.about_the_run(bad))["Growth"]
    assert bad.best.high / bad.best.low > 1.5 * good.best.high / good.best.low
