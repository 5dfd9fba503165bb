"""Makes sure that each pointer which a kernel reads from its data leads to the device's memory."""

from collections.abc import Collection, Iterable

from portcast.port.flow.formulas import Path
from portcast.port.flow.tables import place_of
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.chains import Chains
from portcast.port.kernel.kernel import Handle, ReadValue
from portcast.port.refusal import RefusalError

UNIFIED = "Use `--memory unified`."


class FollowedPointers:
    """`used` is what the device itself reads and writes of the data from outside."""

    def __init__(self, body: Body, chains: Chains, used: list[MemoryAccess]) -> None:
        self._body, self._chains, self._used = body, chains, used
        self._scope, self._stretch = body.scope, body.stretch

    def _place(self, access: MemoryAccess) -> str:
        is_here = access.is_own or access.origin[0].is_library
        return self._body.place(access.event) if is_here else str(access.origin[1].place)

    def link_pointers(self) -> None:
        """A device cannot follow a pointer that it reads from the host's data."""
        for one in self._used:
            is_passed = one.path.is_steady and any(
                it.pointee.kind == "descriptor" and self._stretch.path(it) == one.path
                for it in one.event.call.arguments
            )
            if (
                one.type.is_pointer
                and not is_passed
                and (one.writes or not one.is_own or not one.path.is_steady)
                and (one.writes or not self._is_followed(one))
            ):
                named = self._scope.spell(
                    one.path.array if one.path.array.is_steady else Path(one.path.root),
                    "" if one.path.shift else "pointer",
                )
                what = f"in `{named.text}`" if named else "in memory"
                raise RefusalError(
                    f"{self._place(one)} follows a pointer {what}, which would lead to the host's memory",
                    UNIFIED,
                )

    def _is_followed(self, read: MemoryAccess) -> bool:
        is_loaded = read.origin[1].kind == "read"  # a library may copy the pointer to anywhere
        if self._chains.is_relocated(self._stretch.load_pointer(read.path)):
            return is_loaded
        return is_loaded and self._chains.attach(read.path, read.event)

    def check(self, handles: Collection[Handle], values: Iterable[ReadValue]) -> None:
        """All that the kernel reaches must be among its handles, and so must each struct that is linked."""
        body = self._body
        reached = {cell.object for one in handles for cell in one.cells}
        hoisted = [it for one in values for it in one.mentions]
        for handle, link in ((one, one.link) for one in handles if one.link):
            link.rows = [one for one in link.rows if not any(one[0] in it for it in hoisted)]
            place = place_of(handle.path)
            around = [
                it for one in handles if place and one.path.pointer == place.pointer for it in one.cells
            ]
            if link.kind == "member" and not all(any(map(one.meets, around)) for one in link.places):
                raise RefusalError(
                    f"a function that it calls follows `{handle.named.container or handle.named.text}`, "
                    "which would lead to the host's memory",
                    f"Pass it as an argument. Or: {UNIFIED}",
                )
        for one in self._used:
            strays = [
                it.object for it in one.cells if it.object not in reached and not body.is_local(it.object)
            ]
            if not one.path.pointer.is_steady and len(strays) == len(one.cells):
                raise RefusalError(
                    f"{self._place(one)} follows a pointer whose target has no name before the loop", UNIFIED
                )

    def link_copied_structs(self) -> None:
        """A copy of a struct, such as an argument by value, still holds the host's pointers."""
        body, used = self._body, self._used
        indirect = {
            cell.object
            for one in used
            if not (one.is_own and one.path.pointer.is_steady) and any(one.path.loads())
            for cell in one.cells
        }
        for one in used:
            if one.type.is_number or one.type.is_pointer or one.type.kind == "descriptor":
                continue
            followed = {
                at - cell.offset
                for cell in one.cells
                for at, targets in cell.object.pointers.items()
                if cell.offset <= at < cell.offset + cell.size
                and any(target.object in indirect for target in targets)
            }
            if not all(
                one.origin[1].kind == "read" and self._chains.attach(one.path.member(at), one.event)
                for at in sorted(followed)
            ):
                named = self._scope.spell(one.path, size=one.type.bytes)
                what = f"`{named.text}`" if named else "a struct"
                raise RefusalError(
                    f"{body.place(one.event)} copies {what}, whose pointers would lead to the host's memory",
                    UNIFIED,
                )
