import numpy as np
import pytest

from portcast.errors import InputError
from portcast.profiler.profile.scaling import extrapolate
from portcast.stats.growth import fit_growth


def grow(*given):
    return fit_growth(*given).values


CURVES = {
    "constant": lambda n: 7 + 0 * n,
    "linear with a large constant": lambda n: 100_000 + 8 * n,
    "interior of a grid": lambda n: (n - 2) ** 2,
    "padded cube": lambda n: 8 * (n + 4) ** 3,
    "triangle": lambda n: n * (n - 1) / 2,
    "two operands and a small result": lambda n: 19_200 * n + 8 * n * n,
    "n log n": lambda n: 5 * n * np.log2(n),
    "stages": lambda n: np.log2(n),
}


@pytest.mark.parametrize("curve", CURVES.values(), ids=CURVES)
def test_counts_are_within_one_percent_at_eight_times_the_size(curve):
    sizes, target = np.array([16.0, 32, 64, 128]), np.array([1024.0])
    assert grow(sizes, curve(sizes)[:, None], target)[0, 0] == pytest.approx(curve(target)[0], rel=0.01)


def test_three_sizes_given_as_cells_of_a_padded_grid():
    sides = np.array([32.0, 64, 128])
    assert grow(sides**2, (sides[:, None] + 2) ** 2, np.array([1024.0**2]))[0, 0] == pytest.approx(
        1026**2, rel=0.01
    )


def test_noise_in_a_count_that_depends_on_data_is_not_taken_for_a_faster_term():
    sizes = np.array([2048, 4096, 8192, 16384])
    counts = np.random.default_rng(0).binomial(sizes[:, None], 0.5, (4, 300)).astype(float)
    errors = grow(sizes.astype(float), counts, np.array([2.0**23]))[0] / 2**22 - 1
    assert np.quantile(np.abs(errors), 0.95) < 0.05


def test_an_extrapolated_profile_equals_the_direct_one(matvec):
    small = [matvec(n, cpu_seconds=1e-6 * n * n) for n in (40, 10, 20)]
    large, direct = extrapolate(small, 320), matvec(320)
    for ours, theirs in zip(large.nests, direct.nests, strict=True):
        for nest in (ours, theirs):
            nest.accesses = [access.model_copy(update={"strides": []}) for access in nest.accesses]
        assert ours.model_dump(exclude={"time_share"}) == theirs.model_dump(exclude={"time_share"})
    assert large.arrays == direct.arrays
    assert large.cpu_seconds == pytest.approx(1e-6 * 320**2, rel=0.03)
    assert large.nests[0].time_share + large.unanalysed_share == pytest.approx(1)
    assert "extrapolated from sizes 10, 20, 40" in large.warnings[0]


def test_a_loop_that_grows_faster_takes_over_the_time(make):
    def profile(n):
        work = {0: 100 * n, 1: n * n}
        nests = [make.nest(id, None, 1, ops, time_share=ops / sum(work.values())) for id, ops in work.items()]
        return make.profile(nests, [], size=n, cpu_seconds=1e-6 * sum(work.values()))

    large = extrapolate([profile(n) for n in (10, 20, 40)], 900)
    assert [(loop.line, round(loop.time_share, 3)) for loop in large.loops] == [(11, 0.9), (10, 0.1)]
    assert large.cpu_seconds == pytest.approx(0.9)


def test_a_loop_that_only_the_largest_profile_lists_is_flagged(make):
    def profile(n, loops):
        return make.profile([make.nest(id, None, 1, n, time_share=0.4) for id in range(loops)], [], size=n)

    large = extrapolate([profile(10, 1), profile(20, 2)], 200)
    assert [(nest.invocations, nest.iterations) for nest in large.nests] == [(1, 200), (1, 200)]
    assert any("only at the largest size" in warning for warning in large.warnings)


@pytest.mark.parametrize(
    ("sizes", "target", "cause"),
    [
        ([10], 100, "two or more"),
        ([10, 10], 100, "size of its own"),
        ([10, None], 100, "needs its problem size"),
        ([10, 20], 0, "must be positive"),
        ([10, 20], float("nan"), "must be positive"),
        ([10, 20], 1e300, "within"),
    ],
)
def test_bad_requests_name_their_cause(matvec, sizes, target, cause):
    with pytest.raises(InputError, match=cause):
        extrapolate([matvec(10).model_copy(update={"size": size}) for size in sizes], target)


def test_profiles_of_two_programs_are_refused(matvec, make):
    with pytest.raises(InputError, match="no loop in common"):
        extrapolate([matvec(10), make.profile([make.nest(50, None, 1, 5)], [], size=20)], 100)
