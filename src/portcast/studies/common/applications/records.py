"""Our measurements of an application: profiles of its timed loops, with none of its text."""

import gzip
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from pathlib import Path

from portcast.datasets.applications import APPLICATIONS
from portcast.files import write_file
from portcast.profiler.profile import Array, Nest, Profile
from portcast.profiler.profile.tree import NestTree

_NO_TEXT: dict[str, object] = {
    "source": "",
    "evidence": "",
    "clauses": None,
    "sections": [],
    "ways_out": [],
    "touches": [],
}


def record_path(program: str, series: str) -> Path:
    return APPLICATIONS / f"{program}.{series}.jsonl.gz"


def read_record(path: Path) -> list[Profile]:
    return [Profile.model_validate_json(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def write_record(profiles: Sequence[Profile], path: Path) -> None:
    lines = "".join(profile.model_dump_json(exclude_defaults=True) + "\n" for profile in profiles)
    write_file(path, gzip.compress(lines.encode(), mtime=0))


def place_of(nest: Nest) -> str:
    return f"{nest.file.rpartition('/')[2]}:{nest.line}"


def counts_only(profiles: Iterable[Profile], places: Collection[str]) -> list[Profile]:
    """The loops at these places, with those in and around them. Names become numbers, the same in each."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)

    def unnamed(name: str) -> str:
        return name and f"n{numbers[name]}"

    def stripped(nest: Nest, is_timed: bool) -> Nest:
        accesses, reductions = (
            [one.model_copy(update={"name": unnamed(one.name)}) for one in named if is_timed]
            for named in (nest.accesses, nest.reductions)
        )
        own = {"file": Path(nest.file).name, "function": unnamed(nest.function), "host_only": ""}
        return nest.model_copy(update=_NO_TEXT | own | {"accesses": accesses, "reductions": reductions})

    def reduced(profile: Profile) -> Profile:
        tree = NestTree(profile)
        tops = [nest for nest in profile.nests if place_of(nest) in places]
        timed = {nest.id for top in tops for nest in tree.within(top)}
        kept = timed | {nest.id for top in tops for nest in tree.around(top)}
        nests = [stripped(nest, nest.id in timed) for nest in profile.nests if nest.id in kept]
        used = {use.array for nest in nests for use in nest.arrays}
        return Profile(
            format=profile.format,
            cpu_seconds=profile.cpu_seconds,
            loops=[],
            nests=nests,
            arrays=[
                Array(id=array.id, name=unnamed(array.name), size_bytes=array.size_bytes)
                for array in profile.arrays
                if array.id in used
            ],
            cpu=profile.cpu,
            size=profile.size,
            compiler=profile.compiler,
        )

    return list(map(reduced, profiles))
