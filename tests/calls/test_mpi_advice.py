"""MPI programs in the advice."""

from pathlib import Path

import pytest

from portcast.errors import InputError
from portcast.profiler.profile import read_profile, write_profile
from portcast.profiler.profile.ranks import on_one_gpu
from portcast.profiler.profile.scaling import extrapolate


@pytest.fixture(scope="module")
def waiting():
    """Saved runs of mpi_waiting.c, on one rank and on two. A busy machine may slow either rank the more."""
    return [read_profile(Path(__file__).parent / f"saved/mpi_waiting_{ranks}.json") for ranks in (1, 2)]


@pytest.fixture(scope="module")
def transposes(profiled):
    sizes = (100, 150, 200)
    return profiled("mpicc -O2 transposes.c -lm", *(f"mpirun -n 2 ./app {n}" for n in sizes), sizes=sizes)


def copies(device):
    return sum(cause.copies for array in device.arrays for cause in array.copied_for)


def test_one_rank_and_two_gain_alike(waiting, advise):
    """The slower of two has 65% of the work and as many messages."""
    one, two = (advise(profile).best for profile in waiting)
    assert 0.35 < two.speedup / one.speedup < 1.5
    assert one.recommendation == two.recommendation or min(one.speedup, two.speedup) > 5


def test_the_slowest_rank_is_forecast(waiting, advise):
    advice = advise(waiting[1])
    sweep = advice.best.offloaded[0]
    assert (advice.best.mpi.slowest_rank, sweep.launches, sweep.threads) == (0, 1500, 130_000)
    assert advice.profile.cpu_seconds == waiting[1].ranks[0].cpu_seconds
    assert not advice.blockers  # nobody should be asked to declare the loop of messages parallel


def test_messages_force_copies_unless_mpi_is_gpu_aware(waiting, advise):
    staged, aware = (advise(waiting[1], gpu_aware_mpi=aware).best for aware in (False, True))
    assert (copies(staged), copies(aware)) == (pytest.approx(3000, abs=4), 0)
    assert 0 < aware.seconds.transfers < staged.seconds.transfers
    for device in (staged, aware):
        assert (
            device.mpi.speedup_through_host == staged.speedup < aware.speedup == device.mpi.speedup_gpu_aware
        )


def test_shared_memory_needs_no_copies_either_way(waiting, advise):
    mpi = advise(waiting[1], device="mi300a").best.mpi
    assert mpi.speedup_through_host == mpi.speedup_gpu_aware


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_that_share_a_gpu_take_turns_on_it_and_each_have_a_core(waiting, advise, ranks):
    alone, shared = advise(waiting[1]), advise(waiting[1], ranks_per_gpu=ranks)
    assert shared.profile.cpu_seconds == pytest.approx(waiting[1].cpu_seconds * ranks / 2)
    assert shared.best.offloaded[0].launches == 1500 * ranks
    assert copies(shared.best) == pytest.approx(3000 * ranks, abs=4 * ranks)
    assert shared.best.footprint_bytes > 0.7 * ranks * alone.best.footprint_bytes
    left = shared.profile.cpu_seconds * (1 - sum(one.time_share for one in shared.best.offloaded))
    assert left / ranks <= shared.best.seconds.host * 1.0001 < left


@pytest.mark.slow
def test_a_rank_with_serial_work_of_its_own_holds_up_the_others(transposes, advise, at):
    profile = transposes[-1].model_copy(deep=True)
    (serial,) = at(profile.nests, "transposes.c", "one rank")
    sweep = max(profile.nests, key=lambda nest: nest.iterations)
    # Rank 0 is made the slowest, by parallel work alone.
    first, extra = profile.ranks[0], profile.cpu_seconds
    first.cpu_seconds += extra
    for nest_id in (sweep.id, sweep.parent):
        first.nests[nest_id] = first.nests[nest_id]._replace(seconds=first.nests[nest_id].seconds + extra)
    device = advise(profile).best
    assert device.mpi.slowest_rank == 0
    assert device.seconds.host >= profile.ranks[1].nests[serial.id].seconds > 0


@pytest.mark.slow
def test_messages_grow_with_the_size(transposes, at):
    small = [on_one_gpu(profile) for profile in transposes]
    (message,) = at(extrapolate(small, 2000).messages, "transposes.c", "transpose")
    assert [buffer.total_bytes for buffer in message.buffers] == pytest.approx([40 * 8 * 2000**2] * 2)
    assert message.seconds > 40 * 8 * 2000**2 / 20e9


def test_the_screen_shows_both_kinds_of_mpi(waiting, portcast, tmp_path):
    write_profile(waiting[1], tmp_path / "profile.json")
    result = portcast("advise", "profile.json", "--device", "h100", "--ranks-per-gpu", 2, cwd=tmp_path)
    text = " ".join(result.stdout.split())
    assert "2 ranks share a GPU" in text and "with --gpu-aware-mpi" in text and "is left out" in text


@pytest.mark.parametrize(
    ("ranks", "message"), [(0, "must be from 1"), (2, "needs a profile of an MPI program")]
)
def test_ranks_per_gpu_is_checked(waiting, advise, ranks, message):
    with pytest.raises(InputError, match=message):
        advise(waiting[0].model_copy(update={"ranks": []}), ranks_per_gpu=ranks)
