"""How much of the machine other programs took while a sweep's command ran.

The command is any program, whose threads cannot be followed. So this compares the processors' counters in
/proc/stat (proc_stat(5)) with the CPU time of this process and its children.
"""

import os
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
SHORTEST_WINDOW_SECONDS = 25 * TICK_SECONDS
SPARE_PROCESSORS = 0.5  # with this many idle on average, the command did not have to compete
LEAST_OWN_PROCESSORS = 0.02  # a command that uses less only waits for the work, as a container's client does


class Usage(NamedTuple):
    """Running totals in seconds. `busy` and `idle` are sums over the processors that this process may use."""

    wall: float
    busy: float
    idle: float
    sweep: float
    commands: float


def read_usage() -> Usage:
    names = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    busy = idle = 0
    stat = Path("/proc/stat")
    for name, *ticks in map(str.split, stat.read_text().splitlines() if stat.exists() else []):
        if name in names:
            user, nice, system, asleep, in_io, _, _, stolen = map(int, ticks[:8])
            busy += user + nice + system + stolen
            idle += asleep + in_io
    own = os.times()
    commands = own.children_user + own.children_system
    return Usage(time.monotonic(), busy * TICK_SECONDS, idle * TICK_SECONDS, own.user + own.system, commands)


def busy_share(before: Usage, after: Usage, processors: int) -> float:
    """The share of the processors that other programs took, or zero if the command did not compete."""
    spent = Usage(*(end - start for start, end in zip(before, after, strict=True)))
    if spent.idle >= SPARE_PROCESSORS * spent.wall or spent.commands < LEAST_OWN_PROCESSORS * spent.wall:
        return 0
    rounding = (processors + 1) * TICK_SECONDS
    return min(1, max(0, spent.busy - spent.sweep - spent.commands - rounding) / (processors * spent.wall))


class Competition:
    """The counters move in ticks, so a short run is judged together with those just before it."""

    def __init__(self) -> None:
        self._readings = deque([read_usage()])

    def share_of_last_run(self) -> float:
        now = read_usage()
        while len(self._readings) > 1 and now.wall - self._readings[1].wall >= SHORTEST_WINDOW_SECONDS:
            self._readings.popleft()
        self._readings.append(now)
        return round(busy_share(self._readings[0], now, len(os.sched_getaffinity(0))), 3)
