"""The one-core time at another size: data that outgrows the caches, and runs that were disturbed."""

import pytest

from portcast.advice.production.growth import at_size, speedup_doubt
from portcast.advice.result import Seconds
from portcast.profiler.profile import Access, Stride

SIZES = (20_000, 40_000, 80_000)
STEPS = 100
SWEEP = {"typical_bytes": 8, "regular": 1, "mean_bytes": 8}
GATHER = {"typical_bytes": 808, "regular": 0, "mean_bytes": 128}
COLUMN = {"typical_bytes": 8000, "regular": 1, "mean_bytes": 128}


@pytest.fixture
def runs(made):
    """Steps that each make `size` loads. The array has as many elements, unless its size is fixed."""

    def make(stride, load_seconds, fixed_bytes=0, slowed=1):
        def profile(size):
            program = made(a=fixed_bytes or 8 * size)
            steps = program.loop("serial", 1, STEPS, reads="a")
            loads = program.loop("parallel", 1, size, steps, reads="a")
            steps.flops = loads.flops
            strides = [Stride(loop=loads.id, same=0, **stride)]
            loads.accesses = [
                Access(
                    kind="load",
                    name="a",
                    line=1,
                    size_bytes=8,
                    count=STEPS * size,
                    arrays=[0],
                    strides=strides,
                )
            ]
            seconds = STEPS * size * load_seconds * (slowed if size == SIZES[-1] else 1)
            return program.profile(size=size, cpu_seconds=seconds)

        return [*map(profile, SIZES)]

    return make


def load_nanoseconds(profiles, size):
    return 1e9 * at_size(profiles, size)[0].cpu_seconds / (STEPS * size)


def test_a_quick_sweep_is_held_to_the_speed_of_memory_and_a_slow_one_is_not(runs):
    assert load_nanoseconds(runs(SWEEP, 0.1e-9), 10**6) == pytest.approx(0.1, rel=0.01)
    assert load_nanoseconds(runs(SWEEP, 0.1e-9), 10**9) == pytest.approx(0.4, rel=0.05)
    assert load_nanoseconds(runs(SWEEP, 5e-9), 10**9) == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("stride", [GATHER, COLUMN])
def test_jumps_slow_down_only_as_their_range_grows(runs, stride):
    assert load_nanoseconds(runs(stride, 1e-9), 10**8) > 5
    assert load_nanoseconds(runs(stride, 1e-9, fixed_bytes=10**9), 10**8) == pytest.approx(1, rel=0.01)


def test_the_doubt_of_memory_widens_the_time_but_does_not_count_against_a_port(runs):
    quick, slow = (at_size(runs(SWEEP, seconds), 10**9)[1] for seconds in (0.1e-9, 5e-9))
    assert quick.doubt > 1.5 * slow.doubt
    timing = Seconds(host=1, kernels=1, launches=0, transfers=0)
    assert speedup_doubt(quick, timing) == pytest.approx(speedup_doubt(slow, timing), rel=0.01)


def test_a_disturbed_largest_run_counts_half_and_widens_the_doubt(runs):
    calm, disturbed = runs(SWEEP, 5e-9), runs(SWEEP, 5e-9, slowed=1.69)
    assert load_nanoseconds(disturbed, 10**6) == pytest.approx(5 * 1.3, rel=0.01)
    assert at_size(disturbed, 10**6)[1].doubt > 1.15 * at_size(calm, 10**6)[1].doubt
