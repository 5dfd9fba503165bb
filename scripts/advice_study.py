"""The advice study's tables and figures.

Arguments: the settings as JSON, the speedup study's predictions, and the advice file of each program.
"""

import json
import sys
from pathlib import Path

import pandas as pd

from portcast.advice.advisor import Advisor
from portcast.advice.transfers.link import measured_link
from portcast.config import load_config
from portcast.devices import find_device
from portcast.errors import exit_on_error
from portcast.measure.plan import chosen_benchmarks
from portcast.measure.timings import read_timings
from portcast.port.check.records import end_to_end_rows
from portcast.port.remote import records as kit_records
from portcast.store.suite_records import read_suite
from portcast.studies.advice.plan import studied
from portcast.studies.advice.sections import write_programs, write_suite
from portcast.studies.advice.suite import held_out_forecasts, suite_tables

with exit_on_error():
    settings = load_config(json.loads(sys.argv[1]))
    write_programs({path.stem: path for path in map(Path, sys.argv[3:])})

    measure, advisor = settings.measure, Advisor(settings)
    benchmarks = studied(chosen_benchmarks(settings.quick, measure.benchmarks, measure.benchmark_folders))
    timings = read_timings(settings.store, settings.device_folders, measure.benchmark_folders)
    devices = [find_device(name, advisor.devices).name for name in settings.speedup.devices]
    held_out = held_out_forecasts(pd.read_csv(sys.argv[2], dtype={"case": str}), timings)
    probes = read_suite(settings.store, settings.device_folders).probes
    links = {(one.device, one.machine): link for one in probes if (link := measured_link(one.probe))}
    bounds, end_to_end = suite_tables(benchmarks, timings, advisor, devices, held_out, links)
    if ports := end_to_end_rows(settings.store) + kit_records.end_to_end_rows(settings.store):
        end_to_end = pd.DataFrame([*end_to_end.to_dict("records"), *ports], columns=end_to_end.columns)
    write_suite(bounds, end_to_end, settings.advice.target_speedup)
