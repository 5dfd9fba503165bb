"""The paper's protocols for clock scaling. Arguments: the settings as JSON, and the data sets."""

import sys

from portcast.report.section import ReportSection
from portcast.studies.clocks.sections import write_paper
from portcast.studies.common.job import study_job

datasets = sys.argv[2:]
with (
    study_job() as settings,
    ReportSection("clocks_paper", "clocks", "The paper's protocols", datasets) as section,
):
    write_paper(section, settings, datasets)
