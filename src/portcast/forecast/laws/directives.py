"""What a compiler of OpenMP or OpenACC makes of a kernel, against its time in CUDA or HIP.

The "devices" of this law are compilers, each with one model of directives.
"""

from types import SimpleNamespace

import numpy as np

from portcast.forecast.laws.form import Floats, Law, LawTerm, Prior

PRIORS = {
    "waiting_seconds": Prior(5e-6, 0.5, 0.7),  # the host waits for each kernel to end
    "memory_factor": Prior(1.1, 0.2, 0.3),  # of the time that is bound by memory's bandwidth
    "other_factor": Prior(1.2, 0.2, 0.3),  # of the rest
    "teams_factor": Prior(1.2, 0.4, 0.4),  # more, for two levels of threads
    "reduction_factor": Prior(1.2, 0.4, 0.4),  # more, for a reduction
}
TERMS = {
    "launch": LawTerm("launches", "launches", 0.3, overhead=True),
    "memory": LawTerm("memory", "memory bandwidth", 0.2, overhead=True),
    "other": LawTerm("arithmetic", "the compiler's code", 0.3, overhead=True),
}


def _formula(x: SimpleNamespace, c: SimpleNamespace) -> dict[str, Floats]:
    shape = c.teams_factor ** (x.teams > 0) * c.reduction_factor ** (x.reductions > 0)
    return {
        "launch": x.native_launch_seconds + c.waiting_seconds,
        "memory": x.native_memory_seconds * c.memory_factor * shape,
        "other": x.native_other_seconds * c.other_factor * shape,
    }


DIRECTIVES = Law(
    PRIORS,
    TERMS,
    _formula,
    lambda x: np.ones_like(x.threads),
    unmeasured_half_width=0.5,
    unmeasured_application_doubt=0.9,
)
