"""Puts the function's name in place of a pointer that can lead to no other."""

from collections.abc import Iterable

from portcast.port.edits.calls import fit_lines
from portcast.port.edits.editor import Editor, Layer
from portcast.port.facts.code import Event
from portcast.port.flow.code import Listing
from portcast.port.kernel.checks import Checked
from portcast.port.kernel.pointer_calls import pointer_calls


def call_by_name(editor: Editor, listing: Listing, events: Iterable[Event], copies: Checked | None) -> None:
    """The calls that go to a copy for the device get its name from `redirect`."""
    known = listing.code.shared(pointer_calls, listing.function)
    own = {one.name for one in listing.function.variables if not one.is_public}
    for call in (one for one in events if one in known):
        statement, (callee, mentions, needs_declaration) = listing.statement_of[call.position], known[call]
        name = next(one.text for one in mentions[0] if one.is_name)
        is_redirected = copies and call in copies.calls
        if needs_declaration and not is_redirected:
            said = f"extern __typeof__(*{listing.source.spelling(mentions[0])}) {callee.name};"
        else:  # an unused variable would earn a warning
            said = f"(void)sizeof({name});" if name in own and statement.kind != "loop" else ""
        if said and not listing.function.is_fortran:
            editor.around([statement], [editor.indent(statement) + said], [], Layer.REGION)
        if not is_redirected:
            for one in mentions:
                editor.replace(one, callee.name)
            fit_lines(editor, [statement])
