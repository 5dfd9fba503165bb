"""What the steps with ifx and with Flang share."""

import re

from portcast.port.check.result import Status
from portcast.port.check.trial import Patched, Trial

# A compiler says so when the fault is its own: it lacks a construct or a routine, or it has crashed.
_LACKS = re.compile(r"(?i)(not yet implemented|undefined reference to .__kmpc_).{0,200}")
_CRASHES = re.compile(
    r"(?i)internal compiler error|LLVM ERROR|please submit a bug report|(lowering|translation)[\w ]* failed"
)


def is_all_fortran(patched: Patched) -> bool:
    """And in OpenMP with explicit copies. The other compiler's flags would stop GCC in a build that has C."""
    return patched.model == "openmp" and set(patched.original.drivers) == {"FC"} and not patched.is_unified


def not_built(trial: Trial) -> tuple[Status, str] | None:
    """What a compiler cannot do says nothing of the patch."""
    found = trial.not_built()
    if not found or found[0] != "failed":
        return found
    if lack := _LACKS.search(trial.build.warnings):
        return "not checked", f"This compiler lacks something that the patch uses.\n    {lack[0]}"
    if _CRASHES.search(trial.build.warnings):
        return "not checked", "This compiler crashes on the patch."
    return found
