"""The platforms study. The arguments are the settings, as JSON, and the published data sets at hand."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from portcast.datasets import knc, opendwarfs
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.datasets.rajaperf import SWEEPS
from portcast.report.section import ReportSection
from portcast.studies.common.counts import profiled_benchmarks, stored_timings
from portcast.studies.common.job import study_job
from portcast.studies.platforms.comparison import PlatformPair
from portcast.studies.platforms.protocol import analyse
from portcast.studies.platforms.published import knc_comparison, opendwarfs_comparison
from portcast.studies.platforms.section import write_section
from portcast.studies.platforms.suite import store_comparison, sweeps_comparison

QUICK_RESAMPLES = 10
TITLE = "What drives time on each platform"

datasets = sys.argv[2:]
with study_job() as settings, ReportSection("platforms", "platforms", TITLE, datasets) as section:
    readers: dict[str, Callable[[Path], PlatformPair]] = {
        opendwarfs.NAME: opendwarfs_comparison,
        knc.NAME: partial(knc_comparison, quick=settings.quick),
        SWEEPS: partial(sweeps_comparison, benchmarks=profiled_benchmarks(settings)),
    }
    comparisons = [read(settings.downloads) for name, read in readers.items() if name in datasets]
    if absent := [name for name in readers if name not in datasets]:
        section.leave_out(f"The platform comparisons on {', '.join(absent)}. {HOW_TO_GET_DATA}")
    stored, missing = store_comparison(stored_timings(settings), settings.platforms)
    for line in missing:
        section.leave_out(line)
    resamples = QUICK_RESAMPLES if settings.quick else settings.platforms.resamples
    findings = [analyse(one, resamples, settings.seed) for one in filter(None, [*comparisons, stored])]
    write_section(section, findings, settings.seed)
