"""The `clocks:` section of `config.yaml`."""

from pydantic import Field

from portcast.config.measure import Name
from portcast.schema import Settings


class SweepSettings(Settings):
    #: How many core clocks to try for each memory clock, from 45% of the base clock up
    core_clocks: int = Field(default=6, ge=2, le=100)
    #: The sampling time at each setting. It must span several steps of the energy counter, which moves about
    #: every 0.1 s
    window_seconds: float = Field(default=2, ge=0.5, le=600)


class ClocksSettings(Settings):
    trees: int = Field(default=100, ge=1, le=10_000)  #: Trees in the boosted baselines. The paper has 1,000
    #: Devices whose clocks the workflow sets and measures, each on a node with one visible GPU. It touches no
    #: other
    sweep_devices: list[Name] = []
    sweep: SweepSettings = SweepSettings()  #: How a clock sweep is taken
