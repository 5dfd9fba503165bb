"""The stored form of the fitted time models: JSON coefficients, and no training rows."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from pydantic import BaseModel, model_validator

from portcast.devices import Device
from portcast.files import write_file
from portcast.forecast.laws.cpu import ALL_CORES, MANYCORE
from portcast.forecast.laws.directives import DIRECTIVES
from portcast.forecast.laws.form import TRAITS, Fits, FittedLaw, Law, unfitted
from portcast.forecast.laws.gpu import GPU
from portcast.paths import RESOURCES
from portcast.versioned import Content, Format

SHIPPED = RESOURCES / "calibration" / "speedup.json"
LAWS: dict[str, Law] = {"gpu": GPU, "manycore": MANYCORE, "cpu": ALL_CORES, "directives": DIRECTIVES}


def _with_new_coefficients(new: Mapping[str, Sequence[str]], content: Content) -> Content:
    """Each format has more coefficients. Older fits keep their own, and take the priors of the others."""
    content = copy.deepcopy(content)
    with suppress(AttributeError, KeyError, TypeError):  # validation names what is damaged
        for kind, fits in content["kinds"].items():
            added = {name: LAWS[kind].priors[name].value for name in new.get(kind, ())}
            others = [*fits.get("by_warp_width", {}).values(), *fits.get("devices", {}).values()]
            for fit in (fits["data_sheet"], *others):
                fit["coefficients"] = added | fit["coefficients"]
                fit.setdefault("application_doubt", LAWS[kind].unmeasured_application_doubt)
    return content


_ADDED_IN_2 = {
    "gpu": [
        *("gap_seconds", "block_cycles", "division_instructions", "address_instructions", "cache_cycles"),
        *("wait_line_cycles", "special_cost", "refetch_share", "barrier_cycles"),
    ],
    "cpu": ["operation_seconds", "counting_share", "own_cache_bytes", "cache_bytes_per_second"],
}
_ADDED_IN_3 = {"gpu": ["chain_cycles", "integer_cost", "spill_accesses", "kept_line_bytes", "retry_cycles"]}
CALIBRATION = Format(
    "calibration", [partial(_with_new_coefficients, new) for new in (_ADDED_IN_2, _ADDED_IN_3)]
)
FORMAT = CALIBRATION.version


class Calibration(BaseModel):
    format: int = FORMAT
    inputs_sha256: str = ""
    kinds: dict[str, Fits] = {}

    @model_validator(mode="after")
    def _matches_the_laws(self) -> "Calibration":
        for kind, fits in self.kinds.items():
            for fit in (fits.data_sheet, *fits.by_warp_width.values(), *fits.devices.values()):
                known = kind in LAWS and fit.coefficients.keys() == LAWS[kind].priors.keys()
                if not known or fit.correction.keys() - TRAITS.keys():
                    raise ValueError(f"its {kind} coefficients are not those of this release's model")
                if min(fit.coefficients.values()) <= 0:
                    raise ValueError(f"a {kind} coefficient is not positive")
        return self

    def fit(self, kind: str, device: str, warp_width: int = 0) -> tuple[FittedLaw, bool]:
        """The fit to use, and whether it rests on this device's own timings."""
        fits = self.kinds.get(kind) or Fits(data_sheet=unfitted(LAWS[kind]))
        return fits.choose(device, warp_width), device in fits.devices

    def in_sample(self, benchmark: str) -> bool:
        """Whether an accelerator's fit saw it. Devices share coefficients, so that touches them all."""
        fits = (fit for kind, fits in self.kinds.items() if kind != "cpu" for fit in fits.devices.values())
        return any(benchmark in fit.fitted_on for fit in fits)


def law_kind(device: Device) -> str:
    """A CPU with a data sheet is forecast like a many-core card. A host needs its own one-core time."""
    return "gpu" if device.kind == "gpu" else "manycore" if device.sheet else "cpu"


def host_key(cpu: str, cores: int) -> str:
    """All-cores fits are kept by processor and core count, since they hold for no other machine."""
    return f"{' '.join(cpu.split())} x{cores}"


@cache
def shipped_calibration() -> Calibration:
    return read_calibration(SHIPPED)


def basis(device: Device) -> str:
    """What the shipped forecasts for a device rest on, in words."""
    if device.sheet is None:
        return "the one-core time and the core count" if device.name == "openmp" else "not forecast"
    fit, calibrated = shipped_calibration().fit(law_kind(device), device.name)
    rests_on = f"calibrated on {len(fit.fitted_on)} programs" if calibrated else "data sheet"
    return rests_on + (", as a --baseline" if device.is_node else "")


def read_calibration(path: Path) -> Calibration:
    remedy = "`snakemake speedup` fits one."
    return CALIBRATION.read(path, Calibration, key="kinds", remedy=remedy)


def write_calibration(calibration: Calibration, path: Path) -> None:
    write_file(path, calibration.model_dump_json(indent=1) + "\n")
