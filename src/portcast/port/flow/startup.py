"""What runs before `main`, as the constructor of a global object does.

GCC 12 registers the device's code and variables in a constructor of its own, which runs after the program's.
Until then a kernel cannot be launched, and an update of a declared variable does nothing.
"""

from portcast.port.facts.code import Function
from portcast.port.flow.code import Code


def early_functions(code: Code) -> set[Function]:
    """They may also run later."""
    found = set(waiting := code.linker.initialisers)
    while waiting:
        function = waiting.pop()
        new = {one for call in function.calls for one in code.pointers.callees(function, call)} - found
        found |= new
        waiting += new
    return found


def early_variables(code: Code) -> set[object]:
    """The keys of those that may be written then."""
    effects = (code.effects.of(one, event) for one in code.linker.initialisers for event in one.events)
    return {cell.object.variable.key for one in effects for cell in one.writes if cell.object.variable}
