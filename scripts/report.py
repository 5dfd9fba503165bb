"""Write the report. Arguments: the settings as JSON, and the contents file of each section."""

import json
import sys
from pathlib import Path

from portcast.errors import exit_on_error
from portcast.measure.timings import timings_table
from portcast.store.suite_records import benchmarks_of, read_suite
from portcast.studies.common.overview import Overview
from portcast.studies.common.report_page import write_report

with exit_on_error():
    given = json.loads(sys.argv[1])
    suite = read_suite(Path(given["store"]), map(Path, given["device_folders"]))
    benchmarks = benchmarks_of(suite.timings, map(Path, given["benchmark_folders"]))
    write_report(
        Overview(sys.argv[2:], dict.fromkeys(given["missing"], "")),
        timings_table(suite.timings, benchmarks),
        {name: device.title for name, device in suite.devices.items()},
        given["quick"],
    )
