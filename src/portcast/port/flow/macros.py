"""The macros of a program's own files. They may name a variable where a statement's text does not."""

import re
from collections.abc import Iterable

from portcast.profiler.profile import SourceFile

NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


class Macros:
    def __init__(self, files: Iterable[SourceFile]) -> None:
        self.definitions: dict[str, set[str]] = {}  # what follows each name
        for text in (text for one in files for _, text in one.macros):
            if said := re.match(r"#define (\w+)(.*)", text, re.DOTALL):
                self.definitions.setdefault(said[1], set()).add(said[2])
        self._spellings: dict[str, set[str]] = {}
        for name in self.definitions:
            self._spellings.setdefault(name.lower(), set()).add(name)

    def __contains__(self, name: object) -> bool:
        return name in self.definitions

    def words_behind(self, names: Iterable[str], is_fortran: bool = False) -> set[str]:
        """All that the macros among these names may expand to, at any depth. Fortran's are in lower case."""
        found, waiting = set[str](), list(names)
        while waiting:
            name = waiting.pop()
            macros = self._spellings.get(name, ()) if is_fortran else [name]
            text = " ".join(one for macro in macros for one in self.definitions.get(macro, ()))
            new = set(re.findall(r"\w+", text.lower() if is_fortran else text)) - found
            found |= new
            waiting += new
        return found
