"""Counts that only the largest profile has. Each follows the counts around it that the others have too."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from portcast.profiler.profile import Profile
from portcast.profiler.profile.matching import (
    LEAST,
    OWN_WORK,
    PATH_PARTS,
    TOP,
    Key,
    NestFields,
    nest_paths,
    numbered,
)
from portcast.stats.growth import Floats, fit_growth

MOSTLY = 0.5  # of an array


class LoneCounts:
    """Gives the factor by which such a count grows, for each target size."""

    def __init__(
        self,
        ordered: Sequence[Profile],
        largest: NestFields,
        counts: Sequence[Mapping[Key, float]],
        grown: Mapping[Key, Floats],
        targets: Floats,
    ) -> None:
        self._ordered, self._counts, self._targets = ordered, counts, targets
        self._known = {key: values / counts[-1][key] for key, values in grown.items() if counts[-1][key]}
        self._fixed, self._linear = np.ones(len(targets)), targets / (ordered[-1].size or 1)
        self._nests = dict(nest_paths(largest))
        self._heights: dict[Key, int] = defaultdict(lambda: 1)
        for path in reversed(self._nests):
            self._heights[path[0]] = max(self._heights[path[0]], self._heights[path] + 1)
        self._places = {
            ("loop", *key): [path for path in self._nests if path[1:4] == key[:3]]
            for key, _ in numbered(largest["loops"], "file", "line", "function")
        }
        self._array_bytes = {array["id"]: array["size_bytes"] for array in largest["arrays"]}
        self._arrays = {id: self._array(id) for id in self._array_bytes}
        self._invocations, self._trips = {TOP: self._fixed}, {TOP: self._fixed}
        self._totals: dict[Key, Floats] = {}
        self._listed = {path for path in self._nests if (*path, "invocations") in grown}
        for path in self._nests:
            self._add_nest(path)

    def factor(self, key: Key) -> Floats:
        kind, name = key[0], key[-1]
        if name in LEAST or name in ("cells", "rank") or kind == "spent":
            return self._fixed
        if kind == "array":
            return self._arrays[key[1]]
        if kind == "message":
            return self._fixed if name == "calls" else self._linear
        if kind == "loop":
            return self._of_loop(self._places[key[:-1]], name)
        path = TOP if kind == TOP[0] else key[:PATH_PARTS]
        return self._of_nest(path, key[len(path) :])

    def _of_loop(self, paths: Sequence[Key], name: str) -> Floats:
        weights = [self._counts[-1].get((*path, name), 0) for path in paths]
        if not sum(weights):
            return self._fixed if name == "invocations" else self._linear
        factors = [self._known.get((*path, name), self._of_nest(path, (name,))) for path in paths]
        return np.asarray(np.average(factors, axis=0, weights=weights))

    def _of_nest(self, path: Key, part: Key) -> Floats:
        kind, name = part[0], part[-1]
        if kind == "touch" and name != "visits":
            swept = self._counts[-1][*path, *part] >= MOSTLY * self._array_bytes[part[1]]
            return self._arrays[part[1]] if swept else self._fixed
        if kind in ("touch", "access", "iterations", OWN_WORK):
            return self._trips[path]
        if kind == "invocations":
            return self._invocations[path]
        each = self._totals[path] / self._invocations[path]
        if kind == "size":  # a library call's dimensions share its growth
            return np.asarray(each ** (1 / len(self._nests[path]["call"]["sizes"])))
        if kind == "use":
            return _less(each, self._arrays[part[1]])
        return each if name.startswith("bytes") else self._totals[path]

    def _array(self, id: int) -> Floats:
        """It follows an array of its size. Otherwise it grows only if the program's memory did."""
        size = self._array_bytes[id]
        for other in (id, *(other for other, its in self._array_bytes.items() if its == size)):
            if (key := ("array", other, "size_bytes")) in self._known:
                return self._known[key]
        small, large = self._ordered[0], self._ordered[-1]
        before, after = (one.cost.get("native_peak_bytes") for one in (small, large))
        expected = size * (1 - (small.size or 1) / (large.size or 1))
        return self._fixed if before and after and after - before < MOSTLY * expected else self._linear

    def _add_nest(self, path: Key) -> None:
        parent = path[0]
        if path in self._listed:
            invocations = self._known.get((*path, "invocations"), self._fixed)
            trips = self._known.get((*path, "iterations"), invocations)
            total = self._known.get((*path, "work"), trips)
        else:
            if parent == TOP or parent in self._listed:
                invocations, total = self._as_touched(path) or self._as_its_arrays(path)
                if work := self._counts[-1].get((*parent, "work")):
                    total = np.minimum(
                        total, self._totals[parent] * work / max(1, self._counts[-1][*path, "work"])
                    )
            else:
                invocations, total = self._trips[parent], self._totals[parent]
            # The loops that are nested here share the growth evenly.
            trips = invocations * (total / invocations) ** (1 / self._heights[path])
        self._invocations[path], self._trips[path], self._totals[path] = (
            np.maximum(factor, 1e-12) for factor in (invocations, trips, total)
        )

    def _as_touched(self, path: Key) -> tuple[Floats, Floats] | None:
        """Where it was too small to list, the profiles still say how often it ran and what it moved."""
        parent, nest = path[0], self._nests[path]
        where = f"{nest['file']}:{nest['line']}"
        uses = sorted(nest["arrays"], key=lambda use: -use["bytes_in"] - use["bytes_out"])
        for use in uses:
            touch = (*parent, "touch", use["array"], where)
            name, moved = max(
                ("bytes_written", use["bytes_out"]), ("bytes_read", use["bytes_in"]), key=lambda pair: pair[1]
            )
            rows = [
                (one.size, counts[*touch, "visits"], counts[*touch, name])
                for one, counts in zip(self._ordered[:-1], self._counts, strict=False)
                if counts.get((*touch, name))
            ]
            if rows and moved and nest["invocations"]:
                table = np.array([*rows, (self._ordered[-1].size, nest["invocations"], moved)], dtype=float)
                visits, each = (fit_growth(table[:, 0], table[:, 1:], self._targets).values / table[-1, 1:]).T
                return visits, visits * _less(
                    each, self._arrays[use["array"]] * self._room(use["array"], moved)
                )
        return None

    def _room(self, array: int, moved: float) -> float:
        return max(1, self._array_bytes[array] / moved) if self._array_bytes[array] else math.inf

    def _as_its_arrays(self, path: Key) -> tuple[Floats, Floats]:
        """It runs as often as the loop around it, and grows as the arrays that it goes through."""
        invocations = self._trips[path[0]]
        swept = {
            use["array"]: moved
            for use in self._nests[path]["arrays"]
            if (moved := max(use["bytes_in"], use["bytes_out"]))
        }
        if not swept:
            return invocations, np.where(invocations == 1, self._linear, invocations)
        # Part of an array is taken for a row of it, which grows no faster than the size.
        factors = [
            self._arrays[id] if self._room(id, moved) < 1 / MOSTLY else _less(self._linear, self._arrays[id])
            for id, moved in swept.items()
        ]
        return invocations, invocations * np.average(factors, axis=0, weights=list(swept.values()))


def _less(factor: Floats, bound: Floats) -> Floats:
    """Growth is bounded. Towards smaller sizes, the first factor stands."""
    return np.minimum(factor, np.maximum(1, bound))
