"""The GPU layer's indexing and copies, run against the host stand-in."""

import json
import signal
import subprocess

import pytest

from portcast.devices.driver import GpuFacts
from portcast.store.suite_records import Result
from portcast.suite.catalogue import BENCHMARKS, LAYER

COPY = """
    double *f = smooth(ARRAY(double, n)), *r = smooth(ARRAY(double, n));
    {placing};
    REPEAT {{ PARALLEL_FOR(i, 0, n) {{ r[i] += f[i]; }}; {after}; }}"""


@pytest.mark.parametrize(
    ("placing", "after", "status", "message"),
    [
        ("inputs(f); updated(r)", "", 0, ""),
        ("scratch(f); updated(r)", "", 1, "wrong result"),
        ("inputs(f); outputs(r)", "", 1, "wrong result"),
        ("updated(r)", "", 1, "in host memory"),
        ("inputs(f); updated(r)", "result(r[0])", -signal.SIGSEGV, ""),
    ],
)
def test_a_missing_copy_fails(programs, placing, after, status, message):
    source = programs.write(COPY.format(placing=placing, after=after))
    done = programs.run("stand_in", source, "--size", 300, "--check-only")
    assert done.returncode == status
    assert message in done.stderr


@pytest.fixture(scope="module")
def every_loop(programs):
    return programs.write("""
        int *line = ARRAY(int, n), *plane = ARRAY(int, n), *box = ARRAY(int, n);
        Index *prefix = ARRAY(Index, n);
        outputs(line, plane, box, prefix);
        REPEAT {
            PARALLEL_FOR(i, 1, n) { line[i] += int(i); };
            PARALLEL_OUTER(i, 1, n) PARALLEL_INNER_2D(i, j, 5, 6) { plane[i] += int(i + j); };
            PARALLEL_OUTER(i, 1, n / 8) PARALLEL_MIDDLE(j, 2, 4) PARALLEL_INNER_3D(i, j, k, 1, 3) {
                box[8 * i + 2 * j + k - 5] += int(i * j + k);
            };
            Index sum = 11, running = 7;
            PARALLEL_SUM(i, 1, n, sum) { sum += i; };
            PARALLEL_SCAN(i, 1, n, running) {
                if (SCAN_STORES) prefix[i] = running;
                running += i % 3;
            };
            exact_result(sum);
            exact_result(running);
        }""")


# Empty loops, the edges of one block, and past the limits of a grid's rows, planes and partial sums.
@pytest.mark.quick_cases("*-257")
@pytest.mark.parametrize("size", [1, 2, 257, 258, 530_000])
@pytest.mark.parametrize("backend", ["stand_in", "hip_stand_in", "openmp"])
def test_every_iteration_runs_once(programs, every_loop, backend, size):
    done = programs.run(backend, every_loop, "--size", size, "--check-only")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["check"]["values"] == 4 * size + 2


@pytest.fixture(scope="module")
def teams(programs):
    """Each team reverses a line through its scratch array, and divides it by sums that every lane needs."""
    return programs.write("""
        double *r = uniform(ARRAY(double, 3 * n), 1, 2), *sums = ARRAY(double, 3);
        updated(r);
        outputs(sums);
        REPEAT {
            PARALLEL_TEAMS(team, 1, 3) {
                TEAM_ARRAY(double, copy, 300);
                double *line = r + team * n, sum = 5;
                for (int round = 0; round < 2; ++round) {
                    const double first = line[0];
                    LANES_FOR(j, 0, n) { line[j] += first; }
                    LANES_FOR(j, -1, n - 1) { copy[j + 1] = line[j + 1]; }
                    LANES_SUM(j, 1, n, sum) { sum += copy[j]; }
                    LANES_FOR(j, 0, n) { line[j] = copy[n - 1 - j] / sum; }
                }
                ONE_LANE { sums[team] += sum; }
            };
            PARALLEL_TEAMS(team, 1, 1) { sums[team] = 0; };
        }""")


# An empty sum, and fewer and more iterations than lanes.
@pytest.mark.parametrize("size", [1, 100, 129, 300])
@pytest.mark.parametrize("backend", ["stand_in", "hip_stand_in", "openmp"])
def test_the_lanes_of_a_team_wait_for_each_other_and_share_their_sums(programs, teams, backend, size):
    done = programs.run(backend, teams, "--size", size, "--check-only")
    assert done.returncode == 0, done.stderr


def test_a_failed_call_is_named(programs):
    source = programs.write("""
        int *r = ARRAY(int, 1);
        outputs(r);
        REPEAT { PARALLEL_OUTER(i, 0, 1) PARALLEL_MIDDLE(j, 0, n) PARALLEL_INNER_3D(i, j, k, 0, 1) {
            r[i + k] = j < 0;
        }; }""")
    done = programs.run("stand_in", source, "--size", 600_000, "--check-only")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cudaLaunchKernel" in done.stderr
    assert "invalid configuration" in done.stderr


def without_times(done):
    """What the stand-in printed. It can be no record: the run fails, and its times are not JSON."""
    assert done.returncode == 3
    with pytest.raises(json.JSONDecodeError):
        json.loads(done.stdout.splitlines()[0])
    return [json.loads(line.replace("inf", "null")) for line in done.stdout.splitlines()]


def test_a_timed_run_copies_inputs_and_outputs_end_to_end(programs, tmp_path):
    done = programs.run(
        "stand_in", BENCHMARKS / "triad.cpp", "--size", 100, "--min-samples", 1, STAND_IN_COPIES=str(tmp_path)
    )
    (run,) = without_times(done)
    assert (run["bytes_to_device"], run["bytes_to_host"]) == (1600, 800)
    rounds = 1 + len(run["end_to_end_seconds"])
    assert (rounds, len(list(tmp_path.glob("in*"))), len(list(tmp_path.glob("out*")))) == (4, 8, 4)


@pytest.mark.parametrize("backend", ["stand_in", "hip_stand_in"])
def test_each_loop_is_timed_at_its_line_and_the_start_counts_once(programs, backend):
    source = programs.write("""double *r = ARRAY(double, n);
        outputs(r);
        REPEAT {
            for (int step = 0; step < 600; ++step) PARALLEL_FOR(i, 0, n) { r[i] = step; };
            double sum = 0;
            PARALLEL_SUM(i, 0, n, sum) { sum += r[i]; };
            result(sum);
        }""")
    first, second = without_times(
        programs.run(backend, source, "--size", 3, "--size", 5, "--min-samples", 1, "--max-samples", 1)
    )
    for run in (first, second):
        loops = [
            (loop["file"], loop["line"], loop["launches"], len(loop["samples_seconds"]))
            for loop in run["kernel_seconds"]
        ]
        assert loops == [(source.name, 6, 600, 3), (source.name, 8, 2, 3)]
    assert first["startup_seconds"] > 0
    assert "startup_seconds" not in second
    printed = json.dumps(first).replace("null", "1")
    assert Result.model_validate_json(printed).kernel_seconds[1].launches == 2


def test_a_size_that_the_gpu_cannot_hold_has_a_status_of_its_own(programs):
    done = programs.run(
        "stand_in", BENCHMARKS / "triad.cpp", "--size", 9, "--size", 3_000_000, "--check-only"
    )
    assert (done.returncode, json.loads(done.stdout)["size"]) == (4, 9)
    assert "cudaMalloc failed: out of memory" in done.stderr


def test_a_build_for_another_warp_width_is_refused(programs):
    probe = programs.link("hip_stand_in", "-DBENCH_WARP_WIDTH=32", LAYER / "probe.cpp")
    done = subprocess.run([probe, "--describe"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "built for warps of 32 threads" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "facts"),
    [
        ("stand_in", {"driver_cuda_version": "12.4", "warp_width": 32, "fp32_to_fp64_ratio": 1}),
        ("hip_stand_in", {"driver_hip_version": "6.2", "warp_width": 64}),
    ],
)
def test_the_probe_describes_the_device_and_covers_every_kind_of_copy(programs, backend, facts):
    probe = programs.link(backend, "-O3", LAYER / "probe.cpp")
    described = json.loads(subprocess.run([probe, "--describe"], capture_output=True, check=True).stdout)
    assert described["gpu"] == 'a "stand-in", not a GPU'
    assert described.items() >= facts.items()
    assert GpuFacts.model_validate(described).clock_hertz == 1000

    (measured,) = without_times(subprocess.run([probe], capture_output=True, text=True, check=False))
    assert {(copy["direction"], copy["host_memory"], copy["bytes"]) for copy in measured["copies"]} == {
        (direction, memory, 4**power)
        for direction in ("to_device", "to_host")
        for memory in ("pinned", "pageable")
        for power in range(3, 12)
    }
    assert measured.keys() - described.keys() == {
        "copies",
        "first_launch_seconds",
        "empty_kernel_seconds",
        "launch_seconds",
        "launch_and_wait_seconds",
        "memory_bytes_per_second",
        "fp32_flops_per_second",
        "fp64_flops_per_second",
    }
