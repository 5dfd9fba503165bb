"""The rule, the copies and the bounds, against figures worked out by hand."""

import math

import pytest

from portcast.advice.advisor import Advisor, Question
from portcast.advice.findings.recommendation import against, recommend
from portcast.advice.planning.program import Program
from portcast.advice.result import AllCores
from portcast.advice.transfers.coherence import DEVICE, HOST
from portcast.config import Config
from portcast.errors import InputError
from portcast.profiler.profile import Access, Stride

MB = 1_000_000


def copied(device):
    return {array.name: array.copied_bytes for array in device.arrays}


def both_ways(link, copies_in, copies_out, size=8 * MB):
    return copies_in * link.curves[DEVICE].at(size) + copies_out * link.curves[HOST].at(size)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(2, 5, "port"), (1.9, 5, "uncertain"), (1, 2, "uncertain"), (1, 1.9, "do not port")],
)
def test_the_rule(low, high, expected):
    assert recommend(low, high, margin=2) == expected


def test_the_rivals_doubt_widens_the_interval_against_it():
    rival = AllCores(seconds=1, speedup=4, low=4 / math.exp(0.4), high=4 * math.exp(0.4), basis="forecast")
    ends = against(rival, 40, 40 / math.exp(0.3), 40)
    assert ends == pytest.approx((10 / math.exp(0.5), 10 * math.exp(0.4)))


def test_a_run_that_is_bound_by_its_host_code_still_has_a_wide_interval(stencil, advise):
    device = advise(stencil.profile(cpu_seconds=1000, samples=10**7))
    assert device.speedup == pytest.approx(10, rel=0.01)
    assert 1.25 * device.low < device.high <= 10 + 1e-9


def test_what_the_host_never_reads_is_not_copied_back(stencil, advise):
    stencil.touch(None, "b", 1, read=8)
    assert copied(advise(stencil.profile())) == {"a": 8 * MB, "b": 8}


def test_small_loops_inside_a_large_nest_go_with_it(made, advise):
    program = made(a=80 * MB)
    steps = program.loop("serial", 0.99, 1000)
    fields = program.loop("parallel", 0.99, 2, steps, reads="a", writes="a")
    program.loop("parallel", 0.989, 10 * MB, fields, reads="a", writes="a")
    edge = program.loop("parallel", 0.001, 10, fields, reads={"a": 80_000}, writes={"a": 80_000})
    program.loop("serial", 0, 1, fields)  # with it, `fields` can be neither split nor collapsed
    advised = Program(program.profile())
    assert edge.id in advised.kernels
    assert sum(array.copies for array in advise(program.profile()).arrays) == 2


def test_the_rival_is_measured_where_it_can_be_and_the_margin_is_a_setting(stencil, advisor, tmp_path):
    assert advisor.advise([stencil.profile()], Question(), ["v100"]).all_cores.basis == "forecast"
    profile = stencil.profile(all_cores_seconds=0.5)
    advice = Advisor(Config(store=tmp_path), ["v100"], "host").advise([profile], Question())
    assert (advice.all_cores.basis, advice.all_cores.speedup, advice.recommendation) == (
        "measured",
        2,
        "port",
    )
    assert advice.best.speedup_all_cores == pytest.approx(advice.best.speedup / 2)
    strict = Advisor(Config(store=tmp_path, advice={"margin": 600}), ["v100"], "host")
    assert strict.advise([profile], Question()).recommendation == "do not port"


def test_resident_data_crosses_once_and_start_up_stays_apart(stencil, advise, advisor):
    device = advise(stencil.profile())
    assert copied(device) == {"a": 16 * MB, "b": 0}
    link, parts = advisor.links["v100"], device.seconds
    assert (parts.host, parts.transfers) == pytest.approx((0.1, both_ways(link, 1, 1)))
    assert 1 / device.speedup == pytest.approx(parts.total)
    assert 1 / device.speedup_with_startup == pytest.approx(parts.total + 0.3)
    each_call = parts.total - parts.transfers + both_ways(link, 200, 200)
    assert 1 / device.speedup_copy_each_call == pytest.approx(each_call)
    assert device.long_run.line == stencil.steps.line
    assert device.long_run.speedup > 5 * device.speedup


def test_a_serial_boundary_loop_copies_only_the_boundary(stencil, advise):
    stencil.loop("serial", 0, 1000, stencil.steps, reads={"a": 8000}, writes={"a": 8000})
    [a] = [array for array in advise(stencil.profile()).arrays if array.name == "a"]
    [cause] = a.copied_for
    assert (cause.where, cause.copies, cause.bytes) == ("src/a.c:13", 199, 199 * 8000)


def test_a_boundary_written_on_the_host_outlives_a_kernel_that_writes_the_interior(made, advise):
    program = made(a=8 * MB, b=8 * MB)
    steps = program.loop("serial", 1, 100)
    program.loop("serial", 0, 1000, steps, writes={"b": 8000})
    program.loop("parallel", 0.5, MB, steps, reads="a", writes={"b": 8 * MB - 8000})
    program.loop("parallel", 0.5, MB, steps, reads="b", writes="a")
    assert copied(advise(program.profile()))["b"] == pytest.approx(100 * 8000, rel=0.02)


def test_two_host_readers_share_one_copy(stencil, advise):
    for _ in range(2):
        stencil.loop("serial", 0, MB, stencil.steps, reads="a")
    assert copied(advise(stencil.profile()))["a"] == 101 * 8 * MB


def test_an_inner_loop_keeps_data_that_the_outer_one_fetches(made, advise):
    program = made(a=8 * MB)
    outer = program.loop("serial", 1, 10)
    inner = program.loop("serial", 0.9, 50, outer)
    program.loop("parallel", 0.9, MB, inner, reads="a", writes="a")
    program.loop("serial", 0.1, MB, outer, reads="a", writes="a")
    assert copied(advise(program.profile())) == {"a": 20 * 8 * MB}


def test_mpi_calls_force_no_copies_but_are_noted(stencil, advisor):
    def advice(call):
        stencil.steps.touches.clear()
        stencil.touch(stencil.steps, "a", 100, 8 * MB, 8 * MB, call)
        return advisor.advise([stencil.profile(mpi=True, processes=4)], Question(), ["v100"])

    assert copied(advice("dgemv_").best)["a"] == 200 * 8 * MB
    assert copied(advice("MPI_Sendrecv").best)["a"] == 8 * MB
    assert "communication and sharing a GPU between ranks are not modelled" in advice("mpi_send_").notes[0]


def test_one_cheap_pass_pays_only_without_a_link(made, advise):
    program = made(x=800 * MB, y=800 * MB)
    program.loop("parallel", 0.95, 100 * MB, reads="xy", writes="y")
    device = advise(profile := program.profile(cpu_seconds=0.15))
    assert (device.speedup, device.low, device.high, device.offloaded) == (1, 1, 1, [])
    assert device.recommendation == "do not port"
    assert "transfers would take" in device.on_host[0].why
    assert advise(profile, device="mi300a").speedup > 5


def test_kernels_that_lose_alone_win_together(made, advise):
    program = made(a=8 * MB)
    steps = program.loop("serial", 1, 20)
    for _ in range(30):
        program.loop("parallel", 1 / 30, MB, steps, reads="a", writes="a")
    device = advise(program.profile(cpu_seconds=0.3))
    assert device.speedup_copy_each_call < 1 < 5 < device.speedup
    assert len(device.offloaded) == 30


@pytest.mark.parametrize("verdict", ["serial", "unknown"])
@pytest.mark.parametrize("place", ["a.c:10", "src/a.c:10", "./src/a.c:10", " /home/me/src/a.c: 10"])
def test_only_the_user_can_have_such_a_loop_offloaded(made, advise, verdict, place):
    program = made(a=8 * MB)
    program.loop(verdict, 0.99, MB, reads="a", writes="a", flops=100)
    assert not advise(program.profile()).offloaded
    [loop] = advise(program.profile(), assume_parallel=[place]).offloaded
    assert (loop.line, loop.assumed) == (10, True)


def test_an_ambiguous_file_is_refused(stencil, advise):
    stencil.nests[1].file, stencil.nests[1].line = "lib/a.c", 10
    with pytest.raises(InputError, match=r"could be in lib/a\.c or src/a\.c"):
        advise(stencil.profile(), assume_parallel=["a.c:10"])


def test_data_that_does_not_fit_is_not_kept(made, advise):
    program = made(large=30_000 * MB, small=800 * MB)
    steps = program.loop("serial", 1, 100)
    program.loop("parallel", 0.2, 3000 * MB, steps, reads=["large"], writes=["large"])
    program.loop("parallel", 0.8, 100 * MB, steps, reads=["small"], writes=["small"])
    small, roomy = (advise(program.profile(cpu_seconds=100), device=name) for name in ("v100", "h100"))
    assert (small.exceeds_memory, small.footprint_bytes) == (True, 30_800 * MB)
    assert [loop.line for loop in small.offloaded] == [12]
    assert (roomy.exceeds_memory, len(roomy.offloaded)) == (False, 2)


def test_the_inverse_question(stencil, advise, advisor):
    stencil.touch(stencil.steps, "a", 100, read=8 * MB)
    profile, transfers = stencil.profile(), both_ways(advisor.links["v100"], 1, 100)
    easy, hard, copying, serial = (
        advise(profile, target_speedup=wanted).target for wanted in (2, 0.9999 / (0.1 + transfers), 9, 10.5)
    )
    assert (easy.amdahl_ceiling, easy.transfer_ceiling) == pytest.approx((10, 1 / (0.1 + transfers)))
    assert easy.kernel_speedup_needed == pytest.approx(0.9 / (1 / 2 - 0.1 - transfers))
    assert 1 < easy.threads_needed < easy.threads_available == pytest.approx(80 * 2048)
    assert hard.threads_needed / easy.threads_needed == pytest.approx(
        hard.kernel_speedup_needed / easy.kernel_speedup_needed
    )
    assert [(one.reachable, one.met, one.bottleneck) for one in (easy, hard, copying, serial)] == [
        (True, True, None),
        (True, False, "memory"),
        (False, False, "transfers"),
        (False, False, "serial code"),
    ]


def test_few_samples_lower_the_low_end(stencil, advise):
    assert advise(stencil.profile(samples=30)).low < 0.6 * advise(stencil.profile(samples=30_000)).low


def test_hints_come_only_where_they_apply(made, advise):
    def kinds(device, trips=MB, steps=10, flops=2, step_bytes=8, name="a"):
        program = made(a=trips * step_bytes)
        outer = program.loop("serial", 1, steps)
        loop = program.loop("parallel", 1, trips, outer, reads={"a": 8 * trips}, flops=flops)
        stride = Stride(loop=loop.id, typical_bytes=step_bytes, regular=1, same=0, mean_bytes=step_bytes)
        loop.accesses = [
            Access(
                kind="load",
                name=name,
                line=1,
                size_bytes=8,
                count=loop.iterations,
                arrays=[0],
                strides=[stride],
            )
        ]
        advice = advise(program.profile(), device=device)
        assert all(hint.speedup > advice.speedup and hint.kernel_gain > 1 for hint in advice.hints)
        return [hint.kind for hint in advice.hints if hint.kind != "pinning"]

    assert kinds("v100") == kinds("v100", flops=1000) == []
    assert kinds("l40s", flops=1000) == ["fp32"]
    assert kinds("v100", step_bytes=64, name="a[].x") == ["layout"]
    assert kinds("v100", step_bytes=64, name="a.x") == []  # it is a structure of arrays already
    assert kinds("v100", trips=1000, steps=100_000) == []  # each step needs the one before


@pytest.mark.parametrize(("second_reads", "hinted"), [("c", True), ("b", False)])
def test_only_independent_neighbours_are_fused(made, advise, second_reads, hinted):
    program = made(a=80_000, b=80_000, c=80_000, d=80_000)
    steps = program.loop("serial", 1, 10_000)
    program.loop("parallel", 0.5, 10_000, steps, reads="a", writes="b")
    program.loop("parallel", 0.5, 10_000, steps, reads=second_reads, writes="d")
    texts = [hint.text for hint in advise(program.profile()).hints if hint.kind == "launches"]
    assert [text.endswith("src/a.c:11, src/a.c:12 into one") for text in texts] == [True] * hinted


def test_a_profile_with_only_the_required_fields(stencil, advise):
    profile = stencil.profile().model_copy(update={"nests": [], "arrays": []})
    device = advise(profile)
    assert [loop.line for loop in device.offloaded] == [11, 12]
    assert 5 < device.speedup < 10


def test_the_headline_is_never_a_flattered_device_nor_an_unusual_one_when_nothing_pays(
    stencil, made, advisor
):
    advice = advisor.advise([stencil.profile()], Question())
    assert [*advice.devices][-1] == "knl"
    assert advice.devices["knl"].warnings
    assert advisor.advise([made().profile()], Question()).best.transfer_basis != "shared memory"
