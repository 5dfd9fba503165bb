"""Compiles the small C programs and libraries that builds and runs need, once, into the user's cache."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from portcast.errors import InputError, PortcastError

LIBRARY = ["-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-ldl", "-lm"]
_DRIVER = re.compile(r"(.+-linux-gnu-)?(gcc|cc|g\+\+|c\+\+|gfortran|f95|mpicc)(-[\d.]+)?")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "portcast"


def _compilers(build: str) -> Iterator[str]:
    """Programs that may compile C: the usual one, those that the user names, and the others on PATH."""
    named = " ".join(["gcc", build, *(os.environ.get(name, "") for name in ("CC", "CXX", "FC"))])
    for word in re.split(r"""[\s='"]+""", named):
        if _DRIVER.fullmatch(Path(word).name) and (found := shutil.which(word)):
            yield found
    for folder in filter(lambda folder: os.access(folder, os.R_OK), os.get_exec_path()):
        yield from (str(path) for path in Path(folder).glob("*") if _DRIVER.fullmatch(path.name))


def compiled(name: str, sources: Sequence[Path], flags: Sequence[str], build: str) -> Path:
    """`sources` include the headers. The user's `build` command may name the only compiler there is."""
    compiler = next(_compilers(build), None)
    if compiler is None:
        raise InputError("there is no C compiler on PATH. Install gcc, version 12 or newer.")
    identity = hashlib.sha256(
        repr((compiler, flags, os.uname().machine, os.confstr("CS_GNU_LIBC_VERSION"))).encode()
    )
    for path in sorted(sources):
        identity.update(path.read_bytes())
    made = cache_folder() / f"native-{identity.hexdigest()[:12]}" / name
    made.parent.mkdir(parents=True, exist_ok=True)
    with made.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made.exists():
            files = [word for path in sources if path.suffix == ".c" for word in ("-x", "c", str(path))]
            line = [compiler, "-O2", *files, *flags, "-o", str(made.with_name("partial"))]
            done = subprocess.run(line, capture_output=True, text=True, check=False)
            if done.returncode:
                raise PortcastError(f"{compiler} could not compile portcast's {name}.\n{done.stderr[-2000:]}")
            made.with_name("partial").rename(made)
    return made
