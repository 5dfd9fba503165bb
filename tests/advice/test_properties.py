"""What must hold for any program."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portcast.advice.advisor import Question
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Program
from portcast.advice.planning.regions import choose, fastest
from portcast.advice.transfers.link import Curve
from portcast.profiler.profile import PORTABLE

SLACK = 1 + 1e-9


@st.composite
def programs(draw, made, most_loops=8):
    sizes = {name: 8 * 10 ** draw(st.integers(2, 7)) for name in "abc"}
    program = made(**sizes)
    uses = st.dictionaries(st.sampled_from("abc"), st.sampled_from([1, 1, 0.5, 0.01]), max_size=3).map(
        lambda parts: {name: round(part * sizes[name]) for name, part in parts.items()}
    )
    room, parents = {None: 1.0}, [None]
    for _ in range(draw(st.integers(1, most_loops))):
        parent = draw(st.sampled_from(parents))
        share = room[parent and parent.id] * draw(st.sampled_from([0, 0.1, 0.5, 0.9, 1]))
        verdict = draw(st.sampled_from(["parallel", "parallel", "reduction", "scan", "serial", "unknown"]))
        if draw(st.booleans()):
            nest = program.loop(verdict, share, 10 ** draw(st.integers(1, 6)), parent, draw(uses), draw(uses))
        else:
            nest = program.loop(
                draw(st.sampled_from(["serial", verdict])), share, draw(st.integers(1, 50)), parent
            )
            parents.append(nest)
        room[parent and parent.id] -= share
        room[nest.id] = share
        if parent and draw(st.booleans()):
            name, visits = draw(st.sampled_from("abc")), draw(st.integers(1, parent.iterations))
            program.touch(parent, name, visits, *(draw(st.sampled_from([0, 8, sizes[name]])) for _ in "rw"))
    return program.profile(
        cpu_seconds=draw(st.sampled_from([0.01, 1, 100])), samples=draw(st.sampled_from([0, 50, 5000]))
    )


def portable_share(profile):
    nests = {nest.id: nest for nest in profile.nests}

    def covered(id):
        return id is not None and (nests[id].verdict in PORTABLE or covered(nests[id].parent))

    return sum(
        nest.time_share for nest in profile.nests if nest.verdict in PORTABLE and not covered(nest.parent)
    )


@given(data=st.data(), wanted=st.sampled_from([0.5, 1.5, 10, 1000]))
def test_speedups_keep_their_order_under_the_ceilings(advisor, made, data, wanted):
    profile = data.draw(programs(made))
    advice = advisor.advise([profile], Question(target_speedup=wanted), ["v100", "mi300a", "knc"])
    for device in advice.devices.values():
        target = device.target
        assert 0 < device.low <= device.speedup <= device.high
        assert device.high * (1 - portable_share(profile)) <= SLACK
        assert device.speedup_copy_each_call <= device.speedup * SLACK
        assert device.speedup_all_cores <= device.speedup
        assert (device.speedup == 1) == (not device.offloaded)
        assert 1 <= device.speedup <= target.transfer_ceiling * SLACK <= target.amdahl_ceiling * SLACK**2
        assert target.met == (device.speedup >= wanted)
        assert target.reachable or not target.met


@given(data=st.data())
def test_only_portable_nests_are_offloaded_and_none_inside_another(advisor, made, data):
    program = Program(data.draw(programs(made, most_loops=16)))
    plan = choose(advisor.costs(program, "h100"))
    for nest in map(program.tree.nests.get, plan):
        assert nest.verdict in PORTABLE
        assert plan & {outer.id for outer in program.tree.around(nest)} == {nest.id}


@given(data=st.data(), faster=st.sampled_from([1.01, 2, 100]))
def test_a_faster_link_never_hurts(advisor, made, data, faster):
    program = Program(data.draw(programs(made)))
    slow = advisor.costs(program, "v100")
    curves = slow.link.curves.items()
    link = replace(
        slow.link, curves={to: Curve(one.sizes, [t / faster for t in one.seconds]) for to, one in curves}
    )
    fast = Costs(program, slow.device, link, advisor.calibration)
    assert fast.speedup(choose(fast)) * SLACK >= slow.speedup(choose(slow))


@given(data=st.data())
def test_the_search_for_large_programs_finds_what_trying_every_plan_does(advisor, made, data):
    costs = advisor.costs(Program(data.draw(programs(made))), "v100")
    searched = fastest(costs, most_tried_in_full=0)
    assert costs.speedup(searched) == pytest.approx(costs.speedup(fastest(costs)), rel=0.02)
