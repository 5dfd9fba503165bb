"""The `platforms:` section of `config.yaml`."""

from typing import Self

from pydantic import Field, model_validator

from portcast.config.measure import Name
from portcast.schema import Settings


class PlatformsSettings(Settings):
    source: Name = "serial"  #: The device whose counters explain the times
    target: Name | None = None  #: The device to compare with it. By default, every other one in the store
    #: How often the selection is repeated to judge its stability. A quick run takes 10
    resamples: int = Field(default=50, ge=10, le=10_000)

    @model_validator(mode="after")
    def _two_devices(self) -> Self:
        if self.source == self.target:
            raise ValueError(f"source and target are both {self.source!r}; name two devices")
        return self
