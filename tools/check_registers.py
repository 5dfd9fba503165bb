"""Compare the suite's modelled registers with ptxas's. It needs nvcc, and `snakemake speedup`."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from portcast.stats.validation import error_factor
from portcast.suite.catalogue import load_benchmarks
from registers import compiled_registers, counted_registers

FREE_REGISTERS = 32  # so many leave room for all the threads of a multiprocessor, so fewer are no better

benchmarks = load_benchmarks()
table = pd.DataFrame(map(counted_registers, benchmarks.values()), list(benchmarks), ["words", "predicted"])
with ThreadPoolExecutor(2) as pool:
    table["measured"] = list(pool.map(compiled_registers, benchmarks.values()))
print(table.sort_values("measured").to_string(float_format="%.0f"))
table = table.clip(lower=FREE_REGISTERS)
constant = error_factor(table.assign(predicted=table.measured.median()))
print(f"Error factor {error_factor(table):.2f}, and {constant:.2f} for a constant.")
print(f"{(table.measured > FREE_REGISTERS).sum()} of {len(table)} need more than {FREE_REGISTERS}.")
