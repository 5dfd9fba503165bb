"""A state of the scratch copy as a tree that stands alone, and the libraries that its programs need."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from portcast.errors import PortcastError
from portcast.port.remote.archives import ArchiveMembers, Symlink, is_kit
from portcast.running.scratch import Scratch
from portcast.running.tree_copy import STAND_IN

_NAMES_THIS_MACHINE = {"CMakeCache.txt", "CMakeFiles"}
# The C library and a GPU's driver must be those of the machine that runs the program.
_THE_MACHINES_OWN = re.compile(
    r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv|cuda|nvidia-.*|hsa-runtime64))\.so.*"
)
_MPI = re.compile(r"lib(mpi|open-(pal|rte)|pmix).*")
# What Open MPI 4 loads to run one process without its daemon.
_OPEN_MPI_PARTS = re.compile(
    r"mca_(allocator_.*|bml_r2|btl_self|coll_(basic|inter|libnbc|self)|errmgr_default_app|ess_singleton"
    r"|osc_sm|pmix_isolated|pml_ob1|reachable_weighted|schizo_(ompi|orte)"
    r"|shmem_mmap|state_app|topo_basic)\.so"
)
OPEN_MPI_FOLDER = "openmpi"


def tree_members(scratch: Scratch, state: Path, left_out: Collection[Path]) -> ArchiveMembers:
    """By their paths in the tree. The copy holds stand-ins for large files and for folders such as .git."""
    root, members = scratch.in_state(state, scratch.work), ArchiveMembers()
    for parent, folders, files in os.walk(root):
        names = [one for one in (*folders, *files) if one not in _NAMES_THIS_MACHINE]
        kept = [Path(parent, one) for one in names]
        kept = [one for one in kept if scratch.source / one.relative_to(root) not in left_out]
        folders[:] = [one.name for one in kept if one.name in folders]
        for path in kept:
            name = path.relative_to(root)
            aim = os.readlink(path) if path.is_symlink() else ""  # noqa: PTH115 (a Path drops the mark)
            if Path(aim).is_relative_to(scratch.work):
                members[str(name)] = Symlink(os.path.relpath(aim, scratch.work / name.parent))
            elif aim and not aim.startswith(STAND_IN):
                members[str(name)] = Symlink(aim)
            elif (path.is_file() and not is_kit(path)) or (path.is_dir() and not aim):
                members[str(name)] = path
    return members


def linked_files(members: ArchiveMembers) -> dict[str, Path]:
    """The executables and shared libraries."""

    def is_linked(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(rb"(?s)\x7fELF.{12}[\x02\x03]\0", file.read(18)))

    return {
        name: one
        for name, one in members.items()
        if isinstance(one, Path) and one.is_file() and is_linked(one)
    }


def _needed(files: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    for file in files:
        listed = subprocess.run(["ldd", str(file)], capture_output=True, check=False).stdout
        for name, path in re.findall(r"(?m)^\s*([^\s/]+) => (/.*) \(0x", os.fsdecode(listed)):
            if not _THE_MACHINES_OWN.fullmatch(name):
                yield name, Path(path)


def _open_mpi_parts() -> list[Path]:
    if not shutil.which("ompi_info"):
        return []
    said = subprocess.run(
        ["ompi_info", "--parsable", "--path", "pkglibdir"], capture_output=True, text=True, check=False
    )
    folder = Path(said.stdout.strip().split(":", 2)[-1])
    return [one for one in folder.glob("mca_*.so") if _OPEN_MPI_PARTS.fullmatch(one.name)]


def libraries(programs: Iterable[Path], plugin: str, is_launched: bool) -> dict[str, Path]:
    """With libgomp's plugin for the GPU. A launcher starts only programs that use its own MPI."""
    found = dict(_needed(programs))
    if gomp := found.get("libgomp.so.1"):
        found[plugin] = gomp.resolve().with_name(plugin)
        if not found[plugin].exists():
            raise PortcastError(f"{plugin} is not beside {gomp}, so the binaries could not reach a GPU.")
    if is_launched:
        return {name: path for name, path in found.items() if not _MPI.fullmatch(name)}
    if any(name.startswith("libopen-pal") for name in found):
        parts = _open_mpi_parts()
        found |= dict(_needed(parts)) | {f"{OPEN_MPI_FOLDER}/{one.name}": one for one in parts}
    return found
