"""gfortran takes no atomic update that adds a part of the same variable, as `c(i)%sum + c(i)%u(k)` does."""

import re
from itertools import count

from portcast.port.edits.editor import Editor, Layer
from portcast.port.source.statements import Statement, Tokens, occurrences, words


def name_the_target(editor: Editor, statement: Statement, target: Tokens, value: Tokens) -> None:
    """With an `associate`, if it needs one."""
    if editor.source.form == "c":
        return
    variable = editor.one_line(target).partition("(")[0].partition("%")[0].strip().lower()
    if len(re.findall(rf"(?<![\w%]){re.escape(variable)}\b", editor.one_line(value).lower())) < 2:
        return
    name = next(one for one in map("updated{}".format, count(1)) if one not in statement.names)
    indent = editor.indent(statement)
    opening = editor.statement_lines(indent, f"associate ({name} => {editor.one_line(target)})")
    editor.around([statement], opening, editor.statement_lines(indent, "end associate"), Layer.LOCALS)
    for one in (target, *occurrences(value, words(target), True)):
        editor.replace(one, name)
