"""The geometry of the page's three charts, which the template draws as SVG.

Matplotlib would take longer to load than all of the advice takes.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from portcast.advice.result import Advice, DeviceAdvice
from portcast.advice.text.units import duration, times
from portcast.devices import DataSheet

Drawing = dict[str, Any]
LEFT, RIGHT = 110, 610  # of the plot, in a drawing 720 wide
ROW = 26
MOST_POINTS = 9


@dataclass(frozen=True)
class LogAxis:
    least: int  # powers of ten
    most: int
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float) -> "LogAxis":
        logs = [math.log10(value) for value in values]
        least = math.floor(min(logs))
        return cls(least, max(least + 1, math.ceil(max(logs))), start, end)

    def __call__(self, value: float) -> float:
        part = (math.log10(value) - self.least) / (self.most - self.least)
        return round(self.start + part * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        step = math.ceil((self.most - self.least) / 8)
        values = [10.0**power for power in range(self.least, self.most + 1, step)]
        return [(self(value), f"{value:,g}") for value in values]


def speedups(advice: Advice) -> Drawing:
    """Each device's interval, against its rival, beside the bar that a port must clear."""
    bar = advice.margin
    ends = [end for device in advice.devices.values() for end in (device.low_baseline, device.high_baseline)]
    x = LogAxis.over([1, bar, *ends], LEFT, RIGHT)
    rows = [
        {
            "name": name,
            "y": ROW * (row + 1.5),
            "low": x(device.low_baseline),
            "x": x(device.speedup_baseline),
            "high": x(device.high_baseline),
            "label": times(device.speedup_baseline),
        }
        for row, (name, device) in enumerate(advice.devices.items())
    ]
    return {
        "rows": rows,
        "ticks": x.ticks,
        "bottom": ROW * (len(rows) + 1),
        "rival": x(1),
        "bar": x(bar),
    }


def breakdown(advice: Advice, name: str) -> list[Drawing]:
    """The run before and after the port on one scale, then the ported run magnified."""
    after, before = dict(advice.devices[name].seconds), advice.profile.cpu_seconds
    total = sum(after.values())
    bars = [
        ("One core", {"host": after["host"], "loops": before - after["host"]}, before),
        ("All cores", {"threaded": advice.all_cores.seconds}, before),
        ("Ported", after, before),
        ("Ported, zoomed", after, total),
    ]
    drawn = []
    for row, (label, parts, full_seconds) in enumerate(bars):
        x, pieces = float(LEFT), []
        for part, seconds in parts.items():
            width = (RIGHT - LEFT) * seconds / full_seconds
            pieces.append(
                {"part": part, "x": round(x, 1), "width": round(width, 1), "time": duration(seconds)}
            )
            x += width
        time = duration(sum(parts.values()))
        drawn.append({"label": label, "y": 32 * row + 4, "pieces": pieces, "end": round(x, 1), "time": time})
    return drawn


def roofline(device: DeviceAdvice, sheet: DataSheet) -> Drawing | None:
    """The hottest kernels that do floating-point work, under the data sheet's roofs."""
    loops = [loop for loop in device.offloaded if loop.flops and loop.bytes][:MOST_POINTS]
    if not loops:
        return None
    bandwidth = sheet.memory_bytes_per_second / 1e9
    peaks = {"fp32": sheet.fp32_flops_per_second / 1e9, "fp64": sheet.fp64_flops_per_second / 1e9}
    points = [(loop.flops / loop.bytes, loop.flops / loop.kernel_seconds / 1e9) for loop in loops]
    ridges = [peak / bandwidth for peak in peaks.values()]
    x = LogAxis.over([min(ridges) / 2, 3 * max(ridges), *(point[0] for point in points)], LEFT, RIGHT)
    start = 10.0**x.least
    y = LogAxis.over([bandwidth * start, *peaks.values(), *(point[1] for point in points)], 290, 15)
    return {
        "x_ticks": x.ticks,
        "y_ticks": y.ticks,
        "roofs": [
            {
                "name": name,
                "y": y(peak),
                "path": f"{LEFT},{y(bandwidth * start)} {x(peak / bandwidth)},{y(peak)} {RIGHT},{y(peak)}",
            }
            for name, peak in peaks.items()
        ],
        "points": [
            {"x": x(across), "y": y(up), "place": loop.place, "precision": "fp64" if loop.fp64 else "fp32"}
            for loop, (across, up) in zip(loops, points, strict=True)
        ],
    }
