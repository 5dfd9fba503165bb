"""Finds the build folders that a command names outside the program's tree."""

import os
import re
import shlex
from pathlib import Path

_MARKS = ("CMakeCache.txt", "build.ninja", "config.status", "compile_commands.json")
_OPTION = re.compile(r"^(-[BC]|--[\w-]+=)")


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # the shell will say what is wrong with it
        return []


def outside_build_folders(command: str, source: Path, start: Path) -> list[Path]:
    """Those that are set up already, and so name the user's tree, and those that are yet to be made."""
    found, words = dict[Path, None](), _words(command)
    for before, word in zip(["", *words], words, strict=False):
        path = Path(os.path.realpath(start / _OPTION.sub("", word)))
        path = path.parent if path.name == "compile_commands.json" else path
        if path.is_relative_to(source) or source.is_relative_to(path):
            continue
        # These two never raise, as Path's methods do for a word that is too long to be a name.
        is_set_up = any(os.path.isfile(path / mark) for mark in _MARKS)  # noqa: PTH113
        is_made = before in ("-B", "setup", "mkdir", "-p", "--build-dir") or word.startswith("-B")
        if is_set_up or (is_made and not os.path.lexists(path)):
            found[path] = None
    return [path for path in found if not any(other in found for other in path.parents)]
