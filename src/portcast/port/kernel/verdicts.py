"""What the profile, and the user's own directives, say of one loop."""

import re

from portcast.port.kernel.automatics import automatics_of
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import Roles
from portcast.port.kernel.scans import LIBRARY
from portcast.port.kernel.threads import constructs_around
from portcast.port.refusal import RefusalError
from portcast.port.source.concurrent import concurrent_parts, is_concurrent
from portcast.profiler.profile import Clauses, ClauseVariable, Loop

_SYMBOLS = {"+": "sum", "-": "sum", "*": "product", "min": "minimum", "max": "maximum"}


def stem(name: str) -> str:
    """Without subscripts, stars and blanks, and with one mark between members."""
    while (shorter := re.sub(r"\[[^\[\]]*\]|(?<=\w)\([^()]*\)", "", name)) != name:
        name = shorter
    return re.sub(r"->|%", ".", re.sub(r"[*()\s]", "", name)).removeprefix("this.")


def cleared(loop: Loop) -> Clauses:
    """The loop's clauses, if directives have a word for each."""
    clauses = loop.clauses
    if loop.host_only:
        raise RefusalError(loop.host_only, "Allocate its memory before the loop.")
    scans = clauses.scan if clauses else []
    is_plain = len(scans) == 1 and scans[0].operator == "sum" and not scans[0].is_array
    if (loop.verdict == "scan" or scans) and not (is_plain and scans[0].name.isidentifier()):
        raise RefusalError("it is a scan, and not of one plain variable's sum", LIBRARY)
    if loop.verdict not in ("parallel", "reduction", "scan") or clauses is None:
        raise RefusalError(f"under some caller its verdict is {loop.verdict}: {loop.evidence}")
    return clauses


class Clearance:
    """A `RefusalError` says that the loop is not cleared."""

    def __init__(self, body: Body) -> None:
        observed = body.observed
        self.records = (
            observed.outer_nests(body.listing, body.statement, len(concurrent_parts(body.statement)[0]))
            if is_concurrent(body.statement)
            else observed.records(body.listing, body.statement)
        )
        self.records = list(map(body.asides.without, self.records))
        self.is_assumed = any(
            one in observed.assumed for one in observed.places(body.listing, body.statement)
        )
        if not self.records:
            raise RefusalError(f"the loop at {body.listing.where(body.statement)} is not in the profile")
        self._clauses = (
            [one.clauses or Clauses() for one in self.records]
            if self.is_assumed
            else list(map(cleared, self.records))
        )
        # A region's clauses make a variable each thread's own, which is each iteration's only in a shared
        # loop.
        own = [one for one in body.statement.directives if one.is_on_a_loop and not one.is_end]
        own += (
            [one for one in constructs_around(body.listing, body.statement) if not one.is_on_a_loop]
            if own
            else []
        )
        self.starting = {name for one in own for name in one.listed("firstprivate")}
        self.declared = self.starting | {name for one in own for name in one.listed("private")}
        self.private = self.declared | {
            one.name.partition(".")[0].partition("%")[0] for one in self._all("private", "last_value")
        }
        # An iteration may read what these held before the loop, which a private copy would lose.
        self.doubted = {one.name for one in self._all("first_private") if not one.only_kept}
        self.doubted |= {re.split("[.%]", one)[0] for one in self.doubted}
        self.doubted -= self.declared - self.starting
        self.private_arrays = {
            stem(one.name) for one in self._all("private", "last_value") if one.is_array
        } - self.doubted
        self.scans = {one.name for one in self._all("scan")}
        self.counters = {one.name for one in self._all("induction")}
        self.kept = {stem(one.name) for one in self._all("last_value")}
        self.reductions = {stem(one.name): one.operator for one in self._all("reduction")}
        self.atomic = {stem(one.name): one.operator for one in self._all("atomic")}
        self.atomic_lines = {(stem(one.name), one.line) for one in self._all("atomic")}
        self.listed = {
            stem(one.name) for one in self._all("private", "first_private", "last_value", "reduction")
        }
        for symbol, names in (
            pair
            for one in body.statement.directives
            for pair in re.findall(r"reduction\s*\(\s*(\S+?)\s*:([^)]*)", one.words)
        ):
            self.reductions |= {
                name.strip(): _SYMBOLS[symbol] for name in names.split(",") if symbol in _SYMBOLS
            }

    def _all(self, *roles: str) -> list[ClauseVariable]:
        return [one for clauses in self._clauses for role in roles for one in getattr(clauses, role)]

    def operator(self, name: str) -> str:
        found = self.reductions.get(stem(name), "")
        if found == "position":
            raise RefusalError(
                f"`{name}` keeps the position of a minimum or a maximum",
                "Use plain local variables for both.",
            )
        return found

    def check_all_are_served(self, roles: Roles, body: Body) -> None:
        """Whatever the profile has seen iterations share must have been given a role."""
        served = {*roles.private, *roles.reductions, *roles.flags, *(one.text for one in roles.restored)}
        served |= {stem(one.named.text) for one in roles.sums} | {one.name for one in roles.struct_sums}
        served |= {one.name for one in body.function.variables if one.name and body.declares(one)}
        served |= {stem(one.named.container or one.named.text) for one in roles.scratch}
        served |= {one.name for it in body.routines for one in body.code.shared(automatics_of, it).arrays}
        served |= {one.name for one in body.automatics.arrays}
        listed = self._all("private", "first_private", "last_value", "reduction")
        flags = {stem(body.listing.source.spelling(one.tokens).partition("=")[0]) for one in roles.atomics}
        if self.scans - {roles.scan.name if roles.scan else ""}:
            raise RefusalError("it is a scan, and not of one plain variable's sum", LIBRARY)
        for one in listed:
            name = stem(one.name)
            known = body.scope.variables.get(name)
            is_struct = (
                known
                and known.type.kind == "record"
                and any(
                    it.writes and it.path.root.variable is known and not any(it.path.loads())
                    for it in body.shared
                )
            )
            is_plain = known and (
                known.type.is_number
                or (
                    known.is_register
                    and not one.is_array
                    and known.type.is_pointer
                    and body.function.is_fortran
                )
            )
            if not (
                name in served
                or (name in flags and not one.is_array)
                or name.partition(".")[0] in served
                or is_plain
                or (name.isidentifier() and not (one.is_array or one.in_callee or is_struct))
            ):
                what = f"`{one.name}`" if one.name else f"the memory that line {one.line} changes"
                raise RefusalError(
                    f"each thread needs a copy of {what}, which no clause can make",
                    "Declare it inside the loop.",
                )
        is_explained = any(one.in_callee or one.is_array for one in listed)  # and each has been served
        if not self.is_assumed and not is_explained and not all(one.complete for one in self._clauses):
            raise RefusalError(f"no clause can say all that its variables need: {self.records[0].evidence}")
