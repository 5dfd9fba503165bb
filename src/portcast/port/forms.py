"""Gives a patch the form that its compiler runs well, or that of `do concurrent`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from portcast.devices.device import WARP
from portcast.forecast.mappings import ThreadMapping, length
from portcast.port.edits.concurrent import write_concurrent
from portcast.port.edits.descriptive import write_loop
from portcast.port.edits.drafts import SharedLoop, added_code, ends_at_a_label, put_end, shared_loops
from portcast.port.edits.editor import Editor
from portcast.port.edits.gangs import limit_gangs
from portcast.port.edits.lanes import add_lanes, team_as_warp, why_one_lane, why_too_deep
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.observed import Observed
from portcast.port.patch import Draft, Edit
from portcast.port.refusal import RefusalError
from portcast.profiler.profile.tree import NestTree

LoopForm = Literal["standard", "flat", "simd", "gangs", "loop", "concurrent"]
_AS_WRITTEN = ("standard", "flat")
_RESIDENT_WARPS = 4096  # about those of a large GPU, with the registers that GCC's kernels take


def refuse_teams(kernel: PortedLoop, form: LoopForm) -> None:
    """Clang 19 gave wrong sums on an H100, once it had turned such a kernel into SPMD mode."""
    if form == "flat" and any(one.level == "lanes" for one in kernel.launches):
        raise RefusalError("LLVM may give wrong results for a parallel loop inside a team")


def rows(tree: NestTree, mapping: ThreadMapping) -> tuple[float, float] | None:
    """The iterations of a collapsed nest's outer loops, and of its innermost. None if it is not collapsed."""
    chain = mapping.grid + (mapping.inner[0] if mapping.form == "split" else ())
    if mapping.form == "teams" or len(chain) < 2:
        return None
    innermost = length(tree, chain[-1:])
    return length(tree, chain) / innermost, innermost


def has_rows(tree: NestTree, mapping: ThreadMapping) -> bool:
    """Whether a warp for each row keeps more lanes busy than a warp for each element does."""
    outer, innermost = rows(tree, mapping) or (_RESIDENT_WARPS, 1)
    return outer * min(WARP, innermost) >= min(_RESIDENT_WARPS, outer * innermost)


@dataclass
class Former:
    """Its `edits` are the second round of a patch."""

    form: LoopForm
    kernels: Mapping[PortedLoop, bool]  # with whether each `has_rows`
    observed: Observed
    twins: Collection[PortedLoop] = ()  # other instances of their templates
    one_lane: dict[PortedLoop, str] = field(default_factory=dict)  # why it got no `simd`
    refused: dict[PortedLoop, RefusalError] = field(default_factory=dict)

    @property
    def has_edits(self) -> bool:
        inside = (one for kernel in self.kernels for one in kernel.statement.walk())
        return self.form not in _AS_WRITTEN or any(map(ends_at_a_label, inside))

    def edits(self, draft: Draft) -> Iterable[Edit]:
        editor = Editor(draft)
        if self.form == "concurrent":
            self._write_concurrent(draft, editor)
        elif self.form == "gangs":
            limit_gangs(editor, draft, self.kernels)
        else:
            for loop in shared_loops(draft, self.kernels):
                if not self._reform(editor, loop):
                    put_end(editor, loop.statement, loop.construct)
        return () if self.refused else editor.finish()

    def _write_concurrent(self, draft: Draft, editor: Editor) -> None:
        loops = list(shared_loops(draft, self.kernels))
        for kernel, one in added_code(draft, self.kernels):
            if not one.is_end and all(one != loop.directive for loop in loops):
                self.refused[kernel] = RefusalError(
                    f"it needs OpenMP's `{one.names[0]}` beside its loops", "Use `--model openmp`."
                )
        for loop in loops:
            try:
                write_concurrent(editor, loop)
            except RefusalError as error:
                self.refused[loop.kernel] = error

    def _reform(self, editor: Editor, loop: SharedLoop) -> bool:
        """Whether it got another directive."""
        if self.form in _AS_WRITTEN:
            return False
        kernel = loop.kernel
        start = kernel.listing.source, kernel.statement.start
        instances = [
            kernel,
            *(one for one in self.twins if (one.listing.source, one.statement.start) == start),
        ]
        why = next(filter(None, (why_one_lane(one, self.observed) for one in instances)), "")
        if self.form == "loop":
            # GCC makes `simd` of it. A callee may hold constructs, so LLVM gives its loop only to the teams.
            return not why and not any(one.routines for one in instances) and write_loop(editor, loop)
        why = why or next(filter(None, (why_too_deep(one, self.observed) for one in instances)), "")
        has_teams = any(one.level == "lanes" for one in kernel.launches)
        if has_teams:
            why = team_as_warp(editor, loop, why)
        else:
            why = why or add_lanes(editor, loop, self.kernels[kernel])
        if why:
            self.one_lane[kernel] = why
        return has_teams or not why
