"""Runs a build with native/compilers.c preloaded, and reads what the shim noted."""

import ast
import hashlib
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache as once
from pathlib import Path
from typing import Literal

import yaml

from portcast.running.building import cache, compile_commands
from portcast.running.building.shim import gcc
from portcast.running.building.shim.plan import Family, Note, ShimPlan
from portcast.running.building.shim_code import write_shim
from portcast.running.processes import Outcome
from portcast.running.scratch import Scratch

HERE = Path(__file__).parent
PRELOADED = sorted(HERE.glob("native/*.c"))
GCC_DRIVERS = {"CC": "gcc", "CXX": "g++", "FC": "gfortran"}
# A cache of the build's own would give objects that portcast never saw compiled, and would keep portcast's.
_NO_OTHER_CACHES = {"CCACHE_DISABLE": "1", "DISTCC_HOSTS": "localhost", "ICECC": "disable"}
Purpose = Literal["native", "instrumented", "survey", "check"]


@dataclass(frozen=True)
class Compilers:
    """What to add to each call of GCC in a build, and which programs to call instead, by CC, CXX and FC.

    GCC first takes the place of any other compiler, unless nothing is asked for or `keeps_own` is set.
    Such a build is the profile's native one, with which it shares its compilations.
    """

    flags: str = ""
    instead: Mapping[str, str] = field(default_factory=dict)
    first_flag: str = ""  # it goes before the build's own
    preparation: str = ""  # a command that is run in the tree before the build
    keeps_own: bool = False


@dataclass(frozen=True)
class Intercepted:
    outcome: Outcome
    drivers: dict[str, str]  # the GCC that it called as each of CC, CXX and FC, or that would stand in
    processor: str  # the flag by which it names one, such as -march=native
    notes: list[Note]

    def noted(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note["kind"] == kind]

    @property
    def other_compilers(self) -> list[str]:
        return sorted({note["name"] for note in self.noted("other")})


@once
def families() -> list[Family]:
    table, found = yaml.safe_load((HERE / "compilers.yaml").read_bytes()), []
    for row in table["families"]:
        found.append(family := Family())
        common = {
            pattern: meaning for pattern, meaning in table["common"].items() if pattern not in row["options"]
        }
        vars(family).update(
            {"default_level": "", "leniency": {}} | row | {"options": row["options"] | common}
        )
    return found


@once
def _identity() -> str:
    """-march=native reads no file, so the processor is part of every key. So is the code that makes keys."""
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    processor = re.findall(r"(?m)^(?:model|flags|Features|CPU (?:part|implementer)|cache size).*", first)
    code = [path.read_bytes() for path in sorted([*HERE.glob("shim/*.py"), HERE.parent / "guard/journal.c"])]
    return hashlib.sha256(repr((processor, sys.version, code)).encode()).hexdigest()


class Interceptor:
    """For any number of builds of one program. Each runs in the scratch's view as it is."""

    def __init__(self, scratch: Scratch, command: str) -> None:
        self._scratch, self._command = scratch, command
        self.folder = scratch.folder / "shim"
        self.facts, self.preprocessed = self.folder / "facts", self.folder / "preprocessed"
        self._date = str(int(time.time()))
        self._cache = self._open_cache()
        self.folder.mkdir(exist_ok=True)
        self._shim = write_shim(self.folder)

    def _open_cache(self) -> str:
        if not cache.most_bytes():
            return ""
        try:
            cache.open_cache()
        except OSError as error:
            self._scratch.say(f"Compilations are not kept, because the cache cannot be used: {error}")
            return ""
        return str(cache.folder())

    def _start_afresh(self, purpose: Purpose) -> None:
        # The instrumented build adds to the native one's list of sources.
        for name in ("facts", "journals", "new", *([] if purpose == "instrumented" else ["preprocessed"])):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()
        for name in ("notes", "drivers"):
            (self.folder / name).write_bytes(b"")
        for name in ("has_fortran", "has_own_objects"):
            (self.folder / name).unlink(missing_ok=True)

    def _variables(
        self, plan: ShimPlan, compilers: Compilers, environment: Mapping[str, str]
    ) -> dict[str, str]:
        library = self._scratch.library("compilers.so", PRELOADED)
        names = [*gcc.PROGRAMS, *(name for family in plan.families for name in family.programs.values())]
        variables = {f"PORTCAST_{name}": program for name, program in compilers.instead.items()} | {
            "LD_PRELOAD": f"{library} {environment.get('LD_PRELOAD', '')}".strip(),
            "PORTCAST_FLAGS": compilers.flags,
            "PORTCAST_FIRST_FLAG": compilers.first_flag,
            "PORTCAST_DRIVERS": str(self.folder / "drivers"),
            "PORTCAST_JOURNALS": str(self.folder / "journals"),
            "PORTCAST_PYTHON": sys.executable,
            "PORTCAST_SHIM": str(self._shim),
            "PORTCAST_SHIMMED": f"^({'|'.join(names)})$",
            "SCONSFLAGS": f"{environment.get('SCONSFLAGS', '')} --cache-disable".strip(),
            "SOURCE_DATE_EPOCH": environment.get(
                "SOURCE_DATE_EPOCH", self._date
            ),  # for __DATE__ and __TIME__
        }
        if plan.purpose != "check":
            variables["PORTCAST_KEEPS_LINES"] = "1"
        return {**environment, **_NO_OTHER_CACHES, **variables}

    def build(
        self,
        purpose: Purpose,
        *,
        tools: Mapping[str, str] | None = None,
        only: Sequence[Path] = (),
        compilers: Compilers | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> Intercepted:
        """shim/plan.py explains `tools` and `only`."""
        compilers = compilers or Compilers()
        self._start_afresh(purpose)
        plan = ShimPlan()
        plan.folder, plan.cache, plan.identity = str(self.folder), self._cache, _identity()
        plan.purpose, plan.tools, plan.only = purpose, dict(tools or {}), list(map(str, only))
        plan.keeps_own = purpose == "native" or (
            purpose == "check" and (compilers.keeps_own or compilers == Compilers())
        )
        plan.stand_ins = {name: path for name, one in GCC_DRIVERS.items() if (path := shutil.which(one))}
        plan.families = families()
        plan.write()
        variables = self._variables(plan, compilers, environment)
        try:
            outcome = self._scratch.build(compile_commands.as_shell(self._command), variables)
        finally:  # what was compiled before Ctrl-C is kept too
            lines = (self.folder / "notes").read_text().splitlines(keepends=True)
            notes = [ast.literal_eval(line) for line in lines if line.endswith("\n")]
            self._keep([Path(note["entry"]) for note in notes if "entry" in note])
        if not outcome.status and purpose in ("native", "instrumented"):
            self._relink_libtool_programs(variables)
        noted = (self.folder / "drivers").read_text().splitlines()
        drivers = dict(line.removeprefix("PORTCAST_").split(" ", 1) for line in noted)
        return Intercepted(outcome, drivers, drivers.pop("PROCESSOR", ""), notes)

    def _keep(self, used: Sequence[Path]) -> None:
        try:
            cache.take(self.folder / "new", used)
        except OSError as error:
            self._scratch.say(f"Compilations are not kept, because the cache cannot be written: {error}")
            self._cache = ""

    def _relink_libtool_programs(self, environment: dict[str, str]) -> None:
        """A libtool wrapper links its program again when it first runs. That must not be timed."""
        for program in self._scratch.work.glob("**/.libs/*"):
            wrapper = program.parents[1] / program.name
            is_script = wrapper.is_file() and os.access(wrapper, os.X_OK) and wrapper.stat().st_size < 1 << 20
            if is_script and b"libtool_execute_magic" in wrapper.read_bytes():
                # With these, which `libtool --mode=execute` sets too, it only links the program.
                link_only = {
                    "libtool_execute_magic": "%%%MAGIC variable%%%",
                    "file": str(wrapper),
                    "ECHO": "echo",
                }
                self._scratch.build(shlex.quote(str(wrapper)), environment | link_only)
