"""Names for the components of each element of a Fortran array of derived type."""

from portcast.port.flow.members import Members
from portcast.port.flow.scope import Named, VisibleNames


def counters_of(scope: VisibleNames, table: Named) -> list[str]:
    """One for each of its dimensions."""
    return scope.new_names("element", (table.descriptor or table.type).rank)


def component_of(scope: VisibleNames, table: Named, offset: int) -> Named | None:
    """The number or array at this offset in the element that the counters name."""
    kind, hidden = table.type.innermost, scope.listing.code.shared(Members).hidden
    text, here = f"{table.text}({', '.join(counters_of(scope, table))})", scope.listing.source.name
    if kind.kind != "record" or not (table.descriptor or table.type.kind == "array"):
        return None
    while kind.kind == "record":
        member = kind.member_at(offset)
        if not member or not member.name[:1].isalpha() or hidden.get(kind.tag, here) != here:
            return None
        text, kind, offset = f"{text}%{member.name}", member.type, offset - member.offset
    if kind.kind == "descriptor":
        return Named(text, kind.target, descriptor=kind) if not offset and kind.target.is_number else None
    return Named(text, kind) if kind.innermost.is_number else None
