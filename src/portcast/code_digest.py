"""A hash of the code that a script or module runs, found by following its imports."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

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


def files_behind(start: Path) -> list[Path]:
    """A Python file, and all of this package that it imports, at any depth and inside functions too."""
    found, waiting = set(), [start]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imports(path)
    for module, patterns in COMPANIONS.items():
        if PACKAGE / module in found:
            found |= {path for pattern in patterns for path in PACKAGE.glob(pattern) if path.is_file()}
    return sorted(found)


@cache
def code_digest(start: Path) -> str:
    """It changes with anything that could change what `start` writes, but not with Python's comments."""
    return hashlib.sha256(b"".join(sorted(map(_file_digest, files_behind(start))))).hexdigest()[:16]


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


@cache
def _parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes())


@cache
def _file_digest(path: Path) -> bytes:
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).digest()
    return hashlib.sha256(" ".join(meaning(_parsed(path), arithmetic_only=False)).encode()).digest()


@cache
def _imports(path: Path) -> list[Path]:
    return [file for name in _imported_names(_parsed(path)) if (file := _module_file(name))]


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
