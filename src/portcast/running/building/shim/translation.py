"""Turns another compiler's arguments into GCC's, by the table in ../compilers.yaml."""

import os
import re

from portcast.running.building.shim.journal import read
from portcast.running.building.shim.plan import Family

_MOST_NESTED_FILES = 20


class Option:
    """An option with its value, or a file. `gcc` is what it means to GCC, and is None if it is unknown."""

    def __init__(self, words: list[str], gcc: list[str] | None) -> None:
        self.words, self.gcc = words, gcc

    @property
    def file(self) -> str:
        return "" if self.words[0].startswith(("-", "@")) else self.words[0]


def expanded(arguments: list[str], depth: int = 0) -> list[str]:
    """With the words of each response file in its place."""
    words = []
    for word in arguments:
        if word.startswith("@") and os.path.isfile(word[1:]) and depth < _MOST_NESTED_FILES:
            import shlex

            words += expanded(shlex.split(os.fsdecode(read(word[1:]))), depth + 1)
        else:
            words.append(word)
    return words


def _by_table(family: Family, words: list[str]) -> Option | None:
    """`words` are the next two. A pattern is compiled only if its plain start fits, since most do not."""
    for pattern, meaning in family.options.items():
        start = re.match(r"(?:[\w,=-](?![?*]))*", pattern)
        if not start or not words[0].startswith(start[0]):
            continue
        taken = words[: 1 + pattern.count(" ")]
        # A zero byte parts the two, since a value may itself hold a space.
        if found := re.fullmatch(pattern.replace(" ", "\0"), "\0".join(taken), re.DOTALL):
            return Option(taken, taken if meaning == "same" else list(map(found.expand, meaning.split())))
    return None


def options_of(family: Family, arguments: list[str]) -> list[Option]:
    options: list[Option] = []
    at = 0
    while at < len(arguments):
        word = arguments[at]
        option = _by_table(family, arguments[at : at + 2])
        if not option and (word == "-" or (word[:1] != "-" and os.path.isfile(word))):
            option = Option([word], [word])
        if not option and word[:1] != "-" and options and options[-1].gcc is None:
            options[-1].words.append(word)  # the value of an option that is not in the table
            at += 1
            continue
        options.append(option := option or Option([word], None))
        at += len(option.words)
    return options


def for_gcc(options: list[Option]) -> list[str]:
    return [word for option in options for word in option.gcc or []]
