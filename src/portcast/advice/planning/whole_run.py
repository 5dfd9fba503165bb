"""The forecast of a whole run whose kernels and copies are given, as those of a patch are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from portcast.advice.planning.costs import Costs
from portcast.advice.planning.interval import speedup_interval
from portcast.advice.result import Seconds
from portcast.advice.transfers.coherence import Copy
from portcast.forecast import Forecast

# These are judgements, not measurements; the manual gives the reasons.
PAGE_BYTES, FAULT_BYTES = 64 << 10, 2 << 20  # the least that migrates, and the most that one fault moves
MIGRATION_SLOWER, MIGRATION_DOUBT = 2.0, 4.0


class WholeRun(NamedTuple):
    speedup: float
    low: float
    high: float
    seconds: Seconds


def _migrations(costs: Costs, plan: frozenset[int]) -> Iterator[Copy]:
    """Pages move when the other side uses them, so they cross where the advice's own copies would."""
    for copy in (one for array in costs.arrays(plan) for one in costs.moved(array, plan).copies if one.times):
        size = max(PAGE_BYTES, copy.total_bytes / copy.times)
        yield copy._replace(times=copy.times * max(1, size / FAULT_BYTES), total_bytes=copy.times * size)


def forecast_run(
    costs: Costs,
    nest_ids: Sequence[int],
    forecasts: Sequence[Forecast],
    copies: Iterable[Copy],
    *,
    more_launches: float,
    is_unified: bool,
) -> WholeRun:
    """`more_launches` is a share of the forecasts' own. With unified memory, pages move beside `copies`."""
    program, link = costs.program, costs.link
    if not nest_ids:
        return WholeRun(1, 1, 1, costs.timing(frozenset()))
    launches = sum(one.seconds * one.shares.get("launches", 0) for one in forecasts)
    transfers = sum(map(link.seconds, copies))
    if is_unified and not link.shares_memory:
        known = frozenset(nest_ids).intersection(program.kernels)
        transfers += MIGRATION_SLOWER * sum(map(link.seconds, _migrations(costs, known)))
        link = replace(link, slower=MIGRATION_DOUBT, faster=MIGRATION_SLOWER)
    timing = Seconds(
        host=program.host_seconds(nest_ids),
        kernels=sum(one.seconds for one in forecasts) - launches,
        launches=launches * (1 + more_launches),
        transfers=transfers,
    )
    low, high = speedup_interval(program, timing, [(one.seconds, one.high) for one in forecasts], link)
    return WholeRun(program.seconds / timing.total, low, high, timing)
