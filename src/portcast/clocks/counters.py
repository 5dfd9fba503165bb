"""From Nsight Compute's metrics to what the clock model reads of a launch."""

from pathlib import Path

import pandas as pd

from portcast.clocks.ncu import QUANTITIES, CountedLaunch
from portcast.errors import InputError

NEEDED = ["seconds", "core_hertz", "memory_hertz", "dram", "sm"]
METRICS = ",".join(QUANTITIES[quantity].names[0] for quantity in [*NEEDED, "l1"])
# By default ncu empties the caches before each launch, which the program's own launches do not find empty.
# Running the whole program again for each pass keeps them as they would be.
WARM_CACHES = "--cache-control none --replay-mode application"
COLLECT = (
    f"ncu {WARM_CACHES} --csv --print-units base --log-file profile.csv --metrics {METRICS} PROGRAM ARGS..."
)
# Counters from different replay passes can overshoot their peak a little.
MOST_SHARE = 1.25
PLAUSIBLE_MHZ = (50, 50_000)


def launch_counters(
    path: Path, launches: list[CountedLaunch], only_memory_mhz: int | None, bytes_per_memory_cycle: float
) -> pd.DataFrame:
    """`kernel, seconds, core_mhz, memory_mhz, dram, sm` for each launch; or an error says what to collect.

    Rows are indexed by their place in `launches`. A launch that lacks a metric has none, as long as another
    is whole. `only_memory_mhz` is the memory clock of a card that has just one.
    """
    rows, faults = {}, []
    for place, launch in enumerate(launches):
        values = _completed(launch.values, only_memory_mhz, bytes_per_memory_cycle)
        where = f"{path}: launch {launch.id} ({printable(launch.kernel, 60)})"
        if missing := [QUANTITIES[quantity].names[0] for quantity in NEEDED if quantity not in values]:
            faults.append(f"{where} lacks {', '.join(missing)}")
            continue
        # The model was fitted on the busiest unit, shared memory included, which ncu counts under L1.
        shares = {"dram": values["dram"], "sm": max(values["sm"], values.get("l1", 0))}
        clocks = {"core_mhz": values["core_hertz"] / 1e6, "memory_mhz": values["memory_hertz"] / 1e6}
        if not 0 < values["seconds"] < 1e7:
            raise InputError(f"{where} has a duration of {values['seconds']:g} s")
        if max(shares.values()) > MOST_SHARE:
            raise InputError(
                f"{where} runs at {max(shares.values()):.0%} of a peak. Is --device the GPU that ran it?"
            )
        if odd := [mhz for mhz in clocks.values() if not PLAUSIBLE_MHZ[0] <= mhz <= PLAUSIBLE_MHZ[1]]:
            raise InputError(f"{where} has a clock of {odd[0]:g} MHz, which no GPU runs at. Check its unit.")
        capped = {name: min(share, 1.0) for name, share in shares.items()}
        rows[place] = {"kernel": launch.kernel, "seconds": values["seconds"], **clocks, **capped}
    if not rows:
        raise InputError(f"{faults[0]}. Collect what is needed with:\n  {COLLECT}")
    return pd.DataFrame.from_dict(rows, orient="index")


def skipped_launches(launches: list[CountedLaunch], counters: pd.DataFrame) -> list[str]:
    """A warning that names the launches which `launch_counters` left out, if there are any."""
    skipped = [launch for place, launch in enumerate(launches) if place not in counters.index]
    if not skipped:
        return []
    names = [f"launch {launch.id} ({printable(launch.kernel, 40)})" for launch in skipped[:3]]
    seconds = sum(launch.values.get("seconds", 0) for launch in skipped)
    share = f", at least {seconds / (seconds + counters.seconds.sum()):.0%} of the time" if seconds else ""
    return [
        f"Skipped for missing or n/a metrics: {', '.join(names)}{', ...' if skipped[3:] else ''}. "
        f"The advice leaves out {len(skipped)} of {len(launches)} launches{share}."
    ]


def _completed(
    given: dict[str, float], only_memory_mhz: int | None, bytes_per_memory_cycle: float
) -> dict[str, float]:
    """Derive what is missing from counts, where the file has those instead."""
    values = dict(given)
    if only_memory_mhz:  # ncu's reading is cycles over duration, which is far off for short kernels
        values["memory_hertz"] = only_memory_mhz * 1e6
    if values.get("cycles") and values.get("core_hertz"):
        values.setdefault("seconds", values["cycles"] / values["core_hertz"])
    if values.get("cycles") and values.get("seconds"):
        values.setdefault("core_hertz", values["cycles"] / values["seconds"])
    if "l1_while_active" in values:  # without the two counts of cycles, it stands as an upper bound
        active = (
            values["active_cycles"] / values["cycles"]
            if "active_cycles" in values and values.get("cycles")
            else 1
        )
        values.setdefault("l1", values["l1_while_active"] * min(active, 1))
    if "dram_bytes_read" in values and "dram_bytes_written" in values:
        values.setdefault("dram_bytes", values["dram_bytes_read"] + values["dram_bytes_written"])
    if "dram_bytes" in values and values.get("seconds") and values.get("memory_hertz"):
        peak_bytes = values["seconds"] * values["memory_hertz"] * bytes_per_memory_cycle
        values.setdefault("dram", values["dram_bytes"] / peak_bytes)
    return values


def printable(text: str, most: int) -> str:
    """A name from a file, safe for a terminal and no longer than `most`."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in text[: most + 1])
    return shown if len(shown) <= most else f"{shown[: most - 3]}..."
