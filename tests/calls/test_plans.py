"""FFTW's real-to-real and guru plans, and the input that a transform destroys."""

import pytest

from portcast.profiler.profile.calls import refit


@pytest.fixture(scope="module")
def plans(profiled):
    return profiled("gcc -O2 plans.c -lfftw3 -lfftw3f", "./app")


@pytest.mark.parametrize(
    ("label", "routine", "points", "howmany", "options", "read", "destroyed", "written"),
    [
        ("plane", "fftw_r2r", 60, 1, {"kind": "REDFT01"}, 480, 0, 480),
        ("box", "fftwf_r2r", 240, 1, {"kind": "REDFT00"}, 960, 0, 960),
        ("four", "fftw_r2r", 120, 1, {"kind": "RODFT00"}, 960, 0, 960),
        ("spaced", "fftw_r2r", 16, 5, {"kind": "DHT"}, 640, 0, 640),
        ("nested", "fftw_c2c", 16, 42, {"arrays": "nested"}, 42 * 256, 0, 42 * 256),
        ("joined", "fftw_r2c", 16, 6, {}, 6 * 128, 0, 6 * 144),
        ("split", "fftw_c2c", 16, 1, {"arrays": "split"}, 256, 0, 256),
        ("parts", "fftw_c2r", 16, 1, {"arrays": "split"}, 144, 144, 128),
        ("in place", "fftw_c2r", 60, 1, {}, 576, 576, 480),
    ],
)
def test_a_plan_has_its_sizes_and_exact_bytes(
    plans, at, label, routine, points, howmany, options, read, destroyed, written
):
    (nest,) = at(plans.nests, "plans.c", label)
    (shape,) = nest.call.shapes
    assert (nest.call.routine, shape.sizes["points"], shape.sizes["howmany"]) == (routine, points, howmany)
    assert {name: option for name, option in shape.options.items() if name != "input"} == options
    assert [(one.bytes_in, one.bytes_out) for one in nest.call.operands] == [(read, destroyed), (0, written)]


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("one spectrum", "serial"),
        ("own spectra", "parallel"),
        ("preserved", "parallel"),
        ("halfcomplex", "serial"),
        ("cosine", "parallel"),
        ("allowed to", "serial"),
        ("apart", "parallel"),
        ("last plane", "serial"),
        ("mirrored", "parallel"),
    ],
)
def test_a_loop_is_judged_by_what_its_plan_reads_and_writes(plans, at, label, verdict):
    (loop,) = at(plans.loops, "plans.c", label)
    assert loop.verdict == verdict, loop.evidence


def test_a_destroyed_input_is_written_for_the_copies(plans, at):
    def written(label):
        (loop,) = at(plans.nests, "plans.c", label)
        return sorted(use.bytes_out for use in loop.arrays if use.bytes_out > 100)

    assert (written("own spectra"), written("preserved")) == ([40 * 128, 40 * 144], [40 * 128])


def test_a_destroyed_input_adds_no_work_at_another_size(plans):
    for nest in (nest.model_copy(deep=True) for nest in plans.nests if nest.call):
        before = nest.call.shapes[0].bytes
        refit(nest)
        assert nest.call.shapes[0].bytes == pytest.approx(before, rel=0.05), nest.line


@pytest.mark.slow
def test_a_wrapper_is_told_of_the_calls_of_all_its_callers(profiled, advise):
    (entry,) = [
        one
        for one in advise(profiled("gcc -O2 wrapper.c -lfftw3", "./app", counted=True)).best.offloaded
        if one.routine
    ]
    assert "cufftExecD2Z" in entry.mapping.change and "cufftExecZ2D" in entry.mapping.change


def test_real_transforms_are_forecast_with_their_shuffles(profiled, advise):
    advice = advise(profiled("gfortran -O2 real_transform.f90 -lfftw3", "./app", counted=True))
    calls = {one.line: one for one in advice.best.offloaded if one.kind == "call"}
    assert {line: one.gpu_call for line, one in calls.items()} == {16: "cufftExecD2Z", 22: "cufftExecZ2D"}
    assert all("shuffles" in one.mapping.change for one in calls.values())
    assert advice.best.speedup > 2 and not advice.best.cannot_judge
