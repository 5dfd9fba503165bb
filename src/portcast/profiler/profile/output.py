"""Knows a stored profile from other files, so that `portcast profile` replaces nothing else."""

import json
import re

from portcast.outputs import OutputKind
from portcast.profiler.profile import FORMAT, Profile
from portcast.versioned import MOST_BYTES


def _objection(content: bytes) -> str:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        return "is not a whole profile"
    if type(fields["format"]) is int and fields["format"] > FORMAT:
        return f"has format {fields['format']}, newer than this release's {FORMAT}"
    if not fields.keys() >= {"cpu_seconds", "loops"}:
        return "exists and is not a profile"
    return "" if fields.keys() <= Profile.model_fields.keys() else "holds more than a profile, as advice does"


PROFILE_OUTPUT = OutputKind("a profile", re.compile(rb'\{\s*"format":\s*\d+,'), MOST_BYTES, _objection)
