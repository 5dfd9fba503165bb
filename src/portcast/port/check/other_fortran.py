"""What the steps with ifx and with Flang share."""

import re

from portcast.port.check.result import Status
from portcast.port.check.trial import Patched, Trial

# A compiler says so when the fault is its own: it lacks a construct or a routine, or it has crashed.
_OWN_FAULT = re.compile(
    r"(?i)(not yet implemented|internal compiler error|LLVM ERROR|please submit a bug report"
    r"|(lowering|translation|verification)[\w ]* failed|undefined reference to .__kmpc_).*"
)


def is_all_fortran(patched: Patched) -> bool:
    """And in OpenMP with explicit copies. The other compiler's flags would stop GCC in a build that has C."""
    return patched.model == "openmp" and set(patched.original.drivers) == {"FC"} and not patched.is_unified


def not_built(trial: Trial) -> tuple[Status, str] | None:
    """What a compiler cannot do says nothing of the patch."""
    found = trial.not_built()
    if found and found[0] == "failed" and (fault := _OWN_FAULT.search(trial.build.warnings)):
        return "not checked", f"This compiler cannot build it, by a fault of its own.\n    {fault[0][:200]}"
    return found
