"""Chooses the loops worth listing, and writes their records."""

import itertools
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from portcast.profiler.analysis.arrays import UsedArrays
from portcast.profiler.analysis.clauses import Needs, clauses_of, sections_of
from portcast.profiler.analysis.footprints import REGULAR, footprint
from portcast.profiler.analysis.library import host_only
from portcast.profiler.analysis.registers import LiveWords
from portcast.profiler.analysis.sources import source_lines
from portcast.profiler.analysis.trace import SiteUse
from portcast.profiler.analysis.tree import WORD_BYTES, CopyNode, Executed, LoopNode, Node, Scope
from portcast.profiler.analysis.verdicts import BEST_TO_WORST, judge
from portcast.profiler.analysis.ways_out import ways_out
from portcast.profiler.calls.nodes import CallNode
from portcast.profiler.profile import PORTABLE, Access, Loop, Nest, Operations, Sampling, Stride

COVERED_SHARE = 0.99
MOST_NESTS = 2000  # beside the hot ones, so that a profile stays a few megabytes
ENTERING_PAIRS = 31 / 2  # see _masked_operations
# Steps between random places of a window have a geometric mean of exp(-1.5) of it.
WINDOW_OVER_STEP = 4.5
SOURCE_LINES = 12
SOURCE_COLUMNS = 200


def nodes_of(scope: Scope) -> list[Node]:
    return [inner for inner in scope.walk() if isinstance(inner, Node)]


def choose(program: Scope, every_loop: bool) -> list[Node]:
    """The hottest loops, those around and inside them, and neighbours that share their arrays."""
    nodes = nodes_of(program)
    if every_loop:
        return nodes
    hottest = sorted(nodes, key=lambda node: -node.own_seconds)
    wanted_seconds = COVERED_SHARE * sum(node.own_seconds for node in nodes)
    before = itertools.accumulate((node.own_seconds for node in hottest), initial=0.0)
    hot = [node for node, covered in zip(hottest, before, strict=False) if covered < wanted_seconds]
    around = {outer for node in hot for outer in node.around()}
    inside = {inner for node in hot for inner in nodes_of(node)}
    # A small boundary loop between two hot ones decides whether their data can stay on the device.
    hot_arrays = {array for node in hot for executed in node.all_sites for array in executed.arrays}
    for node in nodes:
        if node.parent in around and any(hot_arrays.intersection(e.arrays) for e in node.all_sites):
            inside.update(nodes_of(node))
    others = sorted((node for node in nodes if node in inside), key=lambda node: -node.operations.total())
    chosen = {*hot, *around, *others[:MOST_NESTS]}
    return [node for node in nodes if node in chosen]


class Records:
    def __init__(self, program: Scope, listed: list[Node], total_seconds: float, source: Path) -> None:
        self._program, self._total_seconds, self._source = program, total_seconds, source
        self.ids = {node: number for number, node in enumerate(listed)}
        self.arrays = UsedArrays(program, listed)
        self._live_words, self._needs = LiveWords(), cache(Needs)

    def loops(self) -> list[Loop]:
        """One record for each source loop, over all its copies and callers. Nested ones stay apart."""
        groups: dict[tuple[str, int, int], list[Node]] = defaultdict(list)
        for node in nodes_of(self._program):
            depth = sum(outer.position[:2] == node.position[:2] for outer in node.around())
            if not (depth and node.in_library) and not isinstance(node, CallNode):
                groups[node.position.file, node.position.line, depth].append(node)
        listed = [group for group in groups.values() if any(node in self.ids for node in group)]
        return sorted((Loop(**self._common(group)) for group in listed), key=lambda loop: -loop.time_share)

    def nests(self) -> list[Nest]:
        return [self._nest(node) for node in self.ids]

    def _common(self, group: list[Node]) -> dict[str, Any]:
        repeating = [node for node in group if node.iterations > node.invocations] or group
        worst = max(repeating, key=lambda node: (BEST_TO_WORST.index(judge(node).verdict), node.seconds))
        operations = Operations(**sum((node.operations for node in group), Counter[str]()))
        invocations = sum(node.invocations for node in group)
        read, written = (
            round(sum(footprint(node).total[side] * node.invocations for node in group) / max(1, invocations))
            for side in (0, 1)
        )
        file, line, function, _ = worst.position
        end_line = (
            max(line, worst.facts.last_line) if isinstance(worst, LoopNode) and not worst.in_library else line
        )
        shown = range(line, min(end_line + 1, line + SOURCE_LINES))
        return self._porting(worst, repeating) | {
            "file": file,
            "line": line,
            "function": function,
            "time_share": min(1, sum(node.seconds for node in group) / self._total_seconds),
            "invocations": invocations,
            "iterations": sum(node.iterations for node in group),
            "flops": operations.flops,
            "bytes_in": read,
            "bytes_out": written,
            "verdict": judge(worst).verdict,
            "evidence": judge(worst).evidence,
            "basis": judge(worst).basis,
            "end_line": end_line,
            "operations": operations,
            "source": "\n".join(
                text[:SOURCE_COLUMNS]
                for text in source_lines(self._source / file)[shown.start - 1 : shown.stop - 1]
            ),
        }

    def _porting(self, worst: Node, group: list[Node]) -> dict[str, Any]:
        if not isinstance(worst, LoopNode):
            return {}
        loops = [worst, *(node for node in group if isinstance(node, LoopNode) and node is not worst)]
        copies = [self._needs(node) for node in loops]
        if judge(worst).verdict not in PORTABLE:
            # A patch may move a message or a timer out of the loop, and then needs the clauses of the rest.
            rest = clauses_of(copies) if all(judge(node).needs is not None for node in loops) else None
            return {"host_only": host_only(worst), "ways_out": ways_out(worst), "clauses": rest}
        clauses = clauses_of(copies)
        invocations = sum(node.invocations for node in loops)
        untraced = sum(part.invocations - part.traced for node in loops if (part := judge(node).sampled))
        return {
            "host_only": host_only(worst),
            "clauses": clauses,
            "sections": sections_of(copies, clauses, self.arrays.ids),
            "sampled": Sampling(traced=invocations - untraced, invocations=invocations) if untraced else None,
        }

    def _nest(self, node: Node) -> Nest:
        tracing = node.tracing if isinstance(node, LoopNode) else None
        return Nest(
            **self._common([node]),
            id=self.ids[node],
            parent=self.ids[node.parent] if isinstance(node.parent, Node) else None,
            perfectly_nested=_perfectly_nested(node),
            footprint_exact=footprint(node).exact,
            divergence=_divergence(node) if isinstance(node, LoopNode) else 0,
            masked_operations=_masked_operations(node) if isinstance(node, LoopNode) else 0,
            imbalance=max(1, tracing.warp_ticks / tracing.busy_ticks)
            if tracing and tracing.busy_ticks
            else 1,
            live_words=self._live_words.of(node.context, node.index + 1) if isinstance(node, LoopNode) else 0,
            kinds={
                name: round(count / node.operations[name.partition("/")[0]], 6)
                for name, count in sorted(node.kinds.items())
                if count
            },
            accesses=[self._access(node, executed) for executed in node.sites if executed.site.is_access],
            reductions=judge(node).reductions,
            arrays=self.arrays.uses(node),
            touches=self.arrays.touches(node),
            call=node.record(self.arrays.ids) if isinstance(node, CallNode) else None,
        )

    def _access(self, node: Node, executed: Executed) -> Access:
        site = executed.site
        strides = []
        for loop in (node, *node.around()):
            use = loop.tracing.uses.get(executed.key) if isinstance(loop, LoopNode) else None
            if isinstance(loop, CopyNode):
                strides.append(
                    Stride(
                        loop=self.ids[loop],
                        typical_bytes=WORD_BYTES,
                        regular=1,
                        same=0,
                        mean_bytes=WORD_BYTES,
                    )
                )
            elif use and use.steps:
                strides.append(
                    Stride(
                        loop=self.ids[loop],
                        typical_bytes=use.common_step,
                        regular=use.agreeing / use.steps,
                        same=use.zero_steps / use.steps,
                        mean_bytes=use.step_bytes / use.steps,
                        reach=_reach(use, executed),
                    )
                )
        return Access(
            kind="load" if site.kind != "store" else "store" if site.is_traced else "update",
            name=site.name,
            line=executed.position.line,
            size_bytes=WORD_BYTES if executed.is_bulk else site.size,
            count=executed.words,
            arrays=[self.arrays.ids[array] for array in executed.arrays if array in self.arrays.ids],
            strides=strides,
            is_integer=site.holds == "integer",
        )


def _reach(use: SiteUse, executed: Executed) -> float:
    array_bytes = max((array.size_bytes for array in executed.arrays), default=0)
    if not (use.long_steps and array_bytes) or use.agreeing > REGULAR * use.steps:
        return 1
    typical_bytes = 2 ** (use.long_step_bits / use.long_steps - 0.5)
    return min(1, float(f"{WINDOW_OVER_STEP * typical_bytes / array_bytes:.2g}"))


def _perfectly_nested(node: Node) -> bool:
    parent = node.parent
    if not isinstance(parent, LoopNode) or len(parent.children) > 1 or node.invocations != parent.iterations:
        return False
    fixed = node.facts.fixed_bounds if isinstance(node, LoopNode) else isinstance(node, CopyNode)
    return fixed and not any(e.site.kind in ("store", "update") and not e.site.scalar for e in parent.sites)


def _divergence(node: LoopNode) -> float:
    """A branch's step is the change in its outcome."""
    flipped = seen = 0.0
    for executed in node.all_sites:
        if executed.site.kind == "branch" and (use := node.tracing.uses.get(executed.key)) and use.steps:
            flipped += executed.times * (1 - use.zero_steps / use.steps)
            seen += executed.times
    return min(1, flipped / seen) if seen else 0


def _masked_operations(node: LoopNode) -> int:
    """A warp runs a block for all its lanes if any lane wants it.

    Of a warp's 31 pairs of neighbours, a share flips a branch, and half of those flips enter the block.
    """
    masked = 0.0
    for loop in (inner for inner in node.walk() if isinstance(inner, LoopNode) and inner.iterations):
        uses = [node.tracing.uses.get(e.key) for e in loop.sites if e.site.kind == "branch"]
        flips = max((1 - use.zero_steps / use.steps for use in uses if use and use.steps), default=0)
        for context, code in loop.code:
            for block in code.blocks:
                if 0 < (taken := context.counters[block.counter] / loop.iterations) < 1:
                    masked += (
                        sum(block.operations.values())
                        * loop.iterations
                        * min(1 - taken, ENTERING_PAIRS * flips)
                    )
    return round(masked)
