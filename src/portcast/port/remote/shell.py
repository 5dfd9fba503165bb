"""The parts of a kit's script that depend on its jobs. A user's text enters them only quoted."""

import math
import os
import shlex
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from portcast.devices.device import Device
from portcast.devices.presence import assignments, detection_variables
from portcast.port.check.on_device import STAND_INS
from portcast.port.check.original import PATIENCE_FACTOR, PATIENCE_SECONDS
from portcast.port.check.workspace import Subject
from portcast.port.flags import RUN_WITH, Architecture
from portcast.port.patch import Model
from portcast.port.remote.trees import OPEN_MPI_FOLDER

_NO_LIMIT_SECONDS = 999_999_999
# Each runtime's switch for a line at every launch on a GPU, and that line.
_LAUNCH_REPORTS = {
    "GOMP_DEBUG=1": ": kernel .*: launch ",
    "GCN_DEBUG=1": "GCN launch on queue",
    "LIBOMPTARGET_INFO=16": "(CUDA|AMDGPU|PluginInterface).* Launching kernel ",
    "NVCOMPILER_ACC_NOTIFY=1": "launch CUDA kernel",
    "CRAY_ACC_DEBUG=1": "ACC: Execute kernel ",
}
# One process of Open MPI, with the parts that the kit carries and none of that machine's.
_OPEN_MPI = (
    f'OMPI_MCA_mca_base_component_path="$scratch/lib/{OPEN_MPI_FOLDER}" OPAL_PREFIX="$scratch/lib" '
    'OPAL_SYSCONFDIR="$scratch/lib" HWLOC_PLUGINS_PATH="$scratch/none" OMPI_MCA_ess_singleton_isolated=1'
)


def settings_script(device: Device, job_count: int, repeats: int, budget_seconds: int) -> bytes:
    return os.fsencode(
        detection_variables(device)
        + assignments(
            job_count=job_count,
            repeats=repeats,
            budget_seconds=budget_seconds,
            patience_factor=PATIENCE_FACTOR,
            patience_seconds=PATIENCE_SECONDS,
            report_variables=" ".join(_LAUNCH_REPORTS),
            launch_pattern="|".join(_LAUNCH_REPORTS.values()),
        )
    )


def _function(name: str, lines: Iterable[str]) -> str:
    return f"{name}() {{\n" + "".join(f"    {line}\n" for line in [*lines] or [":"]) + "}\n"


def compilers_script(model: Model, chip: Architecture, choices: Mapping[str, str], is_unified: bool) -> str:
    offers = {}
    for name, (programs, more) in STAND_INS.items():
        if name in choices:
            flags = f"{choices[name].partition(RUN_WITH)[0]} {more}".strip()
            offers[name] = shlex.join(["offer", name, flags, " ".join(map("=".join, programs.items()))])
    forced = "OMP_TARGET_OFFLOAD=mandatory"
    forced += f" ACC_DEVICE_TYPE={'nvidia' if chip.is_nvidia else 'radeon'}" if model == "openacc" else ""
    return _function("offer_compilers", offers.values()) + assignments(
        compiler_names=", ".join(offers),
        host_flags=f"-f{model} -foffload=disable",
        gpu_variables=forced + (" HSA_XNACK=1" if is_unified else ""),
    )


def program_script(subject: Subject, title: str, start: Path, build_date: int) -> str:
    return _function("program", [f'exec "$@" {shlex.join(subject.commands[0])}']) + assignments(
        title=title,
        build=subject.build,
        build_date=build_date,
        start=start,
        exit_status=subject.exit_status,
        timeout_seconds=math.ceil(min(subject.timeout_seconds or _NO_LIMIT_SECONDS, _NO_LIMIT_SECONDS)),
    )


def binaries_script(processor: str, libraries: Collection[str], own_folders: Iterable[str]) -> str:
    """`processor` is empty if the kit holds sources. `own_folders` hold libraries that the build made."""
    path = "".join(f'"$scratch/view/tree/"{shlex.quote(one)}:' for one in own_folders)
    lines = [f'export LD_LIBRARY_PATH={path}"$scratch/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"']
    lines += (
        [f"export {_OPEN_MPI}"] if any(one.startswith(f"{OPEN_MPI_FOLDER}/") for one in libraries) else []
    )
    return assignments(processor=processor) + _function("use_libraries", lines)
