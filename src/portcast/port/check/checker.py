"""Takes patches of one program through every step that this machine allows."""

import shlex
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from portcast.port.check import hosted
from portcast.port.check.as_written import as_written
from portcast.port.check.flang import find_flang, with_flang
from portcast.port.check.intel import with_ifx
from portcast.port.check.on_device import DeviceTarget, for_device
from portcast.port.check.original import OriginalRun, build_original, take_case
from portcast.port.check.other_fortran import is_all_fortran
from portcast.port.check.races import without_races
from portcast.port.check.result import Check, LeftOut, Step
from portcast.port.check.trial import Patched
from portcast.port.check.workspace import Build, Subject, Workspace
from portcast.port.patch import Model
from portcast.running.comparing.result import Tolerance
from portcast.running.scratch import scratch_for


class Checker:
    """The original is built and run once, for any number of patches. Get one from `checking`."""

    def __init__(self, workspace: Workspace, tolerance: Tolerance) -> None:
        self._workspace, self._tolerance = workspace, tolerance

    @cached_property
    def _original(self) -> tuple[Build, list[OriginalRun]]:
        workspace = self._workspace
        workspace.say(
            f"Checking the patch: building the original with `{workspace.subject.build}`, and running it."
        )
        build = build_original(workspace)
        return build, [
            take_case(workspace, build, one, self._tolerance) for one in workspace.subject.commands
        ]

    def _result(self, *steps: Step) -> Check:
        commands = list(map(shlex.join, self._workspace.subject.commands))
        return Check(
            commands=commands,
            tolerance=self._tolerance,
            steps=list(steps),
            memory=self._workspace.subject.memory,
        )

    def unchecked(self, why: str) -> Check:
        return self._result(Step(name="host", title="Applying the patch", status="not checked", text=why))

    def check(
        self,
        diff: bytes,
        model: Model,
        target: DeviceTarget | None = None,
        only: Collection[str] = (),
        twin: bytes | None = None,
    ) -> Check:
        """It stops at the first step that fails. `only` names the steps to take, if not all.

        A patch of `do concurrent` comes with a `twin` in OpenMP, which is what GCC can offload and follow.
        """
        if missing := " ".join(name for name in ("gcc", "patch") if not shutil.which(name)):
            return self.unchecked(f"A tool is missing: sudo apt-get install {missing}")
        workspace, result = self._workspace, self._result()
        workspace.forget_patches()
        tree = workspace.patched(twin or diff)
        patched = Patched(workspace, *self._original, twin or diff, model, tree)
        itself = replace(patched, diff=diff, tree=workspace.patched(diff)) if twin else patched
        steps = {
            "host": ("without offloading", hosted.on_host),
            "gcc": ("with GCC", hosted.with_gcc),
            "races": ("for races and stale data", without_races),
        }
        if model == "openmp" and "FC" not in patched.original.drivers:
            steps["clang"] = "with Clang", hosted.with_clang
        if is_all_fortran(patched) and find_flang():
            steps["flang"] = "with Flang", with_flang
        if is_all_fortran(patched) and shutil.which("ifx"):
            steps["intel"] = "with ifx", with_ifx
        if twin:
            steps["concurrent"] = "as `do concurrent`", as_written
        for name, (how, step) in steps.items():
            if result.verdict != "failed" and (name in only or not only):
                workspace.say(f"Checking the patch {how}.")
                result.steps.append(step(itself if name == "concurrent" else patched))
        if target and result.verdict != "failed" and (not only or {"device", "gpu"} & set(only)):
            workspace.say(f"Checking the patch for the {target.device.title}.")
            more, result.kernels, result.timing = for_device(itself, target, "concurrent" if twin else model)
            result.steps += more
        result.left_out = [LeftOut(what=what, why=why) for what, why in patched.left_out.items()]
        return result


@contextmanager
def checking(
    subject: Subject, tolerance: Tolerance | None = None, say: Callable[[str], None] = lambda _: None
) -> Iterator[Checker]:
    with scratch_for(subject.source, subject.build, say) as scratch:
        yield Checker(Workspace(subject, scratch), tolerance or Tolerance())


def check(
    subject: Subject,
    diff: bytes,
    model: Model,
    tolerance: Tolerance | None = None,
    target: DeviceTarget | None = None,
) -> Check:
    with checking(subject, tolerance) as checker:
        return checker.check(diff, model, target)
