"""Production sizes: laws, their check, the anchor, and what is refused."""

from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Question
from portcast.advice.production.growth import PlainRun, at_size, read_anchor
from portcast.advice.text import remarks
from portcast.errors import InputError
from portcast.profiler.passes import built


@pytest.fixture
def runs(made):
    """Profiles with a set-up over size ** 3 cells, and a hot loop whose trips `trips(size)` gives."""

    def make(trips, sizes=(10, 12, 14)):
        def profile(size):
            program = made(a=8 * size**3)
            program.loop("parallel", 0.001, size**3, writes="a")
            program.loop("parallel", 0.999, round(trips(size)), reads="a")
            return program.profile(size=size, cpu_seconds=trips(size) * 1e-6)

        return [profile(size) for size in sizes]

    return make


def in_boxes(size):
    """Pairs of particles in boxes, whose number can only be whole."""
    return 1000 * size**6 / int(size / 1.6) ** 3


@pytest.mark.slow
def test_host_time_does_not_grow_where_no_host_work_does(advisor):
    with built("gcc -O2 phantom_host.c -o p -lm", Path(__file__).parent / "programs") as profiler:
        profiles = [counted_profile(profiler, ["./p", str(size)], size=size) for size in (500, 750, 1000)]
    advice = advisor.advise(profiles, Question(size=200_000), ["h100"])
    [law] = advice.extrapolation.laws
    assert (law.power, law.logarithms, law.exact) == (2, 0, True)
    assert advice.extrapolation.check.work_ratio == pytest.approx(1, abs=0.01)
    # The host's share falls as 1 / size, however little of it there was to begin with.
    before = advisor.advise(profiles[-1:], Question(), ["h100"])
    assert advice.amdahl_ceiling > 20 * before.amdahl_ceiling
    assert "grows as size^2" in dict(remarks.about_the_run(advice))["Growth"]


def test_steps_in_a_count_are_not_taken_for_a_steeper_law(runs):
    profile, extrapolation = at_size(runs(in_boxes), 40)
    assert [(law.power, law.exact) for law in extrapolation.laws] == [(3, False)]
    assert 1 / extrapolation.doubt < profile.cpu_seconds / (in_boxes(40) * 1e-6) < extrapolation.doubt < 2.5


def test_the_interval_widens_with_the_distance(runs, advisor):
    def width(size):
        device = advisor.advise(runs(lambda size: size**4), Question(size=size), ["v100"]).best
        return device.high / device.low

    assert at_size(runs(in_boxes), 20)[1].doubt < at_size(runs(in_boxes), 40)[1].doubt
    assert width(100) > 4


def test_what_the_profiles_cannot_determine_is_refused_unless_anchored(runs):
    with pytest.raises(InputError, match=r"10, 12, 14 do not determine size 4000.*--anchor"):
        at_size(runs(in_boxes), 4000)
    profile, extrapolation = at_size(runs(in_boxes), 4000, PlainRun(2000, in_boxes(2000) * 1e-6))
    assert profile.cpu_seconds == pytest.approx(in_boxes(4000) * 1e-6, rel=0.1)
    assert extrapolation.doubt < 1.5


def test_a_slow_anchor_changes_the_time_and_a_quick_one_the_inexact_work(runs):
    plain = at_size(runs(in_boxes), 40)[0]
    slow, quick = (at_size(runs(in_boxes), None, PlainRun(40, by * plain.cpu_seconds))[0] for by in (2, 0.5))
    assert (slow.cpu_seconds, quick.cpu_seconds) == pytest.approx(
        (2 * plain.cpu_seconds, plain.cpu_seconds / 2)
    )
    assert slow.nests[1].flops == plain.nests[1].flops == pytest.approx(2 * quick.nests[1].flops, rel=0.01)


@pytest.mark.parametrize(
    ("anchor", "message"), [((14, 99), "above the largest"), ((40, 0.1), "no more than")]
)
def test_an_anchor_that_cannot_be_right_is_refused(runs, anchor, message):
    with pytest.raises(InputError, match=message):
        at_size(runs(in_boxes), 50, PlainRun(*anchor))


@pytest.mark.parametrize("text", ["40", "40:", "a:b", "40:-1", "40:1:2", "inf:3", "40:nan", ""])
def test_an_anchor_is_a_size_and_its_seconds(text):
    assert read_anchor(" 4e1: 18.5 s") == (40, 18.5)
    with pytest.raises(InputError, match="takes SIZE:SECONDS"):
        Question(anchor=text)
