"""What a kit knows of one patch. It travels there and back, so that the results need nothing else."""

from typing import Literal

from pydantic import BaseModel, PositiveFloat

from portcast.port.patch import MemoryMode, Model
from portcast.running.comparing.result import Tolerance


class PackedForecast(BaseModel, allow_inf_nan=False):
    """Over one core, without the device's start-up."""

    speedup: PositiveFloat
    low: PositiveFloat
    high: PositiveFloat
    startup_seconds: float
    is_of_this_patch: bool = True  # or else of the one that portcast would write for this run
    compiler: str | None = None  # that it is for


class Job(BaseModel):
    program: str
    command: list[str]
    build: str
    exit_status: int
    model: Model
    memory: MemoryMode
    patch_sha256: str
    device: str
    built: Literal["here", "there"]
    tolerance: Tolerance
    ignored: list[str]
    forecast: PackedForecast | None

    @property
    def title(self) -> str:
        return f"{self.program} ({self.model})"
