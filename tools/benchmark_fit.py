"""Time `portcast fit` on generated tables, against its targets for two cores.

    python tools/benchmark_fit.py [ROWS]...

The tables come from a formula, so they show the command's cost and nothing about any real program.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

TARGETS = {1000: (8, np.nan), 250_000: (180, 2.0)}  # seconds, gigabytes


def write_runs(path: Path, rows: int) -> None:
    generator = np.random.default_rng(0)
    runs = pd.DataFrame({side: generator.integers(16, 2048, rows) for side in ("nx", "ny", "nz")})
    runs["tile"] = 2 ** generator.integers(2, 9, rows)
    runs["threads"] = generator.integers(1, 65, rows)
    runs["unroll"] = generator.integers(1, 9, rows)
    runs["layout"] = generator.choice(["rows", "columns", "tiles", "morton"], rows)
    runs["schedule"] = generator.choice(["static", "dynamic", "guided"], rows)
    cells = runs.nx * runs.ny * runs.nz
    per_cell = (1 + 0.1 * np.log2(runs.tile / 32) ** 2) * np.where(cells > 1e8, 1.6, 1)
    per_cell *= np.where(runs.layout == "columns", 1 + runs.nx / 1024, 1)
    runs["seconds"] = 1e-9 * cells * per_cell * (0.03 + 1 / runs.threads) * generator.lognormal(0, 0.03, rows)
    runs.to_csv(path, index=False)


def resident_bytes(process: int) -> int:
    """Of a process and all below it, since the folds run in workers. A shared page counts once."""
    with suppress(OSError, ValueError):
        fields = Path(f"/proc/{process}/smaps_rollup").read_text().split()
        own = 1024 * int(fields[fields.index("Pss:") + 1])
        lists = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(resident_bytes(int(child)) for path in lists for child in path.read_text().split())
    return 0


def benchmark(rows: int, folder: Path) -> dict[str, float]:
    table, result = folder / "runs.csv", folder / "fit.json"
    write_runs(table, rows)
    command = [sys.executable, "-m", "portcast", "fit", str(table), "--target", "seconds", "--json"]
    start, before, peak_bytes = time.perf_counter(), os.times(), 0
    with result.open("w") as output, subprocess.Popen(command, stdout=output) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, resident_bytes(process.pid))
            time.sleep(0.1)
    seconds, after = time.perf_counter() - start, os.times()
    if process.returncode:
        sys.exit(process.returncode)
    target_seconds, target_gigabytes = TARGETS.get(rows, (np.nan, np.nan))
    return {
        "rows": rows,
        "seconds": seconds,
        "of target time": seconds / target_seconds,
        "CPU seconds": sum(after[2:4]) - sum(before[2:4]),
        "peak GB": peak_bytes / 1e9,
        "of target memory": peak_bytes / 1e9 / target_gigabytes,
        "median error (%)": 100 * json.loads(result.read_text())["models"]["portcast"]["median_error"],
    }


if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        lines = [benchmark(rows, Path(scratch)) for rows in list(map(int, sys.argv[1:])) or TARGETS]
    print(pd.DataFrame(lines).to_string(index=False, float_format="{:.2f}".format, na_rep=""))
