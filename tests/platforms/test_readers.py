"""The readers, on small files of our own and on the published ones in place."""

import pandas as pd
import pytest
import rdata

from portcast.datasets import cgo17, knc, opendwarfs
from portcast.datasets.registry import dataset_files
from portcast.stats.validation import error_factor
from portcast.studies.best_device.protocol import choose, scores
from portcast.studies.best_device.published import opendwarfs_contest
from portcast.studies.platforms.protocol import PROGRAM, analyse
from portcast.studies.platforms.published import opendwarfs_comparison
from portcast.studies.platforms.suite import sweeps_comparison
from portcast.studies.platforms.trends import crossover_table


def test_opendwarfs_takes_medians_and_drops_false_kernel_times(tmp_path):
    runs = pd.DataFrame(
        {"kernel": ["step"] * 3 + ["invert_mapping", "fftRadix2Kernel"], "kernel_time": [10.0, 20, 90, 1, 1]}
    ).assign(
        application="toy", size="tiny", device="knl", workitems=8.0, invocation="0", run=1.0, total_time=5.0
    )
    (path,) = dataset_files(opendwarfs.NAME, tmp_path)
    path.parent.mkdir(parents=True)
    rdata.write_rda(
        path, {"full_dat": runs.astype(dict.fromkeys(runs.select_dtypes(exclude="number"), "category"))}
    )
    features, seconds = opendwarfs.read_cases(tmp_path)
    assert features.to_dict() == {"workitems": {("toy", "step", "tiny"): 8}}
    assert list(seconds.knl) == pytest.approx([20e-6])


def test_cgo17_splits_names_and_hides_the_label(tmp_path):
    path = tmp_path / "amd-benchmarks.csv"
    path.write_text(
        "benchmark,dataset,comp,rational,mem,localmem,coalesced,transfer,wgsize,oracle,speedup,runtime_cpu,"
        "runtime_gpu\nour-suite-1.0-toy-step_1,16,9,1,3,0,2,4096,64,GPU,4,8.0,2.0\n"
    )
    (case,) = cgo17.read_cases(path).to_dict("records")
    assert (case["program"], case["kernel"], case["input"]) == ("our-suite-1.0-toy", "step_1", "16")
    assert (case["cpu_seconds"], case["gpu_seconds"], case["transfer_bytes"]) == (0.008, 0.002, 4096)
    assert not {"oracle", "speedup"} & set(case)


def test_knc_counters_do_not_depend_on_the_time(tmp_path):
    path = tmp_path / "toy_A.csv"
    path.write_text(
        "Configuration,grade1,CPI,BW/s((GB/sec),GFLOPS/s,Vectorization,Power(W),Temperature(C),Time(sec)\n"
        "\"['-O2 ', '', '19', '2', 'scatter']\",1,3,20,10,4,120,60,\"[9.0, 10.0, 10.0, 30.0]\"\n"
        "\"['-O3 ', '', '57', '4', 'balanced']\",2,3,40,20,4,180,70,\"[5.0, 5.0, 5.0, 5.0]\"\n"
    )
    runs = knc.read_program(path)
    differing = runs.columns[runs.nunique() > 1]
    assert runs[differing].to_dict("list") == {
        "configuration": [0, 1],
        "cores": [19, 57],
        "threads_per_core": [2, 4],
        "seconds": [10, 5],
    }
    assert (runs.operations[0], runs.bytes_per_operation[0]) == (1e11, 2)


def test_published_knc(published):
    runs = knc.read_runs(published("knc"))
    assert list(runs.groupby("program").size()) == [2880] * 9
    assert set(runs.cores) == {19, 38, 57}


def test_published_cgo17(published):
    gpus = cgo17.read_gpus(published("cgo17"))
    assert {gpu: (len(cases), cases.program.nunique()) for gpu, cases in gpus.items()} == {
        "hd7970": (680, 71),
        "gtx970": (680, 71),
    }


def test_published_opendwarfs_choice_beats_the_majority(published):
    table = scores(choose(opendwarfs_contest(published("opendwarfs")), 10, 0), 0).set_index("model")
    assert (table.cases["majority"], table.held_out["majority"]) == (96, 11)
    assert table.slowdown["majority"] == pytest.approx(1.46, abs=0.005)
    assert table.accuracy_percent["portcast"] > 80 > table.accuracy_percent["majority"]


@pytest.mark.slow
def test_published_opendwarfs_counters_beat_size_alone(published):
    findings = analyse(opendwarfs_comparison(published("opendwarfs")), 10, 0)
    assert [analysis.platform for analysis in findings.analyses] == ["knl", "k20c", "k40c"]
    for analysis in findings.analyses:
        errors = {model: error_factor(rows) for model, rows in analysis.predictions[PROGRAM].groupby("model")}
        assert errors["portcast"] < errors["size-only"]


def test_published_sweeps_without_any_twin_say_so(published):
    comparison = sweeps_comparison(published("rajaperf-h100-mi300a"), {})
    assert analyse(comparison, 10, 0).missing == [
        "rajaperf-h100-mi300a: none of its programs is among this run's benchmarks."
    ]
    assert crossover_table([comparison]).empty
