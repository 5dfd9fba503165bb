"""One form of a program, such as the profiled run or its main loop, and what all devices' advice shares."""

from collections.abc import Collection, Sequence
from functools import cached_property

from portcast.advice.findings import obstacles
from portcast.advice.findings.edits import silencing, without_allocations
from portcast.advice.planning.program import Program
from portcast.advice.production.all_cores import on_all_cores, on_baseline
from portcast.advice.production.widening import widened
from portcast.advice.result import AllCores, Baseline, Recommendation, SuggestedEdit
from portcast.devices import Device
from portcast.forecast import Calibration
from portcast.profiler.profile import Profile


class Scene:
    def __init__(
        self,
        profile: Profile,
        assumed: Sequence[str],
        calibration: Calibration,
        settled: Collection[int] = (),
        unseen_uses: bool = True,
        like: Program | None = None,
    ) -> None:
        self.profile, self._assumed, self._calibration, self._settled = profile, assumed, calibration, settled
        self.program = Program(profile, assumed, unseen_uses, settled, like)
        self._baselines: dict[str, Baseline] = {}
        self._wider: dict[int, Scene] = {}

    @cached_property
    def all_cores(self) -> AllCores:
        return on_all_cores(self.program, self._calibration)

    def baseline(self, node: Device | None) -> Baseline:
        if (name := node.name if node else "") not in self._baselines:
            self._baselines[name] = on_baseline(self.program, self._calibration, node)
        return self._baselines[name]

    def to_beat(self, node: Device | None, verdict: Recommendation) -> float:
        """The rival's speedup. A flat "do not port" must hold against the weakest rival too."""
        rival = self.baseline(node)
        return min(self.all_cores.speedup, rival.speedup) if verdict == "do not port" else rival.speedup

    def assuming(self, places: Sequence[str], unseen_uses: bool = True) -> "Scene":
        """With more loops taken as parallel, exactly as `--assume-parallel` would."""
        assumed = [*self._assumed, *places]
        return Scene(self.profile, assumed, self._calibration, self._settled, unseen_uses, self.program)

    @cached_property
    def hopeful(self) -> "Scene":
        """If all that cannot be judged turned out well."""
        unknown = [f"{nest.file}:{nest.line}" for nest in obstacles.unknown_loops(self.program)]
        return self.assuming(unknown, unseen_uses=False)

    @cached_property
    def edit(self) -> "tuple[SuggestedEdit, Scene] | None":
        """The small change of the source that matters most, and the program after it."""
        if found := silencing(self.program):
            return found[0], self.assuming([one.place for one in found])
        if allocating := without_allocations(self.program, self.profile):
            edit, profile = allocating
            return edit, Scene(profile, self._assumed, self._calibration, self._settled, like=self.program)
        return None

    def wider(self, factor: int) -> "Scene":
        if factor not in self._wider:
            profile = widened(self.program, self.profile, factor)
            self._wider[factor] = Scene(profile, self._assumed, self._calibration, self._settled)
        return self._wider[factor]

    def part(self, profile: Profile, settled: Collection[int]) -> "Scene":
        """For a profile that has only some of these nests."""
        nests = (nest for nest in profile.nests if nest.id in self.program.assumed)
        assumed = [f"{nest.file}:{nest.line}" for nest in nests]
        return Scene(profile, assumed, self._calibration, settled, like=self.program)
