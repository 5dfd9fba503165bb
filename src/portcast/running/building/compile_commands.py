"""Builds a program from a compile_commands.json, which lists its compilations and says nothing of linking.

`--build "build/compile_commands.json -o app -lm"` compiles each entry, and links the objects with the other
words. It runs as a script of its own inside the build, so it imports only the standard library.
"""

import graphlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

_DATABASE = re.compile(r"""\s*([^\s'"]*compile_commands\.json|(['"])[^'"]*compile_commands\.json\2)(\s|$)""")
_FORTRAN = re.compile(r"\.(f|for|ftn|fpp|f77|f9[05]|f0[38])", re.IGNORECASE)
_CXX = (".cc", ".cp", ".cpp", ".cxx", ".c++", ".C")
_LAUNCHERS = ("ccache", "sccache", "buildcache", "distcc", "icecc")
_NEEDED_TO_LINK = re.compile(
    r"-(f|q|fi)openmp(=.*)?|-mp(=.*)?|-fopenacc|-acc(=.*)?|-pthread|-flto.*|-stdlib=.*"
)
_DEFINED = re.compile(r"(?im)^\s*(?:module\s+(\w+)\s*(?:!.*)?$|submodule\s*\(.*\)\s*(\w+))")
_USED = re.compile(r"(?im)^\s*(?:use(?:\s*,\s*\w+)?(?:\s*::\s*|\s+)|submodule\s*\((?:\s*\w+\s*:)?\s*)(\w+)")


def is_named_by(build: str) -> bool:
    return bool(_DATABASE.match(build))


def as_shell(build: str) -> str:
    """Any other build is a shell command already."""
    return f"{shlex.join([sys.executable, '-ISB', __file__])} {build}" if is_named_by(build) else build


@dataclass(frozen=True)
class Compilation:
    folder: Path
    source: Path
    line: tuple[str, ...]
    output: Path

    @property
    def is_fortran(self) -> bool:
        return bool(_FORTRAN.fullmatch(self.source.suffix))

    def run(self) -> None:
        self.output.parent.mkdir(parents=True, exist_ok=True)
        if subprocess.run(self.line, cwd=self.folder, check=False).returncode:
            sys.exit(f"error: {self.source} did not compile")

    def has_main(self) -> bool:
        listed = subprocess.run(["nm", "--defined-only", self.output], capture_output=True, check=False)
        return bool(re.search(rb"(?m) T (main|MAIN_+)$", listed.stdout))


def _compilations(database: Path) -> list[Compilation]:
    """The format is Clang's "JSON Compilation Database". A file that is listed twice is compiled once."""
    found: dict[Path, Compilation] = {}
    try:
        for entry in json.loads(database.read_bytes()):
            folder = database.parent.absolute() / entry["directory"]
            line = list(entry.get("arguments") or shlex.split(entry["command"]))
            line = line[1:] if Path(line[0]).name in _LAUNCHERS else line
            source = (folder / entry["file"]).resolve()
            output = line[line.index("-o") + 1] if "-o" in line else f"{source.stem}.o"
            if "-c" in line:
                found.setdefault(source, Compilation(folder, source, tuple(line), folder / output))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        sys.exit(f"error: {database} is no list of compilations: {error!r}")
    return list(found.values()) or sys.exit(f"error: {database} lists no compilation")


def _compile(compilations: list[Compilation]) -> None:
    """The list's order is not that in which Fortran's modules need each other."""
    texts = {one: one.source.read_text(errors="replace") for one in compilations if one.is_fortran}
    homes = {"".join(names).lower(): one for one, text in texts.items() for names in _DEFINED.findall(text)}
    used = {one: {name.lower() for name in _USED.findall(texts.get(one, ""))} for one in compilations}
    order = graphlib.TopologicalSorter(
        {one: {homes[name] for name in names & homes.keys()} - {one} for one, names in used.items()}
    )
    order.prepare()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        while ready := order.get_ready():
            list(pool.map(Compilation.run, ready))
            order.done(*ready)


def _link(compilations: list[Compilation], words: list[str]) -> int:
    """A source among the words is the one with the main program."""
    named = {word: one for word in words for one in compilations if Path(word).resolve() == one.source}
    mains = [one for one in compilations if one.has_main()]
    if len(chosen := list(named.values()) or mains) != 1:
        listed = " ".join(os.path.relpath(one.source) for one in mains[:10]) or "none"
        sys.exit(
            f"error: name the one source file with the main program after the list. These have one: {listed}"
        )
    linked = [*chosen, *(one for one in compilations if one not in mains and one not in chosen)]
    has_cxx = any(one.source.suffix in _CXX for one in linked)
    leader = max(linked, key=lambda one: (one.is_fortran, one.source.suffix in _CXX))
    flags = dict.fromkeys(word for one in linked for word in one.line if _NEEDED_TO_LINK.fullmatch(word))
    driver = leader.folder / leader.line[0] if "/" in leader.line[0] else leader.line[0]
    line = [driver, *flags, *(one.output for one in linked), *(word for word in words if word not in named)]
    libraries = ["-lstdc++", "-lm"] if has_cxx else ["-lm"]
    return subprocess.run([*map(str, line), *libraries], check=False).returncode


if __name__ == "__main__":
    try:
        _compile(listed := _compilations(Path(sys.argv[1])))
        sys.exit(_link(listed, sys.argv[2:]))
    except (OSError, graphlib.CycleError) as failure:
        sys.exit(f"error: {failure}")
