"""The loops that only a progress line or a timer keeps serial, and from which a patch can move it."""

from collections.abc import Sequence

from portcast.forecast.mappings import plain
from portcast.port.observed import where
from portcast.port.writer import Surveyed, Writer
from portcast.profiler.profile import PORTABLE, Profile

_LEAST_SHARE = 0.01


def silenced(program: Surveyed, profiles: Sequence[Profile]) -> list[str]:
    """Their places, as `--assume-parallel` takes them. No other size may show a dependence."""
    loops = [loop for one in profiles for loop in one.loops]
    barred = {where(one) for one in loops if one.verdict not in PORTABLE and not one.clauses}
    places = {where(one) for one in loops if one.verdict not in PORTABLE and one.time_share >= _LEAST_SHARE}
    if not (places := places - barred):
        return []
    writer = Writer(program, "unified")  # what only explicit copies rule out is then reported as that
    nests = [one for one in writer.tree.nests.values() if where(one) in places]
    refused = writer.refusals({one.id: [plain(writer.tree, one)] for one in nests})
    return [f"{file}:{line}" for file, line in sorted(set(map(where, nests)) - refused.keys())]
