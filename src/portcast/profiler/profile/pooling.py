"""A profile's verdicts, in the light of the same program's profiles at other sizes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from portcast.profiler.profile import PORTABLE, Loop, Nest, Profile, Sampling
from portcast.profiler.profile.matching import Key, NestFields, aligned, nest_paths, same_arrays
from portcast.profiler.profile.scaled_time import work
from portcast.profiler.profile.tree import NestTree

# The evidence that says only that the tracer's budget ran out. Its other reasons to stop are suspicions.
UNTRACED = re.compile(
    "it was not traced to its end, because it first wrote an array late, .*"
    "|no whole invocation of two or more iterations was traced"
    "|the access to .* ran only in invocations that were not traced"
)
SomeLoop = TypeVar("SomeLoop", bound=Loop)


def _place(loop: Loop) -> Key:
    return loop.file, loop.line, loop.function


def _untraced(loop: Loop) -> bool:
    return loop.verdict == "unknown" and all(map(UNTRACED.fullmatch, loop.evidence.split("; ")))


class _Run:
    """A profile whose nests can be looked up by the loops around them."""

    def __init__(self, profile: Profile, dump: NestFields) -> None:
        self.profile, self.tree, self.dump = profile, NestTree(profile), dump
        self.paths = {nest["id"]: path for path, nest in nest_paths(dump)}
        self.by_path = {path: self.tree.nests[id] for id, path in self.paths.items()}
        self.by_chain: dict[Key, list[Nest]] = defaultdict(list)
        for nest in profile.nests:
            self.by_chain[self.chain(nest)].append(nest)

    def chain(self, nest: Nest) -> Key:
        return tuple(map(_place, self.tree.around(nest)))

    def like(self, nest: Nest, base: "_Run") -> list[Nest]:
        """The nests here that may be this one of `base`: its match, and those at its place that have none."""
        return [
            one
            for one in self.by_chain[base.chain(nest)]
            if self.paths[one.id] == base.paths[nest.id] or self.paths[one.id] not in base.by_path
        ]

    def code(self, nest: Nest) -> set[Key]:
        """The accesses that ran inside it, and the places of loops that were too brief to list."""
        inside = list(self.tree.within(nest))
        return {(one.kind, one.name, one.line) for inner in inside for one in inner.accesses} | {
            (touch.where,) for inner in inside for touch in inner.touches
        }


def pooled(base: Profile, profiles: Sequence[Profile]) -> Profile:
    """A dependence at any size counts at all. A loop that went untraced keeps what another size found."""
    others = [one for one in sorted(profiles, key=lambda one: -(one.size or 0)) if one is not base]
    serial = {_place(loop) for one in others for loop in (*one.loops, *one.nests) if loop.verdict == "serial"}
    if not any(
        _untraced(loop) or (loop.verdict != "serial" and _place(loop) in serial)
        for loop in (*base.loops, *base.nests)
    ):
        return base
    own = _Run(base, base.model_dump())
    runs = [_Run(one, aligned(one, own.dump)) for one in others]
    nests = [_pooled_nest(nest, own, runs) for nest in base.nests]
    uncleared = {_place(nest) for nest in nests if nest.verdict not in PORTABLE}
    cleared = {_place(nest) for nest in nests} - uncleared
    loops = [_pooled_loop(loop, own, runs, _place(loop) in cleared) for loop in base.loops]
    return base.model_copy(update={"loops": loops, "nests": nests})


def _pooled_nest(nest: Nest, own: _Run, runs: Sequence[_Run]) -> Nest:
    for run in runs if nest.verdict != "serial" else ():
        for other in run.like(nest, own):
            if other.verdict == "serial":
                return _made_serial(nest, other, run).model_copy(update={"reductions": []})
    if not _untraced(nest) or not _only_cleared(nest, runs):
        return nest
    for run in runs:
        like, chain = run.like(nest, own), own.chain(nest)
        is_sure = len(like) == 1 and len(run.by_chain[chain]) == len(own.by_chain[chain])
        # Code that ran only at this size has been checked by nothing.
        if is_sure and like[0].verdict in PORTABLE and own.code(nest) <= run.code(like[0]):
            [other] = like
            oftener, wider = work(nest) / max(1, work(other)), nest.bytes_out / max(1, other.bytes_out)
            reductions = [
                one.model_copy(
                    update={
                        "updates": round(one.updates * oftener),
                        "cells": max(1, round(one.cells * wider)) if one.cells > 1 else one.cells,
                    }
                )
                for one in other.reductions
            ]
            return _cleared(nest, other, run, own).model_copy(update={"reductions": reductions})
    return nest


def _pooled_loop(loop: Loop, own: _Run, runs: Sequence[_Run], nests_cleared: bool) -> Loop:
    found = [(one, run) for run in runs for one in run.profile.loops if _place(one) == _place(loop)]
    for other, run in found if loop.verdict != "serial" else ():
        if other.verdict == "serial":
            return _made_serial(loop, other, run)
    for other, run in found if nests_cleared and _untraced(loop) else ():
        if other.verdict in PORTABLE:
            return _cleared(loop, other, run, own)
    return loop


def _only_cleared(loop: Loop, runs: Sequence[_Run]) -> bool:
    """No other size has anything against it, under any caller."""
    return all(
        one.verdict in PORTABLE or _untraced(one) or one.iterations <= one.invocations
        for run in runs
        for one in run.profile.loops
        if _place(one) == _place(loop)
    )


def _at(run: _Run) -> str:
    return f"at size {run.profile.size:g}" if run.profile.size else "in another profile"


def _made_serial(loop: SomeLoop, other: Loop, run: _Run) -> SomeLoop:
    lost: dict[str, object] = {"clauses": None, "sections": [], "sampled": None}
    found = {"verdict": "serial", "basis": other.basis, "ways_out": other.ways_out}
    return loop.model_copy(update=lost | found | {"evidence": f"{_at(run)}: {other.evidence}"})


def _cleared(loop: SomeLoop, other: Loop, run: _Run, own: _Run) -> SomeLoop:
    ids = same_arrays(run.dump, own.dump)
    sections = [
        section.model_copy(update={"arrays": [ids[id] for id in section.arrays if id in ids]})
        for section in other.sections
    ]
    return loop.model_copy(
        update={
            "verdict": other.verdict,
            "evidence": f"{_at(run)}: {other.evidence}; it was not traced in full at this size",
            "basis": "observed",
            "clauses": other.clauses,
            "sections": sections,
            "sampled": Sampling(traced=0, invocations=loop.invocations),
            "ways_out": [],
        }
    )
