"""The benchmarks of a folder, read from each file's YAML comment (`docs/contributing/benchmarks.md`)."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_right
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

import yaml
from pydantic import Field, ValidationError, field_validator, model_validator

from portcast.errors import InputError, describe_invalid
from portcast.paths import RESOURCES
from portcast.schema import Settings
from portcast.suite.polynomial import evaluate

if TYPE_CHECKING:
    from portcast.profiler.profile import Nest, Profile

BENCHMARKS = RESOURCES / "benchmarks"
LAYER = BENCHMARKS / "layer"
LARGEST_SIZE = 2**31 - 1
MOST_BYTES = 1 << 20
MOST_HEADER_CHARACTERS = 4000

_NAME = r"^[a-z][a-z0-9_]*$"
_HEADER = re.compile(r"^/\*---[ \t]*\n(.*?)^[ \t]*---\*/", re.DOTALL | re.MULTILINE)
_REPEAT = re.compile(r"[ \t]*REPEAT\b")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"]+)"', re.MULTILINE)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Size = Annotated[int, Field(ge=1, le=LARGEST_SIZE, strict=True)]


class Twin(Settings):
    """The kernels of one data set that a benchmark restates, and their published size in terms of its own."""

    kernels: tuple[str, ...] = Field(min_length=1)
    problem_size: str = "n"

    @field_validator("problem_size")
    @classmethod
    def _grows(cls, formula: str) -> str:
        if not evaluate(formula, 8) < evaluate(formula, 9) < evaluate(formula, LARGEST_SIZE):
            raise ValueError(f"{formula!r} must grow with n")
        return formula

    def published_size(self, size: int) -> int:
        return evaluate(self.problem_size, size)

    def own_size(self, published_size: int) -> int:
        """The largest size whose problem is no larger than the published one."""
        return bisect_right(range(1, LARGEST_SIZE), published_size, key=self.published_size)


class Header(Settings):
    """What a benchmark says of itself. A size is its linear extent: the side of a grid, not the area."""

    about: str = ""
    family: str = Field(pattern=_NAME)
    revision: int = Field(ge=1, strict=True)
    kind: Literal["twin", "application", "generated"] = "application"
    sizes: tuple[Size, ...] = Field(min_length=1)  # timed on every device
    gpu_sizes: tuple[Size, ...] = ()  # larger ones, timed only where there is an accelerator
    profile_sizes: tuple[Size, ...] = Field(min_length=3)
    twin_of: dict[str, Twin] = {}  # by data set

    @field_validator("sizes", "gpu_sizes", "profile_sizes")
    @classmethod
    def _ascending(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(sizes)) < len(sizes):
            raise ValueError("a size is repeated")
        return tuple(sorted(sizes))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.kind == "twin") != bool(self.twin_of):
            raise ValueError("`kind: twin` and `twin_of` go together")
        if self.gpu_sizes and self.gpu_sizes[0] <= self.sizes[-1]:
            raise ValueError("gpu_sizes must be larger than all of sizes")
        return self


class Benchmark(Header):
    name: str
    path: Path
    repeat_line: int

    def sources(self) -> list[Path]:
        """Its file, and every header of the suite that any build of it includes."""
        found = [self.path]
        for source in found:
            for name in _INCLUDE.findall(source.read_text(encoding="utf-8", errors="replace")):
                places = [(folder / name).resolve() for folder in (source.parent, BENCHMARKS)]
                if (header := next(filter(Path.is_file, places), None)) and header not in found:
                    found.append(header)
        return found

    def source_hash(self) -> str:
        """Provenance for a measurement. Unlike the revision, it changes with any edit."""
        return hashlib.sha256(b"\0".join(source.read_bytes() for source in self.sources())).hexdigest()

    def repeat_nest(self, profile: Profile) -> Nest:
        """The REPEAT loop in a profile of this benchmark. The timed work is the nests below it."""
        for nest in profile.nests:
            if nest.line == self.repeat_line and Path(nest.file).name == self.path.name:
                return nest
        raise InputError(
            f"the profile has no loop at {self.path.name}:{self.repeat_line}. "
            "Profile the benchmark again, with more repetitions."
        )


def _read_header(text: str) -> Header:
    match = _HEADER.search(text)
    if not match:
        raise ValueError("it has no header between a line `/*---` and a line `---*/`")
    if len(match[1]) > MOST_HEADER_CHARACTERS:
        raise ValueError(f"its header is longer than {MOST_HEADER_CHARACTERS} characters")
    try:
        # The blank lines make YAML's line numbers those of the file.
        content = yaml.load("\n" * text.count("\n", 0, match.start(1)) + match[1], _LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"its header is not YAML: {' '.join(str(error).split())}") from None
    try:
        return Header.model_validate(content)
    except ValidationError as error:
        raise ValueError(f"in its header, {describe_invalid(error)}") from None


def read_benchmark(path: Path) -> Benchmark:
    """Describe one file, or say what is wrong with it."""
    try:
        if not re.fullmatch(_NAME, path.stem):
            raise ValueError("its name must be a lower-case letter, then lower-case letters, digits and _")
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        header = _read_header(text)
        lines = [number for number, line in enumerate(text.split("\n"), 1) if _REPEAT.match(line)]
        if len(lines) != 1:
            raise ValueError(f"one line must start with REPEAT, and {len(lines)} do")
    except OSError as error:
        raise InputError(f"cannot read the benchmark {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not a benchmark: {error}") from None
    return Benchmark(**dict(header), name=path.stem, path=path, repeat_line=lines[0])


def load_benchmarks(*more_folders: Path) -> dict[str, Benchmark]:
    """The shipped benchmarks and those of further folders, by name and in that order."""
    found: dict[str, Benchmark] = {}
    for folder in (BENCHMARKS, *more_folders):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder of benchmarks")
        for path in folder.glob("[!.]*.cpp"):
            if path.stem in found:
                raise InputError(f"{path} has the same name as {found[path.stem].path}: rename it")
            found[path.stem] = read_benchmark(path)
    return dict(sorted(found.items()))


def twins(benchmarks: dict[str, Benchmark], dataset: str) -> dict[str, Benchmark]:
    """The twin of each of a data set's kernels, by the kernel's published name."""
    found: dict[str, Benchmark] = {}
    for benchmark in benchmarks.values():
        for kernel in benchmark.twin_of[dataset].kernels if dataset in benchmark.twin_of else ():
            if kernel in found:
                raise InputError(f"both {found[kernel].path} and {benchmark.path} are the twin of {kernel}")
            found[kernel] = benchmark
    return found
