"""A hash of the code that a script or module runs, found by following its imports."""

import ast
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parent
# The files other than Python that a module compiles, runs or fills in.
COMPANIONS = {
    "devices/presence.py": ["devices/*.sh"],
    "measure/kit.py": ["measure/runner/*"],
    "measure/scheduler.py": ["measure/cancel.sh"],
    "port/check/workspace.py": ["port/check/native/*", "port/check/native/*/*"],
    "port/facts/program.py": ["port/facts/survey/*"],
    "port/libraries/algebra_code.py": ["port/libraries/device_calls.yaml"],
    "port/libraries/support.py": ["port/libraries/native/*"],
    "port/remote/kit.py": ["port/remote/runner/*"],
    "profiler/gcc/toolchain.py": ["profiler/gcc/plugin/*", "profiler/runtime/*", "profiler/sampler/*"],
    "running/building/interceptor.py": ["running/building/native/*", "running/building/compilers.yaml"],
    "running/scratch.py": ["running/guard/*", "running/preloaded/*"],
    "report/pages.py": ["report/templates/*"],
}


class _Reading(NamedTuple):
    """What parsing a Python file gave. It holds for as long as `key` does."""

    key: str
    digest: str
    imported: list[str]


class CodeDigests:
    """Parsing the package takes seconds, so the file `memo` keeps the results for the next run."""

    def __init__(self, memo: Path | None = None) -> None:
        self._memo, self._is_saved = memo, True
        self._reader = hashlib.sha256(sys.version.encode() + Path(__file__).read_bytes()).digest()
        self._readings: dict[str, _Reading] = {}
        with suppress(OSError, ValueError, TypeError):
            entries = json.loads(memo.read_bytes()) if memo else []
            self._readings = {path: _Reading(*fields) for path, fields in entries}
        self._read = cache(self._read_now)
        self.of = cache(self._digest_now)

    def files_behind(self, start: Path) -> list[Path]:
        """A Python file, and all of this package that it imports, at any depth and inside functions too."""
        found, waiting = set(), [start]
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += filter(None, map(_module_file, self._read(path).imported))
        for module, patterns in COMPANIONS.items():
            if PACKAGE / module in found:
                found |= {path for pattern in patterns for path in PACKAGE.glob(pattern) if path.is_file()}
        return sorted(found)

    def _digest_now(self, start: Path) -> str:
        """It changes with anything that could change what `start` writes, but not with Python's comments."""
        digests = sorted(self._read(path).digest for path in self.files_behind(start))
        self._save()
        return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]

    def _read_now(self, path: Path) -> _Reading:
        content = path.read_bytes()
        if path.suffix != ".py":
            return _Reading("", hashlib.sha256(content).hexdigest(), [])
        key = hashlib.sha256(self._reader + content).hexdigest()
        if (known := self._readings.get(str(path))) and known.key == key:
            return known
        module = ast.parse(content)
        digest = hashlib.sha256(" ".join(meaning(module, arithmetic_only=False)).encode()).hexdigest()
        own = [name for name in _imported_names(module) if name.startswith(PACKAGE.name)]
        self._readings[str(path)], self._is_saved = _Reading(key, digest, own), False
        return self._readings[str(path)]

    def _save(self) -> None:
        """In one step, since the jobs of a cluster read it too. A read-only folder costs only time."""
        if self._memo and not self._is_saved:
            partial = self._memo.with_suffix(f".{os.urandom(6).hex()}")
            with suppress(OSError):
                partial.write_text(json.dumps(list(self._readings.items())))
                partial.replace(self._memo)
            self._is_saved = True


files_behind = CodeDigests().files_behind


def meaning(module: ast.AST, *, arithmetic_only: bool) -> list[str]:
    """Python without its comments, docstrings and layout. The arithmetic also lacks f-strings and types."""
    words = []
    waiting = [module]
    while waiting:
        node = waiting.pop()
        docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if docstring or (arithmetic_only and isinstance(node, ast.JoinedStr | ast.Import | ast.ImportFrom)):
            continue
        values = [value for _, value in ast.iter_fields(node) if isinstance(value, str | int | float)]
        words.append(f"{type(node).__name__}{values}")
        types = (getattr(node, "annotation", None), getattr(node, "returns", None)) if arithmetic_only else ()
        waiting += [child for child in ast.iter_child_nodes(node) if child not in types]
    return words


def _imported_names(node: ast.AST) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            yield from (f"{child.module}.{alias.name}" for alias in child.names)
        elif not isinstance(child, ast.expr):
            yield from _imported_names(child)


@cache
def _module_file(name: str) -> Path | None:
    """The file of a dotted name, or else of the module that defines its last part."""
    package, *parts = name.split(".")
    if package != PACKAGE.name:
        return None
    stems = (PACKAGE.joinpath(*parts), PACKAGE.joinpath(*parts[:-1]))
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return next(filter(Path.is_file, files), None)
