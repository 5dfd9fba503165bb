"""Reads what a user gives the check: runs, tolerances, patterns and a patch."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from portcast.errors import InputError, describe_invalid
from portcast.files import read_limited
from portcast.port.diffs import added_lines
from portcast.port.flags import COMPILERS, Compiler, title
from portcast.port.patch import IS_CONCURRENT, NEEDS_UNIFIED, MemoryMode, Model
from portcast.port.source.files import LARGEST_SOURCE_BYTES
from portcast.running.comparing.result import Tolerance

LARGEST_DIFF_BYTES = 64_000_000
_SENTINEL = rb"""(?:#\s*pragma\s+|_Pragma\s*\(\s*"\s*|[!c*]\$)"""
_DIRECTIVES: dict[Model, bytes] = {"openmp": rb"omp\s*target", "openacc": rb"acc\b"}


def split_runs(runs: Sequence[str]) -> list[list[str]]:
    try:
        commands = [shlex.split(run) for run in runs]
    except ValueError as error:
        raise InputError(f"a run to check cannot be split into words: {error}") from None
    if not all(commands):
        raise InputError("a run to check is empty: give the program and its arguments, as in './app 300'")
    return commands


def tolerance_of(relative: float | None, absolute: float | None) -> Tolerance:
    given = {"relative": relative, "absolute": absolute}
    try:
        return Tolerance(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"a tolerance is out of range ({describe_invalid(error)})") from None


def patterns(given: Sequence[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(one) for one in given]
    except re.error as error:
        raise InputError(
            f"--ignore takes a regular expression, and {error.pattern!r} is none: {error}"
        ) from None


def read_diff(path: Path) -> bytes:
    diff = read_limited(path, LARGEST_DIFF_BYTES, "Leave generated files out of it.")
    diff = diff.removeprefix(b"\xef\xbb\xbf")
    if not added_lines(diff):
        raise InputError(f"{path} holds no unified diff. Make one with `git diff` or `diff -u`.")
    return (
        diff
        if diff.endswith(b"\n")
        else diff + (b"\r\n" if diff.partition(b"\n")[0].endswith(b"\r") else b"\n")
    )


def _models(texts: Iterable[bytes]) -> list[Model]:
    text = b"\n".join(texts)
    return [name for name, words in _DIRECTIVES.items() if re.search(_SENTINEL + words, text, re.IGNORECASE)]


def memory_of(diff: bytes) -> MemoryMode:
    return "unified" if diff.partition(b"\n")[0].rstrip().endswith(NEEDS_UNIFIED.encode()) else "explicit"


def compiler_of(diff: bytes) -> Compiler | None:
    first = diff.partition(b"\n")[0].decode("latin-1")
    return next(
        (one for one in COMPILERS if first.startswith("# portcast") and f" for {title(one)}" in first), None
    )


def refuse_concurrent(diff: bytes) -> None:
    if re.match(rb"# portcast.*" + IS_CONCURRENT.encode(), diff):
        raise InputError(
            "the patch has `do concurrent`, which can be checked only beside its twin in OpenMP. "
            "Write it again with `portcast port --model concurrent`, and give that your --also runs."
        )


def model_of(diff: bytes, source: Path) -> Model:
    """By the lines that it adds, or else by the files that it changes."""
    added = added_lines(diff)
    files = (source / name for name in added if (source / name).is_file())
    found = _models(line for lines in added.values() for line in lines) or _models(
        read_limited(path, LARGEST_SOURCE_BYTES, "Name the model with --model.") for path in files
    )
    if len(found) != 1:
        has = (
            "both OpenMP target and OpenACC directives" if found else "no OpenMP target or OpenACC directive"
        )
        raise InputError(f"the patch has {has}. Name the kind to check with --model.")
    return found[0]
