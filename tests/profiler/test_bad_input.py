import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from portcast.errors import InputError, PortcastError
from portcast.profiler.gcc.toolchain import Gcc
from portcast.profiler.profile import FORMAT, read_profile

BUILD = "gcc app.c -o app"
FOREVER = "int main(void) { for (volatile int i = 0;; i++) {} }"


@pytest.mark.parametrize(
    ("program", "options", "status", "words"),
    [
        ("int main(void) { oops }", ["--build", BUILD], 2, ["build", "failed", "oops"]),
        ("", ["--build", "true"], 2, ["compiled nothing", "--source"]),
        ("", ["--build", "echo clang app.c"], 2, ["compiled nothing", "GCC, Clang"]),
        ("int main(void) { *(volatile int *)0 = 1; }", ["--build", BUILD], 1, ["crashed", "Segmentation"]),
        (
            'int puts(); int main(void) { puts("no mesh"); return 3; }',
            ["--build", BUILD],
            1,
            ["status 3", "no mesh"],
        ),
        (FOREVER, ["--build", BUILD, "--timeout", "0.3"], 1, ["timed out", "--timeout"]),
        (FOREVER, ["--build", BUILD, "--timeout", "0"], 2, ["--timeout", "positive"]),
        ("int main(void) {}", ["--build", BUILD], 2, ["too short", "larger input"]),
        ("int main(void) {}", ["--build", "gcc app.c -o other"], 2, ["cannot run ./app"]),
        ("", ["--build", BUILD, "--source", "nowhere"], 2, ["nowhere", "does not exist"]),
    ],
)
def test_a_failure_names_its_cause(tmp_path, portcast, program, options, status, words):
    (tmp_path / "app.c").write_text(program)
    result = portcast("profile", *options, "-o", "app.json", "--", "./app", cwd=tmp_path, input="")
    assert result.returncode == status
    assert all(word in result.stderr for word in words), result.stderr
    assert "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["app.c"]


def test_missing_plugin_headers_name_the_package(tmp_path, monkeypatch):
    driver = tmp_path / "gcc"
    driver.write_text('#!/bin/sh\ncase "$1" in -dumpfullversion) echo 13.2.0;; *) echo plugin;; esac\n')
    driver.chmod(0o755)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(PortcastError, match="gcc-13-plugin-dev"):
        Gcc(str(tmp_path), str(driver)).tools(print)


def test_the_profilers_own_sources_compile_without_warnings():
    driver = shutil.which("gcc")
    proper = subprocess.check_output([driver, "-print-prog-name=cc1"], text=True).strip()
    libraries = Gcc(os.path.realpath(proper.rpartition("/")[0]), driver).tools(print)
    assert [library.with_name("log").read_text() for library in libraries] == ["", "", ""]


@pytest.mark.quick_cases
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_or_file(tmp_path, stop):
    (tmp_path / "tree").mkdir()
    (tmp_path / "temporary").mkdir()
    (tmp_path / "tree/app.c").write_text(
        "int fork(), setsid();\n" + FOREVER.replace("{", "{ if (!fork()) setsid();", 1)
    )
    process = subprocess.Popen(
        [sys.executable, "-m", "portcast", "profile", "--build", BUILD, "-o", "app.json", "--", "./app"],
        cwd=tmp_path / "tree",
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    running = []
    while len(running) < 2 and process.poll() is None:
        time.sleep(0.1)
        running = [child for child in psutil.Process(process.pid).children(recursive=True) if is_app(child)]
    process.send_signal(stop)
    assert b"Traceback" not in process.communicate()[1]
    psutil.wait_procs(running, timeout=3)
    assert len(running) == 2
    assert not any(map(is_app, running))
    assert not list((tmp_path / "temporary").iterdir())


def is_app(process):
    try:
        return process.name() == "app" and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"format": 1, "loo', "damaged or is not JSON"),
        ("[" * 100_000, "damaged or is not JSON"),
        ('{"name": "x"}', "not a portcast profile"),
        (json.dumps({"format": FORMAT + 1, "loops": []}), "newer"),
        (json.dumps({"format": 1, "loops": [], "cpu_seconds": -1}), "cpu_seconds"),
    ],
    ids=["cut", "deep", "foreign", "newer", "wrong"],
)
def test_a_file_that_is_no_profile_is_refused_with_the_cause(tmp_path, content, words):
    (tmp_path / "app.json").write_text(content)
    with pytest.raises(InputError, match=words):
        read_profile(tmp_path / "app.json")
