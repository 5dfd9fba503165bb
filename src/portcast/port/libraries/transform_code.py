"""Writes the C functions that take the place of FFTW's in a build for the GPU."""

from portcast.port.libraries.interfaces import Transform

_LISTS = ("n", "inembed", "onembed")
_LAYOUT = {"howmany": "1", "inembed": "NULL", "istride": "1", "idist": "0"}
_LAYOUT |= {"onembed": "NULL", "ostride": "1", "odist": "0", "sign": "0"}


def is_covered(call: Transform) -> bool:
    return not any(one in call.name for one in ("guru", "r2r", "split"))


def _type(call: Transform, name: str) -> str:
    if name in call.arrays:
        return "void *"
    if name in _LISTS:
        return "const int *"
    return ("void *" if name == "plan" else "unsigned " if name == "flags" else "int ") + (
        "*" if call.is_legacy else ""
    )


def _planning(call: Transform, on_cpu: str, value: dict[str, str]) -> list[str]:
    lengths = [value[one] for one in ("n0", "n1", "n2") if one in value]
    given = _LAYOUT | {"rank": str(len(lengths)), "n": f"(const int[]){{{', '.join(lengths)}}}"} | value
    kind = "R2C" if "r2c" in call.name else "C2R" if "c2r" in call.name else "C2C"
    sides = [
        f".{side} = {{{', '.join(given[one] for one in (side, f'{at}nembed', f'{at}stride', f'{at}dist'))}}}"
        for side, at in (("input", "i"), ("output", "o"))
    ]
    return [
        f"{on_cpu};" if call.is_legacy else f"void *plan = {on_cpu};",
        f"remember({'*' if call.is_legacy else ''}plan, (Planned){{",
        f"    .kind = {kind}, .real_bytes = {8 if call.is_fp64 else 4}, "
        f".is_reversed = {str(call.is_legacy).lower()},",
        *(f"    .{one} = {given[one]}," for one in ("rank", "n", "howmany", "sign", "flags")),
        f"    {sides[0]},",
        f"    {sides[1]}}});",
        *([] if call.is_legacy else ["return plan;"]),
    ]


def _executing(on_cpu: str, value: dict[str, str]) -> list[str]:
    given = ", ".join(value.get(one, "NULL") for one in ("plan", "input", "output"))
    return [
        "if (!is_marked()) {",
        f"    {on_cpu};",
        "    return;",
        "}",
        "begin();",
        "Operand operands[2];",
        f"if (!transform({given}, operands)) {{",
        "    fetch(operands, 2);",
        f"    {on_cpu};",
        "    send_back(operands, 2);",
        "}",
        "end();",
    ]


def wrapper(call: Transform) -> str:
    names, plain = call.arguments, (*call.arrays, *_LISTS)
    value = {one: ("*" if call.is_legacy and one not in plain else "") + one for one in names}
    on_cpu = f"__real_{call.symbol}({', '.join(names)})"
    if call.plans:
        body = _planning(call, on_cpu, value)
    else:
        body = _executing(on_cpu, value) if call.executes else [f"forget({value['plan']});", f"{on_cpu};"]
    returned = "void *" if call.plans and not call.is_legacy else "void "
    lines = [
        f"{returned}__real_{call.symbol}({', '.join(_type(call, one).strip() for one in names)});",
        f"{returned}__wrap_{call.symbol}({', '.join(_type(call, one) + one for one in names)}) {{",
        *(f"    {one}" for one in body),
        "}",
    ]
    return "\n".join(lines) + "\n"
