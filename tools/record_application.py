"""Profile somebody else's application, and keep the counts of its timed loops."""

import argparse
import shlex
from pathlib import Path

from portcast.datasets.applications import APPLICATIONS, read_application
from portcast.errors import exit_on_error
from portcast.profiler.passes import built
from portcast.studies.common.applications.records import counts_only, record_path, write_record

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", help="the name of its labels")
parser.add_argument("--series", default="main")
parser.add_argument("--source", type=Path, required=True)
parser.add_argument("--build", required=True)
parser.add_argument("--run", nargs=2, action="append", required=True, metavar=("SIZE", "COMMAND"))
parser.add_argument("--timeout", type=float, default=20, help="seconds for a native run")
given = parser.parse_args()

with exit_on_error():
    timers = read_application(APPLICATIONS / f"{given.program}.yaml").timers.values()
    places = {loop.at for timer in timers for one in (timer, *timer.ports.values()) for loop in one.loops}
    with built(given.build, given.source.resolve()) as profiler:
        profiles = [
            profiler.profile(
                shlex.split(command), size=float(size), timeout_seconds=given.timeout, every_loop=True
            )
            for size, command in given.run
        ]
    write_record(counts_only(profiles, places), record_path(given.program, given.series))
