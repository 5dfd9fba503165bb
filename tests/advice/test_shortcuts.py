"""The shortcuts that large programs need give what the long way gives."""

import random

import pytest

from portcast.advice.advisor import Question
from portcast.advice.planning.program import Program
from portcast.advice.planning.regions import fastest, seconds_without_copies
from portcast.advice.production.widening import widened
from portcast.advice.text.screen import screen
from portcast.profiler.profile.tree import Footprint, NestTree

DEVICES = ["v100", "h100", "mi300a", "rtx-4090", "k20", "a100", "p100"]


@pytest.fixture
def crowded(made):
    """Steps over many small loops that share arrays at random, with serial ones among them."""
    draw, names = random.Random(0), "abcdefghijkl"
    weights = [1 if number % 8 == 7 else draw.choice([1, 300]) for number in range(40)]
    program = made(**dict.fromkeys(names, 80_000))
    steps = program.loop("serial", 0.999, 100)
    for number, weight in enumerate(weights):
        *reads, writes = draw.sample(names, 3)
        verdict = "serial" if number % 8 == 7 else "parallel"
        program.loop(verdict, 0.999 * weight / sum(weights), 10_000, steps, reads=reads, writes=writes)
    return program.profile(cpu_seconds=0.1, samples=10**6)


def test_the_screen_of_brief_advice_is_that_of_the_full_one(advisor, made):
    program = made(a=800_000, b=800_000)
    steps = program.loop("serial", 1, 10_000)
    program.loop("parallel", 0.5, 100_000, steps, reads="a", writes="b")
    program.loop("parallel", 0.5, 100_000, steps, reads="b", writes="a")
    profile = program.profile(cpu_seconds=2, samples=10**6)
    full, brief = (advisor.advise([profile], Question(), DEVICES, brief=one) for one in (False, True))
    assert full.best.production.larger_input.factor < 4096
    assert brief.best == full.best
    assert (len(full.devices), len(brief.devices)) == (len(DEVICES), 1)
    for every_device in (False, True):
        assert screen(brief, every_device) == screen(full, every_device)


def test_a_devices_advice_does_not_depend_on_those_that_share_its_work(advisor, crowded):
    together = advisor.advise([crowded], Question(), DEVICES).devices
    for name in DEVICES:
        assert advisor.advise([crowded], Question(), [name]).best == together[name]


def test_no_single_loop_improves_the_plan_and_no_plan_beats_the_bound(advisor, crowded):
    costs = advisor.costs(Program(crowded), "h100")
    plan = fastest(costs)
    seconds = costs.timing(plan).total
    assert 0 < len(plan) < len(costs.kernels)
    assert all(costs.timing(plan ^ {one}).total > seconds * (1 - 1e-6) for one in costs.kernels)
    assert seconds_without_copies(costs) < seconds
    shared = advisor.costs(costs.program, "mi300a")
    assert seconds_without_copies(shared) == pytest.approx(shared.timing(fastest(shared)).total)


def test_kernels_are_made_anew_where_a_verdict_inside_them_is_assumed(made):
    program = made(a=8_000_000)
    rows = program.loop("parallel", 1, 1000, writes="a")
    program.loop("serial", 1, 1000, rows, writes={"a": 8000}).perfectly_nested = True
    first = Program(profile := program.profile())
    assert first.kernels[rows.id].threads == pytest.approx(1000)
    assert Program(profile, ["a.c:11"], like=first).kernels[rows.id].threads == pytest.approx(1000**2)


def test_widening_leaves_the_profile_as_it_was(crowded):
    before = crowded.model_dump()
    wider = widened(Program(crowded), crowded, 4)
    assert crowded.model_dump() == before
    assert (wider.nests[1].iterations, wider.nests[1].bytes_in) == (4 * 100 * 10_000, 4 * 160_000)


def test_a_footprint_grows_nest_by_nest_and_a_trial_changes_nothing(crowded):
    tree = NestTree(crowded)
    footprint, used = Footprint(tree), set()
    for nest in crowded.nests[1:]:
        assert footprint.with_nests(range(1, 41)).total_bytes == 12 * 80_000
        footprint = footprint.with_nests([nest.id])
        used |= {use.array for use in nest.arrays}
        assert footprint.total_bytes == 80_000 * len(used)
