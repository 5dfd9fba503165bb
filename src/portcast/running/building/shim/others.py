"""Runs a compiler that is not GCC: as it is where its code is timed or checked, and else GCC in its place."""

import os
import re
import sys

from portcast.running.building.shim import cached, commands, gcc
from portcast.running.building.shim.commands import CommandResult
from portcast.running.building.shim.plan import Family, ShimPlan, is_probe
from portcast.running.building.shim.translation import Option, expanded, for_gcc, options_of

_C_SOURCE = r"(?s).*\.(c|i|C|cc|cp|cpp|CPP|cxx|c\+\+|ii)"
_FORTRAN_SOURCE = r"(?si).*\.(f|for|ftn|fpp|f77|f9[05]|f0[38]|i90)"
_STRIPS = r"-s|-Wl,(-s|-S|--strip-all|--strip-debug)"
_PACKAGES = {"CC": "gcc", "CXX": "g++", "FC": "gfortran"}


def family_of(plan: ShimPlan, name: str) -> tuple[Family, str] | None:
    """With the variable for its language: CC, CXX or FC."""
    pairs = ((family, variable) for family in plan.families for variable in family.programs)
    return next((one for one in pairs if re.fullmatch(one[0].programs[one[1]], name)), None)


class CompilerCall:
    def __init__(self, plan: ShimPlan, program: str, line: list[str]) -> None:
        self._plan, self._program, self._line = plan, program, line
        self._name = os.path.basename(line[0])
        by_file = family_of(plan, os.path.basename(program))
        assert by_file
        # One file may serve several languages, which the name that it was called by tells apart.
        self._family, self._variable = by_file[0], (family_of(plan, self._name) or by_file)[1]
        if self._variable == "CC" and ("++" in self._name or "--driver-mode=g++" in line):
            self._variable = "CXX"
        self._options = options_of(self._family, expanded(line[1:]))
        self._sources = [
            one
            for one in self._options
            if re.fullmatch(_C_SOURCE, one.file) or re.fullmatch(_FORTRAN_SOURCE, one.file)
        ]

    def _has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, one.words[0]) for one in self._options)

    def _run(self, program: str, line: list[str]) -> int:
        if not self._sources:
            return commands.become(program, line, is_inside=True)
        return cached.run(self._plan, program, line).show()

    def _with_line_tables(self, options: list[Option]) -> list[str]:
        hidden = f"{gcc.HIDES_SOURCE}|{_STRIPS}" + (
            "" if self._plan.purpose == "check" else f"|{gcc.SANITIZER}"
        )
        kept = [
            word for one in options if not re.fullmatch(hidden, " ".join(one.words)) for word in one.words
        ]
        # Intel's compilers would take the request for line tables as one to optimise nothing.
        level = [] if self._has("-O.*|-fast|-g|-debug") else self._family.default_level.split()
        return [self._line[0], *level, *kept, *self._family.line_tables]

    def _for_gcc(self, options: list[Option]) -> list[str]:
        driver, is_replaced = self._plan.stand_ins[self._variable], f"PORTCAST_{self._variable}" in os.environ
        leniency = [] if is_replaced else self._family.leniency.get(self._variable, [])
        return [driver, *self._family.default_level.split(), *leniency, *for_gcc(options)]

    def _note_as_driver(self) -> None:
        """As native/compilers.c notes GCC. The check asks these drivers about GCC, and builds with them."""
        with open(os.environ["PORTCAST_DRIVERS"], "a") as log:
            driver = self._plan.stand_ins.get(self._variable, _PACKAGES[self._variable])
            print(f"PORTCAST_{self._variable} {os.path.realpath(driver)}", file=log)
            for word in for_gcc(self._options):
                if word.startswith(("-march=", "-mcpu=")):
                    print(f"PROCESSOR {word}", file=log)

    def run(self) -> int:
        plan = self._plan
        has_files = any(one.file and one.gcc for one in self._options)
        if not has_files or self._has(self._family.no_code) or is_probe(self._line[1:]):
            return commands.become(self._program, self._line, is_inside=True)
        if "PORTCAST_DRIVERS" not in os.environ:  # a check has put this compiler in the place of GCC
            return self._run(self._program, self._line)
        dropped = "\0".join(" ".join(one.words) for one in self._options if one.gcc is None)
        plan.note("other", name=os.path.basename(self._program), variable=self._variable, dropped=dropped)
        if plan.keeps_own:
            self._note_as_driver()
            if "-fopenmp" in for_gcc(self._options):
                plan.note("openmp")
            if self._has(gcc.SANITIZER):
                plan.note("sanitized")
            return self._run(self._program, self._with_line_tables(self._options))
        other = os.environ.get(f"PORTCAST_{self._variable}", "")
        if (found := family_of(plan, os.path.basename(other))) and found[0] is self._family:
            self._note_as_driver()  # it knows the build's own options, so none is translated
            first, flags = os.environ["PORTCAST_FIRST_FLAG"].split(), os.environ["PORTCAST_FLAGS"].split()
            return self._run(other, [other, *first, *self._line[1:], *flags])
        return self._with_gcc()

    def _with_gcc(self) -> int:
        plan = self._plan
        if self._variable not in plan.stand_ins:
            sys.exit(
                f"error: portcast needs {_PACKAGES[self._variable]} on PATH, to stand in for {self._name}"
            )
        if self._variable == "FC":
            open(f"{plan.folder}/has_fortran", "wb").close()
        os.environ["PORTCAST_OWN"] = self._name
        result = self._gcc(self._options)
        if result.status and plan.purpose == "instrumented" and self._variable != "FC":
            result = self._file_by_file()
        if result.status:
            self._note_failure("failed", result)
        return result.show()

    def _gcc(self, options: list[Option]) -> CommandResult:
        line = self._for_gcc(options)
        return commands.run(line[0], line, is_inside=False)

    def _note_failure(self, kind: str, result: CommandResult, source: str = "") -> None:
        errors = result.errors[:20_000].decode(errors="replace")
        self._plan.note(kind, name=self._name, source=source, folder=os.getcwd(), errors=errors)

    def _one_file(self, source: Option, flags: list[Option]) -> CommandResult:
        """The build's own compiler gets the C and C++ that GCC rejects, since their objects can be mixed."""
        if not (result := self._gcc([*flags, source])).status:
            return result
        whole = [one for one in (*flags, source) if not re.fullmatch(r"-flto.*|-ipo|-Werror.*", one.words[0])]
        if (own := cached.run(self._plan, self._program, self._with_line_tables(whole))).status:
            return result
        self._note_failure("rejected", result, os.path.abspath(source.file))
        open(f"{self._plan.folder}/has_own_objects", "wb").close()
        return own

    def _file_by_file(self) -> CommandResult:
        flags = [one for one in self._options if not one.file]
        links, linked = not self._has("-c|-S|-fsyntax-only"), list(self._options)
        for number, source in enumerate(self._sources):
            own_flags = flags
            if links:
                made = f"{os.environ['TMPDIR']}/{number}-{os.getpid()}.o"
                linked[linked.index(source)] = Option([made], [made])
                to_object = Option(["-c", "-o", made], ["-c", "-o", made])
                own_flags = [*(one for one in flags if not one.words[0].startswith("-o")), to_object]
            if (result := self._one_file(source, own_flags)).status:
                return result
        return self._link(linked) if links else CommandResult(0, b"", b"")

    def _link(self, options: list[Option]) -> CommandResult:
        """An object of the build's own compiler may need that compiler's libraries."""
        result = self._gcc(options)
        if not result.status or not os.path.exists(f"{self._plan.folder}/has_own_objects"):
            return result
        runtime = ",".join(["-Wl", *gcc.runtime_of(next(iter(self._plan.tools.values())))])
        own = commands.run(self._program, [*self._with_line_tables(options), runtime])
        return result if own.status else own
