"""Reads the large static locals that the plugin found (see plugin/static_locals.h)."""

import json
from pathlib import Path

from portcast.profiler.analysis.sources import source_name
from portcast.profiler.profile import StaticLocal


def static_locals(facts: Path, tree: Path) -> list[StaticLocal]:
    """Each is listed once, however often the build compiled its file."""
    found: dict[tuple[str, int, str, int, str], StaticLocal] = {}
    for line in sorted(line for path in facts.glob("*.locals") for line in path.read_bytes().splitlines()):
        one = StaticLocal(**json.loads(line.decode(errors="replace")))
        one.file, one.procedure_file = source_name(one.file, tree), source_name(one.procedure_file, tree)
        found[one.procedure_file, one.procedure_line, one.file, one.line, one.name] = one
    return [found[key] for key in sorted(found)]
