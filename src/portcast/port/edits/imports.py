"""Adds `use` statements to Fortran procedures."""

import re

from portcast.port.edits.editor import Editor, Editors
from portcast.port.edits.locals import specification_indent
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.modules import Modules


def add_use(editor: Editor, listing: Listing, said: str) -> None:
    first, source = listing.root.children[0], listing.source
    has_heading = first.kind == "declaration" and bool(
        first.names & {"program", "subroutine", "function", "procedure"}
    )
    line = source.line_at(first.end - 1) + 1 if has_heading else source.line_of(first)
    editor.before_line(line, editor.statement_lines(specification_indent(editor, listing), said), (0, -4))


def import_variables(editors: Editors, code: Code) -> None:
    """Those of modules that the edits name, in procedures that did not."""
    for listing, uses in code.shared(Modules).imports.items():
        editor, root = editors.get(listing.source), listing.root
        edits = (one.new for one in editor.finish() if root.start <= one.start <= root.end) if editor else ()
        said = set(re.findall(r"\w+", " ".join(edits).lower()))
        for name in sorted(said & uses.keys()):
            add_use(editors[listing.source], listing, uses[name])
