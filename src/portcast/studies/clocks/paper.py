"""The paper's two protocols, and training on generated kernels under clock scaling."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.svm import SVR

from portcast.clocks.model import KERNEL, ClockModel, at_base, make_cases
from portcast.devices import load_devices
from portcast.stats.validation import Fold, cross_validate, relative_errors
from portcast.studies.clocks.baselines import InverseClock, RatioRegression, boosted_trees, scaling_svr
from portcast.studies.clocks.data import family_folds

LEFT_OUT = [
    "binomialOptions",
    "eigenvalues",
    "stereoDisparity",
    "reduction",
    "matrixMulGlobal",
    "quasirandomGenerator",
]
# The paper's protocols on its own data give these errors, in percent, and with these models.
PAPER_SCALING = {"gtx980": 5.1, "titanx": 2.8, "p100": 6.5}
PAPER_GENERATED = {"gtx980": (16.6, "SVR"), "titanx": (22.9, "SVR"), "p100": (22.1, "boosted trees")}
WARPS_PER_MULTIPROCESSOR = 64
GENERATED_ONLY = "generated only"
_shipped_devices = cache(load_devices)


def percent_error(predictions: pd.DataFrame) -> float:
    return 100 * float(relative_errors(predictions).mean())


def operations(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's seven counts, in warps."""
    warp = rows.device.map(lambda name: _shipped_devices()[name].data_sheet.warp_width)
    return pd.DataFrame(
        {
            "dram_share": rows.dram_read_transactions + rows.dram_write_transactions,
            "l2_share": rows.l2_read_transactions + rows.l2_write_transactions,
            "shared_share": rows.shared_load_transactions + rows.shared_store_transactions,
            "texture_share": rows.tex_cache_transactions,
            "fp32_share": rows.flop_count_sp / warp,
            "fp64_share": rows.flop_count_dp / warp,
            "integer_share": rows.inst_integer / warp,
        }
    )


def paper_features(rows: pd.DataFrame) -> pd.DataFrame:
    counts = operations(rows)
    return counts.div(counts.sum(axis=1), axis=0).assign(occupancy=rows.achieved_occupancy)


def clock_scaling(sweeps: pd.DataFrame, trees: int, seed: int, most_folds: int | None) -> pd.DataFrame:
    """Out-of-fold time over the base time, from counters taken at the clocks in question."""
    parts = []
    for device in PAPER_SCALING:
        rows = sweeps[(sweeps.device == device) & ~sweeps.program.isin(LEFT_OUT)]
        ratio = rows.seconds / rows.program.map(rows[at_base(rows)].set_index("program").seconds)
        features = paper_features(rows).assign(
            core=rows.core_mhz / rows.base_core_mhz, memory=rows.memory_mhz / rows.base_memory_mhz
        )
        found = {
            name: cross_validate(model, features, ratio, family_folds(rows, most_folds))
            for name, model in {"boosted trees": boosted_trees(trees, seed), "SVR": scaling_svr()}.items()
        }
        found["1 / clock"] = found["SVR"].assign(predicted=1 / features.core)
        labels = rows[["device", "program", "core_mhz", "memory_mhz"]]
        parts += [
            labels.assign(model=name).join(each.drop(columns=["low", "high"])) for name, each in found.items()
        ]
    return pd.concat(parts, ignore_index=True)


def scaling_table(predictions: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"device": device, "kernels": rows.program.nunique(), "paper %": PAPER_SCALING[str(device)]}
        | {f"{model} %": percent_error(own) for model, own in rows.groupby("model", sort=False)}
        for device, rows in predictions.groupby("device", sort=False)
    )


def _trainings(rows: pd.DataFrame, most_folds: int) -> Iterator[tuple[str, list[Fold]]]:
    generated = rows.generated.to_numpy(bool)
    both = family_folds(rows, most_folds)
    yield GENERATED_ONLY, [Fold("real kernels", np.flatnonzero(generated), np.flatnonzero(~generated))]
    yield "real only", [fold._replace(train=fold.train[~generated[fold.train]]) for fold in both]
    yield "real and generated", both


def generated_table(kernels: pd.DataFrame, trees: int, seed: int, most_folds: int) -> pd.DataFrame:
    """The error on real kernels of cycles for each round of warps and counted operation, at one setting."""
    models = {
        "SVR": SVR(kernel="poly", degree=3, gamma=2, C=10, epsilon=2),
        "boosted trees": boosted_trees(trees, seed),
        "median": DummyRegressor(strategy="median"),
    }
    lines = []
    for device, (paper, paper_model) in PAPER_GENERATED.items():
        rows = kernels[(kernels.device == device) & ~kernels.program.isin(LEFT_OUT)]
        rounds = rows.warps / (WARPS_PER_MULTIPROCESSOR * rows.multiprocessors * rows.achieved_occupancy)
        cycles = rows.seconds * rows.core_mhz * 1e6 / rounds / (operations(rows).sum(axis=1) / rows.warps)
        for training, folds in _trainings(rows, most_folds):
            found = {
                name: cross_validate(model, paper_features(rows), cycles, folds)
                for name, model in models.items()
            }
            lines.append(
                {"device": device, "trained on": training}
                | {f"{name} %": percent_error(each) for name, each in found.items()}
                | ({"paper %": paper, "paper's model": paper_model} if training == GENERATED_ONLY else {})
            )
    return pd.DataFrame(lines)


def dcgm_table(
    sweeps: pd.DataFrame, activities: list[str], trees: int, seed: int, most_folds: int
) -> pd.DataFrame:
    """The time error on real kernels from their base profile, without the base row."""
    cases = make_cases(sweeps).merge(sweeps[at_base(sweeps)][[*KERNEL, *activities]], on=KERNEL)
    from_base = cases[at_base(cases, "profile_")]
    models: dict[str, tuple[Any, pd.DataFrame]] = {
        "portcast": (ClockModel(interval_for=()), cases),
        "boosted trees": (RatioRegression(boosted_trees(trees, seed), activities), from_base),
        "1 / clock": (InverseClock(), from_base),
    }
    errors: dict[str, dict[str, float]] = {}
    for name, (model, rows) in models.items():
        for training, folds in _trainings(rows, most_folds):
            found = cross_validate(model, rows, rows.seconds, folds)
            scored = found[~at_base(rows.loc[found.index])]
            errors.setdefault(training, {})[f"{name} %"] = percent_error(scored)
    return pd.DataFrame({"trained on": training, **each} for training, each in errors.items())
