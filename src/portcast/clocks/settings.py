"""Which clock settings a device has, which of them the model can speak of, and how users set one."""

import re
from collections.abc import Iterable

import numpy as np

from portcast.clocks.nvml import CORE_LOCK_FROM, HOPPER, MEMORY_LOCK_FROM, ClockSetting, Gpu, open_gpus
from portcast.devices import Clocks, Device
from portcast.devices.backends import CUDA
from portcast.errors import InputError, PortcastError

# The published sweeps go down to these shares of the base clocks. Below them lie idle states.
LOWEST_CORE_SHARE, LOWEST_MEMORY_SHARE = 0.45, 0.55
MOST_CORE_CLOCKS = 16


def require_nvidia(device: Device) -> None:
    if device.kind != "gpu" or device.toolkit not in (None, CUDA):
        raise InputError(f"{device.name} is not an NVIDIA GPU, and portcast knows the clocks of no others")


def device_settings(device: Device) -> tuple[Clocks, list[ClockSetting]]:
    """The device file's clocks, or else those of the same GPU in this machine."""
    if device.clocks:
        clocks = device.clocks
        if _major(device) == HOPPER:
            clocks = clocks.model_copy(update={"memory_mhz": [clocks.base_memory_mhz]})
        return clocks, [
            ClockSetting(core, memory) for core in clocks.core_mhz for memory in clocks.memory_mhz
        ]
    why = "the driver sees no such GPU here"
    try:
        with open_gpus() as gpus:
            for gpu in gpus:
                if isinstance(gpu, Gpu) and device.detect and device.detect.matches(gpu.name):
                    return gpu.clocks(), gpu.supported()
    except PortcastError as error:
        why = str(error)
    raise InputError(
        f"the clocks of {device.name} are unknown: its file lists none, and {why}. "
        "Run this where the GPU is, or add `clocks:` to the file."
    )


def working_settings(
    settings: Iterable[ClockSetting], base: ClockSetting, core_clocks: int = MOST_CORE_CLOCKS
) -> list[ClockSetting]:
    """The base setting, and for each memory clock an even spread of core clocks, without the idle states."""
    by_memory: dict[int, list[int]] = {}
    for core, memory in sorted(set(settings)):
        if core >= LOWEST_CORE_SHARE * base.core_mhz and memory >= LOWEST_MEMORY_SHARE * base.memory_mhz:
            by_memory.setdefault(memory, []).append(core)
    spread = {
        ClockSetting(cores[round(position)], memory)
        for memory, cores in by_memory.items()
        for position in np.linspace(0, len(cores) - 1, min(core_clocks, len(cores)))
    }
    return sorted(spread | {base})


def compute_capability(device: Device) -> str | None:
    """As `7.0`, from the architecture that the device builds for."""
    found = re.search(r"sm_(\d+)(\d)", device.build.flags) if device.build else None
    return f"{found[1]}.{found[2]}" if found else None


def _major(device: Device) -> int:
    return int(float(compute_capability(device) or MEMORY_LOCK_FROM))


def commands(device: Device, setting: ClockSetting, several_memory_clocks: bool) -> dict[str, str]:
    """What sets these clocks as root, what undoes that, and the same for a Slurm job."""
    core, memory = setting
    major = _major(device)
    if major < (MEMORY_LOCK_FROM if several_memory_clocks else CORE_LOCK_FROM):
        steps = [(f"--applications-clocks={memory},{core}", "--reset-applications-clocks")]
    else:
        steps = [(f"--lock-gpu-clocks={core},{core}", "--reset-gpu-clocks")]
        if several_memory_clocks and major != HOPPER:
            steps.append((f"--lock-memory-clocks={memory},{memory}", "--reset-memory-clocks"))
    command, undo = (
        " && ".join(f"sudo nvidia-smi -i 0 {option}" for option in options)
        for options in zip(*steps, strict=True)
    )
    slurm = f"--gpu-freq={core}" + ("" if major == HOPPER else f",memory={memory}")
    return {"command": command, "undo": undo, "slurm": slurm}
