import re

import pytest

from portcast.profiler.passes import built

BUILDS = {
    "verdicts.c": "gcc {level} verdicts.c other.c -o app -lm",
    "verdicts.cpp": "g++ {level} verdicts.cpp -o app",
    "verdicts.f90": "gfortran {level} -fopenmp verdicts.f90 other.f -o app",
    "coupled.c": "gcc {level} coupled.c -o app -lm",
    "coupled.f90": "gfortran {level} -fwrapv coupled.f90 other.f -o app",
}


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("file", "level"),
    [*((file, "-O2") for file in BUILDS), ("verdicts.c", "-O0"), ("verdicts.f90", "-Ofast")],
)
def test_each_loop_gets_the_verdict_written_beside_it(programs, needs, file, level):
    needs(BUILDS[file].split()[0])
    with built(BUILDS[file].format(level=level), programs) as profiler:
        profile = profiler.profile(["./app"], every_loop=True)
    expected = {
        number: found
        for number, text in enumerate((programs / file).read_text().splitlines(), 1)
        if (found := re.search(r"(?://|!) is (\w+):?(.*)", text))
    }
    assert len(expected) > 15
    wrong = []
    for number, found in expected.items():
        loops = [loop for loop in profile.loops if (loop.file, loop.line) == (file, number)]
        if not loops:
            wrong.append(f"line {number}: no loop")
        elif loops[0].verdict != found[1] or not all(word in loops[0].evidence for word in found[2].split()):
            wrong.append(f"line {number}: {loops[0].verdict}, not {found[0]}: {loops[0].evidence}")
    assert not wrong, "\n".join(wrong)


UNDONE = """enum { N = 5000, STEP = 0 };
int a[N], b[N], to[N];
int main(void) {
    for (int i = 0; i < N; i++)
        to[i] = N - 1 - i;
    for (int i = 0; i < N; i++) { // undoes
        int step = STEP;
        a[to[i]] = 7;
        a[i] = a[i] + step * i;
    }
    for (int i = 0; i < N / 2; i++) { // apart
        b[i + N / 2] = 7;
        b[i] = b[i] + i;
    }
    return a[3] + b[0] != 7;
}
"""


def test_an_update_that_the_optimiser_removes_may_still_undo_another_store(profile_of, marked):
    loops = profile_of({"app.c": UNDONE}).loops
    assert marked(loops, UNDONE, "// undoes").verdict == "unknown"
    assert marked(loops, UNDONE, "// apart").verdict == "parallel"
