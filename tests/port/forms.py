"""Shared by the tests of a patch's forms and of what compilers make of them."""

import shutil
from pathlib import Path

import pytest
from patches import advisor

from portcast.port.check.hosted import find_clang
from portcast.port.check.on_device import is_installed
from portcast.port.porter import Porter
from portcast.port.steering import Wishes

CASES = Path(__file__).parent / "cases"
H100 = advisor().devices["h100"]
WAVE = """#include <math.h>
#include <stdio.h>
static double a[400000], b[400000];
static double bent(double x) { return CALL(x); }
int main(void) {
    for (int step = 0; step < 20; step++) {
        for (int i = 0; i < 400000; i++) b[i] = bent(a[i] + i);
        for (int i = 0; i < 400000; i++) a[i] = exp(-b[i] * b[i]);
    }
    printf("%g\\n", a[5]);
}
"""


def needs(compiler):
    is_there = find_clang() if compiler == "Clang" else is_installed(compiler, ["c"], H100)
    is_there = is_there and shutil.which("nvlink")
    return pytest.mark.skipif(
        not is_there, reason=f"{compiler} for NVIDIA's cards, or CUDA, is not installed"
    )


def porter_of(folder, profile, **wishes):
    return Porter(advisor(), [profile], folder, "h100", Wishes(**wishes))
