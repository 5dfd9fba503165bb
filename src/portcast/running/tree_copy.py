"""A copy of the user's tree to build and run in. Its large files are stand-ins: see guard/guard.h."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from portcast.errors import InputError
from portcast.profiler.profile.languages import COMPILED_FILE, FORTRAN_FILE

MOST_FILES = 200_000
MOST_BYTES = 20 << 30
LARGEST_COPIED_DATA_BYTES = 256 << 10  # a larger file that is no source is copied only if it is written
LARGEST_BUILD_FILE_BYTES = 64 << 20
STAND_IN = "/./."  # as in guard/view.c
_NOT_COPIED = {".git", ".hg", ".svn", ".snakemake", ".venv"}
_HEADER = re.compile(r".*\.(h|hh|hpp|hxx)", re.IGNORECASE)
_FORTRAN_DIRECTIVE = re.compile(rb"(?im)^([ \t]*(?:#[ \t]*define[ \t][^!\n]*)?!|[c*])\$omp")
_BUILD_FILE = re.compile(
    r"(GNU)?[Mm]ake.*|.*\.(mk|make|cmake|ninja|d|sh|rsp|la)|CMake(Cache|Lists)\.txt|link\.txt|config\.status"
    r"|compile_commands\.json"
)
# A precompiled header holds the paths of the user's tree, and is made again or done without. SCons and
# fpm go by the digests in the other files, and not by times, so with those they would compile nothing.
_LEFT_OUT = re.compile(r".*\.gch|cmake_pch\.h(xx)?\.pch|\.sconsign.*|.*\.o\.digest")


def relocate(text: str, moves: Mapping[str, str]) -> str:
    """Replace whole paths, or their leading folders. Build files may escape a space as make or ninja does."""
    spellings = {old.replace(" ", space): new for old, new in moves.items() for space in (" ", "\\ ", "$ ")}
    if not spellings:
        return text
    paths = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    pattern = rf"(?<![\w./-])(-[ILJBCS]|)({paths})(?![\w.+-])"
    return re.sub(pattern, lambda found: found[1] + spellings[found[2]], text)


def start_in(source: Path) -> Path:
    """Where commands run, relative to the tree: in the current folder, if that lies inside it."""
    here = Path.cwd()
    return here.relative_to(source) if here.is_relative_to(source) else Path()


def _is_copied(path: Path, is_outside: bool) -> bool:
    if is_outside and not os.access(path, os.W_OK):  # such as a system's library
        return False
    if not path.is_file():
        return path.is_dir() and path.name not in _NOT_COPIED and not path.is_relative_to("/proc")
    is_source = any(one.fullmatch(path.name) for one in (COMPILED_FILE, FORTRAN_FILE, _HEADER, _BUILD_FILE))
    return path.stat().st_size <= (LARGEST_BUILD_FILE_BYTES if is_source else LARGEST_COPIED_DATA_BYTES)


class _Listing:
    """What the copy holds, by paths relative to it. A link that leaves the tree is replaced by its target."""

    def __init__(self, source: Path, copy: Path, scratch: Path) -> None:
        self.originals: dict[Path, Path] = {}  # folders come before their contents
        self.links: dict[Path, str] = {}
        self._source, self._copy, self._scratch, self._bytes = source, copy, scratch, 0
        self._roots = {source: Path()}  # the tree, and what was brought in from outside it
        self._add_contents(source, Path(), "")

    def _add_contents(self, folder: Path, name: Path, link: str) -> None:
        for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else []:
            if path != self._scratch and not _LEFT_OUT.fullmatch(path.name):
                self._add(path, name / path.name, link)

    def _add(self, path: Path, name: Path, link: str) -> None:
        """`link` is the one by which `path` was reached, if it lies outside the tree."""
        if link or path.is_symlink():
            path = Path(os.path.realpath(path))
            root = next((one for one in (path, *path.parents) if one in self._roots), None)
            if root and self._roots[root] / path.relative_to(root) != name:
                self.links[name] = str(self._copy / self._roots[root] / path.relative_to(root))
                return
            link = link or str(name)
        if not _is_copied(path, bool(link)):
            if path.exists():  # a dangling link is left out, so that a build makes its file in the tree
                self.links[name] = f"{STAND_IN}{path}"
            return
        if link:
            self._roots[path] = name
        self.originals[name] = path
        self._bytes += path.stat().st_size
        if len(self.originals) > MOST_FILES or self._bytes > MOST_BYTES:
            raise InputError(
                f"{self._source} has over {MOST_FILES:,} files or {MOST_BYTES >> 30} GB"
                + (f", with what the link {link} leads to" if link else "")
                + ". That is too much to copy. Name the program's own folder with --source, and large "
                "inputs by their full paths."
            )
        if path.is_dir():
            self._add_contents(path, name, link)


def copy_for_build(source: Path, copy: Path, scratch: Path, copies: Mapping[Path, Path]) -> None:
    """Copy the tree so that any build tool compiles all of it again. `copies` are all that are made."""
    listing, moves = _Listing(source, copy, scratch), {str(old): str(new) for old, new in copies.items()}
    for name, path in listing.originals.items():
        target = copy / name
        if path.is_dir():
            target.mkdir()
        elif path.is_file():
            shutil.copy2(path, target)
            status = target.stat()
            target.chmod(status.st_mode | 0o200)
            if _BUILD_FILE.fullmatch(name.name):
                # An existing CMake build, for one, names the user's tree and would write into it.
                target.write_bytes(os.fsencode(relocate(os.fsdecode(target.read_bytes()), moves)))
                os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    for name, aim in listing.links.items():
        (copy / name).symlink_to(aim)
    for target in copy.rglob("*"):
        if COMPILED_FILE.fullmatch(target.name) and not target.is_symlink():
            target.touch()


def blank_fortran_directives(copy: Path) -> None:
    """Turn OpenMP directives into comments, so that their loops are compiled as written."""
    for path in copy.rglob("*"):
        is_included = path.suffix.lower() in (".h", ".fi")
        if (is_included or FORTRAN_FILE.fullmatch(path.name)) and path.is_file() and not path.is_symlink():
            text, count = _FORTRAN_DIRECTIVE.subn(rb"\1 omp", path.read_bytes())
            if count:
                path.unlink()  # it is a hard link
                path.write_bytes(text)


def link_all(folder: Path, copy: Path) -> None:
    """The guard copies a file that has several links before it is changed."""

    def link(path: str, target: str) -> None:
        try:
            os.link(path, target)
        except OSError:  # not every file system has hard links
            shutil.copy2(path, target)

    shutil.copytree(folder, copy, symlinks=True, copy_function=link)
