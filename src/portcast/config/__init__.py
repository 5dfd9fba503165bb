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
    quick: bool = False
    strict: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)
    store: Path = Path("measurements")
    downloads: Path = Path("downloads")
    device_folders: list[Path] = []
    programs: OwnPrograms = Field(default_factory=dict)
    measure: MeasureSettings = MeasureSettings()
    speedup: SpeedupSettings = SpeedupSettings()
    advice: AdviceSettings = AdviceSettings()
    clocks: ClocksSettings = ClocksSettings()
    parameters: ParametersSettings = ParametersSettings()
    platforms: PlatformsSettings = PlatformsSettings()


def load_config(given: Mapping[str, Any]) -> Config:
    """Validate the settings as Snakemake read them."""
    try:
        return Config.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"config.yaml: {describe_invalid(error)}") from None
