"""Fortran's modules: which of their variables a procedure could name, with one more `use`."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from portcast.port.facts.types import Variable
from portcast.port.flow.code import Code, Listing
from portcast.port.source.files import Source
from portcast.port.source.fortran_lines import LogicalLine
from portcast.port.source.fortran_statements import TYPE, FortranFile, shape
from portcast.port.source.statements import outer

_LONGEST_NAME = 63
_USE = re.compile(r"use(?:(?:,non_intrinsic)?::)?(\w+)(,.*)?")


@dataclass
class _Module:
    source: Source
    first_line: int
    is_private: bool = False  # by default
    access: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # all in its specification part, and of its procedures

    def exports(self, name: str) -> bool:
        return (
            name in self.names
            and self.access.get(name, "private" if self.is_private else "public") == "public"
        )

    def declare(self, line: LogicalLine) -> None:
        said = [line.tokens[at].text for at in outer(line.tokens)]
        self.names.update(said)
        self.is_private |= said == ["private"]
        start = said.index("::") if "::" in said else 1
        for access in {"public", "private"}.intersection(said[:start]):
            listed = zip(said[start:], [",", *said[start:]], strict=False)
            self.access |= {name: access for name, before in listed if before in (",", "::")}


class Modules:
    """`imports` has the statements for the names that have been given out. A patch adds those it needs."""

    def __init__(self, code: Code) -> None:
        self.imports: dict[Listing, dict[str, str]] = defaultdict(dict)
        self._modules: dict[str, _Module] = {}
        self._used: dict[Source, set[str]] = defaultdict(set)
        self.name_in, self._compiled_before = cache(self._name_in), cache(self._needed_by)
        files = (one.file for one in code.sources.records.values() if one.language == "fortran" and one.file)
        for source in filter(None, map(code.sources.get, files)):
            self._read(source)
        every = (one for unit in code.linker.units for one in unit.variables)
        self._variables = {one.name for one in every if "_MOD_" in one.symbol and one.is_public}
        self._declared = Counter(name for one in self._modules.values() for name in one.names)

    def _read(self, source: Source) -> None:
        module, is_in_type, has_procedures = None, False, False
        for line in source.parsed.lines if isinstance(source.parsed, FortranFile) else ():
            said, texts = shape(line.tokens), [one.text for one in line.tokens]
            if texts[:1] == ["use"] and (used := _USE.fullmatch(line.words)):
                self._used[source].update([] if line.is_conditional else [used[1]])
            elif len(texts) == 2 and texts[0] == "module":
                module = self._modules[texts[1]] = _Module(source, line.first_line)
                has_procedures = False
            elif said.startswith("endmodule") or (said == "end" and not has_procedures):
                module = None
            elif is_in_type or TYPE.fullmatch(said):
                is_in_type = not said.startswith("endtype")
            elif module and has_procedures:
                pairs = pairwise(texts)
                module.names.update(name for word, name in pairs if word in ("function", "subroutine"))
            elif module:
                module.declare(line)
                has_procedures = said == "contains"

    def _needed_by(self, source: Source) -> set[str]:
        """The modules that any build must compile before this file."""
        found, waiting = set[str](), list(self._used[source])
        while waiting:
            if (name := waiting.pop()) not in found and name in self._modules:
                found.add(name)
                its = self._modules[name].source
                waiting += {
                    *self._used[its],
                    *(k for k, v in self._modules.items() if v.source is its),
                } - found
        return found

    def has_variable(self, name: str) -> bool:
        return name in self._variables

    def _name_in(self, listing: Listing, variable: Variable) -> str | None:
        """For a variable that the procedure does not name itself."""
        parts = re.fullmatch(r"__(\w+)_MOD_(\w+)", variable.symbol)
        module = self._modules.get(parts[1]) if parts else None
        if not parts or not module or not module.exports(name := parts[2]):
            return None
        source, root = listing.source, listing.root
        line = source.line_of(root)
        if module.source is source:
            starts = [one.first_line for one in self._modules.values() if one.source is source]
            is_inside = listing.function.symbol.startswith(f"__{parts[1]}_MOD_") or (
                not listing.function.is_public
                and listing.function.symbol != "MAIN__"
                and max((one for one in starts if one < line), default=0) == module.first_line
            )
            if is_inside or module.first_line > line:
                return None
        elif parts[1] not in self._compiled_before(source):
            return None
        has_unseen_names = root.tokens[-1].text == "contains" or "include" in root.names
        if self._declared[name] == 1 and name not in listing.plain_names and not has_unseen_names:
            self.imports[listing][name] = f"use {parts[1]}, only: {name}"
            return name
        other = f"{name}_of_{parts[1]}"
        if len(other) > _LONGEST_NAME or other in listing.plain_names:
            return None
        # A new name would take the old one away from a `use` of the whole module.
        is_whole = any(
            [it.text for it in one.tokens] in (["use", parts[1]], ["use", "::", parts[1]])
            for one in root.children
        )
        self.imports[listing][other] = (
            f"use {parts[1]}, only: {f'{name}, ' if is_whole else ''}{other} => {name}"
        )
        return other
