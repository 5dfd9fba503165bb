"""A patch's kit, from packing to import. No GPU is used: a test that needs a launch report prints one."""

import difflib
import gzip
import io
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from portcast.devices import find_device, load_devices
from portcast.errors import InputError
from portcast.outputs import claim_output
from portcast.port.check import records as check_records
from portcast.port.check.on_device import has_offload_compiler
from portcast.port.check.workspace import NATIVE, Subject
from portcast.port.remote import archives, records
from portcast.port.remote.importing import Allowances, Results
from portcast.port.remote.job import PackedForecast
from portcast.port.remote.kit import Request, packing
from portcast.port.remote.rounding import carried_over
from portcast.running import native
from portcast.running.comparing.result import Tolerance
from portcast.running.comparing.text import Rules
from portcast.running.processes import Outcome
from portcast.running.runs import PRINTED, Run
from portcast.store.files import read_records

pytestmark = pytest.mark.usefixtures("gcc_device")
DEVICES, BUILD, H100 = load_devices([]), "gcc -O1 app.c -o app", "NVIDIA H100 80GB HBM3"
ON_HOST = {"KIT_COMPILER": "GCC", "KIT_FLAGS": "-fopenmp -foffload=disable"}
PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int count, char **words) {
    const long started = clock();
    float sum = 0, *a = calloc(20000, sizeof *a);
#pragma omp target teams distribute parallel for map(from: a[0:20000])
    for (int i = 0; i < 20000; i++)
        a[i] = 1.0f / (i + 1);
    for (int i = 0; i < 20000; i++) // forwards
        sum += a[i];
    if (getenv("GOMP_DEBUG") && getenv("PRETEND"))
        fprintf(stderr, "  run: kernel main: launch [(teams: 1), 1, 1]\\n");
    printf("%s\\nsum %.7f\\ntook %ld\\n", words[count - 1], sum, clock() - started);
    fprintf(fopen("last one.txt", "w"), "%g\\n", a[7]);
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    Path("my app").mkdir()
    Path("my app/app.c").write_text(re.sub(r"#pragma.*\n", "", PROGRAM))


def diff(old="", new=""):
    assert old in PROGRAM
    sides = [one.splitlines(True) for one in (Path("my app/app.c").read_text(), PROGRAM.replace(old, new))]
    return "".join(difflib.unified_diff(*sides, "a/app.c", "b/app.c")).encode()


def pack(patch, **fields):
    with packing(find_device("h100", DEVICES), [], lambda _: None) as kit:
        kit.add(Request(Subject(Path("my app"), BUILD, [["./app"]]), patch, "openmp", **fields))
        Path("patch-kit.tar.gz").write_bytes(kit.archive(3, 0))


def run(gpus=(), output="out.tgz", **variables):
    shutil.rmtree("the kit", ignore_errors=True)
    Path("the kit").mkdir()
    subprocess.run(["tar", "xzf", "patch-kit.tar.gz", "-C", "the kit"], check=True)
    listing = "".join(f"echo 'GPU {at}: {one} (UUID: GPU-{at})'\n" for at, one in enumerate(gpus))
    Path("nvidia-smi").write_text(f"#!/bin/sh\n{listing}")
    Path("nvidia-smi").chmod(0o755)
    variables |= {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "PORTCAST_MACHINE": "node7"}
    line = ["the kit/run.sh", output]
    return subprocess.run(line, env=os.environ | ON_HOST | variables, capture_output=True, text=True)


def imported(**allowances):
    [one] = Results(Path("out.tgz")).judged(Allowances(**allowances), DEVICES, Path("store"))
    return one


def stored():
    return [one for one in read_records(Path("store"), records.KIND) if one["machine"] == "node7"]


def test_the_commands_keep_a_users_text_and_store_nothing_without_a_gpu(portcast):
    Path("p.diff").write_bytes(diff())
    word = 'it\'s $(touch made) `touch made` "*"; \\'
    line = [
        "kit",
        "--patch",
        "p.diff",
        "--build",
        BUILD,
        "--source",
        "my app",
        "--no-run",
        "--",
        "./app",
        word,
    ]
    assert portcast(*line, fresh=True).returncode == 0
    assert run([H100]).returncode == 0
    assert archives.read_results(Path("out.tgz"))["1/runs/patched.replay/out"].startswith(
        f"{word}\n".encode()
    )
    done = portcast("import", "out.tgz", fresh=True)
    assert (done.returncode, "NOT ON A GPU" in done.stdout, "(timers): took" in done.stdout) == (
        0,
        True,
        True,
    )
    assert not Path("measurements").exists()

    Path("p.diff").write_bytes(diff("a[7]", "a[8]"))
    assert portcast(*line, fresh=True).returncode == 0 and run().returncode == 0
    done = portcast("import", "out.tgz")
    assert (done.returncode, "last one.txt differs" in done.stdout) == (1, True)
    assert imported(ignored=["last one"]).has_passed


@pytest.mark.quick_cases
@pytest.mark.parametrize(("clause", "is_right"), [("from", True), ("to", False)])
def test_the_checks_device_shows_a_missing_copy_and_is_no_gpu(clause, is_right):
    name = "libgomp-plugin-nvptx.so.1"
    device = native.compiled(
        name, list(NATIVE.glob("device/*")), [*native.LIBRARY, f"-Wl,-soname,{name}"], ""
    )
    pack(diff("map(from", f"map({clause}"), may_run=False)
    run([H100], LD_PRELOAD=str(device), PORTCAST_DEVICE_LOG=str(Path("device.log").resolve()))
    assert "finished 1 " in Path("device.log").read_text()
    assert (imported().has_passed, stored()) == (is_right, [])


def test_a_timing_is_stored_once_beside_its_forecast_and_under_the_gpu_that_ran():
    pack(diff(), forecast=PackedForecast(speedup=8, low=4, high=16, startup_seconds=0.3).model_copy)
    run(["NVIDIA H200", H100], PRETEND="1")
    assert "Forecast: " in imported().text and "already" in imported().text
    [record] = stored()
    before, after = sorted(record["original_seconds"])[1], sorted(record["ported_seconds"])[1]
    assert (record["device"], record["found"], record["flags"]) == ("h100", H100, ON_HOST["KIT_FLAGS"])
    assert record["measured"] == pytest.approx(before / after)
    assert record["forecast"] == pytest.approx(before / (before / 8 + 0.3))

    run(["NVIDIA H200", H100], PRETEND="1", CUDA_VISIBLE_DEVICES="0")
    assert "not stored" in imported().text
    run(["NVIDIA H200"], PRETEND="1")
    imported()
    assert {one["device"]: one["forecast"] is None for one in stored()} == {"h100": False, "h200": True}
    rows = records.end_to_end_rows(Path("store"))
    assert [one["device"] for one in rows if one["machine"] == record["machine"]] == ["h100"]


@pytest.mark.quick_cases
@pytest.mark.parametrize(("seconds", "start", "passes"), [(20, 0, True), (0, 0, False), (20, 100, False)])
def test_another_order_of_a_sum_passes_as_far_as_rounding_moves_it(seconds, start, passes):
    backwards = f"int i = 19999 - {start}; i >= 0; i--)"
    pack(diff("int i = 0; i < 20000; i++) // forwards", backwards), rounding_seconds=seconds)
    run([H100], PRETEND="1")
    assert (imported().has_passed, len(stored())) == (passes, int(passes))


def test_only_the_moves_of_rounding_are_carried_over():
    there, home, rounded = (
        Run(Outcome(0, 0, 0, Path()), {PRINTED: one})
        for one in (b"cores 64 sum 7.5\nb", b"cores 2 sum 1.5\na", b"cores 2 sum 1.75\na")
    )
    [moved] = carried_over(there, home, [rounded], Rules(Tolerance()))
    assert moved.output[PRINTED].split() == [b"cores", b"64", b"sum", b"7.75", b"b"]


def test_a_patch_that_does_not_build_fails_with_the_error():
    pack(diff("a[7]", "missing"), may_run=False)
    assert run().returncode == 1
    assert re.search(r"(?s): failed.*missing", imported().text)


@pytest.mark.skipif(not has_offload_compiler("gcc", "nvptx-none"), reason="no gcc-offload-nvptx")
def test_binaries_need_no_compiler():
    pack(diff(), with_binaries=True)
    Path("gcc").symlink_to("/bin/false")
    assert run().returncode == 0 and imported().has_passed
    assert {"libgomp.so.1", "libgomp-plugin-nvptx.so.1", "tape.so"} == set(os.listdir("the kit/lib"))  # noqa: PTH208


def test_outputs_replace_only_their_own_kind():
    pack(diff(), may_run=False)
    kit = Path("patch-kit.tar.gz")
    packed = kit.read_bytes()
    assert (run(output=str(kit)).returncode, kit.read_bytes()) == (2, packed)
    claim_output(kit, archives.PATCH_KIT)
    for other in (packed + b"more", gzip.compress(gzip.decompress(packed))):
        kit.write_bytes(other)
        with pytest.raises(InputError):
            claim_output(kit, archives.PATCH_KIT)


@pytest.mark.parametrize(
    ("name", "kind", "content", "message"),
    [
        ("portcast-results/../x", tarfile.REGTYPE, b"", "it holds"),
        ("portcast-results/x", tarfile.SYMTYPE, b"", "it holds"),
        ("portcast-results/x", tarfile.REGTYPE, bytes(50_000), "limit"),
        ("portcast-results/format", tarfile.REGTYPE, b"2", "newer"),
        ("portcast-results/format", tarfile.REGTYPE, b"1", "damaged"),
    ],
    ids=range(5),
)
def test_a_bad_archive_is_refused(name, kind, content, message, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 20_000)
    with tarfile.open("out.tgz", "w:gz") as tar:
        entry = tarfile.TarInfo(name)
        entry.type, entry.size = kind, len(content)
        tar.addfile(entry, io.BytesIO(content))
    with pytest.raises(InputError, match=message):
        imported()


def test_stored_records_of_both_kinds_open():
    store = Path(__file__).with_name("stored")
    for module, measured in ((check_records, 2), (records, 4)):
        [row] = [one for one in module.end_to_end_rows(store) if one["machine"] == "invented-for-a-test"]
        assert (row["measured"], row["forecast"]) == (measured, 3)


@pytest.mark.slow
@pytest.mark.skipif(not has_offload_compiler("gcc", "nvptx-none"), reason="no gcc-offload-nvptx")
@pytest.mark.skipif(not shutil.which("ompi_info"), reason="no Open MPI")
def test_one_process_of_mpi_runs_on_the_carried_parts():
    Path("my app/mpi.c").write_text(
        "#include <mpi.h>\n__attribute__((constructor)) static void start(void) { MPI_Init(0, 0); }\n"
    )
    with packing(find_device("h100", DEVICES), [], lambda _: None) as kit:
        subject = Subject(Path("my app"), "mpicc app.c mpi.c -o app", [["./app"]])
        kit.add(Request(subject, diff(), "openmp", with_binaries=True))
        Path("patch-kit.tar.gz").write_bytes(kit.archive(1, 0))
    assert run().returncode == 0 and imported().has_passed
    assert Path("the kit/lib/openmpi/mca_ess_singleton.so").exists()
