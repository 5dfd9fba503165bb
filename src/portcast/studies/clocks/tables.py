"""The tables of time errors and of the energy that the chosen clocks use."""

import pandas as pd

from portcast.clocks.model import KERNEL, SETTING, at_base
from portcast.datasets import nv_dvfs
from portcast.stats.resampling import bootstrap_interval
from portcast.stats.validation import coverage
from portcast.studies.clocks.paper import percent_error
from portcast.studies.clocks.protocol import OURS, scored

CARD = ["dataset", "device"]


def by_card(rows: pd.DataFrame) -> list[tuple[tuple[str, str], pd.DataFrame]]:
    """The published cards in the paper's order, then the store's."""
    order = {(nv_dvfs.NAME, name): place for place, name in enumerate(nv_dvfs.CARDS)}
    return sorted(rows.groupby(CARD), key=lambda card: order.get(card[0], len(order)))


def time_table(forecasts: pd.DataFrame, seed: int) -> pd.DataFrame:
    lines = []
    for (dataset, device), rows in by_card(forecasts):
        errors = {
            f"{model} %": percent_error(own) for model, own in scored(rows).groupby("model", sort=False)
        }
        ours = rows[rows.model == OURS]
        low, high = bootstrap_interval(
            scored(ours)[["program", "measured", "predicted"]], percent_error, "program", seed
        )
        lines.append(
            {
                "data": dataset,
                "device": device,
                "kernels": ours.program.nunique(),
                f"{OURS} %": errors.pop(f"{OURS} %"),
            }
            | {
                "90% range": f"{low:.1f} to {high:.1f}",
                **errors,
                "inside interval %": 100 * coverage(scored(ours)),
            }
            | {"from other clocks %": percent_error(ours[~at_base(ours, "profile_")])}
        )
    return pd.DataFrame(lines)


def energy_rows(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each setting's energy, how far above the kernel's best it lies, and whether the model chose it."""
    rows = forecasts[at_base(forecasts, "profile_")].dropna(subset=["watts", "predicted_watts"])
    rows = rows.assign(
        joules=rows.seconds * rows.watts, predicted_joules=rows.predicted * rows.predicted_watts
    )
    kernels = rows.groupby(KERNEL)
    return rows.assign(
        above_best_percent=100 * (rows.joules / kernels.joules.transform("min") - 1),
        chosen=rows.index.isin(kernels.predicted_joules.idxmin()),
    )


def energy_table(kernel_held_out: pd.DataFrame, card_held_out: pd.DataFrame | None) -> pd.DataFrame:
    def power_error(rows: pd.DataFrame) -> float:
        return 100 * float((rows.predicted_watts / rows.watts - 1).abs().mean())

    unseen = dict(by_card(card_held_out)) if card_held_out is not None else {}
    lines = []
    for card, rows in by_card(kernel_held_out):
        # A setting competes as the fixed one only if every kernel was measured at it.
        fixed = rows.pivot(index="program", columns=SETTING, values="above_best_percent").mean(skipna=False)
        line = {
            "data": card[0],
            "device": card[1],
            f"{OURS} %": rows.above_best_percent[rows.chosen].mean(),
            "best fixed setting %": fixed.min(),
            "base clocks %": rows.above_best_percent[at_base(rows)].mean(),
            "power error %": power_error(rows),
        }
        if (other := unseen.get(card)) is not None:
            line["card held out %"] = other.above_best_percent[other.chosen].mean()
            line["its power error %"] = power_error(other)
        lines.append(line)
    return pd.DataFrame(lines)
