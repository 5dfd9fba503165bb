"""tools/setup.sh, on systems made of stand-ins. Nothing is installed."""

import shutil
import subprocess

import pytest

from portcast.paths import BUNDLE


@pytest.fixture
def set_up(tmp_path):
    """Runs the script as an ordinary user, with only these tools on PATH, and gives what it says."""

    def tool(path, script=""):
        path = tmp_path / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def run(manager, compilers="bin", *, lacking=(), version=13, wheels=True):
        tool("tools/setup.sh", (BUNDLE / "tools/setup.sh").read_text())
        for name in ("dirname", "cut", "sed", "xargs", "echo"):
            tool(f"bin/{name}", f'exec {shutil.which(name)} "$@"')
        for name in (manager, "cmake", "addr2line", "python3", "g++", "gfortran"):
            tool(f"bin/{name}")
        tool("bin/id", "echo 1000")
        tool(f"{compilers}/gcc", f"[ $1 = -dumpversion ] && echo {version} || echo {tmp_path}")
        tool(".venv/bin/python", f"echo {tmp_path}/include")
        tool(".venv/bin/uv", f'case "$*" in *--only-binary*) exit {int(not wheels)} ;; esac; echo installed')
        for path in (f"{compilers}/g++", f"{compilers}/gfortran", "include/gcc-plugin.h", "include/Python.h"):
            tool(path)
            if path.rpartition("/")[2] in lacking:
                (tmp_path / path).unlink()
        environment = {"PATH": f"{tmp_path}/{compilers}:{tmp_path}/bin"}
        done = subprocess.run([tmp_path / "tools/setup.sh"], env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("manager", "compilers", "said"),
    [
        ("apt-get", "bin", "sudo apt-get install gfortran gcc-13-plugin-dev\n"),
        ("dnf", "bin", "sudo dnf install gcc-gfortran gcc-plugin-devel\n"),
        (
            "dnf",
            "opt/rh/gcc-toolset-13/root/usr/bin",
            "sudo dnf install gcc-toolset-13-gcc-gfortran gcc-toolset-13-gcc-plugin-devel\n",
        ),
        ("zypper", "bin", "needs what Debian calls gfortran gcc-13-plugin-dev."),
    ],
)
def test_missing_packages_have_this_systems_names(set_up, manager, compilers, said):
    status, output = set_up(manager, compilers, lacking=["gfortran", "gcc-plugin.h"])
    assert (status, said in output, "apt-get" in output) == (1, True, manager == "apt-get"), output


def test_red_hats_old_gcc_is_pointed_to_a_toolset(set_up):
    status, output = set_up("dnf", version=11)
    assert status == 1
    assert "sudo dnf install gcc-toolset-13" in output


@pytest.mark.parametrize(
    ("manager", "lacking", "wheels", "said"),
    [
        ("apt-get", ["Python.h"], False, "sudo apt-get install python3-dev\n"),
        ("dnf", ["Python.h"], False, "sudo dnf install python3-devel\n"),
        ("dnf", ["Python.h"], True, "installed"),
        ("dnf", [], False, "installed"),
    ],
)
def test_pythons_headers_are_asked_for_only_where_a_wheel_is_missing(set_up, manager, lacking, wheels, said):
    status, output = set_up(manager, lacking=lacking, wheels=wheels)
    assert (status, said in output) == (int(said != "installed"), True), output
