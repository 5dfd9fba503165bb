import json
import os
import statistics
import time
from pathlib import Path

import pytest

from portcast.config.measure import BUSY_LIMIT
from portcast.suite.catalogue import BENCHMARKS

TRIAD = BENCHMARKS / "triad.cpp"


def report(done):
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\n") == 1
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def faulty(programs):
    """Its size picks a fault, which only the parallel build has."""
    return programs.write("""
        #ifdef BENCH_OPENMP
        const Index fault = n;
        #else
        const Index fault = n - n;
        #endif
        double *r = uniform(ARRAY(double, 1000), 1, 2);
        int *k = ARRAY(int, 1000);
        if (n >= 8) allow_outliers(0.002);
        updated(r, k);
        REPEAT {
            if (fault == 1) exchange(r[998], r[999]);
            if (fault == 2) r[500] *= 1 + 1e-7;
            if (fault == 3) r[500] = runtime(0) / runtime(0);
            if (fault == 4) k[7] = 1;
            if (fault == 5) result(1);
            exact_result((Index(1) << 60) + (fault == 6));
            if (fault == 7) r[500] *= 1 + 1e-12;
            if (fault >= 8) k[1] = k[2] = 1;
            if (fault == 9) k[3] = 1;
        }""")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (1, "output 1, element 998"),
        (2, "output 1, element 500"),
        (3, "nan"),
        (4, "output 2, element 7, is 1 where the serial build has 0"),
        (5, "4 outputs where the serial build has 3"),
        (6, "output 3, element 0"),
        (9, "output 2, element 3"),
    ],
)
def test_a_wrong_result_is_named_and_not_timed(programs, faulty, fault, message):
    done = programs.run("openmp", faulty, "--size", fault)
    assert (done.returncode, done.stdout) == (1, "")
    assert "wrong result" in done.stderr
    assert message in done.stderr


def test_rounding_and_allowed_outliers_pass_and_are_reported(programs, faulty):
    check = report(programs.run("openmp", faulty, "--size", 7, "--check-only"))["check"]
    assert 1e-13 < check["worst_error"] < 1e-12
    assert (check["values"], check["tolerance"]) == (2001, 1e-9)
    assert report(programs.run("openmp", faulty, "--size", 8, "--check-only"))["check"]["outliers"] == 2


def test_a_large_size_is_timed_after_a_check_at_a_small_one(programs, faulty):
    # Size 9 has a fault that only a check at that size would find.
    done = programs.run("openmp", faulty, "--size", 7, "--size", 9, "--check-size", 8, "--max-samples", 5)
    runs = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(run["size"], run["check"]["size"], len(run["samples_seconds"])) for run in runs] == [
        (7, 7, 5),
        (9, 8, 5),
    ]

    done = programs.run("openmp", faulty, "--size", 7, "--check-size", 4)
    assert (done.returncode, done.stdout) == (1, "")
    assert "wrong result" in done.stderr


def test_arrays_that_would_fill_the_memory_are_refused_before_they_are_touched(programs):
    done = programs.run("serial", programs.write("ARRAY(double, n * 1000);"), "--size", 2**31 - 1)
    assert (done.returncode, done.stdout) == (4, "")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("REPEAT { result(double(n) / runtime(0)); }", "is not finite"),
        ("REPEAT { runtime_index(n); }", "nothing to check"),
        ("exact_result(n);", "no REPEAT loop"),
        ("REPEAT { exact_result(n); break; }", "left it early"),
        ("smooth(ARRAY(double, n - 5));", "array of 0 elements"),
        ("double *f = ARRAY(double, n); inputs(f); smooth(f);", "used in set-up after"),
    ],
)
def test_a_misused_layer_is_refused(programs, body, message):
    done = programs.run("serial", programs.write(body), "--size", 5)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("options", "reason", "samples"),
    [
        ("--noise 1000 --min-samples 4", "noise", 4),
        ("--noise 0 --max-seconds 0 --min-samples 3", "time", 3),
        ("--noise 0 --max-seconds 1000 --max-samples 7", "count", 7),
    ],
)
def test_sampling_stops_for_the_reason_it_gives(programs, options, reason, samples):
    before = time.clock_gettime(time.CLOCK_MONOTONIC)
    run = report(programs.run("openmp", TRIAD, "--size", 1000, *options.split()))
    assert before < run["sampled_from"] < run["sampled_until"] < time.clock_gettime(time.CLOCK_MONOTONIC)
    seconds = run["samples_seconds"]
    assert (run["stopped_by"], len(seconds), run["threads"], run["size"]) == (reason, samples, 3, 1000)
    standard_error = statistics.stdev(seconds) / samples**0.5
    assert run["noise"] == pytest.approx(standard_error / statistics.mean(seconds), rel=0.01, abs=1e-5)


@pytest.fixture(scope="module")
def counting(programs):
    """Prints its repetitions and a seeded number."""
    path = programs.write("""
        Index count = 0;
        REPEAT { exact_result(n); ++count; }
        fprintf(stderr, "%d %.17g", int(count), random_real());""")
    path.write_text("#include <stdio.h>\n" + path.read_text())
    return path


@pytest.mark.parametrize("repetitions", [0, 1, 17])
def test_the_profiling_mode_runs_exactly_what_was_asked(programs, counting, repetitions):
    done = programs.run("openmp", counting, "--size", 1, "--repetitions", repetitions)
    assert (done.returncode, done.stdout, done.stderr.split()[:-1]) == (0, "", [str(repetitions)])


def test_the_check_and_the_warm_up_are_not_sampled(programs, counting):
    options = "--size 1 --sample-seconds 0 --warm-up-seconds 0 --min-samples 6 --max-samples 6"
    done = programs.run("serial", counting, *options.split())
    assert len(report(done)["samples_seconds"]) == 6
    assert done.stderr.split()[0] == "8"


def test_inputs_follow_the_seed(programs, counting):
    def first_number(seed):
        return float(programs.run("serial", counting, "--size", 1, "--seed", seed).stderr.split()[1])

    assert first_number(0) == (0xE220A8397B1DCDAF >> 11) / 2**53  # SplitMix64's published first output
    assert first_number(1) != first_number(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--size is missing"),
        ("--size", "--size takes a whole number"),
        ("--size 1e3", "--size takes a whole number"),
        ("--size 0", "--size takes a whole number"),
        ("--size 99999999999999999999", "--size takes a whole number"),
        ("--size 9 --noise nan", "--noise takes a number"),
        ("--size 9 --noise 0,1", "--noise takes a number"),
        ("--size 9 --sise 3", "--sise is not an option"),
        ("--size 9 --min-samples 9 --max-samples 3", "is above --max-samples"),
        ("--size 9 --check-only --check-size 3", "does not go with"),
        ("--size 9 --check-only --repetitions 1", "does not go with"),
    ],
)
def test_bad_options_are_named(programs, options, message):
    done = programs.run("serial", TRIAD, *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="this kernel does not count waiting")
@pytest.mark.parametrize("backend", ["serial", "openmp"])
def test_waiting_for_a_processor_is_reported(programs, backend):
    """Three children spin on the program's one processor, so a busy machine only adds to its waiting."""
    crowded = programs.write("""
        double *r = ARRAY(double, 1);
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        const pid_t parent = getpid();
        for (int child = 0; child < 3; ++child)
            if (fork() == 0) {
                while (getppid() == parent) {}
                _exit(0);
            }
        outputs(r);
        REPEAT { r[0] = runtime(double(n)); }""")
    crowded.write_text("#include <sched.h>\n#include <unistd.h>\n" + crowded.read_text())
    options = ("--size", 1, "--noise", 0, "--max-seconds", 0.3, "--max-samples", 1000)
    run = report(programs.run(backend, crowded, *options, OMP_NUM_THREADS="1"))
    assert BUSY_LIMIT < run["waiting_share"] <= 1


def test_threads_that_outnumber_the_processors_report_no_waiting(programs):
    threads = str(len(os.sched_getaffinity(0)) + 1)
    assert "waiting_share" not in report(programs.run("openmp", TRIAD, "--size", 9, OMP_NUM_THREADS=threads))
