"""The language of a source file, by the suffixes that GCC's driver knows."""

import hashlib
import re
from collections.abc import Sequence

_FORTRAN_SUFFIX = r"f|for|ftn|fpp|f77|f9[05]|f0[38]"
FORTRAN_FILE = re.compile(rf".*\.({_FORTRAN_SUFFIX}|inc|fh)", re.IGNORECASE)  # included files too
COMPILED_FILE = re.compile(rf".*\.(c|cc|cp|cpp|cxx|c\+\+|{_FORTRAN_SUFFIX})", re.IGNORECASE)
_FIXED_SUFFIXES = (".f", ".for", ".ftn", ".fpp")
_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_C_REMARK = re.compile(rb"(?s)(%s)|//[^\n]*|/\*.*?\*/" % _STRING)
_FREE_REMARK = re.compile(rb"""("[^"\n]*"|'[^'\n]*')|!(?!\$ )[^\n]*""")
_FIXED_REMARK = re.compile(rb"""(?m)^[cC*!](?!\$ )[^\n]*|("[^"\n]*"|'[^'\n]*'|^ {5}!)|!(?!\$ )[^\n]*""")


def is_fixed_form(file: str, options: Sequence[str]) -> bool:
    """From a Fortran file's name and gfortran's options."""
    forms = [one for one in options if one in ("-ffixed-form", "-ffree-form")]
    return forms[-1] == "-ffixed-form" if forms else file.lower().endswith(_FIXED_SUFFIXES)


def code_of(content: bytes, file: str, options: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """A digest of a file's code, which comments and blanks do not change, and the stretches of its lines."""
    remark = _FIXED_REMARK if is_fixed_form(file, options) else _FREE_REMARK
    remark = remark if FORTRAN_FILE.fullmatch(file) else _C_REMARK
    lines = remark.sub(lambda found: found[1] or b"\n" * found[0].count(b"\n"), content).split(b"\n")
    digest, stretches = hashlib.sha256(), list[tuple[int, int]]()
    for number, line in enumerate(lines, 1):
        if code := b"".join(line.split()):
            digest.update(code + b"\n")
            goes_on = stretches and stretches[-1][1] == number - 1
            stretches.append((stretches.pop()[0] if goes_on else number, number))
    return digest.hexdigest(), stretches
