"""Profiles a program: a sampled native run, an instrumented run, and for OpenMP a run on all cores."""

import os
import re
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from portcast.errors import InputError
from portcast.profiler import caveats, failures
from portcast.profiler.analysis.attribution import attribute
from portcast.profiler.analysis.footprints import footprint
from portcast.profiler.analysis.lines import line_counts
from portcast.profiler.analysis.nests import Records, choose
from portcast.profiler.analysis.retracing import MOST_RETRACES, loops_to_retrace
from portcast.profiler.analysis.samples import Samples, read_samples
from portcast.profiler.analysis.sources import source_lines
from portcast.profiler.analysis.spending import spending
from portcast.profiler.analysis.trace import Trace
from portcast.profiler.analysis.tree import Scope, loop_tree
from portcast.profiler.analysis.verdicts import judge
from portcast.profiler.calls.messages import Exchanges
from portcast.profiler.calls.nodes import split_off_calls
from portcast.profiler.calls.ranks import rank_records
from portcast.profiler.calls.timing import claim_samples
from portcast.profiler.gcc.builds import build_both
from portcast.profiler.gcc.facts import Facts
from portcast.profiler.gcc.static_locals import static_locals
from portcast.profiler.gcc.uninstrumented import about_uninstrumented
from portcast.profiler.profile import FORMAT, Profile
from portcast.profiler.stopping.cut import Cut, Report, Reports, StopAfter, UncountedError
from portcast.profiler.stopping.record import Steps, allow_for_the_rest
from portcast.profiler.stopping.search import find_cut
from portcast.running import processes
from portcast.running.runs import ONE_THREAD, Pace, Run, run_program
from portcast.running.scratch import Scratch, scratch_for

TRACED_TIMEOUT_FACTOR = 100
TRACED_TIME_FACTORS = 4, 15  # of the native run: what is usual, and what is seldom exceeded
TRACED_STACK_FACTOR = 16  # instrumented functions have larger frames, and are inlined less
_START_UP_WAIT_SECONDS = 0.05  # on a busy machine, any program may wait this long for its fresh files
# A program that is partly ported already must not use a GPU while its time on the CPU is taken.
_ON_HOST = {"OMP_TARGET_OFFLOAD": "disabled", "ACC_DEVICE_TYPE": "host"}


def cpu_name() -> str:
    found = re.search(r"^model name\s*:\s*(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else os.uname().machine


class Profiler:
    """One program, built once, to be profiled on any number of command lines. Get it from `built`."""

    def __init__(self, build: str, scratch: Scratch, only: Sequence[Path] = ()) -> None:
        self._build, self._scratch = build, scratch
        self._source, self._folder, self._say = scratch.source, scratch.folder, scratch.say
        self._builds = build_both(build, scratch, only)
        self._facts = Facts(self._builds.facts, scratch.work)
        self._addr2line = self._builds.compiler.binutil("addr2line")
        self._stops = Reports(scratch.folder / "stops")

    def find_cut(self, command: Sequence[str], wish: StopAfter, exit_status: int = 0) -> Cut | None:
        """Where `profile` can stop this long run, or a smaller one. None if it ends by itself."""
        traces = self._folder / "traces"

        def run(variables: dict[str, str], patience_seconds: float) -> tuple[Run, list[Report]]:
            variables = ONE_THREAD | variables | {"PORTCAST_TRACE": str(self._empty(traces.name))}
            done = self._run("scouting", command, self._builds.traced, variables, patience_seconds, "record")
            if not (reports := self._stops.read()) and done.outcome.status is not None:
                failures.check_status("scouting", command, done.outcome, exit_status)
            return done, reports

        return find_cut(
            command, wish, run, lambda: self._read_trace(traces, command), self._builds, self._scratch
        )

    def profile(
        self,
        command: Sequence[str],
        *,
        size: float | None = None,
        timeout_seconds: float | None = None,
        every_loop: bool = False,
        exit_status: int = 0,
        cut: Cut | None = None,
    ) -> Profile:
        """`every_loop` lists all loops that ran, and accepts a run that is too short for time shares."""
        builds, cores = self._builds, len(os.sched_getaffinity(0))
        runs = 3 if builds.openmp and cores > 1 else 2
        self._say(
            f"The program will run {runs} times: natively on one core, "
            + (f"natively on all {cores} cores, " if runs == 3 else "")
            + "and instrumented, which takes several times as long."
        )
        limit_seconds = timeout_seconds or (cut.patience_seconds if cut else None)
        stops: dict[str, list[Report]] = {}

        def run(name: str, built: Path, variables: dict[str, str], usual: str = "") -> Run:
            self._say(f"Running ({name}){usual}.")
            patience = limit_seconds and limit_seconds * (
                TRACED_TIMEOUT_FACTOR if name == "instrumented" else 1
            )
            pace: Pace = "record" if name == "native" else "replay"
            done = self._run(name, command, built, variables, patience, pace, cut)
            if cut:
                stops[name] = cut.checked(name, command, done, self._stops.read())
            else:
                failures.check_status(name, command, done.outcome, exit_status)
            return done

        def again(pace: Pace) -> Run:
            self._say("Running (native) again, to tell its timers from its results.")
            patience = 60 + 20 * native.wall_seconds
            return self._run("again", command, builds.native, ONE_THREAD, patience, pace, cut)

        stacks, traces = self._empty("stacks"), self._empty("traces")
        sampled = ONE_THREAD | self._with_sampler | {"PORTCAST_SAMPLES": str(stacks)}
        stolen_seconds = -psutil.cpu_times().steal
        native = (first := run("native", builds.native, sampled)).outcome
        stolen_seconds += psutil.cpu_times().steal
        samples = read_samples(stacks, self._scratch.work, self._addr2line, self._scratch.view)
        failures.check_sampled(samples, command, native, every_loop)
        all_cores, untimed = None, []
        try:
            if runs == 3:
                all_cores = run("all-core", builds.native, {"OMP_NUM_THREADS": str(cores)}).outcome
        except UncountedError as error:
            untimed.append(f"The time on all cores is a forecast, since {error.why}.")
        variables = ONE_THREAD | {"PORTCAST_TRACE": str(traces)}
        traced = run("instrumented", builds.traced, variables, _usual_time(native.wall_seconds))
        is_whole = all(one["flushes_fortran"] for one in stops.get("native", ())) or all(
            one.language != "fortran" for one in builds.sources
        )
        disagreements = list(caveats.about_output(first, traced, again, samples.processes == 1, is_whole))

        self._say("Judging the loops.")
        started = time.process_time()
        trace, program = self._read_trace(traces, command, cut)
        steps = Steps(cut, program, stops) if cut else None
        traced_seconds = traced.outcome.cpu_seconds
        doubtful: set[str] = set()
        for _ in range(MOST_RETRACES):
            if not (more := loops_to_retrace(program) - doubtful):
                break
            doubtful |= more
            self._empty("traces")
            why = " again, because sampling left some loops in doubt"
            thorough = variables | {"PORTCAST_THOROUGH": "".join(sorted(doubtful))}
            traced_seconds += run("instrumented", builds.traced, thorough, why).outcome.cpu_seconds
            trace, program = self._read_trace(traces, command, cut)
            steps = Steps(cut, program, stops) if cut else None
        slow_blas = claim_samples(samples, program)
        exchanges = Exchanges(program, samples)
        spent, unattributed = attribute(samples, program)
        helper_seconds, waiting_seconds = _serial_seconds(samples, native, stolen_seconds)
        cpu_seconds = samples.cpu_seconds + helper_seconds + waiting_seconds
        listed = choose(program, every_loop)
        records = Records(program, listed, cpu_seconds, self._source)
        libraries: Counter[str] = Counter()
        for stack, seconds in samples.seconds.items():
            libraries[stack.library] += seconds / cpu_seconds  # type: ignore[assignment]
        profile = Profile(
            format=FORMAT,
            cpu_seconds=cpu_seconds,
            loops=records.loops(),
            nests=records.nests(),
            arrays=records.arrays.records,
            touches=records.arrays.touches(program),
            unanalysed_share=max(
                0, 1 - sum(node.seconds for node in listed if node.parent is program) / cpu_seconds
            ),
            libraries={
                name: min(1, share) for name, share in libraries.most_common() if name and share >= 0.001
            },
            spent=spending(spent, records.ids, cpu_seconds),
            all_cores_seconds=all_cores.wall_seconds if all_cores else None,
            cores=cores,
            cpu=cpu_name(),
            processes=samples.processes,
            mpi=samples.mpi,
            messages=exchanges.records(records.ids, records.arrays.ids),
            ranks=rank_records(program, listed, exchanges, samples),
            reference_blas=bool(slow_blas),
            samples=samples.count,
            size=size,
            command=list(command),
            build=self._build,
            sources=builds.sources,
            lines=line_counts(trace),
            static_locals=[] if builds.openmp else static_locals(builds.facts, self._scratch.work),
            compiler=builds.title,
            warnings=[
                *slow_blas,
                *exchanges.warnings(cpu_seconds),
                *caveats.about_timing(samples, waiting_seconds, helper_seconds, builds.sanitized),
                *untimed,
                *disagreements,
                *about_uninstrumented(builds.uninstrumented, unattributed, cpu_seconds),
                *caveats.about_attribution(unattributed, cpu_seconds),
            ],
        )
        if steps:
            steps.add_to(profile, records.ids)
        profile.cost = {
            "native_seconds": native.cpu_seconds,
            "instrumented_seconds": traced_seconds,
            "analysis_seconds": time.process_time() - started,
            "native_peak_bytes": samples.peak_bytes,
            "instrumented_peak_bytes": trace.peak_bytes,
        } | ({"all_cores_cpu_seconds": all_cores.cpu_seconds} if all_cores else {})
        footprint.cache_clear()
        judge.cache_clear()
        source_lines.cache_clear()
        return profile

    @property
    def _with_sampler(self) -> dict[str, str]:
        return {
            "LD_PRELOAD": f"{self._builds.tools / 'sampler.so'} {os.environ.get('LD_PRELOAD', '')}".strip()
        }

    def _read_trace(
        self, traces: Path, command: Sequence[str], cut: Cut | None = None
    ) -> tuple[Trace, Scope]:
        trace = Trace(traces, self._facts)
        if not trace.contexts:
            raise InputError(
                f"`{shlex.join(command)}` ran none of the code that the build compiled. Check both commands."
            )
        program = loop_tree(trace)
        program.has_unseen_code = bool(self._builds.uninstrumented)
        split_off_calls(program)
        if cut:
            allow_for_the_rest(program)
        return trace, program

    def _empty(self, name: str) -> Path:
        shutil.rmtree(self._folder / name, ignore_errors=True)
        (self._folder / name).mkdir()
        return self._folder / name

    def _run(
        self,
        name: str,
        command: Sequence[str],
        built: Path,
        variables: dict[str, str],
        timeout_seconds: float | None,
        pace: Pace,
        cut: Cut | None = None,
    ) -> Run:
        is_traced = built == self._builds.traced
        if cut and is_traced:
            variables = variables | cut.traced_variables()
        elif cut:
            variables = variables | self._with_sampler | cut.native_variables(self._scratch)
        if cut or name == "scouting":
            variables = variables | {"PORTCAST_STOP": str(self._stops.folder)}

        def forget_records() -> None:
            self._stops.clear()
            if name == "native":
                self._empty("stacks")

        return run_program(
            self._scratch,
            built,
            command,
            os.environ | _ON_HOST | variables,
            timeout_seconds,
            self._folder / "tapes",
            pace,
            name=name,
            prepare=forget_records,
            is_timed=name in ("native", "all-core"),
            stack_factor=TRACED_STACK_FACTOR if is_traced else 1,
        )


def _usual_time(native_seconds: float) -> str:
    usual, longest = (factor * native_seconds for factor in TRACED_TIME_FACTORS)
    if longest < processes.PROGRESS_SECONDS:
        return ""
    return f", which takes about {usual:.0f} s, and seldom over {longest:.0f} s"


def _serial_seconds(
    samples: Samples, native: processes.Outcome, stolen_seconds: float
) -> tuple[float, float]:
    """The CPU time of shells and other helpers, and the time in which nothing ran. Each moment counts once.

    An MPI launcher's time is no part of the work. Nor is what a hypervisor stole, or a little noise.
    """
    if samples.mpi:
        return 0, 0
    own_seconds = samples.cpu_seconds + samples.overhead_seconds
    helper_seconds = max(samples.other_seconds, native.cpu_seconds - own_seconds)
    waiting_seconds = samples.unqueued_seconds - own_seconds - helper_seconds - stolen_seconds
    # A traced run also waits for the guard at each sample, which cannot be told from its own waits.
    waiting_seconds = 0 if native.is_traced else waiting_seconds - native.held_seconds
    is_notable = waiting_seconds > max(
        _START_UP_WAIT_SECONDS, caveats.NOTABLE_SHARE * (own_seconds + helper_seconds)
    )
    return helper_seconds, waiting_seconds if is_notable else 0


@contextmanager
def built(
    build: str, source: Path, say: Callable[[str], None] = lambda _: None, only: Sequence[Path] = ()
) -> Iterator[Profiler]:
    """Build a program for profiling in a scratch copy of `source`, which is removed afterwards."""
    with scratch_for(source, build, say) as scratch:
        yield Profiler(build, scratch, only)
