"""The table of loops. Each moment of the run is in exactly one row, so its times add up to 100%."""

from typing import NamedTuple

from portcast.advice.result import DeviceAdvice
from portcast.advice.text.units import times

WRAPPER_SHARE = 0.02  # a loop with less time of its own only runs the loops inside it
STEPS = 1000  # times are given to a tenth of a per cent


class LoopRow(NamedTuple):
    file: str  # empty in the last row, which has the rest of the time
    line: int
    function: str
    share: float  # of the time, less the rows inside it
    verdict: str
    speedup: str  # empty if it stays on the CPU
    remark: str
    time: str = ""


def loop_rows(device: DeviceAdvice, most: int | None = None) -> list[LoopRow]:
    """The hottest loops, and then a row for the rest."""
    rows = [
        LoopRow(
            loop.file,
            loop.line,
            loop.function,
            loop.time_share,
            "assumed" if loop.assumed else loop.routine or loop.verdict,
            times(loop.speedup),
            loop.bound_by + ("; moved to keep its data on the device" if loop.speedup < 1 else ""),
        )
        for loop in device.offloaded
    ]
    rows += [
        LoopRow(loop.file, loop.line, loop.function, loop.own_share, loop.verdict, "", loop.why)
        for loop in device.on_host
    ]
    rows.sort(key=lambda row: (not row.speedup and row.share < WRAPPER_SHARE, -row.share))
    if most is not None:
        rows = [row for row in rows if row.speedup or row.share >= WRAPPER_SHARE]
    shown, hidden = rows[:most], rows[most or len(rows) :]
    if not shown:
        return []
    if moved := [row.share for row in hidden if row.speedup]:
        shown.append(
            LoopRow("", 0, "", sum(moved), "", "moves", f"{len(moved)} offloaded; --html lists them")
        )
    rest = max(0, 1 - sum(row.share for row in shown))
    return _with_times([*shown, LoopRow("", 0, "", rest, "", "", "other loops, and code outside loops")])


def _with_times(rows: list[LoopRow]) -> list[LoopRow]:
    """Rounds down, and gives the steps that are left to the rows that lost most."""
    exact = [STEPS * row.share / sum(row.share for row in rows) for row in rows]
    by_loss = sorted(range(len(rows)), key=lambda index: int(exact[index]) - exact[index])
    raised = by_loss[: STEPS - sum(map(int, exact))]
    return [
        row._replace(time=f"{(int(exact[index]) + (index in raised)) / STEPS:.1%}")
        for index, row in enumerate(rows)
    ]
