"""The two published Xeon Phi data sets, as comparisons."""

from pathlib import Path

import pandas as pd

from portcast.datasets import knc, opendwarfs
from portcast.studies.platforms.comparison import PlatformPair

# In each table, a cluster is named after its first member.
AIWC_RATIOS = {
    "median_instructions_to_barrier": "instructions_between_barriers",
    "min_instructions_to_barrier": "fewest_instructions_between_barriers",
    "max_instructions_to_barrier": "most_instructions_between_barriers",
    "opcode": "opcode_diversity",
    "mean_simd_width": "simd_width",
    "max_simd_width": "widest_simd",
    "stddev_simd_width": "simd_width_spread",
    "global_memory_address_entropy": "address_entropy",
    **{f"local_memory_address_entropy_{bits}": f"address_entropy_{bits}" for bits in range(1, 11)},
    "total_unique_branch_instructions": "distinct_branches",
    "ninety_percent_branch_instructions": "hot_branches",
    "branch_entropy_average_linear": "branch_entropy",
    "branch_entropy_yokota": "branch_history_entropy",
}
# Upstream's granularity, barriers_per_instruction and instructions_per_operand restate the size or these.
AIWC_COUNTS = {
    "workitems": "work_items",
    "total_memory_footprint": "footprint",
    "ninety_percent_memory_footprint": "hot_footprint",
    "total_barriers_hit": "barriers",
    "operand_sum": "operands",
}
QUICK_STEP = 7  # it shares no factor with the 18 thread placements, so all of them stay
KNC_COUNTERS = ("cycles_per_instruction", "bytes_per_operation", "vector_intensity")


def opendwarfs_comparison(folder: Path) -> PlatformPair:
    aiwc, seconds = opendwarfs.read_cases(folder)
    work = aiwc.total_instruction_count
    counters = pd.DataFrame(
        {name: aiwc[column] for column, name in AIWC_RATIOS.items()}
        | {f"{name}_per_instruction": aiwc[column] / work for column, name in AIWC_COUNTS.items()}
    )
    platforms = (opendwarfs.PHI, opendwarfs.K20, opendwarfs.K40)
    rows = pd.concat(counters.assign(work=work, platform=name, seconds=seconds[name]) for name in platforms)
    rows = rows.reset_index()
    return PlatformPair(
        opendwarfs.NAME,
        rows.assign(
            benchmark=rows.program + " " + rows.kernel,
            case=rows.kernel + " " + rows["size"],
            size=rows["size"].map(opendwarfs.SIZES.index),
            group=rows.program,
        ),
        tuple(counters),
        tuple((opendwarfs.PHI, tesla) for tesla in platforms[1:]),
        "instructions",
        "a real Xeon Phi 7210 (knl) and Teslas (k20c, k40c), with features of instrumented CPU runs standing "
        "in for Phi counters; pooled only, as a kernel has four sizes at most",
        per_benchmark=False,
    )


def knc_comparison(folder: Path, quick: bool = False) -> PlatformPair:
    runs = knc.read_runs(folder)
    runs = runs.iloc[::QUICK_STEP] if quick else runs
    threads = runs.cores * runs.threads_per_core
    return PlatformPair(
        knc.NAME,
        runs.assign(
            platform="knc",
            benchmark=runs.program,
            group=runs.program,
            case="configuration " + runs.configuration.astype(str),
            size=threads.max() / threads,
            work=runs.operations / threads,
        ),
        KNC_COUNTERS,
        (),
        "operations per thread",
        "real Xeon Phi counters but no Tesla, so step 1 only; there is one input, so configurations stand in "
        "for inputs and a thread's share of the work for their size"
        + (f"; a quick run takes every {QUICK_STEP}th configuration" if quick else ""),
    )
