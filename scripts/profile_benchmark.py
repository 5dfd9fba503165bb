"""Profile benchmarks. Arguments: the compiler, the harness, `speedup.check_accesses`, and their sources."""

import sys
from pathlib import Path

from portcast.errors import exit_on_error
from portcast.studies.speedup.profiling import profile_benchmark
from portcast.suite.catalogue import read_benchmark

with exit_on_error():
    compiler, harness, check_accesses, *sources = sys.argv[1:]
    for source in sources:
        profile_benchmark(read_benchmark(Path(source)), compiler, Path(harness), float(check_accesses))
