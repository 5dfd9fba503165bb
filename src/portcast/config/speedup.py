"""The `speedup:` section of `config.yaml`."""

from pydantic import Field, PositiveFloat

from portcast.config.measure import Name
from portcast.schema import Settings


class SpeedupSettings(Settings):
    #: The devices on which the benchmarks are forecast. The figures show the first
    devices: list[Name] = Field(default=["h100", "v100"], min_length=1)
    #: The speedups that the classifiers are asked about, for accelerators
    thresholds: list[PositiveFloat] = Field(default=[10, 25, 50, 100], min_length=1, max_length=20)
    trees: int = Field(default=30, ge=1, le=5000)  #: Trees in the random forest. A quick run has at most 8
    #: Extrapolation is checked only where a direct profile traces at most this many accesses
    check_accesses: float = Field(default=1e8, ge=0)
