"""Regions, residency and copies on real profiles of the shapes that programs have."""

import pytest

from portcast.advice.advisor import Question
from portcast.advice.planning.program import Program

GRID_BYTES = 8 * 400 * 400


@pytest.fixture
def named(labels):
    return lambda loops: {labels[loop.line] for loop in loops if loop.line in labels}


def grids_copied(device):
    return sum(array.copied_bytes for array in device.arrays) / GRID_BYTES


def test_swapped_buffers_stay_and_cross_only_for_output(shape, advise, named, labels):
    device = advise(shape("rare_output"))
    assert named(device.offloaded) == {"relax", "boundary"}
    assert [array.resident for array in device.arrays] == [True, True]
    # Both grids in, and three outputs of one. The host never reads the other.
    assert grids_copied(device) == pytest.approx(5, abs=0.1)
    [cause] = [cause for array in device.arrays for cause in array.copied_for]
    assert (labels[int(cause.where.split(":")[1])], cause.copies) == ("output", 3)
    assert device.speedup > 3 * device.speedup_copy_each_call
    assert "steps" in named(device.on_host)


def test_output_at_every_step_copies_one_grid_a_step(shape, advise):
    device = advise(shape("constant_output"))
    assert grids_copied(device) == pytest.approx(61, abs=1.5)


def test_a_convergence_check_and_a_memcpy_move_with_the_stencil(shape, advise, named):
    device = advise(shape("converge"))
    assert named(device.offloaded) == {"relax", "check", "copy"}
    assert grids_copied(device) < 3.1
    assert not any(array.copied_for for array in device.arrays)


def test_a_serial_sweep_between_kernels_takes_its_array_there_and_back(shape, advise, named):
    device = advise(shape("alternate"), device="h100")
    assert named(device.offloaded) == {"heavy"}
    kept, swept = sorted(device.arrays, key=lambda array: array.copied_bytes)
    assert (kept.resident, kept.copies) == (True, 1)
    assert not swept.resident
    assert swept.copied_bytes == pytest.approx(2 * 30 * GRID_BYTES, rel=0.02)


@pytest.mark.parametrize(("name", "label"), [("repeat", "relax"), ("accumulate", "axpy")])
def test_a_timing_loop_is_not_the_kernel(shape, advise, named, name, label):
    device = advise(shape(name), device="mi300a")
    assert named(device.offloaded) == {label}
    assert device.offloaded[0].launches == 60


def test_a_library_call_between_kernels_costs_a_round_trip(shape):
    program = Program(shape("library"))
    plan = frozenset(nest.id for nest in program.outermost)
    [array] = program.residency.users
    resident, _ = program.residency.moved(array, plan)
    assert len(plan) == 2
    assert resident.total_bytes / GRID_BYTES == pytest.approx(3, abs=0.02)  # in, out and in again


def test_recursion_counts_a_launch_for_each_level(shape, advise, named):
    device = advise(shape("recurse"))
    [loop] = device.offloaded
    assert (named([loop]), loop.launches) == ({"relax"}, 2 * 5 * 30)
    # Only the coarsest level, 12 x 12, goes to the host's solver in each cycle.
    assert (
        sum(cause.bytes for array in device.arrays for cause in array.copied_for) < 30 * 2 * 12 * 12 * 8 * 1.1
    )


def test_a_narrow_outer_loop_yields_to_the_one_inside_it(shape, advise, named):
    device = advise(shape("narrow", 200))
    assert named(device.offloaded) == {"cells"}
    assert "fields" in named(device.on_host)


def test_the_wrong_loop_order_is_interchanged_and_the_right_one_is_not(shape, advise, labels):
    [loop] = [
        loop for loop in advise(shape("columns", 1000), device="h100").offloaded if loop.time_share > 0.5
    ]
    assert (loop.mapping.form, labels[loop.mapping.grid[-1].line]) == ("interchange", "columns")
    assert f"so that the loop at line {loop.line} is innermost" in loop.mapping.change
    assert loop.plain_kernel_seconds > 1.15 * loop.kernel_seconds
    assert {loop.mapping.form for loop in advise(shape("repeat"), device="h100").offloaded} == {"plain"}


@pytest.mark.slow
def test_small_profiles_forecast_a_large_one_and_the_break_even(shape, advisor, advise):
    small = [shape("rare_output", size) for size in (100, 150, 200, 250)]
    forecast, direct = advise(*small, size=800), advise(shape("rare_output", 800))
    assert forecast.seconds.kernels == pytest.approx(direct.seconds.kernels, rel=0.05)
    # The large run is traced only in part, so it cannot show that one grid is written before it is read.
    assert forecast.speedup == pytest.approx(direct.speedup, rel=0.15)
    assert forecast.footprint_bytes == pytest.approx(2 * 8 * 800**2, rel=0.02)

    even = forecast.break_even
    assert even.one_core <= even.all_cores
    assert advise(*small, size=even.one_core / 2).speedup == 1
    assert advise(*small, size=even.one_core * 2).speedup > 1.5

    huge = advisor.advise(small, Question(size=50_000), ["v100", "h100"])
    assert [huge.devices[name].exceeds_memory for name in ("v100", "h100")] == [True, False]
