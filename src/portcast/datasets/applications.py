"""Other people's applications: what each published timer covers, and the time that its log gives.

`resources/applications/README.md` describes the labels.
"""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from portcast.errors import PortcastError
from portcast.paths import RESOURCES
from portcast.schema import Settings

APPLICATIONS = RESOURCES / "applications"
UNIT_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
PlaceText = Annotated[str, Field(pattern=r"^[\w.+-]+:\d+$")]  # a file's name without its folder, and a line
Language = Literal["cuda", "hip", "openmp", "openacc", "cpu"]
WorkKind = Literal[
    "particles", "monte carlo", "sparse", "graph", "image", "integer", "maths", "grid", "dense"
]


class Platform(Settings):
    """A device, and the language and compiler of the ports that were timed on it."""

    dataset: str
    device: str
    language: Language
    compiler: str
    log: str = ""  # its path in the data set, with `{program}`
    block: PositiveInt | None = None  # threads in a block where a port names none, as its compiler reports
    limits_block: bool = False  # and where it names more, since `thread_limit` is only a limit


class TimedLoop(Settings):
    """A loop of the serial source that a port runs as one kernel, and how it shares out its iterations."""

    at: PlaceText
    under: PlaceText | None = None  # a loop around it, where it also runs outside the timer
    nth: list[PositiveInt] = []  # which of its places in the tree of loops are timed; by default, all
    grid: list[
        PlaceText
    ] = []  # the loops that make the threads or teams, the neighbours' last; by default `at`
    lanes: list[list[PlaceText]] = []  # each chain of loops that a team's lanes share out
    atomics: list[PositiveInt] = []  # lines whose updates are atomic
    block: PositiveInt | None = None  # threads in a block, if the port sets that
    most_threads: PositiveInt | None = None  # if the port starts no more, and they stride


class LogReading(Settings):
    """Where a log gives a time, and for how much work. A port's own values replace its timer's."""

    series: str = "main"  # of the recorded profiles
    size: PositiveFloat = 1
    pattern: str = ""  # its one group is the number
    match: PositiveInt = 1  # which of the pattern's matches
    unit: Literal["s", "ms", "us", "ns"] = "s"
    rate_of: PositiveFloat | None = None  # the number is this amount over the time
    repeats: PositiveFloat = 1  # the time is for so many of the profiled runs
    launches: PositiveFloat | None = None  # or, for so many launches of the first loop
    loops: list[TimedLoop] = []
    log: str = ""
    tuned: str = ""  # what the port does beyond its serial source, such as tiling
    fast_maths: bool = False
    retries_atomics: bool = False  # built for an AMD card without -munsafe-fp-atomics, and it adds reals

    def seconds(self, log: Path) -> float:
        found = re.findall(self.pattern, log.read_text(errors="replace"), re.MULTILINE)
        if len(found) < self.match:
            raise PortcastError(f"{log} has no match {self.match} of {self.pattern!r}")
        number = float(found[self.match - 1])
        return UNIT_SECONDS[self.unit] * (self.rate_of / number if self.rate_of else number)


class Timer(LogReading):
    ports: dict[str, LogReading] = {}  # by platform
    omitted: dict[str, str] = {}  # why a platform's time is not of this work

    def reading(self, platform: str) -> LogReading:
        """With the blocks that its compiler chose."""
        reading, known = self._own_reading(platform), catalogue().platforms[platform]

        def block(named: int | None) -> int | None:
            return (
                min(named, known.block)
                if named and known.block and known.limits_block
                else named or known.block
            )

        loops = [loop.model_copy(update={"block": block(loop.block)}) for loop in reading.loops]
        return reading.model_copy(update={"loops": loops})

    def _own_reading(self, platform: str) -> LogReading:
        own = self.ports[platform]
        fields = {
            name: getattr(own if name in own.model_fields_set else self, name)
            for name in LogReading.model_fields
        }
        return LogReading(**fields)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for platform in self.ports:
            if not (self._own_reading(platform).pattern and self._own_reading(platform).loops):
                raise ValueError(f"{platform} needs a pattern and loops")
        return self


class Application(Settings):
    work: WorkKind
    family: str  # it is held out with all applications and benchmarks of this family
    repository: str
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
    folder: str = ""
    notes: str = ""
    timers: dict[str, Timer] = Field(min_length=1)


class Catalogue(Settings):
    platforms: dict[str, Platform]
    dropped: dict[str, str] = {}  # programs that were chosen, and why each could not be scored


@cache
def catalogue() -> Catalogue:
    return Catalogue.model_validate(yaml.safe_load((RESOURCES / "applications.yaml").read_bytes()))


def read_application(path: Path) -> Application:
    return Application.model_validate(yaml.load(path.read_bytes(), yaml.CSafeLoader))


@cache
def applications() -> dict[str, Application]:
    return {path.stem: read_application(path) for path in sorted(APPLICATIONS.glob("*.yaml"))}


def log_path(program: str, platform: Platform, reading: LogReading) -> str:
    """Within the data set's repository."""
    return reading.log or platform.log.format(program=program)
