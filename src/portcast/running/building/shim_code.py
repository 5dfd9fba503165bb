"""Writes the shim as one compiled file, so that no start of it has to find and compile its modules."""

import importlib.util
import marshal
from functools import cache
from pathlib import Path
from types import CodeType

from portcast.running.building import shim
from portcast.running.building.shim import (
    cached,
    commands,
    gcc,
    journal,
    main,
    others,
    plan,
    sources,
    translation,
)

# Each imports only those before it.
_MODULES = (plan, commands, journal, cached, sources, gcc, translation, others, main)
_START = """
import marshal, sys
package = sys.modules[{package!a}] = type(sys)({package!a})
for name, code in marshal.loads({modules!a}):
    module = sys.modules[name] = type(sys)(name)
    setattr(package, name.rpartition(".")[2], module)
    exec(code, vars(module))
sys.exit(module.main({folder!a}))
"""


@cache
def _compiled(path: str) -> CodeType:
    return compile(Path(path).read_bytes(), path, "exec")


def write_shim(folder: Path) -> Path:
    modules = [(one.__name__, _compiled(str(one.__file__))) for one in _MODULES]
    start = _START.format(package=shim.__name__, modules=marshal.dumps(modules), folder=str(folder))
    header = importlib.util.MAGIC_NUMBER + bytes(12)  # as in PEP 552, without a source file to compare with
    (path := folder / "start.pyc").write_bytes(header + marshal.dumps(compile(start, "shim", "exec")))
    return path
