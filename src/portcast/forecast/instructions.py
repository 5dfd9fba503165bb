"""The instructions of the operations that take more than one, from a table of counts in compiled code."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import yaml
from numpy.typing import NDArray

from portcast.devices.device import WARP
from portcast.paths import RESOURCES

TABLE = RESOURCES / "routines" / "instructions.yaml"
SLOW = ("fp32_div", "fp32_special", "fp64_div", "fp64_special", "integer_div")
USUAL_FUNCTIONS = ("sqrt", "exp", "log", "sin")  # their mean stands for one that the table lacks


@cache
def _costs(maker: str, fast: bool) -> dict[str, NDArray[np.float64]]:
    table = yaml.load(TABLE.read_bytes(), yaml.CSafeLoader)[maker]
    costs = {name: np.array(counts, float) for name, counts in table["precise"].items()}
    costs |= {name: np.array(counts, float) for name, counts in table["fast"].items() if fast}
    for count in ("fp32_special", "fp64_special"):
        costs[count] = np.mean([costs[f"{count}/{name}"] for name in USUAL_FUNCTIONS], axis=0)
    # A power with a whole exponent is a few multiplications.
    costs["fp32_special/powi"], costs["fp64_special/powi"] = np.array([[4.0, 0, 0], [4, 4, 0]])
    return costs | {"integer_div": costs["integer_div/div32"]}


def instruction_columns(
    counts: Mapping[str, float], kinds: Mapping[str, float], warp: int, fast: bool
) -> dict[str, float]:
    """`kinds` are shares of the `counts`. Only AMD's warps are wider than `WARP`, and a CPU is taken to need
    as many instructions as NVIDIA's code."""
    costs = _costs("amd" if warp > WARP else "nvidia", fast)
    slow = sum((counts[name] * costs[name] for name in SLOW if counts[name]), np.zeros(3))
    widening = 0.0
    for kind, share in kinds.items():
        name = kind.partition("/")[0]
        if kind in costs and name in SLOW:
            slow += share * counts[name] * (costs[kind] - costs[name])
        elif kind in costs:
            widening += share * (costs[kind][0] - 1)
    return {
        "slow_instructions": slow[0],
        "slow_fp64": slow[1],
        "slow_special": slow[2],
        "integer_instructions": 1 + widening,  # for each integer operation
        "conversions": kinds.get("fp_other/convert", 0) * counts["fp_other"],
    }
