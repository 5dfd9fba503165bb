"""The 90% interval of a whole run's speedup, from the doubts of its parts."""

import math
from collections.abc import Sequence

from portcast.advice.planning.program import Program
from portcast.advice.result import Seconds
from portcast.advice.transfers.link import Link

Z_90 = 1.645
# Doubts, as factors at the ends of a 90% interval. They are judgements; see docs/contributing/forecast.md.
BASELINE = 1.15  # of the one-core time, which is one run
HOST_CODE = 1.3  # of the host's remainder, whose data no longer waits in its cache


def sampling_doubt(host_seconds: float, seconds: float, sample_seconds: float) -> float:
    """The binomial error of the host's time, in seconds. Wilson's second term bounds a count of zero."""
    spread = math.sqrt(sample_seconds * host_seconds * max(0, 1 - host_seconds / seconds))
    return Z_90 * spread + Z_90**2 * sample_seconds


def doubts(
    timing: Seconds,
    kernels: Sequence[tuple[float, float]],
    link: Link,
    sampling_seconds: float = 0,
    *,
    timed_port: bool = False,
) -> tuple[float, float]:
    """How many times lower, and higher, the speedup may be. Each kernel has its seconds and their high end.

    Kernels share one fit, so their errors add. Kernels, copies, the host's time and the baseline err
    independently. `timed_port` leaves out the baseline, which a validation knows.
    """
    baseline = 0 if timed_port else math.log(BASELINE)
    factors = [(seconds, high / seconds) for seconds, high in kernels]
    longer = math.hypot(
        sum(seconds * (factor - 1) for seconds, factor in factors),
        timing.transfers * (link.slower - 1),
        timing.host * (HOST_CODE - 1),
        sampling_seconds,
    )
    shorter = math.hypot(
        sum(seconds * (1 - 1 / factor) for seconds, factor in factors),
        timing.transfers * (1 - 1 / link.faster),
        min(sampling_seconds, timing.host / 2),
    )
    # A slow profiling run lengthens the host's remainder too, so only the device's share feels it.
    baseline *= 1 - timing.host / timing.total
    down = math.hypot(math.log1p(longer / timing.total), baseline)
    up = math.hypot(math.log1p(-shorter / timing.total), baseline)
    return math.exp(down), math.exp(up)


def speedup_interval(
    program: Program, timing: Seconds, kernels: Sequence[tuple[float, float]], link: Link
) -> tuple[float, float]:
    """The 90% interval of a run that takes `timing`, cut at the Amdahl ceiling."""
    speedup = program.seconds / timing.total
    sampling = sampling_doubt(timing.host, program.seconds, program.sample_seconds)
    slower, faster = doubts(timing, kernels, link, sampling)
    return speedup / slower, max(speedup, min(speedup * faster, program.amdahl_ceiling))


def widened(speedup: float, low: float, high: float, factor: float) -> tuple[float, float]:
    """An interval with one more independent doubt."""
    down, up = (math.hypot(math.log(ratio), math.log(factor)) for ratio in (speedup / low, high / speedup))
    return (speedup / math.exp(down), speedup * math.exp(up)) if factor > 1 else (low, high)
