"""The study's section of the report, and its part of the platforms study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from portcast.config import Config
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.forecast import Calibration
from portcast.report.contents import IN_VIEW, Score, Scored
from portcast.report.section import ReportSection
from portcast.studies.applications import figures, tables
from portcast.studies.applications.validation import COLUMNS, out_of_fold
from portcast.studies.common.applications.rows import APPLICATION_DATA
from portcast.studies.speedup.sections import DRAWS, QUICK_DRAWS
from portcast.studies.speedup.validation import OURS

FOLDS, QUICK_FOLDS = 10, 2


def write_sections(
    rows: pd.DataFrame, at_hand: list[str], calibration: Calibration, settings: Config
) -> None:
    predictions = tables.with_ports(out_of_fold(rows, QUICK_FOLDS if settings.quick else FOLDS))
    ours = predictions[predictions.model == OURS]
    errors = tables.error_table(predictions, settings.seed, QUICK_DRAWS if settings.quick else DRAWS)
    used = [name for name in APPLICATION_DATA if name in at_hand]

    with ReportSection("applications", "applications", "Forecasts against published times", used) as section:
        if absent := [name for name in APPLICATION_DATA if name not in used]:
            section.leave_out(f"The applications of {', '.join(absent)}. {HOW_TO_GET_DATA}")
        section.predictions("applications", predictions[COLUMNS])
        held_out = "Each application is held out with its relatives, on every device."
        section.table(
            "applications_errors",
            errors,
            "Error factor, exp(mean |ln(forecast / measured)|), of the loops inside each published timer, "
            f"under that port's own mapping. {held_out} A tuned port tiles or uses shared memory, and is "
            "never fitted. The laws' forms were chosen with these programs in view, which flatters them.",
        )
        section.figure("applications_predicted", figures.predicted_against_measured(ours), held_out)
        section.figure(
            "applications_each",
            figures.each_application(ours),
            "A dot for each published time. Below 1, the forecast flatters the device.",
        )
        section.table(
            "applications_work", tables.work_table(ours), "The error factor of plain ports, by their work."
        )
        section.table(
            "applications_directives",
            tables.directive_table(ours, calibration),
            "A port's published time over that of the CUDA or HIP port, whose mapping may differ, and the "
            "coefficients that forecasts of patches use.",
        )
        section.table("applications_cases", tables.case_table(ours), f"Every published time. {held_out}")
        section.table(
            "applications_omitted",
            tables.omission_table(),
            "Programs and ports that were chosen, but whose times are not of the work that was profiled.",
        )
        for line in errors.to_dict("records"):
            if line["port"] in tables.IN_WORDS:
                section.score(_score(line, ours))

    bristol = [name for name in used if name == "bristol-apps"]
    with ReportSection(
        "platforms_applications", "platforms", "Applications on a Phi and on Teslas", bristol
    ) as section:
        section.table(
            "platforms_applications",
            tables.phi_table(ours),
            "Published times of the same problems, in OpenMP on a Xeon Phi and in CUDA. They come with no "
            "counters, and are too few for a regression, so what bounds each is the time model's answer, "
            "with the application held out.",
        )


def _score(line: Mapping[Any, Any], ours: pd.DataFrame) -> Score:
    rows = tables.of_port(ours, line["port"])
    rows = rows[rows.unscored == ""]
    return Score(
        measure=f"The time of {line['programs']} programs {tables.IN_WORDS[line['port']]}",
        unit="error factor",
        cases=[Scored(platforms=[], ours=line["error factor"], baseline=line["roofline"])],
        rule="the hardware's peak rates",
        datasets=list(rows.dataset.unique()),
        note=f"Ports that were tuned by hand are left out. {IN_VIEW}",
    )
