"""How a kernel's time and power follow the clocks, from one profile. See docs/contributing/studies.md.

A *case* is a kernel profiled at one clock setting, asked about at another. Its columns:

- `profile_seconds`, and `dram` and `sm`, the shares of peak that the profile found;
- `profile_core_mhz`, `profile_memory_mhz`, and the `core_mhz` and `memory_mhz` in question;
- the card's `device`, `base_core_mhz`, `base_memory_mhz`, `top_core_mhz` and `board_watts`.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from scipy.special import expit

from portcast.clocks.pooled_fit import ClockLaw, ClockPrior, Columns
from portcast.schema import Settings
from portcast.stats.encoding import Floats

SUSTAINED_SHARE = 0.9  # of the DRAM's peak; streaming kernels reach about this
TYPICAL_SM_SHARE = 0.4  # only centres the coefficients


def _time_ratio(fitted: Mapping[str, Floats], case: Columns) -> Floats:
    """The smooth maximum of a core term and a DRAM term, over its value at the profile's clocks."""
    before, after = np.log(case["profile_core"]), np.log(case["core"])
    core = np.exp(
        fitted["core_exponent"] * (before - after) + fitted["core_curvature"] * (after**2 - before**2)
    )
    memory = (case["profile_memory"] / case["memory"]) ** fitted["memory_exponent"]
    busy = case["sm"] - TYPICAL_SM_SHARE
    dram_term = (case["dram"] + 1e-3) / SUSTAINED_SHARE
    # DRAM traffic crosses the L2 cache, which follows the core clock, so even a pure copy has a core term.
    crossing = np.exp(fitted["crossing"]) * dram_term * case["profile_memory"] / case["profile_core"]
    core_term = (np.exp(fitted["core"] + fitted["core_by_sm"] * busy) ** 8 + crossing**8) ** (1 / 8)
    # The part of the core term that is spent waiting for DRAM, below saturation.
    waiting = expit(fitted["wait"] + fitted["wait_by_dram"] * np.log(dram_term) + fitted["wait_by_sm"] * busy)
    sharpness = np.exp(fitted["sharpness"])
    core_weight = expit(sharpness * np.log(core_term / dram_term))
    stalled = (1 - waiting) * core + waiting * memory
    return np.asarray(
        (core_weight * stalled**sharpness + (1 - core_weight) * memory**sharpness) ** (1 / sharpness)
    )


def _board_share(fitted: Mapping[str, Floats], case: Columns) -> Floats:
    """Power over the board's limit: voltage squared times the rate of work on the chip, plus the memory's."""
    clock = case["core"] / case["top"]
    # Voltage is flat up to a knee and then rises with the clock.
    above_knee = np.logaddexp(0, 20 * (clock - fitted["knee"])) / 20
    voltage_squared = np.exp(fitted["voltage"] * above_knee)
    sm_rate = case["sm"] * case["profile_core"] / case["top"] / case["time_ratio"]
    dram_rate = case["dram"] * case["profile_memory"] / case["time_ratio"]
    parts = {
        "idle": 1,
        "leakage": voltage_squared,
        "core_clock": voltage_squared * clock,
        "sm_work": voltage_squared * sm_rate,
        "cache_work": voltage_squared * dram_rate,
        "memory_clock": case["memory"],
        "dram_work": dram_rate,
    }
    return np.asarray(sum(np.exp(fitted[name]) * part for name, part in parts.items()))


TIME = ClockLaw(
    _time_ratio,
    {
        "core_exponent": ClockPrior(1, 0.05),
        "core_curvature": ClockPrior(0, 0.05),
        "memory_exponent": ClockPrior(1, 0.05),
        "core": ClockPrior(-0.25, 0.3),
        "core_by_sm": ClockPrior(0.5, 0.3),
        "crossing": ClockPrior(-0.4, 0.5),
        "wait": ClockPrior(-1.5, 1),
        "wait_by_dram": ClockPrior(1, 0.5),
        "wait_by_sm": ClockPrior(-2, 1),
        "sharpness": ClockPrior(2.5, 1),
    },
    stiffness=1e-3,
)
POWER = ClockLaw(
    _board_share,
    {"knee": ClockPrior(0.7, 0.2), "voltage": ClockPrior(1.5, 2)}
    | dict.fromkeys(
        ["idle", "leakage", "core_clock", "sm_work", "cache_work", "memory_clock", "dram_work"],
        ClockPrior(-2.5, 1),
    ),
    stiffness=1e-3,
)


def law_columns(cases: pd.DataFrame) -> dict[str, Floats]:
    """What the laws read: shares of peak, and clocks over the card's base clocks."""
    columns = {
        "dram": cases.dram,
        "sm": cases.sm,
        "profile_core": cases.profile_core_mhz / cases.base_core_mhz,
        "profile_memory": cases.profile_memory_mhz / cases.base_memory_mhz,
        "core": cases.core_mhz / cases.base_core_mhz,
        "memory": cases.memory_mhz / cases.base_memory_mhz,
        "top": cases.top_core_mhz / cases.base_core_mhz,
    }
    return {name: values.to_numpy(float) for name, values in columns.items()}


def clock_distance(columns: Columns) -> Floats:
    """How far a case lies from its profile. Errors grow in proportion."""
    core, memory = (np.log(columns[name] / columns[f"profile_{name}"]) for name in ("core", "memory"))
    return np.asarray(np.abs(core) + np.abs(memory))


class FittedPower(Settings):
    law: dict[str, float]
    # The log of the energy that the smooth laws leave unexplained: real voltage rises in steps.
    by_core_mhz: dict[int, float] = Field(min_length=1)


class FittedCard(Settings):
    """One measured card: its coefficients, the clocks that they refer to, and the range of the fit."""

    base_core_mhz: PositiveInt
    base_memory_mhz: PositiveInt
    top_core_mhz: PositiveInt
    lowest_core_mhz: PositiveInt
    board_watts: PositiveFloat | None
    kernels: PositiveInt
    time: dict[str, float]
    power: FittedPower | None  # None where power was not measured
    error_per_distance: float | None  # the 90th percentile, for a kernel that was held out

    @model_validator(mode="after")
    def _matches_the_laws(self) -> Self:
        if self.time.keys() != TIME.priors.keys() or (
            self.power and self.power.law.keys() != POWER.priors.keys()
        ):
            raise ValueError("its coefficients are not those of this release's model")
        return self


class FittedClocks(Settings):
    """A card that was not measured gets the geometric mean of what the measured ones would do."""

    cards: dict[str, FittedCard] = Field(min_length=1)
    error_per_distance: float | None  # the 90th percentile, for a card that was held out

    def predict(self, cases: pd.DataFrame) -> pd.DataFrame:
        """`seconds` with its 90% interval `low` to `high`, and `board_share`: power over `board_watts`."""
        parts = [self._predict_card(str(device), rows) for device, rows in cases.groupby("device")]
        return pd.concat(parts).loc[cases.index]

    def _predict_card(self, device: str, cases: pd.DataFrame) -> pd.DataFrame:
        own = self.cards.get(device)
        columns = law_columns(cases)
        ratio = _mean(TIME, [own.time] if own else [card.time for card in self.cards.values()], columns)
        error = (own or self).error_per_distance
        width = np.exp((np.nan if error is None else error) * clock_distance(columns))
        seconds = cases.profile_seconds * ratio
        columns["time_ratio"] = ratio
        if own and own.power:
            steps = np.interp(cases.core_mhz, *np.array(sorted(own.power.by_core_mhz.items())).T)
            share = _mean(POWER, [own.power.law], columns) * np.exp(steps)
        else:
            powers = [card.power.law for card in self.cards.values() if card.power]
            share = _mean(POWER, powers, columns) if powers else np.full(len(cases), np.nan)
        return pd.DataFrame(
            {"seconds": seconds, "low": seconds / width, "high": seconds * width, "board_share": share}
        )


def _mean(law: ClockLaw, cards: list[dict[str, float]], columns: Columns) -> Floats:
    logs = [np.log(law.evaluate(np.array([card[name] for name in law.priors]), columns)) for card in cards]
    return np.asarray(np.exp(np.mean(logs, axis=0)))
