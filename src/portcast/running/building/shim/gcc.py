"""Changes the arguments of GCC's compiler proper and linker, which are the same under any driver."""

import os
import re
import sys

from portcast.running.building.shim import cached, commands
from portcast.running.building.shim.journal import read
from portcast.running.building.shim.plan import ShimPlan, is_probe
from portcast.running.building.shim.sources import keep_sources

PROGRAMS = ("cc1", "cc1plus", "f951", "lto1", "collect2")
HIDES_SOURCE = r"-gsplit-dwarf(=.*)?|-gtoggle|-f(debug|file)-prefix-map=.*"
SANITIZER = r"-fsanitize=.*|-l(a|hwa|l|t|ub)san|.*/lib\w+san_preinit\.o"
_HIDES_LOOPS = r"-O.*|-fno-inline.*|-flto.*|-ftree-parallelize-loops=.*|-fopenacc|-fopenmp-simd"
_PLACES_LOCALS = r"-fno-automatic|-fmax-stack-var-size=.*"
_CHECKS = r"-fcheck=.*|-fbounds-check|-ffrontend-optimize"
_STRIPS = r"-s|-S|--strip-all|--strip-debug"
_TAKES_VALUE = r"-[IDUAo]|-i[a-z]+|-M[FTQ]|-MM?D|-dump(base|base-ext|dir)|-aux-info|--param"
_OPENMP_VERSION = "201511"  # what GCC 6 to 14 define
_OPENACC_VERSION = "201711"  # what GCC 10 to 14 define
_DEBUG = ["-g", "-gdwarf-4"]  # addr2line 2.40 names the wrong file with version 5
_TRACED = [
    "-O2",
    "-w",
    "-fno-lto",
    "-fno-plt",
    "-fno-var-tracking",
    "-fvar-tracking-assignments",  # keeps the names of variables
    "-fno-aggressive-loop-optimizations",
    "--param=early-inlining-insns=60",  # so that iterators and accessors dissolve into plain values
    # What these learn about a function, or do to it, stops being true once it is instrumented.
    "-fno-ipa-pure-const",
    "-fno-ipa-modref",
    "-fno-ipa-reference",
    "-fno-ipa-icf",
    "-fno-partial-inlining",
]


def _as_written(program: str, arguments: list[str]) -> list[str]:
    """Without what would reshape the loops, and with the same meaning."""
    level = next((word for word in reversed(arguments) if word.startswith("-O")), "-O0")
    kept = [word for word in arguments if not re.fullmatch(_HIDES_LOOPS, word)]
    if level == "-Ofast":
        kept += ["-ffast-math", *(["-fstack-arrays"] if program == "f951" else [])]
    if level in ("-O3", "-Ofast"):  # loops that are not traced are vectorised, as in the native build
        kept += ["-fvect-cost-model=dynamic", "--param=vect-epilogues-nomask=0"]
    if level in ("-O0", "-O1", "-O", "-Og") and "-fstrict-aliasing" not in kept:
        kept.append("-fno-strict-aliasing")
    # Without OpenMP the loops stay as written. Fortran needs it for `!$` lines; its directives are blanked.
    if "-fopenmp" in kept and program != "f951":
        kept = [word for word in kept if word != "-fopenmp"] + [f"-D_OPENMP={_OPENMP_VERSION}"]
    if "-fopenacc" in arguments:
        kept.append(f"-D_OPENACC={_OPENACC_VERSION}")
        if program == "f951" and not any(re.fullmatch(_PLACES_LOCALS, word) for word in kept):
            kept.append("-frecursive")  # which -fopenacc implies
    return kept


def without(pattern: str, arguments: list[str]) -> list[str]:
    return [word for word in arguments if not re.fullmatch(pattern, word)]


def _claim_precompiled_headers(arguments: list[str]) -> None:
    """CMake marks its precompiled header as a system header, and so all of the user's that it includes."""
    for header in (word for word in arguments if word.endswith(("cmake_pch.h", "cmake_pch.hxx"))):
        text, status = read(header), os.stat(header)
        if b"#pragma GCC system_header" in text or b"#pragma clang system_header" in text:
            # Other compilations read it meanwhile, and make must not think that it has changed.
            with open(changed := f"{header}.{os.getpid()}", "wb") as file:
                file.write(re.sub(rb"#pragma (GCC|clang) system_header", b"", text))
            os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.replace(changed, header)


def _source_of(arguments: list[str]) -> str:
    pairs = zip(["", *arguments], arguments, strict=False)
    return next(
        (word for before, word in pairs if word[:1] != "-" and not re.fullmatch(_TAKES_VALUE, before)), ""
    )


def runtime_of(tools: str) -> list[str]:
    """The linker's words for the instrumented program's runtime."""
    return ["--push-state", "--no-as-needed", f"{tools}/libportcast.so", "--pop-state"]


def _linked(plan: ShimPlan, arguments: list[str], tools: str | None) -> list[str]:
    if plan.purpose != "check":
        arguments = without(f"{_STRIPS}|{SANITIZER}", arguments)
    if not plan.keeps_own and os.path.exists(f"{plan.folder}/has_fortran") and "-r" not in arguments:
        # A build that links with a C compiler names the libraries of its own Fortran compiler.
        arguments = [*arguments, "--push-state", "--as-needed", "-lgfortran", "-lm", "--pop-state"]
    if (
        plan.purpose == "survey"
    ):  # C's `inline` functions need no definition elsewhere once they are optimised
        return [*arguments, "--warn-unresolved-symbols"]
    return [*runtime_of(tools), *arguments] if tools and "-r" not in arguments else arguments


def _compiled(plan: ShimPlan, name: str, arguments: list[str], tools: str | None) -> list[str]:
    facts = f"{plan.folder}/facts"
    if plan.purpose == "check" and not plan.keeps_own:
        return arguments
    # A check's own build keeps any sanitizer. Otherwise it is the native build, and so is in the cache.
    kept = without(HIDES_SOURCE if plan.purpose == "check" else f"{HIDES_SOURCE}|{SANITIZER}", arguments)
    if not tools:
        if not any(word in ("-fopenmp", "-fopenacc") for word in kept):
            kept = without("-foffload=disable", kept)
        return [*kept, *_DEBUG, "-fno-optimize-sibling-calls"]  # a tail call would hide its caller's loop
    _claim_precompiled_headers(arguments)
    if plan.purpose == "survey":
        stem = os.path.basename(tools).removesuffix(".so")
        plugin = [f"-fplugin={tools}", f"-fplugin-arg-{stem}-facts={facts}"]
        return [*without(_CHECKS, _as_written(name, kept)), "-O0", "-g0", "-w", *plugin]
    plugin = [f"-fplugin={tools}/portcast.so", f"-fplugin-arg-portcast-facts={facts}"]
    # -fcheck=recursion keeps a flag for each procedure, which would tie a loop's iterations together.
    return [*_as_written(name, without(_CHECKS, kept) + _DEBUG), *_TRACED, *plugin]


def _rejected_pragmas(arguments: list[str]) -> list[str]:
    """The models whose directives are errors. It may name too many, since it ignores the options' order."""
    given = set(arguments)
    is_error = bool(given & {"-Werror=unknown-pragmas", "-Werror=all"}) or (
        "-Werror" in given and bool(given & {"-Wall", "-Wunknown-pragmas"})
    )
    if not is_error or given & {"-Wno-unknown-pragmas", "-Wno-error=unknown-pragmas"}:
        return []
    return [model for model in ("openmp", "openacc") if f"-f{model}" not in given]


def _driver() -> str:
    named = os.environ["COLLECT_GCC"]
    paths = [named] if "/" in named else [f"{folder}/{named}" for folder in os.get_exec_path()]
    return os.path.abspath(next((path for path in paths if os.access(path, os.X_OK)), named))


def run(plan: ShimPlan, program: str, line: list[str]) -> int:
    (folder, name), arguments = os.path.split(program), line[1:]
    makes_code = "-fsyntax-only" not in arguments and (name == "f951" or "-E" not in arguments)
    if "COLLECT_GCC" not in os.environ or not makes_code or is_probe(arguments):
        return commands.become(program, line, is_inside=name != "collect2")
    if name == "lto1":
        return commands.become(
            program, line + _DEBUG if plan.keeps_own or plan.purpose != "check" else line, is_inside=True
        )
    tools = plan.tools.get(folder)
    if name == "collect2":
        return commands.become(program, [line[0], *_linked(plan, arguments, tools)], is_inside=False)
    source = _source_of(arguments)
    if name != "f951":  # resolving each header's path would be two thirds of the calls that the guard stops
        arguments.append("-fno-canonical-system-headers")
    plan.note("gcc", folder=folder, driver=_driver(), source=os.path.abspath(source))
    if plan.purpose == "survey" and not tools:
        sys.exit("portcast has yet to compile its plugin for this GCC")
    if plan.purpose == "survey" and name != "f951":
        for model in _rejected_pragmas(arguments):
            plan.note("rejects pragmas", model=model)
    if plan.purpose == "native":
        if "-fopenmp" in arguments:
            plan.note("openmp")
        if without(SANITIZER, arguments) != arguments:
            plan.note("sanitized")
    if plan.purpose in ("native", "survey") or (
        plan.purpose == "instrumented" and "PORTCAST_OWN" in os.environ
    ):
        # With OpenMP or OpenACC, -fdirectives-only loses count of the lines.
        keep_sources(plan, program, arguments if name == "f951" else _as_written(name, arguments), source)
    if tools and not plan.instruments(source):
        plan.note("not chosen", source=os.path.abspath(source))
        tools = None
    return cached.run(plan, program, [line[0], *_compiled(plan, name, arguments, tools)]).show()
