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

    partition: Word | None = None  #: The partition or queue
    constraint: Word | None = None  #: A feature that the node must have
    gpu_model: Word | None = None  #: The scheduler's name for the GPU
    #: The node's processors, for PBS and LSF. Slurm gives the whole node
    processors: int | None = Field(default=None, gt=0)
    minutes: int = Field(default=60, gt=0)  #: The job's time limit


class Timing(Settings):
    """How the suite is timed. `portcast kit` writes these into the kit."""

    #: Stop sampling a case once its relative standard error is this small
    noise_target: float = Field(default=0.02, gt=0, lt=1)
    seconds_per_case: float = Field(default=0.1, gt=0, le=3600)  #: Stop sampling a case after this long
    #: Mark a timing `busy` if a thread waited for a processor for more than this share of it. A limit of 1
    #: turns the check off
    busy_limit: float = Field(default=BUSY_LIMIT, gt=0, le=1)
    #: Mark a timing `noisy` if its relative standard error is above this. A limit of 1 turns the check off
    noise_limit: float = Field(default=NOISE_LIMIT, gt=0, le=1)
    sizes: int = Field(default=3, ge=1, le=100)  #: The least number of sizes at which each benchmark is timed
    timeout_seconds: int = Field(default=120, gt=0)  #: Stop a benchmark that runs longer
    #: Events for `perf stat` to count on CPU-like devices. An empty list turns counting off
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
    #: How many generated kernels to time. `auto` is 40 in a full run with an accelerator, and otherwise none
    generated_kernels: Annotated[int, Field(ge=0, le=1000)] | Literal["auto"] = "auto"
    benchmarks: list[Name] = []  #: The benchmarks to time. If empty, all of them
    benchmark_folders: list[Path] = []  #: Folders of your own benchmarks

    @model_validator(mode="after")
    def _target_within_limit(self) -> Self:
        if self.noise_target > self.noise_limit:
            raise ValueError(
                f"noise_target is above noise_limit ({self.noise_limit:g}), so timings that meet it would "
                "be left out. Raise noise_limit too"
            )
        return self


class MeasureSettings(Timing):
    #: The devices to time. `auto` is the host and every accelerator that is found
    devices: list[Name] = ["auto"]
    nodes: dict[Name, Nodes] = {}  #: Where a cluster runs the timing job of each device, or of `sweep-NAME`
