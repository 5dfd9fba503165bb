"""Builds the file of a patch's library calls, against the GPU's libraries or native/libraries/."""

import os
import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Literal

from portcast.port.check.workspace import NATIVE, Build, Compilers, Workspace
from portcast.port.libraries.interfaces import transforms
from portcast.port.libraries.support import HOMES, MACRO, SOURCE, Support, ToolkitName, in_toolkit

Libraries = Literal["none", "stand-ins", "real"]  # the stand-ins serve where the real ones are not installed
_USUAL_HOMES = {"cuda": ("nvcc", "/usr/local/cuda"), "hip": ("hipcc", "/opt/rocm")}


def installed(support: Support) -> tuple[Path, list[Path]] | None:
    """The folder of their headers, and their files. NVIDIA's wheels have those only with a version."""
    driver, usual = _USUAL_HOMES[support.toolkit]
    beside = [Path(found).resolve().parents[1]] if (found := shutil.which(driver)) else []
    for home in map(Path, filter(None, [os.environ.get(HOMES[support.toolkit]), *beside, usual])):
        folders = [home / "lib64", home / "lib", *home.glob("lib/*-linux-gnu")]
        files = [
            min((it for folder in folders for it in folder.glob(f"lib{one}.so*")), default=None)
            for one in support.libraries
        ]
        if all(files) and all((home / "include" / one).is_file() for one in support.headers):
            return home / "include", list(filter(None, files))
    return None


def write_stand_ins(folder: Path, toolkit: ToolkitName) -> Path:
    """Their headers, with this toolkit's names."""
    for path in NATIVE.glob("libraries/*.h"):
        made = folder / in_toolkit(path.name, toolkit)
        made.parent.mkdir(parents=True, exist_ok=True)
        made.write_text(in_toolkit(path.read_text(), toolkit))
    return folder


class Linking:
    def __init__(self, workspace: Workspace, diff: bytes, libraries: Libraries) -> None:
        self._folder, self._wants_real = workspace.folder, libraries == "real"
        self.support = None if libraries == "none" else Support.of_diff(diff)
        self._real = installed(self.support) if self.support and self._wants_real else None

    def lacks_a_compiler(self, compilers: Compilers) -> bool:
        return bool(self.support and compilers.instead and "CC" not in compilers.instead)

    def added_to(self, compilers: Compilers, original: Build) -> Compilers:
        """An archive in a group, so that it may follow the libraries that it calls, and may go unused."""
        if not (support := self.support):
            return compilers
        if self._real:
            headers, files = self._real
            linked = [*files, *{f"-rpath,{one.parent}" for one in files}]
        else:
            headers, linked = write_stand_ins(self._folder / "stand-ins", support.toolkit), ["-ldl"]
            # The stand-ins execute their own plans, which a static FFTW must then have.
            used = {transforms()[one].library for one in support.symbols if one in transforms()}
            linked += [f"--undefined={one}_execute" for one in sorted(used)]
        driver = (
            compilers.instead.get("CC") or original.drivers.get("CC") or original.drivers.get("FC", "gcc")
        )
        made, archive = self._folder / "calls.o", self._folder / "libcalls.a"
        # Clang makes an image for each processor, and looks for every kernel in the first.
        line = [
            driver,
            *f"{original.processor} {compilers.flags}".split(),
            "-O1",
            "-fPIC",
            f"-D{MACRO}",
            f"-I{headers}",
            "-c",
            SOURCE,
        ]
        group = ",".join(map(str, ["-Wl", archive, *linked, "--end-group"]))
        return replace(
            compilers,
            flags=f"{compilers.flags} -D{MACRO} {support.wrapping} {group}",
            first_flag="-Wl,--start-group",
            preparation=f"{shlex.join(line)} -o {made} && ar rcs {archive} {made}",
        )

    @property
    def missing(self) -> str:
        if not self.support or self._real:
            return ""
        names = ", ".join(f"lib{one}" for one in self.support.libraries)
        return f"Its library calls need {names}: name their toolkit in {HOMES[self.support.toolkit]}."

    @property
    def said(self) -> str:
        """For the step that builds for the device."""
        if self.missing:
            return f" {self.missing} They were linked with stand-ins instead."
        return f" It links with {', '.join(one.name for one in self._real[1])}." if self._real else ""
