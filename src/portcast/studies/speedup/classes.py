"""The paper's task: is the speedup above a threshold, and of what magnitude is it?"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from portcast.stats.resampling import positions_interval
from portcast.stats.validation import cross_validate
from portcast.studies.speedup.validation import OURS, family_folds, told_apart

MAGNITUDE = "magnitude"
MAGNITUDE_EDGES = (1, 10, 100)
HOST_THRESHOLDS = (1, 1.5, 4, 16)  # all cores of a host never reach those that suit a GPU
FEWEST_ROWS = 5  # on each side of a threshold, for the question to be worth asking
NEIGHBOURS = 3
SHUFFLES = 8
MOST_FOLDS = 10  # of whole families
CLASS_COLUMNS = ["dataset", "device", "task", "model", "fold", "program", "case", "measured", "predicted"]


def easy_features(rows: pd.DataFrame) -> pd.DataFrame:
    """Ratios of counts from an instrumented run, and the time of a plain one."""
    x = pd.DataFrame([work.totals() for work in rows.work], index=rows.index)
    operations = x.flops + x.integer + x.branches + x.accesses + 1
    return pd.DataFrame(
        {
            "CPU time per operation": np.log(rows.cpu_seconds / operations),
            "operations per launch": np.log(operations / x.launches),
            "threads": np.log(x.threads),
            "operations per byte": np.log(operations / (x.bytes + 1)).clip(upper=8),
            "floating-point share": x.flops / operations,
            "memory access share": x.accesses / operations,
            "division and maths share": x.special / operations,
            "uncoalesced share": (x.uncoalesced + x.gathers) / (x.accesses + 1),
            "branch divergence": x.divergence,
            "reduces or scans": (x.reductions + x.scans > 0).astype(float),
        }
    )


def classifiers(seed: int, trees: int) -> dict[str, BaseEstimator]:
    return {
        "nearest neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(NEIGHBOURS)),
        "SVM": make_pipeline(StandardScaler(), SVC(C=10, class_weight="balanced")),
        "forest": RandomForestClassifier(trees, class_weight="balanced", random_state=seed),
        "majority": DummyClassifier(),
    }


def _tasks(rows: pd.DataFrame, thresholds: Sequence[float]) -> Iterator[tuple[str, Sequence[float]]]:
    speedups = rows.speedup[rows.unscored == ""]
    for threshold in HOST_THRESHOLDS if rows.kind.iloc[0] == "cpu" else thresholds:
        if FEWEST_ROWS <= (speedups >= threshold).sum() <= len(speedups) - FEWEST_ROWS:
            yield f"{threshold:g}x", (threshold,)
    if len(set(np.digitize(speedups, MAGNITUDE_EDGES))) > 2:
        yield MAGNITUDE, MAGNITUDE_EDGES


class _Classifier(BaseEstimator):
    """With one class to learn from, or next to no rows, every classifier is the majority's."""

    def __init__(self, model: BaseEstimator) -> None:
        self.model = model

    def fit(self, features: pd.DataFrame, classes: np.ndarray) -> Self:
        self.seen_ = features.to_numpy()
        trivial = len(set(classes)) < 2 or len(classes) < NEIGHBOURS
        self.fitted_ = (DummyClassifier() if trivial else clone(self.model)).fit(self.seen_, classes)
        return self

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return np.asarray(self.fitted_.predict(features.to_numpy()))

    def predict_scrambled(self, features: pd.DataFrame, seed: int) -> list[np.ndarray]:
        """For each row, its class with each feature in turn taken from some random training rows."""
        rows, width = features.shape
        donors = self.seen_[np.random.default_rng(seed).choice(len(self.seen_), (SHUFFLES, rows))]
        swapped = np.eye(width, dtype=bool)[:, None, None, :]
        mixed = np.where(swapped, donors, features.to_numpy()).reshape(-1, width)
        return list(np.moveaxis(self.fitted_.predict(mixed).reshape(width, SHUFFLES, rows), 2, 0))


def classify(
    rows: pd.DataFrame, times: pd.DataFrame, thresholds: Sequence[float], seed: int, trees: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Out-of-fold classes, and the accuracy that the forest loses when a feature is scrambled.

    Each device has its own classifiers, as in the paper. `times` is the time model's out-of-fold predictions.
    """
    rows = rows[~rows.generated & rows.cpu_seconds.notna()]
    rows = rows.assign(speedup=rows.cpu_seconds / rows.seconds)
    forecast = times.predicted[times.model == OURS]
    parts, losses, scramble = [], [], partial(_Classifier.predict_scrambled, seed=seed)
    for (_, device), own in rows.groupby(["dataset", "label"]):
        folds, named = list(family_folds(own, MOST_FOLDS)), easy_features(own)
        if not all(len(fold.train) for fold in folds):
            continue
        scored = (own.unscored == "").to_numpy()
        for task, edges in _tasks(own, thresholds):
            measured = np.digitize(own.speedup, edges)
            predicted = {OURS: np.digitize(own.cpu_seconds / forecast[own.index], edges)}
            for name, model in classifiers(seed, trees).items():
                more = {"scrambled": scramble} if name == "forest" else {}
                found = cross_validate(_Classifier(model), named, measured, folds, **more).loc[own.index]
                predicted[name] = found.predicted.to_numpy()
                if more:
                    scrambled = (np.stack(found.scrambled) == measured[:, None, None]).mean(axis=2)
            common = own.assign(device=device, task=task, fold=own.family, measured=measured)
            parts += [common.assign(model=name, predicted=classes) for name, classes in predicted.items()]
            lost = (predicted["forest"] == measured)[scored].mean() - scrambled[scored].mean(axis=0)
            shown = told_apart(own.label, own.dataset).iloc[0]
            losses.append(pd.DataFrame({"device": shown, "feature": named.columns, "lost": 100 * lost}))
    if not parts:
        return pd.DataFrame(columns=[*CLASS_COLUMNS, "unscored"]), pd.DataFrame(columns=["feature"])
    importance = pd.concat(losses).pivot_table("lost", "feature", "device").rename_axis(columns=None)
    importance = importance.loc[importance.mean(axis=1).sort_values(ascending=False).index].round(1)
    return pd.concat(parts)[[*CLASS_COLUMNS, "unscored"]], importance.reset_index()


def accuracy(classes: pd.DataFrame) -> float:
    return float(100 * (classes.measured == classes.predicted).mean())


def balanced_accuracy(classes: pd.DataFrame) -> float:
    """The mean, over the classes that occur, of the share of a class's rows that are found."""
    return _balanced(classes.measured.to_numpy(int), classes.predicted.to_numpy(int))


def _balanced(measured: np.ndarray, predicted: np.ndarray) -> float:
    rows, found = np.bincount(measured), np.bincount(measured, predicted == measured)
    return float(100 * np.mean(found[rows > 0] / rows[rows > 0]))


def _balanced_interval(classes: pd.DataFrame, seed: int, draws: int) -> tuple[float, float]:
    measured, predicted = classes.measured.to_numpy(int), classes.predicted.to_numpy(int)
    return positions_interval(
        lambda rows: _balanced(measured[rows], predicted[rows]), classes.fold, seed, draws
    )


def class_table(classes: pd.DataFrame, seed: int, draws: int) -> pd.DataFrame:
    lines = []
    for (dataset, device, task, model), every in classes.groupby(CLASS_COLUMNS[:4], sort=False):
        scored = every[every.unscored == ""]
        low, high = _balanced_interval(scored, seed, draws)
        lines.append(
            [
                *(dataset, device, task, model),
                *(len(scored), accuracy(scored), balanced_accuracy(scored), low, high),
                *(accuracy(every), balanced_accuracy(every)),
            ]
        )
    names = [
        "data",
        "device",
        "task",
        "model",
        "scored rows",
        "accuracy %",
        "balanced %",
        "90% low",
        "90% high",
    ]
    return pd.DataFrame(lines, columns=[*names, "accuracy %, all", "balanced %, all"])
