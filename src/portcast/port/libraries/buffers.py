"""Gives MPI the device's addresses of a call's buffers."""

import re

from portcast.port.edits import directives
from portcast.port.edits.calls import fit_lines
from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.locals import Locals, type_name
from portcast.port.libraries.marks import name_in
from portcast.port.libraries.messages import MessageCall
from portcast.port.patch import Model


def _opening(model: Model, name: str, is_fortran: bool) -> list[str]:
    """An empty array is not on the device, and GCC 12 stops if it is asked for the address of one."""
    if model == "openacc":
        return ["host_data", f"use_device({name})", "if_present"]
    if is_fortran:
        return ["target data", f"use_device_addr({name})", f"if(size({name}) > 0)"]
    is_present = f"omp_target_is_present({name}, omp_get_default_device())"
    return ["target data", f"use_device_ptr({name})", f"if({is_present})"]


def write_buffers(editor: Editor, message: MessageCall, model: Model) -> None:
    listing, span = message.listing, [message.statement]
    if model == "openacc" and listing.function.is_fortran:
        _through_pointers(editor, message)
        return
    own, names = Locals(editor, listing, span), list[str]()
    for buffer in message.buffers:
        if buffer.named:
            name = own.array(buffer.named) if own.needs_a_name(buffer.named) else buffer.named.text
        else:
            name = own.new_name("buffer", "address")
            own.declare([f"void *{name} = (void *)({editor.one_line(buffer.tokens).strip()});"])
        if not buffer.named or name != buffer.named.text:
            editor.replace(buffer.tokens, name)
        names += [name] if name not in names else []
    fit_lines(editor, span if own else ())
    ending = ["end target data"] if own.is_fortran else []
    before, after = (
        [line for words in some for line in directives.lay_out(model, editor.source.form, own.indent, words)]
        for some in ([_opening(model, one, own.is_fortran) for one in names], [ending] * len(names))
    )
    editor.around(span, before, after, Layer.DIRECTIVE, is_one=True)
    own.enclose(Layer.LOCALS)
    if model == "openmp" and not own.is_fortran:
        editor.after_an_include(listing, ["#ifdef _OPENMP", "#include <omp.h>", "#endif"])


def _through_pointers(editor: Editor, message: MessageCall) -> None:
    """gfortran 12's `use_device` takes no allocatable, pointer or associate name, but takes a plain dummy."""
    own = Locals(editor, message.listing, [message.statement])
    address, headings, declarations, calls = own.new_name("address", "c"), {}, [], []
    for buffer in message.buffers:
        assert buffer.named
        kind, name = type_name(buffer.named.type.innermost, "fortran", ""), own.new_name("buffer", "address")
        locator, headings[kind] = _locator(editor, kind)
        declarations.append(f"{kind}, pointer, contiguous :: {name}(:)")
        calls.append(f"call {locator}({editor.one_line(buffer.argument).strip()}, {address})")
        calls.append(f"call c_f_pointer({address}, {name}, [1])")
        editor.replace(buffer.argument, name)
    fit_lines(editor, [message.statement])
    rows = [
        "block",
        "use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer",
        "interface",
        *(one.strip() for some in headings.values() for one in (*some, "end subroutine")),
        "end interface",
        f"type(c_ptr) :: {address}",
    ]
    before, after = own.lines([*rows, *declarations, *calls]), own.lines(["end block"])
    editor.around([message.statement], before, after, Layer.LOCALS)
    own.declare_implicit_variables()


def _locator(editor: Editor, kind: str) -> tuple[str, list[str]]:
    """Adds that subroutine to the file, and gives its name and heading.

    Its `target` tells the caller's compiler that the array may then be used by its address.
    """
    form, margin = editor.source.form, " " * (6 if editor.source.form == "fixed" else 0)
    name = name_in(editor.source, "at_" + re.sub(r"kind|\W", "", kind))
    heading = [
        f"subroutine {name}(a, p)",
        "  use, intrinsic :: iso_c_binding, only: c_ptr, c_loc",
        f"  {kind}, target :: a(1)",
        "  type(c_ptr) :: p",
    ]
    rows = [
        "",
        directives.comment(form, "", "Gives the address of an array on the device."),
        *(margin + one for one in heading),
        *directives.lay_out("openacc", form, "  ", _opening("openacc", "a", True)),
        f"{margin}  p = c_loc(a)",
        *directives.lay_out("openacc", form, "  ", ["end host_data"]),
        f"{margin}end subroutine",
    ]
    editor.before_line(len(editor.source.lines) + 1, rows)
    return name, heading
