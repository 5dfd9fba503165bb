"""What the time models know of a loop nest: the features of its straightforward port."""

import math
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, Self, get_args

from portcast.devices.device import WARP
from portcast.forecast.instructions import instruction_columns
from portcast.forecast.traffic import Traffic, traffic_columns

MappingKind = Literal["plain", "collapse", "interchange", "split", "teams"]  # of a mapping
FORMS: tuple[MappingKind, ...] = get_args(MappingKind)
BLOCK_THREADS = 256  # unless a port says otherwise


@dataclass(frozen=True)
class Kernel:
    """A nest under one mapping of its iterations to threads.

    All but `launches` describes one mean launch. For a what-if, use `dataclasses.replace` or a method below.
    """

    launches: float
    threads: float
    trips: float = 1.0  # sequential trips of a thread's innermost loops
    loading_trips: float = 0.0  # a thread's trips that load, where the next trip's loads need not wait
    chained_trips: float = 0.0  # a thread's trips that load, in a loop whose next trip depends on them
    missing_share: float = 0.0  # of the trips that load, those that reach a sector new to the thread
    index_divisions: float = 0.0  # that recover the counters of collapsed loops from a thread's number
    bytes_in: float = 0.0  # distinct
    bytes_out: float = 0.0
    bytes_between: float = 0.0  # unused bytes that share a sector with used ones
    fp32_add: float = 0.0
    fp32_mul: float = 0.0
    fp32_div: float = 0.0
    fp32_special: float = 0.0
    fp64_add: float = 0.0
    fp64_mul: float = 0.0
    fp64_div: float = 0.0
    fp64_special: float = 0.0
    fp_other: float = 0.0
    integer: float = 0.0
    integer_div: float = 0.0
    branches: float = 0.0
    reductions: float = 0.0  # values that a tree combines over all threads
    scans: float = 0.0  # 1 for a prefix sum or a compaction
    divergence: float = 0.0  # share of branches that go the other way in the neighbouring thread
    masked: float = 0.0  # operations that a thread sits out while its warp runs them, for each that it runs
    imbalance: float = 1.0  # the longest thread of a warp over the mean one
    teams: float = 0.0  # if the mapping has them
    lanes: tuple[tuple[float, float], ...] = ()  # each part of a team's work: its share, and its busy lanes
    barriers: float = 0.0  # times that a team's lanes wait for each other, over all teams
    team_sums: float = 0.0  # values that a team's lanes combine, over all teams
    live_words: float = 0.0  # the most 32-bit words that a thread holds at once
    block_threads: float = BLOCK_THREADS
    kinds: tuple[tuple[str, float], ...] = ()  # shares of the counts above, as in a profile
    fast_maths: bool = False
    retries_atomics: bool = False  # an atomic addition of reals is a loop that compares and swaps
    form: MappingKind = "plain"
    # Whether threads stride over the iterations, as those of directives and of our layer do. If not, the grid
    # has the shape of the nest, and each iteration of a reduction enters the tree.
    strides: bool = True
    traffic: tuple[Traffic, ...] = ()

    @property
    def flops(self) -> float:
        return self.fp32_add + self.fp32_mul + self.fp32_div + self.fp64_add + self.fp64_mul + self.fp64_div

    def coalesced(self) -> Self:
        """As if every strided access were contiguous across threads."""
        traffic = [replace(one, step_bytes=one.size_bytes) if one.strided else one for one in self.traffic]
        return replace(self, traffic=tuple(traffic), bytes_between=0.0)

    def in_fp32(self) -> Self:
        """As if fp64 arithmetic were done in fp32, on data stored as it is now."""
        moved: dict[str, float] = {}
        for operation in ("add", "mul", "div", "special"):
            narrow, wide = f"fp32_{operation}", f"fp64_{operation}"
            moved |= {narrow: getattr(self, narrow) + getattr(self, wide), wide: 0.0}
        kinds: dict[str, float] = defaultdict(float)
        for kind, share in self.kinds:
            name = kind.partition("/")[0]
            whole = moved.get(name.replace("fp64", "fp32"))
            kinds[kind.replace("fp64", "fp32")] += share * getattr(self, name) / whole if whole else share
        return replace(self, kinds=tuple(kinds.items()), **moved)  # type: ignore[arg-type]

    def on_fewer_threads(self, most: float) -> Self:
        """The same work, with no more threads than this, which stride over the iterations."""
        turns = max(1, (self.teams * self.block_threads or self.threads) / most)
        return replace(
            self,
            threads=max(1, self.threads / turns),
            trips=self.trips * turns,
            loading_trips=self.loading_trips * turns,
            chained_trips=self.chained_trips * turns,
            teams=self.teams / turns,
        )

    def in_one_thread(self) -> Self:
        """The same work, with no loop made parallel."""
        return replace(
            self,
            threads=1,
            trips=self.trips * self.threads,
            loading_trips=self.loading_trips * self.threads,
            chained_trips=self.chained_trips * self.threads,
            teams=0,
            lanes=(),
            barriers=0,
            team_sums=0,
        )

    def columns(self, warp: int = WARP) -> dict[str, float]:
        """The kernel as plain numbers, with its traffic summed over warps of this many threads."""
        if warp not in self._columns:
            self._columns[warp] = self._summed(warp)
        return dict(self._columns[warp])

    @cached_property
    def _columns(self) -> dict[int, dict[str, float]]:
        return {}

    def _summed(self, warp: int) -> dict[str, float]:
        plain = {name: getattr(self, name) for name in _NUMBERS}
        warps = sum(share * math.ceil(lanes / warp) / lanes for share, lanes in self.lanes)
        return {
            **plain,
            **instruction_columns(plain, dict(self.kinds), warp, self.fast_maths),
            **traffic_columns(self.traffic, warp),
            "form": FORMS.index(self.form),
            "strides": self.strides,
            "retries_atomics": self.retries_atomics,
            "idle_lanes": warp * warps or 1,
        }


_NUMBERS = [field.name for field in fields(Kernel) if field.type is float]
