"""The `measure:` section of `config.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from portcast.schema import Settings

Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
EventName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/=-]+$")]
Word = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]

BUSY_LIMIT, NOISE_LIMIT = 0.1, 0.2


class Nodes(Settings):
    """Where a cluster runs one device's timing job."""

    partition: Word | None = None
    constraint: Word | None = None
    gpu_model: Word | None = None
    processors: int | None = Field(default=None, gt=0)  # PBS and LSF only; Slurm gives the whole node
    minutes: int = Field(default=60, gt=0)


class Timing(Settings):
    """How the suite is timed. `portcast kit` writes these into the kit."""

    noise_target: float = Field(default=0.02, gt=0, lt=1)
    seconds_per_case: float = Field(default=0.1, gt=0, le=3600)
    # A timing beyond either limit is disturbed. Neither figure can exceed 1, which so turns its limit off.
    busy_limit: float = Field(default=BUSY_LIMIT, gt=0, le=1)
    noise_limit: float = Field(default=NOISE_LIMIT, gt=0, le=1)
    sizes: int = Field(default=3, ge=1, le=100)  # at least this many for each benchmark
    timeout_seconds: int = Field(default=120, gt=0)
    counters: list[EventName] = [
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "L1-dcache-loads",
        "L1-dcache-load-misses",
    ]
    generated_kernels: Annotated[int, Field(ge=0, le=1000)] | Literal["auto"] = "auto"
    benchmarks: list[Name] = []  # all of them, if empty
    benchmark_folders: list[Path] = []

    @model_validator(mode="after")
    def _target_within_limit(self) -> Self:
        if self.noise_target > self.noise_limit:
            raise ValueError(
                f"noise_target is above noise_limit ({self.noise_limit:g}), so timings that meet it would "
                "be left out. Raise noise_limit too"
            )
        return self


class MeasureSettings(Timing):
    devices: list[Name] = ["auto"]
    nodes: dict[Name, Nodes] = {}
