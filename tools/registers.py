"""The registers that a profile implies, beside those that ptxas gives the same kernel. It needs no GPU."""

import re
import subprocess
from pathlib import Path

from portcast.forecast.registers import MOST_REGISTERS, wanted_registers
from portcast.studies.common.profiles import PROFILES
from portcast.studies.common.work import timed_work
from portcast.suite.catalogue import BENCHMARKS, Benchmark


def compiled_registers(benchmark: Benchmark) -> int:
    """Those of its largest kernel for an H100, and one more for each word that it spills."""
    flags = ["-O3", "-arch=sm_90", "--extended-lambda", "-DBENCH_CUDA", "-Xptxas=-v", f"-I{BENCHMARKS}"]
    command = ["nvcc", *flags, "-x", "cu", "-cubin", "-o", "/dev/null", str(benchmark.path)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    kernels = re.findall(r"(\d+) bytes stack frame.*\n.*Used (\d+) registers", report)
    return max(int(used) + int(frame) // 4 * (int(used) == MOST_REGISTERS) for frame, used in kernels)


def counted_registers(benchmark: Benchmark, folder: Path = PROFILES) -> tuple[float, float]:
    """The live words of its largest kernel, and the registers that the model makes of them."""
    [work] = timed_work(benchmark, benchmark.profile_sizes[-1:], folder)
    words = max(kernel.live_words for kernel in work.kernels)
    return words, float(wanted_registers(words))
