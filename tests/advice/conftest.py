import re
from pathlib import Path

import pytest

from portcast.advice.advisor import Advisor, Question
from portcast.config import Config
from portcast.profiler.passes import built
from portcast.profiler.profile import Array, ArrayUse, Nest, Operations, Profile, Touch
from portcast.profiler.profile.scaling import work

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def advisor(tmp_path_factory):
    return Advisor(Config(store=tmp_path_factory.mktemp("store")))


@pytest.fixture(scope="session")
def advise(advisor):
    """`advise(profile)` is the advice for one device."""

    def ask(*profiles, device="v100", **question):
        return advisor.advise(profiles, Question(**question), [device]).devices[device]

    return ask


class Made:
    """Builds a made-up profile of a one-second run. A nest's line is its id plus 10."""

    def __init__(self, **array_bytes):
        self.arrays = {
            name: Array(id=id, name=name, size_bytes=size)
            for id, (name, size) in enumerate(array_bytes.items())
        }
        self.nests, self.touches = [], []

    def loop(self, verdict, share, trips, parent=None, reads=(), writes=(), flops=2):
        """It runs in each iteration of its parent. `reads` and `writes` are names, or bytes by name."""
        reads, writes = self._bytes(reads), self._bytes(writes)
        invocations = parent.iterations if parent else 1
        nest = Nest(
            id=len(self.nests),
            parent=parent and parent.id,
            file="src/a.c",
            line=10 + len(self.nests),
            function="main",
            time_share=share,
            invocations=invocations,
            iterations=invocations * trips,
            flops=flops * invocations * trips,
            operations=Operations(fp64_add=flops * invocations * trips),
            bytes_in=sum(reads.values()),
            bytes_out=sum(writes.values()),
            footprint_exact=bool(reads or writes),
            verdict=verdict,
            evidence=f"it is {verdict}",
            arrays=[
                ArrayUse(
                    array=self.arrays[name].id, bytes_in=reads.get(name, 0), bytes_out=writes.get(name, 0)
                )
                for name in reads | writes
            ],
        )
        self.nests.append(nest)
        return nest

    def touch(self, parent, name, visits, read=0, written=0, call=""):
        """Host code after the nests that `parent` has so far."""
        follows = sum(nest.parent == (parent and parent.id) for nest in self.nests)
        touch = Touch(
            array=self.arrays[name].id,
            visits=visits,
            bytes_read=read,
            bytes_written=written,
            where="src/a.c:99",
            call=call,
            follows=follows,
        )
        (parent.touches if parent else self.touches).append(touch)

    def _bytes(self, uses):
        return dict(uses) if isinstance(uses, dict) else {name: self.arrays[name].size_bytes for name in uses}

    def profile(self, **fields):
        loops = [nest.model_dump() for nest in sorted(self.nests, key=lambda nest: -nest.time_share)]
        fields = {"cpu_seconds": 1, "cores": 8, "samples": 4000} | fields
        return Profile(
            format=1,
            loops=loops,
            nests=self.nests,
            arrays=[*self.arrays.values()],
            touches=self.touches,
            **fields,
        )


@pytest.fixture(scope="session")
def made():
    return Made


@pytest.fixture
def stencil():
    """100 steps of two kernels over 8 MB arrays, with a tenth of the run on the host."""
    program = Made(a=8_000_000, b=8_000_000)
    program.steps = program.loop("serial", 0.9, 100)
    program.loop("parallel", 0.6, 1_000_000, program.steps, reads="a", writes="b")
    program.loop("parallel", 0.3, 1_000_000, program.steps, reads="b", writes="a")
    return program


@pytest.fixture(scope="session")
def shape():
    """Real profiles of programs/shapes.c. Their runs are too short to sample, so an operation takes 1 ns."""
    with built("gcc -O2 -Wall -Wextra -Werror shapes.c -o shapes -lm", PROGRAMS) as profiler:

        def profile(name, size=400):
            found = profiler.profile(["./shapes", name, str(size)], size=size, every_loop=True)
            total = 1.001 * sum(work(nest) for nest in found.nests if nest.parent is None)
            for loop in [*found.loops, *found.nests]:
                loop.time_share = work(loop) / total
            return found.model_copy(update={"cpu_seconds": total * 1e-9, "samples": 0, "warnings": []})

        yield profile


@pytest.fixture(scope="session")
def labels():
    """The label in the comment on each line of shapes.c."""
    lines = (PROGRAMS / "shapes.c").read_text().splitlines()
    return {
        number: match[1]
        for number, line in enumerate(lines, 1)
        if (match := re.search(r"\S +// (\w+)$", line))
    }
