"""Sets up the environment in which any build's GCC runs through `shim.py`."""

import os
import shlex
import sys
from pathlib import Path

from portcast.profiler.calls.catalogue import recipe_file
from portcast.profiler.gcc import shim
from portcast.running.scratch import Scratch


def _write_script(path: Path, line: str) -> None:
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def intercept(scratch: Scratch, shims: Path) -> dict[str, str]:
    """Write the shims for a build, and return the environment to run it in."""
    (shims / "bin").mkdir(parents=True)
    (shims / "facts").mkdir()
    (shims / "preprocessed").mkdir()
    (shims / "recipes").write_text(recipe_file())
    start = shlex.join([sys.executable, "-I", "-S", shim.__file__, str(shims)])
    for name in shim.PROGRAMS:
        _write_script(shims / name, f'exec {start} {name} "$@"')
    _write_script(shims / "bin/strip", ":")  # the samples need the line tables
    redirection = scratch.library("redirect.so", [Path(__file__).with_name("redirect.c")])
    return os.environ | {
        "COMPILER_PATH": str(shims),
        "PORTCAST_SHIMS": str(shims),
        "LD_PRELOAD": f"{redirection} {os.environ.get('LD_PRELOAD', '')}".strip(),
        "PATH": f"{shims / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
