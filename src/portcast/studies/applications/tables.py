"""The study's tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from portcast.datasets.applications import applications, catalogue
from portcast.devices import load_devices
from portcast.devices.device import WARP
from portcast.forecast import Calibration
from portcast.forecast.directives import compiler_key
from portcast.stats.validation import coverage, error_factor
from portcast.studies.speedup.validation import OURS, error_interval

PHI, NVIDIA_DIRECTIVES = "Xeon Phi", "Directives on NVIDIA"
PORTS = ("CUDA", "OpenMP on NVIDIA", "OpenACC on NVIDIA", "HIP", "OpenMP on AMD", PHI, "CPU nodes")
IN_WORDS = {
    "CUDA": "in CUDA, on NVIDIA's GPUs",
    NVIDIA_DIRECTIVES: "in OpenMP or OpenACC, on NVIDIA's GPUs",
    "HIP": "in HIP, on AMD's GPUs",
    "OpenMP on AMD": "in OpenMP, on AMD's GPUs",
    PHI: "on a Xeon Phi",
    "CPU nodes": "on all cores of a node",
}
_LANGUAGES = {"cuda": "CUDA", "hip": "HIP", "openmp": "OpenMP", "openacc": "OpenACC"}


def with_ports(predictions: pd.DataFrame) -> pd.DataFrame:
    """Adds `port`, one of `PORTS`, and `ratio`, the forecast over the measured time."""
    devices = load_devices([])

    def port(name: str, language: str) -> str:
        if language == "cpu":
            return "CPU nodes" if devices[name].is_node else PHI
        maker = "AMD" if devices[name].data_sheet.warp_width > WARP else "NVIDIA"
        return _LANGUAGES[language] + (f" on {maker}" if language not in ("cuda", "hip") else "")

    ports = list(map(port, predictions.device, predictions.language))
    return predictions.assign(port=ports, ratio=(predictions.predicted / predictions.measured).astype(float))


def of_port(predictions: pd.DataFrame, name: str) -> pd.DataFrame:
    return predictions[predictions.port.isin(PORTS[1:3] if name == NVIDIA_DIRECTIVES else [name])]


def _by_port(predictions: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in (PORTS[0], NVIDIA_DIRECTIVES, *PORTS[1:]):
        own = of_port(predictions, name)
        if (own.unscored == "").any():
            yield name, own


def error_table(predictions: pd.DataFrame, seed: int, draws: int) -> pd.DataFrame:
    lines = []
    for name, own in _by_port(predictions):
        every = own[own.model == OURS]
        plain = every[every.unscored == ""]
        low, high = error_interval(plain, seed, draws)
        lines.append(
            {
                "port": name,
                "programs": plain.program.nunique(),
                "times": len(plain),
                "error factor": error_factor(plain),
                "90% low": low,
                "90% high": high,
                "forecast / measured": np.exp(np.log(plain.ratio).mean()),
                "coverage %": 100 * coverage(plain),
                "median high / low": (plain.high / plain.low).median(),
                "roofline": error_factor(own[(own.model != OURS) & (own.unscored == "")]),
                "times, with tuned": len(every),
                "error factor, with tuned": error_factor(every),
                "coverage %, with tuned": 100 * coverage(every),
            }
        )
    return pd.DataFrame(lines, columns=[*lines[0]] if lines else ["port", "error factor"])


def work_table(ours: pd.DataFrame) -> pd.DataFrame:
    """The error factor of the plain ports to GPUs, by the kind of work."""
    plain = ours[(ours.unscored == "") & (ours.language != "cpu")]
    lines = [
        {"work": work, "programs": own.program.nunique()}
        | {name: error_factor(one) for name, one in _by_port(own)}
        for work, own in plain.groupby("work_kind")
    ]
    return pd.DataFrame(
        lines, columns=["work", "programs", "CUDA", NVIDIA_DIRECTIVES, "HIP", "OpenMP on AMD"]
    )


def case_table(ours: pd.DataFrame) -> pd.DataFrame:
    names = {"case": "timer", "work_kind": "work", "ratio": "forecast / measured", "unscored": "tuned"}
    names |= {"measured": "measured seconds", "predicted": "forecast seconds"}
    shown = [
        "program",
        "case",
        "work_kind",
        "port",
        "device",
        "measured",
        "predicted",
        "low",
        "high",
        "ratio",
        "unscored",
    ]
    return ours[shown].rename(columns=names)


def directive_table(ours: pd.DataFrame, calibration: Calibration) -> pd.DataFrame:
    """Measured times over those of the plain CUDA or HIP port at the same size, beside the fitted toll."""
    same = ["program", "case", "device", "size"]
    plain = ours[ours.unscored == ""]
    native = plain[plain.language.isin(["cuda", "hip"])][[*same, "measured"]]
    pairs = plain[plain.language.isin(["openmp", "openacc"])].merge(native, on=same, suffixes=("", "_native"))
    lines = []
    for (compiler, model), own in pairs.groupby(["compiler", "language"]):
        ratios, key = own.measured / own.measured_native, compiler_key(compiler, model)
        quantiles = dict(zip(("10%", "median", "90%"), ratios.quantile([0.1, 0.5, 0.9]), strict=True))
        lines.append(
            {"compiler": key, "pairs": len(own)}
            | quantiles
            | calibration.fit("directives", key)[0].coefficients
        )
    return pd.DataFrame(lines, columns=[*lines[0]] if lines else ["compiler"])


def omission_table() -> pd.DataFrame:
    lines = [[program, "all", why] for program, why in catalogue().dropped.items()]
    for program, application in applications().items():
        omitted = {pair: None for timer in application.timers.values() for pair in timer.omitted.items()}
        lines += [[program, platform, why] for platform, why in omitted]
    return pd.DataFrame(lines, columns=["program", "platform", "why"])


def phi_table(ours: pd.DataFrame) -> pd.DataFrame:
    """Each application that was timed on the Phi, against its CUDA port on each Tesla."""
    phi, teslas = (
        ours[ours.port == PHI],
        ours[(ours.port == "CUDA") & ours.device.isin(["k20", "p100-pcie", "v100"])],
    )
    both = teslas.merge(phi, on=["program", "case", "size"], suffixes=("", "_phi"))
    return pd.DataFrame(
        {
            "program": both.program,
            "Tesla": both.device,
            "Phi seconds": both.measured_phi,
            "Tesla seconds": both.measured,
            "Tesla's speedup": both.measured_phi / both.measured,
            "forecast speedup": both.predicted_phi / both.predicted,
            "Phi bound by": both.bound_by_phi,
            "Tesla bound by": both.bound_by,
        }
    )
