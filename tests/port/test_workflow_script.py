"""The workflow's script replaces its own patch, and none that somebody has edited."""

import json
import subprocess
import sys

import pytest

from portcast.paths import BUNDLE
from portcast.port import patch_file

# Its loop is serial, so the script has no patch to write, and empties an earlier one.
PROGRAM = """#include <stdio.h>
int main(void) {
    double x = 0.3;
    for (int i = 0; i < 100000000; i++) x = 3.7 * x * (1 - x);
    printf("%f\\n", x);
}
"""
DIFF = b"--- a/app.c\n+++ b/app.c\n@@ -1,1 +1,2 @@\n+#include <math.h>\n #include <stdio.h>\n"


@pytest.mark.slow
def test_an_edited_patch_is_kept(tmp_path, portcast):
    source, build = tmp_path / "program", "gcc -O1 app.c -o app"
    source.mkdir()
    (source / "app.c").write_text(PROGRAM)
    profiled = portcast("profile", "--build", build, "-o", "../profiles/app.json", "--", "./app", cwd=source)
    assert profiled.returncode == 0, profiled.stderr
    diff, result = tmp_path / "app.diff", tmp_path / "app.json"

    def notes():
        entry = json.dumps({"folder": str(source), "build": build, "run": "./app"})
        script = [sys.executable, BUNDLE / "scripts/port_program.py", "{}", entry, "openmp"]
        subprocess.run([*script, "profiles", diff, "app.txt", result], cwd=tmp_path, check=True)
        return " ".join(json.loads(result.read_text())["notes"])

    patch_file.write(diff, DIFF, "checked", source)
    own = diff.read_bytes()
    diff.write_bytes(edited := own.replace(b"math.h", b"time.h"))
    assert "was edited after portcast wrote it" in notes()
    assert diff.read_bytes() == edited
    diff.write_bytes(own)
    assert "edited" not in notes()
    assert diff.read_bytes() == b""
