"""The kit: the suite's sources, a plan and the runner, which need only a shell, make and a compiler."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from portcast.config import Config
from portcast.devices import Device
from portcast.devices.backends import BACKENDS
from portcast.devices.presence import DETECT_SCRIPT, assignments, detection_variables
from portcast.errors import InputError
from portcast.files import write_file
from portcast.measure.plan import benchmarks_to_time, plan_cases, plan_text
from portcast.store.disturbance import MOST_NOISY_TAKES, SHORT_SPELL_SHARE
from portcast.suite.catalogue import BENCHMARKS, LAYER, Benchmark

RUNNER = Path(__file__).with_name("runner")

Files = dict[str, bytes]


def with_host(devices: Sequence[Device], known: Mapping[str, Device]) -> list[Device]:
    """The host's devices, then these: a speedup needs the serial time of the same machine."""
    for device in devices:
        if device.forecast_only:
            raise InputError(f"{device.name} is forecast only: its file does not say how to measure it")
    only_serial = {device.name for device in devices} == {"serial"}
    host = [known["serial"]] if only_serial else [known["serial"], known["openmp"]]
    return list({device.name: device for device in [*host, *devices]}.values())


def kit_files(
    devices: Sequence[Device], settings: Config, budget_seconds: int, *, optional: bool = False
) -> Files:
    """Each file of a kit, by its path. A budget of zero is no limit.

    With `optional`, a device that turns out not to work is left out, instead of stopping the run.
    """
    timing, accelerator = settings.measure, any(device.is_accelerator for device in devices)
    with TemporaryDirectory() as folder:
        benchmarks = benchmarks_to_time(settings, Path(folder), accelerator=accelerator)
        plan = plan_text(plan_cases(benchmarks, timing, accelerator=accelerator), timing.counters)
        sources = _sources(benchmarks)
    layer = {
        f"benchmarks/{path.relative_to(BENCHMARKS)}": path.read_bytes()
        for path in sorted(LAYER.rglob("[!.]*"))
        if path.is_file()
    }
    runner = {path.name: path.read_bytes() for path in [*RUNNER.glob("[!._]*"), DETECT_SCRIPT]}
    runner["backends.mk"] = "".join(
        f"SOURCE_FLAGS_{name} = {backend.source_flags}\nLINK_FLAGS_{name} = {backend.link_flags}\n"
        f"LIBRARIES_{name} = {backend.libraries}\n"
        for name, backend in BACKENDS.items()
    ).encode()
    variables = assignments(
        version=version("portcast"),
        devices=" ".join(device.name for device in devices if device.name != "serial"),
        optional_devices=" ".join(device.name for device in devices if optional and device.detect),
        budget_seconds=budget_seconds,
        timeout_seconds=timing.timeout_seconds,
        busy_limit=f"{timing.busy_limit:g}",
        noise_limit=f"{timing.noise_limit:g}",
        most_noisy_takes=MOST_NOISY_TAKES,
        short_spell_percent=round(100 * SHORT_SPELL_SHARE),
        counters=" ".join(timing.counters),
        harness=hashlib.sha256(
            b"\0".join([runner["Makefile"], runner["backends.mk"], *layer.values()])
        ).hexdigest(),
    )
    return {
        **runner,
        "settings.sh": variables.encode(),
        "plan.txt": plan.encode(),
        **{f"devices/{device.name}.sh": _device_script(device).encode() for device in devices},
        **layer,
        **sources,
    }


def _device_script(device: Device) -> str:
    pairs = [f"{name}={value}" for name, value in device.launch.environment.items()]
    exports = f"export {shlex.join(pairs)}" if pairs else ":"
    variables = assignments(
        launch=device.launch.command,
        environment=" ".join(pairs),
        on_host="yes" if device.launch.on_host else None,
        is_accelerator="yes" if device.is_accelerator else None,
        warp_width=device.sheet.warp_width if device.sheet and device.toolkit else None,
        description=device.model_dump_json(exclude_defaults=True),
    )
    return f"{detection_variables(device)}{variables}export_environment() {{ {exports}; }}\n"


def _sources(benchmarks: Sequence[Benchmark]) -> Files:
    files: Files = {}
    for benchmark in benchmarks:
        for path in map(Path.resolve, benchmark.sources()):
            root = BENCHMARKS if path.is_relative_to(BENCHMARKS) else benchmark.path.parent.resolve()
            if not path.is_relative_to(root):
                raise InputError(f"{benchmark.path} includes {path}, which is outside its folder")
            content = path.read_bytes()
            if files.setdefault(f"benchmarks/{path.relative_to(root)}", content) != content:
                raise InputError(f"{path} has the name of another benchmark's header: rename it")
    return files


def lay_out(files: Files, folder: Path) -> None:
    for name, content in files.items():
        write_file(folder / name, content)
