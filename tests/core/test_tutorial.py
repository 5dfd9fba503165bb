"""The tutorial's own commands, run as a reader would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from portcast.paths import BUNDLE


@pytest.mark.slow
def test_the_tutorial_ends_with_a_checked_patch(tmp_path, gcc_device):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", BUNDLE / "tools/tutorial.sh"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    said = " ".join(done.stdout.split())
    assert "size 8,000 is forecast" in said
    assert "This patch passed its check" in said
    assert "A copy is missing or wrong" in said
    assert "#pragma omp target teams" in (tmp_path / "tutorial/examples/waves/waves.c").read_text()
    assert said.endswith("step 50 energy 275.3")
