"""The study's three sections of the report, with their captions."""

import pandas as pd

from portcast.config import Config
from portcast.config.speedup import SpeedupSettings
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.datasets.rajaperf import SWEEPS, V100
from portcast.forecast import Calibration
from portcast.report.contents import IN_VIEW, Score, Scored
from portcast.report.section import ReportSection
from portcast.stats.validation import PREDICTION_COLUMNS
from portcast.studies.speedup import classes, figures, nodes, suite_tables, validation
from portcast.studies.speedup.calibrate import coefficient_table
from portcast.studies.speedup.rows import SUITE, DataAtHand, with_applications
from portcast.studies.speedup.validation import OURS

STUDY = "speedup"
SCALING_TOLERANCE_PERCENT = 5
DRAWS, QUICK_DRAWS = 300, 40  # of the bootstrap
QUICK_TREES = 8
PAPER_ACCURACY = 77, 90


def write_suite(
    sources: DataAtHand, rows: pd.DataFrame, calibration: Calibration, settings: SpeedupSettings
) -> None:
    works = suite_tables.main_work(sources)
    with ReportSection(
        "speedup_suite", STUDY, "The benchmarks and their speedups", sources.datasets
    ) as section:
        section.table(
            "speedup_benchmarks",
            suite_tables.feature_table(sources, works),
            "One repetition of each benchmark, as the profiler sees it, extrapolated from small runs. "
            "Threads and trips are means over its kernels, weighted by work.",
        )
        measured = suite_tables.measured_table(rows)
        caption = (
            "Speedup over one CPU core, without transfers. A published speedup uses the CPU time that was "
            "published with it, so devices are compared against different cores."
        )
        section.figure(
            "speedup_measured",
            figures.measured_speedups(measured),
            f"{caption} A line spans the sizes, and its dot is the largest.",
        )
        section.table("speedup_measured", measured, caption)

        forecasts = suite_tables.forecast_table(sources, works, calibration, settings.devices)
        origin = "fitted in this run" if calibration.inputs_sha256 else "shipped with portcast"
        caption = (
            f"Forecasts, not measurements, with 90% intervals, from the calibration {origin}. They leave out "
            "transfers, and are against the one-core time in the store. In-sample means that the calibration "
            "was fitted on this benchmark, on some device."
        )
        section.figure(
            "speedup_forecasts", figures.forecast_speedups(forecasts, settings.devices[0]), caption
        )
        section.table("speedup_forecasts", forecasts, caption)
        section.table(
            "speedup_coefficients",
            coefficient_table(calibration),
            f"The GPU model's coefficients, {origin}. Those that equal their prior were not moved by any "
            "timing.",
        )

        scaling = suite_tables.scaling_table(sources.benchmarks, sources.profiles)
        regular = scaling["worst %"][scaling.regular == "yes"]
        within = (regular <= SCALING_TOLERANCE_PERCENT).sum()
        section.table(
            "speedup_extrapolation",
            scaling,
            "Errors of counts extrapolated from small profiles, against a direct profile with eight times "
            f"the data of the largest. {within} of {len(regular)} regular benchmarks (no data-dependent "
            f"branches, trips or addresses) are within {SCALING_TOLERANCE_PERCENT}% on every count.",
        )
        if unchecked := sorted(set(works) - set(scaling.benchmark)):
            section.leave_out(
                f"The extrapolation check of {len(unchecked)} benchmark(s), whose direct profile would trace "
                "more than speedup.check_accesses: raise it to check them."
            )


def write_validation(sources: DataAtHand, rows: pd.DataFrame, settings: Config) -> None:
    draws = QUICK_DRAWS if settings.quick else DRAWS
    fitted = with_applications(rows, sources)
    times = validation.out_of_fold(fitted, ablations=True)
    several = fitted.groupby("kind").hardware.transform("nunique") > 1
    unseen = validation.out_of_fold(fitted[several & (fitted.kind != "cpu")], device_held_out=True)
    errors, unseen_errors = (validation.error_table(one, settings.seed, draws) for one in (times, unseen))

    with ReportSection("speedup_errors", STUDY, "Forecasts of device time", sources.datasets) as section:
        for name in (V100, SWEEPS):
            if name not in sources.datasets:
                section.leave_out(f"Validation against {name}, which is not at hand. {HOW_TO_GET_DATA}")
        section.predictions("speedup", times[PREDICTION_COLUMNS])
        section.predictions("speedup_device_held_out", unseen[PREDICTION_COLUMNS])
        section.figure(
            "speedup_predicted",
            figures.predicted_against_measured(times),
            "Forecast against measured time of one repetition, with the program's family held out on every "
            "device. The published port of an unscored kernel does something that its serial code does not "
            "imply.",
        )
        section.table(
            "speedup_errors",
            errors,
            "Error factor, exp(mean |ln(forecast / measured)|), with the family held out on every device, "
            "and its bootstrap interval over families. Coverage is of the 90% interval. `portcast` decides "
            "in each training fold whether to add the learned correction; the last two models never and "
            "always do. On a host, the roofline is a speedup equal to the number of cores. The model's "
            "form and priors were chosen with the published and the recorded rows in view, which flatters "
            "it. The paper forecasts no times.",
        )
        section.table(
            "speedup_device_held_out",
            unseen_errors,
            "The same with the device held out too: what a forecast from a data sheet alone is worth.",
        )
        section.table(
            "speedup_nodes",
            nodes.node_table(rows),
            "OpenMP on one machine, forecast as `--baseline` forecasts library calls on a node: by the law's "
            "priors, from the one-core times of the same or another machine. The last column is the error "
            "factor of dividing by the cores.",
        )
        section.figure(
            "speedup_errors",
            figures.error_factors(errors, unseen_errors),
            "Error factors on the scored rows, with 90% bootstrap intervals over families.",
        )
        section.table(
            "speedup_worst",
            validation.worst_table(times),
            "Each device's worst scored programs, and all its unscored ones, over their sizes.",
        )
        _score_errors(section, errors)
    _write_classes(sources, rows, times, settings, draws)


def _write_classes(
    sources: DataAtHand, rows: pd.DataFrame, times: pd.DataFrame, settings: Config, draws: int
) -> None:
    trees = min(settings.speedup.trees, QUICK_TREES) if settings.quick else settings.speedup.trees
    predicted, importance = classes.classify(rows, times, settings.speedup.thresholds, settings.seed, trees)
    table = classes.class_table(predicted, settings.seed, draws)
    with ReportSection("speedup_classes", STUDY, "Classes of speedup", sources.datasets) as section:
        section.predictions("speedup_classes", predicted[classes.CLASS_COLUMNS])
        caption = (
            "Is the speedup at least a threshold, and is it below 1, 1-10, 10-100 or above (magnitude)? "
            "The family is held out, and a threshold that does not split a device's rows is left out. The "
            "paper reports 77-90% accuracy, on 18 other benchmarks and two older GPUs; the classifiers' "
            "features here are our own."
        )
        section.figure("speedup_classes", figures.class_accuracy(table), caption)
        section.table(
            "speedup_classes", table, f"{caption} The interval is of the balanced accuracy, over families."
        )
        section.table(
            "speedup_feature_importance",
            importance,
            "Points of out-of-fold accuracy that the forest loses when one feature is scrambled, averaged "
            "over the tasks.",
        )
        thresholds = table[table.task != classes.MAGNITUDE]
        on_accelerators = thresholds.device.isin(rows.label[rows.kind != "cpu"]) & (thresholds.data == SUITE)
        asked = thresholds[on_accelerators | (thresholds.data == V100)]
        for _, own in asked.groupby(["data", "device"]):
            section.score(_class_score(own))


def _class_score(table: pd.DataFrame) -> Score:
    ours, majority = (table[table.model == model] for model in (OURS, "majority"))
    dataset = table["data"].iloc[0]
    return Score(
        measure="Whether the speedup over one core reaches a threshold",
        unit="% right",
        cases=[
            Scored(platforms=[device], case=f"At least {task}?", ours=accuracy, baseline=baseline)
            for device, task, accuracy, baseline in zip(
                ours.device, ours.task, ours["accuracy %"], majority["accuracy %"], strict=True
            )
        ],
        rule="always the most common answer",
        datasets=[] if dataset == SUITE else [dataset],
        paper_range=PAPER_ACCURACY,
        note="The paper used 18 other benchmarks and two older GPUs. Ours comes from a model of time, not "
        f"from a classifier, and leaves out copies. {IN_VIEW}",
        place=0 if dataset == SUITE else 1,
    )


def _score_errors(section: ReportSection, errors: pd.DataFrame) -> None:
    for (dataset, device), own in errors.groupby(["data", "device"]):
        lines = own.set_index("model")
        ours, note = lines.loc[OURS], f"The paper forecasts no times. {IN_VIEW}"
        if ours["all rows"] > ours["scored rows"]:
            note += (
                " Kernels whose GPU version does more than their serial code implies are left out. With "
                f"them, the factor is {ours['error factor, all']:.2f}."
            )
        baseline = lines["error factor"]["roofline"]
        section.score(
            Score(
                measure="A benchmark's time",
                unit="error factor",
                cases=[Scored(platforms=[device], ours=ours["error factor"], baseline=baseline)],
                rule="the hardware's peak rates",
                datasets=[] if dataset == SUITE else [dataset],
                note=note,
                place=3 if dataset == SUITE else 4,
            )
        )
