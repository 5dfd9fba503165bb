"""What the user is told about a build's compilers."""

import os
import re
from pathlib import Path

from portcast.errors import InputError
from portcast.running.building.interceptor import Intercepted, families
from portcast.running.building.shim.plan import Note
from portcast.running.scratch import Scratch

_MOST_NAMED = 8
_PLACE = re.compile(r"(?m)^(?!In file| )([^\n:]+):(\d+):(?:\d+:)?(?: (?:fatal )?error: (.*)|$)")
_FORTRAN_ERROR = re.compile(r"(?m)^(?:Fatal )?Error: (.*)")


def some_of(names: list[str], separator: str = ", ") -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return separator.join(names[:_MOST_NAMED]) + more


def shown(scratch: Scratch, path: str) -> str:
    plain = Path(os.path.normpath(path))
    return scratch.shown(plain) if plain.is_relative_to(scratch.view) else str(plain)


def nothing_compiled(command: str, built: Intercepted) -> InputError:
    known = ", ".join(["GCC", *(family.name for family in families())])
    return InputError(
        f"the build `{command}` compiled nothing with a compiler that portcast knows ({known}). Give the "
        f"command that compiles the sources (`make -B` forces it), and check --source.{built.outcome.tail()}"
    )


def standing_in(built: Intercepted) -> str:
    dropped = dict.fromkeys(
        word for note in built.noted("other") for word in note["dropped"].split("\0") if word
    )
    without = f", without {some_of(list(dropped), ' ')}" if dropped else ""
    return f"  GCC stands in for {' and '.join(built.other_compilers)}{without}."


def first_error(scratch: Scratch, note: Note) -> str:
    """The place and the words of GCC's first error, or nothing if it is the linker's."""
    fortran = _FORTRAN_ERROR.search(note["errors"])
    places = list(_PLACE.finditer(note["errors"], 0, fortran.start() if fortran else len(note["errors"])))
    place = places[-1] if fortran and places else next((one for one in places if one[3]), None)
    if not place:
        return ""
    file = shown(scratch, str(Path(note["folder"], place[1])))
    words = (fortran[1] if fortran else place[3])[:200]
    return f"{file}:{place[2]} ({''.join(one if one.isprintable() else '?' for one in words)})"


def rejection(scratch: Scratch, built: Intercepted, why_needed: str) -> InputError | None:
    """If a build failed because GCC does not take what the user's own compiler does."""
    # A build may try out what its compiler takes, and then go on. So only the last failure can be the cause.
    for note in built.noted("failed")[-1:] if built.outcome.status else []:
        if error := first_error(scratch, note):
            remedy = "Change that line, or give GCC a version of its own under an `#if`."
            if re.search(r"module file|GNU Fortran module", error):
                remedy = "A module from outside the build must have been compiled by gfortran: load that one."
            return InputError(
                f"GCC, which stands in for {note['name']}, cannot compile {error}. {why_needed} {remedy}"
            )
    return None
