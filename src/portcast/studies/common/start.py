"""Runs a study's script: `python -m portcast.studies.common.start SCRIPT ARGUMENTS...`.

Garbage is collected rarely from before the script's imports, which that makes a third shorter.
"""

import runpy
import sys

from portcast.profiler.profile.garbage import collect_rarely

if __name__ == "__main__":
    collect_rarely()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
