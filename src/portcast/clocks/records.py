"""The store's record of one benchmark swept over the clocks of one GPU."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from portcast.config.measure import Timing
from portcast.devices import Clocks
from portcast.errors import InputError, describe_invalid
from portcast.store.disturbance import Disturbance, judge, noise_of
from portcast.store.files import read_records
from portcast.store.suite_records import Fields

KIND = "clocks.sweep"
HELD_WITHIN = 0.02


class Point(Fields):
    """One clock setting: what was asked for, what was read back under load, and what was measured."""

    core_mhz: PositiveInt
    memory_mhz: PositiveInt
    read_core_mhz: float = Field(ge=0)
    read_memory_mhz: float = Field(ge=0)
    samples_seconds: list[PositiveFloat] = Field(min_length=1)  # of one repetition
    watts: PositiveFloat | None  # None is "unavailable"
    waiting_share: float | None = Field(default=None, ge=0, le=1)  # of the sampling, for a processor
    disturbed: Disturbance | None = None  # None in a record without marks

    @property
    def disturbance(self) -> Disturbance:
        if self.disturbed is not None:
            return self.disturbed
        return judge(noise_of(self.samples_seconds), None, Timing())

    @property
    def held(self) -> bool:
        """A power or heat limit overrides a lock without any error."""
        ratios = (self.read_core_mhz / self.core_mhz, self.read_memory_mhz / self.memory_mhz)
        return all(abs(ratio - 1) <= HELD_WITHIN for ratio in ratios)


class Shares(Fields):
    """Shares of peak at the base clocks, averaged over the launches by their time."""

    dram: float = Field(ge=0, le=1)
    sm: float = Field(ge=0, le=1)


class ClockSweep(Fields):
    device: str
    gpu: str
    gpu_uuid: str
    clocks: Clocks
    benchmark: str
    family: str
    generated: bool
    revision: PositiveInt
    source_sha256: str
    size: PositiveInt
    counters: Shares | None  # None on cards that Nsight Compute does not support
    points: list[Point]

    @property
    def disturbance(self) -> Disturbance:
        """The settings are compared with each other, so one that was disturbed spoils the sweep."""
        marks = {point.disturbance for point in self.points}
        return "busy" if "busy" in marks else "noisy" if "noisy" in marks else ""


def stored_sweeps(store: Path) -> list[ClockSweep]:
    """Oldest first."""
    sweeps = []
    for record in read_records(store, KIND):
        try:
            sweeps.append(ClockSweep.model_validate(record))
        except ValidationError as error:
            where = f"in {store}, the clock sweep taken on {record['machine']} at {record['taken_at']}"
            raise InputError(f"{where} is not a valid record: {describe_invalid(error)}") from None
    return sweeps
