"""Finds an OpenMP region whose directive no file shows."""

from portcast.port.flow.code import Code


def hidden_region(code: Code) -> str:
    """The compiler has moved its body to a function that no call leads to, so its effects are not known."""
    calls = (one for function in code.pointers.copies for one in function.calls)
    return next(
        (str(one.place) for one in calls if one.symbol.startswith(("GOMP_parallel", "GOMP_task"))), ""
    )
