"""Writes the local variables that stand in for sums which no clause can name."""

from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.facts.types import Type
from portcast.port.kernel.kernel import StructSum, Sum
from portcast.port.refusal import RefusalError
from portcast.port.source.files import SourceForm

_SYMBOLS = {"sum": "+", "product": "*", "minimum": "min", "maximum": "max"}
_BITS = {"and": ("&", "iand"), "or": ("|", "ior"), "xor": ("^", "ieor")}


def symbol_of(name: str, operator: str, kind: Type, form: SourceForm) -> str:
    if operator in _SYMBOLS and (
        kind.kind in ("integer", "real") or (kind.kind == "complex" and form != "c")
    ):
        return _SYMBOLS[operator]
    if operator in _BITS and kind.kind == "integer":
        return _BITS[operator][form != "c"]
    if operator in ("and", "or") and kind.kind == "logical":
        return {"and": "&&", "or": "||"}[operator] if form == "c" else f".{operator}."
    raise RefusalError(f"no reduction clause takes the {operator} in `{name}`", "Reduce into plain numbers.")


def add_sum(own: Locals, total: Sum, kind: str, form: SourceForm) -> dict[str, str]:
    """A sum is stored only if the loop has added to it, since its place may not exist otherwise."""
    text, end = (
        own.renamed(total.named.text) if own.is_inside_a_kernel else total.named.text,
        ";" if form == "c" else "",
    )
    name = own.new_name(text, "sum" if total.operator == "sum" else "so_far")
    if total.operator == "sum":
        own.variable(name, kind if kind != "auto" else f"decltype({text} + 0)", "0")
        own.last.append(
            f"if ({name} != 0) {text} += {name};"
            if form == "c"
            else f"if ({name} /= 0) {text} = {text} + {name}"
        )
    else:
        own.variable(name, kind, text)
        own.last.append(f"{text} = {name}{end}")
    for one in total.mentions:
        own.editor.replace(one, name)
    return {name: symbol_of(text, total.operator, total.named.type, form)}


def add_struct_sum(own: Locals, struct: StructSum) -> dict[str, str]:
    """Each statement adds to a struct of its own, whose members then go to the sums."""
    if own.is_fortran:
        return _add_derived_sum(own, struct)
    editor, name = own.editor, struct.name
    sums = {member: own.new_name(f"{name}_{member}", "sum") for member, _ in struct.members}
    kind = own.new_name(f"{name}_type", "type")
    own.declare([f"typedef __typeof__({name}) {kind};"])
    form = (
        "{0}.{1}"
        if not struct.is_complex
        else "{0}.{1}()"
        if struct.members[0][1].is_library
        else "__{1}__ {0}"
    )
    parts = {total: form.format(name, member) for member, total in sums.items()}
    for total, part in parts.items():
        own.variable(total, f"__typeof__({part})", "0")
    if form.endswith("()"):
        own.last.append(f"{name} += {kind}({', '.join(parts)});")
    else:
        own.last += [f"{part} += {total};" for total, part in parts.items()]
    start = (
        [f"{kind} {name} = 0;"]
        if struct.is_complex
        else [f"{kind} {name}{{}};", f"{' = '.join(parts.values())} = 0;"]
    )
    for one in struct.statements:
        indent = editor.indent(one)
        added = [f"{total} += {part};" for total, part in parts.items()]
        before, after = ([indent + row for row in rows] for rows in (["{", *start], [*added, "}"]))
        editor.around([one], before, after, Layer.LOCALS, is_one=True)
    return dict.fromkeys(parts, "+")


def _add_derived_sum(own: Locals, struct: StructSum) -> dict[str, str]:
    """Where the operator must be called, the variable is private, and is cleared before each statement."""
    editor, symbols, cleared, sums = own.editor, {}, [], {}
    for member, kind in struct.members:
        part, is_flag = f"{struct.name}%{member}", kind.kind == "logical"
        total = own.variable(own.new_name(f"{struct.name}_{member}", "sum"), kind.name, part)
        own.last.append(f"{part} = {total}")
        symbols[total] = ".or." if is_flag else "+"
        cleared.append(f"{part} = {'.false.' if is_flag else 0}")
        sums[total] = member
    for one in struct.statements:
        term = editor.one_line(one.tokens[4:]) if struct.is_by_member else struct.name
        added = [f"{total} = {total} {symbols[total]} {term}%{member}" for total, member in sums.items()]
        if struct.is_by_member:
            editor.replace(one.tokens, added.pop())
        before, after = (
            [it for row in rows for it in editor.statement_lines(editor.indent(one), row)]
            for rows in ((added, []) if struct.is_by_member else (cleared, added))
        )
        editor.around([one], before, after, Layer.LOCALS)
    return symbols
