"""How nests become threads, on real profiles of small programs."""

import shutil
from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Question
from portcast.advice.planning.program import Program
from portcast.advice.text.remarks import findings
from portcast.advice.text.units import times
from portcast.profiler.passes import built

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def profiled(tmp_path_factory):
    def profile(name):
        folder = tmp_path_factory.mktemp("mappings")
        shutil.copy(PROGRAMS / name, folder)
        with built(f"gcc -O2 {name} -o p -lm", folder) as profiler:
            return counted_profile(profiler, ["./p"], every_loop=True)

    return profile


def test_each_shape_is_one_launch_with_all_its_threads(profiled, advise):
    offloaded = advise(profiled("thread_shapes.c"), device="h100").offloaded
    found = {loop.function: (loop.mapping.form, loop.launches, loop.threads) for loop in offloaded}
    assert found["strips"] == ("collapse", 40, pytest.approx(1 << 20, rel=0.01))
    assert found["triangle"] == ("collapse", 3, 1024 * 1025 / 2)
    assert found["boxes"] == ("teams", 3, 512 * 96)
    assert found["lines"] == ("teams", 40, 96 * 96)


@pytest.fixture(scope="module")
def ports(profiled):
    """For each function of mappings.c, its outermost loop's kernel under each form."""
    program = Program(profiled("mappings.c"))
    return {
        nest.function: {mapping.form: kernel for mapping, kernel in program.ports[nest.id].items()}
        for nest in program.outermost
    }


@pytest.mark.parametrize(
    ("function", "forms"),
    [
        ("sparse_rows", {"plain", "teams"}),  # a row's length comes from data, and its sum is its own
        ("column_sums", {"plain", "interchange"}),
        ("siblings", {"plain", "teams", "split"}),
        ("scratch_line", {"plain", "teams"}),  # its loops share a private array, so they cannot be split
        ("recurrences", {"plain"}),
        ("three_components", {"plain"}),  # too short for a team's lanes
        ("own_bins", {"plain"}),  # lanes would race on a row's private bins
    ],
)
def test_only_the_mappings_that_the_verdicts_allow_are_offered(ports, function, forms):
    assert set(ports[function]) == forms


def test_a_teams_lanes_coalesce_a_sparse_row_and_sum_it(ports):
    plain, teams = (ports["sparse_rows"][form] for form in ("plain", "teams"))
    steps = [
        max(one.step_bytes for one in kernel.traffic if one.name == "value") for kernel in (plain, teams)
    ]
    assert steps == pytest.approx([128, 8], rel=0.2)  # a few lanes lie on two rows
    assert (teams.teams, teams.team_sums, teams.reductions) == (256, 256, 0)


def test_an_interchange_frees_a_sum_of_its_atomics(ports):
    plain, moved = (ports["column_sums"][form].columns() for form in ("plain", "interchange"))
    assert (plain["threads"], plain["atomics"]) == pytest.approx((256 * 256, 256 * 256))
    assert (moved["threads"], moved["trips"], moved["atomics"]) == pytest.approx((256, 256, 0))


def test_a_split_loop_has_a_launch_for_each_part_and_the_same_work(ports):
    plain, split = (ports["siblings"][form] for form in ("plain", "split"))
    assert (split.launches, split.threads) == pytest.approx((2 * plain.launches, 256 * 256))
    assert split.launches * split.flops == pytest.approx(plain.launches * plain.flops)


@pytest.mark.slow
def test_the_advice_says_what_a_plain_port_would_give_where_that_is_much_slower(profiled, advisor):
    advice = advisor.advise([profiled("thread_shapes.c")], Question(), ["h100"])
    [boxes] = [loop for loop in advice.best.offloaded if loop.function == "boxes"]
    assert boxes.plain_kernel_seconds > 2 * boxes.kernel_seconds
    remark = dict(findings(advice, "h100"))["Plain port"]
    assert f"{boxes.place} takes {times(boxes.plain_kernel_seconds / boxes.kernel_seconds)} as long" in remark
    assert times(advice.best.speedup) not in remark.rpartition(". ")[2]
