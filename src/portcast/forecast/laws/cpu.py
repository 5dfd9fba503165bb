"""The time of one OpenMP loop: on all cores of a host, and on a node or a Xeon Phi with a data sheet."""

from types import SimpleNamespace

import numpy as np

from portcast.forecast.laws.form import TINY, Floats, Law, LawTerm, Prior
from portcast.forecast.laws.gpu import fused, spilled

CPU_LINE_BYTES = 64
OWN_CACHE_BYTES = 512 << 10  # the second level of one core
MISPREDICTION = 60  # instructions that a core could have run instead

TERMS = {
    "fork": LawTerm("launches", "starting and joining threads", 0.7, overhead=True),
    "atomic": LawTerm("atomics", "atomic updates", 1.0, overhead=True),
    "memory": LawTerm("memory", "memory bandwidth", 0.4),
    "work": LawTerm("arithmetic", "the cores", 0.2, per_unit=True),
}

_SHARED_PRIORS = {
    "fork_seconds": Prior(0.7e-6, 0.7, 0.5),  # for each level of the barrier's tree
    "atomic_seconds": Prior(6e-9, 0.5, 0.3),  # a locked update of a line that the core already holds
    "handover_seconds": Prior(40e-9, 0.7, 0.3),  # moving a line between cores
}


def _terms(
    x: SimpleNamespace, c: SimpleNamespace, cores: Floats, work: Floats, memory: Floats
) -> dict[str, Floats]:
    """`work` is the time on the cores that get an iteration."""
    busy = np.minimum(cores, x.threads)
    shared = np.log2(cores) > 0
    # Updates of one line take turns. Those of a few lines overlap only in part, as each still moves.
    contended = np.sqrt(x.atomics * x.atomics_per_line)
    return {
        "fork": c.fork_seconds * (1 + np.log2(cores)) * (1 + x.scans + (x.reductions > 0) / 2) * shared,
        "atomic": (c.atomic_seconds * x.atomics / busy + c.handover_seconds * contended) * shared,
        "memory": memory,
        "work": work,
    }


def _all_cores(x: SimpleNamespace, c: SimpleNamespace) -> dict[str, Floats]:
    busy = np.minimum(x.cores, x.threads)
    one_core = x.one_core_seconds / np.maximum(x.launches, 1)
    swept = x.bytes_in + x.bytes_out + x.bytes_between + CPU_LINE_BYTES * x.gathers
    spill = spilled(x.footprint_bytes, c.cache_bytes)
    from_memory = swept * spill / c.core_bytes_per_second

    def from_shared_cache(cores: Floats | int) -> Floats:
        """Each core brings a cache of its own, so data that overflows one core's may fit those of all."""
        beyond = spilled(x.footprint_bytes / cores, c.own_cache_bytes)
        return np.asarray(swept * np.maximum(0, beyond - spill) / c.cache_bytes_per_second)

    # The measured time is divided between computing and waiting for data as these rates would divide it.
    computing = c.operation_seconds * (_instructions(x) + MISPREDICTION * x.divergence * x.branches + 1)
    scale = one_core / (computing + from_shared_cache(1) + from_memory)
    passes = 1 + c.counting_share * x.scans * (busy > 1)  # a parallel scan counts first, then writes
    work = passes * computing * x.imbalance ** (busy > 1) / (1 + c.core_efficiency * (busy - 1))
    work = work + (from_shared_cache(busy) + from_memory) / busy
    # Cores multiply the time spent computing, but share the memory channels.
    return _terms(x, c, x.cores, scale * work, scale * from_memory / busy**c.bandwidth_exponent)


def _instructions(x: SimpleNamespace) -> Floats:
    plain = fused(x.fp32_add + x.fp64_add, x.fp32_mul + x.fp64_mul) + x.fp_other + x.integer + x.branches
    return np.asarray(x.slow_instructions + plain + x.accesses)


def _manycore(x: SimpleNamespace, c: SimpleNamespace) -> dict[str, Floats]:
    busy = np.minimum(x.multiprocessors, x.threads)
    # Compilers vectorise contiguous loops that have no divergent branch, scan or atomic.
    regular = (1 - x.jumps / (x.accesses + TINY)) * np.maximum(0, 1 - 4 * x.divergence)
    fp32 = (x.fp32_add + x.fp32_mul) / (x.fp32_add + x.fp32_mul + x.fp64_add + x.fp64_mul + TINY)
    lanes = 1 + c.vector_efficiency * (x.warp_width * (1 + fp32) - 1) * regular * (x.scans + x.atomics == 0)
    # A Phi's core issues two instructions in a cycle, and a server's four or more.
    per_cycle = c.instructions_per_cycle * (1 + x.is_node)
    waiting = c.jump_cycles * x.jumps * spilled(x.footprint_bytes / busy, OWN_CACHE_BYTES)
    cycles = _instructions(x) / (lanes * per_cycle) + waiting
    swept = x.bytes_in + x.bytes_out + x.bytes_between + CPU_LINE_BYTES * x.gathers
    bandwidth = c.memory_efficiency * x.memory_bytes_per_second * busy / x.multiprocessors
    memory = swept * spilled(x.footprint_bytes, x.last_level_cache_bytes) / bandwidth
    return _terms(x, c, x.multiprocessors, (1 + x.scans) * cycles / (busy * x.clock_hertz), memory)


ALL_CORES = Law(
    _SHARED_PRIORS
    | {
        "core_efficiency": Prior(0.8, 0.3, 0.2),  # clocks fall under load, and two threads may share a core
        "core_bytes_per_second": Prior(12e9, 0.4, 0.3),
        "bandwidth_exponent": Prior(0.6, 0.3, 0.2),  # 16 cores then stream 5 times as fast as one
        "cache_bytes": Prior(24e6, 0.7, 0.5),
        "operation_seconds": Prior(1e-10, 0.4, 0.3),  # several in a cycle, some of them in vectors
        "counting_share": Prior(0.5, 0.7),  # a scan's first pass stores nothing
        "own_cache_bytes": Prior(2e6, 0.4, 0.4),  # a core's second level
        "cache_bytes_per_second": Prior(20e9, 0.3, 0.3),  # from the shared cache to one core
    },
    TERMS,
    _all_cores,
    lambda x: np.minimum(1, x.threads / x.cores),
    unmeasured_half_width=0.5,
)

MANYCORE = Law(
    _SHARED_PRIORS
    | {
        "instructions_per_cycle": Prior(1.0, 0.4, 0.3),
        "vector_efficiency": Prior(0.4, 0.5, 0.3),
        "jump_cycles": Prior(8, 0.7, 0.3),  # an access to a new line, with several in flight
        "memory_efficiency": Prior(0.65, 0.3, 0.3),
    },
    TERMS,
    _manycore,
    lambda x: np.minimum(1, x.threads / x.multiprocessors),
    unmeasured_half_width=0.5,
    unmeasured_application_doubt=0.7,
)
