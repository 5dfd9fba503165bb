"""The workflow's settings: `config.yaml` and `--config`, laid over these defaults and validated."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from portcast.config.advice import AdviceSettings, OwnPrograms
from portcast.config.clocks import ClocksSettings
from portcast.config.measure import MeasureSettings
from portcast.config.parameters import ParametersSettings
from portcast.config.platforms import PlatformsSettings
from portcast.config.speedup import SpeedupSettings
from portcast.errors import InputError, describe_invalid
from portcast.schema import Settings


class Config(Settings):
    quick: bool = False  #: Make a small run, with a subset of the benchmarks and smaller fits
    strict: bool = False  #: Fail if published data cannot be fetched, instead of leaving its part out
    seed: int = Field(default=0, ge=0, lt=2**31)  #: The seed of every generated input, sample and fit
    store: Path = Path("measurements")  #: The folder of your timings, which is only ever added to
    downloads: Path = Path("downloads")  #: The folder of published data
    device_folders: list[Path] = []  #: Folders of your own device files
    programs: OwnPrograms = Field(default_factory=dict)  #: Your own programs to advise on and port, by name
    measure: MeasureSettings = MeasureSettings()  #: How and where the benchmark suite is timed
    speedup: SpeedupSettings = SpeedupSettings()  #: The study of kernel times
    #: The assumptions of the advice, in the workflow and in the commands
    advice: AdviceSettings = AdviceSettings()
    clocks: ClocksSettings = ClocksSettings()  #: The study of GPU clocks
    #: The study of parameter spaces, and your own sweeps
    parameters: ParametersSettings = ParametersSettings()
    platforms: PlatformsSettings = PlatformsSettings()  #: The study of what drives time on two platforms


def load_config(given: Mapping[str, Any]) -> Config:
    """Validate the settings as Snakemake read them."""
    try:
        return Config.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"config.yaml: {describe_invalid(error)}") from None
