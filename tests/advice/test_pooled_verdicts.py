"""What the profiles at other sizes do to a loop's verdict."""

from pathlib import Path

import pytest

from portcast.advice.production.growth import at_size
from portcast.profiler.passes import built
from portcast.profiler.profile import Access, Clauses

UNTRACED = "no whole invocation of two or more iterations was traced"


@pytest.fixture
def sized(made):
    def profile(size, verdict, evidence="", store_lines=(11,)):
        program = made(a=8 * size)
        nest = program.loop(verdict, 0.99, size, writes="a")
        nest.evidence = evidence or nest.evidence
        nest.clauses = Clauses(counter="i") if verdict == "parallel" else None
        nest.accesses = [
            Access(kind="store", name="a", line=line, size_bytes=8, count=size) for line in store_lines
        ]
        return program.profile(size=size)

    return profile


@pytest.mark.slow
def test_a_loop_that_went_untraced_keeps_the_verdict_of_a_smaller_run(advise):
    source = Path(__file__).parent / "programs/few_long_trips.c"
    [line] = [at for at, text in enumerate(source.read_text().splitlines(), 1) if text.endswith("// bands")]
    with built(f"gcc -O2 {source.name} -o p", source.parent) as profiler:
        profiles = [profiler.profile(["./p", str(n)], size=n, every_loop=True) for n in (1000, 200_000)]

    def bands(profile):
        return [loop for loop in (*profile.loops, *profile.nests) if loop.line == line]

    assert [loop.verdict for one in profiles for loop in bands(one)] == 4 * ["reduction"]
    for loop in bands(profiles[1]):  # as if it had been too brief for the run to be repeated
        loop.verdict, loop.evidence, loop.clauses = "unknown", UNTRACED, None
    bands(profiles[1])[1].reductions = []
    for size in (None, 200_000, 1_000_000):
        loop, nest = bands(at_size(profiles, size)[0])
        assert (loop.verdict, nest.verdict) == ("reduction", "reduction")
        assert loop.sampled
        assert nest.sampled
        assert [one.name for one in loop.clauses.reduction] == ["total"]
        assert [one.name for one in nest.reductions] == ["total"]


@pytest.mark.parametrize(
    ("middle", "evidence", "store_lines", "expected"),
    [
        ("parallel", UNTRACED, [11], "parallel"),
        ("parallel", UNTRACED, [11, 12], "unknown"),  # a store that no smaller run made
        ("parallel", f"{UNTRACED}; the effects of `f` at line 11 cannot be seen", [11], "unknown"),
        ("parallel", "it was not traced to its end, because it repeats the same work", [11], "unknown"),
        ("unknown", UNTRACED, [11], "unknown"),
        ("serial", UNTRACED, [11], "serial"),
    ],
)
def test_only_a_want_of_tracing_is_made_good(sized, middle, evidence, store_lines, expected):
    profiles = [sized(100, "parallel"), sized(200, middle), sized(400, "unknown", evidence, store_lines)]
    profile, _ = at_size(profiles, 4000)
    assert [profile.loops[0].verdict, profile.nests[0].verdict] == [expected, expected]


@pytest.mark.parametrize("size", [None, 200, 4000])
def test_a_dependence_at_one_size_counts_at_all(sized, advise, size):
    profiles = [sized(100, "serial"), sized(200, "parallel"), sized(400, "parallel")]
    profile, _ = at_size(profiles, size)
    for loop in (*profile.loops, *profile.nests):
        assert (loop.verdict, loop.evidence, loop.clauses) == ("serial", "at size 100: it is serial", None)
    assert advise(*profiles[1:], size=size).offloaded
    assert not advise(*profiles, size=size).offloaded
