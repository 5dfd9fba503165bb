"""Whether a device is on this machine. `detect.sh` decides, so that a kit without Python decides alike."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from pathlib import Path

from portcast.devices.backends import BACKENDS, CUDA, TOOLKITS, Toolkit
from portcast.devices.device import Device

DETECT_SCRIPT = Path(__file__).with_name("detect.sh")


@dataclass(frozen=True)
class Presence:
    present: bool
    measurable: bool  # present, and its compiler is here too
    why: str


def assignments(**values: object) -> str:
    """Shell code that sets these variables. None is the empty text."""
    return "".join(
        f"{name}={shlex.quote('' if value is None else str(value))}\n" for name, value in values.items()
    )


def _toolkit_variables(toolkit: Toolkit | None) -> str:
    return assignments(
        **{f"toolkit_{field.name}": toolkit and getattr(toolkit, field.name) for field in fields(Toolkit)}
    )


def detection_variables(device: Device) -> str:
    """What `detect.sh` reads of a device that can be measured."""
    assert device.build is not None
    versions, lister = device.build.cuda_versions, device.toolkit or CUDA
    own_command = device.detect and device.detect.command
    return _toolkit_variables(device.toolkit) + assignments(
        detect_command=own_command or lister.list_command,
        detect_reader="read_lines" if own_command else lister.list_reader,
        detect_pattern=device.detect and device.detect.pattern,
        detect_multiprocessors=device.detect and device.detect.multiprocessors,
        backend=device.build.backend,
        source_flags=BACKENDS[device.build.backend].source_flags,
        compiler=device.build.compiler,
        flags=device.build.flags,
        flag_choices="\n".join(choice or " " for choice in device.build.flag_choices),
        oldest_release=versions and versions.oldest,
        newest_release=versions and versions.newest,
    )


def _ask(script: str) -> subprocess.CompletedProcess[str]:
    command = ["/bin/sh", "-c", DETECT_SCRIPT.read_text() + script]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def gpus_here() -> list[str]:
    """The models that the makers' tools list on this machine."""
    names = set()
    for toolkit in TOOLKITS:
        if shutil.which(
            toolkit.list_command.split()[0], path=os.pathsep.join([*os.get_exec_path(), toolkit.folder])
        ):
            listing = assignments(detect_command=toolkit.list_command, detect_reader=toolkit.list_reader)
            answer = _ask(
                f'{_toolkit_variables(toolkit)}{listing}list_devices && printf %s "$devices_listed"'
            )
            names |= {line.partition(" ")[2] for line in answer.stdout.splitlines()}
    return sorted(names)


def presence(device: Device) -> Presence:
    if device.forecast_only:
        return Presence(False, False, "forecast only")
    ask = """
        if ! find_device; then echo absent "$why"
        elif ! find_compiler; then echo present "$found, but $why"
        else echo measurable "$found"; fi
    """
    answer = _ask(detection_variables(device) + ask)
    state, _, why = answer.stdout.strip().partition(" ")
    return Presence(state in ("present", "measurable"), state == "measurable", why or answer.stderr.strip())


def presences(devices: Iterable[Device]) -> dict[str, Presence]:
    """Ask for several at once: nvidia-smi can take seconds to wake a driver."""
    by_name = {device.name: device for device in devices}
    with ThreadPoolExecutor(max_workers=16) as pool:
        return dict(zip(by_name, pool.map(presence, by_name.values()), strict=True))


def first_gpu_here(devices: Iterable[Device]) -> str | None:
    gpus = presences(one for one in devices if one.kind == "gpu")
    return next((name for name, found in gpus.items() if found.present), None)
