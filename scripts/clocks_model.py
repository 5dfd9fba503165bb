"""Validate and fit the clock model. Arguments: the settings as JSON, the fit's file, the data sets."""

import sys
from pathlib import Path

from portcast.clocks.calibration import write_calibration
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.report.section import ReportSection
from portcast.studies.clocks.data import all_sweeps, calibrate
from portcast.studies.clocks.sections import write_model
from portcast.studies.common.job import study_job

datasets = sys.argv[3:]
title = "Time and energy from one profile"
with study_job() as settings, ReportSection("clocks_model", "clocks", title, datasets) as section:
    sweeps, left_out = all_sweeps(settings, published=bool(datasets))
    if not datasets:
        section.leave_out(f"The published sweeps of four GPUs need the nv-dvfs data set. {HOW_TO_GET_DATA}")
    for sentence in left_out:
        section.leave_out(sentence)
    write_model(section, settings, sweeps)
    write_calibration(calibrate(sweeps, published=bool(datasets)), Path(sys.argv[2]))
