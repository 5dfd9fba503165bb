"""Show how the time and memory of each stage, from the builds to the patch, grow with the program.

The generated program has the shape of a production code. One time loop calls down through layers of drivers
into many modules, which share fields and a helper. Most of its lines are options that the input does not use.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import jinja2
import typer

from portcast.errors import PortcastError, exit_on_error
from portcast.profiler.passes import built
from portcast.profiler.profile import write_profile

PART_LOOPS, PART_LINES = 12, 80  # of a module in the templates, without its options
OPTION_BLOCKS, OPTION_LINES = 7, 91
DRIVER_CALLS = 4
SERIAL_EVERY = 8  # modules


class Language(StrEnum):
    fortran = "fortran"
    c = "c"


TOOLS = {Language.fortran: ("f90", "gfortran"), Language.c: ("c", "gcc")}


@dataclass(frozen=True)
class Program:
    fields: list[str]
    side: int = 128
    steps: int = 20


@dataclass(frozen=True)
class Part:
    name: str
    reads: list[str]
    writes: str
    is_serial: bool  # one of its small loops must stay on the host
    options: list[range]


class Cost(NamedTuple):
    seconds: float  # of the processor
    peak_bytes: float  # of the largest process


def write_program(folder: Path, language: Language, lines: int, lines_per_loop: int) -> str:
    """Gives the command that builds it."""
    ending, compiler = TOOLS[language]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    macros = vars(environment.get_template(f"benchmark_stages.{ending}.j2").module)
    part_lines, draw = PART_LOOPS * lines_per_loop, random.Random(0)
    level = [f"part{number}" for number in range(max(1, lines // part_lines))]
    program = Program([f"field{number}" for number in range(8 + len(level) // 4)])
    options = [range(1, OPTION_BLOCKS + 1)] * ((part_lines - PART_LINES) // OPTION_LINES)
    files = {"fields": macros["fields"](program)}  # in the order in which Fortran must compile them
    for number, name in enumerate(level):
        *reads, writes = draw.sample(program.fields, 3)
        files[name] = macros["part"](Part(name, reads, writes, number % SERIAL_EVERY == 1, options))
    while len(level) > 1:
        groups = [level[first : first + DRIVER_CALLS] for first in range(0, len(level), DRIVER_CALLS)]
        level = [f"driver{len(files) + number}" for number in range(len(groups))]
        files |= {name: macros["driver"](name, inner) for name, inner in zip(level, groups, strict=True)}
    files["main"] = macros["main"](program, level[0])
    for name, text in files.items():
        (folder / f"{name}.{ending}").write_text(text)
    objects = " ".join(f"{name}.o" for name in files)
    (folder / "Makefile").write_text(
        f"app: {objects}\n\t{compiler} $^ -o $@ -lm\n%.o: %.{ending}\n\t{compiler} -O2 -c $<\n"
    )
    return "make"


def _cost(*usages: resource.struct_rusage) -> Cost:
    return Cost(sum(one.ru_utime + one.ru_stime for one in usages), 1024 * usages[0].ru_maxrss)


def command_cost(command: list[str], folder: Path) -> Cost:
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise PortcastError(f"`{' '.join(command)}` failed")
    return _cost(usage)


def profile_costs(build: str, folder: Path, output: Path) -> tuple[dict[str, Cost], int]:
    """With the number of loops listed. It needs a process of its own, since a peak of memory never falls."""
    with built(build, folder) as profiler:
        builds = _cost(resource.getrusage(resource.RUSAGE_CHILDREN), resource.getrusage(resource.RUSAGE_SELF))
        profile = profiler.profile(["./app"], every_loop=True)
    cost, peak_bytes = profile.cost, _cost(resource.getrusage(resource.RUSAGE_SELF)).peak_bytes
    write_profile(profile, output)
    return {
        "builds": builds,
        "native run": Cost(cost["native_seconds"], cost["native_peak_bytes"]),
        "instrumented run": Cost(cost["instrumented_seconds"], cost["instrumented_peak_bytes"]),
        "analysis": Cost(cost["analysis_seconds"], peak_bytes),
    }, len(profile.loops)


def stages(
    folder: Path, build: str, with_patch: bool, say: Callable[[str], None]
) -> Iterator[tuple[str, Cost]]:
    """Each stage's cost, as soon as it is known."""
    profile, patch = folder.with_name("profile.json"), folder.with_name("port.diff")
    os.environ["PORTCAST_CACHE_DIR"] = str(folder.with_name("cache"))  # no earlier build may be reused
    own = shutil.copytree(folder, folder.with_name("own"))
    yield "its own build", command_cost(["sh", "-c", build], own)
    with ProcessPoolExecutor(1) as process:
        costs, loops = process.submit(profile_costs, build, folder, profile).result()
    say(f"{loops:,} loops ran")
    yield from costs.items()
    portcast = [sys.executable, "-m", "portcast"]
    yield "advice", command_cost([*portcast, "advise", str(profile)], folder)
    yield "advice, one device", command_cost([*portcast, "advise", str(profile), "--device", "h100"], folder)
    if with_patch:
        arguments = ["port", str(profile), "--device", "h100", "-o", str(patch), "--no-check"]
        yield "patch", command_cost([*portcast, *arguments], folder)
        say(f"{patch.read_text().count('target teams') if patch.exists() else 0:,} were ported")


def main(
    lines: Annotated[list[int] | None, typer.Argument(min=1, help="[default: 20000 60000 200000]")] = None,
    language: Language = Language.fortran,
    lines_per_loop: Annotated[int, typer.Option(min=8, help="For each loop that runs.")] = 100,
    patch: bool = True,
) -> None:
    """Print a table for each size. Growth is the time for a line, over that at the first size.

    If portcast has not yet compiled its plugins on this machine, the first size includes that.
    """
    first: dict[str, float] = {}
    for wanted in lines or [20_000, 60_000, 200_000]:
        with exit_on_error(), TemporaryDirectory() as name:
            (folder := Path(name, "program")).mkdir()
            build = write_program(folder, language, wanted, lines_per_loop)
            files = list(folder.glob(f"*.{TOOLS[language][0]}"))
            count = sum(one.read_text().count("\n") for one in files)
            notes, own_seconds = [f"{count:,} lines in {len(files)} files"], 0.0
            print("| Stage | CPU seconds | GB | Over its own build | Growth |\n|---|---:|---:|---:|---:|")
            for stage, (seconds, peak_bytes) in stages(folder, build, patch, notes.append):
                own_seconds = own_seconds or seconds
                growth = seconds / count / first.setdefault(stage, seconds / count)
                figures = (seconds, peak_bytes / 1e9, seconds / own_seconds, growth)
                print(f"| {stage} | {' | '.join(f'{one:.2f}' for one in figures)} |", flush=True)
            print(f"\n{'; '.join(notes)}.\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
