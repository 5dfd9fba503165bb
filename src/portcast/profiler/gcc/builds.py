"""Runs the user's build as it is and instrumented, or with a plugin that only reads the code."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from portcast.errors import InputError
from portcast.profiler.calls.catalogue import recipe_file
from portcast.profiler.gcc.preprocessed import source_files
from portcast.profiler.gcc.toolchain import Gcc
from portcast.profiler.profile import SourceFile
from portcast.running import tree_copy
from portcast.running.building import messages
from portcast.running.building.interceptor import GCC_DRIVERS, Intercepted, Interceptor
from portcast.running.scratch import Scratch


@dataclass(frozen=True)
class Builds:
    """`native` and `traced` are states of the scratch."""

    native: Path
    traced: Path
    facts: Path
    compiler: Gcc
    tools: Path
    openmp: bool
    sources: list[SourceFile]
    sanitized: bool  # the build asked for a sanitizer, which the shim left out
    title: str  # of the compilers
    uninstrumented: dict[str, str]  # each such file, with GCC's error if that is the reason


def _compilers(built: Intercepted) -> dict[str, Gcc]:
    """Each GCC that the build ran or that can stand in for its compilers, by its folder."""
    found = {note["folder"]: Gcc(note["folder"], note["driver"]) for note in built.noted("gcc")}
    for variable, name in {note["variable"]: note["name"] for note in built.noted("other")}.items():
        if not Path(driver := built.drivers.get(variable, "")).is_file():
            raise InputError(
                f"the build uses {name}. portcast needs {GCC_DRIVERS[variable]} on PATH to stand in for it."
            )
        compiler = Gcc.behind(driver)
        found.setdefault(compiler.folder, compiler)
    return found


def _tell_of_cache(scratch: Scratch, built: Intercepted) -> None:
    if reused := len(built.noted("reused")):
        scratch.say(
            f"  {reused:,} of {reused + len(built.noted('compiled')):,} compilations came from the cache."
        )


def _usual_gcc_with(plugin: Path) -> list[Gcc]:
    """If the build uses that one, it need not start twice."""
    with suppress(OSError, subprocess.CalledProcessError):
        if (driver := shutil.which("gcc")) and (usual := Gcc.behind(driver)).has_plugin(plugin):
            return [usual]
    return []


def build_with_plugin(command: str, scratch: Scratch, plugin: Path) -> tuple[Interceptor, Intercepted]:
    """One build without optimisation, for a plugin that reads the code."""
    interceptor, readers = Interceptor(scratch, command), dict[str, str]()
    new = _usual_gcc_with(plugin)
    while True:  # a GCC that has not been given the plugin notes itself, and fails
        for compiler in new:
            link = scratch.folder / f"reader{hashlib.sha256(compiler.folder.encode()).hexdigest()[:8]}.so"
            link.symlink_to(compiler.plugin(plugin, scratch.say))
            readers[compiler.folder] = str(link)
        scratch.restore(scratch.unbuilt)
        tree_copy.blank_fortran_directives(scratch.work)
        built = interceptor.build("survey", tools=readers)
        if not (compilers := _compilers(built)):
            raise messages.nothing_compiled(command, built)
        if not (new := [one for one in compilers.values() if one.folder not in readers]):
            break
    if rejection := messages.rejection(
        scratch, built, "A patch needs the compiler's facts about every file."
    ):
        raise rejection
    if status := built.outcome.status:
        raise InputError(f"the build `{command}` failed at -O0 (status {status}).{built.outcome.tail()}")
    _tell_of_cache(scratch, built)
    return interceptor, built


def _chosen(scratch: Scratch, only: Sequence[Path]) -> list[Path]:
    """The user names them from the current folder, or from the program's."""
    chosen = []
    for path in only:
        places = (Path(os.path.realpath(one)) for one in (path, scratch.source / path))
        real = next((one for one in places if one.exists() and one.is_relative_to(scratch.source)), None)
        if real is None:
            raise InputError(f"--instrument {path} is no file or folder in {scratch.source}")
        chosen.append(scratch.work / real.relative_to(scratch.source))
    return chosen


def _failure(name: str, command: str, built: Intercepted, hint: str) -> InputError:
    return InputError(
        f"the {name} build `{command}` failed (status {built.outcome.status}). {hint}{built.outcome.tail()}"
    )


def _build_native(command: str, scratch: Scratch, interceptor: Interceptor) -> Intercepted:
    scratch.say("Building (native).")
    scratch.restore(scratch.unbuilt)
    before = scratch.files()
    if (built := interceptor.build("native")).outcome.status:
        raise _failure("native", command, built, f"It runs in a copy of {scratch.source}.")
    if not built.noted("gcc") and not built.noted("other"):
        raise messages.nothing_compiled(command, built)
    _tell_of_cache(scratch, built)
    scratch.tell_of_redirected("The build", scratch.written(before))
    return built


def _build_instrumented(
    command: str, scratch: Scratch, interceptor: Interceptor, tools: dict[str, Path], only: Sequence[Path]
) -> Intercepted:
    (interceptor.folder / "recipes").write_text(recipe_file())
    scratch.restore(scratch.unbuilt)
    tree_copy.blank_fortran_directives(scratch.work)
    built = interceptor.build(
        "instrumented", tools={place: str(path) for place, path in tools.items()}, only=only
    )
    why = "The objects of two Fortran compilers cannot be mixed, so no such file can be left out."
    if rejection := messages.rejection(scratch, built, why):
        raise rejection
    if built.outcome.status:
        hint = "It works without the profiler, which needs dynamic linking (no -static) and compiles at -O2."
        raise _failure("instrumented", command, built, hint)
    if only and len(built.noted("not chosen")) == len(built.noted("gcc")):
        compiled = sorted({messages.shown(scratch, note["source"]) for note in built.noted("gcc")})
        raise InputError(
            f"--instrument names none of the files that the build compiles: {messages.some_of(compiled)}"
        )
    _tell_of_cache(scratch, built)
    return built


def build_both(command: str, scratch: Scratch, only: Sequence[Path] = ()) -> Builds:
    """`only` are the files and folders to instrument, if not all."""
    interceptor, chosen = Interceptor(scratch, command), _chosen(scratch, only)
    native = _build_native(command, scratch, interceptor)
    native_state, compilers = scratch.keep("native"), _compilers(native)
    # Links, because LD_PRELOAD cannot name a path with a space or a colon, and the cache's may have one.
    tools = {place: scratch.folder / f"tools{number}" for number, place in enumerate(sorted(compilers))}
    for place, compiler in compilers.items():
        tools[place].mkdir()
        for library in compiler.tools(scratch.say):
            (tools[place] / library.name).symlink_to(library)
    scratch.say("Building (instrumented).")
    if native.other_compilers:
        scratch.say(messages.standing_in(native))
    copies = set(interceptor.preprocessed.glob("*.text"))
    traced = _build_instrumented(command, scratch, interceptor, tools, chosen)
    for copy in set(interceptor.preprocessed.glob("*.text")) - copies:
        copy.rename(copy.with_suffix(".blanked"))
    left = {note["source"]: "" for note in traced.noted("not chosen")}
    for note in traced.noted("rejected"):
        left[note["source"]] = messages.first_error(scratch, note) or messages.shown(scratch, note["source"])
    first = next(iter(compilers.values()))
    title = f"GCC {first.version}"
    return Builds(
        native=native_state,
        traced=scratch.keep("instrumented"),
        facts=interceptor.facts,
        compiler=first,
        tools=tools[first.folder],
        openmp=bool(native.noted("openmp")),
        sources=source_files(
            interceptor.preprocessed, scratch.work, scratch.in_state(native_state, scratch.work)
        )[0],
        sanitized=bool(native.noted("sanitized")),
        title=f"{' and '.join(native.other_compilers)}, instrumented with {title}"
        if native.other_compilers
        else title,
        uninstrumented={messages.shown(scratch, file): error for file, error in left.items()},
    )
