"""Keeps what the preprocessor makes of the user's files. profiler/gcc/preprocessed.py reads it."""

import os
import re

from portcast.running.building.shim import cached
from portcast.running.building.shim.journal import digest, read
from portcast.running.building.shim.plan import ShimPlan

_WRITES_FILE = ("-o", "-MD", "-MMD", "-MF", "-MT", "-MQ")


def _without_the_systems(printed: bytes) -> bytes:
    """The marks of all files, and the lines of the user's. The first line feed makes the search quick."""
    parts = re.split(rb'(\n[ \t]*# \d+ "(.*)"([ \d]*)(?=\n))', b"\n" + printed)
    kept = [parts[0]]
    for mark, file, flags, text in zip(*(parts[first::4] for first in (1, 2, 3, 4)), strict=True):
        kept += [mark, text] if b"3" not in flags and file != b"<built-in>" else [mark]
    return b"".join(kept)[1:] + b"\n"


def keep_sources(plan: ShimPlan, program: str, arguments: list[str], source: str) -> None:
    """`arguments` are those of GCC's compiler proper."""
    if cached.reads_a_pipe(arguments):  # which can be read only once
        return
    name = os.path.basename(program)
    is_fortran = name == "f951"
    pairs = zip(["", *arguments], arguments, strict=False)
    kept = [
        word for before, word in pairs if before not in _WRITES_FILE and word not in (*_WRITES_FILE, "-MP")
    ]
    text = read(source) if is_fortran and os.path.isfile(source) else None
    if not is_fortran or any(word.startswith("-cpp") for word in kept):
        line = [program, *kept, *([] if is_fortran else ["-fdirectives-only"]), "-E", "-dD"]
        if (result := cached.run(plan, program, line, _without_the_systems)).status:
            return
        lines = result.printed
    else:
        lines = b'# 1 "%s"\n' % os.fsencode(source)
        if text and re.search(rb'(?m)^# \d+ "', text):
            lines += text  # the build has preprocessed it, and its marks lead to the user's file
    form = [word for word in arguments if re.fullmatch(r"-f(fixed|free)-(form|line-length-.*)", word)]
    content = ascii({"folder": os.getcwd(), "program": name, "form": form}).encode() + b"\n" + lines
    stem = f"{plan.folder}/preprocessed/{os.getpid()}-{digest(content)}"
    if text is not None:  # a build may delete a file that it made
        with open(f"{stem}.text", "wb") as file:
            file.write(text)
    with open(f"{stem}.i", "wb") as file:
        file.write(content)
