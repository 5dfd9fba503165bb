"""Writes the patch for a choice of loops, and leaves on the host whatever it is not sure of."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from portcast.errors import InputError
from portcast.forecast.mappings import Mapping as ThreadMapping
from portcast.forecast.mappings import plain
from portcast.port.c.language import C
from portcast.port.clauses import can_collapse, cleared
from portcast.port.data import data_edits
from portcast.port.flow.host_code import contexts_of
from portcast.port.flow.lasting import Stay, stays
from portcast.port.flow.residence import Residence
from portcast.port.flow.steps import Site, Step
from portcast.port.fortran.language import Fortran
from portcast.port.fortran.stack import stack_edits
from portcast.port.language import Kernel, Language, Layout
from portcast.port.mirrors import refresh_mirrors
from portcast.port.patch import Edit, Model, Patch, make_patch
from portcast.port.syntax import RefusalError
from portcast.port.threads import refuse_offloading
from portcast.profile.format import PORTABLE, Loop, Nest, Profile
from portcast.profile.tree import NestTree

Where = tuple[str, int]
_LANGUAGES: dict[str, type[C | Fortran]] = {"c": C, "c++": C, "fortran": Fortran}


@dataclass
class Written:
    patch: Patch
    mappings: dict[int, ThreadMapping] = field(default_factory=dict)  # as written, under every caller
    ported: set[Where] = field(default_factory=set)
    refused: dict[Where, RefusalError] = field(default_factory=dict)
    simplified: dict[Where, str] = field(default_factory=dict)  # why the first mapping was not written
    unthreaded: set[Where] = field(default_factory=set)  # the parallel regions that are taken out
    residences: list[Residence] = field(default_factory=list)
    stays: list[Stay] = field(default_factory=list)


def where(loop: Loop) -> Where:
    return loop.file, loop.line


def write_loops(profile: Profile, folder: Path, model: Model, nest_ids: Iterable[int]) -> Written:
    """Each nest with its plain mapping, whether or not that pays."""
    tree = NestTree(profile)
    options = {nest_id: [plain(tree, tree.nests[nest_id])] for nest_id in nest_ids}
    return Writer(profile, folder, model, options).write(options)


class Writer:
    def __init__(self, profile: Profile, folder: Path, model: Model, candidates: Collection[int]) -> None:
        if not profile.sources:
            raise InputError("the profile does not list the program's files: profile the program again")
        if not any((folder / one.file).is_file() for one in profile.sources):
            raise InputError(
                f"the profiled files are not in {folder}: name the program's folder with --source"
            )
        self._profile, self._folder, self._model, self.tree = profile, folder, model, NestTree(profile)
        self._loops: dict[Where, list[Loop]] = defaultdict(list)
        for loop in profile.loops:
            self._loops[where(loop)].append(loop)
        inside = (nest for nest_id in candidates for nest in self.tree.within(self.tree.nests[nest_id]))
        self._wanted = {where(nest) for nest in inside if nest.verdict in PORTABLE}
        self._walks: dict[type, Language | RefusalError] = {}

    def _language(self, file: str) -> Language:
        record = next((one for one in self._profile.sources if one.file == file), None)
        if record is None or not (self._folder / file).is_file():
            raise RefusalError("its file is made by the build, or is not in the program's folder")
        kind = _LANGUAGES[record.language]
        if kind not in self._walks:
            try:
                self._walks[kind] = language = kind(self._folder, self._profile.sources, self._wanted)
                refuse_offloading(language.directives(), self._model)
            except RefusalError as error:
                self._walks[kind] = error
            except RecursionError:
                self._walks[kind] = RefusalError("the program's code is nested too deeply to follow")
        if isinstance(found := self._walks[kind], RefusalError):
            raise found
        return found

    def write(self, options: Mapping[int, Sequence[ThreadMapping]]) -> Written:
        """Each nest comes with its mappings, the most wanted first. One directive serves all callers."""
        written = Written(make_patch(self._model, []))
        wanted: dict[Language, dict[Where, list[int]]] = defaultdict(lambda: defaultdict(list))
        for nest in sorted(
            map(self.tree.nests.__getitem__, options), key=lambda one: (-one.time_share, one.id)
        ):
            try:
                if nest.call:
                    raise RefusalError("it is a library call", "Call the GPU library that the advice names.")
                wanted[self._language(nest.file)][where(nest)].append(nest.id)
            except RefusalError as error:
                written.refused[where(nest)] = error
        edits = [
            edit
            for language, places in wanted.items()
            for edit in self._edits(language, places, options, written)
        ]
        if written.ported:
            kernels = [loop for place in written.ported for loop in self._loops[place]]
            edits += stack_edits(self._profile, self._folder, edits, kernels)
        written.patch = make_patch(self._model, edits)
        return written

    def _edits(
        self,
        language: Language,
        places: Mapping[Where, list[int]],
        options: Mapping[int, Sequence[ThreadMapping]],
        written: Written,
    ) -> Iterator[Edit]:
        contexts = contexts_of(language.memory.steps)
        while True:  # a loop that stays on the host needs updates, and these may rule out another
            count, kernels, chosen = len(written.refused), dict[Site, Kernel](), {}
            language.forget_names()
            for place, ids in places.items():
                try:
                    if place not in written.refused:
                        steps = _steps(language, contexts, place, places.keys() - written.refused.keys())
                        mappings = [mapping for one in ids for mapping in options[one]]
                        kernels[steps[0].site], chosen[place] = self._kernel(
                            language, steps, mappings, written
                        )
                except RefusalError as error:
                    written.refused[place] = error
            arrays = {site: one.arrays for site, one in kernels.items()}
            residence = Residence(language.memory.steps, arrays, {})
            if kept := list(stays(language.memory, residence)):  # then they need no regions
                residence = Residence(
                    language.memory.steps, arrays, {one.block: one.start[0].ended for one in kept}
                )
            refresh_mirrors(language, residence, kernels)
            written.refused |= {site.place: error for site, error in residence.refused.items()}
            if len(written.refused) == count:
                break
        try:
            yield from list(data_edits(language, self._model, residence, kernels, kept))
        except RefusalError as error:  # no kernel is right without its copies
            written.refused |= dict.fromkeys(chosen, error)
            return
        written.ported |= chosen.keys()
        written.unthreaded.update(*(one.unthreaded for one in kernels.values()))
        written.residences.append(residence)
        written.stays += kept
        for nest in (one for one in self.tree.nests.values() if where(one) in chosen and not one.call):
            if nest.parent is None or where(self.tree.nests[nest.parent]) != where(nest):
                written.mappings[nest.id] = self._likewise(chosen[where(nest)], nest.id)

    def _kernel(
        self, language: Language, steps: list[Step], options: Sequence[ThreadMapping], written: Written
    ) -> tuple[Kernel, ThreadMapping]:
        top = self.tree.nests[options[0].top]
        if statement := language.statement_kernel(steps, self._loops[where(top)], self._model):
            return statement, self._on_its_line(top)
        grid = plain(self.tree, top).grid
        shorter = [ThreadMapping(top.id, "plain", grid[:length]) for length in range(len(grid), 0, -1)]
        errors = []
        for mapping in dict.fromkeys([*options, *shorter]):
            try:
                kernel = language.kernel(steps, self._layout(mapping), self._model)
            except RefusalError as error:
                errors.append(error)
                continue
            written.simplified |= {where(top): errors[0].reason} if errors else {}
            return kernel, mapping
        raise errors[-1]

    def _on_its_line(self, top: Nest) -> ThreadMapping:
        """The mapping of a statement of which the compiler makes several loops."""
        grid = tuple(one for one in plain(self.tree, top).grid if where(self.tree.nests[one]) == where(top))
        return ThreadMapping(top.id, "plain", grid)

    def _loop(self, nest_id: int) -> Loop:
        """Its verdict over all callers."""
        found = self._loops[where(self.tree.nests[nest_id])]
        if len(found) != 1:
            raise RefusalError("several loops start on its line", "Give each loop a line of its own.")
        return found[0]

    def _layout(self, mapping: ThreadMapping) -> Layout:
        top = self._loop(mapping.top)
        cleared(top)
        ids = sorted({mapping.top, *mapping.grid})  # parents come first
        nest, order = tuple(map(self._loop, ids)), tuple(map(ids.index, mapping.grid))
        inner = tuple(tuple(map(self._loop, chain)) for chain in mapping.inner)
        is_split = mapping.form == "split"
        chains = [nest + chain for chain in inner] if is_split else [nest, *inner]
        if not all(can_collapse(loops[0], one) for loops in chains for one in loops[1:]):
            raise RefusalError("its inner loops need other clauses than the outer one")
        if mapping.top not in mapping.grid:
            return Layout(top, nest, (*order, 0), is_top_in_thread=True)
        return Layout(top, nest, order, parts=inner) if is_split else Layout(top, nest, order, lanes=inner)

    def _likewise(self, mapping: ThreadMapping, nest_id: int) -> ThreadMapping:
        """The same loops under another caller."""
        nests: Mapping[int, Nest] = self.tree.nests
        if len({where(nests[one]) for one in mapping.grid}) < len(mapping.grid):
            return self._on_its_line(nests[nest_id])
        ids = {where(one): one.id for one in reversed(list(self.tree.within(nests[nest_id])))}

        def moved(chain: Sequence[int]) -> tuple[int, ...]:
            return tuple(ids[where(nests[one])] for one in chain if where(nests[one]) in ids)

        return ThreadMapping(
            nest_id, mapping.form, moved(mapping.grid), tuple(filter(None, map(moved, mapping.inner)))
        )


def _steps(
    language: Language, contexts: Mapping[Site, list[Step]], place: Where, kernels: Collection[Where]
) -> list[Step]:
    sites = [site for site in contexts if site.kind == "loop" and site.place == place]
    if not sites:
        raise language.missing(place)
    if len(sites) > 1 or not sites[0].stands_alone:
        raise RefusalError(
            "its file is behind a symbolic link"
            if sites[0].source.is_linked
            else "it shares a line with other code",
            "Give the loop lines of its own, outside any macro.",
        )
    if sites[0].function in language.memory.called_unseen:
        raise RefusalError(
            "its function is recursive, or is called through a pointer", "Call its function by name."
        )
    for outer in (one for step in contexts[sites[0]] for one in step.around()):
        if outer.site.kind == "loop" and outer.site.place in kernels:
            raise RefusalError(
                "it also runs inside the kernel at {}:{}".format(*outer.site.place),
                "Give that kernel a copy of its function.",
            )
    return contexts[sites[0]]
