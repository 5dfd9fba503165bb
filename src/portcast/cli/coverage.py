"""Whether the short runs that checked a patch reach all that it ports from a long one."""

from portcast.advice.text.units import listed
from portcast.errors import say
from portcast.port.check.result import Step
from portcast.port.check.workspace import Subject
from portcast.port.result import Port
from portcast.profiler.passes import built


def doubt_unreached(port: Port, subject: Subject) -> None:
    """The check is content if any kernel ran, since it usually has the run that was profiled."""
    if not port.check or port.check.verdict != "passed":
        return
    say("Checking that the short runs reach every ported loop.")
    reached = set()
    with built(subject.build, subject.source) as profiler:
        for command in subject.commands:
            profile = profiler.profile(
                command,
                timeout_seconds=subject.timeout_seconds,
                every_loop=True,
                exit_status=subject.exit_status,
            )
            reached |= {(nest.file, nest.line) for nest in profile.nests if nest.iterations}
    if missed := [one.place for one in port.ported if (one.file, one.line) not in reached]:
        text = f"No run of the check reaches {listed(missed)}. Add one that does with --also."
        port.check.steps.append(
            Step(name="host", title="Every ported loop", status="inconclusive", text=text)
        )
