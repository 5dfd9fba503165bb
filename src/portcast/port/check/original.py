"""The unpatched program's results on each input, which every patch is held against."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from portcast.errors import InputError, PortcastError
from portcast.port.check.workspace import Build, Compilers, Workspace
from portcast.running.comparing.reference import Reference, is_launched
from portcast.running.comparing.result import Tolerance
from portcast.running.comparing.text import Rules
from portcast.running.runs import ONE_THREAD, Pace, Run

# A patched run may take this many times as long as the original, and these seconds more.
PATIENCE_FACTOR, PATIENCE_SECONDS = 50, 60
INSTRUMENTED_FACTOR = 10  # times that again
SCALAR_CODE = "-fno-tree-vectorize -ffp-contract=off"  # the plugin sees no vectors or fused operations


class OriginalFailsError(InputError):
    """The program cannot be built or run here even without the patch."""


def _patience_seconds(original: Run) -> float:
    return PATIENCE_SECONDS + PATIENCE_FACTOR * original.outcome.wall_seconds


@dataclass(frozen=True)
class OriginalRun:
    command: Sequence[str]
    reference: Reference

    @property
    def patience_seconds(self) -> float:
        return _patience_seconds(self.reference.first)

    @property
    def where(self) -> str:
        return f"On `{shlex.join(self.command)}`"

    def instead(self, workspace: Workspace, build: Build, variables: Mapping[str, str]) -> Reference | None:
        """The results of another build in the original's place, if it runs."""
        again = partial(workspace.run, build, self.command, variables, self.patience_seconds)
        if (first := again()).outcome.status != self.reference.first.outcome.status:
            return None
        other = Reference(first, self.reference.rules, again)
        other.witnesses.rounded = list(self.reference.witnesses.rounded)
        return other

    def exactly(self, first: Run, again: Callable[[Pace], Run]) -> Reference:
        """For other runs of the same build on one thread, in which even a last digit counts."""
        rules = replace(self.reference.rules, is_exact=True, tolerance=Tolerance(relative=0))
        return Reference(first, rules, again)


def build_original(workspace: Workspace) -> Build:
    original, command = workspace.original(Compilers()), workspace.subject.build
    if original.failure:
        raise OriginalFailsError(f"the build `{command}` fails before it is patched.{original.failure}")
    if not original.drivers:
        raise OriginalFailsError(
            f"the build `{command}` compiled nothing with a compiler that portcast knows, so the check "
            "cannot add its flags. Give the command that compiles the sources (`make -B` forces it)."
        )
    return original


def take_case(
    workspace: Workspace, original: Build, command: Sequence[str], tolerance: Tolerance
) -> OriginalRun:
    subject = workspace.subject
    try:
        first = workspace.run(original, command, ONE_THREAD, subject.timeout_seconds, "record")
    except InputError as error:
        raise OriginalFailsError(str(error)) from None
    if (status := first.outcome.status) != subject.exit_status:
        how = "timed out" if status is None else f"ended with status {status}"
        raise OriginalFailsError(
            f"`{shlex.join(command)}` {how} before it was patched. "
            f"If it reads standard input, give portcast that.{first.tail}"
        )
    patience = _patience_seconds(first)

    def rounded(seed: int) -> Run | None:
        workspace.say("  Running the original with other rounding, to see how far its results move.")
        try:
            build = workspace.original(
                Compilers(f"{workspace.instrumenting('rounding', original)} {SCALAR_CODE}")
            )
        except PortcastError as error:
            workspace.say(f"  That cannot be done: {error}")
            return None
        variables = ONE_THREAD | {"PORTCAST_ROUNDING": str(seed)}
        longer = INSTRUMENTED_FACTOR * patience  # it takes 100 times as long as vectorised code
        return None if build.failure else workspace.run(build, command, variables, longer)

    rules = Rules(tolerance, not is_launched(command), subject.ignored)
    reference = Reference(
        first, rules, lambda pace: workspace.run(original, command, ONE_THREAD, patience, pace), rounded
    )
    reference.learn("slower")
    return OriginalRun(command, reference)
