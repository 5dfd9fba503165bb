"""Where each device stands: on this machine, in the store and in the shipped calibration."""

from collections import Counter
from typing import Any

from portcast.config import Config
from portcast.devices import load_devices
from portcast.devices.driver import with_local_gpus
from portcast.devices.presence import Presence, presences
from portcast.forecast.calibration import basis
from portcast.measure.timings import disturbed_timings
from portcast.store.suite_records import benchmarks_of, read_suite


def survey(settings: Config) -> dict[str, dict[str, Any]]:
    suite = read_suite(settings.store, settings.device_folders)
    local = with_local_gpus(load_devices(settings.device_folders))
    devices = suite.devices | local
    elsewhere = Presence(False, False, "only the store's records describe it")
    found = dict.fromkeys(devices, elsewhere) | presences(local.values())
    benchmarks = benchmarks_of(suite.timings, settings.measure.benchmark_folders)
    usable = Counter(one.device for one in suite.timings if one.is_current(benchmarks) and not one.disturbed)
    stale = Counter(one.device for one in suite.timings if not one.is_current(benchmarks))
    disturbed = Counter((one.device, one.disturbed) for one in disturbed_timings(suite.timings, benchmarks))
    return {
        name: {
            "title": devices[name].title,
            "kind": devices[name].kind,
            "forecast_only": devices[name].forecast_only,
            "present": presence.present,
            "measurable": presence.measurable,
            "why": presence.why,
            "measurements": usable[name],
            "stale": stale[name],
            "disturbed": {mark: disturbed[name, mark] for mark in ("busy", "noisy")},
            "basis": basis(devices[name]),
            "sheet": devices[name].model_dump()["sheet"],
        }
        for name, presence in sorted(found.items())
    }
