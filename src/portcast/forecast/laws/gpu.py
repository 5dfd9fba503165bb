"""The time of one launch on a GPU, from a kernel's features and the data sheet."""

from types import SimpleNamespace

import numpy as np

from portcast.devices.device import USUAL_FIRST_LEVEL_BYTES, WARP
from portcast.forecast.laws.form import TINY, Floats, Law, LawTerm, Prior, fourth_power, norm
from portcast.forecast.registers import MOST_REGISTERS, wanted_registers
from portcast.forecast.traffic import LINE_BYTES, SECTOR_BYTES

MOST_BLOCKS = 32  # resident on a multiprocessor
UNROLLING = 4  # trips of an inner loop that a compiler makes one
BARRIERS_IN_A_SUM = 8  # ten shuffles that wait for each other, and a second meeting, take about this long
ISSUE_LANES = 128  # four schedulers of one warp each
SPECIAL_LANES = 16  # of the unit for reciprocals, roots and conversions
HIT_CYCLES = 35  # load latency of the first level
# In each lane of a team: its share of a loop and a barrier; five shuffles of two words and their adds, twice.
MEETING_INSTRUCTIONS, TEAM_SUM_INSTRUCTIONS = 10, 35

PRIORS = {
    "launch_seconds": Prior(3e-6, 0.3, 0.25),
    "round_trip_seconds": Prior(10e-6, 0.5, 0.4),  # the host copies a value and waits
    "memory_efficiency": Prior(0.85, 0.1, 0.08),
    "usable_cache_share": Prior(0.7, 0.3, 0.3),
    "cache_bytes_per_cycle": Prior(24, 0.2, 0.25),  # for each multiprocessor
    "miss_bytes": Prior(80, 0.15),  # the bandwidth that one random miss uses up, row activation included
    "request_cycles": Prior(1.0, 0.3, 0.3),  # a warp's load or store, with its first line
    "line_cycles": Prior(1.0, 0.3, 0.3),  # each further line
    "fp64_efficiency": Prior(0.8, 0.15),
    "issue_efficiency": Prior(0.8, 0.15),
    "divergence_cost": Prior(0.8, 0.2),  # the share of masked operations that a warp really issues
    "dependent_cycles": Prior(3, 0.3),  # between the instructions of one thread
    "memory_cycles": Prior(350, 0.3, 0.2),  # the latency that memory adds to the last level's
    "loads_in_flight": Prior(4, 0.4, 0.3),  # trips whose loads overlap once a loop is unrolled
    "tree_cycles": Prior(1.0, 0.4, 0.3),  # for each thread of a reduction or scan
    "atomic_cycles": Prior(4, 0.3, 0.4),  # for each sector, on each multiprocessor
    "contention_cycles": Prior(3, 0.3),  # between two atomics on one line
    "gap_seconds": Prior(1.5e-6, 0.4, 0.3),  # on the device, between two kernels that are both queued
    "block_cycles": Prior(100, 0.5, 0.4),  # for a multiprocessor to start a block
    "division_instructions": Prior(50, 0.6),  # to recover one counter of a collapsed loop, in 64 bits
    "address_instructions": Prior(2, 0.5),  # for an access outside unrolled loops, in 64 bits
    "cache_cycles": Prior(200, 0.3, 0.3),  # the latency that the last level adds to the first
    "wait_line_cycles": Prior(3, 0.6),  # that a warp waits for each further line of one load
    "special_cost": Prior(1.0, 0.2),  # of divisions and maths calls, against their counted instructions
    "refetch_share": Prior(0.1, 0.7, 0.7),  # of the bytes that are read again, the share that misses
    "barrier_cycles": Prior(40, 0.5),  # for the lanes of a team to meet
    "chain_cycles": Prior(1.5, 0.7, 0.3),  # more, where each waits for the last: in divisions and maths calls
    "integer_cost": Prior(1.0, 0.4),  # they have half the lanes, but many fuse
    "spill_accesses": Prior(3, 0.5),  # a value that has no register is stored once, and loaded twice
    "kept_line_bytes": Prior(LINE_BYTES, 0.7),  # of a cache, for each line that a thread is going through
    "retry_cycles": Prior(200, 1.0),  # for an atomic that loops until no other thread has come between
}

TERMS = {
    "launch": LawTerm("launches", "launches", 0.4, overhead=True),
    "round_trip": LawTerm("launches", "waiting for a result", 0.6, overhead=True),
    "memory": LawTerm("memory", "memory bandwidth", 0.2),
    "cache": LawTerm("memory", "cache bandwidth", 0.5, per_unit=True),
    "gather": LawTerm("memory", "random access", 0.9),
    "load_store": LawTerm("memory", "the load and store units", 0.6, per_unit=True),
    "fp64": LawTerm("arithmetic", "fp64 arithmetic", 0.6, per_unit=True),
    "issue": LawTerm("arithmetic", "fp32 or integer arithmetic", 0.7, per_unit=True),
    "divergence": LawTerm("arithmetic", "divergence", 0.9, per_unit=True),
    "blocks": LawTerm("arithmetic", "starting blocks", 0.5, per_unit=True),
    "latency": LawTerm("too few threads", "latency", 0.7),
    "stall": LawTerm("memory", "chains of dependent loads", 0.9),
    "tree": LawTerm("arithmetic", "a reduction or scan", 0.6, per_unit=True),
    "scatter": LawTerm("atomics", "scattered atomics", 0.7, per_unit=True),
    "contention": LawTerm("atomics", "contended atomics", 1.5),
}


def fused(adds: Floats, multiplies: Floats) -> Floats:
    """Instructions for these, if three in four of the possible multiply-adds are formed."""
    return np.maximum(adds, multiplies) + np.minimum(adds, multiplies) / 4


def missed(span_bytes: Floats, cache_bytes: Floats | float) -> Floats:
    """The share of random accesses to a span that a cache misses."""
    return np.maximum(0, 1 - cache_bytes / (span_bytes + TINY))


def spilled(footprint_bytes: Floats, cache_bytes: Floats | float) -> Floats:
    """The share of a repeatedly swept footprint that comes from memory: it jumps at the cache's size."""
    return 1 - 1 / (1 + fourth_power(footprint_bytes / cache_bytes))


class _Occupancy:
    """How the blocks fill the multiprocessors. Registers limit the threads that one holds at once."""

    def __init__(self, x: SimpleNamespace) -> None:
        wanted = wanted_registers(x.live_words)
        self.spilled_words = np.maximum(0, wanted - MOST_REGISTERS)
        by_registers = x.registers_per_multiprocessor / np.minimum(wanted, MOST_REGISTERS)
        self.blocks = np.where(x.teams > 0, x.teams, x.threads / x.block_threads)
        self.busy_share = np.clip(self.blocks, 1, x.multiprocessors) / x.multiprocessors
        held = np.minimum(x.threads_per_multiprocessor, by_registers)
        working = np.where(x.teams > 0, x.threads * x.idle_lanes / np.maximum(x.teams, 1), x.block_threads)
        blocks_held = np.clip(held / working, 1, MOST_BLOCKS)
        self.waves = self.blocks / (blocks_held * x.multiprocessors)
        self.threads = x.threads / np.maximum(1, self.waves)  # that run at once
        # AMD's cards have warps of 64. They issue half the lanes in a cycle, move 64 bytes at the least, and
        # their first level has half the bandwidth and about four times the latency.
        self.width = x.warp_width / WARP
        self.scalar_loads = x.uniform_loads * (
            self.width > 1
        )  # AMD's scalar unit makes these beside the lanes


def _formula(x: SimpleNamespace, c: SimpleNamespace) -> dict[str, Floats]:
    occupancy = _Occupancy(x)
    cycle_seconds = 1 / (
        occupancy.busy_share * x.multiprocessors * x.clock_hertz
    )  # the busy ones share the work
    memory = _Memory(x, c, occupancy)
    arithmetic = _Arithmetic(x, c, occupancy, cycle_seconds)
    requests = (
        x.requests - occupancy.scalar_loads / x.warp_width
    ) * x.imbalance + memory.spill_accesses / x.warp_width
    load_store = (
        requests * occupancy.width**2 * c.request_cycles + (x.warp_lines - x.requests) * c.line_cycles
    )
    combined = x.reductions + 2 * x.scans  # a scan sweeps the tree up and then down
    # Threads that stride gather their own terms first, so only about two waves of them enter the tree.
    resident = x.multiprocessors * x.threads_per_multiprocessor
    started = np.where(x.strides * x.reductions > 0, np.minimum(x.threads, 2 * resident), x.threads)
    between_atomics = c.contention_cycles + x.retries_atomics * c.retry_cycles
    limits = {
        **memory.limits,
        "load_store": load_store * cycle_seconds,
        **arithmetic.limits,
        "blocks": c.block_cycles * occupancy.blocks * started / x.threads * cycle_seconds,
        **_latency(x, c, occupancy, memory, arithmetic),
        # The barriers cost the most, and each further value adds only its own loads and adds.
        "tree": c.tree_cycles * started * ((combined > 0) + combined / 5) * cycle_seconds,
        "scatter": c.atomic_cycles
        * (1 + x.retries_atomics)
        * x.atomic_sectors
        * cycle_seconds
        * occupancy.busy_share
        / np.minimum(1, 3 * occupancy.busy_share),
        "contention": between_atomics * x.atomics_per_line / x.clock_hertz,
    }
    # The host issues the next launch while this one runs, so the slower of the two sets the pace.
    running = norm(limits.values())
    waiting = norm([c.launch_seconds, c.gap_seconds + running]) - running
    return limits | {
        # Partial results are combined by a second launch, or else start from a value that is copied in.
        "launch": waiting + c.launch_seconds * np.maximum(x.scans, x.strides * (x.reductions > 0)),
        "round_trip": c.round_trip_seconds * np.maximum((2 - x.strides) * (x.reductions > 0), x.scans),
    }


class _Memory:
    """What the caches miss, and the time that each level's bandwidth takes."""

    def __init__(self, x: SimpleNamespace, c: SimpleNamespace, occupancy: _Occupancy) -> None:
        cache_bytes = c.usable_cache_share * x.last_level_cache_bytes
        self.spill = spilled(x.footprint_bytes, cache_bytes)
        self.spill_accesses = c.spill_accesses * occupancy.spilled_words * x.threads
        # A CPU keeps the lines that a thread is going through. Here those of all running threads compete.
        kept = np.minimum(
            c.kept_line_bytes * (x.own_lines * occupancy.threads * occupancy.width), x.revisit_span_bytes
        )
        near_bytes = x.first_level_cache_bytes * occupancy.busy_share * x.multiprocessors
        evicted = x.revisits * missed(kept, near_bytes)
        self.far_gathers = x.gathers * missed(x.gather_span_bytes, x.first_level_cache_bytes) + evicted
        lost_gathers = x.gathers * missed(x.gather_span_bytes, cache_bytes)
        self.lost_gathers = lost_gathers + evicted * missed(kept, cache_bytes)

        bandwidth = c.memory_efficiency * x.memory_bytes_per_second
        # One multiprocessor can draw about twice its even share of the cache's bandwidth.
        drawing = np.minimum(2 * occupancy.busy_share, 1) * x.multiprocessors
        cache_bandwidth = c.cache_bytes_per_cycle * drawing * x.clock_hertz
        swept_bytes = x.bytes_in + x.bytes_out + x.bytes_between
        # The first level writes through, so every store reaches the last level.
        stored_again = np.maximum(0, x.stored_sectors * SECTOR_BYTES - x.bytes_out) + 4 * self.spill_accesses
        # A cache's misses fall about as the square root of its size.
        smaller = USUAL_FIRST_LEVEL_BYTES / x.first_level_cache_bytes
        refetched = np.minimum(1, c.refetch_share * np.sqrt(smaller))
        loaded_again = refetched * np.maximum(0, x.loaded_bytes - x.bytes_in)
        fresh_bytes = SECTOR_BYTES * x.fresh_sectors * missed(x.fresh_span_bytes, x.first_level_cache_bytes)
        loaded_again = np.maximum(loaded_again, fresh_bytes - x.bytes_in)
        swept_beside_gathers = swept_bytes * self.spill * lost_gathers / (x.gathers + TINY)
        self.limits = {
            "memory": swept_bytes * self.spill / bandwidth,
            "cache": (swept_bytes + stored_again + loaded_again) / cache_bandwidth,
            "gather": np.maximum(
                self.far_gathers * (SECTOR_BYTES * occupancy.width) / cache_bandwidth,
                (self.lost_gathers * occupancy.width * c.miss_bytes + swept_beside_gathers) / bandwidth,
            ),
        }


class _Arithmetic:
    """The instructions of all threads, and the time that the units take to issue them."""

    def __init__(
        self, x: SimpleNamespace, c: SimpleNamespace, occupancy: _Occupancy, cycle_seconds: Floats
    ) -> None:
        plain_fp64, fp32 = fused(x.fp64_add, x.fp64_mul), fused(x.fp32_add, x.fp32_mul)
        fp64 = plain_fp64 + c.special_cost * x.slow_fp64
        # Unrolling and immediate offsets do away with most of the counting and index arithmetic in a profile.
        unrolled = (1 - 1 / UNROLLING) * x.trips * x.threads
        integer = np.maximum(x.integer / UNROLLING, x.integer - 2 * x.accesses - unrolled)
        branches = np.maximum(x.branches / UNROLLING, x.branches - unrolled)
        others = (
            x.fp_other
            + c.integer_cost * (integer * x.integer_instructions)
            + (branches / occupancy.width + x.accesses - occupancy.scalar_loads)
        )
        indexing = c.division_instructions * (x.strides * x.index_divisions)
        indexing = indexing + c.address_instructions * (x.accesses / np.minimum(x.trips, UNROLLING))
        lanes = x.threads / np.maximum(1, x.teams)
        meeting = lanes * (MEETING_INSTRUCTIONS * x.barriers + TEAM_SUM_INSTRUCTIONS * x.team_sums)
        slow = c.special_cost * x.slow_instructions
        self.instructions = (plain_fp64 + fp32 + meeting) + slow + others + indexing
        # A warp runs both sides of a branch that its threads disagree on, and its longest thread's trips.
        self.replay = x.imbalance * (1 + c.divergence_cost * x.masked)

        # A part-filled warp costs a whole one.
        lane_seconds = cycle_seconds * np.maximum(x.idle_lanes, x.warp_width / x.threads)
        peak_to_lanes = 1 / (2 * x.multiprocessors * x.clock_hertz)
        fp64_seconds = fp64 * lane_seconds / (x.fp64_flops_per_second * peak_to_lanes * c.fp64_efficiency)
        unit_cycles = np.maximum(
            fp32 / (x.fp32_flops_per_second * peak_to_lanes), (x.slow_special + x.conversions) / SPECIAL_LANES
        )
        issue_cycles = np.maximum(unit_cycles, self.instructions * (occupancy.width / ISSUE_LANES))
        issue_seconds = issue_cycles * lane_seconds / c.issue_efficiency
        # What replay adds to the other two terms, so that their norm grows by exactly that factor.
        replayed = norm([fp64_seconds, issue_seconds]) * np.sqrt(np.sqrt(fourth_power(self.replay) - 1))
        self.limits = {"fp64": fp64_seconds, "issue": issue_seconds, "divergence": replayed}


def _latency(
    x: SimpleNamespace, c: SimpleNamespace, occupancy: _Occupancy, memory: _Memory, arithmetic: _Arithmetic
) -> dict[str, Floats]:
    """A thread's critical path. Resident threads wait together, so it is paid once for each wave of them."""
    waves = occupancy.waves
    warps = np.maximum(1, x.threads / x.warp_width)
    warp_trips = (x.loading_trips + x.chained_trips) * warps + TINY
    fresh = np.clip((x.bytes_in / SECTOR_BYTES + memory.far_gathers) / warp_trips, x.missing_share, 1)
    lost = np.minimum(1, (x.bytes_in / SECTOR_BYTES + memory.lost_gathers) / warp_trips) * memory.spill
    load_cycles = HIT_CYCLES * occupancy.width**2 + fresh * c.cache_cycles + lost * c.memory_cycles
    # The counters of a collapsed grid that threads stride over take the registers that more loads would need.
    in_flight = np.where(x.strides * x.index_divisions > 0, 1, c.loads_in_flight)
    wait_cycles = (x.loading_trips / in_flight + x.chained_trips) * load_cycles
    wait_cycles = (wait_cycles + c.wait_line_cycles * ((x.warp_lines - x.requests) / warps)) * x.imbalance
    issue_cycles = c.dependent_cycles * arithmetic.instructions + c.chain_cycles * (
        x.slow_instructions + x.slow_fp64
    )
    issue_cycles = issue_cycles * arithmetic.replay / x.threads
    meetings = (x.barriers + BARRIERS_IN_A_SUM * x.team_sums) / np.maximum(1, x.teams)
    path_cycles = wait_cycles + issue_cycles + c.barrier_cycles * meetings
    seconds = path_cycles * (np.maximum(1, waves) / x.clock_hertz)
    return {"latency": seconds * (waves <= 1), "stall": seconds * (waves > 1)}


GPU = Law(
    PRIORS,
    TERMS,
    _formula,
    lambda x: _Occupancy(x).busy_share,
    unmeasured_half_width=0.7,
    unmeasured_application_doubt=0.7,
)
