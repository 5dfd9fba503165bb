"""What portcast tells the shim about one build, and what the shim tells it back."""

import marshal
import os
import re

# Build systems test the compiler before they use it. Those tests must see it as it is.
_PROBE = (
    r"CMakeTmp|CMakeScratch|CompilerId|CMakeFiles/(FindOpenMP|FortranCInterface)|\bconftest\b|meson-private"
    r"|\.sconf_temp"
)
Note = dict[str, str]


class Family:
    """Compilers other than GCC that share their options. compilers.yaml describes each field."""

    name: str
    programs: dict[str, str]
    no_code: str
    line_tables: list[str]
    default_level: str
    leniency: dict[str, list[str]]
    options: dict[str, str]


class ShimPlan:
    folder: str  # of the shim's files in the scratch folder
    cache: str  # the folder of the compile cache; empty if there is none
    identity: str  # of all that every compilation depends on: the processor, and the shim itself
    purpose: str  # native, instrumented, survey or check
    keeps_own: bool  # other compilers than GCC run as they are
    tools: dict[str, str]  # by a GCC's folder: the profiler's folder of tools, or the survey's plugin
    only: list[str]  # the files and folders to instrument; empty for all
    stand_ins: dict[str, str]  # GCC's driver for each of CC, CXX and FC, if it is installed
    families: list[Family]

    def write(self) -> None:
        with open(f"{self.folder}/plan", "wb") as file:
            marshal.dump(vars(self) | {"families": list(map(vars, self.families))}, file)

    @classmethod
    def read(cls, folder: str) -> "ShimPlan":
        plan = cls()
        with open(f"{folder}/plan", "rb") as file:
            vars(plan).update(fields := marshal.loads(file.read()))
        plan.families = [Family() for _ in fields["families"]]
        for family, values in zip(plan.families, fields["families"], strict=True):
            vars(family).update(values)
        return plan

    def note(self, kind: str, **fields: str) -> None:
        """One write for each note keeps those of parallel compilations apart."""
        with open(f"{self.folder}/notes", "ab", buffering=0) as file:
            file.write(ascii({"kind": kind, **fields}).encode() + b"\n")

    def instruments(self, source: str) -> bool:
        path = os.path.realpath(source) if self.only else ""
        return not self.only or any(f"{path}/".startswith(f"{one}/") for one in self.only)


def is_probe(arguments: list[str]) -> bool:
    return bool(re.search(_PROBE, " ".join([os.getcwd(), *arguments])))
