"""Profile one of the configured programs, at each of its sizes.

Arguments: its entry as JSON, and the folder to write the profiles to.
"""

import sys
from pathlib import Path

from portcast.config.advice import OwnProgram
from portcast.errors import exit_on_error, say
from portcast.profiler.passes import built
from portcast.profiler.profile import write_profile

program = OwnProgram.model_validate_json(sys.argv[1])
with exit_on_error(), built(program.build, program.folder, say) as profiler:
    sizes: list[float | None] = [*program.sizes]
    for size in sizes or [None]:
        profile = profiler.profile(
            program.command(size),
            size=size,
            timeout_seconds=program.timeout_seconds,
            exit_status=program.exit_status,
        )
        write_profile(profile, Path(sys.argv[2]) / f"{size or 'profile'}.json")
