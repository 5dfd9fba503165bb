"""Which device is given which sizes, and in how many runs."""

import pytest

H100 = "NVIDIA H100 80GB HBM3"


@pytest.fixture
def kit(site):
    site.benchmark("one", sizes="sizes: [10, 100, 1000]\ngpu_sizes: [2000, 3000, 4000]")
    site.gpu_tools([H100], H100)
    site.unpack_kit("h100")


def sizes_on(site, device):
    return sorted(record["size"] for record in site.timed() if record["device"] == device)


def test_the_host_is_spared_the_largest_sizes_and_the_gpu_is_started_once(site, kit):
    run = site.run_kit()
    assert run.returncode == 0, run.stderr
    assert sizes_on(site, "serial") == sizes_on(site, "openmp") == [10, 100, 1000, 2000]
    assert sizes_on(site, "h100") == [10, 100, 1000, 2000, 3000, 4000]
    assert all(record["size"] == record["result"]["size"] for record in site.timed())
    assert len((site.folder / "runs").read_text().splitlines()) == 1
    checked = {
        each["size"]: each["result"]["check"]["size"] for each in site.timed() if each["device"] == "openmp"
    }
    assert checked == {10: 10, 100: 100, 1000: 1000, 2000: 10}
    assert "0 new timings" in site.run_kit().stdout


@pytest.mark.slow
def test_a_failure_keeps_the_sizes_before_it_and_the_next_run_takes_the_rest(site, kit):
    run = site.run_kit(FAIL_AT="3000:1")
    assert (run.returncode, sizes_on(site, "h100")) == (1, [10, 100, 1000, 2000])
    assert "one (size 3000, on h100) failed with status 1" in run.stderr
    assert "2 new timings" in site.run_kit().stdout
    assert (site.folder / "runs").read_text().splitlines()[-1].startswith("--size 3000 --size 4000 --noise")


@pytest.mark.slow
def test_a_size_that_does_not_fit_is_named_and_is_no_failure(site, kit):
    run = site.run_kit(FAIL_AT="4000:4")
    assert (run.returncode, sizes_on(site, "h100")) == (0, [10, 100, 1000, 2000, 3000])
    assert run.stdout.count("one (size 4000, on h100)") == 1
    assert "did not fit in memory" in run.stdout
