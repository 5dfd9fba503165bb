"""A forecast with and without GPU-aware MPI, and what the advice says of it."""

from collections.abc import Iterator
from dataclasses import replace

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan
from portcast.advice.planning.regions import choose
from portcast.advice.result import Advice, DeviceAdvice, MpiAdvice
from portcast.advice.text.units import duration, times
from portcast.profiler.profile import Profile


def mpi_advice(costs: Costs, plan: Plan) -> MpiAdvice | None:
    """The other kind of MPI gets a plan of its own, since other loops may then be worth a kernel."""
    profile, aware = costs.program.profile, costs.link.gpu_aware_mpi
    if not profile.ranks:
        return None
    other = costs.over(replace(costs.link, gpu_aware_mpi=not aware))
    speedups = {aware: costs.speedup(plan), not aware: other.speedup(choose(other))}
    return MpiAdvice(
        ranks=len({rank.rank for rank in profile.ranks}),
        ranks_per_gpu=costs.program.sharing.ranks,
        slowest_rank=profile.ranks[0].rank,
        gpu_aware=aware,
        speedup_through_host=speedups[False],
        speedup_gpu_aware=speedups[True],
        communication_seconds=sum(message.seconds for message in profile.messages)
        / costs.program.sharing.ranks,
        longest_wait_seconds=max(rank.waiting_seconds for rank in profile.ranks),
    )


def whose_work(advice: Advice, run: str) -> str:
    """What the one-core time is the time of."""
    if not (mpi := advice.best.mpi) or mpi.ranks == mpi.ranks_per_gpu == 1:
        return run
    run = f"the run at {run}" if run.startswith("size ") else run
    return (
        f"the slowest rank of {run}"
        if mpi.ranks_per_gpu == 1
        else f"the work of {mpi.ranks_per_gpu} ranks of {run}"
    )


def mpi_remarks(device: DeviceAdvice) -> Iterator[tuple[str, str]]:
    if not (mpi := device.mpi):
        return
    shared = (
        f"{mpi.ranks_per_gpu} ranks share a GPU" if mpi.ranks_per_gpu > 1 else "each rank has its own GPU"
    )
    sentences = [shared]
    if mpi.communication_seconds:
        sentences[0] += f"; communication takes {duration(mpi.communication_seconds)}"
    if mpi.ranks > 1:
        sentences[0] += f"; waiting (up to {duration(mpi.longest_wait_seconds)} as profiled) is left out"
    if mpi.ranks_per_gpu > mpi.ranks:
        sentences.append(f"The {mpi.ranks} profiled rank(s) are repeated, which makes the problem larger")
    copied, direct = times(mpi.speedup_through_host), times(mpi.speedup_gpu_aware)
    if mpi.gpu_aware:
        sentences.append(f"{direct} is with GPU-aware MPI; with messages copied through the host, {copied}")
    elif copied != direct:
        sentences.append(f"{copied} is with messages copied through the host; with --gpu-aware-mpi, {direct}")
    elif device.offloaded:
        sentences.append("GPU-aware MPI makes no difference")
    yield "MPI", ". ".join(sentences)


def mpi_notes(profile: Profile) -> Iterator[str]:
    if profile.mpi and not profile.ranks:
        yield (
            f"This is an MPI program whose profile has no MPI calls. The work of its {profile.processes} "
            "rank(s) is summed with their waiting: communication and sharing a GPU between ranks are not "
            "modelled. If an earlier release made the profile, make it again."
        )
