"""Best-device choice. The arguments are the settings, as JSON, and the published data sets at hand."""

import sys

from portcast.datasets import cgo17, opendwarfs
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.report.section import ReportSection
from portcast.studies.best_device.published import cgo17_contests, opendwarfs_contest
from portcast.studies.best_device.section import write_section
from portcast.studies.best_device.store import store_contests
from portcast.studies.common.counts import stored_timings
from portcast.studies.common.job import study_job

TREES, QUICK_TREES = 80, 8
TITLE = "Choosing the best device"

datasets = sys.argv[2:]
with study_job() as settings, ReportSection("best_device", "speedup", TITLE, datasets) as section:
    contests = [opendwarfs_contest(settings.downloads)] if opendwarfs.NAME in datasets else []
    contests += cgo17_contests(settings.downloads) if cgo17.NAME in datasets else []
    if absent := [name for name in (opendwarfs.NAME, cgo17.NAME) if name not in datasets]:
        section.leave_out(f"Best-device choice on {', '.join(absent)}. {HOW_TO_GET_DATA}")
    stored, missing = store_contests(stored_timings(settings))
    for line in missing:
        section.leave_out(line)
    write_section(section, contests + stored, QUICK_TREES if settings.quick else TREES, settings.seed)
