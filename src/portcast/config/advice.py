"""The `advice:` and `programs:` sections of `config.yaml`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from portcast.config.measure import Name
from portcast.schema import Settings

SIZE_FIELD = "{size}"


class HourlyPrices(Settings):
    """In any one currency."""

    kwh: NonNegativeFloat | None = None
    device_hour: NonNegativeFloat | None = None
    baseline_hour: NonNegativeFloat | None = None


class AdviceSettings(Settings):
    devices: list[Name] = []  # every device that has a data sheet, if empty
    baseline: Name | None = None  # "host" or a CPU node's device file; None fits the rival to each device
    run_hours: PositiveFloat = 24  # that a production run takes on the rival
    host_watts: PositiveFloat | None = None  # of the profiled machine, which has no data sheet
    prices: HourlyPrices = HourlyPrices()
    margin: PositiveFloat = 2  # a port has to be this many times as fast as the baseline
    link_efficiency: float | None = Field(default=None, gt=0, le=1)  # of the peak; None uses the recordings
    startup_seconds: float = Field(default=0.3, ge=0)
    calibration: Path | None = None  # the shipped one, if None
    examples: bool = True
    target_speedup: PositiveFloat = 10  # of the study's table


class OwnProgram(Settings):
    """One of the user's own programs. With `sizes`, it is profiled at each, put in for {size} in `run`."""

    folder: Path
    build: str = Field(min_length=1)
    run: list[Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(min_length=1)
    sizes: list[int | float] = Field(default=[], max_length=20)
    size: PositiveFloat | None = None  # the one to forecast
    anchor: str | None = None  # SIZE:SECONDS of one plain run at a large size
    timeout_seconds: PositiveFloat | None = None
    exit_status: int = Field(default=0, ge=0, le=255)  # with which it normally ends
    target_speedup: PositiveFloat | None = None
    assume_parallel: list[str] = []
    port: list[Literal["openmp", "openacc"]] = []  # the models to write and check a patch in
    check: list[str] = []  # the runs to check it on, instead of those that were profiled

    @field_validator("run", mode="before")
    @classmethod
    def _words(cls, run: object) -> object:
        return shlex.split(run) if isinstance(run, str) else run

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if bool(self.sizes) != any(SIZE_FIELD in word for word in self.run):
            raise ValueError(f"sizes and a {SIZE_FIELD} in run go together")
        if len(set(self.sizes)) < len(self.sizes) or min(self.sizes, default=1) <= 0:
            raise ValueError("sizes must be positive and different")
        if self.size is not None and len(self.sizes) < 2:
            raise ValueError("size is extrapolated from sizes, so give two or more of those")
        return self

    def command(self, size: float | None) -> list[str]:
        return [word.replace(SIZE_FIELD, str(size)) for word in self.run]


# The name becomes a file name under results/.
OwnPrograms = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)], OwnProgram]
