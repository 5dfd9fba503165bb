"""A cleared loop's clauses and array sections, against those written on the line above it."""

import re

import pytest

from portcast.profiler.passes import built
from portcast.profiler.profile import Clauses

BUILDS = {
    "clauses.c": "gcc -O2 clauses.c -o app -lm",
    "clauses.cpp": "g++ -O2 clauses.cpp -o app",
    "clauses.f90": "gfortran -O2 clauses.f90 other.f -o app",
}
ROLES = [name for name in Clauses.model_fields if name not in ("counter", "complete")]
COPYING = ("private", "first_private", "last_value")


def described(loop):
    """As pairs of a heading and an entry, such as ("reduction", "total:sum") and ("read", "a[0:n - 1]")."""
    entries = set() if loop.clauses.complete else {("incomplete", "")}
    for role in ROLES:
        for one in getattr(loop.clauses, role):
            details = (f":{one.operator}" if one.operator else "") + (f"+{one.step}" if one.step else "")
            entries.add((role, one.name + details + "?" * one.conditional))
    for section in loop.sections:
        text = section.name + "".join(f"[{low}:{high}]" for low, high in section.bounds)
        entries |= {(use, text) for use in ("read", "written") if getattr(section, use)}
    return entries


def expected(comment):
    entries = {("incomplete", "")} if "incomplete" in comment else set()
    words = re.findall(r"(?:[^\s\[]|\[[^\]]*\])+", comment)
    heading = None
    for word in (word for word in words if word not in ("has", "uses", "incomplete")):
        if opened := re.match(r"(\w+)\((.*)", word):
            heading, word = opened.groups()
        entries.add((heading, word.removesuffix(")")))
    return entries


@pytest.mark.quick_cases
@pytest.mark.parametrize("file", BUILDS)
def test_each_loop_gets_the_clauses_and_sections_written_above_it(programs, needs, file):
    needs(BUILDS[file].split()[0])
    with built(BUILDS[file], programs) as profiler:
        profile = profiler.profile(["./app"], every_loop=True)
    lines = enumerate((programs / file).read_text().splitlines(), 2)
    comments = {
        number: found[1] for number, text in lines if (found := re.match(r"\s*(?://|!) (has .*)", text))
    }
    assert len(comments) >= 5
    wrong = []
    for number, comment in comments.items():
        loop = next(loop for loop in profile.loops if (loop.file, loop.line) == (file, number))
        if not loop.clauses:
            wrong.append(f"line {number} is {loop.verdict}: {loop.evidence}")
            continue
        found, wanted = described(loop), expected(comment)
        # Where tracing cannot tell that a variable is dead afterwards, copying it in and out is right too.
        found = {
            ("copied", name) if ("copied", name) in wanted and role in COPYING else (role, name)
            for role, name in found
        }
        if found != wanted:
            wrong.append(f"line {number} has {sorted(found - wanted)} and lacks {sorted(wanted - found)}")
    assert not wrong, "\n".join(wrong)


def test_the_profile_says_what_was_sampled_and_what_must_be_copied_out(profile_of, marked):
    program = """#include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
        int n = 200000 * argc, *order = malloc(n * sizeof(int));
        double *kept = calloc(n, 8), *unused = calloc(n, 8);
        for (int i = 0; i < n; i++) order[i] = n - 1 - i; // fill
        asm volatile("" : : "r"(unused) : "memory");
        for (int step = 0; step < 200; step++) {
            for (int i = 0; i < n; i++) kept[order[i]] = kept[order[i]] * 0.5 + i, unused[i] = i; // scatter
            printf("%g\\n", kept[step]);
        }
    }"""
    loops = profile_of({"app.c": program}).loops
    fill, scatter = (marked(loops, program, mark) for mark in ("// fill", "// scatter"))
    assert fill.sampled is None
    assert 0 < scatter.sampled.traced < scatter.sampled.invocations == 200
    assert {one.name: one.live_after for one in scatter.sections if one.written} == {
        "kept": True,
        "unused": False,
    }


def test_a_loop_that_does_little_but_allocate_scratch_space_is_no_kernel(profile_of, marked):
    program = """#include <stdlib.h>
    double out[500];
    __attribute__((noipa)) double fill(double *own, int n) {
        for (int j = 0; j < n; j++) own[j] = j;
        return own[n / 2];
    }
    int main(void) {
        for (int i = 0; i < 500; i++) { double *own = malloc(16); out[i] = fill(own, 2); free(own); } // light
        for (int i = 0; i < 500; i++) { double *p = malloc(800); out[i] += fill(p, 99); free(p); } // heavy
    }"""
    loops = profile_of({"app.c": program}).loops
    assert "allocating" in marked(loops, program, "// light").host_only
    heavy = marked(loops, program, "// heavy")
    assert (heavy.verdict, heavy.host_only) == ("parallel", "")
