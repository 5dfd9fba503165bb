"""What it costs a profile that some of the build's files have no plugin."""

from collections.abc import Iterator, Mapping

from portcast.profiler.analysis.attribution import Unattributed
from portcast.running.building.messages import some_of

_COST = "Their loops get no verdict, loops that may call them are `unknown`, and they may read any array."


def about_uninstrumented(files: Mapping[str, str], left: Unattributed, cpu_seconds: float) -> Iterator[str]:
    """`files` have GCC's error, if that is why. Their time is told here, and so is taken out of `left`."""
    rejected = {file: error for file, error in sorted(files.items()) if error}
    not_chosen = [file for file in sorted(files) if file not in rejected]
    causes = {
        f"GCC cannot compile {some_of(list(rejected.values()), '; ')}.": list(rejected),
        f"--instrument leaves out {some_of(not_chosen)}.": not_chosen,
    }
    for cause, some in causes.items():
        if some:
            share = sum(left.seconds_by_unseen_file.pop(file, 0) for file in some) / cpu_seconds
            yield f"{cause} Such files are not instrumented, and have {share:.0%} of the time. {_COST}"
