"""The applications' labels and counts, and the kernels that they make."""

import gzip
import re
import subprocess
import sys

import pytest

from portcast.datasets.applications import APPLICATIONS, LogReading, Timer, applications, catalogue, log_path
from portcast.datasets.registry import datasets
from portcast.errors import PortcastError
from portcast.profiler.passes import built
from portcast.studies.common.applications.records import counts_only, read_record, record_path, write_record
from portcast.studies.common.applications.timed import at_size, timed_work

SOURCE = """#include <stdlib.h>
double secret_matrix[1 << 16], secret_sums[256];
static void secret_rows(int n) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < 256; j++)
            sum += secret_matrix[i * 256 + j];
        secret_sums[i] += sum;
    }
}
int main(int count, char **arguments) {
    secret_matrix[count] = 1;
    secret_rows(atoi(arguments[1]));
    for (int step = 0; step < 2 + count; step++)
        secret_rows(atoi(arguments[1]));
    return secret_sums[0] < 0;
}
"""
TIMED = {"at": "app.c:4", "under": "app.c:14"}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    folder = tmp_path_factory.mktemp("application")
    (folder / "app.c").write_text(SOURCE)
    with built("gcc -O2 app.c -o app", folder) as profiler:
        profiles = [profiler.profile(["./app", str(n)], size=n, every_loop=True) for n in (32, 64, 128)]
    write_record(counts_only(profiles, ["app.c:4"]), folder / "record.gz")
    return folder / "record.gz"


@pytest.fixture
def kernel_of(record):
    def kernel(loop=TIMED, **fields):
        [found] = timed_work(at_size(read_record(record), 4096), LogReading(loops=[loop], **fields)).kernels
        return found

    return kernel


def test_a_record_has_no_name_text_or_command_of_the_program(record):
    assert not re.search("secret|gcc -|sum\\b.*\\+=|\\./app", gzip.decompress(record.read_bytes()).decode())


def test_only_the_launches_inside_the_timer_count_at_the_published_size(kernel_of):
    kernel = kernel_of()
    assert (kernel.launches, kernel.threads, kernel.trips) == pytest.approx((4, 4096, 256))
    assert (kernel_of(launches=1).launches, kernel_of(repeats=10).launches) == (1, 40)


def test_the_mapping_is_the_ports_own(kernel_of):
    teams = kernel_of(TIMED | {"lanes": [["app.c:6"]], "block": 64})
    assert (teams.form, teams.teams, teams.block_threads) == ("teams", 4096, 64)
    assert kernel_of().columns()["warp_lines"] > 5 * teams.columns()["warp_lines"]
    striding = kernel_of(TIMED | {"most_threads": 1024})
    assert (striding.threads, striding.trips) == pytest.approx((1024, 1024))
    assert kernel_of(TIMED | {"atomics": [8]}).columns()["atomics"] == 4096


@pytest.mark.parametrize(
    ("loop", "words"),
    [({"at": "app.c:5"}, "0 timed loop"), (TIMED | {"grid": ["app.c:9"]}, "no loop at app.c:9")],
)
def test_a_label_that_names_no_loop_is_refused(kernel_of, loop, words):
    with pytest.raises(PortcastError, match=words):
        kernel_of(loop)


def test_a_time_is_read_in_its_ports_unit_or_from_a_rate(tmp_path):
    (log := tmp_path / "log").write_text("took 3.5\ntook 250\n")
    ports = {"cuda": {}, "hip": {"unit": "us", "match": 2}, "acc": {"rate_of": 7, "unit": "s"}}
    timer = Timer(pattern=r"took (\S+)", unit="ms", loops=[TIMED], ports=ports)
    assert [timer.reading(key).seconds(log) for key in ports] == pytest.approx([3.5e-3, 250e-6, 2])
    with pytest.raises(PortcastError, match="no match 3"):
        LogReading(pattern=r"took (\S+)", match=3).seconds(log)


def test_every_label_has_its_pinned_log_and_every_record_its_label():
    series = set()
    for program, application in applications().items():
        for timer in application.timers.values():
            assert timer.omitted.keys() <= catalogue().platforms.keys() - timer.ports.keys()
            for key in timer.ports:
                platform, reading = catalogue().platforms[key], timer.reading(key)
                assert log_path(program, platform, reading) in datasets()[platform.dataset].sources[0].files
                series.add(record_path(program, reading.series))
    assert series == set(APPLICATIONS.glob("*.gz"))
    assert len(applications()) >= 50


def test_no_shipped_record_holds_text_of_its_program():
    for path in APPLICATIONS.glob("*.gz"):
        for profile in read_record(path):
            names = [one.name for nest in profile.nests for one in (*nest.accesses, *nest.reductions)]
            names += [array.name for array in profile.arrays] + [nest.function for nest in profile.nests]
            assert all(re.fullmatch(r"(n\d+)?", name) for name in names), path
            assert not any(nest.source or nest.evidence or nest.sections for nest in profile.nests)
            assert not (profile.build or profile.command or profile.sources)


@pytest.mark.slow
def test_the_table_of_instructions_is_what_the_compiler_gives_for_amd():
    tools = subprocess.run(
        "command -v hipcc && clang++-19 --version", shell=True, capture_output=True, check=False
    )
    if tools.returncode:
        pytest.skip("hipcc and clang-19 are not both installed")
    script = APPLICATIONS.parents[1] / "tools/count_instructions.py"
    counted = subprocess.check_output([sys.executable, script, "amd"], text=True)
    shipped = (APPLICATIONS.parent / "routines/instructions.yaml").read_text()
    assert counted.partition("amd:")[2] == shipped.partition("amd:")[2] != ""
