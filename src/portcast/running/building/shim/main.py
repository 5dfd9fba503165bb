"""The shim's entry. Its arguments are the program that the build started, and that program's own."""

import os
import sys

from portcast.running.building.shim import gcc, others
from portcast.running.building.shim.plan import ShimPlan


def main(folder: str) -> int:
    plan, program, line = ShimPlan.read(folder), sys.argv[1], sys.argv[2:]
    if os.path.basename(program) in gcc.PROGRAMS:
        return gcc.run(plan, program, line)
    return others.CompilerCall(plan, program, line).run()
