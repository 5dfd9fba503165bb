"""The two Xeon Phi devices, against stand-ins for their tools."""

import platform
import shutil
import subprocess

import pytest

from portcast.devices import load_devices

# Compilers of their day, such as GCC 5 and Intel's 17, build C++98 unless they are told otherwise.
OLD_COMPILER = f"{shutil.which('g++')} -std=gnu++98"
NUMA_FLAT = "node 0 cpus: 0 1 2 3\nnode 0 size: 9 MB\nnode 1 cpus:\nnode 1 size: 16384 MB"


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="Knights Landing is an x86-64 processor")
@pytest.mark.parametrize("knows_knl", [True, False], ids=["this compiler", "an old one without -march=knl"])
def test_the_knl_build_holds_512_bit_instructions_and_binds_to_mcdram(site, knows_knl):
    knl = load_devices()["knl"].model_dump(exclude={"name"})
    knl["detect"]["command"] = "echo 'Intel(R) Xeon Phi(TM) CPU 7250 @ 1.40GHz'"
    site.device("knl", **knl)
    site.benchmark("one")
    site.tool("numactl", f'[ $1 != --hardware ] || exec echo "{NUMA_FLAT}"; echo $1 > {site.folder}/bound')
    if not knows_knl:
        site.tool("g++", f'case "$*" in *-march=knl*) exit 1 ;; esac; exec {OLD_COMPILER} "$@"')
        for name in ("serial", "openmp"):  # the shipped ones, which that compiler builds too
            (site.folder / f"devices/{name}.yaml").unlink()
    site.unpack_kit("knl")
    site.run_kit(CXX="g++")
    (compiled,) = site.kit.glob("build/knl-*/one.*.parallel.o")
    assert "%zmm" in subprocess.check_output(["objdump", "-d", compiled], text=True)
    assert (site.folder / "bound").read_text() == "--preferred=1\n"


@pytest.mark.slow
def test_knc_programs_go_through_the_loader(site):
    site.benchmark("one")
    site.configure(counters=["page-faults"])
    site.tool(
        "micctrl", "echo 'mic0: online (mode: linux image: /usr/share/mpss/boot/bzImage-knightscorner)'"
    )
    site.tool("icpc", f'exec {OLD_COMPILER} $(echo "$@" | sed "s/-mmic//; s/-qopenmp/-fopenmp/")')
    loader = (
        '[ "$2 $4" = "-a -e" ] || exit 9; echo Copying; env -i $5 "$1" $3; echo "Remote process returned: $?"'
    )
    site.tool("micnativeloadex", loader.replace("$5", "$5 OMP_WAIT_POLICY=passive"))
    site.unpack_kit("knc")
    run = site.run_kit()
    assert run.returncode == 0, run.stderr
    (record,) = [record for record in site.timed() if record["device"] == "knc"]
    assert (record["result"]["threads"], record["perf"]) == (240, [])
    assert "-mmic" in record["flags"]


@pytest.mark.parametrize(
    ("processors", "launched"),
    [
        (["0 1"], "program"),
        (["0 1", ""], "--preferred=1"),
        (["0", "1", "", ""], "--membind=2,3"),
        (["0", "1", "2", "3", "", "", "", ""], "--membind=4,5,6,7"),
    ],
    ids=["cache mode", "quadrant", "SNC-2", "SNC-4"],
)
def test_every_node_of_mcdram_is_used(site, processors, launched):
    nodes = "".join(
        f"node {k} cpus: {own}".rstrip() + f"\nnode {k} size: 9 MB\n" for k, own in enumerate(processors)
    )
    site.tool("numactl", f'[ $1 != --hardware ] || exec echo "{nodes}"; echo $1')
    environment = site.environment | {"program": "echo", "arguments": "program"}
    command = ["sh", "-c", load_devices()["knl"].launch.command]
    assert subprocess.check_output(command, env=environment, text=True) == f"{launched}\n"
