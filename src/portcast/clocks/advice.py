"""Time and energy of a profiled run at each clock setting, and the setting to choose."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from portcast.clocks.counters import launch_counters, skipped_launches
from portcast.clocks.laws import FittedCard, FittedClocks
from portcast.clocks.ncu import CountedLaunch, read_launches
from portcast.clocks.nvml import ClockSetting
from portcast.clocks.settings import (
    LOWEST_CORE_SHARE,
    commands,
    compute_capability,
    device_settings,
    require_nvidia,
    working_settings,
)
from portcast.devices import Clocks, Device
from portcast.errors import InputError

FORMAT = 1
SHORT_SECONDS = 20e-6  # half of the shortest kernel that the shipped model was fitted on
FEW_KERNELS = 10
TRANSFER = "The model was fitted on nvprof counters. Its transfer to Nsight Compute's metrics is unvalidated."

Basis = Literal["measured", "extrapolated"]


class SettingForecast(BaseModel):
    """One setting. `low` to `high` is the time's 90% interval; percentages are against the base."""

    core_mhz: int
    memory_mhz: int
    seconds: float
    low: float | None
    high: float | None
    joules: float | None  # None where the card's power limit is unknown
    slowdown_percent: float
    energy_saving_percent: float


class ClockCommands(SettingForecast):
    command: str
    undo: str
    slurm: str


class Work(BaseModel):
    """A kernel's launches, or all of the run's."""

    name: str
    launches: int
    profiled_seconds: float
    dram_percent: float
    core_percent: float  # the busier of SM and L1
    recommended: ClockCommands
    settings: list[SettingForecast]


class ClockAdvice(BaseModel):
    format: int = FORMAT
    device: str
    basis: Basis
    energy_basis: Basis
    base_core_mhz: int
    base_memory_mhz: int
    max_slowdown_percent: float | None
    run: Work
    kernels: list[Work]
    warnings: list[str]


def advise(
    path: Path, device: Device, fitted: FittedClocks, max_slowdown_percent: float | None
) -> ClockAdvice:
    require_nvidia(device)
    launches = read_launches(path)
    clocks, listed = device_settings(device)
    card = fitted.cards.get(device.name)
    if not any(each.power for each in fitted.cards.values()):
        raise InputError("this calibration holds no card with measured power, so it cannot choose clocks")
    base = ClockSetting(clocks.base_core_mhz, clocks.base_memory_mhz)
    settings = working_settings(listed, base)
    several_memory_clocks = len(set(clocks.memory_mhz)) > 1
    bytes_per_memory_cycle = device.data_sheet.memory_bytes_per_second / (max(clocks.memory_mhz) * 1e6)
    counters = launch_counters(
        path, launches, None if several_memory_clocks else base.memory_mhz, bytes_per_memory_cycle
    )

    # A card's own coefficients refer to the clocks and the board that they were measured on.
    reference = card or clocks
    cases = (
        _alike(counters)
        .merge(pd.DataFrame(settings), how="cross")
        .assign(
            device=device.name,
            base_core_mhz=reference.base_core_mhz,
            base_memory_mhz=reference.base_memory_mhz,
            top_core_mhz=card.top_core_mhz if card else max(clocks.core_mhz),
        )
    )
    forecast = fitted.predict(cases)
    forecast["energy"] = forecast.seconds * forecast.pop("board_share")
    forecast[["kernel", *ClockSetting._fields]] = cases[["kernel", *ClockSetting._fields]]

    def work(name: str, profiled: pd.DataFrame, rows: pd.DataFrame) -> Work:
        outcomes = _outcomes(rows, base, reference.board_watts)
        limit = np.inf if max_slowdown_percent is None else max_slowdown_percent
        best = max(
            (each for each in outcomes if each.slowdown_percent <= limit),
            key=lambda each: each.energy_saving_percent,
        )
        how = commands(device, ClockSetting(best.core_mhz, best.memory_mhz), several_memory_clocks)
        return Work(
            name=name,
            launches=len(profiled),
            profiled_seconds=profiled.seconds.sum(),
            dram_percent=100 * np.average(profiled.dram, weights=profiled.seconds),
            core_percent=100 * np.average(profiled.sm, weights=profiled.seconds),
            recommended=ClockCommands(**dict(best), **how),
            settings=outcomes,
        )

    by_kernel = forecast.groupby("kernel")
    kernels = [work(str(name), rows, by_kernel.get_group(name)) for name, rows in counters.groupby("kernel")]
    return ClockAdvice(
        device=device.name,
        basis="measured" if card else "extrapolated",
        energy_basis="measured" if card and card.power else "extrapolated",
        base_core_mhz=base.core_mhz,
        base_memory_mhz=base.memory_mhz,
        max_slowdown_percent=max_slowdown_percent,
        run=work("whole run", counters, forecast),
        kernels=sorted(kernels, key=lambda kernel: -kernel.profiled_seconds),
        warnings=_warnings(device, clocks, card, launches, counters, settings),
    )


def _alike(counters: pd.DataFrame) -> pd.DataFrame:
    """Launches of a kernel that agree to a percent, as one: a run may have a hundred thousand."""
    rates = counters[["dram", "sm", "core_mhz", "memory_mhz"]]
    steps = (rates[["dram", "sm"]].join(np.log(rates[["core_mhz", "memory_mhz"]])) * 100).round()
    keys = [counters.kernel, *(steps[name] for name in steps)]
    sums = rates.mul(counters.seconds, axis=0).assign(seconds=counters.seconds).groupby(keys).sum()
    merged = sums[rates.columns].div(sums.seconds, axis=0).assign(seconds=sums.seconds)
    names = {name: f"profile_{name}" for name in ("seconds", *ClockSetting._fields)}
    return merged.reset_index("kernel").reset_index(drop=True).rename(columns=names)


def _outcomes(rows: pd.DataFrame, base: ClockSetting, board_watts: float | None) -> list[SettingForecast]:
    # The errors of launches on one card are correlated, so the ends of their intervals add.
    totals = rows.groupby(list(ClockSetting._fields))[["seconds", "low", "high", "energy"]].sum(min_count=1)
    at_base = totals.loc[tuple(base)]
    return [
        SettingForecast(
            core_mhz=core,
            memory_mhz=memory,
            seconds=seconds,
            low=None if np.isnan(low) else low,
            high=None if np.isnan(high) else high,
            joules=energy * board_watts if board_watts else None,
            slowdown_percent=100 * (seconds / at_base.seconds - 1),
            energy_saving_percent=100 * (1 - energy / at_base.energy),
        )
        for (core, memory), seconds, low, high, energy in totals.itertuples()
    ]


def _warnings(
    device: Device,
    clocks: Clocks,
    card: FittedCard | None,
    launches: list[CountedLaunch],
    counters: pd.DataFrame,
    settings: list[ClockSetting],
) -> list[str]:
    def time_share(rows: pd.Series) -> float:
        return float(counters.seconds[rows].sum() / counters.seconds.sum())

    warnings = skipped_launches(launches, counters)
    own = compute_capability(device)
    found = {launch.compute_capability for launch in launches if launch.compute_capability}
    if own and (others := sorted(each for each in found if own not in (each, f"{each}.0"))):
        warnings.append(
            f"The profile is from a GPU of compute capability {others[0]!r}, and {device.name} has {own}. "
            "The forecast holds only for the GPU that was profiled."
        )
    core_share = counters.core_mhz / clocks.base_core_mhz
    usual = core_share.between(LOWEST_CORE_SHARE * 0.9, 1.25 * max(clocks.core_mhz) / clocks.base_core_mhz)
    usual &= counters.memory_mhz.between(
        min(each.memory_mhz for each in settings) * 0.8, max(clocks.memory_mhz) * 1.2
    )
    if (share := time_share(~usual)) > 0.05:
        warnings.append(f"{share:.0%} of the time was profiled at clocks far outside those of {device.name}.")
    if card and not all(card.lowest_core_mhz <= each.core_mhz <= card.top_core_mhz for each in settings):
        warnings.append(
            f"Core clocks outside {card.lowest_core_mhz} to {card.top_core_mhz} MHz were not measured."
        )
    if (share := time_share(counters.seconds < SHORT_SECONDS)) > 0.05:
        warnings.append(
            f"{share:.0%} of the time is in launches under {SHORT_SECONDS * 1e6:.0f} us. "
            "Launch overhead, which is not modelled, matters for those."
        )
    if card and card.kernels < FEW_KERNELS:
        warnings.append(f"The fit for {device.name} rests on only {card.kernels} swept kernel(s).")
    if not (card and card.power):
        warnings.append(
            f"The power of {device.name} was not measured, so its energy and best setting are rough. "
            "docs/clocks.md gives the errors, and how to measure a card."
        )
    return [*warnings, TRANSFER]
