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

    kwh: NonNegativeFloat | None = None  #: The price of a kilowatt-hour
    device_hour: NonNegativeFloat | None = None  #: The price of an hour on the device
    baseline_hour: NonNegativeFloat | None = None  #: The price of an hour on the rival


class AdviceSettings(Settings):
    devices: list[Name] = []  #: The devices to forecast. If empty, all that have a data sheet
    #: The rival: `host` or a CPU node. By default each device gets the rival that fits it
    baseline: Name | None = None
    run_hours: PositiveFloat = 24  #: How long a production run takes on the rival, for its cost
    host_watts: PositiveFloat | None = None  #: The power of the profiled machine, which has no data sheet
    prices: HourlyPrices = HourlyPrices()  #: Prices for the cost of a run, in any one currency
    margin: PositiveFloat = 2  #: How many times as fast as the rival a port must be
    #: The share of the link's peak rate that copies reach. It replaces the project's recordings, but not your
    #: own measurement of the device
    link_efficiency: float | None = Field(default=None, gt=0, le=1)
    startup_seconds: float = Field(default=0.3, ge=0)  #: The time that a process needs to start the device
    #: A calibration to use instead of the shipped one, such as `results/calibration/speedup.json`
    calibration: Path | None = None
    examples: bool = True  #: Whether the workflow advises on the examples, and ports them
    target_speedup: PositiveFloat = 10  #: The wanted speedup in the table `advice_bounds`


class OwnProgram(Settings):
    """One of the user's own programs. With `sizes`, it is profiled at each, put in for {size} in `run`."""

    folder: Path  #: The program's folder. It is copied, never changed
    build: str = Field(min_length=1)  #: The shell command that builds it
    #: The program and its arguments, as a list or as one line. No shell reads them
    run: list[Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(min_length=1)
    #: Problem sizes to profile, each put in for `{size}` in `run`
    sizes: list[int | float] = Field(default=[], max_length=20)
    size: PositiveFloat | None = None  #: The size to forecast. It needs two or more `sizes`
    anchor: str | None = None  #: `SIZE:SECONDS` of one plain run at a large size
    timeout_seconds: PositiveFloat | None = None  #: Stop a native run that takes longer
    exit_status: int = Field(default=0, ge=0, le=255)  #: The status with which the program normally ends
    target_speedup: PositiveFloat | None = None  #: Say what it takes to reach this speedup over one core
    assume_parallel: list[str] = []  #: Loops to treat as parallel, each as `FILE:LINE`
    port: list[Literal["openmp", "openacc"]] = []  #: The models in which to write and check a patch
    check: list[str] = []  #: The runs on which to check the patch. If empty, those that were profiled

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
