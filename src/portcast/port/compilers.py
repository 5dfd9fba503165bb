"""Chooses the compiler that a patch is written for."""

from collections.abc import Collection
from typing import Literal

from portcast.devices.device import Device
from portcast.errors import InputError
from portcast.port.check.on_device import is_installed
from portcast.port.flags import COMPILERS, Compiler, flags
from portcast.port.patch import MemoryMode, Style

# A maker's own compiler first, since its code is usually the faster.
_PREFERRED: tuple[Compiler, ...] = ("nvidia", "amd", "intel", "cray", "clang", "gcc")
_STYLES = {"openmp": "OpenMP", "openacc": "OpenACC", "concurrent": "`do concurrent`"}


def choose_compiler(
    wanted: Compiler | Literal["installed"] | None,
    style: Style,
    device: Device,
    languages: Collection[str],
    memory: MemoryMode,
) -> Compiler | None:
    """The one that is wanted, the best that is installed, or else the best of all.

    None if no compiler is known to build such a patch for the device.
    """
    known = flags(style, device, languages, memory)
    able = [one for one in _PREFERRED if COMPILERS[one] in known]
    if wanted == "installed":
        able.sort(key=lambda one: not is_installed(COMPILERS[one], languages, device))
    if wanted is None or wanted == "installed":
        return able[0] if able else None
    if wanted not in able:
        raise InputError(
            f"--compiler {wanted} does not build {_STYLES[style]} in {' and '.join(sorted(languages))} "
            f"for the {device.title}{' with unified memory' if memory == 'unified' else ''}. "
            + (f"Choose from: {', '.join(able)}." if able else "Leave the option out.")
        )
    return wanted
