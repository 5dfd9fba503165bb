"""The advice study's tables and figures."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from portcast.report.contents import IN_VIEW, Score, Scored
from portcast.report.section import ReportSection
from portcast.report.style import GREY, PALETTE, label, new_figure
from portcast.stats.validation import coverage, error_factor

NOT_VALIDATED = (
    "The store holds no GPU timing with transfers, so the transfer and end-to-end forecasts for GPUs are not "
    "yet validated. Run the workflow or a kit on a GPU to add them (docs/hardware.md)."
)


def write_programs(advice_files: Mapping[str, Path]) -> None:
    rows = []
    for name, path in advice_files.items():
        advice = json.loads(path.read_bytes())
        best = advice["devices"][advice["best_device"]]
        rows.append(
            [
                *(name, advice["cpu_seconds"], advice["all_cores"]["speedup"], advice["amdahl_ceiling"]),
                advice["best_device"] if best["offloaded"] else "none",
                *(
                    best["speedup"],
                    best["low"],
                    best["high"],
                    len(best["offloaded"]),
                    advice["recommendation"],
                ),
                str(path.with_suffix(".html")),
            ]
        )
    columns = ["program", "one-core seconds", "all cores", "Amdahl ceiling", "best device", "speedup"]
    table = pd.DataFrame(rows, columns=[*columns, "low", "high", "loops offloaded", "advice", "page"])
    with ReportSection("advice_programs", "advice", "Advice on whole programs") as section:
        section.table(
            "advice_programs",
            table,
            "Forecast speedup over one core, with its 90% interval, for the configured programs and the "
            "examples. It rests on times sampled in this run, so it differs a little from run to run.",
        )


def summary(end_to_end: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {
            "device": device,
            "machine": machine,
            "cases": len(cases),
            "error factor": error_factor(cases.assign(predicted=cases.forecast)),
            "error factor of a constant": error_factor(
                cases.assign(predicted=np.exp(np.log(cases.measured).median()))
            ),
            "coverage": coverage(cases),
            "forecast / measured": float(np.exp(np.log(cases.forecast / cases.measured).mean())),
            "share too high": float((cases.forecast > cases.measured).mean()),
        }
        for (device, machine), cases in end_to_end.groupby(["device", "machine"])
    ]
    return pd.DataFrame(rows, columns=[*rows[0]] if rows else ["device", "machine", "cases"])


def write_suite(bounds: pd.DataFrame, end_to_end: pd.DataFrame, target_speedup: float) -> None:
    errors = summary(end_to_end)
    validated = bool((end_to_end.transfers == "included").any())
    caveat = "" if validated else " GPU forecasts with transfers are not yet validated."
    with ReportSection(
        "advice_suite", "advice", "Bounds and end-to-end speedup (Sarkar and Mitra)"
    ) as section:
        section.table(
            "advice_bounds",
            bounds,
            f"What a {target_speedup:g}x speedup takes, for one repetition with its copies at the largest "
            "timed size. The one-core time is measured, shares are of counted operations, and the rest is "
            f"forecast. The needs are empty where a ceiling rules the target out.{caveat}",
        )
        section.figure(
            "advice_bounds", _bounds_figure(bounds, target_speedup), f"Forecasts and ceilings.{caveat}"
        )
        section.table(
            "advice_errors",
            errors,
            "Whole-program forecasts against the store's timings. The constant is each device's median "
            "measured speedup. The kernels are forecast with the benchmark's family held out.",
        )
        section.figure(
            "advice_end_to_end",
            _pairs_figure(end_to_end),
            "Forecast against measured speedup, with 90% intervals.",
        )
        section.table(
            "advice_end_to_end",
            end_to_end,
            "Speedup over one core of the same machine, for the port that was timed." + caveat,
        )
        if not validated:
            section.leave_out(NOT_VALIDATED)
        section.score(_score(errors, caveat))


def _score(errors: pd.DataFrame, caveat: str) -> Score:
    return Score(
        measure="A whole program's speedup over one core",
        unit="error factor",
        cases=[
            Scored(
                platforms=[f"{row['device']}@{row['machine']}"],
                ours=row["error factor"],
                baseline=row["error factor of a constant"],
            )
            for row in errors.to_dict("records")
        ],
        rule="the same speedup for every program",
        note="The programs are our benchmarks. The paper gives bounds for other programs, and its abstract "
        f"gives no error. {IN_VIEW}{caveat}",
    )


def _bounds_figure(bounds: pd.DataFrame, target_speedup: float) -> Figure:
    devices = list(dict.fromkeys(bounds.device))
    height = 1.6 + 0.2 * bounds.benchmark.nunique()
    figure, panels = new_figure(1, max(1, len(devices)), panel_inches=(4.4, height), sharex=True, sharey=True)
    for panel, device in zip(panels, devices, strict=False):
        rows = bounds[bounds.device == device][::-1]
        names = [label(name) for name in rows.benchmark]
        panel.scatter(rows["forecast speedup"], names, color=PALETTE[0], label="forecast", zorder=3)
        panel.scatter(
            rows["transfer ceiling"], names, color=PALETTE[1], marker="|", s=120, label="transfer ceiling"
        )
        panel.axvline(target_speedup, color=GREY, linestyle="--", label="target")
        panel.set(title=label(device), xscale="log")
    for panel in panels:
        panel.set_xlabel("Speedup (times one core)")
    if devices:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _pairs_figure(end_to_end: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure(panel_inches=(5.2, 4.4))
    for (device, machine), cases in end_to_end.groupby(["device", "machine"]):
        spread = np.abs([cases.forecast - cases.low, cases.high - cases.forecast])
        name = label(f"{device} on {machine}")
        panel.errorbar(
            cases.measured, cases.forecast, spread, fmt="o", markersize=4, elinewidth=0.5, label=name
        )
    if len(end_to_end):
        ends = [end_to_end.measured.min() / 1.5, end_to_end.measured.max() * 1.5]
        panel.plot(ends, ends, color=GREY, linewidth=1, zorder=0)
        panel.set(xscale="log", yscale="log")
        panel.legend()
    panel.set(xlabel="Measured speedup (times one core)", ylabel="Forecast speedup (times one core)")
    return figure
