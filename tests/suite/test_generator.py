import json
from dataclasses import replace

import pytest

from portcast.errors import InputError
from portcast.suite.catalogue import load_benchmarks
from portcast.suite.generator import MOST, Mix, draw_kernels, kernel_source, mix_named, write_kernels

EVERYTHING = Mix(
    fp32=9, fp64=5, integer=6, special=5, dram=3, cached=7, shared=2, rounds=16, table_bytes=1024
)


def test_a_name_always_means_the_same_kernel():
    kernels = draw_kernels(40, seed=3)
    assert list(draw_kernels(12, seed=3).items()) == list(kernels.items())[:12]
    assert all(mix_named(name) == mix for name, mix in kernels.items())
    assert mix_named("triad") is None
    assert list(draw_kernels(40, seed=4).values()) != list(kernels.values())
    # Stored measurements rely on this: if it must change, raise the generator's REVISION.
    assert mix_named("generated_1_009") == Mix(
        fp32=34, fp64=7, integer=38, dram=3, rounds=64, table_bytes=1048576
    )


def test_the_kernels_span_every_resource_and_occupancy():
    mixes = draw_kernels(60, seed=0).values()
    for resource, most in MOST.items():
        counts = {getattr(mix, resource) for mix in mixes}
        assert {0, most} < counts
        assert len(counts) >= 5
    assert max(mix.rounds for mix in mixes) >= 256 * min(mix.rounds for mix in mixes)
    assert len({mix.table_bytes for mix in mixes if mix.cached}) == 2


def test_a_folder_holds_just_the_kernels_asked_for(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    first = write_kernels(tmp_path, 30, seed=0)[0]
    inode = first.stat().st_ino
    write_kernels(tmp_path, 20, seed=0)
    generated = [
        benchmark for benchmark in load_benchmarks(tmp_path).values() if benchmark.kind == "generated"
    ]
    assert [benchmark.name for benchmark in generated] == list(draw_kernels(20, seed=0))
    assert first.stat().st_ino == inode
    assert (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize(
    "make",
    [
        Mix,
        lambda: Mix(fp32=-1, dram=1),
        lambda: Mix(dram=1, rounds=0),
        lambda: Mix(cached=1, table_bytes=1000),
        lambda: draw_kernels(-1, 0),
        lambda: draw_kernels(1, -1),
    ],
)
def test_impossible_requests_are_refused(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.quick_cases
@pytest.mark.parametrize("rounds", [1, 1024])
@pytest.mark.parametrize("backend", ["openmp", "stand_in"])
def test_a_kernel_runs_through_the_layer(programs, tmp_path, backend, rounds):
    source = tmp_path / "kernel.cpp"
    source.write_text(kernel_source(replace(EVERYTHING, rounds=rounds)))
    done = programs.run(backend, source, "--size", 300, "--check-only")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["check"]["values"] == 300 * len(MOST)
