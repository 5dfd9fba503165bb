"""Both rules through Snakemake, with no published data and a benchmark that the shipped store lacks."""

import json

import pytest

from portcast.suite.catalogue import BENCHMARKS


@pytest.mark.slow
def test_without_any_data_both_sections_say_what_is_missing(snakemake, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/untimed.cpp").write_bytes((BENCHMARKS / "fermat.cpp").read_bytes())
    (tmp_path / "results/profiles/untimed").mkdir(parents=True)
    (tmp_path / "results/store").mkdir()
    (tmp_path / "results/store/suite.txt").touch()
    (tmp_path / "config.yaml").write_text(
        "measure: {benchmarks: [untimed], benchmark_folders: [own]}\nplatforms: {source: knl, target: k40}\n"
    )
    rules = ["compare_platforms", "choose_best_device"]
    run = snakemake(tmp_path, *rules, "--configfile", tmp_path / "config.yaml", "--allowed-rules", *rules)
    assert run.returncode == 0, run.stderr

    platforms, best_device = (
        " ".join(json.loads((tmp_path / f"results/sections/{name}.json").read_text())["left_out"])
        for name in ("platforms", "best_device")
    )
    assert "opendwarfs, knc, rajaperf-h100-mi300a" in platforms
    assert "knl is not compared with k40. The store has no timings of knl or k40" in platforms
    assert "opendwarfs, cgo17" in best_device
    assert "the suite has not been timed" in best_device
