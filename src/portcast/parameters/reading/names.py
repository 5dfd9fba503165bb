"""What a column's name suggests. A name is only evidence: `roles` weighs it against the values."""

import re
from enum import Enum, auto


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESOURCES = _set(
    "node rank proc process processor task thread core cpu gpu worker socket device pe np p ppn locale"
)
SETTINGS = RESOURCES | _set(
    "size n m k nx ny nz dim dimension length len width height depth level order degree block tile chunk "
    "batch unroll step timestep dt tol tolerance cap limit budget threshold element cell point particle body "
    "bodie atom dof unknown row col column vertice edge nnz resolution grid mesh radius stride client param "
    "parameter workload problem section"
)
TIMES = _set("time timing runtime walltime wall wallclock elapsed duration latency tempo tiempo temp zeit")
PHASES = _set(
    "compute comp computation calc comm communication io init setup assembly solve halo exchange wait sync "
    "read write transfer h2d d2h"
)
RATES = _set(
    "speedup efficiency eff throughput bandwidth bw flop gflop mflop tflop gop mop fps qps mlup glup fom "
    "performance perf gbp mbp score accuracy"
)
OTHER_RESULTS = _set(
    "energy joule power watt error err residual loss rss memory mem misse miss cycle instruction ipc "
    "checksum overhead utilization utilisation usage imbalance cost result ratio rate fraction percent pct "
    "temperature user sys system ideal amdahl gustafson"
)
STATISTICS = _set(
    "mean avg average median min max std stdev stddev sd var variance sem ci cv p50 p90 p95 p99"
)
TOTALS = _set("total tot overall wall walltime wallclock elapsed")
SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s", "usec", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanoseconds"), 1e-9),
    **dict.fromkeys(("mins", "minutes"), 60.0),
    **dict.fromkeys(("hours", "hrs"), 3600.0),
}
IDENTIFIERS = _set("id jobid runid job index idx pid uuid timestamp date datetime seed unnamed")
COUNTERS = _set("run rep repeat repetition replicate trial iter iteration sample round attempt epoch")
OUTCOMES = _set("status state outcome success ok passed correct correctness valid verified verification")
REMARKS = _set("note comment error message converged checksum nodelist")

_KNOWN = (
    SETTINGS | TIMES | PHASES | RATES | OTHER_RESULTS | STATISTICS | TOTALS | IDENTIFIERS | REMARKS | OUTCOMES
)
_WORD = re.compile(r"[hd]2[hd]|\bp\d\d|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")
_QUALIFIERS = _set("per for with at on vs")


class NameHint(Enum):
    NONE = auto()
    SETTING = auto()
    RESULT = auto()


def words(name: str) -> list[str]:
    """In lower case. A known word loses its plural, and a count its prefix, as in nprocs and numthreads."""
    name = re.sub(r"(?i)speed[-_ ]?up", "_speedup_", name)
    name = re.sub(r"(?i)flop", "flop", name) if re.search(r"[GMT]F(?i:lop)", name) else name
    return [_stem(word.lower()) for word in _WORD.findall(re.sub(r"[GMT](?=flop)", "_g", name))]


def _stem(word: str) -> str:
    for stem in (word, word.removesuffix("s"), word.removesuffix("es")):
        if stem in _KNOWN and word not in SECONDS_IN:
            return stem
    endings = (
        known for known in (*SETTINGS, "time") if len(known) > 3 or known in RESOURCES - {"p", "pe", "np"}
    )
    found = [known for known in endings if word.endswith((known, f"{known}s", f"{known}es"))]
    return max(found, key=len, default=word)


def without_unit(name: str) -> str:
    return _UNIT.sub("", name) or name


def hint(name: str) -> NameHint:
    """The last telling word decides, as in time_steps and step_time. What follows "per" does not count."""
    every = words(name)
    if "%" in name or is_rate(name) or (len(every) > 1 and every[-1] in SECONDS_IN):
        return NameHint.RESULT
    if every[-2:] == ["learning", "rate"]:
        return NameHint.SETTING
    head = words(without_unit(name).partition("/")[0])
    head = head[: next((i for i, word in enumerate(head) if word in _QUALIFIERS), None)]
    if head[:1] and head[0] in ("t", "time") and len(head) > 1 and head[-1] not in ("step", "limit"):
        return NameHint.RESULT
    for word in reversed(head):
        if word in TIMES | PHASES | OTHER_RESULTS or (word in SECONDS_IN and word not in ("s", "ns")):
            return NameHint.RESULT
        if word in SETTINGS:
            return NameHint.SETTING
    return NameHint.RESULT if (STATISTICS | TOTALS) & set(head) else NameHint.NONE


def is_rate(name: str) -> bool:
    """Whether more of it is usually better."""
    each_second = re.search(r"(?i)(/|(?<![a-z])per[_ ]?)(\w+_)?(s|sec|second)\b", name)
    return bool(RATES & set(words(name))) or bool(each_second and not TIMES & set(words(name)))


def is_surely_a_rate(name: str) -> bool:
    """Not `bandwidth_time`, `errors/s` or `score`, of which less may be better."""
    every = words(name)
    is_timed = seconds_in(name) is not None and "/" not in name and "per" not in every
    doubtful = (TIMES | OTHER_RESULTS | {"score", "performance", "perf"}) - {"rate", "memory", "mem"}
    return is_rate(name) and not is_timed and doubtful.isdisjoint(every)


def is_resource(name: str) -> bool:
    telling = [word for word in words(re.split(r"(?i)/|[_ ]per[_ ]", name)[0]) if word in SETTINGS]
    return hint(name) is NameHint.SETTING and bool(telling) and telling[-1] in RESOURCES


def is_identifier(name: str) -> bool:
    every = words(name)
    return bool(every) and every[-1] in IDENTIFIERS


def is_counter(name: str) -> bool:
    """As `run` or `trial_no`. `runs` and `num_trials` are counts that somebody chose."""
    every = words(name)
    return bool(every) and every[0] in COUNTERS and set(every[1:]) <= _set("no nr num number id index idx")


def seconds_in(name: str) -> float | None:
    """The unit of time that ends the name, if one does."""
    every = words(name)
    return SECONDS_IN.get(every[-1]) if every else None


def identifier(name: str) -> str:
    """A column's name in a constraint."""
    return re.sub(r"\W+", "_", name).strip("_") if not name.isidentifier() else name
