"""The warnings of a profile: what in its runs makes it less certain."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from portcast.profiler.analysis.attribution import Unattributed
from portcast.profiler.analysis.samples import Samples
from portcast.running.comparing.reference import Reference
from portcast.running.comparing.result import Tolerance
from portcast.running.comparing.text import Rules
from portcast.running.runs import PRINTED, Pace, Run

FEW_SAMPLES = 200
NOTABLE_SHARE = 0.05
# The passes need only do the same work. A residual under 1e-5 is itself rounding, which their flags change.
SAME_WORK = Tolerance(relative=1e-3, absolute=1e-5)
MOST_COMPARED_BYTES = 4 << 20


def about_timing(
    samples: Samples, waiting_seconds: float, helper_seconds: float, sanitized: bool
) -> Iterator[str]:
    if sanitized:
        yield "The build asks for a sanitizer. It was left out, because its checks would be timed as work."
    if waiting_seconds:
        yield f"The program slept or waited for {waiting_seconds:.2g} s, which counts as serial time."
    if helper_seconds > NOTABLE_SHARE * samples.cpu_seconds and samples.count >= FEW_SAMPLES:
        yield (
            f"Programs that the build did not make, such as a shell, ran for {helper_seconds:.2g} s, which "
            "counts as serial time."
        )
    if samples.count < FEW_SAMPLES:
        yield f"The run is short ({samples.count} samples), so time shares are rough. Use a larger input."


def _printed(run: Run) -> Run:
    lines = run.output.get(PRINTED, b"")[:MOST_COMPARED_BYTES]
    return replace(run, output={PRINTED: lines.rpartition(b"\n")[0] or lines}, too_large=())


def about_output(
    native: Run, traced: Run, again: Callable[[Pace], Run], ordered: bool, is_whole: bool = True
) -> Iterator[str]:
    """`again` repeats the native run, which is only done to explain a difference.

    The native output is not whole if that run was stopped, and its buffers could not be flushed.
    """
    if not is_whole:
        lines = native.output.get(PRINTED, b"").count(b"\n")
        if not (ordered and lines):
            return
        traced = replace(
            traced, output={PRINTED: b"".join(traced.output.get(PRINTED, b"").splitlines(True)[:lines])}
        )
    if not ordered and len(native.output.get(PRINTED, b"")) > MOST_COMPARED_BYTES:
        return  # their first parts need not hold the same lines
    reference = Reference(_printed(native), Rules(SAME_WORK, ordered), lambda pace: _printed(again(pace)))
    found = reference.compare(_printed(traced), may_round=False)
    if reason := found.difference or next(iter(found.unsteady), ""):
        said = " ".join(
            reason.replace("original: ", "native: ").replace("patched: ", "instrumented: ").split()
        )
        yield f"The passes disagree: {said}. If the work differs from run to run, fix the seed or the input."


def about_attribution(left: Unattributed, cpu_seconds: float) -> Iterator[str]:
    if (share := left.unreached_seconds / cpu_seconds) > NOTABLE_SHARE:
        yield (
            f"The passes disagree: {share:.0%} of the native time is at lines that the instrumented run "
            "never reached. The work may differ from run to run, or -O2 may have removed work whose result "
            "is unused."
        )
    if (share := sum(left.seconds_by_unseen_file.values()) / cpu_seconds) > NOTABLE_SHARE:
        files = sorted(left.seconds_by_unseen_file, key=lambda file: -left.seconds_by_unseen_file[file])
        yield (
            f"{share:.0%} of the time is in {', '.join(files[:3])}, of which the instrumented run saw "
            "nothing. The build must compile it afresh, with a compiler that portcast knows."
        )
